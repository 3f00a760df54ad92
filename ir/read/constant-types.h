/* A dump without metadata has no types for its constants. The kernels that read them do. */
#pragma once

#include "ir/module.h"

/* The last step of reading: fills in the types of `module`'s constants where a kernel tells. */
gboolean fsc_find_constant_types(FscModule *module, GError **error);
