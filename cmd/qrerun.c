#include "cmd/cli.h"
#include "libcore/dialect/pbs/selection.h"

static const struct option options[] = {
	{ "-W", "force", "queue it again at once, without waiting for word from its node",
	  APPLIED_BY(pbs_set_force) },
	{ 0 },
};

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "qrerun",
		.usage = "[-W force] JOB...",
		.summary = "Stop running jobs, and queue them to run again from the start.",
		.options = { options },
		.needs_operands = true,
		.run = cli_call_on_operands,
	};
	struct request settings = { .kind = REQUEST_RERUN };

	(void)argc;
	return cli_main(&command, &settings, argv);
}
