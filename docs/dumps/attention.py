@I.ir_module
class Module:
    @R.function
    def main(q: R.Tensor((12, "n", 64), "float16"),
             k: R.Tensor((12, 64, "n"), "float16"),
             v: R.Tensor((12, "n", 64), "float16")):
        with R.dataflow():
            scores = R.matmul(q, k)
            shares = R.nn.softmax(scores)
            mixed = R.matmul(shares, v)
            R.output(mixed)
        return mixed
