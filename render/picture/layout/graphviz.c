#include "render/picture/layout/graphviz.h"

#include "render/picture/layout/worker.h"

#include <gvc.h>

enum {
  PATIENCE_IN_MS = 5000,
  /* In edges. A picture with more tangles than this is past reading, and the sweeps must do. */
  BUDGET = 20000,
};

struct FscGraphviz {
  FscWorker *worker;
  GHashTable *answers; /* by request, as GBytes */
  gsize spent;
};

extern gvplugin_library_t gvplugin_dot_layout_LTX_library;

/* The request is the edges, then the count of nodes. With the one plug-in built in, with no
 * labels, and by stopping after its second phase, dot loads no fonts and routes no splines. */
static void run_dot(const guint32 *request, gsize length, guint32 *places) {
  const lt_symlist_t plugins[] = {
      {"gvplugin_dot_layout_LTX_library", &gvplugin_dot_layout_LTX_library}, {NULL, NULL}};
  guint32 n_nodes = request[length - 1];
  GVC_t *context = gvContextPlugins(plugins, FALSE);
  Agraph_t *graph = agopen((char *)"piece", Agdirected, NULL);
  agattr(graph, AGRAPH, (char *)"phase", (char *)"2");
  agattr(graph, AGNODE, (char *)"label", (char *)"");
  agattr(graph, AGNODE, (char *)"shape", (char *)"point");
  g_autofree Agnode_t **nodes = g_new(Agnode_t *, n_nodes);
  for (guint32 i = 0; i < n_nodes; i++)
    nodes[i] = agnode(graph, NULL, TRUE);
  for (gsize i = 0; i + 1 < length; i += 2)
    agedge(graph, nodes[request[i]], nodes[request[i + 1]], NULL, TRUE);
  if (gvLayout(context, graph, "dot") != 0)
    abort();
  for (guint32 i = 0; i < n_nodes; i++)
    places[i] = (guint32)ND_order(nodes[i]);
  gvFreeLayout(context, graph);
  agclose(graph);
}

FscGraphviz *fsc_graphviz_new(void) {
  FscGraphviz *graphviz = g_new0(FscGraphviz, 1);
  graphviz->worker = fsc_worker_new(run_dot, PATIENCE_IN_MS);
  graphviz->answers =
      g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, g_free);
  return graphviz;
}

void fsc_graphviz_free(FscGraphviz *graphviz) {
  fsc_worker_free(graphviz->worker);
  g_hash_table_unref(graphviz->answers);
  g_free(graphviz);
}

const guint32 *fsc_graphviz_order(FscGraphviz *graphviz, guint32 n_nodes, const GArray *edges) {
  guint32 length = 2 * edges->len + 1;
  guint32 *words = g_new(guint32, length);
  memcpy(words, edges->data, edges->len * sizeof(FscGraphvizEdge));
  words[length - 1] = n_nodes;
  g_autoptr(GBytes) request = g_bytes_new_take(words, length * sizeof *words);
  const guint32 *known = g_hash_table_lookup(graphviz->answers, request);
  if (known || graphviz->spent > BUDGET)
    return known;

  g_autofree guint32 *places = g_new(guint32, n_nodes);
  graphviz->spent += edges->len;
  if (!fsc_worker_ask(graphviz->worker, words, length, places, n_nodes))
    return NULL;
  g_hash_table_insert(graphviz->answers, g_steal_pointer(&request), places);
  return g_steal_pointer(&places);
}
