/* FuseOpsByPattern as an FscFusion, so that every view of fusion can show it.
 *
 * The groups are in terms of the input's bindings. So are the graph and the partition, in which a
 * binding that a pattern took is opaque: they explain the host's groups after --then-fuse, and
 * without it nothing is merged in them. */
#pragma once

#include "analysis/fusion.h"

static inline gboolean fsc_offload_is_wanted(FscOffloadOptions options) {
  return options.patterns || options.merges_composites || options.annotates_codegen;
}

FscFusion *fsc_pattern_fusion_new(const FscModule *module, FscFusionOptions options,
                                  GError **error);
