/* TVM's JSON is a table of nodes that refer to each other by index, and its bulk is tensors in
 * base64. Those are found first and replaced by their numbers, so that the JSON parser sees only
 * the small rest, and no weight is copied or decoded. A tensor's header gives its type. */

#include "ir/read/metadata.h"

#include <yajl/yajl_tree.h>

/* The first six bytes of a saved tensor, in base64. */
#define TENSOR_MAGIC "P6G0lvBA"

struct FscMetadata {
  FscStore *store;
  GArray *tensors; /* FscSlice */
  yajl_val root;
  GHashTable *contents; /* the text of a tensor -> the constant first seen with it */
};

/* The fixed part of a saved tensor. Its dimensions follow. */
typedef struct {
  guint64 magic;
  guint64 reserved;
  gint32 device[2];
  gint32 rank;
  guint8 code;
  guint8 bits;
  guint16 lanes;
  gint64 dims[FSC_MAX_RANK];
} TensorHeader;

static char *strip_tensors(FscMetadata *metadata, FscSlice json, gboolean is_escaped) {
  GString *rest = g_string_new(NULL);
  const char *end = fsc_slice_end(json);
  for (const char *cursor = json.data; cursor < end;) {
    if (is_escaped && *cursor == '\\' && end - cursor > 1) {
      cursor++;
      g_string_append_c(rest, *cursor == 'n' ? '\n' : *cursor);
    } else {
      g_string_append_c(rest, *cursor);
    }
    if (*cursor++ != '"' || (gsize)(end - cursor) < strlen(TENSOR_MAGIC) ||
        memcmp(cursor, TENSOR_MAGIC, strlen(TENSOR_MAGIC)) != 0)
      continue;
    const char *quote = memchr(cursor, '"', (gsize)(end - cursor));
    FscSlice tensor = fsc_slice_between(cursor, quote ? quote - (quote[-1] == '\\') : end);
    fsc_append_number(rest, metadata->tensors->len);
    g_array_append_val(metadata->tensors, tensor);
    cursor = fsc_slice_end(tensor);
  }
  return g_string_free(rest, FALSE);
}

/* yajl frees its tree by recursion, and TVM's is five deep. */
static gboolean is_shallow(const char *json) {
  int depth = 0;
  for (; *json && depth < 100; json++)
    depth += (*json == '[' || *json == '{') - (*json == ']' || *json == '}');
  return depth < 100;
}

/* The two ends of a tensor tell most apart, and spare reading all of them. */
static guint hash_tensor(gconstpointer key) {
  enum {
    SAMPLE = 512
  };
  const FscSlice *tensor = key;
  guint hash = (guint)tensor->length;
  for (gsize i = 0; i < MIN(tensor->length, SAMPLE); i++)
    hash = hash * 31 + (guchar)tensor->data[i] * 7 + (guchar)tensor->data[tensor->length - 1 - i];
  return hash;
}

static gboolean tensors_are_equal(gconstpointer a, gconstpointer b) {
  return a == b || fsc_slice_equal(*(const FscSlice *)a, *(const FscSlice *)b);
}

FscMetadata *fsc_metadata_read(FscStore *store, FscSlice json, gboolean is_escaped,
                               GError **error) {
  FscMetadata *metadata = g_new0(FscMetadata, 1);
  metadata->store = store;
  metadata->tensors = g_array_new(FALSE, FALSE, sizeof(FscSlice));
  metadata->contents = g_hash_table_new(hash_tensor, tensors_are_equal);
  g_autofree char *rest = strip_tensors(metadata, json, is_escaped);
  char message[200] = "it is nested too deeply";
  if (is_shallow(rest))
    metadata->root = yajl_tree_parse(rest, message, sizeof message);
  if (metadata->root)
    return metadata;
  g_set_error(error, FSC_ERROR, FSC_ERROR_USAGE, "the metadata is not valid JSON: %.*s",
              (int)strcspn(message, "\n"), message);
  fsc_metadata_free(metadata);
  return NULL;
}

void fsc_metadata_free(FscMetadata *metadata) {
  yajl_tree_free(metadata->root);
  g_array_unref(metadata->tensors);
  g_hash_table_unref(metadata->contents);
  g_free(metadata);
}

static yajl_val member(yajl_val object, const char *key) {
  return yajl_tree_get(object, (const char *[]){key, NULL}, yajl_t_any);
}

static yajl_val element(yajl_val array, gint64 index) {
  gboolean exists = YAJL_IS_ARRAY(array) && index >= 0 && (gsize)index < array->u.array.len;
  return exists ? array->u.array.values[index] : NULL;
}

/* The old layout writes most numbers as strings. */
static gint64 number_of(yajl_val value) {
  if (YAJL_IS_STRING(value))
    return g_ascii_strtoll(value->u.string, NULL, 10);
  return YAJL_IS_INTEGER(value) ? value->u.number.i : -1;
}

static yajl_val node_at(const FscMetadata *metadata, yajl_val reference) {
  return element(member(metadata->root, "nodes"), number_of(reference));
}

static gboolean is_text(yajl_val value, const char *text) {
  return YAJL_IS_STRING(value) && g_str_equal(value->u.string, text);
}

/* The root maps each key to an array. The old layout lists the keys apart; the new one has
 * keys and values in turn. */
static yajl_val find_array(const FscMetadata *metadata, const char *key) {
  yajl_val old_map = node_at(metadata, member(metadata->root, "root"));
  for (gint64 i = 0; element(member(old_map, "keys"), i); i++)
    if (is_text(element(member(old_map, "keys"), i), key))
      return node_at(metadata, element(member(old_map, "data"), i));
  yajl_val entries = member(node_at(metadata, member(metadata->root, "root_index")), "data");
  for (gint64 i = 0; element(entries, i); i += 2)
    if (is_text(member(node_at(metadata, element(entries, i)), "data"), key))
      return node_at(metadata, element(entries, i + 1));
  return NULL;
}

static const FscSlice *find_tensor(const FscMetadata *metadata, yajl_val constant) {
  yajl_val fields = member(constant, "data");
  yajl_val stored = member(fields, "data") ? member(fields, "data") : member(fields, "value");
  gint64 number = fields ? number_of(member(node_at(metadata, stored), "data"))
                         : number_of(member(member(constant, "attrs"), "data"));
  gboolean exists = number >= 0 && number < metadata->tensors->len;
  return exists ? &g_array_index(metadata->tensors, FscSlice, number) : NULL;
}

/* DLPack's type codes. */
static char *dtype_of(const TensorHeader *header) {
  static const char *const families[] = {"int", "uint", "float", NULL, "bfloat", "complex"};
  static const char *const named[] = {
      "bool",           "float8_e3m4",     "float8_e4m3",   "float8_e4m3b11fnuz",
      "float8_e4m3fn",  "float8_e4m3fnuz", "float8_e5m2",   "float8_e5m2fnuz",
      "float8_e8m0fnu", "float6_e2m3fn",   "float6_e3m2fn", "float4_e2m1fn",
  };
  gsize code = header->code;
  if (code == 1 && header->bits == 1)
    return g_strdup("bool");
  if (code < G_N_ELEMENTS(families))
    return families[code] ? g_strdup_printf("%s%u", families[code], header->bits) : NULL;
  code -= G_N_ELEMENTS(families);
  return code < G_N_ELEMENTS(named) ? g_strdup(named[code]) : NULL;
}

static const FscType *type_of_tensor(FscStore *store, FscSlice tensor) {
  /* The decoder passes over the backslashes of escapes, so up to four characters hold one. */
  guchar bytes[sizeof(TensorHeader) * 4] = {0};
  int state = 0;
  guint saved = 0;
  gsize length =
      g_base64_decode_step(tensor.data, MIN(tensor.length, sizeof bytes), bytes, &state, &saved);
  TensorHeader header;
  memcpy(&header, bytes, sizeof header);
  int rank = GINT32_FROM_LE(header.rank);
  if (rank < 0 || rank > FSC_MAX_RANK ||
      length < offsetof(TensorHeader, dims) + (gsize)rank * sizeof(gint64))
    return NULL;
  const FscTerm *dims[FSC_MAX_RANK];
  for (int i = 0; i < rank; i++)
    dims[i] = fsc_term_integer(store, MAX(GINT64_FROM_LE(header.dims[i]), 0));
  g_autofree char *dtype = dtype_of(&header);
  return dtype ? fsc_type_tensor(store, dims, rank, dtype) : NULL;
}

gboolean fsc_metadata_describe(FscMetadata *metadata, const char *key, gint64 number,
                               FscConstant *constant) {
  yajl_val node = node_at(metadata, element(member(find_array(metadata, key), "data"), number));
  const FscSlice *tensor = find_tensor(metadata, node);
  if (tensor) {
    constant->type = type_of_tensor(metadata->store, *tensor);
    if (!g_hash_table_contains(metadata->contents, tensor))
      g_hash_table_insert(metadata->contents, (gpointer)tensor, (gpointer)constant->text);
    constant->content = g_hash_table_lookup(metadata->contents, tensor);
  }
  return node != NULL;
}

int fsc_metadata_release(const FscMetadata *metadata) {
  yajl_val value = member(member(metadata->root, "attrs"), "tvm_version");
  const char *version = YAJL_GET_STRING(value);
  return version && g_str_has_prefix(version, "0.")
             ? (int)MIN(g_ascii_strtoull(version + strlen("0."), NULL, 10), G_MAXINT)
             : 0;
}
