/* The partitioner, run again under other kinds and limits. A search makes many such trials, so
 * they may look at a stretch of the graph only. */
#pragma once

#include "analysis/fusion.h"

/* With neither field set, all of the module. */
typedef struct {
  const FscFunction *function;
  FscNodeId first; /* of the fusion's graph; all of `function` if `end` is 0 */
  FscNodeId end;
} FscStretch;

/* The nodes round two bindings of one function, up to where their paths meet and a little beyond.
 * What is further off seldom has a say, but it may. */
FscStretch fsc_stretch_round(const FscFusion *fusion, const FscValue *a, const FscValue *b);

/* A fusion with only a graph, a tree and a partition. `what_if` is as in FscKinds. */
FscFusion *fsc_trial_new(const FscFusion *fusion, FscFusionOptions options, GHashTable *what_if,
                         FscStretch stretch);
