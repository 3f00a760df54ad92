/* From a kernel's Python to its blocks, stores and loads.
 *
 * A block's header (axes, reads, writes, matched buffers, T.where, T.init) is written inside
 * its `with`, but is no part of its body. Names follow TIR's scopes, which are the blocks of
 * the text. */

#include "ir/read/kernel.h"
#include "ir/read/literal.h"

typedef struct {
  FscTirVariable *variable;
  FscTirVariable *hidden; /* of the same name, or NULL */
} Declaration;

typedef struct {
  FscArena *arena;
  FscPyParser *parser;
  const FscStore *store;
  GArray *scope;       /* Declaration, innermost last */
  GHashTable *visible; /* the innermost variable of each name, or NULL */
  GHashTable *outer;   /* variables that the kernel uses without declaring them */
  FscTirStmt *block;   /* the innermost */
  gboolean lists_writes;
  gboolean stores_parameter;
} Lowering;

static FscTirExpr *lower_expr(Lowering *self, const FscPyExpr *syntax);
static FscTirStmt *lower_statements(Lowering *self, const FscPyStmt *first);

static FscTirVariable *new_variable(Lowering *self, FscSlice name) {
  FscTirVariable *variable = FSC_NEW(self->arena, FscTirVariable, 1);
  variable->name = name;
  return variable;
}

static FscTirVariable *declare(Lowering *self, const FscPyExpr *target) {
  FscTirVariable *variable = new_variable(self, target->word);
  Declaration declaration = {variable, g_hash_table_lookup(self->visible, &variable->name)};
  g_array_append_val(self->scope, declaration);
  g_hash_table_insert(self->visible, &variable->name, variable);
  return variable;
}

static void declare_all(Lowering *self, const FscPyExpr *target) {
  if (target->kind == FSC_PY_NAME)
    declare(self, target);
  else if (fsc_py_is_sequence(target))
    for (const FscPyExpr *item = target->first; item; item = item->next)
      declare_all(self, item);
}

static FscTirVariable *find(const Lowering *self, FscSlice name) {
  return g_hash_table_lookup(self->visible, &name);
}

static void leave_scope(Lowering *self, guint mark) {
  for (guint i = self->scope->len; i-- > mark;) {
    Declaration last = g_array_index(self->scope, Declaration, i);
    g_hash_table_insert(self->visible, &last.variable->name, last.hidden);
  }
  g_array_set_size(self->scope, mark);
}

static const FscTirVariable *resolve(Lowering *self, FscSlice name) {
  FscTirVariable *variable = find(self, name);
  if (!variable && !(variable = g_hash_table_lookup(self->outer, &name))) {
    variable = new_variable(self, name);
    g_hash_table_insert(self->outer, &variable->name, variable);
  }
  return variable;
}

/* A number, or a name that the script around the module gives to one. */
static gboolean read_integer(const Lowering *self, const FscPyExpr *syntax, gint64 *value) {
  const FscTerm *captured = fsc_captured(self->store, syntax);
  return captured && !find(self, syntax->word) ? fsc_term_to_integer(captured, value)
                                               : fsc_py_integer(syntax, value);
}

/* `extents` is a sequence, or the first of several arguments. */
static FscTirVariable *declare_buffer(Lowering *self, const FscPyExpr *target,
                                      const FscPyExpr *extents) {
  FscTirVariable *buffer = declare(self, target);
  buffer->is_buffer = TRUE;
  const FscTerm *shape = fsc_captured(self->store, extents);
  gint64 value = 0;
  for (guint i = 0; shape && i < MIN(shape->n_items, FSC_MAX_RANK); i++)
    buffer->unit_extents |= (guint64)(fsc_term_to_integer(shape->items[i], &value) && value == 1)
                            << i;
  const FscPyExpr *extent = fsc_py_is_sequence(extents) ? extents->first : extents;
  for (guint i = 0; extent && i < FSC_MAX_RANK; extent = extent->next, i++)
    buffer->unit_extents |= (guint64)(read_integer(self, extent, &value) && value == 1) << i;
  return buffer;
}

static FscTirExpr *new_expr(Lowering *self, FscTirExprKind kind, const FscPyExpr *syntax) {
  FscTirExpr *expr = FSC_NEW(self->arena, FscTirExpr, 1);
  expr->kind = kind;
  expr->text = syntax->text;
  return expr;
}

static FscTirExpr *lower_with_operands(Lowering *self, FscTirExprKind kind, const FscPyExpr *syntax,
                                       const FscPyExpr *first) {
  FscTirExpr *expr = new_expr(self, kind, syntax);
  FscTirExpr **link = &expr->operands;
  for (const FscPyExpr *operand = first; operand; operand = operand->next) {
    *link = lower_expr(self, operand);
    link = &(*link)->next;
  }
  return expr;
}

static FscTirExpr *lower_name(Lowering *self, const FscPyExpr *syntax) {
  const FscTirVariable *variable = resolve(self, syntax->word);
  FscTirExpr *expr = new_expr(self, variable->is_scalar ? FSC_TIR_LOAD : FSC_TIR_VARIABLE, syntax);
  expr->variable = variable;
  if (variable->is_scalar)
    expr->operands = new_expr(self, FSC_TIR_INTEGER, syntax);
  return expr;
}

static FscTirExpr *lower_subscript(Lowering *self, const FscPyExpr *syntax) {
  /* A.strides[0] is a property of the buffer, and reads nothing. */
  if (syntax->first->kind != FSC_PY_NAME)
    return lower_with_operands(self, FSC_TIR_OTHER, syntax, syntax->first);
  const FscPyExpr *index = syntax->last;
  FscTirExpr *load = lower_with_operands(self, FSC_TIR_LOAD, syntax,
                                         fsc_py_is_sequence(index) ? index->first : index);
  load->variable = resolve(self, syntax->first->word);
  return load;
}

static gboolean is_integer(const FscTirExpr *expr, gint64 value) {
  return expr->kind == FSC_TIR_INTEGER && expr->integer == value;
}

/* TVM's parser folds i + 0 and i * 1 as it goes. Its printer writes T.Add(i, 0) to keep one. */
static FscTirExpr *lower_binary(Lowering *self, const FscPyExpr *syntax) {
  FscSlice word = syntax->word;
  gboolean adds = fsc_slice_is(word, "+");
  gboolean multiplies = fsc_slice_is(word, "*");
  FscTirExpr *expr = lower_with_operands(self,
                                         adds         ? FSC_TIR_ADD
                                         : multiplies ? FSC_TIR_MULTIPLY
                                                      : FSC_TIR_OTHER,
                                         syntax, syntax->first);
  FscTirExpr *left = expr->operands;
  FscTirExpr *right = left->next;
  gint64 unit = multiplies || fsc_slice_is(word, "//");
  if ((adds || multiplies) && is_integer(left, unit))
    return right;
  if ((adds || unit || fsc_slice_is(word, "-")) && is_integer(right, unit)) {
    left->next = NULL;
    return left;
  }
  return expr;
}

static FscTirExpr *lower_call(Lowering *self, const FscPyExpr *call) {
  FscSlice head = fsc_py_head(call);
  const FscPyExpr *first = call->first->next;
  const FscPyExpr *cast = fsc_slice_is(head, "Cast")     ? fsc_py_argument(call, 1, "value")
                          : fsc_slice_is(head, "cast")   ? fsc_py_argument(call, 0, "value")
                          : fsc_slice_is(head, "astype") ? call->first->first
                                                         : NULL;
  if (cast) {
    FscTirExpr *expr = new_expr(self, FSC_TIR_CAST, call);
    expr->operands = lower_expr(self, cast);
    return expr;
  }
  FscTirExprKind kind = call->n_children != 3       ? FSC_TIR_OTHER
                        : fsc_slice_is(head, "Add") ? FSC_TIR_ADD
                        : fsc_slice_is(head, "Mul") ? FSC_TIR_MULTIPLY
                                                    : FSC_TIR_OTHER;
  return lower_with_operands(self, kind, call, first);
}

static FscTirExpr *lower_expr(Lowering *self, const FscPyExpr *syntax) {
  static const char *const constants[] = {"True", "False", "None", NULL};
  gint64 integer = 0;
  if (read_integer(self, syntax, &integer)) {
    FscTirExpr *expr = new_expr(self, FSC_TIR_INTEGER, syntax);
    expr->integer = integer;
    return expr;
  }
  if (syntax->kind == FSC_PY_NAME && !fsc_slice_is_any(syntax->word, constants))
    return lower_name(self, syntax);
  if (syntax->kind == FSC_PY_SUBSCRIPT)
    return lower_subscript(self, syntax);
  if (syntax->kind == FSC_PY_BINARY)
    return lower_binary(self, syntax);
  if (syntax->kind == FSC_PY_CALL)
    return lower_call(self, syntax);
  return lower_with_operands(self, FSC_TIR_OTHER, syntax, syntax->first);
}

static FscTirStmt *new_stmt(Lowering *self, FscTirStmtKind kind, const FscPyStmt *syntax,
                            const FscPyExpr *value) {
  FscTirStmt *stmt = FSC_NEW(self->arena, FscTirStmt, 1);
  stmt->kind = kind;
  stmt->text = syntax->text;
  stmt->value = value ? lower_expr(self, value) : NULL;
  return stmt;
}

static FscTirStmt *lower_store(Lowering *self, const FscPyStmt *syntax, FscTirExpr *value) {
  FscTirStmt *store = new_stmt(self, FSC_TIR_STORE, syntax, NULL);
  store->target = lower_expr(self, syntax->target);
  if (store->target->kind != FSC_TIR_LOAD) {
    fsc_py_fail(self->parser, syntax->target->text, "a store needs a buffer and its indices");
    return NULL;
  }
  if (syntax->word.length > 1) {
    FscTirExpr *update =
        new_expr(self, *syntax->word.data == '+' ? FSC_TIR_ADD : FSC_TIR_OTHER, syntax->target);
    update->operands = lower_expr(self, syntax->target);
    update->operands->next = value;
    value = update;
  }
  store->value = value;
  self->stores_parameter |= store->target->variable->is_parameter;
  return store;
}

static gboolean is_axis(const FscPyExpr *value) {
  return fsc_py_is(value, FSC_PY_CALL) && value->first->kind == FSC_PY_ATTRIBUTE &&
         fsc_slice_is(fsc_py_head(value->first->first), "axis");
}

static void declare_axes(Lowering *self, const FscPyStmt *syntax) {
  FscSlice head = fsc_py_head(syntax->value);
  const FscPyExpr *letters = fsc_py_argument(syntax->value, 0, "kinds");
  gboolean is_remap = fsc_slice_is(head, "remap") && fsc_py_is(letters, FSC_PY_STRING);
  gboolean has_several = fsc_py_is_sequence(syntax->target);
  gsize i = 0;
  for (const FscPyExpr *target = has_several ? syntax->target->first : syntax->target; target;
       target = has_several ? target->next : NULL, i++) {
    const FscTirVariable *variable = declare(self, target);
    gboolean reduces = is_remap ? i < letters->word.length && letters->word.data[i] == 'R'
                                : fsc_slice_is(head, "reduce") || fsc_slice_is(head, "R");
    if (reduces && self->block) {
      FscTirExpr *axis = new_expr(self, FSC_TIR_VARIABLE, target);
      axis->variable = variable;
      axis->next = self->block->reduce_axes;
      self->block->reduce_axes = axis;
    }
  }
}

/* Returns whether the assignment declares a buffer, and sets whether that is a statement. */
static gboolean lower_buffer_declaration(Lowering *self, const FscPyStmt *syntax,
                                         gboolean *is_statement) {
  static const char *const silent[] = {"Buffer", "sblock_alloc_buffer", NULL};
  static const char *const statements[] = {"decl_buffer", "view",         "alloc_buffer",
                                           "alloc_local", "alloc_shared", NULL};
  FscSlice head = fsc_py_head(syntax->value);
  if (!fsc_py_is(syntax->value, FSC_PY_CALL))
    return FALSE;
  if (fsc_slice_is(head, "match_buffer")) {
    const FscPyExpr *source = fsc_py_argument(syntax->value, 0, "param");
    const FscTirVariable *handle = fsc_py_is(source, FSC_PY_NAME) ? find(self, source->word) : NULL;
    declare_buffer(self, syntax->target, fsc_py_argument(syntax->value, 1, "shape"))->is_parameter =
        handle && handle->is_parameter && !handle->is_buffer;
    return TRUE;
  }
  if (!fsc_slice_is_any(head, silent) && !fsc_slice_is_any(head, statements))
    return FALSE;
  declare_buffer(self, syntax->target, fsc_py_argument(syntax->value, 0, "shape"));
  *is_statement = fsc_slice_is_any(head, statements) &&
                  (self->store->dialect.has_local_scalars || !fsc_slice_is(head, "alloc_buffer"));
  return TRUE;
}

/* n = T.int64(), and the calls that give a loop or a pointer its variable. */
static gboolean makes_variable(const FscPyExpr *value) {
  static const char *const makers[] = {"launch_thread",  "env_thread", "allocate",
                                       "allocate_const", "meta_var",   NULL};
  if (fsc_py_is(value, FSC_PY_TUPLE))
    return TRUE;
  return fsc_py_is(value, FSC_PY_CALL) &&
         (!fsc_py_argument(value, 0, NULL) || fsc_slice_is_any(fsc_py_head(value), makers));
}

static FscTirStmt *lower_assignment(Lowering *self, const FscPyStmt *syntax) {
  const FscPyExpr *target = syntax->target;
  gboolean is_statement = FALSE;
  if (is_axis(syntax->value)) {
    declare_axes(self, syntax);
    return NULL;
  }
  if (target->kind == FSC_PY_NAME && lower_buffer_declaration(self, syntax, &is_statement))
    return is_statement ? new_stmt(self, FSC_TIR_PLAIN, syntax, NULL) : NULL;
  if (target->kind != FSC_PY_SUBSCRIPT && makes_variable(syntax->value)) {
    declare_all(self, target);
    return fsc_py_argument(syntax->value, 0, NULL)
               ? new_stmt(self, FSC_TIR_PLAIN, syntax, syntax->value)
               : NULL;
  }

  FscTirExpr *value = syntax->value ? lower_expr(self, syntax->value) : NULL;
  const FscTirVariable *known = target->kind == FSC_PY_NAME ? find(self, target->word) : NULL;
  if (value &&
      (target->kind == FSC_PY_SUBSCRIPT || (known && known->is_scalar && !syntax->annotation)))
    return lower_store(self, syntax, value);

  FscTirStmt *stmt = new_stmt(self, FSC_TIR_PLAIN, syntax, NULL);
  if (target->kind != FSC_PY_NAME || !self->store->dialect.has_local_scalars ||
      fsc_slice_is(fsc_py_head(syntax->annotation), "let")) {
    declare_all(self, target);
    stmt->value = value;
    return stmt;
  }
  FscTirVariable *scalar = declare(self, target);
  scalar->is_buffer = scalar->is_scalar = TRUE;
  scalar->unit_extents = 1;
  stmt->body = value ? lower_store(self, syntax, value) : NULL;
  return stmt;
}

static gboolean names_parameter(const Lowering *self, const FscPyExpr *region) {
  if (region->kind == FSC_PY_NAME) {
    const FscTirVariable *buffer = find(self, region->word);
    return buffer && buffer->is_parameter;
  }
  if (region->kind == FSC_PY_SUBSCRIPT)
    return names_parameter(self, region->first);
  for (const FscPyExpr *item = region->first; item; item = item->next)
    if (names_parameter(self, item))
      return TRUE;
  return FALSE;
}

static FscTirStmt *lower_evaluation(Lowering *self, const FscPyStmt *syntax) {
  static const char *const header[] = {"reads",       "where",     "block_attr",
                                       "sblock_attr", "func_attr", NULL};
  FscSlice head = fsc_py_head(syntax->value);
  if (fsc_slice_is(head, "writes")) {
    self->lists_writes = TRUE;
    if (self->block)
      self->block->writes_parameter |= names_parameter(self, syntax->value);
    return NULL;
  }
  if (syntax->value->kind == FSC_PY_STRING || fsc_slice_is_any(head, header))
    return NULL;
  return new_stmt(self, FSC_TIR_PLAIN, syntax, syntax->value);
}

/* Without T.writes, TVM's parser lists the buffers that the block stores to. */
static FscTirStmt *lower_block(Lowering *self, const FscPyStmt *syntax) {
  FscTirStmt *block = new_stmt(self, FSC_TIR_BLOCK, syntax, NULL);
  const FscPyExpr *name = fsc_py_argument(syntax->value->first, 0, "name");
  block->name = fsc_py_is(name, FSC_PY_STRING) ? name->word : (FscSlice){syntax->text.data, 0};
  Lowering outer = *self;
  self->block = block;
  self->lists_writes = self->stores_parameter = FALSE;
  block->body = lower_statements(self, syntax->body);
  if (!self->lists_writes)
    block->writes_parameter = self->stores_parameter;
  self->block = outer.block;
  self->lists_writes = outer.lists_writes;
  self->stores_parameter |= outer.stores_parameter;
  return block;
}

static FscTirStmt *lower_compound(Lowering *self, const FscPyStmt *syntax) {
  FscSlice head = fsc_py_head(syntax->kind == FSC_PY_STMT_WITH ? syntax->value->first : NULL);
  if (fsc_slice_is(head, "init"))
    return NULL;
  if (fsc_slice_is(head, "sblock") || fsc_slice_is(head, "block"))
    return lower_block(self, syntax);
  guint mark = self->scope->len;
  FscTirStmt *stmt = new_stmt(self, FSC_TIR_PLAIN, syntax, syntax->value);
  if (syntax->target)
    declare_all(self, syntax->target);
  stmt->body = lower_statements(self, syntax->body);
  leave_scope(self, mark);
  return stmt;
}

static FscTirStmt *lower_statements(Lowering *self, const FscPyStmt *first) {
  guint mark = self->scope->len;
  FscTirStmt *head = NULL;
  FscTirStmt **link = &head;
  for (const FscPyStmt *syntax = first; syntax; syntax = syntax->next) {
    *link = syntax->has_body                     ? lower_compound(self, syntax)
            : syntax->kind == FSC_PY_STMT_ASSIGN ? lower_assignment(self, syntax)
            : syntax->kind == FSC_PY_STMT_EXPR
                ? lower_evaluation(self, syntax)
                : new_stmt(self, FSC_TIR_PLAIN, syntax, syntax->value);
    if (*link)
      link = &(*link)->next;
  }
  leave_scope(self, mark);
  return head;
}

const FscPyStmt *fsc_kernel_syntax(FscPyParser *parser) {
  FscPyBlock top = fsc_py_top_block();
  const FscPyStmt *def = fsc_py_parse_block(parser, &top);
  return fsc_py_failed(parser) ? NULL : def;
}

const FscTirStmt *fsc_kernel_body(FscStore *store, const FscFunction *kernel, FscArena *arena,
                                  GError **error) {
  g_autoptr(FscPyParser) parser = fsc_py_parser_new(store->source, kernel->text);
  g_autoptr(GArray) scope = g_array_new(FALSE, FALSE, sizeof(Declaration));
  g_autoptr(GHashTable) visible = fsc_slice_table_new();
  g_autoptr(GHashTable) outer = fsc_slice_table_new();
  Lowering self = {arena, parser, store, scope, visible, outer, NULL, FALSE, FALSE};
  const FscPyStmt *def = fsc_kernel_syntax(parser);
  FscTirStmt *root = NULL;
  if (def) {
    for (const FscPyExpr *parameter = def->target->first; parameter; parameter = parameter->next) {
      gboolean is_buffer = fsc_slice_is(fsc_py_head(parameter->first), "Buffer");
      (is_buffer ? declare_buffer(&self, parameter, fsc_py_argument(parameter->first, 0, "shape"))
                 : declare(&self, parameter))
          ->is_parameter = TRUE;
    }
    root = new_stmt(&self, FSC_TIR_PLAIN, def, NULL);
    root->body = lower_statements(&self, def->body);
  }
  return fsc_py_finish(parser, error) ? root : NULL;
}
