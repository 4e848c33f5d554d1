/* The indices of an array job: runs such as 1-9:2, ascending, none overlapping. */
#ifndef TICKQ_MODEL_INDICES_H
#define TICKQ_MODEL_INDICES_H

#include "libcore/base/codec.h"

#define INDEX_LIMIT INT64_C(2147483647)
#define TASK_LIMIT INT64_C(10000000)
#define RUN_LIMIT 10000

struct run {
	int64_t first, last, step; /* `last` is itself a member */
};
struct indices LIST_OF(struct run);

extern const struct schema run_schema;

/* Reads FIRST[-LAST[:STEP]][,...], in any order. A colon may stand for the hyphen. */
MUST_CHECK bool indices_parse(struct arena *arena, const char *text, struct indices *indices,
			      struct error *err);

/* Checks the order and the limits. */
MUST_CHECK bool indices_check(const struct indices *indices, struct error *err);

const char *indices_format(struct arena *arena, const struct indices *indices);
int64_t indices_count(const struct indices *indices);
bool indices_contain(const struct indices *indices, int64_t index);

/* The smallest member greater than `index`, or -1. */
int64_t indices_after(const struct indices *indices, int64_t index);

/* The same, passing over those of `except`, which is a part of it. */
int64_t indices_after_except(const struct indices *indices, const struct indices *except,
			     int64_t index);

/* Of the members of either, for two parts of one whole. */
int64_t indices_count_either(const struct indices *a, const struct indices *b);

/* Its members that lie from the first to the last of any of the spans, which this sorts. */
struct indices indices_within(struct arena *arena, const struct indices *indices,
			      struct indices *spans);

struct indices indices_without(struct arena *arena, const struct indices *indices, int64_t index);

/* The index must be above all the others. */
void indices_append(struct arena *arena, struct indices *indices, int64_t index);

#endif
