#include "spool/world.h"

#include "spool/favours.h"
#include "spool/jobs.h"
#include "spool/ledger.h"
#include "spool/site.h"

bool world_load(struct txn *txn, struct world *world, struct error *err)
{
	*world = (struct world){ 0 };
	return jobs_live(txn, EVERY_JOB, &world->jobs, err) &&
	       usage_load(txn, &world->usage, err) && grants_load(txn, &world->grants, err) &&
	       balances_load(txn, NULL, &world->balances, err) &&
	       reservations_load(txn, &world->reservations, err);
}
