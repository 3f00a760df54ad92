/* Says which step of TVM's pipeline is missing, or already done, when little fuses. */
#pragma once

#include "analysis/fusion.h"

/* A sentence each. The caller frees them. */
GStrv fsc_stage_notes(const FscFusion *fusion);
