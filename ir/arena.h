/* A bump allocator. What it hands out is zeroed, and is freed all at once. */
#pragma once

#include <glib.h>

typedef struct FscArena FscArena;

FscArena *fsc_arena_new(void);
void fsc_arena_free(FscArena *arena);

/* Takes back all allocations, and keeps a chunk for the next ones. */
void fsc_arena_reset(FscArena *arena);

gpointer fsc_arena_alloc(FscArena *arena, gsize size);
gpointer fsc_arena_copy(FscArena *arena, gconstpointer data, gsize size);
char *fsc_arena_strndup(FscArena *arena, const char *text, gsize length);
char *fsc_arena_printf(FscArena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);

#define FSC_NEW(arena, Type, count) ((Type *)fsc_arena_alloc((arena), sizeof(Type) * (count)))

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FscArena, fsc_arena_free)
