@I.ir_module
class Module:
    @R.function
    def main(tokens: R.Tensor((8, 512), "int64"),
             vocabulary: R.Tensor((30000, 768), "float32"),
             positions: R.Tensor((512, 768), "float32")):
        R.func_attr({"num_input": 1})
        with R.dataflow():
            words = R.take(vocabulary, tokens, axis=0)
            scaled = R.multiply(words, R.const(27.7, "float32"))
            placed = R.add(scaled, positions)
            R.output(placed)
        return placed
