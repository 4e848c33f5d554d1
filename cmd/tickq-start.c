#include "cmd/cli.h"
#include "libcore/node/start.h"

static bool run(struct cli *cli, void *settings, struct error *err)
{
	(void)settings;
	start_after_profile(&cli->arena, err);
	return false;
}

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "tickq-start",
		.usage = "",
		.summary = "Run a job's script after the login profile. It is not run by hand.",
		.is_native = true,
		.run = run,
	};

	(void)argc;
	return cli_main(&command, NULL, argv);
}
