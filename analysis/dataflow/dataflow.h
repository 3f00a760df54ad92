/* TVM's ConvertToDataflow from end to end, and why each binding is where it ends up. */
#pragma once

#include "ir/dataflow/rewrites.h"

enum {
  FSC_DEFAULT_MIN_SIZE = 2
};

typedef enum {
  FSC_PLACE_BLOCK,
  FSC_PLACE_BRANCH,          /* it is an `if` */
  FSC_PLACE_IMPURE_OPERATOR, /* such as R.print */
  FSC_PLACE_PACKED_CALL,
  FSC_PLACE_IMPURE_FUNCTION, /* declared so, or a value whose type does not say that it is pure */
  FSC_PLACE_KERNEL_CALL,     /* without call_tir, so that it writes to its arguments */
  FSC_PLACE_SHORT_RUN,
  FSC_PLACE_ADDED_CAST, /* which CanonicalizeBindings puts at the end of a branch */
} FscPlaceCode;

typedef struct {
  FscPlaceCode place;
  /* Of a short run: its length, and the bindings that end it; NULL for an end of the body. */
  guint32 run_length;
  const FscValue *before;
  const FscValue *after;
} FscPlacement;

/* A binding of the result that is in no block. */
typedef struct {
  const FscFunction *function; /* the global one */
  const FscValue *binding;     /* as the input has it, unless it was added */
  FscPlacement placement;
} FscOutsider;

typedef struct {
  guint32 n_blocks;
  guint32 n_inside;
  guint32 n_outside;
} FscBlockCounts;

typedef struct {
  const FscModule *input;
  guint32 min_size;
  FscModule *module;
  FscBlockCounts before;
  FscBlockCounts after;
  guint32 n_values;         /* of the input, which is the length of the next two */
  FscPlacement *placements; /* by value id */
  const FscValue **results; /* by value id: what a binding has become; NULL if it is removed */
  GArray *outsiders;        /* FscOutsider, in text order */
  GArray *flaws;            /* FscFlaw: where `module` is ill-formed, as TVM's result is */
} FscDataflow;

/* `input` must outlive the result. */
FscDataflow *fsc_dataflow_new(const FscModule *input, guint32 min_size, FscResultForm form,
                              GError **error);
void fsc_dataflow_free(FscDataflow *dataflow);

/* The converted module as an input of fusion: each of its values is its own origin. An ill-formed
 * result is an error. The caller frees it. */
FscModule *fsc_convert_for_fusion(const FscModule *input, guint32 min_size, GError **error);

/* Sets `error` to what the flaw at this index means to a user. */
void fsc_dataflow_flaw_to_error(const FscDataflow *dataflow, guint index, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FscDataflow, fsc_dataflow_free)
