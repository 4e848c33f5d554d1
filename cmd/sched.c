#include "cmd/cli.h"
#include "libcore/base/account.h"
#include "libcore/base/clock.h"
#include "libcore/base/privilege.h"
#include "libcore/base/process.h"
#include "libcore/base/product.h"
#include "libcore/base/units.h"
#include "libcore/cycle/scheduler.h"
#include "libcore/model/explain.h"
#include "libcore/service/wake.h"

#include <unistd.h>

#define DEFAULT_LINGER_S 60
#define IDLE_LINGER_S 1 /* spares a burst of commands a new sched each */

struct settings {
	const char *linger, *home;
	bool until_idle, verbose;
};

static const struct option options[] = {
	{ "--linger", "[SECONDS]",
	  "repeat the pass on news, until there has been none for so long (60)",
	  STORED_IN(settings, linger) },
	{ "--until-idle", NULL, "linger, and stay while any job runs or waits for a node or a time",
	  STORED_IN(settings, until_idle) },
	{ "--home", "FOLDER", "the instance, instead of TICKQ_HOME", STORED_IN(settings, home) },
	{ "--verbose", NULL, "copy its lines of the log to standard error",
	  STORED_IN(settings, verbose) },
	{ 0 },
};

static void print_line(const char *line)
{
	struct arena arena = { 0 };

	cli_warn(arena_printf(&arena, "%s sched", format_time(&arena, DATE_LAYOUT, clock_date())),
		 line);
	arena_free(&arena);
}

static bool find_instance(struct cli *cli, struct instance *instance, struct error *err)
{
	struct account site;

	if (!instance_locate(&cli->arena, instance, err))
		return false;
	if (instance->notice)
		cli_warn("sched", instance->notice);
	if (instance->kind == INSTANCE_PERSONAL)
		return true;
	if (instance->kind == INSTANCE_REMOTE)
		return fail(err, ERROR_SYSTEM, "the scheduler runs on the head, %s",
			    instance->head);
	if (!account_by_name(&cli->arena, SITE_ACCOUNT, &site, err) ||
	    !account_load_groups(&cli->arena, &site, err))
		return false;
	if (getuid() && getuid() != site.uid)
		return fail(err, ERROR_SYSTEM,
			    "cron runs this machine's scheduler; for an instance of your own, set "
			    "TICKQ_HOME");
	return (getuid() || account_become(&site, err)) && privilege_distrust_caller(err);
}

/* With the program that is installed now, unless it has been removed. */
static bool start_afresh(struct cli *cli, struct error *err)
{
	struct text_list command = { 0 }, environment = process_words(&cli->arena, environ);
	const char *program = product_command(&cli->arena, "sched");

	if (access(program, X_OK) != 0)
		return true;
	list_add(&cli->arena, &command, program);
	text_add_all(&cli->arena, &command, &cli->arguments);
	process_exec(&cli->arena, &command, &environment, err);
	return false;
}

static bool run(struct cli *cli, void *context, struct error *err)
{
	const struct settings *settings = context;
	int64_t linger = settings->until_idle ? IDLE_LINGER_S : 0;
	struct instance instance;
	bool successor = false;

	if (cli->operands.words.n)
		return fail(err, ERROR_USAGE, "\"%.80s\" is not an option",
			    cli->operands.words.at[0]);
	if (settings->linger)
		linger = DEFAULT_LINGER_S;
	if (text_given(settings->linger) &&
	    !parse_duration("--linger", settings->linger, &linger, err))
		return fail(err, ERROR_USAGE, "%s", err->text);
	if (settings->home && setenv("TICKQ_HOME", settings->home, 1) != 0)
		return fail_errno(err, "cannot set TICKQ_HOME");

	if (!find_instance(cli, &instance, err))
		return false;
	/* What it prints there, cron mails. */
	bool unattended = instance.kind == INSTANCE_SHARED && linger && !isatty(STDERR_FILENO);
	const struct scheduler_options wanted = {
		.linger_ms = MAX(linger * SECOND_MS, settings->until_idle),
		.until_idle = settings->until_idle,
		.complain = settings->verbose || unattended ? NULL : print_line,
		.echo = settings->verbose ? print_line : NULL,
		.unattended = unattended,
	};
	bool ok = scheduler_run(&cli->arena, &instance, &wanted, &successor, err);
	if (successor && instance.kind == INSTANCE_SHARED)
		return start_afresh(cli, err);
	return (!successor || scheduler_ensure(&cli->arena, &instance, NULL, err)) && ok;
}

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "sched",
		.usage = "[OPTION]...",
		.summary = "Make one scheduling pass: collect results, and start the jobs whose "
			   "turn it is.",
		.options = { options },
		.is_native = true,
		.run = run,
	};
	struct settings settings = { 0 };

	(void)argc;
	return cli_main(&command, &settings, argv);
}
