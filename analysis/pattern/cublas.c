/* cuBLAS: matmul, with a transposed operand, a bias, an activation or a scale. */

#include "analysis/pattern/backends.h"

static gboolean operands_are(FscTrial *trial, const char *dtype) {
  return g_str_equal(fsc_trial_dtype(trial, "lhs"), dtype);
}

static void test_quantization(FscTrial *trial) {
  if (!fsc_trial_has(trial, "zp"))
    return;
  /* TVM prints every scalar in place, so a constant of the metadata is none. */
  const FscTerm *scale = fsc_trial_subject(trial, "scale").expr->constant->scalar;
  const FscTerm *zero_point = fsc_trial_subject(trial, "zp").expr->constant->scalar;
  if (!scale || !zero_point)
    fsc_reject(trial, "the %s is not a scalar", scale ? "zero point" : "scale");
  else if (zero_point->kind == FSC_TERM_CALL || g_ascii_strtod(zero_point->text, NULL) != 0)
    fsc_reject(trial, "the zero point is %s, not 0", zero_point->text);
}

static void test_dtypes(FscTrial *trial) {
  static const char *const dtypes[] = {"float16", "float32",       "bfloat16",
                                       "int8",    "float8_e4m3fn", NULL};
  const char *left = fsc_trial_dtype(trial, "lhs");
  if (!g_strv_contains(dtypes, left))
    fsc_reject(trial, "cuBLAS has no matmul of %s", left);
  const char *right = fsc_trial_dtype(trial, "rhs");
  if (!g_str_equal(left, right))
    fsc_reject(trial, "the operands are %s and %s, and must be alike", left, right);
  if (operands_are(trial, "float8_e4m3fn") &&
      g_str_equal(fsc_trial_dtype(trial, "root"), "float8_e5m2"))
    fsc_reject(trial, "a product of float8_e4m3fn may not be float8_e5m2");
}

/* `from_end` is 1 for the last dimension. */
static void require_multiple(FscTrial *trial, const char *label, int from_end, gint64 factor) {
  const FscType *type = fsc_trial_shape(trial, label, from_end);
  const FscTerm *dim = type ? type->dims[type->rank - from_end] : NULL;
  if (dim && (dim->kind != FSC_TERM_INTEGER || dim->integer % factor != 0))
    fsc_reject(trial, "the %s dimension of the %s operand is %s, and %s needs a multiple of %d",
               from_end == 1 ? "last" : "last but one", *label == 'l' ? "left" : "right", dim->text,
               type->dtype, (int)factor);
}

static void test_int8_alignment(FscTrial *trial) {
  if (!operands_are(trial, "int8"))
    return;
  require_multiple(trial, "lhs", 1, 4);
  require_multiple(trial, "rhs", 1, 4);
}

static void test_float8_layout(FscTrial *trial) {
  if (!operands_are(trial, "float8_e4m3fn"))
    return;
  const FscExpr *right = fsc_trial_subject(trial, "root").expr->items[1];
  if (right->kind != FSC_EXPR_VALUE || !fsc_match_has_member(trial->match, right->value))
    fsc_reject(trial, "float8 needs a right operand that is transposed within the match");
  require_multiple(trial, "rhs", 1, 16);
  guint bytes = (fsc_dtype_bits(fsc_trial_dtype(trial, "root")) + 7) / 8;
  require_multiple(trial, "rhs", 2, 16 / CLAMP(bytes, 1, 16));
}

static void test_bias(FscTrial *trial) {
  if (!fsc_trial_has(trial, "bias"))
    return;
  if (operands_are(trial, "int8"))
    fsc_reject(trial, "an int8 matmul may have no bias");
  /* A bias has no more rows than the sum, which settles it for an omitted constant too. */
  const FscType *sum = trial->match->root->type;
  if (fsc_has_dims(sum) && fsc_term_is(fsc_leading_product(trial->store, sum, 1), 1) &&
      fsc_trial_subject(trial, "bias").expr->kind == FSC_EXPR_CONSTANT)
    return;
  const FscType *bias = fsc_trial_shape(trial, "bias", 0);
  const FscTerm *rows = bias ? fsc_leading_product(trial->store, bias, 1) : NULL;
  if (rows && (rows->kind != FSC_TERM_INTEGER || rows->integer > 1))
    fsc_reject(trial, "the bias has %s rows", rows->text);
}

static void test_batches(FscTrial *trial) {
  if (fsc_batches_always_fit(trial))
    return;
  const FscType *left = fsc_trial_shape(trial, "lhs", 0);
  const FscType *right = fsc_trial_shape(trial, "rhs", 0);
  if (!left || !right)
    return;
  const FscTerm *a = fsc_leading_product(trial->store, left, 2);
  const FscTerm *b = fsc_leading_product(trial->store, right, 2);
  if (a->kind == FSC_TERM_SYMBOL || b->kind == FSC_TERM_SYMBOL ||
      fsc_provably_equal(trial->store, a, b))
    return;
  if (!fsc_term_is(b, 1))
    fsc_reject(trial, "the batch counts are %s and %s; they must be equal, or the second be 1",
               a->text, b->text);
  else if (a->kind != FSC_TERM_INTEGER || a->integer < 1)
    fsc_reject(trial, "the batch count %s is neither one shape variable nor provably at least 1",
               a->text);
}

static const FscCondition conditions[] = {
    {"no-leak", fsc_test_no_leak},
    {"quantization", test_quantization},
    {"dtype", test_dtypes},
    {"static-reduction", fsc_test_static_reduction},
    {"int8-alignment", test_int8_alignment},
    {"float8-layout", test_float8_layout},
    {"bias", test_bias},
    {"batch", test_batches},
    {0},
};

void fsc_add_cublas(FscPatternList *list) {
  static const char *const names[] = {
      "matmul_transposed_bias_gelu",
      "matmul_transposed_bias_relu",
      "matmul_transposed_bias",
      "matmul_transposed",
      "matmul_bias_gelu",
      "matmul_bias_relu",
      "matmul_bias",
      "matmul",
  };
  fsc_add_checked(list, "cublas", "matmul_transposed_multiply",
                  fsc_stock_matmul_multiply(list, TRUE), conditions);
  fsc_add_checked(list, "cublas", "matmul_transposed_dequantize",
                  fsc_stock_matmul_dequantize(list, TRUE), conditions);
  for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
    FscLabelledPattern product = fsc_stock_matmul(list, strstr(names[i], "_transposed") != NULL);
    fsc_add_checked(list, "cublas", names[i],
                    fsc_stock_epilogue(list, product, fsc_epilogue_in(names[i])), conditions);
  }
}
