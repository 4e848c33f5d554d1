#include "libcore/model/points.h"

#include "libcore/base/text.h"
#include "libcore/base/units.h"

SCHEMA(rates, VALUE(1, rates, per_core), VALUE(2, rates, per_vnode), VALUE(3, rates, per_gpu));

SCHEMA(bill, VALUE(1, bill, jobtype), VALUE(2, bill, type_is_named), RECORD(3, bill, rates, rates),
       VALUE(4, bill, vnode_cores), VALUE(5, bill, cores), VALUE(6, bill, by_cpu),
       VALUE(7, bill, is_waived), VALUE(8, bill, prepaid), VALUE(9, bill, charged),
       VALUE(10, bill, refunded), VALUE(11, bill, demotion), VALUE(12, bill, former_walltime));

bool rates_are_free(struct rates rates)
{
	return !rates.per_core && !rates.per_vnode && !rates.per_gpu;
}

/* In parts, as the plain product of a large job's rate and a week overflows. */
int64_t points_for(int64_t hourly, int64_t milliseconds)
{
	int64_t rest = milliseconds % HOUR_MS;

	return add_capped(add_capped(multiply_capped(hourly, milliseconds / HOUR_MS),
				     hourly / HOUR_MS * rest),
			  (hourly % HOUR_MS * rest + HOUR_MS / 2) / HOUR_MS);
}

int64_t points_whole(int64_t amount)
{
	return amount / POINT + amount % POINT / (POINT / 2);
}

static const char *spell(struct arena *arena, int64_t amount, bool commas)
{
	const char *digits = format_integer(arena, imaxabs(amount / POINT));
	struct buf text = { .arena = arena };

	buf_puts(&text, amount < 0 ? "-" : "");
	for (size_t left = strlen(digits); left; left--) {
		buf_char(&text, *digits++);
		if (commas && left > 1 && left % 3 == 1)
			buf_char(&text, ',');
	}
	for (int64_t rest = imaxabs(amount % POINT), unit = POINT / 10; rest; unit /= 10) {
		buf_printf(&text, "%s%" PRId64, unit == POINT / 10 ? "." : "", rest / unit);
		rest %= unit;
	}
	return buf_text(&text);
}

const char *points_format(struct arena *arena, int64_t amount)
{
	return spell(arena, amount, true);
}

const char *points_literal(struct arena *arena, int64_t amount)
{
	return spell(arena, amount, false);
}

/* A comma must have three digits after it, so that 1,5 is not taken for 15. */
static bool scan_points(const char *at, int64_t *amount)
{
	bool may_group = strspn(at, DIGITS) <= 3 && *at != '0';
	int64_t group;

	if (!scan_digits(&at, amount))
		return false;
	while (may_group && *at == ',' && strspn(at + 1, DIGITS) == 3) {
		at++;
		if (!scan_digits(&at, &group))
			return false;
		*amount = add_capped(multiply_capped(*amount, 1000), group);
	}
	*amount = multiply_capped(*amount, POINT);
	if (*at == '.' && char_in(at[1], DIGITS))
		for (int64_t unit = POINT / 10; char_in(*++at, DIGITS) && (unit || *at == '0');
		     unit /= 10)
			*amount = add_capped(*amount, (*at - '0') * unit);
	return !*at;
}

bool points_parse(const char *what, const char *text, int64_t least, int64_t most, int64_t *amount,
		  struct error *err)
{
	if (!scan_points(text + (*text == '-'), amount))
		return fail(err, ERROR_VALUE,
			    "%s \"%.80s\" must be a number of points with at most three decimals, "
			    "like 240000 or 0.5",
			    what, text);
	*amount = *text == '-' ? -*amount : *amount;
	return (*amount >= least && *amount <= most) ||
	       fail(err, ERROR_VALUE, "%s \"%.80s\" must be from %.16g to %.16g", what, text,
		    (double)least / POINT, (double)most / POINT);
}

const char *points_phrase(struct arena *arena, int64_t amount)
{
	return arena_printf(arena, "%s point%s", points_format(arena, amount),
			    amount == POINT ? "" : "s");
}
