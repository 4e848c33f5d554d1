#include "libcore/model/reservation.h"

#include "libcore/base/text.h"
#include "libcore/base/units.h"

SCHEMA(reservation, VALUE(1, reservation, number), VALUE(2, reservation, name),
       VALUE(3, reservation, owner), VALUES(4, reservation, users), VALUE(5, reservation, start),
       VALUE(6, reservation, end), RECORDS(7, reservation, lodgings, lodging));

const char *reservation_label(struct arena *arena, int64_t number)
{
	return arena_printf(arena, "R%" PRId64, number);
}

int64_t reservation_number(const char *label)
{
	int64_t number;

	return *label++ == 'R' && scan_digits(&label, &number) && (!*label || *label == '.') ?
		       number :
		       0;
}

const struct reservation *reservation_find(const struct reservation_list *list, const char *label)
{
	list_each (reservation, list)
		if (reservation->number == reservation_number(label))
			return reservation;
	return NULL;
}

static bool scan_time_of_day(const char *text, struct tm *moment)
{
	const char *rest = text ? strptime(text, " %H:%M", moment) : NULL;

	if (rest && *rest == ':')
		rest = strptime(rest, ":%S", moment);
	moment->tm_isdst = -1;
	return rest && !rest[strspn(rest, BLANKS)];
}

bool parse_local_date(const char *what, const char *text, int64_t *date, struct error *err)
{
	struct tm moment = { 0 };
	const char *rest = strptime(text, "%Y-%m-%d", &moment);
	int day = moment.tm_mday;

	/* mktime would take 30 February for a day in March. */
	if (scan_time_of_day(rest && *rest == 'T' ? rest + 1 : rest, &moment) &&
	    (*date = mktime(&moment)) > 0 && moment.tm_mday == day)
		return true;
	return fail(err, ERROR_VALUE,
		    "%s \"%.80s\" must be a date and a time, like \"2031-01-07 08:00\"", what,
		    text);
}

bool maintenance_parse_start(const char *text, struct maintenance *maintenance, struct error *err)
{
	struct tm moment = { 0 };
	const char *rest = strptime(text, "%a", &moment);

	maintenance->weekly = scan_time_of_day(rest, &moment);
	if (!maintenance->weekly)
		return parse_local_date("start", text, &maintenance->start, err) ||
		       fail(err, ERROR_VALUE, "%s, or a day and a time, like \"Tue 08:00\"",
			    err->text);
	maintenance->start = moment.tm_wday * DAY_S + moment.tm_hour * INT64_C(3600) +
			     moment.tm_min * INT64_C(60) + moment.tm_sec;
	return true;
}

/* Of a time that comes twice, mktime() picks either, by its previous call. */
static time_t first_reading(struct tm *moment)
{
	time_t when = mktime(moment), before = when - 3600;
	struct tm earlier;

	return localtime_r(&before, &earlier) && earlier.tm_hour == moment->tm_hour &&
			       earlier.tm_min == moment->tm_min ?
		       before :
		       when;
}

int64_t maintenance_next(const struct maintenance *maintenance, int64_t now)
{
	time_t from = now - maintenance->duration;
	struct tm day;

	if (!maintenance->weekly)
		return maintenance->start > from ? maintenance->start : 0;
	if (!localtime_r(&from, &day))
		return 0;
	for (int days = (int)(maintenance->start / DAY_S) - day.tm_wday;; days += 7) {
		struct tm moment = { .tm_year = day.tm_year,
				     .tm_mon = day.tm_mon,
				     .tm_mday = day.tm_mday + days,
				     .tm_hour = (int)(maintenance->start % DAY_S / 3600),
				     .tm_min = (int)(maintenance->start % 3600 / 60),
				     .tm_sec = (int)(maintenance->start % 60),
				     .tm_isdst = -1 };
		time_t start = first_reading(&moment);

		if (start > from || days > 14)
			return MAX(start, 0);
	}
}
