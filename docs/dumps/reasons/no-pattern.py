# why a b --backend cublas
@I.ir_module
class Module:
    @R.function
    def main(x: R.Tensor((8, 8), "float16")):
        with R.dataflow():
            a = R.exp(x)
            b = R.tanh(a)
            R.output(b)
        return b
