/* For each node of a pattern, from the leaves up, the climb finds a binding that the node matches
 * with the call inside it, or else the failure that got furthest. It works on the input; where the
 * root is reached, the records of the real run tell what became of the match. */

#include "analysis/pattern/near-misses.h"

enum {
  MOST_READERS = 64 /* of one value, that a climb tries */
};

typedef struct {
  const FscValue *binding; /* that the node matched, or that it was tried on; NULL for neither */
  gboolean fits;
  gboolean has_left; /* it went on from the call to a reader */
  guint32 n_calls;
  FscMismatch mismatch;
  guint32 stamp;
} Reach;

struct FscMissFinder {
  const FscOffload *offload;
  FscUses *uses;
  FscMatcher *matcher;
  FscArena *arena;
  GString *text;
  GHashTable *entries_of;  /* an operator -> the entries that can have a call of it */
  GPtrArray *open_entries; /* those that can have any call */
  Reach *reaches;          /* by node id */
  guint32 stamp;
  GArray *misses;

  const FscValue *call;
  const FscValue *reader;
  FscMatch match;
};

const char *fsc_miss_code(FscMissKind kind) {
  static const char *const codes[] = {
      [FSC_MISS_CHECK] = "check", [FSC_MISS_OVERLAP] = "overlap", [FSC_MISS_PRIORITY] = "priority",
      [FSC_MISS_PLACE] = "place", [FSC_MISS_NODE] = "node",       [FSC_MISS_READER] = "reader",
  };
  return codes[kind];
}

GPtrArray *fsc_pattern_operators(const FscPattern *pattern, gboolean *has_other_calls) {
  GPtrArray *names = g_ptr_array_new();
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) nodes = g_ptr_array_new();
  g_ptr_array_add(nodes, (gpointer)pattern);
  *has_other_calls = !fsc_root_operator(pattern);
  for (guint next = 0; next < nodes->len; next++) {
    const FscPattern *node = nodes->pdata[next];
    if (node->kind == FSC_PATTERN_OPERATOR && g_hash_table_add(seen, (gpointer)node->name))
      g_ptr_array_add(names, (gpointer)node->name);
    *has_other_calls |=
        node->kind == FSC_PATTERN_CALL && node->items[0]->kind != FSC_PATTERN_OPERATOR;
    for (guint32 i = 0; i < node->n_items; i++)
      if (g_hash_table_add(seen, (gpointer)node->items[i]))
        g_ptr_array_add(nodes, (gpointer)node->items[i]);
  }
  return names;
}

static void index_entry(FscMissFinder *self, const FscNamedPattern *entry) {
  gboolean is_open = FALSE;
  g_autoptr(GPtrArray) names = fsc_pattern_operators(entry->pattern.root, &is_open);
  if (is_open)
    g_ptr_array_add(self->open_entries, (gpointer)entry);
  for (guint i = 0; !is_open && i < names->len; i++) {
    if (!g_hash_table_contains(self->entries_of, names->pdata[i]))
      g_hash_table_insert(self->entries_of, names->pdata[i], g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(self->entries_of, names->pdata[i]), (gpointer)entry);
  }
}

FscMissFinder *fsc_miss_finder_new(const FscOffload *offload) {
  const FscPatternList *list = offload->options.patterns;
  FscMissFinder *self = g_new0(FscMissFinder, 1);
  self->offload = offload;
  self->uses = fsc_uses_new(offload->input);
  self->arena = fsc_arena_new();
  self->text = g_string_new(NULL);
  self->entries_of =
      g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
  self->open_entries = g_ptr_array_new();
  self->misses = g_array_new(FALSE, FALSE, sizeof(FscNearMiss));
  self->matcher = list ? fsc_matcher_new(list) : NULL;
  self->reaches = FSC_NEW(self->arena, Reach, list ? list->n_nodes : 0);
  for (guint i = 0; i < offload->n_patterns_run; i++)
    index_entry(self, fsc_pattern_list_at(list, i));
  return self;
}

void fsc_miss_finder_free(FscMissFinder *finder) {
  g_clear_pointer(&finder->matcher, fsc_matcher_free);
  fsc_uses_free(finder->uses);
  fsc_arena_free(finder->arena);
  g_string_free(finder->text, TRUE);
  g_hash_table_unref(finder->entries_of);
  g_ptr_array_unref(finder->open_entries);
  g_array_unref(finder->misses);
  g_free(finder);
}

static Reach try_on(FscMissFinder *self, const FscPattern *pattern, const FscValue *binding) {
  Reach reach = {.binding = binding, .has_left = binding != self->call};
  FscCheckNote note = {NULL, g_string_truncate(self->text, 0)};
  FscCheckVerdict verdict = fsc_try_pattern(self->matcher, self->uses, pattern, binding,
                                            &self->match, &note, &reach.mismatch);
  reach.fits = verdict == FSC_CHECK_HOLDS || verdict == FSC_CHECK_UNKNOWN;
  reach.n_calls = reach.fits ? self->match.n_members : reach.mismatch.n_calls;
  if (reach.fits && !fsc_match_has_member(&self->match, self->call)) {
    reach.fits = FALSE;
    reach.mismatch =
        (FscMismatch){FSC_MISMATCH_ORDER, pattern, .found = {binding->expr, binding, FALSE}};
  }
  return reach.fits || reach.mismatch.pattern ? reach : (Reach){0};
}

static void keep_better(Reach *best, Reach other) {
  if (other.binding && (!best->binding || other.fits > best->fits ||
                        (other.fits == best->fits && other.n_calls > best->n_calls)))
    *best = other;
}

/* It failed at once: the binding is not even of the node's sort. */
static gboolean is_stranger(const Reach *reach, const FscPattern *pattern) {
  return !reach->fits && reach->mismatch.pattern == pattern &&
         reach->mismatch.kind == FSC_MISMATCH_NODE;
}

/* The commonest stranger, told without the matcher. */
static gboolean is_other_operator(const FscValue *binding, const FscPattern *pattern) {
  return pattern->kind == FSC_PATTERN_CALL && pattern->items[0]->kind == FSC_PATTERN_OPERATOR &&
         binding->expr->kind == FSC_EXPR_OPERATOR &&
         !g_str_equal(binding->expr->name, pattern->items[0]->name);
}

/* Tries `pattern` on whatever reads the binding of `below`, past aliases and tuples. */
static Reach step_up(FscMissFinder *self, const FscPattern *pattern, Reach below) {
  const FscValue *readers[MOST_READERS];
  guint n_readers = 0;
  FscReader only = {self->reader, NULL};
  const FscReader *first =
      below.binding == self->call && self->reader ? &only : self->uses->readers[below.binding->id];
  for (const FscReader *next = first; next && n_readers < MOST_READERS; next = next->next)
    readers[n_readers++] = next->binding;

  Reach best = {0};
  const FscValue *stranger = NULL;
  for (guint i = 0; i < n_readers; i++) {
    FscExprKind kind = readers[i]->expr->kind;
    if (kind == FSC_EXPR_VALUE || kind == FSC_EXPR_TUPLE) {
      for (const FscReader *next = self->uses->readers[readers[i]->id];
           next && n_readers < MOST_READERS; next = next->next)
        readers[n_readers++] = next->binding;
      continue;
    }
    Reach reach = try_on(self, pattern, readers[i]);
    if (is_stranger(&reach, pattern))
      stranger = stranger ? stranger : readers[i];
    else
      keep_better(&best, reach);
  }
  if (best.binding) {
    best.n_calls = MAX(best.n_calls, below.n_calls + 1);
    return best;
  }
  below.fits = FALSE;
  below.mismatch = (FscMismatch){.kind = FSC_MISMATCH_READER,
                                 .pattern = pattern,
                                 .found = {below.binding->expr, below.binding, FALSE},
                                 .reader = stranger};
  return below;
}

static Reach climb(FscMissFinder *self, const FscPattern *pattern) {
  if (pattern->n_items == 0 || pattern->kind == FSC_PATTERN_NOT)
    return (Reach){0};
  if (self->reaches[pattern->id].stamp == self->stamp)
    return self->reaches[pattern->id];
  gboolean is_binding = pattern->kind == FSC_PATTERN_CALL || pattern->kind == FSC_PATTERN_FIELD;
  gboolean passes_on = pattern->kind == FSC_PATTERN_OR || pattern->kind == FSC_PATTERN_TUPLE ||
                       pattern->kind == FSC_PATTERN_UNORDERED;
  Reach best = {0};
  if (pattern->kind == FSC_PATTERN_CALL && !is_other_operator(self->call, pattern)) {
    Reach own = try_on(self, pattern, self->call);
    if (!is_stranger(&own, pattern))
      best = own;
  }
  /* With a reader, a step that has left the call is worth more than the call as this node. */
  Reach above = {0};
  for (guint32 i = 0; i < pattern->n_items; i++) {
    if (pattern->items[i]->n_items == 0)
      continue;
    Reach below = climb(self, pattern->items[i]);
    if (below.fits && !passes_on)
      below = is_binding ? step_up(self, pattern, below) : try_on(self, pattern, below.binding);
    keep_better(&above, below);
  }
  if (self->reader && above.has_left && !best.fits)
    best = above;
  keep_better(&best, above);
  best.stamp = self->stamp;
  return self->reaches[pattern->id] = best;
}

static const FscMatchRecord *find_record(const FscOffload *offload, const FscNamedPattern *entry,
                                         const FscValue *root) {
  const FscMatchRecord *record = offload->record_at[root->id];
  while (record && record->entry != entry)
    record = record->next;
  return record;
}

/* FALSE if the match did take the call and the reader. */
static gboolean read_record(FscMissFinder *self, const FscMatchRecord *record, FscNearMiss *miss) {
  const FscOffload *offload = self->offload;
  if (record->outcome == FSC_MATCH_REJECTED) {
    miss->kind = FSC_MISS_CHECK;
    miss->condition = record->condition;
    g_string_assign(self->text, record->text);
    return TRUE;
  }
  const FscComposite *own = offload->composite_of[self->call->id];
  if (own && own->record == record &&
      (!self->reader || offload->composite_of[self->reader->id] == own))
    return FALSE;
  miss->kind = record->rival ? FSC_MISS_OVERLAP : FSC_MISS_PLACE;
  miss->witness = record->shared;
  if (!record->rival)
    g_string_assign(self->text, "it matches, but TVM rewrites only within one dataflow block");
  else
    g_string_printf(self->text,
                    record->outcome == FSC_MATCH_OVERLAPPED
                        ? "'%s' is the root of the earlier match of this pattern at '%s'"
                        : "the later match of this pattern took '%s' away, for '%s'",
                    record->shared->name, record->rival->root->name);
  return TRUE;
}

/* The whole pattern fits the input, and the real run did not get to see that. */
static gboolean find_earlier_taker(FscMissFinder *self, FscNearMiss *miss, gboolean covers) {
  if (!covers) {
    miss->kind = FSC_MISS_PLACE;
    g_string_assign(self->text, "it matches, but the patterns are not tried in this function");
    return TRUE;
  }
  for (guint32 i = 0; i < self->match.n_members; i++) {
    const FscValue *member = self->match.members[i];
    const FscMatchRecord *taker = fsc_taken_by(self->offload, member);
    if (taker && taker->entry < miss->entry) {
      miss->kind = FSC_MISS_PRIORITY;
      miss->witness = member;
      g_string_printf(self->text, "'%s' had gone to %s, which comes earlier in the list",
                      member->name, taker->entry->name);
      return TRUE;
    }
  }
  /* An operand has become the call of a composite, which the pattern does not fit. */
  miss->kind = FSC_MISS_PRIORITY;
  g_string_assign(self->text, "it fits the input, but no longer after the earlier patterns");
  return fsc_offload_is_complete(self->offload);
}

static void add_miss(FscMissFinder *self, const FscNamedPattern *entry, gboolean covers) {
  Reach reach = climb(self, entry->pattern.root);
  if (reach.fits && fsc_expr_is_call(reach.binding->expr))
    reach = try_on(self, entry->pattern.root, reach.binding);
  if (!reach.binding)
    return;
  FscNearMiss miss = {.entry = entry, .last = reach.binding, .n_calls = reach.n_calls};
  if (reach.fits && !fsc_expr_is_call(reach.binding->expr)) {
    miss.kind = FSC_MISS_NODE;
    g_string_assign(self->text,
                    "its root is a field of a tuple, and TVM tries a pattern only on calls");
  } else if (reach.fits) {
    const FscMatchRecord *record = find_record(self->offload, entry, reach.binding);
    if ((self->reader && !fsc_match_has_member(&self->match, self->reader)) ||
        !(record ? read_record(self, record, &miss) : find_earlier_taker(self, &miss, covers)))
      return;
  } else {
    miss.kind = reach.mismatch.kind == FSC_MISMATCH_READER ? FSC_MISS_READER : FSC_MISS_NODE;
    miss.witness =
        miss.kind == FSC_MISS_READER ? reach.mismatch.reader : reach.mismatch.found.binding;
    if (self->reader && !reach.has_left)
      return;
    fsc_append_mismatch(g_string_truncate(self->text, 0), self->uses, &reach.mismatch);
  }
  miss.text = fsc_intern_string(self->offload->input->store, self->text->str);
  g_array_append_val(self->misses, miss);
}

/* What fits whole comes first, with the nearest root. After that, what got furthest; and among
 * equals the plainest pattern, which tends to be the last in the list. */
static int compare_misses(gconstpointer left, gconstpointer right) {
  const FscNearMiss *a = left;
  const FscNearMiss *b = right;
  gboolean is_whole = a->kind < FSC_MISS_NODE;
  if (is_whole != (b->kind < FSC_MISS_NODE))
    return is_whole ? -1 : 1;
  if (is_whole && (a->kind == FSC_MISS_PRIORITY) != (b->kind == FSC_MISS_PRIORITY))
    return a->kind == FSC_MISS_PRIORITY ? 1 : -1;
  if (is_whole && a->last != b->last)
    return a->last->id < b->last->id ? -1 : 1;
  if (a->n_calls != b->n_calls)
    return a->n_calls > b->n_calls ? -1 : 1;
  guint32 a_height = a->entry->pattern.root->height;
  guint32 b_height = b->entry->pattern.root->height;
  if (a_height != b_height)
    return a_height < b_height ? -1 : 1;
  return (a->entry < b->entry) - (a->entry > b->entry);
}

const GArray *fsc_near_misses(FscMissFinder *finder, const FscValue *call, const FscValue *reader,
                              gboolean covers) {
  g_array_set_size(finder->misses, 0);
  if (!fsc_expr_is_call(call->expr))
    return finder->misses;
  finder->stamp++;
  finder->call = call;
  finder->reader = reader;
  const GPtrArray *lists[] = {call->expr->kind == FSC_EXPR_OPERATOR
                                  ? g_hash_table_lookup(finder->entries_of, call->expr->name)
                                  : NULL,
                              finder->open_entries};
  for (gsize i = 0; i < G_N_ELEMENTS(lists); i++)
    for (guint j = 0; lists[i] && j < lists[i]->len; j++)
      add_miss(finder, lists[i]->pdata[j], covers);
  g_array_sort(finder->misses, compare_misses);
  return finder->misses;
}
