#include "libcore/policy/place.h"

#include "libcore/base/text.h"

#define SEARCH_STEPS 50000
#define SEARCH_CHUNKS 256

bool placer_begin(struct placer *placer, const struct credentials *credentials,
		  const struct resources *resources)
{
	placer->credentials = credentials;
	placer->resources = resources;
	placer->offers.n = placer->pieces.n = 0;
	placer->names_hosts = placer->has_lent_offers = false;
	placer->smallest = (struct amount){ INT64_MAX, INT64_MAX, INT64_MAX };
	list_each (chunk, &resources->chunks) {
		placer->smallest = amount_least(placer->smallest, chunk->each);
		placer->names_hosts |= *chunk->host != '\0';
	}
	return resources->chunks.n > 0;
}

void placer_offer(struct placer *placer, size_t first, size_t count, struct amount free,
		  enum preference preference)
{
	/* A node that has shrunk may be overdrawn in what this job does not need. */
	free.memory = MAX(free.memory, 0);
	free.gpus = MAX(free.gpus, 0);
	if (!amount_fits(placer->smallest, free))
		return;
	const struct site_node *node = &placer->nodes->at[first];
	enum welcome welcome = node_welcome(node, placer->credentials);
	if ((placer->resources->exclusive && free.cores != node->capacity.cores) ||
	    welcome == WELCOME_NONE)
		return;
	if (welcome != WELCOME_OWN && preference != PREFER_NEAR)
		preference = MAX(preference, welcome == WELCOME_LENT ? PREFER_LENT : PREFER_SHARED);
	placer->has_lent_offers |= welcome == WELCOME_LENT;
	size_t each = placer->names_hosts ? 1 : count;
	for (size_t done = 0; done < count; done += each)
		list_add(placer->arena, &placer->offers,
			 (struct candidate){ first + done, each, free, free, preference });
}

bool node_suits(const struct site_node *node, const struct chunk *chunk)
{
	return (!*chunk->host || text_is(chunk->host, node->name)) &&
	       (!chunk->properties.n || text_all_listed(&node->properties, &chunk->properties));
}

/* Leaves that many nodes in the candidate, and makes the rest the next one. */
static void split(struct placer *placer, size_t position, size_t count)
{
	struct candidate_list *all = &placer->candidates;

	if (all->at[position].count <= count || !list_reserve(placer->arena, all, 1))
		return;
	memmove(all->at + position + 1, all->at + position,
		(all->n++ - position) * sizeof *all->at);
	all->at[position].count = count;
	all->at[position + 1].first += count;
	all->at[position + 1].count -= count;
}

static void load(struct candidate *candidate, const struct chunk *chunk, int64_t chunks)
{
	candidate->free = amount_plus(candidate->free, chunk->each, -chunks);
	candidate->chunks += chunks;
}

static void add_piece(struct placer *placer, const struct chunk *chunk, size_t position,
		      int64_t chunks)
{
	struct candidate *candidate = &placer->candidates.at[position];

	load(candidate, chunk, chunks);
	list_add(placer->arena, &placer->pieces,
		 (struct piece){ chunk, candidate->first, candidate->count, chunks });
}

static void clear(struct placer *placer)
{
	list_each (candidate, &placer->candidates) {
		candidate->free = candidate->offered;
		candidate->chunks = 0;
	}
	placer->pieces.n = 0;
}

static bool is_usable(const struct placer *placer, size_t position, enum preference worst)
{
	return position < placer->candidates.n &&
	       placer->candidates.at[position].preference <= worst;
}

static bool on_one_node(struct placer *placer, enum preference worst, struct amount total)
{
	const struct chunk_list *chunks = &placer->resources->chunks;

	for (size_t position = 0; is_usable(placer, position, worst); position++) {
		const struct candidate *candidate = &placer->candidates.at[position];
		bool suits = amount_fits(total, candidate->free);

		for (size_t i = 0; suits && i < chunks->n; i++)
			suits = node_suits(&placer->nodes->at[candidate->first], &chunks->at[i]);
		if (!suits)
			continue;
		split(placer, position, 1);
		list_each (chunk, chunks)
			add_piece(placer, chunk, position, chunk->count);
		return true;
	}
	return false;
}

static int hardest_first(const void *left, const void *right)
{
	const struct chunk *a = ((const struct piece *)left)->chunk,
			   *b = ((const struct piece *)right)->chunk;

	if (!*a->host != !*b->host)
		return *a->host ? -1 : 1;
	if (a->properties.n != b->properties.n)
		return COMPARE(b->properties.n, a->properties.n);
	if (a->each.gpus != b->each.gpus)
		return COMPARE(b->each.gpus, a->each.gpus);
	if (a->each.cores != b->each.cores)
		return COMPARE(b->each.cores, a->each.cores);
	if (a->each.memory != b->each.memory)
		return COMPARE(b->each.memory, a->each.memory);
	return COMPARE(a, b);
}

static bool has_room(const struct placer *placer, size_t position, const struct chunk *chunk,
		     bool scatter)
{
	const struct candidate *candidate = &placer->candidates.at[position];

	return amount_fits(chunk->each, candidate->free) && !(scatter && candidate->chunks) &&
	       node_suits(&placer->nodes->at[candidate->first], chunk);
}

static int64_t how_many_fit(struct amount each, struct amount free)
{
	if (free.cores < 2 * each.cores)
		return 1;
	int64_t count = free.cores / each.cores;
	count = each.memory ? MIN(count, free.memory / each.memory) : count;
	return each.gpus ? MIN(count, free.gpus / each.gpus) : count;
}

/* Gives the number of kinds that found room; if that is not all, nothing is placed. */
static size_t fill_greedily(struct placer *placer, enum preference worst, bool scatter)
{
	list_each (kind, &placer->kinds) {
		int64_t left = kind->chunks;

		for (size_t position = 0; left > 0 && is_usable(placer, position, worst);
		     position++) {
			if (!has_room(placer, position, kind->chunk, scatter))
				continue;
			int64_t each = scatter ? 1 :
						 how_many_fit(kind->chunk->each,
							      placer->candidates.at[position].free);
			each = MIN(each, left);
			split(placer, position, (size_t)(left / each));
			add_piece(placer, kind->chunk, position, each);
			left -= each * (int64_t)placer->candidates.at[position].count;
		}
		if (left) {
			clear(placer);
			return (size_t)(kind - placer->kinds.at);
		}
	}
	return placer->kinds.n;
}

/* One chunk, and the candidate that it is tried on. */
struct trial {
	const struct chunk *chunk;
	size_t position;
};

/* Depth first. Chunks that are alike take candidates in order, so no layout is tried twice. */
static bool search_singles(struct placer *placer, struct trial *first, struct trial *last,
			   bool scatter)
{
	struct trial *trial = first;

	for (int64_t steps = 0;; trial->position++) {
		for (; trial->position < placer->candidates.n; steps++) {
			if (!has_room(placer, trial->position, trial->chunk, scatter)) {
				trial->position++;
				continue;
			}
			load(&placer->candidates.at[trial->position], trial->chunk, 1);
			if (trial++ == last)
				return true;
			trial->position = trial->chunk == trial[-1].chunk ? trial[-1].position : 0;
		}
		/* Moving chunks of the last kind among themselves cannot make room for one more. */
		do {
			if (trial == first || ++steps > SEARCH_STEPS)
				return false;
			trial--;
			load(&placer->candidates.at[trial->position], trial->chunk, -1);
		} while (trial->chunk == last->chunk);
	}
}

static bool search(struct placer *placer, size_t chunks, bool scatter)
{
	struct candidate_list runs = placer->candidates;
	struct trial trials[SEARCH_CHUNKS];
	size_t count = 0;

	/* No job can use more of a run than it has chunks. */
	placer->candidates = (struct candidate_list){ 0 };
	list_each (run, &runs)
		for (size_t i = 0; i < MIN(run->count, chunks); i++)
			list_add(placer->arena, &placer->candidates,
				 (struct candidate){ run->first + i, 1, run->offered, run->offered,
						     run->preference });
	list_each (kind, &placer->kinds)
		for (int64_t i = 0; i < kind->chunks; i++)
			trials[count++] = (struct trial){ kind->chunk };
	if (!count || !search_singles(placer, trials, trials + count - 1, scatter))
		return false;
	for (size_t i = 0; i < count; i++)
		list_add(placer->arena, &placer->pieces,
			 (struct piece){ trials[i].chunk,
					 placer->candidates.at[trials[i].position].first, 1, 1 });
	return true;
}

static bool place_among(struct placer *placer, enum preference worst, struct amount total)
{
	const struct resources *resources = placer->resources;
	int64_t chunks = resources_chunk_count(resources);
	bool scatter = resources->arrangement == ARRANGE_SCATTER && chunks > 1;

	if (!scatter && on_one_node(placer, worst, total))
		return true;
	if (resources->arrangement == ARRANGE_PACK || chunks == 1)
		return false;
	placer->kinds.n = 0;
	list_each (chunk, &resources->chunks)
		list_add(placer->arena, &placer->kinds,
			 (struct piece){ chunk, .chunks = chunk->count });
	list_sort(&placer->kinds, hardest_first);
	size_t placed = fill_greedily(placer, worst, scatter);
	/* If the first kind does not fit by itself, no search will help. */
	return placed == placer->kinds.n ||
	       (placed && worst == PREFER_NOT && chunks <= SEARCH_CHUNKS &&
		search(placer, (size_t)chunks, scatter));
}

static int64_t less(int64_t lacking, int64_t each, size_t count)
{
	int64_t all;

	return __builtin_mul_overflow(each, count, &all) ? 0 : MAX(lacking - all, 0);
}

bool place(struct placer *placer, struct amount total)
{
	size_t count = placer->offers.n;
	struct amount lacking = total;

	list_each (offer, &placer->offers)
		lacking = (struct amount){ less(lacking.cores, offer->free.cores, offer->count),
					   less(lacking.memory, offer->free.memory, offer->count),
					   less(lacking.gpus, offer->free.gpus, offer->count) };
	placer->candidates.n = 0;
	if (!count || lacking.cores || lacking.memory || lacking.gpus ||
	    !list_reserve(placer->arena, &placer->order, 2 * count) ||
	    !list_reserve(placer->arena, &placer->candidates, count + 2))
		return false;
	for (size_t i = 0; i < count; i++) {
		const struct candidate *offer = &placer->offers.at[i];

		placer->order.at[i] =
			(struct keyed){ (uint64_t)offer->preference << 60 |
						(uint64_t)offer->free.gpus << 40 |
						(uint64_t)offer->free.cores << 20 | offer->first,
					i };
	}
	keysort(placer->order.at, placer->order.at + count, count);
	for (size_t i = 0; i < count; i++)
		placer->candidates.at[placer->candidates.n++] =
			placer->offers.at[placer->order.at[i].place];
	return ((is_usable(placer, 0, PREFER_NEAR) && place_among(placer, PREFER_NEAR, total)) ||
		(placer->has_lent_offers && place_among(placer, PREFER_SHARED, total)) ||
		place_among(placer, PREFER_NOT, total)) &&
	       !placer->arena->exhausted;
}

void holdings_add(struct arena *arena, struct holding_list *holdings, struct holding holding)
{
	if (holdings->n) {
		struct holding *last = &holdings->at[holdings->n - 1];

		if (last->first + last->count == holding.first &&
		    amount_fits(last->amount, holding.amount) &&
		    amount_fits(holding.amount, last->amount)) {
			last->count += holding.count;
			return;
		}
	}
	list_add(arena, holdings, holding);
}

bool holdings_cover(const struct holding_list *holdings, size_t node)
{
	list_each (holding, holdings)
		if (node >= holding->first && node < holding->first + holding->count)
			return true;
	return false;
}

struct holding_list place_holdings(struct placer *placer)
{
	struct holding_list holdings = { 0 };

	list_each (candidate, &placer->candidates)
		if (candidate->chunks)
			holdings_add(placer->arena, &holdings,
				     (struct holding){
					     candidate->first, candidate->count,
					     placer->resources->exclusive ?
						     placer->nodes->at[candidate->first].capacity :
						     amount_plus(candidate->offered,
								 candidate->free, -1) });
	return holdings;
}

int64_t holdings_cores(const struct holding_list *holdings)
{
	int64_t cores = 0;

	list_each (holding, holdings)
		cores += holding->amount.cores * (int64_t)holding->count;
	return cores;
}

bool place_on_empty(struct placer *placer, const struct credentials *credentials,
		    const struct resources *resources, enum presence worst)
{
	const struct site_node *nodes = placer->nodes->at;

	if (!placer_begin(placer, credentials, resources))
		return false;
	for (size_t i = 0; i < placer->nodes->n; i += nodes[i].alike + 1)
		if (nodes[i].presence <= worst)
			placer_offer(placer, i, nodes[i].alike + 1, nodes[i].capacity,
				     PREFER_USUAL);
	return place(placer, resources_total(resources));
}

const char *place_node_that_is(const struct placer *placer, enum presence presence)
{
	list_each (piece, &placer->pieces)
		if (placer->nodes->at[piece->first].presence == presence)
			return placer->nodes->at[piece->first].name;
	return NULL;
}

const struct wait *place_obstacle(struct placer *placer, struct arena *arena,
				  const struct credentials *credentials,
				  const struct resources *resources)
{
	static const enum wait_cause causes[] = { [NODE_DOWN] = WAIT_NODE_AWAY,
						  [NODE_UNFIT] = WAIT_NODE_UNFIT,
						  [NODE_OFFLINE] = WAIT_NODE_OFFLINE };
	static const struct wait never = { WAIT_NEVER_FITS };

	if (place_on_empty(placer, credentials, resources, NODE_EXPECTED))
		return NULL;
	for (enum presence worst = NODE_DOWN; worst <= NODE_OFFLINE; worst++) {
		struct wait *wait = place_on_empty(placer, credentials, resources, worst) ?
					    arena_alloc(arena, 1, sizeof *wait) :
					    NULL;

		if (wait) {
			*wait = (struct wait){ causes[worst],
					       .subject = place_node_that_is(placer, worst) };
			return wait;
		}
	}
	return &never;
}
