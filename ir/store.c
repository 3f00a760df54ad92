#include "ir/store.h"

FscStore *fsc_store_new(FscSource *source) {
  FscStore *store = g_rc_box_new0(FscStore);
  store->source = fsc_source_ref(source);
  store->arena = fsc_arena_new();
  store->names = fsc_slice_table_new();
  store->terms = g_hash_table_new(NULL, NULL);
  store->types = g_hash_table_new(NULL, NULL);
  store->scratch = g_string_new(NULL);
  store->dialect = (FscDialect){
      .relax_prefix = "R",
      .tir_prefix = "T",
      .module_name = "Module",
      .module_alias = "cls",
      .margin = "    ",
      .indent = "    ",
      .newline = "\n",
      .type_vars = g_hash_table_new(NULL, NULL),
      .captured = g_hash_table_new(NULL, NULL),
      .declarations = g_hash_table_new(NULL, NULL),
  };
  return store;
}

FscStore *fsc_store_ref(FscStore *store) {
  return g_rc_box_acquire(store);
}

static void clear_store(gpointer data) {
  FscStore *store = data;
  g_hash_table_unref(store->dialect.type_vars);
  g_hash_table_unref(store->dialect.declarations);
  g_hash_table_unref(store->dialect.captured);
  g_hash_table_unref(store->names);
  g_hash_table_unref(store->terms);
  g_hash_table_unref(store->types);
  g_string_free(store->scratch, TRUE);
  fsc_arena_free(store->arena);
  fsc_source_unref(store->source);
}

void fsc_store_unref(FscStore *store) {
  g_rc_box_release_full(store, clear_store);
}

const char *fsc_find_interned(const FscStore *store, FscSlice text) {
  const FscSlice *entry = g_hash_table_lookup(store->names, &text);
  return entry ? entry->data : NULL;
}

const char *fsc_intern(FscStore *store, FscSlice text) {
  const char *known = fsc_find_interned(store, text);
  if (known)
    return known;
  FscName *name = fsc_arena_alloc(store->arena, sizeof(FscName) + text.length + 1);
  name->slice = (FscSlice){name->text, text.length};
  name->id = g_hash_table_size(store->names);
  if (text.length > 0)
    memcpy(name->text, text.data, text.length);
  g_hash_table_add(store->names, &name->slice);
  return name->text;
}

const char *fsc_intern_string(FscStore *store, const char *text) {
  return fsc_intern(store, fsc_slice(text));
}
