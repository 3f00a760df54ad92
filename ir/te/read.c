#include "ir/te/read.h"

#include "ir/read/dumps.h"
#include "ir/read/plain-text.h"

/* The rest of a longer line is weights. */
enum {
  LONGEST_LINE = 1000
};

static gboolean has_any(FscSlice text, const char *const *parts) {
  for (; *parts; parts++)
    if (memmem(text.data, text.length, *parts, strlen(*parts)))
      return TRUE;
  return FALSE;
}

static char first_character(FscSlice text) {
  for (gsize i = 0; i < text.length; i++)
    if (!g_ascii_isspace(text.data[i]))
      return text.data[i];
  return '\0';
}

/* The search ends at the first line that belongs to one language, so a dump is not read far. */
static gboolean starts_like_te(FscSlice text) {
  static const char *const te[] = {"placeholder(", "te.compute(", "create_schedule(", NULL};
  static const char *const others[] = {".ir_module", ".function", ".prim_func", "def @", NULL};
  for (const char *start = text.data, *end; start < fsc_slice_end(text); start = end + 1) {
    end = memchr(start, '\n', (gsize)(fsc_slice_end(text) - start));
    FscSlice line = fsc_slice_between(start, end ? end : fsc_slice_end(text));
    line.length = MIN(line.length, LONGEST_LINE);
    char first = first_character(line);
    if ((first == '@' || first == 'd') && has_any(line, others))
      return FALSE;
    if (first != '#' && has_any(line, te))
      return TRUE;
    if (!end)
      break;
  }
  return FALSE;
}

/* A script or log that has TE above a module goes by the module. */
gboolean fsc_is_te(FscSource *source) {
  static const char *const nodes[] = {"PlaceholderOp\"", "ComputeOp\"", "ExternOp\"", NULL};
  if (first_character(source->text) == '{')
    return has_any(source->text, nodes);
  g_autoptr(FscDumps) dumps = starts_like_te(source->text) ? fsc_dumps_new(source, NULL) : NULL;
  return dumps && fsc_dump_at(dumps, 0)->form == FSC_DUMP_OTHER;
}

FscTeProgram *fsc_read_te(FscSource *file, GError **error) {
  gboolean is_json = first_character(file->text) == '{';
  const char *start = NULL;
  g_autoptr(FscSource) source =
      is_json ? fsc_source_ref(file) : fsc_plain_text(file, &start, error);
  g_autoptr(FscTeProgram) program = source ? fsc_te_program_new(source) : NULL;
  gboolean is_read = program && (is_json ? fsc_read_te_json : fsc_read_te_python)(program, error);
  return is_read ? g_steal_pointer(&program) : NULL;
}
