#include "libcore/base/keysort.h"

#define FEW 48
#define BUCKETS 256

static void insertion_sort(struct keyed *items, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		struct keyed item = items[i];
		size_t k = i;

		for (; k && items[k - 1].key > item.key; k--)
			items[k] = items[k - 1];
		items[k] = item;
	}
}

/* By the highest eight bits in which the keys' range differs, and then each bucket likewise. */
void keysort(struct keyed *items, struct keyed *spare, size_t count)
{
	uint64_t least = UINT64_MAX, most = 0;
	bool sorted = true;

	if (count <= FEW) {
		insertion_sort(items, count);
		return;
	}
	for (size_t i = 0; i < count; i++) {
		sorted &= items[i].key >= most;
		least = MIN(least, items[i].key);
		most = MAX(most, items[i].key);
	}
	if (sorted)
		return;

	int shift = MAX(64 - __builtin_clzll(most - least) - 8, 0);
	size_t next[BUCKETS + 1] = { 0 };
	for (size_t i = 0; i < count; i++)
		next[((items[i].key - least) >> shift) + 1]++;
	for (size_t bucket = 1; bucket < BUCKETS; bucket++)
		next[bucket] += next[bucket - 1];
	for (size_t i = 0; i < count; i++)
		spare[next[(items[i].key - least) >> shift]++] = items[i];
	memcpy(items, spare, count * sizeof *items);
	for (size_t bucket = 0, first = 0; shift && bucket < BUCKETS; first = next[bucket++])
		if (next[bucket] - first > 1)
			keysort(items + first, spare, next[bucket] - first);
}
