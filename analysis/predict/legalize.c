/* The operators that LegalizeOps handles: the usual form of each one's kernel, its name, and the
 * rule for the shapes and attributes that give it another form. */

#include "analysis/predict/legalize.h"

#include "analysis/predict/refine.h"
#include "ir/infer.h"

#include <stdlib.h>

typedef struct {
  const char *name;
  FscLegalization usual;
  FscRefinement refine;
} Row;

/* Sorted by name. */
/* clang-format off */
static const Row rows[] = {
    {"abs", {FSC_FORM_ELEMENTWISE, "tir_abs", 0}, NULL},
    {"acos", {FSC_FORM_ELEMENTWISE, "tir_acos", 0}, NULL},
    {"acosh", {FSC_FORM_ELEMENTWISE, "tir_acosh", 0}, NULL},
    {"add", {FSC_FORM_FULL_OPERAND, "add", FSC_HOLDS_SCALAR}, fsc_refine_broadcast},
    {"arange", {FSC_FORM_FILL, "arange", 0}, fsc_refine_arange},
    {"argmax", {FSC_FORM_AFTER_REDUCTION, "argmax", 0}, NULL},
    {"argmin", {FSC_FORM_AFTER_REDUCTION, "argmin", 0}, NULL},
    {"asin", {FSC_FORM_ELEMENTWISE, "tir_asin", 0}, NULL},
    {"asinh", {FSC_FORM_ELEMENTWISE, "tir_asinh", 0}, NULL},
    {"astype", {FSC_FORM_ELEMENTWISE, "cast", FSC_TYPES_SUFFICE}, fsc_refine_cast},
    {"atan", {FSC_FORM_ELEMENTWISE, "tir_atan", 0}, NULL},
    {"atan2", {FSC_FORM_FULL_OPERAND, "atan2", FSC_HOLDS_SCALAR}, fsc_refine_broadcast},
    {"atanh", {FSC_FORM_ELEMENTWISE, "tir_atanh", 0}, NULL},
    {"bitwise_and", {FSC_FORM_FULL_OPERAND, "bitwise_and", FSC_HOLDS_SCALAR}, fsc_refine_broadcast},
    {"bitwise_not", {FSC_FORM_ELEMENTWISE, "tir_bitwise_not", 0}, NULL},
    {"bitwise_or", {FSC_FORM_FULL_OPERAND, "bitwise_or", FSC_HOLDS_SCALAR}, fsc_refine_broadcast},
    {"bitwise_xor", {FSC_FORM_FULL_OPERAND, "bitwise_xor", FSC_HOLDS_SCALAR}, fsc_refine_broadcast},
    {"broadcast_to", {FSC_FORM_UNIT_AXES, "broadcast_to", FSC_TYPES_SUFFICE}, NULL},
    {"ccl.allgather", {FSC_FORM_OTHER_CALL, NULL, 0}, NULL},
    {"ccl.allreduce", {FSC_FORM_OTHER_CALL, NULL, 0}, NULL},
    {"ccl.broadcast_from_worker0", {FSC_FORM_OTHER_CALL, NULL, 0}, NULL},
    {"ccl.scatter_from_worker0", {FSC_FORM_OTHER_CALL, NULL, 0}, NULL},
    {"ceil", {FSC_FORM_ELEMENTWISE, "tir_ceil", 0}, NULL},
    {"clip", {FSC_FORM_ELEMENTWISE, "tir_clip", 0}, NULL},
    {"collapse_sum_like", {FSC_FORM_REDUCTION, "collapse_sum", 0}, NULL},
    {"collapse_sum_to", {FSC_FORM_REDUCTION, "collapse_sum", 0}, NULL},
    {"concat", {FSC_FORM_MOVE, "concatenate", 0}, NULL},
    {"cos", {FSC_FORM_ELEMENTWISE, "tir_cos", 0}, NULL},
    {"cosh", {FSC_FORM_ELEMENTWISE, "tir_cosh", 0}, NULL},
    {"dequantize", {FSC_FORM_ELEMENTWISE, "dequantize", FSC_HOLDS_SCALAR}, NULL},
    {"divide", {FSC_FORM_FULL_OPERAND, "divide", FSC_HOLDS_SCALAR}, fsc_refine_broadcast},
    {"einsum", {FSC_FORM_PRODUCT, "einsum", 0}, NULL},
    {"equal", {FSC_FORM_FULL_OPERAND, "equal", FSC_HOLDS_SCALAR}, fsc_refine_broadcast},
    {"erf", {FSC_FORM_ELEMENTWISE, "erf", 0}, NULL},
    {"exp", {FSC_FORM_ELEMENTWISE, "tir_exp", 0}, NULL},
    {"expand_dims", {FSC_FORM_UNIT_AXES, "expand_dims", FSC_TYPES_SUFFICE}, NULL},
    {"eye", {FSC_FORM_FILL, "eye", 0}, NULL},
    {"eye_like", {FSC_FORM_FILL, "eye_like", 0}, NULL},
    {"flatten", {FSC_FORM_MOVE, "reshape", FSC_TYPES_SUFFICE}, NULL},
    {"flip", {FSC_FORM_MOVE, "flip", 0}, NULL},
    {"floor", {FSC_FORM_ELEMENTWISE, "tir_floor", 0}, NULL},
    {"floor_divide",
     {FSC_FORM_FULL_OPERAND, "floor_divide", FSC_HOLDS_SCALAR}, fsc_refine_broadcast},
    {"floor_mod", {FSC_FORM_FULL_OPERAND, "floor_mod", FSC_HOLDS_SCALAR}, fsc_refine_broadcast},
    {"full", {FSC_FORM_FILL, "full", FSC_HOLDS_SCALAR | FSC_TYPES_SUFFICE | FSC_ANY_SHAPE}, NULL},
    {"full_like", {FSC_FORM_FILL, "full", FSC_HOLDS_SCALAR | FSC_TYPES_SUFFICE}, NULL},
    {"gather_elements", {FSC_FORM_GATHER, "gather", 0}, NULL},
    {"gather_nd", {FSC_FORM_GATHER, "te_gather_nd", 0}, NULL},
    {"grad.end_checkpoint", {FSC_FORM_OPERAND, NULL, 0}, NULL},
    {"grad.no_grad", {FSC_FORM_OPERAND, NULL, 0}, NULL},
    {"grad.start_checkpoint", {FSC_FORM_OPERAND, NULL, 0}, NULL},
    {"greater", {FSC_FORM_FULL_OPERAND, "greater", FSC_HOLDS_SCALAR}, fsc_refine_broadcast},
    {"greater_equal",
     {FSC_FORM_FULL_OPERAND, "greater_equal", FSC_HOLDS_SCALAR}, fsc_refine_broadcast},
    {"hamming_window", {FSC_FORM_FILL, "hamming_window", 0}, NULL},
    {"image.resize2d", {FSC_FORM_MOVE, "resize2d", 0}, NULL},
    {"image.resize3d", {FSC_FORM_MOVE, "resize3d", 0}, NULL},
    {"index_tensor", {FSC_FORM_GATHER, "index_tensor", 0}, NULL},
    {"isfinite", {FSC_FORM_ELEMENTWISE, "tir_isfinite", 0}, NULL},
    {"isinf", {FSC_FORM_ELEMENTWISE, "tir_isinf", 0}, NULL},
    {"isnan", {FSC_FORM_ELEMENTWISE, "tir_isnan", 0}, NULL},
    {"layout_transform", {FSC_FORM_MOVE, "te_layout_transform", 0}, NULL},
    {"left_shift", {FSC_FORM_FULL_OPERAND, "left_shift", FSC_HOLDS_SCALAR}, fsc_refine_broadcast},
    {"less", {FSC_FORM_FULL_OPERAND, "less", FSC_HOLDS_SCALAR}, fsc_refine_broadcast},
    {"less_equal", {FSC_FORM_FULL_OPERAND, "less_equal", FSC_HOLDS_SCALAR}, fsc_refine_broadcast},
    {"log", {FSC_FORM_ELEMENTWISE, "tir_log", 0}, NULL},
    {"log_add_exp", {FSC_FORM_FULL_OPERAND, "log_add_exp", FSC_HOLDS_SCALAR}, fsc_refine_broadcast},
    {"logical_and", {FSC_FORM_FULL_OPERAND, "logical_and", FSC_HOLDS_SCALAR}, fsc_refine_broadcast},
    {"logical_not", {FSC_FORM_ELEMENTWISE, "tir_logical_not", 0}, NULL},
    {"logical_or", {FSC_FORM_FULL_OPERAND, "logical_or", FSC_HOLDS_SCALAR}, fsc_refine_broadcast},
    {"logical_xor", {FSC_FORM_FULL_OPERAND, "logical_xor", FSC_HOLDS_SCALAR}, fsc_refine_broadcast},
    {"matmul", {FSC_FORM_PRODUCT, "matmul", 0}, NULL},
    {"max", {FSC_FORM_REDUCTION, "max", 0}, NULL},
    {"maximum", {FSC_FORM_FULL_OPERAND, "maximum", FSC_HOLDS_SCALAR}, fsc_refine_broadcast},
    {"mean", {FSC_FORM_AFTER_REDUCTION, "mean", 0}, NULL},
    {"meshgrid", {FSC_FORM_MOVE, "meshgrid", 0}, NULL},
    {"min", {FSC_FORM_REDUCTION, "min", 0}, NULL},
    {"minimum", {FSC_FORM_FULL_OPERAND, "minimum", FSC_HOLDS_SCALAR}, fsc_refine_broadcast},
    {"mod", {FSC_FORM_FULL_OPERAND, "mod", FSC_HOLDS_SCALAR}, fsc_refine_broadcast},
    {"multiply", {FSC_FORM_FULL_OPERAND, "multiply", FSC_HOLDS_SCALAR}, fsc_refine_broadcast},
    {"negative", {FSC_FORM_ELEMENTWISE, "tir_negative", 0}, NULL},
    {"nn.adaptive_avg_pool1d", {FSC_FORM_WINDOW, "adaptive_avg_pool1d", 0}, NULL},
    {"nn.adaptive_avg_pool2d", {FSC_FORM_WINDOW, "adaptive_avg_pool2d", 0}, NULL},
    {"nn.adaptive_avg_pool3d", {FSC_FORM_WINDOW, "adaptive_avg_pool3d", 0}, NULL},
    {"nn.attention", {FSC_FORM_AFTER_REDUCTION, "attention", 0}, NULL},
    {"nn.attention_bias", {FSC_FORM_AFTER_REDUCTION, "attention_bias", 0}, NULL},
    {"nn.avg_pool1d", {FSC_FORM_WINDOW, "avg_pool1d", 0}, NULL},
    {"nn.avg_pool2d", {FSC_FORM_WINDOW, "avg_pool2d", 0}, NULL},
    {"nn.avg_pool3d", {FSC_FORM_WINDOW, "avg_pool3d", 0}, NULL},
    {"nn.batch_flatten", {FSC_FORM_MOVE, "reshape", FSC_TYPES_SUFFICE}, NULL},
    {"nn.batch_norm", {FSC_FORM_LOOPS, "batch_norm", 0}, NULL},
    {"nn.conv1d", {FSC_FORM_WINDOW, "conv1d", 0}, NULL},
    {"nn.conv1d_transpose", {FSC_FORM_WINDOW, "conv1d_transpose", 0}, NULL},
    {"nn.conv2d", {FSC_FORM_WINDOW, "conv2d", 0}, NULL},
    {"nn.conv2d_transpose", {FSC_FORM_WINDOW, "conv2d_transpose", 0}, NULL},
    {"nn.conv3d", {FSC_FORM_WINDOW, "conv3d", 0}, NULL},
    {"nn.conv3d_transpose", {FSC_FORM_WINDOW, "conv3d_transpose", 0}, NULL},
    {"nn.cross_entropy_with_logits",
     {FSC_FORM_AFTER_REDUCTION, "cross_entropy_with_logits", 0}, NULL},
    {"nn.dropout", {FSC_FORM_ELEMENTWISE, "dropout", 0}, NULL},
    {"nn.gelu", {FSC_FORM_ELEMENTWISE, "gelu", 0}, NULL},
    {"nn.gelu_tanh", {FSC_FORM_ELEMENTWISE, "gelu_tanh", 0}, NULL},
    {"nn.group_norm", {FSC_FORM_AFTER_REDUCTION, "group_norm", 0}, NULL},
    {"nn.instance_norm", {FSC_FORM_AFTER_REDUCTION, "instance_norm", 0}, NULL},
    {"nn.layer_norm", {FSC_FORM_AFTER_REDUCTION, "layer_norm", 0}, NULL},
    {"nn.leakyrelu", {FSC_FORM_ELEMENTWISE, "leaky_relu", 0}, NULL},
    {"nn.log_softmax", {FSC_FORM_AFTER_REDUCTION, "log_softmax", 0}, NULL},
    {"nn.max_pool1d", {FSC_FORM_WINDOW, "max_pool1d", 0}, NULL},
    {"nn.max_pool2d", {FSC_FORM_WINDOW, "max_pool2d", 0}, NULL},
    {"nn.max_pool3d", {FSC_FORM_WINDOW, "max_pool3d", 0}, NULL},
    {"nn.pad", {FSC_FORM_MOVE, "pad", 0}, NULL},
    {"nn.pixel_shuffle", {FSC_FORM_MOVE, "pixel_shuffle", 0}, NULL},
    {"nn.prelu", {FSC_FORM_ELEMENTWISE, "prelu", 0}, NULL},
    {"nn.relu", {FSC_FORM_ELEMENTWISE, "relu", 0}, NULL},
    {"nn.relu6", {FSC_FORM_ELEMENTWISE, "tir_clip", 0}, NULL},
    {"nn.rms_norm", {FSC_FORM_AFTER_REDUCTION, "rms_norm", 0}, NULL},
    {"nn.selu", {FSC_FORM_ELEMENTWISE, "selu", 0}, NULL},
    {"nn.silu", {FSC_FORM_ELEMENTWISE, "silu", 0}, NULL},
    {"nn.softmax", {FSC_FORM_AFTER_REDUCTION, "softmax", 0}, NULL},
    {"nn.softplus", {FSC_FORM_ELEMENTWISE, "softplus", 0}, NULL},
    {"not_equal", {FSC_FORM_FULL_OPERAND, "not_equal", FSC_HOLDS_SCALAR}, fsc_refine_broadcast},
    {"one_hot", {FSC_FORM_MOVE, "one_hot", 0}, NULL},
    {"ones", {FSC_FORM_FILL, "ones", FSC_TYPES_SUFFICE}, NULL},
    {"ones_like", {FSC_FORM_FILL, "ones", FSC_TYPES_SUFFICE}, NULL},
    {"outer", {FSC_FORM_MOVE, "outer", 0}, NULL},
    {"permute_dims", {FSC_FORM_MOVE, "transpose", 0}, NULL},
    {"power", {FSC_FORM_FULL_OPERAND, "power", FSC_HOLDS_SCALAR}, fsc_refine_broadcast},
    {"prod", {FSC_FORM_REDUCTION, "prod", 0}, NULL},
    {"quantize", {FSC_FORM_ELEMENTWISE, "quantize", FSC_HOLDS_SCALAR}, NULL},
    {"repeat", {FSC_FORM_MOVE, "repeat", 0}, NULL},
    {"reshape", {FSC_FORM_MOVE, "reshape", FSC_TYPES_SUFFICE}, NULL},
    {"right_shift", {FSC_FORM_FULL_OPERAND, "right_shift", FSC_HOLDS_SCALAR}, fsc_refine_broadcast},
    {"round", {FSC_FORM_ELEMENTWISE, "tir_round", 0}, NULL},
    {"rsqrt", {FSC_FORM_ELEMENTWISE, "tir_rsqrt", 0}, NULL},
    {"shape_to_tensor", {FSC_FORM_FILL, "shape_to_tensor", 0}, NULL},
    {"sigmoid", {FSC_FORM_ELEMENTWISE, "tir_sigmoid", 0}, NULL},
    {"sign", {FSC_FORM_ELEMENTWISE, "tir_sign", 0}, NULL},
    {"sin", {FSC_FORM_ELEMENTWISE, "tir_sin", 0}, NULL},
    {"sinh", {FSC_FORM_ELEMENTWISE, "tir_sinh", 0}, NULL},
    {"split", {FSC_FORM_MOVE, "split", 0}, NULL},
    {"sqrt", {FSC_FORM_ELEMENTWISE, "tir_sqrt", 0}, NULL},
    {"square", {FSC_FORM_ELEMENTWISE, "tir_square", 0}, NULL},
    {"squeeze", {FSC_FORM_UNIT_AXES, "squeeze", FSC_TYPES_SUFFICE}, NULL},
    {"stack", {FSC_FORM_MOVE, "stack", 0}, NULL},
    {"std", {FSC_FORM_AFTER_REDUCTION, "std", 0}, NULL},
    {"strided_slice", {FSC_FORM_MOVE, "strided_slice", 0}, NULL},
    {"subtract", {FSC_FORM_FULL_OPERAND, "subtract", FSC_HOLDS_SCALAR}, fsc_refine_broadcast},
    {"sum", {FSC_FORM_REDUCTION, "sum", 0}, NULL},
    {"take", {FSC_FORM_GATHER, "take", 0}, NULL},
    {"tan", {FSC_FORM_ELEMENTWISE, "tir_tan", 0}, NULL},
    {"tanh", {FSC_FORM_ELEMENTWISE, "tir_tanh", 0}, NULL},
    {"tile", {FSC_FORM_MOVE, "tile", 0}, NULL},
    {"tril", {FSC_FORM_ELEMENTWISE, "tril", 0}, NULL},
    {"triu", {FSC_FORM_ELEMENTWISE, "triu", 0}, NULL},
    {"trunc", {FSC_FORM_ELEMENTWISE, "tir_trunc", 0}, NULL},
    {"variance", {FSC_FORM_AFTER_REDUCTION, "variance", 0}, NULL},
    {"where", {FSC_FORM_FULL_OPERAND, "where", 0}, fsc_refine_broadcast},
    {"zeros", {FSC_FORM_FILL, "zeros", FSC_TYPES_SUFFICE}, NULL},
    {"zeros_like", {FSC_FORM_FILL, "zeros", FSC_TYPES_SUFFICE}, NULL},
};
/* clang-format on */

static int compare_with_name(gconstpointer name, gconstpointer row) {
  return strcmp(name, ((const Row *)row)->name);
}

/* Whether TVM itself does not know a shape. A type that is only missing from the file is not that.
 */
static gboolean lacks_shape(const FscType *type) {
  if (!type || type->kind == FSC_TYPE_SCALAR)
    return FALSE;
  if (type->kind == FSC_TYPE_TENSOR || type->kind == FSC_TYPE_SHAPE)
    return !type->dims && type->rank != 0;
  for (guint32 i = 0; i < type->n_fields; i++)
    if (lacks_shape(type->fields[i]))
      return TRUE;
  return type->kind != FSC_TYPE_TUPLE;
}

static gboolean has_unknown_shape(const FscCall *call, const FscType *result) {
  for (guint32 i = 0; i < call->expr->n_items; i++)
    if (lacks_shape(fsc_infer_type(call->module, call->expr->items[i])))
      return TRUE;
  return lacks_shape(result) && !fsc_expr_is_operator(call->expr, "dynamic_strided_slice");
}

FscLegalization fsc_legalize(const FscCall *call, const FscType *result) {
  const Row *row =
      bsearch(call->expr->name, rows, G_N_ELEMENTS(rows), sizeof *rows, compare_with_name);
  if (!row)
    return (FscLegalization){.form = FSC_FORM_NO_RULE};
  if (!(row->usual.flags & FSC_ANY_SHAPE) && has_unknown_shape(call, result))
    return (FscLegalization){.form = FSC_FORM_UNKNOWN_SHAPE};
  FscLegalization legalization = row->usual;
  if (row->refine)
    row->refine(call, result, &legalization);
  return legalization;
}
