/* TVM's DeadCodeElimination. */
#pragma once

#include "ir/module.h"

/* A new module without the pure bindings that nothing reads, and without the private functions
 * that neither `main` nor a public one reaches. */
FscModule *fsc_remove_dead_code(const FscModule *module);
