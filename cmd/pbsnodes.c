#include "cmd/cli.h"
#include "libcore/dialect/pbs/layouts.h"
#include "libcore/dialect/pbs/selection.h"

struct settings {
	struct pbs_node_style style;
	const char *format;
	bool ignored;
};

#define SETTING(member) STORED_IN(settings, member)

static const struct option options[] = {
	{ "-a", NULL, "all nodes, as when none is named", SETTING(ignored) },
	{ "-l", NULL, "only nodes that have not answered, with the cause",
	  SETTING(style.troubled) },
	{ "-S", NULL, "one line a node, with what is free", SETTING(style.summary) },
	{ "-j", NULL, "the same as -S", SETTING(style.summary) },
	{ "-F", "json", "as JSON", SETTING(format) },
	{ "-v", NULL, NULL, SETTING(ignored) },
	{ "-L", NULL, NULL, SETTING(ignored) },
	{ 0 },
};

static bool run(struct cli *cli, void *context, struct error *err)
{
	struct settings *settings = context;
	struct reply reply;

	if (!pbs_parse_format(settings->format, &settings->style.json, err) ||
	    !cli_call(cli, &(struct request){ .kind = REQUEST_NODES, .names = cli->operands.words },
		      &reply, err))
		return false;
	pbs_show_nodes(&reply, &settings->style, &cli->out.text);
	return true;
}

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "pbsnodes",
		.usage = "[OPTION]... [NODE]...",
		.summary = "Show nodes: their state, their size and their jobs.",
		.options = { options },
		.run = run,
	};
	struct settings settings = { 0 };

	(void)argc;
	return cli_main(&command, &settings, argv);
}
