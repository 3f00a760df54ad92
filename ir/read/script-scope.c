/* What each name stands for while a function is read, and the making of bindings. */

#include "ir/infer.h"
#include "ir/read/script-reader.h"

const FscValue *fsc_script_find_value(const FscScriptReader *reader, const FscPyExpr *syntax) {
  if (syntax->kind != FSC_PY_NAME)
    return NULL;
  return fsc_name_map_get(reader->scope, fsc_find_interned(reader->store, syntax->word));
}

static inline void rebind(FscScriptReader *reader, const char *name, FscValue *value) {
  FscShadow shadow = {name, fsc_name_map_get(reader->scope, name)};
  g_array_append_val(reader->shadows, shadow);
  fsc_name_map_set(reader->scope, name, value);
}

void fsc_script_bind(FscScriptReader *reader, FscValue *value) {
  if (fsc_type_is(value->type, FSC_TYPE_SCALAR) || fsc_type_is(value->type, FSC_TYPE_SHAPE))
    g_hash_table_remove(reader->store->dialect.captured, value->name);
  rebind(reader, value->name, value);
  fsc_name_map_set(reader->bound_in, value->name, reader->function_name);
}

void fsc_script_leave_scope(FscScriptReader *reader, guint mark) {
  for (guint i = reader->shadows->len; i-- > mark;) {
    const FscShadow *shadow = &g_array_index(reader->shadows, FscShadow, i);
    fsc_name_map_set(reader->scope, shadow->name, shadow->hidden);
  }
  g_array_set_size(reader->shadows, mark);
}

static const char *implied_name(FscScriptReader *reader) {
  const char *name = NULL;
  do
    name = fsc_fresh_name(reader->store, reader->names, reader->in_dataflow ? "lv" : "gv");
  while (fsc_script_has_bound(reader, name));
  return name;
}

/* A dump without metadata may still tell a constant's type where it binds it. */
static void note_constant_type(const FscExpr *expr, const FscType *type) {
  if (expr->kind == FSC_EXPR_CONSTANT && !expr->constant->type &&
      fsc_type_is(type, FSC_TYPE_TENSOR))
    ((FscConstant *)expr->constant)->type = type;
  if (expr->kind != FSC_EXPR_TUPLE || !fsc_type_is(type, FSC_TYPE_TUPLE))
    return;
  for (guint32 i = 0; i < MIN(expr->n_items, type->n_fields); i++)
    note_constant_type(expr->items[i], type->fields[i]);
}

FscValue *fsc_script_emit(FscScriptReader *reader, const char *name, const FscExpr *expr,
                          const FscType *type, FscSlice where) {
  note_constant_type(expr, type);
  FscValue *value = fsc_value_new(reader->store, name ? name : implied_name(reader),
                                  type ? type : fsc_infer_type(reader->module, expr), expr);
  const FscExpr *callee = expr->kind == FSC_EXPR_CALL ? expr->callee : expr;
  if (!value->type && callee->kind == FSC_EXPR_GLOBAL &&
      !fsc_module_find(reader->module, callee->name))
    reader->looked_ahead = TRUE;
  value->where = where;
  value->is_local = (guint8)reader->in_dataflow;
  fsc_builder_add(reader->builder, value, reader->in_dataflow);
  return value;
}

FscValue *fsc_script_emit_named(FscScriptReader *reader, FscSlice name, const FscExpr *expr,
                                const FscType *type) {
  FscValue *value = fsc_script_emit(reader, fsc_script_name(reader, name), expr, type, name);
  fsc_script_bind(reader, value);
  return value;
}

/* The block's locals go out of scope, and its outputs stay. */
void fsc_script_leave_dataflow(FscScriptReader *reader, guint mark) {
  g_autoptr(GPtrArray) outputs = g_ptr_array_new();
  for (guint i = reader->shadows->len; i-- > mark;) {
    const FscShadow *shadow = &g_array_index(reader->shadows, FscShadow, i);
    FscValue *value = fsc_name_map_get(reader->scope, shadow->name);
    if (value && !value->is_local)
      g_ptr_array_add(outputs, value);
    fsc_name_map_set(reader->scope, shadow->name, shadow->hidden);
  }
  g_array_set_size(reader->shadows, mark);
  for (guint i = outputs->len; i-- > 0;)
    fsc_script_bind(reader, outputs->pdata[i]);
}

/* What was read under one meaning of a name must be read again under another. */
static void forget_spellings(FscScriptReader *reader) {
  g_hash_table_remove_all(reader->types);
  g_hash_table_remove_all(reader->keywords);
  fsc_known_lines_forget(reader->lines);
}

/* From here to the end of the function, `target` stands for `expr`, and for no value. */
void fsc_script_name_in_python(FscScriptReader *reader, const FscPyExpr *target,
                               const FscExpr *expr) {
  GHashTable *captured = reader->store->dialect.captured;
  const char *name = fsc_script_name(reader, target->word);
  if (expr->kind == FSC_EXPR_TERM && strlen(expr->term->text) > FSC_LONGEST_CONSTANT) {
    fsc_py_fail(reader->parser, target->text, "this stands for more than %d characters",
                FSC_LONGEST_CONSTANT);
    return;
  }
  g_hash_table_remove(captured, name);
  g_hash_table_remove(reader->outer_exprs, name);
  if (expr->kind == FSC_EXPR_TERM)
    g_hash_table_insert(captured, (gpointer)name, (gpointer)expr->term);
  else
    g_hash_table_insert(reader->outer_exprs, (gpointer)name, (gpointer)expr);
  rebind(reader, name, NULL);
  g_ptr_array_add(reader->meta_vars, (gpointer)name);
  forget_spellings(reader);
}

void fsc_script_forget_python_names(FscScriptReader *reader, guint n_meta_vars) {
  while (reader->meta_vars->len > n_meta_vars) {
    const char *name = g_ptr_array_steal_index(reader->meta_vars, reader->meta_vars->len - 1);
    g_hash_table_remove(reader->store->dialect.captured, name);
    g_hash_table_remove(reader->outer_exprs, name);
    forget_spellings(reader);
  }
}
