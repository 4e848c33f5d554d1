#include "cmd/cli.h"
#include "libcore/dialect/pbs/selection.h"

static const struct option options[] = {
	{ "-W", "force", "end the job at once, without waiting for word from its node",
	  APPLIED_BY(pbs_set_force) },
	{ "-x", NULL, "delete the record of a finished or waiting job too",
	  STORED_IN(request, history) },
	{ 0 },
};

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "qdel",
		.usage = "[-W force] [-x] JOB...",
		.summary = "Delete jobs. One that runs gets SIGTERM, and SIGKILL if it lingers.",
		.options = { options },
		.needs_operands = true,
		.run = cli_call_on_operands,
	};
	struct request settings = { .kind = REQUEST_DELETE };

	(void)argc;
	return cli_main(&command, &settings, argv);
}
