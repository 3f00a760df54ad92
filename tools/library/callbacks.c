/* A program's own checks and attribute getters, in place of those of a pattern file or backend. */

#include "ir/pattern/match.h"
#include "tools/library/library.h"

struct FscCandidate {
  const FscMatch *match;
  FscCheckNote *note;
  FscAttributes *attributes; /* NULL in a check */
};

typedef struct {
  char *pattern;
  FscCheckFunction check;
  FscAttributesFunction get_attributes;
  void *data;
} Callback;

static FscCheckVerdict call_check(const FscMatch *match, FscCheckNote *note, gpointer data) {
  const Callback *callback = data;
  note->condition = "callback";
  g_string_assign(note->text, "the program's check says no");
  return callback->check(&(FscCandidate){match, note, NULL}, callback->data) ? FSC_CHECK_HOLDS
                                                                             : FSC_CHECK_FAILS;
}

static FscCheckVerdict call_getter(const FscMatch *match, FscAttributes *attributes,
                                   FscCheckNote *note, gpointer data) {
  const Callback *callback = data;
  callback->get_attributes(&(FscCandidate){match, note, attributes}, callback->data);
  return FSC_CHECK_HOLDS;
}

static void clear_entry(gpointer data) {
  Callback *callback = ((FscNamedPattern *)data)->check_data;
  g_free(callback->pattern);
  g_free(callback);
}

static void add_callback(FscInput *input, const char *pattern, Callback draft) {
  if (!input->callbacks) {
    input->callbacks = g_array_new(FALSE, FALSE, sizeof(FscNamedPattern));
    g_array_set_clear_func(input->callbacks, clear_entry);
  }
  draft.pattern = g_strdup(pattern);
  Callback *callback = g_memdup2(&draft, sizeof draft);
  FscNamedPattern entry = {.name = callback->pattern,
                           .check = draft.check ? call_check : NULL,
                           .check_data = callback,
                           .get_attributes = draft.get_attributes ? call_getter : NULL,
                           .getter_data = callback};
  g_array_append_val(input->callbacks, entry);
}

void fsc_input_set_check(FscInput *input, const char *pattern, FscCheckFunction check, void *data) {
  add_callback(input, pattern, (Callback){.check = check, .data = data});
}

void fsc_input_set_attribute_getter(FscInput *input, const char *pattern,
                                    FscAttributesFunction getter, void *data) {
  add_callback(input, pattern, (Callback){.get_attributes = getter, .data = data});
}

static FscSubject subject_at(const FscCandidate *candidate, const char *label) {
  const FscValue *root = candidate->match->root;
  return label ? fsc_match_labelled(candidate->match, label)
               : (FscSubject){root->expr, root, FALSE};
}

static const FscType *tensor_at(const FscCandidate *candidate, const char *label) {
  FscSubject subject = subject_at(candidate, label);
  const FscType *type = subject.expr ? fsc_subject_type(candidate->match->uses, subject) : NULL;
  return fsc_type_is(type, FSC_TYPE_TENSOR) ? type : NULL;
}

const char *fsc_candidate_name(const FscCandidate *candidate, const char *label) {
  const FscValue *binding = subject_at(candidate, label).binding;
  return binding ? binding->origin->name : NULL;
}

const char *fsc_candidate_operator(const FscCandidate *candidate, const char *label) {
  const FscExpr *call = subject_at(candidate, label).expr;
  return call && call->kind == FSC_EXPR_OPERATOR ? call->name : NULL;
}

bool fsc_candidate_is_constant(const FscCandidate *candidate, const char *label) {
  const FscExpr *expr = subject_at(candidate, label).expr;
  return expr && expr->kind == FSC_EXPR_CONSTANT;
}

const char *fsc_candidate_dtype(const FscCandidate *candidate, const char *label) {
  const FscType *type = tensor_at(candidate, label);
  return type ? type->dtype : NULL;
}

int fsc_candidate_rank(const FscCandidate *candidate, const char *label) {
  const FscType *type = tensor_at(candidate, label);
  return type ? type->rank : -1;
}

int64_t fsc_candidate_dim(const FscCandidate *candidate, const char *label, int axis) {
  const FscType *type = tensor_at(candidate, label);
  if (!type || !type->dims || axis < -type->rank || axis >= type->rank)
    return -1;
  const FscTerm *dim = type->dims[axis < 0 ? axis + type->rank : axis];
  return dim->kind == FSC_TERM_INTEGER ? dim->integer : -1;
}

const char *fsc_candidate_attribute(const FscCandidate *candidate, const char *label,
                                    const char *key) {
  const FscExpr *call = subject_at(candidate, label).expr;
  const FscTerm *value =
      fsc_expr_is_call(call) ? fsc_call_attribute(candidate->match->uses, call, key) : NULL;
  return !value ? NULL : value->kind == FSC_TERM_STRING ? value->word : value->text;
}

bool fsc_candidate_leaks(FscCandidate *candidate) {
  g_autoptr(GString) why = g_string_new(NULL);
  if (fsc_match_leaks(candidate->match, why))
    fsc_candidate_explain(candidate, why->str);
  return why->len > 0;
}

void fsc_candidate_explain(FscCandidate *candidate, const char *text) {
  g_string_assign(candidate->note->text, text);
}

static void set_attribute(FscCandidate *candidate, const char *key, const FscTerm *value) {
  if (candidate->attributes)
    *candidate->attributes = fsc_attributes_with(candidate->match->uses->module->store,
                                                 *candidate->attributes, key, value);
}

void fsc_candidate_set_integer(FscCandidate *candidate, const char *key, int64_t value) {
  set_attribute(candidate, key, fsc_term_integer(candidate->match->uses->module->store, value));
}

void fsc_candidate_set_string(FscCandidate *candidate, const char *key, const char *value) {
  set_attribute(candidate, key,
                fsc_term_word(candidate->match->uses->module->store, FSC_TERM_STRING, value));
}
