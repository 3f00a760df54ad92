# why a b
@I.ir_module
class Module:
    @R.function
    def main(x: R.Tensor((8, 8), "float32")):
        with R.dataflow():
            a = R.exp(x)
            b = R.tanh(x)
            R.output(a, b)
        return a, b
