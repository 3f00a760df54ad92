/* A TE program as JSON. Names are TVM's own, and several operations may share one, so each record
 * also has post-DFS numbers. */

#include "render/te/views.h"
#include "render/te/words.h"

enum {
  MOST_PATH_LOOPS = 20000000
};

gboolean fsc_te_fits_json(const FscTe *te, GError **error) {
  guint64 n_loops = 0;
  for (guint i = 0; te->attachments && i < te->program->schedule->stages->len; i++)
    n_loops += te->attachments[i].path_length;
  if (n_loops <= MOST_PATH_LOOPS)
    return TRUE;
  g_set_error(error, FSC_ERROR, FSC_ERROR_OUTPUT,
              "the attach paths have %" G_GUINT64_FORMAT " loops in all, and JSON takes up to %d; "
              "fusescope te without --json shows them as one nest",
              n_loops, MOST_PATH_LOOPS);
  return FALSE;
}

static void write_op_names(FscJson *json, const char *key, const GPtrArray *ops) {
  fsc_json_array(json, key);
  for (guint i = 0; i < ops->len; i++)
    fsc_json_string(json, NULL, ((const FscTeOp *)ops->pdata[i])->name);
  fsc_json_end_array(json);
}

static void write_numbers(FscJson *json, const FscTe *te, const char *key, const GPtrArray *ops) {
  fsc_json_array(json, key);
  for (guint i = 0; i < ops->len; i++)
    fsc_json_id(json, NULL, te->numbers[((const FscTeOp *)ops->pdata[i])->id]);
  fsc_json_end_array(json);
}

static void write_tensors(FscJson *json, const char *key, FscTeTensors tensors) {
  fsc_json_array(json, key);
  for (guint32 i = 0; i < tensors.length; i++)
    fsc_json_string(json, NULL, tensors.items[i]->name);
  fsc_json_end_array(json);
}

static void open_op(FscJson *json, const FscTe *te, const FscTeOp *op) {
  fsc_json_object(json, NULL);
  fsc_json_string(json, "op", op->name);
  fsc_json_id(json, "number", te->numbers[op->id]);
}

static void write_text(FscJson *json, const char *key, GString *text) {
  fsc_json_string(json, key, text->str);
  g_string_truncate(text, 0);
}

static void write_dimension(FscJson *json, const FscTe *te, const char *key,
                            FscTeDimension dimension) {
  fsc_json_object(json, key);
  fsc_json_string(json, "tensor", dimension.tensor->name);
  fsc_json_id(json, "number", te->numbers[dimension.tensor->op->id]);
  fsc_json_integer(json, "dimension", dimension.index);
  fsc_json_end_object(json);
}

static void write_reads(FscJson *json, const FscTe *te) {
  fsc_json_array(json, "reads");
  for (guint i = 0; i < te->order->len; i++) {
    const FscTeOp *op = te->order->pdata[i];
    open_op(json, te, op);
    fsc_json_string(json, "kind", fsc_te_kind_name(op));
    write_tensors(json, "tensors", op->reads);
    fsc_json_array(json, "numbers");
    for (guint32 k = 0; k < op->reads.length; k++)
      fsc_json_id(json, NULL, te->numbers[op->reads.items[k]->op->id]);
    fsc_json_end_array(json);
    fsc_json_end_object(json);
  }
  fsc_json_end_array(json);
}

static void write_feeds(FscJson *json, const FscTe *te, GString *text) {
  fsc_json_array(json, "feeds");
  for (guint i = 0; i < te->order->len; i++) {
    FscTeTensors outputs = ((const FscTeOp *)te->order->pdata[i])->outputs;
    for (guint32 k = 0; k < outputs.length; k++) {
      fsc_json_object(json, NULL);
      fsc_json_string(json, "tensor", outputs.items[k]->name);
      fsc_json_id(json, "number", i);
      fsc_append_te_type(text, te, outputs.items[k]);
      write_text(json, "type", text);
      write_op_names(json, "ops", fsc_te_readers(te, outputs.items[k]));
      write_numbers(json, te, "numbers", fsc_te_readers(te, outputs.items[k]));
      fsc_json_end_object(json);
    }
  }
  fsc_json_end_array(json);
}

static void write_path(FscJson *json, const FscTe *te, const FscTeStage *stage) {
  fsc_json_array(json, "path");
  for (FscTePathCursor at = {stage, 0}; fsc_te_path_next(te->attachments, &at);)
    fsc_json_string(json, NULL, fsc_te_loop(at.stage, at.position)->axis->variable->word);
  fsc_json_end_array(json);
}

static void write_attachments(FscJson *json, const FscTe *te) {
  static const char *const kinds[] = {"root", "inlined", "at_loop", "in_scan"};
  const GPtrArray *stages = te->program->schedule->stages;
  gboolean has_paths = fsc_te_fits_json(te, NULL);
  fsc_json_array(json, "attach");
  for (guint i = 0; i < stages->len; i++) {
    const FscTeStage *stage = stages->pdata[i];
    const FscTeStage *parent = te->attachments[i].parent;
    if (!stage->op)
      continue;
    open_op(json, te, stage->op);
    fsc_json_string(json, "kind", kinds[te->attachments[i].decider->attach_kind]);
    fsc_json_string(json, "parent", parent ? fsc_te_stage_name(parent) : NULL);
    fsc_json_integer(json, "parent_loops", te->attachments[i].n_loops);
    if (has_paths)
      write_path(json, te, stage);
    fsc_json_array(json, "loops");
    for (guint k = 0; k < stage->loops->len; k++)
      fsc_json_string(json, NULL, fsc_te_loop(stage, k)->axis->variable->word);
    fsc_json_end_array(json);
    fsc_json_end_object(json);
  }
  fsc_json_end_array(json);
}

static void write_reach(FscJson *json, const FscTe *te, const GPtrArray *ops) {
  g_autoptr(GArray) edges = fsc_te_reach_graph(ops);
  fsc_json_array(json, "reach");
  for (guint i = 0; i < edges->len; i++) {
    const FscTeReach *edge = &g_array_index(edges, FscTeReach, i);
    fsc_json_object(json, NULL);
    write_dimension(json, te, "from", edge->from);
    write_dimension(json, te, "to", edge->to);
    fsc_json_boolean(json, "bare", edge->is_bare);
    fsc_json_end_object(json);
  }
  fsc_json_end_array(json);
}

static void write_axis(FscJson *json, const FscTe *te, const FscTeScan *scan,
                       const FscTeScanAxis *axis, GString *text) {
  g_autoptr(GPtrArray) chain = fsc_te_chain(axis->last);
  fsc_json_object(json, NULL);
  fsc_json_string(json, "axis", axis->name);
  fsc_json_boolean(json, "fixed", axis->verdict == FSC_TE_FIXED);
  fsc_json_string(json, "code", fsc_te_verdict_code(axis->verdict));
  fsc_append_te_reason(text, te, scan, axis);
  write_text(json, "reason", text);
  g_string_append(text, fsc_te_consequence(axis->verdict == FSC_TE_FIXED));
  g_strdelimit(text->str, "\n", ' ');
  write_text(json, "consequence", text);
  fsc_json_array(json, "chain");
  for (guint i = 0; i < chain->len; i++) {
    const FscTeStep *step = chain->pdata[i];
    open_op(json, te, step->op);
    write_dimension(json, te, "reads", step->previous->at);
    fsc_json_id(json, "into_dimension", step->at.tensor ? step->at.index : FSC_NONE);
    fsc_append_te_step(text, te, step);
    write_text(json, "text", text);
    fsc_json_end_object(json);
  }
  fsc_json_end_array(json);
  fsc_json_end_object(json);
}

static void write_scans(FscJson *json, const FscTe *te, GString *text) {
  fsc_json_array(json, "scans");
  for (guint i = 0; i < te->scans->len; i++) {
    const FscTeScan *scan = te->scans->pdata[i];
    open_op(json, te, scan->op);
    write_tensors(json, "inits", scan->op->inits);
    write_tensors(json, "states", scan->op->states);
    write_tensors(json, "updates", scan->op->updates);
    write_tensors(json, "inputs", scan->op->inputs);
    write_op_names(json, "body", scan->body);
    fsc_json_array(json, "fix_point");
    for (guint32 k = 0; k < scan->n_axes; k++)
      write_axis(json, te, scan, &scan->axes[k], text);
    fsc_json_end_array(json);
    fsc_json_end_object(json);
  }
  fsc_json_end_array(json);
}

void fsc_json_te(FscJson *json, const FscTe *te, const GPtrArray *part) {
  g_autoptr(GString) text = g_string_new(NULL);
  write_op_names(json, "roots", te->program->roots);
  write_op_names(json, "post_dfs", te->order);
  if (part)
    write_op_names(json, "sub_graph", part);
  write_reads(json, te);
  write_feeds(json, te, text);
  if (te->attachments)
    write_attachments(json, te);
  write_reach(json, te, part ? part : te->order);
  write_scans(json, te, text);
}
