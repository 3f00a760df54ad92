/* A dump leaves out the types of its constants, unless it shows its metadata. The reader finds
 * those that follow from a call; of some others, only the dtype does. */
#pragma once

#include "ir/pattern/match.h"

/* Enters in `types`, by constant id, the dtypes that `binding` tells of its constants. */
void fsc_deduce_constant_dtypes(const FscModule *module, const FscValue *binding,
                                const FscType **types);

/* Whether TVM knows what the dump does not tell. `type` is that of `subject`. */
gboolean fsc_lacks_dtype(FscSubject subject, const FscType *type);
gboolean fsc_lacks_shape(FscSubject subject, const FscType *type);
/* Says so, and how to dump it. */
void fsc_append_missing_type(GString *out, FscSubject subject);
