#include "libcore/model/absence.h"

#include "libcore/base/namemap.h"
#include "libcore/base/text.h"

SCHEMA(absence, CHOICE(1, absence, kind, ABSENCE_KIND_COUNT), VALUE(2, absence, name),
       VALUE(3, absence, start), VALUE(4, absence, end), RECORDS(5, absence, lodgings, lodging));

const char *const absence_kind_names[ABSENCE_KIND_COUNT] = { "down", "maintenance", "reservation" };

struct reviewer {
	struct arena *arena;
	int64_t now;
	struct namemap known[ABSENCE_KIND_COUNT], confirmed[ABSENCE_KIND_COUNT];
	struct absence_review review;
};

static struct lodging_list whole_nodes(struct arena *arena, const char *const *names, size_t count)
{
	struct lodging_list lodgings = { 0 };

	for (size_t i = 0; i < count; i++)
		list_add(arena, &lodgings, (struct lodging){ names[i] });
	return lodgings;
}

void absences_add_windows(struct arena *arena, const struct maintenance *maintenance, int64_t since,
			  int64_t until, struct absence_list *absences)
{
	struct absence window = { ABSENCE_MAINTENANCE, maintenance->name, .end = since,
				  .lodgings = whole_nodes(arena, maintenance->nodes.at,
							  maintenance->nodes.n) };

	while ((window.start = maintenance_next(maintenance, window.end)) && window.start < until) {
		window.end = window.start + maintenance->duration;
		list_add(arena, absences, window);
	}
}

static void note(struct reviewer *reviewer, struct absence absence)
{
	struct absence *known = namemap_get(&reviewer->known[absence.kind], absence.name);
	bool is_known = known && known->start == absence.start && known->end == absence.end &&
			known->lodgings.n == absence.lodgings.n,
	     is_over = absence.end <= reviewer->now;

	if (is_known)
		namemap_put(reviewer->arena, &reviewer->confirmed[absence.kind], absence.name,
			    known);
	reviewer->review.has_changed |= !is_known || is_over;
	list_add(reviewer->arena, is_over ? &reviewer->review.over : &reviewer->review.open,
		 absence);
}

static void note_node(struct reviewer *reviewer, const struct node_record *record)
{
	const char *name = record->settings.name;
	const struct absence *known = namemap_get(&reviewer->known[ABSENCE_DOWN], name);
	int64_t since = record->down_since ? record->down_since : reviewer->now;

	if (record->offline || record->down_since || text_given(record->premises.unfit))
		note(reviewer,
		     (struct absence){ ABSENCE_DOWN, name, known ? known->start : since, OPEN_ENDED,
				       whole_nodes(reviewer->arena, &name, 1) });
}

/* From the last window that was known, so that none is missed, up to the next. */
static void note_maintenance(struct reviewer *reviewer, const struct maintenance *maintenance)
{
	const struct absence *known =
		namemap_get(&reviewer->known[ABSENCE_MAINTENANCE], maintenance->name);
	int64_t now = reviewer->now;
	struct absence_list windows = { 0 };

	absences_add_windows(reviewer->arena, maintenance, known ? MIN(known->start, now) : now,
			     MAX(maintenance_next(maintenance, now), now) + 1, &windows);
	list_each (window, &windows) {
		note(reviewer, *window);
		if (window->end > now)
			break;
	}
}

struct absence_review absences_review(struct arena *arena, const struct absence_list *open,
				      const struct absence_causes *causes, int64_t now)
{
	struct reviewer reviewer = { arena, now };

	list_each (absence, open)
		namemap_put(arena, &reviewer.known[absence->kind], absence->name, absence);
	list_each (node, causes->nodes) {
		const struct node_record *record = node_record_find(causes->records, node->name);

		if (record)
			note_node(&reviewer, record);
	}
	list_each (maintenance, causes->maintenance)
		note_maintenance(&reviewer, maintenance);
	list_each (reservation, causes->reservations)
		note(&reviewer, (struct absence){ ABSENCE_RESERVATION,
						  reservation_label(arena, reservation->number),
						  reservation->start, reservation->end,
						  reservation->lodgings });
	list_each (absence, open) {
		struct absence over = *absence;

		if (namemap_get(&reviewer.confirmed[absence->kind], absence->name))
			continue;
		reviewer.review.has_changed = true;
		over.end = MIN(over.end, now);
		if (over.end > over.start)
			list_add(arena, &reviewer.review.over, over);
	}
	return reviewer.review;
}
