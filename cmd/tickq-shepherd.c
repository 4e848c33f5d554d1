#include "cmd/cli.h"
#include "libcore/node/shepherd.h"

static const struct option options[] = {
	{ "--shared", NULL, "run the job as its owner", NULL, 0 },
	{ 0 },
};

static bool run(struct cli *cli, void *shared, struct error *err)
{
	return shepherd_run(&cli->arena, cli->operands.words.at[0], *(const bool *)shared, err);
}

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "tickq-shepherd",
		.usage = "CLAIM",
		.summary = "Tend one job. It is started by tickq-agent, not by hand.",
		.options = { options },
		.needs_operands = true,
		.is_native = true,
		.run = run,
	};
	bool shared = false;

	(void)argc;
	return cli_main(&command, &shared, argv);
}
