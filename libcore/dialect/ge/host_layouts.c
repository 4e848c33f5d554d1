#include "libcore/dialect/ge/host_layouts.h"

#include "libcore/base/display.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/base/xml.h"
#include "libcore/dialect/ge/entries.h"
#include "libcore/dialect/ge/words.h"

#define NAME_WIDTH 23
#define JOB_WIDTH 69 /* of a job's line, up to its queue */
#define JOB_RULE 94
#define QUEUE_TYPE "BIP"

enum { ARCH, NCPU, NSOC, NCOR, NTHR, LOAD, MEMTOT, MEMUSE, SWAPTO, SWAPUS, COLUMN_COUNT };

static const struct {
	const char *title, *xml_name;
	int width;
} columns[COLUMN_COUNT] = {
	{ "ARCH", "arch_string", -12 }, { "NCPU", "num_proc", 4 },   { "NSOC", "m_socket", 4 },
	{ "NCOR", "m_core", 4 },	{ "NTHR", "m_thread", 4 },   { "LOAD", "load_avg", 5 },
	{ "MEMTOT", "mem_total", 7 },	{ "MEMUSE", "mem_used", 7 }, { "SWAPTO", "swap_total", 7 },
	{ "SWAPUS", "swap_used", 7 },
};

struct page {
	struct arena *arena; /* lasts for one host */
	const struct ge_site *site;
	const struct ge_entry_list *jobs;
	const struct ge_host_style *style;
	struct buf *out;
	const struct node_view *node; /* NULL for the line of the whole site */
	const char *name;
};

static bool has_column(const struct page *page, int column)
{
	return !page->style->no_topology || column < NSOC || column > NTHR;
}

/* <KINDvalue OWNER name='NAME'>, where the owner is an attribute, or empty. */
static void xml_value(const struct page *page, const char *kind, const char *owner,
		      const char *name, const char *text)
{
	buf_printf(page->out, "   <%svalue %sname='%s'>", kind, owner, name);
	xml_text(page->out, text);
	buf_printf(page->out, "</%svalue>\n", kind);
}

static const char *attribute(const struct page *page, const char *name, const char *text)
{
	struct buf out = { .arena = page->arena };

	buf_printf(&out, "%s='", name);
	xml_text(&out, text);
	buf_char(&out, '\'');
	return buf_text(&out);
}

static void show_row(const struct page *page, const char *name, const char *const *cells)
{
	if (page->style->xml)
		buf_printf(page->out, " <host %s>\n", attribute(page, "name", name));
	else
		display_cell(page->out, name, NAME_WIDTH, CELL_WHOLE);
	for (int i = 0; i < COLUMN_COUNT; i++) {
		if (has_column(page, i) && page->style->xml)
			xml_value(page, "host", "", columns[i].xml_name, text_or(cells[i], "-"));
		else if (has_column(page, i))
			buf_printf(page->out, " %*s", columns[i].width, text_or(cells[i], "-"));
	}
	buf_puts(page->out, page->style->xml ? "" : "\n");
}

static const struct ge_instance *instance_on(const struct ge_instance_list *instances,
					     const struct node_view *node)
{
	list_each (instance, instances)
		if (instance->node == node)
			return instance;
	return NULL;
}

static void show_offers(const struct page *page)
{
	const struct ge_instance *instance = instance_on(&page->site->instances, page->node);
	const struct text_list *names = &page->style->offer_names;
	const char *indent = names->n ? "    Host Resource(s):      " : "   ";
	struct ge_offer_list offers =
		instance ? ge_offers(page->arena, instance) : (struct ge_offer_list){ 0 };

	list_each (offer, &offers) {
		/* The rest are the queue's. */
		if (*offer->source != 'h' || (names->n && !text_listed(names, offer->name)))
			continue;
		if (page->style->xml) {
			buf_printf(page->out, "   <resourcevalue %s dominance='%s'>",
				   attribute(page, "name", offer->name), offer->source);
			xml_text(page->out, offer->value);
			buf_puts(page->out, "</resourcevalue>\n");
			continue;
		}
		display_escaped(page->out, arena_printf(page->arena, "%s%s:%s=%s", indent,
							offer->source, offer->name, offer->value));
		buf_char(page->out, '\n');
		indent = "   ";
	}
}

static int64_t cores_here(const struct page *page, const struct job *job)
{
	int64_t cores = 0;

	list_each (slot, &job->slots)
		if (text_is(slot->node, page->name))
			cores += slot_amount(slot).cores;
	return cores;
}

static const char *role_of(const struct page *page, const struct job *job)
{
	return text_is(job->slots.at->node, page->name) ? "MASTER" : "SLAVE";
}

static void show_job_xml(const struct page *page, const struct ge_entry *entry)
{
	const struct job *job = entry->job;
	struct arena *arena = page->arena;
	const char *owner = arena_printf(arena, "jobid='%" PRId64 "' ", job->id.number);

	buf_printf(page->out, " <job name='%" PRId64 "'>\n", job->id.number);
	buf_printf(page->out, "   <jobvalue %sname='priority'>'%f'</jobvalue>\n", owner,
		   entry->priority);
	xml_value(page, "job", owner, "qinstance_name",
		  ge_queue_instance(arena, job->queue, page->name));
	xml_value(page, "job", owner, "job_name", job->name);
	xml_value(page, "job", owner, "job_owner", job->owner);
	xml_value(page, "job", owner, "job_state", entry->state);
	xml_value(page, "job", owner, "start_time", format_integer(arena, job->started));
	xml_value(page, "job", owner, "pe_master", role_of(page, job));
	if (job_is_task(job))
		xml_value(page, "job", owner, "taskid", format_integer(arena, job->id.index));
	buf_puts(page->out, " </job>\n");
}

/* A line for each core. */
static void show_job(const struct page *page, const struct ge_entry *entry, int64_t cores)
{
	const struct job *job = entry->job;
	struct arena *arena = page->arena;
	struct buf *out = page->out;

	buf_printf(out, "   %7" PRId64 " %7.5f ", job->id.number, entry->priority);
	display_cell(out, job->name, 10, CELL_LEFT);
	buf_char(out, ' ');
	display_cell(out, job->owner, 12, CELL_LEFT);
	buf_printf(out, " %-5s %s ", entry->state, format_time(arena, GE_TABLE_DATE, job->started));
	for (int64_t core = 0; core < cores; core++) {
		buf_fill(out, ' ', core ? JOB_WIDTH : 0);
		if (!page->style->queues) {
			display_cell(out, ge_queue_instance(arena, job->queue, page->name), 10,
				     CELL_LEFT);
			buf_char(out, ' ');
		}
		buf_printf(out, "%-7s%s\n", core ? "SLAVE" : role_of(page, job),
			   job_is_task(job) ? format_integer(arena, job->id.index) : "       ");
	}
}

/* Those of one queue, or with NULL of all. */
static void show_jobs(const struct page *page, const char *queue)
{
	bool needs_title = !queue && !page->style->xml;

	list_each (entry, page->jobs) {
		int64_t cores = cores_here(page, entry->job);

		if (!cores || (queue && !text_is(entry->job->queue, queue)))
			continue;
		if (needs_title) {
			buf_puts(page->out,
				 "   job-ID  prior   name       user         state "
				 "submit/start at     queue      master ja-task-ID \n   ");
			buf_fill(page->out, '-', JOB_RULE);
			buf_char(page->out, '\n');
		}
		needs_title = false;
		if (page->style->xml)
			show_job_xml(page, entry);
		else
			show_job(page, entry, cores);
	}
}

static void show_queue(const struct page *page, const struct ge_instance *instance)
{
	const struct queue *queue = instance->queue;
	int64_t used = instance->used, all = instance->node->capacity.cores;
	struct arena *arena = page->arena;

	if (page->style->xml) {
		const char *owner =
			arena_printf(arena, "%s ", attribute(page, "qname", queue->name));

		buf_printf(page->out, " <queue %s>\n", attribute(page, "name", queue->name));
		xml_value(page, "queue", owner, "qtype_string", QUEUE_TYPE);
		xml_value(page, "queue", owner, "slots_used", format_integer(arena, used));
		xml_value(page, "queue", owner, "slots", format_integer(arena, all));
		xml_value(page, "queue", owner, "slots_resv", "0");
		xml_value(page, "queue", owner, "state_string", instance->states);
		buf_puts(page->out, " </queue>\n");
	} else {
		buf_puts(page->out, "   ");
		display_cell(page->out, queue->name, 20, CELL_WHOLE);
		buf_printf(page->out, " %-5s %-13s %s\n", QUEUE_TYPE,
			   arena_printf(arena, "0/%" PRId64 "/%" PRId64, used, all),
			   instance->states);
	}
	if (page->style->jobs)
		show_jobs(page, queue->name);
}

static bool show_host(struct page page, const struct node_view *node, struct error *err)
{
	const char *cells[COLUMN_COUNT] = { 0 };
	struct arena scratch = { 0 };

	page.arena = &scratch;
	page.node = node;
	page.name = node ? node->record.settings.name : "global";
	if (node)
		cells[ARCH] = ge_architecture(&scratch);
	if (node && node->capacity.cores)
		cells[NCPU] = format_integer(&scratch, node->capacity.cores);
	if (node && node->capacity.memory)
		cells[MEMTOT] = ge_size(&scratch, node->capacity.memory, 1);
	show_row(&page, page.name, cells);
	if (page.style->offers)
		show_offers(&page);
	list_each (instance, &page.site->instances)
		if (node && page.style->queues && instance->node == node)
			show_queue(&page, instance);
	if (node && page.style->jobs && !page.style->queues)
		show_jobs(&page, NULL);
	buf_puts(page.out, page.style->xml ? " </host>\n" : "");
	bool ok = arena_check(&scratch, err);
	arena_free(&scratch);
	return ok;
}

static void show_title(const struct page *page)
{
	const char *titles[COLUMN_COUNT];
	size_t before = page->out->size;

	if (page->style->xml) {
		buf_puts(page->out, "<?xml version='1.0'?>\n<qhost>\n");
		return;
	}
	for (int i = 0; i < COLUMN_COUNT; i++)
		titles[i] = columns[i].title;
	show_row(page, "HOSTNAME", titles);
	buf_fill(page->out, '-', MAX(page->out->size - before, 1) - 1);
	buf_char(page->out, '\n');
}

static bool is_named(struct arena *arena, const struct text_list *patterns,
		     const struct node_view *node)
{
	list_each (pattern, patterns)
		if (ge_host_matches(arena, *pattern, node->record.settings.name))
			return true;
	return !patterns->n;
}

static bool check_host(struct arena *arena, const struct ge_site *site, const char *pattern,
		       struct error *err)
{
	list_each (node, &site->nodes.nodes)
		if (ge_host_matches(arena, pattern, node->record.settings.name))
			return true;
	return text_is(pattern, "global") ||
	       fail(err, ERROR_UNKNOWN_NODE,
		    "can't resolve hostname \"%.80s\"; qconf -sel lists the nodes", pattern);
}

bool ge_show_hosts(const struct ge_site *site, const struct ge_host_style *style, struct buf *out,
		   struct error *err)
{
	struct arena *arena = out->arena;
	struct ge_entries entries = ge_entries(
		arena, &site->nodes, &(struct ge_entry_filter){ GE_SHOW_LIVE, style->users });
	const struct page page = { arena, site, &entries.placed, style, out };
	struct ge_instance_list offering = { 0 };

	list_each (pattern, &style->hosts)
		if (!check_host(arena, site, *pattern, err))
			return false;
	list_each (instance, &site->instances)
		list_add(arena, &offering, *instance);
	if (!ge_instances_keep(arena, &offering,
			       &(struct ge_instance_filter){ .resources = style->resources }, err))
		return false;
	show_title(&page);
	if (!show_host(page, NULL, err))
		return false;
	list_each (node, &site->nodes.nodes)
		if (is_named(arena, &style->hosts, node) &&
		    (!style->resources.n || instance_on(&offering, node)) &&
		    !show_host(page, node, err))
			return false;
	buf_puts(out, style->xml ? "</qhost>\n" : "");
	return true;
}
