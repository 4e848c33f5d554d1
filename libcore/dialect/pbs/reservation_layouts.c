/* The output of pbs_rstat. */
#include "libcore/base/display.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/dialect/pbs/layouts.h"
#include "libcore/dialect/pbs/words.h"

static const char *nodes_of(struct arena *arena, const struct reservation *reservation,
			    struct amount *total)
{
	struct buf text = { .arena = arena };

	list_each (lodging, &reservation->lodgings) {
		buf_join(&text, "+",
			 arena_printf(arena, "(%s:ncpus=%" PRId64, lodging->node,
				      lodging->amount.cores));
		if (lodging->amount.memory)
			buf_printf(&text, ":mem=%s", format_size(arena, lodging->amount.memory));
		if (lodging->amount.gpus)
			buf_printf(&text, ":ngpus=%" PRId64, lodging->amount.gpus);
		buf_char(&text, ')');
		amount_add(total, lodging->amount, 1);
	}
	return buf_text(&text);
}

static const char *listed(struct arena *arena, const struct text_list *people, bool groups)
{
	struct buf names = { .arena = arena };

	list_each (entry, people)
		if ((**entry == '@') == groups)
			buf_join(&names, ",", *entry + groups);
	return buf_text(&names);
}

static struct attributes full_attributes(struct arena *arena, const struct reservation *reservation,
					 int64_t now)
{
	struct attributes list = { .arena = arena };
	struct amount total = { 0 };
	const char *nodes = nodes_of(arena, reservation, &total);

	attribute_add_text(&list, "Reserve_Name", text_or(reservation->name, "NULL"));
	attribute_add_text(&list, "Reserve_Owner", reservation->owner);
	attribute_add(&list, "reserve_state",
		      now < reservation->start ? "RESV_CONFIRMED" : "RESV_RUNNING");
	attribute_add(&list, "reserve_start",
		      format_time(arena, PBS_DATE_LAYOUT, reservation->start));
	attribute_add(&list, "reserve_end", format_time(arena, PBS_DATE_LAYOUT, reservation->end));
	attribute_add_int(&list, "reserve_duration", reservation->end - reservation->start);
	attribute_add(&list, "queue", reservation_label(arena, reservation->number));
	attribute_add(&list, "Resource_List.mem", format_size(arena, total.memory));
	attribute_add_int(&list, "Resource_List.ncpus", total.cores);
	attribute_add_int(&list, "Resource_List.ngpus", total.gpus);
	attribute_add_int(&list, "Resource_List.nodect", (int64_t)reservation->lodgings.n);
	attribute_add_text(&list, "resv_nodes", nodes);
	attribute_add_text(&list, "Authorized_Users", listed(arena, &reservation->users, false));
	attribute_add_text(&list, "Authorized_Groups", listed(arena, &reservation->users, true));
	return list;
}

void pbs_show_reservations(const struct reply *reply, const struct pbs_style *style,
			   struct buf *out)
{
	struct json json = style->json ? pbs_json_begin(reply, "Reservations", out) :
					 (struct json){ .out = out };
	struct arena *arena = out->arena;

	if (style->layout == LAYOUT_BRIEF && reply->reservations.n)
		buf_puts(out, "Resv ID         Queue      User     State  Start / Duration / End\n"
			      "--------------------------------------------------------------------"
			      "-----------\n");
	list_each (reservation, &reply->reservations) {
		const char *label = reservation_label(arena, reservation->number),
			   *id = arena_printf(arena, "%s.%s", label, reply->server);
		struct attributes list = full_attributes(arena, reservation, reply->now);

		if (style->json) {
			attributes_as_json(&list, id, &json);
		} else if (style->layout == LAYOUT_FULL) {
			buf_printf(out, "Resv ID: %s\n", id);
			attributes_as_text(&list, 0, false, out);
		} else if (style->layout == LAYOUT_IDS) {
			buf_printf(out, "Name: %s\n", id);
		} else {
			buf_printf(out, "%-15s %-10s ", id, label);
			display_cell(out, reservation->owner, 8, CELL_LEFT);
			buf_printf(out, " %-6s %s / %" PRId64 " / %s\n",
				   reply->now < reservation->start ? "CO" : "RN",
				   format_time(arena, "%b %d %H:%M", reservation->start),
				   reservation->end - reservation->start,
				   format_time(arena, "%b %d %H:%M", reservation->end));
		}
	}
	if (style->json)
		pbs_json_end(&json);
}
