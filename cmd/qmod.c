#include "cmd/ge/control.h"
#include "cmd/ge/site.h"
#include "libcore/base/display.h"
#include "libcore/base/process.h"
#include "libcore/dialect/ge/marking.h"

/* An option, with the list that follows it. */
struct task {
	struct ge_order order;
	enum { ON_JOBS, DISABLE, ENABLE } target;
	struct text_list instances;
};

struct settings {
	struct cli *cli;
	struct LIST_OF(struct task) tasks;
	size_t operands_taken;
	bool force;
};

static bool refuse_queues(void *settings, const char *value, struct error *err)
{
	(void)settings;
	return fail(err, ERROR_VALUE,
		    "%.80s: tickq does not suspend, reschedule or clear a queue; name its jobs "
		    "(qstat -q lists them), or take a node out with qmod -d '*@NODE'",
		    value);
}

static bool take_word(struct settings *settings, const char *word, struct error *err)
{
	struct arena *arena = &settings->cli->arena;

	if (!settings->tasks.n)
		return fail(err, ERROR_USAGE, "put an option, such as -cj, before %.80s", word);
	struct task *task = &settings->tasks.at[settings->tasks.n - 1];
	struct text_list pieces = text_split(arena, word, ',');

	text_add_all(arena, &task->instances, &pieces);
	if (task->target != ON_JOBS)
		return true;
	return !char_in(*word, DIGITS) && strchr(word, '@') ?
		       refuse_queues(settings, word, err) :
		       ge_selection_add(arena, &task->order.selection, word, err);
}

static bool take_operands(struct settings *settings, struct error *err)
{
	const struct text_list *words = &settings->cli->operands.words;

	while (settings->operands_taken < words->n)
		if (!take_word(settings, words->at[settings->operands_taken++], err))
			return false;
	return true;
}

static bool begin(struct settings *settings, struct task task, const char *first, struct error *err)
{
	if (!take_operands(settings, err))
		return false;
	list_add(&settings->cli->arena, &settings->tasks, task);
	return take_word(settings, first, err);
}

static bool clear(void *settings, const char *value, struct error *err)
{
	return begin(settings, (struct task){ .order.deed = GE_CLEAR }, value, err);
}

static bool suspend(void *settings, const char *value, struct error *err)
{
	return begin(settings, (struct task){ .order.deed = GE_SUSPEND }, value, err);
}

static bool resume(void *settings, const char *value, struct error *err)
{
	return begin(settings, (struct task){ .order.deed = GE_RESUME }, value, err);
}

static bool rerun(void *settings, const char *value, struct error *err)
{
	return begin(settings, (struct task){ .order.deed = GE_RERUN }, value, err);
}

static bool disable(void *settings, const char *value, struct error *err)
{
	return begin(settings, (struct task){ .target = DISABLE }, value, err);
}

static bool enable(void *settings, const char *value, struct error *err)
{
	return begin(settings, (struct task){ .target = ENABLE }, value, err);
}

static bool narrow(void *context, const char *value, struct error *err)
{
	struct settings *settings = context;

	return take_operands(settings, err) &&
	       ge_selection_narrow(
		       &settings->cli->arena,
		       settings->tasks.n ?
			       &settings->tasks.at[settings->tasks.n - 1].order.selection :
			       &(struct ge_selection){ 0 },
		       value, err);
}

static const struct option options[] = {
	{ "-cj", "JOBS", "clear the error state", APPLIED_BY(clear) },
	{ "-sj", "JOBS", "suspend", APPLIED_BY(suspend) },
	{ "-usj", "JOBS", "resume", APPLIED_BY(resume) },
	{ "-rj", "JOBS", "stop, and queue again", APPLIED_BY(rerun) },
	{ "-c", "JOBS", "the same as -cj", APPLIED_BY(clear) },
	{ "-s", "JOBS", "the same as -sj", APPLIED_BY(suspend) },
	{ "-us", "JOBS", "the same as -usj", APPLIED_BY(resume) },
	{ "-r", "JOBS", "the same as -rj", APPLIED_BY(rerun) },
	{ "-t", "TASKS", "only these tasks of the job before it", APPLIED_BY(narrow) },
	{ "-f", NULL, "with -rj, make the jobs rerunnable first", STORED_IN(settings, force) },
	{ "-d", "QUEUE@NODE", "take nodes offline: their jobs go on, and no more start",
	  APPLIED_BY(disable) },
	{ "-e", "QUEUE@NODE", "put them back in service", APPLIED_BY(enable) },
	{ "-cq", "QUEUES", NULL, APPLIED_BY(refuse_queues) },
	{ "-sq", "QUEUES", NULL, APPLIED_BY(refuse_queues) },
	{ "-usq", "QUEUES", NULL, APPLIED_BY(refuse_queues) },
	{ "-rq", "QUEUES", NULL, APPLIED_BY(refuse_queues) },
	{ 0 },
};

static bool mark_nodes(struct cli *cli, struct task *task, struct error *err)
{
	struct request request = { .kind = REQUEST_MARK_NODES,
				   .marking = { task->target == DISABLE, task->target == ENABLE } };
	struct ge_marking marking = { .disable = task->target == DISABLE,
				      .user = process_user(&cli->arena),
				      .host = process_host(&cli->arena) };
	struct ge_site site;
	struct reply reply;

	if (!ge_site_fetch(cli, &task->instances, &site, err) ||
	    !ge_marking_draft(&cli->arena, &site.instances, &task->instances, &marking, err))
		return false;
	request.names = marking.nodes;
	if (request.names.n && !cli_call(cli, &request, &reply, err))
		return false;
	list_each (line, &marking.lines) {
		display_escaped(&cli->out.text, *line);
		buf_char(&cli->out.text, '\n');
	}
	cli->status |= marking.has_unknown;
	return true;
}

static bool prepare(struct cli *cli, void *settings, struct error *err)
{
	(void)err;
	((struct settings *)settings)->cli = cli;
	return true;
}

static bool run(struct cli *cli, void *context, struct error *err)
{
	struct settings *settings = context;

	if (!take_operands(settings, err))
		return false;
	if (!settings->tasks.n)
		return fail(err, ERROR_USAGE, "say what to do");
	list_each (task, &settings->tasks) {
		task->order.force = settings->force && task->order.deed == GE_RERUN;
		if (settings->force && !task->order.force)
			cli_warn("qmod", "-f has no effect, except with -rj");
		if (!(task->target == ON_JOBS ? ge_control_carry_out(cli, &task->order, err) :
						mark_nodes(cli, task, err)) ||
		    !sink_flush(&cli->out, err))
			return false;
	}
	return true;
}

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "qmod",
		.usage = "[-f] OPTION JOB|QUEUE...",
		.summary = "Clear, suspend, resume or rerun jobs, or take nodes out of service.",
		.options = { options },
		.prepare = prepare,
		.run = run,
		.is_ge = true,
		.report = ge_control_report,
	};
	struct settings settings = { 0 };

	(void)argc;
	return cli_main(&command, &settings, argv);
}
