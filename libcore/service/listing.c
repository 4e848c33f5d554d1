#include "libcore/service/listing.h"

#include "libcore/base/text.h"
#include "libcore/service/access.h"
#include "spool/jobs.h"
#include "spool/papers.h"

static int by_id(const void *a, const void *b)
{
	return job_id_compare(((const struct job *)a)->id, ((const struct job *)b)->id);
}

/* A job may have thousands, and only a full listing shows more than the one that it waits for. */
static void trim(struct job *job)
{
	const struct dependency *awaited = job_awaited(job);

	if (awaited)
		job->dependencies.at += awaited - job->dependencies.at;
	job->dependencies.room = job->dependencies.n = awaited != NULL;
}

static bool add_detail(struct txn *txn, struct call *call, const struct job *job, struct error *err)
{
	struct job_detail detail;

	if (!detail_load(txn, job->id.number, &detail, err))
		return false;
	access_censor(call, job, &detail);
	list_add(txn->arena, &call->reply.details, detail);
	return true;
}

bool listing_finish(struct txn *txn, struct call *call, struct error *err)
{
	list_each (job, &call->reply.jobs) {
		if (!call->request.details)
			trim(job);
		else if ((job == call->reply.jobs.at || job->id.number != job[-1].id.number) &&
			 !add_detail(txn, call, job, err))
			return false;
	}
	return true;
}

bool listing_add_loans(struct txn *txn, struct call *call, const struct loan_list *loans,
		       struct error *err)
{
	struct job job;

	list_each (loan, loans) {
		struct bytes copy = { arena_text(txn->arena, loan->record.data, loan->record.size),
				      loan->record.size };

		if (!arena_check(txn->arena, err) ||
		    !codec_decode(txn->arena, &job_schema, copy, &job, err))
			return false;
		list_add(txn->arena, &call->reply.jobs, job);
	}
	return true;
}

/* Appends those of an array's tasks that have records, if they are asked for. */
static bool borrow_tasks(struct txn *txn, const struct request *request, const struct job *job,
			 struct loan_list *tasks, struct error *err)
{
	if (!request->tasks || !job_is_array(job))
		return true;
	if (!jobs_borrow(txn, job->id.number, false, tasks, err) ||
	    (!request->live_tasks_only && !jobs_borrow(txn, job->id.number, true, tasks, err)))
		return false;
	list_sort(tasks, job_loans_compare);
	if (tasks->n && !job_loan_is_task(tasks->at))
		*tasks = (struct loan_list){ tasks->at + 1, tasks->n - 1 };
	return true;
}

/* A finished task stays in view for as long as its array does. */
static bool list_named(struct txn *txn, struct call *call, struct job *job, struct error *err)
{
	struct loan_list tasks = { 0 };
	struct job whole = *job;
	bool found;

	if (job_is_task(job) &&
	    !job_find(txn, (struct job_id){ job->id.number, NO_INDEX }, &whole, &found, err))
		return false;
	if (whole.state == JOB_FINISHED && !call->request.history && !call->request.recent)
		return fail(err, ERROR_JOB_FINISHED, "it has finished");
	if (!call_wants_job(call, job))
		return true;
	list_add(txn->arena, &call->reply.jobs, *job);
	return borrow_tasks(txn, &call->request, job, &tasks, err) &&
	       listing_add_loans(txn, call, &tasks, err);
}

bool listing_check_queue(struct txn *txn, const struct call *call, const char *name,
			 struct error *err)
{
	return text_is(name, "default") || reservation_number(name) ||
	       call_queue(txn->arena, call, name, err);
}

bool listing_wants(const struct call *call, const struct job *job)
{
	const struct text_list *queues = &call->request.queues;

	return (!queues->n || text_listed(queues, job->queue) ||
		(text_listed(queues, "default") &&
		 text_is(job->queue, call->config.any_queue.name))) &&
	       call_wants_job(call, job);
}

bool listing_borrow_finished(struct txn *txn, const struct call *call, struct loan_list *loans,
			     struct error *err)
{
	const struct request *request = &call->request;

	if (request->history)
		return request->since ? jobs_borrow_ended(txn, request->since, loans, err) :
					jobs_borrow(txn, EVERY_JOB, true, loans, err);
	return !request->recent || !call->config.keep_completed ||
	       jobs_borrow_ended(txn, txn->now - call->config.keep_completed, loans, err);
}

/* Each job is looked at in `scratch`, and nearly all are passed on as they are stored. */
struct packer {
	struct txn *txn;
	struct call *call;
	struct arena scratch;
	struct buf pack;
};

static bool look_at(struct packer *packer, const struct loan *loan, struct job *job,
		    struct error *err)
{
	if (!arena_check(&packer->scratch, err))
		return false;
	arena_reuse(&packer->scratch);
	return job_skim(&packer->scratch, loan->record, job, err);
}

static bool pack_job(struct packer *packer, const struct loan *loan, struct job *job,
		     struct error *err)
{
	struct buf changed = { .arena = &packer->scratch };
	struct call *call = packer->call;

	scheduler_note_need(&call->need, job, packer->txn->now);
	if (!job->dependencies.n && !*job->note) {
		codec_pack(&packer->pack, loan->record);
		return true;
	}
	if (!codec_decode(&packer->scratch, &job_schema, loan->record, job, err))
		return false;
	access_censor_note(call, job);
	if (!call->request.details)
		trim(job);
	codec_encode(&changed, &job_schema, job);
	codec_pack(&packer->pack, buf_bytes(&changed));
	return true;
}

static bool pack_family(struct packer *packer, const struct loan *loan, struct error *err)
{
	struct call *call = packer->call;
	struct loan_list tasks = { 0 };
	struct job job;

	if (!look_at(packer, loan, &job, err))
		return false;
	if (!listing_wants(call, &job))
		return true;
	if (!borrow_tasks(packer->txn, &call->request, &job, &tasks, err) ||
	    (call->request.details && !call->request.names.n &&
	     !add_detail(packer->txn, call, &job, err)))
		return false;
	if (!pack_job(packer, loan, &job, err))
		return false;
	list_each (task, &tasks)
		if (!look_at(packer, task, &job, err) || !pack_job(packer, task, &job, err))
			return false;
	return true;
}

static bool pack_all(struct txn *txn, struct call *call, struct error *err)
{
	struct packer packer = { txn, call, .pack.arena = txn->arena };
	struct loan_list all = { 0 };
	size_t size = 0;

	list_each (queue, &call->request.queues)
		if (!listing_check_queue(txn, call, *queue, err))
			call_add_failure(call, "", err);
	if (!jobs_borrow(txn, EVERY_JOB, false, &all, err))
		return false;
	size_t live = all.n;
	if (!listing_borrow_finished(txn, call, &all, err))
		return false;
	if (all.n > live)
		list_sort(&all, job_loans_compare);
	list_each (loan, &all)
		size += job_loan_is_task(loan) ? 0 : loan->record.size + 2;
	bool ok = buf_reserve(&packer.pack, size) || out_of_memory(err);
	list_each (loan, &all)
		ok = ok && (job_loan_is_task(loan) || pack_family(&packer, loan, err));
	ok = ok && arena_check(&packer.scratch, err);
	arena_free(&packer.scratch);
	call->reply.packed_jobs = buf_bytes(&packer.pack);
	return ok;
}

/* Operands may overlap. If they do, each job is given once, in the order of ids. */
static void drop_repeats(struct arena *arena, const struct request *request, struct job_list *jobs)
{
	struct job_list sorted = { 0 };
	size_t kept = 0;

	if (request->names.n + MIN(request->queues.n, 1) < 2 ||
	    !list_reserve(arena, &sorted, jobs->n))
		return;
	list_each (job, jobs)
		list_add(arena, &sorted, *job);
	list_sort(&sorted, by_id);
	list_each (job, &sorted)
		if (!kept || by_id(job, &sorted.at[kept - 1]) != 0)
			sorted.at[kept++] = *job;
	sorted.n = kept;
	if (kept < jobs->n || request->tasks)
		*jobs = sorted;
}

static int by_succession(const void *left, const void *right)
{
	const struct succession *a = left, *b = right;

	return a->job != b->job ? COMPARE(a->job, b->job) : COMPARE(a->successor, b->successor);
}

static bool add_successions(struct txn *txn, struct reply *reply, int64_t number, struct error *err)
{
	struct job_id_list ids = { 0 };
	struct job other;
	bool found;

	if (!successors_of(txn, number, &ids, err))
		return false;
	list_each (id, &ids) {
		if (!job_find(txn, *id, &other, &found, err))
			return false;
		if (!found || other.state == JOB_FINISHED)
			continue;
		list_each (dependency, &other.dependencies)
			if (!dependency->met && dependency->on.number == number)
				list_add(txn->arena, &reply->successions,
					 (struct succession){ number, id->number,
							      dependency->kind == AFTER_TASK });
	}
	return true;
}

bool handle_list(struct txn *txn, struct call *call, struct error *err)
{
	const struct request *request = &call->request;
	struct reply *reply = &call->reply;

	if (!request->names.n)
		return pack_all(txn, call, err);
	if (!call_visit_named(txn, call, list_named, err) ||
	    (request->queues.n &&
	     !(pack_all(txn, call, err) && reply_unpack(txn->arena, reply, err))))
		return false;
	drop_repeats(txn->arena, request, &reply->jobs);
	list_each (job, &reply->jobs)
		if (request->successions && !job_is_task(job) &&
		    !add_successions(txn, reply, job->id.number, err))
			return false;
	list_sort(&reply->successions, by_succession);
	return listing_finish(txn, call, err);
}
