/* A remedy as Python for TVM. */
#pragma once

#include "analysis/explain/why.h"

/* Lines that take `mod`, the module that was dumped, through FuseOps under the options given and
 * the remedy of `why`. Each ends in a line end. The caller frees the text. */
char *fsc_recipe(const FscWhy *why);
