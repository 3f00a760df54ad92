/* cache_read and cache_write, the primitives that change what reads what. */

#include "ir/te/schedule.h"

/* When TVM remakes a scan it leaves the scan's inputs stale, and of several outputs it follows only
 * the first. A rewrite in place would give other answers there. */
static const char *check_tensor(FscTeSchedule *schedule, const FscTeTensor *tensor) {
  if (!schedule->has_only_plain_ops)
    return "a cache among scans or operations with several outputs is not read from "
           "Python; " FSC_TE_ADVICE;
  return fsc_te_find_stage(schedule, tensor->op)
             ? NULL
             : FSC_TE_FAULT(schedule, "'%s' is not in the schedule", tensor->name);
}

/* `changes` maps variables to variables, and tensors to tensors. */
static FscTeExprs substitute(FscTeProgram *program, FscTeExprs body, GHashTable *changes) {
  g_autoptr(GPtrArray) parts = fsc_te_expr_parts(body);
  for (guint i = 0; i < parts->len; i++) {
    const FscTeExpr *part = parts->pdata[i];
    if (part->kind == FSC_TE_VARIABLE && g_hash_table_contains(changes, part))
      continue;
    FscTeExpr copy = *part;
    g_autofree const FscTeExpr **operands = g_new(const FscTeExpr *, part->operands.length);
    for (guint32 k = 0; k < part->operands.length; k++)
      operands[k] = g_hash_table_lookup(changes, part->operands.items[k]);
    copy.operands.items = operands;
    if (part->kind == FSC_TE_LOAD && g_hash_table_contains(changes, part->tensor))
      copy.tensor = g_hash_table_lookup(changes, part->tensor);
    const FscTeExpr *result = part->kind == FSC_TE_VARIABLE ? part : fsc_te_expr_new(program, copy);
    g_hash_table_insert(changes, (gpointer)part, (gpointer)result);
  }
  FscTeExprs result = FSC_TE_NEW_LIST(FscTeExprs, program, body.length);
  for (guint32 i = 0; i < body.length; i++)
    result.items[i] = g_hash_table_lookup(changes, body.items[i]);
  return result;
}

/* The body that copies `tensor`. */
static FscTeExprs copy_of(FscTeProgram *program, const FscTeTensor *tensor, FscTeAxes axes) {
  FscTeExprs indices = FSC_TE_NEW_LIST(FscTeExprs, program, axes.length);
  for (guint32 i = 0; i < axes.length; i++)
    indices.items[i] = axes.items[i]->variable;
  FscTeExprs body = FSC_TE_NEW_LIST(FscTeExprs, program, 1);
  body.items[0] =
      fsc_te_expr_new(program, (FscTeExpr){FSC_TE_LOAD, tensor->dtype, indices, .tensor = tensor});
  return body;
}

static const FscTeAxis *new_axis(FscTeProgram *program, const char *name, const FscTeExpr *extent) {
  static const FscTeExpr zero = {FSC_TE_INTEGER, "int32", .integer = 0};
  const FscTeExpr *variable = fsc_te_variable(program, name, extent->dtype);
  return fsc_te_axis_new(program, (FscTeAxis){FSC_TE_AXIS_SPATIAL, variable, &zero, extent});
}

static const FscTeTensor *add_cache(FscTeSchedule *schedule, const FscTeOp *beside,
                                    const char *name, FscTeAxes axes, FscTeExprs body) {
  FscTeOp draft = {FSC_TE_COMPUTE, .name = name, .axes = axes, .body = body};
  FscTeOp *cache = fsc_te_op_new(schedule->program, draft, NULL, 0);
  cache->rank = beside->rank;
  g_hash_table_add(schedule->cache_names, (gpointer)name);
  fsc_te_join_group(fsc_te_add_stage(schedule, cache), fsc_te_find_stage(schedule, beside)->group);
  return cache->outputs.items[0];
}

static void rewrite(FscTeSchedule *schedule, const FscTeOp *op, FscTeExprs body) {
  if (!g_hash_table_contains(schedule->originals, op))
    g_hash_table_insert(schedule->originals, (gpointer)op, g_memdup2(op, sizeof *op));
  fsc_te_op_set_body(schedule->program, (FscTeOp *)op, body);
}

static gboolean reads(const FscTeOp *op, const FscTeTensor *tensor) {
  for (guint32 i = 0; i < op->reads.length; i++)
    if (op->reads.items[i] == tensor)
      return TRUE;
  return FALSE;
}

const char *fsc_te_cache_read(FscTeSchedule *schedule, const FscTeTensor *tensor, const char *scope,
                              const GPtrArray *readers, const FscTeTensor **cache) {
  FscTeProgram *program = schedule->program;
  FscArena *arena = program->store->arena;
  const char *fault = check_tensor(schedule, tensor);
  if (fault)
    return fault;
  g_autoptr(GString) name = g_string_new(NULL);
  g_string_printf(name, "%s.%s", tensor->name, scope);
  while (g_hash_table_contains(schedule->cache_names, name->str))
    g_string_insert(name, (gssize)strlen(tensor->name), ".d");
  FscTeAxes axes = FSC_TE_NEW_LIST(FscTeAxes, program, tensor->shape.length);
  for (guint32 i = 0; i < axes.length; i++)
    axes.items[i] = new_axis(program, fsc_arena_printf(arena, "ax%u", i), tensor->shape.items[i]);
  *cache = add_cache(schedule, tensor->op, fsc_intern_string(program->store, name->str), axes,
                     copy_of(program, tensor, axes));

  for (guint i = 0; i < readers->len; i++) {
    const FscTeOp *reader = readers->pdata[i];
    if (reader->kind != FSC_TE_COMPUTE || !fsc_te_find_stage(schedule, reader) ||
        !reads(reader, tensor))
      return FSC_TE_FAULT(schedule, "'%s' is not a compute of this schedule that reads '%s'",
                          reader->name, tensor->name);
    g_autoptr(GHashTable) changes = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(changes, (gpointer)tensor, (gpointer)*cache);
    rewrite(schedule, reader, substitute(program, reader->body, changes));
  }
  return NULL;
}

static gboolean has_own_loops(const FscTeStage *stage) {
  const FscTeOp *op = stage->op;
  gboolean has_them = stage->loops->len == op->axes.length + op->reduce_axes.length;
  for (guint32 i = 0; has_them && i < op->axes.length; i++)
    has_them = fsc_te_loop(stage, i)->axis == op->axes.items[i];
  return has_them;
}

const char *fsc_te_cache_write(FscTeSchedule *schedule, const FscTeTensor *tensor,
                               const char *scope, const FscTeTensor **cache) {
  FscTeProgram *program = schedule->program;
  FscArena *arena = program->store->arena;
  const FscTeOp *op = tensor->op;
  const char *fault = check_tensor(schedule, tensor);
  if (fault)
    return fault;
  FscTeStage *stage = fsc_te_find_stage(schedule, op);
  if (op->kind != FSC_TE_COMPUTE)
    return FSC_TE_FAULT(schedule, "'%s' is not a compute", op->name);
  if (!has_own_loops(stage))
    return "cache_write after the loops have changed makes a new layout, which is not read from "
           "Python; " FSC_TE_ADVICE;

  g_autoptr(GHashTable) changes = g_hash_table_new(NULL, NULL);
  FscTeAxes axes = FSC_TE_NEW_LIST(FscTeAxes, program, op->axes.length);
  for (guint32 i = 0; i < axes.length; i++) {
    const FscTeAxis *old = op->axes.items[i];
    axes.items[i] =
        new_axis(program, fsc_arena_printf(arena, "%s.c", old->variable->word), old->extent);
    g_hash_table_insert(changes, (gpointer)old->variable, (gpointer)axes.items[i]->variable);
  }
  *cache = add_cache(schedule, op, fsc_arena_printf(arena, "%s.%s", op->name, scope), axes,
                     substitute(program, op->body, changes));
  rewrite(schedule, op, copy_of(program, *cache, op->axes));
  g_array_set_size(stage->loops, op->axes.length);
  return NULL;
}

const FscTeOp *fsc_te_original(const FscTeSchedule *schedule, const FscTeOp *op) {
  const FscTeOp *original = schedule ? g_hash_table_lookup(schedule->originals, op) : NULL;
  return original ? original : op;
}

static gboolean restore(gpointer op, gpointer original, gpointer unused G_GNUC_UNUSED) {
  *(FscTeOp *)op = *(const FscTeOp *)original;
  return TRUE;
}

void fsc_te_undo_caches(FscTeSchedule *schedule) {
  g_hash_table_foreach_remove(schedule->originals, restore, NULL);
}
