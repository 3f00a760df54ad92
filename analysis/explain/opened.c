#include "analysis/explain/opened.h"

#include "analysis/relay/relay.h"
#include "ir/relay/inline.h"

/* The fused module, with the kernels as the input has them. */
static FscInlined *open_result(const FscFusion *closed) {
  if (closed->module->store->dialect.is_relay)
    return fsc_relay_inline_fused(closed->outline->module);
  g_autoptr(FscModule) module = fsc_module_copy(closed->outline->module);
  for (guint i = 0; i < closed->module->functions->len; i++)
    if (fsc_module_function(closed->module, i)->kind == FSC_FUNCTION_KERNEL)
      fsc_module_put(module, fsc_module_function(closed->module, i));
  return fsc_inline_fused(module);
}

static FscGroups *given_groups(const FscFusion *fusion) {
  const FscInlined *opened = fusion->opened;
  FscOutlinePlan plan = {
      .n_values = opened->n_values, .group_of = opened->group_of, .n_groups = opened->names->len};
  FscOutline outline = {.function_names = (const char **)opened->names->pdata};
  FscGroups *groups = fsc_groups_new(fusion->module, &plan, &outline, fusion->prediction);
  /* Predicted kernels are numbered without those inside the fused functions. */
  for (FscGroup *group = groups->groups; group < groups->groups + groups->n_groups; group++) {
    const FscGroup *same = fsc_group_of(fusion->closed->groups, group->members[0]->origin);
    if (!group->is_fused && same && !same->is_fused)
      group->name = same->name;
  }
  return groups;
}

FscFusion *fsc_fusion_open(FscFusion *closed, GError **error) {
  g_autoptr(FscFusion) fusion = g_new0(FscFusion, 1);
  fusion->closed = closed;
  fusion->options = closed->options;
  fusion->outline = closed->outline;
  fusion->opened = open_result(closed);
  fusion->module = fusion->opened->module;
  FscPrediction *prediction =
      closed->prediction ? fsc_predict(fusion->module, closed->prediction->folds_constants) : NULL;
  fusion->kinds = fsc_kinds_new_predicted(
      fusion->module, prediction, fusion->options.as_is ? FSC_ANNOTATE_NONE : FSC_ANNOTATE_MISSING,
      fusion->options.kind_overrides, error);
  if (!fusion->kinds)
    return NULL;
  fusion->prediction = prediction;
  /* Without the types inside Relay's fused functions, the merges cannot be told again. */
  if (fusion->module->store->dialect.is_relay && !fsc_relay_has_types(fusion->module))
    fusion->options.opt_level = 0;
  fsc_fusion_partition(fusion);
  fusion->groups = given_groups(fusion);
  return g_steal_pointer(&fusion);
}

FscFusion *fsc_fusion_as_written(const FscModule *module, GError **error) {
  FscFusionOptions untouched = FSC_FUSION_DEFAULTS;
  untouched.opt_level = 0;
  untouched.as_is = untouched.may_only_show = TRUE;
  FscFusion *fusion = fsc_fusion_new(module, untouched, error);
  /* Relay that lacks types cannot be fused, but the groups that it has can be read. */
  if (fusion && fusion->refusal && !fusion->closed && fsc_relay_has_fused_calls(module))
    return fsc_fusion_open(fusion, error);
  return fusion;
}
