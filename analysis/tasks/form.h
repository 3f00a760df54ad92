/* A kernel, or its anchor block, as a row of tokens. Two are structurally equal to TVM if their
 * rows are: variables go by the order in which they are met, and TVMScript's shorthands (T.grid,
 * T.axis.remap, T.Buffer for T.match_buffer) are spelled out. */
#pragma once

#include "ir/module.h"
#include "ir/syntax/python.h"

/* What a token is a part of. */
typedef enum {
  FSC_ASPECT_SYMBOL,
  FSC_ASPECT_SIGNATURE,
  FSC_ASPECT_ATTRIBUTES,
  FSC_ASPECT_STATEMENTS,
  FSC_ASPECT_BUFFER,
  FSC_ASPECT_LOOP,
  FSC_ASPECT_AXIS,
  FSC_ASPECT_BINDING,
  FSC_ASPECT_REGIONS,
  FSC_ASPECT_BLOCK_ATTRIBUTES,
  FSC_ASPECT_COMPUTATION,
  FSC_ASPECT_TENSOR_VALUES, /* which ignore-tensor passes over */
} FscAspect;

typedef struct {
  FscSlice word;
  gint64 number;
  FscSlice where;
  FscAspect aspect;
} FscToken;

typedef struct {
  GArray *tokens;
  guint64 hash; /* of all but the values of tensors */
  guint64 values_hash;
  /* In an anchor, the first use of something from outside that TVM does not pair with another
   * kernel's. Such an anchor equals only itself. */
  FscSlice unpaired;
  gboolean is_unpaired_since_0_27;
} FscKernelForm;

/* `def` is the syntax of `kernel`, from `parser`, to which errors go. Without `anchor` it is the
 * form of the whole kernel. The form does not need the syntax to live on. */
FscKernelForm fsc_form_new(FscPyParser *parser, const FscFunction *kernel, const FscPyStmt *def,
                           const FscPyStmt *anchor, gboolean follows_0_27);
void fsc_form_clear(FscKernelForm *form);

static inline guint fsc_form_hash(const FscKernelForm *form, gboolean ignores_values) {
  return (guint)((form->hash ^ (ignores_values ? 0 : form->values_hash)) >> 32);
}

/* The place of the first token in which they differ, or FSC_NONE. */
guint32 fsc_form_mismatch(const FscKernelForm *a, const FscKernelForm *b, gboolean ignores_values);
