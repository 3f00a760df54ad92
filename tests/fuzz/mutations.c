/* A short, seeded stand-in for the fuzzer: each seed is taken, and no mutation of one crashes. */

#include "tests/fuzz/paths.h"
#include "tests/support/support.h"

enum {
  N_MUTATIONS = 600 /* of each seed */
};

static gsize pick(GRand *random, gsize limit) {
  return (gsize)g_rand_int_range(random, 0, (gint32)limit);
}

/* A word, a line or a few bytes, so that many mutations get past the parser. */
static FscSlice pick_part(GRand *random, const GString *text) {
  static const char *const separators[] = {" ,()[]\n", "\n", ""};
  const char *stops = separators[pick(random, G_N_ELEMENTS(separators))];
  const char *start = text->str + pick(random, text->len + 1);
  if (!*stops)
    return (FscSlice){start, pick(random, MIN(strlen(start), 8) + 1)};
  while (start > text->str && !strchr(stops, start[-1]))
    start--;
  return (FscSlice){start, strcspn(start, stops)};
}

static void mutate(GRand *random, GString *text) {
  FscSlice old = pick_part(random, text);
  FscSlice part = pick_part(random, text);
  g_autofree char *copy = g_strndup(part.data, part.length);
  gssize place = old.data - text->str;
  switch (pick(random, 12)) {
  case 0:
    g_string_truncate(text, (gsize)place);
    break;
  case 1:
    g_string_insert_c(text, place, (char)pick(random, 256));
    break;
  case 2:
    g_string_erase(text, place, (gssize)old.length);
    break;
  default:
    g_string_insert(g_string_erase(text, place, (gssize)old.length), place, copy);
  }
}

static void test_path_survives(gconstpointer data) {
  const FuzzPath *path = data;
  g_autofree char *root = test_path("tests/data/fuzz");
  g_autofree char *folder = g_build_filename(root, path->name, NULL);
  g_autoptr(GDir) seeds = g_dir_open(folder, 0, NULL);
  guint n_taken = 0;
  guint n_refused = 0;
  for (const char *name; (name = g_dir_read_name(seeds));) {
    g_autofree char *seed = test_get_file(folder, name);
    g_autoptr(GRand) random = g_rand_new_with_seed(g_str_hash(name));
    g_test_message("%s", name);
    g_assert_true(fuzz_run(path, (const guint8 *)seed, strlen(seed)));
    for (guint i = 0; i < N_MUTATIONS; i++) {
      g_autoptr(GString) text = g_string_new(seed);
      for (gsize n = 1 + pick(random, 3); n > 0; n--)
        mutate(random, text);
      ++*(fuzz_run(path, (const guint8 *)text->str, text->len) ? &n_taken : &n_refused);
    }
  }
  g_assert_cmpuint(n_taken, >, 0);
  g_assert_cmpuint(n_refused, >, 0);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  for (const FuzzPath *path = fuzz_paths; path->name; path++) {
    g_autofree char *name = g_strconcat("/mutations/", path->name, NULL);
    g_test_add_data_func(name, path, test_path_survives);
  }
  return g_test_run();
}
