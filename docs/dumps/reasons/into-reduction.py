# why a b
@I.ir_module
class Module:
    @R.function
    def main(x: R.Tensor((8, 8), "float32")):
        with R.dataflow():
            a = R.permute_dims(x)
            b = R.sum(a, axis=1)
            R.output(b)
        return b
