#include "libcore/dialect/site/overview.h"

#include "libcore/base/json.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/dialect/site/showlim.h"
#include "libcore/model/reservation.h"

/* Below this, headings are short, and holders are not set side by side. */
#define ROOMY_WIDTH 80

static bool is_narrow(const struct terminal *terminal)
{
	return terminal->width && terminal->width < ROOMY_WIDTH;
}

/* NULL if that holder has no limits for the type. */
static const struct holder_view *view_for(const struct standing_view *standing,
					  const struct holder_view *holder, const char *jobtype)
{
	list_each (view, &standing->holders)
		if (view->kind == holder->kind && text_is(view->name, holder->name) &&
		    text_is(view->jobtype, jobtype))
			return view;
	return NULL;
}

static const char *counts_of(struct arena *arena, const struct holder_view *view,
			     enum measure measure)
{
	if (!view)
		return "-/-/-/-";
	int64_t limit = view->limits.hard[measure];
	if (measure == MEASURE_JOBS && limit == NO_LIMIT)
		limit = view->limits.submitted;
	return arena_printf(arena, "%" PRId64 "/%" PRId64 "/%" PRId64 "/%s", view->running[measure],
			    view->queued[measure], view->held[measure],
			    limit == NO_LIMIT ? "-" : format_integer(arena, limit));
}

struct holders LIST_OF(const struct holder_view *);

static void add_counts(struct grid *grid, const struct standing_view *standing,
		       const struct holders *holders, const char *jobtype, enum measure measure)
{
	static const char *const labels[MEASURE_COUNT] = { "NJob", "CPUs", "GPUs" };

	grid_cell(grid, arena_printf(grid->arena, "%s (Run/Queue/Hold/Lim)",
				     text_or(jobtype, labels[measure])));
	list_each (holder, holders)
		grid_cell(grid,
			  counts_of(grid->arena, view_for(standing, *holder, jobtype), measure));
}

static void show_holders(const struct reply *reply, const struct holders *holders,
			 const struct terminal *terminal, struct buf *out)
{
	struct grid grid = { out->arena, GRID_DIVIDED };
	struct text_list types = { 0 };

	grid_column(&grid,
		    arena_printf(out->arena, "queue: %s", text_or(reply->summary.only_queue, "*")),
		    GRID_PHRASE, 26);
	list_each (holder, holders)
		grid_column(&grid,
			    arena_printf(out->arena, "%s(%s)",
					 (*holder)->kind == HOLDER_USER ? "user" : "group",
					 (*holder)->name),
			    0, 11);
	for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
		add_counts(&grid, &reply->standing, holders, "", measure);
	list_each (view, &reply->standing.holders)
		list_each (holder, holders)
			if (*view->jobtype && !text_listed(&types, view->jobtype) &&
			    view_for(&reply->standing, *holder, view->jobtype))
				list_add(out->arena, &types, view->jobtype);
	list_each (type, &types)
		add_counts(&grid, &reply->standing, holders, *type, MEASURE_CORES);
	grid_print(out, &grid, terminal);
}

static void show_standing(const struct reply *reply, const struct terminal *terminal,
			  struct buf *out)
{
	static const enum holder_kind order[] = { HOLDER_USER, HOLDER_PROJECT, HOLDER_GROUP };
	size_t abreast = is_narrow(terminal) ? 1 : 2;
	struct holders all = { 0 };

	for (size_t i = 0; i < COUNT_OF(order); i++)
		list_each (view, &reply->standing.holders)
			if (view->kind == order[i] && !*view->jobtype)
				list_add(out->arena, &all, view);
	buf_puts(out, "User/Group Stat:\n");
	for (size_t i = 0; i < all.n; i += abreast)
		show_holders(reply, &(struct holders){ all.at + i, MIN(abreast, all.n - i) },
			     terminal, out);
}

static const char *caption_of(struct arena *arena, const struct supply *supply, int64_t walltime)
{
	if (supply->length == LENGTH_ANY)
		return supply->must_be_named ? "special types" : "jobs of any length";
	return arena_printf(arena, "jobs %s %s",
			    supply->length == LENGTH_LONG ? "more than" : "within",
			    walltime == WEEK_S ? "a week" : format_duration(arena, walltime));
}

static const char *with_gpus(struct arena *arena, const struct supply *supply, int64_t cores,
			     int64_t gpus)
{
	return supply->has_gpus || gpus ?
		       arena_printf(arena, "%" PRId64 " (%" PRId64 ")", cores, gpus) :
		       format_integer(arena, cores);
}

/* Returns the first supply of the next queue. */
static size_t show_queue(const struct machine_summary *summary, size_t next,
			 const struct terminal *terminal, struct buf *out)
{
	static const char *const headings[][2] = {
		{ "free nodes", "nodes" },
		{ "free cores (gpus)", "cores" },
		{ "waiting jobs", "waiting" },
		{ "wanted cores (gpus)", "wanted" },
	};
	struct arena *arena = out->arena;
	struct grid grid = { arena, GRID_DIVIDED };
	const char *queue = summary->supplies.at[next].queue, *previous = "";

	grid_column(&grid, "type", GRID_CUT, 5);
	for (size_t i = 0; i < COUNT_OF(headings); i++)
		grid_column(&grid, headings[i][is_narrow(terminal)], GRID_PHRASE, 0);
	for (; next < summary->supplies.n && text_is(summary->supplies.at[next].queue, queue);
	     next++) {
		const struct supply *supply = &summary->supplies.at[next];
		const char *caption = caption_of(arena, supply, summary->long_walltime);

		if (!text_is(caption, previous))
			grid_caption(&grid, caption);
		previous = caption;
		grid_cell(&grid, text_or(supply->jobtype, "all"));
		grid_cell(&grid, format_integer(arena, supply->idle_nodes));
		grid_cell(&grid, with_gpus(arena, supply, supply->free_cores, supply->free_gpus));
		grid_cell(&grid, format_integer(arena, supply->waiting_jobs));
		grid_cell(&grid,
			  with_gpus(arena, supply, supply->wanted_cores, supply->wanted_gpus));
	}
	terminal_wrap(out, terminal, arena_printf(arena, "Queue Status (%s):", queue), 0);
	grid_print(out, &grid, terminal);
	return next;
}

void site_show_summary(const struct reply *reply, const struct terminal *terminal, struct buf *out)
{
	show_standing(reply, terminal, out);
	for (size_t next = 0; next < reply->summary.supplies.n;)
		next = show_queue(&reply->summary, next, terminal, out);
}

static void add_holder(struct json *json, const struct holder_view *view)
{
	static const char *const keys[MEASURE_COUNT] = { "jobs", "cores", "gpus" };

	json_open(json, NULL, '{');
	json_text(json, "kind", holder_kind_names[view->kind]);
	json_text(json, "name", view->name);
	json_text_or_null(json, "jobtype", view->jobtype);
	for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
		json_open(json, keys[measure], '{');
		json_int(json, "running", view->running[measure]);
		json_int(json, "queued", view->queued[measure]);
		json_int(json, "held", view->held[measure]);
		site_json_limit(json, "limit", view->limits.hard[measure]);
		json_close(json, '}');
	}
	site_json_limit(json, "submitted_limit", view->limits.submitted);
	json_close(json, '}');
}

void site_summary_json(const struct reply *reply, struct buf *out)
{
	static const char *const lengths[LENGTH_COUNT] = { "any", "short", "long" };
	struct json json = { .out = out };

	json_open(&json, NULL, '{');
	json_int(&json, "time", reply->now);
	json_int_or_null(&json, "long_walltime_s", reply->summary.long_walltime);
	json_open(&json, "holders", '[');
	list_each (view, &reply->standing.holders)
		add_holder(&json, view);
	json_close(&json, ']');
	json_open(&json, "types", '[');
	list_each (supply, &reply->summary.supplies) {
		json_open(&json, NULL, '{');
		json_text(&json, "queue", supply->queue);
		json_text_or_null(&json, "jobtype", supply->jobtype);
		json_text(&json, "length", lengths[supply->length]);
		json_int(&json, "free_nodes", supply->idle_nodes);
		json_int(&json, "free_cores", supply->free_cores);
		json_int(&json, "free_gpus", supply->free_gpus);
		json_int(&json, "waiting_jobs", supply->waiting_jobs);
		json_int(&json, "wanted_cores", supply->wanted_cores);
		json_int(&json, "wanted_gpus", supply->wanted_gpus);
		json_close(&json, '}');
	}
	json_close(&json, ']');
	json_close(&json, '}');
}

static struct grid_cell state_of(const struct node_use *node)
{
	static const char *const troubles[USABILITY_COUNT] = {
		[USABLE_UNKNOWN] = "unknown",
		[USABLE_DOWN] = "down",
		[USABLE_OFFLINE] = "offline",
		[USABLE_CLOSED] = "closed",
	};

	if (node->usability != USABLE_NOW)
		return (struct grid_cell){ troubles[node->usability], COLOUR_RED };
	if (!node->free.cores)
		return (struct grid_cell){ "full", COLOUR_NONE };
	return node->free.cores < node->capacity.cores ?
		       (struct grid_cell){ "partial", COLOUR_YELLOW } :
		       (struct grid_cell){ "free", COLOUR_GREEN };
}

static const char *part_of(struct arena *arena, int64_t free, int64_t total, int64_t unit)
{
	return total ? arena_printf(arena, "%" PRId64 "/%" PRId64, free / unit, total / unit) : "";
}

void site_show_nodes(const struct reply *reply, const struct terminal *terminal, struct buf *out)
{
	struct arena *arena = out->arena;
	struct grid grid = { arena, GRID_RULED };

	grid_column(&grid, "Node", 0, 9);
	grid_column(&grid, "Class", GRID_CUT, 7);
	grid_column(&grid, "State", 0, 7);
	grid_column(&grid, "Jobs", GRID_RIGHT, 0);
	grid_column(&grid, "FreeCPUs", GRID_RIGHT, 9);
	grid_column(&grid, "FreeGPUs", GRID_RIGHT, 9);
	grid_column(&grid, "FreeMB", GRID_RIGHT, 16);
	list_each (node, &reply->summary.nodes) {
		struct grid_cell state = state_of(node);

		grid_cell(&grid, node->name);
		grid_cell(&grid, node->class);
		grid_coloured(&grid, state.text, state.colour);
		grid_cell(&grid, format_integer(arena, node->jobs));
		grid_cell(&grid, part_of(arena, node->free.cores, node->capacity.cores, 1));
		grid_cell(&grid, part_of(arena, node->free.gpus, node->capacity.gpus, 1));
		grid_cell(&grid, part_of(arena, node->free.memory, node->capacity.memory, MIB));
	}
	grid_print(out, &grid, terminal);
}

static void add_amount(struct json *json, const char *key, struct amount amount)
{
	json_open(json, key, '{');
	json_int(json, "ncpus", amount.cores);
	json_int(json, "ngpus", amount.gpus);
	json_int(json, "mem_bytes", amount.memory);
	json_close(json, '}');
}

void site_nodes_json(const struct reply *reply, struct buf *out)
{
	struct json json = { .out = out };

	json_open(&json, NULL, '{');
	json_int(&json, "time", reply->now);
	json_open(&json, "nodes", '[');
	list_each (node, &reply->summary.nodes) {
		json_open(&json, NULL, '{');
		json_text(&json, "name", node->name);
		json_text_or_null(&json, "class", node->class);
		json_text(&json, "state", state_of(node).text);
		json_int(&json, "jobs", node->jobs);
		add_amount(&json, "total", node->capacity);
		add_amount(&json, "free", node->free);
		json_close(&json, '}');
	}
	json_close(&json, ']');
	json_close(&json, '}');
}
