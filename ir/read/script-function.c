/* Relax functions in TVMScript: statements, scopes and blocks. */

#include "ir/infer.h"
#include "ir/read/lines.h"
#include "ir/read/literal.h"
#include "ir/read/script-reader.h"
#include "ir/symbols.h"

/* What the statements of one body have come to. */
typedef struct {
  FscFunction *function; /* NULL in a branch */
  const FscExpr *result;
  FscValue *last; /* the binding that the last statement made */
} Body;

static void read_statements(FscScriptReader *reader, FscPyBlock *block, Body *body);

static inline void rebind(FscScriptReader *reader, const char *name, FscValue *value) {
  FscShadow shadow = {name, fsc_name_map_get(reader->scope, name)};
  g_array_append_val(reader->shadows, shadow);
  fsc_name_map_set(reader->scope, name, value);
}

static void bind(FscScriptReader *reader, FscValue *value) {
  if (fsc_type_is(value->type, FSC_TYPE_SCALAR) || fsc_type_is(value->type, FSC_TYPE_SHAPE))
    g_hash_table_remove(reader->store->dialect.captured, value->name);
  rebind(reader, value->name, value);
  fsc_name_map_set(reader->bound_in, value->name, reader->function_name);
}

static void leave_scope(FscScriptReader *reader, guint mark) {
  for (guint i = reader->shadows->len; i-- > mark;) {
    const FscShadow *shadow = &g_array_index(reader->shadows, FscShadow, i);
    fsc_name_map_set(reader->scope, shadow->name, shadow->hidden);
  }
  g_array_set_size(reader->shadows, mark);
}

static void declare_symbol(const FscTerm *symbol, gpointer reader) {
  g_hash_table_add(((FscScriptReader *)reader)->symbols, (gpointer)symbol->word);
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

static FscValue *emit_named(FscScriptReader *reader, FscSlice name, const FscExpr *expr,
                            const FscType *type) {
  FscValue *value = fsc_script_emit(reader, fsc_script_name(reader, name), expr, type, name);
  bind(reader, value);
  return value;
}

static FscSlice name_of_target(FscScriptReader *reader, const FscPyExpr *target) {
  if (target->kind != FSC_PY_NAME)
    fsc_py_fail(reader->parser, target->text, "only a name can be bound");
  return target->word;
}

/* T.int64() or the like. */
static gboolean is_declaration(const FscPyExpr *syntax) {
  static const char *const types[] = {"int64",  "int32",   "int16",   "int8",    "uint64",
                                      "uint32", "float64", "float32", "float16", "bool",
                                      "handle", "SizeVar", NULL};
  return fsc_py_is(syntax, FSC_PY_CALL) && fsc_py_is(syntax->first, FSC_PY_ATTRIBUTE) &&
         !fsc_py_argument(syntax, 0, NULL) && fsc_slice_is_any(syntax->first->word, types);
}

/* n = T.int64(), or n, m = T.int64(), T.int64(). */
static gboolean read_declarations(FscScriptReader *reader, const FscPyExpr *target,
                                  const FscPyExpr *value) {
  if (target->kind == FSC_PY_TUPLE && value->kind == FSC_PY_TUPLE && value->first &&
      target->n_children == value->n_children && is_declaration(value->first)) {
    for (target = target->first, value = value->first; target && value;
         target = target->next, value = value->next)
      if (!read_declarations(reader, target, value))
        fsc_py_fail(reader->parser, value->text, "expected a declaration such as T.int64()");
    return TRUE;
  }
  if (target->kind != FSC_PY_NAME || !is_declaration(value))
    return FALSE;
  const char *name = fsc_script_name(reader, target->word);
  g_hash_table_add(reader->symbols, (gpointer)name);
  g_hash_table_insert(reader->store->dialect.declarations, (gpointer)name,
                      (gpointer)fsc_read_term(reader->store, reader->parser, value)->text);
  return TRUE;
}

/* (a, b), c = t */
static void unpack(FscScriptReader *reader, const FscPyExpr *targets, const FscExpr *tuple) {
  const FscType *type = fsc_infer_type(reader->module, tuple);
  if (type && (type->kind != FSC_TYPE_TUPLE || type->n_fields != targets->n_children))
    fsc_py_fail(reader->parser, targets->text, "the value is not a tuple of %u",
                targets->n_children);
  guint32 index = 0;
  for (const FscPyExpr *target = targets->first; target; target = target->next, index++) {
    const FscExpr *field = tuple->kind == FSC_EXPR_TUPLE && index < tuple->n_items
                               ? tuple->items[index]
                               : fsc_expr_field(reader->store, tuple, index);
    if (!fsc_py_is_sequence(target))
      emit_named(reader, name_of_target(reader, target), field, NULL);
    else if (fsc_expr_is_leaf(field))
      unpack(reader, target, field);
    else
      unpack(reader, target, &fsc_script_emit(reader, NULL, field, NULL, target->text)->use);
  }
}

/* What was read under one meaning of a name must be read again under another. */
static void forget_spellings(FscScriptReader *reader) {
  g_hash_table_remove_all(reader->types);
  g_hash_table_remove_all(reader->keywords);
  fsc_known_lines_forget(reader->lines);
}

/* From here to the end of the function, `target` stands for `expr`, and for no value. */
static void name_in_python(FscScriptReader *reader, const FscPyExpr *target, const FscExpr *expr) {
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

/* m = T.meta_var(n * 2) names a term, and binds nothing. */
static gboolean read_meta_var(FscScriptReader *reader, const FscPyStmt *stmt) {
  const FscPyExpr *value = fsc_py_argument(stmt->value, 0, NULL);
  if (!value || stmt->target->kind != FSC_PY_NAME ||
      !fsc_slice_is(fsc_py_head(stmt->value), "meta_var"))
    return FALSE;
  const FscTerm *term = fsc_read_term(reader->store, reader->parser, value);
  name_in_python(reader, stmt->target, &(FscExpr){.kind = FSC_EXPR_TERM, .term = term});
  return TRUE;
}

/* A type, a string or a flat list is no expression of Relax, so TVM binds nothing to it. Up to
 * 0.25, nor was n * 2. */
static gboolean is_python_value(const FscDialect *dialect, const FscPyExpr *syntax,
                                const FscExpr *expr) {
  if (expr->kind == FSC_EXPR_TERM && expr->term->has_symbols && dialect->scalars_hold_values)
    return TRUE;
  for (guint32 i = 0; i < expr->n_items; i++)
    if (expr->items[i]->kind == FSC_EXPR_TUPLE || expr->items[i]->kind == FSC_EXPR_LIST)
      return FALSE;
  return expr->kind == FSC_EXPR_TYPE || syntax->kind == FSC_PY_LIST ||
         syntax->kind == FSC_PY_STRING;
}

/* TVM makes a tensor of it, unless the binding has a type. */
static gboolean is_python_number(const FscExpr *expr) {
  return expr->kind == FSC_EXPR_TERM && !g_str_equal(expr->term->text, "None") &&
         (expr->term->kind == FSC_TERM_INTEGER || expr->term->kind == FSC_TERM_VERBATIM);
}

static FscValue *read_binding(FscScriptReader *reader, const FscPyStmt *stmt) {
  const FscExpr *expr = fsc_script_read_expr(reader, stmt->value);
  if (!stmt->annotation && stmt->target->kind == FSC_PY_NAME &&
      is_python_value(&reader->store->dialect, stmt->value, expr)) {
    name_in_python(reader, stmt->target, expr);
    return NULL;
  }
  if (!stmt->annotation && is_python_number(expr))
    expr = fsc_script_number_constant(reader, expr->term, stmt->value->text);
  const FscType *type = stmt->annotation ? fsc_script_read_type(reader, stmt->annotation) : NULL;
  FscSlice name = name_of_target(reader, stmt->target);
  if (!fsc_py_failed(reader->parser))
    fsc_known_lines_add(reader->lines, stmt, expr, type);
  return emit_named(reader, name, expr, type);
}

static FscValue *read_assignment(FscScriptReader *reader, const FscPyStmt *stmt) {
  FscDialect *dialect = &reader->store->dialect;
  if (!stmt->value) {
    fsc_py_fail(reader->parser, stmt->target->text,
                "'%.*s' has no definition, which is how TVM prints an ill-formed module",
                FSC_SLICE_ARGS(stmt->target->text));
  } else if (stmt->target->next) {
    fsc_py_fail(reader->parser, stmt->target->next->text, "Relax binds one name at a time");
  } else if (stmt->word.length != 1) {
    fsc_py_fail(reader->parser, stmt->word, "Relax binds with = only");
  } else if (stmt->target->kind == FSC_PY_NAME &&
             fsc_py_is_name(stmt->value, dialect->module_name)) {
    dialect->module_alias = fsc_script_name(reader, stmt->target->word);
    fsc_name_map_set(reader->aliases, dialect->module_alias, reader->module);
  } else if (read_declarations(reader, stmt->target, stmt->value) || read_meta_var(reader, stmt)) {
    return NULL;
  } else if (fsc_py_is_sequence(stmt->target)) {
    unpack(reader, stmt->target, fsc_script_read_operand(reader, stmt->value));
  } else {
    return read_binding(reader, stmt);
  }
  return NULL;
}

static void read_outputs(FscScriptReader *reader, const FscPyExpr *call) {
  if (!reader->in_dataflow)
    fsc_py_fail(reader->parser, call->text, "R.output belongs in a dataflow block");
  for (const FscPyExpr *output = call->first->next; output; output = output->next) {
    const FscExpr *expr = fsc_script_read_expr(reader, output);
    if (expr->kind == FSC_EXPR_VALUE)
      ((FscValue *)expr->value)->is_local = FALSE;
    else
      fsc_py_fail(reader->parser, output->text, "R.output takes the names of bindings");
  }
}

static void read_expression_statement(FscScriptReader *reader, const FscPyExpr *syntax,
                                      FscFunction *function) {
  FscSlice head = fsc_py_head(syntax);
  gboolean is_call = syntax->kind == FSC_PY_CALL && syntax->first->kind == FSC_PY_ATTRIBUTE;
  if (syntax->kind == FSC_PY_STRING)
    return;
  if (is_call && fsc_slice_is(head, "output")) {
    read_outputs(reader, syntax);
  } else if (is_call && fsc_slice_is(head, "func_attr") && function) {
    fsc_script_read_attributes(reader, syntax, function);
  } else if (is_call && fsc_starts_with(head, "func_ret_") && function && syntax->n_children == 2) {
    function->result_type = fsc_script_read_type(reader, syntax->last);
  } else if (syntax->kind == FSC_PY_CALL) {
    const FscExpr *expr = fsc_script_read_expr(reader, syntax);
    fsc_script_emit(reader, fsc_intern_string(reader->store, "_"), expr,
                    fsc_type_tuple(reader->store, NULL, 0), syntax->first->text)
        ->is_statement = TRUE;
  } else {
    fsc_py_fail(reader->parser, syntax->text, "this statement binds nothing and calls nothing");
  }
}

/* The block's locals go out of scope, and its outputs stay. */
static void leave_dataflow(FscScriptReader *reader, guint mark) {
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
    bind(reader, outputs->pdata[i]);
}

/* TVM's parser lets a function return from inside its last block. */
static void check_is_output(const FscExpr *part, gpointer reader) {
  if (part->kind == FSC_EXPR_VALUE && part->value->is_local)
    fsc_py_fail(((FscScriptReader *)reader)->parser, part->value->where,
                "'%s' is returned, so R.output must list it", part->value->name);
}

static void read_dataflow(FscScriptReader *reader, const FscPyStmt *with, FscPyBlock *parent,
                          Body *body) {
  if (!fsc_slice_is(fsc_py_head(with->value->first), "dataflow"))
    fsc_py_fail(reader->parser, with->value->first->text, "expected R.dataflow()");
  else if (reader->in_dataflow)
    fsc_py_fail(reader->parser, with->text, "a dataflow block may not hold another");
  guint mark = reader->shadows->len;
  FscPyBlock block = fsc_py_open_block(reader->parser, parent, with);
  reader->in_dataflow = TRUE;
  read_statements(reader, &block, body);
  body->last = NULL;
  if (body->result)
    fsc_expr_visit(body->result, check_is_output, reader);
  reader->in_dataflow = FALSE;
  leave_dataflow(reader, mark);
}

static FscValue *read_if(FscScriptReader *reader, const FscPyStmt *stmt, FscPyBlock *parent);

/* A branch ends by binding the name of the whole `if`. That line is its result, and a binding
 * only if it computes something. Returns the value that the line made. */
static const FscValue *read_branch(FscScriptReader *reader, const FscPyStmt *header,
                                   FscPyBlock *parent, FscBody *branch) {
  FscSlice where = header->text;
  const char *suffix = header->kind == FSC_PY_STMT_IF ? "then" : "else";
  g_auto(FscBuilder) builder = fsc_builder_new(reader->store);
  FscBuilder *outer = reader->builder;
  guint mark = reader->shadows->len;
  Body body = {0};
  reader->builder = &builder;
  if (header->kind == FSC_PY_STMT_ELIF) {
    FscPyStmt nested = *header;
    nested.kind = FSC_PY_STMT_IF;
    if (++parent->depth > FSC_MAX_NESTING)
      fsc_py_fail(reader->parser, where, "this has more than %d branches", FSC_MAX_NESTING);
    body.last = read_if(reader, &nested, parent);
    parent->depth--;
  } else {
    FscPyBlock block = fsc_py_open_block(reader->parser, parent, header);
    read_statements(reader, &block, &body);
  }
  reader->builder = outer;
  leave_scope(reader, mark);
  if (!body.last) {
    fsc_py_fail(reader->parser, where, "a branch must end by binding its result to a name");
    return NULL;
  }

  const FscValue *line = fsc_value_derive(reader->store, body.last, body.last->expr);
  const FscExpr *result = line->expr;
  if (fsc_expr_is_leaf(result)) {
    fsc_builder_drop_last(&builder);
  } else {
    g_string_printf(reader->text, "%s_%s", line->name, suffix);
    body.last->name = fsc_intern_string(reader->store, reader->text->str);
    result = &body.last->use;
  }
  *branch = fsc_builder_finish(&builder, result);
  return line;
}

static FscValue *read_if(FscScriptReader *reader, const FscPyStmt *stmt, FscPyBlock *parent) {
  FscSlice where = stmt->text;
  if (reader->in_dataflow)
    fsc_py_fail(reader->parser, where, "a dataflow block may not hold an if");
  const FscExpr *condition = fsc_script_read_operand(reader, stmt->value);
  FscBody *branches = FSC_NEW(reader->store->arena, FscBody, 2);
  const FscValue *first = read_branch(reader, stmt, parent, &branches[0]);
  const FscPyStmt *other = fsc_py_next(reader->parser, parent);
  if (!first || !other || (other->kind != FSC_PY_STMT_ELSE && other->kind != FSC_PY_STMT_ELIF)) {
    fsc_py_fail(reader->parser, where, "an if in Relax needs an else");
    return NULL;
  }
  const FscValue *second = read_branch(reader, other, parent, &branches[1]);
  if (!second)
    return NULL;
  if (second->name != first->name)
    fsc_py_fail(reader->parser, second->where, "the other branch ends by binding '%s', not this",
                first->name);
  const FscExpr *expr = fsc_expr_new(
      reader->store,
      (FscExpr){.kind = FSC_EXPR_IF, .items = &condition, .n_items = 1, .branches = branches});
  FscValue *value = fsc_script_emit(
      reader, first->name, expr, fsc_script_common_type(reader->store, first->type, second->type),
      first->where);
  bind(reader, value);
  return value;
}

/* Its name is bound first, since it may call itself. */
static FscValue *read_inner_function(FscScriptReader *reader, const FscPyStmt *def,
                                     FscPyBlock *parent) {
  if (!fsc_script_decorator(def, "function") || !def->target) {
    fsc_py_fail(reader->parser, def->word, "an inner function needs the decorator R.function");
    return NULL;
  }
  FscValue *value = fsc_value_new(reader->store, fsc_script_name(reader, def->word), NULL, NULL);
  value->where = def->word;
  value->is_local = (guint8)reader->in_dataflow;
  bind(reader, value);
  FscPyBlock block = fsc_py_open_block(reader->parser, parent, def);
  const FscFunction *function = fsc_script_read_function(reader, def, &block, value);
  value->expr =
      fsc_expr_new(reader->store, (FscExpr){.kind = FSC_EXPR_FUNCTION, .function = function});
  value->type = fsc_function_type(reader->store, function);
  fsc_builder_add(reader->builder, value, reader->in_dataflow);
  return value;
}

static void read_statement(FscScriptReader *reader, const FscPyStmt *stmt, FscPyBlock *block,
                           Body *body) {
  body->last = NULL;
  if (body->result)
    fsc_py_fail(reader->parser, stmt->text, "nothing may follow the function's return");
  else if (stmt->kind == FSC_PY_STMT_ASSIGN)
    body->last = read_assignment(reader, stmt);
  else if (stmt->kind == FSC_PY_STMT_EXPR)
    read_expression_statement(reader, stmt->value, body->function);
  else if (stmt->kind == FSC_PY_STMT_WITH)
    read_dataflow(reader, stmt, block, body);
  else if (stmt->kind == FSC_PY_STMT_IF)
    body->last = read_if(reader, stmt, block);
  else if (stmt->kind == FSC_PY_STMT_DEF)
    body->last = read_inner_function(reader, stmt, block);
  else if (stmt->kind == FSC_PY_STMT_RETURN && body->function)
    body->result = stmt->value ? fsc_script_read_operand(reader, stmt->value)
                               : fsc_expr_tuple(reader->store, NULL, 0);
  else if (!fsc_slice_is(stmt->word, "pass"))
    fsc_py_fail(reader->parser, stmt->word, "Relax has no '%.*s' statement here",
                FSC_SLICE_ARGS(stmt->word));
}

static void read_known_lines(FscScriptReader *reader, const FscPyBlock *block, Body *body) {
  while (!body->result) {
    FscSlice line = fsc_py_peek_line(reader->parser, block);
    FscLineReading reading = fsc_known_lines_read(reader->lines, line);
    if (!reading.expr)
      break;
    fsc_py_pass_line(reader->parser, line);
    body->last = emit_named(reader, reading.target, reading.expr, reading.annotation);
  }
}

static void read_statements(FscScriptReader *reader, FscPyBlock *block, Body *body) {
  for (;;) {
    read_known_lines(reader, block, body);
    fsc_py_discard_nodes(reader->parser);
    const FscPyStmt *stmt = fsc_py_next(reader->parser, block);
    if (!stmt)
      break;
    read_statement(reader, stmt, block, body);
  }
}

static void read_signature(FscScriptReader *reader, const FscPyStmt *def, FscFunction *function) {
  const FscPyExpr *decorator = fsc_script_decorator(def, "function");
  function->is_private = fsc_py_is_name(fsc_py_argument(decorator, -1, "private"), "True");
  function->is_pure = !fsc_py_is_name(fsc_py_argument(decorator, -1, "pure"), "False");
  const FscValue **parameters =
      FSC_NEW(reader->store->arena, const FscValue *, def->target->n_children);
  for (const FscPyExpr *syntax = def->target->first; syntax; syntax = syntax->next) {
    if (syntax->first->kind == FSC_PY_EMPTY)
      fsc_py_fail(reader->parser, syntax->text, "this parameter needs a type");
    FscValue *parameter = fsc_value_new(reader->store, fsc_script_name(reader, syntax->word),
                                        fsc_script_read_type(reader, syntax->first), NULL);
    parameter->where = syntax->word;
    fsc_type_visit_symbols(parameter->type, declare_symbol, reader);
    bind(reader, parameter);
    parameters[function->n_parameters++] = parameter;
  }
  function->parameters = parameters;
  if (def->annotation)
    function->result_type = fsc_script_read_type(reader, def->annotation);
}

FscFunction *fsc_script_read_function(FscScriptReader *reader, const FscPyStmt *def,
                                      FscPyBlock *block, FscValue *self) {
  FscFunction *function = FSC_NEW(reader->store->arena, FscFunction, 1);
  function->kind = FSC_FUNCTION_GRAPH;
  function->name = fsc_script_name(reader, def->word);
  function->where = def->word;

  g_auto(FscBuilder) builder = fsc_builder_new(reader->store);
  FscBuilder *outer = reader->builder;
  gboolean was_in_dataflow = reader->in_dataflow;
  guint mark = reader->shadows->len;
  guint n_meta_vars = reader->meta_vars->len;
  Body body = {.function = function};
  reader->builder = &builder;
  reader->in_dataflow = FALSE;
  read_signature(reader, def, function);
  if (self)
    self->type = fsc_function_type(reader->store, function);
  read_statements(reader, block, &body);
  if (!body.result) {
    fsc_py_fail(reader->parser, function->where,
                "'%s' ends without a return; the file may be cut short", function->name);
    body.result = fsc_expr_tuple(reader->store, NULL, 0);
  }
  function->body = fsc_builder_finish(&builder, body.result);
  if (!function->result_type)
    function->result_type =
        fsc_type_outside(reader->store, function, fsc_infer_type(reader->module, body.result));
  reader->builder = outer;
  reader->in_dataflow = was_in_dataflow;
  leave_scope(reader, mark);
  while (reader->meta_vars->len > n_meta_vars) {
    const char *name = g_ptr_array_steal_index(reader->meta_vars, reader->meta_vars->len - 1);
    g_hash_table_remove(reader->store->dialect.captured, name);
    g_hash_table_remove(reader->outer_exprs, name);
    forget_spellings(reader);
  }
  return function;
}
