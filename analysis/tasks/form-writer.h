/* What the two halves of the writer of a kernel's form share. */
#pragma once

#include "analysis/tasks/anchor.h"
#include "analysis/tasks/form.h"
#include "ir/syntax/python-parts.h"

typedef struct FscFormVariable FscFormVariable;
struct FscFormVariable {
  FscSlice name;
  const FscPyExpr *type; /* T.int64() or a call that makes a buffer; written at the first use */
  gboolean is_buffer;
  gboolean is_defined; /* by the part that is being written */
  FscLoopRange range;  /* of a loop's variable */
  gint32 number;       /* 0 until it is met; negative for an axis */
  FscFormVariable *shadowed;
};

typedef struct {
  FscPyParser *parser;
  FscArena *arena;
  FscKernelForm form;
  GHashTable *names; /* -> the innermost FscFormVariable */
  GPtrArray *scope;
  const FscPyStmt *anchor;
  gboolean is_writing; /* not outside the anchor */
  gboolean follows_0_27;
  gboolean infers_regions; /* the anchor has no T.reads, so TVM's parser lists all its buffers */
  gboolean unquotes;       /* a string here is an expression */
  FscAspect aspect;
  gint32 n_variables;
  gint32 n_axes;
} FscFormWriter;

/* Each adds one token, of the aspect at hand. */
void fsc_form_put(FscFormWriter *self, FscSlice word, gint64 number, FscSlice where);
void fsc_form_put_word(FscFormWriter *self, const char *word, FscSlice where);

/* NULL if no variable of this name is in scope. */
FscFormVariable *fsc_form_find(const FscFormWriter *self, FscSlice name);
/* A variable that leaves no token until it is used. */
FscFormVariable *fsc_form_declare(FscFormWriter *self, FscSlice name, const FscPyExpr *type);
/* A variable that is written where it is made. */
FscFormVariable *fsc_form_define(FscFormWriter *self, const FscPyExpr *name, const FscPyExpr *type);
/* Forgets the variables that came after `scope` had the length `mark`. */
void fsc_form_close_scope(FscFormWriter *self, guint mark);

void fsc_form_write_variable(FscFormWriter *self, FscFormVariable *variable, FscSlice where);
/* Both take NULL. */
void fsc_form_write_expr(FscFormWriter *self, const FscPyExpr *expr);
void fsc_form_write_dict(FscFormWriter *self, const FscPyExpr *dict, FscSlice where);
