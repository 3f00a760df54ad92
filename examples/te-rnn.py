"""A recurrent layer in TE. Its batch axis is a fixed point of the scan, and its hidden axis is not."""

from tvm import te

steps, batch, hidden = te.var("steps"), 64, 256
X = te.placeholder((steps, batch, hidden), name="X")
W = te.placeholder((hidden, hidden), name="W")
h = te.placeholder((steps, batch, hidden), name="h")
h0 = te.compute((1, batch, hidden), lambda _, b, i: 0.0, name="h0")
k = te.reduce_axis((0, hidden), name="k")
mix = te.compute(h.shape, lambda t, b, i: te.sum(h[t - 1, b, k] * W[i, k], axis=k), name="mix")
pre = te.compute(h.shape, lambda t, b, i: mix[t, b, i] + X[t, b, i], name="pre")
act = te.compute(h.shape, lambda t, b, i: te.tanh(pre[t, b, i]), name="act")
rnn = te.scan(h0, act, h, inputs=[X], name="rnn")
last = te.compute((batch, hidden), lambda b, i: rnn[steps - 1, b, i], name="last")

s = te.create_schedule(last.op)
_, b, i = act.op.axis
outer, inner = s[act].split(i, factor=16)
s[act].vectorize(inner)
s[pre].compute_inline()
s[mix].compute_at(s[act], outer)
s[rnn].compute_at(s[last], last.op.axis[0])
s[last].parallel(last.op.axis[0])
