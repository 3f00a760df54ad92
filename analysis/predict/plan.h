/* A prediction, carried through the rewrite and checked against the types that are missing. */
#pragma once

#include "analysis/partition.h"
#include "ir/rewrite/outline.h"

/* Outlines the high-level calls of `module`, which has the values that `prediction` is about. The
 * functions are named after the predicted kernels, unused bindings are left out, and a comment
 * says that all this is predicted. */
FscOutline *fsc_outline_predicted(const FscPrediction *prediction, const FscModule *module,
                                  const FscOutlinePlan *plan);

/* Fails if the groups of `partition` depend on a type that the input does not tell. `kinds` is
 * changed on the way, and restored. */
gboolean fsc_check_prediction(FscKinds *kinds, const FscPartition *partition,
                              FscPartitionOptions options, GError **error);
