#include "cmd/torque/control.h"

#include "libcore/dialect/pbs/selection.h"
#include "libcore/dialect/torque/selection.h"

#include <strings.h>

#define TASKS_OPTION \
	{ \
		"-t", "LIST", "TORQUE: only these tasks of the arrays, such as 1,4,7-9", \
			STORED_IN(job_control, tasks) \
	}

const struct option torque_hold_options[] = {
	TASKS_OPTION,
	{ 0 },
};

static bool set_force_or_delay(void *settings, const char *value, struct error *err)
{
	((struct job_control *)settings)->has_delay |= text_only(value, DIGITS);
	return text_only(value, DIGITS) || pbs_set_force(settings, value, err);
}

static bool note_message(void *settings, const char *value, struct error *err)
{
	(void)value;
	(void)err;
	((struct job_control *)settings)->has_message = true;
	return true;
}

/* For -a and -b, which ask not to wait for the end, and to wait for a busy server. */
static bool holds_anyway(void *settings, const char *value, struct error *err)
{
	(void)settings;
	(void)value;
	(void)err;
	return true;
}

const struct option torque_delete_options[] = {
	TASKS_OPTION,
	{ "-p", NULL, "TORQUE: the same as -W force", STORED_IN(request, force) },
	{ "-W", "SECONDS", NULL, APPLIED_BY(set_force_or_delay) },
	{ "-m", "TEXT", NULL, APPLIED_BY(note_message) },
	{ "-a", NULL, NULL, APPLIED_BY(holds_anyway) },
	{ "-b", "SECONDS", NULL, APPLIED_BY(holds_anyway) },
	{ 0 },
};

static bool name_own_jobs(struct cli *cli, struct text_list *names, struct error *err)
{
	struct reply reply;

	*names = (struct text_list){ 0 };
	if (!cli_call(cli, &(struct request){ .kind = REQUEST_LIST, .own = true }, &reply, err))
		return false;
	list_each (job, &reply.jobs)
		list_add(&cli->arena, names, job_label(&cli->arena, job, reply.server));
	return true;
}

bool control_jobs(struct cli *cli, void *settings, struct error *err)
{
	struct job_control *control = settings;
	struct request *request = &control->request;
	const struct text_list *words = &cli->operands.words;
	struct reply reply;

	if (!torque_name_tasks(&cli->arena, words, control->tasks, &request->names, err))
		return false;
	if (cli->dialect == DIALECT_TORQUE && request->kind == REQUEST_DELETE && words->n == 1 &&
	    strcasecmp(*words->at, "all") == 0 && !name_own_jobs(cli, &request->names, err))
		return false;
	if (control->has_delay)
		cli_warn(cli->command->name,
			 "-W has no effect; qsub -K sets a job's time to SIGKILL");
	if (control->has_message)
		cli_warn(cli->command->name, "-m has no effect; the owner is not sent the message");
	return !request->names.n || cli_call(cli, request, &reply, err);
}
