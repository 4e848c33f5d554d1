#include "cmd/ge/qstat.h"
#include "cmd/cli.h"
#include "libcore/dialect/pbs/layouts.h"
#include "libcore/dialect/pbs/selection.h"
#include "libcore/dialect/torque/layouts.h"

/* Of the options without a value: those that Grid Engine has too, and the rest. */
#define SHARED_LETTERS "flqrst"
#define PBS_LETTERS "1BCEGHJMQTaceinwx"

struct settings {
	struct pbs_style style;
	struct pbs_filter filter;
	const char *users, *format;
	bool alternate, full, history, finished, idle, running, queues, limits, server, ignored;
	bool unfinished, is_torque;
	const char *extension;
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
	{ "-x", NULL, "finished jobs too; TORQUE: every attribute, as XML", SETTING(history) },
	{ "-t", NULL, "the tasks of arrays too", SETTING(filter.tasks) },
	{ "-J", NULL, "arrays only", SETTING(filter.arrays_only) },
	{ "-Q", NULL, "queues, with their jobs counted", SETTING(queues) },
	{ "-q", NULL, "queues, with their limits", SETTING(limits) },
	{ "-B", NULL, "the server", SETTING(server) },
	{ "-E", NULL, NULL, SETTING(ignored) },
	{ "-c", NULL, "TORQUE: no completed jobs", SETTING(unfinished) },
	{ "-G", NULL, "TORQUE: the table of -a, with memory in gigabytes",
	  SETTING(style.gigabytes) },
	{ "-M", NULL, "TORQUE: likewise in megawords", SETTING(style.megawords) },
	/* Every queue runs jobs, ids are never cut, and a full listing is cheap. */
	{ "-e", NULL, NULL, SETTING(is_torque) },
	{ "-l", NULL, NULL, SETTING(is_torque) },
	{ "-C", NULL, NULL, SETTING(is_torque) },
	{ 0 },
};

static const struct option torque_options[] = {
	{ "-E", "TEXT", NULL, SETTING(extension) },
	{ 0 },
};

/* Between the two that share these options. Those who ask in OpenPBS's way cannot read state C. */
static enum dialect settle_dialect(const struct settings *settings, enum dialect usual)
{
	const struct pbs_style *style = &settings->style;

	if (settings->format || style->wide || settings->finished || style->estimates ||
	    settings->filter.arrays_only)
		return DIALECT_PBS;
	if (settings->is_torque || settings->unfinished || style->gigabytes || style->megawords ||
	    (settings->full && style->one_line))
		return DIALECT_TORQUE;
	return usual;
}

static bool choose_style(struct settings *settings, bool is_torque, struct error *err)
{
	struct pbs_style *style = &settings->style;
	bool alternate = settings->alternate || settings->users || settings->idle ||
			 settings->running || settings->finished || style->nodes ||
			 style->comments || style->estimates || style->gigabytes ||
			 style->megawords;

	style->xml = is_torque && settings->history;
	settings->full |= style->xml;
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
	if (is_torque && (settings->idle || settings->running))
		settings->filter.states = settings->idle ? "EHQW" : "RS";
	if (settings->unfinished && !settings->filter.states)
		settings->filter.states = is_torque ? "EHQRSW" : NULL;
	return true;
}

static bool run(struct cli *cli, void *context, struct error *err)
{
	struct settings *settings = context;
	bool jobs = !settings->queues && !settings->limits && !settings->server;

	cli->dialect = settle_dialect(settings, cli->dialect);
	bool is_torque = cli->dialect == DIALECT_TORQUE;
	if (!choose_style(settings, is_torque, err))
		return false;
	struct request request = {
		.kind = jobs ? REQUEST_LIST : REQUEST_QUEUES,
		.users = pbs_parse_users(&cli->arena, settings->users),
		.history = !is_torque && (settings->history || settings->finished),
		.recent = is_torque,
		.tasks = settings->filter.tasks,
		.leave_packed = true,
		.details = settings->full || settings->style.comments,
	};
	struct reply reply;

	if (!settings->server)
		pbs_sort_operands(&cli->arena, &cli->operands.words, &request);
	if (!cli_call(cli, &request, &reply, err))
		return false;
	if (settings->extension)
		cli_warn("qstat", "-E has no effect");
	if (*reply.scheduler_trouble)
		cli_warn("qstat", reply.scheduler_trouble);
	if (settings->queues)
		pbs_show_queues(&reply, &settings->style, &cli->out.text);
	if (settings->limits)
		pbs_show_queue_limits(&reply, &cli->out.text);
	if (settings->server)
		pbs_show_server(&reply, &settings->style, &cli->out.text);
	return !jobs || (is_torque ? torque_show_jobs : pbs_show_jobs)(
				&reply, &settings->filter, &settings->style, &cli->out, err);
}

/* The letters of the options, as PBS would read the words. */
static const char *letters_of(struct cli *cli, bool *is_json)
{
	struct buf letters = { .arena = &cli->arena };
	const struct text_list *words = &cli->arguments;

	for (size_t i = 0; i < words->n; i++) {
		const char *word = words->at[i];
		size_t length = strcspn(word, "uF");

		if (word[0] != '-' || word[1] == '-')
			continue;
		buf_add(&letters, word + 1, length - 1);
		if (!word[length])
			continue;
		const char *value = word + length + 1;
		if (!*value && i + 1 < words->n && *words->at[i + 1] != '-')
			value = words->at[++i];
		*is_json |=
			word[length] == 'F' && (strcasestr(value, "json") || text_is(value, "dsv"));
	}
	return buf_text(&letters);
}

/* Only whether it is Grid Engine's: settle_dialect() tells the other two apart. */
static enum dialect tell(struct cli *cli, enum dialect usual)
{
	bool is_json = false;

	if (ge_qstat_is_meant(&cli->arguments))
		return DIALECT_GE;
	if (usual != DIALECT_GE)
		return usual;
	const char *letters = letters_of(cli, &is_json);
	/* A mistyped word of Grid Engine's is not a cluster of PBS's letters. */
	if (!text_only(letters, SHARED_LETTERS PBS_LETTERS))
		return usual;
	return is_json || strpbrk(letters, PBS_LETTERS) ? DIALECT_PBS : usual;
}

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "qstat",
		.usage = "[OPTION]... [JOB | QUEUE]...",
		.summary = "Show jobs, queues or the server.",
		.options = { options },
		.run = run,
		.torque_options = torque_options,
		.tell = tell,
		.ge_form = &ge_qstat,
	};
	struct settings settings = { 0 };

	(void)argc;
	return cli_main(&command, &settings, argv);
}
