/* The state of the TVMScript reader, shared by its files only. */
#pragma once

#include "ir/builder.h"
#include "ir/read/metadata.h"
#include "ir/read/script-place.h"
#include "ir/syntax/python.h"

/* An entry of the undo log with which scopes are left. */
typedef struct {
  const char *name;
  FscValue *hidden;
} FscShadow;

typedef struct {
  FscModule *module;
  FscStore *store;
  FscPyParser *parser;
  GString *text;           /* scratch */
  GPtrArray *stack;        /* scratch: the items of the nodes being made */
  GHashTable *types;       /* text in the input -> type, since a dump repeats few types often */
  GHashTable *keywords;    /* likewise for keyword arguments that refer to nothing */
  GHashTable *named_types; /* a variable of the script around -> its type */
  GHashTable *globals;     /* name -> its expression */
  GArray *global_uses;     /* FscGlobalUse: the first of each */
  GHashTable *constants;   /* metadata[...][N] -> its expression */
  GHashTable *aliases;     /* the names that stand for the module */
  FscMetadata *metadata;   /* NULL if the dump omits it */
  gboolean names_module;   /* some function went by Module.f */

  /* Within a function. */
  const char *function_name;
  GHashTable *scope; /* name -> FscValue, or NULL once it is out of scope */
  GArray *shadows;
  GHashTable *symbols;
  FscNameSupply *names;
  FscBuilder *builder;
  gboolean in_dataflow;
} FscScriptReader;

typedef struct {
  const char *name;
  FscSlice where;
  gboolean needs_kernel;
} FscGlobalUse;

static inline const char *fsc_script_name(FscScriptReader *reader, FscSlice word) {
  return fsc_intern(reader->store, word);
}

/* Reads the weights, shape variables and constants above the module, and sets its preamble. */
gboolean fsc_script_read_context(FscScriptReader *reader, const FscScriptPlace *place,
                                 GError **error);

/* A parsed function's body is next in `block`. */
FscFunction *fsc_script_read_function(FscScriptReader *reader, const FscPyStmt *def,
                                      FscPyBlock *block);
/* Adds a binding to the open block. Without a name, it is one that nesting implies. */
FscValue *fsc_script_emit(FscScriptReader *reader, const char *name, const FscExpr *expr,
                          const FscType *type, FscSlice where);

/* Any right-hand side. Calls nested in it are bound first. */
const FscExpr *fsc_script_read_expr(FscScriptReader *reader, const FscPyExpr *syntax);
/* The same, bound to a value if it may not be an operand. */
const FscExpr *fsc_script_read_operand(FscScriptReader *reader, const FscPyExpr *syntax);

const FscType *fsc_script_read_type(FscScriptReader *reader, const FscPyExpr *syntax);
gboolean fsc_script_is_type(const FscPyExpr *syntax);
/* The type that a name has from the script around the module, or NULL. */
const FscType *fsc_script_named_type(const FscScriptReader *reader, const FscPyExpr *syntax);
/* The key of a cache by input text, kept in the store. */
FscSlice *fsc_script_cache_key(FscScriptReader *reader, const FscPyExpr *syntax);

/* Whether `decorators` has one that ends in `name`; returns it. */
const FscPyExpr *fsc_script_decorator(const FscPyStmt *stmt, const char *name);
/* Adds the entries of the dictionary in a call of func_attr. */
void fsc_script_read_attributes(FscScriptReader *reader, const FscPyExpr *call,
                                FscFunction *function);
/* Whether this is T.int64() or the like. */
gboolean fsc_script_is_declaration(const FscPyExpr *syntax);
