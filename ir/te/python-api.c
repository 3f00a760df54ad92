/* The functions of tvm.te and tvm.tir that make operations and expressions, and the few of Python's
 * own that shapes are made with. */

#include "ir/te/evaluator.h"

static TeValue add_op(TeEvaluator *self, const TeCall *call, FscTeOp draft, const FscTeType *types,
                      guint32 n_types) {
  if (te_failed(self))
    return TE_NOTHING;
  draft.where = call->where;
  FscTeOp *op = fsc_te_op_new(self->program, draft, types, n_types);
  g_ptr_array_add(self->ops, op);
  TeValue outputs = te_list_of(self, TE_TENSOR, op->outputs.items, op->outputs.length);
  return outputs.n_items == 1 ? outputs.items[0] : outputs;
}

static FscTeExprs to_shape(TeEvaluator *self, TeValue value) {
  if (value.kind == TE_NONE)
    te_refuse(self, value, "a shape");
  FscTeExprs shape = te_to_exprs(self, value);
  for (guint32 i = 0; i < shape.length && !te_failed(self); i++)
    if (shape.items[i]->kind == FSC_TE_REAL)
      shape.items[i] = fsc_te_cast(self->program, shape.items[i], "int32");
  return shape;
}

static const FscTeAxis *new_axis(TeEvaluator *self, FscTeAxisKind kind, const char *name,
                                 const FscTeExpr *start, const FscTeExpr *end) {
  FscTeProgram *program = self->program;
  const FscTeExpr *extent = start ? fsc_te_operate(program, "-", end, start) : end;
  FscTeAxis axis = {kind, fsc_te_variable(program, name, extent->dtype),
                    start ? start : fsc_te_integer(program, 0, extent->dtype), extent};
  return fsc_te_axis_new(program, axis);
}

static TeValue call_placeholder(TeEvaluator *self, const TeCall *call) {
  FscTeType type = {te_to_string(self, te_argument(call, 1, "dtype"), "float32"),
                    to_shape(self, te_argument(call, 0, "shape"))};
  const char *name = te_to_string(self, te_argument(call, 2, "name"), "placeholder");
  return add_op(self, call, (FscTeOp){FSC_TE_PLACEHOLDER, .name = name}, &type, 1);
}

/* Axes take the names of the parameters. With fewer parameters than dimensions, TVM drops the
 * dimensions that are left over. */
static FscTeAxes make_axes(TeEvaluator *self, const TeCall *call, const TeFunction *function,
                           FscTeExprs shape) {
  TeValue star_names = te_argument(call, 5, "varargs_names");
  FscTeAxes axes = FSC_TE_NEW_LIST(FscTeAxes, self->program, shape.length);
  const FscPyExpr *parameter = function->parameters->first;
  guint32 n_named = 0;
  for (axes.length = 0; axes.length < shape.length && (parameter || !n_named); axes.length++) {
    guint32 i = axes.length - n_named;
    const char *name = NULL;
    if (parameter && *parameter->word.data != '*') {
      name = fsc_intern(self->program->store, parameter->word);
      parameter = parameter->next;
      n_named++;
    } else {
      name = star_names.kind == TE_LIST && i < star_names.n_items
                 ? te_to_string(self, star_names.items[i], NULL)
                 : fsc_arena_printf(self->arena, "i%u", i);
    }
    axes.items[axes.length] =
        new_axis(self, FSC_TE_AXIS_SPATIAL, name, NULL, shape.items[axes.length]);
  }
  return axes;
}

static void check_body(TeEvaluator *self, const TeCall *call, FscTeExprs body) {
  g_autoptr(GPtrArray) parts = fsc_te_expr_parts(body);
  te_spend(self, call->where, parts->len);
  for (guint i = 0; i < parts->len; i++) {
    FscTeExprs operands = ((const FscTeExpr *)parts->pdata[i])->operands;
    for (guint32 k = 0; k < operands.length; k++)
      if (operands.items[k]->kind == FSC_TE_REDUCE)
        te_check(self, call, "TVM allows a reduction only as the whole body of a compute");
  }
  if (body.length == 0)
    te_check(self, call, "the function of this compute returns nothing");
}

static TeValue call_compute(TeEvaluator *self, const TeCall *call) {
  FscTeExprs shape = to_shape(self, te_argument(call, 0, "shape"));
  TeValue function = te_argument(call, 1, "fcompute");
  FscTeOp op = {FSC_TE_COMPUTE,
                .name = te_to_string(self, te_argument(call, 2, "name"), "compute")};
  if (function.kind != TE_FUNCTION)
    te_refuse(self, function, "a lambda");
  if (te_failed(self))
    return TE_NOTHING;

  op.axes = make_axes(self, call, function.function, shape);
  g_autoptr(GArray) indices = g_array_new(FALSE, FALSE, sizeof(TeValue));
  g_autoptr(GArray) keywords = g_array_new(FALSE, FALSE, sizeof(TeKeyword));
  for (guint32 i = 0; i < op.axes.length; i++) {
    TeValue index = te_expr_value(op.axes.items[i]->variable);
    g_array_append_val(indices, index);
  }
  TeCall inner = {function.where, .positional = indices, .keywords = keywords};
  op.body = te_to_exprs(self, te_call_function(self, function.function, &inner));
  if (!te_failed(self))
    check_body(self, call, op.body);
  return add_op(self, call, op, NULL, 0);
}

static TeValue call_scan(TeEvaluator *self, const TeCall *call) {
  FscTeOp op = {FSC_TE_SCAN, .name = te_to_string(self, te_argument(call, 4, "name"), "scan")};
  op.inits = te_to_tensors(self, te_argument(call, 0, "init"));
  op.updates = te_to_tensors(self, te_argument(call, 1, "update"));
  op.states = te_to_tensors(self, te_argument(call, 2, "state_placeholder"));
  op.inputs = te_to_tensors(self, te_argument(call, 3, "inputs"));
  if (!te_failed(self))
    te_check(self, call, fsc_te_scan_fault(self->program, &op));
  if (te_failed(self))
    return TE_NOTHING;
  op.axes = FSC_TE_NEW_LIST(FscTeAxes, self->program, 1);
  op.axes.items[0] =
      new_axis(self, FSC_TE_AXIS_ORDERED, fsc_arena_printf(self->arena, "%s.idx", op.name),
               op.inits.items[0]->shape.items[0], op.updates.items[0]->shape.items[0]);
  return add_op(self, call, op, NULL, 0);
}

/* What its function builds has no bearing on the graph. */
static TeValue call_extern(TeEvaluator *self, const TeCall *call) {
  FscTeOp op = {FSC_TE_EXTERN, .name = te_to_string(self, te_argument(call, 3, "name"), "extern")};
  op.reads = te_to_tensors(self, te_argument(call, 1, "inputs"));
  TeValue shapes = te_argument(call, 0, "shape");
  TeValue dtypes = te_argument(call, 4, "dtype");
  gboolean has_several =
      shapes.kind == TE_LIST && shapes.n_items && shapes.items[0].kind == TE_LIST;
  guint32 n_types = has_several ? shapes.n_items : 1;
  const char *inferred = op.reads.length && op.reads.items[0] ? op.reads.items[0]->dtype : NULL;
  FscTeType *types = FSC_NEW(self->arena, FscTeType, n_types);
  for (guint32 i = 0; i < n_types; i++) {
    TeValue dtype = dtypes.kind == TE_LIST && i < dtypes.n_items ? dtypes.items[i] : dtypes;
    types[i].dtype = te_to_string(self, dtype, inferred);
    types[i].shape = to_shape(self, has_several ? shapes.items[i] : shapes);
  }
  return add_op(self, call, op, types, n_types);
}

static TeValue call_create_prim_func(TeEvaluator *self, const TeCall *call) {
  TeValue given = te_argument(call, 0, "ops");
  for (guint32 i = 0; given.kind == TE_LIST && !self->n_schedules && i < given.n_items; i++) {
    if (given.items[i].kind == TE_UNKNOWN)
      te_refuse(self, given.items[i], "a tensor");
    if (given.items[i].kind == TE_TENSOR)
      g_ptr_array_add(self->program->roots, (gpointer)given.items[i].tensor->op);
  }
  return (TeValue){TE_UNKNOWN, .text = "te.create_prim_func"};
}

static TeValue call_var(TeEvaluator *self, const TeCall *call) {
  const char *fallback = g_str_equal(call->name, "size_var") ? "size" : "tindex";
  const char *name = te_to_string(self, te_argument(call, 0, "name"), fallback);
  const char *dtype = te_to_string(self, te_argument(call, 1, "dtype"), "int32");
  return te_expr_value(fsc_te_variable(self->program, name, dtype));
}

static TeValue call_reduce_axis(TeEvaluator *self, const TeCall *call) {
  FscTeExprs range = te_to_exprs(self, te_argument(call, 0, "dom"));
  const char *name = te_to_string(self, te_argument(call, 1, "name"), "rv");
  if (range.length != 2)
    te_check(self, call, "a reduce axis needs a start and an end");
  if (te_failed(self))
    return TE_NOTHING;
  return (TeValue){
      TE_AXIS, .axis = new_axis(self, FSC_TE_AXIS_REDUCE, name, range.items[0], range.items[1])};
}

static TeValue call_thread_axis(TeEvaluator *self, const TeCall *call) {
  TeValue first = te_argument(call, 0, "dom");
  const char *tag =
      te_to_string(self, first.kind == TE_STRING ? first : te_argument(call, 1, "tag"), NULL);
  const char *name = te_to_string(self, te_argument(call, 2, "name"), tag);
  FscTeAxis axis = {FSC_TE_AXIS_THREAD, .variable = fsc_te_variable(self->program, name, "int32")};
  return (TeValue){TE_AXIS, .axis = fsc_te_axis_new(self->program, axis)};
}

static TeValue cast(TeEvaluator *self, TeValue value, TeValue dtype) {
  const FscTeExpr *expr = te_to_expr(self, value);
  const char *name = te_to_string(self, dtype, expr ? expr->dtype : NULL);
  return te_failed(self) ? TE_NOTHING : te_expr_value(fsc_te_cast(self->program, expr, name));
}

static TeValue call_const(TeEvaluator *self, const TeCall *call) {
  return cast(self, te_argument(call, 0, "value"), te_argument(call, 1, "dtype"));
}

static TeValue call_immediate(TeEvaluator *self, const TeCall *call) {
  return cast(self, te_argument(call, 1, "value"), te_argument(call, 0, "dtype"));
}

/* The constructor keeps a cast that changes nothing, where astype leaves it out. */
static TeValue call_cast_node(TeEvaluator *self, const TeCall *call) {
  const char *dtype = te_to_string(self, te_argument(call, 0, "dtype"), NULL);
  const FscTeExpr *value = te_to_expr(self, te_argument(call, 1, "value"));
  return te_expr_value(fsc_te_apply(self->program, dtype, dtype, (FscTeExprs){1, &value}));
}

/* min_value("float32") and the like, and call_pure_extern("float32", "expf", x). */
static TeValue call_typed(TeEvaluator *self, const TeCall *call) {
  const char *dtype = te_to_string(self, te_argument(call, 0, "dtype"), NULL);
  TeValue rest = te_arguments(call);
  guint32 n_skipped = MIN(rest.n_items, 2);
  rest.items = n_skipped ? rest.items + n_skipped : NULL;
  rest.n_items -= n_skipped;
  return te_expr_value(fsc_te_apply(self->program, call->name, dtype, te_to_exprs(self, rest)));
}

static FscTeExprs operands_of(TeEvaluator *self, const TeCall *call) {
  FscTeExprs operands = te_to_exprs(self, te_arguments(call));
  if (operands.length == 0 || call->keywords->len > 0)
    te_check(self, call, "the operands of this function are read only by position");
  return operands;
}

static TeValue call_math(TeEvaluator *self, const TeCall *call) {
  FscTeExprs operands = operands_of(self, call);
  if (te_failed(self))
    return TE_NOTHING;
  const char *dtype = g_str_has_prefix(call->name, "is") || g_str_equal(call->name, "Not")
                          ? "bool"
                          : operands.items[operands.length - 1]->dtype;
  return te_expr_value(fsc_te_apply(self->program, call->name, dtype, operands));
}

/* Rounding leaves an integer as it is, so that it may still be a bare index. */
static TeValue call_rounding(TeEvaluator *self, const TeCall *call) {
  TeValue result = call_math(self, call);
  return result.expr && !fsc_te_is_real(result.expr->dtype)
             ? te_expr_value(result.expr->operands.items[0])
             : result;
}

/* `call->name` is the operator. */
static TeValue call_operator(TeEvaluator *self, const TeCall *call) {
  FscTeExprs operands = operands_of(self, call);
  TeValue result = te_failed(self) ? TE_NOTHING : te_expr_value(operands.items[0]);
  for (guint32 i = 1; i < operands.length && !te_failed(self); i++)
    result = te_operate(self, call->where, call->name, result, te_expr_value(operands.items[i]));
  return result;
}

static TeValue call_if_then_else(TeEvaluator *self, const TeCall *call) {
  const FscTeExpr *condition = te_to_expr(self, te_argument(call, 0, "cond"));
  const FscTeExpr *a = te_to_expr(self, te_argument(call, 1, "t"));
  const FscTeExpr *b = te_to_expr(self, te_argument(call, 2, "f"));
  return te_failed(self) ? TE_NOTHING
                         : te_expr_value(fsc_te_if_then_else(self->program, condition, a, b));
}

TeValue te_call_reducer(TeEvaluator *self, const TeCall *call) {
  FscTeExprs sources = te_to_exprs(self, te_argument(call, 0, "expr"));
  FscTeAxes axes = te_to_axes(self, te_argument(call, 1, "axis"));
  FscTeExprs lists[] = {sources, te_to_exprs(self, te_argument(call, 3, "init")),
                        te_to_exprs(self, te_argument(call, 2, "where"))};
  if (sources.length == 0)
    te_check(self, call, "a reduction needs something to reduce");
  for (guint32 i = 0; i < axes.length && !te_failed(self); i++)
    if (axes.items[i]->kind != FSC_TE_AXIS_REDUCE)
      te_check(self, call, "a reduction can only be over axes from te.reduce_axis");
  if (te_failed(self))
    return TE_NOTHING;

  g_autoptr(GPtrArray) parts = g_ptr_array_new();
  for (gsize k = 0; k < G_N_ELEMENTS(lists); k++)
    for (guint32 i = 0; i < lists[k].length; i++)
      g_ptr_array_add(parts, (gpointer)lists[k].items[i]);
  TeValue *items = NULL;
  TeValue results = te_new_list(self, sources.length, &items);
  for (guint32 i = 0; i < sources.length && te_spend(self, call->where, parts->len); i++)
    items[i] = te_expr_value(fsc_te_reduce(self->program, sources.items[i]->dtype, axes,
                                           (FscTeExprs){parts->len, (gpointer)parts->pdata}));
  return sources.length == 1 ? items[0] : results;
}

/* te.max(a, k) reduces over an axis, and te.max(a, b) takes the greater. */
static TeValue call_reduce_or_combine(TeEvaluator *self, const TeCall *call) {
  TeValueKind second = te_argument(call, 1, "axis").kind;
  return second == TE_AXIS || second == TE_LIST ? te_call_reducer(self, call)
                                                : call_operator(self, call);
}

static TeValue call_comm_reducer(TeEvaluator *self G_GNUC_UNUSED,
                                 const TeCall *call G_GNUC_UNUSED) {
  return (TeValue){.kind = TE_REDUCER};
}

static TeValue call_list(TeEvaluator *self, const TeCall *call) {
  TeValue list = te_argument(call, 0, NULL);
  return list.kind == TE_LIST || list.kind == TE_UNKNOWN ? list : te_refuse(self, list, "a list");
}

static TeValue call_len(TeEvaluator *self, const TeCall *call) {
  TeValue list = call_list(self, call);
  if (list.kind != TE_LIST)
    return list;
  return te_integer_value(self, list.n_items);
}

typedef struct {
  const char *names; /* each between spaces */
  TeValue (*call)(TeEvaluator *self, const TeCall *call);
  const char *word; /* what the function is told that it is called */
} Function;

static const Function python_functions[] = {
    {" list tuple ", call_list, NULL},
    {" len ", call_len, NULL},
    {0},
};

static const Function tvm_functions[] = {
    {" compute ", call_compute, NULL},
    {" placeholder ", call_placeholder, NULL},
    {" scan ", call_scan, NULL},
    {" extern ", call_extern, NULL},
    {" create_schedule ", te_create_schedule, NULL},
    {" create_prim_func ", call_create_prim_func, NULL},
    {" var size_var Var SizeVar ", call_var, NULL},
    {" reduce_axis ", call_reduce_axis, NULL},
    {" thread_axis ", call_thread_axis, NULL},
    {" const convert cast ", call_const, NULL},
    {" IntImm FloatImm ", call_immediate, NULL},
    {" Cast ", call_cast_node, NULL},
    {" if_then_else ", call_if_then_else, NULL},
    {" comm_reducer ", call_comm_reducer, NULL},
    {" sum ", call_reduce_or_combine, "+"},
    {" min max ", call_reduce_or_combine, NULL},
    {" add ", call_operator, "+"},
    {" subtract ", call_operator, "-"},
    {" multiply ", call_operator, "*"},
    {" div truncdiv ", call_operator, "truncdiv"},
    {" truncmod ", call_operator, NULL},
    {" floordiv indexdiv ", call_operator, "//"},
    {" floormod indexmod ", call_operator, "%"},
    {" all ", call_operator, "and"},
    {" any ", call_operator, "or"},
    {" floor ceil round nearbyint trunc ", call_rounding, NULL},
    {" min_value max_value infinity call_extern call_pure_extern call_intrin ", call_typed, NULL},
    {" exp exp2 exp10 erf tanh sigmoid log log2 log10 log1p tan cos sin sinh cosh asin asinh acos"
     " acosh atan atanh atan2 sqrt rsqrt abs power pow popcount fmod isnan isfinite isinf likely"
     " Select Not Min Max ",
     call_math, NULL},
    {0},
};

static const Function *functions_of(FscSlice module) {
  static const char *const modules[] = {"tvm.te.",      "tvm.tir.",         "tvm.tirx.",
                                        "tvm.runtime.", "tvm.tir.generic.", "tvm.tir.expr.",
                                        "tvm.tir.op.",  "tvm.te.schedule.", NULL};
  return module.length == 0                  ? python_functions
         : fsc_slice_is_any(module, modules) ? tvm_functions
                                             : NULL;
}

gboolean te_call_api(TeEvaluator *self, const char *path, TeCall *call, TeValue *result) {
  const char *name = fsc_py_last_name(path);
  g_autofree char *word = g_strconcat(" ", name, " ", NULL);
  for (const Function *row = functions_of(fsc_slice_between(path, name)); row && row->names;
       row++) {
    if (strstr(row->names, word)) {
      call->name = row->word ? row->word : name;
      *result = row->call(self, call);
      return TRUE;
    }
  }
  return FALSE;
}
