# why a c --backend tensorrt --merge-composites
@I.ir_module
class Module:
    @R.function
    def main(x: R.Tensor((8, 8), "float16")):
        with R.dataflow():
            a = R.exp(x)
            b = R.rsqrt(a)
            c = R.add(a, b)
            R.output(c)
        return c
