/* A job's resources: the request, the site's own resources, the queue's limits, and the fit. */
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/model/notices.h"
#include "libcore/policy/misfit.h"
#include "libcore/service/amend.h"
#include "spool/site.h"

#include <strings.h>

/* As the nodes spell it. If only the value is unknown, as written: no node will have that. */
static const char *find_property(struct arena *arena, const struct config *config,
				 const struct foreign_resource *resource)
{
	const char *written = arena_printf(arena, "%s=%s", resource->name, resource->value),
		   *near = NULL;
	struct error ignored;
	bool wanted = true;

	if (*resource->value && !parse_yes_no("", resource->value, &wanted, &ignored))
		wanted = text_is(resource->value, "1");
	list_each (node, &config->nodes) {
		list_each (property, &node->properties) {
			if (strcasecmp(*property, written) == 0 ||
			    (wanted && strcasecmp(*property, resource->name) == 0))
				return *property;
			if (strncasecmp(*property, written, strlen(resource->name) + 1) == 0)
				near = written;
		}
	}
	return near;
}

static bool take_counted(struct arena *arena, const struct foreign_resource *resource,
			 const struct counted *site, const struct resources *resources,
			 struct counted_list *asked, struct error *err)
{
	int64_t count;

	if (!parse_integer(site->name, text_or(resource->value, "1"), 0, COUNT_LIMIT, &count, err))
		return false;
	if (resource->chunk != WHOLE_JOB)
		count *= resources->chunks.at[resource->chunk].count;
	struct counted *earlier = counted_find(asked, site->name);
	count += earlier ? earlier->count : 0;
	if (count > site->count)
		return fail(err, ERROR_TOO_LARGE,
			    "it asks for %" PRId64 " of %s, and the site has %" PRId64, count,
			    site->name, site->count);
	if (earlier)
		earlier->count = count;
	else
		list_add(arena, asked, (struct counted){ site->name, count });
	return true;
}

static bool add_property(struct arena *arena, const char *property, int64_t place,
			 struct resources *resources, struct error *err)
{
	list_each (chunk, &resources->chunks)
		if ((place == WHOLE_JOB || chunk - resources->chunks.at == place) &&
		    !text_listed(&chunk->properties, property))
			list_add(arena, &chunk->properties, property);
	return resources_check(resources, err);
}

static bool take_unknown(struct arena *arena, const struct config *config,
			 const struct foreign_resource *resource, struct job_detail *detail,
			 struct error *err)
{
	if (*resource->meant)
		return fail(err, ERROR_UNKNOWN_RESOURCE, "%.80s; did you mean %.80s?",
			    resource->name, resource->meant);
	if (config->strict_resources)
		return fail(err, ERROR_UNKNOWN_RESOURCE,
			    "%.80s; this site takes only its own resources and those that qsub(1) "
			    "lists",
			    resource->name);
	notice_add(arena, &detail->notices, "resource %.80s is not known here, and has no effect",
		   resource->name);
	return true;
}

/* `chunks_type` is what earlier chunks have named, or NULL. */
static bool take_type(const struct call *call, const struct foreign_resource *resource,
		      const char **chunks_type, struct job *job, struct error *err)
{
	if (!amend_name_type(call, resource->value, job, err))
		return false;
	if (resource->chunk == WHOLE_JOB)
		return true;
	if (*chunks_type && !text_is(*chunks_type, job->bill.jobtype))
		return fail(err, ERROR_VALUE,
			    "its chunks name job types %s and %s, and a job has one; name the same "
			    "in all, or submit two jobs",
			    *chunks_type, job->bill.jobtype);
	*chunks_type = job->bill.jobtype;
	return true;
}

static bool take_foreign(struct arena *arena, const struct call *call, struct job *job,
			 struct job_detail *detail, struct error *err)
{
	struct resources *resources = &job->resources;
	struct counted_list asked = { 0 };
	const char *chunks_type = NULL;

	list_each (resource, &call->request.submission.foreign) {
		const struct counted *counted =
			counted_find(&call->config.policy.counted, resource->name);
		const char *property = find_property(arena, &call->config, resource);

		if (resource->chunk < WHOLE_JOB || resource->chunk >= (int64_t)resources->chunks.n)
			return fail(err, ERROR_VALUE,
				    "%.80s is given for a chunk that the job does not have",
				    resource->name);
		bool ok = true;
		if (call->config.policy.qos.n && strcasecmp(resource->name, "qos") == 0)
			ok = amend_qos(call, resource->value, job, err);
		else if (call->config.policy.charging.types.n &&
			 strcasecmp(resource->name, "jobtype") == 0)
			ok = take_type(call, resource, &chunks_type, job, err);
		else if (counted)
			ok = take_counted(arena, resource, counted, resources, &asked, err);
		else if (property)
			ok = add_property(arena, property, resource->chunk, resources, err);
		else
			ok = take_unknown(arena, &call->config, resource, detail, err);
		if (!ok) {
			error_place(err, resource->where);
			return false;
		}
	}
	list_each (kept, &resources->counted)
		if (!counted_find(&asked, kept->name))
			list_add(arena, &asked, *kept);
	resources->counted = asked;
	return true;
}

static bool apply_walltime(struct arena *arena, const struct queue *queue, bool entering,
			   struct job *job, struct error *err)
{
	int64_t *walltime = &job->resources.walltime;

	if (!*walltime && (entering || queue->max_walltime))
		*walltime = queue->default_walltime ? queue->default_walltime : queue->max_walltime;
	return !queue->max_walltime || *walltime <= queue->max_walltime ||
	       fail(err, ERROR_TOO_LARGE, "it asks for a walltime of %s, and queue %s allows %s",
		    format_duration(arena, *walltime), job->queue,
		    format_duration(arena, queue->max_walltime));
}

static bool apply_sizes(struct arena *arena, const struct queue *queue, struct job *job,
			struct error *err)
{
	struct amount most = {
		queue->most.cores ? queue->most.cores : INT64_MAX,
		queue->most.memory ? queue->most.memory : INT64_MAX,
		queue->most.gpus ? queue->most.gpus : INT64_MAX,
	};

	list_each (chunk, &job->resources.chunks) {
		if (!chunk->each.memory)
			chunk->each.memory = queue->default_memory;
		if (!chunk->each.memory && queue->most.memory)
			return fail(err, ERROR_TOO_LARGE,
				    "it sets no limit on its memory, and queue %s allows %s; ask "
				    "for some with mem",
				    job->queue, format_size(arena, queue->most.memory));
	}
	return amount_check(arena, resources_total(&job->resources), "", most,
			    arena_printf(arena, "queue %s allows", job->queue), err);
}

/* Looking at this host's hardware takes time, so it is done only if the records will not do. */
static bool check_fit(struct txn *txn, const struct call *call, const struct job *job,
		      int64_t *held, struct error *err)
{
	struct credentials credentials =
		credentials_for(&call->config.policy.charging, job->queue, job->bill.jobtype,
				job->resources.walltime);
	struct node_record_list records;

	credentials.is_booked = job->reservation != 0;
	if (!node_records_load(txn, &records, err))
		return false;
	const struct node_record *local = node_record_find(&records, LOCAL_NODE);
	struct site_node_list nodes = site_nodes(txn->arena, &call->config.nodes, &records);
	if (local && local->detected.cores &&
	    place_check(txn->arena, &nodes, &credentials, &job->resources, held, err))
		return true;
	if (!call_node_records(txn, call, &records, err))
		return false;
	nodes = site_nodes(txn->arena, &call->config.nodes, &records);
	return place_check(txn->arena, &nodes, &credentials, &job->resources, held, err);
}

bool amend_shape(struct arena *arena, const struct call *call, struct job *job,
		 struct job_detail *detail, struct error *err)
{
	const struct submission *wanted = &call->request.submission;

	if (wanted->foreign.n > PROPERTY_LIMIT)
		return fail(err, ERROR_VALUE, "the job names over %d resources", PROPERTY_LIMIT);
	if (!resources_apply(arena, &job->resources, &wanted->wish, err) ||
	    !take_foreign(arena, call, job, detail, err))
		return false;
	list_each (chunk, &job->resources.chunks)
		chunk->host = call_node_name(arena, call, chunk->host);
	return true;
}

bool amend_resources(struct txn *txn, const struct call *call, struct job *job,
		     struct job_detail *detail, struct error *err)
{
	const struct submission *wanted = &call->request.submission;
	const struct queue *queue = config_queue(&call->config, job->queue);
	bool entering = job->state == JOB_NEW || *wanted->queue;
	struct arena *arena = txn->arena;
	int64_t held;

	if (!entering && !wanted->wish.given && !wanted->foreign.n && !*wanted->project &&
	    !*wanted->detail.group &&
	    !(wanted->given & GIVEN_NOT_BEFORE &&
	      (call->config.walltime_until_maintenance || job->reservation)))
		return true;
	struct queue rules = queue ? *queue : call->config.any_queue;
	/* A reservation has its own length; and a manager may make an exception for one job. */
	if (job->reservation)
		rules.default_walltime = rules.max_walltime = 0;
	if (!entering && call->is_manager && call->instance->kind == INSTANCE_SHARED)
		rules.max_walltime = 0;
	queue = &rules;
	if (job_is_placed(job))
		job->bill.former_walltime =
			MAX(job->bill.former_walltime,
			    job->resources.walltime ? job->resources.walltime : DURATION_LIMIT);
	else
		amend_forget_type(call, job);
	if (!amend_shape(arena, call, job, detail, err) ||
	    !apply_walltime(arena, queue, entering, job, err))
		return false;
	if (job_is_placed(job))
		return true;
	if (!amend_type(arena, call, queue, job, err) || !apply_sizes(arena, queue, job, err) ||
	    !check_fit(txn, call, job, &held, err) ||
	    !amend_bill(txn, call, queue, held, job, detail, err) ||
	    !amend_check_policy(txn, call, job, held, err) ||
	    !amend_note_qos(call, job, detail, err))
		return false;
	return !queue->most.cores || held <= queue->most.cores ||
	       fail(err, ERROR_TOO_LARGE,
		    "it would hold %" PRId64
		    " cores, having its nodes to itself, and queue %s allows %" PRId64,
		    held, job->queue, queue->most.cores);
}
