/* Result types of the operators that move elements about. */

#include "ir/operators/dims.h"
#include "ir/operators/rules.h"

enum {
  MOST_SECTIONS = 4096,
};

static FscDims operand_dims(const FscCall *call) {
  return fsc_dims_of(fsc_tensor_at(call, 0));
}

static const FscType *with_dims(const FscCall *call, const FscDims *dims) {
  return fsc_tensor_like(call->store, fsc_tensor_at(call, 0), dims, NULL);
}

static int axis_argument(const FscCall *call, int rank) {
  return fsc_axis_of(fsc_term_argument(call, "axis"), rank);
}

static FscDims flattened(const FscCall *call, const FscDims *dims) {
  return (FscDims){1, {fsc_dims_product(call->store, dims, 0, dims->rank)}};
}

const FscType *fsc_infer_to_shape(const FscCall *call) {
  return fsc_tensor_of_shape(call, fsc_tensor_at(call, 0), NULL);
}

/* In a list, 0 copies a dimension and -1 takes what is left. */
const FscType *fsc_infer_reshape(const FscCall *call) {
  FscDims old = operand_dims(call);
  FscDims dims = fsc_dims_argument(call, "shape");
  if (!fsc_term_argument(call, "shape"))
    return fsc_infer_to_shape(call);
  int rest = -1;
  for (int i = 0; i < dims.rank; i++) {
    if (fsc_term_is(dims.at[i], 0) && i < old.rank &&
        fsc_argument(call, "shape")->kind != FSC_EXPR_SHAPE)
      dims.at[i] = old.at[i];
    if (fsc_term_is(dims.at[i], -1))
      dims.at[rest = i] = fsc_term_integer(call->store, 1);
  }
  if (rest >= 0)
    dims.at[rest] =
        fsc_dim(call->store, flattened(call, &old).at[0], "//", flattened(call, &dims).at[0]);
  return with_dims(call, &dims);
}

const FscType *fsc_infer_flatten(const FscCall *call) {
  FscDims old = operand_dims(call);
  FscDims dims = flattened(call, &old);
  return with_dims(call, &dims);
}

const FscType *fsc_infer_batch_flatten(const FscCall *call) {
  FscDims old = operand_dims(call);
  return with_dims(call,
                   &(FscDims){2, {old.at[0], fsc_dims_product(call->store, &old, 1, old.rank)}});
}

const FscType *fsc_infer_expand_dims(const FscCall *call) {
  FscDims old = operand_dims(call);
  const FscTerm *list = fsc_list_argument(call, "axis");
  guint64 axes = 0;
  if (!list || list->n_items > FSC_MAX_RANK || old.rank < 0)
    return list ? with_dims(call, &(FscDims){.rank = -1}) : NULL;
  FscDims dims = {.rank = old.rank + (int)list->n_items};
  if (!fsc_axes_argument(call, "axis", dims.rank, &axes))
    return NULL;
  for (int i = 0, next = 0; i < dims.rank; i++)
    dims.at[i] = fsc_has_axis(axes, i) ? fsc_term_integer(call->store, 1) : old.at[next++];
  return with_dims(call, &dims);
}

/* Without axes, a variable may or may not be 1, so not even the rank is known. */
const FscType *fsc_infer_squeeze(const FscCall *call) {
  FscDims old = operand_dims(call);
  FscDims dims = {.rank = MIN(old.rank, 0)};
  gboolean takes_all = !fsc_argument(call, "axis");
  guint64 axes = 0;
  if (old.rank >= 0 && !fsc_axes_argument(call, "axis", old.rank, &axes))
    return NULL;
  for (int i = 0; i < old.rank; i++) {
    gboolean is_number = old.at[i] && !old.at[i]->has_symbols;
    if (takes_all && !is_number)
      dims.rank = -1;
    else if (!fsc_has_axis(axes, i) || (is_number && !fsc_term_is(old.at[i], 1)))
      fsc_dims_append(&dims, old.at[i]);
  }
  return with_dims(call, &dims);
}

const FscType *fsc_infer_permute_dims(const FscCall *call) {
  FscDims old = operand_dims(call);
  FscDims dims = old;
  for (int i = 0; i < old.rank; i++) {
    int source = fsc_permuted_axis(call, old.rank, i);
    if (source < 0)
      return NULL;
    dims.at[i] = old.at[source];
  }
  return with_dims(call, &dims);
}

const FscType *fsc_infer_concat(const FscCall *call) {
  const FscType *tuple = fsc_tensors_at(call, 0);
  FscDims dims = fsc_dims_of(tuple ? tuple->fields[0] : NULL);
  int axis = axis_argument(call, dims.rank);
  if (!tuple || axis < 0)
    return NULL;
  for (guint32 i = 1; i < tuple->n_fields; i++) {
    FscDims other = fsc_dims_of(tuple->fields[i]);
    for (int j = 0; j < dims.rank; j++)
      dims.at[j] = j == axis ? fsc_dim(call->store, dims.at[j], "+", other.at[j])
                   : fsc_dims_are_equal(call->store, dims.at[j], other.at[j]) ? dims.at[j]
                                                                              : NULL;
  }
  return fsc_tensor_like(call->store, tuple->fields[0], &dims, NULL);
}

const FscType *fsc_infer_stack(const FscCall *call) {
  const FscType *tuple = fsc_tensors_at(call, 0);
  FscDims old = fsc_dims_of(tuple ? tuple->fields[0] : NULL);
  int axis = axis_argument(call, old.rank + 1);
  if (!tuple || axis < 0)
    return NULL;
  FscDims dims = fsc_dims_spliced(&old, axis, axis,
                                  &(FscDims){1, {fsc_term_integer(call->store, tuple->n_fields)}});
  return fsc_tensor_like(call->store, tuple->fields[0], &dims, NULL);
}

static const FscTerm *section_length(FscStore *store, const FscTerm *cuts, const FscTerm *whole,
                                     gint64 index) {
  if (cuts->kind == FSC_TERM_INTEGER) {
    gint64 last = cuts->integer - 1;
    const FscTerm *each =
        fsc_dim_with(store, fsc_dim_with(store, whole, "+", last), "//", cuts->integer);
    return index < last ? each : fsc_dim(store, whole, "-", fsc_dim_with(store, each, "*", last));
  }
  const FscTerm *end =
      index < cuts->n_items ? fsc_dim(store, cuts->items[index], "min", whole) : whole;
  if (index == 0)
    return end;
  const FscTerm *start = fsc_dim(store, cuts->items[index - 1], "min", whole);
  return fsc_dim_with(store, fsc_dim(store, end, "-", start), "max", 0);
}

/* One section is a tensor, and no tuple. */
const FscType *fsc_infer_split(const FscCall *call) {
  FscDims dims = operand_dims(call);
  int axis = axis_argument(call, dims.rank);
  const FscTerm *cuts = fsc_term_argument(call, "indices_or_sections");
  if (axis < 0 || !cuts || (cuts->kind != FSC_TERM_INTEGER && cuts->kind != FSC_TERM_LIST))
    return NULL;
  gint64 count = cuts->kind == FSC_TERM_INTEGER ? cuts->integer : (gint64)cuts->n_items + 1;
  if (count < 1 || count > MOST_SECTIONS)
    return NULL;
  const FscTerm *whole = dims.at[axis];
  g_autofree const FscType **fields = g_new(const FscType *, (gsize)count);
  for (gint64 i = 0; i < count; i++) {
    dims.at[axis] = section_length(call->store, cuts, whole, i);
    fields[i] = with_dims(call, &dims);
  }
  return count == 1 ? fields[0] : fsc_type_tuple(call->store, fields, (guint32)count);
}

/* A negative bound counts from the end. One with variables is taken not to be negative. */
static const FscTerm *bound_within(const FscCall *call, const FscTerm *bound, const FscTerm *whole,
                                   gboolean runs_backwards) {
  FscStore *store = call->store;
  if (!bound || !whole || fsc_integer_argument(call, "assume_inbound"))
    return whole ? bound : NULL;
  const FscTerm *highest = fsc_dim_with(store, whole, "-", runs_backwards);
  if (bound->kind == FSC_TERM_INTEGER && bound->integer < 0)
    return fsc_dim_with(store, fsc_dim(store, whole, "+", bound), "max", -runs_backwards);
  if (fsc_term_is(bound, 0) || fsc_term_is(bound, G_MAXINT64))
    return bound->integer == 0 ? bound : highest;
  return fsc_dim(store, bound, "min", highest);
}

const FscType *fsc_infer_strided_slice(const FscCall *call) {
  FscStore *store = call->store;
  FscDims dims = operand_dims(call);
  const FscTerm *axes = fsc_list_argument(call, "axes");
  const FscTerm *strides = fsc_list_argument(call, "strides");
  if (!axes || axes->n_items > FSC_MAX_RANK)
    return NULL;
  for (int i = 0; i < (int)axes->n_items; i++) {
    int axis = fsc_axis_of(axes->items[i], dims.rank);
    gint64 step = 1;
    if (axis < 0 || (strides && !fsc_term_to_integer(fsc_cyclic_item(strides, i), &step)) ||
        step == 0 || step == G_MININT64)
      return NULL;
    const FscTerm *begin = bound_within(call, fsc_cyclic_item(fsc_list_argument(call, "begin"), i),
                                        dims.at[axis], step < 0);
    const FscTerm *end = bound_within(call, fsc_cyclic_item(fsc_list_argument(call, "end"), i),
                                      dims.at[axis], step < 0);
    const FscTerm *span = fsc_dim(store, step < 0 ? begin : end, "-", step < 0 ? end : begin);
    dims.at[axis] =
        fsc_dim_with(store, fsc_dim_with(store, span, "+", ABS(step) - 1), "//", ABS(step));
  }
  return with_dims(call, &dims);
}

const FscType *fsc_infer_take(const FscCall *call) {
  FscDims old = operand_dims(call);
  int axis = fsc_argument(call, "axis") ? axis_argument(call, old.rank) : 0;
  const FscType *indices = fsc_tensor_at(call, 1);
  if (axis < 0 || (!indices && !fsc_term_argument_at(call, 1)))
    return NULL;
  FscDims middle = indices ? fsc_dims_of(indices) : (FscDims){0};
  FscDims dims = fsc_dims_spliced(&old, axis, axis + 1, &middle);
  return with_dims(call, &dims);
}

const FscType *fsc_infer_like_second(const FscCall *call) {
  FscDims dims = fsc_dims_of(fsc_tensor_at(call, 1));
  return fsc_tensor_at(call, 1) ? with_dims(call, &dims) : NULL;
}

const FscType *fsc_infer_repeat(const FscCall *call) {
  FscDims dims = operand_dims(call);
  gboolean has_axis = fsc_argument(call, "axis") != NULL;
  if (!has_axis)
    dims = flattened(call, &dims);
  int axis = has_axis ? axis_argument(call, dims.rank) : 0;
  if (axis < 0)
    return NULL;
  dims.at[axis] = fsc_dim(call->store, dims.at[axis], "*", fsc_term_argument(call, "repeats"));
  return with_dims(call, &dims);
}

const FscType *fsc_infer_tile(const FscCall *call) {
  FscDims old = operand_dims(call);
  FscDims repeats = fsc_dims_argument(call, "repeats");
  if (old.rank < 0 || repeats.rank < 0)
    return NULL;
  FscDims dims = old.rank > repeats.rank ? old : repeats;
  for (int i = 1; i <= MIN(old.rank, repeats.rank); i++)
    dims.at[dims.rank - i] =
        fsc_dim(call->store, old.at[old.rank - i], "*", repeats.at[repeats.rank - i]);
  return with_dims(call, &dims);
}

const FscType *fsc_infer_pad(const FscCall *call) {
  FscDims dims = operand_dims(call);
  const FscTerm *widths = fsc_list_argument(call, "pad_width");
  if (!widths || (int)widths->n_items != 2 * dims.rank)
    return NULL;
  for (guint32 i = 0; i < widths->n_items; i++)
    dims.at[i / 2] = fsc_dim(call->store, dims.at[i / 2], "+", widths->items[i]);
  return with_dims(call, &dims);
}
