/* Turning the dependencies that a request names into links between jobs. */
#include "libcore/base/text.h"
#include "libcore/service/amend.h"
#include "spool/catalog.h"
#include "spool/change.h"

#include <search.h>

#define PATTERN_LIMIT 1000

static int compare_numbers(const void *a, const void *b)
{
	return COMPARE(((const struct job_id *)a)->number, ((const struct job_id *)b)->number);
}

static void keep_id(void *id)
{
	(void)id;
}

/* Follows the dependencies of jobs that still wait. Only a job that exists already can be in a
 * circle. */
static bool refuse_circle(struct txn *txn, const struct job *job, struct error *err)
{
	struct LIST_OF(const struct dependency *) ahead = { 0 };
	void *seen = NULL;
	bool ok = true;

	list_each (dependency, &job->dependencies)
		if (dependency->kind <= AFTER_TASK)
			list_add(txn->arena, &ahead, dependency);
	for (size_t i = 0; ok && i < ahead.n; i++) {
		const struct job_id *id = &ahead.at[i]->on, *const *first = tsearch(
								    id, &seen, compare_numbers);
		struct job parent;
		bool found = false;

		if (!first)
			ok = out_of_memory(err);
		else if (id->number == job->id.number)
			ok = fail(err, ERROR_VALUE,
				  "with that dependency job %" PRId64 " would wait for itself",
				  id->number);
		else if (*first == id)
			ok = job_find(txn, *id, &parent, &found, err);
		/* An array that has begun may still wait, task by task. */
		for (size_t k = 0;
		     ok && found && job_unstarted(&parent) && k < parent.dependencies.n; k++)
			if (parent.state == JOB_PENDING ?
				    parent.dependencies.at[k].kind <= AFTER_TASK :
				    parent.dependencies.at[k].kind == AFTER_TASK)
				list_add(txn->arena, &ahead, &parent.dependencies.at[k]);
	}
	tdestroy(seen, keep_id);
	return ok;
}

struct linker {
	struct txn *txn;
	const struct call *call;
	struct job *job;
	int patterns;
	struct error *err;
};

static bool refuse_too_many(struct error *err)
{
	return fail(err, ERROR_VALUE,
		    "the job has more dependencies than the limit of %d; depend on an array",
		    DEPENDENCY_LIMIT);
}

static bool link_tasks(struct linker *linker, const struct job *parent,
		       struct dependency *dependency)
{
	const struct indices *own = &linker->job->array.all, *other = &parent->array.all;

	if (own->n > 1 || other->n > 1)
		return fail(linker->err, ERROR_TASK_RANGES,
			    "to wait task by task, it and job %" PRId64
			    " must each have one range of tasks, like 1-9:2, and no list",
			    parent->id.number);
	if (!own->n || !other->n || own->at->first != other->at->first ||
	    own->at->last >= other->at->last + other->at->step ||
	    other->at->last >= own->at->last + own->at->step)
		return fail(linker->err, ERROR_TASK_RANGES,
			    "to wait task by task, it must be an array with the same range of "
			    "tasks as job %" PRId64 ", which %s",
			    parent->id.number,
			    other->n ? arena_printf(linker->txn->arena, "has %.80s",
						    indices_format(linker->txn->arena, other)) :
				       "is no array");
	dependency->count = own->at->step;
	linker->job->array.blocked = linker->job->array.untouched;
	return true;
}

/* It is changed when this job is stored, in amend_others. */
static bool check_changeable(const struct linker *linker, const struct job *other,
			     const struct dependency *dependency)
{
	const char *name = dependency_names[dependency->kind];

	if (!text_is(other->owner, linker->job->owner))
		return fail(linker->err, ERROR_DENIED,
			    "the dependency %s changes job %" PRId64 ", which is not yours", name,
			    other->id.number);
	if (other->state != JOB_PENDING || job_is_task(other))
		return fail(linker->err, ERROR_JOB_STATE,
			    "the dependency %s needs a whole job that has not started, and %s is "
			    "none; submit that one with %s",
			    name, job_label(linker->txn->arena, other, ""),
			    dependency->kind == RUN_ONE ? "-h" : "-W depend=on:1");
	return dependency->kind != RUN_ONE ||
	       !(job_is_array(other) || job_is_array(linker->job) ||
		 (job_run_one_group(linker->job) && job_run_one_group(other) &&
		  job_run_one_group(other)->on.number !=
			  job_run_one_group(linker->job)->on.number)) ||
	       fail(linker->err, ERROR_VALUE,
		    "the dependency runone takes no arrays, and jobs of one group only");
}

static bool link_to(struct linker *linker, const struct wanted_dependency *wanted,
		    const struct job *other)
{
	struct dependency dependency = { wanted->kind, other->id, job_is_array(other),
					 wanted->kind >= BEFORE_START };

	if (wanted->kind <= AFTER_ANY)
		dependency.count = MIN(MAX(wanted->count, 0), indices_count(&other->array.all));
	if ((wanted->kind == AFTER_TASK && !link_tasks(linker, other, &dependency)) ||
	    (dependency.met && !check_changeable(linker, other, &dependency)))
		return false;
	if (wanted->kind == RUN_ONE && job_run_one_group(other))
		dependency.on = job_run_one_group(other)->on;
	list_add(linker->txn->arena, &linker->job->dependencies, dependency);
	return linker->job->dependencies.n <= DEPENDENCY_LIMIT || refuse_too_many(linker->err);
}

static bool link_by_name(struct linker *linker, const struct wanted_dependency *wanted)
{
	struct job_id_list ids = { 0 };
	struct job other;
	bool found;

	if (++linker->patterns > PATTERN_LIMIT)
		return fail(linker->err, ERROR_VALUE,
			    "the job waits for more job names than the limit of %d; give ids, or "
			    "one pattern for many names",
			    PATTERN_LIMIT);
	if (strlen(wanted->job) > NAME_LIMIT)
		return fail(linker->err, ERROR_VALUE,
			    "the job name \"%.40s...\" to wait for is longer than the limit of %d "
			    "bytes; put commas between names",
			    wanted->job, NAME_LIMIT);
	if (!call_check_time(linker->call, linker->err) ||
	    !catalog_named(linker->txn, linker->job->owner, wanted->job, &ids, linker->err))
		return false;
	list_each (id, &ids)
		if (id->number != linker->job->id.number &&
		    (!job_find(linker->txn, *id, &other, &found, linker->err) ||
		     (found && !link_to(linker, wanted, &other))))
			return false;
	return true;
}

static bool add_dependency(struct linker *linker, const struct wanted_dependency *wanted)
{
	struct txn *txn = linker->txn;
	struct job_reference reference;
	struct job other;
	bool found = false;

	if (wanted->kind == ON_COUNT) {
		list_add(txn->arena, &linker->job->dependencies,
			 (struct dependency){ ON_COUNT,
					      { 0, NO_INDEX },
					      .met = wanted->count < 1,
					      .count = MAX(wanted->count, 0) });
		return true;
	}
	bool is_ours = job_reference_parse(txn->arena, wanted->job, &reference) &&
		       job_reference_is_for(&reference, linker->call->reply.server),
	     is_id = is_ours && reference.first == reference.last;
	if (is_ours && !is_id && !wanted->is_loose)
		return fail(linker->err, ERROR_VALUE,
			    "the dependency %s takes no range of tasks like %.80s; name each task, "
			    "or the whole array",
			    dependency_names[wanted->kind], wanted->job);
	if (is_id && !job_find(txn, (struct job_id){ reference.number, reference.first }, &other,
			       &found, linker->err))
		return false;
	if (wanted->is_loose && !is_id)
		return link_by_name(linker, wanted);
	if (wanted->is_loose && (!found || other.state == JOB_FINISHED))
		return true;
	if (!found)
		return fail(linker->err, ERROR_UNKNOWN_JOB,
			    "%.80s, named in the dependency %s; qstat -x lists the jobs",
			    wanted->job, dependency_names[wanted->kind]);
	return link_to(linker, wanted, &other);
}

bool amend_dependencies(struct txn *txn, const struct call *call, struct job *job,
			struct error *err)
{
	const struct submission *wanted = &call->request.submission;
	struct linker linker = { txn, call, job, .err = err };

	if (!(wanted->given & GIVEN_DEPENDENCIES))
		return true;
	if (wanted->dependencies.n > DEPENDENCY_LIMIT)
		return fail(err, ERROR_VALUE,
			    "the job has %zu dependencies; the limit is %d, so depend on an array",
			    wanted->dependencies.n, DEPENDENCY_LIMIT);
	job->dependencies = (struct dependency_list){ 0 };
	job->array.blocked = (struct indices){ 0 };
	list_each (dependency, &wanted->dependencies)
		if (!add_dependency(&linker, dependency))
			return false;
	return job->state == JOB_NEW || refuse_circle(txn, job, err);
}

static bool has_dependency(const struct job *job, const struct dependency *wanted)
{
	list_each (dependency, &job->dependencies)
		if (dependency->kind == wanted->kind && !job_id_compare(dependency->on, wanted->on))
			return true;
	return false;
}

static bool amend_other(struct txn *txn, const struct job *job, const struct dependency *named,
			struct error *err)
{
	struct dependency added =
		named->kind == RUN_ONE ?
			*job_run_one_group(job) :
			(struct dependency){ (enum dependency_kind)(named->kind - BEFORE_START),
					     job->id, job_is_array(job) };
	struct job other;
	bool found;

	if (!job_find(txn, named->on, &other, &found, err))
		return false;
	if (!found || other.state != JOB_PENDING || has_dependency(&other, &added))
		return true;

	list_each (dependency, &other.dependencies)
		if (dependency->kind == ON_COUNT && !dependency->met && named->kind != RUN_ONE)
			dependency->met = !--dependency->count;
	list_add(txn->arena, &other.dependencies, added);
	if (!(other.dependencies.n <= DEPENDENCY_LIMIT || refuse_too_many(err)) ||
	    !refuse_circle(txn, &other, err))
		return false;
	return job_change(txn, &other, EVENT_ALTERED,
			  arena_printf(txn->arena, "by job %s: %s", job_label(txn->arena, job, ""),
				       dependency_format(txn->arena, &added, "")),
			  err);
}

bool amend_others(struct txn *txn, const struct call *call, const struct job *job,
		  struct error *err)
{
	if (!(call->request.submission.given & GIVEN_DEPENDENCIES))
		return true;
	list_each (dependency, &job->dependencies)
		if (dependency->kind >= BEFORE_START &&
		    (!call_check_time(call, err) || !amend_other(txn, job, dependency, err)))
			return false;
	return true;
}
