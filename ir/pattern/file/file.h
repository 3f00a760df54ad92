/* Reads a user's Python file of patterns. Nothing is run: an evaluator works out the part of Python
 * that such files use, within fixed limits, and can reach nothing outside the file. */
#pragma once

#include "ir/pattern/pattern.h"

/* Adds the patterns of a built-in backend, for get_patterns_with_prefix(). */
typedef gboolean (*FscBackendLoader)(FscPatternList *list, const char *name, GError **error);

/* The file's list `patterns`; without one, what it registers, the last first. Its checks and
 * attribute getters are evaluated for each match. */
FscPatternList *fsc_read_pattern_file(FscSource *source, FscBackendLoader load_backend,
                                      GError **error);
