/* What the parts of the evaluator share.
 *
 * The first failure sticks, and from then on every function answers None. It is either an
 * exception that Python would raise too, or something that is beyond the evaluator. */
#pragma once

#include "ir/pattern/file/file.h"
#include "ir/pattern/match.h"
#include "ir/syntax/python-parts.h"

typedef enum {
  FSC_OBJECT_NONE,
  FSC_OBJECT_BOOL,    /* integer */
  FSC_OBJECT_INTEGER, /* integer */
  FSC_OBJECT_FLOAT,   /* real */
  FSC_OBJECT_STRING,  /* text */
  FSC_OBJECT_TUPLE,   /* items */
  FSC_OBJECT_LIST,    /* items */
  FSC_OBJECT_SET,     /* items */
  FSC_OBJECT_DICT,    /* items: keys and values in turn */

  FSC_OBJECT_ITERATOR, /* items, which can be read once; `integer` is set when they have been */
  FSC_OBJECT_FUNCTION, /* text, function; items: the defaults, or NULL for none */
  FSC_OBJECT_NATIVE,   /* native, and for a method its `owner` */
  FSC_OBJECT_PARTIAL,  /* owner, with items and `keywords` */
  FSC_OBJECT_CLASS,    /* text, function.scope */
  FSC_OBJECT_IMPORTED, /* text: the dotted name of something outside the file */
  FSC_OBJECT_OPAQUE,   /* text: the imported function whose result it is */

  FSC_OBJECT_PATTERN, /* pattern */
  FSC_OBJECT_ENTRY,   /* entry: a FusionPattern */

  /* What a check is given. */
  FSC_OBJECT_ANALYZER,
  FSC_OBJECT_CONTEXT,
  FSC_OBJECT_USAGES,     /* var_usages */
  FSC_OBJECT_BINDERS,    /* value_to_bound_var */
  FSC_OBJECT_EXPR,       /* subject */
  FSC_OBJECT_OPERATOR,   /* text: its full name */
  FSC_OBJECT_ATTRIBUTES, /* of the call `subject` */
  FSC_OBJECT_TYPE,       /* type, which is that of `subject` */
  FSC_OBJECT_SYMBOLIC,   /* term: a dimension that is no number */
} FscObjectKind;

typedef struct FscObject FscObject;
typedef struct FscEvalScope FscEvalScope;
typedef struct FscEvaluator FscEvaluator;

typedef struct {
  FscObject *owner;  /* of a method */
  FscObject **items; /* with a NULL for each parameter that is not given */
  guint32 length;
  FscObject *keywords; /* a dictionary; only for a native that takes any arguments */
} FscNativeCall;

typedef struct {
  const char *name;
  const char *parameters; /* "fields unordered"; NULL if it takes any arguments */
  guint n_required;
  FscObject *(*run)(FscEvaluator *self, const FscNativeCall *call, int variant);
  int variant;
} FscNative;

#define FSC_NATIVE(name)                                                                           \
  static FscObject *name(FscEvaluator *self, const FscNativeCall *call, int variant G_GNUC_UNUSED)

struct FscObject {
  guint8 kind;        /* FscObjectKind */
  guint8 is_from_tvm; /* a number or a list that is an object of TVM's */
  guint8 is_lasting;  /* made while the file was read, and not by a check */
  guint32 length;
  guint32 capacity;
  FscObject **items;
  const char *text;
  FscObject *owner;
  union {
    gint64 integer;
    double real;
    const FscNative *native;
    FscObject *keywords;
    const FscPattern *pattern;
    const FscNamedPattern *entry;
    const FscTerm *term;
    struct {
      FscSubject subject;
      const FscType *type;
    };
    struct {
      const FscPyExpr *parameters;
      const FscPyStmt *body;   /* of a def */
      const FscPyExpr *result; /* of a lambda */
      FscEvalScope *scope;
    } function;
  };
};

struct FscEvaluator {
  FscPatternList *list;
  FscBackendLoader load_backend;
  FscPyParser *parser; /* owns the syntax */
  FscArena *arena;     /* the list's, or during a check `scratch` */
  FscArena *scratch;
  FscObject *none;
  FscEvalScope *globals;
  GPtrArray *star_imports; /* the names of the modules */
  FscObject *registered;   /* a list of entries */
  const FscMatch *match;   /* during a check */

  guint64 n_steps;
  guint depth;
  FscSlice where; /* what is being evaluated */

  FscCheckVerdict failure; /* HOLDS while there is none */
  const char *exception;   /* the class of the last one raised */
  FscSlice failure_where;
  GString *cause;

  /* For the words of a check that says no: the last test that decided anything. */
  FscSlice test;
  gboolean test_held;
  GString *operands; /* of the last comparison */
  FscSlice comparison;
};

/* objects.c */

/* Both answer None. `exception` is the name of a class. */
FscObject *fsc_eval_raise(FscEvaluator *self, const char *exception, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
FscObject *fsc_eval_give_up(FscEvaluator *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Gives up on doing something, such as "a loop over", with `object`. */
FscObject *fsc_eval_cannot(FscEvaluator *self, const char *action, const FscObject *object);
/* Raises, since `object` is not `noun`; or gives up, if it is not known what it is. */
FscObject *fsc_eval_mistake(FscEvaluator *self, const char *noun, const FscObject *object);
/* Counts work against the limit, and answers whether to go on. */
gboolean fsc_eval_spend(FscEvaluator *self, guint64 steps);

static inline gboolean fsc_eval_ok(const FscEvaluator *self) {
  return self->failure == FSC_CHECK_HOLDS;
}

FscObject *fsc_object_new(FscEvaluator *self, FscObject draft);
FscObject *fsc_object_bool(FscEvaluator *self, gboolean value);
FscObject *fsc_object_integer(FscEvaluator *self, gint64 value);
FscObject *fsc_object_string(FscEvaluator *self, FscSlice text);
FscObject *fsc_object_empty(FscEvaluator *self, FscObjectKind kind);
FscObject *fsc_object_pair(FscEvaluator *self, FscObject *first, FscObject *second);
/* Makes a new list into an iterator over its items. */
FscObject *fsc_object_as_iterator(FscObject *list);
/* A check may not change what the file made, since its answers would then depend on their order. */
gboolean fsc_object_may_change(FscEvaluator *self, const FscObject *object);
/* A set takes only what it lacks. */
void fsc_object_append(FscEvaluator *self, FscObject *sequence, FscObject *item);
void fsc_object_extend(FscEvaluator *self, FscObject *sequence, FscObject *iterable);
/* NULL if there is no such key. */
FscObject *fsc_dict_find(FscEvaluator *self, const FscObject *dict, const FscObject *key);
void fsc_dict_set(FscEvaluator *self, FscObject *dict, FscObject *key, FscObject *value);
void fsc_dict_update(FscEvaluator *self, FscObject *dict, FscObject *other);

static inline gboolean fsc_object_is(const FscObject *object, FscObjectKind kind) {
  return object && object->kind == kind;
}

static inline gboolean fsc_object_is_number(const FscObject *object) {
  return object->kind >= FSC_OBJECT_BOOL && object->kind <= FSC_OBJECT_FLOAT;
}

static inline gboolean fsc_object_is_whole(const FscObject *object) {
  return object->kind == FSC_OBJECT_BOOL || object->kind == FSC_OBJECT_INTEGER;
}

static inline gboolean fsc_object_is_sequence(const FscObject *object) {
  return object->kind == FSC_OBJECT_TUPLE || object->kind == FSC_OBJECT_LIST;
}

/* Whether it comes from outside the file, so that only its name is known. */
static inline gboolean fsc_object_is_unknown(const FscObject *object) {
  return object->kind == FSC_OBJECT_IMPORTED || object->kind == FSC_OBJECT_OPAQUE;
}

static inline double fsc_object_real(const FscObject *number) {
  return number->kind == FSC_OBJECT_FLOAT ? number->real : (double)number->integer;
}

/* These three take NULL, for an argument that is left out: FALSE, 0 and NULL. */
gboolean fsc_object_truth(FscEvaluator *self, const FscObject *object);
gint64 fsc_object_to_integer(FscEvaluator *self, const FscObject *object);
const char *fsc_object_to_text(FscEvaluator *self, const FscObject *object);
/* What a loop over it meets, as a tuple or list. */
FscObject *fsc_object_items(FscEvaluator *self, FscObject *object);
gboolean fsc_objects_equal(FscEvaluator *self, const FscObject *a, const FscObject *b);
/* Python's repr(), as far as a message needs it. */
void fsc_append_object(GString *out, const FscObject *object);
/* Python's str(). */
void fsc_append_as_string(FscEvaluator *self, GString *out, const FscObject *object);
/* A literal as TVM would print it. */
const FscTerm *fsc_object_to_term(FscEvaluator *self, FscStore *store, const FscObject *object);

/* statements.c */

FscEvalScope *fsc_eval_scope_new(FscEvaluator *self, FscEvalScope *parent);
/* NULL if neither it nor its parents have the name. */
FscObject *fsc_eval_scope_find(FscEvaluator *self, const FscEvalScope *scope, FscSlice name);
void fsc_eval_scope_set(FscEvaluator *self, FscEvalScope *scope, FscSlice name, FscObject *value);
void fsc_eval_assign(FscEvaluator *self, FscEvalScope *scope, const FscPyExpr *target,
                     FscObject *value);
void fsc_eval_module(FscEvaluator *self, const FscPyStmt *first);
FscObject *fsc_eval_define(FscEvaluator *self, FscEvalScope *scope, FscSlice name,
                           const FscPyExpr *parameters);
/* What a function returns, whose parameters are in `scope`. */
FscObject *fsc_eval_body(FscEvaluator *self, FscEvalScope *scope, const FscPyStmt *first);

/* exceptions.c */

void fsc_eval_raise_statement(FscEvaluator *self, const FscPyStmt *stmt);
/* Whether an `except` takes the exception that has been raised. If so, the failure is over. */
gboolean fsc_eval_catch(FscEvaluator *self, const FscPyStmt *clause);

/* calls.c */

/* `arguments` is a tuple or list, and `keywords` a dictionary or NULL. */
FscObject *fsc_eval_call(FscEvaluator *self, FscObject *callee, FscObject *arguments,
                         FscObject *keywords);

/* expressions.c */

FscObject *fsc_eval(FscEvaluator *self, FscEvalScope *scope, const FscPyExpr *expr);
/* Evaluates the arguments of the call `expr`, and calls `callee` with them. */
FscObject *fsc_eval_call_of(FscEvaluator *self, FscEvalScope *scope, const FscPyExpr *expr,
                            FscObject *callee);
/* Evaluates a condition, and remembers it as the last test. */
gboolean fsc_eval_test(FscEvaluator *self, FscEvalScope *scope, const FscPyExpr *expr);
/* The same for what a function returns. */
FscObject *fsc_eval_result(FscEvaluator *self, FscEvalScope *scope, const FscPyExpr *expr);
/* An imported name: a native if it is one of TVM's that is known, and else just the name. */
FscObject *fsc_eval_import(FscEvaluator *self, const char *module, FscSlice name);

/* operators.c */

FscObject *fsc_eval_binary(FscEvaluator *self, FscSlice word, FscObject *left, FscObject *right);
/* `left word= right`, which changes a list, set or dictionary in place. */
FscObject *fsc_eval_in_place(FscEvaluator *self, FscSlice word, FscObject *left, FscObject *right);
FscObject *fsc_eval_unary(FscEvaluator *self, FscSlice word, FscObject *operand);
FscObject *fsc_eval_subscript(FscEvaluator *self, FscObject *base, FscObject *index);
/* Each bound may be None. */
FscObject *fsc_eval_slice(FscEvaluator *self, FscObject *base, FscObject *const bounds[3]);
/* The position that `index` stands for; FSC_NONE after an error. */
guint32 fsc_eval_position(FscEvaluator *self, const FscObject *sequence, const FscObject *index);

/* builtins.c, library.c and context.c. Each table ends with an empty row. */

extern const FscNative fsc_python_functions[];
extern const FscNative fsc_standard_functions[]; /* of functools, operator, math and itertools */
extern const FscNative fsc_tvm_functions[];
extern const FscNative fsc_pattern_methods[];
extern const FscNative fsc_check_functions[];

/* NULL if the table has no such name. `owner` may be NULL. */
FscObject *fsc_native_find(FscEvaluator *self, const FscNative *table, FscSlice name,
                           FscObject *owner);
/* NULL if Python's own type has no such method here. */
FscObject *fsc_python_method(FscEvaluator *self, FscObject *owner, FscSlice name);

FscObject *fsc_pattern_object(FscEvaluator *self, FscPattern draft, FscObject *const *items,
                              guint32 n_items);
FscObject *fsc_call_pattern(FscEvaluator *self, FscObject *callee, FscObject *arguments,
                            FscObject *keywords);
FscObject *fsc_operator_pattern(FscEvaluator *self, const FscObject *name);
/* A FusionPattern, from one or from a tuple. NULL after an error. */
const FscNamedPattern *fsc_object_to_entry(FscEvaluator *self, FscObject *object);

/* NULL if it has no such attribute here. */
FscObject *fsc_context_attribute(FscEvaluator *self, FscObject *owner, FscSlice name);
FscObject *fsc_labelled_exprs(FscEvaluator *self);
/* In var_usages or value_to_bound_var. NULL if there is no such key. */
FscObject *fsc_context_find(FscEvaluator *self, const FscObject *map, const FscObject *key);
/* The fields of a tuple, or the dimensions of a shape; NULL for any other expression. */
FscObject *fsc_expr_items(FscEvaluator *self, const FscObject *object);
FscObject *fsc_object_of_dim(FscEvaluator *self, const FscTerm *dim);
/* Whether it is of TVM's class `name`. */
gboolean fsc_is_tvm_instance(FscEvaluator *self, const FscObject *object, const char *name);

/* expected.c */

/* The native for this imported name, if it makes something that the next two take; else NULL. */
FscObject *fsc_tvm_constructor(FscEvaluator *self, const char *name);
FscObject *fsc_pattern_of_type(FscEvaluator *self, FscObject *inner, const FscObject *type);
FscObject *fsc_pattern_of_expr(FscEvaluator *self, const FscObject *expr);

/* file.c: the callbacks of an entry, whose data fsc_callback_new() makes. */

gpointer fsc_callback_new(FscEvaluator *self, FscObject *function);
FscCheckVerdict fsc_evaluate_check(const FscMatch *match, FscCheckNote *note, gpointer data);
FscCheckVerdict fsc_evaluate_getter(const FscMatch *match, FscAttributes *attributes,
                                    FscCheckNote *note, gpointer data);
