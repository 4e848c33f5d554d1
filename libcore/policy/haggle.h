/*
 * The search for a lesser request that would start now: the longest walltime at the job's size, and
 * the largest size at its walltime; or, if neither will do, one that is less in both. It halves its
 * way along a few lines, so it may miss a request that lies off them.
 */
#ifndef TICKQ_POLICY_HAGGLE_H
#define TICKQ_POLICY_HAGGLE_H

#include "libcore/model/jobtype.h"

#define BID_LIMIT 64 /* tried for one job */

struct bid {
	int64_t walltime;   /* 0 to keep the job's */
	struct chunk chunk; /* a count of 0 keeps the job's */
};

struct bids {
	struct bid at[2];
	size_t n;
};

enum response { BID_REFUSED, BID_WAITS, BID_STARTS };
typedef enum response bid_fn(void *context, const struct bid *bid);

/* `type` is the job's, or NULL. Only chunks that are all alike are made smaller. */
struct bids haggle(const struct resources *asked, const struct jobtype *type, bid_fn *respond,
		   void *context);

#endif
