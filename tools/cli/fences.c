#include "tools/cli/fences.h"

#include "ir/lines.h"

/* The run of three or more backticks or tildes with which a line starts, past its indent. */
static FscSlice fence_of(FscSlice line) {
  FscSlice text = fsc_trim_start(line);
  gsize length = 0;
  while (length < text.length && text.data[length] == *text.data &&
         (*text.data == '`' || *text.data == '~'))
    length++;
  return (FscSlice){text.data, length >= 3 ? length : 0};
}

static FscSlice after(FscSlice line, FscSlice part) {
  return fsc_trim(fsc_slice_between(fsc_slice_end(part), fsc_slice_end(line)));
}

/* Takes lines off `rest` up to the one that closes `opening`. Without one, it has no data. */
static FscSlice take_block(FscSlice *rest, FscSlice opening) {
  while (rest->length > 0) {
    FscSlice line = fsc_take_line(rest);
    FscSlice fence = fence_of(line);
    if (fence.length >= opening.length && *fence.data == *opening.data &&
        after(line, fence).length == 0)
      return line;
  }
  return (FscSlice){0};
}

static void take_options(FscFence *fence) {
  while (fence->content.length > 0) {
    FscSlice rest = fence->content;
    FscSlice line = fsc_trim(fsc_take_line(&rest));
    const char *colon = fsc_starts_with(line, ":") ? fsc_find(fsc_slice_after(line, 1), ":") : NULL;
    if (!colon)
      return;
    FscFenceOption option = {fsc_slice_between(line.data + 1, colon),
                             after(line, (FscSlice){colon, 1})};
    g_array_append_val(fence->options, option);
    fence->content = rest;
  }
}

static void clear_fence(gpointer fence) {
  g_array_unref(((FscFence *)fence)->options);
}

GArray *fsc_find_fences(const FscSource *page, GError **error) {
  g_autoptr(GArray) fences = g_array_new(FALSE, FALSE, sizeof(FscFence));
  g_array_set_clear_func(fences, clear_fence);
  for (FscSlice rest = page->text; rest.length > 0;) {
    FscSlice line = fsc_take_line(&rest);
    FscSlice opening = fence_of(line);
    FscSlice info = after(line, opening);
    if (opening.length == 0 || (*opening.data == '`' && fsc_find(info, "`")))
      continue;
    FscSlice name = {info.data, 0};
    while (name.length < info.length && !g_ascii_isspace(name.data[name.length]))
      name.length++;
    const char *content = rest.data;
    FscSlice closing = take_block(&rest, opening);
    if (!fsc_slice_is(name, "fusescope") && !fsc_slice_is(name, "{fusescope}"))
      continue;
    if (!closing.data) {
      fsc_source_error(page, error, opening, "this block is never closed");
      return NULL;
    }
    FscFence fence = {
        .whole = fsc_slice_between(opening.data, fsc_slice_end(fsc_trim_end(closing))),
        .opening = fsc_trim(line),
        .file = after(info, name),
        .options = g_array_new(FALSE, FALSE, sizeof(FscFenceOption)),
        .content = fsc_slice_between(content, closing.data),
    };
    take_options(&fence);
    if (fsc_trim(fence.content).length == 0)
      fence.content.length = 0;
    g_array_append_val(fences, fence);
  }
  return g_steal_pointer(&fences);
}

FscSource *fsc_fence_source(const FscSource *page, const FscFence *fence, gboolean keeps_place) {
  const char *start = fence->opening.data;
  gsize indent = (gsize)(start - fsc_line_start(page->text.data, start));
  GString *text = g_string_new(NULL);
  for (gsize i = keeps_place ? fsc_source_line_number(page, fence->content.data) : 1; i > 1; i--)
    g_string_append_c(text, '\n');
  for (FscSlice rest = fence->content; rest.length > 0;) {
    FscSlice line = fsc_take_line(&rest);
    fsc_append_slice(text,
                     fsc_slice_after(line, MIN(indent, line.length - fsc_trim_start(line).length)));
    g_string_append_c(text, '\n');
  }
  g_autoptr(GBytes) bytes = g_string_free_to_bytes(text);
  return fsc_source_new(keeps_place ? page->name : "module", bytes);
}
