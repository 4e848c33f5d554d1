#include "libcore/admin/frontend.h"

#include "libcore/admin/pacct.h"
#include "libcore/admin/session.h"
#include "libcore/base/process.h"
#include "libcore/base/product.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "spool/ledger.h"

#include <unistd.h>

#define PID_LIMIT (1 << 22) /* the kernel's */

struct worker {
	uid_t uid;
	bool pays;
	const char *name, *project;
	int64_t paid_ms, due_ms, began; /* of CPU time, in the file at hand */
};
struct worker_list LIST_OF(struct worker);

struct source {
	struct pacct file;
	size_t settled, paid; /* records that were there before we looked at the processes; charged
				 before */
	struct worker_list workers; /* those with something due */
};

struct import {
	const struct instance *instance;
	struct arena *arena;
	struct config config;
	struct LIST_OF(struct source) sources; /* the newest first */
	struct worker_list workers;
	bool *in_job; /* by process id */
	struct importation *outcome;
};

static bool *in_job(const struct import *import, pid_t pid)
{
	return &import->in_job[pid > 0 && pid < PID_LIMIT ? pid : 0];
}

static void mark_living_jobs(struct import *import)
{
	struct process_list all = procfs_all(import->arena), family = { 0 };
	uid_t uid;

	list_each (process, &all)
		if (text_is(process->name, SHEPHERD_PROGRAM) &&
		    (import->instance->kind == INSTANCE_PERSONAL ||
		     (procfs_user(import->arena, process->pid, &uid) &&
		      !uid_is_ordinary(import->arena, uid))))
			list_add(import->arena, &family, *process);
	procfs_add_descendants(import->arena, &family);
	list_each (process, &family)
		*in_job(import, process->pid) = true;
}

static int64_t last_end(const struct source *source)
{
	return source->file.count ? pacct_at(&source->file, source->file.count - 1).ended : 0;
}

static int by_age(const void *left, const void *right)
{
	const struct source *a = left, *b = right;

	return last_end(a) != last_end(b) ?
		       (last_end(a) < last_end(b) ? 1 : -1) :
		       (a->file.count < b->file.count) - (a->file.count > b->file.count);
}

/* In this order, the parent of each settled record is either seen alive or has a record itself. */
static bool read_sources(struct import *import, const struct text_list *paths, struct error *err)
{
	list_each (path, paths) {
		struct source source = { .file.path = *path };

		if (!pacct_measure(*path, &source.settled, err))
			return false;
		list_add(import->arena, &import->sources, source);
	}
	mark_living_jobs(import);
	list_each (source, &import->sources) {
		if (!pacct_read(import->arena, source->file.path, &source->file, err))
			return false;
		source->settled = MIN(source->settled, source->file.count);
	}
	list_sort(&import->sources, by_age);
	return true;
}

static bool check_is_one_file(struct txn *txn, const struct pacct *file, struct error *err)
{
	for (size_t place = 1; place < file->count; place++) {
		int64_t known;

		if (!import_load(txn, pacct_bytes(file, place), &known, err))
			return false;
		if (known)
			return fail(err, ERROR_VALUE,
				    "%s holds, from record %zu on, another file that was imported "
				    "before; name the files themselves, not joined",
				    file->path, place + 1);
	}
	return true;
}

static bool load_progress(struct txn *txn, void *context, struct error *err)
{
	struct import *import = context;

	list_each (source, &import->sources) {
		int64_t paid = 0;

		if (source->settled && !import_load(txn, pacct_bytes(&source->file, 0), &paid, err))
			return false;
		source->paid = (size_t)paid;
		/* A copy of a file that is named too. */
		for (const struct source *newer = import->sources.at; newer < source; newer++)
			if (source->settled && newer->settled &&
			    bytes_equal(pacct_bytes(&newer->file, 0),
					pacct_bytes(&source->file, 0)))
				source->paid = source->settled;
		if (source->paid < source->settled && !check_is_one_file(txn, &source->file, err))
			return false;
	}
	return true;
}

/* One whose account is gone is charged under the number. */
static struct worker meet(const struct import *import, uid_t uid)
{
	struct arena *arena = import->arena;
	struct worker worker = { uid,
				 import->instance->kind == INSTANCE_PERSONAL ?
					 uid == getuid() :
					 uid_is_ordinary(arena, uid),
				 format_integer(arena, uid) };
	struct text_list identities = { 0 };
	struct account account;
	struct error ignored;

	if (worker.pays && account_by_id(arena, uid, &account, &ignored) &&
	    account_load_groups(arena, &account, &ignored)) {
		worker.name = account.name;
		identities = account_identities(arena, &account);
	}
	worker.project = config_usual_project(&import->config, &identities);
	return worker;
}

/* NULL without memory. */
static struct worker *worker_of(struct import *import, uid_t uid)
{
	list_each (worker, &import->workers)
		if (worker->uid == uid)
			return worker;
	list_add(import->arena, &import->workers, meet(import, uid));
	return import->arena->exhausted ? NULL : &import->workers.at[import->workers.n - 1];
}

/* Backwards, as a process ends before its parent, or else has been given to another. */
static bool tally(struct import *import, struct source *source, struct error *err)
{
	for (size_t place = source->file.count; place--;) {
		struct pacct_record record = pacct_at(&source->file, place);
		struct worker *worker = worker_of(import, record.uid);

		if (!worker)
			return out_of_memory(err);
		bool is_shepherd = text_is(record.name, SHEPHERD_PROGRAM) &&
				   (!worker->pays || import->instance->kind == INSTANCE_PERSONAL),
		     is_job = is_shepherd || (record.parent && *in_job(import, record.parent));
		*in_job(import, record.pid) = is_job;
		if (is_job || !worker->pays || place >= source->settled)
			continue;
		if (place < source->paid) {
			worker->paid_ms = add_capped(worker->paid_ms, record.cpu_ms);
			continue;
		}
		worker->due_ms = add_capped(worker->due_ms, record.cpu_ms);
		worker->began = worker->began ? MIN(worker->began, record.began) : record.began;
	}
	list_each (worker, &import->workers) {
		if (worker->due_ms)
			list_add(import->arena, &source->workers, *worker);
		worker->paid_ms = worker->due_ms = worker->began = 0;
	}
	return true;
}

static bool charge_source(struct txn *txn, struct import *import, const struct source *source,
			  struct error *err)
{
	int64_t rate = import->config.policy.charging.front_end_rate, paid;

	if (!import_load(txn, pacct_bytes(&source->file, 0), &paid, err))
		return false;
	if ((size_t)paid != source->paid)
		return fail(err, ERROR_SYSTEM,
			    "%s was imported by another meanwhile; run this again",
			    source->file.path);
	list_each (worker, &source->workers) {
		/* Rounded over the whole file, so that frequent imports come to the same as one. */
		struct posting entry = {
			.kind = ENTRY_FRONT_END,
			.project = worker->project,
			.user = worker->name,
			.amount = points_for(rate, add_capped(worker->paid_ms, worker->due_ms)) -
				  points_for(rate, worker->paid_ms),
			.began = worker->began,
			.by = process_user(txn->arena),
			.why = arena_printf(
				txn->arena, "%s of CPU time in %s",
				format_duration(txn->arena, (worker->due_ms + 500) / 1000),
				path_base(source->file.path))
		};

		if (!entry.amount)
			continue;
		if (!ledger_post(txn, &entry, err))
			return false;
		list_add(txn->arena, &import->outcome->entries, entry);
	}
	return import_store(txn, pacct_bytes(&source->file, 0), (int64_t)source->settled, err);
}

static bool charge(struct txn *txn, void *context, struct error *err)
{
	struct import *import = context;

	txn->policy = &import->config.policy;
	*import->outcome = (struct importation){ 0 };
	if (!ledger_allocate(txn, err))
		return false;
	list_each (source, &import->sources) {
		size_t seen = MIN(source->paid, source->settled);

		import->outcome->seen += (int64_t)seen;
		import->outcome->fresh += (int64_t)(source->settled - seen);
		if (seen < source->settled && !charge_source(txn, import, source, err))
			return false;
	}
	return true;
}

static bool import_all(struct import *import, struct spool *spool, const struct text_list *paths,
		       struct error *err)
{
	struct arena *arena = import->arena;
	struct bytes text;

	if (!(import->in_job = arena_alloc(arena, PID_LIMIT, sizeof *import->in_job)))
		return out_of_memory(err);
	if (!instance_read_config(arena, import->instance, &text, err) ||
	    !instance_parse_config(arena, import->instance, text, &import->config, err) ||
	    !read_sources(import, paths, err) ||
	    !spool_read(spool, arena, load_progress, import, err))
		return false;
	list_each (source, &import->sources)
		if (!tally(import, source, err))
			return false;
	return spool_write(spool, arena, charge, import, err);
}

bool frontend_import(const struct instance *instance, struct arena *arena,
		     const struct text_list *paths, struct importation *outcome, struct error *err)
{
	struct import import = { instance, arena, .outcome = outcome };
	struct session session = { instance };
	bool ok = session_open(&session, arena, "points import", err) &&
		  import_all(&import, session.spool, paths, err);

	session_close(&session, arena,
		      ok && outcome->fresh ?
			      arena_printf(arena,
					   "%" PRId64
					   " records of process accounting were imported",
					   outcome->fresh) :
			      NULL);
	return ok;
}
