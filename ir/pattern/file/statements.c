/* Statements, scopes, and calls of functions. */

#include "ir/pattern/file/evaluator.h"

enum {
  MAX_PARAMETERS = 8 /* of a native */
};

typedef struct Variable Variable;
struct Variable {
  FscSlice name;
  FscObject *value;
  Variable *next;
};

struct FscEvalScope {
  FscEvalScope *parent;
  Variable *variables;
  FscObject *result; /* once its function has returned */
};

typedef enum {
  FLOW_NEXT,
  FLOW_BREAK,
  FLOW_CONTINUE,
  FLOW_RETURN, /* or a failure */
} Flow;

static Flow run_block(FscEvaluator *self, FscEvalScope *scope, const FscPyStmt *stmt);

FscEvalScope *fsc_eval_scope_new(FscEvaluator *self, FscEvalScope *parent) {
  FscEvalScope *scope = FSC_NEW(self->arena, FscEvalScope, 1);
  scope->parent = parent;
  return scope;
}

static Variable *find_own(FscEvaluator *self, const FscEvalScope *scope, FscSlice name) {
  Variable *variable = scope->variables;
  guint n_passed = 0;
  for (; variable && !fsc_slice_equal(variable->name, name); variable = variable->next)
    n_passed++;
  fsc_eval_spend(self, n_passed / 256);
  return variable;
}

FscObject *fsc_eval_scope_find(FscEvaluator *self, const FscEvalScope *scope, FscSlice name) {
  for (; scope; scope = scope->parent) {
    const Variable *variable = find_own(self, scope, name);
    if (variable)
      return variable->value;
  }
  return NULL;
}

static void set(FscEvaluator *self, FscEvalScope *scope, FscSlice name, FscObject *value) {
  Variable *variable = find_own(self, scope, name);
  if (!variable) {
    variable = FSC_NEW(self->arena, Variable, 1);
    *variable = (Variable){name, NULL, scope->variables};
    scope->variables = variable;
  }
  variable->value = value;
}

static void unpack(FscEvaluator *self, FscEvalScope *scope, const FscPyExpr *targets,
                   FscObject *value) {
  const FscObject *items = fsc_object_items(self, value);
  gboolean has_star = FALSE;
  for (const FscPyExpr *target = targets->first; target; target = target->next)
    has_star |= fsc_py_is_unary(target, "*");
  if (has_star ? items->length + 1 < targets->n_children : items->length != targets->n_children)
    fsc_eval_raise(self, "%u values cannot be unpacked into %u", items->length,
                   targets->n_children);
  guint32 next = 0;
  for (const FscPyExpr *target = targets->first; target && fsc_eval_ok(self);
       target = target->next) {
    FscObject *rest = fsc_py_is_unary(target, "*") ? fsc_object_empty(self, FSC_OBJECT_LIST) : NULL;
    for (guint32 i = targets->n_children; rest && i <= items->length && next < items->length; i++)
      fsc_object_append(self, rest, items->items[next++]);
    if (rest || next < items->length)
      fsc_eval_assign(self, scope, rest ? target->first : target,
                      rest ? rest : items->items[next++]);
  }
}

void fsc_eval_assign(FscEvaluator *self, FscEvalScope *scope, const FscPyExpr *target,
                     FscObject *value) {
  if (target->kind == FSC_PY_NAME) {
    set(self, scope, target->word, value);
    return;
  }
  if (fsc_py_is_sequence(target)) {
    unpack(self, scope, target, value);
    return;
  }
  if (target->kind != FSC_PY_SUBSCRIPT) {
    self->where = target->text;
    fsc_eval_give_up(self, "only names and items can be assigned to");
    return;
  }
  FscObject *base = fsc_eval(self, scope, target->first);
  FscObject *index = fsc_eval(self, scope, target->last);
  if (base->kind == FSC_OBJECT_DICT) {
    fsc_dict_set(self, base, index, value);
  } else if (base->kind == FSC_OBJECT_LIST) {
    guint32 position = fsc_eval_position(self, base, index);
    if (fsc_object_may_change(self, base))
      base->items[position] = value;
  } else {
    fsc_eval_cannot(self, "an assignment to an item of", base);
  }
}

static void run_assignment(FscEvaluator *self, FscEvalScope *scope, const FscPyStmt *stmt) {
  if (!stmt->value)
    return;
  FscObject *value = fsc_eval(self, scope, stmt->value);
  if (stmt->word.length > 1) {
    FscObject *old = fsc_eval(self, scope, stmt->target);
    FscSlice word = {stmt->word.data, stmt->word.length - 1};
    if (old->kind == FSC_OBJECT_LIST && fsc_slice_is(word, "+")) {
      fsc_object_extend(self, old, value);
      return;
    }
    value = fsc_eval_binary(self, word, old, value);
  }
  for (const FscPyExpr *target = stmt->target; target; target = target->next)
    fsc_eval_assign(self, scope, target, value);
}

static void run_import(FscEvaluator *self, FscEvalScope *scope, const FscPyStmt *stmt) {
  g_autoptr(GArray) imports = fsc_py_imports(stmt);
  for (guint i = 0; i < imports->len; i++) {
    FscPyImport import = g_array_index(imports, FscPyImport, i);
    const char *module =
        import.module.length > 0 ? fsc_intern(self->list->store, import.module) : NULL;
    if (module && fsc_slice_is(import.name, "*"))
      g_ptr_array_add(self->star_imports, (gpointer)module);
    else
      set(self, scope, import.alias, fsc_eval_import(self, module, import.name));
  }
}

FscObject *fsc_eval_define(FscEvaluator *self, FscEvalScope *scope, FscSlice name,
                           const FscPyExpr *parameters) {
  FscObject *function = fsc_object_new(self, (FscObject){.kind = FSC_OBJECT_FUNCTION});
  function->text = fsc_intern(self->list->store, name);
  function->function.parameters = parameters;
  function->function.scope = scope;
  for (const FscPyExpr *parameter = parameters->first; parameter; parameter = parameter->next)
    fsc_object_append(
        self, function,
        parameter->last->kind == FSC_PY_EMPTY ? NULL : fsc_eval(self, scope, parameter->last));
  return function;
}

/* A decorator from outside may make anything of a definition, except for those that only cache. */
static FscObject *decorate(FscEvaluator *self, const FscPyStmt *stmt, FscObject *defined) {
  static const char *const harmless[] = {"staticmethod", "cache", "lru_cache", "dataclass", NULL};
  for (const FscPyExpr *decorator = stmt->decorators ? stmt->decorators->first : NULL; decorator;
       decorator = decorator->next)
    if (!fsc_slice_is_any(fsc_py_head(decorator), harmless))
      return fsc_object_new(self,
                            (FscObject){.kind = FSC_OBJECT_OPAQUE,
                                        .text = fsc_intern(self->list->store, decorator->text)});
  return defined;
}

/* A class is only a holder of constants and functions. */
static void run_definition(FscEvaluator *self, FscEvalScope *scope, const FscPyStmt *stmt) {
  FscObject *defined = NULL;
  if (stmt->kind == FSC_PY_STMT_DEF) {
    defined = fsc_eval_define(self, scope, stmt->word, stmt->target);
    defined->function.body = stmt->body;
  } else {
    defined = fsc_object_new(self, (FscObject){.kind = FSC_OBJECT_CLASS,
                                               .text = fsc_intern(self->list->store, stmt->word)});
    defined->function.scope = fsc_eval_scope_new(self, scope);
    run_block(self, defined->function.scope, stmt->body);
  }
  set(self, scope, stmt->word, decorate(self, stmt, defined));
}

static gboolean only_reports(const FscPyExpr *expr, const FscObject *callee) {
  static const char *const modules[] = {"logging.", "warnings.", NULL};
  for (gsize i = 0; callee->text && modules[i]; i++)
    if (callee->kind > FSC_OBJECT_CLASS && g_str_has_prefix(callee->text, modules[i]))
      return TRUE;
  return fsc_py_is_name(expr, "print");
}

/* What only prints is passed over. Any other call from outside could do anything. */
static void run_expression(FscEvaluator *self, FscEvalScope *scope, const FscPyExpr *expr) {
  if (expr->kind == FSC_PY_STRING ||
      (expr->kind == FSC_PY_CALL && only_reports(expr->first, fsc_eval(self, scope, expr->first))))
    return;
  const FscObject *result = fsc_eval(self, scope, expr);
  self->where = expr->text;
  if (result->kind == FSC_OBJECT_OPAQUE)
    fsc_eval_cannot(self, "the effect of", result);
}

static Flow run_loop(FscEvaluator *self, FscEvalScope *scope, const FscPyStmt *stmt,
                     gboolean *is_broken) {
  const FscObject *items = stmt->kind == FSC_PY_STMT_FOR
                               ? fsc_object_items(self, fsc_eval(self, scope, stmt->value))
                               : NULL;
  for (guint32 i = 0; items ? i < items->length : fsc_eval_test(self, scope, stmt->value); i++) {
    if (items)
      fsc_eval_assign(self, scope, stmt->target, items->items[i]);
    Flow flow = run_block(self, scope, stmt->body);
    *is_broken = flow == FLOW_BREAK;
    if (flow == FLOW_BREAK || flow == FLOW_RETURN)
      return *is_broken ? FLOW_NEXT : flow;
  }
  return FLOW_NEXT;
}

/* The first handler takes any exception. `is_settled` is as in run_statement(). */
static Flow run_other(FscEvaluator *self, FscEvalScope *scope, const FscPyStmt *stmt,
                      gboolean *is_settled) {
  FscSlice word = stmt->word;
  if (fsc_slice_is(word, "try")) {
    Flow flow = run_block(self, scope, stmt->body);
    *is_settled =
        self->failure == FSC_CHECK_RAISES && stmt->next && fsc_slice_is(stmt->next->word, "except");
    if (!*is_settled)
      return flow;
    self->failure = FSC_CHECK_HOLDS;
    return run_block(self, scope, stmt->next->body);
  }
  if (fsc_slice_is(word, "finally"))
    return run_block(self, scope, stmt->body);
  if (fsc_slice_is(word, "raise"))
    fsc_eval_raise(self, "%.*s", FSC_SLICE_ARGS(stmt->text));
  if (fsc_slice_is(word, "del") || fsc_slice_is(word, "global") || stmt->kind == FSC_PY_STMT_WITH)
    fsc_eval_give_up(self, "a '%.*s' statement is not evaluated", FSC_SLICE_ARGS(word));
  return fsc_slice_is(word, "break")      ? FLOW_BREAK
         : fsc_slice_is(word, "continue") ? FLOW_CONTINUE
                                          : FLOW_NEXT;
}

/* `is_settled` tells a later elif or else that it is not to run. */
static Flow run_statement(FscEvaluator *self, FscEvalScope *scope, const FscPyStmt *stmt,
                          gboolean *is_settled) {
  switch (stmt->kind) {
  case FSC_PY_STMT_EXPR:
    run_expression(self, scope, stmt->value);
    return FLOW_NEXT;
  case FSC_PY_STMT_ASSIGN:
    run_assignment(self, scope, stmt);
    return FLOW_NEXT;
  case FSC_PY_STMT_RETURN:
    scope->result = stmt->value ? fsc_eval_result(self, scope, stmt->value) : self->none;
    return FLOW_RETURN;
  case FSC_PY_STMT_ASSERT:
    if (!fsc_object_truth(self, fsc_eval(self, scope, stmt->value)))
      fsc_eval_raise(self, "this assertion fails");
    return FLOW_NEXT;
  case FSC_PY_STMT_IMPORT:
    run_import(self, scope, stmt);
    return FLOW_NEXT;
  case FSC_PY_STMT_DEF:
  case FSC_PY_STMT_CLASS:
    run_definition(self, scope, stmt);
    return FLOW_NEXT;
  case FSC_PY_STMT_FOR:
  case FSC_PY_STMT_WHILE:
    *is_settled = FALSE;
    return run_loop(self, scope, stmt, is_settled);
  case FSC_PY_STMT_IF:
  case FSC_PY_STMT_ELIF:
  case FSC_PY_STMT_ELSE:
    if (stmt->kind != FSC_PY_STMT_IF && *is_settled)
      return FLOW_NEXT;
    *is_settled = !stmt->value || fsc_eval_test(self, scope, stmt->value);
    return *is_settled ? run_block(self, scope, stmt->body) : FLOW_NEXT;
  default:
    return run_other(self, scope, stmt, is_settled);
  }
}

static Flow run_block(FscEvaluator *self, FscEvalScope *scope, const FscPyStmt *stmt) {
  gboolean is_settled = TRUE;
  Flow flow = FLOW_NEXT;
  self->depth++;
  for (; stmt && flow == FLOW_NEXT && fsc_eval_spend(self, 1); stmt = stmt->next) {
    self->where = stmt->text;
    flow = run_statement(self, scope, stmt, &is_settled);
  }
  self->depth--;
  return fsc_eval_ok(self) ? flow : FLOW_RETURN;
}

void fsc_eval_module(FscEvaluator *self, const FscPyStmt *first) {
  set(self, self->globals, fsc_slice("__name__"), fsc_object_string(self, fsc_slice("patterns")));
  run_block(self, self->globals, first);
}

/* Removes a keyword argument, and returns it; or NULL. */
static FscObject *take_keyword(FscObject *keywords, FscSlice name) {
  for (guint32 i = 0; i < keywords->length; i += 2) {
    if (!fsc_slice_is(name, keywords->items[i]->text))
      continue;
    FscObject *value = keywords->items[i + 1];
    keywords->length -= 2;
    memmove(keywords->items + i, keywords->items + i + 2,
            (keywords->length - i) * sizeof(gpointer));
    return value;
  }
  return NULL;
}

static void check_all_taken(FscEvaluator *self, const char *name, gboolean has_more,
                            const FscObject *keywords) {
  if (has_more)
    fsc_eval_raise(self, "%s() is given too many arguments", name);
  if (keywords->length > 0)
    fsc_eval_raise(self, "%s() takes no further argument '%s'", name, keywords->items[0]->text);
}

static FscObject *call_function(FscEvaluator *self, const FscObject *function,
                                const FscObject *arguments, FscObject *keywords) {
  FscEvalScope *scope = fsc_eval_scope_new(self, function->function.scope);
  guint32 next = 0;
  guint32 index = 0;
  for (const FscPyExpr *parameter = function->function.parameters->first;
       parameter && fsc_eval_ok(self); parameter = parameter->next, index++) {
    FscSlice name = parameter->word;
    gsize n_stars = strspn(name.data, "*");
    name = fsc_slice_between(name.data + MIN(n_stars, name.length), fsc_slice_end(name));
    if (name.length == 0 || fsc_slice_is(name, "/"))
      continue;
    FscObject *value = NULL;
    if (n_stars == 0) {
      value = next < arguments->length ? arguments->items[next++] : take_keyword(keywords, name);
    } else if (n_stars == 1) {
      for (value = fsc_object_empty(self, FSC_OBJECT_TUPLE); next < arguments->length; next++)
        fsc_object_append(self, value, arguments->items[next]);
    } else {
      value = keywords;
      keywords = fsc_object_empty(self, FSC_OBJECT_DICT);
    }
    value = value ? value : function->items[index];
    set(self, scope, name,
        value ? value
              : fsc_eval_raise(self, "%s() lacks the argument '%.*s'", function->text,
                               FSC_SLICE_ARGS(name)));
  }
  check_all_taken(self, function->text, next < arguments->length, keywords);
  if (function->function.result)
    return fsc_eval_result(self, scope, function->function.result);
  run_block(self, scope, function->function.body);
  return scope->result ? scope->result : self->none;
}

static FscObject *call_native(FscEvaluator *self, const FscObject *callee, FscObject *arguments,
                              FscObject *keywords) {
  const FscNative *native = callee->native;
  FscObject *slots[MAX_PARAMETERS] = {0};
  FscNativeCall call = {callee->owner, arguments->items, arguments->length, keywords};
  if (native->parameters) {
    call = (FscNativeCall){callee->owner, slots, 0, NULL};
    for (const char *name = native->parameters; *name; name += strspn(name, " "), call.length++) {
      FscSlice word = {name, strcspn(name, " ")};
      slots[call.length] = call.length < arguments->length ? arguments->items[call.length]
                                                           : take_keyword(keywords, word);
      name += word.length;
    }
    check_all_taken(self, native->name, arguments->length > call.length, keywords);
  }
  for (guint i = 0; i < native->n_required; i++)
    if (i >= call.length || !call.items[i])
      fsc_eval_raise(self, "%s() lacks an argument", native->name);
  return fsc_eval_ok(self) ? native->run(self, &call, native->variant) : self->none;
}

/* Something outside the file can change only what it is given. */
static FscObject *call_outside(FscEvaluator *self, const FscObject *callee,
                               const FscObject *arguments, const FscObject *keywords) {
  for (const FscObject *given = arguments; given; given = given == arguments ? keywords : NULL)
    for (guint32 i = 0; i < given->length; i++)
      if (given->items[i]->kind >= FSC_OBJECT_LIST && given->items[i]->kind <= FSC_OBJECT_DICT)
        return fsc_eval_cannot(self, "a call of", callee);
  return fsc_object_new(self, (FscObject){.kind = FSC_OBJECT_OPAQUE, .text = callee->text});
}

FscObject *fsc_eval_call(FscEvaluator *self, FscObject *callee, FscObject *arguments,
                         FscObject *keywords) {
  FscObject *given = fsc_object_empty(self, FSC_OBJECT_LIST);
  FscObject *named = fsc_object_empty(self, FSC_OBJECT_DICT);
  if (callee->kind == FSC_OBJECT_PARTIAL) {
    for (guint32 i = 0; i < callee->length; i++)
      fsc_object_append(self, given, callee->items[i]);
    fsc_dict_update(self, named, callee->keywords);
    callee = callee->owner;
  }
  fsc_object_extend(self, given, arguments);
  if (keywords)
    fsc_dict_update(self, named, keywords);
  if (!fsc_eval_ok(self))
    return self->none;
  switch (callee->kind) {
  case FSC_OBJECT_FUNCTION:
    return call_function(self, callee, given, named);
  case FSC_OBJECT_NATIVE:
    return call_native(self, callee, given, named);
  case FSC_OBJECT_PATTERN:
    return fsc_call_pattern(self, callee, given, named);
  case FSC_OBJECT_IMPORTED:
  case FSC_OBJECT_OPAQUE:
  case FSC_OBJECT_CLASS:
    return call_outside(self, callee, given, named);
  default:
    return fsc_eval_cannot(self, "a call of", callee);
  }
}
