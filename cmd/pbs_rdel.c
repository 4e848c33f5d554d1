#include "cmd/cli.h"

static bool run(struct cli *cli, void *request, struct error *err)
{
	return cli->operands.words.n ? cli_call_on_operands(cli, request, err) :
				       fail(err, ERROR_USAGE, "name at least one reservation");
}

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "pbs_rdel",
		.usage = "RESERVATION...",
		.summary = "Delete advance reservations, and the jobs in them.",
		.run = run,
	};
	struct request request = { .kind = REQUEST_UNRESERVE };

	(void)argc;
	return cli_main(&command, &request, argv);
}
