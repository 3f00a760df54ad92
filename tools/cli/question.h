/* The question that `why` and `extract` share. */
#pragma once

#include "analysis/explain/why.h"
#include "tools/cli/command.h"

/* About the one or two names that follow the file. The caller frees it. */
FscWhy *fsc_run_ask(const FscRun *run, const FscDecisions *decisions, GError **error);
