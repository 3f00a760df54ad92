/* Relay's text format, in and out.
 *
 * In the model, each call, tuple, field, if, match and inline function is a binding, in the body
 * where the text has it. A %N has no scope, so a binding may be read outside its body. Only the
 * bindings with `is_let` have a fixed place; the order of the others follows from who reads them.
 */
#pragma once

#include "ir/module.h"

#include <stdio.h>

enum {
  FSC_RELAY_MAX_NESTING = 200 /* of bodies, brackets and types */
};

/* Whether `text` starts as TVM's print of a Relay module or expression does. */
gboolean fsc_is_relay(FscSlice text);
/* `text` is a part of `source`. An expression or a bare fn becomes @main, with its free variables
 * as parameters. The caller frees the module. */
FscModule *fsc_read_relay(FscSource *source, FscSlice text, GError **error);
void fsc_write_relay(const FscModule *module, FILE *file);
