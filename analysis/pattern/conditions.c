#include "analysis/pattern/conditions.h"

#include "ir/pattern/omitted.h"

/* A condition that fails settles it, even after one that is unknown. */
FscCheckVerdict fsc_check_conditions(const FscMatch *match, FscCheckNote *note, gpointer table) {
  g_autoptr(GString) text = g_string_new(NULL);
  FscCheckVerdict verdict = FSC_CHECK_HOLDS;
  for (const FscCondition *condition = table; condition->name; condition++) {
    FscTrial trial = {match, match->uses->module->store, FSC_CHECK_HOLDS, text};
    condition->test(&trial);
    if (trial.verdict == FSC_CHECK_HOLDS ||
        (verdict == FSC_CHECK_UNKNOWN && trial.verdict != FSC_CHECK_FAILS))
      continue;
    verdict = trial.verdict;
    note->condition = condition->name;
    g_string_assign(note->text, text->str);
    if (verdict != FSC_CHECK_UNKNOWN)
      break;
  }
  return verdict;
}

static gboolean decide(FscTrial *trial, FscCheckVerdict verdict) {
  if (trial->verdict != FSC_CHECK_HOLDS)
    return FALSE;
  trial->verdict = verdict;
  g_string_truncate(trial->text, 0);
  return TRUE;
}

void fsc_reject(FscTrial *trial, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (decide(trial, FSC_CHECK_FAILS))
    g_string_append_vprintf(trial->text, format, arguments);
  va_end(arguments);
}

void fsc_raise(FscTrial *trial, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (decide(trial, FSC_CHECK_RAISES))
    g_string_append_vprintf(trial->text, format, arguments);
  va_end(arguments);
}

FscSubject fsc_trial_subject(const FscTrial *trial, const char *label) {
  const FscValue *root = trial->match->root;
  return label ? fsc_match_labelled(trial->match, label) : (FscSubject){root->expr, root, FALSE};
}

gboolean fsc_trial_has(const FscTrial *trial, const char *label) {
  return fsc_trial_subject(trial, label).expr != NULL;
}

FscCall fsc_trial_call(const FscTrial *trial, const char *label) {
  FscCall call;
  gboolean is_known =
      fsc_call_init(&call, trial->match->uses->module, fsc_trial_subject(trial, label).expr);
  g_assert(is_known);
  return call;
}

const char *fsc_trial_string(const FscCall *call, const char *attribute) {
  const char *value = fsc_string_argument(call, attribute);
  return value ? value : "";
}

/* NULL if the dump lacks the part in question. */
static const FscType *type_with(FscTrial *trial, const char *label,
                                gboolean (*lacks)(FscSubject subject, const FscType *type)) {
  FscSubject subject = fsc_trial_subject(trial, label);
  const FscType *type = fsc_subject_type(trial->match->uses, subject);
  if (!lacks(subject, type))
    return type;
  if (decide(trial, FSC_CHECK_UNKNOWN))
    fsc_append_missing_type(trial->text, subject);
  return NULL;
}

const char *fsc_trial_dtype(FscTrial *trial, const char *label) {
  const FscType *type = type_with(trial, label, fsc_lacks_dtype);
  return type && type->dtype ? type->dtype : "";
}

int fsc_trial_rank(FscTrial *trial, const char *label) {
  const FscType *type = type_with(trial, label, fsc_lacks_shape);
  return type ? type->rank : -1;
}

const FscType *fsc_trial_shape(FscTrial *trial, const char *label, int least_rank) {
  const FscType *type = type_with(trial, label, fsc_lacks_shape);
  if (!type || (fsc_has_dims(type) && type->rank >= least_rank))
    return type;
  if (decide(trial, FSC_CHECK_RAISES)) {
    fsc_append_subject(g_string_append(trial->text, "its check reads a dimension of "),
                       fsc_trial_subject(trial, label));
    g_string_append(trial->text,
                    fsc_has_dims(type) ? ", which has too few" : ", whose shape is not known");
  }
  return NULL;
}

const char *fsc_shape_text(FscStore *store, const FscTerm *const *dims, int rank) {
  return fsc_term_new(store, FSC_TERM_TUPLE, NULL, dims, (guint32)MAX(rank, 0))->text;
}

const FscTerm *fsc_leading_product(FscStore *store, const FscType *type, int n_skipped) {
  const FscTerm *product = fsc_term_integer(store, 1);
  for (int i = 0; i < type->rank - n_skipped; i++) {
    if (fsc_term_is(product, 1))
      product = type->dims[i];
    else if (!fsc_term_is(type->dims[i], 1))
      product = fsc_term_simplify(store, fsc_term_binary(store, product, "*", type->dims[i]));
  }
  return product;
}

void fsc_test_no_leak(FscTrial *trial) {
  if (fsc_match_leaks(trial->match, g_string_truncate(trial->text, 0)))
    trial->verdict = FSC_CHECK_FAILS;
}

void fsc_test_static_reduction(FscTrial *trial) {
  const FscType *left = fsc_trial_shape(trial, "lhs", 1);
  if (left && fsc_last_dim(left)->kind != FSC_TERM_INTEGER)
    fsc_reject(trial, "the reduction runs over %s, which is not a number",
               fsc_last_dim(left)->text);
}

/* With one batch dimension that the result keeps, the right operand has the same or none. */
gboolean fsc_batches_always_fit(FscTrial *trial) {
  const FscUses *uses = trial->match->uses;
  FscSubject right = fsc_trial_subject(trial, "rhs");
  const FscType *left = fsc_subject_type(uses, fsc_trial_subject(trial, "lhs"));
  const FscType *result = fsc_subject_type(uses, fsc_trial_subject(trial, "root"));
  if (!fsc_lacks_shape(right, fsc_subject_type(uses, right)) || !fsc_has_dims(left) ||
      !fsc_has_dims(result) || left->rank != result->rank)
    return FALSE;
  guint n_batched = 0;
  for (int i = 0; i < left->rank - 2; i++) {
    if (left->dims[i] != result->dims[i] || left->dims[i]->n_items > 0)
      return FALSE;
    n_batched += !fsc_term_is(left->dims[i], 1);
  }
  return n_batched <= 1;
}

void fsc_test_stacked(FscTrial *trial, int rank) {
  int found = fsc_trial_rank(trial, "stacked_qkv");
  if (found != rank)
    fsc_reject(trial, "the stacked tensor has rank %d, not %d", found, rank);
  if (!fsc_trial_has(trial, "split"))
    return;
  FscCall split = fsc_trial_call(trial, "split");
  gint64 axis = fsc_integer_argument(&split, "axis");
  if (axis != rank - 1)
    fsc_reject(trial, "the split has axis=%d, and only axis=%d counts", (int)axis, rank - 1);
}
