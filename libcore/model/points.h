/*
 * CPU points. Every amount is a whole number of thousandths of a point, so that sums are exact and
 * a job of a few seconds is neither free nor charged an hour.
 */
#ifndef TICKQ_MODEL_POINTS_H
#define TICKQ_MODEL_POINTS_H

#include "libcore/base/codec.h"

#define POINT INT64_C(1000)
#define POINTS_LIMIT (INT64_C(1000000000000) * POINT) /* in one allocation or grant */
#define RATE_LIMIT (INT64_C(1000000000) * POINT)
#define HOUR_MS INT64_C(3600000)

/* Each for an hour. */
struct rates {
	int64_t per_core, per_vnode, per_gpu;
};

/* What a job was quoted when it was submitted or last altered, and what it has paid. */
struct bill {
	const char *jobtype; /* empty on a site that has none */
	bool type_is_named;  /* by its owner */
	struct rates rates;
	int64_t vnode_cores;	   /* 0 unless it is allocated by vnode */
	int64_t cores;		   /* that it was expected to hold */
	bool by_cpu;		   /* its cores are charged for the time that they are busy */
	bool is_waived;		   /* the present or last run was lost to a node's failure */
	int64_t prepaid;	   /* of the present run, in periods that have closed */
	int64_t former_walltime;   /* the longest that the present run had before, which it may have
				      used */
	int64_t charged, refunded; /* over all its runs; an array has the sums of its tasks */
	const char *demotion;	   /* the qos that it has while its project is out of points */
};

extern const struct schema bill_schema;

bool rates_are_free(struct rates rates);

/* To the nearest thousandth. */
int64_t points_for(int64_t hourly, int64_t milliseconds);

/* To the nearest whole point. */
int64_t points_whole(int64_t amount);

/* Exactly, for people: 1,824 or 0.25. */
const char *points_format(struct arena *arena, int64_t amount);

/* The same with its noun: 1 point, or 0.25 points. */
const char *points_phrase(struct arena *arena, int64_t amount);

/* The same with no commas, as JSON and CSV need it. */
const char *points_literal(struct arena *arena, int64_t amount);

/* 240000, 240,000 or 0.5; with a minus sign only if `least` is negative. */
MUST_CHECK bool points_parse(const char *what, const char *text, int64_t least, int64_t most,
			     int64_t *amount, struct error *err);

#endif
