/* What a job asked for, and what became of it once it started. */
#include "libcore/base/clock.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/dialect/pbs/words.h"
#include "libcore/dialect/quote.h"
#include "libcore/dialect/site/estimates.h"
#include "libcore/dialect/site/paragraphs.h"
#include "libcore/model/cost.h"
#include "libcore/model/explain.h"

#include <math.h>

/* A run that is shorter, or wastes less, is not worth a word of advice. */
#define TELLING_RUN_MS (600 * SECOND_MS)
#define WASTEFUL 0.5

void tell_request(const struct story *story, struct text_list *lines)
{
	const struct job *job = story->job;
	const struct resources *asked = &job->resources;
	struct arena *arena = story->arena;
	struct buf text = { .arena = arena };

	buf_printf(&text, "%s %s for %s", job_is_array(job) ? "Each task" : "It",
		   job->state == JOB_FINISHED ? "asked" : "asks",
		   explain_amount(arena, resources_total(asked)));
	if (resources_chunk_count(asked) > 1 || asked->exclusive)
		buf_printf(&text, " (select=%s, place=%s)", pbs_select(arena, asked),
			   pbs_place(arena, asked));
	list_each (counted, &asked->counted)
		buf_printf(&text, ", %" PRId64 " of %s", counted->count, counted->name);
	if (asked->walltime)
		buf_printf(&text, ", with a walltime of %s",
			   format_duration(arena, asked->walltime));
	else
		buf_puts(&text, ", with no walltime");
	buf_printf(&text, ", in queue %s", job->queue);
	if (*job->project)
		buf_printf(&text, " and project %s", job->project);
	if (*job->bill.jobtype)
		buf_printf(&text, ". Its job type is %s", job->bill.jobtype);
	story_state(story, lines, buf_text(&text));
}

void tell_cost(const struct story *story, struct text_list *lines)
{
	struct job job = *story->job;

	if (job.state != JOB_FINISHED && cost_hourly(&job))
		story_say(story, lines, "It costs %s.",
			  cost_sentence(story->arena, &(struct reply){ .jobs = { &job, 1, 1 } }));
}

void tell_tasks(const struct story *story, struct text_list *lines)
{
	const struct array *array = &story->job->array;
	int64_t all = indices_count(&array->all), unstarted = indices_count(&array->untouched),
		finished = all - unstarted - array->live;

	if (!all)
		return;
	story_say(story, lines,
		  "%" PRId64 " in all: %" PRId64 " waiting, %" PRId64 " running, %" PRId64
		  " succeeded, %" PRId64 " failed or deleted.",
		  all, unstarted + array->live - array->placed, array->placed,
		  finished - array->failed, array->failed);
	if (all > unstarted)
		story_say(story, lines, "For one of them: jobinfo '%" PRId64 "[%" PRId64 "]'",
			  story->job->id.number, array->all.at->first);
}

static struct consumption used_by(const struct story *story)
{
	return job_used_by(story->job, story->reply->now_ms);
}

void tell_run(const struct story *story, struct text_list *lines)
{
	const struct job *job = story->job;
	struct arena *arena = story->arena;
	int64_t left = job->resources.walltime - used_by(story).wall_ms / SECOND_MS;

	if (!job->started || job_is_array(job))
		return;
	story_say(story, lines, "It started at %s on %s, %s after it was submitted.",
		  format_time(arena, DATE_LAYOUT, job->started),
		  story_nodes(story, slots_nodes(arena, &job->slots)),
		  site_span(arena, job->started - job->submitted));
	if (job->reruns)
		story_say(story, lines, "That is after %" PRId64 " earlier run%s; see tracejob.",
			  job->reruns, plural(job->reruns));
	if (job->renewals && job_is_placed(job))
		story_say(story, lines,
			  "If its walltime ends it is queued again, up to %" PRId64 " more time%s.",
			  job->renewals, plural(job->renewals));
	if (!job_is_placed(job))
		return;
	if (job->wait.cause == WAIT_NODE_AWAY)
		story_say(story, lines, "Node %s does not answer; the job may well be going on.",
			  job->wait.subject);
	else if (job->state == JOB_SUSPENDED)
		story_say(story, lines, "Its clock stands still until qsig -s resume.");
	else if (job->state == JOB_STOPPING)
		story_say(story, lines, "It was %s, and its node has yet to confirm the end.",
			  job->ending.text);
	else if (job->state == JOB_RECALLED)
		story_say(story, lines, "It is to be rerun when its node has confirmed the end.");
	else if (left > 0)
		story_say(story, lines, "Its walltime ends in %s, at %s.", site_span(arena, left),
			  format_time(arena, DATE_LAYOUT, story->reply->now + left));
}

void tell_note(const struct story *story, struct text_list *lines)
{
	const struct job *job = story->job;
	struct text_list said = text_split(story->arena, text_or(job->note, ""), '\n');
	bool ending_has_headline = job->state == JOB_FINISHED && !ending_is_success(&job->ending);

	for (size_t i = ending_has_headline; i < said.n; i++)
		if (*said.at[i])
			story_state(story, lines, said.at[i]);
}

void tell_ending(const struct story *story, struct text_list *lines)
{
	static const char *const cures[END_CAUSE_COUNT] = {
		[END_WALLTIME] = "Ask for more time, with -l walltime.",
		[END_MEMORY] = "Ask for more memory; or for more cores, if it comes with them.",
		[END_CPU_TIME] = "Ask for more CPU time, with -l cput.",
	};
	const struct job *job = story->job;

	if (job->state != JOB_FINISHED)
		return;
	story_say(story, lines, "At %s: %s.", format_time(story->arena, DATE_LAYOUT, job->ended),
		  explain_ending(story->arena, job));
	if (cures[job->ending.cause] && !text_given(job->note))
		story_say(story, lines, "%s", cures[job->ending.cause]);
}

/* By its last report, in which the two times go together. */
double story_cpu_efficiency(const struct story *story)
{
	return cpu_efficiency(story->job->used, job_cores(story->job));
}

double story_memory_efficiency(const struct story *story)
{
	int64_t limit = resources_total(&story->job->resources).memory,
		peak = story->job->used.peak_memory;

	return limit && peak ? (double)peak / (double)limit : NAN;
}

static const char *part_of(struct arena *arena, double part, const char *whole)
{
	return isnan(part) ? "" : arena_printf(arena, ", %.0f%% of %s", 100 * part, whole);
}

void tell_use(const struct story *story, struct text_list *lines)
{
	const struct job *job = story->job;
	struct arena *arena = story->arena;
	struct consumption used = used_by(story);
	int64_t cores = job_cores(job), walltime = job->resources.walltime;
	double busy = story_cpu_efficiency(story);

	if (!job->started || job_is_array(job))
		return;
	story_say(story, lines, "Time: %s%s%s.", format_duration(arena, used.wall_ms / SECOND_MS),
		  job_is_placed(job) ? " so far" : "",
		  part_of(arena,
			  walltime ? (double)used.wall_ms / SECOND_MS / (double)walltime : NAN,
			  "its walltime"));
	if (isnan(busy))
		return;
	story_say(story, lines, "CPU: %s%s.", format_duration(arena, used.cpu_ms / SECOND_MS),
		  part_of(arena, busy,
			  arena_printf(arena, "what its %" PRId64 " core%s could do", cores,
				       plural(cores))));
	if (used.peak_memory)
		story_say(story, lines, "Memory: %s at most%s.",
			  format_size_roughly(arena, used.peak_memory),
			  part_of(arena, story_memory_efficiency(story), "its limit"));
	if (cores > 1 && used.wall_ms >= TELLING_RUN_MS && busy < WASTEFUL)
		story_say(story, lines,
			  "On average %.1f cores were busy; a smaller request may do as well.",
			  busy * (double)cores);
}

int64_t story_points(const struct story *story)
{
	return story->job->bill.charged - story->job->bill.refunded +
	       story->counsel->running_points;
}

void tell_points(const struct story *story, struct text_list *lines)
{
	const struct job *job = story->job;
	int64_t points = story_points(story);

	if (!cost_hourly(job) || !(job->started || points || job->state == JOB_FINISHED))
		return;
	story_say(story, lines, "It %s %s%s.", job->state == JOB_FINISHED ? "cost" : "has cost",
		  points_phrase(story->arena, points), job->state == JOB_FINISHED ? "" : " so far");
	if (job->bill.refunded)
		story_say(story, lines, "That is after a refund of %s.",
			  points_format(story->arena, job->bill.refunded));
	if (job->bill.is_waived)
		story_say(story, lines, "A run that is lost to a node's failure is not charged.");
}
