/* Says what a file is when it holds no module, and how to get one. */
#pragma once

#include "ir/source.h"

/* Refuses a file whose first bytes tell that it is something else, such as an ONNX model. */
gboolean fsc_check_file_format(const FscSource *source, GError **error);
/* Refuses a printout in which TVM left lines out. `range` is a part of the text of `source`. */
gboolean fsc_check_no_lines_skipped(const FscSource *source, FscSlice range, GError **error);
/* Sets the error for text in which no reader finds a module. */
void fsc_refuse_text(const FscSource *source, GError **error);
