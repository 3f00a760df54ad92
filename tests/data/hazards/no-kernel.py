# from tvm.script import ir as I
# from tvm.script import relax as R

@I.ir_module
class Module:
    @R.function
    def main(x: R.Tensor((4, 8), dtype="float32"), w: R.Tensor((8, 8), dtype="float32"), shape0: R.Shape(ndim=1), shape1: R.Shape(ndim=1)) -> R.Tuple(R.Tensor((4, 8), dtype="float32"), R.Tensor((4, 8), dtype="float32")):
        with R.dataflow():
            t0: R.Tensor((4, 8), dtype="float32") = R.match_cast(x, R.Tensor((4, 8), dtype="float32"))
            t1: R.Tuple(R.Tensor((4, 8), dtype="float32"), R.Tensor((4, 8), dtype="float32")) = t0, t0
            t2: R.Tuple(R.Tuple(R.Tensor((4, 8), dtype="float32"), R.Tensor((4, 8), dtype="float32")), R.Tensor((4, 8), dtype="float32")) = t1, x
            t3: R.Tuple(R.Tensor((4, 8), dtype="float32"), R.Tensor((4, 8), dtype="float32")) = t2[0]
            t4: R.Tensor((4, 8), dtype="float32") = t3[1]
            t5: R.Tuple(R.Tensor((4, 8), dtype="float32"), R.Tensor((4, 8), dtype="float32")) = t4, x
            t6: R.Tensor((4, 8), dtype="float32") = t5[1]
            t7: R.Tensor((4, 8), dtype="float32") = R.match_cast(t4, R.Tensor((4, 8), dtype="float32"))
            R.output(t6, t7)
        return (t6, t7)
