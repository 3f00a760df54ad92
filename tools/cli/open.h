/* From an operand to one of its modules, for commands that need more than fsc_run_open(). */
#pragma once

#include "ir/read/choice.h"
#include "tools/cli/command.h"

/* The module that --module names for this operand, or else the one that suits the goal. */
gboolean fsc_run_choose(const FscRun *run, guint operand, const FscDumps *dumps, FscGoal goal,
                        FscChoice *choice, GError **error);
/* Reads it, and runs --convert-dataflow. The caller frees the module. */
FscModule *fsc_run_read(const FscRun *run, const FscDump *dump, GError **error);
/* Refuses a module that is lowered to TIR. */
gboolean fsc_check_has_graph(const FscModule *module, GError **error);
/* Chooses, says which on standard error, and reads it. The caller frees the module. */
FscModule *fsc_run_open_for(FscRun *run, guint operand, FscGoal goal, GError **error);
