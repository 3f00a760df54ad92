/* What the patterns came to: for the edges between groups, and for the module as a whole. */
#pragma once

#include "analysis/explain/decisions.h"
#include "analysis/pattern/near-misses.h"

/* The explainer for an edge that is the business of the patterns; see explain/causes.c. */
gboolean fsc_explain_by_patterns(const FscDecisions *decisions, FscCut *cut);
/* Whether it calls a function that an earlier pass has made for a backend. */
gboolean fsc_calls_offloaded(const FscModule *module, const FscExpr *call);
/* Why no pattern took `call`, as a record with no reader. */
FscCut fsc_explain_host_call(const FscDecisions *decisions, const FscValue *call);
/* fsc_near_misses() for one binding of a fusion by patterns. */
const GArray *fsc_misses_of(const FscDecisions *decisions, const FscValue *call);

typedef struct {
  const FscNamedPattern *entry;
  guint n_taken;
  guint n_conditional; /* of those taken */
  guint n_rejected;
  guint n_lost;        /* to another match of the same pattern */
  const char *absent;  /* an operator of the pattern that the module never calls, or NULL */
  FscNearMiss nearest; /* among all calls; without `entry` if there is none */
} FscPatternTally;

/* A call that no pattern took. */
typedef struct {
  const FscValue *call;
  FscNearMiss miss; /* without `entry` if no pattern has its operator */
} FscHostCall;

/* The values that pass from one side to another, where a side is a backend or the host. */
typedef struct {
  const char *from; /* NULL for the host */
  const char *to;
  guint n_values;
  guint n_unknown; /* of unknown size, which `bytes` lacks */
  const FscTerm *bytes;
} FscCrossing;

typedef struct {
  const FscDecisions *decisions;
  GArray *tallies;    /* FscPatternTally, by priority */
  GArray *host_calls; /* FscHostCall, in order */
  GArray *crossings;  /* FscCrossing, in order of their first values */
  guint n_offloaded;  /* calls */
  guint n_earlier;    /* calls of functions that the input has offloaded already */
  guint n_groups;     /* composites or regions that the host calls */
} FscOutcome;

/* The sentence for a call with no near miss. */
void fsc_append_no_pattern(GString *out, const FscValue *call);

/* Of a fusion by patterns. `decisions` must outlive the result. */
FscOutcome *fsc_outcome_new(const FscDecisions *decisions);
void fsc_outcome_free(FscOutcome *outcome);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FscOutcome, fsc_outcome_free)
