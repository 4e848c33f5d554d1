#include "cmd/cli.h"
#include "libcore/node/shepherd.h"

static bool run(struct cli *cli, void *settings, struct error *err)
{
	(void)settings;
	return shepherd_run(&cli->arena, cli->operands.words.at[0], err);
}

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "tickq-shepherd",
		.usage = "CLAIM",
		.summary = "Tend one job. It is started by tickq-agent, not by hand.",
		.needs_operands = true,
		.is_native = true,
		.run = run,
	};

	(void)argc;
	return cli_main(&command, NULL, argv);
}
