/* Where a missing type leaves a kernel two kinds, partitions again with the other. */

#include "analysis/predict/plan.h"

/* Returns whether any kernel has two kinds. */
static gboolean take_other_kinds(FscPrediction *prediction) {
  gboolean has_doubt = FALSE;
  for (guint i = 0; i < prediction->kernels->len; i++) {
    FscPredictedKernel *kernel = prediction->kernels->pdata[i];
    FscKind kind = kernel->kind;
    has_doubt |= kind != kernel->other_kind;
    kernel->kind = kernel->other_kind;
    kernel->other_kind = kind;
  }
  return has_doubt;
}

static gboolean group_differs(const FscPartition *a, const FscPartition *b, FscNodeId node) {
  return a->root_of[node] != b->root_of[node] ||
         a->sizes[a->root_of[node]] != b->sizes[b->root_of[node]];
}

/* The first doubtful call whose own group changes, or else the first of all. NULL if no group
 * changes. */
static const FscValue *find_culprit(const FscPrediction *prediction, const FscGraph *graph,
                                    const FscPartition *a, const FscPartition *b) {
  const FscValue *first = NULL;
  gboolean differs = FALSE;
  for (FscNodeId node = 0; node < graph->n_nodes; node++) {
    const FscValue *value = fsc_node_value(&graph->nodes[node]);
    const FscPredictedKernel *kernel = value ? fsc_forecast(prediction, value).kernel : NULL;
    gboolean is_doubtful = kernel && kernel->kind != kernel->other_kind;
    if (is_doubtful && group_differs(a, b, node))
      return value;
    differs |= group_differs(a, b, node);
    first = !first && is_doubtful ? value : first;
  }
  return differs ? first : NULL;
}

gboolean fsc_check_prediction(FscKinds *kinds, const FscPartition *partition,
                              FscPartitionOptions options, GError **error) {
  FscPrediction *prediction = kinds->prediction;
  if (!prediction || !take_other_kinds(prediction))
    return TRUE;
  g_autoptr(FscGraph) graph = fsc_relax_graph_new(kinds);
  g_autofree FscPostDominator *tree = fsc_post_dominators(graph);
  g_autoptr(FscPartition) other = fsc_partition_new(graph, tree, options);
  take_other_kinds(prediction);
  const FscValue *culprit = find_culprit(prediction, graph, partition, other);
  if (!culprit)
    return TRUE;
  const FscPredictedKernel *kernel = fsc_forecast(prediction, culprit).kernel;
  fsc_source_error(kinds->module->store->source, error, culprit->where,
                   "the kernel of '%s' is %s or %s, by a type that this file does not tell, and "
                   "the groups depend on it; save mod.script(show_meta=True) with its types "
                   "shown, or the module after LegalizeOps, or choose with --kind %s=%s",
                   culprit->name, fsc_kind_name(kernel->kind), fsc_kind_name(kernel->other_kind),
                   kernel->name, fsc_kind_name(kernel->kind));
  return FALSE;
}
