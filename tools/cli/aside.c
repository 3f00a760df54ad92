#include "tools/cli/aside.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

/* Its one message is a line: empty if all went well. */
static G_NORETURN void work_aside(const FscAside *aside, int messages) {
  GError *error = NULL;
  aside->work(aside->data, &error);
  dprintf(messages, "%s\n", error ? error->message : "");
  _exit(0);
}

FscAside fsc_aside_start(const FscRun *run, FscAsideWork work, gpointer data) {
  FscAside aside = {work, data, 0, -1};
  int ends[2];
  if (!run->owns_process || pipe(ends) != 0)
    return aside;
  pid_t process = fork();
  if (process == 0)
    work_aside(&aside, ends[1]);
  close(ends[1]);
  aside.process = MAX(process, 0);
  aside.messages = ends[0];
  return aside;
}

gboolean fsc_aside_finish(FscAside *aside, GError **error) {
  char message[1024];
  if (!aside->process)
    return aside->work(aside->data, error);
  ssize_t length = read(aside->messages, message, sizeof message);
  if (length > 1)
    g_set_error(error, FSC_ERROR, FSC_ERROR_OUTPUT, "%.*s", (int)length - 1, message);
  else if (length < 1)
    g_set_error(error, FSC_ERROR, FSC_ERROR_OUTPUT, "the process that draws was ended");
  return length == 1;
}

void fsc_aside_clear(FscAside *aside) {
  if (aside->process) {
    kill(aside->process, SIGKILL);
    waitpid(aside->process, NULL, 0);
  }
  if (aside->messages >= 0)
    close(aside->messages);
}
