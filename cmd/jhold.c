#include "cmd/cli.h"
#include "libcore/dialect/pbs/selection.h"

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "jhold",
		.usage = "[-h HOLDS] [--json] JOB...",
		.summary = "Keep jobs from starting, until jrls.",
		.options = { pbs_hold_options, cli_change_options },
		.needs_operands = true,
		.is_native = true,
		.run = cli_change_jobs,
	};
	struct change settings = { { .kind = REQUEST_HOLD, .holds = HOLD_USER } };

	(void)argc;
	return cli_main(&command, &settings, argv);
}
