/* A TE program as text, as JSON and as pictures. A JSON view adds its keys to an open object.
 *
 * `part` is a sub-graph, or NULL. With one, the text and the reach graph have only its operations.
 */
#pragma once

#include "analysis/te/te.h"
#include "render/text/json.h"
#include "render/text/terminal.h"

void fsc_print_te(FscTerminal terminal, const FscTe *te, const GPtrArray *part);
/* The counts, and each scan's verdicts. */
void fsc_print_te_summary(FscTerminal terminal, const FscTe *te);

/* JSON spells out each attach path, which for a chain of attachments is quadratic. This refuses
 * what would be too long, and fsc_json_te() then leaves the paths out. */
gboolean fsc_te_fits_json(const FscTe *te, GError **error);
void fsc_json_te(FscJson *json, const FscTe *te, const GPtrArray *part);
