/* The files that one run writes. Each is written under a temporary name, and all are renamed at
 * the end, so a run that fails or is interrupted leaves earlier outputs whole. */
#pragma once

#include "tools/cli/command.h"

typedef struct FscFiles FscFiles;

/* No output may replace an input of `run`, which must outlive the result. */
FscFiles *fsc_files_new(const FscRun *run);
/* Removes whatever was not committed. */
void fsc_files_free(FscFiles *files);

/* Counts the inputs of a run inside this one as its own. */
void fsc_files_add_inputs(FscFiles *files, const FscRun *run);
/* Makes the folder and its parents where missing. They go again if nothing is committed. */
gboolean fsc_files_make_folder(FscFiles *files, const char *path, GError **error);
/* NULL and "-" are the standard output of the run. `files` owns the stream, and
 * that of a plain file may be mapped to read back what was written. */
FILE *fsc_files_open(FscFiles *files, const char *path, GError **error);
/* The same for content that is ready. It keeps no stream open, so there may be any number. */
gboolean fsc_files_put(FscFiles *files, const char *path, FscSlice content, GError **error);
/* All files take their places, or none does. One whose content is unchanged is left alone, and
 * keeps its time stamp. This also writes the file of --depfile. */
gboolean fsc_files_commit(FscFiles *files, GError **error);

/* Flushes `file`, and fails if any write to it has. A `path` of NULL is standard output. */
gboolean fsc_finish_writing(FILE *file, const char *path, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FscFiles, fsc_files_free)
