#include "ir/dataflow/rewrites.h"

#include "ir/rewrite/rewriter.h"

/* The builder joins neighbours of one sort, which is all that a block is. */
static void place_bindings(FscRewriter *rewriter, const FscBlock *block, FscBuilder *builder) {
  const guint8 *in_block = rewriter->data;
  for (guint32 i = 0; i < block->n_bindings; i++) {
    const FscValue *binding = block->bindings[i];
    const FscExpr *expr = binding->expr;
    gboolean is_shared = expr->kind != FSC_EXPR_IF && expr->kind != FSC_EXPR_FUNCTION &&
                         fsc_rewrite_expr(rewriter, expr) == expr;
    fsc_builder_add(builder, is_shared ? binding : fsc_rewrite_binding(rewriter, binding),
                    in_block[binding->id]);
  }
}

FscModule *fsc_form_blocks(const FscModule *module, const guint8 *in_block) {
  g_auto(FscRewriter) rewriter = fsc_rewriter_new(module, place_bindings, (gpointer)in_block);
  FscModule *result = fsc_module_copy(module);
  for (guint i = 0; i < result->functions->len; i++)
    if (fsc_module_function(result, i)->kind == FSC_FUNCTION_GRAPH)
      fsc_module_put(result, fsc_rewrite_function(&rewriter, fsc_module_function(result, i)));
  return result;
}
