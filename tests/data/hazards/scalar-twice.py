# from typing import TypeVar
# from tvm.script import ir as I
# from tvm.script import tirx as T
# from tvm.tirx.layout import Axis
# from tvm.script import relax as R

n = TypeVar("n")
@I.ir_module
class Module:
    @T.prim_func(private=True, s_tir=True)
    def broadcast_to(a: T.Buffer((T.int64(4), T.int64(8)), "float32"), T_broadcast_to: T.Buffer((n, T.int64(4), T.int64(8)), "float32")):
        T.func_attr({"op_pattern": 1, "tirx.noalias": True})
        # with T.sblock("root"):
        for ax0, ax1, ax2 in T.grid(n, T.int64(4), T.int64(8)):
            with T.sblock("T_broadcast_to"):
                v_ax0, v_ax1, v_ax2 = T.axis.remap("SSS", [ax0, ax1, ax2])
                T.reads(a[v_ax1, v_ax2])
                T.writes(T_broadcast_to[v_ax0, v_ax1, v_ax2])
                T_broadcast_to[v_ax0, v_ax1, v_ax2] = a[v_ax1, v_ax2]

    @T.prim_func(private=True, s_tir=True)
    def scaled(A: T.Buffer((T.int64(4), T.int64(8)), "float32"), s: T.int64, B: T.Buffer((T.int64(4), T.int64(8)), "float32")):
        T.func_attr({"op_pattern": 1})
        # with T.sblock("root"):
        for i, j in T.grid(T.int64(4), T.int64(8)):
            with T.sblock("b"):
                vi, vj = T.axis.remap("SS", [i, j])
                T.reads(A[vi, vj])
                T.writes(B[vi, vj])
                B[vi, vj] = A[vi, vj] * T.Cast("float32", s)

    @T.prim_func(private=True, s_tir=True)
    def sum(lv1: T.Buffer((n, T.int64(4), T.int64(8)), "float32"), lv1_red: T.Buffer((T.int64(4), T.int64(8)), "float32")):
        T.func_attr({"op_pattern": 3, "tirx.noalias": True})
        # with T.sblock("root"):
        for ax0, ax1, k0 in T.grid(T.int64(4), T.int64(8), n):
            with T.sblock("lv1_red"):
                v_ax0, v_ax1, v_k0 = T.axis.remap("SSR", [ax0, ax1, k0])
                T.reads(lv1[v_k0, v_ax0, v_ax1])
                T.writes(lv1_red[v_ax0, v_ax1])
                with T.init():
                    lv1_red[v_ax0, v_ax1] = T.float32(0.0)
                lv1_red[v_ax0, v_ax1] = lv1_red[v_ax0, v_ax1] + lv1[v_k0, v_ax0, v_ax1]

    @R.function
    def main(x: R.Tensor((4, 8), dtype="float32"), sh: R.Shape([n])) -> R.Tensor((4, 8), dtype="float32"):
        cls = Module
        with R.dataflow():
            a = R.call_tir(cls.scaled, (x, n + 1), out_ty=R.Tensor((4, 8), dtype="float32"))
            lv1 = R.call_tir(cls.broadcast_to, (a,), out_ty=R.Tensor((n, 4, 8), dtype="float32"))
            b = R.call_tir(cls.sum, (lv1,), out_ty=R.Tensor((4, 8), dtype="float32"))
            R.output(b)
        return b
