/* The types of a kernel's parameters: from T.Buffer annotations, or from T.match_buffer. */

#include "ir/read/kernel.h"
#include "ir/read/literal.h"

/* `call` has the shape at `position`, and the dtype after it. */
static const FscType *read_buffer_type(FscStore *store, FscPyParser *parser, const FscPyExpr *call,
                                       int position) {
  const FscPyExpr *shape = fsc_py_argument(call, position, "shape");
  if (!shape)
    return NULL;
  const FscTerm *dims[FSC_MAX_RANK];
  int rank = fsc_read_dims(store, parser, shape, dims);
  const char *dtype = fsc_read_string(store, fsc_py_argument(call, position + 1, "dtype"));
  return fsc_type_tensor(store, dims, rank, dtype ? dtype : "float32");
}

static void read_match(FscStore *store, FscPyParser *parser, const FscPyStmt *def,
                       const FscPyExpr *call, GPtrArray *types) {
  const FscPyExpr *handle = fsc_py_argument(call, 0, "param");
  guint index = 0;
  for (const FscPyExpr *parameter = def->target->first; parameter && handle;
       parameter = parameter->next, index++)
    if (fsc_slice_equal(parameter->word, handle->text))
      types->pdata[index] = (gpointer)read_buffer_type(store, parser, call, 1);
}

GPtrArray *fsc_kernel_signature(FscStore *store, const FscFunction *kernel, GError **error) {
  g_autoptr(FscPyParser) parser = fsc_py_parser_new(store->source, kernel->text);
  g_autoptr(GPtrArray) types = g_ptr_array_new();
  FscPyBlock top = fsc_py_top_block();
  const FscPyStmt *def = fsc_py_next(parser, &top);
  if (!fsc_py_finish(parser, error))
    return NULL;

  gboolean has_handles = FALSE;
  for (const FscPyExpr *parameter = def->target->first; parameter; parameter = parameter->next) {
    FscSlice head = fsc_py_head(parameter->first);
    has_handles |= fsc_slice_is(head, "handle");
    g_ptr_array_add(types, fsc_slice_is(head, "Buffer")
                               ? (gpointer)read_buffer_type(store, parser, parameter->first, 0)
                               : NULL);
  }
  FscPyBlock body = fsc_py_open_block(parser, &top, def);
  for (const FscPyStmt *stmt;
       has_handles && (stmt = fsc_py_next(parser, &body)) && !stmt->has_body;)
    if (fsc_slice_is(fsc_py_head(stmt->value), "match_buffer"))
      read_match(store, parser, def, stmt->value, types);
  return fsc_py_finish(parser, error) ? g_steal_pointer(&types) : NULL;
}
