# from tvm.script import ir as I
# from tvm.script import tirx as T
# from tvm.tirx.layout import Axis
# from tvm.script import relax as R

@I.ir_module
class Module:
    @T.prim_func(private=True, s_tir=True)
    def fused_matmul_add1(lv2: T.Buffer((T.int64(16), T.int64(64)), "float32"), w: T.Buffer((T.int64(64), T.int64(64)), "float32"), x: T.Buffer((T.int64(16), T.int64(64)), "float32"), T_add_intermediate: T.Buffer((T.int64(16), T.int64(64)), "float32")):
        T.func_attr({"tirx.noalias": True})
        # with T.sblock("root"):
        matmul_intermediate = T.sblock_alloc_buffer((T.int64(16), T.int64(64)))
        for i0, i1, k in T.grid(T.int64(16), T.int64(64), T.int64(64)):
            with T.sblock("matmul"):
                v_i0, v_i1, v_k = T.axis.remap("SSR", [i0, i1, k])
                T.reads(lv2[v_i0, v_k], w[v_k, v_i1])
                T.writes(matmul_intermediate[v_i0, v_i1])
                with T.init():
                    matmul_intermediate[v_i0, v_i1] = T.float32(0.0)
                matmul_intermediate[v_i0, v_i1] = matmul_intermediate[v_i0, v_i1] + lv2[v_i0, v_k] * w[v_k, v_i1]
        for ax0, ax1 in T.grid(T.int64(16), T.int64(64)):
            with T.sblock("T_add"):
                v_ax0, v_ax1 = T.axis.remap("SS", [ax0, ax1])
                T.reads(matmul_intermediate[v_ax0, v_ax1], x[v_ax0, v_ax1])
                T.writes(T_add_intermediate[v_ax0, v_ax1])
                T_add_intermediate[v_ax0, v_ax1] = matmul_intermediate[v_ax0, v_ax1] + x[v_ax0, v_ax1]

    @T.prim_func(private=True, s_tir=True)
    def fused_matmul_add_relu(x: T.Buffer((T.int64(16), T.int64(64)), "float32"), w: T.Buffer((T.int64(64), T.int64(64)), "float32"), b: T.Buffer((T.int64(64),), "float32"), compute_intermediate: T.Buffer((T.int64(16), T.int64(64)), "float32")):
        T.func_attr({"tirx.noalias": True})
        # with T.sblock("root"):
        matmul_intermediate = T.sblock_alloc_buffer((T.int64(16), T.int64(64)))
        T_add_intermediate = T.sblock_alloc_buffer((T.int64(16), T.int64(64)))
        for i0, i1, k in T.grid(T.int64(16), T.int64(64), T.int64(64)):
            with T.sblock("matmul"):
                v_i0, v_i1, v_k = T.axis.remap("SSR", [i0, i1, k])
                T.reads(x[v_i0, v_k], w[v_k, v_i1])
                T.writes(matmul_intermediate[v_i0, v_i1])
                with T.init():
                    matmul_intermediate[v_i0, v_i1] = T.float32(0.0)
                matmul_intermediate[v_i0, v_i1] = matmul_intermediate[v_i0, v_i1] + x[v_i0, v_k] * w[v_k, v_i1]
        for ax0, ax1 in T.grid(T.int64(16), T.int64(64)):
            with T.sblock("T_add"):
                v_ax0, v_ax1 = T.axis.remap("SS", [ax0, ax1])
                T.reads(matmul_intermediate[v_ax0, v_ax1], b[v_ax1])
                T.writes(T_add_intermediate[v_ax0, v_ax1])
                T_add_intermediate[v_ax0, v_ax1] = matmul_intermediate[v_ax0, v_ax1] + b[v_ax1]
        for i0, i1 in T.grid(T.int64(16), T.int64(64)):
            with T.sblock("compute"):
                v_i0, v_i1 = T.axis.remap("SS", [i0, i1])
                T.reads(T_add_intermediate[v_i0, v_i1])
                T.writes(compute_intermediate[v_i0, v_i1])
                compute_intermediate[v_i0, v_i1] = T.max(T_add_intermediate[v_i0, v_i1], T.float32(0.0))

    @T.prim_func(private=True, s_tir=True)
    def matmul(x: T.Buffer((T.int64(16), T.int64(64)), "float32"), w: T.Buffer((T.int64(64), T.int64(64)), "float32"), matmul: T.Buffer((T.int64(16), T.int64(64)), "float32")):
        T.func_attr({"op_pattern": 4, "tirx.noalias": True})
        # with T.sblock("root"):
        for i0, i1, k in T.grid(T.int64(16), T.int64(64), T.int64(64)):
            with T.sblock("matmul"):
                v_i0, v_i1, v_k = T.axis.remap("SSR", [i0, i1, k])
                T.reads(x[v_i0, v_k], w[v_k, v_i1])
                T.writes(matmul[v_i0, v_i1])
                with T.init():
                    matmul[v_i0, v_i1] = T.float32(0.0)
                matmul[v_i0, v_i1] = matmul[v_i0, v_i1] + x[v_i0, v_k] * w[v_k, v_i1]

    @T.prim_func(private=True, s_tir=True)
    def matmul1(lv10: T.Buffer((T.int64(16), T.int64(64)), "float32"), head: T.Buffer((T.int64(64), T.int64(10)), "float32"), matmul: T.Buffer((T.int64(16), T.int64(10)), "float32")):
        T.func_attr({"op_pattern": 4, "tirx.noalias": True})
        # with T.sblock("root"):
        for i0, i1, k in T.grid(T.int64(16), T.int64(10), T.int64(64)):
            with T.sblock("matmul"):
                v_i0, v_i1, v_k = T.axis.remap("SSR", [i0, i1, k])
                T.reads(lv10[v_i0, v_k], head[v_k, v_i1])
                T.writes(matmul[v_i0, v_i1])
                with T.init():
                    matmul[v_i0, v_i1] = T.float32(0.0)
                matmul[v_i0, v_i1] = matmul[v_i0, v_i1] + lv10[v_i0, v_k] * head[v_k, v_i1]

    @T.prim_func(private=True, s_tir=True)
    def transpose(lv11: T.Buffer((T.int64(16), T.int64(10)), "float32"), T_transpose: T.Buffer((T.int64(10), T.int64(16)), "float32")):
        T.func_attr({"op_pattern": 2, "tirx.noalias": True})
        # with T.sblock("root"):
        for ax0, ax1 in T.grid(T.int64(10), T.int64(16)):
            with T.sblock("T_transpose"):
                v_ax0, v_ax1 = T.axis.remap("SS", [ax0, ax1])
                T.reads(lv11[v_ax1, v_ax0])
                T.writes(T_transpose[v_ax0, v_ax1])
                T_transpose[v_ax0, v_ax1] = lv11[v_ax1, v_ax0]

    @R.function
    def main(x: R.Tensor((16, 64), dtype="float32"), w: R.Tensor((64, 64), dtype="float32"), b: R.Tensor((64,), dtype="float32"), head: R.Tensor((64, 10), dtype="float32")) -> R.Tensor((10, 16), dtype="float32"):
        cls = Module
        with R.dataflow():
            lv = R.call_tir(cls.fused_matmul_add_relu, (x, w, b), out_ty=R.Tensor((16, 64), dtype="float32"))
            lv1 = R.call_tir(cls.fused_matmul_add1, (lv, w, x), out_ty=R.Tensor((16, 64), dtype="float32"))
            lv2 = R.call_tir(cls.fused_matmul_add_relu, (lv1, w, b), out_ty=R.Tensor((16, 64), dtype="float32"))
            lv3 = R.call_tir(cls.fused_matmul_add1, (lv2, w, lv1), out_ty=R.Tensor((16, 64), dtype="float32"))
            lv10 = R.call_tir(cls.matmul, (lv3, w), out_ty=R.Tensor((16, 64), dtype="float32"))
            lv11 = R.call_tir(cls.matmul1, (lv10, head), out_ty=R.Tensor((16, 10), dtype="float32"))
            gv = R.call_tir(cls.transpose, (lv11,), out_ty=R.Tensor((10, 16), dtype="float32"))
            R.output(gv)
        return gv
