#include "analysis/explain/merges.h"

GArray *fsc_merges(const FscDecisions *decisions, const FscGroup *group) {
  const FscFusion *fusion = decisions->fusion;
  GArray *merges = g_array_new(FALSE, FALSE, sizeof(FscMerge));
  for (guint phase = 0; fusion->partition && phase < FSC_N_PHASES; phase++) {
    const FscNode *nodes = fusion->graph->nodes;
    for (FscNodeId node = 0; node < fusion->graph->n_nodes; node++) {
      const FscAttempt *attempt = fsc_attempt(fusion->partition, phase, node);
      if (attempt->verdict != FSC_VERDICT_MERGED)
        continue;
      const FscValue *value = fsc_node_value(&nodes[node]);
      const FscValue *sink = fsc_node_value(&nodes[fusion->tree[node].parent]);
      const FscGroup *made = value && sink ? fsc_group_of(fusion->groups, value) : NULL;
      if (!made || made != fsc_group_of(fusion->groups, sink) || (group && made != group))
        continue;
      const FscValue **between = FSC_NEW(decisions->arena, const FscValue *, attempt->n_witnesses);
      for (guint32 i = 0; i < attempt->n_witnesses; i++)
        between[i] = fsc_node_value(&nodes[fsc_witness(fusion->partition, attempt, i)->node]);
      FscMerge merge = {phase,   attempt->rule,      value, sink, attempt->n_witnesses,
                        between, attempt->is_partial};
      g_array_append_val(merges, merge);
    }
  }
  return merges;
}
