/* The rules by which shapes and attributes change the form of an operator's kernel. */
#pragma once

#include "analysis/predict/legalize.h"

/* Changes `usual` where this call differs. Any type may be missing, or not fit the operator. */
typedef void FscRefine(const FscCall *call, const FscType *result, FscLegalization *usual);
typedef FscRefine *FscRefinement;

FscRefine fsc_refine_arange;
FscRefine fsc_refine_broadcast;
FscRefine fsc_refine_cast;
