#include "tools/cli/files.h"

#include "tools/cli/depfile.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct Output Output;
struct Output {
  char *path;
  char *temporary; /* NULL for a device or pipe, which is written in place */
  FILE *stream;
  Output *next;
};

struct FscFiles {
  const FscRun *run;
  GPtrArray *inputs;
  GPtrArray *targets; /* the paths of the outputs, as they were given */
  Output *outputs;
  char *new_folder;
  pid_t owner;
};

/* A signal handler can reach nothing but a global. */
static FscFiles *volatile open_files;

static void remove_temporaries(const FscFiles *files) {
  for (const Output *output = files->outputs; output; output = output->next)
    if (output->temporary)
      unlink(output->temporary);
  if (files->new_folder)
    rmdir(files->new_folder);
}

static void on_signal(int number) {
  if (open_files && open_files->owner == getpid())
    remove_temporaries(open_files);
  raise(number);
}

static void remove_on_signal(FscFiles *files) {
  static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ};
  files->owner = getpid();
  open_files = files;
  for (gsize i = 0; i < G_N_ELEMENTS(signals); i++) {
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = (int)SA_RESETHAND};
    struct sigaction earlier;
    if (sigaction(signals[i], NULL, &earlier) == 0 && earlier.sa_handler == SIG_DFL)
      sigaction(signals[i], &action, NULL);
  }
}

FscFiles *fsc_files_new(const FscRun *run) {
  FscFiles *files = g_new0(FscFiles, 1);
  files->run = run;
  files->inputs = fsc_run_inputs(run);
  files->targets = g_ptr_array_new_with_free_func(g_free);
  if (run->owns_process)
    remove_on_signal(files);
  return files;
}

void fsc_files_add_inputs(FscFiles *files, const FscRun *run) {
  g_ptr_array_extend_and_steal(files->inputs, fsc_run_inputs(run));
}

void fsc_files_free(FscFiles *files) {
  remove_temporaries(files);
  if (files->run->owns_process)
    open_files = NULL;
  while (files->outputs) {
    Output *output = files->outputs;
    files->outputs = output->next;
    if (output->stream)
      fclose(output->stream);
    g_free(output->path);
    g_free(output->temporary);
    g_free(output);
  }
  g_ptr_array_unref(files->inputs);
  g_ptr_array_unref(files->targets);
  g_free(files->new_folder);
  g_free(files);
}

static gboolean fail(const char *path, GError **error) {
  g_set_error(error, FSC_ERROR, FSC_ERROR_OUTPUT, "cannot write '%s': %s", path, g_strerror(errno));
  return FALSE;
}

gboolean fsc_files_make_folder(FscFiles *files, const char *path, GError **error) {
  if (g_file_test(path, G_FILE_TEST_IS_DIR))
    return TRUE;
  if (g_mkdir_with_parents(path, 0777) != 0)
    return fail(path, error);
  g_free(files->new_folder);
  files->new_folder = g_strdup(path);
  return TRUE;
}

static gboolean is_input(const FscFiles *files, const GStatBuf *target) {
  for (guint i = 0; i < files->inputs->len; i++) {
    const char *input = files->inputs->pdata[i];
    GStatBuf status;
    int failed = g_str_equal(input, "-") ? fstat(STDIN_FILENO, &status) : g_stat(input, &status);
    if (!failed && status.st_dev == target->st_dev && status.st_ino == target->st_ino)
      return TRUE;
  }
  return FALSE;
}

/* A file that exists keeps its permissions, and a link to it stays a link. */
static FILE *open_temporary(Output *output, const char *path, const GStatBuf *existing) {
  char *resolved = existing ? realpath(path, NULL) : NULL;
  output->path = g_strdup(resolved ? resolved : path);
  free(resolved);
  g_autofree char *folder = g_path_get_dirname(output->path);
  g_autofree char *temporary = g_build_filename(folder, ".fusescope-XXXXXX", NULL);
  int descriptor = g_mkstemp_full(temporary, O_RDWR | O_CLOEXEC, 0666);
  if (descriptor < 0)
    return NULL;
  output->temporary = g_steal_pointer(&temporary);
  if (existing)
    fchmod(descriptor, existing->st_mode & 0777);
  return fdopen(descriptor, "w");
}

FILE *fsc_files_open(FscFiles *files, const char *path, GError **error) {
  if (!path || g_str_equal(path, "-"))
    return files->run->out.file;
  GStatBuf status;
  gboolean exists = g_stat(path, &status) == 0;
  if (exists && S_ISREG(status.st_mode) && is_input(files, &status)) {
    g_set_error(error, FSC_ERROR, FSC_ERROR_USAGE,
                "'%s' is an input, and an output may not replace it", path);
    return NULL;
  }
  g_ptr_array_add(files->targets, g_strdup(path));
  Output *output = g_new0(Output, 1);
  output->next = files->outputs;
  files->outputs = output;
  if (exists && !S_ISREG(status.st_mode)) {
    output->path = g_strdup(path);
    output->stream = fopen(path, "w");
  } else {
    output->stream = open_temporary(output, path, exists ? &status : NULL);
  }
  if (!output->stream)
    fail(path, error);
  return output->stream;
}

static gboolean have_same_content(const char *a, const char *b) {
  g_autoptr(GMappedFile) first = g_mapped_file_new(a, FALSE, NULL);
  g_autoptr(GMappedFile) second = first ? g_mapped_file_new(b, FALSE, NULL) : NULL;
  return second &&
         fsc_slice_equal(
             (FscSlice){g_mapped_file_get_contents(first), g_mapped_file_get_length(first)},
             (FscSlice){g_mapped_file_get_contents(second), g_mapped_file_get_length(second)});
}

static gboolean add_depfile(FscFiles *files, const char *path, GError **error) {
  g_autoptr(GPtrArray) targets = g_steal_pointer(&files->targets);
  files->targets = g_ptr_array_new_with_free_func(g_free);
  if (targets->len == 0 || g_ptr_array_find_with_equal_func(targets, path, g_str_equal, NULL)) {
    g_set_error(error, FSC_ERROR, FSC_ERROR_USAGE,
                "--depfile needs an output in another file, to be the target of its rule");
    return FALSE;
  }
  /* Ninja refuses a rule with targets that the build file does not name. */
  const char *named = files->run->arguments.output;
  if (named && !g_str_equal(named, "-")) {
    g_ptr_array_set_size(targets, 0);
    g_ptr_array_add(targets, g_strdup(named));
  }
  FILE *file = fsc_files_open(files, path, error);
  if (file)
    fsc_write_depfile(file, targets, files->inputs);
  return file != NULL;
}

gboolean fsc_files_commit(FscFiles *files, GError **error) {
  const char *depfile = files->run->arguments.depfile;
  if (depfile && !add_depfile(files, depfile, error))
    return FALSE;
  for (Output *output = files->outputs; output; output = output->next) {
    gboolean failed = ferror(output->stream);
    if (fclose(g_steal_pointer(&output->stream)) != 0 || failed)
      return fail(output->path, error);
  }
  for (Output *output = files->outputs; output; output = output->next) {
    if (!output->temporary || have_same_content(output->path, output->temporary))
      continue;
    if (g_rename(output->temporary, output->path) != 0)
      return fail(output->path, error);
    g_clear_pointer(&output->temporary, g_free);
  }
  return TRUE;
}
