#include "cmd/cli.h"
#include "libcore/base/process.h"

#include <signal.h>

static bool set_signal(void *context, const char *value, struct error *err)
{
	struct request *request = context;

	request->kind = REQUEST_SIGNAL;
	if (text_is(value, "suspend"))
		request->kind = REQUEST_SUSPEND;
	else if (text_is(value, "resume"))
		request->kind = REQUEST_RESUME;
	else if (!parse_signal(value, &request->signal, err))
		return fail(err, ERROR_USAGE, "illegal -s value: %s", err->text);
	return true;
}

static const struct option options[] = {
	{ "-s", "SIGNAL", "a name, a number, suspend or resume; the default is TERM",
	  APPLIED_BY(set_signal) },
	{ 0 },
};

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "qsig",
		.usage = "[-s SIGNAL] JOB...",
		.summary = "Send a signal to every process of running jobs.",
		.options = { options },
		.needs_operands = true,
		.run = cli_call_on_operands,
	};
	struct request settings = { .kind = REQUEST_SIGNAL, .signal = SIGTERM };

	(void)argc;
	return cli_main(&command, &settings, argv);
}
