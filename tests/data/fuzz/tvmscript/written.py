import tvm
from tvm.script import ir as I, relax as R, tir as T

N, dtype = 4, "float32"
row = R.Tensor((N, 8), dtype)


@I.ir_module
class Module:
    I.module_attrs({"a": 1})

    @R.function(pure=False)
    def main(x: row, t: R.Tuple(row, row), c: R.Tensor((), "bool"), z: R.Tensor(("n", 8), dtype)):
        cls = Module
        m, k = T.int64(), T.int64()
        s = T.meta_var(m * 2)
        a, b = t
        y = R.match_cast(x, R.Tensor((m, k), dtype))
        if c:
            r = cls.later(a)
        else:
            R.print(b, format="{}")
            r = b

        @R.function
        def inner(v: row) -> row:
            return R.add(v, r)

        with R.dataflow():
            d = R.call_tir(cls.total, (inner(y),), R.Tensor((N,), dtype))
            e = R.call_tir(cls.total, (metadata["relax.expr.Constant"][0],), R.Tensor((N,), dtype))
            f = R.nn.relu(d + e * R.const(0.5, dtype)).astype("float16")
            g = R.reshape(R.matmul(z, R.permute_dims(z)), R.shape([s]))
            R.output(f, g)
        return (f, g)

    @R.function(private=True)
    def later(v: row) -> row:
        u = (v, R.const(1))
        w = u[0]
        return R.call_pure_packed("f", w, sinfo_args=row)

    @T.prim_func
    def total(a: T.handle, B: T.Buffer((N,), dtype)):
        A = T.match_buffer(a, (N, 8))
        for i, j in T.grid(N, 8):
            with T.block("total"):
                vi, vj = T.axis.remap("SR", [i, j])
                with T.init():
                    B[vi] = T.float32(0)
                B[vi] = B[vi] + A[vi, vj]
