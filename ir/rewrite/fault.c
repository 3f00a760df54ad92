/* The faults of a rewrite, in words. */

#include "ir/rewrite/outline.h"

void fsc_fault_to_error(const FscFault *fault, const FscSource *source, GError **error) {
  const FscValue *binding = fault->binding;
  const FscExpr *operand = fault->operand;
  switch (fault->kind) {
  case FSC_FAULT_CYCLE:
    fsc_source_error(source, error, binding->where,
                     "TVM stops here with a cyclic dependency: '%s' reads '%s', which needs a "
                     "value from the group of '%s'",
                     binding->name, fault->other->name, binding->name);
    break;
  case FSC_FAULT_TUPLE_ARGUMENT:
    fsc_source_error(source, error, binding->where,
                     "TVM stops here: it cannot fuse '%s', which has a tuple among its tensors",
                     binding->name);
    break;
  case FSC_FAULT_NESTED_BLOCK:
    fsc_source_error(source, error, binding->where,
                     "TVM stops here: it cannot fuse '%s' after the inner function '%s' in the "
                     "same dataflow block; define that function above the block",
                     binding->name, fault->other->name);
    break;
  case FSC_FAULT_UNUSED_IN_INNER:
    fsc_source_error(source, error, binding->where,
                     "TVM stops here: nothing reads '%s', in the dataflow block of a branch or "
                     "inner function; run DeadCodeElimination first",
                     binding->name);
    break;
  case FSC_FAULT_NOT_PRIMITIVE:
    fsc_source_error(source, error, binding->where,
                     "TVM stops here: the inline function '%s' has Compiler, but not Primitive=1",
                     binding->name);
    break;
  case FSC_FAULT_LATE_ANCHOR:
    fsc_source_error(source, error, binding->where,
                     "TVM stops here: under --max-args it puts off merging the anchor '%s', and by "
                     "then the group of '%s' can take none",
                     binding->name, fault->other->name);
    break;
  case FSC_FAULT_LONG_CYCLE:
  case FSC_FAULT_MATCH_CYCLE:
    fsc_source_error(source, error, binding->where, "%s", fault->cause);
    break;
  case FSC_FAULT_PASS_FAILS:
    fsc_source_error(source, error, fault->where, "TVM stops here: %s", fault->cause);
    break;
  case FSC_FAULT_UNKNOWN_TYPE:
    if (operand->kind == FSC_EXPR_CONSTANT)
      fsc_source_error(source, error, operand->constant->where,
                       "this constant becomes a parameter, and the dump does not tell its type; "
                       "save mod.script(show_meta=True) instead");
    else
      fsc_source_error(source, error,
                       (operand->kind == FSC_EXPR_VALUE ? operand->value : binding)->where,
                       "an operand of '%s' becomes a parameter, and its type is not known; "
                       "annotate it, or save print(mod) with its types shown",
                       binding->name);
    break;
  }
}

void fsc_faults_to_input(GArray *faults) {
  for (guint i = 0; i < faults->len; i++) {
    FscFault *fault = &g_array_index(faults, FscFault, i);
    fault->binding = fault->binding ? fault->binding->origin : NULL;
    fault->other = fault->other ? fault->other->origin : NULL;
  }
}
