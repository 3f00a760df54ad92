#include "render/text/json.h"

#include "ir/store.h"

#include <yajl/yajl_gen.h>

enum {
  SCHEMA = 1
};

/* yajl hands over a few bytes at a time, which is too few to pay for a call. */
static void write_to_file(void *file, const char *text, size_t length) {
  enum {
    SHORT = 24
  };
  if (length > SHORT)
    fwrite(text, 1, length, file);
  else
    for (size_t i = 0; i < length; i++)
      putc_unlocked(text[i], (FILE *)file);
}

static void write_to_page(void *file, const char *text, size_t length) {
  const char *end = text + length;
  for (const char *bracket; (bracket = memchr(text, '<', (gsize)(end - text)));
       text = bracket + 1) {
    write_to_file(file, text, (gsize)(bracket - text));
    fputs("\\u003c", file);
  }
  write_to_file(file, text, (gsize)(end - text));
}

/* yajl refuses only calls in the wrong order, and nesting that no view reaches. */
static void check(yajl_gen_status status) {
  g_assert(status == yajl_gen_status_ok);
}

static FscJson *after_key(FscJson *json, const char *key) {
  if (key)
    fsc_json_string(json, NULL, key);
  return json;
}

static FscJson *begin(FILE *file, gboolean is_in_page) {
  FscJson *json = yajl_gen_alloc(NULL);
  yajl_gen_config(json, yajl_gen_print_callback, is_in_page ? write_to_page : write_to_file, file);
  yajl_gen_config(json, yajl_gen_beautify, !is_in_page);
  yajl_gen_config(json, yajl_gen_indent_string, " ");
  fsc_json_object(json, NULL);
  fsc_json_integer(json, "schema", SCHEMA);
  return json;
}

FscJson *fsc_json_begin(FILE *file) {
  return begin(file, FALSE);
}

FscJson *fsc_json_begin_in_page(FILE *file) {
  return begin(file, TRUE);
}

void fsc_json_end(FscJson *json) {
  fsc_json_end_object(json);
  yajl_gen_free(json);
}

void fsc_json_object(FscJson *json, const char *key) {
  check(yajl_gen_map_open(after_key(json, key)));
}

void fsc_json_end_object(FscJson *json) {
  check(yajl_gen_map_close(json));
}

void fsc_json_array(FscJson *json, const char *key) {
  check(yajl_gen_array_open(after_key(json, key)));
}

void fsc_json_end_array(FscJson *json) {
  check(yajl_gen_array_close(json));
}

void fsc_json_slice(FscJson *json, const char *key, FscSlice value) {
  g_autofree char *repaired = NULL;
  if (value.data && !g_utf8_validate_len(value.data, value.length, NULL))
    value = fsc_slice(repaired = g_utf8_make_valid(value.data, (gssize)value.length));
  after_key(json, key);
  check(value.data ? yajl_gen_string(json, (const guchar *)value.data, value.length)
                   : yajl_gen_null(json));
}

void fsc_json_string(FscJson *json, const char *key, const char *value) {
  fsc_json_slice(json, key, value ? fsc_slice(value) : (FscSlice){0});
}

void fsc_json_integer(FscJson *json, const char *key, gint64 value) {
  check(yajl_gen_integer(after_key(json, key), value));
}

void fsc_json_id(FscJson *json, const char *key, guint32 id) {
  if (id == FSC_NONE)
    fsc_json_string(json, key, NULL);
  else
    fsc_json_integer(json, key, id);
}

void fsc_json_boolean(FscJson *json, const char *key, gboolean value) {
  check(yajl_gen_bool(after_key(json, key), value));
}
