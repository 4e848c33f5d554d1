#include "libcore/sim/record.h"

#include "libcore/base/text.h"

void record_stint(struct arena *arena, const struct trace_job *job, const struct fate *fate,
		  const struct running *running, int64_t now, struct chronicle *chronicle)
{
	bool is_lost = now - running->started < fate->run;
	struct stint stint = {
		.id = { job->number, NO_INDEX },
		.user = job->user,
		.group = text_or(fate->project, job->group),
		.outcome = is_lost ? STINT_LOST : STINT_ENDED,
		.started = running->started,
		.run = now - running->started,
		.wait = fate->start - fate->submit,
		.effective_wait = fate->effective_wait,
		.cores = running->cores,
		.walltime = running->end == NO_END ? 0 : running->end - running->started,
		.points = is_lost ? 0 : fate->points,
	};

	list_each (holding, &running->holdings)
		list_add(arena, &stint.berths,
			 (struct berth){ (int64_t)holding->first, (int64_t)holding->count,
					 holding->amount.cores });
	berths_tidy(&stint.berths, true);
	list_add(arena, &chronicle->stints, stint);
}

static void record_outages(const struct machine *machine, const struct closure_list *closures,
			   enum absence_kind kind, struct chronicle *chronicle)
{
	list_each (closure, closures) {
		struct absence absence = { kind, "outage", closure->start, closure->end };

		holdings_each (node, holding, &closure->holdings)
			list_add(machine->arena, &absence.lodgings,
				 (struct lodging){ machine->whole.at[node].name, holding->amount });
		list_add(machine->arena, &chronicle->absences, absence);
	}
}

void record_machine(const struct machine *machine, const struct replay *replay, int64_t began,
		    struct chronicle *chronicle)
{
	struct arena *arena = machine->arena;

	chronicle->is_simulated = chronicle->is_complete = true;
	chronicle->since = began + MIN(replay->first_submit, replay->last_end);
	chronicle->until = began + replay->last_end;
	list_each (drop, &replay->drops)
		chronicle->dropped += drop->count;
	list_each (node, &machine->whole)
		list_add(arena, &chronicle->nodes,
			 (struct chronicle_node){ node->name, node->capacity.cores });
	record_outages(machine, &machine->failures, ABSENCE_DOWN, chronicle);
	record_outages(machine, &machine->announced, ABSENCE_MAINTENANCE, chronicle);
	list_each (maintenance, &machine->config->maintenance)
		absences_add_windows(arena, maintenance, chronicle->since, chronicle->until,
				     &chronicle->absences);
	chronicle_allot(arena, &machine->config->policy, chronicle);
}
