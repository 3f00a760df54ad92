/* Each dimension of a state but its time is followed forwards through the body, in post-DFS order,
 * for as long as it is indexed by bare axis variables. It is fixed if it arrives in the same
 * dimension of its own update, and nothing spoiled it on any path. */

#include "analysis/te/fix-point.h"

static gpointer key_of(FscTeDimension dimension) {
  return GUINT_TO_POINTER(fsc_te_dimension_id(dimension));
}

const FscTeStep *fsc_te_scan_step(const FscTeScan *scan, FscTeDimension dimension) {
  return g_hash_table_lookup(scan->steps, key_of(dimension));
}

/* Until the end, FSC_TE_FIXED means only that nothing has spoiled it. The first cause stays. */
static void spoil(FscTeScan *scan, const FscTeStep *step, FscTeVerdict verdict, guint32 other) {
  FscTeScanAxis *axis = &scan->axes[step->axis];
  if (axis->verdict == FSC_TE_FIXED) {
    axis->verdict = verdict;
    axis->last = step;
    axis->other = other;
  }
}

/* `op` reads `source` into `target`, or with an index of another sort if that has no tensor. */
static void follow(FscTeScan *scan, FscArena *arena, const FscTeOp *op, const FscTeExpr *load,
                   FscTeDimension source, FscTeDimension target) {
  const FscTeStep *previous = fsc_te_scan_step(scan, source);
  if (!previous)
    return;
  FscTeStep *step = FSC_NEW(arena, FscTeStep, 1);
  *step = (FscTeStep){previous, previous->axis, op, load, target};
  const FscTeStep *rival = target.tensor ? fsc_te_scan_step(scan, target) : NULL;
  if (!target.tensor) {
    spoil(scan, step, FSC_TE_INDEXED, FSC_NONE);
  } else if (!rival) {
    g_hash_table_insert(scan->steps, key_of(target), step);
    if (scan->axes[step->axis].verdict == FSC_TE_FIXED)
      scan->axes[step->axis].last = step;
  } else if (rival->axis != step->axis) {
    spoil(scan, rival, FSC_TE_MIXED, step->axis);
    spoil(scan, step, FSC_TE_MIXED, rival->axis);
  }
}

static void follow_compute(FscTeScan *scan, FscArena *arena, const FscTeOp *op) {
  for (guint32 i = 0; i < op->loads.length; i++) {
    const FscTeExpr *load = op->loads.items[i];
    for (guint32 k = 0; k < load->operands.length; k++) {
      guint32 position = fsc_te_axis_position(op, load->operands.items[k]);
      for (guint32 j = 0; j < op->outputs.length; j++)
        follow(scan, arena, op, load, (FscTeDimension){load->tensor, k},
               (FscTeDimension){position == FSC_NONE ? NULL : op->outputs.items[j], position});
    }
  }
}

static void follow_scan(FscTeScan *scan, FscArena *arena, const FscTeOp *op) {
  for (guint32 i = 0; i < op->outputs.length; i++) {
    for (guint32 k = 1; k < op->outputs.items[i]->shape.length; k++) {
      FscTeDimension target = {op->outputs.items[i], k};
      follow(scan, arena, op, NULL, (FscTeDimension){op->updates.items[i], k}, target);
      follow(scan, arena, op, NULL, (FscTeDimension){op->inits.items[i], k}, target);
    }
  }
}

static void start_axes(FscTeScan *scan, FscArena *arena) {
  const FscTeOp *op = scan->op;
  for (guint32 i = 0; i < op->states.length; i++)
    scan->n_axes += op->states.items[i]->shape.length - 1;
  scan->axes = FSC_NEW(arena, FscTeScanAxis, scan->n_axes);
  for (guint32 i = 0, axis = 0; i < op->states.length; i++) {
    const FscTeTensor *state = op->states.items[i];
    for (guint32 k = 1; k < state->shape.length; k++, axis++) {
      FscTeStep *step = FSC_NEW(arena, FscTeStep, 1);
      *step = (FscTeStep){NULL, axis, state->op, NULL, {state, k}};
      g_hash_table_insert(scan->steps, key_of(step->at), step);
      scan->axes[axis] = (FscTeScanAxis){fsc_arena_printf(arena, "%s.out%u.i%u", op->name, i, k),
                                         .state = step->at, .update = {op->updates.items[i], k},
                                         .last = step, .other = FSC_NONE};
    }
  }
}

static void settle_arrivals(FscTeScan *scan) {
  for (guint32 i = 0; i < scan->n_axes; i++) {
    const FscTeStep *arrival = fsc_te_scan_step(scan, scan->axes[i].update);
    if (!arrival || arrival->axis != i)
      spoil(scan, scan->axes[i].last, FSC_TE_LOST, FSC_NONE);
    else if (scan->axes[i].verdict == FSC_TE_FIXED)
      scan->axes[i].last = arrival;
  }
  for (guint32 i = 0; i < scan->op->updates.length; i++) {
    const FscTeTensor *update = scan->op->updates.items[i];
    for (guint32 k = 0; k < update->shape.length; k++) {
      const FscTeStep *arrival = fsc_te_scan_step(scan, (FscTeDimension){update, k});
      if (arrival && scan->axes[arrival->axis].verdict == FSC_TE_LOST) {
        scan->axes[arrival->axis].verdict = FSC_TE_MOVED;
        scan->axes[arrival->axis].last = arrival;
      }
    }
  }
}

/* The body's reach graph, from each dimension that TVM gives an entry in it. */
static GHashTable *index_reach(const GPtrArray *body) {
  GHashTable *reach = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
  for (guint i = 0; i < body->len; i++) {
    const FscTeOp *op = body->pdata[i];
    gboolean is_scan = op->kind == FSC_TE_SCAN;
    for (guint32 j = 0; j < (is_scan ? op->outputs.length : op->kind == FSC_TE_COMPUTE); j++)
      for (guint32 k = is_scan; k < op->outputs.items[j]->shape.length; k++)
        g_hash_table_insert(reach, key_of((FscTeDimension){op->outputs.items[j], k}),
                            g_array_new(FALSE, FALSE, sizeof(FscTeDimension)));
  }
  g_autoptr(GArray) edges = fsc_te_reach_graph(body);
  for (guint i = 0; i < edges->len; i++) {
    const FscTeReach *edge = &g_array_index(edges, FscTeReach, i);
    g_array_append_val((GArray *)g_hash_table_lookup(reach, key_of(edge->from)), edge->to);
  }
  return reach;
}

static gboolean is_state(const FscTeOp *scan, const FscTeTensor *tensor) {
  for (guint32 i = 0; tensor->op->kind == FSC_TE_PLACEHOLDER && i < scan->states.length; i++)
    if (scan->states.items[i] == tensor)
      return TRUE;
  return FALSE;
}

/* TVM's last check searches backwards from the update for another dimension of a state. The reach
 * graph leaves out reads of states, so it finds one only as the init of an inner scan. It aborts
 * at any dimension that has no entry, which this returns. */
static FscTeDimension search_backwards(const FscTeScan *scan, FscTeScanAxis *axis,
                                       GHashTable *reach) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(FscTeDimension));
  for (g_array_append_val(stack, axis->update); stack->len > 0;) {
    FscTeDimension top = g_array_index(stack, FscTeDimension, stack->len - 1);
    g_array_set_size(stack, stack->len - 1);
    if (key_of(top) != key_of(axis->state) && is_state(scan->op, top.tensor)) {
      axis->verdict = FSC_TE_CROSSED;
      break;
    }
    const GArray *sources = g_hash_table_lookup(reach, key_of(top));
    if (!sources)
      return top;
    for (guint i = 0; i < sources->len; i++)
      if (g_hash_table_add(seen, key_of(g_array_index(sources, FscTeDimension, i))))
        g_array_append_val(stack, g_array_index(sources, FscTeDimension, i));
  }
  return (FscTeDimension){0};
}

static const char *why_no_entry(FscTeDimension gap) {
  const FscTeOp *op = gap.tensor->op;
  return op->kind == FSC_TE_EXTERN                         ? "an extern operation"
         : op->kind == FSC_TE_SCAN && gap.index == 0       ? "the time of an inner scan"
         : op->kind == FSC_TE_COMPUTE && gap.tensor->index ? "any output of a compute but the first"
                                                           : "what is outside the body";
}

static gboolean check_interference(const FscTeProgram *program, FscTeScan *scan, GError **error) {
  g_autoptr(GHashTable) reach = NULL;
  for (guint32 i = 0; i < scan->n_axes; i++) {
    if (scan->axes[i].verdict != FSC_TE_FIXED)
      continue;
    reach = reach ? reach : index_reach(scan->body);
    FscTeDimension gap = search_backwards(scan, &scan->axes[i], reach);
    if (gap.tensor) {
      fsc_source_error(program->store->source, error, gap.tensor->op->where,
                       "TVM aborts on this scan with \"cannot find reach of\": the axis %s depends "
                       "on dimension %u of '%s', and TVM's reach graph has no entry for %s",
                       scan->axes[i].name, gap.index, gap.tensor->name, why_no_entry(gap));
      return FALSE;
    }
  }
  return TRUE;
}

FscTeScan *fsc_te_scan_new(const FscTeProgram *program, const FscTeOp *op, FscArena *arena,
                           GError **error) {
  FscTeScan *scan = FSC_NEW(arena, FscTeScan, 1);
  *scan = (FscTeScan){op, fsc_te_scan_body(op), .steps = g_hash_table_new(NULL, NULL)};
  start_axes(scan, arena);
  for (guint i = 0; i < scan->body->len; i++) {
    const FscTeOp *member = scan->body->pdata[i];
    if (member->kind == FSC_TE_COMPUTE)
      follow_compute(scan, arena, member);
    else if (member->kind == FSC_TE_SCAN)
      follow_scan(scan, arena, member);
  }
  settle_arrivals(scan);
  if (check_interference(program, scan, error))
    return scan;
  fsc_te_scan_clear(scan);
  return NULL;
}

void fsc_te_scan_clear(FscTeScan *scan) {
  g_ptr_array_unref(scan->body);
  g_hash_table_unref(scan->steps);
}

GPtrArray *fsc_te_chain(const FscTeStep *last) {
  guint length = 0;
  for (const FscTeStep *step = last; step->previous; step = step->previous)
    length++;
  GPtrArray *chain = g_ptr_array_new();
  g_ptr_array_set_size(chain, (int)length);
  for (const FscTeStep *step = last; step->previous; step = step->previous)
    chain->pdata[--length] = (gpointer)step;
  return chain;
}
