/* `draw` and `report` on a TE program. */

#include "render/te/scenes.h"
#include "render/te/views.h"
#include "render/text/written.h"
#include "tools/cli/pictures.h"
#include "tools/cli/te.h"

static FscStatus refuse(const char *message, GError **error) {
  g_set_error_literal(error, FSC_ERROR, FSC_ERROR_USAGE, message);
  return FSC_STATUS_FAILED;
}

FscStatus fsc_draw_te(FscRun *run, const FscTe *te, GError **error) {
  guint view = FSC_TE_VIEW_READS;
  g_autoptr(GPtrArray) part = NULL;
  if (run->arguments.focus || run->arguments.radius || run->arguments.function)
    return refuse("for a part of a TE program, draw takes --inputs and --outputs", error);
  if (!fsc_read_choice("for a TE program, --view", run->arguments.view, fsc_te_view_names, &view,
                       error) ||
      !fsc_run_sub_graph(run, te, &part, error))
    return FSC_STATUS_FAILED;
  if (view == FSC_TE_VIEW_ATTACH && !te->attachments)
    return refuse("--view attach draws a schedule, and this program has none", error);
  g_autoptr(FscScene) scene = fsc_te_scene(te, view, part, run->arguments.no_fold);
  return fsc_run_write_scene(run, scene, error);
}

static gboolean add_files(FscRun *run, const FscTe *te, FscFiles *files, const char *folder,
                          GPtrArray *names, GError **error) {
  FscTeView last = te->attachments ? FSC_TE_VIEW_ATTACH : FSC_TE_VIEW_REACH;
  for (FscTeView view = FSC_TE_VIEW_READS; view <= last; view++) {
    g_autoptr(FscScene) scene = fsc_te_scene(te, view, NULL, run->arguments.no_fold);
    FscPictureSet set;
    if (!fsc_picture_set_open(&set, run, files, folder, scene->id, names, error) ||
        !fsc_picture_set_write(&set, scene, error))
      return FALSE;
  }
  g_autofree char *path = g_build_filename(folder, "te.json", NULL);
  FILE *file = fsc_files_open(files, path, error);
  if (!file)
    return FALSE;
  g_ptr_array_add(names, g_path_get_basename(path));
  FscJson *json = fsc_json_begin(file);
  fsc_json_te(json, te, NULL);
  fsc_json_end(json);
  return TRUE;
}

FscStatus fsc_report_te(FscRun *run, const FscTe *te, GError **error) {
  g_autofree char *folder = fsc_run_report_folder(run);
  g_autoptr(FscFiles) files = fsc_files_new(run);
  g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
  if (!fsc_te_fits_json(te, NULL))
    fsc_note(
        run,
        "the attach paths are too long to spell out, so the JSON has only each stage's parent");
  if (!fsc_files_make_folder(files, folder, error) ||
      !add_files(run, te, files, folder, names, error) || !fsc_files_commit(files, error))
    return FSC_STATUS_FAILED;
  g_autoptr(FscJson) json = fsc_run_json(run);
  if (json) {
    fsc_json_te(json, te, NULL);
    fsc_json_written(json, folder, names);
  } else {
    fsc_print(run->out, FSC_STYLE_STRONG, "%s: ", te->program->store->source->name);
    fsc_print_te_summary(run->out, te);
    fsc_print(run->out, FSC_STYLE_PLAIN, "\n");
    fsc_print_written(run->out, folder, names);
  }
  return FSC_STATUS_DONE;
}
