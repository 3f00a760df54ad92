/* Does part of a command in a second process, to use a second core. A module is for one thread at
 * a time, but a process has its own copy. All that the work may leave is what it writes to streams
 * that are open already, and that the caller does not write to. */
#pragma once

#include "render/picture/layout/child.h"
#include "tools/cli/command.h"

typedef gboolean (*FscAsideWork)(gpointer data, GError **error);

typedef struct {
  FscAsideWork work;
  gpointer data;
  FscChild child; /* if there is none, the work is done at the end */
} FscAside;

/* Only a run that owns its process makes another. */
FscAside fsc_aside_start(const FscRun *run, FscAsideWork work, gpointer data);
/* Waits for the work, and answers as that did. */
gboolean fsc_aside_finish(FscAside *aside, GError **error);
/* Gives the work up, unless it is finished. */
void fsc_aside_clear(FscAside *aside);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FscAside, fsc_aside_clear)
