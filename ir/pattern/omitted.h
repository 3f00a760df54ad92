/* A dump leaves out the types of its constants, unless it shows its metadata. */
#pragma once

#include "ir/pattern/subject.h"

/* Gives the constants that `binding` reads the types that follow from it. Where only a dtype does,
 * it is entered in `types`, by constant id. */
void fsc_deduce_omitted_types(const FscModule *module, const FscValue *binding,
                              const FscType **types);

/* Whether TVM knows what the dump does not tell. `type` is that of `subject`. */
gboolean fsc_lacks_dtype(FscSubject subject, const FscType *type);
gboolean fsc_lacks_shape(FscSubject subject, const FscType *type);
/* Says so, and how to dump it. */
void fsc_append_missing_type(GString *out, FscSubject subject);
