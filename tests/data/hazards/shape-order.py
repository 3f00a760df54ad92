# from tvm.script import ir as I
# from tvm.script import tirx as T
# from tvm.tirx.layout import Axis
# from tvm.script import relax as R

@I.ir_module
class Module:
    @T.prim_func(private=True, s_tir=True)
    def add(t1: T.Buffer((T.int64(4), T.int64(8)), "float32"), t4: T.Buffer((T.int64(4), T.int64(8)), "float32"), T_add: T.Buffer((T.int64(4), T.int64(8)), "float32")):
        T.func_attr({"op_pattern": 0, "tirx.noalias": True})
        # with T.sblock("root"):
        for ax0, ax1 in T.grid(T.int64(4), T.int64(8)):
            with T.sblock("T_add"):
                v_ax0, v_ax1 = T.axis.remap("SS", [ax0, ax1])
                T.reads(t1[v_ax0, v_ax1], t4[v_ax0, v_ax1])
                T.writes(T_add[v_ax0, v_ax1])
                T_add[v_ax0, v_ax1] = t1[v_ax0, v_ax1] + t4[v_ax0, v_ax1]

    @T.prim_func(private=True, s_tir=True)
    def matmul(x: T.Buffer((T.int64(4), T.int64(8)), "float32"), w: T.Buffer((T.int64(8), T.int64(8)), "float32"), matmul: T.Buffer((T.int64(4), T.int64(8)), "float32")):
        T.func_attr({"op_pattern": 4, "tirx.noalias": True})
        # with T.sblock("root"):
        for i0, i1, k in T.grid(T.int64(4), T.int64(8), T.int64(8)):
            with T.sblock("matmul"):
                v_i0, v_i1, v_k = T.axis.remap("SSR", [i0, i1, k])
                T.reads(x[v_i0, v_k], w[v_k, v_i1])
                T.writes(matmul[v_i0, v_i1])
                with T.init():
                    matmul[v_i0, v_i1] = T.float32(0.0)
                matmul[v_i0, v_i1] = matmul[v_i0, v_i1] + x[v_i0, v_k] * w[v_k, v_i1]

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

    @R.function
    def main(x: R.Tensor((4, 8), dtype="float32"), w: R.Tensor((8, 8), dtype="float32"), shape0: R.Shape(ndim=1), shape1: R.Shape(ndim=1)) -> R.Tuple(R.Tensor((4, 8), dtype="float32"), R.Tensor((4, 8), dtype="float32"), R.Tensor((4, 8), dtype="float32")):
        cls = Module
        s0 = T.int64()
        with R.dataflow():
            t0: R.Tensor((4, 8), dtype="float32") = R.match_cast(x, R.Tensor((4, 8), dtype="float32"))
            t1 = R.call_tir(cls.matmul, (x, w), out_ty=R.Tensor((4, 8), dtype="float32"))
            t2: R.Tensor((4, 8), dtype="float32") = R.match_cast(x, R.Tensor((4, 8), dtype="float32"))
            t3: R.Shape([s0]) = R.match_cast(shape0, R.Shape([s0]))
            t4 = R.call_tir(cls.scaled, (t2, s0), out_ty=R.Tensor((4, 8), dtype="float32"))
            t5 = R.call_tir(cls.add, (t1, t4), out_ty=R.Tensor((4, 8), dtype="float32"))
            t6 = R.call_tir(cls.add, (t4, t2), out_ty=R.Tensor((4, 8), dtype="float32"))
            R.output(t0, t5, t6)
        return (t0, t5, t6)
