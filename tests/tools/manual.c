/* The man page, the completions and the reference, which are made from the tables. */

#include "tests/support/support.h"

/* What a line of bash prints. */
static char *bash(const char *line) {
  const char *words[] = {"bash", "-ec", line, NULL};
  g_autofree char *folder = g_test_build_filename(G_TEST_BUILT, "../tools/manual", NULL);
  char *out = NULL;
  int status = 0;
  g_assert_true(g_spawn_sync(folder, (char **)words, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &out,
                             NULL, &status, NULL));
  g_assert_cmpint(status, ==, 0);
  return out;
}

static void test_bash_completion(void) {
  static const char *const cases[][2] = {
      {"gr", "groups graph\n"},
      {"groups in.py --max-d", "--max-depth\n"},
      {"fuse in.py --to", "\n"},
      {"missed in.py --top", "--top\n"},
      {"in.py --max-d", "--max-depth\n"},
      {"draw in.py --direction L", "LR\n"},
      {"draw in.py --direction = L", "LR\n"},
      {"draw in.py -o d", "\n"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *line = g_strdup_printf("set +e; source ./fusescope; COMP_WORDS=(fusescope %s);"
                                            "COMP_CWORD=$((${#COMP_WORDS[@]} - 1));"
                                            "_fusescope fusescope ${COMP_WORDS[COMP_CWORD]} "
                                            "${COMP_WORDS[COMP_CWORD - 1]}; echo ${COMPREPLY[@]}",
                                            cases[i][0]);
    g_autofree char *offered = bash(line);
    g_assert_cmpstr(offered, ==, cases[i][1]);
  }
}

/* The help is the witness of what there is. */
static void test_every_option_is_there(void) {
  g_autofree char *page = bash("sed 's/\\\\-/-/g' fusescope.1");
  g_autofree char *zsh = bash("cat _fusescope");
  g_autofree char *found =
      bash("for command in $(../fusescope --help | grep -oE '^ *[a-z]+ [A-Z]{3}' | "
           "grep -oE '[a-z]+' | grep -v fusescope); do echo $command; "
           "../fusescope $command --help | grep -oE -- '^ *(-., )?--[a-z-]+' | "
           "grep -oE -- '--.*'; done");
  g_auto(GStrv) names = g_strsplit(g_strstrip(found), "\n", -1);
  g_assert_cmpuint(g_strv_length(names), >, 50);
  for (char **name = names; *name; name++) {
    assert_contains(page, *name);
    assert_contains(zsh, *name);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/manual/bash-completion", test_bash_completion);
  g_test_add_func("/manual/every-option-is-there", test_every_option_is_there);
  return g_test_run();
}
