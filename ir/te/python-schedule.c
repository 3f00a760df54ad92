/* The methods of a schedule and of its stages, in TE Python. */

#include "ir/te/evaluator.h"

TeValue te_create_schedule(TeEvaluator *self, const TeCall *call) {
  FscTeProgram *program = self->program;
  g_autoptr(GPtrArray) roots = te_to_ops(self, te_argument(call, 0, "ops"));
  if (te_failed(self))
    return TE_NOTHING;
  if (program->schedule) {
    fsc_te_undo_caches(program->schedule);
    fsc_te_schedule_free(program->schedule);
    program->remark = "the program makes several schedules, and this is the last";
  }
  g_ptr_array_set_size(program->roots, 0);
  g_ptr_array_extend(program->roots, roots, NULL, NULL);
  program->schedule = fsc_te_schedule_new(program);
  te_check(self, call, fsc_te_create_stages(program->schedule));
  te_spend(self, call->where, program->schedule->stages->len);
  return (TeValue){TE_SCHEDULE, .generation = ++self->n_schedules};
}

static gboolean is_latest(TeEvaluator *self, TeValue value) {
  if (value.generation != self->n_schedules)
    fsc_py_fail(self->parser, value.where,
                "this is from an earlier schedule, and only the latest can be changed");
  return !te_failed(self);
}

static TeValue stage_value(const TeEvaluator *self, FscTeStage *stage) {
  return (TeValue){stage ? TE_STAGE : TE_NONE, .generation = self->n_schedules, .stage = stage};
}

TeValue te_find_stage(TeEvaluator *self, TeValue schedule, TeValue key) {
  const FscTeOp *op = te_to_op(self, key);
  if (!is_latest(self, schedule))
    return TE_NOTHING;
  FscTeStage *stage = fsc_te_find_stage(self->program->schedule, op);
  if (!stage)
    fsc_py_fail(self->parser, key.where, "'%s' is not in the schedule: no output reads it",
                op->name);
  return stage_value(self, stage);
}

FscTeStage *te_to_stage(TeEvaluator *self, TeValue value) {
  if (value.kind != TE_STAGE)
    return te_refuse(self, value, "a stage, such as s[C]").stage;
  return is_latest(self, value) ? value.stage : NULL;
}

/* One call of a method. It reads its arguments, and does its work only if all were read. */
typedef struct {
  TeEvaluator *self;
  const TeCall *call;
  FscTeSchedule *schedule;
  FscTeStage *stage;
  TeValue result;
} Method;

#define UNLESS_FAILED(method, work) (te_failed((method)->self) ? NULL : (work))

static const FscTeAxis *axis_argument(Method *method, int position, const char *keyword) {
  return te_to_axis(method->self, te_argument(method->call, position, keyword));
}

static const char *split(Method *method) {
  const FscTeAxis *axis = axis_argument(method, 0, "parent");
  const FscTeAxis *parts[2] = {0};
  if ((te_argument(method->call, 1, "factor").kind == TE_NONE) ==
      (te_argument(method->call, 2, "nparts").kind == TE_NONE))
    return "split takes one of factor and nparts";
  const char *fault =
      UNLESS_FAILED(method, fsc_te_split(method->schedule, method->stage, axis, parts));
  method->result = te_list_of(method->self, TE_AXIS, parts, 2);
  return fault;
}

static const char *tile(Method *method) {
  const FscTeAxis *x = axis_argument(method, 0, "x_parent");
  const FscTeAxis *y = axis_argument(method, 1, "y_parent");
  const FscTeAxis *xs[2] = {0}, *ys[2] = {0};
  const char *fault = NULL;
  if (te_failed(method->self) || (fault = fsc_te_split(method->schedule, method->stage, x, xs)) ||
      (fault = fsc_te_split(method->schedule, method->stage, y, ys)))
    return fault;
  const FscTeAxis *order[] = {xs[0], ys[0], xs[1], ys[1]};
  method->result = te_list_of(method->self, TE_AXIS, order, 4);
  return fsc_te_reorder(method->schedule, method->stage, (FscTeAxes){4, order});
}

static const char *fuse(Method *method) {
  FscTeAxes axes = te_to_axes(method->self, te_arguments(method->call));
  method->result.kind = TE_AXIS;
  return UNLESS_FAILED(method,
                       fsc_te_fuse(method->schedule, method->stage, axes, &method->result.axis));
}

static const char *reorder(Method *method) {
  FscTeAxes axes = te_to_axes(method->self, te_arguments(method->call));
  return UNLESS_FAILED(method, fsc_te_reorder(method->schedule, method->stage, axes));
}

static const char *compute_at(Method *method) {
  const FscTeStage *parent = te_to_stage(method->self, te_argument(method->call, 0, "parent"));
  const FscTeAxis *axis = axis_argument(method, 1, "scope");
  method->stage->attach_where = method->call->where;
  return UNLESS_FAILED(method, fsc_te_compute_at(method->schedule, method->stage, parent, axis));
}

static const char *compute_inline(Method *method) {
  method->stage->attach_kind = FSC_TE_INLINED;
  return NULL;
}

static const char *compute_root(Method *method) {
  method->stage->attach_kind = FSC_TE_WITH_GROUP;
  return NULL;
}

static const char *annotate(Method *method) {
  const FscTeAxis *axis = axis_argument(method, 0, "var");
  return UNLESS_FAILED(method,
                       fsc_te_annotate(method->schedule, method->stage, axis, method->call->name));
}

static const char *bind(Method *method) {
  const FscTeAxis *axis = axis_argument(method, 0, "ivar");
  const FscTeAxis *thread = axis_argument(method, 1, "thread_ivar");
  return UNLESS_FAILED(
      method, fsc_te_annotate(method->schedule, method->stage, axis, thread->variable->word));
}

static const char *env_threads(Method *method) {
  FscTeAxes threads = te_to_axes(method->self, te_argument(method->call, 0, "threads"));
  if (!method->stage->op || method->stage->op->kind != FSC_TE_SCAN)
    return "only a scan has env_threads";
  fsc_te_insert_loops(method->stage, 0, threads);
  return NULL;
}

static const char *change_nothing(Method *method G_GNUC_UNUSED) {
  return NULL;
}

static const char *create_group(Method *method) {
  FscTeTensors outputs = te_to_tensors(method->self, te_argument(method->call, 0, "outputs"));
  FscTeTensors inputs = te_to_tensors(method->self, te_argument(method->call, 1, "inputs"));
  TeValue flag = te_argument(method->call, 2, "include_inputs");
  if (flag.kind != TE_NONE && flag.kind != TE_NUMBER)
    te_refuse(method->self, flag, "True or False");
  gboolean includes = flag.kind == TE_NUMBER && flag.expr->integer != 0;
  FscTeStage *group = NULL;
  const char *fault = UNLESS_FAILED(
      method, fsc_te_create_group(method->schedule, outputs, inputs, includes, &group));
  method->result = stage_value(method->self, group);
  return fault;
}

static const char *cache_read(Method *method) {
  const FscTeTensor *tensor = te_to_tensor(method->self, te_argument(method->call, 0, "tensor"));
  const char *scope = te_to_string(method->self, te_argument(method->call, 1, "scope"), NULL);
  g_autoptr(GPtrArray) readers = te_to_ops(method->self, te_argument(method->call, 2, "readers"));
  method->result.kind = TE_TENSOR;
  return UNLESS_FAILED(
      method, fsc_te_cache_read(method->schedule, tensor, scope, readers, &method->result.tensor));
}

static const char *cache_write(Method *method) {
  const FscTeTensor *tensor = te_to_tensor(method->self, te_argument(method->call, 0, "tensor"));
  const char *scope = te_to_string(method->self, te_argument(method->call, 1, "scope"), NULL);
  method->result.kind = TE_TENSOR;
  return UNLESS_FAILED(method,
                       fsc_te_cache_write(method->schedule, tensor, scope, &method->result.tensor));
}

static const struct {
  TeValueKind receiver;
  const char *name;
  const char *(*run)(Method *method);
} methods[] = {
    {TE_STAGE, "split", split},
    {TE_STAGE, "tile", tile},
    {TE_STAGE, "fuse", fuse},
    {TE_STAGE, "reorder", reorder},
    {TE_STAGE, "compute_at", compute_at},
    {TE_STAGE, "compute_inline", compute_inline},
    {TE_STAGE, "compute_root", compute_root},
    {TE_STAGE, "parallel", annotate},
    {TE_STAGE, "vectorize", annotate},
    {TE_STAGE, "unroll", annotate},
    {TE_STAGE, "tensorize", annotate},
    {TE_STAGE, "bind", bind},
    {TE_STAGE, "env_threads", env_threads},
    {TE_STAGE, "pragma", change_nothing},
    {TE_STAGE, "prefetch", change_nothing},
    {TE_STAGE, "set_scope", change_nothing},
    {TE_STAGE, "set_store_predicate", change_nothing},
    {TE_STAGE, "storage_align", change_nothing},
    {TE_STAGE, "double_buffer", change_nothing},
    {TE_STAGE, "rolling_buffer", change_nothing},
    {TE_SCHEDULE, "create_group", create_group},
    {TE_SCHEDULE, "cache_read", cache_read},
    {TE_SCHEDULE, "cache_write", cache_write},
};

TeValue te_call_primitive(TeEvaluator *self, const TeCall *call) {
  if (!is_latest(self, call->receiver))
    return TE_NOTHING;
  Method method = {self, call, self->program->schedule, call->receiver.stage, TE_NOTHING};
  for (gsize i = 0; i < G_N_ELEMENTS(methods); i++) {
    if (methods[i].receiver == call->receiver.kind && g_str_equal(methods[i].name, call->name)) {
      te_check(self, call, methods[i].run(&method));
      return method.result;
    }
  }
  fsc_py_fail(self->parser, call->where, "'%s' is not read from Python; " FSC_TE_ADVICE,
              call->name);
  return TE_NOTHING;
}
