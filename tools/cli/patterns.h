/* The options of FuseOpsByPattern. */
#pragma once

#include "tools/cli/command.h"

/* Reads the pattern file and adds the backends, for the run's fusion options. */
gboolean fsc_run_read_patterns(FscRun *run, GError **error);
