#include "libcore/model/job.h"

#include "libcore/base/text.h"
#include "libcore/base/units.h"

#include <strings.h>

SCHEMA(job_id, VALUE(1, job_id, number), VALUE(2, job_id, index));

SCHEMA(dependency, CHOICE(1, dependency, kind, DEPENDENCY_KIND_COUNT),
       RECORD(2, dependency, on, job_id), VALUE(3, dependency, on_array), VALUE(4, dependency, met),
       VALUE(5, dependency, count));

SCHEMA(array, RECORDS(1, array, all, run), RECORDS(2, array, untouched, run),
       VALUE(3, array, limit), VALUE(4, array, live), VALUE(5, array, placed),
       VALUE(6, array, failed), VALUE(7, array, killed), RECORDS(8, array, blocked, run),
       RECORDS(9, array, held, run), VALUE(10, array, parked));

SCHEMA(ending, CHOICE(1, ending, cause, END_CAUSE_COUNT), VALUE(2, ending, exit_code),
       VALUE(3, ending, signal), VALUE(4, ending, text), VALUE(5, ending, aftermath),
       VALUE(6, ending, is_staged_out));

SCHEMA(wait, CHOICE(1, wait, cause, WAIT_CAUSE_COUNT), VALUE(2, wait, available),
       VALUE(3, wait, ahead), VALUE(4, wait, estimate), VALUE(5, wait, subject),
       CHOICE(6, wait, measure, MEASURE_COUNT), CHOICE(7, wait, holder, HOLDER_KIND_COUNT));

SCHEMA(age, VALUE(1, age, since), VALUE(2, age, paused_at));

SCHEMA(promise, VALUE(1, promise, start), RECORDS(2, promise, lodgings, lodging));

SCHEMA(part, VALUE(1, part, node), CHOICE(2, part, stage, STAGE_COUNT),
       RECORD(3, part, used, consumption), RECORD(4, part, ending, ending), VALUE(5, part, refused),
       VALUE(6, part, ended_ms), VALUE(7, part, was_ready), VALUE(8, part, lead_ms));

SCHEMA(renewed_run, VALUE(1, renewed_run, started), VALUE(2, renewed_run, seconds),
       VALUE(3, renewed_run, walltime), VALUE(4, renewed_run, cores),
       RECORDS(5, renewed_run, lodgings, lodging));

SCHEMA(job, RECORD(1, job, id, job_id), CHOICE(2, job, state, JOB_STATE_COUNT),
       VALUE(3, job, revision), VALUE(4, job, name), VALUE(5, job, owner), VALUE(6, job, queue),
       VALUE(7, job, project), VALUE(8, job, priority), VALUE(9, job, rerunnable),
       RECORD(10, job, resources, resources), RECORD(11, job, array, array), VALUE(12, job, holds),
       VALUE(13, job, not_before), RECORDS(14, job, dependencies, dependency),
       RECORD(15, job, wait, wait), VALUE(16, job, submitted), VALUE(17, job, modified),
       VALUE(18, job, eligible), VALUE(19, job, started), VALUE(20, job, ended),
       VALUE(21, job, attempt), RECORDS(22, job, slots, slot), VALUE(23, job, session),
       VALUE(24, job, signal_count), VALUES(25, job, signals), RECORD(26, job, used, consumption),
       RECORD(27, job, ending, ending), VALUE(28, job, reruns), RECORDS(29, job, parts, part),
       VALUE(30, job, interactive), VALUE(31, job, mail), VALUE(32, job, setbacks),
       VALUE(33, job, deleted_by_owner), VALUE(34, job, shunned), VALUE(35, job, cores_held),
       VALUE(36, job, group), VALUE(37, job, qos), RECORD(38, job, age, age),
       RECORD(39, job, promise, promise), VALUE(40, job, bypassed), VALUES(41, job, near),
       VALUE(42, job, reservation), RECORD(43, job, bill, bill), VALUE(44, job, reported_ms),
       VALUE(45, job, note), VALUE(46, job, renewals), VALUE(47, job, was_renewed),
       VALUES(48, job, files), VALUE(49, job, obeys_exit_codes), VALUE(50, job, in_error),
       VALUE(51, job, lost_time), RECORDS(52, job, renewed_runs, renewed_run),
       VALUE(53, job, is_parked), VALUE(60, job, deletions));

bool job_skim(struct arena *arena, struct bytes record, struct job *job, struct error *err)
{
	return codec_decode_without(arena, &job_schema, record,
				    CODEC_TAG(10) | CODEC_TAG(16) | CODEC_TAG(17) | CODEC_TAG(18) |
					    CODEC_TAG(26) | CODEC_TAG(27) | CODEC_TAG(38) |
					    CODEC_TAG(43),
				    job, err);
}

SCHEMA(stream, VALUE(1, stream, path), VALUE(2, stream, base));

SCHEMA(job_detail, CHOICE(1, job_detail, dialect, DIALECT_COUNT), VALUE(2, job_detail, submit_host),
       VALUE(3, job_detail, submit_folder), RECORD(4, job_detail, output, stream),
       RECORD(5, job_detail, error, stream), CHOICE(6, job_detail, join, JOIN_COUNT),
       VALUE(7, job_detail, keep), VALUE(8, job_detail, account), VALUE(9, job_detail, shell),
       VALUE(10, job_detail, group), VALUE(11, job_detail, mail_points),
       VALUE(12, job_detail, mail_users), VALUE(13, job_detail, umask),
       VALUES(14, job_detail, program), VALUES(15, job_detail, variables),
       VALUES(16, job_detail, arguments), VALUES(17, job_detail, notices),
       VALUE(18, job_detail, file_stem), VALUE(19, job_detail, owner_id),
       VALUE(20, job_detail, token), VALUE(21, job_detail, run_group),
       VALUE(22, job_detail, is_gaussian), VALUE(23, job_detail, start_folder),
       VALUE(24, job_detail, input), VALUES(25, job_detail, script_arguments),
       CHOICE(26, job_detail, stop_style, STOP_STYLE_COUNT), VALUE(27, job_detail, soft_walltime),
       VALUES(28, job_detail, traits), VALUE(29, job_detail, script_path));

int job_id_compare(struct job_id a, struct job_id b)
{
	return a.number != b.number ? COMPARE(a.number, b.number) : COMPARE(a.index, b.index);
}

bool job_is_array(const struct job *job)
{
	return job->array.all.n > 0;
}

bool job_is_task(const struct job *job)
{
	return job->id.index != NO_INDEX;
}

bool job_is_placed(const struct job *job)
{
	return job->slots.n > 0 && job->state != JOB_FINISHED;
}

void age_set_blocked(struct age *age, bool blocked, int64_t now)
{
	if (blocked != (age->paused_at != 0))
		*age = (struct age){ now - age_at(*age, now), blocked ? now : 0 };
}

int64_t job_cores(const struct job *job)
{
	return job->cores_held ? job->cores_held : resources_total(&job->resources).cores;
}

bool ending_is_success(const struct ending *ending)
{
	return ending->cause == END_EXITED && !ending->exit_code && !ending->signal;
}

bool job_succeeded(const struct job *job)
{
	return ending_is_success(&job->ending);
}

const char *job_headline(struct arena *arena, const struct job *job)
{
	return text_given(job->note) ? arena_text(arena, job->note, strcspn(job->note, "\n")) : "";
}

const struct dependency *job_awaited(const struct job *job)
{
	list_each (dependency, &job->dependencies)
		if (!dependency->met &&
		    (dependency->kind != AFTER_TASK || !job_is_array(job) ||
		     (job->array.blocked.n &&
		      indices_count(&job->array.blocked) == indices_count(&job->array.untouched))))
			return dependency;
	return NULL;
}

const struct dependency *job_run_one_group(const struct job *job)
{
	list_each (dependency, &job->dependencies)
		if (dependency->kind == RUN_ONE)
			return dependency;
	return NULL;
}

int64_t job_unstarted(const struct job *job)
{
	return job_is_array(job) ? indices_count(&job->array.untouched) : job->state == JOB_PENDING;
}

/* Tasks that wait to run again come before those that have yet to begin. */
static int64_t room_under_limit(const struct array *array)
{
	return array->limit ? MAX(array->limit - (array->live - array->parked), 0) : INT64_MAX;
}

int64_t job_startable(const struct job *job, int64_t now)
{
	if (job->holds || job->not_before > now || job_awaited(job))
		return 0;
	int64_t unstarted =
		job_unstarted(job) - indices_count_either(&job->array.blocked, &job->array.held);
	return MIN(unstarted, room_under_limit(&job->array));
}

int64_t array_next_startable(const struct array *array, int64_t after)
{
	int64_t index = indices_after_except(&array->untouched, &array->blocked, after);

	while (indices_contain(&array->held, index))
		index = indices_after_except(
			&array->untouched, &array->blocked,
			indices_after_except(&array->untouched, &array->held, index) - 1);
	return index;
}

struct job job_task_of(const struct job *array, int64_t index)
{
	struct job task = *array;

	task.id.index = index;
	task.array = (struct array){ 0 };
	task.revision = task.attempt = task.started = 0;
	task.bill.charged = task.bill.refunded = 0;
	if (indices_contain(&array->array.untouched, index)) {
		task.state = JOB_PENDING;
		task.ending = (struct ending){ .text = "" };
		if (!room_under_limit(&array->array))
			task.wait = (struct wait){ WAIT_TASK_LIMIT, .available = array->array.limit,
						   .subject = "" };
		task.holds |= indices_contain(&array->array.held, index) ? HOLD_USER : 0;
		/* Only AFTER_TASK can be unmet then; and a task that may start has no use for the
		 * rest. */
		if (array->array.blocked.n && !job_awaited(array) &&
		    !indices_contain(&array->array.blocked, index))
			task.dependencies = (struct dependency_list){ 0 };
	} else {
		task.state = JOB_FINISHED;
		task.ended = array->modified;
	}
	return task;
}

const char *job_id_format(struct arena *arena, struct job_id id, bool is_array, const char *server)
{
	struct buf text = { .arena = arena };

	buf_puts(&text, format_integer(arena, id.number));
	if (is_array || id.index != NO_INDEX) {
		buf_char(&text, '[');
		buf_puts(&text, id.index != NO_INDEX ? format_integer(arena, id.index) : "");
		buf_char(&text, ']');
	}
	if (*server)
		buf_join(&text, ".", server);
	return buf_text(&text);
}

const char *job_label(struct arena *arena, const struct job *job, const char *server)
{
	return job_id_format(arena, job->id, job_is_array(job), server);
}

static bool scan_tasks(const char **text, struct job_reference *reference)
{
	if (**text == ']')
		return true;
	if (!scan_digits(text, &reference->first))
		return false;
	reference->last = reference->first;
	if (**text == '-') {
		++*text;
		if (!scan_digits(text, &reference->last))
			return false;
	}
	return **text == ']' && reference->first <= reference->last &&
	       reference->last <= INDEX_LIMIT;
}

bool job_reference_parse(struct arena *arena, const char *text, struct job_reference *reference)
{
	*reference = (struct job_reference){ .first = NO_INDEX, .last = NO_INDEX, .server = "" };
	text = text_trimmed(arena, text);
	if (!scan_digits(&text, &reference->number))
		return false;
	reference->has_brackets = *text == '[';
	if (reference->has_brackets) {
		text++;
		if (!scan_tasks(&text, reference))
			return false;
		text++;
	}
	if (char_in(*text, ".@"))
		reference->server = arena_text(arena, text + 1, strcspn(text + 1, ".@"));
	return !*text || *reference->server;
}

bool job_reference_is_for(const struct job_reference *reference, const char *server)
{
	return !*reference->server || strcasecmp(reference->server, server) == 0;
}
