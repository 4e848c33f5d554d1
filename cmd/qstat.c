#include "cmd/cli.h"
#include "libcore/dialect/pbs/layouts.h"
#include "libcore/dialect/pbs/selection.h"

struct settings {
	struct pbs_style style;
	struct pbs_filter filter;
	const char *users, *format;
	bool alternate, full, history, finished, idle, running, queues, limits, server, ignored;
};

#define SETTING(member) STORED_IN(settings, member)

static const struct option options[] = {
	{ "-a", NULL, "a table with what each job asks for", SETTING(alternate) },
	{ "-u", "USER,...", "that table, for these users' jobs", SETTING(users) },
	{ "-i", NULL, "that table, for jobs that wait", SETTING(idle) },
	{ "-r", NULL, "that table, for jobs that run", SETTING(running) },
	{ "-H", NULL, "that table, for finished jobs", SETTING(finished) },
	{ "-n", NULL, "that table, with each job's nodes", SETTING(style.nodes) },
	{ "-s", NULL, "that table, with each job's comment: why it waits",
	  SETTING(style.comments) },
	{ "-T", NULL, "that table, with each waiting job's estimated start",
	  SETTING(style.estimates) },
	{ "-1", NULL, "with -n or -s, on the job's own line", SETTING(style.one_line) },
	{ "-f", NULL, "every attribute", SETTING(full) },
	{ "-F", "json", "with -f, as JSON", SETTING(format) },
	{ "-w", NULL, "wider columns; with -f, no folded lines", SETTING(style.wide) },
	{ "-x", NULL, "finished jobs too", SETTING(history) },
	{ "-t", NULL, "the tasks of arrays too", SETTING(filter.tasks) },
	{ "-J", NULL, "arrays only", SETTING(filter.arrays_only) },
	{ "-Q", NULL, "queues, with their jobs counted", SETTING(queues) },
	{ "-q", NULL, "queues, with their limits", SETTING(limits) },
	{ "-B", NULL, "the server", SETTING(server) },
	{ "-E", NULL, NULL, SETTING(ignored) },
	{ 0 },
};

static bool choose_style(struct settings *settings, struct error *err)
{
	struct pbs_style *style = &settings->style;
	bool alternate = settings->alternate || settings->users || settings->idle ||
			 settings->running || settings->finished || style->nodes ||
			 style->comments || style->estimates;

	if (!pbs_parse_format(settings->format, &style->json, err))
		return false;
	if (style->json && (!settings->full || settings->limits))
		return fail(err, ERROR_USAGE, "-F json goes with -f, and not with -q");
	if (style->one_line && !settings->full && !style->nodes && !style->comments)
		return fail(err, ERROR_USAGE, "-1 goes with -n, -s or -f");
	if (settings->queues + settings->limits + settings->server > 1 ||
	    settings->idle + settings->running + settings->finished > 1)
		return fail(err, ERROR_USAGE,
			    "give at most one of -Q, -q and -B, and one of -i, -r and -H");
	style->layout = alternate ? LAYOUT_ALTERNATE : LAYOUT_BRIEF;
	if (settings->full) {
		style->layout = LAYOUT_FULL;
		style->wide |= style->one_line;
	}
	if (settings->idle)
		settings->filter.states = "QHW";
	if (settings->running)
		settings->filter.states = "RBES";
	if (settings->finished)
		settings->filter.states = "FX";
	return true;
}

static bool run(struct cli *cli, void *context, struct error *err)
{
	struct settings *settings = context;
	bool jobs = !settings->queues && !settings->limits && !settings->server;
	struct request request = {
		.kind = jobs ? REQUEST_LIST : REQUEST_QUEUES,
		.users = pbs_parse_users(&cli->arena, settings->users),
		.history = settings->history || settings->finished,
		.tasks = settings->filter.tasks,
		.details = settings->full || settings->style.comments,
	};
	struct reply reply;

	if (!settings->server)
		pbs_sort_operands(&cli->arena, &cli->operands.words, &request);
	if (!choose_style(settings, err) || !cli_call(cli, &request, &reply, err))
		return false;
	if (*reply.scheduler_trouble)
		cli_warn("qstat", reply.scheduler_trouble);
	if (settings->queues)
		pbs_show_queues(&reply, &settings->style, &cli->out.text);
	if (settings->limits)
		pbs_show_queue_limits(&reply, &cli->out.text);
	if (settings->server)
		pbs_show_server(&reply, &settings->style, &cli->out.text);
	return !jobs || pbs_show_jobs(&reply, &settings->filter, &settings->style, &cli->out, err);
}

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "qstat",
		.usage = "[OPTION]... [JOB | QUEUE]...",
		.summary = "Show jobs, queues or the server.",
		.options = { options },
		.run = run,
	};
	struct settings settings = { 0 };

	(void)argc;
	return cli_main(&command, &settings, argv);
}
