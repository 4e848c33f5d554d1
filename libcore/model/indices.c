#include "libcore/model/indices.h"

#include "libcore/base/text.h"
#include "libcore/base/units.h"

SCHEMA(run, VALUE(1, run, first), VALUE(2, run, last), VALUE(3, run, step));

static int by_first(const void *a, const void *b)
{
	return COMPARE(((const struct run *)a)->first, ((const struct run *)b)->first);
}

static bool scan_after(const char **at, char mark, int64_t *value)
{
	if (**at != mark)
		return true;
	++*at;
	return scan_digits(at, value);
}

static bool parse_run(const char *text, struct run *run, struct error *err)
{
	const char *at = text;
	bool ok = scan_digits(&at, &run->first);

	run->last = run->first;
	run->step = 1;
	/* Grid Engine reads 1:10 as 1-10. */
	ok = ok && scan_after(&at, *at == ':' ? ':' : '-', &run->last) &&
	     scan_after(&at, ':', &run->step) && !*at;
	if (run->last > INDEX_LIMIT || run->step > INDEX_LIMIT)
		return fail(err, ERROR_VALUE, "array range %.80s %s the largest index, %" PRId64,
			    text, run->last > INDEX_LIMIT ? "goes past" : "has a step larger than",
			    INDEX_LIMIT);
	if (!ok || !run->step)
		return fail(err, ERROR_VALUE,
			    "\"%.80s\" is not an array range; write it like 1-100 or 0-98:2", text);
	if (run->last < run->first)
		return fail(err, ERROR_VALUE,
			    "array range %s ends before it starts; put the smaller index first",
			    text);
	run->last -= (run->last - run->first) % run->step;
	return true;
}

bool indices_parse(struct arena *arena, const char *text, struct indices *indices,
		   struct error *err)
{
	struct text_list pieces = text_split(arena, text, ',');

	*indices = (struct indices){ 0 };
	list_each (piece, &pieces) {
		struct run run;

		if (!parse_run(*piece, &run, err))
			return false;
		list_add(arena, indices, run);
	}
	list_sort(indices, by_first);
	return indices_check(indices, err);
}

bool indices_check(const struct indices *indices, struct error *err)
{
	int64_t previous = -1;

	if (indices->n > RUN_LIMIT)
		return fail(err, ERROR_TOO_LARGE, "the array has %zu ranges; the limit is %d",
			    indices->n, RUN_LIMIT);
	list_each (run, indices) {
		if (run->first <= previous || run->last < run->first || run->last > INDEX_LIMIT ||
		    run->step < 1 || run->step > INDEX_LIMIT ||
		    (run->last - run->first) % run->step)
			return fail(err, ERROR_VALUE,
				    "the array's ranges overlap at index %" PRId64
				    "; make them separate",
				    run->first);
		previous = run->last;
	}
	if (indices_count(indices) > TASK_LIMIT)
		return fail(err, ERROR_TOO_LARGE,
			    "the array has %" PRId64 " tasks; the limit is %" PRId64,
			    indices_count(indices), TASK_LIMIT);
	return true;
}

const char *indices_format(struct arena *arena, const struct indices *indices)
{
	struct buf text = { .arena = arena };

	list_each (run, indices) {
		buf_join(&text, ",", format_integer(arena, run->first));
		if (run->last > run->first)
			buf_printf(&text, "-%" PRId64, run->last);
		if (run->last > run->first && run->step > 1)
			buf_printf(&text, ":%" PRId64, run->step);
	}
	return buf_text(&text);
}

int64_t indices_count(const struct indices *indices)
{
	int64_t count = 0;

	list_each (run, indices)
		count += (run->last - run->first) / run->step + 1;
	return count;
}

int64_t indices_count_either(const struct indices *a, const struct indices *b)
{
	int64_t count = indices_count(a) + indices_count(b);

	for (size_t i = 0, k = 0; i < a->n && k < b->n;
	     *(a->at[i].last < b->at[k].last ? &i : &k) += 1) {
		int64_t first = MAX(a->at[i].first, b->at[k].first),
			last = MIN(a->at[i].last, b->at[k].last);

		count -= first <= last ? (last - first) / a->at[i].step + 1 : 0;
	}
	return count;
}

int64_t indices_after(const struct indices *indices, int64_t index)
{
	size_t low = 0, high = indices->n;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (indices->at[middle].last > index)
			high = middle;
		else
			low = middle + 1;
	}
	if (low == indices->n)
		return -1;
	const struct run *run = &indices->at[low];
	return index < run->first ? run->first :
				    index + run->step - (index - run->first) % run->step;
}

bool indices_contain(const struct indices *indices, int64_t index)
{
	return index >= 0 && indices_after(indices, index - 1) == index;
}

struct indices indices_without(struct arena *arena, const struct indices *indices, int64_t index)
{
	struct indices rest = { 0 };

	list_each (run, indices) {
		if (index < run->first || index > run->last || (index - run->first) % run->step) {
			list_add(arena, &rest, *run);
			continue;
		}
		if (index > run->first)
			list_add(arena, &rest,
				 (struct run){ run->first, index - run->step, run->step });
		if (index < run->last)
			list_add(arena, &rest,
				 (struct run){ index + run->step, run->last, run->step });
	}
	return rest;
}

int64_t indices_after_except(const struct indices *indices, const struct indices *except,
			     int64_t index)
{
	index = indices_after(indices, index);
	list_each (run, except)
		if (index >= run->first && index <= run->last)
			index = indices_after(indices, run->last);
	return index;
}

static void add_run(struct arena *arena, struct indices *indices, struct run run)
{
	if (!list_reserve(arena, indices, 1) || !indices->at)
		return;
	struct run *next = &indices->at[indices->n];
	if (indices->n && next[-1].step == run.step && next[-1].last + run.step == run.first)
		next[-1].last = run.last;
	else
		indices->at[indices->n++] = run;
}

void indices_append(struct arena *arena, struct indices *indices, int64_t index)
{
	if (!list_reserve(arena, indices, 1) || !indices->at)
		return;
	struct run *run = indices->n ? &indices->at[indices->n - 1] : NULL;

	if (run && (run->first == run->last || index == run->last + run->step))
		*run = (struct run){ run->first, index, index - run->last };
	else
		indices->at[indices->n++] = (struct run){ index, index, 1 };
}

struct indices indices_within(struct arena *arena, const struct indices *indices,
			      struct indices *spans)
{
	struct indices part = { 0 };
	size_t next = 0;
	int64_t done = -1;

	list_sort(spans, by_first);
	list_each (run, indices) {
		for (; next < spans->n && spans->at[next].first <= run->last; next++) {
			const struct run *span = &spans->at[next];

			int64_t from = MAX(MAX(span->first, done + 1), run->first),
				to = MIN(span->last, run->last);

			from += (run->step - (from - run->first) % run->step) % run->step;
			if (from <= to) {
				done = to - (to - from) % run->step;
				add_run(arena, &part, (struct run){ from, done, run->step });
			}
			if (span->last > run->last)
				break;
		}
	}
	return part;
}
