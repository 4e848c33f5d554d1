#include "cmd/cli.h"
#include "libcore/dialect/pbs/layouts.h"
#include "libcore/dialect/pbs/selection.h"

struct settings {
	struct pbs_node_style style;
	struct marking marking;
	const char *format;
	bool ignored;
};

#define SETTING(member) STORED_IN(settings, member)

static const struct option options[] = {
	{ "-a", NULL, "all nodes, as when none is named", SETTING(ignored) },
	{ "-l", NULL, "only nodes that are offline or have not answered, with the cause",
	  SETTING(style.troubled) },
	{ "-S", NULL, "one line a node, with what is free", SETTING(style.summary) },
	{ "-j", NULL, "the same as -S", SETTING(style.summary) },
	{ "-F", "json", "as JSON", SETTING(format) },
	{ "-o", NULL, "take the nodes offline: their jobs go on, and no more start",
	  SETTING(marking.offline) },
	{ "-r", NULL, "put them back in service", SETTING(marking.online) },
	{ "-c", NULL, NULL, SETTING(marking.online) },
	{ "-C", "TEXT", "set their comment", SETTING(marking.comment) },
	{ "-v", NULL, NULL, SETTING(ignored) },
	{ "-L", NULL, NULL, SETTING(ignored) },
	{ 0 },
};

static bool mark(struct cli *cli, struct marking marking, struct error *err)
{
	if (!cli->operands.words.n || (marking.offline && marking.online))
		return fail(err, ERROR_USAGE,
			    "name the nodes to change, and give only one of -o and -r");
	marking.has_comment = marking.comment != NULL;
	return cli_call_on_operands(
		cli, &(struct request){ .kind = REQUEST_MARK_NODES, .marking = marking }, err);
}

static bool run(struct cli *cli, void *context, struct error *err)
{
	struct settings *settings = context;
	struct reply reply;

	if (settings->marking.offline || settings->marking.online || settings->marking.comment)
		return mark(cli, settings->marking, err);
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
		.summary = "Show nodes, or take them out of service.",
		.options = { options },
		.run = run,
	};
	struct settings settings = { 0 };

	(void)argc;
	return cli_main(&command, &settings, argv);
}
