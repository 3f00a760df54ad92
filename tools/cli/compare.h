/* The end of `diff` and of `verify`. */
#pragma once

#include "analysis/explain/diff.h"
#include "tools/cli/command.h"

/* Shows how the two differ, as text or as JSON. */
FscStatus fsc_run_compare(FscRun *run, const FscFusion *older, const FscFusion *newer,
                          FscDiffDepth depth, GError **error);
