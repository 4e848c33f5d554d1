/* What a parser accepts must also be safe for the policy to compute with. */
#ifndef TICKQ_TESTS_FUZZ_REPLAY_H
#define TICKQ_TESTS_FUZZ_REPLAY_H

#include "libcore/sim/layouts.h"
#include "tests/fuzz/fuzz.h"

/* Replays the trace as qsim does. Every job must run or be dropped, and the record must load. */
static void require_replay(const struct config *config, const struct trace *trace)
{
	struct summary run = { "run", "policy", "" };
	struct chronicle_list loaded = { 0 };
	struct buf shown = { .arena = arena }, saved = { .arena = arena };

	if (!ACCEPTS(replay_run(arena, config, trace,
				&(struct replay_options){ .chronicle = &run.chronicle },
				&run.replay, err)) ||
	    !ACCEPTS(summary_make(arena, trace, &run, err)))
		return;
	for (size_t i = 0; i < trace->jobs.n; i++)
		REQUIRE(run.replay.fates[i].dropped ||
			run.replay.fates[i].start >= run.replay.fates[i].submit);
	sim_show_table(&(struct summary_list){ &run, 1, 1 }, ~0U, &shown);
	sim_show_json(&(struct summary_list){ &run, 1, 1 }, &shown);
	chronicles_write(&(struct chronicle_list){ &run.chronicle, 1, 1 }, &saved);
	REQUIRE(chronicles_read(arena, "saved", buf_bytes(&saved), &loaded, err));
}

#endif
