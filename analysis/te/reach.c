#include "analysis/te/reach.h"

guint32 fsc_te_axis_position(const FscTeOp *op, const FscTeExpr *index) {
  for (guint32 i = 0; i < op->axes.length; i++)
    if (op->axes.items[i]->variable == index)
      return i;
  return FSC_NONE;
}

/* `places` maps a pair of dimensions to its place among the edges, from 1. */
static void add_edge(GArray *edges, GHashTable *places, FscTeReach edge) {
  guint64 pair = (guint64)edge.from.index << 32 | fsc_te_dimension_id(edge.to);
  guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, &pair));
  if (place == 0) {
    g_array_append_val(edges, edge);
    g_hash_table_insert(places, g_memdup2(&pair, sizeof pair), GUINT_TO_POINTER(edges->len));
  } else if (!edge.is_bare && g_array_index(edges, FscTeReach, place - 1).is_bare) {
    g_array_index(edges, FscTeReach, place - 1) = edge;
  }
}

static void add_compute(GArray *edges, const FscTeOp *op, GHashTable *members) {
  g_autoptr(GHashTable) places = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
  for (guint32 i = 0; i < op->loads.length; i++) {
    const FscTeExpr *load = op->loads.items[i];
    if (!g_hash_table_contains(members, load->tensor->op))
      continue;
    for (guint32 k = 0; k < load->operands.length; k++) {
      g_autoptr(GPtrArray) parts = fsc_te_expr_parts((FscTeExprs){1, &load->operands.items[k]});
      for (guint p = 0; p < parts->len; p++) {
        FscTeDimension from = {op->outputs.items[0], fsc_te_axis_position(op, parts->pdata[p])};
        if (from.index != FSC_NONE)
          add_edge(edges, places, (FscTeReach){from, {load->tensor, k}, load, parts->len == 1});
      }
    }
  }
}

static void add_scan(GArray *edges, const FscTeOp *op) {
  for (guint32 i = 0; i < op->outputs.length; i++) {
    const FscTeTensor *output = op->outputs.items[i];
    for (guint32 k = 1; k < output->shape.length; k++) {
      FscTeReach pair[] = {{{output, k}, {op->updates.items[i], k}, NULL, TRUE},
                           {{output, k}, {op->inits.items[i], k}, NULL, TRUE}};
      g_array_append_vals(edges, pair, G_N_ELEMENTS(pair));
    }
  }
}

GArray *fsc_te_reach_graph(const GPtrArray *ops) {
  GArray *edges = g_array_new(FALSE, FALSE, sizeof(FscTeReach));
  g_autoptr(GHashTable) members = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < ops->len; i++)
    g_hash_table_add(members, ops->pdata[i]);
  for (guint i = 0; i < ops->len; i++) {
    const FscTeOp *op = ops->pdata[i];
    if (op->kind == FSC_TE_COMPUTE)
      add_compute(edges, op, members);
    else if (op->kind == FSC_TE_SCAN)
      add_scan(edges, op);
  }
  return edges;
}
