#include "analysis/tasks/form.h"

#include "analysis/tasks/anchor.h"

typedef struct Variable Variable;
struct Variable {
  FscSlice name;
  const FscPyExpr *type; /* T.int64() or a call that makes a buffer; written at the first use */
  gboolean is_buffer;
  gboolean is_defined; /* by the part that is being written */
  FscLoopRange range;  /* of a loop's variable */
  gint32 number;       /* 0 until it is met; negative for an axis */
  Variable *shadowed;
};

typedef struct {
  FscPyParser *parser;
  FscArena *arena;
  FscForm form;
  GHashTable *names; /* -> the innermost Variable */
  GPtrArray *scope;
  const FscPyStmt *anchor;
  gboolean is_writing; /* not outside the anchor */
  gboolean follows_0_27;
  gboolean infers_regions; /* the anchor has no T.reads, so TVM's parser lists all its buffers */
  gboolean unquotes;       /* a string here is an expression */
  FscAspect aspect;
  gint32 n_variables;
  gint32 n_axes;
} Writer;

static void write_expr(Writer *self, const FscPyExpr *expr);
static void write_statements(Writer *self, const FscPyStmt *owner, const FscPyStmt *first);

static void put(Writer *self, FscSlice word, gint64 number, FscSlice where) {
  FscToken token = {word, number, where, self->aspect};
  if (!self->is_writing)
    return;
  g_array_append_val(self->form.tokens, token);
  guint64 *hash =
      self->aspect == FSC_ASPECT_TENSOR_VALUES ? &self->form.values_hash : &self->form.hash;
  guint64 mixed = *hash ^ (guint64)number;
  for (gsize i = 0; i < word.length; i++)
    mixed = mixed * 31 + (guchar)word.data[i];
  *hash = (mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15;
}

static void put_word(Writer *self, const char *word, FscSlice where) {
  put(self, fsc_slice(word), 0, where);
}

static Variable *find(const Writer *self, FscSlice name) {
  return g_hash_table_lookup(self->names, &name);
}

static Variable *new_variable(Writer *self, FscSlice name) {
  Variable *variable = FSC_NEW(self->arena, Variable, 1);
  variable->name = name;
  variable->shadowed = find(self, name);
  g_hash_table_insert(self->names, &variable->name, variable);
  return variable;
}

static Variable *declare(Writer *self, FscSlice name, const FscPyExpr *type) {
  Variable *variable = new_variable(self, name);
  FscSlice head = fsc_py_head(type);
  variable->type = type;
  variable->is_buffer = head.length >= 6 && memcmp(fsc_slice_end(head) - 5, "uffer", 5) == 0;
  g_ptr_array_add(self->scope, variable);
  return variable;
}

static void close_scope(Writer *self, guint mark) {
  while (self->scope->len > mark) {
    Variable *variable = g_ptr_array_steal_index_fast(self->scope, self->scope->len - 1);
    g_hash_table_insert(self->names, &variable->name, variable->shadowed);
  }
}

static void write_all(Writer *self, const FscPyExpr *first) {
  for (; first; first = first->next)
    write_expr(self, first);
}

/* T.Buffer(shape, dtype, ...) and its kin, of which T.match_buffer has its source first. */
static void write_buffer_type(Writer *self, const FscPyExpr *call) {
  static const char *const symbolic[] = {"strides", "elem_offset", NULL};
  int position = fsc_slice_is(fsc_py_head(call), "match_buffer");
  const FscPyExpr *shape = fsc_py_argument(call, position, "shape");
  const FscPyExpr *dtype = fsc_py_argument(call, position + 1, "dtype");
  if (!shape) {
    write_expr(self, call);
    return;
  }
  gboolean is_list = fsc_py_is_sequence(shape);
  self->unquotes = TRUE;
  put(self, fsc_slice("shape"), is_list ? shape->n_children : 1, shape->text);
  for (const FscPyExpr *dim = is_list ? shape->first : shape; dim; dim = is_list ? dim->next : NULL)
    write_expr(self, dim);
  put(self, dtype ? dtype->word : fsc_slice("float32"), 0, dtype ? dtype->text : call->text);
  for (const FscPyExpr *argument = call->first->next; argument; argument = argument->next) {
    const FscPyExpr *value = argument->kind == FSC_PY_KEYWORD ? argument->first : argument;
    self->unquotes = fsc_slice_is_any(argument->word, symbolic);
    if (value != shape && value != dtype && !(position && argument == call->first->next))
      write_expr(self, argument);
  }
  self->unquotes = FALSE;
  put_word(self, "end", call->text);
}

/* TVM pairs a variable of one anchor with one of another only at some places. Those are buffers'
 * shapes, and up to 0.26 any buffer and the range of an axis; from 0.27, only listed buffers. */
static void check_paired(Writer *self, const Variable *variable, FscSlice where) {
  gboolean up_to_0_26 = variable->is_buffer || self->aspect == FSC_ASPECT_AXIS;
  gboolean always =
      self->aspect == FSC_ASPECT_BUFFER ||
      (variable->is_buffer && (self->aspect == FSC_ASPECT_REGIONS || self->infers_regions));
  if (!self->anchor || variable->is_defined || always || (up_to_0_26 && !self->follows_0_27) ||
      self->form.unpaired.data)
    return;
  self->form.unpaired = where;
  self->form.is_unpaired_since_0_27 = up_to_0_26;
}

static void write_variable(Writer *self, Variable *variable, FscSlice where) {
  gboolean is_new = variable->number == 0;
  if (!self->is_writing)
    return;
  if (is_new)
    variable->number = ++self->n_variables;
  put(self, fsc_slice("variable"), variable->number, where);
  if (!is_new)
    return;
  check_paired(self, variable, where);
  FscAspect aspect = self->aspect;
  gboolean unquotes = self->unquotes;
  self->unquotes = FALSE;
  if (variable->is_buffer) {
    self->aspect = FSC_ASPECT_BUFFER;
    write_buffer_type(self, variable->type);
  } else if (variable->type) {
    put(self, fsc_py_head(variable->type), 0, variable->type->text);
    write_all(self, variable->type->kind == FSC_PY_CALL ? variable->type->first->next : NULL);
  }
  self->aspect = aspect;
  self->unquotes = unquotes;
}

static Variable *define(Writer *self, const FscPyExpr *name, const FscPyExpr *type) {
  Variable *variable = declare(self, name->word, type);
  variable->is_defined = self->is_writing;
  write_variable(self, variable, name->text);
  return variable;
}

/* What nothing declares is a shape variable of the module, as from TypeVar. */
static void write_name(Writer *self, const FscPyExpr *name) {
  static const char *const constants[] = {"True", "False", "None", "metadata", NULL};
  Variable *variable = find(self, name->word);
  if (!variable && fsc_slice_is_any(name->word, constants))
    put(self, name->word, 0, name->text);
  else
    write_variable(self, variable ? variable : new_variable(self, name->word), name->text);
}

/* 8 is T.int32(8), 0.5 is T.float32(0.5), and T.float32(1) is T.float32(1.0). */
static gboolean write_constant(Writer *self, const FscPyExpr *expr) {
  gboolean is_call = expr->kind == FSC_PY_CALL && expr->n_children == 2;
  FscSlice head = is_call ? fsc_py_head(expr) : fsc_slice("");
  gint64 integer = 0;
  if (fsc_py_integer(expr, &integer)) {
    put(self, is_call ? head : fsc_slice("int32"), integer, expr->text);
    return TRUE;
  }
  const FscPyExpr *value = is_call ? expr->last : expr;
  if (fsc_slice_is(head, "bool") && value->kind == FSC_PY_NAME) {
    put(self, value->word, 0, expr->text);
    return TRUE;
  }
  const FscPyExpr *digits = value->kind == FSC_PY_UNARY ? value->first : value;
  if (digits->kind != FSC_PY_NUMBER || (is_call && !memmem(head.data, head.length, "float", 5)))
    return FALSE;
  double real =
      g_ascii_strtod(fsc_arena_strndup(self->arena, value->text.data, value->text.length), NULL);
  memcpy(&integer, &real, sizeof real);
  put(self, is_call ? head : fsc_slice("float32"), integer, expr->text);
  return TRUE;
}

static int compare_keys(gconstpointer a, gconstpointer b) {
  FscSlice left = (*(const FscPyExpr *const *)a)->first->word;
  FscSlice right = (*(const FscPyExpr *const *)b)->first->word;
  int order = memcmp(left.data, right.data, MIN(left.length, right.length));
  return order ? order : (left.length > right.length) - (left.length < right.length);
}

/* Before it compares kernels, TVM sets noalias and global_symbol on each. */
static void write_dict(Writer *self, const FscPyExpr *dict, FscSlice where) {
  static const char *const ignored[] = {"tir.noalias", "tirx.noalias", "global_symbol", NULL};
  g_autoptr(GPtrArray) pairs = g_ptr_array_new();
  for (const FscPyExpr *pair = dict ? dict->first : NULL; pair; pair = pair->next) {
    if (pair->kind != FSC_PY_PAIR || pair->first->kind != FSC_PY_STRING)
      write_expr(self, pair);
    else if (self->aspect != FSC_ASPECT_ATTRIBUTES || !fsc_slice_is_any(pair->first->word, ignored))
      g_ptr_array_add(pairs, (gpointer)pair);
  }
  g_ptr_array_sort(pairs, compare_keys);
  for (guint i = 0; i < pairs->len; i++) {
    const FscPyExpr *pair = pairs->pdata[i];
    put(self, pair->first->word, 1, pair->text);
    write_expr(self, pair->last);
  }
  put_word(self, "end", where);
}

static void write_call(Writer *self, const FscPyExpr *call) {
  const FscPyExpr *callee = call->first;
  const FscPyExpr *argument = callee->next;
  put(self, fsc_py_head(call), call->n_children, call->text);
  if (callee->kind != FSC_PY_NAME && callee->first &&
      (callee->first->kind != FSC_PY_NAME || find(self, callee->first->word)))
    write_expr(self, callee);
  if (argument && fsc_slice_is(fsc_py_head(call), "allocate_const")) {
    FscAspect aspect = self->aspect;
    self->aspect = FSC_ASPECT_TENSOR_VALUES;
    put(self, argument->text, 0, argument->text);
    self->aspect = aspect;
    argument = argument->next;
  }
  write_all(self, argument);
}

static void write_expr(Writer *self, const FscPyExpr *expr) {
  guint mark = self->scope->len;
  if (!expr || !self->is_writing || write_constant(self, expr))
    return;
  if (expr->kind == FSC_PY_NAME) {
    write_name(self, expr);
  } else if (expr->kind == FSC_PY_CALL) {
    write_call(self, expr);
  } else if (expr->kind == FSC_PY_DICT) {
    write_dict(self, expr, expr->text);
  } else if (expr->kind == FSC_PY_STRING && self->unquotes) {
    self->unquotes = FALSE;
    write_expr(self, fsc_py_parse_expression(self->parser, expr->word));
    self->unquotes = TRUE;
  } else if (expr->kind == FSC_PY_PARAMETER) {
    define(self, expr, NULL);
  } else {
    FscPyKind kind = expr->kind == FSC_PY_LIST ? FSC_PY_TUPLE : expr->kind;
    put(self, expr->word, (gint64)expr->n_children << 8 | kind, expr->text);
    if (kind != FSC_PY_ATTRIBUTE || expr->first->kind != FSC_PY_NAME ||
        find(self, expr->first->word))
      write_all(self, expr->first);
    if (kind == FSC_PY_LAMBDA)
      close_scope(self, mark);
  }
}

static void write_range(Writer *self, FscLoopRange range, FscSlice where) {
  gint64 start = 0;
  if (range.start && !(fsc_py_integer(range.start, &start) && start == 0)) {
    put_word(self, "from", where);
    write_expr(self, range.start);
  }
  write_expr(self, range.stop);
}

static const FscPyExpr *first_of(const FscPyExpr *targets) {
  return fsc_py_is_sequence(targets) ? targets->first : targets;
}

static const FscPyExpr *next_of(const FscPyExpr *targets, const FscPyExpr *target) {
  return fsc_py_is_sequence(targets) ? target->next : NULL;
}

static void write_loop(Writer *self, const FscPyStmt *loop) {
  FscSlice head = fsc_py_head(loop->value);
  gboolean is_serial = fsc_slice_is(head, "grid") || fsc_slice_is(head, "range");
  int n_loops = 0;
  for (const FscPyExpr *name = first_of(loop->target); name; name = next_of(loop->target, name)) {
    FscLoopRange range = fsc_loop_range(loop, n_loops++);
    self->aspect = FSC_ASPECT_LOOP;
    put(self, is_serial ? fsc_slice("serial") : head, 0, loop->text);
    write_range(self, range, loop->text);
    for (const FscPyExpr *part = loop->value->first; part; part = part->next)
      if (part->kind == FSC_PY_KEYWORD || part->kind == FSC_PY_STRING)
        write_expr(self, part);
    define(self, name, NULL)->range = range;
  }
  write_statements(self, loop, loop->body);
  while (--n_loops > 0)
    put_word(self, "end", loop->text);
}

/* An anchor is compared without what ties it to its loops. */
static void write_binding(Writer *self, const FscPyStmt *block, const FscPyExpr *value) {
  self->aspect = FSC_ASPECT_BINDING;
  if (block != self->anchor)
    write_expr(self, value);
}

static void write_axes(Writer *self, const FscPyStmt *block, const FscPyStmt *stmt) {
  FscSlice head = fsc_py_head(stmt->value);
  const FscPyExpr *first = fsc_py_argument(stmt->value, 0, "dom");
  const FscPyExpr *bindings = fsc_py_argument(stmt->value, 1, "binding");
  gboolean is_remap = fsc_slice_is(head, "remap") && first && fsc_py_is_sequence(bindings);
  const FscPyExpr *binding = is_remap ? bindings->first : bindings;
  for (gsize i = 0; binding && first && (is_remap ? i < first->word.length : i == 0); i++) {
    const Variable *loop = is_remap ? find(self, binding->word) : NULL;
    FscLoopRange range = {NULL, first};
    if (is_remap)
      range = loop ? loop->range : (FscLoopRange){0};
    else if (fsc_py_is_sequence(first))
      range = (FscLoopRange){first->first, first->last};
    gboolean is_scan = fsc_slice_is(head, "scan");
    self->aspect = FSC_ASPECT_AXIS;
    put(self, fsc_slice("axis"),
        is_scan ? 'C' : g_ascii_toupper(is_remap ? first->word.data[i] : *head.data), stmt->text);
    write_range(self, range, stmt->text);
    write_binding(self, block, binding);
    binding = binding->next;
  }
  /* Axes are counted apart and leave no token, so that one remap equals a line for each axis. */
  for (const FscPyExpr *name = first_of(stmt->target); name; name = next_of(stmt->target, name))
    declare(self, name->word, NULL)->number = self->is_writing ? -++self->n_axes : 0;
}

/* n = T.int64() and B = T.Buffer(...) give a name to something, and are no statements. */
static gboolean only_declares(const FscPyExpr *value) {
  return fsc_py_is(value, FSC_PY_CALL) && value->first->kind == FSC_PY_ATTRIBUTE &&
         (!fsc_py_argument(value, 0, "shape") || fsc_slice_is(fsc_py_head(value), "Buffer"));
}

static gboolean read_declarations(Writer *self, const FscPyStmt *stmt) {
  if (stmt->kind != FSC_PY_STMT_ASSIGN || !stmt->value || !only_declares(first_of(stmt->value)) ||
      !fsc_py_is(first_of(stmt->target), FSC_PY_NAME))
    return FALSE;
  const FscPyExpr *type = first_of(stmt->value);
  for (const FscPyExpr *name = first_of(stmt->target); name && type;
       name = next_of(stmt->target, name), type = next_of(stmt->value, type)) {
    const Variable *known = find(self, name->word);
    if (!known || known->type != type)
      declare(self, name->word, type);
  }
  return TRUE;
}

static void write_targets(Writer *self, const FscPyExpr *target, gboolean may_store) {
  if (fsc_py_is_sequence(target))
    for (const FscPyExpr *item = target->first; item; item = item->next)
      write_targets(self, item, FALSE);
  else if (fsc_py_is(target, FSC_PY_NAME) && !(may_store && find(self, target->word)))
    define(self, target, NULL);
  else
    write_expr(self, target);
}

static void write_assignment(Writer *self, const FscPyStmt *owner, const FscPyStmt *stmt) {
  static const char *const buffers[] = {"alloc_buffer", "sblock_alloc_buffer", "decl_buffer",
                                        "match_buffer", NULL};
  const FscPyExpr *value = stmt->value;
  FscSlice head = fsc_py_head(fsc_py_is(value, FSC_PY_CALL) ? value : NULL);
  if (head.length > 0 && fsc_slice_is(fsc_py_head(value->first->first), "axis")) {
    write_axes(self, owner, stmt);
  } else if (fsc_slice_is_any(head, buffers) && stmt->target->kind == FSC_PY_NAME) {
    const Variable *known = find(self, stmt->target->word);
    if (known && known->type == value) /* it is a parameter's */
      return;
    put(self, head, 0, stmt->text);
    define(self, stmt->target, value);
    write_expr(self,
               fsc_slice_is(head, "match_buffer") ? fsc_py_argument(value, 0, "param") : NULL);
  } else if (!read_declarations(self, stmt)) {
    put(self, stmt->word, 0, stmt->text);
    self->aspect = FSC_ASPECT_COMPUTATION;
    write_expr(self, stmt->annotation);
    write_targets(self, stmt->target, !stmt->annotation);
    write_expr(self, value);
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
  write_expr(self, value);
}

static void write_block(Writer *self, const FscPyStmt *block) {
  if (block == self->anchor) {
    self->is_writing = self->infers_regions = TRUE;
    for (const FscPyStmt *stmt = block->body; stmt; stmt = stmt->next)
      self->infers_regions &= !fsc_slice_is(fsc_py_head(stmt->value), "reads");
  }
  put_word(self, "block", block->text);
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
    put(self, stmt->word, stmt->kind, stmt->text);
    self->aspect = FSC_ASPECT_COMPUTATION;
    write_expr(self, stmt->value);
    write_targets(self, stmt->target, FALSE);
    write_statements(self, stmt, stmt->body);
  }
  if (stmt->has_body)
    close_scope(self, mark);
}

static void write_statements(Writer *self, const FscPyStmt *owner, const FscPyStmt *first) {
  for (const FscPyStmt *stmt = first; stmt; stmt = stmt->next)
    write_statement(self, owner, stmt);
  self->aspect = FSC_ASPECT_STATEMENTS;
  put_word(self, "end", owner->text);
}

/* Gives each handle among the parameters the buffer that the body matches it with. */
static void declare_signature(Writer *self, const FscPyStmt *def, GPtrArray *parameters) {
  for (const FscPyExpr *parameter = def->target->first; parameter; parameter = parameter->next)
    g_ptr_array_add(parameters, declare(self, parameter->word, parameter->first));
  for (const FscPyStmt *stmt = def->body; stmt && !stmt->has_body; stmt = stmt->next) {
    const FscPyExpr *handle = fsc_py_argument(stmt->value, 0, "param");
    guint index = 0;
    if (!read_declarations(self, stmt) && fsc_slice_is(fsc_py_head(stmt->value), "match_buffer") &&
        fsc_py_is(stmt->target, FSC_PY_NAME) && fsc_py_is(handle, FSC_PY_NAME) &&
        g_ptr_array_find(parameters, find(self, handle->word), &index))
      parameters->pdata[index] = declare(self, stmt->target->word, stmt->value);
  }
}

static void write_header(Writer *self, const FscFunction *kernel, const FscPyStmt *def) {
  g_autoptr(GPtrArray) parameters = g_ptr_array_new();
  declare_signature(self, def, parameters);
  const FscTerm *symbol = fsc_attribute(kernel->attributes, "global_symbol");
  self->aspect = FSC_ASPECT_SYMBOL;
  put_word(self,
           symbol && symbol->word ? symbol->word
           : kernel->is_private   ? "main"
                                  : kernel->name,
           def->word);

  self->aspect = FSC_ASPECT_SIGNATURE;
  put(self, fsc_slice("parameters"), parameters->len, def->target->text);
  for (guint i = 0; i < parameters->len; i++)
    write_variable(self, parameters->pdata[i], ((Variable *)parameters->pdata[i])->name);
  write_expr(self, fsc_py_is_name(def->annotation, "None") ? NULL : def->annotation);

  self->aspect = FSC_ASPECT_ATTRIBUTES;
  write_expr(self, fsc_py_argument(def->decorators->first, -1, "s_tir"));
  const FscPyStmt *stmt = def->body;
  while (stmt && !fsc_slice_is(fsc_py_head(stmt->value), "func_attr"))
    stmt = stmt->next;
  write_dict(self, stmt ? fsc_py_argument(stmt->value, 0, NULL) : NULL,
             stmt ? stmt->text : def->word);
}

FscForm fsc_form_new(FscPyParser *parser, const FscFunction *kernel, const FscPyStmt *def,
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

void fsc_form_clear(FscForm *form) {
  g_clear_pointer(&form->tokens, g_array_unref);
}

/* Each list in a form has its length or an end, so neither is a proper prefix of the other. */
guint32 fsc_form_mismatch(const FscForm *a, const FscForm *b, gboolean ignores_values) {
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
