/* A copy of a job: it is made into a submission again, and goes the way of any other. */
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/service/access.h"
#include "libcore/service/amend.h"
#include "spool/jobs.h"
#include "spool/papers.h"

static bool find_original(struct txn *txn, const struct call *call, struct job *job,
			  struct error *err)
{
	const struct text_list *names = &call->request.names;
	struct job_reference reference;
	bool found = false;

	if (names->n != 1)
		return fail(err, ERROR_USAGE, "name one job to copy");
	if (job_reference_parse(txn->arena, *names->at, &reference) &&
	    job_reference_is_for(&reference, call->reply.server) &&
	    !job_find(txn, (struct job_id){ reference.number, NO_INDEX }, job, &found, err))
		return false;
	if (!found || job->state == JOB_FINISHED)
		return fail(err, ERROR_UNKNOWN_JOB, "job \"%.80s\" does not exist", *names->at);
	if (!access_check_copier(call, job, err))
		return false;
	/* Its record has no more than the hashes of those files. */
	return (!job->interactive && !job->files.n) ||
	       fail(err, ERROR_JOB_STATE, "job %" PRId64 " %s; submit it anew", job->id.number,
		    job->interactive ? "is interactive" :
				       "names files that it reads or writes, as g16sub's jobs do");
}

/* What it still waits for. Those that changed other jobs have done so. */
static struct wanted_dependency_list unmet(struct arena *arena, const struct job *job)
{
	struct wanted_dependency_list list = { 0 };

	list_each (dependency, &job->dependencies)
		if (!dependency->met)
			list_add(arena, &list,
				 (struct wanted_dependency){
					 dependency->kind,
					 job_id_format(arena, dependency->on, false, ""),
					 .count = dependency->count });
	return list;
}

/* Of the site's own, so that the right to each is checked again. */
static struct foreign_resource_list site_resources(struct arena *arena, const struct job *job)
{
	struct foreign_resource_list list = { 0 };
	struct foreign_resource one = { .chunk = WHOLE_JOB, .where = "", .meant = "" };

	list_each (counted, &job->resources.counted) {
		one.name = counted->name;
		one.value = format_integer(arena, counted->count);
		list_add(arena, &list, one);
	}
	one.name = "qos";
	one.value = job->qos;
	if (*job->qos)
		list_add(arena, &list, one);
	one.name = "jobtype";
	one.value = job->bill.jobtype;
	if (job->bill.type_is_named)
		list_add(arena, &list, one);
	return list;
}

static struct submission submission_of(struct arena *arena, const struct call *call, struct job job,
				       const struct job_detail *detail)
{
	struct submission wanted = {
		.given = GIVEN_PRIORITY | GIVEN_HOLDS | GIVEN_NOT_BEFORE | GIVEN_RERUNNABLE |
			 GIVEN_DEPENDENCIES | GIVEN_UMASK |
			 (job.array.limit ? GIVEN_TASK_LIMIT : 0),
		.name = job.name,
		.queue = job.queue,
		.project = job.project,
		.run_as = "",
		.priority = job.priority,
		.holds = call->request.submission.holds,
		.not_before = job.not_before,
		.rerunnable = job.rerunnable,
		.obeys_exit_codes = job.obeys_exit_codes,
		.foreign = site_resources(arena, &job),
		.tasks = job.array.all,
		.task_limit = job.array.limit,
		.dependencies = unmet(arena, &job),
		.detail = *detail,
		.renewals = job.renewals,
	};

	/* Without -m, the same default comes about again. */
	if (*detail->mail_points) {
		wanted.given |= GIVEN_MAIL;
		wanted.mail = job.mail;
	}
	amend_forget_type(call, &job);
	wanted.wish = (struct wish){ WISH_CHUNKS | WISH_ARRANGEMENT | WISH_EXCLUSIVE |
					     WISH_WALLTIME | WISH_CPU_TIME,
				     job.resources, .whole_job.host = "" };
	wanted.detail.token = call->request.submission.detail.token;
	return wanted;
}

bool amend_copy(struct txn *txn, const struct call *call, struct job *job,
		struct job_detail *detail, struct bytes *script, struct error *err)
{
	struct call again = *call;

	if (!find_original(txn, call, job, err) || !detail_load(txn, job->id.number, detail, err) ||
	    !script_load(txn, job->id.number, script, err))
		return false;
	again.request.submission = submission_of(txn->arena, call, *job, detail);
	return amend_draft(txn, &again, job, detail, err);
}
