/* The tokens of a kernel's variables, buffers and expressions. */

#include "analysis/tasks/form-writer.h"
#include "ir/lines.h"

typedef FscFormWriter Writer;
typedef FscFormVariable Variable;

void fsc_form_put(Writer *self, FscSlice word, gint64 number, FscSlice where) {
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

void fsc_form_put_word(Writer *self, const char *word, FscSlice where) {
  fsc_form_put(self, fsc_slice(word), 0, where);
}

Variable *fsc_form_find(const Writer *self, FscSlice name) {
  return g_hash_table_lookup(self->names, &name);
}

static Variable *new_variable(Writer *self, FscSlice name) {
  Variable *variable = FSC_NEW(self->arena, Variable, 1);
  variable->name = name;
  variable->shadowed = fsc_form_find(self, name);
  g_hash_table_insert(self->names, &variable->name, variable);
  return variable;
}

/* T.Buffer, T.match_buffer, T.alloc_buffer and so on. */
static gboolean makes_buffer(FscSlice head) {
  return fsc_ends_with(head, "Buffer") || fsc_ends_with(head, "buffer");
}

Variable *fsc_form_declare(Writer *self, FscSlice name, const FscPyExpr *type) {
  Variable *variable = new_variable(self, name);
  variable->type = type;
  variable->is_buffer = makes_buffer(fsc_py_head(type));
  g_ptr_array_add(self->scope, variable);
  return variable;
}

void fsc_form_close_scope(Writer *self, guint mark) {
  while (self->scope->len > mark) {
    Variable *variable = g_ptr_array_steal_index_fast(self->scope, self->scope->len - 1);
    g_hash_table_insert(self->names, &variable->name, variable->shadowed);
  }
}

static void write_all(Writer *self, const FscPyExpr *first) {
  for (; first; first = first->next)
    fsc_form_write_expr(self, first);
}

/* T.Buffer(shape, dtype, ...) and its kin, of which T.match_buffer has its source first. */
static void write_buffer_type(Writer *self, const FscPyExpr *call) {
  static const char *const symbolic[] = {"strides", "elem_offset", NULL};
  int position = fsc_slice_is(fsc_py_head(call), "match_buffer");
  const FscPyExpr *shape = fsc_py_argument(call, position, "shape");
  const FscPyExpr *dtype = fsc_py_argument(call, position + 1, "dtype");
  if (!shape) {
    fsc_form_write_expr(self, call);
    return;
  }

  self->unquotes = TRUE;
  fsc_form_put(self, fsc_slice("shape"), fsc_py_is_sequence(shape) ? shape->n_children : 1,
               shape->text);
  for (const FscPyExpr *dim = fsc_py_first_item(shape); dim; dim = fsc_py_next_item(shape, dim))
    fsc_form_write_expr(self, dim);
  fsc_form_put(self, dtype ? dtype->word : fsc_slice("float32"), 0,
               dtype ? dtype->text : call->text);
  for (const FscPyExpr *argument = call->first->next; argument; argument = argument->next) {
    const FscPyExpr *value = argument->kind == FSC_PY_KEYWORD ? argument->first : argument;
    self->unquotes = fsc_slice_is_any(argument->word, symbolic);
    if (value != shape && value != dtype && !(position && argument == call->first->next))
      fsc_form_write_expr(self, argument);
  }
  self->unquotes = FALSE;
  fsc_form_put_word(self, "end", call->text);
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

void fsc_form_write_variable(Writer *self, Variable *variable, FscSlice where) {
  gboolean is_new = variable->number == 0;
  if (!self->is_writing)
    return;
  if (is_new)
    variable->number = ++self->n_variables;
  fsc_form_put(self, fsc_slice("variable"), variable->number, where);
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
    fsc_form_put(self, fsc_py_head(variable->type), 0, variable->type->text);
    write_all(self, variable->type->kind == FSC_PY_CALL ? variable->type->first->next : NULL);
  }
  self->aspect = aspect;
  self->unquotes = unquotes;
}

Variable *fsc_form_define(Writer *self, const FscPyExpr *name, const FscPyExpr *type) {
  Variable *variable = fsc_form_declare(self, name->word, type);
  variable->is_defined = self->is_writing;
  fsc_form_write_variable(self, variable, name->text);
  return variable;
}

/* What nothing declares is a shape variable of the module, as from TypeVar. */
static void write_name(Writer *self, const FscPyExpr *name) {
  static const char *const constants[] = {"True", "False", "None", "metadata", NULL};
  Variable *variable = fsc_form_find(self, name->word);
  if (!variable && fsc_slice_is_any(name->word, constants))
    fsc_form_put(self, name->word, 0, name->text);
  else
    fsc_form_write_variable(self, variable ? variable : new_variable(self, name->word), name->text);
}

/* 8 is T.int32(8), 0.5 is T.float32(0.5), and T.float32(1) is T.float32(1.0). */
static gboolean write_constant(Writer *self, const FscPyExpr *expr) {
  gboolean is_call = expr->kind == FSC_PY_CALL && expr->n_children == 2;
  FscSlice head = is_call ? fsc_py_head(expr) : fsc_slice("");
  gint64 integer = 0;
  if (fsc_py_integer(expr, &integer)) {
    fsc_form_put(self, is_call ? head : fsc_slice("int32"), integer, expr->text);
    return TRUE;
  }
  const FscPyExpr *value = is_call ? expr->last : expr;
  if (fsc_slice_is(head, "bool") && value->kind == FSC_PY_NAME) {
    fsc_form_put(self, value->word, 0, expr->text);
    return TRUE;
  }
  const FscPyExpr *digits = value->kind == FSC_PY_UNARY ? value->first : value;
  if (digits->kind != FSC_PY_NUMBER || (is_call && !fsc_find(head, "float")))
    return FALSE;
  double real =
      g_ascii_strtod(fsc_arena_strndup(self->arena, value->text.data, value->text.length), NULL);
  memcpy(&integer, &real, sizeof real);
  fsc_form_put(self, is_call ? head : fsc_slice("float32"), integer, expr->text);
  return TRUE;
}

static int compare_keys(gconstpointer a, gconstpointer b) {
  FscSlice left = (*(const FscPyExpr *const *)a)->first->word;
  FscSlice right = (*(const FscPyExpr *const *)b)->first->word;
  int order = memcmp(left.data, right.data, MIN(left.length, right.length));
  return order ? order : (left.length > right.length) - (left.length < right.length);
}

/* Before it compares kernels, TVM sets noalias and global_symbol on each. */
void fsc_form_write_dict(Writer *self, const FscPyExpr *dict, FscSlice where) {
  static const char *const ignored[] = {"tir.noalias", "tirx.noalias", "global_symbol", NULL};
  g_autoptr(GPtrArray) pairs = g_ptr_array_new();
  for (const FscPyExpr *pair = dict ? dict->first : NULL; pair; pair = pair->next) {
    if (pair->kind != FSC_PY_PAIR || pair->first->kind != FSC_PY_STRING)
      fsc_form_write_expr(self, pair);
    else if (self->aspect != FSC_ASPECT_ATTRIBUTES || !fsc_slice_is_any(pair->first->word, ignored))
      g_ptr_array_add(pairs, (gpointer)pair);
  }
  g_ptr_array_sort(pairs, compare_keys);
  for (guint i = 0; i < pairs->len; i++) {
    const FscPyExpr *pair = pairs->pdata[i];
    fsc_form_put(self, pair->first->word, 1, pair->text);
    fsc_form_write_expr(self, pair->last);
  }
  fsc_form_put_word(self, "end", where);
}

static void write_call(Writer *self, const FscPyExpr *call) {
  const FscPyExpr *callee = call->first;
  const FscPyExpr *argument = callee->next;
  fsc_form_put(self, fsc_py_head(call), call->n_children, call->text);
  if (callee->kind != FSC_PY_NAME && callee->first &&
      (callee->first->kind != FSC_PY_NAME || fsc_form_find(self, callee->first->word)))
    fsc_form_write_expr(self, callee);
  if (argument && fsc_slice_is(fsc_py_head(call), "allocate_const")) {
    FscAspect aspect = self->aspect;
    self->aspect = FSC_ASPECT_TENSOR_VALUES;
    fsc_form_put(self, argument->text, 0, argument->text);
    self->aspect = aspect;
    argument = argument->next;
  }
  write_all(self, argument);
}

void fsc_form_write_expr(Writer *self, const FscPyExpr *expr) {
  guint mark = self->scope->len;
  if (!expr || !self->is_writing || write_constant(self, expr))
    return;
  if (expr->kind == FSC_PY_NAME) {
    write_name(self, expr);
  } else if (expr->kind == FSC_PY_CALL) {
    write_call(self, expr);
  } else if (expr->kind == FSC_PY_DICT) {
    fsc_form_write_dict(self, expr, expr->text);
  } else if (expr->kind == FSC_PY_STRING && self->unquotes) {
    self->unquotes = FALSE;
    fsc_form_write_expr(self, fsc_py_parse_expression(self->parser, expr->word));
    self->unquotes = TRUE;
  } else if (expr->kind == FSC_PY_PARAMETER) {
    fsc_form_define(self, expr, NULL);
  } else {
    FscPyKind kind = expr->kind == FSC_PY_LIST ? FSC_PY_TUPLE : expr->kind;
    fsc_form_put(self, expr->word, (gint64)expr->n_children << 8 | kind, expr->text);
    if (kind != FSC_PY_ATTRIBUTE || expr->first->kind != FSC_PY_NAME ||
        fsc_form_find(self, expr->first->word))
      write_all(self, expr->first);
    if (kind == FSC_PY_LAMBDA)
      fsc_form_close_scope(self, mark);
  }
}
