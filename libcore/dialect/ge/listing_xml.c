/* qstat's listings as XML. */
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/dialect/ge/asked.h"
#include "libcore/dialect/ge/listing.h"
#include "libcore/dialect/ge/words.h"

#define NO_SHARE "0.00000"

static void begin(struct ge_page *page)
{
	page->document = document_begin(page->out, "job_info", "qstat");
	document_open(&page->document, "queue_info");
}

static void begin_instance(struct ge_page *page, const struct ge_instance *instance,
			   const struct ge_offer_list *offers)
{
	struct arena *arena = page->scratch;
	struct document *document = &page->document;
	struct text_list reasons =
		ge_instance_reasons(arena, instance, text_or(page->style->explained, ""));

	document_open(document, "Queue-List");
	document_text(document, "name", instance->name);
	document_text(document, "qtype", "BIP");
	document_number(document, "slots_used", instance->used);
	document_number(document, "slots_resv", 0);
	document_number(document, "slots_total", instance->node->capacity.cores);
	document_text(document, "arch", ge_architecture(arena));
	if (*instance->states)
		document_text(document, "state", instance->states);
	document_texts(document, "message", &reasons);
	list_each (offer, offers)
		document_text(document,
			      arena_printf(arena, "%s type=\"%s\"",
					   document_named(arena, "resource", offer->name),
					   offer->source),
			      offer->value);
}

static void end_instance(struct ge_page *page)
{
	document_close(&page->document, "Queue-List");
}

static void begin_section(struct ge_page *page, enum ge_section section, bool is_empty)
{
	(void)is_empty;
	if (section != GE_PENDING)
		return;
	document_close(&page->document, "queue_info");
	document_open(&page->document, "job_info");
}

static void show_priorities(struct ge_page *page, const struct ge_entry *entry)
{
	const struct ge_style *style = page->style;
	struct document *document = &page->document;
	const char *priority = arena_printf(page->scratch, "%.5f", entry->priority);

	document_text(document, "JAT_prio", priority);
	if (style->extended || style->priorities)
		document_text(document, "JAT_ntix", NO_SHARE);
	if (style->priorities)
		document_text(document, "JB_nppri", priority);
	if (style->urgency || style->priorities)
		document_text(document, "JB_nurg", NO_SHARE);
	if (style->urgency) {
		document_text(document, "JB_rrcontr", "0");
		document_text(document, "JB_wtcontr", "0");
		document_text(document, "JB_dlcontr", "0");
	}
	if (style->priorities)
		document_number(document, "JB_priority", entry->job->priority);
}

static void show_usage(struct ge_page *page, const struct ge_row *row)
{
	static const char *const tickets[] = { "tickets",     "JB_override_tickets",
					       "JB_jobshare", "otickets",
					       "ftickets",    "stickets" };
	struct document *document = &page->document;

	if (row->section == GE_PLACED) {
		document_text(document, "cpu_usage",
			      arena_printf(page->scratch, "%.5f",
					   (double)row->entry->job->used.cpu_ms / 1000));
		document_text(document, "mem_usage", NO_SHARE);
		document_text(document, "io_usage", NO_SHARE);
	}
	for (size_t i = 0; i < COUNT_OF(tickets); i++)
		document_text(document, tickets[i], "0");
	document_text(document, "JAT_share", NO_SHARE);
}

static void show_resources(struct ge_page *page, const char *tag, const char *more,
			   const struct text_list *resources)
{
	struct arena *arena = page->scratch;

	list_each (resource, resources)
		document_text(
			&page->document,
			arena_printf(arena, "%s%s",
				     document_named(arena, tag, ge_pair_name(arena, *resource)),
				     more),
			ge_pair_value(*resource));
}

static void show_requests(struct ge_page *page, const struct ge_row *row)
{
	struct arena *arena = page->scratch;
	struct document *document = &page->document;
	const struct job *job = row->entry->job;
	const struct job_detail *detail = row->entry->detail;
	struct ge_asked asked = ge_asked(arena, detail->dialect, &detail->traits, &job->resources);
	struct ge_predecessors before = ge_predecessors(arena, job, detail);

	document_text(document, "full_job_name", job->name);
	if (*asked.pe)
		document_text(document, document_named(arena, "requested_pe", asked.pe),
			      asked.pe_range);
	if (*asked.pe && row->section == GE_PLACED)
		document_number(document, document_named(arena, "granted_pe", asked.pe),
				resources_total(&job->resources).cores);
	show_resources(page, "hard_request", " resource_contribution=\"0.000000\"", &asked.hard);
	show_resources(page, "soft_request", "", &asked.soft);
	document_texts(document, "hard_req_queue", &asked.hard_queues);
	document_texts(document, "soft_req_queue", &asked.soft_queues);
	document_texts(document, "predecessor_jobs_req", &before.named);
	document_texts(document, "predecessor_jobs", &before.left);
	document_texts(document, "ad_predecessor_jobs_req", &before.arrays_named);
	document_texts(document, "ad_predecessor_jobs", &before.arrays_left);
	if (!page->style->hides_binding)
		document_text(document, "binding", "NONE");
}

static void show_row(struct ge_page *page, const struct ge_row *row)
{
	static const char *const tags[] = { [GE_PLACED] = "job_list state=\"running\"",
					    [GE_PENDING] = "job_list state=\"pending\"",
					    [GE_FINISHED] = "job_list state=\"zombie\"" };
	const struct ge_style *style = page->style;
	const struct job *job = row->entry->job;
	struct document *document = &page->document;

	document_open(document, tags[row->section]);
	document_number(document, "JB_job_number", job->id.number);
	show_priorities(page, row->entry);
	document_text(document, "JB_name", job->name);
	document_text(document, "JB_owner", job->owner);
	if (style->extended || (style->requests && *job->project))
		document_text(document, "JB_project", job->project);
	if (style->extended)
		document_text(document, "JB_department", GE_DEPARTMENT);
	document_text(document, "state", row->entry->state);
	if (ge_style_has_time(style))
		document_text(document,
			      row->section == GE_PLACED ? "JAT_start_time" : "JB_submission_time",
			      format_time(page->scratch, GE_XML_DATE, ge_row_time(row)));
	if (style->extended)
		show_usage(page, row);
	if (!style->by_queue)
		document_text(document, "queue_name", row->instance);
	if (style->each_slot)
		document_text(document, "master", row->role);
	document_number(document, "slots", row->slots);
	if (*row->tasks)
		document_text(document, "tasks", row->tasks);
	if (style->requests && !row->is_repeat)
		show_requests(page, row);
	document_close(document, "job_list");
}

static void end(struct ge_page *page)
{
	document_close(&page->document, "job_info");
	document_close(&page->document, "job_info");
}

const struct ge_layout ge_xml_layout = { begin,		begin_instance, end_instance,
					 begin_section, show_row,	end };

void ge_show_queue_sums_xml(const struct ge_queue_sum_list *sums, bool extended, struct buf *out)
{
	struct document document = document_begin(out, "job_info", "qstat");

	list_each (sum, sums) {
		const struct {
			const char *tag;
			int64_t count;
			bool is_basic;
		} counts[] = {
			{ "used", sum->used, true },
			{ "resv", 0, true },
			{ "available", sum->available, true },
			{ "total", sum->total, true },
			{ "temp_disabled", 0, true },
			{ "manual_intervention", sum->unusable, true },
			{ "suspend_manual" },
			{ "suspend_threshold" },
			{ "suspend_on_subordinate" },
			{ "suspend_calendar" },
			{ "unknown", sum->unknown },
			{ "load_alarm" },
			{ "disabled_manual", sum->disabled },
			{ "disabled_calendar" },
			{ "ambiguous" },
			{ "orphaned" },
			{ "error", sum->in_error },
		};

		document_open(&document, "cluster_queue_summary");
		document_text(&document, "name", sum->name);
		for (size_t i = 0; i < COUNT_OF(counts); i++)
			if (extended || counts[i].is_basic)
				document_number(&document, counts[i].tag, counts[i].count);
		document_close(&document, "cluster_queue_summary");
	}
	document_close(&document, "job_info");
}
