/* The reach graph: which dimensions of its inputs each dimension of a tensor is made from. */
#pragma once

#include "ir/te/program.h"

typedef struct {
  const FscTeTensor *tensor;
  guint32 index;
} FscTeDimension;

static inline guint32 fsc_te_dimension_id(FscTeDimension dimension) {
  return dimension.tensor->first_dimension + dimension.index;
}

typedef struct {
  FscTeDimension from;   /* of the reader */
  FscTeDimension to;     /* of what it reads, where the index has the variable of `from` */
  const FscTeExpr *load; /* NULL from a scan to its updates and inits */
  gboolean is_bare;      /* the index is that variable and no more */
} FscTeReach;

/* TVM's GetReachGraph, as FscTeReach in the order of `ops`, with each edge once. Where one read
 * is bare and another is not, the edge has the other. As in TVM, reads of what is not among `ops`
 * are left out, and so are all outputs of a compute but the first. The caller frees the array. */
GArray *fsc_te_reach_graph(const GPtrArray *ops);

/* The position among `op`'s axes of the one whose variable is `index`, or FSC_NONE. */
guint32 fsc_te_axis_position(const FscTeOp *op, const FscTeExpr *index);
