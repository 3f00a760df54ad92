# why a b
@I.ir_module
class Module:
    @R.function(private=True)
    def fused_exp(x: R.Tensor((8, 8), "float32")):
        R.func_attr({"Primitive": True})
        with R.dataflow():
            c = R.exp(x)
            R.output(c)
        return c

    @R.function
    def main(x: R.Tensor((8, 8), "float32")):
        with R.dataflow():
            a = Module.fused_exp(x)
            b = R.nn.relu(a)
            R.output(b)
        return b
