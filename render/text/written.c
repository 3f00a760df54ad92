#include "render/text/written.h"

void fsc_print_written(FscTerminal terminal, const char *folder, const GPtrArray *names) {
  fsc_print(terminal, FSC_STYLE_STRONG, "Written to %s\n ", folder);
  for (guint i = 0; i < names->len; i++)
    fsc_print(terminal, FSC_STYLE_NAME, " %s", (const char *)names->pdata[i]);
  fsc_print(terminal, FSC_STYLE_PLAIN, "\n");
}

void fsc_json_written(FscJson *json, const char *folder, const GPtrArray *names) {
  fsc_json_string(json, "folder", folder);
  fsc_json_array(json, "files");
  for (guint i = 0; i < names->len; i++)
    fsc_json_string(json, NULL, names->pdata[i]);
  fsc_json_end_array(json);
}
