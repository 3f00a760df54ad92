/* What the backends' conditions are made of. A condition looks at a match, and rejects it or does
 * nothing. Where it asks for a type that is missing, the verdict is set for it. */
#pragma once

#include "ir/operators/operator.h"
#include "ir/pattern/match.h"

typedef struct {
  const FscMatch *match;
  FscStore *store;
  FscCheckVerdict verdict;
  GString *text;
} FscTrial;

typedef struct {
  const char *name;
  void (*test)(FscTrial *trial);
} FscCondition;

/* An FscMatchCheck, whose data is a table of conditions that ends with an empty row. */
FscCheckVerdict fsc_check_conditions(const FscMatch *match, FscCheckNote *note, gpointer table);

/* Of these two, only the first verdict of a trial counts. */
void fsc_reject(FscTrial *trial, const char *format, ...) G_GNUC_PRINTF(2, 3);
void fsc_raise(FscTrial *trial, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A label is one of the pattern's, or NULL for its root. */
FscSubject fsc_trial_subject(const FscTrial *trial, const char *label);
gboolean fsc_trial_has(const FscTrial *trial, const char *label);
FscCall fsc_trial_call(const FscTrial *trial, const char *label);
/* "" if the call has no such string. */
const char *fsc_trial_string(const FscCall *call, const char *attribute);
/* "" if it is not known. */
const char *fsc_trial_dtype(FscTrial *trial, const char *label);
/* -1 if it is not known. */
int fsc_trial_rank(FscTrial *trial, const char *label);
/* A tensor type with dimensions, and at least `least_rank` of them; else NULL. */
const FscType *fsc_trial_shape(FscTrial *trial, const char *label, int least_rank);
/* "(2, n)", in the store. */
const char *fsc_shape_text(FscStore *store, const FscTerm *const *dims, int rank);

/* The product of the dimensions but the last `n_skipped`, as Python would fold it. */
const FscTerm *fsc_leading_product(FscStore *store, const FscType *type, int n_skipped);

static inline const FscTerm *fsc_last_dim(const FscType *type) {
  return type->dims[type->rank - 1];
}

/* Conditions that several backends have. */
void fsc_test_no_leak(FscTrial *trial);
void fsc_test_static_reduction(FscTrial *trial);
/* Whether the batches of a matmul suit any backend, whatever its omitted right operand is. */
gboolean fsc_batches_always_fit(FscTrial *trial);
/* The stacked tensor has this rank, and a split is along its last axis. */
void fsc_test_stacked(FscTrial *trial, int rank);
