#include "libcore/dialect/site/listing.h"

#include "libcore/base/clock.h"
#include "libcore/base/json.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/dialect/pbs/words.h"
#include "libcore/model/cost.h"
#include "libcore/model/explain.h"

struct listing {
	const struct reply *reply;
	enum listing_form form;
	struct grid grid;
	struct json json;
};

static struct grid_cell status_of(const struct job *job, int64_t now)
{
	if (job_is_placed(job)) {
		char state = pbs_state(job, now);

		if (state == 'R')
			return (struct grid_cell){ "Run", COLOUR_GREEN };
		return (struct grid_cell){ state == 'S' ? "Susp" : "Exit", COLOUR_RED };
	}
	return job->holds || job_awaited(job) ? (struct grid_cell){ "Hold", COLOUR_RED } :
						(struct grid_cell){ "Queue", COLOUR_YELLOW };
}

static const char *pass_word(const struct job *job)
{
	static const char *const by_holder[HOLDER_KIND_COUNT] = {
		[HOLDER_USER] = "user",
		[HOLDER_GROUP] = "group",
		[HOLDER_PROJECT] = "group",
		[HOLDER_QUEUE] = "queue",
	};
	bool is_demoted = text_given(job->bill.demotion);

	switch (job->wait.cause) {
	case WAIT_CORES:
		return is_demoted ? "points" : "cpu";
	case WAIT_GPUS:
		return is_demoted ? "points" : "gpu";
	case WAIT_MEMORY:
		return is_demoted ? "points" : "mem";
	case WAIT_LAYOUT:
		return is_demoted ? "points" : "layout";
	case WAIT_COUNTED:
		return is_demoted ? "points" : "resource";
	case WAIT_IN_LINE:
	case WAIT_QUEUE_DEPTH:
	case WAIT_NO_BACKFILL:
		return is_demoted ? "points" : "priority";
	case WAIT_HARD_LIMIT:
	case WAIT_SOFT_LIMIT:
	case WAIT_ELIGIBLE_LIMIT:
		return by_holder[job->wait.holder];
	case WAIT_QUEUE_STOPPED:
		return "queue";
	case WAIT_NODE_AWAY:
	case WAIT_NODE_OFFLINE:
	case WAIT_NODE_UNFIT:
		return "node";
	case WAIT_MAINTENANCE:
	case WAIT_TOO_LONG:
		return "long";
	case WAIT_RESERVED:
	case WAIT_OWN_RESERVATION:
		return "reserved";
	case WAIT_TASK_LIMIT:
		return "array";
	case WAIT_NEVER_FITS:
		return "error";
	case WAIT_UNSEEN:
	case WAIT_CAUSE_COUNT:
		break;
	}
	return "next";
}

static const char *reason_word(const struct job *job, int64_t now)
{
	if (job->holds)
		return "held";
	if (job_awaited(job))
		return "depend";
	if (job->not_before > now)
		return "time";
	return job_startable(job, now) ? pass_word(job) : "array";
}

static const char *group_of(const struct job *job)
{
	return text_or(job->project, job->group);
}

static int64_t elapsed_s(const struct job *job, const struct reply *reply)
{
	return job_used_by(job, reply->now_ms).wall_ms / SECOND_MS;
}

/* What is added to the first word is a field of its own, so that a script finds that word bare. */
static const char *whereabouts(struct arena *arena, const struct job *job, int64_t now)
{
	if (job->parts.n > 1 && job_is_placed(job))
		return arena_printf(arena, "%s +%zu", job->slots.at->node, job->parts.n - 1);
	if (job_is_placed(job))
		return job->slots.at->node;
	if (job_is_array(job))
		return arena_printf(arena, "(%s) x%" PRId64, reason_word(job, now),
				    job_unstarted(job));
	return arena_printf(arena, "(%s)", reason_word(job, now));
}

static void add_columns(struct grid *grid, enum listing_form form)
{
	grid_column(grid, form == LISTING_MEMORY ? "Type" : "Queue", GRID_CUT, 7);
	grid_column(grid, "Job ID", GRID_RIGHT, 0);
	grid_column(grid, "Name", GRID_CUT, 15);
	grid_column(grid, "Status", 0, 0);
	if (form == LISTING_FOLDERS) {
		grid_column(grid, "Workdir", GRID_QUOTED | GRID_CUT_FRONT, 0);
		return;
	}
	grid_column(grid, "CPUs", GRID_RIGHT, 5);
	grid_column(grid, "User/Grp", GRID_CUT, 9);
	if (form == LISTING_MEMORY) {
		grid_column(grid, "Used(MB)", GRID_RIGHT, 9);
		grid_column(grid, "Limit(MB)", GRID_RIGHT, 0);
	} else {
		grid_column(grid, "Elaps", GRID_RIGHT, 9);
		grid_column(grid, "Node/(Reason)", GRID_PHRASE, 0);
	}
}

static const char *megabytes(struct arena *arena, int64_t bytes)
{
	return format_integer(arena, bytes / MIB + (bytes % MIB != 0));
}

static void add_row(struct arena *arena, const struct job_view *view, struct listing *listing)
{
	const struct job *job = view->job;
	struct grid *grid = &listing->grid;
	struct grid_cell status = status_of(job, listing->reply->now);
	struct amount total = resources_total(&job->resources);
	bool memory = listing->form == LISTING_MEMORY, is_placed = job_is_placed(job);

	grid_cell(grid, memory ? job->bill.jobtype : job->queue);
	grid_cell(grid, job_label(arena, job, ""));
	grid_cell(grid, job->name);
	grid_coloured(grid, status.text, status.colour);
	if (listing->form == LISTING_FOLDERS) {
		grid_cell(grid, view->detail->submit_folder);
		return;
	}
	grid_cell(grid, memory && total.gpus ? arena_printf(arena, "%" PRId64 "+%" PRId64,
							    job_cores(job), total.gpus) :
					       format_integer(arena, job_cores(job)));
	grid_cell(grid, arena_printf(arena, "%s/%s", job->owner, text_or(group_of(job), "-")));
	if (memory) {
		grid_cell(grid, is_placed ? megabytes(arena, job->used.peak_memory) : "");
		grid_cell(grid, total.memory ? megabytes(arena, total.memory) : "");
		return;
	}
	const char *elapsed = format_duration(arena, elapsed_s(job, listing->reply));
	grid_cell(grid, is_placed ? elapsed + (*elapsed == '0') : "");
	grid_cell(grid, whereabouts(arena, job, listing->reply->now));
}

static void add_object(struct arena *arena, const struct job_view *view, struct listing *listing)
{
	const struct job *job = view->job;
	const struct reply *reply = listing->reply;
	struct json *json = &listing->json;
	struct amount total = resources_total(&job->resources);
	bool is_placed = job_is_placed(job);
	struct text_list nodes = slots_nodes(arena, &job->slots);

	json_open(json, NULL, '{');
	json_text(json, "id", job_label(arena, job, view->server));
	json_text(json, "name", job->name);
	json_text(json, "status", status_of(job, reply->now).text);
	json_text(json, "queue", job->queue);
	json_text_or_null(json, "jobtype", job->bill.jobtype);
	json_text(json, "user", job->owner);
	json_text_or_null(json, "group", group_of(job));
	json_int(json, "tasks", is_placed ? 1 : job_unstarted(job));
	json_int(json, "ncpus", job_cores(job));
	json_int(json, "ngpus", total.gpus);
	json_int_or_null(json, "mem_bytes", total.memory);
	json_int_or_null(json, "walltime_s", job->resources.walltime);
	json_int(json, "submitted", job->submitted);
	json_int_or_null(json, "started", is_placed ? job->started : 0);
	json_literal(json, "elapsed_s",
		     is_placed ? format_integer(arena, elapsed_s(job, reply)) : "null");
	json_literal(json, "used_mem_bytes",
		     is_placed ? format_integer(arena, job->used.peak_memory) : "null");
	json_texts(json, "nodes", &nodes);
	json_text(json, "workdir", view->detail->submit_folder);
	json_text_or_null(json, "reason", is_placed ? "" : reason_word(job, reply->now));
	json_text_or_null(json, "explanation",
			  is_placed ? "" : explain_wait(arena, job, view->server, reply->now));
	json_close(json, '}');
}

static void add_job(struct arena *scratch, const struct job_view *view, void *context)
{
	struct listing *listing = context;

	if (job_is_placed(view->job) || job_unstarted(view->job))
		(listing->form == LISTING_JSON ? add_object : add_row)(scratch, view, listing);
}

bool site_list_jobs(const struct reply *reply, enum listing_form form,
		    const struct terminal *terminal, struct sink *sink, struct error *err)
{
	struct buf *out = &sink->text;
	struct listing listing = { reply, form, { out->arena, GRID_RULED }, { out } };

	if (form == LISTING_JSON) {
		json_open(&listing.json, NULL, '{');
		json_int(&listing.json, "time", reply->now);
		json_open(&listing.json, "jobs", '[');
	} else {
		add_columns(&listing.grid, form);
	}
	if (!view_each(reply, false, sink, add_job, &listing, err))
		return false;
	if (form == LISTING_JSON) {
		json_close(&listing.json, ']');
		json_close(&listing.json, '}');
	} else if (listing.grid.cells.n) {
		grid_print(out, &listing.grid, terminal);
		buf_printf(out, "Job Status at %s\n",
			   format_time(out->arena, DATE_LAYOUT, reply->now));
	}
	return true;
}
