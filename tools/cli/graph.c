#include "render/text/views.h"
#include "tools/cli/command.h"

static FscStatus run_graph(FscRun *run, GError **error) {
  return fsc_run_view(run, fsc_print_graph, fsc_json_graph, error);
}

const FscCommand fsc_graph_command = {
    .name = "graph",
    .operands = "FILE",
    .least_operands = 1,
    .most_operands = 1,
    .option_sets = FSC_OPTIONS_JSON | FSC_OPTIONS_FOR_FUSING,
    .summary = "The forward graph: order, readers, post-dominators",
    .description = "This is the graph that the partitioner sees, in post-DFS order.",
    .run = run_graph,
};
