/* The forward graph: for each value, who reads it. Nodes are numbered in post-DFS order, so
 * every edge leads to a higher number. */
#pragma once

#include "analysis/kinds.h"

typedef guint32 FscNodeId;

typedef struct {
  FscNodeId node; /* the other end */
  FscKind kind;
} FscEdge;

typedef struct {
  const FscExpr *expr;         /* the use of a value, or a constant */
  const FscFunction *function; /* the global one that it is in */
  FscKind kind;
  FscKindOrigin origin;
  gboolean escapes; /* it has readers that the graph does not show */
  guint32 n_readers;
  guint32 n_inputs;
  const FscEdge *readers; /* one for each use, in the order of fsc_graph_add_edge() */
  const FscEdge *inputs;
} FscNode;

/* What Relay's limit on arguments counts for a node. */
typedef struct {
  guint32 arguments; /* the variables and fields that it reads */
  guint32 outputs;   /* its uses */
  guint32 rank;      /* its place in pre-order */
  guint32 first_operand;
  guint32 n_operands; /* of a call or tuple: those that are no variables */
} FscArgumentCost;

typedef struct {
  guint32 n_nodes;
  const FscNode *nodes;
  guint32 n_values;
  FscNodeId *node_of; /* by value id; FSC_NONE for a value that the graph does not have */
  GArray *costs;      /* FscArgumentCost, by node; NULL for Relax */
  GArray *operands;   /* FscNodeId */

  GArray *node_storage;
  GArray *links; /* until it is sealed */
  guint32 n_links;
  FscEdge *edges;
} FscGraph;

/* The graph of all fusable functions, as FuseOps builds it for Relax. */
FscGraph *fsc_relax_graph_new(const FscKinds *kinds);
void fsc_graph_free(FscGraph *graph);

/* NULL for a constant. */
static inline const FscValue *fsc_node_value(const FscNode *node) {
  return node->expr->kind == FSC_EXPR_VALUE ? node->expr->value : NULL;
}

static inline const char *fsc_node_name(const FscNode *node) {
  return fsc_node_value(node) ? node->expr->value->name : node->expr->constant->text;
}

/* The root of the group of `node`, in a forest of parents. */
static inline FscNodeId fsc_find_root(FscNodeId *forest, FscNodeId node) {
  while (forest[node] != node)
    node = forest[node] = forest[forest[node]];
  return node;
}

/* For builders. The graph is constant once it is sealed, and may be read only then. */
FscGraph *fsc_graph_new(const FscStore *store);
FscNodeId fsc_graph_add_node(FscGraph *graph, FscNode node);
void fsc_graph_add_edge(FscGraph *graph, FscNodeId from, FscNodeId to, FscKind kind);
void fsc_graph_seal(FscGraph *graph);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FscGraph, fsc_graph_free)
