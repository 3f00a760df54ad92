/* The interactive report: one HTML file with the pictures, the records, and a script that shows
 * them. The script decides nothing, and the page loads nothing. */
#pragma once

#include "analysis/explain/missed.h"
#include "render/picture/picture.h"

typedef struct {
  FscPictureOptions picture;
  gboolean no_fold;
  FscSource *fused; /* the text of the fused module, or NULL if there is none */
} FscReportOptions;

/* Errors of the stream are left in the stream. */
void fsc_write_report(const FscMissed *missed, FscReportOptions options, FILE *file);
