#include "ir/arena.h"

#include <string.h>

enum {
  CHUNK_SIZE = 32 * 1024,
  ALIGNMENT = 8,
};

struct FscArena {
  char *chunk;
  gsize used;
  GPtrArray *retired; /* full chunks, and allocations too large for one */
};

FscArena *fsc_arena_new(void) {
  FscArena *arena = g_new0(FscArena, 1);
  arena->chunk = g_malloc0(CHUNK_SIZE);
  arena->retired = g_ptr_array_new_with_free_func(g_free);
  return arena;
}

void fsc_arena_free(FscArena *arena) {
  g_ptr_array_unref(arena->retired);
  g_free(arena->chunk);
  g_free(arena);
}

void fsc_arena_reset(FscArena *arena) {
  g_ptr_array_set_size(arena->retired, 0);
  memset(arena->chunk, 0, arena->used);
  arena->used = 0;
}

gpointer fsc_arena_alloc(FscArena *arena, gsize size) {
  size = (size + ALIGNMENT - 1) & ~(gsize)(ALIGNMENT - 1);
  if (G_UNLIKELY(size > CHUNK_SIZE - arena->used)) {
    if (size > CHUNK_SIZE / 4) {
      gpointer large = g_malloc0(size);
      g_ptr_array_add(arena->retired, large);
      return large;
    }
    g_ptr_array_add(arena->retired, arena->chunk);
    arena->chunk = g_malloc0(CHUNK_SIZE);
    arena->used = 0;
  }
  gpointer memory = arena->chunk + arena->used;
  arena->used += size;
  return memory;
}

gpointer fsc_arena_copy(FscArena *arena, gconstpointer data, gsize size) {
  gpointer copy = fsc_arena_alloc(arena, size);
  return size > 0 ? memcpy(copy, data, size) : copy;
}

char *fsc_arena_strndup(FscArena *arena, const char *text, gsize length) {
  char *copy = fsc_arena_alloc(arena, length + 1);
  return length > 0 ? memcpy(copy, text, length) : copy;
}

char *fsc_arena_printf(FscArena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return fsc_arena_strndup(arena, text, strlen(text));
}
