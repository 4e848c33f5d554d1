#include "cmd/cli.h"
#include "libcore/node/agent.h"

static bool run(struct cli *cli, void *settings, struct error *err)
{
	(void)settings;
	return agent_run(&cli->arena, false, err);
}

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "tickq-agent",
		.usage = "",
		.summary = "Serve sched on standard input and output. It is started by sched, not "
			   "by hand.",
		.is_native = true,
		.run = run,
	};

	(void)argc;
	return cli_main(&command, NULL, argv);
}
