/* The way in: from a user's file to a module. */
#pragma once

#include "ir/module.h"

/* The caller frees the module. */
FscModule *fsc_read_module(FscSource *source, GError **error);
/* The path "-" is standard input. */
FscModule *fsc_open_module(const char *path, GError **error);
