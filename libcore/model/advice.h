/* What jobinfo and waitest learn from the policy. */
#ifndef TICKQ_MODEL_ADVICE_H
#define TICKQ_MODEL_ADVICE_H

#include "libcore/model/job.h"

struct advice_query {
	int64_t unset;
};

struct advice {
	int64_t unset;
};

extern const struct schema advice_query_schema, advice_schema;

#endif
