#include "cmd/ge/control.h"
#include "cmd/torque/control.h"
#include "libcore/dialect/pbs/selection.h"

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "qdel",
		.usage = "[-W force] [-x] JOB...",
		.summary = "Delete jobs. One that runs gets SIGTERM, and SIGKILL if it lingers.",
		.options = { pbs_delete_options },
		.needs_operands = true,
		.run = control_jobs,
		.torque_options = torque_delete_options,
		.tell = ge_control_tell,
		.ge_form = &ge_qdel_form,
	};
	struct job_control settings = { .request = { .kind = REQUEST_DELETE } };

	(void)argc;
	return cli_main(&command, &settings, argv);
}
