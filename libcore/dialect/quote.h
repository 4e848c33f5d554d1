/* What a submission, or its dry run, will cost: from the reply, whose first job it is. */
#ifndef TICKQ_DIALECT_QUOTE_H
#define TICKQ_DIALECT_QUOTE_H

#include "libcore/base/json.h"
#include "libcore/model/request.h"

/* "at most 384 points; project chem has ... left" */
const char *cost_sentence(struct arena *arena, const struct reply *reply);

/* jobtype, points (for all its tasks; null with no walltime), points_per_hour and points_left. */
void cost_json(struct json *json, const struct reply *reply);

#endif
