#include "libcore/dialect/view.h"

#include "libcore/base/process.h"
#include "libcore/base/text.h"

#define FLUSH_SIZE ((size_t)(64 * KIB))

struct source {
	const struct job_list *jobs;
	struct bytes pack;
	size_t taken; /* of the jobs */
};

struct walk {
	struct sink *sink;
	job_show_fn *show;
	void *context;
	struct source source;
	struct arena scratch, job_memory, task_memory;
	struct job_view view;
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
	return sink_settle(walk->sink, &walk->scratch, err);
}

static bool has_more(const struct source *source)
{
	return source->taken < source->jobs->n || source->pack.size;
}

/* A packed job lasts until `memory` is used for another. */
static bool take(struct source *source, struct arena *memory, struct job *job, struct error *err)
{
	if (source->taken < source->jobs->n) {
		*job = source->jobs->at[source->taken++];
		return true;
	}
	arena_reuse(memory);
	return job_unpack(memory, &source->pack, job, err);
}

/* Moves the source past the records that belong to the array. */
static bool show_tasks(struct walk *walk, const struct job *array, struct error *err)
{
	const struct indices *all = &array->array.all;
	struct source ahead = walk->source;
	struct job next = { 0 };
	bool ok = !has_more(&ahead) || take(&ahead, &walk->task_memory, &next, err);

	for (int64_t index = indices_after(all, NO_INDEX); ok && index != NO_INDEX;
	     index = indices_after(all, index)) {
		if (job_id_compare(next.id, (struct job_id){ array->id.number, index }) == 0) {
			walk->source = ahead;
			ok = show_one(walk, &next, err) &&
			     (!has_more(&ahead) || take(&ahead, &walk->task_memory, &next, err));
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
	struct walk walk = { sink,
			     show,
			     context,
			     { &reply->jobs, reply->packed_jobs },
			     .view.server = reply->server };
	size_t details = 0;
	int64_t number = 0;
	struct job job;
	bool ok = true;

	while (ok && has_more(&walk.source) &&
	       (ok = take(&walk.source, &walk.job_memory, &job, err))) {
		if (job.id.number != number && details < reply->details.n)
			walk.view.detail = &reply->details.at[details++];
		number = job.id.number;
		ok = show_one(&walk, &job, err) &&
		     (!tasks || !job_is_array(&job) || show_tasks(&walk, &job, err));
	}
	arena_free(&walk.scratch);
	arena_free(&walk.job_memory);
	arena_free(&walk.task_memory);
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
