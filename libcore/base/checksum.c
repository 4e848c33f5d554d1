#include "libcore/base/checksum.h"

#include <endian.h>

/* Both steps can be undone, so a word that differs leaves a state that differs. */
static uint64_t mix(uint64_t state, uint64_t word)
{
	state = (state ^ word) * UINT64_C(0x9e3779b97f4a7c15);
	return state ^ state >> 32;
}

uint32_t checksum(uint32_t earlier, const void *data, size_t size)
{
	const unsigned char *at = data;
	uint64_t state = mix(~(uint64_t)earlier, size), word;

	for (; size >= sizeof word; size -= sizeof word, at += sizeof word) {
		memcpy(&word, at, sizeof word);
		state = mix(state, le64toh(word));
	}
	for (word = 0; size--;)
		word = word << 8 | at[size];
	return (uint32_t)mix(state, word);
}
