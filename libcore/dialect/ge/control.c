#include "libcore/dialect/ge/control.h"

#include "libcore/base/display.h"
#include "libcore/base/namemap.h"
#include "libcore/base/text.h"
#include "libcore/dialect/ge/words.h"

#include <strings.h>

/* Of qhold and qrls; the others exit with 1. */
#define STATUS_NO_JOB 3
#define STATUS_DENIED 10

struct drafter {
	struct arena *arena;
	const struct ge_order *order;
	struct ge_step_list steps;
	struct namemap asked;
	struct ge_step next;
};

enum dialect ge_control_dialect(const struct text_list *arguments, enum dialect usual)
{
	bool is_ge = false, has_tasks = false, follows_number = false, narrows = false;
	size_t jobs = 0;

	for (size_t i = 0; i < arguments->n; i++) {
		const char *word = arguments->at[i];

		if (*word != '-') {
			is_ge |= ge_word_is_telling(word) &&
				 !(usual == DIALECT_TORQUE && strcasecmp(word, "all") == 0);
			follows_number = text_only(word, DIGITS);
			jobs++;
		} else if (text_is(word, "-help") || char_in(word[1], "uf")) {
			return DIALECT_GE;
		} else if (char_in(word[1], "th")) {
			has_tasks |= word[1] == 't';
			narrows |= word[1] == 't' && follows_number;
			i += !word[2];
		} else if (char_in(word[1], "Wxabmp")) {
			return usual == DIALECT_GE ? DIALECT_PBS : usual;
		}
	}
	if (is_ge || (narrows && usual != DIALECT_TORQUE))
		return DIALECT_GE;
	return has_tasks && jobs ? DIALECT_TORQUE : usual;
}

bool ge_parse_holds(const char *text, int64_t *holds, struct error *err)
{
	*holds = (strchr(text, 'u') ? HOLD_USER : 0) | (strchr(text, 'o') ? HOLD_OTHER : 0) |
		 (strchr(text, 's') ? HOLD_SYSTEM : 0);
	return text_is(text, "n") || (*text && text_only(text, "uos")) ||
	       fail(err, ERROR_VALUE,
		    "Unknown hold list \"%.80s\" specified to -h option; give letters from uos",
		    text);
}

static bool is_about_holds(const struct ge_order *order)
{
	return order->deed == GE_HOLD || order->deed == GE_RELEASE;
}

static const char *noun(struct arena *arena, struct job_id id)
{
	return arena_printf(arena, "%s %s", id.index == NO_INDEX ? "job" : "job-array task",
			    ge_job_id(arena, id));
}

PRINTF_LIKE(2, 3) static void say(struct drafter *drafter, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	list_add(drafter->arena, &drafter->next.lines, arena_vprintf(drafter->arena, format, args));
	va_end(args);
}

/* Each ends a step, which takes what has been said since the last. */
static void only_say(struct drafter *drafter, int status)
{
	drafter->next.status = status;
	list_add(drafter->arena, &drafter->steps, drafter->next);
	drafter->next = (struct ge_step){ 0 };
}

static void ask(struct drafter *drafter, const struct ge_match *match, int64_t index)
{
	const char *name = ge_match_name(drafter->arena, match, index);

	if (namemap_get(&drafter->asked, name)) {
		drafter->next = (struct ge_step){ 0 };
		return;
	}
	namemap_put(drafter->arena, &drafter->asked, name, drafter);
	drafter->next.name = name;
	drafter->next.id = (struct job_id){ match->job->id.number,
					    job_is_array(match->job) ? index : NO_INDEX };
	only_say(drafter, 0);
}

static struct job task_of(const struct ge_match *match, int64_t index)
{
	const struct job *record = ge_match_record(match, index);

	return record ? *record : job_task_of(match->job, index);
}

static const char *missing_line(struct arena *arena, const struct ge_order *order,
				const struct ge_item *item)
{
	const struct ge_selection *selection = &order->selection;
	const char *users = text_or(text_join(arena, &selection->users, ","), order->user);

	if (order->deed > GE_RELEASE)
		return arena_printf(arena, "invalid queue or job \"%s\"", item->text);
	if (order->deed == GE_DELETE && !selection->items.n)
		return arena_printf(arena, "There is no job registered for the following users: %s",
				    users);
	if (selection->users.n || (order->deed == GE_DELETE && item->is_name))
		return arena_printf(arena, "The job %s of user(s) %s does not exist", item->text,
				    users);
	return arena_printf(arena, "denied: job \"%s\" does not exist", item->text);
}

static void say_stopped(struct drafter *drafter, const struct job *job)
{
	if (job->state == JOB_STOPPING)
		say(drafter, "job %" PRId64 " is already in deletion", job->id.number);
	else
		say(drafter, "%s has registered the %s for deletion", drafter->order->user,
		    noun(drafter->arena, job->id));
}

static void delete_whole(struct drafter *drafter, const struct ge_match *match)
{
	const struct job *job = match->job;
	bool any_waits = job_unstarted(job) > 0;

	if (job_is_placed(job))
		say_stopped(drafter, job);
	list_each (task, &match->records) {
		any_waits |= task->state == JOB_PENDING;
		if (job_is_placed(task))
			say_stopped(drafter, task);
	}
	if (any_waits)
		say(drafter, "%s has deleted job %" PRId64, drafter->order->user, job->id.number);
	ask(drafter, match, NO_INDEX);
}

/* Those that run are named one by one, and then those that wait in one line. */
static void delete_tasks(struct drafter *drafter, const struct ge_match *match,
			 const struct int_list *tasks)
{
	struct arena *arena = drafter->arena;
	int64_t number = match->job->id.number, last = NO_INDEX;
	struct indices waiting = { 0 };

	list_each (index, tasks) {
		struct job task = task_of(match, *index);

		task.id.index = *index;
		if (job_is_placed(&task)) {
			say_stopped(drafter, &task);
			ask(drafter, match, *index);
			continue;
		}
		if (last != NO_INDEX)
			ask(drafter, match, last);
		last = *index;
		indices_append(arena, &waiting, last);
	}
	if (last == NO_INDEX)
		return;
	if (indices_count(&waiting) == 1)
		say(drafter, "%s has deleted %s", drafter->order->user,
		    noun(arena, (struct job_id){ number, last }));
	else
		say(drafter, "%s has deleted job-array tasks %s of job %" PRId64,
		    drafter->order->user, ge_tasks(arena, &waiting), number);
	ask(drafter, match, last);
}

static void say_held(struct drafter *drafter, const struct job *job)
{
	const struct ge_order *order = drafter->order;

	if (order->holds & (order->deed == GE_HOLD ? ~job->holds : job->holds))
		say(drafter, "modified hold of %s", noun(drafter->arena, job->id));
}

static void hold_whole(struct drafter *drafter, const struct ge_match *match)
{
	const struct array *array = &match->job->array;
	struct run all = { 0, INDEX_LIMIT, 1 };

	if (!job_is_array(match->job) || indices_count(&array->all) > SELECTION_LIMIT) {
		say_held(drafter, match->job);
	} else {
		struct int_list tasks = ge_match_tasks(
			drafter->arena,
			&(struct ge_match){ &(struct ge_item){ .tasks = { &all, 1, 1 } },
					    match->job, match->records });

		list_each (index, &tasks) {
			struct job task = task_of(match, *index);

			say_held(drafter, &task);
		}
	}
	ask(drafter, match, NO_INDEX);
}

/* Why qmod leaves the job as it is, or NULL. */
static const char *objection(struct arena *arena, const struct ge_order *order,
			     const struct job *job, int *status)
{
	const char *it = noun(arena, job->id);

	*status = 0;
	if (order->deed == GE_CLEAR && job->in_error)
		return NULL;
	if (!job_is_placed(job))
		return arena_printf(arena,
				    "Modify operation can not be applied on job-array task %" PRId64
				    ".%" PRId64 " in pending/hold state",
				    job->id.number, job_is_task(job) ? job->id.index : 1);
	if (order->deed == GE_CLEAR) {
		*status = 1;
		return arena_printf(arena, "J%s is not in error state", *it ? it + 1 : "");
	}
	if (order->deed == GE_RERUN)
		return job->rerunnable || order->force ?
			       NULL :
			       arena_printf(arena, "The %s is not restartable", it);
	if ((job->state == JOB_SUSPENDED) == (order->deed == GE_SUSPEND))
		return arena_printf(arena, "%s - %s is already %ssuspended", order->user, it,
				    order->deed == GE_SUSPEND ? "" : "un");
	return NULL;
}

static void modify(struct drafter *drafter, const struct ge_match *match, const struct job *job)
{
	const struct ge_order *order = drafter->order;
	const char *it = noun(drafter->arena, job->id);
	int status;
	const char *why_not = objection(drafter->arena, order, job, &status);

	if (why_not) {
		say(drafter, "%s", why_not);
		only_say(drafter, status);
		return;
	}
	if (order->deed == GE_CLEAR)
		say(drafter, "%s@%s cleared error state of %s", order->user, order->host, it);
	else if (order->deed == GE_RERUN)
		say(drafter, "%s rescheduling of %s on host %s", order->force ? "Forced" : "Pushed",
		    it, job->slots.at->node);
	else
		say(drafter, "%s - %ssuspended %s", order->user,
		    order->deed == GE_SUSPEND ? "" : "un", it);
	ask(drafter, match, job->id.index);
}

static void modify_whole(struct drafter *drafter, const struct ge_match *match)
{
	const struct job *job = match->job;

	if (!job_is_array(job) || job->in_error) {
		modify(drafter, match, job);
	} else if (!job->array.live) {
		struct job first = task_of(match, indices_after(&job->array.untouched, NO_INDEX));

		modify(drafter, match, &first);
	} else {
		list_each (task, &match->records)
			if (task->state != JOB_FINISHED)
				modify(drafter, match, task);
	}
}

static void draft_tasks(struct drafter *drafter, const struct ge_match *match)
{
	const struct ge_order *order = drafter->order;
	struct int_list tasks = ge_match_tasks(drafter->arena, match);

	if (!tasks.n && order->deed > GE_RELEASE) {
		say(drafter, "%s", missing_line(drafter->arena, order, match->item));
		only_say(drafter, 1);
	} else if (!tasks.n && order->deed == GE_DELETE) {
		say(drafter, "job \"%" PRId64 "\" task \"%s\" does not exist",
		    match->job->id.number, ge_tasks(drafter->arena, &match->item->tasks));
		only_say(drafter, 1);
	} else if (order->deed == GE_DELETE) {
		delete_tasks(drafter, match, &tasks);
	} else {
		list_each (index, &tasks) {
			struct job task = task_of(match, *index);

			if (!is_about_holds(order)) {
				modify(drafter, match, &task);
				continue;
			}
			say_held(drafter, &task);
			ask(drafter, match, *index);
		}
	}
}

static struct ge_selection whole_selection(const struct ge_order *order)
{
	static struct ge_item every = { "*", .is_name = true, .server = "" };
	struct ge_selection selection = order->selection;

	if (!selection.items.n) {
		selection.items.at = &every;
		selection.items.n = 1;
	}
	return selection;
}

struct request ge_order_listing(struct arena *arena, const struct ge_order *order)
{
	struct ge_selection selection = whole_selection(order);
	struct request request = ge_selection_request(arena, &selection);

	request.tasks = true;
	return request;
}

struct ge_step_list ge_order_steps(struct arena *arena, const struct ge_order *order,
				   const struct reply *listing)
{
	struct ge_selection selection = whole_selection(order);
	struct ge_match_list matches = ge_selection_match(arena, &selection, listing);
	struct drafter drafter = { arena, order };

	list_each (match, &matches) {
		if (!match->job) {
			say(&drafter, "%s", missing_line(arena, order, match->item));
			only_say(&drafter, is_about_holds(order) ? STATUS_NO_JOB : 1);
		} else if (match->item->tasks.n) {
			draft_tasks(&drafter, match);
		} else if (order->deed == GE_DELETE) {
			delete_whole(&drafter, match);
		} else {
			(is_about_holds(order) ? hold_whole : modify_whole)(&drafter, match);
		}
		/* The service will refuse so many. */
		if (drafter.asked.count > SELECTION_LIMIT)
			break;
	}
	return drafter.steps;
}

struct request ge_order_request(struct arena *arena, const struct ge_order *order,
				const struct ge_step_list *steps)
{
	static const enum request_kind kinds[] = {
		[GE_DELETE] = REQUEST_DELETE,	[GE_HOLD] = REQUEST_HOLD,
		[GE_RELEASE] = REQUEST_RELEASE, [GE_CLEAR] = REQUEST_RELEASE,
		[GE_SUSPEND] = REQUEST_SUSPEND, [GE_RESUME] = REQUEST_RESUME,
		[GE_RERUN] = REQUEST_RERUN,
	};
	struct request request = { .kind = kinds[order->deed],
				   .holds = order->deed == GE_CLEAR ? HOLD_USER : order->holds,
				   .force = order->force && order->deed == GE_DELETE };

	list_each (step, steps)
		if (step->name)
			list_add(arena, &request.names, step->name);
	return request;
}

struct account {
	const struct ge_order *order;
	struct buf *out;
	const char *last_line;
	int status;
};

/* The tasks of an array often have the same to say. */
static void write_line(struct account *account, const char *line, int status)
{
	if (!text_is(line, account->last_line)) {
		display_escaped(account->out, line);
		buf_char(account->out, '\n');
	}
	account->last_line = line;
	account->status = account->status ? account->status : status;
}

static void write_failure(struct account *account, struct job_id id, const struct failure *failure)
{
	const struct ge_order *order = account->order;
	struct arena *arena = account->out->arena;
	const char *number = ge_job_id(arena, (struct job_id){ id.number, NO_INDEX }), *line;
	int status = 1;

	if (failure->kind == ERROR_UNKNOWN_JOB || failure->kind == ERROR_JOB_FINISHED) {
		line = missing_line(arena, order, &(struct ge_item){ ge_job_id(arena, id) });
		status = STATUS_NO_JOB;
	} else if (failure->kind != ERROR_DENIED) {
		line = arena_printf(arena, "denied: %s: %s", noun(arena, id), failure->text);
	} else if (order->deed == GE_DELETE) {
		line = arena_printf(
			arena,
			"%s - you do not have the necessary privileges to delete the job \"%s\"",
			order->user, number);
	} else {
		line = arena_printf(arena, "%s - you have no permission to modify job \"%s\": %s",
				    order->user, number, failure->text);
		status = STATUS_DENIED;
	}
	write_line(account, line, is_about_holds(order) ? status : 1);
}

int ge_order_account(const struct ge_order *order, const struct ge_step_list *steps,
		     const struct failure_list *failures, struct buf *out)
{
	struct account account = { order, out, "" };
	struct namemap failed = { 0 }, asked = { 0 };
	struct arena *arena = out->arena;
	struct job_reference reference;

	list_each (step, steps)
		if (step->name)
			namemap_put(arena, &asked, step->name, step);
	list_each (failure, failures) {
		const char *name =
			arena_text(arena, failure->subject, strcspn(failure->subject, "."));

		/* One that was not asked for is a task of an array that was. */
		if (!namemap_get(&asked, name) && job_reference_parse(arena, name, &reference))
			write_failure(&account,
				      (struct job_id){ reference.number, reference.first },
				      failure);
		else if (!namemap_get(&failed, name))
			namemap_put(arena, &failed, name, failure);
	}
	list_each (step, steps) {
		const struct failure *failure =
			step->name ? namemap_get(&failed, step->name) : NULL;

		if (!failure)
			list_each (line, &step->lines)
				write_line(&account, *line, step->status);
		else if (step->lines.n || failure->kind != ERROR_JOB_STATE)
			write_failure(&account, step->id, failure);
	}
	return account.status;
}
