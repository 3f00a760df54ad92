# why a c
@I.ir_module
class Module:
    @R.function
    def main(x: R.Tensor((8, 8), "float32")):
        with R.dataflow():
            a = R.exp(x)
            b = a
            c = R.nn.relu(b)
            R.output(c)
        return c
