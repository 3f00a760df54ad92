/* The rewrites of TVM's ConvertToDataflow, each from one function of `module` to a new one. */
#pragma once

#include "ir/module.h"

/* Puts each binding in a dataflow block or outside, as `in_block` says by value id. Every binding
 * that moves into a block is an output of it, until fsc_canonicalize_bindings() has run. */
const FscFunction *fsc_form_blocks(const FscModule *module, const FscFunction *function,
                                   const guint8 *in_block);

/* CanonicalizeTIRVariables: a shape variable that a match_cast takes from a known dimension is
 * that dimension from then on. Fails, as TVM does, where two casts disagree. */
const FscFunction *fsc_canonicalize_shapes(const FscModule *module, const FscFunction *function,
                                           GError **error);

typedef enum {
  /* To the letter: an output takes the name of its alias, and a match_cast may hold a call. */
  FSC_RESULT_AS_PRINTED,
  /* In normal form and with the input's names, for further passes to work on. */
  FSC_RESULT_AS_INPUT,
} FscResultForm;

/* CanonicalizeRelaxBindings: removes aliases, inlines constants, and makes local to its block
 * what nothing outside reads. Fails where the answer needs a type that is not known. */
const FscFunction *fsc_canonicalize_bindings(const FscModule *module, const FscFunction *function,
                                             FscResultForm form, GError **error);
