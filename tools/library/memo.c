/* Spares a question the parsing of a text that the one before has parsed, which is half its work.
 *
 * The input is still read each time and compared, so a changed file is always noticed. A module is
 * for one thread at a time: a question takes it out of its input, and one that finds none there
 * parses its own. */

#include "ir/read/input.h"
#include "tools/library/library.h"

enum {
  MOST_BYTES = 64 << 20, /* a longer text is mostly weights, too many to keep */
  MOST_USES = 16,        /* each fusion adds to the module's store */
};

struct FscMemo {
  FscModule *module;
  gsize start; /* of its dump, in its source */
  guint n_uses;
};

/* The others change the store, or print names that depend on what is in it. */
static const char *const sharers[] = {"draw", "graph", "groups", "missed", "why", NULL};

void fsc_memo_free(FscMemo *memo) {
  if (memo)
    g_clear_pointer(&memo->module, fsc_module_free);
  g_free(memo);
}

static gboolean is_same(const FscSource *a, const FscSource *b) {
  return a == b || (g_str_equal(a->name, b->name) && fsc_slice_equal(a->text, b->text));
}

static FscModule *read_or_recall(const FscDump *dump, gpointer data, GError **error) {
  FscMemo *memo = data;
  gsize start = (gsize)(dump->range.data - dump->source->text.data);
  if (memo->module && memo->start == start && ++memo->n_uses < MOST_USES &&
      is_same(memo->module->store->source, dump->source))
    return fsc_module_copy(memo->module);
  g_clear_pointer(&memo->module, fsc_module_free);
  FscModule *module = fsc_read_dump(dump, error);
  if (module && dump->source->text.length <= MOST_BYTES)
    *memo = (FscMemo){fsc_module_copy(module), start, 0};
  return module;
}

FscMemo *fsc_memo_take(const FscInput *input, FscRun *run) {
  if (!g_strv_contains(sharers, run->command->name))
    return NULL;
  FscMemo *memo = atomic_exchange(&((FscInput *)input)->memo, NULL);
  run->read_dump = read_or_recall;
  return run->read_data = memo ? memo : g_new0(FscMemo, 1);
}

void fsc_memo_give_back(const FscInput *input, FscMemo *memo) {
  if (memo)
    fsc_memo_free(atomic_exchange(&((FscInput *)input)->memo, memo));
}
