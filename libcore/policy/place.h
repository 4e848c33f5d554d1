/*
 * Fitting a job's chunks onto nodes. A job goes on one node if one will hold it, and on the
 * fullest node that will, so that whole nodes and GPUs stay free for jobs that need them.
 */
#ifndef TICKQ_POLICY_PLACE_H
#define TICKQ_POLICY_PLACE_H

#include "libcore/model/snapshot.h"

/* What one node has to offer. */
struct vacancy {
	struct amount free;
	bool whole; /* no job uses the node */
};

struct piece {
	const struct chunk *chunk;
	size_t node;	  /* its place in the list of nodes */
	size_t candidate; /* the search's own position */
};
struct piece_list LIST_OF(struct piece);

struct candidate {
	size_t node;
	struct amount free;
	size_t pieces;
};

/* Set `arena` and `nodes`; the rest is working space that calls share. */
struct placer {
	struct arena *arena;
	const struct site_node_list *nodes;
	struct LIST_OF(struct candidate) candidates;
	struct piece_list pieces; /* after a success: one for each chunk, in the job's order */
};

/*
 * Given one vacancy for each node, finds room. The answer is exact for chunks that are all alike.
 * Unlike chunks are a packing problem, on which the search spends a bounded effort.
 */
bool place(struct placer *placer, const char *queue, const struct resources *resources,
	   const struct vacancy *vacancies);

/* After a success: the cores that others lose, which for an exclusive job are all those of its
 * nodes. */
int64_t place_cores_held(const struct placer *placer, const struct resources *resources);

/* ERROR_TOO_LARGE if more is asked than there is: "it asks for N cores<where>, and <holder> M". */
MUST_CHECK bool amount_check(struct arena *arena, struct amount asked, const char *where,
			     struct amount there, const char *holder, struct error *err);

/* Whether the job would fit if the nodes were empty. If not, ERROR_TOO_LARGE gives both numbers. */
MUST_CHECK bool place_check(struct arena *arena, const struct site_node_list *nodes,
			    const char *queue, const struct resources *resources,
			    int64_t *cores_held, struct error *err);

#endif
