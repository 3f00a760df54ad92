# why a b --as-is
@I.ir_module
class Module:
    @T.prim_func(private=True, s_tir=True)
    def double(A: T.Buffer((8, 8), "float32"), B: T.Buffer((8, 8), "float32")):
        for i, j in T.grid(8, 8):
            with T.sblock("B"):
                vi, vj = T.axis.remap("SS", [i, j])
                B[vi, vj] = A[vi, vj] * T.float32(2)

    @R.function
    def main(x: R.Tensor((8, 8), "float32")):
        with R.dataflow():
            a = R.call_tir(Module.double, (x,), R.Tensor((8, 8), "float32"))
            b = R.call_tir(Module.double, (a,), R.Tensor((8, 8), "float32"))
            R.output(b)
        return b
