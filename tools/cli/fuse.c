#include "tools/cli/command.h"

static FscStatus run_fuse(FscRun *run, GError **error) {
  g_autoptr(FscModule) module = fsc_run_open(run, 0, error);
  g_autoptr(FscFusion) fusion = module ? fsc_run_fuse(run, module, error) : NULL;
  const FscModule *fused = fusion ? fsc_fused_module(fusion, error) : NULL;
  return fused ? fsc_run_write_module(run, fused, error) : FSC_STATUS_FAILED;
}

const FscCommand fsc_fuse_command = {
    .name = "fuse",
    .operands = "FILE",
    .least_operands = 1,
    .most_operands = 1,
    .option_sets = FSC_OPTIONS_OUTPUT | FSC_OPTIONS_FOR_FUSING,
    .summary = "The module that TVM's FuseOps makes",
    .description =
        "It is written in the dialect of the input, to standard output or to the file of -o.",
    .run = run_fuse,
};
