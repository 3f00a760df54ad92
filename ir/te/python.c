/* Reads straight-line TE Python: imports, assignments, calls, lambdas, and defs made of those. */

#include "ir/te/evaluator.h"
#include "ir/te/read.h"

enum {
  MAX_DEPTH = 1500, /* of expressions and calls together */
  FREE_STEPS = 1000000,
  STEPS_PER_BYTE = 4,
};

/* The scope of one call. The module's is NULL. */
struct TeFrame {
  const TeFrame *outer;
};

typedef struct {
  const TeFrame *frame;
  const char *name; /* interned */
  TeValue value;
} Variable;

static const TeValue nothing = {.kind = TE_NONE};

static TeValue evaluate(TeEvaluator *self, const FscPyExpr *syntax);

static guint hash_variable(gconstpointer data) {
  const Variable *variable = data;
  return g_direct_hash(variable->frame) * 31 + g_direct_hash(variable->name);
}

static gboolean same_variable(gconstpointer a, gconstpointer b) {
  const Variable *left = a, *right = b;
  return left->frame == right->frame && left->name == right->name;
}

static void set_variable(TeEvaluator *self, FscSlice name, TeValue value) {
  Variable variable = {self->frame, fsc_intern(self->program->store, name), value};
  g_hash_table_add(self->variables, fsc_arena_copy(self->arena, &variable, sizeof variable));
}

static TeValue module_value(const char *path) {
  return (TeValue){TE_UNKNOWN, .is_name = TRUE, .text = path};
}

static TeValue evaluate_name(TeEvaluator *self, FscSlice name) {
  Variable key = {self->frame, fsc_intern(self->program->store, name), nothing};
  for (;; key.frame = key.frame->outer) {
    const Variable *variable = g_hash_table_lookup(self->variables, &key);
    if (variable)
      return variable->value;
    if (!key.frame)
      return module_value(key.name);
  }
}

static TeValue evaluate_number(TeEvaluator *self, const FscPyExpr *syntax) {
  gint64 integer = 0;
  if (fsc_py_integer(syntax, &integer))
    return (TeValue){TE_NUMBER, .expr = fsc_te_integer(self->program, integer, "int64")};
  g_autoptr(GString) digits = g_string_new_len(syntax->word.data, (gssize)syntax->word.length);
  g_string_replace(digits, "_", "", 0);
  double real = g_ascii_strtod(digits->str, NULL);
  return (TeValue){TE_NUMBER, .expr = fsc_te_real(self->program, real, "float64")};
}

static TeValue evaluate_string(TeEvaluator *self, const FscPyExpr *syntax) {
  for (const char *prefix = syntax->text.data; g_ascii_isalpha(*prefix); prefix++)
    if (g_ascii_tolower(*prefix) == 'f')
      return (TeValue){TE_UNKNOWN, .text = "a formatted string"};
  g_autoptr(GString) text = g_string_new(NULL);
  fsc_py_decode_string(text, syntax);
  return (TeValue){TE_STRING, .text = fsc_intern_string(self->program->store, text->str)};
}

static gboolean is_starred(const FscPyExpr *syntax) {
  return syntax->kind == FSC_PY_UNARY && *syntax->word.data == '*';
}

/* The items of a list or the arguments of a call, with those after a star spread out. */
static void evaluate_items(TeEvaluator *self, const FscPyExpr *first, GArray *items,
                           GArray *keywords) {
  for (const FscPyExpr *item = first; item; item = item->next) {
    gboolean is_keyword = item->kind == FSC_PY_KEYWORD && keywords;
    TeValue value = evaluate(self, is_keyword || is_starred(item) ? item->first : item);
    TeKeyword keyword = {item->word, value};
    if (is_keyword)
      g_array_append_val(keywords, keyword);
    else if (!is_starred(item))
      g_array_append_val(items, value);
    else if (value.kind != TE_LIST)
      te_refuse(self, value, "a list");
    else if (te_spend(self, item->text, value.n_items))
      g_array_append_vals(items, value.items, value.n_items);
  }
}

static TeValue copy_list(TeEvaluator *self, const TeValue *items, guint32 from, guint32 to) {
  TeValue *copy = NULL;
  TeValue list = te_new_list(self, to - from, &copy);
  for (guint32 i = from; i < to; i++)
    copy[i - from] = items[i];
  return list;
}

static TeValue evaluate_list(TeEvaluator *self, const FscPyExpr *syntax) {
  g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(TeValue));
  evaluate_items(self, syntax->first, items, NULL);
  return copy_list(self, (const TeValue *)(gpointer)items->data, 0, items->len);
}

static guint32 evaluate_bound(TeEvaluator *self, const FscPyExpr *syntax, guint32 length,
                              guint32 fallback) {
  TeValue bound = syntax->kind == FSC_PY_EMPTY ? nothing : evaluate(self, syntax);
  if (bound.kind == TE_NUMBER && bound.expr->kind == FSC_TE_INTEGER)
    return (guint32)CLAMP(bound.expr->integer + (bound.expr->integer < 0 ? length : 0), 0, length);
  if (bound.kind != TE_NONE)
    te_refuse(self, bound, "an integer");
  return fallback;
}

static TeValue evaluate_subscript(TeEvaluator *self, const FscPyExpr *syntax) {
  TeValue base = evaluate(self, syntax->first);
  const FscPyExpr *index = syntax->last;
  if (base.kind == TE_LIST && index->kind == FSC_PY_SLICE && index->n_children == 2) {
    guint32 from = evaluate_bound(self, index->first, base.n_items, 0);
    guint32 to = evaluate_bound(self, index->last, base.n_items, base.n_items);
    te_spend(self, syntax->text, base.n_items);
    return copy_list(self, base.items, from, MAX(from, to));
  }
  TeValue key = evaluate(self, index);
  if (base.kind == TE_LIST && key.kind == TE_UNKNOWN)
    return key;
  return te_failed(self) ? nothing : te_subscript(self, base, key);
}

/* TVM negates by multiplying, so that -(-x) is not x. */
static TeValue evaluate_unary(TeEvaluator *self, const FscPyExpr *syntax) {
  TeValue value = evaluate(self, syntax->first);
  TeValue minus_one = {TE_NUMBER, .expr = fsc_te_integer(self->program, -1, "int64")};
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
  TeValue a = evaluate(self, syntax->first);
  TeValue b = evaluate(self, syntax->last);
  if (fsc_slice_is_any(syntax->word, logical)) {
    if (a.kind == TE_EXPR && (*word == 'a' || *word == 'o'))
      fsc_py_fail(self->parser, syntax->word, "TVM takes te.all and te.any for 'and' and 'or'");
    return (TeValue){TE_UNKNOWN, .text = word};
  }
  return te_failed(self) ? nothing : te_operate(self, syntax->text, word, a, b);
}

static TeValue evaluate_conditional(TeEvaluator *self, const FscPyExpr *syntax) {
  TeValue condition = evaluate(self, syntax->first->next);
  if (condition.kind != TE_NUMBER || condition.expr->kind != FSC_TE_INTEGER)
    return te_refuse(self, condition, "a constant condition, or else te.if_then_else");
  return evaluate(self, condition.expr->integer ? syntax->first : syntax->last);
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
  TeValue result = nothing;
  if (callee.kind == TE_FUNCTION)
    return te_call_function(self, callee.function, call);
  if (callee.kind == TE_REDUCER)
    return te_call_reducer(self, call);
  if (callee.kind == TE_TENSOR) {
    result = te_subscript(self, callee, te_arguments(call));
    return te_failed(self) ? nothing : te_expr_value(te_to_expr(self, result));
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
  TeValue result = nothing;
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
                 evaluate(self, is_method ? callee->first : callee), positional, keywords};
  evaluate_items(self, callee->next, positional, keywords);
  if (te_failed(self))
    return nothing;
  return is_method ? call_method(self, &call) : call_value(self, call.receiver, &call);
}

static TeValue function_value(TeEvaluator *self, TeFunction function) {
  function.frame = self->frame;
  TeValue *defaults = FSC_NEW(self->arena, TeValue, function.parameters->n_children);
  function.defaults = defaults;
  for (const FscPyExpr *parameter = function.parameters->first; parameter;
       parameter = parameter->next, defaults++)
    if (parameter->last->kind != FSC_PY_EMPTY)
      *defaults = evaluate(self, parameter->last);
  return (TeValue){TE_FUNCTION,
                   .function = fsc_arena_copy(self->arena, &function, sizeof function)};
}

static TeValue evaluate_kind(TeEvaluator *self, const FscPyExpr *syntax) {
  switch (syntax->kind) {
  case FSC_PY_NAME:
    return evaluate_name(self, syntax->word);
  case FSC_PY_NUMBER:
    return evaluate_number(self, syntax);
  case FSC_PY_STRING:
  case FSC_PY_STRINGS:
    return evaluate_string(self, syntax);
  case FSC_PY_ATTRIBUTE:
    return te_attribute(self, evaluate(self, syntax->first), syntax->word);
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
    return function_value(self, (TeFunction){.parameters = syntax->first, .result = syntax->last});
  case FSC_PY_COMPREHENSION:
    fsc_py_fail(self->parser, syntax->text, "a loop is not straight-line code; " FSC_TE_ADVICE);
    return nothing;
  default:
    return (TeValue){TE_UNKNOWN, .text = syntax->kind == FSC_PY_DICT ? "a dict" : "a slice"};
  }
}

/* After an error every value is none, so no caller meets one that is half made. */
static TeValue evaluate(TeEvaluator *self, const FscPyExpr *syntax) {
  if (++self->depth > MAX_DEPTH)
    fsc_py_fail(self->parser, syntax->text, "calls and expressions are nested over %d deep here",
                MAX_DEPTH);
  TeValue value = te_spend(self, syntax->text, 1) ? evaluate_kind(self, syntax) : nothing;
  self->depth--;
  if (te_failed(self))
    value = nothing;
  value.where = syntax->text;
  return value;
}

static void assign(TeEvaluator *self, const FscPyExpr *target, TeValue value);

static void unpack(TeEvaluator *self, const FscPyExpr *targets, TeValue list) {
  guint32 n_plain = 0;
  for (const FscPyExpr *target = targets->first; target; target = target->next)
    n_plain += !is_starred(target);
  gboolean has_star = n_plain + 1 == targets->n_children;
  if (list.kind != TE_LIST && list.kind != TE_UNKNOWN)
    te_refuse(self, list, "a list");
  else if (list.kind == TE_LIST &&
           (has_star ? list.n_items < n_plain : list.n_items != targets->n_children))
    fsc_py_fail(self->parser, targets->text, "there are %u names here for %u values", n_plain,
                list.n_items);

  guint32 next = 0;
  for (const FscPyExpr *target = targets->first; target && !te_failed(self);
       target = target->next) {
    guint32 from = next;
    gboolean is_rest = has_star && is_starred(target);
    next += is_rest ? list.n_items - n_plain : 1;
    assign(self, is_rest ? target->first : target,
           list.kind == TE_UNKNOWN ? list
           : is_rest               ? copy_list(self, list.items, from, next)
                                   : list.items[from]);
  }
}

static void assign(TeEvaluator *self, const FscPyExpr *target, TeValue value) {
  if (target->kind == FSC_PY_NAME)
    set_variable(self, target->word, value);
  else if (fsc_py_is_sequence(target))
    unpack(self, target, value);
  else if (!target->first || evaluate(self, target->first).kind != TE_UNKNOWN)
    fsc_py_fail(self->parser, target->text, "only names can be assigned to; " FSC_TE_ADVICE);
}

/* `import a.b`, `import a.b as c` and `from a import b, c as d`. */
static void read_import(TeEvaluator *self, FscSlice text) {
  g_autofree char *line = g_strndup(text.data, text.length);
  for (char *comment = line; (comment = strchr(comment, '#'));)
    memset(comment, ' ', strcspn(comment, "\n"));
  g_auto(GStrv) pieces = g_strsplit_set(line, " \t\r\n\\(),", -1);
  g_autoptr(GPtrArray) list = g_ptr_array_new();
  for (char **piece = pieces; *piece; piece++)
    if (**piece)
      g_ptr_array_add(list, *piece);
  char **words = (char **)list->pdata;
  gboolean has_from = g_str_equal(words[0], "from");
  for (guint i = has_from ? 3 : 1; i < list->len; i++) {
    const char *path = has_from ? fsc_arena_printf(self->arena, "%s.%s", words[1], words[i])
                                : fsc_intern_string(self->program->store, words[i]);
    gboolean has_alias = i + 2 < list->len && g_str_equal(words[i + 1], "as");
    i += has_alias ? 2 : 0;
    if (*words[i] == '*' && g_str_has_prefix(path, "tvm.t"))
      self->star_module = fsc_intern_string(self->program->store, words[1]);
    else if (has_from || has_alias)
      set_variable(self, fsc_slice(words[i]), module_value(path));
  }
}

static gboolean may_hold_function(TeValue value) {
  for (guint32 i = 0; value.kind == TE_LIST && i < value.n_items; i++)
    if (value.items[i].kind == TE_FUNCTION || value.items[i].kind == TE_LIST)
      return TRUE;
  return value.kind == TE_FUNCTION;
}

static void read_assignment(TeEvaluator *self, const FscPyStmt *stmt) {
  TeValue value = evaluate(self, stmt->value);
  self->keeps_syntax |= !self->frame && may_hold_function(value);
  if (stmt->word.length > 1) {
    TeValue old = evaluate(self, stmt->target);
    FscSlice word = {stmt->word.data, stmt->word.length - 1};
    value = te_operate(self, stmt->text, fsc_intern(self->program->store, word), old, value);
  }
  assign(self, stmt->target, value);
}

static void read_statement(TeEvaluator *self, const FscPyStmt *stmt) {
  if (stmt->kind == FSC_PY_STMT_IMPORT) {
    read_import(self, stmt->text);
  } else if (stmt->kind == FSC_PY_STMT_EXPR) {
    evaluate(self, stmt->value);
  } else if (stmt->kind == FSC_PY_STMT_ASSIGN) {
    if (stmt->value)
      read_assignment(self, stmt);
  } else if (stmt->kind == FSC_PY_STMT_DEF) {
    self->keeps_syntax = TRUE;
    set_variable(self, stmt->word,
                 stmt->decorators && stmt->decorators->first
                     ? (TeValue){TE_UNKNOWN, .text = "a decorator"}
                     : function_value(self, (TeFunction){stmt->target, .body = stmt->body}));
  } else if (stmt->kind != FSC_PY_STMT_ASSERT && !fsc_slice_is(stmt->text, "pass")) {
    fsc_py_fail(self->parser, stmt->text, "this is not straight-line code; " FSC_TE_ADVICE);
  }
}

static TeValue parameter_value(TeEvaluator *self, const TeCall *call, const FscPyExpr *parameter,
                               guint32 position, TeValue fallback) {
  const char *name = fsc_intern(self->program->store, parameter->word);
  TeValue value = te_argument(call, (int)position, name);
  if (value.kind != TE_NONE || value.where.data != call->where.data)
    return value;
  if (parameter->last->kind != FSC_PY_EMPTY)
    return fallback;
  fsc_py_fail(self->parser, call->where, "the parameter '%s' gets no value", name);
  return nothing;
}

static void bind_parameters(TeEvaluator *self, const TeFunction *function, const TeCall *call) {
  const TeValue *fallback = function->defaults;
  TeValue given = te_arguments(call);
  guint32 n_taken = 0;
  for (const FscPyExpr *parameter = function->parameters->first; parameter;
       parameter = parameter->next, fallback++) {
    FscSlice name = parameter->word;
    if (*name.data != '*') {
      set_variable(self, name, parameter_value(self, call, parameter, n_taken++, *fallback));
      continue;
    }
    set_variable(self, (FscSlice){name.data + 1, name.length - 1},
                 copy_list(self, given.items, MIN(n_taken, given.n_items), given.n_items));
    n_taken = MAX(n_taken, given.n_items);
  }
  if (n_taken < given.n_items)
    fsc_py_fail(self->parser, call->where, "the function takes %u arguments, and is given %u",
                n_taken, given.n_items);
}

TeValue te_call_function(TeEvaluator *self, const TeFunction *function, const TeCall *call) {
  const TeFrame *caller = self->frame;
  TeFrame frame = {function->frame};
  self->frame = fsc_arena_copy(self->arena, &frame, sizeof frame);
  bind_parameters(self, function, call);
  const FscPyStmt *stmt = function->body;
  for (; stmt && stmt->kind != FSC_PY_STMT_RETURN && te_spend(self, stmt->text, 1);
       stmt = stmt->next)
    read_statement(self, stmt);
  const FscPyExpr *result = stmt ? stmt->value : function->result;
  TeValue value = result ? evaluate(self, result) : (TeValue){TE_NONE, .where = call->where};
  self->frame = caller;
  return value;
}

static gboolean is_main_guard(const FscPyStmt *stmt) {
  const FscPyExpr *test = stmt->value;
  return stmt->kind == FSC_PY_STMT_IF && test->kind == FSC_PY_BINARY &&
         fsc_slice_is(test->word, "==") && fsc_py_is_name(test->first, "__name__") &&
         fsc_slice_is(test->last->word, "__main__");
}

static void read_block(TeEvaluator *self, FscPyBlock *block) {
  for (FscPyStmt *stmt; (stmt = fsc_py_next(self->parser, block));) {
    if (is_main_guard(stmt)) {
      FscPyBlock body = fsc_py_open_block(self->parser, block, stmt);
      read_block(self, &body);
      continue;
    }
    if (stmt->kind == FSC_PY_STMT_DEF) {
      FscPyBlock body = fsc_py_open_block(self->parser, block, stmt);
      stmt->body = fsc_py_parse_block(self->parser, &body);
    }
    read_statement(self, stmt);
    if (!self->keeps_syntax)
      fsc_py_discard_nodes(self->parser);
  }
}

static void add_unread_roots(FscTeProgram *program, const GPtrArray *ops) {
  g_autofree gboolean *is_read = g_new0(gboolean, program->n_ops);
  for (guint i = 0; i < ops->len; i++) {
    const FscTeOp *op = ops->pdata[i];
    for (guint32 k = 0; k < op->reads.length; k++)
      is_read[op->reads.items[k]->op->id] = TRUE;
  }
  for (guint i = 0; i < ops->len; i++) {
    const FscTeOp *op = ops->pdata[i];
    if (!is_read[op->id] && op->kind != FSC_TE_PLACEHOLDER)
      g_ptr_array_add(program->roots, (gpointer)op);
  }
  program->remark = "there is no te.create_schedule, so the roots are all that nothing reads";
}

/* A snippet may leave out its imports. */
static void set_builtins(TeEvaluator *self) {
  set_variable(self, fsc_slice("te"), module_value("tvm.te"));
  set_variable(self, fsc_slice("tir"), module_value("tvm.tir"));
  set_variable(self, fsc_slice("None"), nothing);
  for (int truth = 0; truth < 2; truth++)
    set_variable(self, fsc_slice(truth ? "True" : "False"),
                 (TeValue){TE_NUMBER, .expr = fsc_te_integer(self->program, truth, "bool")});
}

gboolean fsc_read_te_python(FscTeProgram *program, GError **error) {
  const FscSource *source = program->store->source;
  g_autoptr(FscPyParser) parser = fsc_py_parser_new(source, source->text);
  g_autoptr(GHashTable) variables = g_hash_table_new(hash_variable, same_variable);
  g_autoptr(GPtrArray) ops = g_ptr_array_new();
  TeEvaluator self = {program,    program->store->arena,
                      parser,     variables,
                      .ops = ops, .steps_left = FREE_STEPS + STEPS_PER_BYTE * source->text.length};
  set_builtins(&self);

  FscPyBlock top = fsc_py_top_block();
  read_block(&self, &top);
  if (program->roots->len == 0 && self.lost_op.kind == TE_UNKNOWN)
    te_refuse(&self, self.lost_op, "a tensor");
  if (program->roots->len == 0)
    add_unread_roots(program, ops);
  if (program->roots->len == 0)
    fsc_py_fail(parser, (FscSlice){0},
                "no te.compute is reached; a def is read only where it is called");
  return fsc_py_finish(parser, error);
}
