#include "analysis/explain/extract.h"

#include "ir/rewrite/excerpt.h"
#include "render/explain/reasons.h"
#include "tools/cli/study.h"

static FscStatus run_extract(FscRun *run, GError **error) {
  g_auto(FscStudy) study = {0};
  if (!fsc_run_study(run, &study, error))
    return FSC_STATUS_FAILED;
  g_autoptr(FscWhy) why = fsc_run_ask(run, study.decisions, error);
  g_autoptr(FscModule) excerpt = why ? fsc_extract(why, error) : NULL;
  if (!excerpt)
    return FSC_STATUS_FAILED;
  const FscCut *verdict = &why->verdict;
  fsc_note(run, "under the same options, this module shows %s%s%s: %s [%s]",
           verdict->producer->name, verdict->reader ? " and " : "",
           verdict->reader ? verdict->reader->name : "", fsc_reason(verdict->reason)->label,
           fsc_reason(verdict->reason)->code);
  if (!excerpt->store->dialect.is_relay)
    fsc_forget_metadata(excerpt->store);
  return fsc_run_write_module(run, excerpt, error);
}

const FscCommand fsc_extract_command = {
    .name = "extract",
    .operands = "FILE A [B]",
    .least_operands = 2,
    .most_operands = 3,
    .option_sets = FSC_OPTIONS_OUTPUT | FSC_OPTIONS_FOR_FUSING,
    .summary = "A small module that shows the same decision",
    .description = "It holds what `why` speaks of, with its kernels, and TVM can load it. It has "
                   "no weights,\nexcept for Relay under --max-args.",
    .run = run_extract,
};
