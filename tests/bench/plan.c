/* One plan() with many waiting jobs on 100 nodes, under the default policy, with reasons and
 * estimates. */
#include "libcore/base/clock.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/config/config.h"
#include "libcore/policy/assign.h"

#define NOW INT64_C(1800000000)
#define USERS 50
#define ROUNDS 21

static struct error err;

static void require(bool ok)
{
	if (ok)
		return;
	BEST_EFFORT(fprintf(stderr, "plan benchmark: %s\n", err.text));
	exit(1);
}

static int64_t random_below(int64_t limit)
{
	static uint64_t state = 1;

	state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
	return (int64_t)(state >> 33) % limit;
}

static struct job draft(struct arena *arena, const struct world *world, int64_t count,
			struct amount each)
{
	struct job job = { .id = { (int64_t)world->jobs.n + 1, NO_INDEX },
			   .state = JOB_PENDING,
			   .queue = "workq",
			   .age = { NOW - random_below(86400) } };

	job.owner = arena_printf(arena, "user%" PRId64, random_below(USERS));
	job.resources.walltime = 600 + random_below(86400);
	list_add(arena, &job.resources.chunks, (struct chunk){ count, each, .host = "" });
	return job;
}

/*
 * Every node has a few cores free, but little memory, so no sum rules a job out: backfill has to
 * consider each one.
 */
static struct world make_world(struct arena *arena, const struct config *config, int64_t waiting)
{
	struct world world = { site_nodes(arena, &config->nodes, &(struct node_record_list){ 0 }) };

	list_each (node, &world.nodes) {
		node->presence = NODE_READY;
		for (int64_t i = 0; i < 4; i++) {
			struct job job = draft(arena, &world, 1, (struct amount){ 7, 31 * GIB });
			struct slot slot = { node->name, .memory = 31 * GIB };

			for (int64_t core = 0; core < 7; core++)
				list_add(arena, &slot.cores, 7 * i + core);
			job.state = JOB_RUNNING;
			job.started = NOW - random_below(600);
			list_add(arena, &job.slots, slot);
			list_add(arena, &world.jobs, job);
		}
	}
	for (int64_t i = 0; i < waiting; i++) {
		int64_t count = 1 + random_below(4), cores = 1 + random_below(32);
		struct job job = draft(arena, &world, count,
				       (struct amount){ cores, (5 + random_below(60)) * GIB });

		list_add(arena, &world.jobs, job);
	}
	return world;
}

static int compare_times(const void *a, const void *b)
{
	return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

static double median_ms(int64_t *times)
{
	qsort(times, ROUNDS, sizeof *times, compare_times);
	int64_t middle = times[ROUNDS / 2];
	return (double)middle / 1e6;
}

/* Each round has fresh memory, as a pass has. */
static double measure(const struct config *config, int64_t waiting)
{
	struct arena arena = { 0 };
	struct world world = make_world(&arena, config, waiting);
	int64_t surveys[ROUNDS], plans[ROUNDS];

	for (int round = 0; round < ROUNDS; round++) {
		struct arena scratch = { 0 };
		int64_t began = clock_boot_ns();
		struct survey survey;
		struct plan made;

		require(survey_take(&survey, &scratch, &world, &config->policy, NOW, &err));
		int64_t surveyed = clock_boot_ns();
		require(plan(&scratch, &survey.snapshot,
			     &(struct plan_request){ NOW, .explain = true }, &made, &err));
		plans[round] = clock_boot_ns() - surveyed;
		surveys[round] = surveyed - began;
		require((int64_t)made.ranking.count == waiting ||
			fail(&err, ERROR_SYSTEM, "not every job was in line"));
		arena_free(&scratch);
	}
	arena_free(&arena);
	double plan_ms = median_ms(plans);
	printf("plan() with %6" PRId64
	       " waiting jobs on 100 nodes %8.2f ms; its snapshot takes %.2f ms more\n",
	       waiting, plan_ms, median_ms(surveys));
	return plan_ms;
}

int main(void)
{
	struct arena arena = { 0 };
	struct config config;

	require(config_parse(&arena, "built in",
			     text_bytes("node \"cn[001-100]\" { cores = 32  memory = \"128gb\" }"),
			     &config, &err));
	double few = measure(&config, 10000), many = measure(&config, 100000);
	printf("ten times the jobs take %.1f times as long\n", many / few);
	arena_free(&arena);
	return 0;
}
