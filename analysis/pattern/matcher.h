/* TVM's dataflow pattern matcher, which also tells where a match broke down. */
#pragma once

#include "ir/pattern/match.h"

typedef enum {
  FSC_MISMATCH_NODE,      /* `found` is not what `pattern` asks for */
  FSC_MISMATCH_ARGUMENTS, /* `found` has another number of them */
  FSC_MISMATCH_SHARED,    /* `pattern` occurs twice, and had met `earlier` */
  FSC_MISMATCH_ATTRIBUTE, /* `key` differs */
  FSC_MISMATCH_READER,    /* no reader of `found` is what `pattern` asks for */
  FSC_MISMATCH_ORDER,     /* `pattern` fits `found`, but through another of its operands */
} FscMismatchKind;

/* The node that failed, in the attempt that had got furthest. */
typedef struct {
  FscMismatchKind kind;
  const FscPattern *pattern; /* NULL if nothing failed */
  FscSubject found;
  FscSubject earlier;
  const FscValue *reader; /* of `found`; may be NULL */
  guint32 key;            /* the index of a key in the pattern's term */
  guint32 n_calls;        /* that had matched by then */
  guint32 n_nodes;
} FscMismatch;

typedef struct FscMatcher FscMatcher;

FscMatcher *fsc_matcher_new(const FscPatternList *list);
void fsc_matcher_free(FscMatcher *matcher);

/* Tries `pattern` on a binding. `result` is valid until the next call, and has no `entry`. `note`
 * is written if the verdict is unknown, which counts as a match, or if TVM would raise an error.
 * `mismatch` may be NULL. */
FscCheckVerdict fsc_try_pattern(FscMatcher *matcher, const FscUses *uses, const FscPattern *pattern,
                                const FscValue *binding, FscMatch *result, FscCheckNote *note,
                                FscMismatch *mismatch);

/* The operator whose calls alone `pattern` can match at its root; NULL if there is no one such. */
const char *fsc_root_operator(const FscPattern *pattern);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FscMatcher, fsc_matcher_free)
