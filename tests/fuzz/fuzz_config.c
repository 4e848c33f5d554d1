/* Input: a tickq.conf. It goes through the pre-scan, libconfuse, validation and a few jobs. */
#include "libcore/base/textfile.h"
#include "libcore/config/prescan.h"
#include "libcore/sim/swf.h"
#include "tests/fuzz/replay.h"

#define MOST_NODES 64 /* for the jobs, which would else take most of the time */

static const char jobs[] = "; MaxProcs: 8\n"
			   "1 0 0 900 8 -1 -1 8 1000 -1 1 1 1 -1 1\n"
			   "2 1 0 90000 1 -1 -1 1 90000 -1 1 2 2 -1 1\n"
			   "3 2 0 10 64 -1 -1 64 60 -1 1 1 1 -1 2\n";

static size_t count_lines(const char *text)
{
	size_t count = 0;

	for (; *text; text++)
		count += *text == '\n';
	return count;
}

void fuzz_one(struct bytes input)
{
	struct prescan prescan;
	struct config config;
	struct trace trace = { 0 };

	if (ACCEPTS(prescan_config(arena, "tickq.conf", input, &prescan, err)))
		REQUIRE(count_lines(prescan.text) ==
			count_lines(textfile_normalise(arena, input).data));
	if (!ACCEPTS(config_parse(arena, "tickq.conf", input, &config, err))) {
		REQUIRE(err->kind == ERROR_CONFIG && strstr(error_line(arena, err), "tickq.conf"));
		return;
	}
	REQUIRE(config.nodes.n && config_queue(&config, config.any_queue.name));
	if (config.nodes.n > MOST_NODES)
		return;
	REQUIRE(swf_parse(arena, "jobs", text_bytes(jobs), false, &trace, err));
	require_replay(&config, &trace);
}
