#include "ir/visit.h"

void fsc_visit_reads(const FscExpr *expr, FscExprVisitor visit, gpointer data) {
  if (expr->kind == FSC_EXPR_IF) {
    fsc_expr_visit(expr->items[0], visit, data);
    fsc_expr_visit(expr->branches[0].result, visit, data);
    fsc_expr_visit(expr->branches[1].result, visit, data);
  } else if (expr->kind == FSC_EXPR_FORM) {
    for (guint32 i = 0; i < expr->n_items; i++)
      fsc_visit_reads(expr->items[i], visit, data);
  } else if (expr->kind != FSC_EXPR_FUNCTION) {
    fsc_expr_visit(expr, visit, data);
  } else if (!expr->function->is_exempt) {
    fsc_expr_visit(expr->function->body.result, visit, data);
  }
}

void fsc_visit_within(const FscValue *binding, FscBindingVisitor visit, gpointer data) {
  fsc_body_visit(&(FscBody){1, &(FscBlock){TRUE, 1, &binding}, NULL}, visit, data);
}
