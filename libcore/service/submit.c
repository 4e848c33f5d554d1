/* The requests that make a job, or say what would come of one. */
#include "libcore/base/text.h"
#include "libcore/model/notices.h"
#include "libcore/service/access.h"
#include "libcore/service/amend.h"
#include "libcore/service/sharing.h"
#include "spool/change.h"
#include "spool/depend.h"
#include "spool/papers.h"
#include "spool/site.h"

static bool check_words(const char *what, const struct text_list *words, struct error *err)
{
	size_t total = 0;

	list_each (word, words) {
		size_t length = strlen(*word);

		if (length > VARIABLE_LIMIT)
			return fail(
				err, ERROR_VALUE,
				"\"%.20s...\" in the job's %s is %zu bytes long; the limit is %zu",
				*word, what, length, VARIABLE_LIMIT);
		total += length + 1;
	}
	if (words->n > WORD_LIMIT)
		return fail(err, ERROR_VALUE, "the job's %s has %zu entries; the limit is %d", what,
			    words->n, WORD_LIMIT);
	return total <= ENVIRONMENT_LIMIT ||
	       fail(err, ERROR_VALUE,
		    "the job's %s takes %zu bytes; the limit is %zu, so put large data in a file",
		    what, total, ENVIRONMENT_LIMIT);
}

static bool check_sizes(const struct submission *wanted, struct error *err)
{
	const struct job_detail *detail = &wanted->detail;

	if (!*wanted->name || strlen(detail->submit_host) > TEXT_LIMIT ||
	    strlen(detail->submit_folder) > TEXT_LIMIT || strlen(detail->script_path) > TEXT_LIMIT)
		return fail(err, ERROR_VALUE,
			    "the job has no name, or the path of its folder is over %d bytes",
			    TEXT_LIMIT);
	if (strlen(detail->token) > LABEL_LIMIT)
		return fail(err, ERROR_VALUE, "the request's token is over %d bytes", LABEL_LIMIT);
	if (wanted->interactive && wanted->tasks.n)
		return fail(err, ERROR_VALUE, "an interactive job cannot be an array");
	if (wanted->renewals < 0 || wanted->renewals > RENEWAL_LIMIT ||
	    (wanted->renewals && wanted->interactive))
		return fail(
			err, ERROR_VALUE,
			"a job can be renewed up to %d times, and an interactive one not at all",
			RENEWAL_LIMIT);
	if (wanted->script.size > SCRIPT_LIMIT)
		return fail(err, ERROR_SCRIPT,
			    "the script is larger than the limit of 16mb; keep data in files of "
			    "its own");
	list_each (variable, &detail->variables)
		if (**variable == '=' || !strchr(*variable, '='))
			return fail(err, ERROR_VALUE, "\"%.80s\" is not of the form NAME=VALUE",
				    *variable);
	return indices_check(&wanted->tasks, err) &&
	       check_words("environment", &detail->variables, err) &&
	       check_words("command line", &detail->program, err) &&
	       check_words("command line", &detail->script_arguments, err) &&
	       check_words("command line", &detail->arguments, err);
}

bool amend_draft(struct txn *txn, const struct call *call, struct job *job,
		 struct job_detail *detail, struct error *err)
{
	const struct submission *wanted = &call->request.submission;

	codec_clear(&job_schema, job);
	if (!jobs_last_number(txn, &job->id.number, err))
		return false;
	job->id = (struct job_id){ job->id.number + 1, NO_INDEX };
	job->owner = call->caller;
	job->group = call->group;
	job->interactive = wanted->interactive;
	job->rerunnable = !wanted->interactive;
	job->renewals = wanted->renewals;
	job->obeys_exit_codes = wanted->obeys_exit_codes && !wanted->interactive;
	job->array.all = job->array.untouched = wanted->tasks;

	*detail = wanted->detail;
	detail->file_stem = wanted->name;
	detail->owner_id = call->account->uid;
	detail->run_group = "";
	detail->umask = 077;
	detail->notices = (struct text_list){ 0 };
	detail->traits = (struct text_list){ 0 };
	if (!access_check_submitter(call, err) || !check_sizes(wanted, err) ||
	    !amend_job(txn, call, job, detail, err))
		return false;
	if (job->renewals && !job->resources.walltime)
		notice_add(txn->arena, &detail->notices,
			   "it is renewed only when its walltime ends, and has none");
	return sharing_admit(txn, wanted, job, err);
}

static bool add_funds(struct txn *txn, struct call *call, const struct job *job, struct error *err)
{
	struct funds funds;

	if (!call_project_funds(txn, job->project, &funds, err))
		return false;
	if (funds.is_limited)
		list_add(call->arena, &call->reply.funds, funds);
	return true;
}

static struct text_list notices_to_tell(struct arena *arena, const struct job_detail *detail)
{
	struct text_list all = { 0 };

	text_add_all(arena, &all, &detail->notices);
	text_add(arena, &all, detail->points_notice, NULL);
	return all;
}

static bool acknowledge(struct txn *txn, struct call *call, const struct job *job,
			const struct job_detail *detail, struct error *err)
{
	list_add(call->arena, &call->reply.jobs, *job);
	list_add(call->arena, &call->reply.details,
		 (struct job_detail){ .notices = notices_to_tell(call->arena, detail),
				      .traits = detail->traits });
	call->changed = true;
	return add_funds(txn, call, job, err);
}

bool handle_submit(struct txn *txn, struct call *call, struct error *err)
{
	const char *token = call->request.submission.detail.token;
	struct bytes script = call->request.submission.script;
	struct job_detail detail;
	struct job job;
	bool repeated = false;

	if (*token &&
	    !token_find(txn, call->caller, arena_printf(txn->arena, "%.*s", LABEL_LIMIT, token),
			&job.id, &repeated, err))
		return false;
	if (repeated)
		return job_find(txn, job.id, &job, &repeated, err) &&
		       detail_load(txn, job.id.number, &detail, err) &&
		       acknowledge(txn, call, &job, &detail, err);
	if (!(call->request.kind == REQUEST_RESUBMIT ?
		      amend_copy(txn, call, &job, &detail, &script, err) :
		      amend_draft(txn, call, &job, &detail, err)) ||
	    !jobs_set_last_number(txn, job.id.number, err) ||
	    (*token && !token_store(txn, &job, token, err)))
		return false;
	const char *how =
		arena_printf(txn->arena, "by %s@%s in %s, as %s%s", job.owner, detail.submit_host,
			     job.queue, job.name, job.holds ? ", held" : "");
	if (!detail_store(txn, job.id.number, &detail, err) ||
	    !script_store(txn, job.id.number, script, err) ||
	    !job_change(txn, &job, EVENT_SUBMITTED, how, err) ||
	    !amend_others(txn, call, &job, err) || !job_settle(txn, &job, err) ||
	    !good_config_store(txn, &call->config_text, err))
		return false;
	return acknowledge(txn, call, &job, &detail, err);
}

/* Asks the real policy. */
static bool foresee(struct txn *txn, struct call *call, struct job *job, struct error *err)
{
	struct situation situation;
	struct world world;

	if (!call_world(txn, call, &world, err))
		return false;
	list_add(txn->arena, &world.jobs, *job);
	if (!call_foresee(txn, &world, &situation, err))
		return false;
	struct assignment_list starts =
		assign_starts(txn->arena, &world, &situation.survey, &situation.plan);
	job->wait = situation.aftermath[world.jobs.n - 1].wait;
	list_each (start, &starts)
		if (start->job->id.number == job->id.number && !call->reply.would_start.n)
			call->reply.would_start = start->slots;
	return true;
}

bool handle_dry_run(struct txn *txn, struct call *call, struct error *err)
{
	struct job_detail detail;
	const char *never, *met;
	struct job job;

	if (!amend_draft(txn, call, &job, &detail, err) ||

	    !job_advance(&job, EVENT_SUBMITTED, txn->now, err) ||
	    !job_judge(txn, &job, &met, &never, err))
		return false;
	if (*never)
		job.ending = (struct ending){ .cause = END_DEPENDENCY, .text = never };
	else if (!call->request.only_admit && !foresee(txn, call, &job, err))
		return false;
	list_add(call->arena, &call->reply.jobs, job);
	detail.notices = notices_to_tell(call->arena, &detail);
	list_add(call->arena, &call->reply.details, detail);
	return add_funds(txn, call, &job, err);
}
