/* TE input, for the commands that take it as well as modules. */
#pragma once

#include "analysis/te/te.h"
#include "tools/cli/command.h"

typedef FscStatus (*FscTeCommand)(FscRun *run, const FscTe *te, GError **error);

/* Runs `on_te` if the first operand is TE, and otherwise `on_module`. */
FscStatus fsc_run_te_or(FscRun *run, FscTeCommand on_te,
                        FscStatus (*on_module)(FscRun *run, GError **error), GError **error);
