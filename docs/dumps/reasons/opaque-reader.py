# why a b
@I.ir_module
class Module:
    @R.function
    def main(x: R.Tensor((8, 8), "float32"), i: R.Tensor((4,), "int64")):
        with R.dataflow():
            a = R.exp(x)
            b = R.take(a, i, axis=0)
            R.output(b)
        return b
