#include "libcore/model/lifecycle.h"

#include "libcore/base/clock.h"

SCHEMA(event, RECORD(1, event, job, job_id), VALUE(2, event, date_ms),
       CHOICE(3, event, kind, EVENT_KIND_COUNT), VALUE(4, event, text));

const char *const dependency_names[DEPENDENCY_KIND_COUNT] = {
	[AFTER_START] = "after",    [AFTER_OK] = "afterok",	[AFTER_NOT_OK] = "afternotok",
	[AFTER_ANY] = "afterany",   [AFTER_TASK] = "aftertask", [ON_COUNT] = "on",
	[BEFORE_START] = "before",  [BEFORE_OK] = "beforeok",	[BEFORE_NOT_OK] = "beforenotok",
	[BEFORE_ANY] = "beforeany", [RUN_ONE] = "runone",
};

const char *const event_names[EVENT_KIND_COUNT] = {
	[EVENT_SUBMITTED] = "queued",
	[EVENT_HELD] = "held",
	[EVENT_RELEASED] = "released",
	[EVENT_ALTERED] = "altered",
	[EVENT_DEPENDENCY_MET] = "dependency met",
	[EVENT_STARTED] = "started",
	[EVENT_SIGNALLED] = "signalled",
	[EVENT_SUSPENDED] = "suspended",
	[EVENT_RESUMED] = "resumed",
	[EVENT_STOP_ASKED] = "deletion asked",
	[EVENT_REQUEUED] = "requeued",
	[EVENT_ENDED] = "finished",
	[EVENT_RERUN_ASKED] = "rerun asked",
};

/* Nothing leads back to JOB_NEW, so its zero marks a change that is not legal. */
static const enum job_state next_state[JOB_STATE_COUNT][EVENT_KIND_COUNT] = {
	[JOB_NEW] = {
		[EVENT_SUBMITTED] = JOB_PENDING,
	},
	[JOB_PENDING] = {
		[EVENT_HELD] = JOB_PENDING,
		[EVENT_RELEASED] = JOB_PENDING,
		[EVENT_ALTERED] = JOB_PENDING,
		[EVENT_DEPENDENCY_MET] = JOB_PENDING,
		[EVENT_STARTED] = JOB_RUNNING,
		[EVENT_ENDED] = JOB_FINISHED,
	},
	[JOB_RUNNING] = {
		[EVENT_HELD] = JOB_RUNNING,
		[EVENT_RELEASED] = JOB_RUNNING,
		[EVENT_ALTERED] = JOB_RUNNING,
		[EVENT_SIGNALLED] = JOB_RUNNING,
		[EVENT_SUSPENDED] = JOB_SUSPENDED,
		[EVENT_RERUN_ASKED] = JOB_RECALLED,
		[EVENT_STOP_ASKED] = JOB_STOPPING,
		[EVENT_REQUEUED] = JOB_PENDING,
		[EVENT_ENDED] = JOB_FINISHED,
	},
	[JOB_SUSPENDED] = {
		[EVENT_HELD] = JOB_SUSPENDED,
		[EVENT_RELEASED] = JOB_SUSPENDED,
		[EVENT_ALTERED] = JOB_SUSPENDED,
		[EVENT_SIGNALLED] = JOB_SUSPENDED,
		[EVENT_RESUMED] = JOB_RUNNING,
		[EVENT_RERUN_ASKED] = JOB_RECALLED,
		[EVENT_STOP_ASKED] = JOB_STOPPING,
		[EVENT_REQUEUED] = JOB_PENDING,
		[EVENT_ENDED] = JOB_FINISHED,
	},
	[JOB_RECALLED] = {
		[EVENT_HELD] = JOB_RECALLED,
		[EVENT_RELEASED] = JOB_RECALLED,
		[EVENT_ALTERED] = JOB_RECALLED,
		[EVENT_SIGNALLED] = JOB_RECALLED,
		[EVENT_STOP_ASKED] = JOB_STOPPING,
		[EVENT_REQUEUED] = JOB_PENDING,
		[EVENT_ENDED] = JOB_FINISHED,
	},
	/* There is no way back: a job that was deleted never starts again. */
	[JOB_STOPPING] = {
		[EVENT_SIGNALLED] = JOB_STOPPING,
		[EVENT_ENDED] = JOB_FINISHED,
	},
};

static void forget_run(struct job *job, int64_t now)
{
	job->lost_time += job->started ? MAX(now - job->started, 0) : 0;
	job->slots = (struct slot_list){ 0 };
	job->signals = (struct int_list){ 0 };
	job->used = (struct consumption){ 0 };
	job->parts = (struct part_list){ 0 };
	job->cores_held = job->started = job->session = job->signal_count = 0;
	job->bill.prepaid = job->bill.former_walltime = job->reported_ms = 0;
	job->bill.is_waived = false;
	job->note = "";
}

bool job_advance(struct job *job, enum event_kind event, int64_t now, struct error *err)
{
	if (next_state[job->state][event] == JOB_NEW)
		return fail(err, ERROR_JOB_STATE,
			    "job %" PRId64 " cannot be %s in its present state", job->id.number,
			    event_names[event]);
	job->state = next_state[job->state][event];
	job->revision++;
	job->modified = now;
	job->wait = (struct wait){ .subject = "" };
	job->promise = (struct promise){ 0 };
	if (event == EVENT_SUBMITTED)
		job->submitted = now;
	if (event == EVENT_REQUEUED)
		forget_run(job, now);
	if (event == EVENT_RESUMED)
		job->reported_ms = now * SECOND_MS; /* its clock stood still until now */
	job->in_error = job->in_error && job->holds & HOLD_USER && event != EVENT_ENDED;
	if (event == EVENT_ENDED) {
		job->ended = now;
		job->files = (struct int_list){ 0 };
		job->parts = (struct part_list){ 0 };
	}
	if (event == EVENT_STARTED) {
		job->started = now;
		job->attempt++;
	}
	if (job->state != JOB_PENDING)
		return true;
	if (job->holds || job_awaited(job)) {
		job->eligible = 0;
	} else if (!job->eligible || job->eligible > now || job->not_before > now) {
		job->eligible = MAX(now, job->not_before);
		job->age = (struct age){ job->eligible };
		job->bypassed = job->lost_time = 0;
	}
	return true;
}

static enum verdict verdict_by_count(const struct dependency *dependency, const struct array *array)
{
	int64_t open = indices_count(&array->untouched) + array->live,
		finished = indices_count(&array->all) - open;
	const int64_t reached[] = { [AFTER_START] = finished + array->placed,
				    [AFTER_OK] = finished - array->failed,
				    [AFTER_NOT_OK] = array->failed,
				    [AFTER_ANY] = finished };

	if (reached[dependency->kind] >= dependency->count)
		return VERDICT_MET;
	return reached[dependency->kind] + open >= dependency->count ? VERDICT_NOT_YET :
								       VERDICT_NEVER;
}

const char *dependency_format(struct arena *arena, const struct dependency *dependency,
			      const char *server)
{
	const char *name = dependency_names[dependency->kind];

	if (dependency->kind == ON_COUNT)
		return arena_printf(arena, "%s:%" PRId64, name, dependency->count);
	if (dependency->kind > AFTER_ANY || !dependency->count)
		return arena_printf(
			arena, "%s:%s", name,
			job_id_format(arena, dependency->on, dependency->on_array, server));
	return arena_printf(arena, "%sarray:%" PRId64 "[][%" PRId64 "]%s%s",
			    dependency->kind == AFTER_START ? "afterstart" : name,
			    dependency->on.number, dependency->count, *server ? "." : "", server);
}

enum verdict dependency_verdict(const struct dependency *dependency, const struct job *parent)
{
	enum dependency_kind kind = dependency->kind;

	/* Others see to these: the jobs that name it, and tasks_blocked. */
	if (kind > AFTER_ANY)
		return VERDICT_NOT_YET;
	if (!parent)
		return kind == AFTER_ANY ? VERDICT_MET : VERDICT_NEVER;
	if (dependency->count && (kind != AFTER_START || parent->started))
		return verdict_by_count(dependency, &parent->array);
	if (kind == AFTER_START &&
	    (parent->started || (parent->reruns && parent->state == JOB_FINISHED)))
		return VERDICT_MET;
	if (parent->state != JOB_FINISHED)
		return VERDICT_NOT_YET;
	bool met = kind == AFTER_ANY || (kind == AFTER_OK && job_succeeded(parent)) ||
		   (kind == AFTER_NOT_OK && !job_succeeded(parent));
	return met ? VERDICT_MET : VERDICT_NEVER;
}
