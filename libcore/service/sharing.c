#include "libcore/service/sharing.h"

#include "libcore/base/text.h"
#include "spool/jobs.h"

#define WRITTEN 1 /* the lowest bit; the others are of the path */

struct file_use {
	int64_t key;
	const char *path;
};
struct file_use_list LIST_OF(struct file_use);

static int by_path(const void *a, const void *b)
{
	return COMPARE(((const struct file_use *)a)->key | WRITTEN,
		       ((const struct file_use *)b)->key | WRITTEN);
}

static int by_id(const void *id, const void *job)
{
	return job_id_compare(*(const struct job_id *)id, ((const struct job *)job)->id);
}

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

/* A job waits only for older ones, unless qalter has been at work; so one sweep finds them. */
static void mark_awaited(const struct job_list *live, const struct job *job, bool *awaited)
{
	for (size_t place = live->n + 1; place--;) {
		if (place < live->n && !awaited[place])
			continue;
		list_each (dependency, &(place < live->n ? &live->at[place] : job)->dependencies) {
			const struct job *parent = bsearch(&dependency->on, live->at, live->n,
							   sizeof *live->at, by_id);

			if (parent && dependency->kind != AFTER_START &&
			    dependency->kind <= AFTER_ANY && !dependency->count)
				awaited[parent - live->at] = true;
		}
	}
}

static bool refuse_clash(struct txn *txn, const struct job *other, const struct file_use_list *uses,
			 struct error *err)
{
	list_each (key, &other->files) {
		const struct file_use *use = bsearch(&(struct file_use){ *key }, uses->at, uses->n,
						     sizeof *uses->at, by_path);

		if (use && (use->key | *key) & WRITTEN)
			return fail(err, ERROR_IN_USE,
				    "%.1000s is %s by job %s (%s), which has not finished; wait "
				    "for that job, delete it, or make this one depend on it",
				    use->path, *key & WRITTEN ? "written" : "read",
				    job_label(txn->arena, other, ""), other->name);
	}
	return true;
}

bool sharing_admit(struct txn *txn, const struct submission *wanted, struct job *job,
		   struct error *err)
{
	struct file_use_list uses = { 0 };
	struct job_list live = { 0 };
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
	list_sort(&uses, by_path);
	list_each (use, &uses)
		list_add(txn->arena, &job->files, use->key);
	if (!uses.n)
		return true;
	if (!jobs_live(txn, EVERY_JOB, &live, err))
		return false;
	if (!live.n)
		return true;
	bool *awaited = arena_alloc(txn->arena, live.n, sizeof *awaited);
	if (!awaited)
		return out_of_memory(err);
	mark_awaited(&live, job, awaited);
	list_each (other, &live)
		if (!awaited[other - live.at] && !job_is_task(other) &&
		    !refuse_clash(txn, other, &uses, err))
			return false;
	return true;
}
