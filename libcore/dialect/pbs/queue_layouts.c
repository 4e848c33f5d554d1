/* Queues and the server, as qstat -Q, -q and -B show them. */
#include "libcore/base/display.h"
#include "libcore/base/product.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/dialect/pbs/layouts.h"
#include "libcore/dialect/pbs/site_attributes.h"
#include "libcore/dialect/pbs/words.h"

struct tally {
	int total, queued, running, held, waiting, exiting, begun;
};

/* Of one queue, or of all. An array counts once. */
static struct tally count_jobs(const struct reply *reply, const char *queue)
{
	struct tally tally = { 0 };

	list_each (job, &reply->jobs) {
		char state = pbs_state(job, reply->now);

		if (job_is_task(job) || (queue && !text_is(queue, job->queue)))
			continue;
		tally.total++;
		tally.queued += state == 'Q';
		tally.running += state == 'R' || state == 'S';
		tally.held += state == 'H';
		tally.waiting += state == 'W';
		tally.exiting += state == 'E';
		tally.begun += state == 'B';
	}
	return tally;
}

static void add_tally_cells(struct buf *out, struct tally tally)
{
	buf_printf(out, " %5d %5d %5d %5d %5d %5d", tally.queued, tally.running + tally.begun,
		   tally.held, tally.waiting, 0, tally.exiting);
}

static void add_tally(struct attributes *list, struct tally tally)
{
	attribute_add_int(list, "total_jobs", tally.total);
	attribute_add(
		list, "state_count",
		arena_printf(
			list->arena,
			"Transit:0 Queued:%d Held:%d Waiting:%d Running:%d Exiting:%d Begun:%d ",
			tally.queued, tally.held, tally.waiting, tally.running, tally.exiting,
			tally.begun));
}

static void add_block(const struct attributes *list, const char *title, const char *name,
		      const struct pbs_style *style, struct json *json)
{
	if (style->json) {
		attributes_as_json(list, name, json);
		return;
	}
	buf_printf(json->out, "%s: %s\n", title, name);
	attributes_as_text(list, 4, !style->wide, json->out);
}

struct attributes pbs_queue_attributes(struct arena *arena, const struct reply *reply,
				       const struct queue *queue, enum dialect dialect)
{
	struct attributes list = { .arena = arena };

	attribute_add(&list, "queue_type", "Execution");
	add_tally(&list, count_jobs(reply, queue->name));
	pbs_add_queue_settings(&list, reply, queue, dialect);
	return list;
}

void pbs_show_queues(const struct reply *reply, const struct pbs_style *style, struct buf *out)
{
	struct json json =
		style->json ? pbs_json_begin(reply, "Queue", out) : (struct json){ .out = out };

	if (style->layout != LAYOUT_FULL && reply->queues.n)
		buf_puts(out, "Queue              Max   Tot Ena Str   Que   Run   Hld   Wat   Trn  "
			      " Ext Type\n"
			      "---------------- ----- ----- --- --- ----- ----- ----- ----- ----- "
			      "----- ----\n");
	list_each (queue, &reply->queues) {
		if (style->layout == LAYOUT_FULL) {
			struct attributes list =
				pbs_queue_attributes(out->arena, reply, queue, DIALECT_PBS);

			add_block(&list, "Queue", queue->name, style, &json);
			continue;
		}
		struct tally tally = count_jobs(reply, queue->name);
		display_cell(out, queue->name, 16, CELL_WHOLE);
		int64_t most = pbs_queue_limits(reply, queue).hard[MEASURE_JOBS];
		buf_printf(out, " %5" PRId64 " %5d %3s %3s", most == NO_LIMIT ? 0 : most,
			   tally.total, queue->enabled ? "yes" : "no",
			   queue->started ? "yes" : "no");
		add_tally_cells(out, tally);
		buf_puts(out, " Exe*\n");
	}
	if (style->json)
		pbs_json_end(&json);
}

void pbs_show_queue_limits(const struct reply *reply, struct buf *out)
{
	int all_running = 0, all_waiting = 0;

	if (!reply->queues.n)
		return;
	buf_printf(out, "\nserver: %s\n\n", reply->server);
	buf_puts(out, "Queue            Memory CPU Time Walltime Node   Run   Que   Lm  State\n"
		      "---------------- ------ -------- -------- ---- ----- ----- ----  -----\n");
	list_each (queue, &reply->queues) {
		struct tally tally = count_jobs(reply, queue->name);
		int waiting = tally.queued + tally.held + tally.waiting;
		int64_t most = pbs_queue_limits(reply, queue).hard[MEASURE_JOBS];

		display_cell(out, queue->name, 16, CELL_WHOLE);
		buf_printf(out, " %6s    --    %8s  --  %5d %5d %4s   %c %c\n",
			   queue->most.memory ? format_size(out->arena, queue->most.memory) :
						"--  ",
			   queue->max_walltime ? format_duration(out->arena, queue->max_walltime) :
						 "--   ",
			   tally.total - waiting, waiting,
			   most == NO_LIMIT ? "--" : format_integer(out->arena, most),
			   queue->enabled ? 'E' : 'D', queue->started ? 'R' : 'S');
		all_running += tally.total - waiting;
		all_waiting += waiting;
	}
	buf_printf(out, "%47s----- -----\n%47s%5d %5d\n", "", "", all_running, all_waiting);
}

struct attributes pbs_server_attributes(struct arena *arena, const struct reply *reply,
					enum dialect dialect)
{
	struct attributes list = { .arena = arena };

	attribute_add(&list, "server_state", "Active");
	attribute_add(&list, "scheduling", *reply->scheduler_trouble ? "False" : "True");
	add_tally(&list, count_jobs(reply, NULL));
	attribute_add_text(&list, "comment", reply->scheduler_trouble);
	pbs_add_server_settings(&list, reply, dialect);
	attribute_add(&list, "pbs_version", PBS_VERSION);
	attribute_add_text(&list, "tickq_version", product_version);
	attribute_add(&list, "spool", reply->spool_folder);
	attribute_add(&list, "last_pass",
		      reply->last_pass ? format_time(arena, PBS_DATE_LAYOUT, reply->last_pass) :
					 "never");
	return list;
}

void pbs_show_server(const struct reply *reply, const struct pbs_style *style, struct buf *out)
{
	struct json json =
		style->json ? pbs_json_begin(reply, "Server", out) : (struct json){ .out = out };
	struct tally tally = count_jobs(reply, NULL);

	if (style->layout != LAYOUT_FULL) {
		buf_puts(out,
			 "Server             Max   Tot   Que   Run   Hld   Wat   Trn   Ext Status\n"
			 "---------------- ----- ----- ----- ----- ----- ----- ----- ----- "
			 "-----------\n");
		buf_printf(out, "%-16s %5d %5d", reply->server, 0, tally.total);
		add_tally_cells(out, tally);
		buf_puts(out, " Active\n");
		return;
	}
	struct attributes list = pbs_server_attributes(out->arena, reply, DIALECT_PBS);
	add_block(&list, "Server", reply->server, style, &json);
	if (style->json)
		pbs_json_end(&json);
}
