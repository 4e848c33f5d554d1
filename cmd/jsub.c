#include "cmd/submitting.h"
#include "libcore/dialect/site/receipt.h"

#define SCRIPTS_LIMIT 1000

struct settings {
	struct pbs_settings pbs; /* first, as its options are given the whole */
	bool step, step_any;
};

static const struct option options[] = {
	{ "--step", NULL, "start each script when the one before has succeeded",
	  STORED_IN(settings, step) },
	{ "--stepany", NULL, "start each script when the one before has ended",
	  STORED_IN(settings, step_any) },
	{ 0 },
};

struct draft {
	struct settings settings;
	const char *script; /* NULL if it is the only one */
	const char *id;
};
struct draft_list LIST_OF(struct draft);

static bool blame(const struct draft *draft, struct error *err)
{
	if (draft->script && !*err->where &&
	    !(err->kind == ERROR_SCRIPT && strstr(err->text, draft->script)))
		error_place(err, draft->script);
	return false;
}

static bool add_draft(struct cli *cli, const struct settings *settings,
		      const struct operands *operands, const char *script,
		      struct draft_list *drafts, struct error *err)
{
	struct draft draft = { *settings, script };
	const struct pbs_settings *pbs = &draft.settings.pbs;

	if (!pbs_prepare_submission(&draft.settings.pbs, options, &cli->arguments, operands, err))
		return blame(&draft, err);
	if (pbs->submission.interactive && (script || pbs->json) && !pbs->dry_run)
		return fail(err, ERROR_USAGE,
			    "submit an interactive job (-I) alone, and without --json");
	list_add(&cli->arena, drafts, draft);
	return arena_check(&cli->arena, err);
}

static bool read_scripts(struct cli *cli, const struct settings *settings,
			 struct draft_list *drafts, struct error *err)
{
	const struct text_list *words = &cli->operands.words;

	if (words->n < 2 || !cli->operands.before_dashes)
		return add_draft(cli, settings, &cli->operands, NULL, drafts, err);
	if (cli->operands.has_dashes || text_listed(words, "-"))
		return fail(err, ERROR_USAGE, "several scripts must be files, with no - or --");
	if (words->n > SCRIPTS_LIMIT)
		return fail(err, ERROR_USAGE,
			    "that is %zu scripts, and the limit is %d; use an array (-J)", words->n,
			    SCRIPTS_LIMIT);
	list_each (script, words)
		if (!add_draft(cli, settings, &(struct operands){ { script, 1, 1 }, 1 }, *script,
			       drafts, err))
			return false;
	return true;
}

static bool is_chained(const struct settings *settings)
{
	return settings->step || settings->step_any;
}

static enum dependency_kind link_kind(const struct settings *settings)
{
	return settings->step ? AFTER_OK : AFTER_ANY;
}

/* Each dry run supposes that its job is the next one, and knows nothing of those before it. */
static void suppose_previous(struct arena *arena, const struct settings *settings,
			     const struct job *previous, struct reply *reply)
{
	struct job *job = reply->jobs.at;

	job->id.number = previous->id.number + 1;
	if (!is_chained(settings))
		return;
	reply->would_start.n = 0;
	list_add(arena, &job->dependencies,
		 (struct dependency){ link_kind(settings), previous->id, job_is_array(previous) });
}

static bool try_all(struct cli *cli, const struct settings *settings,
		    const struct draft_list *drafts, struct reply_list *replies, struct error *err)
{
	struct reply reply;

	list_each (draft, drafts) {
		if (!submitting_call(cli, &draft->settings.pbs, true, &reply, err))
			return blame(draft, err);
		if (replies->n)
			suppose_previous(&cli->arena, settings, replies->at[replies->n - 1].jobs.at,
					 &reply);
		list_add(&cli->arena, replies, reply);
	}
	return true;
}

static bool submit_all(struct cli *cli, const struct settings *settings,
		       const struct draft_list *drafts, struct reply_list *replies,
		       struct error *err)
{
	struct reply reply;

	list_each (draft, drafts) {
		struct pbs_settings *pbs = &draft->settings.pbs;

		if (is_chained(settings) && draft > drafts->at) {
			pbs->submission.given |= GIVEN_DEPENDENCIES;
			list_add(&cli->arena, &pbs->submission.dependencies,
				 (struct wanted_dependency){ link_kind(settings), draft[-1].id });
		}
		if (!submitting_call(cli, pbs, false, &reply, err)) {
			if (draft > drafts->at)
				error_set(
					err, err->kind,
					"%s; the scripts before it were submitted, the last as %s",
					err->text, draft[-1].id);
			return blame(draft, err);
		}
		list_add(&cli->arena, replies, reply);
		draft->id = job_label(&cli->arena, reply.jobs.at, reply.server);
		if (!pbs->json && !submitting_announce(cli, pbs, draft->id, err))
			return false;
	}
	return true;
}

static bool run(struct cli *cli, void *context, struct error *err)
{
	const struct settings *settings = context;
	struct reply_list tried = { 0 }, submitted = { 0 };
	struct draft_list drafts = { 0 };
	struct error unprinted;

	if (settings->step && settings->step_any)
		return fail(err, ERROR_USAGE, "give only one of --step and --stepany");
	if (!read_scripts(cli, settings, &drafts, err) ||
	    ((drafts.n > 1 || settings->pbs.dry_run) &&
	     !try_all(cli, settings, &drafts, &tried, err)))
		return false;
	if (settings->pbs.dry_run) {
		site_show_dry_runs(&tried, settings->pbs.json, &cli->out.text);
		return true;
	}
	bool ok = submit_all(cli, settings, &drafts, &submitted, err);
	if (settings->pbs.json && submitted.n) {
		site_submissions_json(&submitted, &cli->out.text);
		if (!sink_flush(&cli->out, &unprinted) && ok)
			return fail(err, ERROR_SYSTEM, "the jobs up to %s were submitted, but: %s",
				    drafts.at[drafts.n - 1].id, unprinted.text);
	}
	list_each (draft, &drafts)
		ok = ok && submitting_follow(cli, &draft->settings.pbs, draft->id, err);
	return ok;
}

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "jsub",
		.usage = "[OPTION]... [SCRIPT... | - | -- PROGRAM [ARGUMENT]...]",
		.summary = "Submit a job for each script, once all have been checked, and print "
			   "their ids.",
		.options = { options, pbs_job_options, pbs_qsub_options },
		.is_native = true,
		.prepare = submitting_prepare,
		.run = run,
	};
	struct settings settings = { 0 };

	(void)argc;
	return cli_main(&command, &settings, argv);
}
