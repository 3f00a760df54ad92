#include "tools/cli/te.h"

#include "ir/te/read.h"
#include "render/te/views.h"

static FscStatus run_on_te(FscRun *run, FscTeCommand on_te, GError **error) {
  g_autoptr(FscTeProgram) program = fsc_read_te(run->input, error);
  g_autoptr(FscTe) te = program ? fsc_te_new(program, error) : NULL;
  if (!te)
    return FSC_STATUS_FAILED;
  fsc_note_idle(run, FSC_OPTIONS_FOR_FUSING | FSC_OPTIONS_DIM, "on a TE program");
  if (program->remark)
    fsc_note(run, "%s", program->remark);
  return on_te(run, te, error);
}

/* Standard input can be read only once, so the text stays in the run for `on_module`. */
FscStatus fsc_run_te_or(FscRun *run, FscTeCommand on_te,
                        FscStatus (*on_module)(FscRun *run, GError **error), GError **error) {
  FscSource *given = run->input;
  g_autoptr(FscSource) source = NULL;
  if (!fsc_run_source(run, 0, &source, error))
    return FSC_STATUS_FAILED;
  gboolean is_te = source && fsc_is_te(source);
  if (!is_te && (run->arguments.inputs || run->arguments.outputs)) {
    g_set_error(error, FSC_ERROR, FSC_ERROR_USAGE,
                "--inputs and --outputs are for TE programs; for a module, use draw --focus");
    return FSC_STATUS_FAILED;
  }
  if (is_te && run->arguments.modules)
    fsc_note(run, "--module has no effect on a TE program");
  run->input = source;
  FscStatus status = is_te ? run_on_te(run, on_te, error) : on_module(run, error);
  run->input = given;
  return status;
}

/* "--inputs A,B --inputs C" is three names. */
static GStrv split_names(char **options) {
  g_autofree char *joined = options ? g_strjoinv(",", options) : NULL;
  return joined ? g_strsplit(joined, ",", -1) : NULL;
}

gboolean fsc_run_sub_graph(const FscRun *run, const FscTe *te, GPtrArray **part, GError **error) {
  g_auto(GStrv) inputs = split_names(run->arguments.inputs);
  g_auto(GStrv) outputs = split_names(run->arguments.outputs);
  if (!inputs && !outputs)
    return TRUE;
  *part = fsc_te_named_sub_graph(te, outputs, inputs, run->arguments.include_inputs, error);
  return *part != NULL;
}

static FscStatus show(FscRun *run, const FscTe *te, GError **error) {
  g_autoptr(GPtrArray) part = NULL;
  if (!fsc_run_sub_graph(run, te, &part, error))
    return FSC_STATUS_FAILED;
  if (!run->arguments.json) {
    fsc_print_te(run->out, te, part);
    return FSC_STATUS_DONE;
  }
  if (!fsc_te_fits_json(te, error))
    return FSC_STATUS_FAILED;
  g_autoptr(FscJson) json = fsc_run_json(run);
  fsc_json_te(json, te, part);
  return FSC_STATUS_DONE;
}

static FscStatus refuse_module(FscRun *run, GError **error) {
  g_autoptr(FscDumps) dumps = fsc_run_dumps(run, 0, error);
  if (dumps)
    fsc_source_error(fsc_dump_at(dumps, 0)->source, error, (FscSlice){0}, "%s",
                     fsc_dump_at(dumps, 0)->form == FSC_DUMP_OTHER
                         ? "there is no TE here; te takes Python with te.placeholder and "
                           "te.compute, or the text of tvm.ir.save_json(schedule)"
                         : "this is a module, which has calls and kernels but no TE operations or "
                           "stages; fusescope graph shows what reads what in it");
  return FSC_STATUS_FAILED;
}

static FscStatus run_te(FscRun *run, GError **error) {
  return fsc_run_te_or(run, show, refuse_module, error);
}

const FscCommand fsc_te_command = {
    .name = "te",
    .operands = "FILE",
    .least_operands = 1,
    .most_operands = 1,
    .option_sets = FSC_OPTIONS_JSON | FSC_OPTIONS_TE,
    .summary = "A TE program's reads, loop nest and scans",
    .description = "FILE is straight-line TE Python, which is not run, or tvm.ir.save_json of a\n"
                   "schedule or of tensors. Operations go by name=, and not by their variables.",
    .run = run_te,
};
