#include "tools/cli/depfile.h"

static int compare_paths(gconstpointer a, gconstpointer b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void add_input(GPtrArray *inputs, const char *path) {
  if (!path || !(g_str_equal(path, "-") || g_file_test(path, G_FILE_TEST_EXISTS)))
    return;
  g_ptr_array_add(inputs, g_strdup(path));
  g_autoptr(GPtrArray) names = fsc_list_dump_files(path, NULL);
  for (guint i = 0; names && i < names->len; i++)
    g_ptr_array_add(inputs, g_build_filename(path, names->pdata[i], NULL));
}

GPtrArray *fsc_run_inputs(const FscRun *run) {
  GPtrArray *inputs = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < run->n_operands; i++)
    add_input(inputs, run->operands[i]);
  for (const FscOption *option = fsc_options; option->name; option++) {
    gconstpointer field = G_STRUCT_MEMBER_P(&run->arguments, option->offset);
    if (g_strcmp0(option->placeholder, "FILE") != 0)
      continue;
    if (option->type == G_OPTION_ARG_FILENAME)
      add_input(inputs, *(char *const *)field);
    else
      for (char **path = *(char **const *)field; path && *path; path++)
        add_input(inputs, *path);
  }
  return inputs;
}

static void write_path(FILE *file, const char *before, const char *path) {
  fputs(before, file);
  for (; *path; path++) {
    if (strchr(" \t#:", *path))
      fputc('\\', file);
    else if (*path == '$')
      fputc('$', file);
    fputc(*path, file);
  }
}

void fsc_write_depfile(FILE *file, const GPtrArray *targets, GPtrArray *inputs) {
  g_ptr_array_sort(inputs, compare_paths);
  for (guint i = 0; i < targets->len; i++)
    write_path(file, i > 0 ? " " : "", targets->pdata[i]);
  fputc(':', file);
  for (guint i = 0; i < inputs->len; i++)
    if (!g_str_equal(inputs->pdata[i], "-") &&
        (i == 0 || !g_str_equal(inputs->pdata[i], inputs->pdata[i - 1])))
      write_path(file, " ", inputs->pdata[i]);
  fputc('\n', file);
}
