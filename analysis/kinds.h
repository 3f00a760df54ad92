/* The kind with which each kernel and each binding enters fusion, and where it comes from. */
#pragma once

#include "analysis/kernel-kind.h"
#include "analysis/pattern/offload.h"
#include "analysis/predict/prediction.h"

typedef enum {
  FSC_ORIGIN_ATTRIBUTE,     /* the kernel's op_pattern */
  FSC_ORIGIN_LOOPS,         /* the kernel's body, as AnnotateTIROpPattern judges it */
  FSC_ORIGIN_OVERRIDE,      /* the user's what-if */
  FSC_ORIGIN_NOT_ANNOTATED, /* opaque: the kernel has no op_pattern, and is taken as it is */
  FSC_ORIGIN_OTHER_CALL,    /* opaque: a call, but not of a kernel */
  FSC_ORIGIN_FIELD,         /* injective: a field of a tuple */
  FSC_ORIGIN_PACKED_WEIGHT, /* opaque: a field of a parameter past num_input */
  FSC_ORIGIN_NOT_A_CALL,    /* opaque: a parameter, constant, alias, tuple, cast, if or function */
  FSC_ORIGIN_PREDICTED, /* the kernel that LegalizeOps will make; fsc_forecast() has the reason */
  FSC_ORIGIN_FOLDED,    /* opaque: it is predicted to become a constant */
  FSC_ORIGIN_UNUSED,    /* opaque, and without inputs: it is predicted to be removed */

  /* Relay. */
  FSC_ORIGIN_OPERATOR,       /* the operator's TOpPattern */
  FSC_ORIGIN_DATA_DEPENDENT, /* opaque: its shape is dynamic, and depends on values */
  FSC_ORIGIN_UNREGISTERED,   /* opaque, for lack of a kind; TVM raises an error */
  FSC_ORIGIN_FUNCTION_CALL,  /* opaque: a call of a function */
  FSC_ORIGIN_TUPLE,          /* tuple */
  FSC_ORIGIN_MIXED_TUPLE,    /* opaque: a field of a tuple that holds more than tensors */
  FSC_ORIGIN_SCALAR,         /* elemwise: a scalar constant that code can hold */
} FscKindOrigin;

typedef struct {
  FscKind kind;
  FscKindOrigin origin;
} FscKindFinding;

/* Which kernels are judged by their loops. */
typedef enum {
  FSC_ANNOTATE_NONE,
  FSC_ANNOTATE_MISSING,
  FSC_ANNOTATE_LIKE_TVM, /* also those whose op_pattern is 0 */
} FscAnnotation;

typedef struct {
  const char *kernel;
  FscKind kind;
} FscKindOverride;

typedef struct {
  const FscModule *module;
  FscKindFinding *kernels;   /* by function index */
  FscPrediction *prediction; /* NULL if the kinds are exact */
  GHashTable *operators;     /* Relay: overridden operator -> pointer to its kind; may be NULL */
  const FscOffload *offload; /* what it has taken is opaque; may be NULL */
  /* For a what-if, on a shallow copy. Both may be NULL. */
  GHashTable *what_if;     /* the name of a kernel -> a pointer to its FscKind */
  const FscFunction *only; /* the graph may leave out the other functions */
} FscKinds;

/* `overrides` holds FscKindOverride, and may be NULL. `module` must outlive the result. */
FscKinds *fsc_kinds_new(const FscModule *module, FscAnnotation annotation, const GArray *overrides,
                        GError **error);
/* The same, with the kernels of `prediction` too. Takes over `prediction`, which may be NULL. */
FscKinds *fsc_kinds_new_predicted(const FscModule *module, FscPrediction *prediction,
                                  FscAnnotation annotation, const GArray *overrides,
                                  GError **error);
void fsc_kinds_free(FscKinds *kinds);

/* The kind of a parameter or binding of the global `function`. */
FscKindFinding fsc_value_kind(const FscKinds *kinds, const FscFunction *function,
                              const FscValue *value);

/* The name of the kernel that a binding runs or is predicted to run, as --kind takes it; or NULL.
 */
const char *fsc_kernel_name(const FscKinds *kinds, const FscValue *value);

/* The module with each kernel's op_pattern set to its kind. The caller frees it. */
FscModule *fsc_annotate(const FscKinds *kinds);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FscKinds, fsc_kinds_free)
