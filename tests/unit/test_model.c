#include "libcore/model/lifecycle.h"
#include "libcore/model/shares.h"
#include "tests/unit/check.h"

#include <math.h>

static const char *reformatted(const char *text)
{
	struct indices indices;

	return indices_parse(arena, text, &indices, err) ? indices_format(arena, &indices) :
							   "refused";
}

static void array_ranges(void)
{
	static const char *const bad[] = { "9-1", "1-5:0",	"1-5,3",
					   "",	  "1-",		"a",
					   "-1",  "0-10000000", "1-99999999999999999999" };

	CHECK_TEXT(reformatted("0-9:2"), "0-8:2");
	CHECK_TEXT(reformatted("7-9,1,4"), "1,4,7-9");
	CHECK_TEXT(reformatted("1-10000000"), "1-10000000");
	for (size_t i = 0; i < COUNT_OF(bad); i++)
		CHECK_TEXT(reformatted(bad[i]), "refused");
}

static void taking_indices(void)
{
	enum { SIZE = 100 };
	bool present[SIZE];
	struct indices indices;

	CHECK(indices_parse(arena, "0-30:3,40-99", &indices, err));
	for (int i = 0; i < SIZE; i++)
		present[i] = i >= 40 || (i <= 30 && i % 3 == 0);
	for (int round = 0; round < 300; round++) {
		int64_t taken = random_below(SIZE), count = 0;

		indices = indices_without(arena, &indices, taken);
		present[taken] = false;
		for (int i = 0; i < SIZE; i++) {
			CHECK_INT(indices_contain(&indices, i), present[i]);
			count += present[i];
		}
		CHECK_INT(indices_count(&indices), count);
		CHECK(indices_check(&indices, err));
	}
}

static void job_references(void)
{
	static const char *const bad[] = { "",	   "x",	     "4x", "4[",
					   "4[a]", "4[3-1]", "4.", "99999999999999999999" };
	struct job_reference reference;

	CHECK(job_reference_parse(arena, "42[3].head.lab@head", &reference));
	CHECK(reference.number == 42 && reference.first == 3 && reference.last == 3);
	CHECK(job_reference_is_for(&reference, "head") &&
	      !job_reference_is_for(&reference, "other"));
	CHECK(job_reference_parse(arena, "42[]", &reference) && reference.has_brackets &&
	      reference.first == NO_INDEX);
	for (size_t i = 0; i < COUNT_OF(bad); i++)
		CHECK(!job_reference_parse(arena, bad[i], &reference));
}

static void deleted_jobs_never_start(void)
{
	int deleted_runs = 0;

	for (int round = 0; round < 2000; round++) {
		struct job job = { 0 };
		bool doomed = false;

		for (int step = 0; step < 60; step++) {
			enum event_kind event = (enum event_kind)random_below(EVENT_KIND_COUNT);
			struct job before = job;

			if (!job_advance(&job, event, step, err)) {
				CHECK(job.state == before.state && job.revision == before.revision);
				continue;
			}
			CHECK(before.state != JOB_FINISHED);
			CHECK(!doomed || job.state == JOB_STOPPING || job.state == JOB_FINISHED);
			doomed |= event == EVENT_STOP_ASKED;
		}
		deleted_runs += doomed;
	}
	CHECK(deleted_runs > 100);
}

static void verdicts(void)
{
	const struct job waiting = { .state = JOB_PENDING },
			 running = { .state = JOB_RUNNING, .started = 1 };
	const struct job good = { .state = JOB_FINISHED, .started = 1, .ending.cause = END_EXITED };
	const struct job bad = { .state = JOB_FINISHED, .started = 1, .ending = { END_EXITED, 1 } };
	const struct job unstarted = { .state = JOB_FINISHED, .ending.cause = END_DELETED };
	const struct job *parents[] = { &waiting, &running, &good, &bad, &unstarted, NULL };
	static const char *const expected[] = { [AFTER_START] = "?yyynn",
						[AFTER_OK] = "??ynnn",
						[AFTER_NOT_OK] = "??nyyn",
						[AFTER_ANY] = "??yyyy" };

	for (enum dependency_kind kind = 0; kind <= AFTER_ANY; kind++)
		for (size_t i = 0; i < COUNT_OF(parents); i++)
			CHECK_INT(
				"?yn"[dependency_verdict(&(struct dependency){ kind }, parents[i])],
				expected[kind][i]);
}

static struct indices random_part(const struct indices *whole, bool *members)
{
	struct indices spans = { 0 };

	for (int64_t left = random_below(5); left > 0; left--) {
		int64_t first = random_below(60) - 5, last = first + random_below(12);

		list_add(arena, &spans, (struct run){ first, last });
		for (int64_t i = MAX(first, 0); i <= last; i++)
			members[i] = indices_contain(whole, i);
	}
	return indices_within(arena, whole, &spans);
}

static void startable_tasks(void)
{
	for (int round = 0; round < 2000; round++) {
		bool blocked[70] = { 0 }, held[70] = { 0 };
		struct job job = { .id.index = NO_INDEX };
		struct array *array = &job.array;
		int64_t startable = 0, previous = -1;

		CHECK(indices_parse(arena, "0-9,10-30:4,31,33-59:2", &array->all, err));
		array->untouched = indices_without(arena, &array->all, random_below(60));
		array->blocked = random_part(&array->untouched, blocked);
		array->held = random_part(&array->untouched, held);
		CHECK(indices_check(&array->held, err));
		for (int64_t i = 0; i < 60; i++) {
			CHECK_INT(indices_contain(&array->held, i), held[i]);
			if (!indices_contain(&array->untouched, i) || blocked[i] || held[i])
				continue;
			CHECK_INT(array_next_startable(array, previous), i);
			previous = i;
			startable++;
		}
		CHECK_INT(job_startable(&job, 0), startable);
	}
}

static void decay(void)
{
	const struct policy week = { .half_life = 604800 }, never = { 0 };
	const struct usage usage = { .core_seconds = 1000, .as_of = 100 };
	const struct usage first_half = { .core_seconds = usage_of_run(4, 50000, &week) };

	CHECK(fabs(usage_at(&usage, 100 + 604800, &week) - 500) < 1e-9);
	CHECK(fabs(usage_at(&usage, 100 + INT64_C(30) * 86400, &week) - 51.3) < 0.1);
	CHECK_INT(usage_at(&usage, 0, &week), 1000);
	CHECK_INT(usage_at(&usage, 999999999, &never), 1000);
	CHECK_INT(usage_of_run(4, 10, &never), 40);
	CHECK(fabs(usage_at(&first_half, 50000, &week) + first_half.core_seconds -
		   usage_of_run(4, 100000, &week)) < 1e-6);
}

const struct test tests[] = {
	{ "array ranges", array_ranges },
	{ "taking indices agrees with a plain set", taking_indices },
	{ "so do the tasks that are neither held nor blocked", startable_tasks },
	{ "job references", job_references },
	{ "no events lead from deletion back to a start", deleted_jobs_never_start },
	{ "each dependency against each kind of parent", verdicts },
	{ "usage decays the same however it is split", decay },
	{ 0 },
};
