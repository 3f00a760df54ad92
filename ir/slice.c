#include "ir/slice.h"

gboolean fsc_slice_is_any(FscSlice slice, const char *const *texts) {
  for (; *texts; texts++)
    if (fsc_slice_is(slice, *texts))
      return TRUE;
  return FALSE;
}

/* Takes a word at a time, since the keys include whole type annotations. */
static guint hash_slice(gconstpointer key) {
  const guint64 multiplier = 0x9e3779b97f4a7c15U;
  const FscSlice *slice = key;
  guint64 hash = slice->length;
  gsize i = 0;
  for (guint64 word = 0; i + sizeof word <= slice->length; i += sizeof word) {
    memcpy(&word, slice->data + i, sizeof word);
    hash = (hash ^ word) * multiplier;
    hash ^= hash >> 32;
  }
  guint64 tail = 0;
  if (i > 0)
    memcpy(&tail, fsc_slice_end(*slice) - sizeof tail, sizeof tail);
  else
    for (; i < slice->length; i++)
      tail = tail << 8 | (guchar)slice->data[i];
  return (guint)(((hash ^ tail) * multiplier) >> 32);
}

static gboolean slices_are_equal(gconstpointer a, gconstpointer b) {
  return fsc_slice_equal(*(const FscSlice *)a, *(const FscSlice *)b);
}

GHashTable *fsc_slice_table_new(void) {
  return g_hash_table_new(hash_slice, slices_are_equal);
}

void fsc_append_number(GString *out, gint64 number) {
  char text[FSC_MOST_DIGITS + 1] = "-";
  char *end = fsc_put_digits(text + (number < 0), number < 0 ? -(guint64)number : (guint64)number);
  fsc_append_slice(out, fsc_slice_between(text, end));
}
