/* The listings of TORQUE's qstat. */
#include "libcore/base/clock.h"
#include "libcore/base/display.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/dialect/pbs/words.h"
#include "libcore/dialect/torque/layouts.h"
#include "libcore/dialect/torque/words.h"

#define UNSET " -- "
#define NAME_WIDTH 16
#define ELLIPSIS "..."

/* A long name keeps its end, where the tasks of an array differ. */
static const char *name_by_its_end(struct arena *arena, const char *name)
{
	if (display_width(name) <= NAME_WIDTH)
		return name;
	while (display_width(name) > NAME_WIDTH - (int)strlen(ELLIPSIS))
		utf8_next(&name);
	return arena_printf(arena, ELLIPSIS "%s", name);
}

static void show_brief(struct arena *arena, const struct job_view *view,
		       struct pbs_listing *listing)
{
	const struct job *job = view->job;
	struct buf *out = listing->out;

	if (!listing->has_header)
		buf_puts(out, "Job ID                    Name             User            Time Use "
			      "S Queue\n"
			      "------------------------- ---------------- --------------- -------- "
			      "- -----\n");
	pbs_add_cell(out, job_label(arena, job, view->server), 25, CELL_WHOLE);
	pbs_add_cell(out, name_by_its_end(arena, torque_job_name(arena, job)), NAME_WIDTH,
		     CELL_LEFT);
	pbs_add_cell(out, job->owner, 15, CELL_LEFT);
	buf_printf(out, "%8s %c ",
		   job->slots.n ? format_duration(arena, job->used.cpu_ms / SECOND_MS) : "0",
		   torque_state(job, listing->reply->now));
	display_cell(out, job->queue, 15, CELL_LEFT);
	buf_char(out, '\n');
}

static const char *memory_cell(struct arena *arena, int64_t bytes, const struct pbs_style *style)
{
	const int64_t megaword = 8 * MIB;

	if (!bytes)
		return UNSET;
	if (style->gigabytes)
		return arena_printf(arena, "%" PRId64 "gb", (bytes + GIB - 1) / GIB);
	if (style->megawords)
		return arena_printf(arena, "%" PRId64 "mw", (bytes + megaword - 1) / megaword);
	return pbs_short_size(arena, bytes, 9);
}

static void show_alternate(struct arena *arena, const struct job_view *view,
			   struct pbs_listing *listing)
{
	const struct job *job = view->job;
	struct amount total = resources_total(&job->resources);
	struct buf *out = listing->out;

	if (!listing->has_header)
		buf_printf(out,
			   "\n%s: \n%82sReq'd       Req'd       Elap\n"
			   "Job ID                  Username    Queue    Jobname          SessID  "
			   "NDS   TSK   Memory      Time    S   Time\n"
			   "----------------------- ----------- -------- ---------------- ------ "
			   "----- ------ --------- --------- - ---------\n",
			   view->server, "");
	pbs_add_cell(out, job_label(arena, job, view->server), 23, CELL_WHOLE);
	pbs_add_cell(out, job->owner, 11, CELL_LEFT);
	pbs_add_cell(out, job->queue, 8, CELL_LEFT);
	pbs_add_cell(out, torque_job_name(arena, job), NAME_WIDTH, CELL_LEFT);
	buf_printf(
		out, "%6s %5" PRId64 " %6" PRId64 " %9s %9s %c %9s",
		job->session ? format_integer(arena, job->session) : UNSET,
		pbs_node_count(arena, job), total.cores,
		memory_cell(arena, total.memory, listing->style),
		job->resources.walltime ? format_duration(arena, job->resources.walltime) : UNSET,
		torque_state(job, listing->reply->now),
		job_is_placed(job) ? format_duration(arena, job->used.wall_ms / SECOND_MS) : UNSET);
	if (listing->style->nodes)
		buf_printf(out, "%s   %s", listing->style->one_line ? "" : "\n",
			   text_or(torque_exec_host(arena, job), UNSET));
	if (listing->style->comments) {
		buf_puts(out, listing->style->one_line && !listing->style->nodes ? "   " : "\n   ");
		display_escaped(out, pbs_comment(arena, view, listing->reply));
	}
	buf_char(out, '\n');
}

static void show_full(struct arena *arena, const struct job_view *view, struct pbs_listing *listing)
{
	bool xml = listing->style->xml;
	struct attributes attributes = torque_job_attributes(arena, view, listing->reply, xml);
	const char *id = job_label(arena, view->job, view->server);

	if (xml) {
		attributes_as_xml(&attributes, "Job", "Job_Id", id, listing->out);
		return;
	}
	buf_printf(listing->out, "Job Id: %s\n", id);
	attributes_as_text(&attributes, 4, !listing->style->one_line, listing->out);
}

/* With its tasks in view, an array has no row of its own. */
static char state_in_listing(const struct job *job, const struct pbs_listing *listing)
{
	if (listing->filter->tasks && job_is_array(job))
		return '\0';
	return torque_state(job, listing->reply->now);
}

bool torque_show_jobs(const struct reply *reply, const struct pbs_filter *filter,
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

	if (style->xml)
		buf_puts(listing.out, "<?xml version=\"1.0\"?>\n<Data>");
	if (!pbs_list_jobs(&listing, sink, err))
		return false;
	if (style->xml)
		buf_puts(listing.out, "</Data>\n");
	return true;
}
