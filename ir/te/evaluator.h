/* What the parts of the reader of TE Python share. It follows assignments and calls of TVM's API,
 * and nothing else: the result of any other call is an unknown value, which is refused only where
 * the graph or the schedule would depend on it.
 *
 * Errors go to the parser. The conversions below then give NULL, so a function converts all its
 * arguments, and checks once. */
#pragma once

#include "ir/syntax/python-parts.h"
#include "ir/te/fold.h"
#include "ir/te/schedule.h"

typedef enum {
  TE_NONE,     /* also an argument that was left out */
  TE_UNKNOWN,  /* text: the dotted name that it came from */
  TE_STRING,   /* text */
  TE_NUMBER,   /* expr: Python's own int, float or bool, in 64 bits */
  TE_EXPR,     /* expr */
  TE_AXIS,     /* axis */
  TE_TENSOR,   /* tensor, and in `items` the indices that it has been given so far */
  TE_OP,       /* op */
  TE_LIST,     /* items; also a tuple */
  TE_FUNCTION, /* function */
  TE_REDUCER,  /* from te.comm_reducer */
  TE_SCHEDULE,
  TE_STAGE, /* stage */
} TeValueKind;

typedef struct TeValue TeValue;
typedef struct TeFrame TeFrame;

/* A lambda, or a def with a straight-line body. */
typedef struct {
  const FscPyExpr *parameters;
  const FscPyExpr *result;
  const FscPyStmt *body;
  const TeFrame *frame;
  const TeValue *defaults; /* by parameter */
} TeFunction;

struct TeValue {
  TeValueKind kind;
  union {
    guint32 generation;  /* of a schedule or stage: which te.create_schedule it came from */
    gboolean is_current; /* of an operation: reached through a stage, so with its caches */
    gboolean is_name;    /* of an unknown: a name in a module, and not a call's result */
  };
  FscSlice where;
  guint32 n_items;
  const TeValue *items;
  union {
    const char *text;
    const FscTeExpr *expr;
    const FscTeAxis *axis;
    const FscTeTensor *tensor;
    const FscTeOp *op;
    const TeFunction *function;
    FscTeStage *stage;
  };
};

#define TE_NOTHING ((TeValue){.kind = TE_NONE})

typedef struct {
  FscTeProgram *program;
  FscArena *arena;
  FscPyParser *parser;
  GHashTable *variables;
  const TeFrame *frame;
  const char *star_module; /* after `from tvm.te import *` */
  GPtrArray *ops;
  TeValue lost_op; /* an unknown call that may have made operations, so that `ops` lacks them */
  guint32 n_schedules;
  gsize steps_left;
  guint depth;
  gboolean keeps_syntax; /* since a variable may hold a function */
} TeEvaluator;

/* The evaluated arguments of a call. */
typedef struct {
  FscSlice where;
  const char *name;
  TeValue receiver; /* of a method */
  GArray *positional;
  GArray *keywords; /* TeKeyword */
} TeCall;

typedef struct {
  FscSlice name;
  TeValue value;
} TeKeyword;

/* python-value.c */

static inline gboolean te_failed(const TeEvaluator *self) {
  return fsc_py_failed(self->parser);
}

/* Charges for work that the size of the text does not bound. FALSE once that is too much. */
gboolean te_spend(TeEvaluator *self, FscSlice where, guint64 steps);
/* Says what `value` is, and that `wanted` should be there. Returns none. */
TeValue te_refuse(TeEvaluator *self, TeValue value, const char *wanted);
/* Reports `fault`, unless it is NULL. */
void te_check(TeEvaluator *self, const TeCall *call, const char *fault);

/* Pass -1 or NULL for neither. */
TeValue te_argument(const TeCall *call, int position, const char *keyword);
/* The positional arguments, as a list. */
TeValue te_arguments(const TeCall *call);

const FscTeExpr *te_to_expr(TeEvaluator *self, TeValue value);
const FscTeAxis *te_to_axis(TeEvaluator *self, TeValue value);
const FscTeTensor *te_to_tensor(TeEvaluator *self, TeValue value);
/* A tensor stands for its operation. */
const FscTeOp *te_to_op(TeEvaluator *self, TeValue value);
/* None gives `fallback`, if there is one. */
const char *te_to_string(TeEvaluator *self, TeValue value, const char *fallback);
/* These take a list, a lone item or none. */
FscTeExprs te_to_exprs(TeEvaluator *self, TeValue value);
FscTeAxes te_to_axes(TeEvaluator *self, TeValue value);
FscTeTensors te_to_tensors(TeEvaluator *self, TeValue value);
GPtrArray *te_to_ops(TeEvaluator *self, TeValue value);

static inline TeValue te_expr_value(const FscTeExpr *expr) {
  return (TeValue){expr ? TE_EXPR : TE_NONE, .expr = expr};
}

static inline TeValue te_integer_value(TeEvaluator *self, gint64 number) {
  return (TeValue){TE_NUMBER, .expr = fsc_te_integer(self->program, number, "int64")};
}

/* A list of `length` values, for the caller to fill through `items`. */
TeValue te_new_list(TeEvaluator *self, guint32 length, TeValue **items);
/* A list of values of one kind, from pointers to their nodes. */
TeValue te_list_of(TeEvaluator *self, TeValueKind kind, gconstpointer nodes, guint32 length);

/* A list of the items from `from` up to `to`. */
TeValue te_copy_list(TeEvaluator *self, const TeValue *items, guint32 from, guint32 to);

TeValue te_operate(TeEvaluator *self, FscSlice where, const char *word, TeValue a, TeValue b);
TeValue te_attribute(TeEvaluator *self, TeValue base, FscSlice name);
TeValue te_subscript(TeEvaluator *self, TeValue base, TeValue index);

/* python-expr.c. After an error every value is none, so no caller meets one that is half made. */
TeValue te_evaluate(TeEvaluator *self, const FscPyExpr *syntax);

/* python.c */
/* A name that nothing has set is taken for that of a module. */
TeValue te_variable(TeEvaluator *self, FscSlice name);
/* Gives `function` its defaults, and the scope at hand. */
TeValue te_function_value(TeEvaluator *self, TeFunction function);
TeValue te_call_function(TeEvaluator *self, const TeFunction *function, const TeCall *call);

/* python-api.c: FALSE if `path`, such as "tvm.te.compute", is no function that it knows. */
gboolean te_call_api(TeEvaluator *self, const char *path, TeCall *call, TeValue *result);
TeValue te_call_reducer(TeEvaluator *self, const TeCall *call);

/* python-schedule.c */
TeValue te_create_schedule(TeEvaluator *self, const TeCall *call);
TeValue te_find_stage(TeEvaluator *self, TeValue schedule, TeValue key);
/* NULL for anything but a stage of the latest schedule. */
FscTeStage *te_to_stage(TeEvaluator *self, TeValue value);
TeValue te_call_primitive(TeEvaluator *self, const TeCall *call);
