#include "render/picture/layout/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

struct FscWorker {
  FscWork work;
  int patience;
  pid_t process; /* 0 until it starts */
  int socket;
  gboolean has_failed;
};

static gboolean transfer(int socket, gpointer words, gsize length, gboolean is_sending) {
  for (gsize done = 0, size = length * sizeof(guint32); done < size;) {
    ssize_t count = is_sending ? send(socket, (char *)words + done, size - done, MSG_NOSIGNAL)
                               : recv(socket, (char *)words + done, size - done, 0);
    if (count == 0 || (count < 0 && errno != EINTR))
      return FALSE;
    done += (gsize)MAX(count, 0);
  }
  return TRUE;
}

/* A call of exit() would write the parent's buffered output a second time. */
static void leave_at_once(void) {
  _exit(1);
}

static G_NORETURN void serve(int socket, FscWork work) {
  int nowhere = open("/dev/null", O_WRONLY);
  dup2(nowhere, STDOUT_FILENO);
  dup2(nowhere, STDERR_FILENO);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  atexit(leave_at_once);
  for (guint32 lengths[2]; transfer(socket, lengths, 2, FALSE);) {
    g_autofree guint32 *words = g_new0(guint32, (gsize)lengths[0] + lengths[1]);
    if (!transfer(socket, words, lengths[0], FALSE))
      break;
    work(words, lengths[0], words + lengths[0]);
    transfer(socket, words + lengths[0], lengths[1], TRUE);
  }
  _exit(0);
}

static gboolean start(FscWorker *worker) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
    return FALSE;
  worker->process = fork();
  close(ends[worker->process == 0 ? 0 : 1]);
  if (worker->process == 0)
    serve(ends[1], worker->work);
  worker->socket = ends[0];
  struct timeval limit = {worker->patience / 1000, worker->patience % 1000 * 1000};
  return worker->process > 0 &&
         setsockopt(worker->socket, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit) == 0;
}

FscWorker *fsc_worker_new(FscWork work, int patience_in_ms) {
  FscWorker *worker = g_new(FscWorker, 1);
  *worker = (FscWorker){.work = work, .patience = patience_in_ms, .socket = -1};
  return worker;
}

void fsc_worker_free(FscWorker *worker) {
  if (worker->process > 0) {
    kill(worker->process, SIGKILL);
    waitpid(worker->process, NULL, 0);
  }
  if (worker->socket >= 0)
    close(worker->socket);
  g_free(worker);
}

gboolean fsc_worker_ask(FscWorker *worker, const guint32 *request, guint32 length, guint32 *answer,
                        guint32 answer_length) {
  worker->has_failed = worker->has_failed || (worker->process == 0 && !start(worker)) ||
                       !transfer(worker->socket, (guint32[]){length, answer_length}, 2, TRUE) ||
                       !transfer(worker->socket, (gpointer)request, length, TRUE) ||
                       !transfer(worker->socket, answer, answer_length, FALSE);
  return !worker->has_failed;
}
