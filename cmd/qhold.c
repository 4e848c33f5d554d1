#include "cmd/ge/control.h"
#include "libcore/dialect/pbs/selection.h"

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "qhold",
		.usage = "[-h HOLDS] JOB...",
		.summary = "Keep jobs from starting, until qrls.",
		.options = { pbs_hold_options },
		.needs_operands = true,
		.run = cli_call_on_operands,
		.tell = ge_control_tell,
		.ge_form = &ge_qhold_form,
	};
	struct request settings = { .kind = REQUEST_HOLD, .holds = HOLD_USER };

	(void)argc;
	return cli_main(&command, &settings, argv);
}
