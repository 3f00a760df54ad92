/* Walks the functions as LegalizeOps does, and gives each call its kernel.
 *
 * TVM adds a kernel only if it has no structurally equal one, and numbers the names as it goes.
 * Here two calls share a kernel if their operators, types and attributes are equal up to the
 * names of shape variables. */

#include "analysis/predict/prediction.h"

#include "analysis/predict/fold.h"
#include "analysis/predict/precedents.h"
#include "analysis/predict/retype.h"
#include "ir/builder.h"
#include "ir/fingerprint.h"
#include "ir/infer.h"
#include "ir/visit.h"

typedef struct {
  FscPrediction *result;
  FscStore *store;
  FscArena *scratch;
  FscFingerprinter *fingerprinter;
  GHashTable *kernels;    /* fingerprint -> kernel */
  GHashTable *precedents; /* calls that got a kernel and nothing else */
  FscNameSupply *names;
  FscRetyper *retyper;
  GArray *traits;      /* FscExpr: what tells the kernel at hand from others */
  gboolean is_fusable; /* the function at hand */
} Predictor;

static void add_type(Predictor *self, const FscType *type) {
  FscExpr trait = {.kind = FSC_EXPR_TYPE, .type = type};
  g_array_append_val(self->traits, trait);
}

static void add_term(Predictor *self, const FscTerm *term) {
  FscExpr trait = {.kind = FSC_EXPR_TERM, .term = term};
  g_array_append_val(self->traits, trait);
}

static void add_word(Predictor *self, const char *word) {
  FscExpr trait = {.kind = FSC_EXPR_GLOBAL, .name = fsc_intern_string(self->store, word)};
  g_array_append_val(self->traits, trait);
}

/* Axis -1 is the last axis, and no axis at all may be every axis. */
static void add_attribute(Predictor *self, const FscCall *call, guint position,
                          const FscType *result) {
  FscSlice name = fsc_parameter_name(call, position);
  const FscTerm *term = fsc_term_argument_at(call, position);
  const FscType *operand = fsc_tensor_at(call, 0);
  int rank = MAX(operand ? operand->rank : 0, result ? result->rank : 0);
  gboolean is_list = term && term->kind == FSC_TERM_LIST;
  gboolean has_axes = fsc_slice_is(name, "axis") || fsc_slice_is(name, "axes");
  if (g_str_has_suffix(call->expr->name, "permute_dims") && !term)
    for (int axis = rank; axis-- > 0;)
      add_term(self, fsc_term_integer(self->store, axis));
  else if (!term && has_axes && fsc_parameter_name(call, position + 1).length > 0)
    for (int axis = 0; axis < rank; axis++)
      add_term(self, fsc_term_integer(self->store, axis));
  else
    for (guint32 i = 0; i < (is_list ? term->n_items : 1); i++) {
      const FscTerm *item = is_list ? term->items[i] : term;
      int axis = has_axes ? fsc_axis_of(item, rank) : -1;
      add_term(self, axis < 0 ? item : fsc_term_integer(self->store, axis));
    }
}

static void add_argument(Predictor *self, const FscCall *call, guint position,
                         FscLegalizationFlags flags, const FscType *result) {
  const FscExpr *argument = fsc_argument_at(call, position);
  const FscType *type = argument ? fsc_infer_type(call->module, argument) : NULL;
  const FscConstant *constant =
      argument && argument->kind == FSC_EXPR_CONSTANT ? argument->constant : NULL;
  if (constant && (type ? (flags & FSC_HOLDS_SCALAR) && type->rank == 0 : flags & FSC_READS_TABLE))
    add_word(self, constant->content);
  else if (constant || (argument && !fsc_term_argument_at(call, position)))
    add_type(self, type);
  else if (!(flags & FSC_TYPES_SUFFICE))
    add_attribute(self, call, position, result);
}

static FscSlice fingerprint_kernel(Predictor *self, const FscCall *call,
                                   FscLegalization legalization, const FscType *result) {
  g_array_set_size(self->traits, 0);
  /* A plain copy is the same kernel, whichever operator comes down to it. */
  gboolean copies = legalization.form == FSC_FORM_NOTHING_MOVES;
  add_word(self, copies ? "" : legalization.kernel);
  const FscType *source = fsc_tensor_at(call, 0);
  /* A slice of a weight of unknown type is taken to leave some of it out. */
  gboolean may_differ =
      source ? source->rank != 0 : fsc_expr_is_operator(call->expr, "strided_slice");
  if (copies)
    add_type(self, may_differ ? source : result);
  for (guint i = 0; !copies && fsc_parameter_name(call, i).length > 0; i++)
    add_argument(self, call, i, legalization.flags, result);
  add_type(self, result);
  g_autofree const FscExpr **items = g_new(const FscExpr *, self->traits->len);
  for (guint i = 0; i < self->traits->len; i++)
    items[i] = &g_array_index(self->traits, FscExpr, i);
  FscExpr traits = {.kind = FSC_EXPR_TUPLE, .items = items, .n_items = self->traits->len};
  return fsc_fingerprint(self->fingerprinter,
                         &(FscFunction){.kind = FSC_FUNCTION_GRAPH, .body.result = &traits});
}

static FscPredictedKernel *find_kernel(Predictor *self, const FscCall *call,
                                       FscLegalization legalization, const FscValue *binding,
                                       const FscType *result) {
  FscSlice fingerprint = fingerprint_kernel(self, call, legalization, result);
  FscPredictedKernel *kernel = g_hash_table_lookup(self->kernels, &fingerprint);
  if (kernel)
    return kernel;
  const FscFormFacts *facts = fsc_form_facts(legalization.form);
  kernel = g_new(FscPredictedKernel, 1);
  *kernel = (FscPredictedKernel){.kind = facts->kind,
                                 .other_kind = facts->other_kind,
                                 .reason = facts->reason,
                                 .reason_code = facts->code,
                                 .first_call = binding};
  do
    kernel->name = fsc_fresh_name(self->store, self->names, legalization.kernel);
  while (fsc_module_find(call->module, kernel->name));
  fsc_slice_table_put(self->kernels, self->scratch, fingerprint, kernel);
  g_ptr_array_add(self->result->kernels, kernel);
  return kernel;
}

/* TVM takes the fields of a tuple even if they are local to an earlier block, and so makes an
 * ill-formed module. Here such a tuple is read whole. */
static gboolean is_in_scope(const FscExpr *expr, const FscBlock *block) {
  for (guint32 i = 0; i < expr->n_items; i++)
    if (!is_in_scope(expr->items[i], block))
      return FALSE;
  return expr->kind != FSC_EXPR_VALUE || !expr->value->is_local ||
         expr->value->id >= block->bindings[0]->id;
}

static gboolean follow_precedent(Predictor *self, const FscValue *met) {
  const FscValue *precedent = g_hash_table_lookup(self->precedents, met);
  if (!precedent)
    return FALSE;
  FscForecast *values = self->result->values;
  values[met->id] = values[precedent->id];
  ((FscPredictedKernel *)values[met->id].kernel)->n_calls++;
  self->result->n_legalized += self->is_fusable;
  return TRUE;
}

static void predict_binding(const FscValue *binding, const FscBlock *block, gpointer data) {
  Predictor *self = data;
  const FscModule *module = self->result->module;
  FscForecast *forecast = &self->result->values[binding->id];
  const FscValue *met = fsc_retype(self->retyper, binding);
  FscCall written;
  FscCall call;
  if (met->expr->kind != FSC_EXPR_OPERATOR || follow_precedent(self, met) ||
      !fsc_call_init(&written, module, binding->expr) || !fsc_call_init(&call, module, met->expr))
    return;
  FscLegalization legalization = fsc_legalize(&call, met->type);
  fsc_retype_legalized(self->retyper, binding, met, legalization);
  forecast->reason = fsc_form_facts(legalization.form)->reason;
  self->result->n_legalized += self->is_fusable && legalization.form < FSC_FORM_UNKNOWN_SHAPE;
  for (const FscHelperKernel *helper = legalization.helpers; helper && helper->kernel; helper++)
    find_kernel(self, &call, (FscLegalization){.form = helper->form, .kernel = helper->kernel},
                binding, met->type)
        ->n_calls++;
  if (legalization.form == FSC_FORM_CONSTANT)
    forecast->fate = FSC_FATE_FOLDED;
  if (legalization.form == FSC_FORM_OPERAND)
    forecast->expr = fsc_argument_at(&written, 0);
  if (legalization.form >= FSC_FORM_CONSTANT)
    return;
  const FscExpr *reduced = fsc_kernel_operands(&written, legalization.form, binding->type);
  if (reduced && is_in_scope(reduced, block)) {
    forecast->expr = reduced;
    fsc_call_init(&call, module, reduced);
  }
  FscPredictedKernel *kernel = find_kernel(self, &call, legalization, binding, met->type);
  kernel->n_calls++;
  forecast->fate = FSC_FATE_KERNEL;
  forecast->kernel = kernel;
  if (met == binding && !reduced && !legalization.helpers &&
      !(legalization.flags & (FSC_NAMES_DIMS | FSC_SWAPS_AXES)))
    g_hash_table_add(self->precedents, (gpointer)binding);
}

static void count_binding(const FscValue *binding, const FscBlock *block G_GNUC_UNUSED,
                          gpointer data) {
  FscPrediction *prediction = data;
  FscFate fate = prediction->values[binding->id].fate;
  prediction->n_folded += fate == FSC_FATE_FOLDED && fsc_expr_is_call(binding->expr);
  prediction->n_unused += fate == FSC_FATE_UNUSED && fsc_expr_is_call(binding->expr);
}

typedef struct {
  const FscModule *module;
  gboolean is_changed;
} Probe;

static void probe_binding(const FscValue *binding, const FscBlock *block G_GNUC_UNUSED,
                          gpointer data) {
  Probe *probe = data;
  FscCall call;
  if (!probe->is_changed && fsc_call_init(&call, probe->module, binding->expr))
    probe->is_changed = fsc_legalize(&call, binding->type).form < FSC_FORM_UNKNOWN_SHAPE;
}

static void deduce_weights(const FscValue *binding, const FscBlock *block G_GNUC_UNUSED,
                           gpointer module) {
  FscCall call;
  if (fsc_call_init(&call, module, binding->expr))
    fsc_deduce_constant_types(&call, binding->type);
}

/* In TVM's order. RunCodegen takes a backend's functions away before LegalizeOps can see them. */
static GPtrArray *legalized_functions(const FscModule *module) {
  g_autoptr(GPtrArray) sorted = fsc_module_sorted(module);
  GPtrArray *functions = g_ptr_array_new();
  for (guint i = 0; i < sorted->len; i++) {
    const FscFunction *function = sorted->pdata[i];
    if (function->kind == FSC_FUNCTION_GRAPH && !fsc_attribute(function->attributes, "Codegen"))
      g_ptr_array_add(functions, (gpointer)function);
  }
  return functions;
}

static void predict_kernels(FscPrediction *prediction, const GPtrArray *functions) {
  g_autoptr(FscArena) scratch = fsc_arena_new();
  g_autoptr(FscFingerprinter) fingerprinter = fsc_fingerprinter_new();
  g_autoptr(GHashTable) kernels = fsc_slice_table_new();
  g_autoptr(GHashTable) precedents = fsc_precedents_new();
  g_autoptr(FscNameSupply) names = fsc_name_supply_new();
  g_autoptr(GArray) traits = g_array_new(FALSE, FALSE, sizeof(FscExpr));
  g_auto(FscRetyper) retyper = fsc_retyper_new(prediction->module);
  Predictor self = {.result = prediction,
                    .store = prediction->module->store,
                    .scratch = scratch,
                    .fingerprinter = fingerprinter,
                    .kernels = kernels,
                    .precedents = precedents,
                    .names = names,
                    .retyper = &retyper,
                    .traits = traits};
  for (guint i = 0; i < functions->len; i++) {
    const FscFunction *function = functions->pdata[i];
    self.is_fusable = fsc_function_is_fusable(function);
    fsc_body_visit(&function->body, predict_binding, &self);
  }
}

FscPrediction *fsc_predict(const FscModule *module, gboolean folds_constants) {
  Probe probe = {module, FALSE};
  fsc_visit_fusable(module, probe_binding, &probe);
  if (!probe.is_changed)
    return NULL;
  FscPrediction *prediction = g_new(FscPrediction, 1);
  *prediction = (FscPrediction){
      .module = module,
      .folds_constants = folds_constants,
      .n_values = module->store->n_values,
      .values = g_new0(FscForecast, module->store->n_values),
      .kernels = g_ptr_array_new_with_free_func(g_free),
  };
  g_autoptr(GPtrArray) functions = legalized_functions(module);
  for (guint i = 0; i < functions->len; i++)
    fsc_body_visit(&((const FscFunction *)functions->pdata[i])->body, deduce_weights,
                   (gpointer)module);
  predict_kernels(prediction, functions);
  if (folds_constants)
    fsc_fold_constants(prediction);
  fsc_visit_fusable(module, count_binding, prediction);
  return prediction;
}

void fsc_prediction_free(FscPrediction *prediction) {
  g_free(prediction->values);
  g_ptr_array_unref(prediction->kernels);
  g_free(prediction);
}
