#include "render/explain/notes.h"

#include "analysis/explain/decisions.h"
#include "render/words.h"

typedef enum {
  OUTSIDE_BLOCKS,
  OPERATORS,
  JOINED_KERNELS,
  ALLOCATIONS,
  N_SIGNS,
} Sign;

/* A sign is worth a note once it is on one call in `one_in`. */
static const struct {
  guint one_in;
  const char *remark;
} signs[] = {
    [OUTSIDE_BLOCKS] = {3, "outside any dataflow block, where nothing fuses; ConvertToDataflow "
                           "must come first"},
    [OPERATORS] = {3, "of operators that are not legalized, which FuseOps takes for opaque; "
                      "LegalizeOps must come first, and without --as-is it is predicted"},
    [JOINED_KERNELS] = {20, "of kernels named fused_...: this dump seems to be from after FuseTIR, "
                            "and a dump from before FuseOps would explain those"},
    [ALLOCATIONS] = {20, "that allocate a tensor: this dump is lowered already; take one from "
                         "before FuseOps"},
};

typedef struct {
  const FscFusion *fusion;
  guint counts[N_SIGNS];
} Census;

static void count_call(const FscValue *binding, const FscBlock *block, gpointer data) {
  Census *census = data;
  const FscExpr *call = binding->expr;
  const FscGroup *group = fsc_group_of(census->fusion->groups, binding);
  if (!group || group->is_fused || !fsc_expr_is_call(call))
    return;
  const FscNode *node = fsc_value_node(census->fusion, binding);
  gboolean is_operator = call->kind == FSC_EXPR_OPERATOR && !g_str_has_prefix(call->name, "call_");
  census->counts[OUTSIDE_BLOCKS] += !block->is_dataflow && (is_operator || call->calls_kernel);
  census->counts[OPERATORS] +=
      is_operator && census->fusion->options.as_is && node && node->origin == FSC_ORIGIN_OTHER_CALL;
  census->counts[JOINED_KERNELS] +=
      call->calls_kernel && g_str_has_prefix(fsc_call_target(call), "fused_");
  census->counts[ALLOCATIONS] += is_operator && g_str_has_suffix(call->name, ".alloc_tensor");
}

GStrv fsc_stage_notes(const FscFusion *fusion) {
  g_autoptr(GStrvBuilder) notes = g_strv_builder_new();
  g_autoptr(GString) text = g_string_new(NULL);
  Census census = {.fusion = fusion};
  for (guint i = 0; i < fusion->module->functions->len; i++)
    if (fsc_function_is_fusable(fsc_module_function(fusion->module, i)))
      fsc_body_visit(&fsc_module_function(fusion->module, i)->body, count_call, &census);
  if (census.counts[ALLOCATIONS] > 0)
    census.counts[OUTSIDE_BLOCKS] = census.counts[OPERATORS] = 0;
  for (Sign sign = 0; sign < N_SIGNS; sign++) {
    guint64 count = census.counts[sign];
    if (count == 0 || count * signs[sign].one_in < fusion->groups->n_calls)
      continue;
    fsc_append_count(g_string_assign(text, count == 1 ? "there is " : "there are "), count, "call");
    g_strv_builder_add(notes,
                       g_string_append(g_string_append_c(text, ' '), signs[sign].remark)->str);
  }
  if (fusion->closed)
    g_strv_builder_add(notes, "this dump is fused already: its fused functions stay as they are, "
                              "and only what is left is fused");
  if (fusion->options.opt_level == 0)
    g_strv_builder_add(notes, "at opt level 0, nothing is merged");
  return g_strv_builder_end(notes);
}
