/* A match as a check sees it. */
#pragma once

#include "ir/pattern/pattern.h"
#include "ir/pattern/subject.h"

struct FscMatch {
  const FscUses *uses;
  const FscNamedPattern *entry;
  const FscValue *root;
  const FscSubject *found; /* by node id; without `expr` where a node took no part */
  guint32 n_members;
  const FscValue *const *members; /* the bindings that it would take, the root among them */
};

/* What the node of this label matched. It has no `expr` if there is none. */
FscSubject fsc_match_labelled(const FscMatch *match, const char *label);
gboolean fsc_match_has_member(const FscMatch *match, const FscValue *binding);
/* Whether a member other than the root is needed outside. If so, `why` tells which. */
gboolean fsc_match_leaks(const FscMatch *match, GString *why);

/* Whether TVM's analyzer finds two dimensions equal. */
gboolean fsc_provably_equal(FscStore *store, const FscTerm *a, const FscTerm *b);
