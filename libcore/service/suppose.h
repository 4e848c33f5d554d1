/* Asking the site's checks and its policy about jobs that are not there. Nothing is stored. */
#ifndef TICKQ_SERVICE_SUPPOSE_H
#define TICKQ_SERVICE_SUPPOSE_H

#include "libcore/service/call.h"

/* Adds the changes with which the pending job at that place of the world would start now. */
MUST_CHECK bool suppose_changes(struct txn *txn, const struct call *call, struct world *world,
				size_t place, struct offer_list *offers, struct error *err);

/* Gives the reply its samples. If the site would refuse them all, it fails as qsub would. */
MUST_CHECK bool suppose_samples(struct txn *txn, struct call *call, struct world *world,
				struct error *err);

#endif
