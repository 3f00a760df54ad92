/* Where each stage of a schedule runs: TVM's CreateAttachPath, and the loop nest that follows. */
#pragma once

#include "ir/te/schedule.h"

/* A stage's attach path is the outer `n_loops` of its parent, and then the parent's path. Paths
 * share their ends in this way, so that a chain of attachments takes linear space. */
typedef struct {
  const FscTeStage *decider; /* the stage itself, or the group whose attachment it takes */
  const FscTeStage *parent;  /* NULL at the root, and if it is inlined */
  guint32 n_loops;
  guint64 path_length;
} FscTeAttachment;

/* By stage id. Fails where TVM does: on a cycle, or a loop that was split after a stage was
 * attached to it. The caller frees the result. */
FscTeAttachment *fsc_te_attachments(const FscTeSchedule *schedule, GError **error);

/* Steps through an attach path, innermost loop first. Start with `stage` set, and the rest zero;
 * after each step the loop is `position` of `stage`. */
typedef struct {
  const FscTeStage *stage;
  guint32 position;
} FscTePathCursor;

gboolean fsc_te_path_next(const FscTeAttachment *attachments, FscTePathCursor *cursor);

typedef enum {
  FSC_TE_NEST_STAGE, /* it starts */
  FSC_TE_NEST_LOOP,
  FSC_TE_NEST_STORE, /* its own work, inside all its loops */
} FscTeNestKind;

typedef struct {
  FscTeNestKind kind;
  guint32 depth;
  const FscTeStage *stage;
  guint32 position;     /* of a loop */
  gboolean holds_stage; /* some stage is attached at this loop */
} FscTeNestLine;

/* The loop nest as FscTeNestLine, in the order in which it runs. `order` is the post-DFS order.
 * Placeholders and inlined stages have no lines. The caller frees the array. */
GArray *fsc_te_loop_nest(const FscTeSchedule *schedule, const FscTeAttachment *attachments,
                         const GPtrArray *order);
