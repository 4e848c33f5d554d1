#include "libcore/dialect/pbs/occupancy.h"

#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/dialect/pbs/words.h"
#include "libcore/model/parts.h"

struct occupancy pbs_occupancy(struct arena *arena, const struct reply *reply, const char *node)
{
	struct occupancy found = { .cores.arena = arena };

	list_each (job, &reply->jobs) {
		const char *id = NULL;

		list_each (slot, &job->slots) {
			if (!text_is(slot->node, node) || !part_holds_slot(job, slot))
				continue;
			id = job_label(arena, job, reply->server);
			amount_add(&found.booked, slot_amount(slot), 1);
			list_each (core, &slot->cores)
				buf_join(&found.cores, ", ",
					 arena_printf(arena, "%s/%" PRId64, id, *core));
		}
		if (!id)
			continue;
		list_add(arena, &found.jobs, id);
		list_add(arena, &found.numbers, job_label(arena, job, ""));
		found.exclusive |= job->resources.exclusive;
		found.suspended += job->state == JOB_SUSPENDED;
	}
	return found;
}

static bool is_silent(const struct node_view *node)
{
	return node->record.down_since || !node->record.detected.cores;
}

bool pbs_node_is_troubled(const struct node_view *node)
{
	return is_silent(node) || node->record.offline || text_given(node->record.premises.unfit);
}

const char *pbs_node_state(struct arena *arena, const struct node_view *node,
			   const struct occupancy *use)
{
	struct buf states = { .arena = arena };

	if (is_silent(node))
		buf_puts(&states, node->record.down_since ? "down" : "state-unknown");
	else if (text_given(node->record.premises.unfit))
		buf_puts(&states, "down");
	else if (use->exclusive || use->booked.cores >= node->capacity.cores)
		buf_puts(&states, use->exclusive ? "job-exclusive" : "job-busy");
	if (node->record.offline)
		buf_join(&states, ",", "offline");
	return text_or(buf_text(&states), "free");
}

const char *pbs_node_comment(struct arena *arena, const struct node_view *node)
{
	const struct node_record *record = &node->record;
	struct buf comment = { .arena = arena };

	buf_puts(&comment, record->comment);
	if (record->down_since)
		buf_join(&comment, "; ",
			 arena_printf(arena, "since %s, %s",
				      format_time(arena, PBS_DATE_LAYOUT, record->down_since),
				      record->trouble));
	else if (text_given(record->premises.unfit))
		buf_join(&comment, "; ", record->premises.unfit);
	else if (is_silent(node) && !record->offline)
		buf_join(&comment, "; ", "not contacted yet by sched");
	return buf_text(&comment);
}
