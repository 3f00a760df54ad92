/* The files that one run writes. Each is written under a temporary name, and all are renamed at
 * the end, so a run that fails or is interrupted leaves earlier outputs whole. */
#pragma once

#include <glib.h>
#include <stdio.h>

typedef struct FscFiles FscFiles;

/* No output may replace one of `inputs`, which must outlive the result. */
FscFiles *fsc_files_new(char *const *inputs);
/* Removes whatever was not committed. */
void fsc_files_free(FscFiles *files);

/* Makes the folder if it is missing. It is removed again if nothing is committed. */
gboolean fsc_files_make_folder(FscFiles *files, const char *path, GError **error);
/* NULL and "-" are standard output. `files` owns the stream. */
FILE *fsc_files_open(FscFiles *files, const char *path, GError **error);
/* A file whose content is unchanged is left alone, and keeps its time stamp. */
gboolean fsc_files_commit(FscFiles *files, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FscFiles, fsc_files_free)
