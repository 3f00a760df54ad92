/* The merges that the partitioner made, in its order. */
#pragma once

#include "analysis/explain/decisions.h"

typedef struct {
  guint phase;
  FscRule rule;
  const FscValue *value;
  const FscValue *sink;
  guint32 n_between;
  const FscValue *const *between;
  gboolean is_partial; /* more lie between; see `in_full` */
} FscMerge;

/* FscMerge: those that made `group`, or with NULL all. The caller frees the array. */
GArray *fsc_merges(const FscDecisions *decisions, const FscGroup *group);
