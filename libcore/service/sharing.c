#include "libcore/service/sharing.h"

#include "libcore/base/namemap.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "spool/catalog.h"
#include "spool/jobs.h"
#include "spool/papers.h"

#define WRITTEN 1 /* the lowest bit; the others are of the path */

struct file_use {
	int64_t key;
	const char *path;
};
struct file_use_list LIST_OF(struct file_use);

static void add_uses(struct arena *arena, const struct text_list *paths, int64_t how,
		     struct file_use_list *uses)
{
	list_each (path, paths) {
		/* FNV-1a. It is stored, so it must never change. */
		uint64_t hash = UINT64_C(14695981039346656037);

		for (const char *at = *path; *at; at++)
			hash = (hash ^ (unsigned char)*at) * UINT64_C(1099511628211);
		list_add(arena, uses, (struct file_use){ (int64_t)(hash >> 2 << 1) | how, *path });
	}
}

static bool awaits_end(const struct dependency *dependency)
{
	return dependency->kind != AFTER_START && dependency->kind <= AFTER_ANY &&
	       !dependency->count && dependency->on.index == NO_INDEX;
}

/* The unfinished jobs that must end before a job starts, found only as far as they are asked for.
 */
struct ancestry {
	struct namemap seen; /* by number */
	struct job_id_list found;
	size_t followed;	   /* of those */
	int64_t number;		   /* of the job whose ancestry it is */
	const struct job *altered; /* counts in place of its record; or NULL */
};

static void add_parents(struct arena *arena, struct ancestry *ancestry, const struct job *job)
{
	if (ancestry->altered && ancestry->altered->id.number == job->id.number)
		job = ancestry->altered;
	list_each (dependency, &job->dependencies) {
		const char *number = format_integer(arena, dependency->on.number);

		if (!awaits_end(dependency) || namemap_get(&ancestry->seen, number))
			continue;
		namemap_put(arena, &ancestry->seen, number, ancestry);
		list_add(arena, &ancestry->found, dependency->on);
	}
}

static bool is_ancestor(struct txn *txn, struct ancestry *ancestry, struct job_id id, bool *is,
			struct error *err)
{
	const char *number = format_integer(txn->arena, id.number);
	struct job parent;
	bool found;

	while (!(*is = namemap_get(&ancestry->seen, number)) &&
	       ancestry->followed < ancestry->found.n) {
		if (!job_find(txn, ancestry->found.at[ancestry->followed++], &parent, &found, err))
			return false;
		if (found && parent.state != JOB_FINISHED)
			add_parents(txn->arena, ancestry, &parent);
	}
	return arena_check(txn->arena, err);
}

/* `key` is that of the use with which this one would clash. */
static bool refuse_clash(struct txn *txn, struct ancestry *ancestry, const struct file_use *use,
			 int64_t key, struct error *err)
{
	struct job_id_list users = { 0 };
	bool is_awaited, found;
	struct job other;

	if (!catalog_users_of(txn, key, &users, err))
		return false;
	list_each (id, &users) {
		if (id->number >= ancestry->number)
			break;
		if (!is_ancestor(txn, ancestry, *id, &is_awaited, err))
			return false;
		if (is_awaited)
			continue;
		if (!job_find(txn, *id, &other, &found, err))
			return false;
		if (found)
			return fail(err, ERROR_IN_USE,
				    "%.1000s is %s by job %s (%s), which has not finished; wait "
				    "for that job, delete it, or make this one depend on it",
				    use->path, key & WRITTEN ? "written" : "read",
				    job_label(txn->arena, &other, ""), other.name);
	}
	return true;
}

static bool refuse_clashes(struct txn *txn, const struct job *job, const struct job *altered,
			   const struct file_use_list *uses, struct error *err)
{
	struct ancestry ancestry = { .number = job->id.number, .altered = altered };

	if (uses->n)
		add_parents(txn->arena, &ancestry, job);
	list_each (use, uses)
		if (!refuse_clash(txn, &ancestry, use, use->key | WRITTEN, err) ||
		    (use->key & WRITTEN &&
		     !refuse_clash(txn, &ancestry, use, use->key & ~WRITTEN, err)))
			return false;
	return true;
}

bool sharing_admit(struct txn *txn, const struct submission *wanted, struct job *job,
		   struct error *err)
{
	struct file_use_list uses = { 0 };
	struct text_list only_read = { 0 };

	if (wanted->reads.n > NAMED_FILE_LIMIT || wanted->writes.n > NAMED_FILE_LIMIT)
		return fail(
			err, ERROR_VALUE,
			"a job may name up to %d files that it reads, and as many that it writes",
			NAMED_FILE_LIMIT);
	list_each (path, &wanted->reads)
		if (!text_listed(&wanted->writes, *path))
			list_add(txn->arena, &only_read, *path);
	add_uses(txn->arena, &only_read, 0, &uses);
	add_uses(txn->arena, &wanted->writes, WRITTEN, &uses);
	list_each (use, &uses)
		list_add(txn->arena, &job->files, use->key);
	return refuse_clashes(txn, job, NULL, &uses, err);
}

static bool find_ancestors(struct txn *txn, const struct job *job, struct ancestry *all,
			   struct error *err)
{
	bool never;

	add_parents(txn->arena, all, job);
	return is_ancestor(txn, all, (struct job_id){ 0, NO_INDEX }, &never, err);
}

static const char *file_name(struct arena *arena, int64_t key)
{
	return format_integer(arena, key | WRITTEN);
}

/* Those of the jobs that it had to wait for, and no longer has to. */
static bool find_freed_files(struct txn *txn, const struct job *altered, struct namemap *freed,
			     bool *any, struct error *err)
{
	struct ancestry before = { 0 }, after = { 0 };
	struct job job;
	bool found;

	if (!job_find(txn, altered->id, &job, &found, err) ||
	    (found && !find_ancestors(txn, &job, &before, err)) ||
	    !find_ancestors(txn, altered, &after, err))
		return false;
	list_each (id, &before.found) {
		if (namemap_get(&after.seen, format_integer(txn->arena, id->number)))
			continue;
		if (!job_find(txn, *id, &job, &found, err))
			return false;
		for (size_t i = 0; found && i < job.files.n; i++, *any = true)
			if (!namemap_get(freed, file_name(txn->arena, job.files.at[i])))
				namemap_put(txn->arena, freed,
					    file_name(txn->arena, job.files.at[i]), freed);
	}
	return arena_check(txn->arena, err);
}

/* In memory of its own, as each of a long chain may have to look at all before it. */
static bool check_again(struct txn *txn, const struct job *job, const struct job *altered,
			const struct namemap *freed, struct error *err)
{
	struct arena scratch = { 0 }, *lasting = txn->arena;
	const char *words = arena_printf(&scratch, "a file of job %" PRId64, job->id.number);
	struct file_use_list uses = { 0 };

	list_each (key, &job->files)
		if (namemap_get(freed, file_name(&scratch, *key)))
			list_add(&scratch, &uses, (struct file_use){ *key, words });
	txn->arena = &scratch;
	bool ok = refuse_clashes(txn, job, altered, &uses, err) && arena_check(&scratch, err);
	txn->arena = lasting;
	arena_free(&scratch);
	return ok;
}

bool sharing_keep(struct txn *txn, const struct call *call, const struct job *altered,
		  struct error *err)
{
	struct job_id_list behind = { 0 };
	struct namemap seen = { 0 }, freed = { 0 };
	struct job job;
	bool found, any = false;

	if (!find_freed_files(txn, altered, &freed, &any, err))
		return false;
	if (any)
		list_add(txn->arena, &behind, altered->id);
	for (size_t i = 0; i < behind.n; i++) {
		const struct job_id id = behind.at[i];
		const char *number = format_integer(txn->arena, id.number);

		if (namemap_get(&seen, number))
			continue;
		namemap_put(txn->arena, &seen, number, &seen);
		if (!arena_check(txn->arena, err) || !call_check_time(call, err) ||
		    !job_find(txn, id, &job, &found, err) ||
		    (found && job.state == JOB_PENDING &&
		     (!check_again(txn, &job, altered, &freed, err) ||
		      !successors_of(txn, id.number, &behind, err))))
			return false;
	}
	return arena_check(txn->arena, err);
}
