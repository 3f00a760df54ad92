/* Why a pattern did not take a call: the first node or condition that failed, or the match that it
 * lost to. TVM tries a pattern only from its root, so these are found afterwards, by running the
 * same matcher from the call towards the root. */
#pragma once

#include "analysis/pattern/matcher.h"
#include "analysis/pattern/offload.h"

typedef enum {
  FSC_MISS_CHECK,    /* the whole pattern fits, and a condition fails */
  FSC_MISS_OVERLAP,  /* it fits, and another match of the same pattern has a part */
  FSC_MISS_PRIORITY, /* it fits, and an earlier pattern has a part */
  FSC_MISS_PLACE,    /* it fits, where TVM does not rewrite */
  FSC_MISS_NODE,     /* a node of the pattern does not fit */
  FSC_MISS_READER,   /* it fits so far, and the call that should follow is not there */
} FscMissKind;

typedef struct {
  FscMissKind kind;
  const FscNamedPattern *entry;
  const char *condition;   /* of a check; else NULL */
  const char *text;        /* interned: "the bias has 8 rows" */
  const FscValue *last;    /* the binding that it was tried on last: the root, if all of it fits */
  const FscValue *witness; /* the binding that was taken, or that does not fit; may be NULL */
  guint32 n_calls;         /* that fitted */
} FscNearMiss;

typedef struct FscMissFinder FscMissFinder;

/* `offload` must outlive it. */
FscMissFinder *fsc_miss_finder_new(const FscOffload *offload);
void fsc_miss_finder_free(FscMissFinder *finder);

/* FscNearMiss for a call of the input, the most telling first, and at most one for each pattern.
 * With `reader`, only those that would have had both. The array is valid until the next call, and
 * its texts as long as the finder. `covers` is whether the patterns ran in the call's function. */
const GArray *fsc_near_misses(FscMissFinder *finder, const FscValue *call, const FscValue *reader,
                              gboolean covers);

/* The name that JSON uses. */
const char *fsc_miss_code(FscMissKind kind);
/* Appends "'lv3' reads 'lv2', a call of exp, where the pattern has matmul(_, _)". */
void fsc_append_mismatch(GString *out, const FscUses *uses, const FscMismatch *mismatch);

/* The names of the operators in a pattern, each once, in order. The caller frees the array. Sets
 * `has_other_calls` if it also has a call whose callee is no plain operator. */
GPtrArray *fsc_pattern_operators(const FscPattern *pattern, gboolean *has_other_calls);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FscMissFinder, fsc_miss_finder_free)
