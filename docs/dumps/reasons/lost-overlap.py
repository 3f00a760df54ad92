# why b c --backend cudnn --backend cutlass
@I.ir_module
class Module:
    @R.function
    def main(x: R.Tensor((1, 8, 8, 4), "float16"), w: R.Tensor((4, 1, 1, 4), "float16"), bias: R.Tensor((4,), "float16")):
        with R.dataflow():
            a = R.nn.conv2d(x, w, data_layout="NHWC", kernel_layout="OHWI")
            b = R.add(a, bias)
            c = R.nn.silu(b)
            R.output(c)
        return c
