#include "cmd/remote_shell.h"

#include "cmd/cli.h"
#include "libcore/base/process.h"
#include "libcore/base/text.h"
#include "libcore/node/visitor.h"

#include <unistd.h>

#define OWN_FAILURE 255

struct settings {
	struct text_list command;
	const char *user;
	bool no_input, ignored;
};

#define SETTING(member) STORED_IN(settings, member)

static const struct option options[] = {
	{ "-n", NULL, "give the command no input", SETTING(no_input) },
	{ "-nostdin", NULL, "the same", SETTING(no_input) },
	{ "-l", "USER", "must be yourself", SETTING(user) },
	{ "-inherit", NULL, "run inside the present job, as always", SETTING(ignored) },
	{ "-V", NULL, "pass all variables, as always", SETTING(ignored) },
	{ "-x", NULL, NULL, SETTING(ignored) },
	{ "-noshell", NULL, NULL, SETTING(ignored) },
	{ "-verbose", NULL, NULL, SETTING(ignored) },
	{ 0 },
};

/* As with rsh, options may stand before and after the host; what follows those is the command's. */
static bool set_command_aside(struct cli *cli, void *context, struct error *err)
{
	struct settings *settings = context;
	struct text_list *words = &cli->arguments;
	bool has_host = false;
	size_t ours = 0;

	(void)err;
	for (; ours < words->n && (*words->at[ours] == '-' || !has_host); ours++) {
		has_host |= *words->at[ours] != '-';
		ours += text_is(words->at[ours], "-l") && ours + 1 < words->n;
	}
	for (size_t i = ours; i < words->n; i++)
		list_add(&cli->arena, &settings->command, words->at[i]);
	words->n = ours;
	return true;
}

static bool run(struct cli *cli, void *context, struct error *err)
{
	const struct settings *settings = context;
	struct arena *arena = &cli->arena;
	struct visit visit = { .variables = process_words(arena, environ), .folder = "" };
	struct door door;

	if (cli->operands.words.n != 1 || !settings->command.n)
		return fail(err, ERROR_USAGE, "name a node of the job, and a command");
	/* The shell must outlive a qsig that is meant for its command. */
	text_add(arena, &visit.command, "/bin/sh", "-c",
		 arena_printf(arena, "trap : USR1 USR2; %s",
			      text_join(arena, &settings->command, " ")),
		 NULL);
	BEST_EFFORT(process_folder(arena, &visit.folder, err));
	if (settings->user && !text_is(settings->user, process_user(arena)))
		error_set(err, ERROR_DENIED, "the command runs as you, and not as %.80s",
			  settings->user);
	else if (visitor_find_door(arena, cli->operands.words.at[0], &door, err) &&
		 visitor_run(arena, &door, visit, !settings->no_input, &cli->status, err))
		return true;
	cli_warn(cli->command->name, err->text);
	cli->status = OWN_FAILURE;
	return true;
}

int remote_shell_main(const char *name, char **argv)
{
	const struct command command = {
		.name = name,
		.usage = "[OPTION]... NODE COMMAND...",
		.summary = "Inside a job: run shell text on one of its nodes, as part of the job.",
		.options = { options },
		.prepare = set_command_aside,
		.run = run,
	};
	struct settings settings = { 0 };

	return cli_main(&command, &settings, argv);
}
