/* qstat's tables. The widths of the rules are Grid Engine's, which do not always fit the titles. */
#include "libcore/base/display.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/dialect/ge/asked.h"
#include "libcore/dialect/ge/listing.h"
#include "libcore/dialect/ge/words.h"

#include <math.h>

#define REQUEST_INDENT 7
#define REQUEST_LABEL 18

static void cell(struct buf *out, const char *text, int width, enum cell_style style)
{
	display_cell(out, text, width, style);
	buf_char(out, ' ');
}

static void rule(struct buf *out, char c, size_t width)
{
	buf_fill(out, c, width);
	buf_char(out, '\n');
}

static void show_titles(const struct ge_style *style, struct buf *out)
{
	const struct {
		bool is_shown;
		const char *titles;
		size_t dashes;
	} groups[] = {
		{ true, "job-ID  prior   ", 113 },
		{ style->urgency || style->priorities, "nurg    " },
		{ style->priorities, "npprior ", 35 },
		{ style->extended || style->priorities, "ntckts  " },
		{ style->urgency, "urg      rrcontr  wtcontr  dlcontr  ", 64 },
		{ style->priorities, " ppri " },
		{ true, "name       user         " },
		{ style->extended, "project          department ", 79 },
		{ true, "state " },
		{ ge_style_has_time(style), "submit/start at     " },
		{ style->urgency, " deadline           " },
		{ style->extended,
		  "cpu        mem     io      tckts ovrts otckt ftckt stckt share " },
		{ true, "queue                          " },
		{ style->each_slot, "master ja-task-ID ", 1 },
		{ !style->each_slot, "slots ja-task-ID " },
		{ style->task_columns, "task-ID state cpu        mem     io      stat failed ",
		  53 },
	};
	size_t dashes = 0;

	for (size_t i = 0; i < COUNT_OF(groups); i++) {
		if (groups[i].is_shown) {
			buf_puts(out, groups[i].titles);
			dashes += groups[i].dashes;
		}
	}
	buf_char(out, '\n');
	rule(out, '-', dashes);
}

/* As "%7.5f" gives it, which would be a fifth of the time of a long listing. It is below 1. */
static void show_priority(struct arena *arena, double priority, struct buf *out)
{
	const char *digits = format_integer(arena, llrint(priority * 100000));

	buf_puts(out, "0.");
	buf_fill(out, '0', 5 - MIN(strlen(digits), (size_t)5));
	cell(out, digits, 0, CELL_WHOLE);
}

/* The jobs of a long line mostly came many to a second. */
static void show_date(struct ge_page *page, int64_t date, struct buf *out)
{
	if (date != page->last_date || !*page->last_date_text)
		BEST_EFFORT(snprintf(page->last_date_text, sizeof page->last_date_text, "%s ",
				     format_time(page->scratch, GE_TABLE_DATE, date)));
	page->last_date = date;
	buf_puts(out, page->last_date_text);
}

static void show_identity(struct ge_page *page, const struct ge_row *row, struct buf *out)
{
	const struct ge_style *style = page->style;
	const struct ge_entry *entry = row->entry;
	const struct job *job = entry->job;

	cell(out, format_integer(page->scratch, job->id.number), 7, CELL_RIGHT);
	show_priority(page->scratch, entry->priority, out);
	if (style->urgency || style->priorities)
		buf_puts(out, "0.00000 ");
	if (style->priorities)
		show_priority(page->scratch, entry->priority, out);
	if (style->extended || style->priorities)
		buf_puts(out, "0.00000 ");
	if (style->urgency)
		buf_printf(out, "%8d %8d %8d %8d ", 0, 0, 0, 0);
	if (style->priorities)
		buf_printf(out, "%5" PRId64 " ", job->priority);
	cell(out, job->name, 10, CELL_LEFT);
	cell(out, job->owner, 12, CELL_LEFT);
	if (style->extended) {
		cell(out, text_or(job->project, "NA"), 16, CELL_LEFT);
		cell(out, GE_DEPARTMENT, 10, CELL_LEFT);
	}
	cell(out, entry->state, 5, CELL_WHOLE);
	if (ge_style_has_time(style))
		show_date(page, ge_row_time(row), out);
	if (style->urgency)
		cell(out, "", 19, CELL_LEFT);
}

static void show_usage(const struct ge_row *row, struct buf *out)
{
	int64_t cpu = row->entry->job->used.cpu_ms / 1000;

	if (row->section == GE_PLACED)
		buf_printf(out, "%" PRId64 ":%02d:%02d:%02d 0.00000 0.00000 ", cpu / DAY_S,
			   (int)(cpu % DAY_S / HOUR_S), (int)(cpu % HOUR_S / MINUTE_S),
			   (int)(cpu % MINUTE_S));
	else
		cell(out, "", 26, CELL_LEFT);
	buf_puts(out, "    0     0     0     0     0 0.00  ");
}

static void request_line(struct buf *out, const char *label, const char *value)
{
	buf_printf(out, "%*s%-*s ", REQUEST_INDENT, "", REQUEST_LABEL - 1, label);
	display_escaped(out, value);
	buf_char(out, '\n');
}

static void request_list(const struct ge_page *page, const char *label,
			 const struct text_list *list)
{
	if (list->n)
		request_line(page->out, label, text_join(page->scratch, list, ", "));
}

static void request_resources(const struct ge_page *page, const char *label,
			      const struct text_list *list, const char *suffix)
{
	if (!list->n)
		request_line(page->out, label, "");
	list_each (resource, list)
		request_line(page->out, resource == list->at ? label : "",
			     arena_printf(page->scratch, "%s%s", *resource, suffix));
}

static void show_requests(const struct ge_page *page, const struct ge_row *row)
{
	struct arena *arena = page->scratch;
	const struct job *job = row->entry->job;
	const struct job_detail *detail = row->entry->detail;
	struct ge_asked asked = ge_asked(arena, detail->dialect, &detail->traits, &job->resources);
	struct ge_predecessors before = ge_predecessors(arena, job, detail);

	request_line(page->out, "Full jobname:", job->name);
	if (row->section == GE_PLACED)
		request_line(page->out, "Master Queue:",
			     ge_queue_instance(arena, job->queue, job->slots.at->node));
	if (*asked.pe)
		request_line(page->out, "Requested PE:",
			     arena_printf(arena, "%s %s", asked.pe, asked.pe_range));
	if (*asked.pe && row->section == GE_PLACED)
		request_line(page->out, "Granted PE:",
			     arena_printf(arena, "%s %" PRId64, asked.pe,
					  resources_total(&job->resources).cores));
	request_resources(page, "Hard Resources:", &asked.hard, " (0.000000)");
	request_resources(page, "Soft Resources:", &asked.soft, "");
	request_list(page, "Hard requested queues:", &asked.hard_queues);
	request_list(page, "Soft requested queues:", &asked.soft_queues);
	request_list(page, "Predecessor Jobs (request):", &before.named);
	request_list(page, "Predecessor Jobs:", &before.left);
	request_list(page, "Predecessor Array Jobs (request):", &before.arrays_named);
	request_list(page, "Predecessor Array Jobs:", &before.arrays_left);
	if (!page->style->hides_binding)
		request_line(page->out, "Binding:", "NONE");
}

static void show_row(struct ge_page *page, const struct ge_row *row)
{
	const struct ge_style *style = page->style;
	struct buf *out = page->out;

	if (!page->rows && !style->by_queue)
		show_titles(style, out);
	if (row->is_repeat) {
		struct buf above = { .arena = page->scratch };

		show_identity(page, row, &above);
		buf_fill(out, ' ', (size_t)display_width(buf_text(&above)));
	} else {
		show_identity(page, row, out);
	}
	if (style->extended)
		show_usage(row, out);
	if (!style->by_queue)
		cell(out, row->instance, 30, style->long_queue_names ? CELL_WHOLE : CELL_LEFT);
	if (style->each_slot)
		cell(out, row->role, 6, CELL_LEFT);
	else
		cell(out, format_integer(page->scratch, row->slots), 5, CELL_RIGHT);
	buf_puts(out, text_or(row->tasks, "       "));
	buf_char(out, '\n');
	if (style->requests && !row->is_repeat)
		show_requests(page, row);
}

static void begin_instance(struct ge_page *page, const struct ge_instance *instance,
			   const struct ge_offer_list *offers)
{
	struct arena *arena = page->scratch;
	struct buf *out = page->out;
	struct text_list notes =
		ge_instance_reasons(arena, instance, text_or(page->style->explained, ""));

	if (!page->rows)
		buf_puts(out, "queuename                      qtype resv/used/tot. load_avg "
			      "arch          states\n");
	rule(out, '-', page->style->extended ? 189 : 81);
	cell(out, instance->name, 30, page->style->long_queue_names ? CELL_WHOLE : CELL_LEFT);
	buf_printf(out, "BIP   %-14s -NA-     %-13s %s\n",
		   arena_printf(arena, "0/%" PRId64 "/%" PRId64, instance->used,
				instance->node->capacity.cores),
		   ge_architecture(arena), instance->states);
	list_each (offer, offers)
		list_add(arena, &notes,
			 arena_printf(arena, "%s:%s=%s", offer->source, offer->name, offer->value));
	list_each (note, &notes) {
		buf_char(out, '\t');
		display_escaped(out, *note);
		buf_char(out, '\n');
	}
}

static void begin_section(struct ge_page *page, enum ge_section section, bool is_empty)
{
	size_t width = page->style->extended ? 186 : 76;

	if (is_empty || !page->style->by_queue)
		return;
	buf_char(page->out, '\n');
	rule(page->out, '#', width);
	buf_puts(
		page->out,
		section == GE_PENDING ?
			" - PENDING JOBS - PENDING JOBS - PENDING JOBS - PENDING JOBS - PENDING "
			"JOBS\n" :
			" --  FINISHED JOBS  -  FINISHED JOBS  -  FINISHED JOBS  -  FINISHED JOBS  "
			"--  \n");
	rule(page->out, '#', width);
}

const struct ge_layout ge_text_layout = { .begin_instance = begin_instance,
					  .begin_section = begin_section,
					  .row = show_row };

void ge_show_queue_sums(const struct ge_queue_sum_list *sums, bool extended, struct buf *out)
{
	if (!sums->n)
		return;
	buf_printf(out,
		   "CLUSTER QUEUE                   CQLOAD   USED    RES  AVAIL  TOTAL aoACDS  "
		   "cdsuE %s\n",
		   extended ? "     s     A     S     C     u     a     d     D     c     o     E" :
			      " ");
	rule(out, '-', extended ? 146 : 80);
	list_each (sum, sums) {
		const int64_t counts[] = { sum->used,  0, sum->available,
					   sum->total, 0, sum->unusable };
		const int64_t by_state[] = {
			0, 0, 0, 0, sum->unknown, 0, sum->disabled, 0, 0, 0, sum->in_error
		};

		cell(out, sum->name, 30, CELL_WHOLE);
		buf_puts(out, "   -NA- ");
		for (size_t i = 0; i < COUNT_OF(counts); i++)
			buf_printf(out, "%6" PRId64 " ", counts[i]);
		for (size_t i = 0; extended && i < COUNT_OF(by_state); i++)
			buf_printf(out, "%5" PRId64 " ", by_state[i]);
		buf_char(out, '\n');
	}
}
