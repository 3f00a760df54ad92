/* A fingerprint is a string of words in prefix order. Values and symbols are numbered as they are
 * met; whatever the store makes unique goes by its address. */

#include "ir/fingerprint.h"

struct FscFingerprinter {
  GString *words;
  GHashTable *numbers;
};

static void add_function(FscFingerprinter *self, const FscFunction *function);
static void add_body(FscFingerprinter *self, const FscBody *body);

FscFingerprinter *fsc_fingerprinter_new(void) {
  FscFingerprinter *self = g_new(FscFingerprinter, 1);
  self->words = g_string_new(NULL);
  self->numbers = g_hash_table_new(NULL, NULL);
  return self;
}

void fsc_fingerprinter_free(FscFingerprinter *fingerprinter) {
  g_string_free(fingerprinter->words, TRUE);
  g_hash_table_unref(fingerprinter->numbers);
  g_free(fingerprinter);
}

static void add(FscFingerprinter *self, gsize word) {
  fsc_append_slice(self->words, (FscSlice){(const char *)&word, sizeof word});
}

static void add_address(FscFingerprinter *self, gconstpointer address) {
  add(self, GPOINTER_TO_SIZE(address));
}

static void add_number_of(FscFingerprinter *self, gconstpointer variable) {
  guint number = GPOINTER_TO_UINT(g_hash_table_lookup(self->numbers, variable));
  if (number == 0) {
    number = g_hash_table_size(self->numbers) + 1;
    g_hash_table_insert(self->numbers, (gpointer)variable, GUINT_TO_POINTER(number));
  }
  add(self, number);
}

static void add_term(FscFingerprinter *self, const FscTerm *term) {
  if (!term || !term->has_symbols) {
    add_address(self, term);
    return;
  }
  add(self, term->kind);
  if (term->kind == FSC_TERM_SYMBOL)
    add_number_of(self, term->word);
  else
    add_address(self, term->word);
  add(self, term->n_items);
  for (guint32 i = 0; i < term->n_items; i++)
    add_term(self, term->items[i]);
}

static void add_type(FscFingerprinter *self, const FscType *type) {
  if (!type || !type->has_symbols) {
    add_address(self, type);
    return;
  }
  add(self, (gsize)type->n_fields << 16 | (gsize)(type->rank + 1) << 4 | (type->kind + 1));
  add_address(self, type->dtype);
  add_address(self, type->device);
  add_term(self, type->shape_variable);
  for (int i = 0; type->dims && i < type->rank; i++)
    add_term(self, type->dims[i]);
  for (guint32 i = 0; i < type->n_fields; i++)
    add_type(self, type->fields[i]);
  add_type(self, type->result);
}

static void add_expr(FscFingerprinter *self, const FscExpr *expr) {
  add(self, (gsize)expr->n_items << 8 | expr->kind);
  for (guint32 i = 0; i < expr->n_items; i++)
    add_expr(self, expr->items[i]);
  switch ((FscExprKind)expr->kind) {
  case FSC_EXPR_VALUE:
    add_number_of(self, expr->value);
    break;
  case FSC_EXPR_CONSTANT:
    add_address(self, expr->constant->content);
    break;
  case FSC_EXPR_GLOBAL:
  case FSC_EXPR_KEYWORD:
  case FSC_EXPR_FORM:
  case FSC_EXPR_OPERATOR:
    add_address(self, expr->name);
    break;
  case FSC_EXPR_TERM:
  case FSC_EXPR_WRAPPED:
  case FSC_EXPR_EXTERN:
    add_term(self, expr->term);
    break;
  case FSC_EXPR_SHAPE:
  case FSC_EXPR_TYPE:
  case FSC_EXPR_MATCH_CAST:
    add_type(self, expr->type);
    break;
  case FSC_EXPR_TUPLE:
  case FSC_EXPR_LIST:
    break;
  case FSC_EXPR_FIELD:
    add(self, expr->index);
    break;
  case FSC_EXPR_CALL:
    add_expr(self, expr->callee);
    break;
  case FSC_EXPR_IF:
    add_body(self, &expr->branches[0]);
    add_body(self, &expr->branches[1]);
    break;
  case FSC_EXPR_FUNCTION:
    add_function(self, expr->function);
    break;
  }
}

static void add_definition(FscFingerprinter *self, const FscValue *value) {
  add_number_of(self, value);
  add(self, value->is_local);
  add_type(self, value->type);
  /* Terms and types refer to these by name. */
  if (fsc_type_is(value->type, FSC_TYPE_SCALAR) || fsc_type_is(value->type, FSC_TYPE_SHAPE))
    add_number_of(self, value->name);
}

static void add_body(FscFingerprinter *self, const FscBody *body) {
  add(self, body->n_blocks);
  for (const FscBlock *block = body->blocks; block < body->blocks + body->n_blocks; block++) {
    add(self, (gsize)block->n_bindings << 1 | (gsize)block->is_dataflow);
    for (guint32 i = 0; i < block->n_bindings; i++) {
      add_definition(self, block->bindings[i]);
      add_expr(self, block->bindings[i]->expr);
    }
  }
  add_expr(self, body->result);
}

static void add_function(FscFingerprinter *self, const FscFunction *function) {
  add(self, (gsize)function->attributes.length << 1 | (gsize)function->is_pure);
  for (guint32 i = 0; i < function->attributes.length; i++) {
    const FscAttribute *attribute = &function->attributes.items[i];
    add_address(self, attribute->key);
    if (g_str_equal(attribute->key, "Primitive"))
      add(self, (gsize)fsc_attribute_is_set(function->attributes, "Primitive"));
    else
      add_term(self, attribute->value);
  }
  add(self, function->n_parameters);
  for (guint32 i = 0; i < function->n_parameters; i++)
    add_definition(self, function->parameters[i]);
  add_type(self, function->result_type);
  add_body(self, &function->body);
}

FscSlice fsc_fingerprint(FscFingerprinter *fingerprinter, const FscFunction *function) {
  g_string_truncate(fingerprinter->words, 0);
  g_hash_table_remove_all(fingerprinter->numbers);
  /* A public function carries its name as an attribute, so it equals only itself. */
  add_address(fingerprinter, function->is_private ? NULL : function->name);
  add_function(fingerprinter, function);
  return (FscSlice){fingerprinter->words->str, fingerprinter->words->len};
}
