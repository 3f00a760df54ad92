/* Every reason for which two bindings are or are not in one kernel. Scripts depend on the codes.
 *
 * To add one: a name here, a row in reasons.c, an explainer in causes.c that answers with it, and
 * a module in docs/dumps/reasons/ that shows it. Other passes are meant to extend those files. */
#pragma once

#include <glib.h>

typedef enum {
  FSC_REASON_FUSED,

  /* The kinds of the two do not go together. */
  FSC_REASON_INTO_ANCHOR,
  FSC_REASON_TWO_ANCHORS,
  FSC_REASON_READER_TAKEN,
  FSC_REASON_AFTER_ANCHOR,
  FSC_REASON_BROADCAST_AFTER_ANCHOR,
  FSC_REASON_INTO_REDUCTION,
  FSC_REASON_AFTER_REDUCTION,
  FSC_REASON_OPAQUE_PRODUCER,
  FSC_REASON_OPAQUE_READER,
  FSC_REASON_INTO_TUPLE,

  /* The shape of the graph, and the limits. */
  FSC_REASON_BLOCKED_PATH,
  FSC_REASON_NO_POST_DOMINATOR,
  FSC_REASON_LEAVES_BLOCK,
  FSC_REASON_UNREAD,
  FSC_REASON_DEPTH_LIMIT,
  FSC_REASON_DISABLED,

  /* What the partitioner cannot see into. */
  FSC_REASON_NO_DATAFLOW,
  FSC_REASON_NESTED,
  FSC_REASON_NOT_CALL_TIR,
  FSC_REASON_NOT_ANNOTATED,
  FSC_REASON_NOT_A_CALL,
  FSC_REASON_MATCH_CAST,
  FSC_REASON_PACKED_WEIGHT,
  FSC_REASON_REMOVED,
  FSC_REASON_ALREADY_FUSED,

  /* FuseOpsByPattern. */
  FSC_REASON_CHECK_FAILS,
  FSC_REASON_LOST_OVERLAP,
  FSC_REASON_NEAR_MISS,
  FSC_REASON_NO_PATTERN,
  FSC_REASON_HOST_BOUNDARY,
  FSC_REASON_TWO_COMPOSITES,
  FSC_REASON_REGION_SPLIT,

  /* Relay. */
  FSC_REASON_LET,
  FSC_REASON_RESULT,
  FSC_REASON_CONTROL,
  FSC_REASON_MIXED_TUPLE,
  FSC_REASON_FUNCTION_CALL,
  FSC_REASON_ANNOTATION,
  FSC_REASON_DATA_DEPENDENT,
  FSC_REASON_ARGUMENT_LIMIT,
  FSC_REASON_POSTPONED,
  FSC_REASON_POSTPONED_TOO_LONG,

  /* Two bindings with no edge to cut. */
  FSC_REASON_NO_PATH,
  FSC_REASON_OTHER_FUNCTION,

  FSC_N_REASONS,
} FscReason;

/* `finding` names the parts of an FscCut in braces: {producer}, {reader}, {sink}, {anchor},
 * {kind}, {count}, {limit} and {detail}; {blockers}; and of the first blocker, {blocker},
 * {blocker kind} and {blocker anchor}. {anchored} says which anchor the producer is or has. */
typedef struct {
  const char *code;
  const char *label;   /* a few words, for a table or a picture */
  const char *finding; /* what happened here */
  const char *rule;    /* what always holds */
  const char *advice;  /* what to change in the model or the pipeline; may be NULL */
} FscReasonRow;

const FscReasonRow *fsc_reason(FscReason reason);
/* The advice of the row, or for Relay one that names Relay's passes; may be NULL. */
const char *fsc_reason_advice(FscReason reason, gboolean is_relay);
