from tvm import te, tir
n = te.var("n")
def product(A, B, name="C"):
    k = te.reduce_axis((0, A.shape[1]), "k")
    return te.compute((n,) * 2, lambda i, *j: te.sum(A[i, k] * B(k, *j).astype("float32"), axis=[k]), name)
A, B = te.placeholder((n, n), name="A"), te.placeholder([n, n], "int8", "B" + "0")
C = product(A, B)
D = te.extern(C.shape[:2], [C, A], None)
s = te.create_schedule([D.op])
CC = s.cache_write(C, "local")
AA = s.cache_read(A, "shared", [CC])
x, *rest = s[C].op.axis
s[C].bind(s[C].fuse(x, rest[-1]), te.thread_axis("blockIdx.x"))
s.create_group(CC, AA, True).compute_at(s[C], s[C].leaf_iter_vars[0])
