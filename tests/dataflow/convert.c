/* ConvertToDataflow: the blocks, what canonicalization leaves in them, and the reasons. The
 * expected shapes are those of TVM 0.27. */

#include "analysis/dataflow/dataflow.h"
#include "tests/support/support.h"

#define ROW "R.Tensor((4,), \"float32\")"
#define SIZED(dim) "R.Tensor((" dim ",), \"float32\")"

/* `body` has ; for its line ends, and starts at line 12. */
static char *script(const char *body) {
  g_auto(GStrv) lines = g_strsplit(body, "; ", -1);
  g_autofree char *joined = g_strjoinv("\n    ", lines);
  return g_strconcat("@I.ir_module\nclass M:\n"
                     "  @T.prim_func\n  def kernel(A: T.Buffer((4,))):\n    A[0] = 0\n"
                     "  @R.function(pure=False)\n  def noisy(y: " ROW "):\n    return y\n"
                     "  @R.function(pure=False)\n"
                     "  def main(x: " ROW ", t: R.Tuple(" ROW ", " ROW "), z: " SIZED(
                         "\"n\"") ", c: R.Tensor((), \"bool\")):\n    m = T.int64()\n    ",
                     joined, "\n", NULL);
}

/* "[a B] c": a block is in brackets, and its outputs are in capitals. */
static void append_outline(GString *out, const FscBody *body) {
  for (guint32 i = 0; i < body->n_blocks; i++) {
    const FscBlock *block = &body->blocks[i];
    for (guint32 j = 0; j < block->n_bindings; j++) {
      const FscValue *binding = block->bindings[j];
      g_autofree char *capitals = g_ascii_strup(binding->name, -1);
      g_string_append(out, i + j > 0 ? " " : "");
      g_string_append(out, block->is_dataflow && j == 0 ? "[" : "");
      g_string_append(out, block->is_dataflow && !binding->is_local ? capitals : binding->name);
      for (int branch = 0; binding->expr->kind == FSC_EXPR_IF && branch < 2; branch++) {
        append_outline(g_string_append_c(out, '{'), &binding->expr->branches[branch]);
        g_string_append_c(out, '}');
      }
    }
    g_string_append(out, block->is_dataflow ? "]" : "");
  }
}

static void test_blocks(void) {
  static const struct {
    const char *body;
    guint32 min_size;
    const char *outline;
    const char *text;
  } cases[] = {
      {"a = R.exp(x); b = R.exp(a); R.print(b); d = R.exp(b); return d", 2, "[a B] _ d", ""},
      {"a = R.exp(x); b = R.exp(a); return b", 3, "a b", ""},
      /* Once n is tied to m, even a call on older values is typed with m. */
      {"e = R.call_packed(\"e\", ty_args=R.Tensor(ndim=1, dtype=\"float32\")); "
       "a = R.match_cast(e, " SIZED("m") "); b = R.match_cast(a, " SIZED(
           "n") "); "
                "d = R.exp(z); R.print(b, d); return x",
       9, "e a d _", "d: R.Tensor((m,)"},
      /* What a cast in a branch tells of n ends with the branch. */
      {"if c:;   a = R.match_cast(x, " SIZED(
           "n") ");   r = x; else:;   r = x; d = R.exp(z); return d",
       9, "r{}{} d", "d: R.Tensor((n,)"},
      {"a = R.exp(x); return a", 0, "[A]", ""},
      {"with R.dataflow():;   a = R.exp(x);   R.output(a); b = R.exp(a); return b", 9, "[a B]", ""},
      {"a = R.exp(x); b = a; return b", 2, "[B]", "b: "},
      {"a = R.exp(x); b = a; d = a; return b, d", 2, "[B]", "return (b, b)"},
      {"a = x; b = a; return b", 2, "", "return x"},
      {"a = R.exp(x); b = R.exp(a); R.print(x); d = a; return b", 2, "[A B] _", ""},
      {"p = t[0]; q = t[1]; u = (p, q); return u", 2, "[p q]", "return t"},
      {"k = R.const(1.0); a = R.add(x, k); return a", 2, "[k A]", "R.add(x, k)"},
      {"k = R.const(1.0); a = R.add(x, k); return a, k", 2, "[K A]", "R.add(x, R.const(1.0))"},
      {"a = R.match_cast(x, " SIZED("m") "); b = R.zeros(R.shape([m * 2]), \"int8\"); return b", 2,
       "[B]", "R.shape([8])"},
      {"a = R.exp(x); b = R.match_cast(a, R.Tensor); return b", 2, "[B]",
       "R.match_cast(R.exp(x), "},
      {"s = R.shape_of(z); u = s; R.print(x); a = R.match_cast(x, R.Tensor(u, \"float32\", "
       "ndim=1)); "
       "return x",
       2, "[U] _ a", "R.match_cast(x, R.Tensor(u"},
      {"if c:;   a = R.exp(x);   r = R.exp(a); else:;   r = x; return r", 2, "r{[a R_THEN]}{}", ""},
      {"if c:;   r = R.exp(x); else:;   r = z; return r", 2,
       "r{r_then then_branch_with_dyn}{else_branch_with_dyn}", ""},
      {"a = R.exp(x); @R.function; def f(y: " ROW "):;   return a; b = f(x); return b", 2,
       "[A f B]", ""},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_test_message("%s", cases[i].body);
    g_autofree char *text = script(cases[i].body);
    g_autoptr(FscModule) module = test_read(text);
    g_autoptr(FscDataflow) dataflow =
        fsc_dataflow_new(module, cases[i].min_size, FSC_RESULT_AS_PRINTED, NULL);
    g_autoptr(GString) outline = g_string_new(NULL);
    append_outline(outline, &fsc_module_function(dataflow->module, 2)->body);
    g_assert_cmpstr(outline->str, ==, cases[i].outline);
    g_assert_cmpuint(dataflow->flaws->len, ==, 0);
    g_autofree char *written = test_write(dataflow->module);
    assert_contains(written, cases[i].text);
  }
}

static TestRun run_on(const char *body, const char *arguments) {
  g_autoptr(TestFolder) folder = test_folder_new();
  g_autofree char *text = script(body);
  test_put_file(folder, "in.py", text);
  return test_run(folder, "%s in.py", arguments);
}

static void test_reasons(void) {
  static const char *const cases[][3] = {
      {"R.print(x)", "impure-operator", "R.print has an effect"},
      {"a = R.call_packed(\"f\", x)", "packed-call", "R.call_pure_packed says"},
      {"a = M.noisy(x)", "impure-function", "noisy is not declared pure"},
      {"M.kernel(x)", "kernel-call", "R.call_tir is the pure way"},
      {"if c:;   a = x; else:;   a = x", "branch", "control flow"},
      {"if c:;   a = R.exp(x); else:;   a = z", "added-cast", "to give a branch the type"},
      {"a = R.exp(x); R.print(a)", "short-run",
       "from the start to R.print (line 13) has only 1 binding; --min-size 1"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *body = g_strconcat(cases[i][0], "; return x", NULL);
    g_auto(TestRun) json = run_on(body, "dataflow --json");
    g_auto(TestRun) text = run_on(body, "dataflow --explain");
    assert_contains(json.out, cases[i][1]);
    assert_contains(text.out, cases[i][2]);
    g_assert_cmpint(text.status, ==, 0);
  }
}

static void test_ill_formed_result_is_a_hazard(void) {
  static const char body[] =
      "a = R.exp(x); u = (a, x); R.print(x); b = u[0]; d = R.exp(b); return d";
  g_auto(TestRun) run = run_on(body, "dataflow");
  g_assert_cmpint(run.status, ==, 1);
  assert_contains(run.out, "R.exp(a)");
  assert_contains(run.err, "in.py:16:5: error: ConvertToDataflow makes an ill-formed module");
  g_auto(TestRun) groups = run_on(body, "groups --convert-dataflow");
  g_assert_cmpint(groups.status, ==, 2);
  g_assert_cmpstr(groups.out, ==, "");
}

static void test_failures_of_tvm(void) {
  static const char *const cases[][2] = {
      {"a = R.match_cast(x, " SIZED("m") "); b = R.concat((x, x)); d = R.match_cast(b, " SIZED(
           "m") ")",
       "makes m 8, and an earlier one made it 4"},
      {"b = R.concat((z, z)); d = R.match_cast(b, " SIZED("n") ")", "leads back to itself"},
      {"b = R.unheard_of(x); d = R.match_cast(b, " ROW ")", "which is not known"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *body = g_strconcat(cases[i][0], "; return x", NULL);
    g_auto(TestRun) run = run_on(body, "dataflow");
    g_assert_cmpint(run.status, ==, 2);
    g_assert_cmpstr(run.out, ==, "");
    assert_contains(run.err, cases[i][1]);
  }
}

static void test_conversion_before_fusion(void) {
  g_auto(TestRun) plain = test_run(NULL, "groups examples/no-blocks.py");
  assert_contains(plain.err, "--convert-dataflow");
  assert_lacks(plain.out, "fused_");
  g_auto(TestRun) converted = test_run(NULL, "why examples/no-blocks.py product hidden "
                                             "--convert-dataflow --json");
  assert_contains(converted.out, "\"fused\": true");
  assert_lacks(converted.err, "--convert-dataflow");
  g_auto(TestRun) idle = test_run(NULL, "groups examples/no-blocks.py --min-size 1");
  assert_contains(idle.err, "--min-size needs --convert-dataflow");
}

static void test_picture(void) {
  g_auto(TestRun) run = test_run(NULL, "draw examples/no-blocks.py --view blocks");
  g_assert_cmpint(run.status, ==, 0);
  assert_contains(run.out, "data-name=\"main:scaled\"");
  assert_contains(run.out, "run too short");
  assert_contains(run.out, "same (output)");
}

/* A module that is all one block already loses its aliases, and then nothing more. */
static void test_second_conversion_changes_nothing(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(7);
  for (int i = 0; i < 100; i++) {
    g_autofree char *program = test_random_program(random, 20);
    g_autofree char *dump = test_dump(program);
    g_autoptr(FscModule) module = test_read(dump);
    g_autoptr(FscModule) once = fsc_convert_for_fusion(module, 2, NULL);
    g_autoptr(FscModule) twice = fsc_convert_for_fusion(once, 2, NULL);
    g_autofree char *first = test_write(once);
    g_autofree char *second = test_write(twice);
    g_assert_cmpstr(first, ==, second);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/dataflow/blocks", test_blocks);
  g_test_add_func("/dataflow/reasons", test_reasons);
  g_test_add_func("/dataflow/ill-formed-result-is-a-hazard", test_ill_formed_result_is_a_hazard);
  g_test_add_func("/dataflow/failures-of-tvm", test_failures_of_tvm);
  g_test_add_func("/dataflow/conversion-before-fusion", test_conversion_before_fusion);
  g_test_add_func("/dataflow/picture", test_picture);
  g_test_add_func("/dataflow/second-conversion-changes-nothing",
                  test_second_conversion_changes_nothing);
  return g_test_run();
}
