/* What a run has read, and the rule that tells Make, Ninja or meson so. */
#pragma once

#include "tools/cli/command.h"

/* The paths that the operands and options name as inputs: for a folder, the files in it as well.
 * "-" is standard input. The caller frees the array. */
GPtrArray *fsc_run_inputs(const FscRun *run);

/* "TARGET...: INPUT...", as a C compiler's -MD writes it. This sorts `inputs`. */
void fsc_write_depfile(FILE *file, const GPtrArray *targets, GPtrArray *inputs);
