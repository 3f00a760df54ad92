#include "analysis/predict/refine.h"

void fsc_refine_arange(const FscCall *call, const FscType *result G_GNUC_UNUSED,
                       FscLegalization *usual) {
  for (guint i = 0; i < 3; i++) {
    const FscTerm *bound = fsc_term_argument_at(call, i);
    if (bound && bound->has_symbols)
      return;
  }
  usual->form = FSC_FORM_CONSTANT;
}

void fsc_refine_cast(const FscCall *call, const FscType *result G_GNUC_UNUSED,
                     FscLegalization *usual) {
  const FscType *operand = fsc_tensor_at(call, 0);
  if (operand && operand->rank == 0 && fsc_argument_at(call, 0)->kind == FSC_EXPR_CONSTANT)
    usual->form = FSC_FORM_CONSTANT;
}

void fsc_refine_broadcast(const FscCall *call, const FscType *result, FscLegalization *usual) {
  usual->form = FSC_FORM_BROADCAST;
  for (guint i = 0; fsc_argument_at(call, i); i++) {
    const FscType *operand = fsc_tensor_at(call, i);
    if (!fsc_has_dims(operand) || !fsc_has_dims(result)) {
      usual->form = FSC_FORM_FULL_OR_BROADCAST;
    } else if (operand->rank == result->rank &&
               (result->rank == 0 ||
                memcmp(operand->dims, result->dims, (gsize)result->rank * sizeof(gpointer)) == 0)) {
      usual->form = FSC_FORM_FULL_OPERAND;
      return;
    }
  }
}
