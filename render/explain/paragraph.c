#include "render/explain/paragraph.h"

enum {
  MARGIN = 10,
  WIDTH = 90,
};

/* The bytes of the words that fit in `room` characters; at least one word. */
static gsize fit(const char *line, glong room) {
  gsize length = strcspn(line, " ");
  for (gsize next = length; line[next]; length = next) {
    next += 1 + strcspn(line + next + 1, " ");
    if (next > (gsize)room && g_utf8_strlen(line, (gssize)next) > room)
      break;
  }
  return length;
}

void fsc_print_paragraph(FscTerminal terminal, const char *label, GString *text) {
  g_autofree char *valid = g_utf8_make_valid(text->str, -1);
  g_auto(GStrv) lines = g_strsplit(valid, "\n", -1);
  for (char **line = lines; *line; line++) {
    int indent = (int)strspn(*line, " ");
    int hang = indent > 0 ? indent + 2 : 0;
    for (const char *next = *line + indent; *next; label = "", indent = hang) {
      gsize length = fit(next, WIDTH - indent);
      fsc_print(terminal, *label ? FSC_STYLE_FAINT : FSC_STYLE_PLAIN, "%-*s", MARGIN + indent,
                label);
      fsc_print(terminal, FSC_STYLE_PLAIN, "%.*s\n", (int)length, next);
      next += length + (next[length] == ' ');
    }
  }
  g_string_truncate(text, 0);
}

void fsc_print_line(FscTerminal terminal, const char *label, const char *text) {
  fsc_print(terminal, FSC_STYLE_FAINT, "%-*s", MARGIN, label);
  fsc_print(terminal, FSC_STYLE_NAME, "%s\n", text);
}
