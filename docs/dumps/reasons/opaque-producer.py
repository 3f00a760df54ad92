# why a b
@I.ir_module
class Module:
    @R.function
    def main(x: R.Tensor((8, 8), "float32"), i: R.Tensor((4,), "int64")):
        with R.dataflow():
            a = R.take(x, i, axis=0)
            b = R.exp(a)
            R.output(b)
        return b
