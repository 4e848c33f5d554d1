#include "cmd/cli.h"
#include "libcore/node/door.h"
#include "libcore/node/reception.h"

static const struct option options[] = {
	{ "--serve", NULL, "be the end that is inside the job", NULL, 0 },
	{ 0 },
};

static bool run(struct cli *cli, void *serving, struct error *err)
{
	int status;

	if (!*(const bool *)serving)
		return cli->operands.words.n == 1 ?
			       door_enter(&cli->arena, cli->operands.words.at[0], err) :
			       fail(err, ERROR_USAGE, "name one door");
	BEST_EFFORT(reception_serve(&cli->arena, &status, err)); /* it has told the visitor */
	cli->status = status;
	return true;
}

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "tickq-attach",
		.usage = "DOOR | --serve",
		.summary = "Connect a remote shell or qsub -I with a job. It is not run by hand.",
		.options = { options },
		.is_native = true,
		.run = run,
	};
	bool serving = false;

	(void)argc;
	return cli_main(&command, &serving, argv);
}
