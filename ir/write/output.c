#include "ir/write/output.h"

#include "ir/write/tvmscript.h"

void fsc_write_module(const FscModule *module, FILE *file) {
  fsc_write_tvmscript(module, file);
}

const char *fsc_module_extension(const FscModule *module G_GNUC_UNUSED) {
  return "py";
}
