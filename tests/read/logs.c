/* Which of several modules is read. */

#include "ir/read/choice.h"
#include "tests/support/support.h"

/* A module at a stage: o(perators), l(egalized), a(nnotated), f(used) or t (only TIR). A capital
 * letter makes it longer. */
static void append_module(GString *out, char stage) {
  g_string_append(out, "# from tvm.script import ir as I\n\n@I.ir_module\nclass Module:\n");
  g_string_append(out, g_ascii_isupper(stage) ? "    I.module_attrs({\"longer\": 1})\n" : "");
  stage = g_ascii_tolower(stage);
  if (stage != 'o')
    g_string_append_printf(out, "    @T.prim_func\n    def k():\n        T.func_attr({%s})\n",
                           stage == 'l' ? "" : "\"op_pattern\": 0");
  if (stage != 't')
    g_string_append_printf(out,
                           "    @R.function\n    def main(x: R.Tensor((2,), \"int8\")):\n"
                           "        R.func_attr({%s})\n        with R.dataflow():\n"
                           "            a = %s\n            R.output(a)\n        return a\n",
                           stage == 'f' ? "\"Primitive\": 1" : "",
                           stage == 'o' ? "R.abs(x)" : "R.call_tir(Module.k, x, x.ty)");
}

/* "a<FuseOps f>FuseOps": each module's stage, then < for before or > for after, and its pass. */
static char *make_log(const char *plan, const char *before, const char *after) {
  GString *out = g_string_new(NULL);
  g_auto(GStrv) items = g_strsplit(plan, " ", -1);
  for (char **item = items; *item; item++) {
    if ((*item)[1])
      g_string_append_printf(out, (*item)[1] == '<' ? before : after, *item + 2);
    append_module(out, **item);
  }
  return g_string_free(out, FALSE);
}

static FscChoice choose(const char *log, FscGoal goal) {
  g_autoptr(FscSource) source = fsc_source_new_from_text("log", log);
  g_autoptr(FscDumps) dumps = fsc_dumps_new(source, NULL);
  return fsc_choose_dump(dumps, goal);
}

static void test_choice(void) {
  static const char *const captions[][2] = {
      {"Before Running Pass: transform.PassInfo(opt_level=0, name=\"%s\", required=())\n",
       "After Running Pass: transform.PassInfo(opt_level=0, name=\"%s\", required=())\n"},
      {"Before Running Pass: The meta data of the pass - pass name: %s, required passes: [\nA, ]\n",
       "After Running Pass: The meta data of the pass - pass name: %s, required passes: [\nA, ]\n"},
  };
  static const struct {
    const char *plan;
    guint32 index;
    FscChoiceReason reason;
    guint32 output;
  } cases[] = {
      {"o<sequential o<LegalizeOps l<Annotate a<FuseOps f<FuseTIR", 3, FSC_CHOICE_INPUT, 4},
      {"l>LegalizeOps a>Annotate f>FuseOps f>Other", 1, FSC_CHOICE_INPUT, 2},
      {"o>InferType f>InferType f>FuseOps", 0, FSC_CHOICE_INPUT, 2},
      {"a<FuseOps a>FuseOps A<FuseOps f>FuseOps a<FuseOps", 2, FSC_CHOICE_INPUT, 3},
      {"a>Annotate t>LowerIntrin f>FuseOps", 0, FSC_CHOICE_NEAREST, 2},
      {"o<FuseOpsByPattern l<Annotate", 1, FSC_CHOICE_NEAREST, FSC_NONE},
      {"f>FuseOps t>FuseTIR", 0, FSC_CHOICE_TOO_LATE, FSC_NONE},
      {"o l a a t f a", 3, FSC_CHOICE_NEAREST, 5},
      {"t f f", 1, FSC_CHOICE_TOO_LATE, FSC_NONE},
      {"f", 0, FSC_CHOICE_ONLY, FSC_NONE},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    for (gsize j = 0; j < G_N_ELEMENTS(captions); j++) {
      g_autofree char *log = make_log(cases[i].plan, captions[j][0], captions[j][1]);
      FscChoice choice = choose(log, FSC_GOAL_FUSE_OPS);
      g_test_message("%s", cases[i].plan);
      g_assert_cmpuint(choice.index, ==, cases[i].index);
      g_assert_cmpuint(choice.reason, ==, cases[i].reason);
      g_assert_cmpuint(choice.output, ==, cases[i].output);
    }
  }
}

/* Other passes may have run between two that an instrument was asked to print. */
static void test_gap_is_not_called_input(void) {
  g_autofree char *log = make_log("l>LegalizeOps f>FuseOps", NULL, "Print IR after: %s\n");
  g_assert_cmpuint(choose(log, FSC_GOAL_FUSE_OPS).reason, ==, FSC_CHOICE_NEAREST);
}

/* TVM's default pipeline for a CPU has no FuseOps. */
static void test_build_without_fusion(void) {
  g_autoptr(TestFolder) folder = test_folder_new();
  g_autofree char *log = make_log("l>LegalizeOps t>Lower", NULL, "After Running Pass: %s\n");
  test_put_file(folder, "log", log);
  g_auto(TestRun) run = test_run(folder, "groups log");
  assert_contains(run.err, "before FuseOps, which is not among the passes that ran");
}

static void test_patterns_want_operators(void) {
  g_autofree char *log = make_log("o o l a f", NULL, NULL);
  g_assert_cmpuint(choose(log, FSC_GOAL_PATTERNS).index, ==, 1);
  g_autoptr(TestFolder) folder = test_folder_new();
  test_put_file(folder, "log", log);
  g_auto(TestRun) run = test_run(folder, "groups log --backend cublas");
  assert_contains(run.err, "reading module 2 of 5");
}

static void put_module(const char *folder, const char *name, char stage) {
  g_autoptr(GString) text = g_string_new(NULL);
  append_module(text, stage);
  test_put_file(folder, name, text->str);
}

static void test_dump_folder(void) {
  g_autoptr(TestFolder) folder = test_folder_new();
  g_auto(TestRun) empty = test_run(folder, "list .");
  assert_contains(empty.err, "has no dumps");
  put_module(folder, "998_LegalizeOps.py", 'l');
  put_module(folder, "1000_FuseOps.py", 'f');
  test_put_file(folder, "notes.txt", "no module\n");
  g_auto(TestRun) gap = test_run(folder, "groups .");
  assert_contains(gap.err,
                  "module 1 of 2 (after LegalizeOps, at ./998_LegalizeOps.py:3), the nearest");
  put_module(folder, "999_FoldConstant.py", 'a');
  g_auto(TestRun) whole = test_run(folder, "groups .");
  assert_contains(whole.err, "999_FoldConstant.py:3), the input of FuseOps");
  g_auto(TestRun) list = test_run(folder, "list . --json");
  assert_contains(list.out, "\"chosen\": 2");
  assert_contains(list.out, "\"stage\": \"fused\"");
}

/* Phase 2 is after FuseTIR, though it need not look so. */
static void test_mlc_llm_folder(void) {
  g_autoptr(TestFolder) folder = test_folder_new();
  put_module(folder, "debug-phase0.py", 'a');
  put_module(folder, "debug-phase1.py", 'a');
  put_module(folder, "debug-phase2.py", 'a');
  put_module(folder, "debug-final.py", 'a');
  g_auto(TestRun) run = test_run(folder, "groups .");
  assert_contains(run.err, "module 2 of 4 (before LegalizeOps, at ./debug-phase1.py:3)");
}

static void test_module_option(void) {
  g_autoptr(TestFolder) folder = test_folder_new();
  g_autofree char *log = make_log("o t a", NULL, NULL);
  test_put_file(folder, "log", log);
  g_auto(TestRun) first = test_run(folder, "groups log --module 1");
  assert_contains(first.out, "tir_abs");
  g_auto(TestRun) lowered = test_run(folder, "groups log --module 2");
  g_assert_cmpint(lowered.status, ==, 2);
  assert_contains(lowered.err, "only TIR");
  for (const char *const *text = (const char *const[]){"0", "4", "Module", NULL}; *text; text++) {
    g_auto(TestRun) wrong = test_run(folder, "groups log --module %s", *text);
    g_assert_cmpint(wrong.status, ==, 2);
    assert_contains(wrong.err, "from 1 to 3");
  }
}

static void test_relay_log(void) {
  static const char function[] = "def @main(%x: Tensor[(2), int8]) -> Tensor[(2), int8] {\n"
                                 "  abs(%x) /* ty=Tensor[(2), int8] */\n}\n";
  g_autofree char *log = g_strconcat("Print IR before: FoldConstant\n", function,
                                     "Print IR before: FuseOps\n", function, "It's done.\n", NULL);
  g_assert_cmpuint(choose(log, FSC_GOAL_FUSE_OPS).index, ==, 1);
  g_autoptr(FscModule) module = test_read(log);
  g_assert_cmpuint(module->functions->len, ==, 1);
}

/* The brace that closes a type above it is not the end of a module. */
static void test_relay_ends_after_its_start(void) {
  g_autoptr(FscSource) source =
      fsc_source_new_from_text("log", "type A {\n  B,\n}\n\n def @main() {\n");
  g_autoptr(FscDumps) dumps = fsc_dumps_new(source, NULL);
  const FscDump *dump = fsc_dump_at(dumps, 0);
  g_assert_true(fsc_dump_start(dump) < fsc_slice_end(dump->range));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/logs/choice", test_choice);
  g_test_add_func("/logs/gap-is-not-called-input", test_gap_is_not_called_input);
  g_test_add_func("/logs/build-without-fusion", test_build_without_fusion);
  g_test_add_func("/logs/patterns-want-operators", test_patterns_want_operators);
  g_test_add_func("/logs/dump-folder", test_dump_folder);
  g_test_add_func("/logs/mlc-llm-folder", test_mlc_llm_folder);
  g_test_add_func("/logs/module-option", test_module_option);
  g_test_add_func("/logs/relay", test_relay_log);
  g_test_add_func("/logs/relay-ends-after-its-start", test_relay_ends_after_its_start);
  return g_test_run();
}
