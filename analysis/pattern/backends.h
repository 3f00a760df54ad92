/* The patterns of TVM's own backends, with their checks as tables of named conditions. */
#pragma once

#include "analysis/pattern/conditions.h"
#include "ir/pattern/stock.h"

/* Adds them after what `list` has, highest priority first. An unknown name is a usage error. */
gboolean fsc_add_backend(FscPatternList *list, const char *name, GError **error);

/* For the backends. `conditions` may be NULL. */
void fsc_add_checked(FscPatternList *list, const char *backend, const char *name,
                     FscLabelledPattern pattern, const FscCondition *conditions);
/* What a name such as matmul_bias_relu says. */
FscEpilogue fsc_epilogue_in(const char *name);

void fsc_add_cublas(FscPatternList *list);
void fsc_add_cudnn(FscPatternList *list);
void fsc_add_cutlass(FscPatternList *list);
void fsc_add_tensorrt(FscPatternList *list);
