#include "tools/cli/command.h"

static FscStatus run_annotate(FscRun *run, GError **error) {
  g_autoptr(FscModule) module = fsc_run_open(run, 0, error);
  if (module && module->store->dialect.is_relay) {
    g_set_error(error, FSC_ERROR, FSC_ERROR_USAGE,
                "Relay has nothing to annotate, since its operators have fixed kinds; "
                "fusescope kinds lists them");
    return FSC_STATUS_FAILED;
  }
  g_autoptr(FscKinds) kinds =
      module ? fsc_kinds_new(module, FSC_ANNOTATE_LIKE_TVM, run->kind_overrides, error) : NULL;
  if (!kinds)
    return FSC_STATUS_FAILED;
  g_autoptr(FscPrediction) prediction = fsc_predict(module, FALSE);
  if (prediction)
    fsc_note(run, "high-level calls have no kernel yet, and stay as they are; fusescope kinds "
                  "predicts their kinds");
  g_autoptr(FscModule) annotated = fsc_annotate(kinds);
  return fsc_run_write_module(run, annotated, error);
}

const FscCommand fsc_annotate_command = {
    .name = "annotate",
    .operands = "FILE",
    .least_operands = 1,
    .most_operands = 1,
    .option_sets = FSC_OPTIONS_OUTPUT | FSC_OPTIONS_KIND,
    .summary = "The module that AnnotateTIROpPattern makes",
    .description =
        "Each kernel gets its op_pattern. One that is there already stays, unless it is 0.",
    .run = run_annotate,
};
