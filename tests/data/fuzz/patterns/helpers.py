import operator
from functools import partial, reduce

from tvm import relax
from tvm.relax.backend.pattern_registry import register_patterns
from tvm.relax.dpl import is_const, is_op, is_tuple_get_item, wildcard

LIMITS = {"float32": 64, "float16": 128}


def dense(bias=False, activation=None):
    parts = {"x": wildcard(), "w": wildcard() | is_const()}
    out = parts["root"] = is_op("relax.matmul")(parts["x"], parts["w"])
    if bias:
        out = is_op("relax.add")(out, wildcard().has_dtype("float32"))
    return (is_op(activation)(out) if activation else out), parts


def fits(context, most=2):
    info = context.annotated_expr["w"].struct_info
    if not isinstance(info, relax.TensorStructInfo) or info.ndim > most:
        return False
    size = reduce(operator.mul, [int(d) for d in info.shape.values[1:]], 1)
    return size <= LIMITS.get(info.dtype, 0) and len(context.matched_bindings) > 0


entries = [
    (f"unit.dense_{i}", *dense(True, name), partial(fits, most=3))
    for i, name in enumerate([None, "relax.nn.relu"])
]
entries.append(("unit.half", is_tuple_get_item(is_op("relax.split")(wildcard()), 0)))
register_patterns(entries[::-1] + [("unit.dense", *dense(), lambda c: fits(c))])
