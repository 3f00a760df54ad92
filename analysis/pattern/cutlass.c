/* CUTLASS: convolutions and matmuls, with residuals; attention; and two norms. */

#include "analysis/pattern/backends.h"

static gboolean is_byte(const char *dtype) {
  return g_str_equal(dtype, "int8") || g_str_equal(dtype, "uint8");
}

static void test_dtypes(FscTrial *trial) {
  const char *left = fsc_trial_dtype(trial, "lhs");
  if (!is_byte(left) && !g_str_equal(left, "float16") && !g_str_equal(left, "float32"))
    fsc_reject(trial, "CUTLASS takes float16, float32, int8 or uint8, and not %s", left);
  const char *right = fsc_trial_dtype(trial, "rhs");
  if (is_byte(left) ? !is_byte(right) : !g_str_equal(left, right))
    fsc_reject(trial, "the operands are %s and %s, and must be alike", left, right);
}

/* Python's == on two dimensions does no arithmetic. */
static gboolean are_identical(const FscTerm *a, const FscTerm *b) {
  return a == b && a->n_items == 0;
}

/* TVM pairs the dimensions from the left, as far as the shorter shape goes. */
static gboolean starts_alike(FscStore *store, const FscType *a, const FscType *b) {
  for (int i = 0; i < MIN(a->rank, b->rank); i++)
    if (!fsc_provably_equal(store, a->dims[i], b->dims[i]))
      return FALSE;
  return TRUE;
}

static void require_fit(FscTrial *trial, const char *label, int least_rank) {
  FscStore *store = trial->store;
  const FscType *result = fsc_trial_shape(trial, "root", 1);
  const FscType *other = fsc_trial_shape(trial, label, least_rank);
  if (!result || !other || starts_alike(store, result, other))
    return;
  if (!are_identical(fsc_last_dim(other), fsc_last_dim(result)) ||
      !are_identical(fsc_leading_product(store, other, 0), fsc_last_dim(result)))
    fsc_reject(trial, "the %s is %s, neither one row nor the shape %s of the result", label,
               fsc_shape_text(store, other->dims, other->rank),
               fsc_shape_text(store, result->dims, result->rank));
}

/* Nothing leaks, so whatever depends on `source` in time is a member. */
static gboolean depends_on(const FscMatch *match, const FscValue *value, const FscValue *source) {
  if (value == source || !fsc_match_has_member(match, value))
    return value == source;
  for (guint32 i = 0; i < value->expr->n_items; i++) {
    const FscExpr *operand = value->expr->items[i];
    if (operand->kind == FSC_EXPR_VALUE && depends_on(match, operand->value, source))
      return TRUE;
  }
  return FALSE;
}

static void test_residual(FscTrial *trial) {
  FscSubject residual = fsc_trial_subject(trial, "residual");
  if (!residual.expr)
    return;
  const FscValue *product = fsc_trial_subject(trial, "root").binding;
  if (!residual.binding)
    fsc_reject(trial, "the residual is a constant without a variable");
  else if (residual.binding == product)
    fsc_reject(trial, "the residual is '%s' itself", product->origin->name);
  else if (depends_on(trial->match, residual.binding, product))
    fsc_reject(trial, "the residual '%s' depends on '%s'", residual.binding->origin->name,
               product->origin->name);
  require_fit(trial, "residual", 0);
}

static void test_layouts(FscTrial *trial) {
  FscCall call = fsc_trial_call(trial, "root");
  const char *data = fsc_trial_string(&call, "data_layout");
  const char *weight = fsc_trial_string(&call, "kernel_layout");
  if (!g_str_equal(data, "NHWC") || !g_str_equal(weight, "OHWI"))
    fsc_reject(trial, "the layouts are %s with %s, not NHWC with OHWI", data, weight);
}

static void test_static_data(FscTrial *trial) {
  const FscType *data = fsc_trial_shape(trial, "lhs", 4);
  for (int i = 0; data && i < data->rank; i++)
    if (data->dims[i]->kind == FSC_TERM_SYMBOL)
      fsc_reject(trial, "the data has the shape variable %s", data->dims[i]->text);
}

static void test_not_depthwise(FscTrial *trial) {
  FscCall call = fsc_trial_call(trial, "root");
  gint64 groups = fsc_integer_argument(&call, "groups");
  const FscType *data = fsc_trial_shape(trial, "lhs", 4);
  if (!data || !fsc_term_is(data->dims[3], groups))
    return;
  const char *layout = fsc_string_argument(&call, "out_layout");
  gboolean result_tells = !layout || g_str_equal(layout, "NHWC");
  const FscType *type = fsc_trial_shape(trial, result_tells ? "root" : "rhs", 4);
  if (type && fsc_term_is(type->dims[result_tells ? 3 : 0], groups))
    fsc_reject(trial, "it is depthwise: the channels in and out and the groups are all %d",
               (int)groups);
}

static void test_batches(FscTrial *trial) {
  FscStore *store = trial->store;
  if (fsc_batches_always_fit(trial))
    return;
  const FscType *left = fsc_trial_shape(trial, "lhs", 0);
  const FscType *right = fsc_trial_shape(trial, "rhs", 0);
  if (!left || !right || fsc_term_is(fsc_leading_product(store, left, 2), 1) ||
      fsc_term_is(fsc_leading_product(store, right, 2), 1))
    return;
  const FscTerm *one = fsc_term_integer(store, 1);
  for (int i = 3; i <= MAX(left->rank, right->rank); i++)
    if (!fsc_provably_equal(store, i <= left->rank ? left->dims[left->rank - i] : one,
                            i <= right->rank ? right->dims[right->rank - i] : one))
      fsc_reject(trial, "the batch dimensions %s and %s differ",
                 fsc_shape_text(store, left->dims, left->rank - 2),
                 fsc_shape_text(store, right->dims, right->rank - 2));
}

static void require_kernel_name(FscTrial *trial, const char *label, const char *part) {
  const char *name = fsc_call_target(fsc_trial_subject(trial, label).expr);
  if (!strstr(name, part))
    fsc_reject(trial, "the name of the kernel %s does not contain \"%s\"", name, part);
}

static void test_decode_kernel(FscTrial *trial) {
  require_kernel_name(trial, "w_decoded", "decode");
}

static void test_decode_dtypes(FscTrial *trial) {
  static const char *const wanted[][3] = {{"lhs", "the left operand is", "float16"},
                                          {"w_encoded", "the packed weight is", "int8"},
                                          {"scales", "the scales are", "float16"}};
  if (g_str_equal(fsc_trial_dtype(trial, "root"), "float32"))
    fsc_reject(trial, "the result is float32");
  for (gsize i = 0; i < G_N_ELEMENTS(wanted); i++) {
    const char *dtype = fsc_trial_dtype(trial, wanted[i][0]);
    if (!g_str_equal(dtype, wanted[i][2]))
      fsc_reject(trial, "%s %s, not %s", wanted[i][1], dtype, wanted[i][2]);
  }
}

static void test_preprocessing(FscTrial *trial) {
  const FscExpr *weight = fsc_trial_subject(trial, "w_encoded").expr;
  const FscExpr *first = fsc_expr_is_call(weight) && fsc_call_n_arguments(weight) > 0
                             ? fsc_call_argument(weight, 0)
                             : NULL;
  if (first && first->kind == FSC_EXPR_EXTERN &&
      !g_str_equal(first->term->word, "cutlass.ft_preprocess_weight"))
    fsc_reject(trial, "the weight comes from %s, not from cutlass.ft_preprocess_weight",
               first->term->word);
}

static void test_scales(FscTrial *trial) {
  const FscType *result = fsc_trial_shape(trial, "root", 1);
  const FscType *scales = fsc_trial_shape(trial, "scales", 1);
  if (result && scales &&
      (scales->rank > 2 || !are_identical(fsc_last_dim(scales), fsc_last_dim(result))))
    fsc_reject(trial, "the scales are %s, and must have rank 1 or 2 and end in %s",
               fsc_shape_text(trial->store, scales->dims, scales->rank),
               fsc_last_dim(result)->text);
}

static void test_decode_bias(FscTrial *trial) {
  if (fsc_trial_has(trial, "bias"))
    require_fit(trial, "bias", 1);
}

static void test_stacking(FscTrial *trial) {
  fsc_test_stacked(trial, 3);
}

static gboolean is_list_of(const FscTerm *list, gint64 value) {
  return list->n_items == 1 && fsc_term_is(list->items[0], value);
}

static void test_slices(FscTrial *trial) {
  static const char *const labels[] = {"strided_slice_query", "strided_slice_key",
                                       "strided_slice_value"};
  gint64 position = 0;
  for (gsize i = 0; i < G_N_ELEMENTS(labels) && fsc_trial_has(trial, labels[i]); i++) {
    const char *name = fsc_trial_subject(trial, labels[i]).binding->origin->name;
    FscCall call = fsc_trial_call(trial, labels[i]);
    const FscTerm *axes = fsc_list_argument(&call, "axes");
    const FscTerm *begin = fsc_list_argument(&call, "begin");
    const FscTerm *end = fsc_list_argument(&call, "end");
    const FscTerm *strides = fsc_list_argument(&call, "strides");
    if (!axes || !begin || !end || !strides || begin->has_symbols || end->has_symbols ||
        strides->has_symbols) {
      fsc_raise(trial, "its check needs numbers for the bounds and strides of '%s'", name);
      return;
    }
    if (!is_list_of(axes, 2) || end->n_items != 1)
      fsc_reject(trial, "'%s' slices the axes %s, and only [2] counts", name, axes->text);
    else if (!is_list_of(begin, position))
      fsc_reject(trial, "'%s' begins at %s, not at %" G_GINT64_FORMAT, name, begin->text, position);
    else if (!is_list_of(strides, 1))
      fsc_reject(trial, "'%s' has the strides %s", name, strides->text);
    else
      position = end->items[0]->integer;
  }
}

static void test_affine(FscTrial *trial) {
  FscCall call = fsc_trial_call(trial, NULL);
  if (!fsc_integer_argument(&call, "center") || !fsc_integer_argument(&call, "scale"))
    fsc_reject(trial, "center and scale must both be True");
}

static void test_last_axis(FscTrial *trial) {
  FscCall call = fsc_trial_call(trial, NULL);
  const FscTerm *axes = fsc_list_argument(&call, "axes");
  const FscType *type = axes && axes->n_items == 1 ? fsc_trial_shape(trial, NULL, 0) : NULL;
  if (!type || fsc_axis_of(axes->items[0], type->rank) != type->rank - 1)
    fsc_reject(trial, "it normalizes the axes %s, not the last alone", axes ? axes->text : "None");
}

static void test_norm_kernel(FscTrial *trial) {
  require_kernel_name(trial, NULL, "rms_norm");
}

static const FscCondition of_convolution[] = {
    {"no-leak", fsc_test_no_leak},
    {"layout", test_layouts},
    {"dtype", test_dtypes},
    {"residual", test_residual},
    {"static-shape", test_static_data},
    {"depthwise", test_not_depthwise},
    {0},
};

static const FscCondition of_matmul[] = {
    {"no-leak", fsc_test_no_leak}, {"dtype", test_dtypes},
    {"residual", test_residual},   {"static-reduction", fsc_test_static_reduction},
    {"batch", test_batches},       {0},
};

static const FscCondition of_decode[] = {
    {"no-leak", fsc_test_no_leak},
    {"residual", test_residual},
    {"kernel-name", test_decode_kernel},
    {"dtype", test_decode_dtypes},
    {"preprocessing", test_preprocessing},
    {"scales", test_scales},
    {"bias", test_decode_bias},
    {0},
};

static const FscCondition of_stacked[] = {
    {"no-leak", fsc_test_no_leak}, {"stacking", test_stacking}, {"slices", test_slices}, {0}};
static const FscCondition of_layer_norm[] = {
    {"affine", test_affine}, {"axis", test_last_axis}, {0}};
static const FscCondition of_rms_norm[] = {{"kernel-name", test_norm_kernel}, {0}};

static FscLabelledPattern make_decode(FscPatternList *list, const char *name) {
  FscLabelledPattern whole = {0};
  const FscPattern *left = fsc_pattern_label(list, &whole, "lhs", fsc_pattern_wildcard(list));
  const FscPattern *weight = fsc_stock_rms_norm(list).root;
  fsc_pattern_label(list, &whole, "w_decoded", weight);
  fsc_pattern_label(list, &whole, "w_encoded", weight->items[2]->items[0]);
  fsc_pattern_label(list, &whole, "scales", weight->items[2]->items[1]);
  whole.root = fsc_pattern_call(list, "matmul", left, weight, NULL);
  if (strstr(name, "_cast"))
    whole.root = fsc_pattern_call(list, "astype", whole.root, NULL);
  fsc_pattern_label(list, &whole, "root", whole.root);
  return whole;
}

static FscLabelledPattern make_matmul(FscPatternList *list, const char *name) {
  return fsc_stock_matmul(list, strstr(name, "_transposed") != NULL);
}

static FscLabelledPattern make_convolution(FscPatternList *list, const char *name G_GNUC_UNUSED) {
  return fsc_stock_binary(list, "nn.conv2d", "lhs", "rhs");
}

typedef struct {
  const char *name;
  FscLabelledPattern (*make)(FscPatternList *list, const char *name);
  const FscCondition *conditions;
} Base;

static const Base bases[] = {
    {"decode_matmul_cast_bias_gelu", make_decode, of_decode},
    {"decode_matmul_bias_gelu", make_decode, of_decode},
    {"decode_matmul_cast_bias", make_decode, of_decode},
    {"decode_matmul_cast", make_decode, of_decode},
    {"decode_matmul_bias", make_decode, of_decode},
    {"decode_matmul", make_decode, of_decode},
    {"matmul_transposed_bias_gelu", make_matmul, of_matmul},
    {"matmul_transposed_bias_relu", make_matmul, of_matmul},
    {"matmul_transposed_bias", make_matmul, of_matmul},
    {"matmul_transposed", make_matmul, of_matmul},
    {"matmul_bias_gelu", make_matmul, of_matmul},
    {"matmul_bias_relu", make_matmul, of_matmul},
    {"matmul_bias", make_matmul, of_matmul},
    {"matmul", make_matmul, of_matmul},
    {"conv2d_bias_silu", make_convolution, of_convolution},
    {"conv2d_bias_relu", make_convolution, of_convolution},
    {"conv2d_bias", make_convolution, of_convolution},
    {"conv2d", make_convolution, of_convolution},
};

static FscLabelledPattern make_base(FscPatternList *list, const Base *base) {
  return fsc_stock_epilogue(list, base->make(list, base->name), fsc_epilogue_in(base->name));
}

/* `made` is by base. The patterns share those nodes, so a search for near misses tries each once.
 */
static void add_residuals(FscPatternList *list, const FscLabelledPattern *made, gboolean has_relu) {
  static const char *const operators[] = {"multiply", "add"};
  for (const Base *base = bases; base < bases + G_N_ELEMENTS(bases); base++) {
    for (gsize i = 0; i < G_N_ELEMENTS(operators) && strstr(base->name, "_bias"); i++) {
      g_autofree char *name =
          g_strconcat(base->name, "_residual_", operators[i], has_relu ? "_relu" : "", NULL);
      FscLabelledPattern pattern =
          fsc_stock_residual(list, made[base - bases], operators[i], has_relu ? "nn.relu" : NULL);
      fsc_add_checked(list, "cutlass", name, pattern, base->conditions);
    }
  }
}

static void add_attention(FscPatternList *list, const char *name, FscAttentionForm form) {
  fsc_add_checked(list, "cutlass", name, fsc_stock_attention(list, form), NULL);
}

void fsc_add_cutlass(FscPatternList *list) {
  fsc_add_checked(list, "cutlass", "rms_norm", fsc_stock_rms_norm(list), of_rms_norm);
  fsc_add_checked(list, "cutlass", "layer_norm", fsc_stock_operator(list, "nn.layer_norm", 3),
                  of_layer_norm);
  add_attention(list, "attention_var_len", FSC_ATTENTION_VAR_LEN);
  for (int from_slices = TRUE; from_slices >= 0; from_slices--)
    for (int has_bias = TRUE; has_bias >= 0; has_bias--)
      fsc_add_checked(list, "cutlass", "stacked_attention",
                      fsc_stock_stacked_attention(list, from_slices, has_bias, FALSE), of_stacked);
  add_attention(list, "attention_bias", FSC_ATTENTION_BIAS);
  add_attention(list, "attention", FSC_ATTENTION_PLAIN);
  FscLabelledPattern made[G_N_ELEMENTS(bases)];
  for (const Base *base = bases; base < bases + G_N_ELEMENTS(bases); base++)
    made[base - bases] = make_base(list, base);
  add_residuals(list, made, TRUE);
  add_residuals(list, made, FALSE);
  for (const Base *base = bases; base < bases + G_N_ELEMENTS(bases); base++)
    fsc_add_checked(list, "cutlass", base->name, made[base - bases], base->conditions);
}
