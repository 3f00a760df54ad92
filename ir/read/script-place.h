/* Where a TVMScript module stands in the text around it. */
#pragma once

#include "ir/read/dumps.h"

typedef struct {
  FscSource *source;   /* the dump's, or a copy in which the module is not indented */
  FscSlice context;    /* where its variables may be assigned; up to its last start */
  FscSlice imports;    /* the lines just above it, without any weights */
  FscSlice module;     /* from its first line to a place that it cannot pass */
  GArray *starts;      /* as the dump's */
  gsize indent;        /* that it had */
  gboolean is_printed; /* by TVM, so that it uses nothing above its header */
} FscScriptPlace;

FscScriptPlace fsc_script_place(const FscDump *dump);
void fsc_script_place_clear(FscScriptPlace *place);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FscScriptPlace, fsc_script_place_clear)
