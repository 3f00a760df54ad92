# why a --no-fold-constants
@I.ir_module
class Module:
    @R.function
    def main(x: R.Tensor((8, 8), "float32")):
        with R.dataflow():
            a = R.exp(x)
            b = R.nn.relu(x)
            R.output(b)
        return b
