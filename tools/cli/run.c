/* The steps that many commands share. */

#include "analysis/dataflow/dataflow.h"
#include "ir/te/read.h"
#include "ir/write/output.h"
#include "render/explain/notes.h"
#include "render/text/predicted.h"
#include "render/words.h"
#include "tools/cli/command.h"
#include "tools/cli/files.h"
#include "tools/cli/open.h"
#include "tools/cli/patterns.h"

void fsc_note(const FscRun *run, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  fsc_print(run->notes, FSC_STYLE_FAINT, "note: %s\n", text);
}

/* A mapping needs the program's handler of SIGBUS. */
static FscSourceOpener opener_of(const FscRun *run) {
  return run->owns_process ? fsc_source_open : fsc_source_read;
}

gboolean fsc_run_source(const FscRun *run, guint operand, FscSource **source, GError **error) {
  const char *path = run->operands[operand];
  *source = operand == 0 && run->input ? fsc_source_ref(run->input) : NULL;
  if (*source || (!g_str_equal(path, "-") && g_file_test(path, G_FILE_TEST_IS_DIR)))
    return TRUE;
  g_autoptr(FscSource) read = opener_of(run)(path, error);
  const char *name = g_str_equal(path, "-") ? run->arguments.stdin_name : NULL;
  *source = read && name ? fsc_source_new(name, read->bytes) : g_steal_pointer(&read);
  return *source != NULL;
}

FscDumps *fsc_run_dumps(const FscRun *run, guint operand, GError **error) {
  g_autoptr(FscSource) source = NULL;
  if (!fsc_run_source(run, operand, &source, error))
    return NULL;
  if (source && fsc_is_te(source)) {
    fsc_source_error(source, error, (FscSlice){0},
                     "this is a TE program: the inside of one kernel, with no calls for TVM to "
                     "fuse, so %s makes no sense for it; try fusescope te, draw or report",
                     run->command->name);
    return NULL;
  }
  return source ? fsc_dumps_new(source, error)
                : fsc_dumps_open(run->operands[operand], opener_of(run), error);
}

FscModule *fsc_run_open(FscRun *run, guint operand, GError **error) {
  return fsc_run_open_for(run, operand, run->patterns ? FSC_GOAL_PATTERNS : FSC_GOAL_FUSE_OPS,
                          error);
}

static guint count_kernels(const FscKinds *kinds, FscKindOrigin origin) {
  guint count = 0;
  for (guint i = 0; i < kinds->module->functions->len; i++)
    count += fsc_module_function(kinds->module, i)->kind == FSC_FUNCTION_KERNEL &&
             kinds->kernels[i].origin == origin;
  return count;
}

static void note_kernels(const FscRun *run, const FscKinds *kinds, FscKindOrigin origin,
                         const char *remark) {
  guint count = count_kernels(kinds, origin);
  g_autoptr(GString) text = g_string_new(NULL);
  fsc_append_count(text, count, "kernel");
  if (count > 0)
    fsc_note(run, "%s %s", text->str, remark);
}

FscFusion *fsc_run_fuse(FscRun *run, const FscModule *module, GError **error) {
  if (!fsc_check_has_graph(module, error))
    return NULL;
  FscFusion *fusion = fsc_fusion_new(module, run->fusion_options, error);
  if (!fusion)
    return NULL;
  if (fusion->offload)
    fsc_note_patterns(run, fusion);
  if (fusion->offload && !fusion->host)
    return fusion;
  g_auto(GStrv) assumptions = fsc_prediction_notes(fusion);
  for (char **assumption = assumptions; *assumption; assumption++)
    fsc_note(run, "%s", *assumption);
  g_auto(GStrv) stages = fsc_stage_notes(fusion);
  for (char **stage = stages; *stage; stage++)
    fsc_note(run, "%s", *stage);
  if (!run->arguments.convert_dataflow && fsc_lacks_blocks(module))
    fsc_note(run, "the module has no dataflow blocks; --convert-dataflow forms them first");
  if (fusion->kinds->operators)
    fsc_note(run, "--kind has set the kind of an operator: TVM agrees if it registers that kind");
  note_kernels(run, fusion->kinds, FSC_ORIGIN_LOOPS,
               "had no op_pattern, so AnnotateTIROpPattern ran first; --as-is leaves that out");
  note_kernels(run, fusion->kinds, FSC_ORIGIN_NOT_ANNOTATED,
               "without op_pattern counted as opaque; AnnotateTIROpPattern would set it");
  note_kernels(run, fusion->kinds, FSC_ORIGIN_OVERRIDE,
               "changed by --kind: this is a what-if, which the loops may not justify");
  return fusion;
}

FscStatus fsc_run_write_module(FscRun *run, const FscModule *module, GError **error) {
  g_autoptr(FscFiles) files = fsc_files_new(run);
  FILE *file = fsc_files_open(files, run->arguments.output, error);
  if (!file)
    return FSC_STATUS_FAILED;
  fsc_write_module(module, file);
  return fsc_files_commit(files, error) ? FSC_STATUS_DONE : FSC_STATUS_FAILED;
}

FscStatus fsc_run_view(FscRun *run, FscTextView print, FscJsonView write_json, GError **error) {
  g_autoptr(FscModule) module = fsc_run_open(run, 0, error);
  g_autoptr(FscFusion) fusion = module ? fsc_run_fuse(run, module, error) : NULL;
  if (!fusion)
    return FSC_STATUS_FAILED;
  if (run->arguments.json) {
    FscJson *json = fsc_json_begin(run->out.file);
    write_json(json, fusion);
    fsc_json_end(json);
  } else {
    print(run->out, fusion);
  }
  return FSC_STATUS_DONE;
}
