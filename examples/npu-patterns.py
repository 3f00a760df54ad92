"""Patterns for an accelerator, with three mistakes that docs/patterns.md tracks down."""

from tvm.relax.backend.utils import has_leaking_intermediate_variables
from tvm.relax.dpl import is_const, is_op, wildcard


def check_conv(context):
    conv = context.annotated_expr["conv"]
    if conv.attrs.groups != 1:
        return False
    return not has_leaking_intermediate_variables(context)


def conv_pattern(with_bias):
    conv = is_op("relax.nn.conv2d")(wildcard(), wildcard())
    out = is_op("relax.add")(conv, wildcard()) if with_bias else conv
    name = f"npu.conv{'_bias' if with_bias else ''}_relu"
    return name, is_op("relax.nn.relu")(out), {"conv": conv}, check_conv


patterns = [
    *[conv_pattern(with_bias) for with_bias in (True, False)],
    ("npu.dense", is_op("relax.add")(is_op("relax.matmul")(wildcard(), wildcard()), is_const())),
    ("npu.softmax", is_op("relax.nn.softmax")(wildcard()).has_attr({"axis": 1})),
]
