#include "cmd/cli.h"
#include "libcore/service/upkeep.h"

struct settings {
	bool force;
};

static const struct option options[] = {
	{ "--force", NULL, "replace an existing backup, or a spool that has unfinished jobs",
	  STORED_IN(settings, force) },
	{ 0 },
};

static bool backup(struct cli *cli, const struct settings *settings, const char *path,
		   struct error *err)
{
	return upkeep_backup(&cli->client.service, &cli->arena, path, settings->force, err);
}

static bool restore(struct cli *cli, const struct settings *settings, const char *path,
		    struct error *err)
{
	struct buf *out = &cli->out.text;
	struct restoration outcome;

	if (!upkeep_restore(&cli->client.service, &cli->arena, path, settings->force, &outcome,
			    err))
		return false;
	buf_printf(out, "Restored. The next job gets number %" PRId64 ".\n", outcome.next_number);
	if (outcome.held)
		buf_printf(out,
			   "Unfinished jobs: %" PRId64 ", with %" PRId64
			   " run%s under way at the time of the backup.\n"
			   "All are held, as they may have run since. Release each that has not "
			   "with qrls -h s, and delete the rest.\n",
			   outcome.held, outcome.interrupted, plural(outcome.interrupted));
	return true;
}

static const struct {
	const char *name;
	bool (*run)(struct cli *cli, const struct settings *settings, const char *path,
		    struct error *err);
} actions[] = {
	{ "backup", backup },
	{ "restore", restore },
};

static bool run(struct cli *cli, void *settings, struct error *err)
{
	const struct text_list *words = &cli->operands.words;

	for (size_t i = 0; words->n == 2 && i < COUNT_OF(actions); i++)
		if (text_is(words->at[0], actions[i].name))
			return client_open(&cli->client, err) &&
			       actions[i].run(cli, settings, words->at[1], err);
	return fail(err, ERROR_USAGE, "say backup or restore, and name one file");
}

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "qadm",
		.usage = "[--force] backup FILE | restore FILE",
		.summary = "Copy the spool while it is in use, or put a copy back.",
		.options = { options },
		.is_native = true,
		.run = run,
	};
	struct settings settings = { 0 };

	(void)argc;
	return cli_main(&command, &settings, argv);
}
