#include "cmd/ge/control.h"
#include "cmd/torque/control.h"
#include "libcore/dialect/pbs/selection.h"

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "qrls",
		.usage = "[-h HOLDS] JOB...",
		.summary = "Release jobs that are held.",
		.options = { pbs_hold_options },
		.needs_operands = true,
		.run = control_jobs,
		.torque_options = torque_hold_options,
		.tell = ge_control_tell,
		.ge_form = &ge_qrls_form,
	};
	struct job_control settings = { .request = { .kind = REQUEST_RELEASE,
						     .holds = HOLD_USER } };

	(void)argc;
	return cli_main(&command, &settings, argv);
}
