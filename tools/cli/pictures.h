/* Pictures on the command line. A command that takes FSC_OPTIONS_FOR_DRAWING builds a scene, and
 * hands it to one of these.
 *
 * To give `draw` or `report` a new kind of input or view, add a branch to run_draw() in draw.c or
 * run_report() in report.c, and keep the scene in a file of its own. New colours go in the table
 * of render/picture/palette.c. */
#pragma once

#include "render/picture/picture.h"
#include "tools/cli/command.h"
#include "tools/cli/files.h"

/* Writes `scene` to the file of -o, in the format of its extension or of --format. */
FscStatus fsc_run_write_scene(FscRun *run, FscScene *scene, GError **error);

/* Adds STEM.svg, STEM.png and STEM.dot in `folder` to `files`. */
gboolean fsc_run_add_pictures(FscRun *run, FscFiles *files, const char *folder, const char *stem,
                              FscScene *scene, GError **error);

enum {
  FSC_N_SET_FORMATS = 3
};

/* The same in two steps, of which the second may be done aside. */
typedef struct {
  FscPictureOptions options;
  FILE *files[FSC_N_SET_FORMATS];
} FscPictureSet;

/* Adds the files' names to `names`, which may be NULL and must free them. */
gboolean fsc_picture_set_open(FscPictureSet *set, const FscRun *run, FscFiles *files,
                              const char *folder, const char *stem, GPtrArray *names,
                              GError **error);
gboolean fsc_picture_set_write(const FscPictureSet *set, FscScene *scene, GError **error);

/* What --theme, --direction and --scale say. */
gboolean fsc_run_picture_options(const FscRun *run, FscPictureOptions *options, GError **error);

/* The folder of -o, or else STEM.fusion. The caller frees it. */
char *fsc_run_report_folder(const FscRun *run);

/* Finds `text` among the NULL-terminated `choices`. NULL leaves `choice` as it is. */
gboolean fsc_read_choice(const char *option, const char *text, const char *const *choices,
                         guint *choice, GError **error);

/* For a command that answers in text, and draws only when asked. */
static inline gboolean fsc_run_wants_picture(const FscRun *run) {
  return run->arguments.output || run->arguments.format;
}

/* Whether that picture takes the place of the text. */
static inline gboolean fsc_run_draws_to_output(const FscRun *run) {
  return fsc_run_wants_picture(run) &&
         (!run->arguments.output || g_str_equal(run->arguments.output, "-"));
}
