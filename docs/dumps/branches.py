@I.ir_module
class Module:
    @R.function
    def main(x: R.Tensor((8, 64), "float32"), training: R.Tensor((), "bool"), w: R.Tensor((64, 32), "float32"), mask: R.Tensor((8, 32), "float32")):
        R.func_attr({"num_input": 2})

        @R.function
        def squash(t: R.Tensor((8, 32), "float32")) -> R.Tensor((8, 32), "float32"):
            squashed = R.tanh(t)
            return squashed

        with R.dataflow():
            product = R.matmul(x, w)
            hidden = R.nn.relu(product)
            R.output(hidden)
        if training:
            dropped = R.multiply(hidden, mask)
            scaled = R.multiply(dropped, R.const(2.0, "float32"))
            chosen = scaled
        else:
            chosen = squash(hidden)
        with R.dataflow():
            grown = R.exp(chosen)
            total = R.sum(grown, axis=[1])
            R.output(total)
        return total
