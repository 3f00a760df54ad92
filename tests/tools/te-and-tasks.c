#include "tests/support/support.h"

static void test_te_text(void) {
  g_auto(TestRun) run = test_run(NULL, "te examples/te-rnn.py");
  g_assert_cmpint(run.status, ==, 0);
  assert_contains(run.out, "9 operations, 1 scan, 1 of 2 scan axes fixed");
  assert_contains(run.out, "mix[t, b, i] reads h[t - 1, b, k]  (line 11)");
  assert_contains(run.out, "  last\n    for b (parallel)\n      rnn\n        for rnn.idx\n");

  g_auto(TestRun) part = test_run(NULL, "te examples/te-rnn.py --inputs X,W --outputs act");
  assert_contains(part.out, "Sub-graph: 3 operations");
  assert_lacks(part.out, "last");
}

static void test_te_json(void) {
  g_auto(TestRun) run = test_run(NULL, "te tests/data/te/rnn-tensor-0.27.json --json --outputs h0");
  static const char *const keys[] = {"\"post_dfs\"",  "\"sub_graph\"", "\"reads\"",
                                     "\"feeds\"",     "\"reach\"",     "\"body\"",
                                     "\"fix_point\"", "\"indexed\""};
  for (gsize i = 0; i < G_N_ELEMENTS(keys); i++)
    assert_contains(run.out, keys[i]);
  assert_lacks(run.out, "\"attach\"");
}

static void test_wrong_sort_of_input(void) {
  static const char *const cases[][2] = {
      {"groups examples/te-rnn.py", "so groups makes no sense for it"},
      {"tasks tests/data/te/rnn-schedule-0.17.json", "this is a TE program"},
      {"te examples/tasks.py", "this is a module"},
      {"draw examples/tasks.py --inputs x", "are for TE programs"},
      {"draw examples/te-rnn.py --view after", "--view takes reads|reach|attach"},
      {"draw examples/te-rnn.py --focus h", "takes --inputs and --outputs"},
      {"draw tests/data/te/rnn-tensor-0.27.json --view attach", "this program has none"},
      {"te examples/te-rnn.py --inputs Y", "there is no operation 'Y'"},
      {"tasks examples/tasks.py matmul", "two kernels to compare, or none"},
      {"tasks examples/tasks.py matmul main", "there is no kernel 'main'"},
      {"tasks examples/tasks.py --equality anchor", "choose from anchor-block"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_auto(TestRun) run = test_run(NULL, "%s", cases[i][0]);
    g_assert_cmpint(run.status, ==, 2);
    g_assert_cmpstr(run.out, ==, "");
    assert_contains(run.err, cases[i][1]);
  }
}

static void test_te_report(void) {
  static const char *const files[][2] = {
      {"reads.svg", "next step"},        {"reads.svg", "data-name=\"rnn.out0.i2\""},
      {"reach.svg", "dim 2: not fixed"}, {"attach.svg", "for b (parallel)"},
      {"attach.dot", "pre, inlined"},    {"te.json", "\"fix_point\""},
  };
  g_autoptr(TestFolder) folder = test_folder_new();
  g_auto(TestRun) run = test_run(NULL, "examples/te-rnn.py -o %s", folder);
  g_assert_cmpint(run.status, ==, 0);
  assert_contains(run.out, "which is a reduce axis");
  for (gsize i = 0; i < G_N_ELEMENTS(files); i++) {
    g_autofree char *content = test_get_file(folder, files[i][0]);
    assert_contains(content, files[i][1]);
  }
}

/* Each stage is attached inside the next. */
static void test_long_chain(void) {
  const guint length = 7000;
  g_autoptr(TestFolder) folder = test_folder_new();
  g_autoptr(GString) text = g_string_new("T0 = te.placeholder((8,))\n");
  for (guint i = 1; i <= length; i++)
    g_string_append_printf(text, "T%u = te.compute((8,), lambda i: T%u[i])\n", i, i - 1);
  g_string_append_printf(text, "s = te.create_schedule(T%u.op)\n", length);
  for (guint i = 2; i <= length; i++)
    g_string_append_printf(text, "s[T%u].compute_at(s[T%u], T%u.op.axis[0])\n", i - 1, i, i);
  test_put_file(folder, "chain.py", text->str);

  static const char *const views[] = {"reads", "reach", "attach"};
  for (gsize i = 0; i < G_N_ELEMENTS(views); i++) {
    g_auto(TestRun) run = test_run(folder, "draw chain.py --view %s", views[i]);
    assert_contains(run.out, "6,994 more operations in a chain");
  }
  g_auto(TestRun) json = test_run(folder, "te chain.py --json");
  g_assert_cmpint(json.status, ==, 2);
  assert_contains(json.err, "the attach paths have 24496500 loops in all");
  g_auto(TestRun) report = test_run(folder, "chain.py");
  g_assert_cmpint(report.status, ==, 0);
  assert_contains(report.err, "only each stage's parent");
}

static void test_chain_with_weights(void) {
  g_autoptr(TestFolder) folder = test_folder_new();
  g_autoptr(GString) text = g_string_new("X = te.placeholder((8,), name='X')\nT = X\n");
  for (guint i = 0; i < 50; i++)
    g_string_append(
        text, "W = te.placeholder((8,))\nT = te.compute((8,), lambda i: T[i] * W[i] + X[i])\n");
  test_put_file(folder, "chain.py", text->str);
  g_auto(TestRun) folded = test_run(folder, "draw chain.py --format dot");
  g_auto(TestRun) whole = test_run(folder, "draw chain.py --format dot --no-fold");
  assert_contains(folded.out, "93 more operations in a chain");
  assert_lacks(whole.out, "in a chain");
  g_assert_cmpuint(strlen(folded.out), <, strlen(whole.out) / 5);
}

static void test_tasks(void) {
  static const char *const cases[][2] = {
      {"", "Tasks by --equality: structural 5, ignore-tensor 5, anchor-block 3"},
      {"--equality anchor-block", "5     ! 7  matmul  matmul     fused_matmul_add_relu (2)"},
      {"--equality anchor-block --json", "\"inflated\": true"},
      {"matmul matmul1", "structural, ignore-tensor: two tasks\n  the kernels first differ in a "
                         "buffer's shape"},
      {"matmul fused_matmul_add1", "anchor-block: one task"},
      {"matmul transpose --json", "\"code\": \"one_anchor\""},
      {"--format svg", "one task under anchor-block"},
      {"--equality anchor-block --format dot", "weight is 7"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_auto(TestRun) run = test_run(NULL, "tasks examples/tasks.py %s", cases[i][0]);
    g_assert_cmpstr(run.err, ==, "");
    assert_contains(run.out, cases[i][1]);
  }
}

static void test_tasks_of_a_log(void) {
  g_autoptr(TestFolder) folder = test_folder_new();
  g_autofree char *root = test_path("examples");
  g_autofree char *fused = test_get_file(root, "tasks.py");
  g_autofree char *unfused = test_dump("a = mm(x); b = ew(a); return b");
  g_autofree char *log = g_strconcat(unfused, "\n", fused, NULL);
  test_put_file(folder, "build.log", log);
  g_auto(TestRun) run = test_run(folder, "tasks build.log");
  assert_contains(run.out, "5 tasks from 5 kernels");
  g_auto(TestRun) early = test_run(folder, "tasks build.log --module 1");
  assert_contains(early.err, "not yet fused");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/te/text", test_te_text);
  g_test_add_func("/te/json", test_te_json);
  g_test_add_func("/te/wrong-sort-of-input", test_wrong_sort_of_input);
  g_test_add_func("/te/report", test_te_report);
  g_test_add_func("/te/long-chain", test_long_chain);
  g_test_add_func("/te/chain-with-weights", test_chain_with_weights);
  g_test_add_func("/tasks/answers", test_tasks);
  g_test_add_func("/tasks/of-a-log", test_tasks_of_a_log);
  return g_test_run();
}
