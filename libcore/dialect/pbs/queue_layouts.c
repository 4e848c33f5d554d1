#include "libcore/base/display.h"
#include "libcore/base/product.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/dialect/pbs/layouts.h"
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

static struct attributes queue_attributes(struct arena *arena, const struct reply *reply,
					  const struct queue *queue)
{
	struct attributes list = { .arena = arena };

	attribute_add(&list, "queue_type", "Execution");
	add_tally(&list, count_jobs(reply, queue->name));
	if (queue->priority)
		attribute_add_int(&list, "Priority", queue->priority);
	attribute_add_text(&list, "acl_users", text_join(arena, &queue->users, ","));
	if (queue->most.memory)
		attribute_add(&list, "resources_max.mem", format_size(arena, queue->most.memory));
	if (queue->most.cores)
		attribute_add_int(&list, "resources_max.ncpus", queue->most.cores);
	if (queue->most.gpus)
		attribute_add_int(&list, "resources_max.ngpus", queue->most.gpus);
	if (queue->max_walltime)
		attribute_add(&list, "resources_max.walltime",
			      format_duration(arena, queue->max_walltime));
	if (queue->default_memory)
		attribute_add(&list, "default_chunk.mem",
			      format_size(arena, queue->default_memory));
	if (queue->default_walltime)
		attribute_add(&list, "resources_default.walltime",
			      format_duration(arena, queue->default_walltime));
	attribute_add_text(&list, "nodes", text_join(arena, &queue->nodes, ","));
	attribute_add(&list, "enabled", queue->enabled ? "True" : "False");
	attribute_add(&list, "started", queue->started ? "True" : "False");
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
			struct attributes list = queue_attributes(out->arena, reply, queue);

			add_block(&list, "Queue", queue->name, style, &json);
			continue;
		}
		struct tally tally = count_jobs(reply, queue->name);
		display_cell(out, queue->name, 16, CELL_WHOLE);
		buf_printf(out, " %5d %5d %3s %3s", 0, tally.total, queue->enabled ? "yes" : "no",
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

		display_cell(out, queue->name, 16, CELL_WHOLE);
		buf_printf(out, "   --      --    %8s  --  %5d %5d   --   %c %c\n",
			   queue->max_walltime ? format_duration(out->arena, queue->max_walltime) :
						 "--   ",
			   tally.total - waiting, waiting, queue->enabled ? 'E' : 'D',
			   queue->started ? 'R' : 'S');
		all_running += tally.total - waiting;
		all_waiting += waiting;
	}
	buf_printf(out, "%47s----- -----\n%47s%5d %5d\n", "", "", all_running, all_waiting);
}

void pbs_show_server(const struct reply *reply, const struct pbs_style *style, struct buf *out)
{
	struct json json =
		style->json ? pbs_json_begin(reply, "Server", out) : (struct json){ .out = out };
	struct attributes list = { .arena = out->arena };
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
	attribute_add(&list, "server_state", "Active");
	attribute_add(&list, "scheduling", *reply->scheduler_trouble ? "False" : "True");
	add_tally(&list, tally);
	attribute_add_text(&list, "comment", reply->scheduler_trouble);
	attribute_add_text(&list, "default_queue", reply->queues.n ? reply->queues.at->name : "");
	attribute_add(&list, "job_history_enable", "True");
	attribute_add(&list, "pbs_version", PBS_VERSION);
	attribute_add_text(&list, "tickq_version", product_version);
	attribute_add(&list, "spool", reply->spool_folder);
	attribute_add(&list, "last_pass",
		      reply->last_pass ?
			      format_time(out->arena, PBS_DATE_LAYOUT, reply->last_pass) :
			      "never");
	add_block(&list, "Server", reply->server, style, &json);
	if (style->json)
		pbs_json_end(&json);
}
