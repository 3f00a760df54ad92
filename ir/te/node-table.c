#include "ir/te/node-table.h"

#include "ir/syntax/python-parts.h"

#include <yajl/yajl_parse.h>

/* How many containers are open around the parts of the text that matter. */
enum {
  IN_DOCUMENT = 1,
  IN_NODES,
  IN_NODE,
  IN_FIELDS
};

typedef struct {
  const char *key; /* NULL for an item */
  const char *text;
  guint32 length;
  gboolean is_number;
} Field;

typedef struct {
  const char *type;
  const char *position;
  guint32 first_field;
  guint32 n_fields;
} Node;

struct FscNodeTable {
  FscStore *store;
  GArray *nodes;
  GArray *fields;
  Field root;
  GError *error;

  yajl_handle parser;
  guint depth;
  const char *keys[IN_FIELDS + 1]; /* the latest at each depth; NULL in an array */
};

static Node *node_at(const FscNodeTable *table, guint32 node) {
  return &g_array_index(table->nodes, Node, node);
}

static gboolean key_is(const FscNodeTable *table, guint depth, const char *a, const char *b) {
  const char *key = table->keys[depth];
  return key && (g_str_equal(key, a) || g_str_equal(key, b));
}

static const char *parser_position(const FscNodeTable *table) {
  FscSlice text = table->store->source->text;
  return text.data + MIN(MAX(yajl_get_bytes_consumed(table->parser), 1) - 1, text.length);
}

static void add_field(FscNodeTable *table, Node *node, Field field) {
  g_array_append_val(table->fields, field);
  node->n_fields++;
}

static int on_scalar(FscNodeTable *table, FscSlice text, gboolean is_number) {
  FscSlice source = table->store->source->text;
  Field field = {NULL, text.data, (guint32)text.length, is_number};
  /* A string with an escape is decoded into the parser's own buffer. */
  if ((guintptr)text.data - (guintptr)source.data >= source.length)
    field.text = fsc_arena_strndup(table->store->arena, text.data, text.length);

  if (table->depth == IN_DOCUMENT && key_is(table, IN_DOCUMENT, "root", "root_index"))
    table->root = field;
  if (table->depth < IN_NODE || !key_is(table, IN_DOCUMENT, "nodes", "nodes"))
    return TRUE;
  Node *node = node_at(table, table->nodes->len - 1);
  if (table->depth == IN_NODE && key_is(table, IN_NODE, "type", "type_key")) {
    node->type = fsc_py_last_name(fsc_intern(table->store, text));
  } else if (table->depth == IN_NODE && key_is(table, IN_NODE, "data", "repr_str")) {
    field.key = FSC_NODE_CONTENT;
    add_field(table, node, field);
  } else if (table->depth == IN_NODE && key_is(table, IN_NODE, "repr_b64", "repr_b64")) {
    g_autofree char *encoded = g_strndup(text.data, text.length);
    gsize length = 0;
    g_autofree char *decoded = (char *)g_base64_decode(encoded, &length);
    field.text = fsc_arena_strndup(table->store->arena, decoded, length);
    add_field(table, node, (Field){FSC_NODE_CONTENT, field.text, (guint32)length, FALSE});
  } else if (table->depth == IN_FIELDS && key_is(table, IN_NODE, "data", "attrs") &&
             !key_is(table, IN_FIELDS, "span", "span")) {
    field.key = table->keys[IN_FIELDS];
    add_field(table, node, field);
  }
  return TRUE;
}

static int on_number(void *table, const char *text, size_t length) {
  return on_scalar(table, (FscSlice){text, length}, TRUE);
}

static int on_string(void *table, const unsigned char *text, size_t length) {
  return on_scalar(table, (FscSlice){(const char *)text, length}, FALSE);
}

static int on_key(void *data, const unsigned char *text, size_t length) {
  FscNodeTable *table = data;
  if (table->depth <= IN_FIELDS)
    table->keys[table->depth] = fsc_intern(table->store, (FscSlice){(const char *)text, length});
  return TRUE;
}

static int on_open(void *data) {
  FscNodeTable *table = data;
  if (++table->depth <= IN_FIELDS)
    table->keys[table->depth] = NULL;
  if (table->depth == IN_NODE && key_is(table, IN_DOCUMENT, "nodes", "nodes")) {
    Node node = {"", parser_position(table), table->fields->len, 0};
    g_array_append_val(table->nodes, node);
  }
  return TRUE;
}

static int on_close(void *table) {
  ((FscNodeTable *)table)->depth--;
  return TRUE;
}

static void parse(FscNodeTable *table) {
  static const yajl_callbacks callbacks = {.yajl_number = on_number,
                                           .yajl_string = on_string,
                                           .yajl_start_map = on_open,
                                           .yajl_map_key = on_key,
                                           .yajl_end_map = on_close,
                                           .yajl_start_array = on_open,
                                           .yajl_end_array = on_close};
  const FscSource *source = table->store->source;
  yajl_handle parser = table->parser = yajl_alloc(&callbacks, NULL, table);
  yajl_config(parser, yajl_dont_validate_strings, 1);
  yajl_status status = yajl_parse(parser, (const guchar *)source->text.data, source->text.length);
  FscSlice where = {parser_position(table), 1};
  if (status != yajl_status_ok || yajl_complete_parse(parser) != yajl_status_ok) {
    guchar *message = yajl_get_error(parser, 0, NULL, 0);
    fsc_source_error(source, &table->error, where, "this is not whole JSON: %s",
                     g_strchomp((char *)message));
    yajl_free_error(parser, message);
  } else if (table->nodes->len == 0 || !table->root.text) {
    fsc_source_error(source, &table->error, (FscSlice){0},
                     "this JSON has no root or no nodes, so it is not from tvm.ir.save_json");
  }
  yajl_free(parser);
}

FscNodeTable *fsc_nodes_read(FscStore *store) {
  FscNodeTable *table = g_new0(FscNodeTable, 1);
  table->store = store;
  table->nodes = g_array_new(FALSE, FALSE, sizeof(Node));
  table->fields = g_array_new(FALSE, FALSE, sizeof(Field));
  parse(table);
  return table;
}

void fsc_nodes_free(FscNodeTable *table) {
  g_array_unref(table->nodes);
  g_array_unref(table->fields);
  g_clear_error(&table->error);
  g_free(table);
}

void fsc_nodes_fail(FscNodeTable *table, guint32 node, const char *format, ...) {
  if (table->error)
    return;
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *cause = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  const Node *culprit = node_at(table, node);
  fsc_source_error(table->store->source, &table->error, (FscSlice){culprit->position, 1},
                   "node %u (%s) %s", node, node ? culprit->type : "none", cause);
}

gboolean fsc_nodes_failed(const FscNodeTable *table) {
  return table->error != NULL;
}

gboolean fsc_nodes_finish(FscNodeTable *table, GError **error) {
  if (!table->error)
    return TRUE;
  g_propagate_error(error, g_steal_pointer(&table->error));
  return FALSE;
}

guint32 fsc_nodes_count(const FscNodeTable *table) {
  return table->nodes->len;
}

const char *fsc_node_type(const FscNodeTable *table, guint32 node) {
  return node_at(table, node)->type;
}

static const Field *field_at(const FscNodeTable *table, guint32 node, guint32 index) {
  return &g_array_index(table->fields, Field, node_at(table, node)->first_field + index);
}

static const Field *find_field(const FscNodeTable *table, guint32 node, const char *key) {
  for (guint32 i = 0; i < node_at(table, node)->n_fields; i++)
    if (g_strcmp0(field_at(table, node, i)->key, key) == 0)
      return field_at(table, node, i);
  return NULL;
}

gboolean fsc_node_has(const FscNodeTable *table, guint32 node, const char *key) {
  return find_field(table, node, key) != NULL;
}

static const Field *need_field(FscNodeTable *table, guint32 node, const char *key) {
  static const Field nothing = {NULL, "0", 1, FALSE};
  const Field *field = find_field(table, node, key);
  if (!field)
    fsc_nodes_fail(table, node, "has no field '%s'", key);
  return field ? field : &nothing;
}

static gint64 to_integer(FscNodeTable *table, guint32 node, const Field *field, gint64 least,
                         gint64 most) {
  char digits[24] = "";
  gint64 value = 0;
  memcpy(digits, field->text, MIN(field->length, sizeof digits - 1));
  if (g_ascii_string_to_signed(digits, 10, least, most, &value, NULL))
    return value;
  fsc_nodes_fail(table, node, "has '%s' where %s should be", digits,
                 least ? "an integer" : "the index of a node");
  return 0;
}

static guint32 to_link(FscNodeTable *table, guint32 node, const Field *field) {
  return (guint32)to_integer(table, node, field, 0, table->nodes->len - 1);
}

guint32 fsc_nodes_root(FscNodeTable *table) {
  return to_link(table, 0, &table->root);
}

guint32 fsc_node_link(FscNodeTable *table, guint32 node, const char *key) {
  return to_link(table, node, need_field(table, node, key));
}

gint64 fsc_node_integer(FscNodeTable *table, guint32 node, const char *key) {
  return to_integer(table, node, need_field(table, node, key), G_MININT64, G_MAXINT64);
}

const char *fsc_node_literal(FscNodeTable *table, guint32 node, const char *key) {
  /* The older layout leaves out the content of an empty string. */
  if (g_str_equal(key, FSC_NODE_CONTENT) && g_str_equal(fsc_node_type(table, node), "String") &&
      !fsc_node_has(table, node, key))
    return "";
  const Field *field = need_field(table, node, key);
  return fsc_intern(table->store, (FscSlice){field->text, field->length});
}

const char *fsc_node_text(FscNodeTable *table, guint32 node, const char *key) {
  if (!need_field(table, node, key)->is_number)
    return fsc_node_literal(table, node, key);
  guint32 holder = fsc_node_link(table, node, key);
  return fsc_node_literal(table, holder,
                          fsc_node_has(table, holder, "dtype") ? "dtype" : FSC_NODE_CONTENT);
}

guint32 fsc_node_length(const FscNodeTable *table, guint32 node) {
  return node_at(table, node)->n_fields;
}

guint32 fsc_node_item(FscNodeTable *table, guint32 node, guint32 index) {
  if (index < fsc_node_length(table, node) && !field_at(table, node, index)->key)
    return to_link(table, node, field_at(table, node, index));
  fsc_nodes_fail(table, node, "is not an array with an item %u", index);
  return 0;
}
