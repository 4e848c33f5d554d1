/*
 * Input: values of -l, one a line, for PBS and TORQUE and for Grid Engine; then the name and the
 * range of -pe. Each line is also tried as the other small values that options have.
 */
#include "libcore/dialect/ge/resources.h"
#include "libcore/dialect/pbs/values.h"
#include "tests/fuzz/fence.h"
#include "tests/fuzz/fuzz.h"

/* What is accepted is within the limits. */
static void apply(const struct submission *submission)
{
	struct resources resources = { 0 };

	if (!ACCEPTS(resources_apply(arena, &resources, &submission->wish, err)))
		return;
	struct amount total = resources_total(&resources);
	REQUIRE(total.cores >= 1 && total.cores <= CORE_LIMIT);
	REQUIRE(total.gpus >= 0 && total.gpus <= GPU_LIMIT);
	REQUIRE(total.memory >= 0 && total.memory <= SIZE_LIMIT);
	REQUIRE(resources.walltime >= 0 && resources.walltime <= DURATION_LIMIT);
	REQUIRE(resources_chunk_count(&resources) <= CHUNK_LIMIT);
	round_trip(&resources_schema, &resources);
}

static void read_pbs(const struct text_list *lists)
{
	struct written_resources written = { 0 };
	struct submission submission = { 0 };

	list_each (list, lists)
		if (!ACCEPTS(pbs_resources_gather(arena, *list, list == lists->at ? "job.sh:2" : "",
						  &written, &submission.detail.notices, err)))
			return;
	if (ACCEPTS(pbs_resources_read(arena, &written, &submission, err)))
		apply(&submission);
}

static void read_ge(const struct text_list *lists, const struct text_list *pe)
{
	struct written_resources written = { 0 }, others = { 0 };
	struct submission submission = { 0 };
	struct ge_needs needs = { 0 };

	list_each (list, lists) {
		BEST_EFFORT(ge_resources_are_own(arena, *list) ||
			    ge_resources_are_pbs(arena, *list));
		if (!ACCEPTS(ge_resources_gather(arena, *list, "", &written, err)))
			return;
	}
	if ((pe->n > 1 && !ACCEPTS(ge_slots_read(arena, pe->at[0], pe->at[1], &needs, err))) ||
	    !ACCEPTS(ge_resources_read(arena, &written, &needs, &others, &submission, err)) ||
	    !ACCEPTS(pbs_resources_read(arena, &others, &submission, err)))
		return;
	ge_needs_wish(&needs, &submission);
	if (needs.least_slots)
		ge_needs_shape(arena, &needs, needs.least_slots, needs.is_mpi, &submission.wish);
	apply(&submission);
}

static void read_values(const char *text)
{
	struct submission submission = { 0 };
	int64_t value, again;

	if (ACCEPTS(parse_size("size", text, &value, err)))
		REQUIRE(parse_size("size", format_size(arena, value), &again, err) &&
			again == value);
	if (ACCEPTS(parse_duration("time", text, &value, err)))
		REQUIRE(parse_duration("time", format_duration(arena, value), &again, err) &&
			again == value);
	if (ACCEPTS(pbs_parse_date(text, FENCE_DATE, &value, err)))
		REQUIRE(value <= LATEST_DATE + DAY_S);
	if (ACCEPTS(pbs_parse_array(arena, text, &submission, err)))
		REQUIRE(indices_count(&submission.tasks) >= 1 &&
			indices_count(&submission.tasks) <= TASK_LIMIT);
	if (ACCEPTS(pbs_parse_dependency(arena, text, &submission.dependencies, err)))
		REQUIRE(submission.dependencies.n);
}

void fuzz_one(struct bytes input)
{
	struct text_list lists = take_words(&input), pe = take_words(&input);

	read_pbs(&lists);
	read_ge(&lists, &pe);
	list_each (list, &lists)
		read_values(*list);
}
