#include "cmd/ge/habits.h"
#include "cmd/ge/site.h"
#include "libcore/dialect/ge/asked.h"
#include "libcore/dialect/ge/configuration.h"

/* An option: a list to show, or else a pattern for queues. */
struct question {
	void (*show)(const struct ge_site *site, struct buf *out);
	size_t pattern;
};

struct settings {
	struct arena *arena;
	struct LIST_OF(struct question) questions;
	struct text_list patterns;
};

static bool ask(struct settings *settings, struct question question, struct error *err)
{
	list_add(settings->arena, &settings->questions, question);
	return arena_check(settings->arena, err);
}

static bool list_queues(void *settings, const char *value, struct error *err)
{
	(void)value;
	return ask(settings, (struct question){ ge_show_queue_names }, err);
}

static bool list_hosts(void *settings, const char *value, struct error *err)
{
	(void)value;
	return ask(settings, (struct question){ ge_show_host_names }, err);
}

static bool list_environments(void *settings, const char *value, struct error *err)
{
	(void)value;
	return ask(settings, (struct question){ ge_show_environment_names }, err);
}

static bool list_complexes(void *settings, const char *value, struct error *err)
{
	(void)value;
	return ask(settings, (struct question){ ge_show_complexes }, err);
}

static bool show_queues(void *context, const char *value, struct error *err)
{
	struct settings *settings = context;
	struct text_list patterns = ge_comma_list(settings->arena, value);

	list_each (pattern, &patterns) {
		list_add(settings->arena, &settings->patterns, *pattern);
		if (!ask(settings, (struct question){ NULL, settings->patterns.n - 1 }, err))
			return false;
	}
	return patterns.n || fail(err, ERROR_USAGE, "-sq names no queue");
}

static const struct option options[] = {
	{ "-sql", NULL, "list the queues", APPLIED_BY(list_queues) },
	{ "-sel", NULL, "list the nodes", APPLIED_BY(list_hosts) },
	{ "-spl", NULL, "list parallel environments; -pe takes any other name too",
	  APPLIED_BY(list_environments) },
	{ "-sc", NULL, "list the resources that -l takes", APPLIED_BY(list_complexes) },
	{ "-sq", "QUEUE[@NODE],...", "show these queues", APPLIED_BY(show_queues) },
	{ 0 },
};

static bool prepare(struct cli *cli, void *settings, struct error *err)
{
	((struct settings *)settings)->arena = &cli->arena;
	list_each (word, &cli->arguments)
		if (ge_change_cure(*word))
			return fail(err, ERROR_DENIED,
				    "denied: %.40s: qconf changes nothing in tickq; %s", *word,
				    ge_change_cure(*word));
	return ge_read_words(cli, settings, err);
}

static bool run(struct cli *cli, void *context, struct error *err)
{
	struct settings *settings = context;
	struct ge_site site;

	if (cli->operands.words.n)
		return fail(err, ERROR_USAGE, "put -sq before the queue %.80s",
			    *cli->operands.words.at);
	if (!settings->questions.n)
		return fail(err, ERROR_USAGE, "say what to show");
	if (!ge_site_fetch(cli, &settings->patterns, &site, err))
		return false;
	list_each (question, &settings->questions) {
		if (question->show)
			question->show(&site, &cli->out.text);
		else if (!ge_show_queues(&site, settings->patterns.at[question->pattern],
					 &cli->out.text, err))
			return false;
		if (!sink_flush(&cli->out, err))
			return false;
	}
	return true;
}

static void report(struct cli *cli, const struct failure *failure)
{
	if (failure->kind == ERROR_UNKNOWN_QUEUE || failure->kind == ERROR_DENIED)
		cli_warn("", failure->text);
	else
		cli_report(cli, failure);
	cli->status = 1;
}

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "qconf",
		.usage = "[-sql] [-sel] [-spl] [-sc] [-sq QUEUE]",
		.summary =
			"Show the configuration in the words of Grid Engine. It changes nothing.",
		.options = { options },
		.prepare = prepare,
		.run = run,
		.is_ge = true,
		.report = report,
	};
	struct settings settings = { 0 };

	(void)argc;
	return cli_main(&command, &settings, argv);
}
