#include "libcore/dialect/share_layouts.h"

#include "libcore/base/display.h"
#include "libcore/base/json.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/model/explain.h"

#define NAME_WIDTH 24

static double total_usage(const struct reply *reply)
{
	double total = 0;

	list_each (branch, &reply->shares)
		total += branch->depth ? 0 : branch->usage;
	return total;
}

/* Gives the place after this branch and those below it. */
static size_t branch_as_json(const struct reply *reply, size_t place, struct json *json)
{
	const struct share_view *branch = &reply->shares.at[place++];

	json_open(json, NULL, '{');
	json_text(json, "name", branch->name);
	json_text(json, "kind", branch->is_user ? "user" : "project");
	json_int(json, "shares", branch->shares);
	json_real(json, "usage_core_seconds", branch->usage, 1);
	json_literal(json, "active", branch->is_active ? "true" : "false");
	json_real(json, "target", branch->target, 6);
	json_real(json, "entitlement", branch->entitlement, 6);
	if (reply->fair_tree && branch->is_user)
		json_real(json, "rank", branch->rank, 6);
	json_int(json, "running_cores", branch->running_cores);
	json_int(json, "tickets", (int64_t)branch->tickets);
	json_open(json, "children", '[');
	while (place < reply->shares.n && reply->shares.at[place].depth > branch->depth)
		place = branch_as_json(reply, place, json);
	json_close(json, ']');
	json_close(json, '}');
	return place;
}

static void tree_as_json(const struct reply *reply, struct buf *out)
{
	struct json json = { .out = out };

	json_open(&json, NULL, '{');
	json_text(&json, "fair_share", reply->fair_tree ? "fair_tree" : "share_tree");
	json_open(&json, "tree", '[');
	for (size_t place = 0; place < reply->shares.n;)
		place = branch_as_json(reply, place, &json);
	json_close(&json, ']');
	json_open(&json, "tickets", '[');
	list_each (grant, &reply->grants) {
		json_open(&json, NULL, '{');
		json_text(&json, "kind", grant_kind_names[grant->kind]);
		json_text(&json, "name", grant->name);
		json_int(&json, "tickets", grant->tickets);
		json_int(&json, "expires", grant->expires);
		json_text(&json, "by", grant->by);
		json_close(&json, '}');
	}
	json_close(&json, ']');
	json_close(&json, '}');
}

static const char *percent(struct arena *arena, double fraction, bool known)
{
	return known ? arena_printf(arena, "%.1f%%", 100 * fraction) : "-";
}

void show_share_tree(const struct reply *reply, bool json, struct buf *out)
{
	struct arena *arena = out->arena;
	double total = total_usage(reply);

	if (json) {
		tree_as_json(reply, out);
		return;
	}
	buf_printf(out, "%-*s %7s %12s %7s %7s %11s %7s\n", NAME_WIDTH, "Project / user", "Shares",
		   "Core-hours", "Usage", "Target", reply->fair_tree ? "Rank" : "Entitlement",
		   "Running");
	list_each (branch, &reply->shares) {
		int indent = (int)MIN(2 * branch->depth, NAME_WIDTH - 8);
		const char *standing = percent(arena, branch->entitlement, branch->is_active);

		if (reply->fair_tree)
			standing =
				branch->is_user ? arena_printf(arena, "%.3f", branch->rank) : "-";
		buf_fill(out, ' ', (size_t)indent);
		display_cell(out, text_or(branch->name, "(none)"), NAME_WIDTH - indent, CELL_WHOLE);
		buf_printf(out, " %7" PRId64 " %12.1f %7s %7s %11s %7" PRId64 "\n", branch->shares,
			   branch->usage / 3600,
			   percent(arena, total > 0 ? branch->usage / total : 0, total > 0),
			   percent(arena, branch->target, branch->is_active), standing,
			   branch->running_cores);
	}
	if (reply->grants.n)
		buf_char(out, '\n');
	show_grants(reply, out);
}

void show_grants(const struct reply *reply, struct buf *out)
{
	list_each (grant, &reply->grants) {
		const char *holder = arena_printf(out->arena, "%s %s",
						  grant_kind_names[grant->kind], grant->name);

		display_escaped(
			out,
			!grant->tickets ?
				arena_printf(out->arena, "%s has no override tickets", holder) :
				arena_printf(out->arena,
					     "%s has %" PRId64
					     " override ticket%s until %s, from %s",
					     holder, grant->tickets, plural(grant->tickets),
					     format_time(out->arena, DATE_LAYOUT, grant->expires),
					     grant->by));
		buf_char(out, '\n');
	}
}

static void priority_as_json(const struct reply *reply, const char *id, const char *reason,
			     struct buf *out)
{
	const struct priority_view *priority = &reply->priority;
	struct json json = { .out = out };

	json_open(&json, NULL, '{');
	json_text(&json, "job", id);
	json_text(&json, "reason", reason);
	if (priority->place) {
		json_int(&json, "place", priority->place);
		json_int(&json, "among", priority->in_line);
		json_real(&json, "priority", priority->total, 6);
	}
	json_open(&json, "terms", '{');
	list_each (term, &priority->terms) {
		json_open(&json, term->name, '{');
		json_real(&json, "factor", term->factor, 6);
		json_real(&json, "weight", term->weight, 6);
		json_real(&json, "points", term->factor * term->weight, 6);
		json_close(&json, '}');
	}
	json_close(&json, '}');
	json_close(&json, '}');
}

void show_priority(const struct reply *reply, bool json, struct buf *out)
{
	const struct priority_view *priority = &reply->priority;
	const char *id = job_label(out->arena, reply->jobs.at, reply->server),
		   *reason = explain_wait(out->arena, reply->jobs.at, reply->server, reply->now);

	if (json) {
		priority_as_json(reply, id, reason, out);
		return;
	}
	if (priority->place)
		buf_printf(out, "Job %s is number %" PRId64 " of %" PRId64 " by priority: ", id,
			   priority->place, priority->in_line);
	else
		buf_printf(out, "Job %s is not in line: ", id);
	display_escaped(out, reason);
	buf_char(out, '\n');
	if (!priority->place)
		return;
	buf_printf(out, "\n%-14s %14s %12s %16s\n", "Term", "Factor", "Weight", "Points");
	list_each (term, &priority->terms)
		buf_printf(out, "%-14s %14.3f %12g %16.3f\n", term->name, term->factor + 0.0,
			   term->weight, term->factor * term->weight + 0.0);
	buf_printf(out, "%-14s %44.3f\n", "priority", priority->total);
}
