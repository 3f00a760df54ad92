/* A dump that is already fused is shown with its fused functions opened, so that every view sees
 * calls in groups. The partitioner runs again on the opened module, and its records explain the
 * groups wherever it agrees with them. */
#pragma once

#include "analysis/fusion.h"

/* Takes over `closed`, the fusion of what was left, which lends the result its outline. */
FscFusion *fsc_fusion_open(FscFusion *closed, GError **error);

/* The groups that `module` has already, with nothing more merged. */
FscFusion *fsc_fusion_as_written(const FscModule *module, GError **error);
