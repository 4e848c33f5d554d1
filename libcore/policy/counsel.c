#include "libcore/policy/counsel.h"

#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/policy/quota.h"

static bool share_nodes(const struct site_node_list *nodes, const struct credentials *a,
			const struct credentials *b)
{
	if (a->is_booked || b->is_booked)
		return text_is(a->queue, b->queue);
	for (size_t i = 0; i < nodes->n; i += nodes->at[i].alike + 1)
		if (node_welcome(&nodes->at[i], a) != WELCOME_NONE &&
		    node_welcome(&nodes->at[i], b) != WELCOME_NONE)
			return true;
	return false;
}

static void view_line(struct arena *arena, const struct situation *situation,
		      const struct forecast *forecasts, const struct waiting *own,
		      struct line_view *line)
{
	const struct world *world = situation->world;
	bool *seen = arena_alloc(arena, world->jobs.n, sizeof *seen);

	for (size_t rank = 0; seen && rank < situation->plan.ranking.count; rank++) {
		const struct waiting *other = situation_at(situation, rank);
		const struct job *job = &world->jobs.at[other->tag];

		line->has_room |=
			other->tag == own->tag && situation_verdict(situation, rank)->has_room;
		if (seen[other->tag])
			continue;
		seen[other->tag] = true;
		line->length++;
		if (other == own)
			line->place = line->length;
		if (line->place || !share_nodes(&world->nodes, &own->party->credentials,
						&other->party->credentials))
			continue;
		line->rival_cores = add_capped(
			line->rival_cores, multiply_capped(other->total.cores, job_unstarted(job)));
		if (line->rivals++ < RIVALS_SHOWN)
			list_add(arena, &line->first_rivals,
				 (struct rival){ job->id, job_is_array(job), job->owner,
						 other->total.cores, other->walltime,
						 forecasts[other->tag].estimate,
						 job_unstarted(job) });
	}
}

static void count_against_limit(struct arena *arena, const struct situation *situation,
				const struct waiting *own, const struct wait *wait,
				struct counsel *counsel)
{
	struct tally *tallies = quota_tally(arena, &situation->survey.snapshot);
	const int64_t *used = NULL;

	for (size_t i = 0; tallies && i < own->party->quota_count; i++)
		if (text_is(own->party->quotas[i]->holder, wait->subject))
			used = &tallies[own->party->quotas[i]->place].running[wait->measure];
	if (!used)
		return;
	counsel->limit_running = *used;
	list_each (start, &situation->plan.starts)
		quota_count_running(tallies, start->job->party, holdings_cores(&start->holdings),
				    start->job->total.gpus);
	list_each (room, &situation->plan.reservations)
		if (room->job->tag != own->tag)
			quota_count_running(tallies, room->job->party,
					    holdings_cores(&room->holdings), room->job->total.gpus);
	counsel->limit_kept = *used - counsel->limit_running;
}

static void find_predecessor(const struct situation *situation, const struct forecast *forecasts,
			     size_t place, struct counsel *counsel)
{
	const struct job_list *jobs = &situation->world->jobs;
	int64_t start = counsel->estimate.start;

	if (counsel->estimate.prospect != PROSPECT_DATED || counsel->estimate.is_rough ||
	    start == jobs->at[place].not_before)
		return;
	list_each (closure, &situation->survey.snapshot.closures)
		if (closure->end == start)
			counsel->after_window = closure->name;
	for (size_t i = 0; !counsel->after_window && i < jobs->n; i++)
		if (forecasts[i].end == start && !job_is_array(&jobs->at[i]))
			counsel->after_job = jobs->at[i].id;
}

void counsel_fill(struct arena *arena, const struct situation *situation,
		  const struct forecast *forecasts, size_t place, const struct wait *wait,
		  struct counsel *counsel)
{
	const struct start *start = situation_start(situation, place);
	size_t rank = situation_rank(situation, place);

	if (start) {
		holdings_each (node, holding, &start->holdings)
			list_add(arena, &counsel->nodes, situation->world->nodes.at[node].name);
		return;
	}
	find_predecessor(situation, forecasts, place, counsel);
	if (rank == SIZE_MAX)
		return;
	view_line(arena, situation, forecasts, situation_at(situation, rank), &counsel->line);
	if (wait->cause == WAIT_HARD_LIMIT || wait->cause == WAIT_SOFT_LIMIT)
		count_against_limit(arena, situation, situation_at(situation, rank), wait, counsel);
}
