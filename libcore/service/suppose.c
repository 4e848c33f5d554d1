#include "libcore/service/suppose.h"

#include "libcore/base/text.h"
#include "libcore/policy/forecast.h"
#include "libcore/policy/haggle.h"
#include "libcore/policy/typical.h"
#include "libcore/service/amend.h"

/* An offer must still hold when it has been read and typed. */
#define TYPING_TIME_S 120

static const int64_t sample_walltimes[] = { INT64_C(3600), INT64_C(24) * 3600 };

/* Lays the bid over the job as qalter would, or qsub over a new one. `type` may be empty. */
static bool amend_by_bid(struct txn *txn, const struct call *call, const struct bid *bid,
			 const char *type, struct job *job, struct error *err)
{
	struct call asking = *call;
	struct submission *wanted = &asking.request.submission;
	struct chunk_list chunks = { 0 };
	struct job_detail detail;

	codec_clear(&job_detail_schema, &detail);
	codec_clear(&submission_schema, wanted);
	if (job->state == JOB_NEW) {
		wanted->queue = call->request.submission.queue;
		wanted->project = call->request.submission.project;
	}
	wanted->wish.given =
		(bid->walltime ? WISH_WALLTIME : 0) | (bid->chunk.count ? WISH_CHUNKS : 0);
	wanted->wish.resources.walltime = bid->walltime;
	list_add(txn->arena, &wanted->wish.resources.chunks, bid->chunk);
	if (*type)
		list_add(txn->arena, &wanted->foreign,
			 (struct foreign_resource){ "jobtype", type, WHOLE_JOB, "", "" });
	/* A copy, as they are changed in place. */
	list_each (chunk, &job->resources.chunks)
		list_add(txn->arena, &chunks, *chunk);
	job->resources.chunks = chunks;
	return amend_job(txn, &asking, job, &detail, err);
}

struct trial {
	struct txn *txn;
	const struct call *call;
	struct world *world;
	size_t place;
	struct arena scratch;
	bool failed; /* for a cause of the system's, which is in `err` */
	struct error *err;
};

static bool starts_at(struct trial *trial, const struct job *changed, int64_t now)
{
	struct job *job = &trial->world->jobs.at[trial->place], original = *job;
	struct situation situation;

	*job = *changed;
	trial->failed =
		!situation_assess(&situation, &trial->scratch, trial->world, trial->txn->policy,
				  &(struct plan_request){ now }, trial->err);
	*job = original;
	return !trial->failed && situation_start(&situation, trial->place);
}

static bool alter(struct trial *trial, const struct bid *bid, struct job *job)
{
	*job = trial->world->jobs.at[trial->place];
	bool ok = amend_by_bid(trial->txn, trial->call, bid,
			       job->bill.type_is_named ? job->bill.jobtype : "", job, trial->err) &&
		  job_advance(job, EVENT_ALTERED, trial->txn->now, trial->err);
	trial->failed = !ok && trial->err->kind == ERROR_SYSTEM;
	return ok;
}

static enum response try_bid(void *context, const struct bid *bid)
{
	struct trial *trial = context;
	struct arena *lasting = trial->txn->arena;
	struct job job;

	if (trial->failed)
		return BID_WAITS;
	arena_reuse(&trial->scratch);
	trial->txn->arena = &trial->scratch;
	bool is_taken = alter(trial, bid, &job);
	bool starts = is_taken && starts_at(trial, &job, trial->txn->now + TYPING_TIME_S) &&
		      starts_at(trial, &job, trial->txn->now);
	trial->txn->arena = lasting;
	return starts ? BID_STARTS : is_taken ? BID_WAITS : BID_REFUSED;
}

static void offer_release(struct trial *trial, struct offer_list *offers)
{
	struct offer offer = { .job = trial->world->jobs.at[trial->place] };

	offer.job.holds = 0;
	trial->failed = !job_advance(&offer.job, EVENT_RELEASED, trial->txn->now, trial->err);
	if (!trial->failed && starts_at(trial, &offer.job, trial->txn->now))
		list_add(trial->txn->arena, offers, offer);
}

bool suppose_changes(struct txn *txn, const struct call *call, struct world *world, size_t place,
		     struct offer_list *offers, struct error *err)
{
	const struct job *job = &world->jobs.at[place];
	struct trial trial = { txn, call, world, place, .err = err };
	struct bids bids = { 0 };

	if (job->holds)
		offer_release(&trial, offers);
	else
		bids = haggle(&job->resources,
			      jobtype_find(&txn->policy->charging.types, job->bill.jobtype),
			      try_bid, &trial);
	for (size_t i = 0; i < bids.n && !trial.failed; i++) {
		const struct bid *bid = &bids.at[i];
		struct offer offer = { bid->walltime != 0, bid->chunk.count != 0,
				       .chunk = bid->chunk };

		if (alter(&trial, bid, &offer.job))
			list_add(txn->arena, offers, offer);
	}
	arena_free(&trial.scratch);
	return !trial.failed;
}

static bool draft_sample(struct txn *txn, const struct call *call, const struct size *size,
			 int64_t walltime, struct sample *sample, struct error *err)
{
	struct job *job = &sample->job;

	*sample = (struct sample){ .chunk = size->chunk };
	codec_clear(&job_schema, job);
	job->id = (struct job_id){ INT64_MAX, NO_INDEX };
	job->owner = call->caller;
	job->group = call->group;
	return amend_by_bid(txn, call, &(struct bid){ walltime, size->chunk },
			    size->type && size->type->must_be_named ? size->type->name : "", job,
			    err) &&
	       job_advance(job, EVENT_SUBMITTED, txn->now, err);
}

static bool draft_samples(struct txn *txn, struct call *call, const struct world *world,
			  struct error *err)
{
	const struct queue *queue =
		config_queue(&call->config,
			     text_or(call->request.submission.queue, call->config.any_queue.name));
	struct size_list sizes =
		typical_sizes(txn->arena, &txn->policy->charging.types, &world->nodes);
	int64_t longest = queue && queue->max_walltime ? queue->max_walltime : NO_LIMIT;
	struct error first = { .kind = ERROR_VALUE, .text = "no node's size is known yet" };
	struct sample sample;

	list_each (size, &sizes) {
		for (size_t i = 0;
		     i < COUNT_OF(sample_walltimes) && (!i || sample_walltimes[i - 1] < longest);
		     i++) {
			if (draft_sample(txn, call, size, MIN(sample_walltimes[i], longest),
					 &sample, err))
				list_add(txn->arena, &call->reply.advice.samples, sample);
			else if (err->kind == ERROR_SYSTEM)
				return false;
			else if (size == sizes.at && !i)
				first = *err;
		}
	}
	*err = first;
	return call->reply.advice.samples.n > 0;
}

/* A plan with the sample in it says whether it starts now, and else where in line it would be. */
static bool place_sample(struct txn *txn, struct arena *scratch, struct world *world,
			 struct sample *sample, struct probe_list *probes, struct error *err)
{
	size_t place = world->jobs.n;
	struct situation situation;

	if (!list_reserve(txn->arena, &world->jobs, 1))
		return out_of_memory(err);
	list_add(txn->arena, &world->jobs, sample->job);
	bool ok = situation_assess(&situation, scratch, world, txn->policy,
				   &(struct plan_request){ txn->now }, err);
	world->jobs.n = place;
	if (!ok)
		return false;
	size_t rank = situation_rank(&situation, place);
	sample->estimate = situation_start(&situation, place) ?
				   (struct estimate){ PROSPECT_NOW, txn->now } :
				   (struct estimate){ PROSPECT_NO_ROOM };
	if (rank != SIZE_MAX && !sample->estimate.start)
		list_add(txn->arena, probes,
			 (struct probe){ &sample->job, rank, &sample->estimate });
	return true;
}

bool suppose_samples(struct txn *txn, struct call *call, struct world *world, struct error *err)
{
	struct forecast *forecasts = arena_alloc(txn->arena, world->jobs.n, sizeof *forecasts);
	struct probe_list probes = { 0 };
	struct arena scratch = { 0 };
	struct situation situation;
	bool ok = forecasts ? draft_samples(txn, call, world, err) : out_of_memory(err);

	list_each (sample, &call->reply.advice.samples) {
		arena_reuse(&scratch);
		ok = ok && place_sample(txn, &scratch, world, sample, &probes, err);
	}
	arena_free(&scratch);
	return ok &&
	       situation_assess(&situation, txn->arena, world, txn->policy,
				&(struct plan_request){ txn->now }, err) &&
	       forecast(txn->arena, &situation, forecasts, &probes, err);
}
