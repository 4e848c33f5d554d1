/*
 * What g16sub asks before it submits. The search tries whole drafts, so that it knows no rule of
 * its own; and it runs here, as a login node pays for each request with an ssh.
 */
#include "libcore/service/amend.h"

#define CORES_SEARCHED 1024
#define GPUS_SEARCHED 16

struct search {
	struct txn *txn;
	struct call call;
	struct arena scratch;
	int64_t most_cores;
	int64_t memory;	  /* that the last draft to be accepted would have */
	bool is_hopeless; /* the last refusal was not about size */
	struct error *refusal;
};

static bool accepts(struct search *search, struct amount amount, int64_t walltime)
{
	struct wish *wish = &search->call.request.submission.wish;
	struct arena *lasting = search->txn->arena;
	struct chunk chunk = { 1, amount, .host = "" };
	struct job_detail detail;
	struct job job;

	if (search->is_hopeless)
		return false;
	*wish = (struct wish){ WISH_CHUNKS | WISH_WALLTIME,
			       { { &chunk, 1, 1 }, .walltime = walltime } };
	search->txn->arena = search->call.arena = &search->scratch;
	bool ok = amend_draft(search->txn, &search->call, &job, &detail, search->refusal) &&
		  arena_check(&search->scratch, search->refusal);
	search->txn->arena = lasting;
	*wish = (struct wish){ 0 };
	if (ok)
		search->memory = resources_total(&job.resources).memory;
	search->is_hopeless = !ok && search->refusal->kind != ERROR_TOO_LARGE;
	arena_reuse(&search->scratch);
	return ok;
}

/* The nearest below, or else above; 0 if there is none. */
static int64_t nearest_cores(struct search *search, struct amount wanted)
{
	struct amount tried = wanted;

	for (tried.cores = MIN(wanted.cores, search->most_cores);
	     tried.cores >= MAX(wanted.gpus, 1); tried.cores--)
		if (accepts(search, tried, 1))
			return tried.cores;
	for (tried.cores = MAX(wanted.cores + 1, wanted.gpus); tried.cores <= search->most_cores;
	     tried.cores++)
		if (accepts(search, tried, 1))
			return tried.cores;
	return 0;
}

static bool fit_cores(struct search *search, struct amount wanted, struct fit *fit)
{
	fit->amount = (struct amount){ wanted.cores, MIB, wanted.gpus };
	if (accepts(search, fit->amount, 1))
		return true;
	const struct error first = *search->refusal;
	fit->why_smaller = arena_printf(search->txn->arena, "%s", first.text);
	for (int64_t gpus = MIN(wanted.gpus, GPUS_SEARCHED); gpus >= 0; gpus--) {
		fit->amount = (struct amount){
			nearest_cores(search, (struct amount){ wanted.cores, MIB, gpus }), MIB, gpus
		};
		if (fit->amount.cores)
			return true;
	}
	if (!search->is_hopeless)
		*search->refusal = first;
	return false;
}

/* Lowers the memory or the walltime of `fit` to the most units that are accepted. One is. */
static void bisect(struct search *search, struct fit *fit, int64_t *value, int64_t unit)
{
	int64_t accepted = 1, refused = *value / unit + 1;

	while (refused - accepted > 1) {
		int64_t middle = accepted + (refused - accepted) / 2;

		*value = middle * unit;
		*(accepts(search, fit->amount, fit->walltime) ? &accepted : &refused) = middle;
	}
	*value = accepted * unit;
}

static bool find_cores_with(struct search *search, struct amount wanted, struct fit *fit)
{
	for (; wanted.cores <= search->most_cores; wanted.cores++) {
		if (accepts(search, wanted, 1)) {
			fit->roomy_cores = wanted.cores;
			return true;
		}
	}
	return false;
}

static void find_room(struct search *search, struct amount wanted, struct fit *fit)
{
	struct foreign_resource_list *foreign = &search->call.request.submission.foreign,
				     asked = *foreign;

	if (find_cores_with(search, wanted, fit))
		return;
	list_each (type, &search->call.config.policy.charging.types) {
		struct foreign_resource named = { "jobtype", type->name, 0, "", "" };

		*foreign = (struct foreign_resource_list){ &named, 1, 1 };
		if (!fit->roomy_cores && find_cores_with(search, wanted, fit))
			fit->roomy_type = type->name;
		*foreign = asked;
	}
}

static bool find_fit(struct search *search, struct amount wanted, int64_t walltime, struct fit *fit)
{
	if (!fit_cores(search, wanted, fit))
		return false;
	fit->walltime = 1;
	fit->memory_is_fixed = search->memory > MIB;
	fit->amount.memory = fit->memory_is_fixed ? search->memory : wanted.memory;
	if (!accepts(search, fit->amount, 1))
		bisect(search, fit, &fit->amount.memory, MIB);
	if (fit->amount.memory < wanted.memory)
		find_room(search,
			  (struct amount){ fit->amount.cores, wanted.memory, fit->amount.gpus },
			  fit);
	fit->walltime = walltime;
	if (!accepts(search, fit->amount, walltime)) {
		fit->why_shorter = arena_printf(search->txn->arena, "%s", search->refusal->text);
		bisect(search, fit, &fit->walltime, 1);
	}
	return !search->is_hopeless;
}

bool handle_fit(struct txn *txn, struct call *call, struct error *err)
{
	const struct resources *asked = &call->request.submission.wish.resources;
	struct search search = { txn, *call, .refusal = err };
	struct node_record_list records;

	if (asked->chunks.n != 1 || asked->chunks.at->each.cores < 1 ||
	    asked->chunks.at->each.cores > CORE_LIMIT || asked->chunks.at->each.memory < MIB ||
	    asked->chunks.at->each.memory > SIZE_LIMIT || asked->walltime < 1 ||
	    asked->walltime > DURATION_LIMIT)
		return fail(err, ERROR_VALUE,
			    "name one chunk, with cores and memory, and a walltime");
	if (!call_node_records(txn, call, &records, err))
		return false;
	struct site_node_list nodes = site_nodes(txn->arena, &call->config.nodes, &records);
	list_each (node, &nodes)
		search.most_cores =
			MAX(search.most_cores, MIN(node->capacity.cores, CORES_SEARCHED));
	bool ok = find_fit(&search, asked->chunks.at->each, asked->walltime, &call->reply.fit);
	arena_free(&search.scratch);
	return ok;
}

bool handle_gaussian(struct txn *txn, struct call *call, struct error *err)
{
	(void)txn;
	(void)err;
	call->reply.gaussian = call->config.gaussian;
	call->reply.gaussian.has_job_types = call->config.policy.charging.types.n;
	return true;
}
