/* fusescope(1), in roff. */

#include "config.h"
#include "tools/manual/manual.h"

/* One line of text, in which code is bold. */
static void write_text(FILE *file, const char *text) {
  gboolean is_code = FALSE;
  fputs("\\&", file);
  for (; *text; text++) {
    if (*text == '`') {
      is_code = !is_code;
      fputs(is_code ? "\\fB" : "\\fR", file);
    } else if (*text == '-') {
      fputs("\\-", file);
    } else if (*text == '\\') {
      fputs("\\e", file);
    } else {
      fputc(*text == '\n' ? ' ' : *text, file);
    }
  }
  fputc('\n', file);
}

static void write_command(FILE *file, const FscCommand *command) {
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_printf(text, "%s. %s", command->summary, command->description);
  fprintf(file, ".TP\n\\fB%s\\fR \\fI%s\\fR\n", command->name, command->operands);
  write_text(file, text->str);
  g_string_assign(text, "Options:");
  for (const FscOption *option = fsc_options; option->name; option++)
    if (fsc_command_takes(command, option))
      g_string_append_printf(text, " `--%s`", option->name);
  fputs(".IP\n", file);
  write_text(file, text->str);
}

void fsc_write_man_page(FILE *file) {
  fprintf(file,
          ".TH FUSESCOPE 1 \"\" \"fusescope " FSC_VERSION "\"\n.nh\n.ad l\n"
          ".SH NAME\nfusescope \\- " FSC_PURPOSE "\n"
          ".SH SYNOPSIS\n.B fusescope\n.I COMMAND FILE\n.RI [ OPTION ...]\n"
          ".SH COMMANDS\nWithout a command, it is\n.BR %s .\n",
          fsc_commands[0]->name);
  for (const FscCommand *const *command = fsc_commands; *command; command++)
    write_command(file, *command);
  fputs(".SH OPTIONS\n", file);
  for (const FscOption *option = fsc_options; option->name; option++) {
    g_autofree char *usage = fsc_option_usage(option);
    fputs(".TP\n.B ", file);
    write_text(file, usage);
    write_text(file, option->help);
  }
  for (const FscManualSection *section = fsc_manual_sections; section->heading; section++) {
    g_autofree char *heading = g_ascii_strup(section->heading, -1);
    fprintf(file, ".SH %s\n", heading);
    write_text(file, section->text);
  }
}
