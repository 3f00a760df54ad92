@I.ir_module
class Module:
    @R.function
    def main(
        x: R.Tensor((1, 16, 16, 8), "float16"),
        w1: R.Tensor((8, 3, 3, 8), "float16"),
        b1: R.Tensor((8,), "float16"),
        w2: R.Tensor((8, 3, 3, 1), "float16"),
        w3: R.Tensor((8, 10), "float16"),
        b3: R.Tensor((10,), "float16"),
    ):
        with R.dataflow():
            conv1 = R.nn.conv2d(x, w1, padding=[1, 1, 1, 1], data_layout="NHWC", kernel_layout="OHWI")
            sum1 = R.add(conv1, b1)
            act1 = R.nn.relu(sum1)
            conv2 = R.nn.conv2d(act1, w2, groups=8, data_layout="NHWC", kernel_layout="OHWI")
            act2 = R.nn.relu(conv2)
            pooled = R.mean(act2, axis=[1, 2])
            dense = R.matmul(pooled, w3)
            logits = R.add(dense, b3)
            scores = R.nn.softmax(logits, axis=-1)
            R.output(scores)
        return scores
