#include "analysis/explain/names.h"
#include "render/explain/views.h"
#include "render/text/views.h"
#include "tools/cli/study.h"

static FscStatus show_named(FscRun *run, GError **error) {
  g_auto(FscStudy) study = {0};
  if (!fsc_run_study(run, &study, error))
    return FSC_STATUS_FAILED;
  g_autoptr(GPtrArray) values = fsc_lookup_all(study.decisions, run->operands[1], error);
  if (!values)
    return FSC_STATUS_FAILED;
  g_autoptr(FscJson) json = fsc_run_json(run);
  if (json)
    fsc_json_groups_of(json, study.decisions, values);
  else
    fsc_print_groups_of(run->out, study.decisions, values);
  return FSC_STATUS_DONE;
}

static FscStatus run_groups(FscRun *run, GError **error) {
  if (run->n_operands == 2)
    return show_named(run, error);
  g_autoptr(FscModule) module = fsc_run_open(run, 0, error);
  g_autoptr(FscFusion) fusion = module ? fsc_run_fuse(run, module, error) : NULL;
  if (!fusion)
    return FSC_STATUS_FAILED;
  g_autoptr(FscJson) json = fsc_run_json(run);
  if (json)
    fsc_json_groups(json, fusion);
  else
    fsc_print_groups(run->out, fusion);
  return FSC_STATUS_DONE;
}

const FscCommand fsc_groups_command = {
    .name = "groups",
    .operands = "FILE [NAME]",
    .least_operands = 1,
    .most_operands = 2,
    .option_sets = FSC_OPTIONS_JSON | FSC_OPTIONS_FOR_FUSING,
    .summary = "Each kernel and the calls in it",
    .description =
        "Bindings go by their names in the input. Every call is in one group, alone or not.\n"
        "With NAME, which may come from a profile, each call of that kernel is shown in full.",
    .run = run_groups,
};
