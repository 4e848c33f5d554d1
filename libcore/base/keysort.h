/* A stable sort of places by integer keys, in time that grows no faster than their number. */
#ifndef TICKQ_BASE_KEYSORT_H
#define TICKQ_BASE_KEYSORT_H

#include "libcore/base/arena.h"

struct keyed {
	uint64_t key;
	size_t place;
};

/* Smallest key first. `spare` has room for as many. */
void keysort(struct keyed *items, struct keyed *spare, size_t count);

/* A key that puts the largest number first. */
static inline uint64_t key_descending(double value)
{
	uint64_t bits;

	value += 0.0; /* -0 becomes 0 */
	memcpy(&bits, &value, sizeof bits);
	return bits >> 63 ? bits : ~bits & INT64_MAX;
}

#endif
