#include "cmd/cli.h"
#include "libcore/dialect/share_layouts.h"

static const struct option options[] = {
	{ "--json", NULL, "as one JSON object", NULL, 0 },
	{ 0 },
};

static bool run(struct cli *cli, void *json, struct error *err)
{
	const struct request request = { .kind = REQUEST_SHARES, .names = cli->operands.words };
	struct reply reply;

	if (request.names.n > 1)
		return fail(err, ERROR_USAGE, "name one job, or none for the tree");
	if (!cli_call(cli, &request, &reply, err))
		return false;
	if (!request.names.n || reply.jobs.n)
		(request.names.n ? show_priority : show_share_tree)(&reply, *(const bool *)json,
								    &cli->out.text);
	return true;
}

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "qshare",
		.usage = "[--json] [JOB]",
		.summary = "Show the share tree, or each term of a waiting job's priority.",
		.options = { options },
		.is_native = true,
		.run = run,
	};
	bool json = false;

	(void)argc;
	return cli_main(&command, &json, argv);
}
