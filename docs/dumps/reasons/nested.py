# why a b
@I.ir_module
class Module:
    @R.function
    def main(x: R.Tensor((8, 8), "float32"), flag: R.Tensor((), "bool")):
        if flag:
            with R.dataflow():
                a = R.exp(x)
                b = R.nn.relu(a)
                R.output(b)
            c = R.tanh(b)
        else:
            c = x
        return c
