# why a b
@I.ir_module
class Module:
    @R.function
    def main(x: R.Tensor((8, 8), "float32")):
        with R.dataflow():
            a = R.exp(R.const(2.0, "float32"))
            b = R.add(x, a)
            R.output(b)
        return b
