/* Spares a question the parsing of a text that the one before has parsed.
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
  GPtrArray *untyped; /* its constants that the dump gives no type */
};

/* The others change the store, or print names that depend on what is in it. */
static const char *const sharers[] = {"draw", "graph", "groups", "missed", "why", NULL};

static void forget(FscMemo *memo) {
  g_clear_pointer(&memo->module, fsc_module_free);
  g_clear_pointer(&memo->untyped, g_ptr_array_unref);
}

void fsc_memo_free(FscMemo *memo) {
  if (memo)
    forget(memo);
  g_free(memo);
}

static void add_untyped(const FscExpr *expr, gpointer untyped) {
  if (expr->kind == FSC_EXPR_CONSTANT && !expr->constant->type)
    g_ptr_array_add(untyped, (gpointer)expr->constant);
}

static void remember(FscMemo *memo, const FscModule *module, gsize start) {
  *memo = (FscMemo){fsc_module_copy(module), start, 0, g_ptr_array_new()};
  for (guint i = 0; module->store->n_constants > 0 && i < module->functions->len; i++) {
    FscExpr whole = {.kind = FSC_EXPR_FUNCTION, .function = fsc_module_function(module, i)};
    if (whole.function->kind == FSC_FUNCTION_GRAPH)
      fsc_expr_visit(&whole, add_untyped, memo->untyped);
  }
}

/* A prediction writes the types that it infers into the constants, and the next must not see them.
 */
static FscModule *recall(const FscMemo *memo) {
  for (guint i = 0; i < memo->untyped->len; i++)
    ((FscConstant *)memo->untyped->pdata[i])->type = NULL;
  return fsc_module_copy(memo->module);
}

static gboolean is_same(const FscSource *a, const FscSource *b) {
  return a == b || (g_str_equal(a->name, b->name) && fsc_slice_equal(a->text, b->text));
}

static FscModule *read_or_recall(const FscDump *dump, gpointer data, GError **error) {
  FscMemo *memo = data;
  gsize start = (gsize)(dump->range.data - dump->source->text.data);
  if (memo->module && memo->start == start && ++memo->n_uses < MOST_USES &&
      is_same(memo->module->store->source, dump->source))
    return recall(memo);
  forget(memo);
  FscModule *module = fsc_read_dump(dump, error);
  if (module && dump->source->text.length <= MOST_BYTES)
    remember(memo, module, start);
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
