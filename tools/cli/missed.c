#include "render/explain/views.h"
#include "tools/cli/command.h"

enum {
  DEFAULT_ROWS = 20
};

static gboolean read_dims(char **texts, GArray *dims, GError **error) {
  for (char **text = texts; text && *text; text++) {
    char *separator = strchr(*text, '=');
    FscDim dim = {.name = *text};
    if (!separator ||
        !g_ascii_string_to_signed(separator + 1, 10, 0, G_MAXINT64, &dim.value, NULL)) {
      g_set_error(error, FSC_ERROR, FSC_ERROR_USAGE,
                  "--dim takes NAME=SIZE, such as seq_len=2048, not '%s'", *text);
      return FALSE;
    }
    *separator = '\0';
    g_array_append_val(dims, dim);
  }
  return TRUE;
}

static FscStatus run_missed(FscRun *run, GError **error) {
  g_autoptr(GArray) dims = g_array_new(FALSE, FALSE, sizeof(FscDim));
  /* JSON is for scripts, which get every row unless they ask for fewer. */
  guint32 most_rows = run->arguments.json ? 0 : DEFAULT_ROWS;
  if (!read_dims(run->arguments.dims, dims, error) ||
      !fsc_read_count("top", run->arguments.top, &most_rows, error))
    return FSC_STATUS_FAILED;
  g_autoptr(FscModule) module = fsc_run_open(run, 0, error);
  g_autoptr(FscFusion) fusion = module ? fsc_run_fuse(run, module, error) : NULL;
  g_autoptr(FscDecisions) decisions = fusion ? fsc_decisions_new(fusion) : NULL;
  g_autoptr(FscMissed) missed = decisions ? fsc_missed_new(decisions, dims, error) : NULL;
  if (!missed)
    return FSC_STATUS_FAILED;
  if (run->arguments.json) {
    FscJson *json = fsc_json_begin(run->out.file);
    fsc_json_missed(json, missed, most_rows);
    fsc_json_end(json);
  } else {
    fsc_print_missed(run->out, missed, most_rows);
  }
  return FSC_STATUS_DONE;
}

const FscCommand fsc_missed_command = {
    .name = "missed",
    .operands = "FILE",
    .least_operands = 1,
    .most_operands = 1,
    .option_sets = FSC_OPTIONS_JSON | FSC_OPTIONS_FOR_FUSING | FSC_OPTIONS_MISSED,
    .summary = "The edges left unfused, ranked by their bytes",
    .description = "A value counts once however many kernels read it, and equal ones in a function "
                   "share a row.",
    .run = run_missed,
};
