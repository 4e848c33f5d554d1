#include "cmd/ge/qalter.h"
#include "libcore/dialect/ge/arguments.h"
#include "libcore/dialect/pbs/submit.h"

static enum dialect tell(struct cli *cli, enum dialect usual)
{
	if (ge_tell_qalter(&cli->arena, &cli->arguments, usual == DIALECT_GE))
		return DIALECT_GE;
	return usual == DIALECT_GE ? DIALECT_PBS : usual;
}

static bool prepare(struct cli *cli, void *settings, struct error *err)
{
	return pbs_settings_init(&cli->arena, settings, err);
}

static bool run(struct cli *cli, void *context, struct error *err)
{
	struct pbs_settings *settings = context;

	return pbs_prepare_alteration(settings, &cli->arguments, &cli->operands, err) &&
	       cli_call_on_operands(cli,
				    &(struct request){ .kind = REQUEST_ALTER,
						       .submission = settings->submission },
				    err);
}

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "qalter",
		.usage = "OPTION... JOB...",
		.summary = "Change what jobs ask for.",
		.options = { pbs_job_options, pbs_qalter_options },
		.needs_operands = true,
		.prepare = prepare,
		.run = run,
		.tell = tell,
		.ge_form = &ge_qalter_form,
	};
	struct pbs_settings settings;

	(void)argc;
	return cli_main(&command, &settings, argv);
}
