#include "tools/cli/dataflow.h"

#include "ir/lookup.h"
#include "render/dataflow/views.h"
#include "tools/cli/open.h"
#include "tools/cli/pictures.h"

/* Passes a NULL module through. */
static FscDataflow *convert(const FscRun *run, const FscModule *module, GError **error) {
  if (!module || !fsc_check_has_graph(module, error))
    return NULL;
  return fsc_dataflow_new(module, (guint32)run->arguments.min_size, FSC_RESULT_AS_PRINTED, error);
}

FscStatus fsc_run_draw_blocks(FscRun *run, GError **error) {
  const char *name = run->arguments.function;
  if (run->arguments.focus || run->arguments.radius) {
    g_set_error(error, FSC_ERROR, FSC_ERROR_USAGE, "--view blocks has no focus; try --function");
    return FSC_STATUS_FAILED;
  }
  fsc_note_idle(run, FSC_OPTIONS_KIND | FSC_OPTIONS_PATTERNS | FSC_OPTIONS_DIM, "on --view blocks");
  g_autoptr(FscModule) module = fsc_run_open_for(run, 0, FSC_GOAL_DATAFLOW, error);
  g_autoptr(FscDataflow) dataflow = convert(run, module, error);
  const FscFunction *only =
      dataflow && name ? fsc_lookup_function(module, name, FSC_FUNCTION_GRAPH, error) : NULL;
  if (!dataflow || (name && !only))
    return FSC_STATUS_FAILED;
  g_autoptr(FscScene) scene = fsc_dataflow_scene(dataflow, only);
  return fsc_run_write_scene(run, scene, error);
}

static void note_outsiders(const FscRun *run, const FscDataflow *dataflow) {
  g_autoptr(GString) text = g_string_new(NULL);
  fsc_append_block_counts(text, dataflow->after);
  if (dataflow->after.n_outside > 0)
    fsc_note(run, "%s; --explain says why", text->str);
}

static FscStatus run_dataflow(FscRun *run, GError **error) {
  const FscArguments *given = &run->arguments;
  if (given->json && g_strcmp0(given->output, "-") == 0) {
    g_set_error(error, FSC_ERROR, FSC_ERROR_USAGE,
                "--json and the module cannot share standard output; give -o FILE");
    return FSC_STATUS_FAILED;
  }
  g_autoptr(FscModule) module = fsc_run_open_for(run, 0, FSC_GOAL_DATAFLOW, error);
  g_autoptr(FscDataflow) dataflow = convert(run, module, error);
  gboolean writes_module = given->output || !(given->json || given->explain);
  if (!dataflow ||
      (writes_module && fsc_run_write_module(run, dataflow->module, error) != FSC_STATUS_DONE))
    return FSC_STATUS_FAILED;
  g_autoptr(FscJson) json = fsc_run_json(run);
  if (json) {
    fsc_json_dataflow(json, dataflow);
  } else if (given->explain) {
    fsc_print_dataflow(run->out, dataflow);
    fsc_print_dataflow_hazards(run->out, dataflow);
  } else {
    note_outsiders(run, dataflow);
    fsc_print_dataflow_hazards(run->notes, dataflow);
  }
  return dataflow->flaws->len > 0 ? FSC_STATUS_FOUND : FSC_STATUS_DONE;
}

const FscCommand fsc_dataflow_command = {
    .name = "dataflow",
    .operands = "FILE",
    .least_operands = 1,
    .most_operands = 1,
    .option_sets = FSC_OPTIONS_OUTPUT | FSC_OPTIONS_JSON | FSC_OPTIONS_DATAFLOW,
    .summary = "The module that ConvertToDataflow makes",
    .description = "With --explain or --json, why each binding stays outside a block; the module "
                   "then needs -o.\nThe status is 1 if that module is ill-formed, as TVM's is.",
    .run = run_dataflow,
};
