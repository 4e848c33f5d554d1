/*
 * What a libFuzzer target stands on. A target is a file fuzz_NAME.c that defines fuzz_one. It runs
 * in a scratch folder, within the fence of fence.h.
 */
#ifndef TICKQ_TESTS_FUZZ_H
#define TICKQ_TESTS_FUZZ_H

#include "libcore/base/codec.h"
#include "libcore/base/text.h"

void fuzz_one(struct bytes input);

/* Both are fresh for each input. */
extern struct arena *const arena;
extern struct error *const err;

/* The current folder. */
extern const char *scratch;

_Noreturn void property_failed(const char *file, int line, const char *text);
#define REQUIRE(condition) ((condition) ? (void)0 : property_failed(__FILE__, __LINE__, #condition))

/* For a call that may refuse its input, but must then say why. */
#define ACCEPTS(call) (*err->text = '\0', (call) || (REQUIRE(*err->text), false))

/* Takes from the front what comes before a line "%%", or all that is left. */
struct bytes take_part(struct bytes *input);

/* The same, as its lines. */
struct text_list take_words(struct bytes *input);

void put_file(const char *name, struct bytes contents);

/* Requires that the record's encoding decodes, to something with the same encoding; gives that. */
struct bytes round_trip(const struct schema *schema, const void *record);

#endif
