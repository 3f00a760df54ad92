# from tvm.script import ir as I
# from tvm.script import tirx as T
# from tvm.tirx.layout import Axis
# from tvm.script import relax as R

@I.ir_module
class Module:
    @T.prim_func(private=True, s_tir=True)
    def blockless(A: T.Buffer((T.int64(4), T.int64(8)), "float32"), B: T.Buffer((T.int64(4), T.int64(8)), "float32")):
        T.func_attr({"op_pattern": 1})
        for i, j in T.grid(T.int64(4), T.int64(8)):
            B[i, j] = A[i, j]

    @T.prim_func(private=True, s_tir=True)
    def tir_exp(x: T.Buffer((T.int64(4), T.int64(8)), "float32"), compute: T.Buffer((T.int64(4), T.int64(8)), "float32")):
        T.func_attr({"op_pattern": 0, "tirx.noalias": True})
        # with T.sblock("root"):
        for i0, i1 in T.grid(T.int64(4), T.int64(8)):
            with T.sblock("compute"):
                v_i0, v_i1 = T.axis.remap("SS", [i0, i1])
                T.reads(x[v_i0, v_i1])
                T.writes(compute[v_i0, v_i1])
                compute[v_i0, v_i1] = T.exp(x[v_i0, v_i1])

    @R.function
    def main(x: R.Tensor((4, 8), dtype="float32"), w: R.Tensor((8, 8), dtype="float32"), shape0: R.Shape(ndim=1), shape1: R.Shape(ndim=1)) -> R.Tuple(R.Tensor((4, 8), dtype="float32"), R.Tensor((4, 8), dtype="float32"), R.Tensor((4, 8), dtype="float32")):
        cls = Module
        with R.dataflow():
            t0 = R.call_tir(cls.tir_exp, (x,), out_ty=R.Tensor((4, 8), dtype="float32"))
            t1: R.Tensor((4, 8), dtype="float32") = R.match_cast(t0, R.Tensor((4, 8), dtype="float32"))
            t2: R.Tensor((4, 8), dtype="float32") = R.match_cast(t0, R.Tensor((4, 8), dtype="float32"))
            t3: R.Tensor((4, 8), dtype="float32") = R.match_cast(t1, R.Tensor((4, 8), dtype="float32"))
            t4 = R.call_tir(cls.blockless, (t0,), out_ty=R.Tensor((4, 8), dtype="float32"))
            t5: R.Tensor((4, 8), dtype="float32") = R.match_cast(t2, R.Tensor((4, 8), dtype="float32"))
            R.output(t3, t4, t5)
        return (t3, t4, t5)
