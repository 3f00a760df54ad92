#include "ir/pattern/match.h"

#include "ir/operators/operator.h"

FscSubject fsc_match_labelled(const FscMatch *match, const char *label) {
  for (const FscPatternLabel *known = match->entry->pattern.labels; known; known = known->next)
    if (g_str_equal(known->name, label))
      return match->found[known->pattern->id];
  return (FscSubject){0};
}

gboolean fsc_match_has_member(const FscMatch *match, const FscValue *binding) {
  for (guint32 i = 0; i < match->n_members; i++)
    if (match->members[i] == binding)
      return TRUE;
  return FALSE;
}

gboolean fsc_match_leaks(const FscMatch *match, GString *why) {
  for (guint32 i = 0; i < match->n_members; i++) {
    const FscValue *member = match->members[i];
    if (member == match->root)
      continue;
    const FscReader *reader = match->uses->readers[member->id];
    while (reader && fsc_match_has_member(match, reader->binding))
      reader = reader->next;
    if (reader)
      g_string_append_printf(why, "'%s' is also read by '%s', outside the match",
                             member->origin->name, reader->binding->origin->name);
    else if (!member->is_local)
      g_string_append_printf(why, "'%s' is also an output of its block", member->origin->name);
    else
      continue;
    return TRUE;
  }
  return FALSE;
}

static void add_factors(const FscTerm *term, GPtrArray *factors) {
  if (term->kind != FSC_TERM_BINARY || !g_str_equal(term->word, "*")) {
    g_ptr_array_add(factors, (gpointer)term);
    return;
  }
  add_factors(term->items[0], factors);
  add_factors(term->items[1], factors);
}

gboolean fsc_provably_equal(FscStore *store, const FscTerm *a, const FscTerm *b) {
  if (a == b || (!a->has_symbols && !b->has_symbols))
    return a == b;
  if (fsc_term_is(fsc_term_simplify(store, fsc_term_binary(store, a, "-", b)), 0))
    return TRUE;
  g_autoptr(GPtrArray) left = g_ptr_array_new();
  g_autoptr(GPtrArray) right = g_ptr_array_new();
  add_factors(fsc_term_simplify(store, a), left);
  add_factors(fsc_term_simplify(store, b), right);
  for (guint i = 0; i < left->len; i++)
    if (!g_ptr_array_remove(right, left->pdata[i]))
      return FALSE;
  return right->len == 0;
}
