from tvm.script import ir as I
from tvm.script import relax as R


@I.ir_module
class Module:
    @R.function(pure=False)
    def main(x: R.Tensor((8, 64), "float32"), w: R.Tensor((64, 32), "float32"), loud: R.Tensor((), "bool")):
        product = R.matmul(x, w)
        hidden = R.nn.relu(product)
        same = hidden
        R.print(same, format="{}")
        scaled = R.multiply(same, R.const(0.5, "float32"))
        if loud:
            grown = R.exp(scaled)
            result = R.add(grown, scaled)
        else:
            result = R.call_packed("denoise", scaled, ty_args=R.Tensor((8, 32), "float32"))
        total = R.sum(result, axis=[0])
        out = R.log(total)
        return out
