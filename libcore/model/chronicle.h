/* A period of history, as reports need it. */
#ifndef TICKQ_MODEL_CHRONICLE_H
#define TICKQ_MODEL_CHRONICLE_H

#include "libcore/model/job.h"

struct chronicle_query {
	int64_t unset;
};

struct chronicle {
	int64_t unset;
};

extern const struct schema chronicle_query_schema, chronicle_schema;

#endif
