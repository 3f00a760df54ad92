/* Evaluates the file once, and its checks and attribute getters for each match. */

#include "ir/pattern/file/evaluator.h"

typedef struct {
  FscEvaluator *evaluator;
  FscObject *function;
} Callback;

static void evaluator_free(gpointer data) {
  FscEvaluator *self = data;
  fsc_py_parser_free(self->parser);
  fsc_arena_free(self->scratch);
  g_ptr_array_unref(self->star_imports);
  g_string_free(self->cause, TRUE);
  g_string_free(self->operands, TRUE);
  g_free(self);
}

gpointer fsc_callback_new(FscEvaluator *self, FscObject *function) {
  return fsc_arena_copy(self->arena, &(Callback){self, function}, sizeof(Callback));
}

static const char *name_of(const FscObject *function) {
  function = function->kind == FSC_OBJECT_PARTIAL ? function->owner : function;
  return function->kind >= FSC_OBJECT_FUNCTION && function->text ? function->text : "check";
}

static void begin(FscEvaluator *self, const FscMatch *match) {
  fsc_arena_reset(self->scratch);
  self->arena = self->scratch;
  self->match = match;
  self->n_steps = 0;
  self->failure = FSC_CHECK_HOLDS;
  self->where = self->test = self->comparison = (FscSlice){0};
}

static FscObject *call_with(const Callback *callback, FscObject *argument) {
  FscObject arguments = {.kind = FSC_OBJECT_TUPLE, .items = &argument, .length = 1};
  return fsc_eval_call(callback->evaluator, callback->function, &arguments, NULL);
}

static void append_place(GString *out, const FscEvaluator *self, FscSlice where) {
  const FscSource *source = self->list->store->source;
  if (where.data)
    g_string_append_printf(out, " (%s:%zu)", source->name,
                           fsc_source_line_number(source, where.data));
}

static void append_on_one_line(GString *out, FscSlice code) {
  for (gsize i = 0; i < MIN(code.length, 160); i++)
    if (!g_ascii_isspace(code.data[i]) || !g_ascii_isspace(out->str[out->len - 1]))
      g_string_append_c(out, g_ascii_isspace(code.data[i]) ? ' ' : code.data[i]);
  g_string_append(out, code.length > 160 ? "..." : "");
}

static FscCheckVerdict tell_failure(const Callback *callback, FscCheckNote *note) {
  const FscEvaluator *self = callback->evaluator;
  note->condition = name_of(callback->function);
  g_string_printf(note->text,
                  self->failure == FSC_CHECK_RAISES ? "in %s()" : "%s() cannot be evaluated",
                  note->condition);
  append_place(note->text, self, self->failure_where);
  g_string_append_printf(note->text, ": %s", self->cause->str);
  return self->failure;
}

FscCheckVerdict fsc_evaluate_check(const FscMatch *match, FscCheckNote *note, gpointer data) {
  const Callback *callback = data;
  FscEvaluator *self = callback->evaluator;
  begin(self, match);
  const FscObject *result = call_with(callback, fsc_object_empty(self, FSC_OBJECT_CONTEXT));
  if (!fsc_object_is_whole(result))
    fsc_eval_mistake(self, "True or False as the result", result);
  if (!fsc_eval_ok(self))
    return tell_failure(callback, note);
  if (result->integer)
    return FSC_CHECK_HOLDS;
  note->condition = name_of(callback->function);
  g_string_printf(note->text, "%s() says no", note->condition);
  append_place(note->text, self, self->test);
  if (self->test.data) {
    append_on_one_line(g_string_append(note->text, ", as `"), self->test);
    g_string_append_printf(note->text, "` is %s", self->test_held ? "true" : "false");
  }
  if (self->test.data && self->comparison.data >= self->test.data &&
      self->comparison.data < fsc_slice_end(self->test) && self->operands->len > 0)
    g_string_append_printf(note->text, ": %s", self->operands->str);
  return FSC_CHECK_FAILS;
}

FscCheckVerdict fsc_evaluate_getter(const FscMatch *match, FscAttributes *attributes,
                                    FscCheckNote *note, gpointer data) {
  const Callback *callback = data;
  FscEvaluator *self = callback->evaluator;
  FscStore *store = match->uses->module->store;
  begin(self, match);
  const FscObject *result = call_with(callback, fsc_labelled_exprs(self));
  if (result->kind != FSC_OBJECT_DICT)
    fsc_eval_mistake(self, "a dictionary as the result", result);
  const FscTerm *dict = fsc_eval_ok(self) ? fsc_object_to_term(self, store, result) : NULL;
  if (!fsc_eval_ok(self))
    return tell_failure(callback, note);
  for (guint32 i = 0; i < dict->n_items; i += 2)
    *attributes = fsc_attributes_with(store, *attributes, dict->items[i]->word, dict->items[i + 1]);
  return FSC_CHECK_HOLDS;
}

/* The last statement at the top level that assigns to `patterns`, for errors in its value. */
static FscSlice place_of_list(const FscPyStmt *stmt) {
  FscSlice place = {0};
  for (; stmt; stmt = stmt->next)
    if (stmt->kind == FSC_PY_STMT_ASSIGN && fsc_py_is_name(stmt->target, "patterns"))
      place = stmt->target->text;
  return place;
}

static void collect_entries(FscEvaluator *self, const FscPyStmt *first) {
  FscObject *named = fsc_eval_scope_find(self, self->globals, fsc_slice("patterns"));
  self->where = place_of_list(first);
  if (fsc_object_is(named, FSC_OBJECT_IMPORTED) || fsc_object_is(named, FSC_OBJECT_FUNCTION))
    named = NULL;
  if (!named && self->registered->length == 0)
    fsc_eval_give_up(self,
                     "this file neither sets a list `patterns` nor calls register_patterns()");
  const FscObject *items = fsc_object_items(self, named ? named : self->registered);
  for (guint32 i = 0; i < items->length && fsc_eval_ok(self); i++) {
    const FscNamedPattern *entry =
        fsc_object_to_entry(self, items->items[named ? i : items->length - 1 - i]);
    if (entry)
      fsc_pattern_list_add(self->list, *entry);
  }
}

FscPatternList *fsc_read_pattern_file(FscSource *source, FscBackendLoader load_backend,
                                      GError **error) {
  g_autoptr(FscPatternList) list = fsc_pattern_list_new(source);
  FscEvaluator *self = list->owned = g_new0(FscEvaluator, 1);
  list->free_owned = evaluator_free;
  self->list = list;
  self->load_backend = load_backend;
  self->parser = fsc_py_parser_new(source, source->text);
  self->arena = list->store->arena;
  self->scratch = fsc_arena_new();
  self->star_imports = g_ptr_array_new();
  self->cause = g_string_new(NULL);
  self->operands = g_string_new(NULL);
  self->none = fsc_object_empty(self, FSC_OBJECT_NONE);
  self->registered = fsc_object_empty(self, FSC_OBJECT_LIST);
  self->globals = fsc_eval_scope_new(self, NULL);

  FscPyBlock top = fsc_py_top_block();
  const FscPyStmt *first = fsc_py_parse_block(self->parser, &top);
  if (!fsc_py_finish(self->parser, error))
    return NULL;
  fsc_eval_module(self, first);
  if (fsc_eval_ok(self))
    collect_entries(self, first);
  if (fsc_eval_ok(self))
    return g_steal_pointer(&list);
  fsc_source_error(source, error, self->failure_where, "%s", self->cause->str);
  return NULL;
}
