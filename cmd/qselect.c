#include "cmd/cli.h"
#include "libcore/dialect/pbs/layouts.h"
#include "libcore/dialect/pbs/selection.h"
#include "libcore/dialect/torque/layouts.h"

struct settings {
	struct pbs_filter filter;
	const char *users, *queue;
	bool history, finished;
};

#define SETTING(member) STORED_IN(settings, member)

static const struct option options[] = {
	{ "-u", "USER,...", "of these users", SETTING(users) },
	{ "-s", "STATES", "in these states, such as QH", SETTING(filter.states) },
	{ "-q", "QUEUE", "in this queue", SETTING(queue) },
	{ "-N", "NAME", "of this name", SETTING(filter.name) },
	{ "-P", "PROJECT", "of this project", SETTING(filter.project) },
	{ "-x", NULL, "finished jobs too", SETTING(history) },
	{ "-H", NULL, "finished jobs only", SETTING(finished) },
	{ "-J", NULL, "arrays only", SETTING(filter.arrays_only) },
	{ "-T", NULL, "the tasks of arrays too", SETTING(filter.tasks) },
	{ 0 },
};

static bool run(struct cli *cli, void *context, struct error *err)
{
	struct settings *settings = context;
	struct pbs_filter *filter = &settings->filter;
	const char *states = text_or(filter->states, "");
	bool history = settings->history || settings->finished || strchr(states, 'F');
	/* Those who ask in OpenPBS's way do not expect completed jobs unasked. */
	bool is_torque = strchr(states, 'C') || (cli->dialect == DIALECT_TORQUE && !history &&
						 !filter->arrays_only && !strpbrk(states, "BX"));
	struct request request = {
		.kind = REQUEST_LIST,
		.users = pbs_parse_users(&cli->arena, settings->users),
		.history = history,
		.recent = is_torque,
		.tasks = filter->tasks,
		.leave_packed = true,
	};
	struct reply reply;

	if (cli->operands.words.n)
		return fail(err, ERROR_USAGE, "\"%.80s\" is not an option",
			    cli->operands.words.at[0]);
	if (filter->states && !text_only(filter->states, "BCEFHMQRSTUWX"))
		return fail(err, ERROR_USAGE,
			    "illegal -s value: \"%.80s\" must be letters from BCEFHQRSWX",
			    filter->states);
	if (settings->finished)
		filter->states = "FX";
	if (text_given(settings->queue) && *settings->queue != '@')
		list_add(&cli->arena, &request.queues,
			 arena_text(&cli->arena, settings->queue, strcspn(settings->queue, "@")));
	return cli_call(cli, &request, &reply, err) &&
	       (is_torque ? torque_show_jobs : pbs_show_jobs)(
		       &reply, filter, &(struct pbs_style){ .layout = LAYOUT_IDS }, &cli->out, err);
}

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "qselect",
		.usage = "[OPTION]...",
		.summary = "Print the ids of the jobs that match, one a line.",
		.options = { options },
		.run = run,
	};
	struct settings settings = { 0 };

	(void)argc;
	return cli_main(&command, &settings, argv);
}
