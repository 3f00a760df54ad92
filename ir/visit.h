/* Walks over one binding, for passes that give each inner binding its own turn. */
#pragma once

#include "ir/module.h"

/* Visits the parts of `expr` that are in none of the bindings inside it. So of a branch, a clause
 * or an inner function it visits only the result, and of an exempt function nothing. */
void fsc_visit_reads(const FscExpr *expr, FscExprVisitor visit, gpointer data);

/* Visits the bindings inside `binding` as fsc_body_visit() does, and then `binding` itself, whose
 * block is a stand-in. */
void fsc_visit_within(const FscValue *binding, FscBindingVisitor visit, gpointer data);

/* Whether `block` is one of the body's own, and not of a branch or function in it. */
static inline gboolean fsc_body_has_block(const FscBody *body, const FscBlock *block) {
  return (guintptr)block - (guintptr)body->blocks < body->n_blocks * sizeof *block;
}
