/* A small module in which the partitioner makes the same decision as in a large one. */
#pragma once

#include "analysis/explain/why.h"

/* The caller frees the module. */
FscModule *fsc_extract(const FscWhy *why, GError **error);
