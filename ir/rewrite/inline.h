/* Opens the fused functions of a module: each call of one becomes the bindings in it. The result
 * is for looking at. Shape variables are renamed in the types of bindings, and nowhere else. */
#pragma once

#include "ir/rewrite/outline.h"

typedef struct {
  FscModule *module;
  FscGroupId *group_of;     /* by value id: the call that a binding came from, or FSC_NONE */
  const FscValue **sources; /* by value id: the caller's binding that it came from; may be NULL */
  guint32 n_values;
  GPtrArray *functions; /* by group */
  GPtrArray *names;
} FscInlined;

/* Whether a fusable function calls one that is Primitive, Composite or Codegen. */
gboolean fsc_has_fused_calls(const FscModule *module);
/* The fused function that `expr` calls, or NULL. */
const FscFunction *fsc_fused_callee(const FscModule *module, const FscExpr *expr);

/* A binding is named as the input spells it, and a result as its caller does. Where a name from a
 * fused function would occur twice, the caller's is put in front: lv7.lv1. */
FscInlined *fsc_inline_fused(const FscModule *module);
void fsc_inlined_free(FscInlined *inlined);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FscInlined, fsc_inlined_free)
