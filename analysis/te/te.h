/* All that is known about a TE program. Its views read this, and decide nothing.
 *
 * The read graph is each operation's `reads`, the sub-graph is fsc_te_sub_graph(), and the reach
 * graph of any operations is fsc_te_reach_graph(). */
#pragma once

#include "analysis/te/attach.h"
#include "analysis/te/fix-point.h"

typedef struct {
  const FscTeProgram *program;
  GPtrArray *order;             /* the operations that the roots read, in post-DFS order */
  guint32 *numbers;             /* by operation id: its place in `order`, or FSC_NONE */
  const char **labels;          /* by operation id: see fsc_te_label() */
  GHashTable *feeds;            /* tensor -> the operations that read it */
  FscTeAttachment *attachments; /* by stage id; NULL without a schedule */
  GPtrArray *scans;             /* FscTeScan *, in post-DFS order */
  FscArena *arena;
} FscTe;

/* `program` must outlive the result. Fails where TVM's own analyses raise an error. */
FscTe *fsc_te_new(const FscTeProgram *program, GError **error);
void fsc_te_free(FscTe *te);

/* Its name, with its number where others have the same name: compute#3. */
static inline const char *fsc_te_label(const FscTe *te, const FscTeOp *op) {
  return te->labels[op->id] ? te->labels[op->id] : op->name;
}

/* The feed graph: the operations that read a tensor, each once, in post-DFS order. */
const GPtrArray *fsc_te_readers(const FscTe *te, const FscTeTensor *tensor);

/* The sub-graph between tensors or operations that a user names, by name or by label. Without
 * `outputs` it ends at the roots, and without `inputs` it has all that the outputs read. Each list
 * ends with NULL. The caller frees the array. */
GPtrArray *fsc_te_named_sub_graph(const FscTe *te, char *const *outputs, char *const *inputs,
                                  gboolean include_inputs, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FscTe, fsc_te_free)
