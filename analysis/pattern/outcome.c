#include "analysis/pattern/outcome.h"

static const GArray *misses(const FscDecisions *decisions, const FscValue *call,
                            const FscValue *reader) {
  const FscFunction *function = fsc_place(decisions, call)->function;
  return fsc_near_misses(decisions->misses, call, reader,
                         fsc_offload_covers(decisions->fusion->offload, function));
}

const GArray *fsc_misses_of(const FscDecisions *decisions, const FscValue *call) {
  return misses(decisions, call, NULL);
}

static const char *backend_of(const FscDecisions *decisions, const FscValue *value) {
  const FscGroup *group = fsc_group_of(decisions->fusion->groups, value);
  return group ? group->backend : NULL;
}

/* The nearest miss that would have had both ends. A field on the way is a member like a call. */
static const FscNearMiss *miss_of_edge(const FscDecisions *decisions, const FscCut *cut) {
  const GArray *found = misses(decisions, cut->producer, cut->through ? cut->through : cut->reader);
  return found->len > 0 ? &g_array_index(found, FscNearMiss, 0) : NULL;
}

void fsc_append_no_pattern(GString *out, const FscValue *call) {
  g_string_append_printf(
      out,
      call->expr->calls_kernel
          ? "No pattern has the kernel %s; patterns of operators must run before LegalizeOps."
          : "No pattern has %s.",
      fsc_call_target(call->expr));
}

static const char *owner_of(const FscDecisions *decisions, const FscValue *value) {
  const FscGroup *group = fsc_group_of(decisions->fusion->groups, value);
  return !group || !group->backend ? "the host" : group->pattern ? group->pattern : group->backend;
}

/* Says where each end is, and why one of them is on the host. */
static void describe_sides(const FscDecisions *decisions, FscCut *cut, const FscValue *on_host) {
  const GArray *found = on_host ? misses(decisions, on_host, NULL) : NULL;
  const FscNearMiss *miss = found && found->len > 0 ? &g_array_index(found, FscNearMiss, 0) : NULL;
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_printf(text, "from %s to %s.", owner_of(decisions, cut->producer),
                  owner_of(decisions, cut->reader));
  if (miss) {
    g_string_append_printf(text, " The nearest miss for %s is %s: %s.", on_host->name,
                           miss->entry->name, miss->text);
  } else if (on_host && fsc_expr_is_call(on_host->expr)) {
    fsc_append_no_pattern(g_string_append_c(text, ' '), on_host);
  }
  cut->detail = fsc_arena_strndup(decisions->arena, text->str, text->len);
}

static gboolean blame_miss(const FscDecisions *decisions, FscCut *cut, const FscNearMiss *miss) {
  static const FscReason reasons[] = {
      [FSC_MISS_CHECK] = FSC_REASON_CHECK_FAILS,     [FSC_MISS_OVERLAP] = FSC_REASON_LOST_OVERLAP,
      [FSC_MISS_PRIORITY] = FSC_REASON_LOST_OVERLAP, [FSC_MISS_PLACE] = FSC_REASON_NEAR_MISS,
      [FSC_MISS_NODE] = FSC_REASON_NEAR_MISS,        [FSC_MISS_READER] = FSC_REASON_NEAR_MISS,
  };
  cut->detail = fsc_arena_printf(decisions->arena, "%s: %s", miss->entry->name, miss->text);
  cut->condition = miss->condition;
  return fsc_cut_blame(decisions, cut, reasons[miss->kind],
                       miss->witness ? miss->witness : miss->last);
}

FscCut fsc_explain_host_call(const FscDecisions *decisions, const FscValue *call) {
  const GArray *found = fsc_misses_of(decisions, call);
  FscCut verdict = {.producer = call, .bytes = fsc_value_bytes(decisions, call)};
  if (found->len > 0) {
    blame_miss(decisions, &verdict, &g_array_index(found, FscNearMiss, 0));
    return verdict;
  }
  g_autoptr(GString) text = g_string_new(NULL);
  fsc_append_no_pattern(text, call);
  verdict.detail = fsc_arena_strndup(decisions->arena, text->str, text->len);
  fsc_cut_blame(decisions, &verdict, FSC_REASON_NO_PATTERN, call);
  return verdict;
}

gboolean fsc_explain_by_patterns(const FscDecisions *decisions, FscCut *cut) {
  const FscFusion *fusion = decisions->fusion;
  if (!fusion->offload)
    return FALSE;
  const char *from = backend_of(decisions, cut->producer);
  const char *to = backend_of(decisions, cut->reader);
  if (fusion->host && !from && !to)
    return FALSE;
  const FscNearMiss *miss = miss_of_edge(decisions, cut);
  if (miss)
    return blame_miss(decisions, cut, miss);
  for (const FscValue *end = cut->producer; end; end = end == cut->producer ? cut->reader : NULL)
    if (!fsc_expr_is_call(end->expr) && !fsc_group_of(fusion->groups, end))
      return fsc_cut_blame(decisions, cut, FSC_REASON_NOT_A_CALL, end);
  if (!from && !to)
    return fsc_cut_blame(decisions, cut, FSC_REASON_NO_PATTERN, cut->reader);
  const FscValue *on_host = !to ? cut->reader : !from ? cut->producer : NULL;
  describe_sides(decisions, cut, on_host);
  gboolean would_merge = g_strcmp0(from, to) == 0 && fusion->options.offload.merges_composites;
  return fsc_cut_blame(decisions, cut,
                       on_host       ? FSC_REASON_HOST_BOUNDARY
                       : would_merge ? FSC_REASON_REGION_SPLIT
                                     : FSC_REASON_TWO_COMPOSITES,
                       on_host ? on_host : cut->reader);
}

static FscPatternTally *tally_of(const FscOutcome *self, const FscNamedPattern *entry) {
  const FscPatternList *list = self->decisions->fusion->offload->options.patterns;
  return &g_array_index(self->tallies, FscPatternTally, entry - fsc_pattern_list_at(list, 0));
}

static void count_matches(FscOutcome *self) {
  const FscDecisions *decisions = self->decisions;
  const FscOffload *offload = decisions->fusion->offload;
  const FscPatternList *list = offload->options.patterns;
  g_autoptr(GHashTable) called = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < decisions->values->len; i++) {
    const FscExpr *expr = ((const FscValue *)decisions->values->pdata[i])->expr;
    if (expr && expr->kind == FSC_EXPR_OPERATOR)
      g_hash_table_add(called, (gpointer)expr->name);
  }
  for (guint i = 0; list && i < list->entries->len; i++) {
    FscPatternTally tally = {.entry = fsc_pattern_list_at(list, i)};
    gboolean is_open = FALSE;
    g_autoptr(GPtrArray) names = fsc_pattern_operators(tally.entry->pattern.root, &is_open);
    for (guint j = names->len; j-- > 0;)
      tally.absent =
          g_hash_table_contains(called, names->pdata[j]) ? tally.absent : names->pdata[j];
    g_array_append_val(self->tallies, tally);
  }
  for (guint i = 0; i < offload->records->len; i++) {
    const FscMatchRecord *record = offload->records->pdata[i];
    FscPatternTally *tally = tally_of(self, record->entry);
    tally->n_taken += record->outcome == FSC_MATCH_TAKEN;
    tally->n_conditional += record->outcome == FSC_MATCH_TAKEN && record->is_conditional;
    tally->n_rejected += record->outcome == FSC_MATCH_REJECTED;
    tally->n_lost += record->outcome >= FSC_MATCH_OVERLAPPED;
  }
}

gboolean fsc_calls_offloaded(const FscModule *module, const FscExpr *call) {
  const FscFunction *callee = fsc_global_callee(module, call);
  return callee && (fsc_attribute(callee->attributes, "Codegen") ||
                    fsc_attribute(callee->attributes, "Composite"));
}

static void add_call(FscOutcome *self, const FscValue *call) {
  const GArray *found = fsc_misses_of(self->decisions, call);
  for (guint i = 0; i < found->len; i++) {
    const FscNearMiss *miss = &g_array_index(found, FscNearMiss, i);
    FscNearMiss *nearest = &tally_of(self, miss->entry)->nearest;
    if (!nearest->entry || miss->n_calls > nearest->n_calls ||
        (miss->n_calls == nearest->n_calls && miss->kind < nearest->kind))
      *nearest = *miss;
  }
  if (backend_of(self->decisions, call)) {
    self->n_offloaded++;
    return;
  }
  if (fsc_calls_offloaded(self->decisions->fusion->module, call->expr)) {
    self->n_earlier++;
    return;
  }
  FscHostCall host = {call,
                      found->len > 0 ? g_array_index(found, FscNearMiss, 0) : (FscNearMiss){0}};
  g_array_append_val(self->host_calls, host);
}

static FscCrossing *crossing_for(FscOutcome *self, const char *from, const char *to) {
  for (guint i = 0; i < self->crossings->len; i++) {
    FscCrossing *crossing = &g_array_index(self->crossings, FscCrossing, i);
    if (g_strcmp0(crossing->from, from) == 0 && g_strcmp0(crossing->to, to) == 0)
      return crossing;
  }
  FscCrossing crossing = {from, to,
                          .bytes = fsc_term_integer(self->decisions->fusion->module->store, 0)};
  g_array_append_val(self->crossings, crossing);
  return &g_array_index(self->crossings, FscCrossing, self->crossings->len - 1);
}

/* A value counts once for each side that reads it, and each field of a tuple by itself. */
static void count_crossings(FscOutcome *self) {
  const FscDecisions *decisions = self->decisions;
  FscStore *store = decisions->fusion->module->store;
  g_autoptr(GHashTable) counted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (const FscCut *cut = decisions->cuts; cut < decisions->cuts + decisions->n_cuts; cut++) {
    const char *from = backend_of(decisions, cut->producer);
    const char *to = backend_of(decisions, cut->reader);
    const FscValue *part =
        cut->through && cut->through->expr->kind == FSC_EXPR_FIELD ? cut->through : cut->producer;
    if (g_strcmp0(from, to) == 0 ||
        !g_hash_table_add(counted, g_strdup_printf("%u %s", part->id, to ? to : "")))
      continue;
    FscCrossing *crossing = crossing_for(self, from, to);
    crossing->n_values++;
    crossing->n_unknown += !cut->bytes;
    if (cut->bytes)
      crossing->bytes =
          fsc_term_simplify(store, fsc_term_binary(store, crossing->bytes, "+", cut->bytes));
  }
}

FscOutcome *fsc_outcome_new(const FscDecisions *decisions) {
  FscOutcome *self = g_new0(FscOutcome, 1);
  self->decisions = decisions;
  self->tallies = g_array_new(FALSE, FALSE, sizeof(FscPatternTally));
  self->host_calls = g_array_new(FALSE, FALSE, sizeof(FscHostCall));
  self->crossings = g_array_new(FALSE, FALSE, sizeof(FscCrossing));
  count_matches(self);
  for (guint i = 0; i < decisions->values->len; i++)
    if (fsc_expr_is_call(((const FscValue *)decisions->values->pdata[i])->expr))
      add_call(self, decisions->values->pdata[i]);
  const FscGroups *groups = decisions->fusion->groups;
  for (guint32 i = 0; i < groups->n_groups; i++)
    self->n_groups += groups->groups[i].backend && groups->groups[i].name;
  count_crossings(self);
  return self;
}

void fsc_outcome_free(FscOutcome *outcome) {
  g_array_unref(outcome->tallies);
  g_array_unref(outcome->host_calls);
  g_array_unref(outcome->crossings);
  g_free(outcome);
}
