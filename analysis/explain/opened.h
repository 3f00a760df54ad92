/* A dump that is already fused is shown with its fused functions opened, so that every view sees
 * calls in groups. The partitioner runs again on the opened module, and its records explain the
 * groups wherever it agrees with them. */
#pragma once

#include "analysis/fusion.h"

/* Takes over `closed`, the fusion of what was left, which lends the result its outline. */
FscFusion *fsc_fusion_open(FscFusion *closed, GError **error);

/* The groups that `module` has already, with nothing more merged. */
FscFusion *fsc_fusion_as_written(const FscModule *module, GError **error);

/* The options that were asked for: an opened fusion may have lowered its own opt level. */
static inline const FscFusionOptions *fsc_fusion_asked(const FscFusion *fusion) {
  return fusion->closed ? &fusion->closed->options : &fusion->options;
}
