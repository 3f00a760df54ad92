/* cuDNN: conv2d, and attention on a stacked tensor. */

#include "analysis/pattern/backends.h"

static void test_dtypes(FscTrial *trial) {
  const char *data = fsc_trial_dtype(trial, "input");
  if (!g_str_equal(data, "float16") && !g_str_equal(data, "float32"))
    fsc_reject(trial, "the data is %s, not float16 or float32", data);
  const char *weight = fsc_trial_dtype(trial, "weight");
  if (!g_str_equal(data, weight))
    fsc_reject(trial, "the data is %s, and the weight %s", data, weight);
}

static void test_layouts(FscTrial *trial) {
  FscCall call = fsc_trial_call(trial, "root");
  const char *data = fsc_trial_string(&call, "data_layout");
  const char *weight = fsc_trial_string(&call, "kernel_layout");
  if (!(g_str_equal(data, "NHWC") && g_str_equal(weight, "OHWI")) &&
      !(g_str_equal(data, "NCHW") && g_str_equal(weight, "OIHW")))
    fsc_reject(trial, "the layouts are %s with %s, not NHWC with OHWI or NCHW with OIHW", data,
               weight);
}

static void test_stacking(FscTrial *trial) {
  fsc_test_stacked(trial, fsc_trial_has(trial, "q_transpose") ? 4 : 3);
}

static void test_half_precision(FscTrial *trial) {
  const char *dtype = fsc_trial_dtype(trial, "stacked_qkv");
  if (!g_str_equal(dtype, "float16"))
    fsc_reject(trial, "the stacked tensor is %s, not float16", dtype);
}

static void test_no_mask(FscTrial *trial) {
  FscCall call = fsc_trial_call(trial, "attention");
  if (fsc_argument(&call, "causal_mask"))
    fsc_reject(trial, "the attention has a causal_mask");
  if (fsc_argument(&call, "window_size"))
    fsc_reject(trial, "the attention has a window_size");
}

static const FscCondition of_convolution[] = {
    {"no-leak", fsc_test_no_leak}, {"dtype", test_dtypes}, {"layout", test_layouts}, {0}};

static const FscCondition of_attention[] = {
    {"no-leak", fsc_test_no_leak},
    {"stacking", test_stacking},
    {"dtype", test_half_precision},
    {"mask", test_no_mask},
    {0},
};

void fsc_add_cudnn(FscPatternList *list) {
  static const char *const names[] = {"conv2d.nhwc_ohwi_bias_relu", "conv2d.nhwc_ohwi_bias",
                                      "conv2d.nhwc_ohwi"};
  fsc_add_checked(list, "cudnn", "attention.SBN3H",
                  fsc_stock_stacked_attention(list, FALSE, FALSE, TRUE), of_attention);
  fsc_add_checked(list, "cudnn", "attention.BS3NH",
                  fsc_stock_stacked_attention(list, FALSE, FALSE, FALSE), of_attention);
  for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
    FscLabelledPattern base = fsc_stock_binary(list, "nn.conv2d", "input", "weight");
    fsc_add_checked(list, "cudnn", names[i],
                    fsc_stock_epilogue(list, base, fsc_epilogue_in(names[i])), of_convolution);
  }
}
