#include "ir/relay/nodes.h"

#include "ir/relay/operators.h"

const FscExpr *fsc_relay_operand(const FscExpr *expr, guint32 index) {
  if (fsc_relay_is_operand(expr))
    return index == 0 ? expr : NULL;
  if (expr->kind == FSC_EXPR_CALL && index-- == 0)
    return expr->callee;
  return index < expr->n_items && fsc_relay_is_operand(expr->items[index]) ? expr->items[index]
                                                                           : NULL;
}

const FscBody *fsc_relay_body(const FscExpr *expr, guint32 index, const FscFunction **owner) {
  *owner = NULL;
  if (expr->kind == FSC_EXPR_IF)
    return index < 2 ? &expr->branches[index] : NULL;
  if (expr->kind == FSC_EXPR_FUNCTION && index == 0)
    *owner = expr->function;
  if (expr->kind == FSC_EXPR_FORM && expr->index <= FSC_RELAY_MATCH) {
    index += expr->index == FSC_RELAY_MATCH;
    *owner = index < expr->n_items ? expr->items[index]->function : NULL;
  }
  return *owner ? &(*owner)->body : NULL;
}

const FscExpr *fsc_relay_input(const FscExpr *expr, guint32 index, gboolean enters_all) {
  const FscExpr *operand = fsc_relay_operand(expr, index);
  if (operand || expr->kind < FSC_EXPR_IF)
    return operand;
  guint32 n_operands = expr->kind == FSC_EXPR_IF || fsc_relay_is_form(expr, FSC_RELAY_MATCH);
  const FscFunction *owner = NULL;
  const FscBody *body = fsc_relay_body(expr, index - n_operands, &owner);
  return body && (enters_all || !owner || !owner->is_exempt) ? body->result : NULL;
}

gboolean fsc_relay_is_annotation(const FscExpr *expr) {
  return expr && expr->kind == FSC_EXPR_OPERATOR &&
         fsc_relay_operator_is(expr->name, FSC_RELAY_BARE | FSC_RELAY_REMOVED);
}

const FscFunction *fsc_relay_inline_callee(const FscExpr *expr) {
  if (!expr || expr->kind != FSC_EXPR_CALL || expr->callee->kind != FSC_EXPR_VALUE ||
      fsc_relay_is_variable(expr->callee))
    return NULL;
  const FscExpr *callee = expr->callee->value->expr;
  return callee->kind == FSC_EXPR_FUNCTION ? callee->function : NULL;
}

gboolean fsc_relay_is_fused(const FscFunction *function) {
  return fsc_attribute(function->attributes, "Primitive") ||
         fsc_attribute(function->attributes, "Compiler");
}
