#include "ir/pattern/stock.h"

static const FscPattern *any(FscPatternList *list, FscLabelledPattern *whole, const char *label) {
  return fsc_pattern_label(list, whole, label, fsc_pattern_wildcard(list));
}

/* A call of one or two arguments, and perhaps more. */
static const FscPattern *open_call(FscPatternList *list, const char *operator_name,
                                   const FscPattern *first, const FscPattern *second) {
  return fsc_pattern_of(list, (FscPattern){.kind = FSC_PATTERN_CALL, .takes_more = TRUE},
                        fsc_pattern_leaf(list, FSC_PATTERN_OPERATOR, operator_name), first, second,
                        NULL);
}

FscLabelledPattern fsc_stock_epilogue(FscPatternList *list, FscLabelledPattern base,
                                      FscEpilogue epilogue) {
  if (epilogue.has_bias) {
    const FscPattern *bias = any(list, &base, "bias");
    if (epilogue.reshapes_bias)
      bias = open_call(list, "reshape", bias, fsc_pattern_wildcard(list));
    base.root = fsc_pattern_call(list, "add", base.root, bias, NULL);
  }
  if (epilogue.activation)
    base.root = fsc_pattern_call(list, epilogue.activation, base.root, NULL);
  return base;
}

FscLabelledPattern fsc_stock_binary(FscPatternList *list, const char *operator_name,
                                    const char *left, const char *right) {
  FscLabelledPattern whole = {0};
  const FscPattern *first = any(list, &whole, left);
  whole.root = fsc_pattern_call(list, operator_name, first, any(list, &whole, right), NULL);
  fsc_pattern_label(list, &whole, "root", whole.root);
  return whole;
}

FscLabelledPattern fsc_stock_matmul(FscPatternList *list, gboolean is_transposed) {
  FscLabelledPattern whole = {0};
  const FscPattern *left = any(list, &whole, "lhs");
  const FscPattern *right = any(list, &whole, "rhs");
  if (is_transposed)
    right = fsc_pattern_call(list, "permute_dims", right, NULL);
  whole.root = fsc_pattern_call(list, "matmul", left, right, NULL);
  fsc_pattern_label(list, &whole, "root", whole.root);
  return whole;
}

FscLabelledPattern fsc_stock_matmul_dequantize(FscPatternList *list, gboolean is_transposed) {
  FscLabelledPattern whole = fsc_stock_matmul(list, is_transposed);
  const FscPattern *scale = fsc_pattern_leaf(list, FSC_PATTERN_CONSTANT, NULL);
  const FscPattern *zero_point = fsc_pattern_leaf(list, FSC_PATTERN_CONSTANT, NULL);
  fsc_pattern_label(list, &whole, "scale", scale);
  fsc_pattern_label(list, &whole, "zp", zero_point);
  whole.root = fsc_pattern_call(list, "dequantize", whole.root, scale, zero_point, NULL);
  return whole;
}

FscLabelledPattern fsc_stock_matmul_multiply(FscPatternList *list, gboolean is_transposed) {
  FscLabelledPattern whole = fsc_stock_matmul(list, is_transposed);
  const FscTerm *one = fsc_term_integer(list->store, 1);
  FscPattern shaped = {.kind = FSC_PATTERN_HAS_SHAPE,
                       .term = fsc_term_new(list->store, FSC_TERM_LIST, NULL, &one, 1)};
  const FscPattern *a = fsc_pattern_of(list, shaped, any(list, &whole, "scaleA"), NULL);
  const FscPattern *b = fsc_pattern_of(list, shaped, any(list, &whole, "scaleB"), NULL);
  const FscPattern *scale = fsc_pattern_call(list, "multiply", a, b, NULL);
  whole.root = fsc_pattern_call(list, "multiply", whole.root, scale, NULL);
  whole.root = fsc_pattern_call(list, "astype", whole.root, NULL);
  return whole;
}

FscLabelledPattern fsc_stock_residual(FscPatternList *list, FscLabelledPattern base,
                                      const char *operator_name, const char *activation) {
  const FscPattern *residual = any(list, &base, "residual");
  const FscPattern *written = fsc_pattern_call(list, operator_name, base.root, residual, NULL);
  const FscPattern *swapped = fsc_pattern_call(list, operator_name, residual, base.root, NULL);
  base.root = fsc_pattern_of(list, (FscPattern){.kind = FSC_PATTERN_OR}, written, swapped, NULL);
  return fsc_stock_epilogue(list, base, (FscEpilogue){.activation = activation});
}

FscLabelledPattern fsc_stock_operator(FscPatternList *list, const char *operator_name,
                                      guint n_arguments) {
  g_autofree const FscPattern **items = g_new(const FscPattern *, n_arguments + 1);
  items[0] = fsc_pattern_leaf(list, FSC_PATTERN_OPERATOR, operator_name);
  for (guint i = 1; i <= n_arguments; i++)
    items[i] = fsc_pattern_wildcard(list);
  FscPattern call = {.kind = FSC_PATTERN_CALL, .items = items, .n_items = n_arguments + 1};
  return (FscLabelledPattern){.root = fsc_pattern_new(list, call)};
}

FscLabelledPattern fsc_stock_attention(FscPatternList *list, FscAttentionForm form) {
  static const struct {
    const char *name;
    guint n_arguments;
    const char *labels[7];
  } forms[] = {
      [FSC_ATTENTION_PLAIN] = {"nn.attention", 3, {"query", "key", "value"}},
      [FSC_ATTENTION_BIAS] = {"nn.attention_bias", 4, {"query", "key", "value", "bias"}},
      [FSC_ATTENTION_VAR_LEN] = {"nn.attention_var_len",
                                 7,
                                 {"query", "key", "value", "seqstart_q", "seqstart_k",
                                  "max_seqlen_q", "max_seqlen_k"}},
  };
  FscLabelledPattern whole = fsc_stock_operator(list, forms[form].name, forms[form].n_arguments);
  for (guint i = 0; i < forms[form].n_arguments; i++)
    fsc_pattern_label(list, &whole, forms[form].labels[i], whole.root->items[i + 1]);
  return whole;
}

FscLabelledPattern fsc_stock_stacked_attention(FscPatternList *list, gboolean from_slices,
                                               gboolean has_bias, gboolean is_sequence_first) {
  static const struct {
    const char *slice, *shape, *permutation;
  } labels[] = {
      {"strided_slice_query", "query_reshape_list", "q_transpose"},
      {"strided_slice_key", "key_reshape_list", "k_transpose"},
      {"strided_slice_value", "value_reshape_list", "v_transpose"},
  };
  FscLabelledPattern whole = {0};
  const FscPattern *stacked = any(list, &whole, "stacked_qkv");
  if (!from_slices)
    stacked =
        fsc_pattern_label(list, &whole, "split", fsc_pattern_call(list, "split", stacked, NULL));
  const FscPattern *parts[G_N_ELEMENTS(labels)];
  for (guint i = 0; i < G_N_ELEMENTS(labels); i++) {
    const FscPattern *part =
        from_slices ? fsc_pattern_label(list, &whole, labels[i].slice,
                                        open_call(list, "strided_slice", stacked, NULL))
                    : fsc_pattern_of(list, (FscPattern){.kind = FSC_PATTERN_FIELD, .index = i},
                                     stacked, NULL);
    parts[i] =
        is_sequence_first
            ? fsc_pattern_label(list, &whole, labels[i].permutation,
                                fsc_pattern_call(list, "permute_dims", part, NULL))
            : fsc_pattern_call(list, "reshape", part, any(list, &whole, labels[i].shape), NULL);
  }
  whole.root =
      fsc_pattern_call(list, has_bias ? "nn.attention_bias" : "nn.attention", parts[0], parts[1],
                       parts[2], has_bias ? any(list, &whole, "bias") : NULL, NULL);
  fsc_pattern_label(list, &whole, "attention", whole.root);
  if (is_sequence_first)
    whole.root = fsc_pattern_call(list, "permute_dims", whole.root, NULL);
  return whole;
}

FscLabelledPattern fsc_stock_rms_norm(FscPatternList *list) {
  FscLabelledPattern whole = {0};
  const FscPattern *kernel =
      fsc_pattern_label(list, &whole, "gv", fsc_pattern_leaf(list, FSC_PATTERN_GLOBAL, NULL));
  const FscPattern *input = any(list, &whole, "inp");
  const FscPattern *operands = fsc_pattern_of(list, (FscPattern){.kind = FSC_PATTERN_TUPLE}, input,
                                              fsc_pattern_wildcard(list), NULL);
  whole.root = fsc_pattern_call(list, "call_tir", kernel, operands, NULL);
  fsc_pattern_label(list, &whole, "rms_norm", whole.root);
  return whole;
}
