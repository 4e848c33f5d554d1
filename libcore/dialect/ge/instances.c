#include "libcore/dialect/ge/instances.h"

#include "libcore/base/namemap.h"
#include "libcore/base/process.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/dialect/ge/words.h"

#include <fnmatch.h>

#define UNLIMITED "infinity"

static bool serves(const struct queue_list *queues, const struct queue *queue,
		   const struct node *node)
{
	list_each (other, queues)
		if (other != queue && other->is_exclusive &&
		    !text_listed(&node->barred_queues, other->name))
			return false;
	return !text_listed(&node->barred_queues, queue->name);
}

static const char *states_of(struct arena *arena, const struct queue *queue,
			     const struct node_record *record)
{
	return arena_printf(arena, "%s%s%s%s", record->down_since ? "a" : "",
			    record->offline || !queue->started ? "d" : "",
			    record->down_since ? "u" : "",
			    text_given(record->premises.unfit) ? "E" : "");
}

/* What is booked, under the names of nodes and under those of instances. */
static void book(struct arena *arena, struct namemap *booked, const char *name,
		 struct amount amount)
{
	struct amount *sum = namemap_get(booked, name);

	if (!sum && (sum = arena_alloc(arena, 1, sizeof *sum)))
		namemap_put(arena, booked, name, sum);
	if (sum)
		amount_add(sum, amount, 1);
}

static struct amount booked_on(const struct namemap *booked, const char *name)
{
	const struct amount *sum = namemap_get(booked, name);

	return sum ? *sum : (struct amount){ 0 };
}

struct ge_instance_list ge_instances(struct arena *arena, const struct queue_list *queues,
				     const struct reply *nodes)
{
	struct ge_instance_list instances = { 0 };
	struct namemap booked = { 0 };

	list_each (job, &nodes->jobs) {
		list_each (slot, &job->slots) {
			book(arena, &booked, slot->node, slot_amount(slot));
			book(arena, &booked, ge_queue_instance(arena, job->queue, slot->node),
			     slot_amount(slot));
		}
	}
	list_each (queue, queues) {
		list_each (node, &nodes->nodes) {
			const char *host = node->record.settings.name;
			const char *name = ge_queue_instance(arena, queue->name, host);
			int64_t used = booked_on(&booked, name).cores;
			struct amount taken =
				amount_least(booked_on(&booked, host), node->capacity);

			if (used || serves(queues, queue, &node->record.settings))
				list_add(arena, &instances,
					 (struct ge_instance){
						 queue, node, name,
						 states_of(arena, queue, &node->record), used,
						 amount_plus(node->capacity, taken, -1) });
		}
	}
	return instances;
}

const char *ge_absent_queue(struct arena *arena, const struct ge_site *site, const char *pattern)
{
	const char *name = arena_text(arena, pattern, strcspn(pattern, "@"));

	list_each (queue, &site->queues)
		if (text_is(queue->name, name))
			return NULL;
	return *name && !strpbrk(name, "*?[") ? name : NULL;
}

bool ge_host_matches(struct arena *arena, const char *pattern, const char *node)
{
	return text_is(pattern, "@allhosts") || fnmatch(pattern, node, FNM_CASEFOLD) == 0 ||
	       (text_is(node, LOCAL_NODE) &&
		fnmatch(pattern, process_host(arena), FNM_CASEFOLD) == 0);
}

bool ge_instance_matches(struct arena *arena, const char *pattern, const char *queue,
			 const char *node)
{
	const char *at = strchr(pattern, '@');

	if (!at)
		return fnmatch(pattern, queue, 0) == 0;
	return (at == pattern ||
		fnmatch(arena_text(arena, pattern, (size_t)(at - pattern)), queue, 0) == 0) &&
	       ge_host_matches(arena, at + 1, node);
}

bool ge_instance_is_named(struct arena *arena, const char *pattern,
			  const struct ge_instance *instance)
{
	return ge_instance_matches(arena, pattern, instance->queue->name,
				   instance->node->record.settings.name);
}

struct ge_offer_list ge_offers(struct arena *arena, const struct ge_instance *instance)
{
	const struct queue *queue = instance->queue;
	const struct node *node = &instance->node->record.settings;
	struct amount capacity = instance->node->capacity;
	const char *time =
		queue->max_walltime ? format_duration(arena, queue->max_walltime) : UNLIMITED;
	const char *memory = queue->most.memory ? ge_size(arena, queue->most.memory, 3) : UNLIMITED;
	const struct ge_offer fixed[] = {
		{ "hl", "arch", ge_architecture(arena) },
		{ "hl", "num_proc", format_integer(arena, capacity.cores) },
		{ "hc", "mem_free", ge_size(arena, instance->free.memory, 3) },
		{ "hl", "mem_total", ge_size(arena, capacity.memory, 3) },
		{ "hc", "gpu", format_integer(arena, instance->free.gpus) },
		{ "qf", "qname", queue->name },
		{ "qf", "hostname", node->name },
		{ "qc", "slots", format_integer(arena, instance->free.cores) },
		{ "qf", "s_rt", time },
		{ "qf", "h_rt", time },
		{ "qf", "h_vmem", memory },
	};
	struct ge_offer_list offers = { 0 };

	for (size_t i = 0; i < COUNT_OF(fixed); i++)
		list_add(arena, &offers, fixed[i]);
	list_each (property, &node->properties) {
		size_t length = strcspn(*property, "=");

		list_add(arena, &offers,
			 (struct ge_offer){ "hf", arena_text(arena, *property, length),
					    (*property)[length] ? *property + length + 1 : "1" });
	}
	return offers;
}

const char *ge_offer_name(const char *name)
{
	static const char *const others[][2] = {
		{ "a", "arch" },
		{ "p", "num_proc" },
		{ "mf", "mem_free" },
		{ "vf", "mem_free" },
		{ "virtual_free", "mem_free" },
		{ "m_mem_free", "mem_free" },
		{ "mt", "mem_total" },
		{ "gpus", "gpu" },
		{ "ngpus", "gpu" },
		{ "q", "qname" },
		{ "h", "hostname" },
		{ "s", "slots" },
		{ "h_rss", "h_vmem" },
		{ "h_data", "h_vmem" },
	};

	for (size_t i = 0; i < COUNT_OF(others); i++)
		if (text_is(name, others[i][0]))
			return others[i][1];
	return name;
}

static bool suffices(const struct ge_offer *offer, const char *wanted, bool *is_enough,
		     struct error *err)
{
	bool is_time = text_is(offer->name, "h_rt") || text_is(offer->name, "s_rt");
	bool is_text = text_is(offer->source, "hf") || text_is(offer->name, "arch") ||
		       text_is(offer->name, "qname") || text_is(offer->name, "hostname");
	bool (*parse)(const char *, const char *, int64_t *, struct error *) =
		is_time ? parse_duration : parse_size;
	int64_t asked, had = INT64_MAX;

	if (is_text) {
		*is_enough = fnmatch(strcasecmp(wanted, "true") ? wanted : "1", offer->value,
				     FNM_CASEFOLD) == 0;
		return true;
	}
	if (!parse(offer->name, wanted, &asked, err) ||
	    (!text_is(offer->value, UNLIMITED) && !parse(offer->name, offer->value, &had, err)))
		return false;
	*is_enough = text_is(offer->name, "num_proc") ? asked == had : asked <= had;
	return true;
}

static bool keep_offering(struct arena *arena, const struct ge_instance_list *instances,
			  const char *resource, bool *is_dropped, struct error *err)
{
	size_t length = strcspn(resource, "=");
	const char *name = ge_offer_name(arena_text(arena, resource, length));
	bool is_known = false;

	for (size_t i = 0; i < instances->n; i++) {
		struct ge_offer_list offers = ge_offers(arena, &instances->at[i]);
		bool is_enough = false;

		list_each (offer, &offers) {
			if (!text_is(offer->name, name))
				continue;
			is_known = true;
			if (!suffices(offer, resource[length] ? resource + length + 1 : "1",
				      &is_enough, err))
				return false;
		}
		is_dropped[i] |= !is_enough;
	}
	return is_known || fail(err, ERROR_VALUE,
				"unknown resource \"%.80s\"; qstat -F lists those there are", name);
}

static bool passes(struct arena *arena, const struct ge_instance *instance,
		   const struct ge_instance_filter *filter)
{
	bool is_named = !filter->queues.n;
	bool is_open = !filter->users.n || !instance->queue->users.n;

	list_each (pattern, &filter->queues)
		is_named = is_named || ge_instance_is_named(arena, *pattern, instance);
	list_each (user, &filter->users)
		is_open = is_open || text_listed(&instance->queue->users, *user);
	return is_named && is_open &&
	       (!text_given(filter->states) || strpbrk(instance->states, filter->states));
}

bool ge_instance_filter_is_set(const struct ge_instance_filter *filter)
{
	return filter->queues.n || filter->resources.n || filter->users.n ||
	       text_given(filter->states);
}

bool ge_instances_keep(struct arena *arena, struct ge_instance_list *instances,
		       const struct ge_instance_filter *filter, struct error *err)
{
	bool *is_dropped = arena_alloc(arena, instances->n + 1, sizeof *is_dropped);
	size_t kept = 0;

	if (!is_dropped)
		return out_of_memory(err);
	list_each (resource, &filter->resources)
		if (!keep_offering(arena, instances, *resource, is_dropped, err))
			return false;
	for (size_t i = 0; i < instances->n; i++)
		if (!is_dropped[i] && passes(arena, &instances->at[i], filter))
			instances->at[kept++] = instances->at[i];
	instances->n = kept;
	return true;
}

struct text_list ge_instance_reasons(struct arena *arena, const struct ge_instance *instance,
				     const char *letters)
{
	const struct node_record *record = &instance->node->record;
	struct text_list reasons = { 0 };

	if (char_in('a', letters) && record->down_since)
		list_add(arena, &reasons, arena_printf(arena, "error: %s", record->trouble));
	if (char_in('E', letters) && text_given(record->premises.unfit))
		list_add(arena, &reasons,
			 arena_printf(arena, "queue %s marked QERROR: %s", instance->queue->name,
				      record->premises.unfit));
	return reasons;
}

struct ge_queue_sum_list ge_queue_sums(struct arena *arena,
				       const struct ge_instance_list *instances)
{
	struct ge_queue_sum_list sums = { 0 };

	list_each (instance, instances) {
		int64_t cores = instance->node->capacity.cores;

		if (instance == instances->at || instance->queue != instance[-1].queue)
			list_add(arena, &sums, (struct ge_queue_sum){ instance->queue->name });
		if (!sums.n)
			break;
		struct ge_queue_sum *sum = &sums.at[sums.n - 1];
		sum->used += instance->used;
		sum->total += cores;
		sum->available += *instance->states ? 0 : instance->free.cores;
		sum->unusable += *instance->states ? cores : 0;
		sum->unknown += char_in('u', instance->states) ? cores : 0;
		sum->disabled += char_in('d', instance->states) ? cores : 0;
		sum->in_error += char_in('E', instance->states) ? cores : 0;
	}
	return sums;
}
