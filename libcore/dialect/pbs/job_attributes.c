/* A job under PBS's attribute names, as qstat -f lists them. */
#include "libcore/base/clock.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/dialect/pbs/launch.h"
#include "libcore/dialect/pbs/layouts.h"
#include "libcore/dialect/pbs/staging.h"
#include "libcore/dialect/pbs/words.h"

static void add_date(struct attributes *list, const char *name, int64_t date)
{
	if (date)
		attribute_add(list, name, format_time(list->arena, PBS_DATE_LAYOUT, date));
}

static void add_usage(struct attributes *list, const struct job *job)
{
	const struct consumption *used = &job->used;

	if (!job->slots.n)
		return;
	attribute_add_int(list, "resources_used.cpupercent",
			  used->wall_ms ? used->cpu_ms * 100 / used->wall_ms : 0);
	attribute_add(list, "resources_used.cput",
		      format_duration(list->arena, used->cpu_ms / SECOND_MS));
	attribute_add(list, "resources_used.mem", format_kilobytes(list->arena, used->peak_memory));
	attribute_add_int(list, "resources_used.ncpus", resources_total(&job->resources).cores);
	attribute_add(list, "resources_used.walltime",
		      format_duration(list->arena, used->wall_ms / SECOND_MS));
}

static void add_resources(struct attributes *list, const struct job *job)
{
	const struct resources *resources = &job->resources;
	struct amount total = resources_total(resources);

	list_each (item, &resources->counted)
		attribute_add_int(list, arena_printf(list->arena, "Resource_List.%s", item->name),
				  item->count);
	if (resources->cpu_time)
		attribute_add(list, "Resource_List.cput",
			      format_duration(list->arena, resources->cpu_time));
	attribute_add_text(list, "Resource_List.jobtype", job->bill.jobtype);
	if (total.memory)
		attribute_add(list, "Resource_List.mem", format_size(list->arena, total.memory));
	if (resources_rank_count(resources))
		attribute_add_int(list, "Resource_List.mpiprocs", resources_rank_count(resources));
	attribute_add_int(list, "Resource_List.ncpus", total.cores);
	if (total.gpus)
		attribute_add_int(list, "Resource_List.ngpus", total.gpus);
	attribute_add_int(list, "Resource_List.nodect", pbs_node_count(list->arena, job));
	attribute_add(list, "Resource_List.place", pbs_place(list->arena, resources));
	attribute_add(list, "Resource_List.select", pbs_select(list->arena, resources));
	if (resources->walltime)
		attribute_add(list, "Resource_List.walltime",
			      format_duration(list->arena, resources->walltime));
}

static void add_dependencies(struct attributes *list, const struct job_view *view)
{
	const struct dependency_list *dependencies = &view->job->dependencies;
	struct buf text = { .arena = list->arena };

	list_each (dependency, dependencies) {
		const char *written = dependency_format(list->arena, dependency, view->server);

		if (dependency > dependencies->at && dependency[-1].kind == dependency->kind &&
		    !dependency[-1].count && !dependency->count)
			buf_puts(&text, text_or(strchr(written, ':'), ""));
		else
			buf_join(&text, ",", written);
	}
	attribute_add(list, "depend", buf_text(&text));
}

static void add_path(struct attributes *list, const char *name, const struct job_view *view,
		     enum stream_kind kind)
{
	attribute_add(list, name,
		      arena_printf(list->arena, "%s:%s", view->detail->submit_host,
				   pbs_stream_path(list->arena, view, kind)));
}

static void add_variables(struct attributes *list, const struct job_view *view)
{
	struct attribute variables = { .name = "Variable_List", .kind = ATTRIBUTE_VARIABLES };

	list_each (variable, &view->detail->variables)
		list_add(list->arena, &variables.items, *variable);
	variable_set(list->arena, &variables.items, "PBS_O_QUEUE", view->job->queue);
	list_add(list->arena, &list->list, variables);
}

static void add_array(struct attributes *list, const struct job_view *view)
{
	const struct job *job = view->job;
	const struct array *array = &job->array;
	int64_t untouched = indices_count(&array->untouched),
		stopping = job->state == JOB_STOPPING ? array->placed : 0;

	if (job_is_task(job)) {
		attribute_add(list, "array_id",
			      job_id_format(list->arena,
					    (struct job_id){ job->id.number, NO_INDEX }, true,
					    view->server));
		attribute_add_int(list, "array_index", job->id.index);
	}
	if (!job_is_array(job))
		return;
	attribute_add(list, "array", "True");
	attribute_add(list, "array_state_count",
		      arena_printf(list->arena,
				   "Queued:%" PRId64 " Running:%" PRId64 " Exiting:%" PRId64
				   " Expired:%" PRId64,
				   untouched + array->live - array->placed,
				   array->placed - stopping, stopping,
				   indices_count(&array->all) - untouched - array->live));
	attribute_add_text(list, "array_indices_submitted",
			   indices_format(list->arena, &array->all));
	attribute_add_text(list, "array_indices_remaining",
			   text_or(indices_format(list->arena, &array->untouched), "-"));
	if (array->limit)
		attribute_add_int(list, "max_run_subjobs", array->limit);
}

static void add_settings(struct attributes *list, const struct job_view *view)
{
	static const char *const joins[JOIN_COUNT] = {
		[JOIN_NONE] = "n", [JOIN_TO_OUTPUT] = "oe", [JOIN_TO_ERROR] = "eo"
	};
	const struct job_detail *detail = view->detail;
	const struct job *job = view->job;

	attribute_add_text(list, "Account_Name", detail->account);
	attribute_add(list, "Checkpoint", "u");
	add_date(list, "ctime", job->submitted);
	add_dependencies(list, view);
	add_path(list, "Error_Path", view, STREAM_ERROR);
	attribute_add(list, "exec_host", pbs_exec_host(list->arena, job));
	attribute_add(list, "exec_vnode", pbs_exec_vnode(list->arena, job));
	add_date(list, "Execution_Time", job->not_before);
	if (view->job->interactive)
		attribute_add(list, "interactive", "True");
	attribute_add_text(list, "group_list", detail->group);
	attribute_add(list, "Hold_Types",
		      pbs_format_holds(list->arena,
				       job->holds | (job->state == JOB_PENDING && job_awaited(job) ?
							     HOLD_SYSTEM :
							     0)));
	attribute_add(list, "Join_Path", joins[detail->join]);
	attribute_add(list, "Keep_Files", text_or(detail->keep, "n"));
	attribute_add(list, "Mail_Points", text_or(detail->mail_points, "a"));
	attribute_add_text(list, "Mail_Users", detail->mail_users);
	add_date(list, "mtime", job->modified);
	add_path(list, "Output_Path", view, STREAM_OUTPUT);
	attribute_add_int(list, "Priority", job->priority);
	add_date(list, "qtime", job->submitted);
	attribute_add(list, "Rerunable", job->rerunnable ? "True" : "False");
}

struct attributes pbs_job_attributes(struct arena *arena, const struct job_view *view,
				     const struct reply *reply)
{
	const struct job_detail *detail = view->detail;
	const struct job *job = view->job;
	struct attributes attributes = { .arena = arena }, *list = &attributes;

	attribute_add_text(list, "Job_Name", job->name);
	attribute_add(list, "Job_Owner",
		      arena_printf(arena, "%s@%s", job->owner, detail->submit_host));
	add_usage(list, job);
	attribute_add(list, "job_state", arena_printf(arena, "%c", pbs_state(job, reply->now)));
	attribute_add_text(list, "queue", job->queue);
	attribute_add_text(list, "server", view->server);
	add_settings(list, view);
	add_resources(list, job);
	add_date(list, "stime", job->started);
	add_date(list, "obittime", job->ended);
	if (job->session)
		attribute_add_int(list, "session_id", job->session);
	attribute_add_text(list, "Shell_Path_List", detail->shell);
	if (job->slots.n)
		attribute_add(list, "jobdir", pbs_job_folder(list->arena, view));
	pbs_add_staging(list, view);
	attribute_add_int(list, "substate", pbs_substate(job, reply->now));
	add_variables(list, view);
	attribute_add_text(list, "comment", pbs_comment(arena, view, reply));
	add_date(list, "etime", job->eligible);
	if (detail->umask != 077)
		attribute_add(list, "umask", arena_printf(arena, "%o", (unsigned)detail->umask));
	if (pbs_run_count(view))
		attribute_add_int(list, "run_count", pbs_run_count(view));
	if (job->state == JOB_FINISHED)
		attribute_add_int(list, "Exit_status", pbs_exit_status(job));
	attribute_add_text(list, "Submit_arguments", text_join(arena, &detail->arguments, " "));
	add_array(list, view);
	attribute_add_text(list, "qos", text_or(job->bill.demotion, job->qos));
	add_date(list, "estimated.start_time", job->wait.estimate);
	attribute_add_text(list, "project", text_or(job->project, PBS_DEFAULT_PROJECT));
	return attributes;
}
