#include "libcore/model/orders.h"

#include "libcore/base/text.h"
#include "libcore/base/units.h"

SCHEMA(hello, VALUE(1, hello, protocol), VALUE(2, hello, spool_id), VALUE(3, hello, node),
       VALUE(4, hello, state_folder), VALUE(5, hello, hook_folder),
       VALUE(6, hello, health_interval), RECORD(7, hello, inspection, inspection));

SCHEMA(job_file, VALUE(1, job_file, variable), VALUE(2, job_file, name),
       VALUE(3, job_file, contents));

SCHEMA(launch, VALUE(1, launch, cookie), VALUE(2, launch, script), VALUES(3, launch, program),
       VALUE(4, launch, shell), VALUE(5, launch, read_profile), VALUES(6, launch, variables),
       VALUES(7, launch, defaults), RECORDS(8, launch, files, job_file), VALUE(9, launch, output),
       VALUE(10, launch, error), VALUE(11, launch, truncate_output),
       VALUE(12, launch, truncate_error), VALUE(13, launch, umask),
       VALUE(14, launch, scratch_folder), VALUE(15, launch, scratch_name),
       VALUES(16, launch, cores), VALUES(17, launch, gpus), VALUE(18, launch, node_cores),
       VALUE(19, launch, gpus_configured), VALUE(20, launch, memory), VALUE(21, launch, kill_delay),
       VALUE(22, launch, message_prefix), VALUE(23, launch, folder_variable),
       CHOICE(24, launch, role, ROLE_COUNT), VALUE(25, launch, label), VALUE(26, launch, name),
       VALUE(27, launch, owner), VALUE(28, launch, group), VALUE(29, launch, owner_id),
       VALUES(30, launch, shell_variables), VALUES(31, launch, node_variables),
       VALUE(32, launch, hook_timeout), VALUE(33, launch, hook_folder),
       VALUE(34, launch, may_use_cgroup), VALUE(35, launch, start_folder), VALUE(36, launch, input),
       VALUES(37, launch, script_arguments), CHOICE(38, launch, stop_style, STOP_STYLE_COUNT),
       VALUE(39, launch, soft_walltime), VALUE(50, launch, script_variable),
       VALUE(51, launch, scratch_variable), RECORD(52, launch, staging, staging));

SCHEMA(control, VALUE(1, control, stop), VALUE(2, control, suspended), VALUE(3, control, walltime),
       VALUE(4, control, cpu_time), VALUE(5, control, signal_count), VALUES(6, control, signals),
       VALUE(7, control, cpu_elsewhere_ms), VALUE(8, control, deletions));

SCHEMA(order, RECORD(1, order, job, job_id), VALUE(2, order, attempt),
       RECORD(3, order, control, control), VALUE(4, order, launch));

SCHEMA(orders, VALUE(1, orders, serial), VALUE(2, orders, stamp), RECORDS(3, orders, list, order),
       VALUE(4, orders, health_interval));

SCHEMA(run_status, RECORD(1, run_status, job, job_id), VALUE(2, run_status, attempt),
       CHOICE(3, run_status, progress, PROGRESS_COUNT), VALUE(4, run_status, session),
       RECORD(5, run_status, used, consumption), RECORD(6, run_status, ending, ending),
       VALUE(7, run_status, ended_ms_ago), VALUE(8, run_status, ready),
       VALUE(9, run_status, remark), VALUE(10, run_status, is_idle), VALUE(11, run_status, note));

SCHEMA(report, VALUE(1, report, serial), RECORD(2, report, detected, amount),
       VALUE(3, report, memory_id), RECORDS(4, report, runs, run_status),
       RECORD(5, report, premises, premises), RECORD(6, report, inspection, inspection),
       VALUE(7, report, wants_orders));

const char *claim_folder(struct arena *arena, const char *state_folder, struct job_id job,
			 int64_t attempt)
{
	const char *folder =
		arena_printf(arena, "%s/%" PRId64 ".%" PRId64, state_folder, job.number, attempt);

	return job.index == NO_INDEX ? folder :
				       arena_printf(arena, "%s.%" PRId64, folder, job.index);
}

bool claim_name_parse(const char *name, struct job_id *job, int64_t *attempt)
{
	job->index = NO_INDEX;
	if (!scan_digits(&name, &job->number) || *name++ != '.' || !scan_digits(&name, attempt))
		return false;
	return !*name || (*name++ == '.' && scan_digits(&name, &job->index) && !*name);
}

const struct run_status *report_find(const struct report *report, struct job_id job,
				     int64_t attempt)
{
	list_each (run, &report->runs)
		if (job_id_compare(run->job, job) == 0 && run->attempt == attempt)
			return run;
	return NULL;
}

const struct order *orders_find(const struct orders *orders, struct job_id job, int64_t attempt)
{
	list_each (order, &orders->list)
		if (job_id_compare(order->job, job) == 0 && order->attempt == attempt)
			return order;
	return NULL;
}

bool report_is_routine(const struct report *before, const struct report *report)
{
	bool same = report->serial == before->serial && !report->wants_orders &&
		    text_is(report->premises.unfit, before->premises.unfit) &&
		    report->runs.n == before->runs.n;

	for (size_t i = 0; same && i < report->runs.n; i++) {
		const struct run_status *was = &before->runs.at[i], *is = &report->runs.at[i];

		same = job_id_compare(is->job, was->job) == 0 && is->attempt == was->attempt &&
		       is->progress == was->progress && is->ready == was->ready &&
		       is->session == was->session;
	}
	return same;
}
