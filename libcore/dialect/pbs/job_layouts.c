/* The listings of PBS's qstat, and the loop over jobs that TORQUE's share. */
#include "libcore/base/clock.h"
#include "libcore/base/display.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/dialect/pbs/layouts.h"
#include "libcore/dialect/pbs/words.h"

#define UNSET " -- "

struct json pbs_json_begin(const struct reply *reply, const char *name, struct buf *out)
{
	struct json json = { .out = out };

	json_open(&json, NULL, '{');
	json_int(&json, "timestamp", reply->now);
	json_text(&json, "pbs_version", PBS_VERSION);
	json_text(&json, "pbs_server", reply->server);
	json_open(&json, name, '{');
	return json;
}

void pbs_json_end(struct json *json)
{
	json_close(json, '}');
	json_close(json, '}');
}

void pbs_add_cell(struct buf *out, const char *text, int width, enum cell_style style)
{
	display_cell(out, text, width, style);
	buf_char(out, ' ');
}

static void show_brief(struct arena *arena, const struct job_view *view,
		       struct pbs_listing *listing)
{
	const struct job *job = view->job;
	bool wide = listing->style->wide;
	int width = wide ? 15 : 16;
	struct buf *out = listing->out;

	if (!listing->has_header)
		buf_puts(out, wide ? "Job id                         Name            User          "
				     "   Time Use S Queue\n"
				     "-----------------------------  --------------- "
				     "---------------  -------- - ---------------\n" :
				     "Job id            Name             User              Time "
				     "Use S Queue\n"
				     "----------------  ---------------- ----------------  "
				     "-------- - -----\n");
	pbs_add_cell(out, job_label(arena, job, view->server), wide ? 30 : 17, CELL_WHOLE);
	pbs_add_cell(out, job->name, width, CELL_MARKED);
	pbs_add_cell(out, job->owner, width, CELL_MARKED);
	buf_char(out, ' ');
	pbs_add_cell(out, job->slots.n ? format_duration(arena, job->used.cpu_ms / SECOND_MS) : "0",
		     8, CELL_RIGHT);
	buf_char(out, pbs_state(job, listing->reply->now));
	buf_char(out, ' ');
	display_cell(out, job->queue, width, CELL_MARKED);
	buf_char(out, '\n');
}

static const char *hours_and_minutes(struct arena *arena, int64_t seconds)
{
	return arena_printf(arena, "%02" PRId64 ":%02d", seconds / 3600, (int)(seconds / 60 % 60));
}

const char *pbs_short_size(struct arena *arena, int64_t bytes, size_t width)
{
	const char *text = format_size(arena, bytes);

	for (int64_t unit = KIB; strlen(text) > width && unit <= SIZE_LIMIT; unit *= KIB)
		text = format_size(arena, (bytes + unit - 1) / unit * unit);
	return text;
}

static void add_alternate_header(const struct pbs_listing *listing)
{
	buf_printf(listing->out, "\n%s: \n", listing->reply->server);
	if (listing->style->estimates)
		buf_printf(listing->out, "%*sEst\n", listing->style->wide ? 114 : 75, "");
	buf_printf(listing->out, "%*sReq'd  Req'd   %s\n", listing->style->wide ? 99 : 60, "",
		   listing->style->estimates ? "Start" : "Elap");
	buf_puts(listing->out,
		 listing->style->wide ?
			 "Job ID                         Username        Queue           Jobname   "
			 "      SessID   NDS  TSK   Memory Time  S Time\n"
			 "------------------------------ --------------- --------------- "
			 "--------------- -------- ---- ----- ------ ----- - -----\n" :
			 "Job ID          Username Queue    Jobname    SessID NDS TSK Memory Time  "
			 "S Time\n"
			 "--------------- -------- -------- ---------- ------ --- --- ------ ----- "
			 "- -----\n");
}

/* As exact as five columns allow: today, this week, or later. */
static const char *estimated_start(struct arena *arena, const struct job *job, int64_t now,
				   bool wide)
{
	int64_t start = job->wait.estimate;

	if (job->state == JOB_PENDING && !job->holds && !job_awaited(job) && job->not_before > now)
		start = job->not_before;
	if (!start || job_is_placed(job) || job->state == JOB_FINISHED)
		return UNSET;
	if (wide)
		return format_time(arena, "%Y-%m-%d %H:%M", start);
	if (text_is(format_time(arena, "%F", start), format_time(arena, "%F", now)))
		return format_time(arena, "%H:%M", start);
	if (start - now < WEEK_S - WEEK_S / 7)
		return arena_printf(arena, "%.2s %s", format_time(arena, "%a", start),
				    format_time(arena, "%H", start));
	return format_time(arena, start - now < 48 * WEEK_S ? "%b%d" : "%Y", start);
}

static void show_alternate(struct arena *arena, const struct job_view *view,
			   struct pbs_listing *listing)
{
	static const int narrow[] = { 15, 8, 8, 10, 6, 3, 3 }, wide[] = { 30, 15, 15, 15, 8, 4, 5 };
	const struct pbs_style *style = listing->style;
	const int *width = style->wide ? wide : narrow;
	const struct job *job = view->job;
	struct amount total = resources_total(&job->resources);
	const char *elapsed =
		job->slots.n ? hours_and_minutes(arena, job->used.wall_ms / SECOND_MS) : UNSET;
	struct buf *out = listing->out;

	if (!listing->has_header)
		add_alternate_header(listing);
	pbs_add_cell(out, job_label(arena, job, view->server), width[0], CELL_WHOLE);
	pbs_add_cell(out, job->owner, width[1], CELL_LEFT);
	pbs_add_cell(out, job->queue, width[2], CELL_LEFT);
	pbs_add_cell(out, job->name, width[3], CELL_LEFT);
	buf_printf(
		out, "%*s %*" PRId64 " %*" PRId64 " %6s %5s %c %5s", width[4],
		job->session ? format_integer(arena, job->session) : UNSET, width[5],
		pbs_node_count(arena, job), width[6], total.cores,
		total.memory ? pbs_short_size(arena, total.memory, 6) : UNSET,
		job->resources.walltime ? hours_and_minutes(arena, job->resources.walltime) : UNSET,
		pbs_state(job, listing->reply->now),
		style->estimates ? estimated_start(arena, job, listing->reply->now, style->wide) :
				   elapsed);
	if (style->nodes)
		buf_printf(out, "%s%s", style->one_line ? " " : "\n   ",
			   text_or(pbs_exec_host(arena, job), UNSET));
	if (style->comments) {
		buf_puts(out, style->one_line && !style->nodes ? " " : "\n   ");
		display_escaped(out, pbs_comment(arena, view, listing->reply));
	}
	buf_char(out, '\n');
}

static void show_full(struct arena *arena, const struct job_view *view, struct pbs_listing *listing)
{
	struct attributes attributes = pbs_job_attributes(arena, view, listing->reply);
	const char *id = job_label(arena, view->job, view->server);

	if (listing->style->json) {
		attributes_as_json(&attributes, id, &listing->json);
		return;
	}
	buf_printf(listing->out, "Job Id: %s\n", id);
	attributes_as_text(&attributes, 4, !listing->style->wide, listing->out);
}

void pbs_show_id(struct arena *arena, const struct job_view *view, struct pbs_listing *listing)
{
	buf_printf(listing->out, "%s\n", job_label(arena, view->job, view->server));
}

static bool passes(const struct pbs_filter *filter, const struct job *job, char state)
{
	return state &&
	       (!filter->arrays_only || (filter->tasks ? job_is_task(job) : job_is_array(job))) &&
	       (!text_given(filter->states) || char_in(state, filter->states)) &&
	       (!text_given(filter->name) || text_is(filter->name, job->name)) &&
	       (!text_given(filter->project) ||
		text_is(filter->project, text_or(job->project, PBS_DEFAULT_PROJECT)));
}

static void show_job(struct arena *scratch, const struct job_view *view, void *context)
{
	struct pbs_listing *listing = context;

	if (!passes(listing->filter, view->job, listing->state(view->job, listing)))
		return;
	listing->show(scratch, view, listing);
	listing->has_header = true;
}

bool pbs_list_jobs(struct pbs_listing *listing, struct sink *sink, struct error *err)
{
	return view_each(listing->reply, listing->filter->tasks, sink, show_job, listing, err);
}

static char state_in_listing(const struct job *job, const struct pbs_listing *listing)
{
	return pbs_state(job, listing->reply->now);
}

bool pbs_show_jobs(const struct reply *reply, const struct pbs_filter *filter,
		   const struct pbs_style *style, struct sink *sink, struct error *err)
{
	static pbs_row_fn *const rows[] = {
		[LAYOUT_BRIEF] = show_brief,
		[LAYOUT_ALTERNATE] = show_alternate,
		[LAYOUT_FULL] = show_full,
		[LAYOUT_IDS] = pbs_show_id,
	};
	struct pbs_listing listing = {
		reply, filter, style, &sink->text, rows[style->layout], state_in_listing
	};

	if (style->json)
		listing.json = pbs_json_begin(reply, "Jobs", listing.out);
	if (!pbs_list_jobs(&listing, sink, err))
		return false;
	if (style->json)
		pbs_json_end(&listing.json);
	return true;
}
