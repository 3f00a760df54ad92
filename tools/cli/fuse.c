#include "render/explain/check.h"
#include "tools/cli/command.h"

static FscStatus run_fuse(FscRun *run, GError **error) {
  g_autoptr(FscModule) module = fsc_run_open(run, 0, error);
  g_autoptr(FscFusion) fusion = module ? fsc_run_fuse(run, module, error) : NULL;
  const FscModule *fused = fusion ? fsc_fused_module(fusion, error) : NULL;
  if (!fused || fsc_run_write_module(run, fused, error) != FSC_STATUS_DONE)
    return FSC_STATUS_FAILED;
  g_autoptr(GArray) flaws = fsc_find_flaws(fusion);
  g_autoptr(FscFindings) findings = fsc_findings_new(fusion);
  fsc_findings_add_hazards(findings, flaws);
  fsc_print_findings(run->notes, findings);
  return flaws->len > 0 ? FSC_STATUS_FOUND : FSC_STATUS_DONE;
}

const FscCommand fsc_fuse_command = {
    .name = "fuse",
    .operands = "FILE",
    .least_operands = 1,
    .most_operands = 1,
    .option_sets = FSC_OPTIONS_OUTPUT | FSC_OPTIONS_FOR_FUSING,
    .tells = FSC_TOPIC_FAULTS,
    .summary = "The module that TVM's FuseOps makes",
    .description =
        "It is written in the dialect of the input, to standard output or to the file of -o.\n"
        "The status is 1 if that module is ill-formed, as TVM's is.",
    .run = run_fuse,
};
