#include "libcore/dialect/ge/listing.h"

#include "libcore/base/namemap.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/dialect/ge/words.h"

struct row_list LIST_OF(struct ge_row);

struct walk {
	const struct ge_layout *layout;
	struct ge_page page;
	struct sink *sink;
	struct error *err;
};

bool ge_style_has_time(const struct ge_style *style)
{
	return !style->extended || style->urgency || style->priorities || style->task_columns;
}

int64_t ge_row_time(const struct ge_row *row)
{
	return row->section == GE_PLACED ? row->entry->job->started : row->entry->job->submitted;
}

static bool show_row(struct walk *walk, const struct ge_row *row)
{
	walk->layout->row(&walk->page, row);
	walk->page.rows++;
	return sink_settle(walk->sink, walk->page.scratch, walk->err);
}

static bool show_placed(struct walk *walk, const struct row_list *rows)
{
	bool each_slot = walk->page.style->each_slot;

	list_each (first, rows) {
		struct ge_row row = *first;

		row.slots = each_slot ? 1 : row.slots;
		for (int64_t i = 0; i < (each_slot ? first->slots : 1); i++) {
			if (!show_row(walk, &row))
				return false;
			row.role = "SLAVE";
			row.is_repeat = true;
		}
	}
	return true;
}

/* One for the job, or with `by_node` one for each of its nodes. */
static void add_rows(struct arena *arena, const struct ge_entry *entry, bool by_node,
		     struct row_list *rows)
{
	const struct job *job = entry->job;
	struct text_list nodes = slots_nodes(arena, &job->slots);

	for (size_t i = 0; i < (by_node ? nodes.n : MIN(nodes.n, 1)); i++) {
		struct ge_row row = { entry, GE_PLACED,
				      ge_queue_instance(arena, job->queue, nodes.at[i]),
				      ge_tasks(arena, &entry->tasks), i ? "SLAVE" : "MASTER" };

		list_each (slot, &job->slots)
			if (!by_node || text_is(slot->node, nodes.at[i]))
				row.slots += (int64_t)slot->cores.n;
		list_add(arena, rows, row);
	}
}

static struct ge_offer_list chosen_offers(const struct ge_page *page,
					  const struct ge_instance *instance)
{
	struct ge_offer_list chosen = { 0 };

	if (!page->style->offers)
		return chosen;
	struct ge_offer_list all = ge_offers(page->scratch, instance);
	list_each (offer, &all)
		if (!page->style->offer_names.n ||
		    text_listed(&page->style->offer_names, offer->name))
			list_add(page->scratch, &chosen, *offer);
	return chosen;
}

static bool show_instances(struct arena *arena, struct walk *walk,
			   const struct ge_instance_list *instances, const struct row_list *rows)
{
	struct row_list *held = arena_alloc(arena, instances->n + 1, sizeof *held);
	struct namemap by_name = { 0 };

	if (!held)
		return out_of_memory(walk->err);
	for (size_t i = 0; i < instances->n; i++)
		namemap_put(arena, &by_name, instances->at[i].name, &held[i]);
	list_each (row, rows) {
		struct row_list *list = namemap_get(&by_name, row->instance);

		if (list)
			list_add(arena, list, *row);
	}
	for (size_t i = 0; i < instances->n; i++) {
		if (walk->page.style->hides_empty && !instances->at[i].used)
			continue;
		struct ge_offer_list offers = chosen_offers(&walk->page, &instances->at[i]);
		walk->layout->begin_instance(&walk->page, &instances->at[i], &offers);
		walk->page.rows++;
		if (!sink_settle(walk->sink, walk->page.scratch, walk->err) ||
		    !show_placed(walk, &held[i]))
			return false;
		if (walk->layout->end_instance)
			walk->layout->end_instance(&walk->page);
	}
	return true;
}

static bool show_section(struct walk *walk, enum ge_section section,
			 const struct ge_entry_list *entries)
{
	struct arena *scratch = walk->page.scratch;

	walk->layout->begin_section(&walk->page, section, !entries->n);
	list_each (entry, entries) {
		const struct indices *tasks = &entry->tasks;
		struct ge_row row = { entry, section, "", "", "", job_cores(entry->job) };

		if (!walk->page.style->each_task || !tasks->n) {
			row.tasks = ge_tasks(scratch, tasks);
			if (!show_row(walk, &row))
				return false;
			continue;
		}
		for (int64_t index = indices_after(tasks, NO_INDEX); index != NO_INDEX;
		     index = indices_after(tasks, index)) {
			row.tasks = format_integer(scratch, index);
			if (!show_row(walk, &row))
				return false;
		}
	}
	return true;
}

bool ge_show_listing(struct arena *arena, const struct ge_entries *entries,
		     const struct ge_instance_list *instances, const struct ge_style *style,
		     struct sink *sink, struct error *err)
{
	struct arena scratch = { 0 };
	struct walk walk = { style->xml ? &ge_xml_layout : &ge_text_layout,
			     { style, &sink->text, &scratch },
			     sink,
			     err };
	struct row_list rows = { 0 };

	list_each (entry, &entries->placed)
		add_rows(arena, entry, style->by_queue || style->each_slot, &rows);
	if (walk.layout->begin)
		walk.layout->begin(&walk.page);
	bool ok = (style->by_queue ? show_instances(arena, &walk, instances, &rows) :
				     show_placed(&walk, &rows)) &&
		  show_section(&walk, GE_PENDING, &entries->pending) &&
		  show_section(&walk, GE_FINISHED, &entries->finished);
	if (ok && walk.layout->end)
		walk.layout->end(&walk.page);
	arena_free(&scratch);
	return ok;
}
