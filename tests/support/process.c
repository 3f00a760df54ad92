/* Running the built program, in folders of its own. */

#include "tests/support/support.h"

#include <glib/gstdio.h>
#include <sys/wait.h>

const char *test_program(void) {
  return TEST_PROGRAM;
}

TestRun test_run(const char *folder, const char *arguments, ...) {
  va_list values;
  va_start(values, arguments);
  g_autofree char *rest = g_strdup_vprintf(arguments, values);
  va_end(values);

  g_autofree char *program = g_shell_quote(TEST_PROGRAM);
  g_autofree char *line = g_strconcat(program, " ", rest, NULL);
  g_auto(GStrv) words = NULL;
  g_autoptr(GError) error = NULL;
  TestRun run = {0};
  if (g_shell_parse_argv(line, NULL, &words, &error))
    g_spawn_sync(folder ? folder : TEST_ROOT, words, NULL, G_SPAWN_DEFAULT, NULL, NULL, &run.out,
                 &run.err, &run.status, &error);
  g_assert_no_error(error);
  if (!WIFEXITED(run.status) || WEXITSTATUS(run.status) > 2)
    g_error("%s crashed:\n%s", line, run.err);
  run.status = WEXITSTATUS(run.status);
  return run;
}

void test_run_clear(TestRun *run) {
  g_free(run->out);
  g_free(run->err);
}

TestFolder *test_folder_new(void) {
  char *folder = g_dir_make_tmp("fusescope-XXXXXX", NULL);
  g_assert_nonnull(folder);
  return folder;
}

void test_folder_free(TestFolder *folder) {
  g_autoptr(GDir) entries =
      g_file_test(folder, G_FILE_TEST_IS_SYMLINK) ? NULL : g_dir_open(folder, 0, NULL);
  for (const char *name; entries && (name = g_dir_read_name(entries));)
    test_folder_free(g_build_filename(folder, name, NULL));
  g_assert_cmpint(g_remove(folder), ==, 0);
  g_free(folder);
}

void test_put_file(const char *folder, const char *name, const char *content) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  g_assert_true(g_file_set_contents(path, content, -1, NULL));
}

char *test_get_file(const char *folder, const char *name) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  char *content = NULL;
  return g_file_get_contents(path, &content, NULL, NULL) ? content : NULL;
}
