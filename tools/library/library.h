/* What the files of libfusescope share. */
#pragma once

#include "include/fusescope.h"
#include "tools/cli/inner.h"

struct FscInput {
  char *path;        /* or the name of `source` */
  FscSource *source; /* NULL for a path */
  GPtrArray *flags;  /* "--max-depth=8" */
  GArray *callbacks; /* FscNamedPattern; may be NULL */
};

/* Takes the output and notes of `inner`, and copies the message of `error`, which may be NULL. */
FscAnswer *fsc_answer_new(FscInnerRun *inner, FscStatus status, const GError *error);
