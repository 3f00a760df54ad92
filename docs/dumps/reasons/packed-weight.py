# why a b
@I.ir_module
class Module:
    @R.function
    def main(x: R.Tensor((8, 8), "float32"), weights: R.Tuple(R.Tensor((8, 8), "float32"))):
        R.func_attr({"num_input": 1})
        with R.dataflow():
            a = weights[0]
            b = R.add(x, a)
            R.output(b)
        return b
