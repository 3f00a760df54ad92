/* The expressions of TE Python: literals, lists, operators and calls. */

#include "ir/te/evaluator.h"

enum {
  MAX_DEPTH = 1500 /* of expressions and calls together */
};

static TeValue evaluate_number(TeEvaluator *self, const FscPyExpr *syntax) {
  gint64 integer = 0;
  double real = 0;
  if (fsc_py_integer(syntax, &integer))
    return te_integer_value(self, integer);
  if (fsc_py_real(syntax, &real))
    return (TeValue){TE_NUMBER, .expr = fsc_te_real(self->program, real, "float64")};
  return (TeValue){TE_UNKNOWN, .text = fsc_intern(self->program->store, syntax->word)};
}

static TeValue evaluate_string(TeEvaluator *self, const FscPyExpr *syntax) {
  if (fsc_py_is_formatted(syntax))
    return (TeValue){TE_UNKNOWN, .text = "a formatted string"};
  g_autoptr(GString) text = g_string_new(NULL);
  fsc_py_decode_string(text, syntax);
  return (TeValue){TE_STRING, .text = fsc_intern_string(self->program->store, text->str)};
}

/* The items of a list or the arguments of a call, with those after a star spread out. */
static void evaluate_items(TeEvaluator *self, const FscPyExpr *first, GArray *items,
                           GArray *keywords) {
  for (const FscPyExpr *item = first; item; item = item->next) {
    gboolean is_keyword = item->kind == FSC_PY_KEYWORD && keywords;
    gboolean is_starred = fsc_py_is_unary(item, "*") || fsc_py_is_unary(item, "**");
    TeValue value = te_evaluate(self, is_keyword || is_starred ? item->first : item);
    TeKeyword keyword = {item->word, value};
    if (is_keyword)
      g_array_append_val(keywords, keyword);
    else if (!is_starred)
      g_array_append_val(items, value);
    else if (value.kind != TE_LIST)
      te_refuse(self, value, "a list");
    else if (te_spend(self, item->text, value.n_items))
      g_array_append_vals(items, value.items, value.n_items);
  }
}

static TeValue evaluate_list(TeEvaluator *self, const FscPyExpr *syntax) {
  g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(TeValue));
  evaluate_items(self, syntax->first, items, NULL);
  return te_copy_list(self, (const TeValue *)(gpointer)items->data, 0, items->len);
}

static guint32 evaluate_bound(TeEvaluator *self, const FscPyExpr *syntax, guint32 length,
                              guint32 fallback) {
  TeValue bound = syntax->kind == FSC_PY_EMPTY ? TE_NOTHING : te_evaluate(self, syntax);
  if (bound.kind == TE_NUMBER && bound.expr->kind == FSC_TE_INTEGER)
    return (guint32)CLAMP(bound.expr->integer + (bound.expr->integer < 0 ? length : 0), 0, length);
  if (bound.kind != TE_NONE)
    te_refuse(self, bound, "an integer");
  return fallback;
}

static TeValue evaluate_subscript(TeEvaluator *self, const FscPyExpr *syntax) {
  TeValue base = te_evaluate(self, syntax->first);
  const FscPyExpr *index = syntax->last;
  if (base.kind == TE_LIST && index->kind == FSC_PY_SLICE && index->n_children == 2) {
    guint32 from = evaluate_bound(self, index->first, base.n_items, 0);
    guint32 to = evaluate_bound(self, index->last, base.n_items, base.n_items);
    te_spend(self, syntax->text, base.n_items);
    return te_copy_list(self, base.items, from, MAX(from, to));
  }
  TeValue key = te_evaluate(self, index);
  if (base.kind == TE_LIST && key.kind == TE_UNKNOWN)
    return key;
  return te_failed(self) ? TE_NOTHING : te_subscript(self, base, key);
}

/* TVM negates by multiplying, so that -(-x) is not x. */
static TeValue evaluate_unary(TeEvaluator *self, const FscPyExpr *syntax) {
  TeValue value = te_evaluate(self, syntax->first);
  TeValue minus_one = te_integer_value(self, -1);
  if (value.kind == TE_UNKNOWN || te_failed(self))
    return value;
  if (fsc_slice_is(syntax->word, "-") || fsc_slice_is(syntax->word, "~"))
    return te_operate(self, syntax->text, *syntax->word.data == '-' ? "*" : "^", value, minus_one);
  if (fsc_slice_is(syntax->word, "+"))
    return value;
  return (TeValue){TE_UNKNOWN, .text = fsc_intern(self->program->store, syntax->word)};
}

static TeValue evaluate_binary(TeEvaluator *self, const FscPyExpr *syntax) {
  static const char *const logical[] = {"and", "or", "is", "is not", "in", "not in", NULL};
  const char *word = fsc_intern(self->program->store, syntax->word);
  TeValue a = te_evaluate(self, syntax->first);
  TeValue b = te_evaluate(self, syntax->last);
  if (fsc_py_is_chained(syntax))
    return (TeValue){TE_UNKNOWN, .text = "a chain of comparisons"};
  if (fsc_slice_is_any(syntax->word, logical)) {
    if (a.kind == TE_EXPR && (*word == 'a' || *word == 'o'))
      fsc_py_fail(self->parser, syntax->word, "TVM takes te.all and te.any for 'and' and 'or'");
    return (TeValue){TE_UNKNOWN, .text = word};
  }
  return te_failed(self) ? TE_NOTHING : te_operate(self, syntax->text, word, a, b);
}

static TeValue evaluate_conditional(TeEvaluator *self, const FscPyExpr *syntax) {
  TeValue condition = te_evaluate(self, syntax->first->next);
  if (condition.kind != TE_NUMBER || condition.expr->kind != FSC_TE_INTEGER)
    return te_refuse(self, condition, "a constant condition, or else te.if_then_else");
  return te_evaluate(self, condition.expr->integer ? syntax->first : syntax->last);
}

/* A call that is not followed may do anything to a schedule that it is given. */
static TeValue call_unknown(TeEvaluator *self, TeValue callee, const TeCall *call) {
  static const char *const harmless[] = {
      "print", "tvm.lower", "tvm.build", "tvm.ir.save_json", "tvm.driver.lower", "tvm.driver.build",
      NULL};
  gboolean is_harmless = fsc_slice_is_any(fsc_slice(callee.text), harmless);
  gboolean makes_ops = strstr(callee.text, "topi.") != NULL;
  guint n_positional = call->positional->len;
  for (guint i = 0; i < n_positional + call->keywords->len; i++) {
    TeValue value = i < n_positional
                        ? te_argument(call, (int)i, NULL)
                        : g_array_index(call->keywords, TeKeyword, i - n_positional).value;
    if ((value.kind == TE_SCHEDULE || value.kind == TE_STAGE) && !is_harmless)
      fsc_py_fail(self->parser, call->where, "'%s' may change the schedule; " FSC_TE_ADVICE,
                  callee.text);
    makes_ops |= value.kind == TE_TENSOR;
  }
  callee.is_name = FALSE;
  callee.where = call->where;
  if (makes_ops && !is_harmless)
    self->lost_op = callee;
  return callee;
}

static TeValue call_value(TeEvaluator *self, TeValue callee, TeCall *call) {
  TeValue result = TE_NOTHING;
  if (callee.kind == TE_FUNCTION)
    return te_call_function(self, callee.function, call);
  if (callee.kind == TE_REDUCER)
    return te_call_reducer(self, call);
  if (callee.kind == TE_TENSOR) {
    result = te_subscript(self, callee, te_arguments(call));
    return te_failed(self) ? TE_NOTHING : te_expr_value(te_to_expr(self, result));
  }
  if (callee.kind != TE_UNKNOWN)
    return te_refuse(self, callee, "a function");
  if (callee.is_name && te_call_api(self, callee.text, call, &result))
    return result;
  if (callee.is_name && self->star_module &&
      te_call_api(self, fsc_arena_printf(self->arena, "%s.%s", self->star_module, callee.text),
                  call, &result))
    return result;
  return call_unknown(self, callee, call);
}

static TeValue call_method(TeEvaluator *self, TeCall *call) {
  TeValue receiver = call->receiver;
  TeValue result = TE_NOTHING;
  if (receiver.kind == TE_SCHEDULE || receiver.kind == TE_STAGE)
    return te_call_primitive(self, call);
  if (receiver.kind == TE_LIST) {
    fsc_py_fail(self->parser, call->where, "the methods of a list are not read; " FSC_TE_ADVICE);
  } else if (receiver.kind == TE_OP && g_str_equal(call->name, "output")) {
    FscTeTensors outputs = receiver.op->outputs;
    result = te_subscript(self, te_list_of(self, TE_TENSOR, outputs.items, outputs.length),
                          te_argument(call, 0, "index"));
  } else if (receiver.kind != TE_UNKNOWN && g_str_equal(call->name, "equal")) {
    result = te_operate(self, call->where, "==", receiver, te_argument(call, 0, "other"));
  } else if (receiver.kind != TE_UNKNOWN && g_str_equal(call->name, "astype")) {
    g_array_prepend_val(call->positional, receiver);
    te_call_api(self, "tvm.tir.generic.cast", call, &result);
  } else {
    result = call_value(self, te_attribute(self, receiver, fsc_slice(call->name)), call);
  }
  return result;
}

static TeValue evaluate_call(TeEvaluator *self, const FscPyExpr *syntax) {
  const FscPyExpr *callee = syntax->first;
  gboolean is_method = callee->kind == FSC_PY_ATTRIBUTE;
  g_autoptr(GArray) positional = g_array_new(FALSE, FALSE, sizeof(TeValue));
  g_autoptr(GArray) keywords = g_array_new(FALSE, FALSE, sizeof(TeKeyword));
  TeCall call = {syntax->text, is_method ? fsc_intern(self->program->store, callee->word) : NULL,
                 te_evaluate(self, is_method ? callee->first : callee), positional, keywords};
  evaluate_items(self, callee->next, positional, keywords);
  if (te_failed(self))
    return TE_NOTHING;
  return is_method ? call_method(self, &call) : call_value(self, call.receiver, &call);
}

static TeValue evaluate_kind(TeEvaluator *self, const FscPyExpr *syntax) {
  switch (syntax->kind) {
  case FSC_PY_NAME:
    return te_variable(self, syntax->word);
  case FSC_PY_NUMBER:
    return evaluate_number(self, syntax);
  case FSC_PY_STRING:
  case FSC_PY_STRINGS:
    return evaluate_string(self, syntax);
  case FSC_PY_ATTRIBUTE:
    return te_attribute(self, te_evaluate(self, syntax->first), syntax->word);
  case FSC_PY_CALL:
    return evaluate_call(self, syntax);
  case FSC_PY_SUBSCRIPT:
    return evaluate_subscript(self, syntax);
  case FSC_PY_TUPLE:
  case FSC_PY_LIST:
    return evaluate_list(self, syntax);
  case FSC_PY_UNARY:
    return evaluate_unary(self, syntax);
  case FSC_PY_BINARY:
    return evaluate_binary(self, syntax);
  case FSC_PY_CONDITIONAL:
    return evaluate_conditional(self, syntax);
  case FSC_PY_LAMBDA:
    return te_function_value(self,
                             (TeFunction){.parameters = syntax->first, .result = syntax->last});
  case FSC_PY_COMPREHENSION:
    fsc_py_fail(self->parser, syntax->text, "a loop is not straight-line code; " FSC_TE_ADVICE);
    return TE_NOTHING;
  default:
    return (TeValue){TE_UNKNOWN, .text = syntax->kind == FSC_PY_DICT ? "a dict" : "a slice"};
  }
}

TeValue te_evaluate(TeEvaluator *self, const FscPyExpr *syntax) {
  if (++self->depth > MAX_DEPTH)
    fsc_py_fail(self->parser, syntax->text, "calls and expressions are nested over %d deep here",
                MAX_DEPTH);
  TeValue value = te_spend(self, syntax->text, 1) ? evaluate_kind(self, syntax) : TE_NOTHING;
  self->depth--;
  if (te_failed(self))
    value = TE_NOTHING;
  value.where = syntax->text;
  return value;
}
