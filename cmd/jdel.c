#include "cmd/cli.h"
#include "libcore/dialect/pbs/selection.h"

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "jdel",
		.usage = "[-W force] [-x] [--json] JOB...",
		.summary = "Delete jobs, as qdel does.",
		.options = { pbs_delete_options, cli_change_options },
		.needs_operands = true,
		.is_native = true,
		.run = cli_change_jobs,
	};
	struct change settings = { { .kind = REQUEST_DELETE } };

	(void)argc;
	return cli_main(&command, &settings, argv);
}
