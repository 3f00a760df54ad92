#include "analysis/explain/names.h"
#include "render/explain/views.h"
#include "render/text/views.h"
#include "tools/cli/command.h"

static FscStatus show_named(FscRun *run, GError **error) {
  g_autoptr(FscModule) module = fsc_run_open(run, 0, error);
  g_autoptr(FscFusion) fusion = module ? fsc_run_fuse(run, module, error) : NULL;
  g_autoptr(FscDecisions) decisions = fusion ? fsc_decisions_new(fusion) : NULL;
  g_autoptr(GPtrArray) values =
      decisions ? fsc_lookup_all(decisions, run->operands[1], error) : NULL;
  if (!values)
    return FSC_STATUS_FAILED;
  if (run->arguments.json) {
    FscJson *json = fsc_json_begin(run->out.file);
    fsc_json_groups_of(json, decisions, values);
    fsc_json_end(json);
  } else {
    fsc_print_groups_of(run->out, decisions, values);
  }
  return FSC_STATUS_DONE;
}

static FscStatus run_groups(FscRun *run, GError **error) {
  if (run->n_operands == 2)
    return show_named(run, error);
  return fsc_run_view(run, fsc_print_groups, fsc_json_groups, error);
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
