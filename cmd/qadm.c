#include "cmd/admin/actions.h"
#include "libcore/admin/check.h"
#include "libcore/admin/enrol.h"
#include "libcore/admin/import/import.h"
#include "libcore/admin/init.h"
#include "libcore/admin/upkeep.h"
#include "libcore/base/display.h"
#include "libcore/base/file.h"
#include "libcore/base/product.h"
#include "libcore/base/text.h"

#include <sys/stat.h>
#include <unistd.h>

#define SETTING(member) STORED_IN(qadm_settings, member)

static const struct option options[] = {
	{ "--timer", NULL, "init: have a systemd timer start sched, instead of cron",
	  SETTING(timer) },
	{ "--host-based", NULL, "node add: let users ssh among the cluster's hosts with no key",
	  SETTING(recruitment.host_based) },
	{ "--login", NULL, "node add: these hosts only submit jobs",
	  SETTING(recruitment.login_only) },
	{ "--head", "NAME", "node add: the name by which they reach this host",
	  SETTING(recruitment.head) },
	{ "--for", "DURATION", "tickets: how long they last (7d)", SETTING(duration) },
	{ "--until", "DATE", "tickets: when they expire, as YYYY-MM-DD HH:MM", SETTING(until) },
	{ "--why", "TEXT", "points: the reason, which the ledger keeps", SETTING(why) },
	{ "--carry", NULL, "points period: projects keep what they have left", SETTING(carry) },
	{ "--all", NULL, "points ledger: earlier periods too", SETTING(all) },
	{ "--json", NULL, "points ledger: as one JSON object", SETTING(json) },
	{ "--qconf", "PROGRAM", "import: ask a running Grid Engine, through its own qconf",
	  SETTING(qconf) },
	{ "-o", "FILE", "import: write the configuration there", SETTING(output) },
	{ "--force", NULL, "replace an existing file, or a spool that has unfinished jobs",
	  SETTING(force) },
	{ 0 },
};

/* At once, as ssh may prompt in between. */
static void say(const char *text)
{
	struct arena arena = { 0 };
	struct buf line = { .arena = &arena };

	display_escaped(&line, text);
	buf_char(&line, '\n');
	BEST_EFFORT(fd_write_all(STDOUT_FILENO, line.data, line.size));
	arena_free(&arena);
}

static const char *ask_secret(struct arena *arena, const char *prompt)
{
	const char *secret = isatty(STDIN_FILENO) ? getpass(prompt) : NULL;

	return secret ? arena_printf(arena, "%s", secret) : NULL;
}

static void show_findings(struct cli *cli, const struct finding_list *findings)
{
	static const char *const names[SEVERITY_COUNT] = { "ok", "warning", "problem" };

	list_each (finding, findings) {
		say(arena_printf(&cli->arena, "%s: %s", names[finding->severity], finding->text));
		if (*finding->cure)
			say(arena_printf(&cli->arena, "  cure: %s", finding->cure));
		cli->status |= finding->severity == FINDING_PROBLEM;
	}
}

static bool init(struct cli *cli, struct qadm_settings *settings, struct error *err)
{
	if (!init_head(&settings->admin, settings->timer, err))
		return false;
	buf_puts(&cli->out.text,
		 "This host is a head, and its scheduler starts within a minute.\nAdd nodes with "
		 "qadm node add, and look it all over with qadm check.\n");
	return true;
}

static bool add_nodes(struct cli *cli, struct qadm_settings *settings, struct error *err)
{
	struct finding_list findings = { 0 };

	settings->recruitment.logins = settings->operands;
	bool ok = recruit_hosts(&settings->admin, &settings->recruitment, &findings, err);
	show_findings(cli, &findings);
	return ok;
}

static bool enrol(struct cli *cli, struct qadm_settings *settings, struct error *err)
{
	(void)settings;
	return enrol_serve(&cli->arena, err);
}

static bool check(struct cli *cli, struct qadm_settings *settings, struct error *err)
{
	struct finding_list findings = { 0 };
	bool ok = check_instance(&cli->arena, &settings->instance, &findings, err);

	show_findings(cli, &findings);
	return ok;
}

static bool backup(struct cli *cli, struct qadm_settings *settings, struct error *err)
{
	return upkeep_backup(&settings->instance, &cli->arena, settings->operands.at[0],
			     settings->force, err);
}

static bool restore(struct cli *cli, struct qadm_settings *settings, struct error *err)
{
	struct buf *out = &cli->out.text;
	struct restoration outcome;

	if (!upkeep_restore(&settings->instance, &cli->arena, settings->operands.at[0],
			    settings->force, &outcome, err))
		return false;
	buf_printf(out, "Restored. The next job gets number %" PRId64 ".\n", outcome.next_number);
	if (outcome.held)
		buf_printf(out,
			   "Unfinished jobs: %" PRId64 ", with %" PRId64
			   " run%s under way at the time of the backup.\n"
			   "All are held, as they may have run since. Release each that has not "
			   "with qrls -h s, and delete the rest.\n",
			   outcome.held, outcome.interrupted, plural(outcome.interrupted));
	buf_puts(out,
		 "Jobs that were running until now may still be, unknown to tickq, and would run "
		 "twice if released.\n"
		 "On each node, \"pgrep -af " SHEPHERD_PROGRAM
		 "\" lists them, with their numbers last. "
		 "Wait for each, or end it with kill.\n");
	return true;
}

static bool import_config(struct cli *cli, struct qadm_settings *settings, struct error *err)
{
	struct text_list *paths = &settings->operands;
	const char *output = settings->output, *input = "-";
	struct imported result;
	struct stat existing;

	if (settings->qconf ? paths->n : !paths->n && isatty(STDIN_FILENO))
		return fail(err, ERROR_USAGE,
			    "name either files with the output of qmgr and pbsnodes, or Grid "
			    "Engine's qconf with --qconf");
	if (output && !settings->force && lstat(output, &existing) == 0)
		return fail(err, ERROR_SYSTEM, "%s exists; name another file, or add --force",
			    output);
	if (!(settings->qconf ?
		      import_grid_engine(&cli->arena, settings->qconf, &result, err) :
		      import_files(&cli->arena, paths->n ? paths : &(struct text_list){ &input, 1 },
				   &result, err)))
		return false;
	if (!output)
		buf_puts(&cli->out.text, buf_text(&result.text));
	if (!(output ? cli_save(output, &result.text, err) : sink_flush(&cli->out, err)))
		return false;
	cli_warn("qadm",
		 arena_printf(&cli->arena,
			      "imported %" PRId64 " node%s and %" PRId64 " queue%s; %" PRId64
			      " line%s not carried over%s",
			      result.nodes, plural(result.nodes), result.queues,
			      plural(result.queues), result.omissions, plural(result.omissions),
			      result.omissions ? ": see the comments at the end" : ""));
	if (!result.nodes)
		cli_warn("qadm", "with no node section, jobs run on this host alone; for PBS, also "
				 "give the output of pbsnodes -a");
	return true;
}

static const struct action {
	const char *word, *second_word;
	size_t least, most;  /* operands */
	const char *options; /* that it takes */
	bool needs_instance;
	qadm_action *run;
} actions[] = {
	{ "init", NULL, 0, 0, "--timer", false, init },
	{ "node", "add", 1, SIZE_MAX, "--host-based --login --head", false, add_nodes },
	{ "node", "enrol", 0, 0, "", false, enrol },
	{ "check", NULL, 0, 0, "", true, check },
	{ "tickets", NULL, 0, 3, "--for --until", false, qadm_tickets },
	{ "points", "grant", 2, 2, "--why", false, qadm_grant_or_revoke },
	{ "points", "revoke", 2, 2, "--why", false, qadm_grant_or_revoke },
	{ "points", "refund", 1, 2, "--why", false, qadm_refund },
	{ "points", "period", 1, 1, "--why --carry", false, qadm_open_period },
	{ "points", "ledger", 0, SIZE_MAX, "--all --json", false, qadm_list_ledger },
	{ "points", "import", 1, SIZE_MAX, "", true, qadm_import_usage },
	{ "import", NULL, 0, SIZE_MAX, "--qconf --force", false, import_config },
	{ "backup", NULL, 1, 1, "--force", true, backup },
	{ "restore", NULL, 1, 1, "--force", true, restore },
};

static bool perform(struct cli *cli, const struct action *action, struct qadm_settings *settings,
		    struct error *err)
{
	struct text_list taken = text_split(&cli->arena, action->options, ' ');
	struct instance *instance = &settings->instance;

	list_each (word, &cli->arguments)
		if (text_after(*word, "--") &&
		    !text_listed(&taken, arena_text(&cli->arena, *word, strcspn(*word, "="))) &&
		    !cli->operands.has_dashes)
			return fail(err, ERROR_USAGE, "%.80s is not an option of %s", *word,
				    action->word);
	if (settings->output && action->run != import_config)
		return fail(err, ERROR_USAGE, "-o is not an option of %s", action->word);
	if (action->needs_instance && !instance_locate(&cli->arena, instance, err))
		return false;
	if (instance->kind == INSTANCE_REMOTE)
		return fail(err, ERROR_SYSTEM, "run this on the head, %s", instance->head);
	return action->run(cli, settings, err);
}

static bool run(struct cli *cli, void *context, struct error *err)
{
	const struct text_list *words = &cli->operands.words;
	struct qadm_settings *settings = context;

	settings->admin = (struct admin){ &cli->arena, say, ask_secret };
	for (const struct action *action = actions; action < actions + COUNT_OF(actions);
	     action++) {
		size_t own = action->second_word ? 2 : 1;

		if (words->n < own + action->least || words->n - own > action->most ||
		    !text_is(words->at[0], action->word) ||
		    (action->second_word && !text_is(words->at[1], action->second_word)))
			continue;
		settings->operands = (struct text_list){ words->at + own, words->n - own };
		return perform(cli, action, settings, err);
	}
	if (words->n && text_is(words->at[0], "points"))
		return fail(err, ERROR_USAGE,
			    "after points, say grant or revoke PROJECT POINTS, refund JOB "
			    "[POINTS], period NAME, ledger [PROJECT]... or import FILE...");
	return fail(err, ERROR_USAGE,
		    "say init, import, check, tickets, points or node add HOST; or say backup or "
		    "restore, and name one file");
}

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "qadm",
		.usage = "[OPTION]... init | node add [USER@]HOST... | check | tickets "
			 "[user|project|job NAME N] | points "
			 "grant|revoke|refund|period|ledger|import ... | backup FILE | restore "
			 "FILE | import [FILE]...",
		.summary = "Set up a shared instance, check one, grant tickets or points, copy the "
			   "spool, or import another system's configuration.",
		.options = { options },
		.is_native = true,
		.run = run,
	};
	struct qadm_settings settings = { 0 };

	(void)argc;
	return cli_main(&command, &settings, argv);
}
