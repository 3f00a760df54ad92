/* LegalizeOps gives a few calls another type than the dump shows, and infers anew the types that
 * follow from it. So an operator that reads a dynamic slice has a shape, and gets a kernel. */
#pragma once

#include "analysis/predict/legalize.h"

typedef struct {
  const FscModule *module;
  GHashTable *stand_ins; /* a value -> its copy with the new type */
} FscRetyper;

FscRetyper fsc_retyper_new(const FscModule *module);
void fsc_retyper_clear(FscRetyper *retyper);

/* `binding` as LegalizeOps meets it: itself, or a copy with the new types of its operands and the
 * type that follows from those. Bindings must come in text order. */
const FscValue *fsc_retype(FscRetyper *retyper, const FscValue *binding);
/* Notes the type that `binding` has once its call is legalized. `met` is from fsc_retype(). */
void fsc_retype_legalized(FscRetyper *retyper, const FscValue *binding, const FscValue *met,
                          FscLegalization legalization);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FscRetyper, fsc_retyper_clear)
