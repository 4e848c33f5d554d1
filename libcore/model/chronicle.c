#include "libcore/model/chronicle.h"

#include "libcore/base/text.h"

#define FILE_MARK "tickq saved runs 1\n"
#define SHORTEST_RUN_S 10
#define TIME_LIMIT (INT64_C(1) << 38) /* beyond the year 9999, and far from overflow */

struct saved {
	struct chronicle_list chronicles;
	bool is_whole; /* it comes last */
};

SCHEMA(use_sample, VALUE(1, use_sample, date), VALUE(2, use_sample, cores),
       VALUE(3, use_sample, busy_cores));
SCHEMA(berth, VALUE(1, berth, first), VALUE(2, berth, count), VALUE(3, berth, cores));
SCHEMA(stint, RECORD(1, stint, id, job_id), VALUE(2, stint, name), VALUE(3, stint, user),
       VALUE(4, stint, group), CHOICE(5, stint, outcome, STINT_OUTCOME_COUNT),
       VALUE(6, stint, started), VALUE(7, stint, run), VALUE(8, stint, wait),
       VALUE(9, stint, effective_wait), VALUE(10, stint, cores), VALUE(11, stint, walltime),
       VALUE(12, stint, points), VALUE(13, stint, hides_points), RECORDS(14, stint, berths, berth),
       VALUE(15, stint, renewed));
SCHEMA(chronicle_node, VALUE(1, chronicle_node, name), VALUE(2, chronicle_node, cores));
SCHEMA(allotment, VALUE(1, allotment, name), VALUE(2, allotment, share));
SCHEMA(chronicle, VALUE(1, chronicle, label), VALUE(2, chronicle, source),
       VALUE(3, chronicle, is_simulated), VALUE(4, chronicle, since), VALUE(5, chronicle, until),
       VALUE(6, chronicle, dropped), RECORDS(7, chronicle, nodes, chronicle_node),
       RECORDS(8, chronicle, stints, stint), RECORDS(9, chronicle, absences, absence),
       RECORDS(10, chronicle, samples, use_sample), RECORDS(11, chronicle, projects, allotment),
       RECORDS(12, chronicle, users, allotment), VALUE(13, chronicle, is_complete));
SCHEMA(saved, RECORDS(1, saved, chronicles, chronicle), VALUE(2, saved, is_whole));

static int by_first(const void *a, const void *b)
{
	return COMPARE(((const struct berth *)a)->first, ((const struct berth *)b)->first);
}

void berths_tidy(struct berth_list *berths, bool sums_cores)
{
	size_t kept = 0;

	list_sort(berths, by_first);
	for (size_t i = 0; i < berths->n;) {
		struct berth next = berths->at[i], *last = kept ? &berths->at[kept - 1] : NULL;

		while (++i < berths->n && berths->at[i].first == next.first &&
		       berths->at[i].count == next.count)
			next.cores += sums_cores ? berths->at[i].cores : 0;
		if (last && last->first + last->count == next.first && last->cores == next.cores)
			last->count += next.count;
		else
			berths->at[kept++] = next;
	}
	berths->n = kept;
}

double bounded_slowdown(int64_t wait, int64_t run)
{
	return MAX((double)(wait + run) / (double)MAX(run, SHORTEST_RUN_S), 1);
}

/* False if no project is below that one. */
static bool allot_below(struct arena *arena, const struct holder_list *projects, const char *parent,
			double share, struct allotment_list *leaves)
{
	double all = 0;
	bool found = false;

	list_each (project, projects)
		all += text_is(text_or(project->parent, ""), parent) ? (double)project->shares : 0;
	list_each (project, projects) {
		if (!text_is(text_or(project->parent, ""), parent))
			continue;
		double own = all > 0 ? share * (double)project->shares / all : 0;
		if (!allot_below(arena, projects, project->name, own, leaves))
			list_add(arena, leaves, (struct allotment){ project->name, own });
		found = true;
	}
	return found;
}

void chronicle_allot(struct arena *arena, const struct policy *policy, struct chronicle *chronicle)
{
	if (allot_below(arena, &policy->projects, "", 1, &chronicle->projects))
		return;
	list_each (user, &policy->users)
		list_add(arena, &chronicle->users,
			 (struct allotment){ user->name, (double)user->shares });
}

void chronicles_write(const struct chronicle_list *chronicles, struct buf *out)
{
	buf_puts(out, FILE_MARK);
	codec_encode(out, &saved_schema, &(struct saved){ *chronicles, true });
}

static bool within(int64_t value, int64_t most)
{
	return value >= 0 && value <= most;
}

static bool stint_is_sound(const struct stint *stint, int64_t nodes)
{
	list_each (berth, &stint->berths)
		if (!within(berth->first, nodes) || !within(berth->count, nodes - berth->first) ||
		    !within(berth->cores, CORE_LIMIT))
			return false;
	return within(stint->started, TIME_LIMIT) && within(stint->run, TIME_LIMIT) &&
	       within(stint->wait, TIME_LIMIT) && within(stint->effective_wait, TIME_LIMIT) &&
	       within(stint->renewed, TIME_LIMIT) && within(stint->cores, INT32_MAX);
}

static bool is_sound(const struct chronicle *chronicle)
{
	bool sound = within(chronicle->until, TIME_LIMIT) && !chronicle->samples.n &&
		     within(chronicle->since, chronicle->until);

	list_each (node, &chronicle->nodes)
		sound &= within(node->cores, CORE_LIMIT);
	list_each (stint, &chronicle->stints)
		sound &= stint_is_sound(stint, (int64_t)chronicle->nodes.n);
	list_each (absence, &chronicle->absences)
		list_each (lodging, &absence->lodgings)
			sound &= within(lodging->amount.cores, CORE_LIMIT);
	return sound;
}

bool chronicles_read(struct arena *arena, const char *path, struct bytes contents,
		     struct chronicle_list *chronicles, struct error *err)
{
	const char *body = text_after(contents.data, FILE_MARK);
	struct saved saved;

	if (!body)
		return fail(err, ERROR_SYSTEM,
			    "%s is not a run that qsim saved; make one of a log with qsim --save "
			    "FILE LOG",
			    path);
	bool sound = codec_decode(arena, &saved_schema,
				  (struct bytes){ body, contents.size - strlen(FILE_MARK) }, &saved,
				  err) &&
		     saved.is_whole && saved.chronicles.n;
	list_each (chronicle, &saved.chronicles) {
		sound = sound && is_sound(chronicle);
		list_add(arena, chronicles, *chronicle);
	}
	return arena_check(arena, err) &&
	       (sound ||
		fail(err, ERROR_SYSTEM, "%s is cut short or damaged; save it again", path));
}
