#include "libcore/model/request.h"

SCHEMA(wanted_dependency, CHOICE(1, wanted_dependency, kind, DEPENDENCY_KIND_COUNT),
       VALUE(2, wanted_dependency, job), VALUE(3, wanted_dependency, is_loose),
       VALUE(4, wanted_dependency, count));

SCHEMA(foreign_resource, VALUE(1, foreign_resource, name), VALUE(2, foreign_resource, where),
       VALUE(3, foreign_resource, value), VALUE(4, foreign_resource, chunk),
       VALUE(5, foreign_resource, meant));

SCHEMA(submission, VALUE(1, submission, given), VALUE(2, submission, name),
       VALUE(3, submission, queue), VALUE(4, submission, project), VALUE(5, submission, run_as),
       VALUE(6, submission, priority), VALUE(7, submission, holds),
       VALUE(8, submission, not_before), VALUE(9, submission, rerunnable),
       RECORD(10, submission, wish, wish), RECORDS(11, submission, foreign, foreign_resource),
       RECORDS(12, submission, tasks, run), VALUE(13, submission, task_limit),
       RECORDS(14, submission, dependencies, wanted_dependency),
       RECORD(15, submission, detail, job_detail), VALUE(16, submission, script),
       VALUE(17, submission, interactive), VALUE(18, submission, mail),
       VALUE(19, submission, renewals), VALUES(20, submission, reads),
       VALUES(21, submission, writes), VALUE(22, submission, obeys_exit_codes));

SCHEMA(marking, VALUE(1, marking, offline), VALUE(2, marking, online),
       VALUE(3, marking, has_comment), VALUE(4, marking, comment));

SCHEMA(request, CHOICE(1, request, kind, REQUEST_KIND_COUNT),
       RECORD(2, request, submission, submission), VALUES(3, request, names),
       VALUES(4, request, queues), VALUES(5, request, users), VALUE(6, request, history),
       VALUE(7, request, tasks), VALUE(8, request, details), VALUE(9, request, force),
       VALUE(10, request, holds), VALUE(11, request, signal), RECORD(12, request, marking, marking),
       RECORD(13, request, grant, grant), RECORD(14, request, reservation, reservation),
       VALUES(15, request, projects), VALUE(16, request, own), VALUE(17, request, own_projects),
       VALUE(18, request, everyone), VALUE(19, request, since), VALUE(20, request, until),
       RECORD(21, request, entry, posting), VALUE(22, request, carry_over),
       RECORD(23, request, advice, advice_query), VALUE(30, request, recent),
       VALUE(50, request, live_tasks_only), VALUE(51, request, successions),
       VALUE(24, request, only_admit));

SCHEMA(failure, CHOICE(1, failure, kind, ERROR_KIND_COUNT), VALUE(2, failure, subject),
       VALUE(3, failure, where), VALUE(4, failure, text));

SCHEMA(queue, VALUE(1, queue, name), VALUE(2, queue, enabled), VALUE(3, queue, started),
       VALUE(4, queue, default_walltime), VALUE(5, queue, default_memory),
       VALUE(6, queue, max_walltime), RECORD(7, queue, most, amount), VALUES(8, queue, nodes),
       VALUES(9, queue, users), VALUE(10, queue, priority), VALUE(11, queue, is_exclusive),
       VALUE(12, queue, is_exempt), VALUE(13, queue, is_charged));

SCHEMA(node_view, RECORD(1, node_view, record, node_record),
       RECORD(2, node_view, capacity, amount));

SCHEMA(share_view, VALUE(1, share_view, name), VALUE(2, share_view, depth),
       VALUE(3, share_view, shares), VALUE(4, share_view, running_cores),
       VALUE(5, share_view, is_user), VALUE(6, share_view, is_active), VALUE(7, share_view, usage),
       VALUE(8, share_view, target), VALUE(9, share_view, entitlement), VALUE(10, share_view, rank),
       VALUE(11, share_view, tickets));

SCHEMA(term_view, VALUE(1, term_view, name), VALUE(2, term_view, factor),
       VALUE(3, term_view, weight));

SCHEMA(priority_view, RECORDS(1, priority_view, terms, term_view), VALUE(2, priority_view, total),
       VALUE(3, priority_view, place), VALUE(4, priority_view, in_line));

SCHEMA(succession, VALUE(1, succession, job), VALUE(2, succession, successor),
       VALUE(3, succession, by_task));

SCHEMA(reply, VALUE(1, reply, server), VALUE(2, reply, now), RECORDS(3, reply, failures, failure),
       VALUES(4, reply, warnings), VALUE(5, reply, scheduler_trouble), RECORDS(6, reply, jobs, job),
       RECORDS(7, reply, details, job_detail), RECORDS(8, reply, events, event),
       RECORDS(9, reply, queues, queue), RECORDS(10, reply, nodes, node_view),
       VALUE(11, reply, last_pass), VALUE(12, reply, spool_folder),
       RECORDS(13, reply, would_start, slot), VALUE(14, reply, refused),
       RECORD(15, reply, door, door), RECORDS(16, reply, shares, share_view),
       VALUE(17, reply, fair_tree), RECORD(18, reply, priority, priority_view),
       RECORDS(19, reply, grants, grant), RECORDS(20, reply, reservations, reservation),
       VALUE(21, reply, now_ms), RECORDS(22, reply, funds, funds),
       RECORD(23, reply, standing, standing_view), RECORDS(24, reply, entries, posting),
       RECORD(25, reply, advice, advice), RECORD(26, reply, chronicle, chronicle),
       RECORD(27, reply, history, history), RECORD(30, reply, summary, machine_summary),
       VALUES(31, reply, changed), RECORDS(50, reply, successions, succession),
       RECORD(32, reply, gaussian, gaussian_site), RECORD(33, reply, fit, fit),
       RECORD(40, reply, house, house), CHOICE(34, reply, dialect, DIALECT_COUNT),
       VALUE(35, reply, packed_jobs));

bool job_unpack(struct arena *arena, struct bytes *pack, struct job *job, struct error *err)
{
	struct bytes record;

	return codec_unpack(pack, &record) ?
		       codec_decode(arena, &job_schema, record, job, err) :
		       fail(err, ERROR_SYSTEM, "the list of jobs is cut short; try again");
}

bool reply_unpack(struct arena *arena, struct reply *reply, struct error *err)
{
	struct bytes rest = reply->packed_jobs, record;
	size_t count = 1;

	while (codec_unpack(&rest, &record))
		count++;
	if (reply->packed_jobs.size && !list_reserve(arena, &reply->jobs, count))
		return out_of_memory(err);
	while (reply->packed_jobs.size)
		if (!job_unpack(arena, &reply->packed_jobs, &reply->jobs.at[reply->jobs.n++], err))
			return false;
	return true;
}
