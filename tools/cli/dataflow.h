/* The part of `draw` that shows dataflow blocks. */
#pragma once

#include "tools/cli/command.h"

FscStatus fsc_run_draw_blocks(FscRun *run, GError **error);
