# why a c
@I.ir_module
class Module:
    @R.function
    def main(x: R.Tensor((8, 8), "float32")):
        with R.dataflow():
            a = R.exp(x)
            b = R.match_cast(a, R.Tensor((8, 8), "float32"))
            c = R.nn.relu(b)
            R.output(c)
        return c
