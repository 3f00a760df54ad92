#include "render/explain/views.h"
#include "render/picture/fusion/views.h"
#include "tools/cli/compare.h"
#include "tools/cli/open.h"
#include "tools/cli/pictures.h"

FscStatus fsc_run_compare(FscRun *run, const FscFusion *older, const FscFusion *newer,
                          FscDiffDepth depth, GError **error) {
  g_autoptr(FscDecisions) old_decisions = fsc_decisions_new(older);
  g_autoptr(FscDecisions) new_decisions = fsc_decisions_new(newer);
  g_autoptr(FscDiff) diff = fsc_diff_new(old_decisions, new_decisions, depth);
  FscStatus status = diff->changes->len > 0 ? FSC_STATUS_FOUND : FSC_STATUS_DONE;
  FscScene *scene = fsc_run_wants_picture(run) ? fsc_diff_scene(diff) : NULL;
  gboolean is_all = FALSE;
  if (!fsc_run_illustrate(run, scene, &is_all, error))
    return FSC_STATUS_FAILED;
  if (is_all)
    return status;
  g_autoptr(FscJson) json = fsc_run_json(run);
  if (json)
    fsc_json_diff(json, diff);
  else
    fsc_print_diff(run->out, diff);
  return status;
}

/* The old side's options are parsed as a command line of their own. */
static gboolean parse_old_options(const FscRun *run, FscRun *old_run, GError **error) {
  static const FscCommand command = {.name = "diff",
                                     .operands = "OLD [NEW]",
                                     .compares = TRUE,
                                     .option_sets = FSC_OPTIONS_FOR_FUSING};
  g_autofree char *line = g_strconcat("diff ", run->arguments.old_options, NULL);
  g_auto(GStrv) words = NULL;
  *old_run = (FscRun){.command = &command, .out = run->out, .notes = run->notes};
  if (g_shell_parse_argv(line, NULL, &words, NULL) && fsc_run_parse(old_run, words, error)) {
    g_hash_table_unref(old_run->noted);
    old_run->noted = g_hash_table_ref(run->noted);
    return TRUE;
  }
  if (!*error)
    g_set_error(error, FSC_ERROR, FSC_ERROR_USAGE, "a quotation mark is not closed");
  g_prefix_error(error, "in --old-options: ");
  return FALSE;
}

static FscStatus run_diff(FscRun *run, GError **error) {
  gboolean has_two = run->n_operands == 2;
  gboolean shares_options = has_two && !run->arguments.old_options;
  g_auto(FscRun) old_run = {0};
  if (!shares_options && !parse_old_options(run, &old_run, error))
    return FSC_STATUS_FAILED;
  FscRun *old_side = shares_options ? run : &old_run;
  g_autoptr(FscModule) given = fsc_run_open_for(run, 0, fsc_run_goal(run), error);
  g_autoptr(FscModule) first =
      given ? fsc_run_convert(old_side, fsc_module_copy(given), error) : NULL;
  if (!first)
    return FSC_STATUS_FAILED;
  g_autoptr(FscModule) second =
      has_two ? fsc_run_open(run, 1, error) : fsc_run_convert(run, g_steal_pointer(&given), error);
  g_autoptr(FscFusion) older = second ? fsc_run_fuse(old_side, first, error) : NULL;
  g_autoptr(FscFusion) newer = older ? fsc_run_fuse(run, second, error) : NULL;
  if (newer && !has_two && !run->arguments.old_options &&
      !fsc_run_has_options(run, FSC_OPTIONS_FOR_FUSING))
    fsc_note(run, "this compares the dump with itself; give a second one, or options for fusion");
  return newer ? fsc_run_compare(run, older, newer, FSC_DIFF_REASONS, error) : FSC_STATUS_FAILED;
}

const FscCommand fsc_diff_command = {
    .name = "diff",
    .operands = "OLD [NEW]",
    .least_operands = 1,
    .most_operands = 2,
    .compares = TRUE,
    .option_sets =
        FSC_OPTIONS_JSON | FSC_OPTIONS_FOR_DRAWING | FSC_OPTIONS_FOR_FUSING | FSC_OPTIONS_DIFF,
    .summary = "Groups split, merged or with a changed reason",
    .description = "Two dumps are fused under the same options, and one dump under the defaults "
                   "and then under\nthe options. The status is 1 if anything differs. With -o it "
                   "also draws the changes.",
    .run = run_diff,
};
