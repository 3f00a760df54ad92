/* The patterns that TVM's backends share, and that a pattern file may import. They have the labels
 * that TVM gives them. Operators are named without "relax.", and an activation may be NULL. */
#pragma once

#include "ir/pattern/pattern.h"

/* What may follow a matmul or convolution. */
typedef struct {
  gboolean has_bias;
  gboolean reshapes_bias;
  const char *activation;
} FscEpilogue;

typedef enum {
  FSC_ATTENTION_PLAIN,
  FSC_ATTENTION_BIAS,
  FSC_ATTENTION_VAR_LEN,
} FscAttentionForm;

FscLabelledPattern fsc_stock_epilogue(FscPatternList *list, FscLabelledPattern base,
                                      FscEpilogue epilogue);
/* An operator of two operands, labelled `left` and `right`; the call is "root". */
FscLabelledPattern fsc_stock_binary(FscPatternList *list, const char *operator_name,
                                    const char *left, const char *right);
FscLabelledPattern fsc_stock_matmul(FscPatternList *list, gboolean is_transposed);
FscLabelledPattern fsc_stock_matmul_dequantize(FscPatternList *list, gboolean is_transposed);
FscLabelledPattern fsc_stock_matmul_multiply(FscPatternList *list, gboolean is_transposed);
FscLabelledPattern fsc_stock_residual(FscPatternList *list, FscLabelledPattern base,
                                      const char *operator_name, const char *activation);
FscLabelledPattern fsc_stock_attention(FscPatternList *list, FscAttentionForm form);
/* Attention on three parts of one tensor, which are permuted if `is_sequence_first`, and else
 * reshaped. */
FscLabelledPattern fsc_stock_stacked_attention(FscPatternList *list, gboolean from_slices,
                                               gboolean has_bias, gboolean is_sequence_first);
/* A kernel call of two operands. */
FscLabelledPattern fsc_stock_rms_norm(FscPatternList *list);
/* An operator of so many wildcards. */
FscLabelledPattern fsc_stock_operator(FscPatternList *list, const char *operator_name,
                                      guint n_arguments);
