#include "cmd/cli.h"
#include "libcore/base/units.h"
#include "libcore/gaussian/run.h"

struct settings {
	struct gaussian_run run;
	const char *cores, *gpus, *memory, *done, *status;
};

#define SETTING(member) STORED_IN(settings, member)

/* Scripts that wait in a queue outlive an upgrade, so these must keep their meanings. */
static const struct option options[] = {
	{ "--family", "g16|g09", "which Gaussian", SETTING(run.family) },
	{ "--input", "FILE", "the user's input", SETTING(run.input) },
	{ "--copy", "FILE", "what Gaussian reads", SETTING(run.copy) },
	{ "--log", "FILE", "what it writes", SETTING(run.log) },
	{ "--fresh", "FILE", "a checkpoint whose old contents are set aside",
	  SETTING(run.fresh_checkpoint) },
	{ "--cores", "N", "the job's", SETTING(cores) },
	{ "--gpus", "N", "the job's", SETTING(gpus) },
	{ "--memory", "SIZE", "Gaussian's", SETTING(memory) },
	{ "--count-threads", NULL, "give a count, and no list of cores",
	  SETTING(run.counts_threads) },
	{ "--save", NULL, "keep the scratch folder", SETTING(run.saves_scratch) },
	{ "--done", "N", "parts of the input that the copy leaves out", SETTING(done) },
	{ "--status", "N", "Gaussian's exit status", SETTING(status) },
	{ 0 },
};

static bool noted(const struct error *err)
{
	run_note(err->text);
	return false;
}

static bool run(struct cli *cli, void *context, struct error *err)
{
	struct settings *settings = context;
	struct gaussian_run *job = &settings->run;
	const char *deed = cli->operands.words.n == 1 ? cli->operands.words.at[0] : "";
	int64_t status;

	job->arena = &cli->arena;
	if (!job->input || !job->copy || !job->log)
		return fail(err, ERROR_USAGE, "name the input, the copy and the log");
	if (!parse_integer("--cores", settings->cores, 1, CORE_LIMIT, &job->cores, err) ||
	    !parse_integer("--gpus", settings->gpus, 0, job->cores, &job->gpus, err) ||
	    !parse_size("--memory", settings->memory, &job->memory, err) ||
	    !parse_integer("--done", settings->done, 0, LINE_LIMIT, &job->done_before, err) ||
	    !parse_integer("--status", settings->status, 0, UINT8_MAX, &status, err))
		return false;
	if (text_is(deed, "begin"))
		return run_begin(job, &cli->out.text, err) || noted(err);
	if (text_is(deed, "watch"))
		return run_watch(job, err);
	if (text_is(deed, "unformatted"))
		return fail(err, ERROR_SYSTEM,
			    "Gaussian ended normally, but formchk failed; the job's own output "
			    "says why") ||
		       noted(err);
	if (text_is(deed, "tidy")) {
		run_tidy(job);
		return true;
	}
	if (!text_is(deed, "end"))
		return fail(err, ERROR_USAGE, "say what to do");
	if (!run_end(job, status, err)) {
		cli_warn(job->family, err->text);
		cli->status = status ? (int)status : 1;
	}
	return true;
}

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "tickq-gaussian",
		.usage = "begin|watch|end|unformatted|tidy OPTION...",
		.summary =
			"Attend to Gaussian in a script that g16sub wrote. It is not run by hand.",
		.options = { options },
		.is_native = true,
		.run = run,
	};
	struct settings settings = { { .family = "g16" }, "1", "0", "800mb", "0", "0" };

	(void)argc;
	return cli_main(&command, &settings, argv);
}
