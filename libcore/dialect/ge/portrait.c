#include "libcore/dialect/ge/portrait.h"

#include "libcore/base/display.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/dialect/ge/traits.h"
#include "libcore/dialect/ge/words.h"
#include "libcore/model/explain.h"

#include <grp.h>

int64_t ge_task_number(const struct job *run)
{
	return job_is_task(run) ? run->id.index : 1;
}

const char *ge_error_reason(struct arena *arena, const struct job *run)
{
	return arena_printf(arena, "%s: exit_status of job start = %d",
			    format_time(arena, GE_TABLE_DATE, run->modified), EXIT_ERROR);
}

/* NULL unless it waits. */
static const char *reason_of(struct arena *arena, const struct job *job,
			     const struct reply *listing)
{
	if (job_is_array(job) ? !job->array.untouched.n : job->state != JOB_PENDING)
		return NULL;
	if (*listing->scheduler_trouble && job->wait.cause == WAIT_UNSEEN &&
	    job_startable(job, listing->now))
		return listing->scheduler_trouble;
	return explain_wait(arena, job, "", listing->now);
}

static void find_reasons(struct arena *arena, const struct reply *listing,
			 struct ge_portrait *portrait)
{
	const char *reason = reason_of(arena, portrait->job, listing);

	if (reason)
		list_add(arena, &portrait->reasons, reason);
	list_each (run, &portrait->runs)
		if (job_is_task(run) && (reason = reason_of(arena, run, listing)))
			list_add(
				arena, &portrait->reasons,
				arena_printf(arena, "task %" PRId64 ": %s", run->id.index, reason));
	if (!portrait->reasons.n)
		list_add(arena, &portrait->reasons, "(it has started, and waits for nothing)");
	list_each (notice, &portrait->detail->notices)
		list_add(arena, &portrait->reasons, arena_printf(arena, "notice: %s", *notice));
}

static void sort_variables(struct arena *arena, struct ge_portrait *portrait)
{
	const struct job_detail *detail = portrait->detail;

	if (!variable_get(&detail->variables, "TERM"))
		list_add(arena, &portrait->variables, "TERM");
	list_each (variable, &detail->variables) {
		const char *rest =
			text_after(*variable, detail->dialect == DIALECT_GE ? "SGE_O_" : "PBS_O_");

		list_add(arena, rest ? &portrait->origin : &portrait->variables,
			 rest ? rest : *variable);
	}
	variable_set(arena, &portrait->origin, "HOST", detail->submit_host);
	variable_set(arena, &portrait->origin, "WORKDIR", detail->submit_folder);
}

static void find_successors(struct arena *arena, const struct succession_list *all,
			    struct ge_portrait *portrait)
{
	int64_t number = portrait->job->id.number;
	size_t low = 0, high = all->n;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (all->at[middle].job < number)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < all->n && all->at[low].job == number; low++)
		list_add(arena,
			 all->at[low].by_task ? &portrait->array_successors : &portrait->successors,
			 format_integer(arena, all->at[low].successor));
}

static struct ge_portrait portray(struct arena *arena, const struct reply *listing,
				  const struct job *job, const struct job_detail *detail)
{
	const struct group *group = getgrnam(job->group);
	struct ge_portrait portrait = {
		.job = job,
		.detail = detail,
		.asked = ge_asked(arena, detail->dialect, &detail->traits, &job->resources),
		.before = ge_predecessors(arena, job, detail),
		.arguments = detail->script_arguments,
		.recipients = ge_comma_list(
			arena, text_or(detail->mail_users, arena_printf(arena, "%s@%s", job->owner,
									detail->submit_host))),
		.context = ge_comma_list(arena, ge_trait(&detail->traits, GE_CONTEXT)),
		.account = text_or(detail->account, GE_DEFAULT_ACCOUNT),
		.script = text_or(ge_trait(&detail->traits, GE_SCRIPT),
				  detail->program.n ? detail->program.at[0] : job->name),
		.mail_letters = arena_printf(arena, "%s%s%s", job->mail & MAIL_ABORT ? "a" : "",
					     job->mail & MAIL_BEGIN ? "b" : "",
					     job->mail & MAIL_END ? "e" : ""),
		.group_id = group ? (int64_t)group->gr_gid : -1,
	};

	if (!portrait.arguments.n && detail->program.n &&
	    text_is(portrait.script, *detail->program.at))
		portrait.arguments =
			(struct text_list){ detail->program.at + 1, detail->program.n - 1 };
	for (const struct job *run = job;
	     run < listing->jobs.at + listing->jobs.n && run->id.number == job->id.number; run++)
		if (!job_is_array(run) && run->state != JOB_FINISHED)
			list_add(arena, &portrait.runs, *run);
	sort_variables(arena, &portrait);
	find_successors(arena, &listing->successions, &portrait);
	find_reasons(arena, listing, &portrait);
	return portrait;
}

static bool show_reasons_xml(struct arena *scratch, const struct reply *listing,
			     struct document *document, struct sink *sink, struct error *err)
{
	document_open(document, "element");
	document_open(document, "SME_message_list");
	list_each (job, &listing->jobs) {
		const char *reason = reason_of(scratch, job, listing);

		if (!reason)
			continue;
		document_open(document, "element");
		document_open(document, "MES_job_number_list");
		document_open(document, "element");
		document_number(document, "ULNG_value", job->id.number);
		document_close(document, "element");
		document_close(document, "MES_job_number_list");
		document_number(document, "MES_message_number", job->wait.cause);
		document_text(document, "MES_message", reason);
		document_close(document, "element");
		if (!sink_settle(sink, scratch, err))
			return false;
	}
	document_close(document, "SME_message_list");
	document_close(document, "element");
	return true;
}

static bool show_portraits(struct arena *scratch, const struct reply *listing, bool xml,
			   struct sink *sink, struct error *err)
{
	struct document document = { 0 };
	size_t details = 0;

	if (xml) {
		document = document_begin(&sink->text, "detailed_job_info", "detailed_job_info");
		document_open(&document, "djob_info");
	}
	list_each (job, &listing->jobs) {
		if (job_is_task(job) || details == listing->details.n)
			continue;
		struct ge_portrait portrait =
			portray(scratch, listing, job, &listing->details.at[details++]);
		if (xml)
			ge_portrait_xml(scratch, &portrait, &document);
		else
			ge_portrait_text(scratch, &portrait, &sink->text);
		if (!sink_settle(sink, scratch, err))
			return false;
	}
	if (!xml)
		return true;
	document_close(&document, "djob_info");
	document_open(&document, "messages");
	if (!show_reasons_xml(scratch, listing, &document, sink, err))
		return false;
	document_close(&document, "messages");
	document_close(&document, "detailed_job_info");
	return true;
}

static bool show_reasons(struct arena *scratch, const struct reply *listing, bool xml,
			 struct sink *sink, struct error *err)
{
	const char *const title = "scheduling info:", *label = title;
	struct buf *out = &sink->text;

	if (xml) {
		struct document document = document_begin(out, "message", "message");

		if (!show_reasons_xml(scratch, listing, &document, sink, err))
			return false;
		document_close(&document, "message");
		return true;
	}
	list_each (job, &listing->jobs) {
		const char *reason = reason_of(scratch, job, listing);

		if (!reason)
			continue;
		buf_printf(out, "%-28sjob %s: ", label, ge_job_id(scratch, job->id));
		display_escaped(out, reason);
		buf_char(out, '\n');
		label = "";
		if (!sink_settle(sink, scratch, err))
			return false;
	}
	if (label == title)
		buf_printf(out, "%-28s(no job is waiting)\n", title);
	buf_char(out, '\n');
	return true;
}

bool ge_show_portraits(const struct reply *listing, bool only_reasons, bool xml, struct sink *sink,
		       struct error *err)
{
	struct arena scratch = { 0 };
	bool ok = (only_reasons ? show_reasons : show_portraits)(&scratch, listing, xml, sink, err);

	arena_free(&scratch);
	return ok;
}

void ge_show_unknown_xml(const struct text_list *names, struct buf *out)
{
	struct document document = document_begin(out, "unknown_jobs", NULL);

	document.depth++;
	document_texts(&document, "ST_name", names);
	document.depth--;
	document_close(&document, "unknown_jobs");
}
