/* The function for one group of bindings, and the arguments with which to call it. */
#pragma once

#include "ir/rewrite/outline.h"

typedef struct {
  const FscValue *const *members; /* in binding order */
  guint32 n_members;
  const FscValue *const *outputs; /* the members to return, in order; at least one */
  guint32 n_outputs;
  FscAttributes attributes;
} FscGroupBindings;

typedef struct {
  FscFunction *function; /* not named yet, unless it is that of an earlier group */
  const char *name_hint;
  const GPtrArray *arguments; /* FscExpr, in the caller's old values; a field is not bound yet */
} FscGroupFunction;

typedef struct FscGroupMaker FscGroupMaker;

/* Appends to `faults`, which must outlive it. */
FscGroupMaker *fsc_group_maker_new(const FscModule *module, const FscOutlinePlan *plan,
                                   GArray *faults);
void fsc_group_maker_free(FscGroupMaker *maker);
/* The hint and the arguments are valid until the next call. */
FscGroupFunction fsc_make_group_function(FscGroupMaker *maker, const FscGroupBindings *group);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FscGroupMaker, fsc_group_maker_free)
