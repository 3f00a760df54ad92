#include "ir/slice.h"

gboolean fsc_slice_is_any(FscSlice slice, const char *const *texts) {
  for (; *texts; texts++)
    if (fsc_slice_is(slice, *texts))
      return TRUE;
  return FALSE;
}

static guint64 load(const char *bytes, gsize size) {
  guint64 word = 0;
  memcpy(&word, bytes, size);
  return word;
}

/* Takes a word at a time, since the keys include whole type annotations. The last load overlaps
 * the one before it, which spares a loop over single bytes. */
static guint hash_slice(gconstpointer key) {
  const guint64 multiplier = 0x9e3779b97f4a7c15U;
  const char *data = ((const FscSlice *)key)->data;
  gsize length = ((const FscSlice *)key)->length;
  guint64 hash = length;
  if (length >= 8) {
    for (gsize i = 0; i + 8 < length; i += 8)
      hash = ((hash << 23 | hash >> 41) ^ load(data + i, 8)) * multiplier;
    hash = (hash << 23 | hash >> 41) ^ load(data + length - 8, 8);
  } else if (length >= 4) {
    hash += load(data, 4) << 32 | load(data + length - 4, 4);
  } else if (length > 0) {
    hash +=
        load(data, 1) << 24 | load(data + length / 2, 1) << 16 | load(data + length - 1, 1) << 8;
  }
  hash *= multiplier;
  return (guint)(((hash ^ hash >> 32) * multiplier) >> 32);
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
