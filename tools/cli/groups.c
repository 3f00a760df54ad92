#include "render/text/views.h"
#include "tools/cli/command.h"

static FscStatus run_groups(FscRun *run, GError **error) {
  return fsc_run_view(run, fsc_print_groups, fsc_json_groups, error);
}

const FscCommand fsc_groups_command = {
    .name = "groups",
    .operands = "FILE",
    .least_operands = 1,
    .most_operands = 1,
    .option_sets = FSC_OPTIONS_JSON | FSC_OPTIONS_FOR_FUSING,
    .summary = "Each kernel and the calls in it",
    .description =
        "Bindings go by their names in the input. Every call is in one group, alone or not.",
    .run = run_groups,
};
