#include "libcore/base/hostrange.h"

#include "libcore/base/text.h"
#include "libcore/base/units.h"

struct expansion {
	struct arena *arena;
	const char *range;
	struct text_list *names;
	struct error *err;
};

bool host_name_is_valid(const char *name)
{
	return text_only(name, LETTERS DIGITS "._-") && !char_in(*name, ".-") &&
	       strlen(name) <= HOST_NAME_LIMIT;
}

static bool malformed(const struct expansion *job)
{
	return fail(job->err, ERROR_VALUE,
		    "\"%.80s\" is neither a host name nor a range; write it like cn01 or "
		    "cn[01-16], with names of up to %d bytes",
		    job->range, HOST_NAME_LIMIT);
}

static bool add_name(const struct expansion *job, const char *name)
{
	if (!arena_check(job->arena, job->err))
		return false;
	if (!host_name_is_valid(name))
		return malformed(job);
	if (job->names->n >= HOST_LIMIT)
		return fail(job->err, ERROR_VALUE,
			    "\"%.80s\" names too many hosts; the limit is %d", job->range,
			    HOST_LIMIT);
	list_add(job->arena, job->names, name);
	return true;
}

static bool expand(const struct expansion *job, const char *head, const char *rest)
{
	const char *at = strchr(rest, '[');

	if (!at)
		return add_name(job, arena_printf(job->arena, "%s%s", head, rest));
	const char *end = strchr(at, ']');
	head = arena_printf(job->arena, "%s%.*s", head, (int)(at - rest), rest);
	do {
		const char *digits = ++at;
		int64_t first, last;

		if (!end || !scan_digits(&at, &first))
			return malformed(job);
		int width = *digits == '0' ? (int)(at - digits) : 0;
		last = first;
		if (*at == '-') {
			at++;
			if (!scan_digits(&at, &last) || last < first)
				return malformed(job);
		}
		for (int64_t i = first; i <= last; i++)
			if (!expand(job, arena_printf(job->arena, "%s%0*" PRId64, head, width, i),
				    end + 1))
				return false;
	} while (*at == ',');
	return at == end || malformed(job);
}

bool hostrange_expand(struct arena *arena, const char *range, struct text_list *names,
		      struct error *err)
{
	struct expansion job = { arena, range, names, err };

	return strlen(range) <= 4096 ? expand(&job, "", range) : malformed(&job);
}
