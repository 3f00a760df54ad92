/* A node that has matched is pinned to what it met, until an attempt around it fails. So nothing
 * that succeeded is tried another way: TVM's matcher does not backtrack. */

#include "analysis/pattern/matcher.h"

#include "ir/pattern/omitted.h"

#include <math.h>

enum {
  MAX_STEPS = 1000000 /* for one binding: each nested add or multiply may double them */
};

struct FscMatcher {
  FscSubject *found; /* by node id */
  GPtrArray *trail;  /* the nodes that are pinned, in order */
  GPtrArray *members;

  /* For the attempt at hand. */
  const FscUses *uses;
  FscCheckNote *note;
  FscCheckVerdict verdict;
  FscMismatch *mismatch;
  const FscValue *reader;
  gboolean is_negated;
  guint n_steps;
};

static gboolean match(FscMatcher *self, const FscPattern *pattern, FscSubject subject);

FscMatcher *fsc_matcher_new(const FscPatternList *list) {
  FscMatcher *self = g_new0(FscMatcher, 1);
  self->found = g_new0(FscSubject, list->n_nodes);
  self->trail = g_ptr_array_new();
  self->members = g_ptr_array_new();
  return self;
}

void fsc_matcher_free(FscMatcher *matcher) {
  g_free(matcher->found);
  g_ptr_array_unref(matcher->trail);
  g_ptr_array_unref(matcher->members);
  g_free(matcher);
}

static const FscPattern *pinned(const FscMatcher *self, guint index) {
  return self->trail->pdata[index];
}

static void unpin(FscMatcher *self, guint mark) {
  for (; self->trail->len > mark; self->trail->len--)
    self->found[pinned(self, self->trail->len - 1)->id].expr = NULL;
}

static gboolean fail(FscMatcher *self, FscMismatch mismatch) {
  FscMismatch *best = self->mismatch;
  if (!best || self->is_negated)
    return FALSE;
  mismatch.reader = self->reader;
  mismatch.n_nodes = self->trail->len;
  for (guint i = 0; i < self->trail->len; i++)
    mismatch.n_calls += pinned(self, i)->kind == FSC_PATTERN_OPERATOR;
  if (!best->pattern || mismatch.n_calls > best->n_calls ||
      (mismatch.n_calls == best->n_calls && mismatch.n_nodes > best->n_nodes))
    *best = mismatch;
  return FALSE;
}

static gboolean require(FscMatcher *self, gboolean holds, const FscPattern *pattern,
                        FscSubject subject) {
  return holds || fail(self, (FscMismatch){FSC_MISMATCH_NODE, pattern, subject, .key = 0});
}

/* Goes on as if the answer favoured the match. */
static gboolean assume(FscMatcher *self, const FscPattern *pattern, FscSubject subject,
                       gboolean has_variable) {
  if (self->verdict == FSC_CHECK_HOLDS) {
    self->verdict = FSC_CHECK_UNKNOWN;
    self->note->condition = pattern->kind == FSC_PATTERN_HAS_DTYPE   ? "has_dtype"
                            : pattern->kind == FSC_PATTERN_HAS_SHAPE ? "has_shape"
                                                                     : "has_ty";
    GString *text = g_string_truncate(self->note->text, 0);
    if (has_variable) {
      fsc_append_subject(text, subject);
      g_string_append(text, " has a shape variable where the pattern has a number, and TVM "
                            "accepts that unless it finds a contradiction");
    } else {
      fsc_append_missing_type(text, subject);
    }
  }
  return !self->is_negated;
}

static gboolean are_same_number(const char *a, const char *b) {
  char *a_end = NULL;
  char *b_end = NULL;
  return g_ascii_strtod(a, &a_end) == g_ascii_strtod(b, &b_end) && !*a_end && !*b_end;
}

/* The terms are of two stores. To TVM, 1 is neither True nor 1.0. */
static gboolean are_equal(const FscTerm *wanted, const FscTerm *found) {
  gboolean is_sequence = found->kind == FSC_TERM_LIST || found->kind == FSC_TERM_TUPLE;
  if (wanted->kind != FSC_TERM_LIST)
    return wanted->kind == found->kind &&
           (g_str_equal(wanted->text, found->text) ||
            (wanted->kind == FSC_TERM_VERBATIM && are_same_number(wanted->text, found->text)));
  if (!is_sequence || wanted->n_items != found->n_items)
    return FALSE;
  for (guint32 i = 0; i < wanted->n_items; i++)
    if (!are_equal(wanted->items[i], found->items[i]))
      return FALSE;
  return TRUE;
}

static gboolean has_dims(const FscMatcher *self, const FscType *type, const FscPattern *pattern) {
  if (type->rank != (int)pattern->term->n_items || (type->rank > 0 && !type->dims))
    return FALSE;
  for (int i = 0; i < type->rank; i++) {
    const FscTerm *dim = fsc_term_simplify(self->uses->module->store, type->dims[i]);
    if (!are_equal(pattern->term->items[i], dim) &&
        !(pattern->kind == FSC_PATTERN_MAY_HAVE_SHAPE && dim->has_symbols))
      return FALSE;
  }
  return TRUE;
}

static gboolean fits_tensor(const FscMatcher *self, const FscPattern *pattern,
                            const FscType *type) {
  if (pattern->kind == FSC_PATTERN_HAS_DTYPE)
    return g_strcmp0(type->dtype, pattern->name) == 0;
  return pattern->kind == FSC_PATTERN_HAS_RANK ? pattern->index < 0 || pattern->index == type->rank
                                               : has_dims(self, type, pattern);
}

static gboolean match_type(FscMatcher *self, const FscPattern *pattern, FscSubject subject) {
  const FscType *type = fsc_subject_type(self->uses, subject);
  gboolean wants_dtype = pattern->kind == FSC_PATTERN_HAS_DTYPE;
  gboolean may_be_tensor =
      !subject.is_operator && (subject.binding || subject.expr->kind == FSC_EXPR_CONSTANT);
  gboolean is_unknown = may_be_tensor && (wants_dtype ? fsc_lacks_dtype(subject, type)
                                                      : fsc_lacks_shape(subject, type));
  gboolean holds = fsc_type_is(type, FSC_TYPE_TENSOR) && fits_tensor(self, pattern, type);
  gboolean has_variable = holds && pattern->kind == FSC_PATTERN_MAY_HAVE_SHAPE && type->has_symbols;
  /* The inner node goes first, so that a failure here counts as having got past it. */
  return match(self, pattern->items[0], subject) &&
         (is_unknown || has_variable ? assume(self, pattern, subject, has_variable)
                                     : require(self, holds, pattern, subject));
}

static gboolean match_attributes(FscMatcher *self, const FscPattern *pattern, FscSubject subject) {
  if (!match(self, pattern->items[0], subject))
    return FALSE;
  if (subject.is_operator || !fsc_expr_is_call(subject.expr))
    return require(self, subject.is_operator && pattern->term->n_items == 0, pattern, subject);
  if (!fsc_call_has_attributes(self->uses, subject.expr)) {
    self->verdict = FSC_CHECK_RAISES;
    self->note->condition = "has_attr";
    fsc_append_subject(g_string_assign(self->note->text, "has_attr meets "), subject);
    g_string_append(self->note->text, ", a call without any attributes");
    return FALSE;
  }
  for (guint32 i = 0; i < pattern->term->n_items; i += 2) {
    const char *key = pattern->term->items[i]->word;
    const FscTerm *wanted = pattern->term->items[i + 1];
    const FscTerm *found = fsc_call_attribute(self->uses, subject.expr, key);
    /* TVM stores a dtype as an object, which no string equals. */
    if (!found || (g_str_has_suffix(key, "dtype") && wanted->kind == FSC_TERM_STRING) ||
        !are_equal(wanted, found))
      return fail(self, (FscMismatch){FSC_MISMATCH_ATTRIBUTE, pattern, subject, .key = i});
  }
  return TRUE;
}

static gboolean match_operand(FscMatcher *self, const FscPattern *pattern, FscSubject holder,
                              const FscExpr *operand) {
  const FscValue *outer = self->reader;
  self->reader = holder.binding ? holder.binding : outer;
  gboolean matches = match(self, pattern, fsc_subject_of(self->uses, operand));
  self->reader = outer;
  return matches;
}

static gboolean match_arguments(FscMatcher *self, const FscPattern *pattern, FscSubject call,
                                gboolean is_reversed) {
  guint mark = self->trail->len;
  guint32 last = fsc_call_n_arguments(call.expr) - 1;
  for (guint32 i = 0; i + 1 < pattern->n_items; i++) {
    const FscExpr *argument = fsc_call_argument(call.expr, is_reversed ? last - i : i);
    if (!match_operand(self, pattern->items[i + 1], call, argument)) {
      unpin(self, mark);
      return FALSE;
    }
  }
  return TRUE;
}

/* Where the operator differs, TVM tries to regroup products and quotients, and reads operands of
 * the pattern without counting them. */
static gboolean lacks_operand(const FscPattern *call) {
  const FscPattern *callee = call->items[0];
  return call->n_items < 3 && callee->kind == FSC_PATTERN_OPERATOR &&
         (g_str_equal(callee->name, "multiply") ||
          (call->n_items == 1 && g_str_equal(callee->name, "divide")));
}

static gboolean match_call(FscMatcher *self, const FscPattern *pattern, FscSubject subject) {
  const FscExpr *call = subject.expr;
  if (subject.is_operator || !fsc_expr_is_call(call))
    return require(self, FALSE, pattern, subject);
  FscSubject callee = fsc_call_callee(self->uses, call);
  if (self->found[pattern->items[0]->id].expr && !match(self, pattern->items[0], callee))
    return FALSE;
  FscMismatch *mismatch = g_steal_pointer(&self->mismatch);
  gboolean is_called = match(self, pattern->items[0], callee);
  self->mismatch = mismatch;
  if (!is_called && lacks_operand(pattern)) {
    self->verdict = FSC_CHECK_RAISES;
    self->note->condition = "operands";
    g_string_printf(self->note->text,
                    "a pattern of %s needs both its operands; use wildcard() for each",
                    pattern->items[0]->name);
  }
  if (!require(self, is_called, pattern, subject))
    return FALSE;
  guint32 n_wanted = pattern->n_items - 1;
  guint32 n_found = fsc_call_n_arguments(call);
  if (pattern->takes_more ? n_found < n_wanted : n_found != n_wanted)
    return fail(self, (FscMismatch){FSC_MISMATCH_ARGUMENTS, pattern, subject, .key = 0});
  return match_arguments(self, pattern, subject, FALSE) ||
         ((fsc_expr_is_operator(call, "add") || fsc_expr_is_operator(call, "multiply")) &&
          match_arguments(self, pattern, subject, TRUE));
}

/* A field that has matched stays pinned, so TVM's search of all orders never gets past the first
 * fit of each. */
static gboolean match_fields(FscMatcher *self, const FscPattern *pattern, FscSubject tuple) {
  guint32 n_fields = pattern->n_items;
  if (!require(self, tuple.expr->kind == FSC_EXPR_TUPLE && tuple.expr->n_items == n_fields, pattern,
               tuple))
    return FALSE;
  gboolean is_ordered = pattern->kind == FSC_PATTERN_TUPLE;
  g_autofree gboolean *is_used = g_new0(gboolean, n_fields);
  for (guint32 i = 0; i < n_fields; i++) {
    guint32 field = is_ordered ? i : 0;
    guint32 end = is_ordered ? i + 1 : n_fields;
    while (field < end && (is_used[field] || !match_operand(self, pattern->items[i], tuple,
                                                            tuple.expr->items[field])))
      field++;
    if (field == end)
      return FALSE;
    is_used[field] = TRUE;
  }
  return TRUE;
}

static gboolean match_negation(FscMatcher *self, const FscPattern *pattern, FscSubject subject) {
  guint mark = self->trail->len;
  self->is_negated = !self->is_negated;
  gboolean matches = match(self, pattern->items[0], subject);
  self->is_negated = !self->is_negated;
  unpin(self, mark);
  return require(self, !matches, pattern, subject);
}

static gboolean has_name(const FscPattern *pattern, const char *name) {
  return !*pattern->name || g_str_equal(pattern->name, name);
}

/* As a float of this dtype holds it. float16 has 11 bits, and fewer below 2 ** -14. */
static double rounded(const FscTerm *number, const char *dtype) {
  double value = g_ascii_strtod(number->text, NULL);
  int exponent = 0;
  if (!g_str_equal(dtype, "float16"))
    return g_str_equal(dtype, "float32") ? (float)value : value;
  frexp(value, &exponent);
  double shift = ldexp(1.5, MAX(exponent, -13) - 11 + 52);
  return (value + shift) - shift;
}

static gboolean is_number(const FscPattern *pattern, const FscConstant *constant) {
  if (!constant->scalar || g_strcmp0(constant->type->dtype, pattern->name) != 0)
    return FALSE;
  if (!g_str_has_prefix(pattern->name, "float"))
    return are_equal(pattern->term, constant->scalar);
  return constant->scalar->kind != FSC_TERM_CALL &&
         rounded(pattern->term, pattern->name) == rounded(constant->scalar, pattern->name);
}

static gboolean fits_leaf(const FscMatcher *self, const FscPattern *pattern, FscSubject subject) {
  const FscExpr *expr = subject.expr;
  switch (pattern->kind) {
  case FSC_PATTERN_CONSTANT:
    return expr->kind == FSC_EXPR_CONSTANT;
  case FSC_PATTERN_NUMBER:
    return expr->kind == FSC_EXPR_CONSTANT && is_number(pattern, expr->constant);
  case FSC_PATTERN_VARIABLE:
  case FSC_PATTERN_LOCAL_VARIABLE:
    return expr->kind == FSC_EXPR_VALUE && has_name(pattern, expr->value->name) &&
           (pattern->kind == FSC_PATTERN_VARIABLE || expr->value->is_local);
  case FSC_PATTERN_GLOBAL:
    return expr->kind == FSC_EXPR_GLOBAL && strstr(expr->name, pattern->name);
  case FSC_PATTERN_EXTERN:
    return expr->kind == FSC_EXPR_EXTERN && has_name(pattern, expr->term->word);
  case FSC_PATTERN_OPERATOR:
    return subject.is_operator && g_str_equal(pattern->name, expr->name);
  case FSC_PATTERN_SHAPE:
    return expr->kind == FSC_EXPR_SHAPE && has_dims(self, expr->type, pattern);
  default:
    return TRUE;
  }
}

static gboolean match_node(FscMatcher *self, const FscPattern *pattern, FscSubject subject) {
  const FscExpr *expr = subject.expr;
  switch (pattern->kind) {
  case FSC_PATTERN_CALL:
    return match_call(self, pattern, subject);
  case FSC_PATTERN_TUPLE:
  case FSC_PATTERN_UNORDERED:
    return match_fields(self, pattern, subject);
  case FSC_PATTERN_FIELD:
    return require(self,
                   expr->kind == FSC_EXPR_FIELD &&
                       (pattern->index == -1 || pattern->index == expr->index),
                   pattern, subject) &&
           match_operand(self, pattern->items[0], subject, expr->items[0]);
  case FSC_PATTERN_OR:
    return match(self, pattern->items[0], subject) || match(self, pattern->items[1], subject);
  case FSC_PATTERN_AND:
    return match(self, pattern->items[0], subject) && match(self, pattern->items[1], subject);
  case FSC_PATTERN_NOT:
    return match_negation(self, pattern, subject);
  case FSC_PATTERN_HAS_ATTRIBUTES:
    return match_attributes(self, pattern, subject);
  case FSC_PATTERN_HAS_DTYPE:
  case FSC_PATTERN_HAS_SHAPE:
  case FSC_PATTERN_HAS_RANK:
  case FSC_PATTERN_MAY_HAVE_SHAPE:
    return match_type(self, pattern, subject);
  default:
    return require(self, fits_leaf(self, pattern, subject), pattern, subject);
  }
}

static gboolean match(FscMatcher *self, const FscPattern *pattern, FscSubject subject) {
  if (self->verdict == FSC_CHECK_RAISES || ++self->n_steps > MAX_STEPS)
    return FALSE;
  FscSubject earlier = self->found[pattern->id];
  if (earlier.expr)
    return fsc_subjects_are_same(earlier, subject) ||
           fail(self, (FscMismatch){FSC_MISMATCH_SHARED, pattern, subject, earlier, .key = 0});
  guint mark = self->trail->len;
  if (!match_node(self, pattern, subject)) {
    unpin(self, mark);
    return FALSE;
  }
  self->found[pattern->id] = subject;
  g_ptr_array_add(self->trail, (gpointer)pattern);
  return TRUE;
}

/* Aliases and tuples that the matcher saw through stay outside. */
static void collect_members(FscMatcher *self, const FscValue *root) {
  g_ptr_array_set_size(self->members, 0);
  for (guint i = 0; i < self->trail->len; i++) {
    const FscPattern *pattern = pinned(self, i);
    const FscValue *binding = self->found[pattern->id].binding;
    if ((pattern->kind == FSC_PATTERN_CALL || pattern->kind == FSC_PATTERN_FIELD) && binding &&
        binding != root && !g_ptr_array_find(self->members, binding, NULL))
      g_ptr_array_add(self->members, (gpointer)binding);
  }
  g_ptr_array_add(self->members, (gpointer)root);
}

FscCheckVerdict fsc_try_pattern(FscMatcher *matcher, const FscUses *uses, const FscPattern *pattern,
                                const FscValue *binding, FscMatch *result, FscCheckNote *note,
                                FscMismatch *mismatch) {
  unpin(matcher, 0);
  matcher->uses = uses;
  matcher->note = note;
  matcher->verdict = FSC_CHECK_HOLDS;
  matcher->mismatch = mismatch;
  matcher->n_steps = 0;
  if (mismatch)
    *mismatch = (FscMismatch){0};
  gboolean matches = match(matcher, pattern, (FscSubject){binding->expr, binding, FALSE});
  if (matcher->n_steps > MAX_STEPS) {
    note->condition = "limit";
    g_string_printf(note->text, "matching takes more than %d steps", MAX_STEPS);
    return FSC_CHECK_RAISES;
  }
  if (!matches)
    return matcher->verdict == FSC_CHECK_RAISES ? FSC_CHECK_RAISES : FSC_CHECK_FAILS;
  collect_members(matcher, binding);
  *result = (FscMatch){.uses = uses,
                       .root = binding,
                       .found = matcher->found,
                       .n_members = matcher->members->len,
                       .members = (const FscValue *const *)matcher->members->pdata};
  return matcher->verdict;
}

static const char *root_operator(const FscPattern *pattern, guint depth) {
  if (pattern->n_items == 0 || depth == 0)
    return NULL;
  const FscPattern *first = pattern->items[0];
  if (pattern->kind == FSC_PATTERN_CALL)
    return first->kind == FSC_PATTERN_OPERATOR && !lacks_operand(pattern) ? first->name : NULL;
  if (pattern->kind < FSC_PATTERN_OR || pattern->kind == FSC_PATTERN_NOT)
    return NULL;
  const char *name = root_operator(first, depth - 1);
  return pattern->kind != FSC_PATTERN_OR || name == root_operator(pattern->items[1], depth - 1)
             ? name
             : NULL;
}

const char *fsc_root_operator(const FscPattern *pattern) {
  return root_operator(pattern, 8);
}
