#include "cmd/cli.h"

static bool set_force(void *request, const char *value, struct error *err)
{
	((struct request *)request)->force = true;
	return text_is(value, "force") ||
	       fail(err, ERROR_USAGE, "illegal -W value: \"%.80s\" must be force", value);
}

static const struct option options[] = {
	{ "-W", "force", "end the job at once, without waiting for word from its node",
	  APPLIED_BY(set_force) },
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
