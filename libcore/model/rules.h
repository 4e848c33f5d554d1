/* A site's rules on the order of jobs, on backfill and on limits, as plain data. */
#ifndef TICKQ_MODEL_RULES_H
#define TICKQ_MODEL_RULES_H

#include "libcore/model/resources.h"

#define NO_LIMIT INT64_MAX

/* A job's priority is the sum of these factors, each times its weight; tickq-policy(7) defines
 * them. */
enum term {
	TERM_FAIR_SHARE,
	TERM_USAGE,
	TERM_SLOWDOWN,
	TERM_OVERDUE,
	TERM_XFACTOR,
	TERM_WAIT,
	TERM_SIZE,
	TERM_BYPASS,
	TERM_QUEUE,
	TERM_QOS,
	TERM_TICKETS,
	TERM_USER_PRIORITY,
	TERM_COUNT
};

extern const char *const term_names[TERM_COUNT];

struct ordering {
	double weights[TERM_COUNT];
	int64_t overdue_after, xfactor_floor;
	bool backfill, smallest_first, keep_reservations;
	int64_t reservation_depth, queue_depth;
};

/* The settings that a policy's name stands for. `shares_are_stated` if the site gives any. */
MUST_CHECK bool ordering_named(const char *name, bool shares_are_stated, struct ordering *ordering,
			       struct error *err);

enum holder_kind { HOLDER_USER, HOLDER_GROUP, HOLDER_PROJECT, HOLDER_QUEUE, HOLDER_KIND_COUNT };

extern const char *const holder_kind_names[HOLDER_KIND_COUNT];

/* Stored in the spool: add at the end. */
enum measure { MEASURE_JOBS, MEASURE_CORES, MEASURE_GPUS, MEASURE_COUNT };

extern const char *const measure_nouns[MEASURE_COUNT];

/* Each may be NO_LIMIT. */
struct limits {
	int64_t hard[MEASURE_COUNT], soft[MEASURE_COUNT]; /* on what runs */
	int64_t eligible, submitted;
};

#define INHERITED (-1)

/* Its limits may be INHERITED from a more general rule. */
struct limit_rule {
	enum holder_kind kind;
	const char *name;    /* empty for every holder of the kind */
	const char *jobtype; /* empty for all its jobs together */
	bool is_tier;
	int64_t allocation; /* a tier is for the projects that were first given at least so much */
	struct limits limits;
};
struct limit_rule_list LIST_OF(struct limit_rule);

struct limited {
	enum holder_kind kind;
	const char *name, *jobtype;
	int64_t first_allocation; /* of a project */
};

/* The rule for its kind, under that of its tier, under its own. False if there is none of them. */
bool limits_for(const struct limit_rule_list *rules, const struct limited *holder,
		struct limits *limits);

struct qos {
	const char *name;
	int64_t priority;
	bool backfill;
	struct text_list users; /* who may ask for it; none means everyone */
};
struct qos_list LIST_OF(struct qos);

/* NULL if there is none of that name. */
const struct qos *qos_find(const struct qos_list *list, const char *name);

/* Override tickets. Stored in the spool. */
enum grant_kind { GRANT_USER, GRANT_PROJECT, GRANT_JOB, GRANT_KIND_COUNT };

extern const char *const grant_kind_names[GRANT_KIND_COUNT];

#define TICKET_LIMIT 1000000000

struct grant {
	enum grant_kind kind;
	const char *name; /* of a job, its number */
	int64_t tickets, expires;
	const char *by;
};
struct grant_list LIST_OF(struct grant);

extern const struct schema grant_schema;

#endif
