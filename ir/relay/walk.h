/* Walks a Relay function as TVM's visitors do: from the result, in post-order, each node once. A
 * callee comes before its arguments, and a let before what follows it. */
#pragma once

#include "ir/module.h"

typedef struct FscWalker FscWalker;

/* `use` is that of a binding, parameter or constant. `rank` is its place in pre-order. */
typedef void (*FscWalkVisitor)(const FscExpr *use, guint32 rank, gpointer data);

/* For the values that the store has now. `visit` may be NULL. Without `enters_all`, the
 * walk stays out of inline functions that are exempt. */
FscWalker *fsc_walker_new(const FscStore *store, FscWalkVisitor visit, gboolean enters_all,
                          gpointer data);
void fsc_walker_free(FscWalker *walker);
/* Answers how deep the bodies were nested on its way. */
guint fsc_walk(FscWalker *walker, const FscFunction *function);

/* For a visitor: the body from which the binding at hand was reached. */
const FscBody *fsc_walker_body(const FscWalker *walker);

/* What an expression reads outside its bodies, in order: the callee, then arguments or fields.
 * NULL past the last. The value of an alias is its one operand. */
const FscExpr *fsc_relay_operand(const FscExpr *expr, guint32 index);
/* Its bodies in order, and NULL past the last. `owner` gets the function or clause, or NULL. */
const FscBody *fsc_relay_body(const FscExpr *expr, guint32 index, const FscFunction **owner);

/* A Relay body has one block at most. */
static inline guint32 fsc_relay_n_bindings(const FscBody *body) {
  return body->n_blocks > 0 ? body->blocks[0].n_bindings : 0;
}

/* Whether TVM has a Var here: a parameter, or the variable of a let. */
static inline gboolean fsc_relay_is_variable(const FscExpr *operand) {
  return operand->kind == FSC_EXPR_VALUE && (!operand->value->expr || operand->value->is_let);
}

/* Whether it calls an operator that computes nothing, such as on_device. `expr` may be NULL. */
gboolean fsc_relay_is_annotation(const FscExpr *expr);
/* The fn that `expr` calls directly, or NULL. `expr` may be NULL. */
const FscFunction *fsc_relay_inline_callee(const FscExpr *expr);
/* Whether an earlier pass has made it a kernel: it has Primitive, even 0, or Compiler. */
gboolean fsc_relay_is_fused(const FscFunction *function);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FscWalker, fsc_walker_free)
