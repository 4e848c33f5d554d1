/* What qsub --dry-run prints, as text and as JSON. */
#include "libcore/base/display.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/dialect/pbs/launch.h"
#include "libcore/dialect/pbs/layouts.h"
#include "libcore/dialect/pbs/words.h"
#include "libcore/dialect/quote.h"
#include "libcore/model/explain.h"

const char *pbs_start_sentence(struct arena *arena, const struct reply *reply)
{
	const struct job *job = reply->jobs.at;
	struct text_list nodes = slots_nodes(arena, &reply->would_start);

	if (nodes.n)
		return arena_printf(arena, "now, on %s", text_join(arena, &nodes, ", "));
	if (job->ending.cause != END_NONE)
		return arena_printf(arena, "never: %s", job->ending.text);
	return arena_printf(arena, "later: %s",
			    explain_wait(arena, job, reply->server, reply->now));
}

static const char *path_of(struct arena *arena, const struct job_view *view, enum stream_kind kind)
{
	enum join join = view->detail->join;

	if (join != JOIN_NONE)
		kind = join == JOIN_TO_OUTPUT ? STREAM_OUTPUT : STREAM_ERROR;
	return pbs_stream_path(arena, view, kind);
}

static int64_t task_count(const struct job *job)
{
	return job_is_array(job) ? indices_count(&job->array.all) : 1;
}

void pbs_dry_run_members(const struct reply *reply, struct json *json)
{
	const struct job_view *view =
		&(struct job_view){ reply->jobs.at, reply->details.at, reply->server };
	const struct job *job = view->job;
	struct amount total = resources_total(&job->resources);
	struct arena *arena = json->out->arena;

	json_text(json, "dialect", dialect_names[view->detail->dialect]);
	json_text(json, "name", job->name);
	json_text(json, "queue", job->queue);
	json_text(json, "project", text_or(job->project, PBS_DEFAULT_PROJECT));
	json_int(json, "ncpus", total.cores);
	json_int(json, "ngpus", total.gpus);
	json_int_or_null(json, "mem_bytes", total.memory);
	json_int_or_null(json, "walltime_s", job->resources.walltime);
	json_int(json, "tasks", task_count(job));
	json_int_or_null(json, "max_running_tasks", job->array.limit);
	cost_json(json, reply);
	json_text(json, "select", pbs_select(arena, &job->resources));
	json_text(json, "place", pbs_place(arena, &job->resources));
	json_text(json, "output", path_of(arena, view, STREAM_OUTPUT));
	json_text(json, "error", path_of(arena, view, STREAM_ERROR));
	json_literal(json, "starts_now", reply->would_start.n ? "true" : "false");
	json_text(json, "start", pbs_start_sentence(arena, reply));
	json_texts(json, "notices", &view->detail->notices);
}

void pbs_dry_run_json(const struct reply *reply, struct json *json)
{
	json_open(json, NULL, '{');
	pbs_dry_run_members(reply, json);
	json_close(json, '}');
}

static void add_line(struct buf *out, const char *label, const char *value)
{
	buf_printf(out, "%-10s", label);
	display_escaped(out, value);
	buf_char(out, '\n');
}

void pbs_show_dry_run(const struct reply *reply, bool json, struct buf *out)
{
	const struct job_view view = { reply->jobs.at, reply->details.at, reply->server };
	const struct job *job = view.job;
	const struct resources *resources = &job->resources;
	struct amount total = resources_total(resources);
	struct arena *arena = out->arena;

	if (json) {
		pbs_dry_run_json(reply, &(struct json){ .out = out });
		return;
	}
	buf_printf(out, "Nothing was submitted. Read as a %s job:\n",
		   view.detail->dialect == DIALECT_GE	  ? "Grid Engine" :
		   view.detail->dialect == DIALECT_TORQUE ? "TORQUE" :
							    "PBS");
	add_line(out, "Name", job->name);
	add_line(out, "Queue", job->queue);
	if (*job->project)
		add_line(out, "Project", job->project);
	if (job_is_array(job))
		add_line(out, "Array",
			 arena_printf(
				 arena, "%" PRId64 " task%s (%s)%s", task_count(job),
				 plural(task_count(job)), indices_format(arena, &job->array.all),
				 job->array.limit ? arena_printf(arena, ", %" PRId64 " at a time",
								 job->array.limit) :
						    ""));
	add_line(out, "Needs",
		 arena_printf(arena, "%s%s", explain_amount(arena, total),
			      total.memory ? "" : "; no memory limit"));
	add_line(out, "Chunks",
		 arena_printf(arena, "select=%s, place=%s", pbs_select(arena, resources),
			      pbs_place(arena, resources)));
	add_line(out, "Walltime",
		 resources->walltime ? format_duration(arena, resources->walltime) : "no limit");
	add_line(out, "Output", path_of(arena, &view, STREAM_OUTPUT));
	add_line(out, "Error", path_of(arena, &view, STREAM_ERROR));
	if (*job->bill.jobtype)
		add_line(out, "Type", job->bill.jobtype);
	add_line(out, "Cost", cost_sentence(arena, reply));
	add_line(out, "Start", pbs_start_sentence(arena, reply));
	list_each (notice, &view.detail->notices)
		add_line(out, "Notice", *notice);
}
