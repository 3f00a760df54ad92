#include "analysis/pattern/fusion.h"
#include "render/pattern/views.h"
#include "tools/cli/study.h"

static FscStatus run_matches(FscRun *run, GError **error) {
  if (!fsc_offload_is_wanted(run->fusion_options.offload)) {
    g_set_error(error, FSC_ERROR, FSC_ERROR_USAGE,
                "matches needs --patterns FILE or --backend NAME");
    return FSC_STATUS_FAILED;
  }
  g_auto(FscStudy) study = {0};
  if (!fsc_run_study(run, &study, error))
    return FSC_STATUS_FAILED;
  g_autoptr(FscOutcome) outcome = fsc_outcome_new(study.decisions);
  g_autoptr(FscJson) json = fsc_run_json(run);
  if (json)
    fsc_json_outcome(json, outcome);
  else
    fsc_print_outcome(run->out, outcome, run->arguments.patterns && !run->arguments.backends);
  return FSC_STATUS_DONE;
}

const FscCommand fsc_matches_command = {
    .name = "matches",
    .operands = "FILE",
    .least_operands = 1,
    .most_operands = 1,
    .option_sets = FSC_OPTIONS_JSON | FSC_OPTIONS_FOR_FUSING | FSC_OPTIONS_DIM,
    .tells = FSC_TOPIC_MATCHES,
    .summary = "What each pattern took, and why the rest stays on the host",
    .description =
        "Takes --patterns or --backend. Each call on the host has its nearest miss: the\n"
        "first node or condition that failed, or the match that won.",
    .run = run_matches,
};
