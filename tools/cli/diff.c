#include "render/explain/views.h"
#include "render/picture/fusion/views.h"
#include "tools/cli/compare.h"
#include "tools/cli/pictures.h"

FscStatus fsc_run_compare(FscRun *run, const FscFusion *older, const FscFusion *newer,
                          FscDiffDepth depth, GError **error) {
  g_autoptr(FscDecisions) old_decisions = fsc_decisions_new(older);
  g_autoptr(FscDecisions) new_decisions = fsc_decisions_new(newer);
  g_autoptr(FscDiff) diff = fsc_diff_new(old_decisions, new_decisions, depth);
  FscStatus status = diff->changes->len > 0 ? FSC_STATUS_FOUND : FSC_STATUS_DONE;
  g_autoptr(FscScene) scene = fsc_run_wants_picture(run) ? fsc_diff_scene(diff) : NULL;
  if (scene && fsc_run_write_scene(run, scene, error) == FSC_STATUS_FAILED)
    return FSC_STATUS_FAILED;
  if (fsc_run_draws_to_output(run))
    return status;
  if (run->arguments.json) {
    FscJson *json = fsc_json_begin(run->out.file);
    fsc_json_diff(json, diff);
    fsc_json_end(json);
  } else {
    fsc_print_diff(run->out, diff);
  }
  return status;
}

/* The old side's options are parsed as a command line of their own. */
static gboolean parse_old_options(const FscRun *run, FscRun *old_run, GError **error) {
  static const FscCommand command = {
      .name = "diff", .operands = "OLD [NEW]", .option_sets = FSC_OPTIONS_FOR_FUSING};
  g_autofree char *line = g_strconcat("diff ", run->arguments.old_options, NULL);
  g_auto(GStrv) words = NULL;
  *old_run = (FscRun){.command = &command, .out = run->out, .notes = run->notes};
  if (g_shell_parse_argv(line, NULL, &words, NULL) && fsc_run_parse(old_run, words, error))
    return TRUE;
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
  g_autoptr(FscModule) first = fsc_run_open(run, 0, error);
  g_autoptr(FscModule) second = first && has_two ? fsc_run_open(run, 1, error) : NULL;
  if (!first || (has_two && !second))
    return FSC_STATUS_FAILED;
  g_autoptr(FscFusion) older = fsc_run_fuse(shares_options ? run : &old_run, first, error);
  g_autoptr(FscFusion) newer = older ? fsc_run_fuse(run, has_two ? second : first, error) : NULL;
  return newer ? fsc_run_compare(run, older, newer, FSC_DIFF_REASONS, error) : FSC_STATUS_FAILED;
}

const FscCommand fsc_diff_command = {
    .name = "diff",
    .operands = "OLD [NEW]",
    .least_operands = 1,
    .most_operands = 2,
    .option_sets =
        FSC_OPTIONS_JSON | FSC_OPTIONS_FOR_DRAWING | FSC_OPTIONS_FOR_FUSING | FSC_OPTIONS_DIFF,
    .summary = "Groups split, merged or with a changed reason",
    .description = "Two dumps are fused under the same options, and one dump under the defaults "
                   "and then under\nthe options. The status is 1 if anything differs.",
    .run = run_diff,
};
