/* One round of grouping and rewriting, as each pattern and MergeCompositeFunctions make one. */
#pragma once

#include "analysis/pattern/offload.h"

typedef struct {
  FscAttributes attributes; /* none for bindings that only move together */
  const char *backend;
  FscMatchRecord *record;
} FscRoundGroup;

typedef struct {
  GHashTable *group_of; /* a binding of the current module -> its FscRoundGroup */
  GPtrArray *functions; /* that have groups, in TVM's order */
  gboolean bind_constants;
} FscRound;

FscRound fsc_round_new(gboolean bind_constants);
void fsc_round_clear(FscRound *round);
/* Gives the offload its next module. */
void fsc_round_apply(const FscRound *round, FscOffload *offload);

/* Notes that TVM stops with an error here. `binding` may be NULL. */
void fsc_offload_stop(FscOffload *offload, const FscValue *binding, FscSlice where,
                      const char *format, ...) G_GNUC_PRINTF(4, 5);
/* TVM's rewrite enters every fusable function, and fails in one whose bindings were not grouped. */
void fsc_require_no_dataflow(FscOffload *offload, const FscFunction *function, const char *cause);

/* The stages, in order. */
gboolean fsc_run_patterns(FscOffload *offload, GError **error);
void fsc_group_regions(FscOffload *offload);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FscRound, fsc_round_clear)
