#include "tools/cli/open.h"

#include "analysis/dataflow/dataflow.h"
#include "ir/read/input.h"
#include "render/text/dumps.h"

/* By its number in `list`, or by the name of its class. */
static guint32 find_dump(const FscDumps *dumps, const char *text) {
  guint64 number = 0;
  if (g_ascii_string_to_unsigned(text, 10, 1, dumps->len, &number, NULL))
    return (guint32)number - 1;
  guint32 found = FSC_NONE;
  for (guint32 i = 0; i < dumps->len; i++) {
    if (!*text || !fsc_slice_is(fsc_dump_at(dumps, i)->name, text))
      continue;
    if (found != FSC_NONE)
      return FSC_NONE;
    found = i;
  }
  return found;
}

gboolean fsc_run_choose(const FscRun *run, guint operand, const FscDumps *dumps, FscGoal goal,
                        FscChoice *choice, GError **error) {
  char **asked = run->arguments.modules;
  if (!asked) {
    *choice = fsc_choose_dump(dumps, goal);
    return TRUE;
  }
  const char *text = asked[MIN(operand, g_strv_length(asked) - 1)];
  guint32 index = find_dump(dumps, text);
  if (index == FSC_NONE) {
    g_set_error(error, FSC_ERROR, FSC_ERROR_USAGE,
                "--module takes a number from 1 to %u, or a name that one module has, not '%s'; "
                "see fusescope list %s",
                dumps->len, text, run->operands[operand]);
    return FALSE;
  }
  *choice = (FscChoice){goal, FSC_CHOICE_ASKED, index, fsc_find_output(dumps, goal, index), 0};
  return TRUE;
}

FscModule *fsc_run_convert(const FscRun *run, FscModule *module, GError **error) {
  g_autoptr(FscModule) given = module;
  if (given && run->arguments.convert_dataflow)
    return fsc_convert_for_fusion(given, (guint32)run->arguments.min_size, error);
  if (!given || run->arguments.min_size == FSC_DEFAULT_MIN_SIZE)
    return g_steal_pointer(&given);
  g_set_error(error, FSC_ERROR, FSC_ERROR_USAGE, "--min-size needs --convert-dataflow");
  return NULL;
}

gboolean fsc_check_has_graph(const FscModule *module, GError **error) {
  for (guint i = 0; i < module->functions->len; i++)
    if (fsc_module_function(module, i)->kind == FSC_FUNCTION_GRAPH)
      return TRUE;
  fsc_source_error(module->store->source, error, (FscSlice){0}, "%s",
                   module->functions->len == 0
                       ? "this module has no functions"
                       : "this module has only TIR, and so no calls to fuse; save print(mod) from "
                         "before the build lowers it. fusescope kinds reads it as it is");
  return FALSE;
}

FscModule *fsc_run_open_for(FscRun *run, guint operand, FscGoal goal, GError **error) {
  g_autoptr(FscDumps) dumps = fsc_run_dumps(run, operand, error);
  FscChoice choice;
  if (!dumps || !fsc_run_choose(run, operand, dumps, goal, &choice, error))
    return NULL;
  if (dumps->len > 1) {
    g_autoptr(GString) text = g_string_new(NULL);
    fsc_append_choice(text, dumps, choice);
    fsc_note(run, "%s%s", text->str,
             choice.reason == FSC_CHOICE_ASKED ? "" : "; see fusescope list, and --module N");
  }
  return fsc_read_dump(fsc_dump_at(dumps, choice.index), error);
}
