#include "cmd/ge/control.h"

#include "libcore/base/process.h"

/* Those of qhold and qrls, for what is wrong with a command line. */
#define STATUS_MALFORMED 2
#define STATUS_LONELY_TASKS 5
#define STATUS_BAD_HOLDS 7

struct settings {
	struct ge_order order;
	struct cli *cli;
	size_t operands_taken;
};

bool ge_control_call(struct cli *cli, const struct request *request, struct reply *reply,
		     struct error *err)
{
	if (!client_call(&cli->client, &cli->arena, request, reply, err))
		return false;
	list_each (warning, &reply->warnings)
		cli_warn(cli->command->name, *warning);
	return !reply->refused || !reply->failures.n ||
	       fail(err, reply->failures.at->kind, "%s%s%s", reply->failures.at->where,
		    *reply->failures.at->where ? ": " : "", reply->failures.at->text);
}

bool ge_control_carry_out(struct cli *cli, struct ge_order *order, struct error *err)
{
	struct arena *arena = &cli->arena;
	struct request request = ge_order_listing(arena, order);
	struct reply listing, reply = { 0 };

	order->user = process_user(arena);
	order->host = process_host(arena);
	if (!ge_control_call(cli, &request, &listing, err))
		return false;
	struct ge_step_list steps = ge_order_steps(arena, order, &listing);
	request = ge_order_request(arena, order, &steps);
	if (!arena_check(arena, err))
		return false;
	/* Whatever this fails for, the rerun then fails for too. */
	if (request.names.n && order->deed == GE_RERUN && order->force &&
	    !ge_control_call(cli,
			     &(struct request){ REQUEST_ALTER,
						{ GIVEN_RERUNNABLE, .rerunnable = true },
						request.names },
			     &reply, err))
		return false;
	if (request.names.n && !ge_control_call(cli, &request, &reply, err))
		return false;
	int status = ge_order_account(order, &steps, &reply.failures, &cli->out.text);
	cli->status = cli->status ? cli->status : status;
	return true;
}

void ge_control_report(struct cli *cli, const struct failure *failure)
{
	cli_report(cli, failure);
	cli->status = 1;
}

/* Keeps a status that has been chosen already. */
static void report_on_holds(struct cli *cli, const struct failure *failure)
{
	int chosen = cli->status;

	cli_report(cli, failure);
	cli->status = chosen ? chosen : cli->status;
}

static bool fail_with(struct settings *settings, int status)
{
	settings->cli->status = status;
	return false;
}

/* Those so far: -t is about the one before it. */
static bool take_operands(struct settings *settings, struct error *err)
{
	struct cli *cli = settings->cli;

	while (settings->operands_taken < cli->operands.words.n)
		if (!ge_selection_add(&cli->arena, &settings->order.selection,
				      cli->operands.words.at[settings->operands_taken++], err))
			return fail_with(settings, STATUS_MALFORMED);
	return true;
}

static bool set_tasks(void *context, const char *value, struct error *err)
{
	struct settings *settings = context;
	struct ge_selection *selection = &settings->order.selection;

	return take_operands(settings, err) &&
	       (ge_selection_narrow(&settings->cli->arena, selection, value, err) ||
		fail_with(settings, selection->items.n ? STATUS_MALFORMED : STATUS_LONELY_TASKS));
}

static bool set_users(void *context, const char *value, struct error *err)
{
	struct settings *settings = context;
	struct arena *arena = &settings->cli->arena;
	struct text_list users = text_split(arena, value, ',');

	text_add_all(arena, &settings->order.selection.users, &users);
	return *value || fail(err, ERROR_USAGE, "-u names no user");
}

static bool set_holds(void *context, const char *value, struct error *err)
{
	struct settings *settings = context;

	return (ge_parse_holds(value, &settings->order.holds, err) &&
		(settings->order.holds ||
		 fail(err, ERROR_VALUE, "-h n names no hold; give letters from uos"))) ||
	       fail_with(settings, STATUS_BAD_HOLDS);
}

static const struct option list_options[] = {
	{ "-t", "TASKS", "only these tasks of the job before it: FIRST[-LAST[:STEP]]",
	  APPLIED_BY(set_tasks) },
	{ "-u", "USERS", "the jobs of these users, or only theirs; '*' for all users",
	  APPLIED_BY(set_users) },
	{ 0 },
};

static const struct option delete_options[] = {
	{ "-f", NULL, "end the job at once, without waiting for word from its node",
	  STORED_IN(settings, order.force) },
	{ 0 },
};

static const struct option hold_options[] = {
	{ "-h", "HOLDS", "letters from uos: user (the default), operator, system",
	  APPLIED_BY(set_holds) },
	{ 0 },
};

static bool prepare(struct cli *cli, void *context, struct error *err)
{
	struct settings *settings = context;

	settings->cli = cli;
	settings->order.selection.caller = process_user(&cli->arena);
	return arena_check(&cli->arena, err);
}

static bool run(struct cli *cli, void *context, struct error *err)
{
	struct settings *settings = context;
	const struct ge_selection *selection = &settings->order.selection;

	if (!take_operands(settings, err))
		return false;
	if (selection->items.n || selection->users.n)
		return ge_control_carry_out(cli, &settings->order, err);
	error_set(err, ERROR_USAGE, "ERROR! no option argument; name at least one job");
	return fail_with(settings, 1);
}

#define JOB_LIST "[-u USERS] [JOB[.TASKS]|PATTERN [-t TASKS]]..."

const struct form ge_qdel_form = {
	&(const struct command){
		.name = "qdel",
		.usage = "[-f] " JOB_LIST,
		.summary = "Delete jobs, as Grid Engine does.",
		.options = { delete_options, list_options },
		.prepare = prepare,
		.run = run,
		.is_ge = true,
		.report = ge_control_report,
	},
	&(struct settings){ .order.deed = GE_DELETE },
};

const struct form ge_qhold_form = {
	&(const struct command){
		.name = "qhold",
		.usage = "[-h HOLDS] " JOB_LIST,
		.summary = "Keep jobs from starting until qrls, as Grid Engine does.",
		.options = { hold_options, list_options },
		.prepare = prepare,
		.run = run,
		.is_ge = true,
		.report = report_on_holds,
	},
	&(struct settings){ .order = { GE_HOLD, .holds = HOLD_USER } },
};

const struct form ge_qrls_form = {
	&(const struct command){
		.name = "qrls",
		.usage = "[-h HOLDS] " JOB_LIST,
		.summary = "Release jobs that are held, as Grid Engine does.",
		.options = { hold_options, list_options },
		.prepare = prepare,
		.run = run,
		.is_ge = true,
		.report = report_on_holds,
	},
	&(struct settings){ .order = { GE_RELEASE, .holds = HOLD_USER } },
};

enum dialect ge_control_tell(struct cli *cli, enum dialect usual)
{
	return ge_control_dialect(&cli->arguments, usual);
}
