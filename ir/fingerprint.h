/* Structural equality of functions, as text: two are equal to TVM if their fingerprints are. The
 * names of the function, of its values and of its shape variables do not count. */
#pragma once

#include "ir/module.h"

typedef struct FscFingerprinter FscFingerprinter;

FscFingerprinter *fsc_fingerprinter_new(void);
void fsc_fingerprinter_free(FscFingerprinter *fingerprinter);
/* Valid until the next call, and comparable within one store. */
FscSlice fsc_fingerprint(FscFingerprinter *fingerprinter, const FscFunction *function);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FscFingerprinter, fsc_fingerprinter_free)
