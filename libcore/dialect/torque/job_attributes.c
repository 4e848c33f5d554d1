/* A job's attributes are those that PBS gives it, with what TORQUE says in another way replaced. */
#include "libcore/base/clock.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/dialect/pbs/words.h"
#include "libcore/dialect/torque/layouts.h"
#include "libcore/dialect/torque/words.h"

#define SUBSTATE_RUNNING "42"
#define SUBSTATE_COMPLETE "59"

static void change_dates(struct attributes *list, const struct job *job, bool for_xml)
{
	const struct {
		const char *pbs_name, *name;
		int64_t date;
	} dates[] = {
		{ "ctime", "ctime", job->submitted },
		{ "qtime", "qtime", job->submitted },
		{ "mtime", "mtime", job->modified },
		{ "etime", "etime", job->eligible },
		{ "Execution_Time", "Execution_Time", job->not_before },
		{ "stime", "start_time", job->started },
		{ "obittime", "comp_time", job->ended },
	};

	for (size_t i = 0; i < COUNT_OF(dates); i++)
		attribute_change(list, dates[i].pbs_name, dates[i].name,
				 for_xml ? format_integer(list->arena, dates[i].date) : NULL);
}

static void change_resources(struct attributes *list, const struct resources *resources)
{
	const struct chunk *first = resources->chunks.at;

	if (resources->arrangement == ARRANGE_FREE && resources->chunks.n == 1 &&
	    first->count > 1 && first->each.cores == 1 && !first->each.gpus)
		attribute_change(list, "Resource_List.select", "Resource_List.procs",
				 format_integer(list->arena, first->count));
	else
		attribute_change(list, "Resource_List.select", "Resource_List.nodes",
				 torque_nodes(list->arena, resources));
}

static const char *exec_gpus(struct arena *arena, const struct job *job)
{
	struct buf text = { .arena = arena };

	list_each (slot, &job->slots)
		list_each (gpu, &slot->gpus)
			buf_join(&text, "+",
				 arena_printf(arena, "%s-gpu/%" PRId64, slot->node, *gpu));
	return buf_text(&text);
}

static void add_own(struct attributes *list, const struct job_view *view, int64_t now)
{
	const struct job_detail *detail = view->detail;
	const struct job *job = view->job;
	struct arena *arena = list->arena;

	attribute_add_text(list, "euser", job->owner);
	attribute_add_text(list, "egroup", job->group);
	attribute_add(list, "queue_type", "E");
	if (job->slots.n && job->state == JOB_RUNNING && job->resources.walltime)
		attribute_add_int(list, "Walltime.Remaining",
				  job->resources.walltime - MAX(now - job->started, 0));
	if (job->slots.n && job->state == JOB_FINISHED)
		attribute_add(list, "total_runtime",
			      arena_printf(arena, "%.6f", (double)job->used.wall_ms / SECOND_MS));
	if (job->resources.exclusive)
		attribute_add(list, "node_exclusive", "True");
	attribute_add_text(list, "submit_host", detail->submit_host);
	attribute_add_text(list, "init_work_dir", detail->submit_folder);
	attribute_add_text(list, "job_arguments", text_join(arena, &detail->script_arguments, " "));
}

struct attributes torque_job_attributes(struct arena *arena, const struct job_view *view,
					const struct reply *reply, bool for_xml)
{
	static const char *const absent[] = {
		"resources_used.cpupercent",
		"resources_used.ncpus",
		"Resource_List.mpiprocs",
		"Resource_List.ngpus",
		"Resource_List.place",
		"jobdir",
		"array",
		"array_id",
		"array_state_count",
		"array_indices_remaining",
		"comment",
	};
	const struct job *job = view->job;
	struct attributes attributes = pbs_job_attributes(arena, view, reply), *list = &attributes;
	char state = torque_state(job, reply->now);

	for (size_t i = 0; i < COUNT_OF(absent); i++)
		attribute_change(list, absent[i], NULL, "");
	if (!*job->project)
		attribute_change(list, "project", NULL, "");
	attribute_change(list, "Job_Name", NULL, torque_job_name(arena, job));
	attribute_change(list, "job_state", NULL, arena_printf(arena, "%c", state));
	if (state == 'C' || state == 'R')
		attribute_change(list, "substate", NULL,
				 state == 'C' ? SUBSTATE_COMPLETE : SUBSTATE_RUNNING);
	attribute_change(list, "exec_host", NULL, torque_exec_host(arena, job));
	attribute_change(list, "exec_vnode", "exec_gpus", exec_gpus(arena, job));
	attribute_change(list, "Exit_status", "exit_status",
			 format_integer(arena, torque_exit_status(job)));
	attribute_change(list, "run_count", "start_count", NULL);
	attribute_change(list, "Submit_arguments", "submit_args", NULL);
	attribute_change(list, "array_index", "job_array_id", NULL);
	attribute_change(list, "array_indices_submitted", "job_array_request",
			 arena_printf(arena, job->array.limit ? "%s%%%" PRId64 : "%s",
				      indices_format(arena, &job->array.all), job->array.limit));
	attribute_change(list, "max_run_subjobs", NULL, "");
	change_dates(list, job, for_xml);
	change_resources(list, &job->resources);
	add_own(list, view, reply->now);
	/* Last, as Toil stops at a folded line that starts with "failed". */
	attribute_add_text(list, "comment", pbs_comment(arena, view, reply));
	return attributes;
}
