#include "tools/cli/patterns.h"

#include "analysis/pattern/backends.h"
#include "analysis/pattern/fusion.h"
#include "ir/lookup.h"
#include "ir/pattern/file/file.h"
#include "ir/read/plain-text.h"

static gboolean check_combination(const FscRun *run, GError **error) {
  const FscArguments *given = &run->arguments;
  const FscFusionOptions *options = &run->fusion_options;
  gboolean has_patterns = given->patterns || given->backends;
  gboolean only_offloads = (has_patterns || given->merge_composites) && !given->then_fuse;
  const struct {
    const char *name;
    gboolean is_idle;
    gboolean is_of_patterns;
  } rows[] = {
      {"no-bind-constants", given->no_bind_constants && !has_patterns, TRUE},
      {"annotate-codegen", given->annotate_codegen && !has_patterns, TRUE},
      {"entry", given->entries && !has_patterns, TRUE},
      {"assume-checks", given->assume_checks && !has_patterns, TRUE},
      {"then-fuse", given->then_fuse && !has_patterns && !given->merge_composites, TRUE},
      {"kind", only_offloads && given->kinds, FALSE},
      {"opt-level", only_offloads && options->opt_level != FSC_FUSION_DEFAULTS.opt_level, FALSE},
      {"max-depth", only_offloads && options->max_depth != FSC_FUSION_DEFAULTS.max_depth, FALSE},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
    if (!rows[i].is_idle)
      continue;
    g_set_error(error, FSC_ERROR, FSC_ERROR_USAGE, "--%s %s", rows[i].name,
                rows[i].is_of_patterns ? "needs --patterns FILE or --backend NAME"
                                       : "is for FuseOps, which follows the patterns only with "
                                         "--then-fuse");
    return FALSE;
  }
  return TRUE;
}

static gboolean set_callbacks(FscPatternList *list, const FscNamedPattern *given, GError **error) {
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  for (guint i = 0; i < list->entries->len; i++) {
    FscNamedPattern *entry = &g_array_index(list->entries, FscNamedPattern, i);
    if (!g_str_equal(entry->name, given->name)) {
      g_ptr_array_add(names, (gpointer)entry->name);
    } else if (given->check) {
      entry->check = given->check;
      entry->check_data = given->check_data;
    } else {
      entry->get_attributes = given->get_attributes;
      entry->getter_data = given->getter_data;
    }
  }
  if (names->len == list->entries->len)
    fsc_set_unknown_name(error, "pattern", given->name, names);
  return names->len < list->entries->len;
}

gboolean fsc_run_read_patterns(FscRun *run, GError **error) {
  const FscArguments *given = &run->arguments;
  if (!check_combination(run, error))
    return FALSE;
  if (given->patterns) {
    g_autoptr(FscSource) file = run->pattern_input ? fsc_source_ref(run->pattern_input)
                                                   : fsc_source_read(given->patterns, error);
    g_autoptr(FscSource) source = file ? fsc_decoded_text(file, error) : NULL;
    if (!source || !(run->patterns = fsc_read_pattern_file(source, fsc_add_backend, error)))
      return FALSE;
  } else if (given->backends) {
    run->patterns = fsc_pattern_list_new(NULL);
  }
  for (char **name = given->backends; name && *name; name++)
    if (!fsc_add_backend(run->patterns, *name, error))
      return FALSE;
  for (guint i = 0; run->patterns && run->callbacks && i < run->callbacks->len; i++)
    if (!set_callbacks(run->patterns, &g_array_index(run->callbacks, FscNamedPattern, i), error))
      return FALSE;
  run->fusion_options.offload = (FscOffloadOptions){
      .patterns = run->patterns,
      .passes_constants = given->no_bind_constants,
      .annotates_codegen = given->annotate_codegen,
      .merges_composites = given->merge_composites,
      .then_fuses = given->then_fuse,
      .assumes_checks = given->assume_checks,
      .entries = (const char *const *)given->entries,
  };
  return TRUE;
}
