#include "cmd/ge/control.h"
#include "cmd/ge/habits.h"
#include "cmd/ge/site.h"
#include "libcore/dialect/ge/asked.h"
#include "libcore/dialect/ge/host_layouts.h"

struct settings {
	struct ge_host_style style;
	struct arena *arena;
	const char *offers;
};

static bool add_words(struct arena *arena, struct text_list *list, const char *value,
		      struct error *err)
{
	struct text_list words = ge_comma_list(arena, value);

	text_add_all(arena, list, &words);
	return words.n || fail(err, ERROR_USAGE, "a list of hosts, users or resources is empty");
}

static bool add_hosts(void *context, const char *value, struct error *err)
{
	struct settings *settings = context;

	return add_words(settings->arena, &settings->style.hosts, value, err);
}

static bool add_users(void *context, const char *value, struct error *err)
{
	struct settings *settings = context;

	settings->style.jobs = true;
	return add_words(settings->arena, &settings->style.users, value, err);
}

static bool add_resources(void *context, const char *value, struct error *err)
{
	struct settings *settings = context;

	return add_words(settings->arena, &settings->style.resources, value, err);
}

#define STYLE(member) STORED_IN(settings, style.member)

static const struct option options[] = {
	{ "-h", "HOST,...", "only these nodes", APPLIED_BY(add_hosts) },
	{ "-l", "RESOURCE,...", "only those that offer each NAME=VALUE",
	  APPLIED_BY(add_resources) },
	{ "-q", NULL, "with their queues", STYLE(queues) },
	{ "-j", NULL, "with their jobs", STYLE(jobs) },
	{ "-u", "USER,...", "with the jobs of these users", APPLIED_BY(add_users) },
	{ "-F", "[NAME,...]", "with their resources", STORED_IN(settings, offers) },
	{ "-ncb", NULL, "without the columns for sockets, cores and threads", STYLE(no_topology) },
	{ "-xml", NULL, "as XML", STYLE(xml) },
	{ 0 },
};

static bool prepare(struct cli *cli, void *settings, struct error *err)
{
	((struct settings *)settings)->arena = &cli->arena;
	return ge_read_words(cli, settings, err);
}

static bool run(struct cli *cli, void *context, struct error *err)
{
	struct settings *settings = context;
	struct ge_host_style *style = &settings->style;
	struct ge_site site;

	if (cli->operands.words.n && !style->hosts.n)
		return fail(err, ERROR_USAGE, "put -h before the host %.80s",
			    *cli->operands.words.at);
	list_each (word, &cli->operands.words)
		if (!add_hosts(settings, *word, err))
			return false;
	style->offers = settings->offers != NULL;
	style->offer_names = ge_comma_list(&cli->arena, settings->offers);
	list_each (name, &style->offer_names)
		*name = ge_offer_name(*name);
	return ge_site_fetch(cli, &(struct text_list){ 0 }, &site, err) &&
	       ge_show_hosts(&site, style, &cli->out.text, err);
}

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "qhost",
		.usage = "[OPTION]...",
		.summary = "Show nodes, as Grid Engine does.",
		.options = { options },
		.prepare = prepare,
		.run = run,
		.is_ge = true,
		.report = ge_control_report,
	};
	struct settings settings = { 0 };

	(void)argc;
	return cli_main(&command, &settings, argv);
}
