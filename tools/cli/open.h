/* From an operand to one of its modules, for commands that need more than fsc_run_open(). */
#pragma once

#include "ir/read/choice.h"
#include "tools/cli/command.h"

/* The module that --module names for this operand, or else the one that suits the goal. */
gboolean fsc_run_choose(const FscRun *run, guint operand, const FscDumps *dumps, FscGoal goal,
                        FscChoice *choice, GError **error);
/* The pass whose input the run's options ask for. */
static inline FscGoal fsc_run_goal(const FscRun *run) {
  return run->patterns ? FSC_GOAL_PATTERNS : FSC_GOAL_FUSE_OPS;
}

/* Runs --convert-dataflow. Takes over `module`, which may be NULL. The caller frees the result. */
FscModule *fsc_run_convert(const FscRun *run, FscModule *module, GError **error);
/* Refuses a module that is lowered to TIR. */
gboolean fsc_check_has_graph(const FscModule *module, GError **error);
/* Chooses, says which on standard error, and reads it. The caller frees the module. */
FscModule *fsc_run_open_for(FscRun *run, guint operand, FscGoal goal, GError **error);
