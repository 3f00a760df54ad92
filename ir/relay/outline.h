/* The rewrite of Relay's FuseOps: each group becomes an inline function with Primitive=1, which is
 * called where its last member was. */
#pragma once

#include "ir/rewrite/outline.h"

/* `is_merged` is by constant id: whether the constant is in the group that reads it. Only the last
 * member of a group may be read from outside it. The names are those of the compiled kernels. */
FscOutline *fsc_relay_outline(const FscModule *module, const FscOutlinePlan *plan,
                              const guint8 *is_merged);
