#include "libcore/model/explain.h"

#include "libcore/base/process.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/model/lifecycle.h"

const char *explain_amount(struct arena *arena, struct amount amount)
{
	struct buf text = { .arena = arena };

	buf_printf(&text, "%" PRId64 " core%s", amount.cores, plural(amount.cores));
	if (amount.memory)
		buf_printf(&text, "%s %s of memory", amount.gpus ? "," : " and",
			   format_size_roughly(arena, amount.memory));
	if (amount.gpus)
		buf_printf(&text, " and %" PRId64 " GPU%s", amount.gpus, plural(amount.gpus));
	return buf_text(&text);
}

static const char *shortage(struct arena *arena, const char *noun, int64_t asked, int64_t available)
{
	return arena_printf(arena, "needs %" PRId64 " %s%s, and %" PRId64 " %s free", asked, noun,
			    plural(asked), available, available == 1 ? "is" : "are");
}

static const char *layout_wanted(struct arena *arena, const struct resources *resources)
{
	int64_t chunks = resources_chunk_count(resources);

	if (resources->exclusive)
		return "on nodes that no other job uses";
	list_each (chunk, &resources->chunks)
		if (*chunk->host)
			return arena_printf(arena, "on node %s", chunk->host);
	list_each (chunk, &resources->chunks)
		if (chunk->properties.n)
			return arena_printf(arena, "on nodes with %s",
					    text_join(arena, &chunk->properties, " and "));
	if (chunks == 1 || resources->arrangement == ARRANGE_PACK)
		return "on one node";
	return arena_printf(arena,
			    resources->arrangement == ARRANGE_SCATTER ? "on %" PRId64 " nodes" :
									"in %" PRId64 " chunks",
			    chunks);
}

static const char *window_reason(struct arena *arena, const struct job *job, const char *kind)
{
	const struct wait *wait = &job->wait;

	if (!wait->available)
		return arena_printf(arena, "its nodes are taken by %s %s", kind, wait->subject);
	return arena_printf(arena, "%s before %s %s begins at %s",
			    job->resources.walltime ? "its walltime does not end" :
						      "it has no walltime, so might not end",
			    kind, wait->subject, format_time(arena, DATE_LAYOUT, wait->available));
}

static const char *rule_reason(struct arena *arena, const struct job *job, const char *needs)
{
	const struct wait *wait = &job->wait;

	switch (wait->cause) {
	case WAIT_HARD_LIMIT:
		return arena_printf(arena, "blocked, as %s may run %" PRId64 " %s%s at once",
				    wait->subject, wait->available, measure_nouns[wait->measure],
				    plural(wait->available));
	case WAIT_SOFT_LIMIT:
		return arena_printf(
			arena,
			"needs %s, and others go first, as %s has a soft limit of %" PRId64 " %s%s",
			needs, wait->subject, wait->available, measure_nouns[wait->measure],
			plural(wait->available));
	case WAIT_ELIGIBLE_LIMIT:
		return arena_printf(arena,
				    "blocked, as %s may have %" PRId64 " job%s in line at once",
				    wait->subject, wait->available, plural(wait->available));
	case WAIT_QUEUE_DEPTH:
		return arena_printf(arena,
				    "a pass looks at the first %" PRId64
				    " job%s in line, and it is further back",
				    wait->available, plural(wait->available));
	case WAIT_NO_BACKFILL:
		return arena_printf(
			arena, "job %" PRId64 " is ahead in line, and %s allows no backfill",
			wait->ahead,
			text_given(wait->subject) ? arena_printf(arena, "qos %s", wait->subject) :
						    "this site");
	case WAIT_MAINTENANCE:
		return window_reason(arena, job, "maintenance");
	case WAIT_RESERVED:
		return window_reason(arena, job, "reservation");
	case WAIT_OWN_RESERVATION:
		if (wait->estimate)
			return arena_printf(arena, "reservation %s has yet to begin", job->queue);
		if (wait->available)
			return arena_printf(
				arena,
				"its walltime does not end before reservation %s does, at %s",
				job->queue, format_time(arena, DATE_LAYOUT, wait->available));
		return arena_printf(arena, "needs %s, which reservation %s does not have free",
				    needs, job->queue);
	default:
		return arena_printf(arena,
				    "it needs a walltime of at most %s, to fit between weekly "
				    "maintenances; set one with qalter",
				    format_duration(arena, wait->available));
	}
}

static const char *task_limit_reason(struct arena *arena, int64_t limit)
{
	return arena_printf(arena, "the array may run %" PRId64 " task%s at once", limit,
			    plural(limit));
}

static const char *pass_reason(struct arena *arena, const struct job *job)
{
	const struct wait *wait = &job->wait;
	struct amount asked = resources_total(&job->resources);
	const char *needs = explain_amount(arena, asked);

	switch (wait->cause) {
	case WAIT_CORES:
		return shortage(arena, "core", asked.cores, wait->available);
	case WAIT_GPUS:
		return shortage(arena, "GPU", asked.gpus, wait->available);
	case WAIT_COUNTED:
		return arena_printf(arena, "needs %" PRId64 " of %s, and %" PRId64 " %s free",
				    counted_amount(&job->resources.counted, wait->subject),
				    wait->subject, wait->available,
				    wait->available == 1 ? "is" : "are");
	case WAIT_MEMORY:
		return arena_printf(arena, "needs %s of memory, and %s is free",
				    format_size_roughly(arena, asked.memory),
				    format_size_roughly(arena, wait->available));
	case WAIT_LAYOUT:
		return arena_printf(
			arena, "needs %s %s, and the %" PRId64 " free core%s not placed that way",
			needs, layout_wanted(arena, &job->resources), wait->available,
			wait->available == 1 ? " is" : "s are");
	case WAIT_IN_LINE:
		return arena_printf(arena,
				    "needs %s, and what is free (%" PRId64
				    " core%s) is kept for job %" PRId64 ", which is ahead in line",
				    needs, wait->available, plural(wait->available), wait->ahead);
	case WAIT_NODE_AWAY:
		return arena_printf(
			arena,
			"needs %s, and node %s has not answered, or is down (see pbsnodes -l)",
			needs, wait->subject);
	case WAIT_NODE_UNFIT:
		return arena_printf(arena,
				    "needs %s, and node %s is not fit for jobs (see pbsnodes -l)",
				    needs, wait->subject);
	case WAIT_NODE_OFFLINE:
		return arena_printf(arena, "needs %s, and node %s is offline (see pbsnodes -l)",
				    needs, wait->subject);
	case WAIT_TASK_LIMIT:
		return task_limit_reason(arena, wait->available);
	case WAIT_NEVER_FITS:
		if (text_given(wait->subject))
			return arena_printf(arena,
					    "needs %" PRId64 " of %s, and the site now has %" PRId64
					    ", so change it with qalter or delete it",
					    counted_amount(&job->resources.counted, wait->subject),
					    wait->subject, wait->available);
		return arena_printf(arena,
				    "needs %s %s, which the present nodes cannot give, so change "
				    "it with qalter or delete it",
				    needs, layout_wanted(arena, &job->resources));
	case WAIT_QUEUE_STOPPED:
		return arena_printf(arena, "queue %s is stopped in the configuration", job->queue);
	case WAIT_HARD_LIMIT:
	case WAIT_SOFT_LIMIT:
	case WAIT_ELIGIBLE_LIMIT:
	case WAIT_QUEUE_DEPTH:
	case WAIT_NO_BACKFILL:
	case WAIT_MAINTENANCE:
	case WAIT_RESERVED:
	case WAIT_OWN_RESERVATION:
	case WAIT_TOO_LONG:
		return rule_reason(arena, job, needs);
	case WAIT_UNSEEN:
	case WAIT_CAUSE_COUNT:
		break;
	}
	return arena_printf(arena, "needs %s, and waits for the next scheduling pass", needs);
}

const char *explain_wait(struct arena *arena, const struct job *job, const char *server,
			 int64_t now)
{
	static const char *const awaited_deed[DEPENDENCY_KIND_COUNT] = {
		[AFTER_START] = "start",
		[AFTER_OK] = "succeed",
		[AFTER_NOT_OK] = "fail",
		[AFTER_ANY] = "end",
		[AFTER_TASK] = "end its tasks of the same indices",
	};
	const struct dependency *awaited = job_awaited(job);

	if (job->in_error)
		return "held in an error state, as it exited with 100; release it with qmod -cj or "
		       "qrls";
	if (job->holds)
		return job->holds == HOLD_USER ? "held until it is released with qrls" :
						 "held until it is released with qrls -h uos (on a "
						 "shared site, by a manager)";
	if (awaited && awaited->kind == ON_COUNT)
		return arena_printf(
			arena,
			"waits for %" PRId64
			" more job%s to name it with depend=before or the like (dependency on)",
			awaited->count, plural(awaited->count));
	if (awaited && awaited->count && awaited->kind != AFTER_TASK)
		return arena_printf(arena, "waits for %" PRId64 " task%s of job %s to %s",
				    awaited->count, plural(awaited->count),
				    job_id_format(arena, awaited->on, true, server),
				    awaited_deed[awaited->kind]);
	if (awaited)
		return arena_printf(arena, "waits for job %s to %s (dependency %s)",
				    job_id_format(arena, awaited->on, awaited->on_array, server),
				    awaited_deed[awaited->kind], dependency_names[awaited->kind]);
	if (job->not_before > now && job->setbacks)
		return arena_printf(arena,
				    "the prologue on %s sent it back (see tracejob), and it is "
				    "tried again at %s",
				    job->shunned, format_time(arena, DATE_LAYOUT, job->not_before));
	if (job->not_before > now)
		return arena_printf(arena, "waits for its start time, %s",
				    format_time(arena, DATE_LAYOUT, job->not_before));
	if (job_unstarted(job) &&
	    job_unstarted(job) == indices_count_either(&job->array.blocked, &job->array.held))
		return "the tasks that it has left are held until they are released with qrls";
	if (job->array.limit && !job_startable(job, now))
		return task_limit_reason(arena, job->array.limit);
	struct buf text = { .arena = arena };
	buf_puts(&text, pass_reason(arena, job));
	if (text_given(job->bill.demotion))
		buf_printf(&text, "; it has qos %s, as project %s has run out of points",
			   job->bill.demotion, job->project);
	if (job->wait.estimate)
		buf_printf(&text, "; estimated start %s",
			   format_time(arena, DATE_LAYOUT, job->wait.estimate));
	return buf_text(&text);
}

static const char *cause_of_end(struct arena *arena, const struct job *job)
{
	const struct ending *ending = &job->ending;

	switch (ending->cause) {
	case END_EXITED:
		if (job_is_array(job))
			return arena_printf(arena, "%" PRId64 " of its %" PRId64 " tasks failed",
					    job->array.failed, indices_count(&job->array.all));
		if (ending->signal)
			return arena_printf(arena, "ended by %s",
					    signal_name(arena, ending->signal));
		return arena_printf(arena, "exited with status %" PRId64, ending->exit_code);
	case END_WALLTIME:
	case END_MEMORY:
	case END_CPU_TIME:
		return arena_printf(arena, "killed: %s", ending->text);
	case END_NOT_STARTED:
	case END_DEPENDENCY:
		return arena_printf(arena, "could not start: %s", ending->text);
	case END_LOST:
	case END_NODE_RESTARTED:
		return arena_printf(arena, "lost: %s", ending->text);
	case END_DELETED:
	case END_NONE:
	case END_CAUSE_COUNT:
		break;
	}
	return ending->text;
}

const char *explain_ending(struct arena *arena, const struct job *job)
{
	const char *cause = cause_of_end(arena, job), *headline = job_headline(arena, job);

	return *headline && !ending_is_success(&job->ending) ?
		       arena_printf(arena, "%s; %s", cause, headline) :
		       cause;
}
