/* waitest's tables, from the reply to REQUEST_ADVICE, and the words for an estimate. */
#ifndef TICKQ_DIALECT_SITE_ESTIMATES_H
#define TICKQ_DIALECT_SITE_ESTIMATES_H

#include "libcore/base/json.h"
#include "libcore/dialect/site/grid.h"
#include "libcore/model/request.h"

/* A length of time in its two largest units: "45 s", "3 h 5 min", "2 d 4 h". */
const char *site_span(struct arena *arena, int64_t seconds);

/* "now", a date to the minute, or why there is none. */
const char *site_estimate(struct arena *arena, const struct estimate *estimate);

/* prospect, start, last_start and rough. */
void site_estimate_json(struct json *json, const struct estimate *estimate);

/* The value of select that asks for the chunk, with the job's type if that has to be named. */
const char *site_select(struct arena *arena, struct chunk chunk, const struct job *job);

/* With a NULL terminal, as JSON. */
void site_show_starts(const struct reply *reply, const struct terminal *terminal, struct buf *out);
void site_show_samples(const struct reply *reply, const struct terminal *terminal, struct buf *out);

#endif
