#include "libcore/dialect/torque/words.h"

#include "libcore/base/product.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/dialect/pbs/words.h"

const char *torque_version_lines(struct arena *arena)
{
	return arena_printf(arena,
			    "Version: " TORQUE_VERSION
			    " (tickq %s, TORQUE-compatible)\nCommit: tickq-%s",
			    product_version, product_version);
}

char torque_state(const struct job *job, int64_t now)
{
	char state = pbs_state(job, now);

	if (job->state == JOB_FINISHED)
		return 'C';
	if (state == 'B')
		return 'R';
	return state;
}

int64_t torque_exit_status(const struct job *job)
{
	static const int by_cause[END_CAUSE_COUNT] = {
		[END_MEMORY] = -10, [END_WALLTIME] = -11, [END_CPU_TIME] = -12
	};

	return by_cause[job->ending.cause] ? by_cause[job->ending.cause] : pbs_exit_status(job);
}

const char *torque_job_name(struct arena *arena, const struct job *job)
{
	return job_is_task(job) ? arena_printf(arena, "%s-%" PRId64, job->name, job->id.index) :
				  job->name;
}

static int ascending(const void *a, const void *b)
{
	return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

const char *torque_cores_on(struct arena *arena, const struct job *job, const char *node)
{
	struct buf text = { .arena = arena };
	struct int_list cores = { 0 };

	list_each (slot, &job->slots)
		if (text_is(slot->node, node))
			list_each (core, &slot->cores)
				list_add(arena, &cores, *core);
	list_sort(&cores, ascending);
	for (size_t first = 0, last = 0; first < cores.n; first = ++last) {
		while (last + 1 < cores.n && cores.at[last + 1] == cores.at[last] + 1)
			last++;
		buf_join(&text, ",", format_integer(arena, cores.at[first]));
		if (last > first)
			buf_printf(&text, "-%" PRId64, cores.at[last]);
	}
	return buf_text(&text);
}

const char *torque_exec_host(struct arena *arena, const struct job *job)
{
	struct text_list nodes = slots_nodes(arena, &job->slots);
	struct buf text = { .arena = arena };

	list_each (node, &nodes) {
		buf_join(&text, "+", *node);
		buf_printf(&text, "/%s", torque_cores_on(arena, job, *node));
	}
	return buf_text(&text);
}

const char *torque_nodes(struct arena *arena, const struct resources *resources)
{
	struct buf text = { .arena = arena };

	list_each (chunk, &resources->chunks) {
		buf_join(&text, "+",
			 *chunk->host && chunk->count == 1 ? chunk->host :
							     format_integer(arena, chunk->count));
		buf_printf(&text, ":ppn=%" PRId64, chunk->each.cores);
		if (chunk->each.gpus)
			buf_printf(&text, ":gpus=%" PRId64, chunk->each.gpus);
		list_each (property, &chunk->properties)
			buf_printf(&text, ":%s", *property);
	}
	return buf_text(&text);
}

/* The statuses are TORQUE's error numbers modulo 256. A kind with no row is worded as in PBS. */
static const struct {
	int status;
	const char *phrase;
} failures[ERROR_KIND_COUNT] = {
	[ERROR_VALUE] = { 168, "Illegal attribute or resource value" },
	[ERROR_RESOURCE_MIX] = { 168, "Illegal attribute or resource value" },
	[ERROR_TASK_RANGES] = { 168, "Illegal attribute or resource value" },
	[ERROR_UNKNOWN_RESOURCE] = { 189, "Unknown resource type" },
	[ERROR_TOO_LARGE] = { 190, "Job exceeds queue resource limits" },
	[ERROR_UNKNOWN_QUEUE] = { 172, "Unknown queue" },
	[ERROR_QUEUE_DISABLED] = { 175, "Queue is not enabled" },
	[ERROR_UNKNOWN_JOB] = { 153, "Unknown Job Id Error" },
	[ERROR_JOB_FINISHED] = { 170, "Request invalid for state of job" },
	[ERROR_JOB_STATE] = { 170, "Request invalid for state of job" },
	[ERROR_JOB_RUNNING] = { 169, "Cannot modify attribute while job running" },
	[ERROR_DENIED] = { 159, "Unauthorized Request" },
	[ERROR_UNKNOWN_NODE] = { 1, "Unknown node" },
	[ERROR_TOO_MANY] = { 228, "Maximum number of jobs already in queue for user" },
};

int torque_failure_status(enum error_kind kind)
{
	return failures[kind].phrase ? failures[kind].status : pbs_failure_status(kind);
}

struct text_list torque_failure_lines(struct arena *arena, const char *command,
				      const struct failure *failure)
{
	const char *phrase = failures[failure->kind].phrase, *subject = failure->subject;
	const char *cause = failure->kind == ERROR_JOB_FINISHED && *subject ?
				    "invalid state for job - COMPLETE" :
				    failure->text;
	struct buf line = { .arena = arena };
	struct text_list lines = { 0 };

	if (!phrase)
		return pbs_failure_lines(arena, command, failure);
	if (failure->kind == ERROR_UNKNOWN_JOB && text_is(command, "qdel"))
		phrase = "nonexistent job id:";
	buf_puts(&line, phrase);
	if (*cause)
		buf_printf(&line, " MSG=%s%s%s", failure->where, *failure->where ? ": " : "",
			   cause);
	if (*subject)
		buf_printf(&line, " %s", subject);
	list_add(arena, &lines,
		 text_is(command, "qsub") ?
			 arena_printf(arena, "qsub: submit error (%s)", buf_text(&line)) :
			 arena_printf(arena, "%s: %s", command, buf_text(&line)));
	return lines;
}
