#include "tools/cli/inner.h"

#include <stdlib.h>

FILE *fsc_open_memory(char **text, size_t *length) {
  FILE *file = open_memstream(text, length);
  if (!file)
    g_error("out of memory");
  return file;
}

FscStatus fsc_inner_run(FscInnerRun *inner, char **arguments, GError **error) {
  FscRun *run = &inner->run;
  size_t notes_length = 0;
  run->out.file = fsc_open_memory(&inner->out, &inner->out_length);
  run->notes.file = fsc_open_memory(&inner->notes, &notes_length);
  FscStatus status = fsc_run_command(run, arguments, error);
  fclose(g_steal_pointer(&run->out.file));
  fclose(g_steal_pointer(&run->notes.file));
  return status;
}

void fsc_inner_run_clear(FscInnerRun *inner) {
  fsc_run_clear(&inner->run);
  free(inner->out);
  free(inner->notes);
}
