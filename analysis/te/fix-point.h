/* Which axes of a scan are fixed points: TVM's ScanFixPointAnalysis, with its evidence. */
#pragma once

#include "analysis/te/reach.h"

typedef enum {
  FSC_TE_FIXED,
  FSC_TE_INDEXED, /* it is read with an index that is no bare axis variable */
  FSC_TE_MIXED,   /* it meets `other` in one dimension */
  FSC_TE_MOVED,   /* it arrives in another dimension of an update */
  FSC_TE_LOST,    /* it arrives in no update */
  FSC_TE_CROSSED, /* its update's dimension also depends on another dimension of a state */
} FscTeVerdict;

/* One step of a state's dimension through the body. The first step is the state's own. */
typedef struct FscTeStep FscTeStep;
struct FscTeStep {
  const FscTeStep *previous;
  guint32 axis;          /* of the scan */
  const FscTeOp *op;     /* that takes the step */
  const FscTeExpr *load; /* NULL for the state, and for a scan inside this one */
  FscTeDimension at;     /* no tensor where the load spoils the axis */
};

typedef struct {
  const char *name; /* scan.out0.i1 */
  FscTeDimension state;
  FscTeDimension update;
  FscTeVerdict verdict;
  const FscTeStep *last; /* of the chain of reads that settles the verdict */
  guint32 other;
} FscTeScanAxis;

typedef struct {
  const FscTeOp *op;
  GPtrArray *body;
  guint32 n_axes;
  FscTeScanAxis *axes; /* by state, then by dimension from 1 */
  GHashTable *steps;   /* dimension id -> the first step that reached it */
} FscTeScan;

/* The nodes of the result come from `arena`. Fails where TVM's own analysis aborts. */
FscTeScan *fsc_te_scan_new(const FscTeProgram *program, const FscTeOp *op, FscArena *arena,
                           GError **error);
void fsc_te_scan_clear(FscTeScan *scan);

/* The step by which one of the scan's axes reaches this dimension, or NULL. */
const FscTeStep *fsc_te_scan_step(const FscTeScan *scan, FscTeDimension dimension);
/* The steps that end in `last`, from the first read of the state on. The caller frees the array. */
GPtrArray *fsc_te_chain(const FscTeStep *last);
