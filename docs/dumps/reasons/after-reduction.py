# why a b
@I.ir_module
class Module:
    @R.function
    def main(x: R.Tensor((8, 8), "float32")):
        with R.dataflow():
            a = R.sum(x, axis=1)
            b = R.exp(a)
            R.output(b)
        return b
