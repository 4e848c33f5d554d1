#include "cmd/cli.h"

static bool run(struct cli *cli, void *settings, struct error *err)
{
	struct text_list *words = &cli->operands.words;
	struct request request = { .kind = REQUEST_ALTER };

	(void)settings;
	if (words->n < 2 || !strcspn(words->at[0], "@"))
		return fail(err, ERROR_USAGE, "name a queue, and then at least one job");
	request.submission.queue =
		arena_text(&cli->arena, words->at[0], strcspn(words->at[0], "@"));
	list_add(&cli->arena, &request.submission.detail.arguments,
		 arena_printf(&cli->arena, "to queue %s", request.submission.queue));
	*words = (struct text_list){ words->at + 1, words->n - 1, 0 };
	return cli_call_on_operands(cli, &request, err);
}

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "qmove",
		.usage = "QUEUE JOB...",
		.summary = "Move jobs that have not started to another queue.",
		.run = run,
	};

	(void)argc;
	return cli_main(&command, NULL, argv);
}
