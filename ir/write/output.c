#include "ir/write/output.h"

#include "ir/relay/text.h"
#include "ir/write/tvmscript.h"

void fsc_write_module(const FscModule *module, FILE *file) {
  if (module->store->dialect.is_relay)
    fsc_write_relay(module, file);
  else
    fsc_write_tvmscript(module, file);
}

const char *fsc_module_extension(const FscModule *module) {
  return module->store->dialect.is_relay ? "relay" : "py";
}
