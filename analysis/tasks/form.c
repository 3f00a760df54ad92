/* The tokens of a kernel's signature and statements. */

#include "analysis/tasks/form-writer.h"

typedef FscFormWriter Writer;
typedef FscFormVariable Variable;

static void write_statements(Writer *self, const FscPyStmt *owner, const FscPyStmt *first);

static void write_range(Writer *self, FscLoopRange range, FscSlice where) {
  gint64 start = 0;
  if (range.start && !(fsc_py_integer(range.start, &start) && start == 0)) {
    fsc_form_put_word(self, "from", where);
    fsc_form_write_expr(self, range.start);
  }
  fsc_form_write_expr(self, range.stop);
}

static void write_loop(Writer *self, const FscPyStmt *loop) {
  FscSlice head = fsc_py_head(loop->value);
  gboolean is_serial = fsc_slice_is(head, "grid") || fsc_slice_is(head, "range");
  int n_loops = 0;
  for (const FscPyExpr *name = fsc_py_first_item(loop->target); name;
       name = fsc_py_next_item(loop->target, name)) {
    FscLoopRange range = fsc_loop_range(loop, n_loops++);
    self->aspect = FSC_ASPECT_LOOP;
    fsc_form_put(self, is_serial ? fsc_slice("serial") : head, 0, loop->text);
    write_range(self, range, loop->text);
    for (const FscPyExpr *part = loop->value->first; part; part = part->next)
      if (part->kind == FSC_PY_KEYWORD || part->kind == FSC_PY_STRING)
        fsc_form_write_expr(self, part);
    fsc_form_define(self, name, NULL)->range = range;
  }
  write_statements(self, loop, loop->body);
  while (--n_loops > 0)
    fsc_form_put_word(self, "end", loop->text);
}

/* An anchor is compared without what ties it to its loops. */
static void write_binding(Writer *self, const FscPyStmt *block, const FscPyExpr *value) {
  self->aspect = FSC_ASPECT_BINDING;
  if (block != self->anchor)
    fsc_form_write_expr(self, value);
}

static void write_axes(Writer *self, const FscPyStmt *block, const FscPyStmt *stmt) {
  FscSlice head = fsc_py_head(stmt->value);
  const FscPyExpr *first = fsc_py_argument(stmt->value, 0, "dom");
  const FscPyExpr *bindings = fsc_py_argument(stmt->value, 1, "binding");
  gboolean is_remap = fsc_slice_is(head, "remap") && first && fsc_py_is_sequence(bindings);
  const FscPyExpr *binding = is_remap ? bindings->first : bindings;
  for (gsize i = 0; binding && first && (is_remap ? i < first->word.length : i == 0); i++) {
    const Variable *loop = is_remap ? fsc_form_find(self, binding->word) : NULL;
    FscLoopRange range = {NULL, first};
    if (is_remap)
      range = loop ? loop->range : (FscLoopRange){0};
    else if (fsc_py_is_sequence(first))
      range = (FscLoopRange){first->first, first->last};
    gboolean is_scan = fsc_slice_is(head, "scan");
    self->aspect = FSC_ASPECT_AXIS;
    fsc_form_put(self, fsc_slice("axis"),
                 is_scan ? 'C' : g_ascii_toupper(is_remap ? first->word.data[i] : *head.data),
                 stmt->text);
    write_range(self, range, stmt->text);
    write_binding(self, block, binding);
    binding = binding->next;
  }
  /* Axes are counted apart and leave no token, so that one remap equals a line for each axis. */
  for (const FscPyExpr *name = fsc_py_first_item(stmt->target); name;
       name = fsc_py_next_item(stmt->target, name))
    fsc_form_declare(self, name->word, NULL)->number = self->is_writing ? -++self->n_axes : 0;
}

/* n = T.int64() and B = T.Buffer(...) give a name to something, and are no statements. */
static gboolean only_declares(const FscPyExpr *value) {
  return fsc_py_is(value, FSC_PY_CALL) && value->first->kind == FSC_PY_ATTRIBUTE &&
         (!fsc_py_argument(value, 0, "shape") || fsc_slice_is(fsc_py_head(value), "Buffer"));
}

static gboolean read_declarations(Writer *self, const FscPyStmt *stmt) {
  if (stmt->kind != FSC_PY_STMT_ASSIGN || !stmt->value ||
      !only_declares(fsc_py_first_item(stmt->value)) ||
      !fsc_py_is(fsc_py_first_item(stmt->target), FSC_PY_NAME))
    return FALSE;
  const FscPyExpr *type = fsc_py_first_item(stmt->value);
  for (const FscPyExpr *name = fsc_py_first_item(stmt->target); name && type;
       name = fsc_py_next_item(stmt->target, name), type = fsc_py_next_item(stmt->value, type)) {
    const Variable *known = fsc_form_find(self, name->word);
    if (!known || known->type != type)
      fsc_form_declare(self, name->word, type);
  }
  return TRUE;
}

static void write_targets(Writer *self, const FscPyExpr *target, gboolean may_store) {
  if (fsc_py_is_sequence(target))
    for (const FscPyExpr *item = target->first; item; item = item->next)
      write_targets(self, item, FALSE);
  else if (fsc_py_is(target, FSC_PY_NAME) && !(may_store && fsc_form_find(self, target->word)))
    fsc_form_define(self, target, NULL);
  else
    fsc_form_write_expr(self, target);
}

static void write_assignment(Writer *self, const FscPyStmt *owner, const FscPyStmt *stmt) {
  static const char *const buffers[] = {"alloc_buffer", "sblock_alloc_buffer", "decl_buffer",
                                        "match_buffer", NULL};
  const FscPyExpr *value = stmt->value;
  FscSlice head = fsc_py_head(fsc_py_is(value, FSC_PY_CALL) ? value : NULL);
  if (head.length > 0 && fsc_slice_is(fsc_py_head(value->first->first), "axis")) {
    write_axes(self, owner, stmt);
  } else if (fsc_slice_is_any(head, buffers) && stmt->target->kind == FSC_PY_NAME) {
    const Variable *known = fsc_form_find(self, stmt->target->word);
    if (known && known->type == value) /* it is a parameter's */
      return;
    fsc_form_put(self, head, 0, stmt->text);
    fsc_form_define(self, stmt->target, value);
    fsc_form_write_expr(
        self, fsc_slice_is(head, "match_buffer") ? fsc_py_argument(value, 0, "param") : NULL);
  } else if (!read_declarations(self, stmt)) {
    fsc_form_put(self, stmt->word, 0, stmt->text);
    self->aspect = FSC_ASPECT_COMPUTATION;
    fsc_form_write_expr(self, stmt->annotation);
    write_targets(self, stmt->target, !stmt->annotation);
    fsc_form_write_expr(self, value);
  }
}

static void write_evaluation(Writer *self, const FscPyStmt *owner, const FscPyStmt *stmt) {
  const FscPyExpr *value = stmt->value;
  FscSlice head = fsc_py_head(value);
  if (value->kind == FSC_PY_STRING || fsc_slice_is(head, "func_attr"))
    return;
  if (fsc_slice_is(head, "where")) {
    write_binding(self, owner, value);
    return;
  }
  self->aspect = FSC_ASPECT_COMPUTATION;
  if (fsc_slice_is(head, "reads") || fsc_slice_is(head, "writes"))
    self->aspect = FSC_ASPECT_REGIONS;
  else if (fsc_slice_is(head, "block_attr") || fsc_slice_is(head, "sblock_attr"))
    self->aspect = FSC_ASPECT_BLOCK_ATTRIBUTES;
  fsc_form_write_expr(self, value);
}

static void write_block(Writer *self, const FscPyStmt *block) {
  if (block == self->anchor) {
    self->is_writing = self->infers_regions = TRUE;
    for (const FscPyStmt *stmt = block->body; stmt; stmt = stmt->next)
      self->infers_regions &= !fsc_slice_is(fsc_py_head(stmt->value), "reads");
  }
  fsc_form_put_word(self, "block", block->text);
  write_statements(self, block, block->body);
  self->is_writing &= block != self->anchor;
}

static void write_statement(Writer *self, const FscPyStmt *owner, const FscPyStmt *stmt) {
  guint mark = self->scope->len;
  self->aspect = FSC_ASPECT_STATEMENTS;
  if (stmt->kind == FSC_PY_STMT_ASSIGN) {
    write_assignment(self, owner, stmt);
  } else if (stmt->kind == FSC_PY_STMT_EXPR) {
    write_evaluation(self, owner, stmt);
  } else if (stmt->kind == FSC_PY_STMT_FOR) {
    write_loop(self, stmt);
  } else if (fsc_is_block(stmt)) {
    write_block(self, stmt);
  } else {
    fsc_form_put(self, stmt->word, stmt->kind, stmt->text);
    self->aspect = FSC_ASPECT_COMPUTATION;
    fsc_form_write_expr(self, stmt->value);
    write_targets(self, stmt->target, FALSE);
    write_statements(self, stmt, stmt->body);
  }
  if (stmt->has_body)
    fsc_form_close_scope(self, mark);
}

static void write_statements(Writer *self, const FscPyStmt *owner, const FscPyStmt *first) {
  for (const FscPyStmt *stmt = first; stmt; stmt = stmt->next)
    write_statement(self, owner, stmt);
  self->aspect = FSC_ASPECT_STATEMENTS;
  fsc_form_put_word(self, "end", owner->text);
}

/* Gives each handle among the parameters the buffer that the body matches it with. */
static void declare_signature(Writer *self, const FscPyStmt *def, GPtrArray *parameters) {
  for (const FscPyExpr *parameter = def->target->first; parameter; parameter = parameter->next)
    g_ptr_array_add(parameters, fsc_form_declare(self, parameter->word, parameter->first));
  for (const FscPyStmt *stmt = def->body; stmt && !stmt->has_body; stmt = stmt->next) {
    const FscPyExpr *handle = fsc_py_argument(stmt->value, 0, "param");
    guint index = 0;
    if (!read_declarations(self, stmt) && fsc_slice_is(fsc_py_head(stmt->value), "match_buffer") &&
        fsc_py_is(stmt->target, FSC_PY_NAME) && fsc_py_is(handle, FSC_PY_NAME) &&
        g_ptr_array_find(parameters, fsc_form_find(self, handle->word), &index))
      parameters->pdata[index] = fsc_form_declare(self, stmt->target->word, stmt->value);
  }
}

static void write_header(Writer *self, const FscFunction *kernel, const FscPyStmt *def) {
  g_autoptr(GPtrArray) parameters = g_ptr_array_new();
  declare_signature(self, def, parameters);
  const FscTerm *symbol = fsc_attribute(kernel->attributes, "global_symbol");
  self->aspect = FSC_ASPECT_SYMBOL;
  fsc_form_put_word(self,
                    symbol && symbol->word ? symbol->word
                    : kernel->is_private   ? "main"
                                           : kernel->name,
                    def->word);

  self->aspect = FSC_ASPECT_SIGNATURE;
  fsc_form_put(self, fsc_slice("parameters"), parameters->len, def->target->text);
  for (guint i = 0; i < parameters->len; i++)
    fsc_form_write_variable(self, parameters->pdata[i], ((Variable *)parameters->pdata[i])->name);
  fsc_form_write_expr(self, fsc_py_is_name(def->annotation, "None") ? NULL : def->annotation);

  self->aspect = FSC_ASPECT_ATTRIBUTES;
  fsc_form_write_expr(self, fsc_py_argument(def->decorators->first, -1, "s_tir"));
  const FscPyStmt *stmt = def->body;
  while (stmt && !fsc_slice_is(fsc_py_head(stmt->value), "func_attr"))
    stmt = stmt->next;
  fsc_form_write_dict(self, stmt ? fsc_py_argument(stmt->value, 0, NULL) : NULL,
                      stmt ? stmt->text : def->word);
}

FscKernelForm fsc_form_new(FscPyParser *parser, const FscFunction *kernel, const FscPyStmt *def,
                           const FscPyStmt *anchor, gboolean follows_0_27) {
  g_autoptr(FscArena) arena = fsc_arena_new();
  g_autoptr(GHashTable) names = fsc_slice_table_new();
  g_autoptr(GPtrArray) scope = g_ptr_array_new();
  Writer self = {parser,
                 arena,
                 .names = names,
                 .scope = scope,
                 .anchor = anchor,
                 .is_writing = !anchor,
                 .follows_0_27 = follows_0_27};
  self.form.tokens = g_array_new(FALSE, FALSE, sizeof(FscToken));
  write_header(&self, kernel, def);
  write_statements(&self, def, def->body);
  return self.form;
}

void fsc_form_clear(FscKernelForm *form) {
  g_clear_pointer(&form->tokens, g_array_unref);
}

/* Each list in a form has its length or an end, so neither is a proper prefix of the other. */
guint32 fsc_form_mismatch(const FscKernelForm *a, const FscKernelForm *b, gboolean ignores_values) {
  guint32 length = MIN(a->tokens->len, b->tokens->len);
  for (guint32 i = 0; i < length; i++) {
    const FscToken *left = &g_array_index(a->tokens, FscToken, i);
    const FscToken *right = &g_array_index(b->tokens, FscToken, i);
    if (ignores_values && left->aspect == FSC_ASPECT_TENSOR_VALUES && right->aspect == left->aspect)
      continue;
    if (left->number != right->number || !fsc_slice_equal(left->word, right->word))
      return i;
  }
  return a->tokens->len == b->tokens->len ? FSC_NONE : length - 1;
}
