#include "libcore/dialect/ge/words.h"

#include "libcore/base/product.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"

#include <signal.h>
#include <sys/utsname.h>

const char *ge_version_line(struct arena *arena)
{
	return arena_printf(arena, "SGE " GE_VERSION " (tickq %s, Grid Engine-compatible)",
			    product_version);
}

const char *ge_architecture(struct arena *arena)
{
	static const char *const renamed[][2] = { { "x86_64", "amd64" },
						  { "aarch64", "arm64" },
						  { "i686", "x86" } };
	struct utsname kernel;
	const char *machine = uname(&kernel) == 0 ? kernel.machine : "unknown";

	for (size_t i = 0; i < COUNT_OF(renamed); i++)
		if (text_is(machine, renamed[i][0]))
			machine = renamed[i][1];
	return arena_printf(arena, "lx-%s", machine);
}

/* There is no t, for a job on its way to a node: clients take that for a failure. */
const char *ge_state(struct arena *arena, const struct job *job)
{
	bool was_rerun = job->reruns > 0;

	if (job->state == JOB_FINISHED)
		return "z";
	if (job_is_array(job) || !job_is_placed(job)) {
		if (job->in_error)
			return "Eqw";
		if (job->holds || job_awaited(job))
			return was_rerun ? "hRq" : "hqw";
		return was_rerun ? "Rq" : "qw";
	}
	return arena_printf(arena, "%s%s%s%c", job->state == JOB_STOPPING ? "d" : "",
			    job->holds ? "h" : "",
			    was_rerun || job->state == JOB_RECALLED ? "R" : "",
			    job->state == JOB_SUSPENDED ? 's' : 'r');
}

const char *ge_job_id(struct arena *arena, struct job_id id)
{
	return id.index == NO_INDEX ?
		       format_integer(arena, id.number) :
		       arena_printf(arena, "%" PRId64 ".%" PRId64, id.number, id.index);
}

const char *ge_tasks(struct arena *arena, const struct indices *tasks)
{
	struct buf text = { .arena = arena };

	list_each (run, tasks) {
		buf_printf(&text, "%s%" PRId64, text.size ? "," : "", run->first);
		if (run->last == run->first)
			continue;
		if (run->last == run->first + run->step)
			buf_printf(&text, ",%" PRId64, run->last);
		else
			buf_printf(&text, "-%" PRId64 ":%" PRId64, run->last, run->step);
	}
	return buf_text(&text);
}

const char *ge_queue_instance(struct arena *arena, const char *queue, const char *node)
{
	return arena_printf(arena, "%s@%s", queue, node);
}

const char *ge_size(struct arena *arena, int64_t bytes, int decimals)
{
	static const char *const units[] = { "", "K", "M", "G", "T" };
	double value = (double)bytes;
	size_t unit = 0;

	for (; value >= KIB && unit + 1 < COUNT_OF(units); unit++)
		value /= KIB;
	return arena_printf(arena, "%.*f%s", decimals, value, units[unit]);
}

int64_t ge_exit_status(const struct ending *ending)
{
	if (ending->signal)
		return GE_BY_SIGNAL + ending->signal;
	if (ending->exit_code || ending->cause == END_EXITED || ending->cause == END_NONE)
		return ending->exit_code;
	/* A job that was stopped has not succeeded, whatever its script says on the way out; nor
	 * has one that never ran. Some clients look at nothing else. */
	return ending->cause == END_NOT_STARTED || ending->cause == END_DEPENDENCY ?
		       1 :
		       GE_BY_SIGNAL + SIGKILL;
}

int ge_failure_status(enum error_kind kind)
{
	return kind == ERROR_USAGE ? 2 : 1;
}

struct text_list ge_failure_lines(struct arena *arena, const char *command,
				  const struct failure *failure)
{
	const char *place = text_or(failure->where, failure->subject);
	struct text_list lines = { 0 };

	if (failure->kind == ERROR_UNKNOWN_JOB && *failure->subject)
		list_add(
			arena, &lines,
			arena_printf(arena, "denied: job \"%s\" does not exist", failure->subject));
	else
		list_add(arena, &lines,
			 arena_printf(arena, "%s: %s%s%s", command, place, *place ? ": " : "",
				      failure->text));
	return lines;
}

static const char *rejection(struct arena *arena, const struct failure *failure)
{
	size_t length = strcspn(failure->text, ";");
	const char *queue = strchr(failure->text, '"');

	if (failure->kind == ERROR_UNKNOWN_RESOURCE)
		return arena_printf(arena, "unknown resource \"%.*s\"%s", (int)length,
				    failure->text, failure->text + length);
	if (failure->kind == ERROR_UNKNOWN_QUEUE && queue)
		return arena_printf(arena, "Job was rejected because job requests unknown queue %s",
				    queue);
	if (failure->kind == ERROR_TASK_RANGES)
		return arena_printf(arena,
				    "This array job must have the same range of sub-tasks as the "
				    "dependent array job specified with -hold_jid_ad; %s",
				    failure->text);
	return failure->text;
}

const char *ge_rejection(struct arena *arena, const struct failure *failure)
{
	const char *text = arena_printf(arena, "%s%s%s", failure->where,
					*failure->where ? ": " : "", rejection(arena, failure));

	return arena->exhausted ? failure->text : text;
}
