# from tvm.script import ir as I
# from tvm.script import tirx as T
# from tvm.tirx.layout import Axis
# from tvm.script import relax as R

@I.ir_module
class Module:
    @T.prim_func(private=True, s_tir=True)
    def add(product: T.Buffer((T.int64(8), T.int64(32)), "float32"), b: T.Buffer((T.int64(32),), "float32"), T_add: T.Buffer((T.int64(8), T.int64(32)), "float32")):
        T.func_attr({"op_pattern": 0, "tirx.noalias": True})
        # with T.sblock("root"):
        for ax0, ax1 in T.grid(T.int64(8), T.int64(32)):
            with T.sblock("T_add"):
                v_ax0, v_ax1 = T.axis.remap("SS", [ax0, ax1])
                T.reads(product[v_ax0, v_ax1], b[v_ax1])
                T.writes(T_add[v_ax0, v_ax1])
                T_add[v_ax0, v_ax1] = product[v_ax0, v_ax1] + b[v_ax1]

    @T.prim_func(private=True, s_tir=True)
    def matmul(x: T.Buffer((T.int64(8), T.int64(64)), "float32"), w: T.Buffer((T.int64(64), T.int64(32)), "float32"), matmul: T.Buffer((T.int64(8), T.int64(32)), "float32")):
        T.func_attr({"op_pattern": 4, "tirx.noalias": True})
        # with T.sblock("root"):
        for i0, i1, k in T.grid(T.int64(8), T.int64(32), T.int64(64)):
            with T.sblock("matmul"):
                v_i0, v_i1, v_k = T.axis.remap("SSR", [i0, i1, k])
                T.reads(x[v_i0, v_k], w[v_k, v_i1])
                T.writes(matmul[v_i0, v_i1])
                with T.init():
                    matmul[v_i0, v_i1] = T.float32(0.0)
                matmul[v_i0, v_i1] = matmul[v_i0, v_i1] + x[v_i0, v_k] * w[v_k, v_i1]

    @T.prim_func(private=True, s_tir=True)
    def relu(biased: T.Buffer((T.int64(8), T.int64(32)), "float32"), compute: T.Buffer((T.int64(8), T.int64(32)), "float32")):
        T.func_attr({"op_pattern": 0, "tirx.noalias": True})
        # with T.sblock("root"):
        for i0, i1 in T.grid(T.int64(8), T.int64(32)):
            with T.sblock("compute"):
                v_i0, v_i1 = T.axis.remap("SS", [i0, i1])
                T.reads(biased[v_i0, v_i1])
                T.writes(compute[v_i0, v_i1])
                compute[v_i0, v_i1] = T.max(biased[v_i0, v_i1], T.float32(0.0))

    @T.prim_func(private=True, s_tir=True)
    def sum(grown: T.Buffer((T.int64(32), T.int64(8)), "float32"), grown_red: T.Buffer((T.int64(32),), "float32")):
        T.func_attr({"op_pattern": 3, "tirx.noalias": True})
        # with T.sblock("root"):
        for ax0, k1 in T.grid(T.int64(32), T.int64(8)):
            with T.sblock("grown_red"):
                v_ax0, v_k1 = T.axis.remap("SR", [ax0, k1])
                T.reads(grown[v_ax0, v_k1])
                T.writes(grown_red[v_ax0])
                with T.init():
                    grown_red[v_ax0] = T.float32(0.0)
                grown_red[v_ax0] = grown_red[v_ax0] + grown[v_ax0, v_k1]

    @T.prim_func(private=True, s_tir=True)
    def tir_exp(flipped: T.Buffer((T.int64(32), T.int64(8)), "float32"), compute: T.Buffer((T.int64(32), T.int64(8)), "float32")):
        T.func_attr({"op_pattern": 0, "tirx.noalias": True})
        # with T.sblock("root"):
        for i0, i1 in T.grid(T.int64(32), T.int64(8)):
            with T.sblock("compute"):
                v_i0, v_i1 = T.axis.remap("SS", [i0, i1])
                T.reads(flipped[v_i0, v_i1])
                T.writes(compute[v_i0, v_i1])
                compute[v_i0, v_i1] = T.exp(flipped[v_i0, v_i1])

    @T.prim_func(private=True, s_tir=True)
    def tir_log(total: T.Buffer((T.int64(32),), "float32"), compute: T.Buffer((T.int64(32),), "float32")):
        T.func_attr({"op_pattern": 0, "tirx.noalias": True})
        # with T.sblock("root"):
        for i0 in range(T.int64(32)):
            with T.sblock("compute"):
                v_i0 = T.axis.spatial(T.int64(32), i0)
                T.reads(total[v_i0])
                T.writes(compute[v_i0])
                compute[v_i0] = T.log(total[v_i0])

    @T.prim_func(private=True, s_tir=True)
    def transpose(hidden: T.Buffer((T.int64(8), T.int64(32)), "float32"), T_transpose: T.Buffer((T.int64(32), T.int64(8)), "float32")):
        T.func_attr({"op_pattern": 2, "tirx.noalias": True})
        # with T.sblock("root"):
        for ax0, ax1 in T.grid(T.int64(32), T.int64(8)):
            with T.sblock("T_transpose"):
                v_ax0, v_ax1 = T.axis.remap("SS", [ax0, ax1])
                T.reads(hidden[v_ax1, v_ax0])
                T.writes(T_transpose[v_ax0, v_ax1])
                T_transpose[v_ax0, v_ax1] = hidden[v_ax1, v_ax0]

    @R.function
    def main(x: R.Tensor((8, 64), dtype="float32"), w: R.Tensor((64, 32), dtype="float32"), b: R.Tensor((32,), dtype="float32")) -> R.Tensor((32,), dtype="float32"):
        cls = Module
        with R.dataflow():
            product = R.call_tir(cls.matmul, (x, w), out_ty=R.Tensor((8, 32), dtype="float32"))
            biased = R.call_tir(cls.add, (product, b), out_ty=R.Tensor((8, 32), dtype="float32"))
            hidden = R.call_tir(cls.relu, (biased,), out_ty=R.Tensor((8, 32), dtype="float32"))
            flipped = R.call_tir(cls.transpose, (hidden,), out_ty=R.Tensor((32, 8), dtype="float32"))
            grown = R.call_tir(cls.tir_exp, (flipped,), out_ty=R.Tensor((32, 8), dtype="float32"))
            total = R.call_tir(cls.sum, (grown,), out_ty=R.Tensor((32,), dtype="float32"))
            out = R.call_tir(cls.tir_log, (total,), out_ty=R.Tensor((32,), dtype="float32"))
            R.output(out)
        return out
