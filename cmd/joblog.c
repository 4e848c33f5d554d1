#include "libcore/dialect/site/joblog.h"
#include "cmd/cli.h"
#include "libcore/base/clock.h"
#include "libcore/base/units.h"

#define USUAL_DAYS 30

struct settings {
	struct arena *arena;
	const char *days, *from, *to, *users, *projects;
	struct int_list items;
	bool group, all, json;
};

static bool add_items(void *context, const char *list, struct error *err)
{
	struct settings *settings = context;

	return joblog_parse_items(settings->arena, list, &settings->items, err);
}

static const struct option options[] = {
	{ "-d", "DAYS", "jobs that ended in the last so many days; 30 if no period is given",
	  STORED_IN(settings, days) },
	{ "-f", "DATE", "from that day on: YYYYMMDD, or YYYY-MM-DD [HH:MM]",
	  STORED_IN(settings, from) },
	{ "-t", "DATE", "up to the end of that day", STORED_IN(settings, to) },
	{ "-g", NULL, "the jobs of your whole group", STORED_IN(settings, group) },
	{ "-a", NULL, "everyone's", STORED_IN(settings, all) },
	{ "-u", "USER,...", "those of these users", STORED_IN(settings, users) },
	{ "-P", "PROJECT,...", "those of these projects", STORED_IN(settings, projects) },
	{ "-o", "ITEM,...", "the columns, such as jobid,exit_status,reason,point,total",
	  APPLIED_BY(add_items) },
	{ "--json", NULL, "as one JSON object, with every item", STORED_IN(settings, json) },
	{ 0 },
};

/* A day with no time stands for that time of it. */
static bool parse_day(struct arena *arena, const char *option, const char *text, const char *time,
		      int64_t *date, struct error *err)
{
	struct text_list pieces = text_split(arena, text, '/');
	const char *full = text_join(arena, &pieces, "-");
	size_t digits = text_only(text, DIGITS) ? strlen(text) : 0;

	if (digits == strlen("YYYYMMDD"))
		full = arena_printf(arena, "%.4s-%.2s-%.2s", text, text + 4, text + 6);
	if (digits == strlen("YYYYMMDDHHMM"))
		full = arena_printf(arena, "%.4s-%.2s-%.2s %.2s:%.2s", text, text + 4, text + 6,
				    text + 8, text + 10);
	if (!strchr(full, ':'))
		full = arena_printf(arena, "%s %s", full, time);
	return parse_local_date(option, full, date, err) ||
	       fail(err, ERROR_USAGE,
		    "%s \"%.80s\" must be a date after 1970, like 20310107 or \"2031-01-07 08:00\"",
		    option, text);
}

static bool choose_period(const struct settings *settings, struct request *request,
			  struct error *err)
{
	int64_t days = settings->from || settings->to || request->names.n ? 0 : USUAL_DAYS;

	if (settings->days && settings->from)
		return fail(err, ERROR_USAGE,
			    "-d and -f both say when the period begins; give one");
	if (settings->days &&
	    !parse_integer("-d", settings->days, 1, DURATION_LIMIT / DAY_S, &days, err))
		return fail(err, ERROR_USAGE, "%s", err->text);
	if ((settings->from &&
	     !parse_day(settings->arena, "-f", settings->from, "00:00", &request->since, err)) ||
	    (settings->to &&
	     !parse_day(settings->arena, "-t", settings->to, "23:59:59", &request->until, err)))
		return false;
	if (settings->to && request->since >= ++request->until)
		return fail(err, ERROR_USAGE, "-f %.80s is after -t %.80s; swap them",
			    settings->from, settings->to);
	if (days)
		request->since =
			MAX((settings->to ? request->until : clock_date()) - days * DAY_S, 0);
	return true;
}

static bool prepare(struct cli *cli, void *settings, struct error *err)
{
	(void)err;
	((struct settings *)settings)->arena = &cli->arena;
	return true;
}

static bool run(struct cli *cli, void *context, struct error *err)
{
	const struct settings *settings = context;
	const struct terminal terminal = cli_terminal();
	struct request request = { .kind = REQUEST_HISTORY,
				   .names = cli->operands.words,
				   .own_projects = settings->group && !settings->all,
				   .details = settings->json ||
					      joblog_needs_details(&settings->items) };
	struct reply reply;

	if (settings->users)
		request.users = text_split(&cli->arena, settings->users, ',');
	if (settings->projects)
		request.projects = text_split(&cli->arena, settings->projects, ',');
	request.own = !(settings->group || settings->all || settings->users || settings->projects ||
			request.names.n);
	if (!choose_period(settings, &request, err) || !cli_call(cli, &request, &reply, err))
		return false;
	if (settings->json)
		return joblog_show_json(&cli->out, &request, &reply, err);
	if (reply.history.jobs.n || !reply.failures.n)
		joblog_show(&cli->out.text, &request, &reply, &settings->items, &terminal);
	return true;
}

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "joblog",
		.usage = "[-d DAYS | -f DATE] [-t DATE] [-g | -a] [-o ITEM,...] [--json] [JOB...]",
		.summary = "List finished jobs: how they ended, what they used and what they cost.",
		.options = { options },
		.is_native = true,
		.prepare = prepare,
		.run = run,
	};
	struct settings settings = { 0 };

	(void)argc;
	return cli_main(&command, &settings, argv);
}
