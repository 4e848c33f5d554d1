#include "cmd/cli.h"
#include "libcore/dialect/pbs/layouts.h"

struct settings {
	bool brief, full, json, ignored;
};

static const struct option options[] = {
	{ "-B", NULL, "their ids only", STORED_IN(settings, brief) },
	{ "-S", NULL, "one line each, as usual", STORED_IN(settings, ignored) },
	{ "-f", NULL, "every attribute", STORED_IN(settings, full) },
	{ "-F", NULL, "the same", STORED_IN(settings, full) },
	{ "--json", NULL, "every attribute, as JSON", STORED_IN(settings, json) },
	{ 0 },
};

static bool run(struct cli *cli, void *context, struct error *err)
{
	const struct settings *settings = context;
	struct pbs_style style = { settings->brief ? LAYOUT_IDS : LAYOUT_BRIEF,
				   .json = settings->json };
	struct reply reply;

	if (settings->full || settings->json)
		style.layout = LAYOUT_FULL;
	if (!cli_call(
		    cli,
		    &(struct request){ .kind = REQUEST_RESERVATIONS, .names = cli->operands.words },
		    &reply, err))
		return false;
	pbs_show_reservations(&reply, &style, &cli->out.text);
	return true;
}

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "pbs_rstat",
		.usage = "[OPTION]... [RESERVATION]...",
		.summary = "Show advance reservations.",
		.options = { options },
		.run = run,
	};
	struct settings settings = { 0 };

	(void)argc;
	return cli_main(&command, &settings, argv);
}
