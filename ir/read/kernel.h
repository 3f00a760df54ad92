/* A kernel's text, parsed on demand into its blocks, stores and loads, with names resolved.
 * Loops and conditions are kept only for the loads in them. */
#pragma once

#include "ir/module.h"
#include "ir/syntax/python.h"

/* A variable or a buffer. Two that are spelled alike are still two. */
typedef struct {
  FscSlice name;
  gboolean is_buffer;
  gboolean is_scalar; /* a buffer of one element, used without an index */
  gboolean is_parameter;
  guint64 unit_extents; /* bit i: dimension i is declared as the constant 1 */
} FscTirVariable;

typedef enum {
  FSC_TIR_VARIABLE,
  FSC_TIR_INTEGER,
  FSC_TIR_LOAD, /* variable[operands] */
  FSC_TIR_ADD,
  FSC_TIR_MULTIPLY,
  FSC_TIR_CAST,
  FSC_TIR_OTHER,
} FscTirExprKind;

typedef struct FscTirExpr FscTirExpr;
struct FscTirExpr {
  FscTirExprKind kind;
  FscSlice text;
  const FscTirVariable *variable;
  gint64 integer;
  FscTirExpr *operands;
  FscTirExpr *next;
};

typedef enum {
  FSC_TIR_STORE, /* target = value; the target has the form of a load */
  FSC_TIR_BLOCK, /* name, reduce_axes, writes_parameter, body */
  FSC_TIR_PLAIN, /* evaluates value, if any, then body */
} FscTirStmtKind;

typedef struct FscTirStmt FscTirStmt;
struct FscTirStmt {
  FscTirStmtKind kind;
  FscSlice text;
  const FscTirExpr *target;
  const FscTirExpr *value;
  FscSlice name;
  FscTirExpr *reduce_axes;
  gboolean writes_parameter;
  FscTirStmt *body; /* without a block's T.init and declarations */
  FscTirStmt *next;
};

/* The body of `kernel`, allocated from `arena`, as one plain statement. */
const FscTirStmt *fsc_kernel_body(FscStore *store, const FscFunction *kernel, FscArena *arena,
                                  GError **error);

/* The tensor type of each parameter, or NULL where it is no buffer. The caller frees the array. */
GPtrArray *fsc_kernel_signature(FscStore *store, const FscFunction *kernel, GError **error);

/* The kernel's `def` with its whole body, from a parser over `kernel->text`. NULL on error. */
const FscPyStmt *fsc_kernel_syntax(FscPyParser *parser);
