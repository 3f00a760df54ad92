/* A command that runs inside something else, the library or another command, and answers into
 * memory. */
#pragma once

#include "tools/cli/command.h"

typedef struct {
  FscRun run; /* the caller sets its command, and may set what a run is given, such as `input` */
  char *out;  /* NUL-terminated, even if it is not text */
  size_t out_length;
  char *notes;
} FscInnerRun;

/* open_memstream(), which cannot fail. The caller closes the stream, then calls free() on `text`.
 */
FILE *fsc_open_memory(char **text, size_t *length);

/* `arguments` starts with the name of the command. Clear `inner` whatever the status. */
FscStatus fsc_inner_run(FscInnerRun *inner, char **arguments, GError **error);
void fsc_inner_run_clear(FscInnerRun *inner);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FscInnerRun, fsc_inner_run_clear)
