#include "libcore/cycle/sampler.h"

#include "spool/samples.h"

/* A pass that comes later than this cannot tell how things stood. Cron's is within it. */
#define LATENESS_S 60

int64_t sampling_next(int64_t now)
{
	return now - now % SAMPLE_INTERVAL_S + SAMPLE_INTERVAL_S;
}

static struct use_sample take_sample(const struct config *config, const struct job_list *jobs,
				     const struct node_record_list *records, int64_t date)
{
	struct use_sample sample = { date };

	list_each (job, jobs)
		if (job_is_placed(job) && job->started <= date)
			sample.busy_cores += job_cores(job);
	list_each (node, &config->nodes)
		sample.cores += node_known_cores(node, records);
	return sample;
}

bool sampling_assess(struct txn *txn, const struct config *config, const struct world *world,
		     const struct node_record_list *records, struct sampling *sampling,
		     struct error *err)
{
	const struct absence_causes causes = { &config->nodes, records, &config->maintenance,
					       &world->reservations };
	int64_t date = sampling_next(txn->now) - SAMPLE_INTERVAL_S;
	bool is_settled = txn->now - date > LATENESS_S;

	*sampling = (struct sampling){ 0 };
	if ((!is_settled && !sample_exists(txn, date, &is_settled, err)) ||
	    !absences_load_review(txn, &causes, &sampling->review, err))
		return false;
	if (!is_settled)
		sampling->sample = take_sample(config, &world->jobs, records, date);
	sampling->is_due = sampling->sample.busy_cores || sampling->review.has_changed;
	return true;
}

bool sampling_store(struct txn *txn, void *context, struct error *err)
{
	const struct sampling *sampling = context;

	return (!sampling->sample.busy_cores || sample_store(txn, &sampling->sample, err)) &&
	       (!sampling->review.has_changed || absences_store(txn, &sampling->review, err));
}
