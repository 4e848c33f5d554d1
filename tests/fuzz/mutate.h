/*
 * For a target whose input is an encoded record. Changing its bytes mostly breaks a length, and
 * then only the decoder is tried; so most changes are made to a member, by way of the schema.
 */
#ifndef TICKQ_TESTS_FUZZ_MUTATE_H
#define TICKQ_TESTS_FUZZ_MUTATE_H

#include "libcore/base/codec.h"

/* The target defines both. The second gives a sound input for any number, in place of seeds. */
extern const struct schema *const input_schema;
void input_sample(unsigned number, struct buf *out);

#endif
