/* The options of FuseOpsByPattern. */
#pragma once

#include "tools/cli/command.h"

/* Reads the pattern file and adds the backends, for the run's fusion options. */
gboolean fsc_run_read_patterns(FscRun *run, GError **error);
/* Says on standard error what a fusion by patterns assumed, and what matched nothing. */
void fsc_note_patterns(const FscRun *run, const FscFusion *fusion);
