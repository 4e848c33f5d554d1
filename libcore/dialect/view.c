#include "libcore/dialect/view.h"

#include "libcore/base/process.h"
#include "libcore/base/text.h"

#define JOBS_BETWEEN_FLUSHES 256
#define FLUSH_SIZE ((size_t)(64 * KIB))

struct walk {
	struct sink *sink;
	job_show_fn *show;
	void *context;
	struct arena scratch;
	struct job_view view;
	size_t shown;
};

bool sink_flush(struct sink *sink, struct error *err)
{
	bool ok = arena_check(sink->text.arena, err) && sink->write(buf_bytes(&sink->text), err);

	buf_truncate(&sink->text, 0);
	return ok;
}

bool sink_settle(struct sink *sink, struct arena *scratch, struct error *err)
{
	if (!arena_check(scratch, err))
		return false;
	arena_reuse(scratch);
	return sink->text.size < FLUSH_SIZE || sink_flush(sink, err);
}

static bool show_one(struct walk *walk, const struct job *job, struct error *err)
{
	walk->view.job = job;
	walk->show(&walk->scratch, &walk->view, walk->context);
	walk->view.job = NULL;
	if (!arena_check(&walk->scratch, err))
		return false;
	if (++walk->shown % JOBS_BETWEEN_FLUSHES && walk->sink->text.size < (size_t)MIB)
		return true;
	arena_free(&walk->scratch);
	return sink_flush(walk->sink, err);
}

/* Moves `next` past the records that belong to the array. */
static bool show_tasks(struct walk *walk, const struct job_list *jobs, const struct job *array,
		       size_t *next, struct error *err)
{
	const struct indices *all = &array->array.all;
	bool ok = true;

	for (int64_t index = indices_after(all, NO_INDEX); ok && index != NO_INDEX;
	     index = indices_after(all, index)) {
		if (*next < jobs->n &&
		    job_id_compare(jobs->at[*next].id,
				   (struct job_id){ array->id.number, index }) == 0) {
			ok = show_one(walk, &jobs->at[(*next)++], err);
		} else {
			struct job task = job_task_of(array, index);

			ok = show_one(walk, &task, err);
		}
	}
	return ok;
}

bool view_each(const struct reply *reply, bool tasks, struct sink *sink, job_show_fn *show,
	       void *context, struct error *err)
{
	struct walk walk = {
		.sink = sink, .show = show, .context = context, .view.server = reply->server
	};
	size_t details = 0;
	int64_t number = 0;
	bool ok = true;

	for (size_t next = 0; ok && next < reply->jobs.n;) {
		const struct job *job = &reply->jobs.at[next++];

		if (job->id.number != number && details < reply->details.n)
			walk.view.detail = &reply->details.at[details++];
		number = job->id.number;
		ok = show_one(&walk, job, err) &&
		     (!tasks || show_tasks(&walk, &reply->jobs, job, &next, err));
	}
	arena_free(&walk.scratch);
	return ok;
}

const struct chunk *slot_chunk(const struct job *job, const struct slot *slot)
{
	return &job->resources.chunks
			.at[(size_t)slot->chunk < job->resources.chunks.n ? slot->chunk : 0];
}

const char *slot_host(struct arena *arena, const struct job *job, const struct slot *slot)
{
	/* "localhost" would mean another machine on another node. */
	return job->parts.n > 1 && text_is(slot->node, LOCAL_NODE) ? process_host(arena) :
								     slot->node;
}
