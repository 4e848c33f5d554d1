/*
 * Fitting a job's chunks onto the nodes that are offered. A job goes on one node if one will hold
 * it, and on the fullest nodes that will, so that whole nodes and GPUs stay free for jobs that need
 * them.
 *
 *     placer_begin(), placer_offer() for each run of like nodes, place()
 */
#ifndef TICKQ_POLICY_PLACE_H
#define TICKQ_POLICY_PLACE_H

#include "libcore/base/keysort.h"
#include "libcore/policy/snapshot.h"

/* Before fullness comes this. A job is first tried on its near nodes alone. */
enum preference {
	PREFER_NEAR,
	PREFER_GLADLY,
	PREFER_USUAL,
	PREFER_SHARED, /* with other types of job; the placer itself gives this and the next */
	PREFER_LENT,
	PREFER_NOT
};

/* A run of like nodes, on each of which the same is free. */
struct candidate {
	size_t first, count;
	struct amount offered, free;
	enum preference preference;
	int64_t chunks; /* placed on each */
};
struct candidate_list LIST_OF(struct candidate);

/* So many chunks of one kind, on each of a run of nodes. */
struct piece {
	const struct chunk *chunk;
	size_t first, count;
	int64_t chunks;
};
struct piece_list LIST_OF(struct piece);

/* Set `arena` and `nodes`; the rest is working space that calls share. */
struct placer {
	struct arena *arena;
	const struct site_node_list *nodes;
	const struct credentials *credentials;
	const struct resources *resources;
	struct amount smallest; /* that any of its chunks needs */
	bool names_hosts;
	bool has_lent_offers;
	struct candidate_list offers, candidates; /* the second in the order of trying */
	struct LIST_OF(struct keyed) order;
	struct piece_list kinds;  /* of chunk, hardest first */
	struct piece_list pieces; /* after a success */
};

/* False if there are no chunks. */
MUST_CHECK bool placer_begin(struct placer *placer, const struct credentials *credentials,
			     const struct resources *resources);
void placer_offer(struct placer *placer, size_t first, size_t count, struct amount free,
		  enum preference preference);

/*
 * The answer is exact for chunks that are all alike. Unlike chunks are a packing problem, on which
 * the search spends a bounded effort.
 */
bool place(struct placer *placer, struct amount total);

/* After a success: what it takes of each node, and the cores of that. */
struct holding_list place_holdings(struct placer *placer);

/* Adds to the last holding if it continues that. */
void holdings_add(struct arena *arena, struct holding_list *holdings, struct holding holding);
int64_t holdings_cores(const struct holding_list *holdings);

bool node_suits(const struct site_node *node, const struct chunk *chunk);

/* Whether it would fit if the nodes were empty, of those at least as present as `worst`. */
bool place_on_empty(struct placer *placer, const struct credentials *credentials,
		    const struct resources *resources, enum presence worst);

/*
 * NULL if it would fit on the nodes that can be reached, were they empty; else why it cannot start.
 */
const struct wait *place_obstacle(struct placer *placer, struct arena *arena,
				  const struct credentials *credentials,
				  const struct resources *resources);

/* A node of the last placement that is in that state, or NULL. */
const char *place_node_that_is(const struct placer *placer, enum presence presence);

bool holdings_cover(const struct holding_list *holdings, size_t node);

#endif
