/* Why two kernels are one task, or the first difference that keeps them apart. */

#include "render/tasks/views.h"

enum {
  CONTEXT = 36,     /* bytes of the line on each side of a difference */
  MOST_MARKED = 70, /* bytes of the difference itself */
};

static const struct {
  const char *code;
  const char *words;
} aspects[] = {
    [FSC_ASPECT_SYMBOL] = {"symbol", "their global symbols; a kernel without private=True has its "
                                     "name as one"},
    [FSC_ASPECT_SIGNATURE] = {"signature", "the number or sort of their parameters"},
    [FSC_ASPECT_ATTRIBUTES] = {"attributes", "a function attribute"},
    [FSC_ASPECT_STATEMENTS] = {"statements", "their statements"},
    [FSC_ASPECT_BUFFER] = {"buffer", "a buffer's shape or type"},
    [FSC_ASPECT_LOOP] = {"loop", "a loop"},
    [FSC_ASPECT_AXIS] = {"axis", "a block axis"},
    [FSC_ASPECT_BINDING] = {"binding", "how a block is bound to its loops"},
    [FSC_ASPECT_REGIONS] = {"regions", "T.reads or T.writes"},
    [FSC_ASPECT_BLOCK_ATTRIBUTES] = {"block_attributes", "a block attribute"},
    [FSC_ASPECT_COMPUTATION] = {"computation", "what they compute"},
    [FSC_ASPECT_TENSOR_VALUES] = {"tensor_values", "the values of a constant"},
};

static const char *code_of(FscKernelDifference difference) {
  static const char *const codes[] = {[FSC_KERNELS_EQUAL] = "equal",
                                      [FSC_KERNELS_ONE_ANCHOR] = "one_anchor",
                                      [FSC_KERNELS_UNPAIRED] = "unpaired"};
  return codes[difference.verdict] ? codes[difference.verdict] : aspects[difference.aspect].code;
}

static char *reason_of(FscKernelDifference difference) {
  const FscTaskKernel *culprit = difference.kernels[difference.side];
  g_autofree char *subject =
      difference.compares_anchors
          ? g_strdup_printf("their anchors, \"%.*s\" and \"%.*s\",",
                            FSC_SLICE_ARGS(difference.kernels[0]->anchor_name),
                            FSC_SLICE_ARGS(difference.kernels[1]->anchor_name))
          : g_strdup("the kernels");
  switch (difference.verdict) {
  case FSC_KERNELS_EQUAL:
    return g_strdup_printf("%s are equal", subject);
  case FSC_KERNELS_DIFFER:
    return g_strdup_printf("%s first differ in %s", subject, aspects[difference.aspect].words);
  case FSC_KERNELS_ONE_ANCHOR:
    return g_strdup_printf("only %s has an anchor, the reduction \"%.*s\"", culprit->function->name,
                           FSC_SLICE_ARGS(culprit->anchor_name));
  default:
    return g_strdup_printf(
        "%s look alike, but TVM%s does not pair '%.*s', which is from outside the "
        "block, with anything in another kernel",
        subject, culprit->anchor.is_unpaired_since_0_27 ? " 0.27" : "",
        FSC_SLICE_ARGS(difference.where[difference.side]));
  }
}

/* A kernel's signature is one long line, so only the part around the difference is shown. */
static void print_excerpt(FscTerminal terminal, const FscSource *source, const char *name,
                          FscSlice where) {
  FscSlice line = fsc_source_line(source, where.data);
  const char *end = fsc_slice_end(line);
  while (line.data < where.data && g_ascii_isspace(*line.data))
    line.data++;
  int n_before = (int)MIN(where.data - line.data, CONTEXT);
  int n_marked = (int)MIN(MIN((gssize)where.length, end - where.data), MOST_MARKED);
  int n_after = (int)MIN(end - where.data - n_marked, CONTEXT);
  const char *lead = where.data - n_before > line.data ? "..." : "";
  g_autofree char *marks = g_strnfill((gsize)MAX(n_marked, 1), '^');
  fsc_print(terminal, FSC_STYLE_NAME, "    %s", name);
  fsc_print(terminal, FSC_STYLE_FAINT, ", line %zu\n", fsc_source_line_number(source, where.data));
  fsc_print(terminal, FSC_STYLE_PLAIN, "      %s%.*s%s\n", lead, n_before + n_marked + n_after,
            where.data - n_before, where.data + n_marked + n_after < end ? "..." : "");
  fsc_print(terminal, FSC_STYLE_BAD, "      %*s%s\n", (int)strlen(lead) + n_before, "", marks);
}

static gboolean is_same_answer(FscKernelDifference a, FscKernelDifference b) {
  return a.verdict == b.verdict && a.compares_anchors == b.compares_anchors &&
         a.where[0].data == b.where[0].data && a.where[1].data == b.where[1].data;
}

static FscKernelDifference compare(FscKernelPair pair, FscEquality equality) {
  return fsc_compare_kernels(pair.kernels[0], pair.kernels[1], equality);
}

void fsc_print_kernel_pair(FscTerminal terminal, FscKernelPair pair) {
  for (FscEquality mode = pair.first; mode <= pair.last; mode++) {
    FscKernelDifference difference = compare(pair, mode);
    gboolean is_equal = difference.verdict == FSC_KERNELS_EQUAL;
    fsc_print(terminal, FSC_STYLE_STRONG, "%s", fsc_equality_name(mode));
    if (mode < pair.last && is_same_answer(difference, compare(pair, mode + 1))) {
      fsc_print(terminal, FSC_STYLE_STRONG, ", ");
      continue;
    }
    g_autofree char *reason = reason_of(difference);
    fsc_print(terminal, FSC_STYLE_STRONG, ": ");
    fsc_print(terminal, is_equal ? FSC_STYLE_GOOD : FSC_STYLE_BAD, "%s\n",
              is_equal ? "one task" : "two tasks");
    fsc_print(terminal, FSC_STYLE_PLAIN, "  %s\n", reason);
    for (guint side = 0; side < 2; side++)
      if (difference.where[side].data)
        print_excerpt(terminal, pair.source, pair.kernels[side]->function->name,
                      difference.where[side]);
  }
}

void fsc_json_kernel_pair(FscJson *json, FscKernelPair pair) {
  fsc_json_array(json, "comparisons");
  for (FscEquality mode = pair.first; mode <= pair.last; mode++) {
    FscKernelDifference difference = compare(pair, mode);
    g_autofree char *reason = reason_of(difference);
    fsc_json_object(json, NULL);
    fsc_json_string(json, "equality", fsc_equality_name(mode));
    fsc_json_boolean(json, "equal", difference.verdict == FSC_KERNELS_EQUAL);
    fsc_json_string(json, "code", code_of(difference));
    fsc_json_string(json, "reason", reason);
    fsc_json_array(json, "places");
    for (guint side = 0; side < 2; side++) {
      FscSlice where = difference.where[side];
      if (!where.data)
        continue;
      FscLocation location = fsc_source_locate(pair.source, where.data);
      fsc_json_object(json, NULL);
      fsc_json_string(json, "kernel", pair.kernels[side]->function->name);
      fsc_json_integer(json, "line", (gint64)location.line);
      fsc_json_integer(json, "column", (gint64)location.column);
      fsc_json_slice(json, "text", where);
      fsc_json_end_object(json);
    }
    fsc_json_end_array(json);
    fsc_json_end_object(json);
  }
  fsc_json_end_array(json);
}
