/* Values in TE Python: conversions, operators, attributes and subscripts. */

#include "ir/te/evaluator.h"

gboolean te_spend(TeEvaluator *self, FscSlice where, guint64 steps) {
  if (steps > self->steps_left)
    fsc_py_fail(self->parser, where, "this builds far more than its text shows; " FSC_TE_ADVICE);
  self->steps_left -= MIN(steps, self->steps_left);
  return !te_failed(self);
}

TeValue te_refuse(TeEvaluator *self, TeValue value, const char *wanted) {
  static const char *const nouns[] = {
      [TE_NONE] = "nothing",       [TE_STRING] = "a string",     [TE_NUMBER] = "a number",
      [TE_EXPR] = "an expression", [TE_AXIS] = "an axis",        [TE_TENSOR] = "a tensor",
      [TE_OP] = "an operation",    [TE_LIST] = "a list",         [TE_FUNCTION] = "a function",
      [TE_REDUCER] = "a reducer",  [TE_SCHEDULE] = "a schedule", [TE_STAGE] = "a stage"};
  if (value.kind != TE_UNKNOWN)
    fsc_py_fail(self->parser, value.where, "expected %s, and found %s", wanted, nouns[value.kind]);
  else if (value.is_name && !strchr(value.text, '.'))
    fsc_py_fail(self->parser, value.where, "'%s' is used here but never defined", value.text);
  else
    fsc_py_fail(
        self->parser, value.where,
        "this comes from '%s', which cannot be known without running the program; " FSC_TE_ADVICE,
        value.text);
  return TE_NOTHING;
}

void te_check(TeEvaluator *self, const TeCall *call, const char *fault) {
  if (fault)
    fsc_py_fail(self->parser, call->where, "%s", fault);
}

TeValue te_argument(const TeCall *call, int position, const char *keyword) {
  if (position >= 0 && (guint)position < call->positional->len)
    return g_array_index(call->positional, TeValue, position);
  for (guint i = 0; keyword && i < call->keywords->len; i++)
    if (fsc_slice_is(g_array_index(call->keywords, TeKeyword, i).name, keyword))
      return g_array_index(call->keywords, TeKeyword, i).value;
  return (TeValue){TE_NONE, .where = call->where};
}

TeValue te_arguments(const TeCall *call) {
  return (TeValue){TE_LIST, .where = call->where, .n_items = call->positional->len,
                   .items = (const TeValue *)(gpointer)call->positional->data};
}

static const FscTeExpr *to_load(TeEvaluator *self, TeValue value) {
  const FscTeTensor *tensor = value.tensor;
  if (value.n_items != tensor->shape.length) {
    fsc_py_fail(self->parser, value.where, "'%s' has rank %u, and is read with %u %s", tensor->name,
                tensor->shape.length, value.n_items, value.n_items == 1 ? "index" : "indices");
    return NULL;
  }
  value.kind = TE_LIST;
  FscTeExpr load = {FSC_TE_LOAD, tensor->dtype, te_to_exprs(self, value), .tensor = tensor};
  return fsc_te_expr_new(self->program, load);
}

/* Python's numbers reach TVM in 32 bits, if they fit. */
const FscTeExpr *te_to_expr(TeEvaluator *self, TeValue value) {
  const FscTeExpr *expr = value.expr;
  switch (value.kind) {
  case TE_NUMBER:
    if (expr->kind == FSC_TE_REAL)
      return fsc_te_cast(self->program, expr, "float32");
    return expr->integer == (gint32)expr->integer ? fsc_te_cast(self->program, expr, "int32")
                                                  : expr;
  case TE_EXPR:
    return expr;
  case TE_AXIS:
    return value.axis->variable;
  case TE_TENSOR:
    return to_load(self, value);
  default:
    te_refuse(self, value, "an expression");
    return NULL;
  }
}

const FscTeAxis *te_to_axis(TeEvaluator *self, TeValue value) {
  return value.kind == TE_AXIS ? value.axis : te_refuse(self, value, "an axis").axis;
}

const FscTeTensor *te_to_tensor(TeEvaluator *self, TeValue value) {
  if (value.kind == TE_TENSOR && value.n_items > 0)
    value.kind = TE_EXPR;
  return value.kind == TE_TENSOR ? value.tensor : te_refuse(self, value, "a tensor").tensor;
}

const FscTeOp *te_to_op(TeEvaluator *self, TeValue value) {
  if (value.kind == TE_TENSOR)
    return value.tensor->op;
  return value.kind == TE_OP ? value.op : te_refuse(self, value, "an operation").op;
}

const char *te_to_string(TeEvaluator *self, TeValue value, const char *fallback) {
  if (value.kind == TE_NONE && fallback)
    return fallback;
  return value.kind == TE_STRING ? value.text : te_refuse(self, value, "a string").text;
}

static guint32 count_items(TeValue value) {
  return value.kind == TE_LIST ? value.n_items : value.kind != TE_NONE;
}

/* An item is blamed by the list's place, since its own may be far away. */
static TeValue item_of(TeValue value, guint32 index) {
  TeValue item = value.kind == TE_LIST ? value.items[index] : value;
  if (!item.where.data)
    item.where = value.where;
  return item;
}

FscTeExprs te_to_exprs(TeEvaluator *self, TeValue value) {
  FscTeExprs list = FSC_TE_NEW_LIST(FscTeExprs, self->program, count_items(value));
  for (guint32 i = 0; i < list.length; i++)
    list.items[i] = te_to_expr(self, item_of(value, i));
  return list;
}

FscTeAxes te_to_axes(TeEvaluator *self, TeValue value) {
  FscTeAxes list = FSC_TE_NEW_LIST(FscTeAxes, self->program, count_items(value));
  for (guint32 i = 0; i < list.length; i++)
    list.items[i] = te_to_axis(self, item_of(value, i));
  return list;
}

FscTeTensors te_to_tensors(TeEvaluator *self, TeValue value) {
  FscTeTensors list = FSC_TE_NEW_LIST(FscTeTensors, self->program, count_items(value));
  for (guint32 i = 0; i < list.length; i++)
    list.items[i] = te_to_tensor(self, item_of(value, i));
  return list;
}

GPtrArray *te_to_ops(TeEvaluator *self, TeValue value) {
  GPtrArray *ops = g_ptr_array_new();
  for (guint32 i = 0; i < count_items(value); i++)
    g_ptr_array_add(ops, (gpointer)te_to_op(self, item_of(value, i)));
  if (ops->len == 0)
    te_refuse(self, (TeValue){TE_NONE, .where = value.where}, "an operation");
  return ops;
}

TeValue te_new_list(TeEvaluator *self, guint32 length, TeValue **items) {
  *items = FSC_NEW(self->arena, TeValue, length);
  return (TeValue){TE_LIST, .n_items = length, .items = *items};
}

TeValue te_list_of(TeEvaluator *self, TeValueKind kind, gconstpointer nodes, guint32 length) {
  TeValue *items = NULL;
  TeValue list = te_new_list(self, length, &items);
  for (guint32 i = 0; i < length; i++)
    items[i] = (TeValue){kind, .expr = ((const FscTeExpr *const *)nodes)[i]};
  return list;
}

TeValue te_copy_list(TeEvaluator *self, const TeValue *items, guint32 from, guint32 to) {
  TeValue *copy = NULL;
  TeValue list = te_new_list(self, to - from, &copy);
  for (guint32 i = from; i < to; i++)
    copy[i - from] = items[i];
  return list;
}

static gboolean is_integer(TeValue value) {
  return (value.kind == TE_NUMBER || value.kind == TE_EXPR) && value.expr->kind == FSC_TE_INTEGER;
}

/* The items of `a` and then those of `b`, `times` over. */
static TeValue join(TeEvaluator *self, FscSlice where, TeValue a, TeValue b, gint64 times) {
  guint64 period = (guint64)a.n_items + b.n_items;
  guint64 length = period * (guint64)CLAMP(times, 0, G_MAXINT32);
  if (!te_spend(self, where, length))
    return TE_NOTHING;
  TeValue *items = NULL;
  TeValue list = te_new_list(self, (guint32)length, &items);
  for (guint64 i = 0; i < length; i++)
    items[i] = i % period < a.n_items ? a.items[i % period] : b.items[i % period - a.n_items];
  return list;
}

static TeValue fold(TeEvaluator *self, FscSlice where, const char *word, const FscTeExpr *a,
                    const FscTeExpr *b) {
  if (!fsc_te_is_operator(word))
    fsc_py_fail(self->parser, where, "TE has no operator '%s'", word);
  if (te_failed(self))
    return TE_NOTHING;
  const FscTeExpr *result = fsc_te_operate(self->program, word, a, b);
  if (!result)
    fsc_py_fail(self->parser, where, "this divides by zero");
  return te_expr_value(result);
}

static TeValue operate_on_numbers(TeEvaluator *self, FscSlice where, const char *word, TeValue a,
                                  TeValue b) {
  TeValue result = a;
  if (g_str_equal(word, "**") && is_integer(b) && (guint64)b.expr->integer < 64) {
    result.expr = fsc_te_integer(self->program, 1, "int64");
    for (gint64 i = 0; i < b.expr->integer; i++)
      result.expr = fsc_te_operate(self->program, "*", result.expr, a.expr);
    return result;
  }
  const FscTeExpr *left =
      g_str_equal(word, "/") ? fsc_te_cast(self->program, a.expr, "float64") : a.expr;
  if (g_str_equal(word, "**"))
    return (TeValue){TE_UNKNOWN, .text = "**"};
  result.expr = fold(self, where, word, left, b.expr).expr;
  return result.expr && fsc_te_is_constant(result.expr) ? result
                                                        : (TeValue){TE_UNKNOWN, .text = word};
}

TeValue te_operate(TeEvaluator *self, FscSlice where, const char *word, TeValue a, TeValue b) {
  if (a.kind == TE_UNKNOWN || b.kind == TE_UNKNOWN)
    return a.kind == TE_UNKNOWN ? a : b;
  if (a.kind == TE_NUMBER && b.kind == TE_NUMBER)
    return operate_on_numbers(self, where, word, a, b);
  if (a.kind == TE_LIST && b.kind == TE_LIST && g_str_equal(word, "+"))
    return join(self, where, a, b, 1);
  if (g_str_equal(word, "*") &&
      (a.kind == TE_LIST ? is_integer(b) : b.kind == TE_LIST && is_integer(a)))
    return join(self, where, a.kind == TE_LIST ? a : b, (TeValue){.kind = TE_LIST},
                (a.kind == TE_LIST ? b : a).expr->integer);
  if (a.kind == TE_STRING && b.kind == TE_STRING && g_str_equal(word, "+") &&
      te_spend(self, where, strlen(a.text) + strlen(b.text)))
    return (TeValue){TE_STRING, .text = fsc_arena_printf(self->arena, "%s%s", a.text, b.text)};
  if (a.kind == TE_STRING)
    return (TeValue){TE_UNKNOWN, .text = "a formatted string"};
  const FscTeExpr *left = te_to_expr(self, a);
  return fold(self, where, word, left, te_to_expr(self, b));
}

static gboolean tensor_attribute(TeEvaluator *self, const FscTeTensor *tensor, FscSlice name,
                                 TeValue *result) {
  if (fsc_slice_is(name, "op"))
    *result = (TeValue){TE_OP, .op = tensor->op};
  else if (fsc_slice_is(name, "shape"))
    *result = te_list_of(self, TE_EXPR, tensor->shape.items, tensor->shape.length);
  else if (fsc_slice_is(name, "dtype"))
    *result = (TeValue){TE_STRING, .text = tensor->dtype};
  else if (fsc_slice_is(name, "name"))
    *result = (TeValue){TE_STRING, .text = tensor->name};
  else if (fsc_slice_is(name, "ndim"))
    *result = te_integer_value(self, tensor->shape.length);
  return result->kind != TE_NONE;
}

static gboolean op_attribute(TeEvaluator *self, TeValue base, FscSlice name, TeValue *result) {
  const FscTeOp *op = base.is_current ? base.op : fsc_te_original(self->program->schedule, base.op);
  if (fsc_slice_is(name, "axis") && op->kind == FSC_TE_COMPUTE)
    *result = te_list_of(self, TE_AXIS, op->axes.items, op->axes.length);
  else if (fsc_slice_is(name, "reduce_axis") && op->kind == FSC_TE_COMPUTE)
    *result = te_list_of(self, TE_AXIS, op->reduce_axes.items, op->reduce_axes.length);
  else if (fsc_slice_is(name, "scan_axis") && op->kind == FSC_TE_SCAN)
    *result = (TeValue){TE_AXIS, .axis = op->axes.items[0]};
  else if (fsc_slice_is(name, "input_tensors"))
    *result = te_list_of(self, TE_TENSOR, op->reads.items, op->reads.length);
  else if (fsc_slice_is(name, "name"))
    *result = (TeValue){TE_STRING, .text = op->name};
  return result->kind != TE_NONE;
}

static gboolean stage_attribute(TeEvaluator *self, const FscTeStage *stage, FscSlice name,
                                TeValue *result) {
  if (stage && stage->op && fsc_slice_is(name, "op")) {
    *result = (TeValue){TE_OP, .is_current = TRUE, .op = stage->op};
  } else if (stage && fsc_slice_is(name, "leaf_iter_vars")) {
    TeValue *items = NULL;
    *result = te_new_list(self, stage->loops->len, &items);
    for (guint i = 0; i < stage->loops->len; i++)
      items[i] = (TeValue){TE_AXIS, .axis = fsc_te_loop(stage, i)->axis};
  }
  return result->kind != TE_NONE;
}

TeValue te_attribute(TeEvaluator *self, TeValue base, FscSlice name) {
  TeValue result = TE_NOTHING;
  if (base.kind == TE_UNKNOWN) {
    if (base.is_name && te_spend(self, name, strlen(base.text) / 16))
      base.text = fsc_arena_printf(self->arena, "%s.%.*s", base.text, FSC_SLICE_ARGS(name));
    return base;
  }
  if ((base.kind == TE_TENSOR && tensor_attribute(self, base.tensor, name, &result)) ||
      (base.kind == TE_OP && op_attribute(self, base, name, &result)) ||
      (base.kind == TE_STAGE && stage_attribute(self, te_to_stage(self, base), name, &result)))
    return result;
  if (base.kind == TE_AXIS && fsc_slice_is(name, "var"))
    return te_expr_value(base.axis->variable);
  if (base.kind == TE_EXPR && fsc_slice_is(name, "dtype"))
    return (TeValue){TE_STRING, .text = base.expr->dtype};
  if (is_integer(base) && fsc_slice_is(name, "value"))
    return te_integer_value(self, base.expr->integer);
  return (TeValue){TE_UNKNOWN,
                   .text = fsc_arena_printf(self->arena, ".%.*s", FSC_SLICE_ARGS(name))};
}

/* Each index becomes an expression at once, so that a tensor's value is never nested. */
static TeValue index_tensor(TeEvaluator *self, TeValue base, TeValue index) {
  FscTeExprs indices = te_to_exprs(self, index);
  TeValue all =
      join(self, index.where, base, te_list_of(self, TE_EXPR, indices.items, indices.length), 1);
  base.n_items = all.n_items;
  base.items = all.items;
  return base;
}

TeValue te_subscript(TeEvaluator *self, TeValue base, TeValue index) {
  if (base.kind == TE_UNKNOWN)
    return base;
  if (base.kind == TE_TENSOR)
    return index_tensor(self, base, index);
  if (base.kind == TE_SCHEDULE)
    return te_find_stage(self, base, index);
  if (base.kind != TE_LIST)
    return te_refuse(self, base, "a tensor, a schedule or a list");
  if (!is_integer(index))
    return te_refuse(self, index, "an integer");
  gint64 position = index.expr->integer + (index.expr->integer < 0 ? base.n_items : 0);
  if (position >= 0 && position < base.n_items)
    return base.items[position];
  fsc_py_fail(self->parser, index.where, "this is out of range: the length is %u", base.n_items);
  return TE_NOTHING;
}
