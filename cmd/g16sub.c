#include "cmd/g16summary.h"
#include "cmd/submitting.h"
#include "libcore/gaussian/install.h"

#include <errno.h>
#include <unistd.h>

#define INPUTS_LIMIT 1000

struct attempt {
	struct pbs_settings pbs;
	struct reply tried;
	bool was_tried, is_accepted;
};

struct batch {
	struct cli *cli;
	const struct gaussian_options *options;
	struct pbs_settings pbs;
	struct gaussian_site site;
	bool has_service;
	struct revision revision;
	struct gaussian_draft_list drafts;
	struct namemap claims;
	struct attempt *attempts; /* one for each draft */
};

static bool prepare(struct cli *cli, void *settings, struct error *err)
{
	((struct gaussian_options *)settings)->arena = &cli->arena;
	gaussian_plain_arguments(&cli->arena, &cli->arguments);
	return arena_check(&cli->arena, err);
}

static bool learn_site(struct batch *batch, struct error *err)
{
	const struct gaussian_options *options = batch->options;
	struct cli *cli = batch->cli;
	struct reply reply;

	batch->has_service = cli_call(cli, &(struct request){ REQUEST_GAUSSIAN }, &reply, err);
	if (!batch->has_service && !options->checks_only)
		return false;
	if (batch->has_service)
		batch->site = reply.gaussian;
	else
		cli_warn(cli->command->name,
			 arena_printf(&cli->arena, "the sizes of jobs are not checked: %s",
				      error_line(&cli->arena, err)));
	if (!install_find(options, &batch->site, &batch->pbs.environment, &batch->revision, err))
		return false;
	if (batch->revision.name || options->checks_only || options->dry_run)
		return true;
	if (!options->writes_only)
		return fail(err, ERROR_SCRIPT, "%s", install_advice(&cli->arena, options->family));
	cli_warn(cli->command->name, install_advice(&cli->arena, options->family));
	return true;
}

/* The script goes the way of any other, so that -P and jsub make the same job. */
static bool try_script(struct batch *batch, const struct gaussian_draft *draft,
		       struct attempt *attempt, struct error *err)
{
	const char *script = draft->script;

	if (access(draft->around.folder, W_OK) != 0)
		return fail(err, ERROR_SCRIPT,
			    "cannot write the job's files in %s: %s; submit it from another folder",
			    draft->around.folder, strerror(errno));
	attempt->pbs = batch->pbs;
	attempt->pbs.folder = draft->around.folder;
	attempt->pbs.script = draft->script_text;
	attempt->pbs.prefix = "#PBS";
	if (!pbs_prepare_submission(&attempt->pbs, NULL, &(struct text_list){ 0 },
				    &(struct operands){ { &script, 1, 1 }, 1 }, err)) {
		error_place(err, "");
		return false;
	}
	attempt->pbs.submission.detail.arguments = batch->cli->arguments;
	attempt->was_tried = submitting_call(batch->cli, &attempt->pbs, true, &attempt->tried, err);
	/* That text is written to follow PBS's phrase. */
	if (!attempt->was_tried && err->kind == ERROR_UNKNOWN_JOB)
		return fail(err, ERROR_SCRIPT, "there is no job %s", err->text);
	return attempt->was_tried;
}

static bool examine(struct batch *batch, struct gaussian_draft *draft, struct attempt *attempt,
		    struct error *err)
{
	struct reply reply;

	if (!draft_read(draft, err))
		return false;
	const struct request request = draft_fit_request(draft);
	bool is_fitted = batch->has_service && cli_call(batch->cli, &request, &reply, err);
	if (batch->has_service && !is_fitted) {
		if (!batch->options->checks_only)
			return false;
		findings_add(&draft->findings, LEVEL_WARNING, WHOLE_INPUT,
			     "it could not be submitted now: %s", err->text);
	}
	return draft_finish(draft, is_fitted ? &reply.fit : NULL, err) &&
	       (batch->options->checks_only || try_script(batch, draft, attempt, err));
}

/* Returns whether all are accepted. */
static bool examine_all(struct batch *batch)
{
	const struct gaussian_options *options = batch->options;
	struct arena *arena = &batch->cli->arena;
	bool all_accepted = true;
	struct error err;

	for (size_t i = 0; i < batch->drafts.n; i++) {
		struct gaussian_draft *draft = &batch->drafts.at[i];

		batch->attempts[i].is_accepted = examine(batch, draft, &batch->attempts[i], &err);
		if (!batch->attempts[i].is_accepted)
			findings_add_failure(&draft->findings, &err);
	}
	for (size_t i = 0; i < batch->drafts.n; i++) {
		struct gaussian_draft *draft = &batch->drafts.at[i];
		bool *is_accepted = &batch->attempts[i].is_accepted;

		*is_accepted &= options->force || !draft->findings.counts[LEVEL_ERROR];
		*is_accepted &= options->checks_only || draft_claim_files(draft, &batch->claims);
		all_accepted &= *is_accepted;
		struct text_list lines = findings_lines(&draft->findings);
		list_each (line, &lines)
			if (!options->json || !(options->dry_run || options->checks_only))
				cli_warn("", *line);
	}
	return all_accepted && !arena->exhausted;
}

static void report(struct batch *batch, size_t place, const char *id)
{
	const struct gaussian_options *options = batch->options;
	const struct gaussian_draft *draft = &batch->drafts.at[place];
	const struct attempt *attempt = &batch->attempts[place];
	struct buf *out = &batch->cli->out.text;

	if (options->json) {
		summary_json(out, draft, attempt->is_accepted,
			     attempt->was_tried ? &attempt->tried : NULL, id);
		return;
	}
	if (options->checks_only) {
		summary_verdict(out, draft, attempt->is_accepted);
	} else if (attempt->is_accepted && !(options->is_terse && id)) {
		buf_puts(out, place ? "\n" : "");
		summary_show(out, draft, &attempt->tried);
	}
	if (id)
		buf_printf(out, "%s\n", id);
}

static bool submit(struct batch *batch, size_t place, struct error *err)
{
	const struct gaussian_draft *draft = &batch->drafts.at[place];
	const struct request request = { REQUEST_SUBMIT, batch->attempts[place].pbs.submission };
	struct cli *cli = batch->cli;
	const char *id = NULL;
	struct reply reply;

	if (!draft_save(draft, err) ||
	    (!batch->options->writes_only && !cli_call(cli, &request, &reply, err)))
		return fail(err, ERROR_SYSTEM, "%s: %s%s", draft->input, err->text,
			    place ? "; the inputs before it were dealt with, and those after it "
				    "were not" :
				    "");
	if (!batch->options->writes_only) {
		id = job_label(&cli->arena, reply.jobs.at, reply.server);
		batch->attempts[place].tried.jobs.at->id = reply.jobs.at->id;
	}
	report(batch, place, id);
	return sink_flush(&cli->out, err) ||
	       (id && fail(err, ERROR_SYSTEM, "job %s was submitted, but: %s", id, err->text));
}

static bool run_batch(struct batch *batch, struct error *err)
{
	const struct gaussian_options *options = batch->options;
	struct cli *cli = batch->cli;
	bool only_reports = options->checks_only || options->dry_run;

	if (!pbs_settings_init(&cli->arena, &batch->pbs, err) || !learn_site(batch, err))
		return false;
	list_each (input, &cli->operands.words)
		list_add(&cli->arena, &batch->drafts,
			 (struct gaussian_draft){
				 options,
				 &batch->revision,
				 *input,
				 { &cli->arena, batch->pbs.folder, NULL, batch->pbs.environment },
				 .sizing.site = &batch->site });
	batch->attempts = arena_alloc(&cli->arena, batch->drafts.n, sizeof *batch->attempts);
	if (!arena_check(&cli->arena, err))
		return false;
	cli->status = !examine_all(batch);
	if (cli->status && !only_reports && batch->drafts.n > 1)
		cli_warn(cli->command->name, "none of the inputs was submitted");
	for (size_t i = 0; i < batch->drafts.n; i++)
		if (only_reports || (cli->status && options->json))
			report(batch, i, NULL);
		else if (!cli->status && !submit(batch, i, err))
			return false;
	return true;
}

static bool run(struct cli *cli, void *settings, struct error *err)
{
	struct batch batch = { cli, settings, .site = GAUSSIAN_DEFAULTS };

	if (!cli->operands.words.n || cli->operands.words.n > INPUTS_LIMIT)
		return fail(err, ERROR_USAGE, "name from 1 to %d input files", INPUTS_LIMIT);
	if (run_batch(&batch, err))
		return true;
	err->kind = ERROR_SYSTEM; /* every refusal has status 1, and none of PBS's phrases */
	return false;
}

int main(int argc, char **argv)
{
	const bool is_09 = argc > 0 && text_after(path_base(*argv), "g09");
	const struct command command = {
		.name = is_09 ? "g09sub" : "g16sub",
		.usage = "[OPTION]... INPUT...",
		.summary = "Check Gaussian inputs, and submit a job for each. An option may have "
			   "one dash or two.",
		.options = { gaussian_option_table },
		.is_native = true,
		.prepare = prepare,
		.run = run,
	};
	struct gaussian_options options = { .family = is_09 ? "g09" : "g16", .gpus = NOT_GIVEN };

	return cli_main(&command, &options, argv);
}
