#include "libcore/dialect/site/joblog.h"

#include "libcore/base/json.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/dialect/pbs/words.h"
#include "libcore/model/explain.h"

#include <math.h>
#include <strings.h>

#define FLUSH_SIZE ((size_t)(64 * KIB))

enum item {
	ITEM_ID,
	ITEM_NAME,
	ITEM_QUEUE,
	ITEM_USER,
	ITEM_GROUP,
	ITEM_NODE,
	ITEM_TYPE,
	ITEM_SUBMIT,
	ITEM_START,
	ITEM_FINISH,
	ITEM_ELAPSED,
	ITEM_CPU_TIME,
	ITEM_MEMORY,
	ITEM_CORES,
	ITEM_GPUS,
	ITEM_EFFICIENCY,
	ITEM_EXIT,
	ITEM_REASON,
	ITEM_COMMAND,
	ITEM_POINT,
	ITEM_REFUND,
	ITEM_TOTAL,
	ITEM_COUNT
};

static const struct {
	const char *name, *heading;
	int style;
} columns[ITEM_COUNT] = {
	[ITEM_ID] = { "jobid", "Job ID", GRID_RIGHT },
	[ITEM_NAME] = { "name", "name", GRID_CUT },
	[ITEM_QUEUE] = { "queue", "queue", 0 },
	[ITEM_USER] = { "user", "user", 0 },
	[ITEM_GROUP] = { "group", "group", 0 },
	[ITEM_NODE] = { "node", "node", GRID_CUT },
	[ITEM_TYPE] = { "type", "type", 0 },
	[ITEM_SUBMIT] = { "submit", "submit", GRID_PHRASE },
	[ITEM_START] = { "start", "start", GRID_PHRASE },
	[ITEM_FINISH] = { "finish", "finish", GRID_PHRASE },
	[ITEM_ELAPSED] = { "elaps", "elaps", GRID_RIGHT },
	[ITEM_CPU_TIME] = { "cputime", "cputime", GRID_RIGHT },
	[ITEM_MEMORY] = { "used_memory", "used_memory", GRID_RIGHT },
	[ITEM_CORES] = { "ncpu", "ncpu", GRID_RIGHT },
	[ITEM_GPUS] = { "ngpu", "ngpu", GRID_RIGHT },
	[ITEM_EFFICIENCY] = { "peff", "peff", GRID_RIGHT },
	[ITEM_EXIT] = { "exit_status", "exit", GRID_RIGHT },
	[ITEM_REASON] = { "reason", "reason", GRID_PHRASE | GRID_CUT },
	[ITEM_COMMAND] = { "command", "command", GRID_PHRASE | GRID_CUT },
	[ITEM_POINT] = { "point", "point", GRID_RIGHT },
	[ITEM_REFUND] = { "refund", "refund", GRID_RIGHT },
	[ITEM_TOTAL] = { "total", "total", GRID_RIGHT },
};

static bool find_item(struct arena *arena, const char *name, int64_t *item, struct error *err)
{
	struct buf names = { .arena = arena };

	for (*item = 0; *item < ITEM_COUNT; ++*item) {
		if (strcasecmp(name, columns[*item].name) == 0 ||
		    strcasecmp(name, columns[*item].heading) == 0)
			return true;
		buf_join(&names, ", ", columns[*item].name);
	}
	return fail(err, ERROR_USAGE, "there is no item \"%.80s\"; the items are %s", name,
		    buf_text(&names));
}

bool joblog_parse_items(struct arena *arena, const char *list, struct int_list *items,
			struct error *err)
{
	static const char separators[] = "," BLANKS;
	int64_t item;

	list += strspn(list, separators);
	do {
		size_t length = strcspn(list, separators);

		if (items->n == JOBLOG_ITEM_LIMIT)
			return fail(err, ERROR_USAGE, "name at most %d items", JOBLOG_ITEM_LIMIT);
		if (!find_item(arena, arena_text(arena, list, length), &item, err))
			return false;
		list_add(arena, items, item);
		list += length + strspn(list + length, separators);
	} while (*list);
	return true;
}

bool joblog_needs_details(const struct int_list *items)
{
	list_each (item, items)
		if (*item == ITEM_COMMAND)
			return true;
	return false;
}

static int64_t points_paid(const struct past_job *job)
{
	return MAX(job->charged - job->refunded, 0);
}

static int64_t exit_status(const struct past_job *job)
{
	return pbs_exit_status(&(struct job){ .ending = job->ending });
}

static const char *date_cell(struct arena *arena, int64_t date)
{
	return date ? format_time(arena, DATE_LAYOUT, date) : "";
}

/* Exact and with no commas, so that a column lines up and adds up. */
static const char *points_cell(struct arena *arena, int64_t amount)
{
	return arena_printf(arena, "%" PRId64 ".%03" PRId64, amount / POINT, amount % POINT);
}

static const char *use_cell(struct arena *arena, const struct past_job *job, enum item item)
{
	double busy = cpu_efficiency(job->used, job->amount.cores);

	if (!job->started)
		return "";
	if (item == ITEM_MEMORY)
		return format_size_roughly(arena, job->used.peak_memory);
	if (item == ITEM_EFFICIENCY)
		return isfinite(busy) ? arena_printf(arena, "%.1f", 100 * busy) : "";
	return format_duration(
		arena, (item == ITEM_ELAPSED ? job->used.wall_ms : job->used.cpu_ms) / 1000);
}

static const char *cell(struct arena *arena, const struct past_job *job, enum item item,
			int64_t total)
{
	switch (item) {
	case ITEM_ID:
		return job_id_format(arena, job->id, job->is_array, "");
	case ITEM_NAME:
		return job->name;
	case ITEM_QUEUE:
		return job->queue;
	case ITEM_USER:
		return job->owner;
	case ITEM_GROUP:
		return text_or(job->project, job->group);
	case ITEM_NODE:
		return job->nodes;
	case ITEM_TYPE:
		return job->jobtype;
	case ITEM_SUBMIT:
		return date_cell(arena, job->submitted);
	case ITEM_START:
		return date_cell(arena, job->started);
	case ITEM_FINISH:
		return date_cell(arena, job->ended);
	case ITEM_ELAPSED:
	case ITEM_CPU_TIME:
	case ITEM_MEMORY:
	case ITEM_EFFICIENCY:
		return use_cell(arena, job, item);
	case ITEM_CORES:
		return format_integer(arena, job->amount.cores);
	case ITEM_GPUS:
		return format_integer(arena, job->amount.gpus);
	case ITEM_EXIT:
		return format_integer(arena, exit_status(job));
	case ITEM_REASON:
		return job->reason;
	case ITEM_COMMAND:
		return job->command;
	case ITEM_POINT:
		return points_cell(arena, points_paid(job));
	case ITEM_REFUND:
		return points_cell(arena, job->refunded);
	case ITEM_TOTAL:
	case ITEM_COUNT:
		break;
	}
	return points_cell(arena, total);
}

/* Scripts split a row at its bars, so no cell may have one. */
static const char *without_bars(struct arena *arena, const char *text)
{
	if (!strchr(text, '|'))
		return text;
	struct text_list pieces = text_split(arena, text, '|');
	return text_join(arena, &pieces, "\\x7c");
}

static struct int_list usual_items(struct arena *arena, const struct request *request,
				   const struct history *history)
{
	static const enum item usual[] = { ITEM_ID,	ITEM_USER,    ITEM_NAME, ITEM_CORES,
					   ITEM_FINISH, ITEM_ELAPSED, ITEM_EXIT, ITEM_POINT };
	struct int_list items = { 0 };

	for (size_t i = 0; i < COUNT_OF(usual); i++)
		if ((usual[i] != ITEM_USER || !request->own) &&
		    (usual[i] != ITEM_POINT || history->is_charging))
			list_add(arena, &items, usual[i]);
	return items;
}

static const char *summary(struct arena *arena, const struct request *request,
			   const struct history *history, int64_t total)
{
	struct buf text = { .arena = arena };

	buf_printf(&text, "%zu job%s ended", history->jobs.n, plural((int64_t)history->jobs.n));
	if (request->since)
		buf_printf(&text, " since %s", date_cell(arena, request->since));
	if (request->until)
		buf_printf(&text, " up to %s", date_cell(arena, request->until - 1));
	if (history->is_charging && history->jobs.n)
		buf_printf(&text, ", and cost %s", points_phrase(arena, total));
	buf_char(&text, '.');
	return buf_text(&text);
}

void joblog_show(struct buf *out, const struct request *request, const struct reply *reply,
		 const struct int_list *items, const struct terminal *terminal)
{
	struct grid grid = { .arena = out->arena, .form = GRID_BOXED };
	struct int_list shown =
		items->n ? *items : usual_items(out->arena, request, &reply->history);
	struct arena scratch = { 0 };
	int64_t total = 0;

	list_each (item, &shown)
		grid_column(&grid, columns[*item].heading, columns[*item].style, 0);
	if (!list_reserve(grid.arena, &grid.cells, shown.n * reply->history.jobs.n))
		return;
	list_each (job, &reply->history.jobs) {
		total = add_capped(total, points_paid(job));
		list_each (item, &shown)
			grid_coloured(&grid,
				      without_bars(&scratch,
						   cell(&scratch, job, (enum item) * item, total)),
				      *item == ITEM_EXIT && exit_status(job) ? COLOUR_RED :
									       COLOUR_NONE);
		out->arena->exhausted |= scratch.exhausted;
		arena_reuse(&scratch);
	}
	arena_free(&scratch);
	grid_print(out, &grid, terminal);
	if (items->n)
		return;
	list_each (job, &reply->history.jobs)
		if (job->has_note && !ending_is_success(&job->ending))
			terminal_wrap(out, terminal,
				      arena_printf(out->arena, "Job %s: %s.",
						   cell(out->arena, job, ITEM_ID, 0), job->reason),
				      2);
	terminal_wrap(out, terminal, summary(out->arena, request, &reply->history, total), 0);
}

static void job_json(struct arena *arena, struct json *json, const struct past_job *job,
		     const char *server)
{
	struct text_list nodes =
		*job->nodes ? text_split(arena, job->nodes, ',') : (struct text_list){ 0 };

	json_open(json, NULL, '{');
	json_text(json, "id", job_id_format(arena, job->id, job->is_array, server));
	json_text(json, "name", job->name);
	json_text(json, "user", job->owner);
	json_text_or_null(json, "group", text_or(job->project, job->group));
	json_text_or_null(json, "project", job->project);
	json_text(json, "queue", job->queue);
	json_text_or_null(json, "jobtype", job->jobtype);
	json_texts(json, "nodes", &nodes);
	json_text_or_null(json, "command", job->command);
	json_int_or_null(json, "submitted", job->submitted);
	json_int_or_null(json, "started", job->started);
	json_int_or_null(json, "ended", job->ended);
	json_int(json, "ncpus", job->amount.cores);
	json_int(json, "ngpus", job->amount.gpus);
	json_int_or_null(json, "mem_bytes", job->amount.memory);
	json_int(json, "used_mem_bytes", job->used.peak_memory);
	json_real(json, "elapsed_s", (double)job->used.wall_ms / 1000, 3);
	json_real(json, "cpu_s", (double)job->used.cpu_ms / 1000, 3);
	json_real(json, "cpu_efficiency", cpu_efficiency(job->used, job->amount.cores), 3);
	json_int(json, "reruns", job->reruns);
	json_int(json, "exit_status", exit_status(job));
	json_text(json, "reason", job->reason);
	json_literal(json, "points", points_literal(arena, points_paid(job)));
	json_literal(json, "refunded", points_literal(arena, job->refunded));
	json_close(json, '}');
}

bool joblog_show_json(struct sink *sink, const struct request *request, const struct reply *reply,
		      struct error *err)
{
	struct json json = { .out = &sink->text };
	struct arena scratch = { 0 };
	int64_t total = 0;
	bool ok = true;

	json_open(&json, NULL, '{');
	json_int_or_null(&json, "since", request->since);
	json_int_or_null(&json, "until", request->until);
	json_open(&json, "jobs", '[');
	for (size_t i = 0; ok && i < reply->history.jobs.n; i++) {
		const struct past_job *job = &reply->history.jobs.at[i];

		total = add_capped(total, points_paid(job));
		job_json(&scratch, &json, job, reply->server);
		ok = arena_check(&scratch, err) &&
		     (sink->text.size < FLUSH_SIZE || sink_flush(sink, err));
		arena_reuse(&scratch);
	}
	arena_free(&scratch);
	json_close(&json, ']');
	json_literal(&json, "points", points_literal(sink->text.arena, total));
	json_close(&json, '}');
	return ok;
}
