#include "libcore/base/namemap.h"

struct named {
	const char *name;
	void *value;
};

/* FNV-1a, and then the next free slot. */
static struct named *slot_for(const struct namemap *map, const char *name)
{
	uint64_t hash = UINT64_C(14695981039346656037);

	for (const char *at = name; *at; at++)
		hash = (hash ^ (unsigned char)*at) * UINT64_C(1099511628211);
	size_t place = (hash ^ hash >> 32) & (map->room - 1);
	while (map->slots[place].name && strcmp(map->slots[place].name, name) != 0)
		place = (place + 1) & (map->room - 1);
	return &map->slots[place];
}

void *namemap_get(const struct namemap *map, const char *name)
{
	return map->room ? slot_for(map, name)->value : NULL;
}

void namemap_put(struct arena *arena, struct namemap *map, const char *name, void *value)
{
	if (2 * map->count >= map->room) {
		struct namemap grown = { .count = map->count, .room = MAX(2 * map->room, 16) };

		grown.slots = arena_alloc(arena, grown.room, sizeof *grown.slots);
		if (!grown.slots)
			return;
		for (size_t i = 0; i < map->room; i++)
			if (map->slots[i].name)
				*slot_for(&grown, map->slots[i].name) = map->slots[i];
		*map = grown;
	}
	*slot_for(map, name) = (struct named){ name, value };
	map->count++;
}
