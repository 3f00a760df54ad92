# why a b
@I.ir_module
class Module:
    @R.function
    def prefill(x: R.Tensor((8, 8), "float32")):
        with R.dataflow():
            a = R.exp(x)
            R.output(a)
        return a

    @R.function
    def decode(x: R.Tensor((8, 8), "float32")):
        with R.dataflow():
            b = R.tanh(x)
            R.output(b)
        return b
