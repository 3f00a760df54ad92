/* One depth-first walk over what operations read, which gives the post-DFS order, a sub-graph and
 * a scan's body. It is part of the model because making a schedule needs all three. */

#include "ir/te/program.h"

typedef enum {
  UNSEEN,
  OUTSIDE,
  INSIDE,
  BOUNDARY
} Mark;

typedef struct {
  const FscTeOp *op;
  guint32 next;
  gboolean is_inside;
} Visit;

typedef struct {
  GHashTable *marks;
  GArray *stack;
  GPtrArray *order;
  gboolean is_bounded; /* so that only what reads the boundary is inside */
  gboolean includes_boundary;
  guint32 lowest_rank; /* of the boundary; nothing lower can read it */
} Walk;

static Walk walk_new(gboolean is_bounded, gboolean includes_boundary) {
  return (Walk){.marks = g_hash_table_new(NULL, NULL),
                .stack = g_array_new(FALSE, FALSE, sizeof(Visit)),
                .order = g_ptr_array_new(),
                .is_bounded = is_bounded,
                .includes_boundary = includes_boundary,
                .lowest_rank = is_bounded ? FSC_NONE : 0};
}

static GPtrArray *walk_finish(Walk *walk) {
  g_hash_table_unref(walk->marks);
  g_array_unref(walk->stack);
  return walk->order;
}

static void set_mark(Walk *walk, const FscTeOp *op, Mark mark) {
  g_hash_table_insert(walk->marks, (gpointer)op, GINT_TO_POINTER(mark));
}

static void add_boundary(Walk *walk, FscTeTensors tensors) {
  for (guint32 i = 0; i < tensors.length; i++) {
    set_mark(walk, tensors.items[i]->op, BOUNDARY);
    walk->lowest_rank = MIN(walk->lowest_rank, tensors.items[i]->op->rank);
  }
}

/* UNSEEN if the operation is now on the stack, to be decided. */
static Mark enter(Walk *walk, const FscTeOp *op) {
  if (op->rank < walk->lowest_rank)
    return OUTSIDE;
  Mark mark = GPOINTER_TO_INT(g_hash_table_lookup(walk->marks, op));
  if (mark == UNSEEN) {
    Visit visit = {op, 0, !walk->is_bounded};
    g_array_append_val(walk->stack, visit);
  } else if (mark == BOUNDARY) {
    mark = INSIDE;
    set_mark(walk, op, mark);
    if (walk->includes_boundary)
      g_ptr_array_add(walk->order, (gpointer)op);
  }
  return mark;
}

static void walk_from(Walk *walk, const FscTeOp *root) {
  for (enter(walk, root); walk->stack->len > 0;) {
    Visit *top = &g_array_index(walk->stack, Visit, walk->stack->len - 1);
    if (top->next == top->op->reads.length) {
      set_mark(walk, top->op, top->is_inside ? INSIDE : OUTSIDE);
      if (top->is_inside)
        g_ptr_array_add(walk->order, (gpointer)top->op);
      g_array_set_size(walk->stack, walk->stack->len - 1);
      continue;
    }
    Mark mark = enter(walk, top->op->reads.items[top->next]->op);
    if (mark != UNSEEN) {
      top->is_inside |= mark == INSIDE;
      top->next++;
    }
  }
}

static GPtrArray *walk_from_tensors(Walk *walk, FscTeTensors outputs) {
  for (guint32 i = 0; i < outputs.length; i++)
    walk_from(walk, outputs.items[i]->op);
  return walk_finish(walk);
}

GPtrArray *fsc_te_post_dfs(const GPtrArray *roots) {
  Walk walk = walk_new(FALSE, FALSE);
  for (guint i = 0; i < roots->len; i++)
    walk_from(&walk, roots->pdata[i]);
  return walk_finish(&walk);
}

GPtrArray *fsc_te_sub_graph(FscTeTensors outputs, FscTeTensors inputs, gboolean include_inputs) {
  Walk walk = walk_new(TRUE, include_inputs);
  add_boundary(&walk, inputs);
  return walk_from_tensors(&walk, outputs);
}

GPtrArray *fsc_te_scan_body(const FscTeOp *scan) {
  Walk walk = walk_new(TRUE, FALSE);
  add_boundary(&walk, scan->states);
  add_boundary(&walk, scan->inputs);
  return walk_from_tensors(&walk, scan->updates);
}
