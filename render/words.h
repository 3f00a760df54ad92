/* Facts in words, the same in text, JSON and pictures. Each function appends to `out`. */
#pragma once

#include "analysis/kinds.h"

/* "1 call", "7,182 calls". */
void fsc_append_count(GString *out, guint64 count, const char *noun);
/* "1.5 MiB", "8 KiB x seq_len", or "unknown" for NULL. */
void fsc_append_bytes(GString *out, const FscTerm *bytes);
/* "f32". */
void fsc_append_short_dtype(GString *out, const char *dtype);
/* "f32[1, 3, n]", or "?" for NULL. */
void fsc_append_short_type(GString *out, const FscType *type);
/* "A[j, i] has its indices in another order ..." */
void fsc_append_evidence(GString *out, const FscEvidence *evidence);

/* The names that JSON uses. */
const char *fsc_evidence_code(FscEvidenceCode code);
const char *fsc_origin_code(FscKindOrigin origin);
