#include "analysis/tasks/anchor.h"

#include "ir/syntax/python-parts.h"

#include <math.h>

static gboolean opens(const FscPyStmt *stmt, const char *head) {
  return stmt->kind == FSC_PY_STMT_WITH && fsc_slice_is(fsc_py_head(stmt->value->first), head);
}

gboolean fsc_is_block(const FscPyStmt *stmt) {
  return opens(stmt, "sblock") || opens(stmt, "block");
}

FscSlice fsc_block_name(const FscPyStmt *block) {
  const FscPyExpr *name = fsc_py_argument(block->value->first, 0, "name");
  return fsc_py_is(name, FSC_PY_STRING) ? name->word : fsc_slice("");
}

FscLoopRange fsc_loop_range(const FscPyStmt *loop, int index) {
  if (fsc_slice_is(fsc_py_head(loop->value), "grid")) {
    const FscPyExpr *extent = fsc_py_argument(loop->value, index, NULL);
    return fsc_py_is_sequence(extent) ? (FscLoopRange){extent->first, extent->last}
                                      : (FscLoopRange){NULL, extent};
  }
  const FscPyExpr *first = fsc_py_argument(loop->value, 0, NULL);
  const FscPyExpr *second = fsc_py_argument(loop->value, 1, NULL);
  return second && second->kind != FSC_PY_STRING ? (FscLoopRange){first, second}
                                                 : (FscLoopRange){NULL, first};
}

static guint32 count_blocks(const FscPyStmt *first) {
  guint32 count = 0;
  for (const FscPyStmt *stmt = first; stmt; stmt = stmt->next)
    count += fsc_is_block(stmt) + count_blocks(stmt->body);
  return count;
}

/* The one statement with a body among these, if there is just one. */
static const FscPyStmt *only_compound(const FscPyStmt *first) {
  const FscPyStmt *found = NULL;
  for (const FscPyStmt *stmt = first; stmt; stmt = stmt->next) {
    if (stmt->has_body && found)
      return NULL;
    found = stmt->has_body ? stmt : found;
  }
  return found;
}

guint32 fsc_count_blocks(const FscPyStmt *def) {
  const FscPyStmt *only = only_compound(def->body);
  gboolean shows_root = only && fsc_is_block(only) && fsc_slice_is(fsc_block_name(only), "root");
  guint32 count = count_blocks(def->body);
  return count + (count > 0 && !shows_root);
}

static gboolean has_init(const FscPyStmt *block) {
  for (const FscPyStmt *stmt = block->body; stmt; stmt = stmt->next)
    if (opens(stmt, "init"))
      return TRUE;
  return FALSE;
}

static const FscPyStmt *first_reduction(const FscPyStmt *stmt) {
  const FscPyStmt *found = fsc_is_block(stmt) && has_init(stmt) ? stmt : NULL;
  for (const FscPyStmt *inner = stmt->body; inner && !found; inner = inner->next)
    found = first_reduction(inner);
  return found;
}

/* The greatest values of the variables in scope, innermost first. */
typedef struct Bound Bound;
struct Bound {
  FscSlice name;
  double most;
  const Bound *outer;
};

typedef struct {
  const FscPyStmt *def;
  FscArena *arena;
} Estimator;

/* To TVM a 64-bit variable has no bound, and a 32-bit one has that of its type. */
static double bound_of_symbol(const FscPyStmt *def, FscSlice name) {
  const FscPyExpr *type = NULL;
  for (const FscPyExpr *parameter = def->target->first; parameter; parameter = parameter->next)
    type = fsc_slice_equal(parameter->word, name) ? parameter->first : type;
  for (const FscPyStmt *stmt = def->body; stmt && !stmt->has_body; stmt = stmt->next) {
    if (!stmt->target || !stmt->value)
      continue;
    gboolean has_several = fsc_py_is_sequence(stmt->target) && fsc_py_is_sequence(stmt->value);
    for (const FscPyExpr *target = has_several ? stmt->target->first : stmt->target,
                         *value = has_several ? stmt->value->first : stmt->value;
         target && value; target = has_several ? target->next : NULL, value = value->next)
      type = fsc_slice_equal(target->text, name) ? value : type;
  }
  return fsc_slice_is(fsc_py_head(type), "int32") ? (double)G_MAXINT32 : INFINITY;
}

/* Infinite where TVM's analyzer would find no constant bound. */
static double upper_bound(const Estimator *self, const Bound *bounds, const FscPyExpr *expr) {
  gint64 integer = 0;
  if (!expr || fsc_py_integer(expr, &integer))
    return (double)integer;
  if (expr->kind == FSC_PY_NAME) {
    while (bounds && !fsc_slice_equal(bounds->name, expr->word))
      bounds = bounds->outer;
    return bounds ? bounds->most : bound_of_symbol(self->def, expr->word);
  }
  gboolean is_call = expr->kind == FSC_PY_CALL && expr->n_children == 3;
  if (!is_call && expr->kind != FSC_PY_BINARY)
    return INFINITY;
  FscSlice word = is_call ? fsc_py_head(expr) : expr->word;
  double a = upper_bound(self, bounds, is_call ? expr->first->next : expr->first);
  double b = upper_bound(self, bounds, expr->last);
  gboolean by_constant = fsc_py_integer(expr->last, &integer) && integer > 0;
  return fsc_slice_is(word, "+")                  ? a + b
         : fsc_slice_is(word, "*")                ? a * b
         : fsc_slice_is(word, "min")              ? MIN(a, b)
         : fsc_slice_is(word, "max")              ? MAX(a, b)
         : fsc_slice_is(word, "Cast")             ? b
         : fsc_slice_is(word, "-")                ? a - (by_constant ? b : 0)
         : fsc_slice_is(word, "%") && by_constant ? b - 1
         : fsc_slice_is(word, "//") && by_constant && ABS(a) < 0x1p62
             ? (a - (double)((gint64)a % integer)) / b
             : INFINITY;
}

/* Indices and comparisons count nothing, and of a call only the arguments count. */
static double count_operations(const FscPyExpr *expr) {
  static const char *const counted[] = {
      "+",   "-",   "*",   "/",   "//",  "%",        "min",      "max",      "Add", "Sub",
      "Mul", "Div", "Mod", "Min", "Max", "FloorDiv", "FloorMod", "truncmod", NULL};
  static const char *const opaque[] = {"<",  "<=", ">",  ">=", "==", "!=", "LT",
                                       "LE", "GT", "GE", "EQ", "NE", NULL};
  if (!expr || expr->kind == FSC_PY_SUBSCRIPT)
    return 0;
  FscSlice word = expr->kind == FSC_PY_CALL     ? fsc_py_head(expr)
                  : expr->kind == FSC_PY_BINARY ? expr->word
                                                : fsc_slice("");
  if (fsc_slice_is_any(word, opaque))
    return 0;
  if (fsc_slice_is(word, "Select")) {
    double then = count_operations(fsc_py_argument(expr, 1, NULL));
    double otherwise = count_operations(fsc_py_argument(expr, 2, NULL));
    return count_operations(fsc_py_argument(expr, 0, NULL)) + MAX(then, otherwise);
  }
  double count = fsc_slice_is_any(word, counted);
  for (const FscPyExpr *child = expr->first; child; child = child->next)
    count += count_operations(child);
  return count;
}

static double estimate_body(const Estimator *self, const Bound *bounds, const FscPyStmt *first);

static double estimate_loop(const Estimator *self, const Bound *bounds, const FscPyStmt *loop) {

  double n_passes = 1;
  int index = 0;
  for (const FscPyExpr *name = fsc_py_first_item(loop->target); name;
       name = fsc_py_next_item(loop->target, name)) {
    FscLoopRange range = fsc_loop_range(loop, index++);
    gint64 start = 0;
    double stop = upper_bound(self, bounds, range.stop);
    fsc_py_integer(range.start, &start);
    n_passes *= isfinite(stop) ? stop - (double)start : 1;
    bounds = fsc_arena_copy(self->arena, &(Bound){name->word, stop - 1, bounds}, sizeof(Bound));
  }
  return n_passes * estimate_body(self, bounds, loop->body);
}

static double estimate(const Estimator *self, const Bound *bounds, const FscPyStmt *stmt) {
  if (stmt->kind == FSC_PY_STMT_FOR)
    return estimate_loop(self, bounds, stmt);
  if (stmt->has_body)
    return opens(stmt, "init") ? 0 : estimate_body(self, bounds, stmt->body);
  if (stmt->kind != FSC_PY_STMT_ASSIGN || !stmt->value)
    return 0;
  /* An axis or a buffer is no work. */
  gboolean declares = stmt->target->kind != FSC_PY_SUBSCRIPT && !stmt->annotation;
  return declares ? 0 : count_operations(stmt->value) + (stmt->word.length > 1);
}

/* Of the arms of an `if`, the dearest counts. */
static double estimate_body(const Estimator *self, const Bound *bounds, const FscPyStmt *first) {
  double total = 0, dearest_arm = 0;
  for (const FscPyStmt *stmt = first; stmt; stmt = stmt->next) {
    double cost = estimate(self, bounds, stmt);
    if (stmt->kind != FSC_PY_STMT_ELIF && stmt->kind != FSC_PY_STMT_ELSE) {
      total += dearest_arm;
      dearest_arm = 0;
    }
    dearest_arm = MAX(dearest_arm, cost);
  }
  return total + dearest_arm;
}

const FscPyStmt *fsc_find_anchor(const FscPyStmt *def) {
  g_autoptr(FscArena) arena = fsc_arena_new();
  const Estimator estimator = {def, arena};
  /* The loop nests that TVM weighs are those of the outermost sequence. */
  const FscPyStmt *owner = def;
  while (!(fsc_is_block(owner) && has_init(owner)) && only_compound(owner->body))
    owner = only_compound(owner->body);
  if (fsc_is_block(owner) && has_init(owner))
    return owner;

  const FscPyStmt *anchor = NULL;
  double most = 0;
  for (const FscPyStmt *nest = owner->body; nest; nest = nest->next) {
    const FscPyStmt *reduction = first_reduction(nest);
    double cost = reduction ? estimate(&estimator, NULL, nest) : 0;
    if (reduction && (!anchor || cost > most)) {
      anchor = reduction;
      most = cost;
    }
  }
  return anchor;
}
