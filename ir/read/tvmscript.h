/* Reads TVMScript, as TVM 0.17 to 0.27 print it. */
#pragma once

#include "ir/module.h"

/* Reads the module in `range`, a part of the text of `source`. The caller frees it. */
FscModule *fsc_read_tvmscript(FscSource *source, FscSlice range, GError **error);
