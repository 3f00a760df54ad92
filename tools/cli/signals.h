/* How the program ends when it is interrupted, or when a mapped input is cut short: it takes back
 * what it has begun. Only main() asks for this, so the library leaves signals to its host. */
#pragma once

#include <glib.h>
#include <signal.h>

void fsc_handle_signals(void);

/* `undo` runs in a signal handler, and so may only make system calls. NULL withdraws it. */
void fsc_undo_on_signal(void (*undo)(gconstpointer data), gconstpointer data);

/* Keeps signals from this thread until the end of the block. */
#define FSC_HOLD_SIGNALS()                                                                         \
  G_GNUC_UNUSED __attribute__((cleanup(fsc_release_signals))) sigset_t usual_signals =             \
      fsc_hold_signals()

sigset_t fsc_hold_signals(void);
void fsc_release_signals(const sigset_t *usual);
