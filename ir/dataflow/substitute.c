#include "ir/dataflow/substitute.h"

typedef struct {
  FscStore *store;
  GHashTable *values;
} Substitution;

static const FscTerm *substitute_dim(const FscTerm *dim, gpointer data) {
  const Substitution *self = data;
  const FscTerm *result = fsc_term_substitute(self->store, dim, self->values);
  return result == dim ? dim : fsc_term_simplify(self->store, result);
}

const FscType *fsc_substitute_type(FscStore *store, const FscType *type, GHashTable *values) {
  if (!type || g_hash_table_size(values) == 0)
    return type;
  if (!type->shape_variable)
    return fsc_type_map_dims(store, type, substitute_dim, &(Substitution){store, values});
  FscType draft = *type;
  draft.shape_variable = fsc_term_substitute(store, type->shape_variable, values);
  return fsc_type_new(store, draft);
}

const FscExpr *fsc_substitute_expr(FscStore *store, const FscExpr *expr, GHashTable *values,
                                   gboolean in_terms) {
  if (g_hash_table_size(values) == 0)
    return expr;
  FscExpr draft = *expr;
  gboolean changed = FALSE;
  if (expr->kind == FSC_EXPR_SHAPE || expr->kind == FSC_EXPR_TYPE ||
      expr->kind == FSC_EXPR_MATCH_CAST) {
    draft.type = fsc_substitute_type(store, expr->type, values);
    changed = draft.type != expr->type;
  } else if (in_terms && (expr->kind == FSC_EXPR_TERM || expr->kind == FSC_EXPR_WRAPPED)) {
    draft.term = fsc_term_substitute(store, expr->term, values);
    changed = draft.term != expr->term;
  }
  g_autofree const FscExpr **items = g_new(const FscExpr *, expr->n_items);
  for (guint32 i = 0; i < expr->n_items; i++) {
    items[i] = fsc_substitute_expr(store, expr->items[i], values, in_terms);
    changed |= items[i] != expr->items[i];
  }
  draft.items = items;
  return changed ? fsc_expr_new(store, draft) : expr;
}
