# why a b --kind concatenate=tuple
@I.ir_module
class Module:
    @R.function
    def main(x: R.Tensor((8, 8), "float32")):
        with R.dataflow():
            a = R.exp(x)
            b = R.concat((a, x))
            R.output(b)
        return b
