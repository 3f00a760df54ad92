/* A copy of a function that can stand inside another, and shares no shape variable with it. */
#pragma once

#include "ir/rewrite/rewriter.h"

/* Adds the shape variables of `function` to a set of terms. */
void fsc_collect_symbols(const FscFunction *function, GHashTable *symbols);
/* n becomes n_1, or the first of n_2, n_3 and so on that is not `taken`. `rewriter` only
 * lends its tables. */
FscFunction *fsc_copy_with_new_symbols(FscRewriter *rewriter, const FscFunction *function,
                                       GHashTable *taken);
