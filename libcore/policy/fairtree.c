#include "libcore/policy/fairtree.h"

#include <math.h>

struct contender {
	const struct branch *branch;
	double level;
};
struct contender_list LIST_OF(struct contender);

struct walk {
	struct arena *arena;
	struct standing *standings;
	struct contender_list *children; /* of each branch */
	size_t users, ranked;
	size_t tied; /* users at the present rank, who are not yet counted in `ranked` */
};

static int best_first(const void *left, const void *right)
{
	const struct contender *a = left, *b = right;
	int order = COMPARE(b->level, a->level);

	return order ? order : COMPARE(a->branch->place, b->branch->place);
}

static void visit(struct walk *walk, struct contender_list *siblings)
{
	list_sort(siblings, best_first);
	for (size_t i = 0; i < siblings->n;) {
		struct contender_list pooled = { 0 };
		double level = siblings->at[i].level;

		for (; i < siblings->n && !COMPARE(siblings->at[i].level, level); i++) {
			const struct branch *branch = siblings->at[i].branch;

			list_each (child, &walk->children[branch->place])
				list_add(walk->arena, &pooled, *child);
			if (branch->is_user)
				walk->standings[branch->place].rank =
					(double)(walk->users - walk->ranked) / (double)walk->users;
			walk->tied += branch->is_user;
		}
		visit(walk, &pooled);
		walk->ranked += walk->tied;
		walk->tied = 0;
	}
}

bool fairtree_rank(struct arena *arena, const struct census *census, struct standing *standings)
{
	size_t count = census->branches.n;
	struct walk walk = { arena, standings, arena_alloc(arena, count, sizeof *walk.children) };
	double *shares = arena_alloc(arena, count, sizeof *shares);
	bool *peopled = arena_alloc(arena, count, sizeof *peopled);

	if (!walk.children || !shares || !peopled)
		return false;
	for (size_t i = count - 1; i > 0; i--) {
		const struct branch *branch = census->branches.at[i];

		shares[branch->parent->place] += branch->shares;
		peopled[i] |= branch->is_user;
		peopled[branch->parent->place] |= peopled[i];
		walk.users += branch->is_user;
	}
	for (size_t i = 1; i < count; i++) {
		const struct branch *branch = census->branches.at[i];
		size_t parent = branch->parent->place;
		double level = branch->shares > 0 ? HUGE_VAL : 0;

		/* One division, so that rounding parts no tie. */
		if (branch->shares > 0 && standings[i].usage > 0)
			level = branch->shares * standings[parent].usage /
				(shares[parent] * standings[i].usage);
		if (peopled[i])
			list_add(arena, &walk.children[parent],
				 (struct contender){ branch, level });
	}
	visit(&walk, &walk.children[0]);
	return !arena->exhausted;
}
