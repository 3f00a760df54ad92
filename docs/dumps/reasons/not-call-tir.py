# why a b
@I.ir_module
class Module:
    @R.function
    def main(x: R.Tensor((8, 8), "float32")):
        with R.dataflow():
            a = R.exp(x)
            b = R.call_dps_packed("my_gelu", (a,), R.Tensor((8, 8), "float32"))
            R.output(b)
        return b
