/* Reads Relay's expressions, statements and functions. The parser descends into brackets and
 * bodies, and loops over statements, so a chain of lets costs no depth.
 *
 * After an error the parts that are missing are fsc_relay_nothing, and all that was built is
 * dropped. */

#include "ir/relay/operators.h"
#include "ir/relay/reader.h"
#include "ir/relay/types.h"

typedef FscRelayReader Reader;

/* An expression that is not bound yet. */
typedef struct {
  const FscExpr *expr;
  FscSlice where;
  FscComments comments;
} Parsed;

static Parsed read_expr(Reader *self);
static void read_temporary(Reader *self, FscSlice name);

static gboolean is_operand(const FscExpr *expr) {
  return expr->kind <= FSC_EXPR_TERM;
}

static const FscType *type_of(const Reader *self, Parsed parsed) {
  return parsed.comments.type ? parsed.comments.type
                              : fsc_relay_type_of(self->scanner.store, parsed.expr);
}

/* The value that has stood for `name` so far, or NULL. */
static FscValue *take_awaited(Reader *self, const char *name) {
  gpointer value = NULL;
  g_hash_table_steal_extended(self->awaited, name, NULL, &value);
  return value;
}

static const FscExpr *bind(Reader *self, const char *name, FscSlice where, Parsed parsed) {
  FscValue *value = take_awaited(self, name);
  value = value ? value : fsc_value_new(self->scanner.store, name, NULL, NULL);
  value->type = type_of(self, parsed);
  value->expr = parsed.expr;
  value->where = where;
  value->is_local = TRUE;
  fsc_relay_set_remarks(self, value, parsed.comments.span, (FscSlice){0});
  fsc_builder_add(self->builder, value, TRUE);
  return &value->use;
}

/* What the text leaves without a name goes by its place: line7, then line7_2 and so on. */
static const FscExpr *as_operand(Reader *self, Parsed parsed) {
  if (is_operand(parsed.expr))
    return parsed.expr;
  FscStore *store = self->scanner.store;
  gsize line = fsc_source_line_number(store->source, parsed.where.data);
  guint count = GPOINTER_TO_UINT(g_hash_table_lookup(self->n_unnamed, GSIZE_TO_POINTER(line))) + 1;
  g_hash_table_insert(self->n_unnamed, GSIZE_TO_POINTER(line), GUINT_TO_POINTER(count));
  GString *name = g_string_assign(store->scratch, "line");
  fsc_append_number(name, (gint64)line);
  if (count > 1)
    fsc_append_number(g_string_append_c(name, '_'), count);
  return bind(self, fsc_intern_string(store, name->str), parsed.where, parsed);
}

static void push_operand(Reader *self) {
  const FscExpr *operand = as_operand(self, read_expr(self));
  g_ptr_array_add(self->stack, (gpointer)operand);
}

/* Its items are those on the stack above `base`. */
static const FscExpr *pop_expr(Reader *self, guint base, FscExpr draft) {
  draft.items = (const FscExpr *const *)self->stack->pdata + base;
  draft.n_items = self->stack->len - base;
  const FscExpr *expr = fsc_expr_new(self->scanner.store, draft);
  g_ptr_array_set_size(self->stack, (int)base);
  return self->scanner.error ? &fsc_relay_nothing : expr;
}

/* Temporaries */

static FscSlice read_temporary_name(FscScanner *scanner) {
  const char *start = scanner->next++;
  while (g_ascii_isdigit(fsc_scan_byte(scanner, 0)))
    scanner->next++;
  return fsc_slice_between(start, scanner->next);
}

static gboolean is_at_temporary(FscScanner *scanner) {
  return fsc_scan_peek(scanner) == '%' && g_ascii_isdigit(fsc_scan_byte(scanner, 1));
}

/* A node that two global functions share is printed in the first. Each fuses it by itself, so the
 * second reads that text again. */
static const FscExpr *read_temporary_use(Reader *self) {
  FscScanner *scanner = &self->scanner;
  FscSlice name = read_temporary_name(scanner);
  const FscExpr *meaning = fsc_relay_meaning_of(self, name);
  if (!meaning)
    return fsc_relay_await_value(self, name);
  if (meaning->kind != FSC_EXPR_VALUE || meaning->value->id >= self->first_value)
    return meaning;
  scanner->next = fsc_slice_end(meaning->value->where);
  fsc_scan_expect(scanner, "=");
  read_temporary(self, meaning->value->where);
  if (scanner->error)
    return &fsc_relay_nothing;
  scanner->next = fsc_slice_end(name);
  return fsc_relay_meaning_of(self, meaning->value->where);
}

/* Calls and forms */

/* From behind the opening bracket. Answers the number of arguments, which precede attributes. */
static guint32 push_arguments(Reader *self) {
  guint32 n_arguments = 0;
  for (guint i = 0; fsc_scan_has_item(&self->scanner, i, ")"); i++) {
    if (fsc_relay_is_at_attribute(&self->scanner)) {
      g_ptr_array_add(self->stack, (gpointer)fsc_relay_read_keyword(self));
    } else if (n_arguments++ == i) {
      push_operand(self);
    } else {
      fsc_scan_fail_expected(&self->scanner, "an attribute, since arguments come first");
    }
  }
  return n_arguments;
}

static const FscExpr *read_call(Reader *self, FscExpr draft, FscSlice where) {
  guint base = self->stack->len;
  if (draft.kind == FSC_EXPR_CALL && draft.callee->kind != FSC_EXPR_VALUE &&
      draft.callee->kind != FSC_EXPR_GLOBAL)
    fsc_scan_fail(&self->scanner, where, "this is called, but it is no function");
  draft.n_arguments = push_arguments(self);
  if (draft.kind == FSC_EXPR_OPERATOR && draft.n_arguments != 1 &&
      fsc_relay_operator_is(draft.name, FSC_RELAY_REMOVED))
    fsc_scan_fail(&self->scanner, where, "%s takes one argument", draft.name);
  return pop_expr(self, base, draft);
}

/* `n_operands` is FSC_NONE where any number will do. */
static const FscExpr *read_form(Reader *self, FscRelayForm form, FscSlice name,
                                guint32 n_operands) {
  guint base = self->stack->len;
  if (fsc_scan_byte(&self->scanner, 0) == '(' && fsc_scan_accept(&self->scanner, "("))
    for (guint i = 0; fsc_scan_has_item(&self->scanner, i, ")"); i++)
      push_operand(self);
  if (n_operands != FSC_NONE && self->stack->len - base != n_operands)
    fsc_scan_fail(&self->scanner, name, "%.*s takes %s", FSC_SLICE_ARGS(name),
                  n_operands == 1 ? "one operand" : "two operands");
  return pop_expr(self, base,
                  (FscExpr){.kind = FSC_EXPR_FORM,
                            .index = form,
                            .name = fsc_intern(self->scanner.store, name)});
}

static FscBody read_braced_body(Reader *self) {
  fsc_scan_expect(&self->scanner, "{");
  FscBody body = fsc_relay_read_body(self);
  fsc_scan_expect(&self->scanner, "}");
  return body;
}

static const FscExpr *read_if(Reader *self) {
  guint base = self->stack->len;
  fsc_scan_expect(&self->scanner, "(");
  push_operand(self);
  fsc_scan_expect(&self->scanner, ")");
  FscBody *branches = FSC_NEW(self->scanner.store->arena, FscBody, 2);
  branches[0] = read_braced_body(self);
  fsc_scan_expect(&self->scanner, "else");
  branches[1] =
      fsc_scan_peek(&self->scanner) == '{' ? read_braced_body(self) : fsc_relay_read_body(self);
  return pop_expr(self, base, (FscExpr){.kind = FSC_EXPR_IF, .branches = branches});
}

/* Its parameters are the values on the stack above `base`. */
static FscFunction *pop_function(Reader *self, guint base, FscSlice where) {
  FscArena *arena = self->scanner.store->arena;
  FscFunction *function = FSC_NEW(arena, FscFunction, 1);
  function->kind = FSC_FUNCTION_GRAPH;
  function->name = "fn";
  function->where = where;
  function->n_parameters = self->stack->len - base;
  function->parameters =
      fsc_arena_copy(arena, self->stack->pdata + base, function->n_parameters * sizeof(gpointer));
  g_ptr_array_set_size(self->stack, (int)base);
  for (guint32 i = 0; i < function->n_parameters; i++)
    fsc_relay_declare(self, function->parameters[i]);
  return function;
}

static const FscExpr *as_expr(const Reader *self, const FscFunction *function) {
  return fsc_expr_new(self->scanner.store,
                      (FscExpr){.kind = FSC_EXPR_FUNCTION, .function = function});
}

/* Pushes the variables that the pattern declares. */
static void read_pattern(Reader *self) {
  FscScanner *scanner = &self->scanner;
  if (fsc_scan_descend(scanner) && fsc_scan_peek(scanner) == '%') {
    FscValue *variable = fsc_relay_read_declaration(self);
    g_ptr_array_add(self->stack, variable);
  } else {
    if (fsc_scan_word(scanner, "").length == 0 && fsc_scan_byte(scanner, 0) != '(')
      fsc_scan_fail_expected(scanner, "a pattern");
    if (fsc_scan_byte(scanner, 0) == '(' && fsc_scan_accept(scanner, "("))
      for (guint i = 0; fsc_scan_has_item(scanner, i, ")"); i++)
        read_pattern(self);
  }
  scanner->depth--;
}

static const FscExpr *read_clause(Reader *self) {
  FscScanner *scanner = &self->scanner;
  guint base = self->stack->len;
  guint n_shadowed = self->shadowed->len;
  fsc_scan_peek(scanner);
  const char *start = scanner->next;
  read_pattern(self);
  FscFunction *clause = pop_function(self, base, fsc_slice_between(start, scanner->next));
  clause->head = clause->where;
  fsc_scan_expect(scanner, "=>");
  clause->body = fsc_scan_peek(scanner) == '{' ? read_braced_body(self) : fsc_relay_read_body(self);
  fsc_relay_close_scope(self, n_shadowed);
  return as_expr(self, clause);
}

static const FscExpr *read_match(Reader *self, const char *name) {
  guint base = self->stack->len;
  fsc_scan_expect(&self->scanner, "(");
  push_operand(self);
  fsc_scan_expect(&self->scanner, ")");
  fsc_scan_expect(&self->scanner, "{");
  for (guint i = 0; fsc_scan_has_item(&self->scanner, i, "}"); i++) {
    const FscExpr *clause = read_clause(self);
    g_ptr_array_add(self->stack, (gpointer)clause);
  }
  return pop_expr(self, base,
                  (FscExpr){.kind = FSC_EXPR_FORM, .index = FSC_RELAY_MATCH, .name = name});
}

/* Lets in the place of a value. */
static const FscExpr *read_scope(Reader *self) {
  guint base = self->stack->len;
  FscFunction *scope = pop_function(self, base, (FscSlice){self->scanner.next, 0});
  scope->body = fsc_relay_read_body(self);
  g_ptr_array_add(self->stack, (gpointer)as_expr(self, scope));
  return pop_expr(self, base,
                  (FscExpr){.kind = FSC_EXPR_FORM, .index = FSC_RELAY_LET, .name = "let"});
}

/* A tuple, or one expression in brackets. */
static Parsed read_brackets(Reader *self, Parsed parsed) {
  FscScanner *scanner = &self->scanner;
  guint base = self->stack->len;
  for (guint i = 0; fsc_scan_has_item(scanner, i, ")"); i++) {
    Parsed item = read_expr(self);
    if (i == 0 && fsc_scan_accept(scanner, ")")) {
      if (item.expr->kind == FSC_EXPR_FORM && item.expr->index == FSC_RELAY_MATCH)
        self->scanner.store->dialect.brackets_forms = TRUE;
      return item;
    }
    const FscExpr *field = as_operand(self, item);
    g_ptr_array_add(self->stack, (gpointer)field);
  }
  parsed.expr = pop_expr(self, base, (FscExpr){.kind = FSC_EXPR_TUPLE});
  return parsed;
}

/* A fragment has no type definitions; there, a capital letter tells a constructor. */
static const FscExpr *read_named(Reader *self, FscSlice word) {
  FscStore *store = self->scanner.store;
  const char *name = fsc_intern(store, word);
  gboolean is_called = fsc_scan_byte(&self->scanner, 0) == '(';
  const char *dtype = is_called ? NULL : fsc_relay_dtype_of_literal(name);
  if (dtype)
    return fsc_relay_new_constant(self, word, fsc_relay_scalar_type(store, dtype));
  if (!g_ascii_isalpha(name[0]) && name[0] != '_') {
    self->scanner.next = self->scanner.error ? self->scanner.end : word.data;
    fsc_scan_fail_expected(&self->scanner, "an expression");
    return &fsc_relay_nothing;
  }
  guint declared = GPOINTER_TO_UINT(g_hash_table_lookup(self->constructors, name));
  gboolean is_constructor = declared || (g_ascii_isupper(name[0]) && !strchr(name, '.'));
  if (is_constructor && (is_called || declared <= 1))
    return read_form(self, FSC_RELAY_CONSTRUCTOR, word, FSC_NONE);
  if (is_called && fsc_scan_accept(&self->scanner, "("))
    return read_call(self, (FscExpr){.kind = FSC_EXPR_OPERATOR, .name = name}, word);
  if (!is_constructor && !fsc_relay_operator(name))
    fsc_scan_fail(&self->scanner, word, "expected an expression, and '%s' is no operator", name);
  return fsc_expr_new(store, (FscExpr){.kind = FSC_EXPR_TERM,
                                       .term = fsc_term_word(store, FSC_TERM_VERBATIM, name)});
}

static const FscExpr *read_global(Reader *self) {
  FscStore *store = self->scanner.store;
  self->scanner.next++;
  FscSlice name = fsc_scan_word(&self->scanner, FSC_GLOBAL_BYTES);
  return fsc_expr_new(store, (FscExpr){.kind = FSC_EXPR_GLOBAL, .name = fsc_intern(store, name)});
}

static const FscExpr *read_worded(Reader *self, FscSlice *where) {
  FscScanner *scanner = &self->scanner;
  if (fsc_scan_is_at(scanner, "meta[relay.Constant]"))
    return fsc_relay_read_meta_constant(self);
  FscSlice word = *where = fsc_scan_word(scanner, ".+-");
  if (fsc_slice_is(word, "fn"))
    return as_expr(self, fsc_relay_read_function(self, word));
  if (fsc_slice_is(word, "if"))
    return read_if(self);
  if (fsc_slice_is(word, "match"))
    return read_match(self, fsc_scan_accept(scanner, "?") ? "match?" : "match");
  if (fsc_slice_is(word, "ref"))
    return read_form(self, FSC_RELAY_REF, word, 1);
  if (fsc_slice_is(word, "ref_read"))
    return read_form(self, FSC_RELAY_REF_READ, word, 1);
  if (fsc_slice_is(word, "ref_write"))
    return read_form(self, FSC_RELAY_REF_WRITE, word, 2);
  if (!fsc_slice_is(word, "let"))
    return read_named(self, word);
  scanner->next = word.data;
  return read_scope(self);
}

static Parsed read_primary(Reader *self) {
  FscScanner *scanner = &self->scanner;
  char byte = fsc_scan_peek(scanner);
  Parsed parsed = {.where = {scanner->next, byte != '\0'}};
  if (fsc_scan_accept(scanner, "("))
    return read_brackets(self, parsed);
  if (byte != '%' && byte != '@') {
    parsed.expr = read_worded(self, &parsed.where);
    return parsed;
  }
  parsed.expr = byte == '@'                ? read_global(self)
                : is_at_temporary(scanner) ? read_temporary_use(self)
                                           : fsc_relay_read_variable(self);
  parsed.where = fsc_slice_between(parsed.where.data, scanner->next);
  return parsed;
}

static const FscExpr *read_field(Reader *self, const FscExpr *tuple) {
  FscSlice text = read_temporary_name(&self->scanner);
  guint64 index = g_ascii_strtoull(fsc_intern(self->scanner.store, text) + 1, NULL, 10);
  const FscType *type = fsc_relay_type_of(self->scanner.store, tuple);
  if (index >= (!type ? FSC_NONE : type->kind == FSC_TYPE_TUPLE ? type->n_fields : 0))
    fsc_scan_fail(&self->scanner, text, "there is no such field%s%.*s", type ? " in " : "",
                  FSC_SLICE_ARGS(type ? type->text : fsc_slice("")));
  return fsc_expr_field(self->scanner.store, tuple, (guint32)index);
}

static Parsed read_expr(Reader *self) {
  FscScanner *scanner = &self->scanner;
  Parsed parsed =
      fsc_scan_descend(scanner) ? read_primary(self) : (Parsed){.expr = &fsc_relay_nothing};
  for (;;) {
    fsc_scan_comments(scanner, &parsed.comments, FALSE);
    char byte = fsc_scan_byte(scanner, 0);
    if (byte != '(' && !(byte == '.' && g_ascii_isdigit(fsc_scan_byte(scanner, 1))))
      break;
    const FscExpr *operand = as_operand(self, parsed);
    parsed.comments = (FscComments){0};
    parsed.expr =
        fsc_scan_accept(scanner, "(")
            ? read_call(self, (FscExpr){.kind = FSC_EXPR_CALL, .callee = operand}, parsed.where)
            : read_field(self, operand);
  }
  scanner->depth--;
  return parsed;
}

/* Statements */

/* Old versions have no semicolon, and end the line with the type. */
static Parsed read_to_semicolon(Reader *self) {
  FscScanner *scanner = &self->scanner;
  Parsed parsed = read_expr(self);
  fsc_scan_blanks(scanner);
  scanner->next += fsc_scan_byte(scanner, 0) == ';';
  fsc_scan_comments(scanner, &parsed.comments, TRUE);
  if (parsed.expr->kind == FSC_EXPR_CONSTANT && !parsed.expr->constant->type)
    ((FscConstant *)parsed.expr->constant)->type = parsed.comments.type;
  return parsed;
}

/* From behind "%N =". */
static void read_temporary(Reader *self, FscSlice name) {
  const char *interned = fsc_intern(self->scanner.store, name);
  Parsed parsed = read_to_semicolon(self);
  const FscExpr *meaning =
      is_operand(parsed.expr) ? parsed.expr : bind(self, interned, name, parsed);
  g_hash_table_insert(self->names, (gpointer)interned, (gpointer)meaning);
}

/* The variable and its value are one binding, unless they differ in type. */
static void read_let(Reader *self) {
  FscValue *variable = fsc_relay_read_declaration(self);
  fsc_scan_expect(&self->scanner, "=");
  gboolean has_brackets = fsc_scan_peek(&self->scanner) == '(';
  Parsed parsed = read_to_semicolon(self);
  if (has_brackets && parsed.expr->kind == FSC_EXPR_FORM)
    self->scanner.store->dialect.brackets_forms = TRUE;
  const FscType *type = variable->type ? variable->type : type_of(self, parsed);
  if (parsed.comments.type && parsed.comments.type != type)
    parsed = (Parsed){.expr = as_operand(self, parsed)};

  FscValue *binding = take_awaited(self, variable->name);
  binding = binding ? binding : variable;
  fsc_relay_set_remarks(self, binding, parsed.comments.span,
                        variable->remarks ? variable->remarks->declaration : (FscSlice){0});
  binding->where = variable->where;
  binding->type = type;
  binding->expr = parsed.expr;
  binding->is_let = TRUE;
  fsc_builder_add(self->builder, binding, TRUE);
  fsc_relay_declare(self, binding);
}

static void read_free_variable(Reader *self) {
  FscValue *variable = fsc_relay_read_declaration(self);
  fsc_scan_accept(&self->scanner, ";");
  g_hash_table_insert(self->names, (gpointer)variable->name, &variable->use);
  g_ptr_array_add(self->free_variables, variable);
}

static gboolean read_statement(Reader *self) {
  FscScanner *scanner = &self->scanner;
  if (is_at_temporary(scanner)) {
    FscSlice name = read_temporary_name(scanner);
    gboolean is_bound = fsc_scan_accept(scanner, "=");
    if (is_bound)
      read_temporary(self, name);
    else if (!scanner->error)
      scanner->next = name.data;
    return is_bound;
  }
  if (fsc_scan_accept(scanner, "let"))
    read_let(self);
  else if (fsc_scan_accept(scanner, "free_var"))
    read_free_variable(self);
  else
    return FALSE;
  return TRUE;
}

/* The result of a global function is called "result". */
FscBody fsc_relay_read_body(Reader *self) {
  FscBuilder *outer = self->builder;
  g_auto(FscBuilder) builder = fsc_builder_new(self->scanner.store);
  guint n_shadowed = self->shadowed->len;
  self->builder = &builder;
  while (read_statement(self))
    continue;
  Parsed result = read_expr(self);
  fsc_scan_comments(&self->scanner, &result.comments, TRUE);
  const FscExpr *operand =
      outer || is_operand(result.expr)
          ? as_operand(self, result)
          : bind(self, fsc_intern_string(self->scanner.store, "result"), result.where, result);
  FscBody body = fsc_builder_finish(&builder, operand);
  fsc_relay_close_scope(self, n_shadowed);
  self->builder = outer;
  return body;
}

static FscAttributes read_attribute(Reader *self, FscAttributes attributes) {
  const FscExpr *keyword = fsc_relay_read_keyword(self);
  if (keyword == &fsc_relay_nothing)
    return attributes;
  return fsc_attributes_with(self->scanner.store, attributes, keyword->name,
                             keyword->items[0]->term);
}

FscFunction *fsc_relay_read_function(Reader *self, FscSlice where) {
  FscScanner *scanner = &self->scanner;
  guint base = self->stack->len;
  guint n_shadowed = self->shadowed->len;
  FscSlice variables = fsc_scan_peek(scanner) == '[' ? fsc_scan_brackets(scanner) : fsc_slice("");
  FscAttributes attributes = {0};
  FscSlice attributes_text = {0};
  fsc_scan_expect(scanner, "(");
  for (guint i = 0; fsc_scan_has_item(scanner, i, ")"); i++) {
    if (!attributes_text.data && fsc_relay_measure_key(scanner) == 0) {
      FscValue *parameter = fsc_relay_read_declaration(self);
      g_ptr_array_add(self->stack, parameter);
    } else if (fsc_relay_measure_key(scanner) == 0) {
      fsc_scan_fail_expected(scanner, "an attribute, since parameters come first");
    } else {
      const char *start = attributes_text.data ? attributes_text.data : scanner->next;
      attributes = read_attribute(self, attributes);
      attributes_text = fsc_slice_between(start, scanner->next);
    }
  }
  FscFunction *function = pop_function(self, base, where);
  function->head = variables;
  function->attributes = attributes;
  function->is_exempt =
      fsc_attribute_is_set(attributes, "Primitive") || fsc_attribute(attributes, "Compiler");
  function->attributes_text = attributes_text;
  if (fsc_scan_accept(scanner, "->"))
    function->result_type = fsc_scan_type(scanner);
  self->n_open_functions++;
  function->body = read_braced_body(self);
  self->n_open_functions--;
  fsc_relay_close_scope(self, n_shadowed);
  return function;
}
