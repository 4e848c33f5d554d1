#include "libcore/dialect/pbs/staging.h"

#include "libcore/base/hostrange.h"
#include "libcore/base/process.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/dialect/pbs/launch.h"

#include <strings.h>

#define RUN_COUNT_LIMIT 1000000

static const char *trait(const struct job_detail *detail, const char *name)
{
	return text_or(variable_get(&detail->traits, name), "");
}

bool pbs_is_transfer_list(const char *name)
{
	return text_is(name, "stagein") || text_is(name, "stageout");
}

bool pbs_is_staging_attribute(const char *name)
{
	return pbs_is_transfer_list(name) || text_is(name, "sandbox") || text_is(name, "run_count");
}

static bool parse_transfer(struct arena *arena, const char *text, struct transfer *transfer,
			   struct error *err)
{
	/* Either path may hold an @. */
	for (const char *at = strchr(text, '@'), *colon; at && (colon = strchr(at, ':'));
	     at = strchr(at + 1, '@')) {
		*transfer = (struct transfer){ arena_text(arena, text, (size_t)(at - text)),
					       arena_text(arena, at + 1, (size_t)(colon - at - 1)),
					       colon + 1 };
		if (*transfer->here && *transfer->there && host_name_is_valid(transfer->host))
			return true;
	}
	return fail(err, ERROR_VALUE,
		    "\"%.80s\" must be PATH_FOR_THE_JOB@HOST:PATH_ON_THAT_HOST, like "
		    "in.dat@head:/data/in.dat",
		    text);
}

static bool parse_transfers(struct arena *arena, const char *text, struct transfer_list *list,
			    struct error *err)
{
	while (*text) {
		struct buf item = { .arena = arena };
		struct transfer transfer;

		for (text += strspn(text, BLANKS); *text && *text != ','; text++) {
			text += text[0] == '\\' && text[1] == ',';
			buf_char(&item, *text);
		}
		text += *text == ',';
		if (!parse_transfer(arena, buf_text(&item), &transfer, err))
			return false;
		if (strstr(transfer.here, "$TMPDIR") || strstr(transfer.here, "${TMPDIR}"))
			return fail(err, ERROR_VALUE,
				    "files cannot be staged in $TMPDIR, which would not outlast a "
				    "failed copy; use -W sandbox=PRIVATE, or another folder");
		list_add(arena, list, transfer);
	}
	return true;
}

bool pbs_set_staging(struct arena *arena, struct submission *submission, const char *name,
		     const char *value, struct error *err)
{
	const char *earlier = trait(&submission->detail, name);
	size_t length = strlen(value);
	int64_t count;

	if (length > 1 && char_in(*value, "'\"") && value[length - 1] == *value)
		value = arena_text(arena, value + 1, length - 2);
	if (pbs_is_transfer_list(name)) {
		if (!parse_transfers(arena, value, &(struct transfer_list){ 0 }, err))
			return false;
		if (*earlier && *value)
			value = arena_printf(arena, "%s,%s", earlier, value);
	} else if (text_is(name, "sandbox")) {
		if (strcasecmp(value, "PRIVATE") != 0 && strcasecmp(value, "HOME") != 0)
			return fail(err, ERROR_VALUE, "sandbox \"%.80s\" must be PRIVATE or HOME",
				    value);
	} else if (text_is(name, "run_count")) {
		if (!parse_integer(name, value, 0, RUN_COUNT_LIMIT, &count, err))
			return false;
	} else if (!text_is(value, "n") && !text_only(value, "oe")) {
		return fail(err, ERROR_VALUE, "\"%.80s\" must be o, e, oe or n", value);
	}
	submission->given |= GIVEN_STAGING;
	variable_set(arena, &submission->detail.traits, name, value);
	return true;
}

static const char *sandbox_of(struct arena *arena, const struct job_view *view)
{
	const struct job_id *id = &view->job->id;

	if (strcasecmp(trait(view->detail, "sandbox"), "PRIVATE") != 0)
		return "";
	/* The time tells it from a job of the same number in an earlier spool. */
	return arena_printf(arena, "pbs.%" PRId64 "%s.%s.%" PRIx64, id->number,
			    job_is_task(view->job) ? arena_printf(arena, "-%" PRId64, id->index) :
						     "",
			    view->server, (uint64_t)view->job->submitted);
}

const char *pbs_job_folder(struct arena *arena, const struct job_view *view)
{
	const char *home = text_or(variable_get(&view->detail->variables, "PBS_O_HOME"), "");
	const char *folder = text_or(sandbox_of(arena, view), view->detail->start_folder);

	return *folder && *home ? path_within(arena, home, folder) : text_or(folder, home);
}

int64_t pbs_run_count(const struct job_view *view)
{
	const char *given = trait(view->detail, "run_count");
	int64_t count;

	return (scan_digits(&given, &count) ? MIN(count, RUN_COUNT_LIMIT) : 0) + view->job->reruns +
	       (view->job->slots.n > 0);
}

/* What does not parse was not sent by qsub, and is left out. */
static struct transfer_list transfers_of(struct arena *arena, const struct job_view *view,
					 const char *name)
{
	struct transfer_list list = { 0 };
	struct error ignored;

	BEST_EFFORT(parse_transfers(arena, trait(view->detail, name), &list, &ignored));
	list_each (transfer, &list) {
		transfer->here = pbs_expand_path(arena, view, transfer->here);
		transfer->there = pbs_expand_path(
			arena, view, text_or(text_after(transfer->there, "~/"), transfer->there));
	}
	return list;
}

void pbs_prepare_staging(struct arena *arena, const struct job_view *view, struct launch *launch)
{
	const char *removed = trait(view->detail, TRAIT_REMOVE);
	struct staging *staging = &launch->staging;
	bool is_task = job_is_task(view->job);

	staging->sandbox = sandbox_of(arena, view);
	launch->start_folder = text_or(staging->sandbox, launch->start_folder);
	if (launch->role == ROLE_SISTER)
		return;
	staging->in = transfers_of(arena, view, "stagein");
	staging->out = transfers_of(arena, view, "stageout");
	if (staging->in.n || staging->out.n)
		text_add(arena, &staging->sharing_hosts, view->detail->submit_host,
			 process_host(arena), NULL);
	/* A file that a task adds to may hold what others wrote. */
	if (text_given(launch->output) &&
	    strchr(removed, view->detail->join == JOIN_TO_ERROR ? 'e' : 'o') &&
	    (!is_task || launch->truncate_output))
		list_add(arena, &staging->discards, launch->output);
	if (text_given(launch->error) && strchr(removed, 'e') &&
	    (!is_task || launch->truncate_error))
		list_add(arena, &staging->discards, launch->error);
}

static bool was_to_stage_out(const struct job_view *view)
{
	const struct job *job = view->job;

	return job->state == JOB_FINISHED && job->session && job->ending.cause != END_NOT_STARTED &&
	       *trait(view->detail, "stageout");
}

void pbs_add_staging(struct attributes *list, const struct job_view *view)
{
	static const char *const shown[] = { "sandbox", "stagein", "stageout", TRAIT_REMOVE };

	for (size_t i = 0; i < COUNT_OF(shown); i++)
		attribute_add_text(list, shown[i], trait(view->detail, shown[i]));
	if (was_to_stage_out(view))
		attribute_add_int(list, "Stageout_status", view->job->ending.is_staged_out);
}

const char *pbs_staging_sentence(const struct job_view *view)
{
	const struct ending *ending = &view->job->ending;

	if (view->job->state == JOB_FINISHED && text_given(ending->aftermath))
		return ending->aftermath;
	return was_to_stage_out(view) && !ending->is_staged_out ?
		       "stage-out was not completed, and the files stay on its first node" :
		       "";
}
