# from tvm.script import ir as I
# from tvm.script import tirx as T
# from tvm.tirx.layout import Axis
# from tvm.script import relax as R

@I.ir_module
class Module:
    @T.prim_func(private=True, s_tir=True)
    def add(x: T.Buffer((T.int64(4), T.int64(8)), "float32"), x_1: T.Buffer((T.int64(4), T.int64(8)), "float32"), T_add: T.Buffer((T.int64(4), T.int64(8)), "float32")):
        T.func_attr({"op_pattern": 0, "tirx.noalias": True})
        # with T.sblock("root"):
        for ax0, ax1 in T.grid(T.int64(4), T.int64(8)):
            with T.sblock("T_add"):
                v_ax0, v_ax1 = T.axis.remap("SS", [ax0, ax1])
                T.reads(x[v_ax0, v_ax1], x_1[v_ax0, v_ax1])
                T.writes(T_add[v_ax0, v_ax1])
                T_add[v_ax0, v_ax1] = x[v_ax0, v_ax1] + x_1[v_ax0, v_ax1]

    @T.prim_func(private=True, s_tir=True)
    def flip(x: T.Buffer((T.int64(4), T.int64(8)), "float32"), T_reverse_sequence: T.Buffer((T.int64(4), T.int64(8)), "float32")):
        T.func_attr({"op_pattern": 2, "tirx.noalias": True})
        # with T.sblock("root"):
        for ax0, ax1 in T.grid(T.int64(4), T.int64(8)):
            with T.sblock("T_reverse_sequence"):
                v_ax0, v_ax1 = T.axis.remap("SS", [ax0, ax1])
                T.reads(x[T.int64(3) - v_ax0, v_ax1])
                T.writes(T_reverse_sequence[v_ax0, v_ax1])
                T_reverse_sequence[v_ax0, v_ax1] = x[T.int64(3) - v_ax0, v_ax1]

    @T.prim_func(private=True, s_tir=True)
    def tir_exp(t3: T.Buffer((T.int64(4), T.int64(8)), "float32"), compute: T.Buffer((T.int64(4), T.int64(8)), "float32")):
        T.func_attr({"op_pattern": 0, "tirx.noalias": True})
        # with T.sblock("root"):
        for i0, i1 in T.grid(T.int64(4), T.int64(8)):
            with T.sblock("compute"):
                v_i0, v_i1 = T.axis.remap("SS", [i0, i1])
                T.reads(t3[v_i0, v_i1])
                T.writes(compute[v_i0, v_i1])
                compute[v_i0, v_i1] = T.exp(t3[v_i0, v_i1])

    @R.function
    def main(x: R.Tensor((4, 8), dtype="float32"), w: R.Tensor((8, 8), dtype="float32"), shape0: R.Shape(ndim=1), shape1: R.Shape(ndim=1)) -> R.Tuple(R.Tensor((4, 8), dtype="float32"), R.Tensor((4, 8), dtype="float32"), R.Tensor((4, 8), dtype="float32")):
        cls = Module
        with R.dataflow():
            t0 = R.call_tir(cls.add, (x, x), out_ty=R.Tensor((4, 8), dtype="float32"))
            t1 = R.call_tir(cls.flip, (x,), out_ty=R.Tensor((4, 8), dtype="float32"))
            t2: R.Tensor((4, 8), dtype="float32") = R.match_cast(t1, R.Tensor((4, 8), dtype="float32"))
            t3 = R.call_tir(cls.flip, (t1,), out_ty=R.Tensor((4, 8), dtype="float32"))
            t4: R.Tensor((4, 8), dtype="float32") = R.match_cast(t2, R.Tensor((4, 8), dtype="float32"))
            t5 = R.call_tir(cls.tir_exp, (t3,), out_ty=R.Tensor((4, 8), dtype="float32"))
            t6 = R.call_tir(cls.tir_exp, (t4,), out_ty=R.Tensor((4, 8), dtype="float32"))
            t7 = R.call_tir(cls.add, (t5, t6), out_ty=R.Tensor((4, 8), dtype="float32"))
            t8: R.Tensor((4, 8), dtype="float32") = R.match_cast(t6, R.Tensor((4, 8), dtype="float32"))
            R.output(t0, t7, t8)
        return (t0, t7, t8)
