/* The blocks and loops in a kernel's syntax, and the block that TVM takes for its anchor. */
#pragma once

#include "ir/syntax/python.h"

gboolean fsc_is_block(const FscPyStmt *stmt);
/* What a block calls itself; empty if it has no name. */
FscSlice fsc_block_name(const FscPyStmt *block);

typedef struct {
  const FscPyExpr *start; /* NULL for 0 */
  const FscPyExpr *stop;
} FscLoopRange;

/* Of one of the loops that a `for` stands for, which are several with T.grid. */
FscLoopRange fsc_loop_range(const FscPyStmt *loop, int index);

/* With the root, which TVMScript mostly leaves out. */
guint32 fsc_count_blocks(const FscPyStmt *def);
/* The block with a T.init; of several, the first of those whose loop nest has the most estimated
 * operations. NULL if there is none. */
const FscPyStmt *fsc_find_anchor(const FscPyStmt *def);
