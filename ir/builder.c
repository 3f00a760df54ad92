#include "ir/builder.h"

FscBuilder fsc_builder_new(FscStore *store) {
  return (FscBuilder){store, g_array_new(FALSE, FALSE, sizeof(FscBlock)), g_ptr_array_new(), FALSE};
}

void fsc_builder_clear(FscBuilder *builder) {
  g_array_unref(builder->blocks);
  g_ptr_array_unref(builder->bindings);
}

static void close_block(FscBuilder *builder) {
  GPtrArray *bindings = builder->bindings;
  if (bindings->len == 0)
    return;
  FscBlock block = {
      builder->is_dataflow, bindings->len,
      fsc_arena_copy(builder->store->arena, bindings->pdata, bindings->len * sizeof(gpointer))};
  g_array_append_val(builder->blocks, block);
  g_ptr_array_set_size(bindings, 0);
}

void fsc_builder_add(FscBuilder *builder, const FscValue *binding, gboolean is_dataflow) {
  if (is_dataflow != builder->is_dataflow)
    close_block(builder);
  builder->is_dataflow = is_dataflow;
  g_ptr_array_add(builder->bindings, (gpointer)binding);
}

void fsc_builder_drop_last(FscBuilder *builder) {
  g_ptr_array_remove_index(builder->bindings, builder->bindings->len - 1);
}

FscBody fsc_builder_finish(FscBuilder *builder, const FscExpr *result) {
  close_block(builder);
  GArray *blocks = builder->blocks;
  FscBody body = {
      blocks->len,
      fsc_arena_copy(builder->store->arena, blocks->data, blocks->len * sizeof(FscBlock)), result};
  g_array_set_size(blocks, 0);
  return body;
}

/* Maps each name to the last suffix tried for it. */
FscNameSupply *fsc_name_supply_new(void) {
  return g_hash_table_new(NULL, NULL);
}

const char *fsc_fresh_name(FscStore *store, FscNameSupply *supply, const char *hint) {
  GString *text = g_string_assign(store->scratch, hint);
  g_strdelimit(text->str, ".", '_');
  gsize stem_length = text->len;
  const char *stem = fsc_intern(store, (FscSlice){text->str, text->len});
  const char *name = stem;
  guint suffix = GPOINTER_TO_UINT(g_hash_table_lookup(supply, stem));
  while (g_hash_table_contains(supply, name)) {
    fsc_append_number(g_string_truncate(text, stem_length), ++suffix);
    name = fsc_intern(store, (FscSlice){text->str, text->len});
  }
  g_hash_table_insert(supply, (gpointer)name, NULL);
  g_hash_table_insert(supply, (gpointer)stem, GUINT_TO_POINTER(suffix));
  return name;
}
