#include "tools/cli/aside.h"

#include <unistd.h>

/* Its one message is a line: empty if all went well. */
static void work_aside(int socket, gpointer data) {
  const FscAside *aside = data;
  GError *error = NULL;
  aside->work(aside->data, &error);
  dprintf(socket, "%s\n", error ? error->message : "");
}

FscAside fsc_aside_start(const FscRun *run, FscAsideWork work, gpointer data) {
  FscAside aside = {.work = work, .data = data};
  if (run->owns_process)
    aside.child = fsc_child_start(work_aside, &aside);
  return aside;
}

gboolean fsc_aside_finish(FscAside *aside, GError **error) {
  char message[1024];
  if (!aside->child.process)
    return aside->work(aside->data, error);
  ssize_t length = read(aside->child.socket, message, sizeof message);
  if (length > 1)
    g_set_error(error, FSC_ERROR, FSC_ERROR_OUTPUT, "%.*s", (int)length - 1, message);
  else if (length < 1)
    g_set_error(error, FSC_ERROR, FSC_ERROR_OUTPUT, "the process that draws was ended");
  return length == 1;
}

void fsc_aside_clear(FscAside *aside) {
  fsc_child_clear(&aside->child);
}
