# why b c --backend cublas
@I.ir_module
class Module:
    @R.function
    def main(x: R.Tensor((8, 8), "float16"), scale: R.Tensor((), "float16")):
        with R.dataflow():
            a = R.permute_dims(x)
            b = R.matmul(x, a)
            c = R.dequantize(b, scale, R.const(0, "float16"))
            R.output(c)
        return c
