#include "cmd/cli.h"
#include "libcore/base/clock.h"
#include "libcore/base/file.h"
#include "libcore/base/units.h"
#include "libcore/report/writers.h"

#include <errno.h>
#include <unistd.h>

#define FILE_LIMIT ((size_t)GIB)
#define USUAL_TARGET "90"
#define STEPS_IN_TABLE 36
#define STEPS_IN_CHART 200

struct settings {
	const char *period, *from, *to, *step, *target, *tables, *output;
	bool history, csv, json, html;
};

#define SETTING(member) STORED_IN(settings, member)

static const struct option options[] = {
	{ "--period", "PERIOD", "such as 2031, 2031-Q2, 2031-06, yesterday, last-month or 30d",
	  SETTING(period) },
	{ "--from", "PERIOD", "from the start of this one, or from a date and time",
	  SETTING(from) },
	{ "--to", "PERIOD", "to the end of this one", SETTING(to) },
	{ "--step", "STEP", "minute, 15m, hour, 6h, day, week, month, quarter or year",
	  SETTING(step) },
	{ "--target", "PERCENT", "for utilisation; the default is " USUAL_TARGET, SETTING(target) },
	{ "--history", NULL, "show this site's history beside the saved runs", SETTING(history) },
	{ "--table", "NAME,...", "only these tables, such as summary, groups or jobs",
	  SETTING(tables) },
	{ "--csv", NULL, "as CSV", SETTING(csv) },
	{ "--json", NULL, "as JSON", SETTING(json) },
	{ "--html", NULL, "as one page with charts, which needs nothing else", SETTING(html) },
	{ "-o", "FILE", "write there; a name that ends in .html, .csv or .json sets the format",
	  SETTING(output) },
	{ 0 },
};

static bool choose_format(struct settings *settings, struct error *err)
{
	const char *ending = text_or(strrchr(text_or(settings->output, ""), '.'), "");

	if (settings->csv + settings->json + settings->html > 1)
		return fail(err, ERROR_USAGE, "give only one of --csv, --json and --html");
	if (!settings->csv && !settings->json && !settings->html) {
		settings->csv = text_is(ending, ".csv");
		settings->json = text_is(ending, ".json");
		settings->html = text_is(ending, ".html") || text_is(ending, ".htm");
	}
	return !(settings->html && settings->tables) ||
	       fail(err, ERROR_USAGE, "--table is for text, CSV and JSON; the page shows all");
}

static bool read_topics(struct arena *arena, const char *text, unsigned *topics, struct error *err)
{
	struct text_list names = text_split(arena, text, ','), keys = { 0 };

	*topics = 0;
	for (enum topic topic = 0; topic < TOPIC_COUNT; topic++) {
		list_add(arena, &keys, table_forms[topic].key);
		*topics |= text_listed(&names, table_forms[topic].key) ? TOPIC_BIT(topic) : 0;
	}
	return text_all_listed(&keys, &names) ||
	       fail(err, ERROR_USAGE, "--table \"%.80s\" must name some of %s", text,
		    text_join(arena, &keys, ", "));
}

static bool read_options(struct arena *arena, const struct settings *settings,
			 struct report_options *how, struct error *err)
{
	const char *target = text_or(settings->target, USUAL_TARGET);
	size_t length = strlen(target);

	*how = (struct report_options){ .pace = pace_named(text_or(settings->step, "")),
					.steps = settings->html ? STEPS_IN_CHART : STEPS_IN_TABLE,
					.topics = USUAL_TOPICS };
	if (settings->step && how->pace == PACE_COUNT)
		return fail(err, ERROR_USAGE,
			    "--step \"%.80s\" is none of minute, 15m, hour, 6h, day, week, month, "
			    "quarter and year",
			    settings->step);
	if (!parse_real("--target", arena_text(arena, target, length - (target[length - 1] == '%')),
			&how->target, err) ||
	    how->target < 1 || how->target > 100)
		return fail(err, ERROR_USAGE,
			    "--target must be a percentage from 1 to 100, like 85");
	how->target /= 100;
	return !settings->tables || read_topics(arena, settings->tables, &how->topics, err);
}

static bool read_period(const struct settings *settings, int64_t now, struct period *period,
			struct error *err)
{
	struct period from = { 0 }, to = { .until = INT64_MAX };

	if (settings->period && (settings->from || settings->to))
		return fail(err, ERROR_USAGE, "give --period, or else --from and --to");
	if ((settings->period && !period_parse("--period", settings->period, now, &from, err)) ||
	    (settings->from && !period_parse("--from", settings->from, now, &from, err)) ||
	    (settings->to && !period_parse("--to", settings->to, now, &to, err)))
		return false;
	/* "--to 7d" means seven days ago. */
	*period = settings->period ?
			  from :
			  (struct period){ from.since, to.is_recent ? to.since : to.until };
	return period->since < period->until ||
	       fail(err, ERROR_USAGE,
		    "the period must end after it begins; give --from and a later --to");
}

static bool read_saved(struct arena *arena, const char *path, struct chronicle_list *chronicles,
		       struct error *err)
{
	struct buf contents = { .arena = arena };
	bool is_input = text_is(path, "-");
	const char *name = is_input ? "standard input" : path;

	if (is_input ? fd_read_all(STDIN_FILENO, FILE_LIMIT, &contents) :
		       file_read(path, FILE_LIMIT, &contents))
		return chronicles_read(arena, name, buf_bytes(&contents), chronicles, err);
	return errno == EFBIG ? fail(err, ERROR_SYSTEM, "%s is over 1gb; save fewer jobs", name) :
				fail_errno(err, "cannot read %s", name);
}

/* The history comes first. In saved runs alone, "30d" counts back from the end of the first. */
static bool read_sources(struct cli *cli, const struct settings *settings, struct period *period,
			 struct chronicle_list *chronicles, struct error *err)
{
	bool has_history = settings->history || !cli->operands.words.n;
	struct reply reply;

	if (has_history) {
		if (!read_period(settings, clock_date(), period, err) ||
		    !cli_call(cli,
			      &(struct request){ .kind = REQUEST_CHRONICLE,
						 .since = period->since,
						 .until = MAX(period->until, 1) },
			      &reply, err))
			return false;
		list_add(&cli->arena, chronicles, reply.chronicle);
	}
	list_each (path, &cli->operands.words)
		if (!read_saved(&cli->arena, *path, chronicles, err))
			return false;
	return arena_check(&cli->arena, err) &&
	       (has_history || !chronicles->n ||
		read_period(settings, chronicles->at->until, period, err));
}

static bool run(struct cli *cli, void *context, struct error *err)
{
	struct settings *settings = context;
	bool to_file = settings->output && !text_is(settings->output, "-");
	const struct terminal terminal = to_file ? (struct terminal){ 0 } : cli_terminal();
	struct buf file = { .arena = &cli->arena }, *out = to_file ? &file : &cli->out.text;
	struct chronicle_list chronicles = { 0 };
	struct usage_report report = { 0 };

	if (!choose_format(settings, err) ||
	    !read_options(&cli->arena, settings, &report.options, err) ||
	    !read_sources(cli, settings, &report.options.period, &chronicles, err) ||
	    !report_make(&cli->arena, &chronicles, &report, err))
		return false;
	if (settings->csv)
		report_csv(&report, out);
	else if (settings->json)
		report_json(&report, out);
	else if (settings->html ? !report_html(&report, out, err) :
				  !report_text(&report, &terminal, out, err))
		return false;
	return !to_file || cli_save(settings->output, &file, err);
}

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "qreport",
		.usage = "[OPTION]... [SAVED-RUN | -]...",
		.summary =
			"Report on this site's history, or on runs that qsim --save has written.",
		.options = { options },
		.is_native = true,
		.run = run,
	};
	struct settings settings = { 0 };

	(void)argc;
	return cli_main(&command, &settings, argv);
}
