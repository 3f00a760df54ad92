#include "tools/cli/signals.h"

#include "tools/cli/command.h"

#include <pthread.h>
#include <unistd.h>

/* A signal handler can reach nothing but a global. */
static volatile struct {
  pthread_t main_thread;
  void (*undo)(gconstpointer data);
  gconstpointer data;
} process;

static void say(const char *text) {
  G_GNUC_UNUSED ssize_t written = write(STDERR_FILENO, text, strlen(text));
}

/* Dying of the signal tells a shell or Make to stop as well. */
static void on_interrupt(int number) {
  /* Pango starts threads of its own, which a hold does not cover. */
  if (!pthread_equal(pthread_self(), process.main_thread)) {
    pthread_kill(process.main_thread, number);
    return;
  }
  if (process.undo) {
    process.undo(process.data);
    if (number != SIGPIPE)
      say("fusescope: interrupted; no file was replaced\n");
  }
  signal(number, SIG_DFL);
  raise(number);
}

static void on_missing_page(int number G_GNUC_UNUSED) {
  if (process.undo)
    process.undo(process.data);
  say("fusescope: error: an input was cut short while it was being read\n");
  _exit(FSC_STATUS_FAILED);
}

void fsc_handle_signals(void) {
  static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXCPU};
  process.main_thread = pthread_self();
  struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_RESTART};
  sigfillset(&action.sa_mask);
  for (gsize i = 0; i < G_N_ELEMENTS(interrupts); i++) {
    struct sigaction inherited;
    sigaction(interrupts[i], NULL, &inherited);
    if (inherited.sa_handler != SIG_IGN) /* as under nohup */
      sigaction(interrupts[i], &action, NULL);
  }
  action.sa_handler = on_missing_page;
  sigaction(SIGBUS, &action, NULL);
  /* A file that grows past the user's limit then fails as on a full disk. */
  signal(SIGXFSZ, SIG_IGN);
}

void fsc_undo_on_signal(void (*undo)(gconstpointer data), gconstpointer data) {
  FSC_HOLD_SIGNALS();
  process.undo = undo;
  process.data = data;
}

sigset_t fsc_hold_signals(void) {
  sigset_t all, usual;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &usual);
  return usual;
}

void fsc_release_signals(const sigset_t *usual) {
  pthread_sigmask(SIG_SETMASK, usual, NULL);
}
