/* Opens the fused functions of a Relay module, as rewrite/inline.h does for Relax. A function with
 * lets or branches in it stays closed. */
#pragma once

#include "ir/rewrite/inline.h"

/* Whether a fusable function calls one that has Primitive or Compiler, and can be opened. */
gboolean fsc_relay_has_fused_calls(const FscModule *module);
/* A function's result is named as its caller is. When a function is opened again, its other
 * bindings get the caller's name in front: %7:%1. */
FscInlined *fsc_relay_inline_fused(const FscModule *module);
