/* The statements of straight-line TE Python: imports, assignments, and defs made of those. */

#include "ir/te/evaluator.h"
#include "ir/te/read.h"

enum {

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

TeValue te_variable(TeEvaluator *self, FscSlice name) {
  Variable key = {self->frame, fsc_intern(self->program->store, name), TE_NOTHING};
  for (;; key.frame = key.frame->outer) {
    const Variable *variable = g_hash_table_lookup(self->variables, &key);
    if (variable)
      return variable->value;
    if (!key.frame)
      return module_value(key.name);
  }
}

TeValue te_function_value(TeEvaluator *self, TeFunction function) {
  function.frame = self->frame;
  TeValue *defaults = FSC_NEW(self->arena, TeValue, function.parameters->n_children);
  function.defaults = defaults;
  for (const FscPyExpr *parameter = function.parameters->first; parameter;
       parameter = parameter->next, defaults++)
    if (parameter->last->kind != FSC_PY_EMPTY)
      *defaults = te_evaluate(self, parameter->last);
  return (TeValue){TE_FUNCTION,
                   .function = fsc_arena_copy(self->arena, &function, sizeof function)};
}

static void assign(TeEvaluator *self, const FscPyExpr *target, TeValue value);

static void unpack(TeEvaluator *self, const FscPyExpr *targets, TeValue list) {
  guint32 n_plain = 0;
  for (const FscPyExpr *target = targets->first; target; target = target->next)
    n_plain += !fsc_py_is_unary(target, "*");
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
    gboolean is_rest = has_star && fsc_py_is_unary(target, "*");
    next += is_rest ? list.n_items - n_plain : 1;
    assign(self, is_rest ? target->first : target,
           list.kind == TE_UNKNOWN ? list
           : is_rest               ? te_copy_list(self, list.items, from, next)
                                   : list.items[from]);
  }
}

static void assign(TeEvaluator *self, const FscPyExpr *target, TeValue value) {
  if (target->kind == FSC_PY_NAME)
    set_variable(self, target->word, value);
  else if (fsc_py_is_sequence(target))
    unpack(self, target, value);
  else if (!target->first || te_evaluate(self, target->first).kind != TE_UNKNOWN)
    fsc_py_fail(self->parser, target->text, "only names can be assigned to; " FSC_TE_ADVICE);
}

static void read_import(TeEvaluator *self, const FscPyStmt *stmt) {
  g_autoptr(GArray) imports = fsc_py_imports(stmt);
  for (guint i = 0; i < imports->len; i++) {
    FscPyImport import = g_array_index(imports, FscPyImport, i);
    const char *module = fsc_intern(self->program->store, import.module);
    const char *path = fsc_arena_printf(self->arena, "%s%s%.*s", module, *module ? "." : "",
                                        FSC_SLICE_ARGS(import.name));
    if (fsc_slice_is(import.name, "*") && g_str_has_prefix(path, "tvm.t"))
      self->star_module = module;
    else if (*module || !fsc_slice_equal(import.alias, import.name))
      set_variable(self, import.alias, module_value(path));
  }
}

static gboolean may_hold_function(TeValue value) {
  for (guint32 i = 0; value.kind == TE_LIST && i < value.n_items; i++)
    if (value.items[i].kind == TE_FUNCTION || value.items[i].kind == TE_LIST)
      return TRUE;
  return value.kind == TE_FUNCTION;
}

static void read_assignment(TeEvaluator *self, const FscPyStmt *stmt) {
  TeValue value = te_evaluate(self, stmt->value);
  self->keeps_syntax |= !self->frame && may_hold_function(value);
  if (stmt->word.length > 1) {
    TeValue old = te_evaluate(self, stmt->target);
    FscSlice word = {stmt->word.data, stmt->word.length - 1};
    value = te_operate(self, stmt->text, fsc_intern(self->program->store, word), old, value);
  }
  for (const FscPyExpr *target = stmt->target; target; target = target->next)
    assign(self, target, value);
}

static void read_statement(TeEvaluator *self, const FscPyStmt *stmt) {
  if (stmt->kind == FSC_PY_STMT_IMPORT) {
    read_import(self, stmt);
  } else if (stmt->kind == FSC_PY_STMT_EXPR) {
    te_evaluate(self, stmt->value);
  } else if (stmt->kind == FSC_PY_STMT_ASSIGN) {
    if (stmt->value)
      read_assignment(self, stmt);
  } else if (stmt->kind == FSC_PY_STMT_DEF) {
    self->keeps_syntax = TRUE;
    set_variable(self, stmt->word,
                 stmt->decorators && stmt->decorators->first
                     ? (TeValue){TE_UNKNOWN, .text = "a decorator"}
                     : te_function_value(self, (TeFunction){stmt->target, .body = stmt->body}));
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
  return TE_NOTHING;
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
                 te_copy_list(self, given.items, MIN(n_taken, given.n_items), given.n_items));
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
  TeValue value = result ? te_evaluate(self, result) : (TeValue){TE_NONE, .where = call->where};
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
  set_variable(self, fsc_slice("None"), TE_NOTHING);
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
