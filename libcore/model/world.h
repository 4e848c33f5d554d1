/* What the spool and the configuration hold: all that a plan is made from. */
#ifndef TICKQ_MODEL_WORLD_H
#define TICKQ_MODEL_WORLD_H

#include "libcore/model/job.h"
#include "libcore/model/ledger.h"
#include "libcore/model/reservation.h"
#include "libcore/model/site.h"

struct world {
	struct site_node_list nodes;
	struct job_list jobs; /* all that have not finished, in the order of their ids */
	struct usage_list usage;
	struct grant_list grants;
	struct reservation_list reservations;
	struct maintenance_list maintenance;
	struct balance_list balances;
};

#endif
