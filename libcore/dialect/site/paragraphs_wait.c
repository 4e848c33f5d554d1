/* Why a job waits, until when, and what its owner can do about it. */
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/dialect/site/estimates.h"
#include "libcore/dialect/site/paragraphs.h"
#include "libcore/model/cost.h"
#include "libcore/model/explain.h"

static const char *subject_of(const struct story *story)
{
	return job_is_array(story->job) ? "Its next task" : "It";
}

/* Those of explain_wait's clauses that have no subject get one. */
static void state_wait(const struct story *story, struct text_list *lines, const struct job *job)
{
	const char *clause = explain_wait(story->arena, job, "", story->reply->now);

	if (text_after(clause, "needs ") || text_after(clause, "waits "))
		story_say(story, lines, "%s %s.", subject_of(story), clause);
	else if (text_after(clause, "held ") || text_after(clause, "blocked,"))
		story_say(story, lines, "%s is %s.", subject_of(story), clause);
	else
		story_state(story, lines, clause);
}

static void tell_limit(const struct story *story, struct text_list *lines)
{
	const struct job *job = story->job;
	const struct counsel *counsel = story->counsel;
	struct amount total = resources_total(&job->resources);
	const int64_t asked[MEASURE_COUNT] = { 1, total.cores, total.gpus };

	if (counsel->limit_running + counsel->limit_kept)
		story_say(story, lines,
			  "Of those, %" PRId64 " %s in use%s, and it would add %" PRId64 ".",
			  counsel->limit_running, counsel->limit_running == 1 ? "is" : "are",
			  counsel->limit_kept ?
				  arena_printf(story->arena, " and %" PRId64 " kept for other jobs",
					       counsel->limit_kept) :
				  "",
			  asked[job->wait.measure]);
}

void tell_reason(const struct story *story, struct text_list *lines)
{
	struct job job = *story->job;
	int64_t awaited = 0;

	if (!job_unstarted(&job) || story->counsel->estimate.prospect == PROSPECT_NOW)
		return;
	if (job.ending.cause == END_DEPENDENCY) {
		story_say(story, lines, "Its %s, so the next pass ends it.", job.ending.text);
		return;
	}
	/* Each obstacle in turn, as one hides those after it. */
	if (job.holds)
		state_wait(story, lines, &job);
	job.holds = 0;
	list_each (dependency, &job.dependencies)
		awaited += !dependency->met;
	if (awaited)
		state_wait(story, lines, &job);
	if (awaited > 1)
		story_say(story, lines, "It has %" PRId64 " more such dependenc%s; see qstat -f.",
			  awaited - 1, awaited == 2 ? "y" : "ies");
	job.dependencies.n = 0;
	if (!lines->n && job.not_before <= story->reply->now && job.wait.cause == WAIT_UNSEEN &&
	    job_is_task(&job))
		story_say(story, lines, "It waits for its turn in array %" PRId64 "[].",
			  job.id.number);
	else if (!lines->n || job.not_before > story->reply->now)
		state_wait(story, lines, &job);
	tell_limit(story, lines);
}

static void tell_rival(const struct story *story, struct text_list *lines,
		       const struct rival *rival)
{
	struct arena *arena = story->arena;

	story_say(story, lines, "  %s of %s: %s%" PRId64 " core%s%s%s, %s%s",
		  job_id_format(arena, rival->id, rival->is_array, ""), rival->owner,
		  rival->tasks > 1 ? arena_printf(arena, "%" PRId64 " tasks of ", rival->tasks) :
				     "",
		  rival->cores, plural(rival->cores), rival->walltime ? " for " : "",
		  rival->walltime ? site_span(arena, rival->walltime) : "",
		  rival->estimate.start ? "starts " : "no estimate",
		  rival->estimate.start ? site_estimate(arena, &rival->estimate) : "");
}

void tell_line(const struct story *story, struct text_list *lines)
{
	const struct line_view *line = &story->counsel->line;
	struct buf text = { .arena = story->arena };

	if (!line->place)
		return;
	if (line->length == 1)
		buf_puts(&text, "No other job is in line.");
	else
		buf_printf(&text, "By priority it is number %" PRId64 " of %" PRId64 " in line.",
			   line->place, line->length);
	if (line->place > 1 && !line->rivals)
		buf_puts(&text, " None of those ahead can use its nodes.");
	if (line->rivals)
		buf_printf(&text,
			   " Ahead of it for its nodes %s %" PRId64 " job%s, asking for %" PRId64
			   " core%s:",
			   line->rivals == 1 ? "is" : "are", line->rivals, plural(line->rivals),
			   line->rival_cores, plural(line->rival_cores));
	story_say(story, lines, "%s", buf_text(&text));
	list_each (rival, &line->first_rivals)
		tell_rival(story, lines, rival);
	if (line->rivals > (int64_t)line->first_rivals.n)
		story_say(story, lines, "  and %" PRId64 " more",
			  line->rivals - (int64_t)line->first_rivals.n);
}

static void tell_date(const struct story *story, struct text_list *lines)
{
	const struct counsel *counsel = story->counsel;
	const struct estimate *estimate = &counsel->estimate;
	struct arena *arena = story->arena;
	struct buf text = { .arena = arena };

	if (estimate->start <= story->reply->now) {
		story_say(story, lines, "There is room now, so only the reason above delays it.");
		return;
	}
	buf_printf(&text, "%s should start %s %s, in %s", subject_of(story),
		   estimate->is_rough ? "at roughly" : "at", site_estimate(arena, estimate),
		   site_span(arena, estimate->start - story->reply->now));
	if (*counsel->after_window)
		buf_printf(&text, ", when %s is over", counsel->after_window);
	else if (counsel->after_job.number)
		buf_printf(&text, ", when the walltime of job %s ends",
			   job_id_format(arena, counsel->after_job, false, ""));
	buf_puts(&text, ".");
	if (counsel->line.has_room)
		buf_puts(&text, " Room is kept for it, which jobs behind it cannot take.");
	if (counsel->after_job.number || (estimate->is_rough && !story->job->reservation))
		buf_puts(&text,
			 " It starts sooner if jobs end early, and later if new ones go ahead.");
	story_say(story, lines, "%s", buf_text(&text));
}

void tell_start(const struct story *story, struct text_list *lines)
{
	static const char *const no_estimate[PROSPECT_COUNT] = {
		[PROSPECT_UNDATED] = "it must wait for a job that has no walltime, or is suspended",
		[PROSPECT_HELD] = "it is held",
		[PROSPECT_DEPENDENT] = "there is none for a job that it depends on",
		[PROSPECT_NO_ROOM] = "no room for it is in sight",
	};
	const struct estimate *estimate = &story->counsel->estimate;

	if (estimate->prospect == PROSPECT_NO_ROOM && story->job->reservation)
		story_say(story, lines,
			  "There is no estimate within a reservation that has begun, or has no "
			  "time left for it.");
	else if (no_estimate[estimate->prospect] && story->job->ending.cause == END_NONE)
		story_say(story, lines, "There is no estimate, as %s.",
			  no_estimate[estimate->prospect]);
	if (estimate->prospect == PROSPECT_NOW)
		story_say(story, lines, "%s starts with the next scheduling pass, on %s.",
			  subject_of(story), story_nodes(story, story->counsel->nodes));
	if (estimate->prospect == PROSPECT_DATED)
		tell_date(story, lines);
	if (estimate->last_start > estimate->start)
		story_say(story, lines, "Its last task should start at roughly %s.",
			  site_estimate(story->arena, &(struct estimate){ PROSPECT_DATED,
									  estimate->last_start }));
}

const char *story_command(const struct story *story, const struct offer *offer)
{
	const char *quote = job_is_array(story->job) ? "'" : "";
	struct arena *arena = story->arena;
	struct buf text = { .arena = arena };

	if (offer->is_smaller || offer->is_shorter)
		buf_puts(&text, "qalter");
	else
		buf_puts(&text, story->job->holds == HOLD_USER ? "qrls" : "qrls -h uos");
	if (offer->is_smaller)
		buf_printf(&text, " -l select=%s", site_select(arena, offer->chunk, &offer->job));
	if (offer->is_shorter)
		buf_printf(&text, " -l walltime=%s",
			   format_duration(arena, offer->job.resources.walltime));
	buf_printf(&text, " %s%s%s", quote, job_label(arena, story->job, ""), quote);
	return buf_text(&text);
}

static void tell_offer(const struct story *story, struct text_list *lines,
		       const struct offer *offer)
{
	const struct job *job = &offer->job;
	struct arena *arena = story->arena;
	struct buf text = { .arena = arena };
	int64_t most = cost_at_most(job);

	if (offer->is_smaller)
		buf_printf(&text, "With %s",
			   explain_amount(arena, resources_total(&job->resources)));
	if (offer->is_shorter)
		buf_printf(&text, "%s a walltime of %s", text.size ? ", and" : "With",
			   site_span(arena, job->resources.walltime));
	buf_printf(&text, "%s, %s would start now", text.size ? "" : "Once released",
		   job_is_array(job) ? "a task" : "it");
	if (!text_is(job->bill.jobtype, story->job->bill.jobtype))
		buf_printf(&text, ", with job type %s", job->bill.jobtype);
	if (most != NO_LIMIT && most != cost_at_most(story->job))
		buf_printf(&text, ", for at most %s", points_phrase(arena, most));
	story_say(story, lines, "%s:", buf_text(&text));
	story_say(story, lines, "  %s", story_command(story, offer));
}

void tell_offers(const struct story *story, struct text_list *lines)
{
	list_each (offer, &story->counsel->offers)
		tell_offer(story, lines, offer);
	if (story->counsel->was_searched && !lines->n && !story->job->holds)
		story_say(story, lines,
			  "No shorter or smaller request was found that would start now.");
}
