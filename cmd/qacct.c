#include "cmd/ge/habits.h"
#include "libcore/base/account.h"
#include "libcore/base/clock.h"
#include "libcore/base/units.h"
#include "libcore/dialect/ge/account_search.h"
#include "libcore/dialect/ge/asked.h"
#include "libcore/dialect/ge/options.h"

#define MOST_DAYS 36500

struct settings {
	struct ge_account_query query;
	const char *job, *tasks, *begin, *end, *days, *resources;
	bool masters;
};

static bool refuse_file(void *settings, const char *value, struct error *err)
{
	(void)settings;
	return fail(err, ERROR_VALUE,
		    "cannot read %.200s: the records are in the spool, not in a file; leave out -f",
		    value);
}

#define SETTING(member) STORED_IN(settings, member)
#define KEY(key) SETTING(query.keys[key])

static const struct option options[] = {
	{ "-j", "[JOB]", "the record of each job with this id or name, or of all", SETTING(job) },
	{ "-t", "N[-M[:STEP]]", "with -j, only these tasks", SETTING(tasks) },
	{ "-o", "[USER]", "sums by owner, or only this one's jobs", KEY(GE_BY_OWNER) },
	{ "-u", "[USER]", "the same", KEY(GE_BY_OWNER) },
	{ "-g", "[GROUP]", "likewise by group", KEY(GE_BY_GROUP) },
	{ "-P", "[PROJECT]", "by project", KEY(GE_BY_PROJECT) },
	{ "-A", "[ACCOUNT]", "by account", KEY(GE_BY_ACCOUNT) },
	{ "-D", "[DEPARTMENT]", "by department, of which there is one", KEY(GE_BY_DEPARTMENT) },
	{ "-q", "[QUEUE]", "by queue", KEY(GE_BY_QUEUE) },
	{ "-h", "[NODE]", "by the node that ran the script", KEY(GE_BY_HOST) },
	{ "-pe", "[NAME]", "by parallel environment", KEY(GE_BY_PE) },
	{ "-slots", "[COUNT]", "by number of cores", KEY(GE_BY_SLOTS) },
	{ "-ar", "[NUMBER]", "by advance reservation", KEY(GE_BY_RESERVATION) },
	{ "-l", "NAME=VALUE,...", "only jobs that asked for this", SETTING(resources) },
	{ "-b", "TIME", "only those started from then on: [[CC]YY]MMDDhhmm[.SS]", SETTING(begin) },
	{ "-e", "TIME", "only those started until then", SETTING(end) },
	{ "-d", "DAYS", "only those started in so many days", SETTING(days) },
	{ "-E", NULL, "those three go by when a job ended", SETTING(query.by_end) },
	{ "-m", NULL, "only master tasks, as all records are", SETTING(masters) },
	{ "-f", "FILE", NULL, APPLIED_BY(refuse_file) },
	{ 0 },
};

static bool parse_time(struct arena *arena, const char *text, int64_t *when, struct error *err)
{
	if (strspn(text, DIGITS) < strlen("MMDDhhmm"))
		return fail(err, ERROR_VALUE, "\"%.80s\" is not of the form [[CC]YY]MMDDhhmm[.SS]",
			    text);
	return ge_parse_date(arena, text, clock_date(), when, err);
}

static bool settle_period(struct arena *arena, struct settings *settings, struct error *err)
{
	struct ge_account_query *query = &settings->query;
	int64_t days;

	if ((settings->begin && !parse_time(arena, settings->begin, &query->begin, err)) ||
	    (settings->end && !parse_time(arena, settings->end, &query->end, err)))
		return false;
	if (!settings->days)
		return true;
	if (!parse_integer("-d", settings->days, 0, MOST_DAYS, &days, err))
		return false;
	if (settings->begin && settings->end)
		return fail(err, ERROR_USAGE, "give at most two of -b, -e and -d");
	if (settings->begin)
		query->end = query->begin + days * DAY_S;
	else
		query->begin = MAX((settings->end ? query->end : clock_date()) - days * DAY_S, 0);
	return true;
}

static bool settle(struct arena *arena, struct settings *settings, struct error *err)
{
	struct ge_account_query *query = &settings->query;
	const char **keys = query->keys;
	int64_t number;

	if (settings->tasks && !text_given(settings->job))
		return fail(err, ERROR_USAGE, "-t option requires -j option with an argument");
	if ((settings->tasks && !indices_parse(arena, settings->tasks, &query->tasks, err)) ||
	    (text_given(keys[GE_BY_SLOTS]) &&
	     !parse_integer("-slots", keys[GE_BY_SLOTS], 0, CORE_LIMIT, &number, err)))
		return false;
	if (text_given(keys[GE_BY_GROUP]) && text_only(keys[GE_BY_GROUP], DIGITS)) {
		if (!parse_integer("-g", keys[GE_BY_GROUP], 0, UINT32_MAX, &number, err))
			return false;
		keys[GE_BY_GROUP] = group_name(arena, (gid_t)number);
	}
	if (text_given(keys[GE_BY_QUEUE]) && !keys[GE_BY_HOST])
		keys[GE_BY_HOST] = "";
	query->resources = ge_comma_list(arena, settings->resources);
	return settle_period(arena, settings, err);
}

static const char *not_found(struct arena *arena, const struct settings *settings)
{
	const char *job = settings->job, *quote = settings->query.name ? "\"" : "";
	const struct run *tasks = settings->query.tasks.at;

	if (tasks)
		return arena_printf(arena,
				    "Job-array tasks %s%s%s.%" PRId64 "-%" PRId64 ":%" PRId64
				    " not found",
				    quote, job, quote, tasks->first, tasks->last, tasks->step);
	return arena_printf(arena, "job %s %s not found", settings->query.name ? "name" : "id",
			    job);
}

static bool run(struct cli *cli, void *context, struct error *err)
{
	struct settings *settings = context;
	struct history history;

	if (cli->operands.words.n)
		return fail(err, ERROR_USAGE,
			    "invalid option argument \"%.80s\"; name a job after -j",
			    cli->operands.words.at[0]);
	if (!settle(&cli->arena, settings, err) ||
	    !ge_account_search(&cli->asker, settings->job, &settings->query, &history, err) ||
	    (settings->job && !ge_show_accounts(&history, &cli->out, err)))
		return false;
	if (!text_given(settings->job))
		return ge_show_account_sums(&cli->arena, &history, &settings->query, &cli->out.text,
					    err);
	if (!history.jobs.n) {
		cli_warn("error", not_found(&cli->arena, settings));
		cli->status = 1;
	}
	return true;
}

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "qacct",
		.usage = "[OPTION]...",
		.summary = "Show what finished jobs used, as Grid Engine does.",
		.options = { options },
		.prepare = ge_read_words,
		.run = run,
		.is_ge = true,
		.report = ge_report_but_for_jobs,
	};
	struct settings settings = { 0 };

	(void)argc;
	return cli_main(&command, &settings, argv);
}
