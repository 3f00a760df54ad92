#include "ir/relay/copy.h"

#include "ir/relay/walk.h"

/* A function may read the variable of a let before that is copied. */
const FscExpr *fsc_relay_replacement(FscRelayCopier *copier, const FscExpr *operand) {
  if (operand->kind == FSC_EXPR_CONSTANT && copier->constants &&
      copier->constants[operand->constant->id])
    return copier->constants[operand->constant->id];
  if (operand->kind != FSC_EXPR_VALUE)
    return operand;
  const FscExpr **replacement = &copier->replacements[operand->value->id];
  if (!*replacement && operand->value->is_let) {
    FscValue *variable = fsc_value_derive(copier->store, operand->value, NULL);
    variable->is_let = TRUE;
    *replacement = &variable->use;
  }
  return *replacement ? *replacement : operand;
}

static FscBody copy_body(FscRelayCopier *copier, const FscBody *body) {
  g_auto(FscBuilder) builder = fsc_builder_new(copier->store);
  for (guint32 i = 0; i < fsc_relay_n_bindings(body); i++)
    copier->copy_binding(copier, fsc_relay_binding(body, i), &builder);
  return fsc_builder_finish(&builder, fsc_relay_replacement(copier, body->result));
}

FscFunction *fsc_relay_copy_function(FscRelayCopier *copier, const FscFunction *function) {
  FscFunction *copy = fsc_arena_copy(copier->store->arena, function, sizeof *function);
  copy->body = copy_body(copier, &function->body);
  return copy;
}

const FscExpr *fsc_relay_copy_expr(FscRelayCopier *copier, const FscExpr *expr) {
  if (fsc_relay_is_operand(expr) || expr->kind == FSC_EXPR_KEYWORD)
    return fsc_relay_replacement(copier, expr);
  if (expr->kind == FSC_EXPR_FUNCTION && expr->function->is_exempt)
    return expr;
  FscArena *arena = copier->store->arena;
  FscExpr *copy = fsc_arena_copy(arena, expr, sizeof *expr);
  const FscExpr **items = FSC_NEW(arena, const FscExpr *, expr->n_items);
  for (guint32 i = 0; i < expr->n_items; i++)
    items[i] = fsc_relay_copy_expr(copier, expr->items[i]);
  copy->items = items;
  if (expr->kind == FSC_EXPR_CALL) {
    copy->callee = fsc_relay_replacement(copier, expr->callee);
  } else if (expr->kind == FSC_EXPR_FUNCTION) {
    copy->function = fsc_relay_copy_function(copier, expr->function);
  } else if (expr->kind == FSC_EXPR_IF) {
    FscBody *branches = FSC_NEW(arena, FscBody, 2);
    for (guint i = 0; i < 2; i++)
      branches[i] = copy_body(copier, &expr->branches[i]);
    copy->branches = branches;
  }
  return copy;
}

static const FscRemarks *merge_remarks(FscArena *arena, const FscRemarks *of_variable,
                                       const FscRemarks *of_value) {
  if (!of_variable || of_variable == of_value)
    return of_value;
  FscRemarks remarks = of_value ? *of_value : (FscRemarks){0};
  remarks.declaration = of_variable->declaration;
  return fsc_arena_copy(arena, &remarks, sizeof remarks);
}

FscValue *fsc_relay_rebind(FscRelayCopier *copier, const FscValue *binding, const FscExpr *expr,
                           const FscValue *source, FscBuilder *builder) {
  if (fsc_relay_is_operand(expr) && !binding->is_let) {
    copier->replacements[binding->id] = expr;
    return NULL;
  }
  FscValue *copy = binding->is_let ? (FscValue *)fsc_relay_replacement(copier, &binding->use)->value
                                   : fsc_value_derive(copier->store, binding, NULL);
  copy->expr = expr;
  copy->remarks =
      merge_remarks(copier->store->arena, binding->remarks, source ? source->remarks : NULL);
  copier->replacements[binding->id] = &copy->use;
  fsc_builder_add(builder, copy, TRUE);
  return copy;
}
