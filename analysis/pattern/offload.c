#include "analysis/pattern/round.h"
#include "ir/lookup.h"
#include "ir/rewrite/codegen.h"
#include "ir/rewrite/dead-code.h"
#include "ir/visit.h"

gboolean fsc_offload_is_complete(const FscOffload *offload) {
  for (guint i = 0; i < offload->faults->len; i++)
    if (g_array_index(offload->faults, FscFault, i).kind != FSC_FAULT_UNKNOWN_TYPE)
      return FALSE;
  return TRUE;
}

gboolean fsc_offload_covers(const FscOffload *offload, const FscFunction *function) {
  if (!fsc_function_is_fusable(function))
    return FALSE;
  return offload->options.entries ? g_strv_contains(offload->options.entries, function->name)
                                  : !fsc_attribute(function->attributes, "Composite");
}

const FscComposite *fsc_outermost_composite(const FscOffload *offload, const FscValue *value) {
  const FscComposite *composite =
      value->id < offload->n_values ? offload->composite_of[value->id] : NULL;
  while (composite && composite->outer)
    composite = composite->outer;
  return composite;
}

const FscMatchRecord *fsc_taken_by(const FscOffload *offload, const FscValue *value) {
  const FscComposite *composite =
      value->id < offload->n_values ? offload->composite_of[value->id] : NULL;
  return composite ? composite->record : NULL;
}

void fsc_offload_stop(FscOffload *offload, const FscValue *binding, FscSlice where,
                      const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *cause = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  FscFault fault = {.kind = FSC_FAULT_PASS_FAILS,
                    .binding = binding,
                    .where = where,
                    .cause = fsc_intern_string(offload->module->store, cause)};
  g_array_append_val(offload->faults, fault);
}

static void find_dataflow(const FscValue *binding, const FscBlock *block, gpointer data) {
  const FscValue **first = data;
  if (block->is_dataflow && !*first)
    *first = binding;
}

void fsc_require_no_dataflow(FscOffload *offload, const FscFunction *function, const char *cause) {
  const FscValue *first = NULL;
  if (fsc_function_is_fusable(function))
    fsc_body_visit(&function->body, find_dataflow, (gpointer)&first);
  if (first)
    fsc_offload_stop(offload, first, function->where, "it finds no group for '%s' in '%s'; %s",
                     first->origin->name, function->name, cause);
}

static gboolean check_entries(const FscModule *module, const char *const *entries, GError **error) {
  for (; entries && *entries; entries++) {
    if (!fsc_lookup_function(module, *entries, FSC_FUNCTION_GRAPH, error))
      return FALSE;
    if (g_strv_contains(entries + 1, *entries)) {
      g_set_error(error, FSC_ERROR, FSC_ERROR_USAGE, "--entry names '%s' twice", *entries);
      return FALSE;
    }
  }
  return TRUE;
}

static void replace_module(FscOffload *offload, FscModule *module) {
  fsc_module_free(offload->module);
  offload->module = module;
}

typedef FscModule *(*Wrapper)(const FscModule *module, GHashTable *new_names, GArray *faults);

static void wrap(FscOffload *offload, Wrapper wrapper) {
  g_autoptr(GHashTable) new_names = g_hash_table_new(NULL, NULL);
  replace_module(offload, wrapper(offload->module, new_names, offload->faults));
  for (guint32 i = 0; i < offload->n_values; i++) {
    for (FscComposite *part = offload->composite_of[i]; part; part = part->outer) {
      const char *name = g_hash_table_lookup(new_names, part->function);
      part->function = name ? name : part->function;
    }
  }
}

FscOffload *fsc_offload_new(const FscModule *module, FscOffloadOptions options, GError **error) {
  if (!check_entries(module, options.entries, error))
    return NULL;
  g_autoptr(FscOffload) offload = g_new0(FscOffload, 1);
  offload->input = module;
  offload->options = options;
  offload->module = fsc_module_copy(module);
  offload->faults = g_array_new(FALSE, FALSE, sizeof(FscFault));
  offload->arena = fsc_arena_new();
  offload->records = g_ptr_array_new();
  offload->n_values = module->store->n_values;
  offload->record_at = g_new0(const FscMatchRecord *, offload->n_values);
  offload->composite_of = g_new0(FscComposite *, offload->n_values);

  if (options.patterns && !fsc_run_patterns(offload, error))
    return NULL;
  if (options.annotates_codegen && fsc_offload_is_complete(offload))
    wrap(offload, fsc_wrap_composites);
  if (options.merges_composites && fsc_offload_is_complete(offload))
    fsc_group_regions(offload);
  if (options.merges_composites && fsc_offload_is_complete(offload)) {
    wrap(offload, fsc_close_regions);
    replace_module(offload, fsc_remove_dead_code(offload->module));
  }
  fsc_faults_to_input(offload->faults);
  return g_steal_pointer(&offload);
}

void fsc_offload_free(FscOffload *offload) {
  fsc_module_free(offload->module);
  g_array_unref(offload->faults);
  fsc_arena_free(offload->arena);
  g_ptr_array_unref(offload->records);
  g_free(offload->record_at);
  g_free(offload->composite_of);
  g_free(offload);
}
