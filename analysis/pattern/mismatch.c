/* A node that does not fit, in words. */

#include "analysis/pattern/near-misses.h"

static void append_name(GString *out, const FscValue *value) {
  g_string_append_printf(out, "'%s'", value->origin->name);
}

static void append_nature(GString *out, FscSubject subject) {
  const FscExpr *expr = subject.expr;
  if (!subject.binding)
    return;
  if (fsc_expr_is_call(expr))
    g_string_append_printf(out, " (%s%s)", expr->calls_kernel ? "the kernel " : "",
                           fsc_call_target(expr));
  else if (expr->kind == FSC_EXPR_FIELD)
    g_string_append_printf(out, " (field %u)", expr->index);
  else if (expr->kind == FSC_EXPR_VALUE)
    g_string_append(out, subject.binding->expr ? " (a match_cast)" : " (a parameter)");
  else if (expr->kind == FSC_EXPR_TUPLE)
    g_string_append_printf(out, " (a tuple of %u)", expr->n_items);
  else if (expr->kind == FSC_EXPR_CONSTANT)
    g_string_append(out, " (a constant)");
}

static void append_described(GString *out, FscSubject subject) {
  fsc_append_subject(out, subject);
  append_nature(out, subject);
}

static void append_wrong_type(GString *out, const FscUses *uses, const FscMismatch *mismatch) {
  const FscPattern *pattern = mismatch->pattern;
  const FscType *type = fsc_subject_type(uses, mismatch->found);
  fsc_append_subject(out, mismatch->found);
  if (!fsc_type_is(type, FSC_TYPE_TENSOR)) {
    g_string_append(out, " is no tensor, and the pattern tests its type");
  } else if (pattern->kind == FSC_PATTERN_HAS_DTYPE) {
    g_string_append_printf(out, " is %s, not %s", type->dtype ? type->dtype : "of no known dtype",
                           pattern->name);
  } else if (pattern->kind == FSC_PATTERN_HAS_RANK) {
    g_string_append_printf(out, " has ndim=%d, not %" G_GINT64_FORMAT, type->rank, pattern->index);
  } else {
    const FscTerm *shape = fsc_term_new(uses->module->store, FSC_TERM_LIST, NULL, type->dims,
                                        type->dims ? (guint32)type->rank : 0);
    g_string_append_printf(out, " has the shape %s, not %s",
                           type->dims || type->rank == 0 ? shape->text : "unknown",
                           pattern->term->text);
  }
}

static void append_wrong_node(GString *out, const FscUses *uses, const FscMismatch *mismatch) {
  const FscPattern *pattern = mismatch->pattern;
  if (pattern->kind >= FSC_PATTERN_HAS_DTYPE) {
    append_wrong_type(out, uses, mismatch);
    return;
  }
  if (mismatch->reader)
    append_name(out, mismatch->reader);
  append_described(g_string_append(out, mismatch->reader ? " reads " : "it meets "),
                   mismatch->found);
  fsc_append_pattern(g_string_append(out, ", where the pattern has "), pattern);
  if (pattern->kind == FSC_PATTERN_VARIABLE && mismatch->found.expr->kind != FSC_EXPR_VALUE)
    g_string_append(out, ", which only a parameter or a match_cast fits");
}

static void append_wrong_attribute(GString *out, const FscUses *uses, const FscMismatch *mismatch) {
  const char *key = mismatch->pattern->term->items[mismatch->key]->word;
  const FscTerm *wanted = mismatch->pattern->term->items[mismatch->key + 1];
  const FscTerm *found = fsc_call_attribute(uses, mismatch->found.expr, key);
  append_described(out, mismatch->found);
  if (!found)
    g_string_append_printf(out, " has no attribute %s", key);
  else if (g_str_equal(found->text, wanted->text))
    g_string_append_printf(
        out, " has %s=%s, but TVM stores a dtype there, which no string equals; use has_dtype()",
        key, found->text);
  else
    g_string_append_printf(out, " has %s=%s, not %s", key, found->text, wanted->text);
}

static void append_missing_reader(GString *out, const FscMismatch *mismatch) {
  const FscPattern *next = mismatch->pattern;
  g_string_append(out, "the pattern goes on with ");
  fsc_append_pattern(out, next->kind == FSC_PATTERN_CALL ? next->items[0] : next);
  fsc_append_subject(g_string_append(out, ", but "), mismatch->found);
  g_string_append(out, mismatch->reader ? " is read by " : " is read by no call");
  if (mismatch->reader)
    append_described(out, (FscSubject){mismatch->reader->expr, mismatch->reader, FALSE});
}

void fsc_append_mismatch(GString *out, const FscUses *uses, const FscMismatch *mismatch) {
  const FscPattern *pattern = mismatch->pattern;
  switch (mismatch->kind) {
  case FSC_MISMATCH_NODE:
    append_wrong_node(out, uses, mismatch);
    break;
  case FSC_MISMATCH_ARGUMENTS:
    append_described(out, mismatch->found);
    g_string_append_printf(out, " has %u argument%s, and the pattern gives %u",
                           fsc_call_n_arguments(mismatch->found.expr),
                           fsc_call_n_arguments(mismatch->found.expr) == 1 ? "" : "s",
                           pattern->n_items - 1);
    break;
  case FSC_MISMATCH_SHARED:
    fsc_append_pattern(g_string_append(out, "the pattern uses one object, "), pattern);
    fsc_append_subject(g_string_append(out, ", twice, and it meets both "), mismatch->earlier);
    fsc_append_subject(g_string_append(out, " and "), mismatch->found);
    break;
  case FSC_MISMATCH_ATTRIBUTE:
    append_wrong_attribute(out, uses, mismatch);
    break;
  case FSC_MISMATCH_ORDER:
    fsc_append_subject(g_string_append(out, "at "), mismatch->found);
    g_string_append(out, " the pattern fits another operand first, and TVM tries no further");
    break;
  case FSC_MISMATCH_READER:
    append_missing_reader(out, mismatch);
    break;
  }
}
