#include "libcore/admin/upkeep.h"

#include "libcore/admin/session.h"
#include "spool/backup.h"
#include "spool/change.h"
#include "spool/site.h"

#include <unistd.h>

/* Numbers given out after the backup name output files that still exist. */
#define NUMBER_JUMP 1000000

struct restore {
	const char *path;
	bool force;
	struct config config;
	struct restoration *outcome;
};

bool upkeep_backup(const struct instance *instance, struct arena *arena, const char *path,
		   bool force, struct error *err)
{
	struct session session = { instance };

	if (!force && access(path, F_OK) == 0)
		return fail(err, ERROR_SYSTEM,
			    "%s exists; name another file, or add --force to replace it", path);
	bool ok = session_open(&session, arena, "backup", err) &&
		  spool_backup(session.spool, arena, path, err);
	session_close(&session, arena,
		      ok ? arena_printf(arena, "the spool was copied to %s", path) : NULL);
	return ok;
}

static bool hold_restored(struct txn *txn, struct job_id id, struct restoration *outcome,
			  struct error *err)
{
	static const char why[] = "because the spool was restored from a backup";
	struct job job;
	bool found;

	/* Loaded afresh, as a change to a task changes its array. */
	if (!job_find(txn, id, &job, &found, err))
		return false;
	if (job.state == JOB_STOPPING)
		return job_is_array(&job) || job_end(txn, &job, job.ending, txn->now_ms, err);
	if (job_is_placed(&job)) {
		outcome->interrupted++;
		job.reruns++;
		if (!job_change(txn, &job, EVENT_REQUEUED, why, err))
			return false;
	}
	outcome->held += !job_is_task(&job);
	job.holds |= HOLD_SYSTEM;
	return job_change(txn, &job, EVENT_HELD, why, err);
}

/* Under the new id each node starts a new state folder. */
static bool forget_claims(struct txn *txn, struct error *err)
{
	struct node_record_list records;

	if (!node_records_load(txn, &records, err))
		return false;
	list_each (record, &records) {
		record->has_claims = false;
		record->memory_id = "";
		if (!node_record_store(txn, record, err))
			return false;
	}
	return true;
}

static bool restore_and_hold(struct txn *txn, void *context, struct error *err)
{
	struct restore *restore = context;
	struct job_list present = { 0 }, restored = { 0 };
	int64_t last_here, last_there;

	txn->policy = &restore->config.policy;
	if (!jobs_live(txn, EVERY_JOB, &present, err) || !jobs_last_number(txn, &last_here, err))
		return false;
	if (present.n && !restore->force)
		return fail(err, ERROR_SYSTEM,
			    "the spool has unfinished jobs, which a restore would forget; wait for "
			    "them, delete them, or add --force");
	if (!spool_restore(txn, restore->path, err) || !jobs_last_number(txn, &last_there, err) ||
	    !jobs_live(txn, EVERY_JOB, &restored, err))
		return false;
	*restore->outcome =
		(struct restoration){ .next_number = MAX(last_here, last_there + NUMBER_JUMP) + 1 };
	list_each (job, &restored)
		if (!hold_restored(txn, job->id, restore->outcome, err))
			return false;
	return jobs_set_last_number(txn, restore->outcome->next_number - 1, err) &&
	       forget_claims(txn, err);
}

bool upkeep_restore(const struct instance *instance, struct arena *arena, const char *path,
		    bool force, struct restoration *outcome, struct error *err)
{
	struct restore restore = { .path = path, .force = force, .outcome = outcome };
	struct session session = { instance };
	struct bytes text;
	bool ok = session_open(&session, arena, "restore", err) &&
		  instance_read_config(arena, instance, &text, err) &&
		  instance_parse_config(arena, instance, text, &restore.config, err) &&
		  spool_write(session.spool, arena, restore_and_hold, &restore, err);

	session_close(
		&session, arena,
		ok ? arena_printf(
			     arena,
			     "the spool was restored from %s, and its unfinished jobs are held",
			     path) :
		     NULL);
	return ok;
}
