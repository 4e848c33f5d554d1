#include "libcore/dialect/site/story.h"

#include "libcore/base/clock.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/dialect/pbs/words.h"
#include "libcore/dialect/site/estimates.h"
#include "libcore/dialect/site/paragraphs.h"
#include "libcore/model/cost.h"

#define HEADING_WIDTH 9

static const struct {
	const char *heading, *key;
	paragraph_fn *tell;
} paragraphs[] = {
	{ "Request", "request", tell_request },
	{ "Cost", "cost", tell_cost },
	{ "Tasks", "tasks", tell_tasks },
	{ "Reason", "reason", tell_reason },
	{ "Ahead", "ahead", tell_line },
	{ "Start", "start", tell_start },
	{ "Sooner", "sooner", tell_offers },
	{ "Run", "run", tell_run },
	{ "End", "end", tell_ending },
	{ "Note", "note", tell_note },
	{ "Use", "use", tell_use },
	{ "Points", "points", tell_points },
};

static struct story story_at(const struct reply *reply, size_t place, struct arena *arena)
{
	return (struct story){ arena, reply, &reply->jobs.at[place],
			       &reply->advice.counsels.at[place] };
}

static const char *state_of(const struct story *story)
{
	switch (pbs_state(story->job, story->reply->now)) {
	case 'F':
	case 'X':
		return "finished";
	case 'R':
	case 'B':
		return "running";
	case 'S':
		return "suspended";
	case 'E':
		return "ending";
	default:
		return story->job->holds ? "held" : "waiting";
	}
}

static void tell(const struct story *story, const struct terminal *terminal, struct buf *out)
{
	const struct job *job = story->job;
	struct arena *arena = story->arena;

	terminal_wrap(out, terminal,
		      arena_printf(arena, "Job %s (%s) of %s, submitted %s ago, %s %s.",
				   job_label(arena, job, story->reply->server), job->name,
				   job->owner, site_span(arena, story->reply->now - job->submitted),
				   job->state == JOB_FINISHED ? "has" : "is", state_of(story)),
		      0);
	for (size_t i = 0; i < COUNT_OF(paragraphs); i++) {
		struct text_list lines = { 0 };

		paragraphs[i].tell(story, &lines);
		list_each (line, &lines)
			terminal_wrap(out, **line == ' ' ? &(struct terminal){ 0 } : terminal,
				      arena_printf(arena, "%-*s%s", HEADING_WIDTH,
						   line == lines.at ? paragraphs[i].heading : "",
						   *line),
				      HEADING_WIDTH);
	}
}

void site_tell_stories(const struct reply *reply, const struct terminal *terminal, struct buf *out)
{
	for (size_t i = 0; i < MIN(reply->jobs.n, reply->advice.counsels.n); i++) {
		struct story story = story_at(reply, i, out->arena);

		buf_puts(out, i ? "\n" : "");
		tell(&story, terminal, out);
	}
}

static void request_json(struct json *json, const struct job *job)
{
	struct amount total = resources_total(&job->resources);
	int64_t most = cost_at_most(job);

	json_text_or_null(json, "jobtype", job->bill.jobtype);
	json_int(json, "ncpus", total.cores);
	json_int(json, "ngpus", total.gpus);
	json_int_or_null(json, "mem_bytes", total.memory);
	json_int_or_null(json, "walltime_s", job->resources.walltime);
	json_literal(json, "max_points",
		     most == NO_LIMIT ? "null" : points_literal(json->out->arena, most));
}

static void wait_json(struct json *json, const struct story *story)
{
	const struct line_view *line = &story->counsel->line;

	site_estimate_json(json, &story->counsel->estimate);
	json_int_or_null(json, "place", line->place);
	json_int_or_null(json, "among", line->length);
	json_int(json, "jobs_ahead", line->rivals);
	json_open(json, "first_ahead", '[');
	list_each (rival, &line->first_rivals)
		json_text(json, NULL,
			  job_id_format(story->arena, rival->id, rival->is_array,
					story->reply->server));
	json_close(json, ']');
	json_open(json, "offers", '[');
	list_each (offer, &story->counsel->offers) {
		json_open(json, NULL, '{');
		json_text(json, "command", story_command(story, offer));
		request_json(json, &offer->job);
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void run_json(struct json *json, const struct story *story)
{
	const struct job *job = story->job;
	struct text_list nodes = slots_nodes(story->arena, &job->slots);
	struct consumption used = job_used_by(job, story->reply->now_ms);

	json_int_or_null(json, "started", job->started);
	json_int_or_null(json, "ended", job->ended);
	json_literal(json, "exit_status",
		     job->state == JOB_FINISHED ?
			     format_integer(story->arena, pbs_exit_status(job)) :
			     "null");
	json_text_or_null(json, "note", job->note);
	json_texts(json, "nodes", &nodes);
	json_int(json, "elapsed_s", used.wall_ms / SECOND_MS);
	json_int(json, "cpu_s", used.cpu_ms / SECOND_MS);
	json_int(json, "used_mem_bytes", used.peak_memory);
	json_real(json, "cpu_efficiency", story_cpu_efficiency(story), 3);
	json_real(json, "mem_efficiency", story_memory_efficiency(story), 3);
	json_literal(json, "points", points_literal(story->arena, story_points(story)));
}

static void story_json(struct json *json, const struct story *story)
{
	const struct job *job = story->job;

	json_open(json, NULL, '{');
	json_text(json, "id", job_label(story->arena, job, story->reply->server));
	json_text(json, "name", job->name);
	json_text(json, "state", state_of(story));
	json_text(json, "queue", job->queue);
	json_text(json, "user", job->owner);
	json_text_or_null(json, "project", job->project);
	json_int(json, "submitted", job->submitted);
	request_json(json, job);
	wait_json(json, story);
	run_json(json, story);
	json_open(json, "text", '{');
	for (size_t i = 0; i < COUNT_OF(paragraphs); i++) {
		struct text_list lines = { 0 };

		paragraphs[i].tell(story, &lines);
		if (lines.n)
			json_text(json, paragraphs[i].key, text_join(story->arena, &lines, "\n"));
	}
	json_close(json, '}');
	json_close(json, '}');
}

void site_stories_json(const struct reply *reply, struct buf *out)
{
	struct json json = { out };

	json_open(&json, NULL, '{');
	json_int(&json, "time", reply->now);
	json_open(&json, "jobs", '[');
	for (size_t i = 0; i < MIN(reply->jobs.n, reply->advice.counsels.n); i++) {
		struct story story = story_at(reply, i, out->arena);

		story_json(&json, &story);
	}
	json_close(&json, ']');
	json_close(&json, '}');
}
