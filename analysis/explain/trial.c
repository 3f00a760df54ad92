#include "analysis/explain/trial.h"

enum {
  MARGIN = 128 /* nodes */
};

FscStretch fsc_stretch_round(const FscFusion *fusion, const FscValue *a, const FscValue *b) {
  const FscGraph *graph = fusion->graph;
  FscNodeId ends[] = {graph->node_of[a->id], graph->node_of[b->id]};
  FscStretch stretch = {.function = graph->nodes[ends[0]].function};
  /* In Relay the kind of an edge depends on shapes, and only its own builder knows how. */
  if (fusion->module->store->dialect.is_relay)
    return stretch;
  FscNodeId first = MIN(ends[0], ends[1]);
  for (FscNodeId node = first; node-- > 0;)
    if (fusion->partition->root_of[node] >= MIN(ends[0], ends[1]) &&
        graph->nodes[node].kind != FSC_KIND_OPAQUE)
      first = node;
  while (ends[0] != ends[1]) {
    FscNodeId *earlier = &ends[ends[1] < ends[0]];
    if (fusion->tree[*earlier].parent == FSC_NONE)
      break;
    *earlier = fusion->tree[*earlier].parent;
  }
  stretch.first = first - MIN(first, MARGIN);
  stretch.end = MIN(fusion->partition->root_of[MAX(ends[0], ends[1])] + MARGIN, graph->n_nodes);
  return stretch;
}

/* In Relax an edge has the kind of its reader. */
static FscGraph *copy_stretch(const FscGraph *whole, const FscKinds *kinds, FscStretch stretch) {
  FscGraph *graph = fsc_graph_new(kinds->module->store);
  for (FscNodeId id = stretch.first; id < stretch.end; id++) {
    const FscNode *old = &whole->nodes[id];
    FscNode node = {
        .expr = old->expr,
        .function = old->function,
        .kind = old->kind,
        .origin = old->origin,
        .escapes = old->escapes ||
                   (old->n_readers > 0 && old->readers[old->n_readers - 1].node >= stretch.end)};
    if (old->origin != FSC_ORIGIN_NOT_A_CALL)
      node.kind = fsc_value_kind(kinds, old->function, fsc_node_value(old)).kind;
    FscNodeId copy = fsc_graph_add_node(graph, node);
    for (const FscEdge *edge = old->inputs; edge < old->inputs + old->n_inputs; edge++)
      if (edge->node >= stretch.first)
        fsc_graph_add_edge(graph, edge->node - stretch.first, copy, node.kind);
  }
  fsc_graph_seal(graph);
  return graph;
}

FscFusion *fsc_trial_new(const FscFusion *fusion, FscFusionOptions options, GHashTable *what_if,
                         FscStretch stretch) {
  FscKinds kinds = *fusion->kinds;
  kinds.what_if = what_if;
  kinds.only = stretch.function;
  FscFusion *trial = g_new(FscFusion, 1);
  *trial = (FscFusion){.module = fusion->module, .options = options, .kinds = &kinds};
  if (stretch.end > 0)
    trial->graph = copy_stretch(fusion->graph, &kinds, stretch);
  fsc_fusion_partition(trial);
  trial->kinds = NULL;
  return trial;
}
