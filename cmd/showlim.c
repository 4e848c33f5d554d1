#include "libcore/dialect/site/showlim.h"
#include "cmd/cli.h"

struct settings {
	struct showlim show;
	const char *project;
	bool json;
};

static const struct option options[] = {
	{ "-c", NULL, "the CPU points of your group, and your own",
	  STORED_IN(settings, show.points) },
	{ "-cpu", NULL, NULL, STORED_IN(settings, show.points) },
	{ "-m", NULL, "those of each member too", STORED_IN(settings, show.members) },
	{ "-l", NULL, "the limits on jobs, and how near they are",
	  STORED_IN(settings, show.limits) },
	{ "-d", NULL, "disk quotas and free room, here and at home or at each PATH",
	  STORED_IN(settings, show.disk) },
	{ "-disk", NULL, NULL, STORED_IN(settings, show.disk) },
	{ "-P", "PROJECT", "that project, not your usual one", STORED_IN(settings, project) },
	{ "-a", NULL, "every project; for managers", STORED_IN(settings, show.every_project) },
	{ "--json", NULL, "as one JSON object, with exact amounts", STORED_IN(settings, json) },
	{ 0 },
};

static bool find_disks(struct cli *cli, struct disk_list *disks, struct error *err)
{
	const char *usual[] = { text_or(getenv("HOME"), "."), "." };

	list_each (path, &cli->operands.words)
		if (!disks_add(&cli->arena, *path, disks, err))
			return false;
	if (cli->operands.words.n)
		return true;
	/* A home that is not mounted, or a folder that was deleted, must not hide the others. */
	for (size_t i = 0; i < COUNT_OF(usual); i++)
		if (!disks_add(&cli->arena, usual[i], disks, err))
			cli_warn(cli->command->name, err->text);
	return disks_add_limited(&cli->arena, disks, err);
}

static bool run(struct cli *cli, void *context, struct error *err)
{
	struct settings *settings = context;
	struct showlim *show = &settings->show;
	const struct terminal terminal = cli_terminal();
	const struct request request = { .kind = REQUEST_STANDING,
					 .submission.project = settings->project,
					 .everyone = show->every_project,
					 .details = show->members };

	if (cli->operands.words.n && !show->disk)
		return fail(err, ERROR_USAGE,
			    "\"%.80s\" needs an option: -P for a project, or -d for a path",
			    cli->operands.words.at[0]);
	if (settings->project && show->every_project)
		return fail(err, ERROR_USAGE, "-P names one project and -a all; give one of them");
	show->points |= show->members;
	if (!show->points && !show->limits && !show->disk)
		show->points = show->limits = true;
	if (((show->points || show->limits) && !cli_call(cli, &request, &show->reply, err)) ||
	    (show->disk && !find_disks(cli, &show->disks, err)))
		return false;
	if (settings->json)
		showlim_show_json(&cli->out.text, show);
	else
		showlim_show(&cli->out.text, show, &terminal);
	return true;
}

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "showlim",
		.usage = "[-c] [-m] [-l] [-P PROJECT | -a] [--json] [-d [PATH...]]",
		.summary = "Show what is left: CPU points and when they run out, limits on jobs, "
			   "and disk quotas.",
		.options = { options },
		.is_native = true,
		.run = run,
	};
	struct settings settings = { 0 };

	(void)argc;
	return cli_main(&command, &settings, argv);
}
