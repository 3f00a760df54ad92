/* Walks a Relay function as TVM's visitors do: from the result, in post-order, each node once. A
 * callee comes before its arguments, and a let before what follows it. */
#pragma once

#include "ir/relay/nodes.h"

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

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FscWalker, fsc_walker_free)
