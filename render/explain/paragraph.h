/* Prose for a terminal: a label in the margin, and text wrapped beside it. */
#pragma once

#include "render/text/terminal.h"

/* Each line of `text` starts a new one, and keeps its leading spaces. Empties `text`, and prints
 * nothing if it was empty. */
void fsc_print_paragraph(FscTerminal terminal, const char *label, GString *text);
/* One line that is not wrapped, since it is there to be copied. */
void fsc_print_line(FscTerminal terminal, const char *label, const char *text);
