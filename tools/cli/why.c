#include "analysis/explain/names.h"
#include "render/explain/views.h"
#include "render/picture/fusion/views.h"
#include "tools/cli/pictures.h"
#include "tools/cli/question.h"

enum {
  /* Keeping every witness may cost the square of this. */
  MOST_NODES_IN_FULL = 30000
};

/* A fused function that is called several times is one thing, and its first call stands for it. */
static const FscValue *find_subject(const FscRun *run, const FscDecisions *decisions,
                                    GError **error) {
  const char *name = run->operands[1];
  g_autoptr(GPtrArray) found = fsc_lookup_all(decisions, name, NULL);
  if (!found || found->len == 1 || !fsc_names_fused_function(decisions, name))
    return fsc_lookup_one(decisions, name, error);
  if (!decisions->fusion->options.in_full)
    fsc_note(run,
             "%s is called %u times, and this is the first; fusescope groups FILE %s lists all",
             name, found->len, name);
  return found->pdata[0];
}

FscWhy *fsc_run_ask(const FscRun *run, const FscDecisions *decisions, GError **error) {
  const FscValue *values[2] = {NULL, NULL};
  if (run->n_operands == 2)
    values[0] = find_subject(run, decisions, error);
  else if (!fsc_lookup_pair(decisions, (const char *const *)run->operands + 1, values, error))
    return NULL;
  if (!values[0])
    return NULL;
  return fsc_why_new(decisions, values[0], values[1] == values[0] ? NULL : values[1]);
}

/* Sets `is_partial` and shows nothing, if it is given and the records lack witnesses. */
static FscStatus answer(FscRun *run, const FscFusion *fusion, gboolean *is_partial,
                        GError **error) {
  g_autoptr(FscDecisions) decisions = fsc_decisions_new(fusion);
  g_autoptr(FscWhy) why = fsc_run_ask(run, decisions, error);
  if (!why)
    return FSC_STATUS_FAILED;
  if (is_partial && fsc_why_is_partial(why) && fusion->graph->n_nodes <= MOST_NODES_IN_FULL) {
    *is_partial = TRUE;
    return FSC_STATUS_DONE;
  }
  g_autoptr(FscScene) scene = fsc_run_wants_picture(run) ? fsc_why_scene(why) : NULL;
  if (scene && fsc_run_write_scene(run, scene, error) == FSC_STATUS_FAILED)
    return FSC_STATUS_FAILED;
  if (fsc_run_draws_to_output(run))
    return FSC_STATUS_DONE;
  if (run->arguments.json) {
    FscJson *json = fsc_json_begin(run->out.file);
    fsc_json_why(json, why);
    fsc_json_end(json);
  } else {
    fsc_print_why(run->out, why);
  }
  return FSC_STATUS_DONE;
}

static FscStatus run_why(FscRun *run, GError **error) {
  g_autoptr(FscModule) module = fsc_run_open(run, 0, error);
  g_autoptr(FscFusion) fusion = module ? fsc_run_fuse(run, module, error) : NULL;
  gboolean is_partial = FALSE;
  FscStatus status = fusion ? answer(run, fusion, &is_partial, error) : FSC_STATUS_FAILED;
  if (!is_partial)
    return status;
  run->fusion_options.in_full = TRUE;
  g_autoptr(FscFusion) full = fsc_fusion_new(module, run->fusion_options, error);
  return full ? answer(run, full, NULL, error) : FSC_STATUS_FAILED;
}

const FscCommand fsc_why_command = {
    .name = "why",
    .operands = "FILE A [B]",
    .least_operands = 2,
    .most_operands = 3,
    .option_sets = FSC_OPTIONS_JSON | FSC_OPTIONS_FOR_DRAWING | FSC_OPTIONS_FOR_FUSING,
    .summary = "Why A and B are or are not in one kernel",
    .description = "With A alone, why its kernel ends where it does. A name is a binding, a kernel "
                   "or a fused\nfunction, with FUNCTION: in front or @LINE behind where needed.",
    .run = run_why,
};
