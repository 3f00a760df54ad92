#include "ir/read/input.h"

#include "ir/read/tvmscript.h"

FscModule *fsc_read_module(FscSource *source, GError **error) {
  return fsc_read_tvmscript(source, source->text, error);
}

FscModule *fsc_open_module(const char *path, GError **error) {
  g_autoptr(FscSource) source = fsc_source_open(path, error);
  return source ? fsc_read_module(source, error) : NULL;
}
