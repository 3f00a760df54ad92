/* The end of a report: its folder, and the names of the files in it. */
#pragma once

#include "render/text/json.h"
#include "render/text/terminal.h"

void fsc_print_written(FscTerminal terminal, const char *folder, const GPtrArray *names);
void fsc_json_written(FscJson *json, const char *folder, const GPtrArray *names);
