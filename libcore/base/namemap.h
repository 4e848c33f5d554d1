/* A hash table from names to pointers, in an arena. A zeroed one is empty. */
#ifndef TICKQ_BASE_NAMEMAP_H
#define TICKQ_BASE_NAMEMAP_H

#include "libcore/base/arena.h"

struct namemap {
	struct named *slots;
	size_t count, room;
};

/* NULL if it is not there. */
void *namemap_get(const struct namemap *map, const char *name);

/* For a new name, which must last as long as the map. Without memory it marks the arena. */
void namemap_put(struct arena *arena, struct namemap *map, const char *name, void *value);

#endif
