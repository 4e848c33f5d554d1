#include "libcore/report/period.h"

#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/model/reservation.h"

#include <ctype.h>

#define WORDS_LIMIT 64

const struct pace_form paces[PACE_COUNT] = {
	{ "minute", 60, "%H:%M" },	  { "15m", 900, "%H:%M" },
	{ "hour", HOUR_S, "%H:%M" },	  { "6h", 6 * HOUR_S, "%a %H:%M" },
	{ "day", DAY_S, "%b %d" },	  { "week", WEEK_S, "%b %d" },
	{ "month", 30 * DAY_S, "%b %Y" }, { "quarter", 91 * DAY_S, "%b %Y" },
	{ "year", 365 * DAY_S, "%Y" },
};

/* Also in the plural. */
enum pace pace_named(const char *name)
{
	enum pace pace = 0;

	for (const char *rest; pace < PACE_COUNT; pace++)
		if ((rest = text_after(name, paces[pace].name)) && (!*rest || text_is(rest, "s")))
			break;
	return pace;
}

enum pace pace_for(struct period period, int64_t steps)
{
	enum pace pace = 0;

	while (pace < PACE_YEAR && period.until - period.since > steps * paces[pace].seconds)
		pace++;
	return pace;
}

static int months_in(enum pace pace)
{
	return (int)(paces[pace].seconds / paces[PACE_MONTH].seconds);
}

int64_t pace_step(enum pace pace, int64_t date, int steps)
{
	int64_t seconds = paces[pace].seconds;
	struct tm moment = { 0 };

	BEST_EFFORT(localtime_r(&(time_t){ date }, &moment));
	if (pace <= PACE_HOUR)
		return date - (moment.tm_min * 60 + moment.tm_sec) % seconds + steps * seconds;
	moment.tm_hour = pace == PACE_SIX_HOURS ? (moment.tm_hour / 6 + steps) * 6 : 0;
	moment.tm_min = moment.tm_sec = 0;
	moment.tm_isdst = -1;
	if (pace == PACE_DAY)
		moment.tm_mday += steps;
	if (pace == PACE_WEEK)
		moment.tm_mday += 7 * steps - (moment.tm_wday + 6) % 7;
	if (pace >= PACE_MONTH) {
		moment.tm_mday = 1;
		moment.tm_mon = (moment.tm_mon / months_in(pace) + steps) * months_in(pace);
	}
	return mktime(&moment);
}

static bool whole_step(enum pace pace, int64_t date, int steps, struct period *period)
{
	*period = (struct period){ pace_step(pace, date, steps), pace_step(pace, date, steps + 1) };
	return true;
}

/* Lower case, with one blank for each run of separators. */
static void simplify(const char *text, char words[WORDS_LIMIT])
{
	static const char separators[] = BLANKS "-_/,";
	size_t length = 0;

	for (text += strspn(text, separators); *text && length < WORDS_LIMIT - 1; text++)
		if (!char_in(*text, separators))
			words[length++] = (char)tolower((unsigned char)*text);
		else if (text[1] && !char_in(text[1], separators))
			words[length++] = ' ';
	words[length] = '\0';
}

static bool scan_named(const char *words, int64_t now, struct period *period)
{
	const char *this = text_after(words, "this "), *last = text_after(words, "last ");
	enum pace pace = pace_named(text_or(this, text_or(last, "")));

	if (text_is(words, "now")) {
		*period = (struct period){ now, now };
		return true;
	}
	if (text_is(words, "today") || text_is(words, "yesterday"))
		return whole_step(PACE_DAY, now, *words == 't' ? 0 : -1, period);
	return pace < PACE_COUNT && whole_step(pace, now, this ? 0 : -1, period);
}

/* 30d, 2w, "last 3 months", "12 hours ago". */
static bool scan_recent(const char *words, int64_t now, struct period *period)
{
	static const struct {
		const char *name;
		int64_t seconds, months;
	} units[] = { { "minutes", 60 },   { "hours", HOUR_S }, { "days", DAY_S },
		      { "weeks", WEEK_S }, { "months", 0, 1 },	{ "years", 0, 12 } };
	const char *at = text_or(text_after(words, "last "), words);
	struct tm moment;
	int64_t count;

	if (!scan_digits(&at, &count) || count > INT32_MAX / 24 ||
	    !localtime_r(&(time_t){ now }, &moment))
		return false;
	at += *at == ' ';
	size_t length = strcspn(at, " ");
	for (size_t i = 0; length && i < COUNT_OF(units); i++) {
		if (strncmp(at, units[i].name, length) != 0 ||
		    (at[length] && !text_is(at + length, " ago")))
			continue;
		moment.tm_mon -= (int)(count * units[i].months);
		*period = (struct period){ mktime(&moment) - count * units[i].seconds, now, true };
		return true;
	}
	return false;
}

static bool scan_calendar(const char *words, int64_t now, struct period *period)
{
	static const struct {
		const char *layout;
		enum pace pace;
	} forms[] = { { "%Y", PACE_YEAR },	 { "%Y q%m", PACE_QUARTER },
		      { "%Yq%m", PACE_QUARTER }, { "q%m %Y", PACE_QUARTER },
		      { "%Y %m", PACE_MONTH },	 { "%b %Y", PACE_MONTH },
		      { "%b", PACE_MONTH },	 { "%Y %m %d", PACE_DAY },
		      { "%Y%m%d", PACE_DAY },	 { "%d %b %Y", PACE_DAY },
		      { "%b %d %Y", PACE_DAY } };
	struct tm today;

	for (size_t i = 0; localtime_r(&(time_t){ now }, &today) && i < COUNT_OF(forms); i++) {
		struct tm moment = { .tm_mday = 1, .tm_hour = 12, .tm_isdst = -1 };
		const char *rest = strptime(words, forms[i].layout, &moment);

		if (!rest || *rest || (forms[i].pace == PACE_QUARTER && moment.tm_mon > 3))
			continue;
		if (!strstr(forms[i].layout, "%Y"))
			moment.tm_year = today.tm_year - (moment.tm_mon > today.tm_mon);
		moment.tm_mon *= forms[i].pace == PACE_QUARTER ? 3 : 1;
		int day = moment.tm_mday;
		int64_t date = mktime(&moment);
		if (date > 0 && moment.tm_mday == day)
			return whole_step(forms[i].pace, date, 0, period);
	}
	return false;
}

bool period_parse(const char *what, const char *text, int64_t now, struct period *period,
		  struct error *err)
{
	char words[WORDS_LIMIT];
	int64_t date;

	simplify(text, words);
	if (parse_local_date(what, text, &date, err))
		*period = (struct period){ date, date };
	else if (!scan_named(words, now, period) && !scan_calendar(words, now, period) &&
		 !scan_recent(words, now, period))
		return fail(err, ERROR_USAGE,
			    "%s \"%.80s\" is not a period; write it like 2031, 2031-Q2, 2031-06, "
			    "2031-06-15, \"2031-06-15 08:00\", yesterday, last-month or 30d",
			    what, text);
	return true;
}
