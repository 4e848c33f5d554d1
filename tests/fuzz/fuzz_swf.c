/* Input: a log in SWF; then a list of outages; then the name of a policy. */
#include "libcore/sim/swf.h"
#include "tests/fuzz/replay.h"

#define MOST_REPLAYED 12

static void require_same_export(const struct trace *trace)
{
	struct buf text = { .arena = arena };
	struct trace again = { 0 };

	swf_format(trace, &text);
	REQUIRE(swf_parse(arena, "export", buf_bytes(&text), false, &again, err));
	REQUIRE(again.jobs.n == trace->jobs.n && again.procs == trace->procs);
	for (size_t i = 0; i < again.jobs.n; i++) {
		const struct trace_job *a = &trace->jobs.at[i], *b = &again.jobs.at[i];

		REQUIRE(a->submit == b->submit && a->run == b->run && a->cores == b->cores &&
			a->walltime == b->walltime);
	}
}

void fuzz_one(struct bytes input)
{
	struct bytes log = take_part(&input), outages = take_part(&input);
	struct text_list policy = take_words(&input);
	struct trace trace = { 0 };
	struct config config;

	if (!ACCEPTS(swf_parse(arena, "log", log, log.size % 2, &trace, err)) ||
	    !ACCEPTS(trace_parse_outages(arena, "outages", outages, &trace, err))) {
		REQUIRE(*err->where);
		return;
	}
	trace_filter(arena, &trace,
		     &(struct trace_filter){ .to = INT64_MAX, .widest = INT64_MAX, .load = 1 });
	require_same_export(&trace);
	REQUIRE(config_parse(arena, "", text_bytes(""), &config, err));
	if (trace.jobs.n && trace.jobs.n <= MOST_REPLAYED &&
	    (!policy.n || ACCEPTS(config_use_policy(&config, *policy.at, err))))
		require_replay(&config, &trace);
}
