/* The facts of a TE program in words, the same in text, JSON and pictures. Each function appends to
 * `out`. */
#pragma once

#include "analysis/te/te.h"

/* "5 operations, 1 scan, 1 of 2 axes fixed". */
void fsc_append_te_counts(GString *out, const FscTe *te);
/* "compute", "reduction", "placeholder", "scan" or "extern". */
const char *fsc_te_kind_name(const FscTeOp *op);

/* "B", "compute#3" or "pair.v1". */
void fsc_append_te_tensor(GString *out, const FscTe *te, const FscTeTensor *tensor);
/* "f32[m, n]". */
void fsc_append_te_type(GString *out, const FscTe *te, const FscTeTensor *tensor);
/* As Python. A long expression is cut short. */
void fsc_append_te_expr(GString *out, const FscTe *te, const FscTeExpr *expr);
/* The axis of a compute, and otherwise "dim 1". */
void fsc_append_te_axis(GString *out, FscTeDimension dimension);
/* "step[t, i, j]": an element, by the compute's own axes. */
void fsc_append_te_element(GString *out, const FscTe *te, const FscTeTensor *tensor);

/* "root", "inlined", "in rnn", "at C: i.outer"; nothing for a placeholder. */
void fsc_append_te_place(GString *out, const FscTe *te, const FscTeOp *op);
/* "for i.outer (parallel)". */
void fsc_append_te_loop(GString *out, const FscTeLoop *loop);

/* The name that JSON uses. */
const char *fsc_te_verdict_code(FscTeVerdict verdict);
/* "mix reads it as h[t - 1, i, n - 1 - j], where n - 1 - j is not a bare axis variable". */
void fsc_append_te_reason(GString *out, const FscTe *te, const FscTeScan *scan,
                          const FscTeScanAxis *axis);
/* "mix[t, i, j] reads gate[t, i, j]". */
void fsc_append_te_step(GString *out, const FscTe *te, const FscTeStep *step);
/* What it means for a schedule that an axis is fixed, or is not, in lines. */
const char *fsc_te_consequence(gboolean is_fixed);
