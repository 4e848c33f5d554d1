#include "cmd/cli.h"
#include "libcore/dialect/pbs/layouts.h"
#include "libcore/dialect/pbs/selection.h"
#include "libcore/dialect/torque/layouts.h"

struct settings {
	struct pbs_node_style style;
	struct torque_node_style torque;
	struct marking marking;
	const char *format;
	bool ignored;
};

#define SETTING(member) STORED_IN(settings, member)

static bool set_note(void *settings, const char *value, struct error *err)
{
	(void)err;
	((struct settings *)settings)->marking.comment = text_is(value, "n") ? "" : value;
	return true;
}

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
	{ "-x", NULL, "TORQUE: as XML", SETTING(torque.xml) },
	{ "-n", NULL, "TORQUE: with -l, the comments too", SETTING(torque.notes) },
	{ "-N", "TEXT", "TORQUE: the same as -C; n removes it", APPLIED_BY(set_note) },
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

/* Takes TORQUE's :PROPERTY, and its word after -l, out of the names. */
static struct text_list sort_operands(struct cli *cli, struct settings *settings)
{
	struct text_list names = { 0 };

	list_each (word, &cli->operands.words)
		if (**word == ':' && !settings->torque.property)
			settings->torque.property = *word + 1;
		else if (settings->style.troubled && !settings->torque.states &&
			 torque_names_states(*word))
			settings->torque.states = *word;
		else
			list_add(&cli->arena, &names, *word);
	return names;
}

static bool settle_dialect(struct cli *cli, const struct settings *settings, struct error *err)
{
	const struct torque_node_style *torque = &settings->torque;
	bool is_torque = torque->xml || torque->notes || torque->states || torque->property;
	bool is_pbs = settings->format || settings->style.summary;

	if (is_torque || is_pbs)
		cli->dialect = is_torque ? DIALECT_TORQUE : DIALECT_PBS;
	return !is_torque || !is_pbs ||
	       fail(err, ERROR_USAGE,
		    "-F, -S and -j are OpenPBS's, and do not go with TORQUE's -x, -n, states and "
		    "properties");
}

static bool run(struct cli *cli, void *context, struct error *err)
{
	struct settings *settings = context;
	struct reply reply;

	if (settings->marking.offline || settings->marking.online || settings->marking.comment)
		return mark(cli, settings->marking, err);
	struct request request = { .kind = REQUEST_NODES, .names = sort_operands(cli, settings) };
	if (!settle_dialect(cli, settings, err) ||
	    !pbs_parse_format(settings->format, &settings->style.json, err) ||
	    !cli_call(cli, &request, &reply, err))
		return false;
	settings->torque.brief = settings->style.troubled;
	if (cli->dialect == DIALECT_TORQUE)
		torque_show_nodes(&reply, &settings->torque, &cli->out.text);
	else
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
