#include "ir/read/constant-types.h"

#include "ir/infer.h"
#include "ir/read/kernel.h"
#include "ir/visit.h"

typedef struct {
  FscModule *module;
  GHashTable *signatures; /* kernel -> GPtrArray of types */
  GError *error;
} Finder;

static gboolean lacks_type(const FscExpr *operand) {
  return operand->kind == FSC_EXPR_CONSTANT && !operand->constant->type;
}

static const GPtrArray *signature_of(Finder *finder, const FscExpr *call) {
  const FscFunction *kernel = fsc_module_find(finder->module, fsc_call_target(call));
  GPtrArray *signature = g_hash_table_lookup(finder->signatures, kernel);
  if (!signature && !finder->error &&
      (signature = fsc_kernel_signature(finder->module->store, kernel, &finder->error)))
    g_hash_table_insert(finder->signatures, (gpointer)kernel, signature);
  return signature;
}

/* A kernel's shape variables take their values from the other arguments, then the results. */
static GHashTable *bind_symbols(const GPtrArray *signature, const FscValue *binding,
                                const FscModule *module) {
  GHashTable *values = g_hash_table_new(NULL, NULL);
  const FscExpr *arguments = binding->expr->items[1];
  guint position = 0;
  for (; position < MIN(arguments->n_items, signature->len); position++)
    fsc_type_bind_symbols(signature->pdata[position],
                          fsc_infer_type(module, arguments->items[position]), values);
  const FscType *result = binding->type;
  gboolean has_several = fsc_type_is(result, FSC_TYPE_TUPLE);
  if (fsc_expr_is_operator(binding->expr, "call_tir"))
    for (guint32 i = 0; i < (has_several ? result->n_fields : 1) && position < signature->len; i++)
      fsc_type_bind_symbols(signature->pdata[position++], has_several ? result->fields[i] : result,
                            values);
  return values;
}

static void visit_binding(const FscValue *binding, const FscBlock *block G_GNUC_UNUSED,
                          gpointer data) {
  Finder *finder = data;
  if (!binding->expr->calls_kernel)
    return;
  const FscExpr *arguments = binding->expr->items[1];
  for (guint32 i = 0; i < arguments->n_items; i++) {
    const GPtrArray *signature =
        lacks_type(arguments->items[i]) ? signature_of(finder, binding->expr) : NULL;
    const FscType *type = signature && i < signature->len ? signature->pdata[i] : NULL;
    if (type && type->has_symbols) {
      g_autoptr(GHashTable) values = bind_symbols(signature, binding, finder->module);
      type = fsc_type_instantiate(finder->module->store, type, values);
    }
    if (type && type->dims && !type->has_symbols)
      ((FscConstant *)arguments->items[i]->constant)->type = type;
  }
}

gboolean fsc_find_constant_types(FscModule *module, GError **error) {
  g_autoptr(GHashTable) signatures =
      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
  Finder finder = {module, signatures, NULL};
  for (guint i = 0; module->store->n_constants > 0 && i < module->functions->len; i++)
    if (fsc_module_function(module, i)->kind == FSC_FUNCTION_GRAPH)
      fsc_body_visit(&fsc_module_function(module, i)->body, visit_binding, &finder);
  if (finder.error)
    g_propagate_error(error, finder.error);
  return finder.error == NULL;
}
