#include "libcore/dialect/ge/options.h"

#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/dialect/ge/arguments.h"
#include "libcore/dialect/ge/traits.h"
#include "libcore/dialect/ge/words.h"
#include "libcore/dialect/pbs/values.h"
#include "libcore/model/notices.h"

#include <strings.h>

#define QUEUES_NAMED 1000
#define TRAIT_VALUE_LIMIT (TEXT_LIMIT - 40)

void ge_settings_clear(struct ge_settings *settings)
{
	*settings = (struct ge_settings){ .common = settings->common,
					  .files_read = settings->files_read };
	pbs_settings_clear(&settings->common);
}

static struct arena *arena_of(void *settings)
{
	return ((struct ge_settings *)settings)->common.arena;
}

static struct submission *submission_of(void *settings, int64_t given)
{
	struct submission *submission = &((struct ge_settings *)settings)->common.submission;

	submission->given |= given;
	return submission;
}

void ge_notice(struct ge_settings *settings, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	notice_vadd(arena_of(settings), &settings->common.submission.detail.notices, format, args);
	va_end(args);
}

void ge_set_trait(struct ge_settings *settings, const char *name, const char *value)
{
	variable_set(arena_of(settings), &settings->common.submission.detail.traits, name,
		     arena_text(arena_of(settings), value, strnlen(value, TRAIT_VALUE_LIMIT)));
}

bool ge_is_yes_or_no(const char *value)
{
	return strcasecmp(value, "y") == 0 || strcasecmp(value, "yes") == 0 ||
	       strcasecmp(value, "n") == 0 || strcasecmp(value, "no") == 0;
}

static const char *present_option(const struct ge_settings *settings)
{
	return settings->given.n ? settings->given.at[settings->given.n - 1] : "";
}

static bool invalid(struct ge_settings *settings, const char *value, const char *expected,
		    struct error *err)
{
	settings->refusal = GE_BAD_VALUE;
	return fail(err, ERROR_USAGE, "invalid option argument \"%s %.80s\": it must be %s",
		    present_option(settings), value, expected);
}

static bool read_yes(void *settings, const char *value, bool *yes, struct error *err)
{
	return parse_yes_no("", value, yes, err) || invalid(settings, value, "y or n", err);
}

static bool as_in_pbs(void *settings, const char *name, const char *value, struct error *err)
{
	return options_apply(ge_pbs_option(name), settings, value, err);
}

bool ge_parse_date(struct arena *arena, const char *text, int64_t now, int64_t *date,
		   struct error *err)
{
	const char *year = strspn(text, DIGITS) == 8 ? format_time(arena, "%Y", now) : "";

	return pbs_parse_date(arena_printf(arena, "%s%s", year, text), now, date, err);
}

static bool set_start_time(void *context, const char *value, struct error *err)
{
	struct ge_settings *settings = context;

	return ge_parse_date(arena_of(settings), value, settings->common.now,
			     &submission_of(settings, GIVEN_NOT_BEFORE)->not_before, err) ||
	       invalid(settings, value, "a time like [[CC]YY]MMDDhhmm[.SS]", err);
}

static bool set_name(void *settings, const char *value, struct error *err)
{
	return strchr(value, '/') ?
		       fail(err, ERROR_USAGE, "argument to -N option must not contain / ") :
		       as_in_pbs(settings, "-N", value, err);
}

/* Of [[HOST]:]PATH[,...], the path that names no host; or else the first. */
static const char *choose_path(struct ge_settings *settings, const char *value)
{
	struct arena *arena = arena_of(settings);
	struct text_list entries = text_split(arena, value, ',');
	const char *general = NULL, *first = NULL;
	size_t hosted = 0;

	list_each (entry, &entries) {
		size_t length = strspn(*entry, LETTERS DIGITS "._-$");
		bool has_host = (*entry)[length] == ':' &&
				(!length || char_in((*entry)[length + 1], "~$") ||
				 pbs_without_host(arena, *entry) != *entry);

		if (!has_host) {
			general = *entry;
			continue;
		}
		hosted++;
		general = length ? general : *entry + 1;
		first = first ? first : *entry + length + 1;
	}
	if (hosted && entries.n > 1)
		ge_notice(settings, "%s has one path for all hosts: %.200s",
			  present_option(settings), text_or(general, first));
	return hosted ? text_or(general, first) : value;
}

static bool set_path(void *settings, const char *value, const char **path, struct error *err)
{
	*path = choose_path(settings, value);
	return **path || invalid(settings, value, "a path", err);
}

static bool set_output(void *context, const char *value, struct error *err)
{
	struct pbs_settings *common = context;

	common->output_where = common->where;
	common->submission.detail.output.base = "";
	return set_path(context, value, &common->submission.detail.output.path, err);
}

static bool set_error(void *context, const char *value, struct error *err)
{
	struct pbs_settings *common = context;

	common->error_where = common->where;
	common->submission.detail.error.base = "";
	return set_path(context, value, &common->submission.detail.error.path, err);
}

static bool set_input(void *settings, const char *value, struct error *err)
{
	return set_path(settings, value, &submission_of(settings, 0)->detail.input, err);
}

static bool set_shell(void *settings, const char *value, struct error *err)
{
	return set_path(settings, value, &submission_of(settings, 0)->detail.shell, err);
}

static bool set_folder(void *context, const char *value, struct error *err)
{
	struct pbs_settings *common = context;
	const char *folder = value ? value : ".";

	if (text_is(folder, ".") || text_is(folder, "./"))
		folder = common->folder;
	common->submission.detail.start_folder =
		char_in(*folder, "~$") ? folder :
					 path_within(common->arena, common->folder, folder);
	return *folder || invalid(context, folder, "a folder", err);
}

static bool set_join(void *settings, const char *value, struct error *err)
{
	bool yes;

	if (text_is(value, "oe") || text_is(value, "eo"))
		return as_in_pbs(settings, "-j", value, err);
	return read_yes(settings, value, &yes, err) &&
	       as_in_pbs(settings, "-j", yes ? "oe" : "n", err);
}

/* So that qalter can tell which list it changed. */
static void mark_soft(struct ge_settings *settings)
{
	if (settings->is_soft && settings->given.n)
		settings->given.at[settings->given.n - 1] =
			arena_printf(arena_of(settings), "~%s", present_option(settings));
}

static bool add_resources(void *context, const char *value, struct error *err)
{
	struct ge_settings *settings = context;

	mark_soft(settings);
	return ge_resources_gather(arena_of(settings), value, settings->common.where,
				   settings->is_soft ? &settings->soft : &settings->hard, err);
}

static bool add_items(struct ge_settings *settings, struct text_list *list, const char *value,
		      struct error *err)
{
	struct text_list items = text_split(arena_of(settings), value, ',');

	if (list->n + items.n > DEPENDENCY_LIMIT)
		return fail(err, ERROR_TOO_LARGE, "%s names more than the limit of %d",
			    present_option(settings), DEPENDENCY_LIMIT);
	list_each (item, &items)
		if ((*item)[strspn(*item, BLANKS)])
			list_add(arena_of(settings), list, *item + strspn(*item, BLANKS));
	return true;
}

static bool add_queues(void *context, const char *value, struct error *err)
{
	struct ge_settings *settings = context;
	struct text_list all = { 0 },
			 *list = settings->is_soft ? &settings->soft_queues : &settings->queues;

	if (!value[strspn(value, BLANKS ",")])
		return invalid(settings, value, "a list of queues", err);
	mark_soft(settings);
	/* The first is preferred, so a stronger source comes before a weaker. */
	if (!add_items(settings, &all, value, err))
		return false;
	list_each (queue, list)
		if (all.n < QUEUES_NAMED && !text_listed(&all, *queue))
			list_add(arena_of(settings), &all, *queue);
	*list = all;
	return true;
}

static bool add_holds(void *settings, const char *value, struct error *err)
{
	submission_of(settings, GIVEN_DEPENDENCIES);
	return add_items(settings, &((struct ge_settings *)settings)->holds, value, err);
}

static bool add_task_holds(void *settings, const char *value, struct error *err)
{
	submission_of(settings, GIVEN_DEPENDENCIES);
	return add_items(settings, &((struct ge_settings *)settings)->task_holds, value, err);
}

static bool be_hard(void *settings, const char *value, struct error *err)
{
	(void)value;
	(void)err;
	((struct ge_settings *)settings)->is_soft = false;
	return true;
}

static bool set_environment(void *context, const char *value, struct error *err)
{
	struct ge_settings *settings = context;
	size_t length = strcspn(value, " ");

	settings->pe_name = arena_text(arena_of(settings), value, length);
	settings->pe_range = value + length + strspn(value + length, " ");
	if (!*settings->pe_range)
		return fail(err, ERROR_USAGE, "-pe option must have range as 2nd argument");
	if (ge_slots_read(arena_of(settings), settings->pe_name, settings->pe_range,
			  &(struct ge_needs){ 0 }, err))
		return true;
	settings->refusal = err->kind == ERROR_USAGE ? GE_BAD_VALUE : 0;
	return false;
}

static bool set_tasks(void *settings, const char *value, struct error *err)
{
	struct submission *submission = submission_of(settings, 0);
	const char *range = arena_text(arena_of(settings), value, strcspn(value, "%"));

	if (!pbs_parse_array(arena_of(settings), value, submission, err))
		return err->kind == ERROR_VALUE &&
		       invalid(settings, value,
			       arena_printf(arena_of(settings), "a range like 1-10 or 1-10:2; %s",
					    err->text),
			       err);
	if (indices_contain(&submission->tasks, 0))
		return fail(err, ERROR_VALUE, "job rejected: 0 is an invalid task id");
	if (strchr(range, ',') || range[strspn(range, DIGITS)] == ':')
		range = ge_tasks(arena_of(settings), &submission->tasks);
	else if (!strchr(range, '-'))
		range = arena_printf(arena_of(settings), "%s-%s:1", range, range);
	else if (!strchr(range, ':'))
		range = arena_printf(arena_of(settings), "%s:1", range);
	ge_set_trait(settings, GE_TASKS, range);
	return true;
}

static bool set_task_limit(void *settings, const char *value, struct error *err)
{
	return parse_integer("", value, 0, INDEX_LIMIT,
			     &submission_of(settings, GIVEN_TASK_LIMIT)->task_limit, err) ||
	       invalid(settings, value, "a number of tasks", err);
}

static bool set_priority(void *settings, const char *value, struct error *err)
{
	int64_t *priority = &submission_of(settings, GIVEN_PRIORITY)->priority;

	if (!parse_integer("", value, PRIORITY_LEAST, PRIORITY_MOST + 1, priority, err))
		return invalid(settings, value, "from -1023 to 1024", err);
	*priority = MIN(*priority, PRIORITY_MOST);
	return true;
}

static bool set_restart(void *settings, const char *value, struct error *err)
{
	bool *yes = &submission_of(settings, GIVEN_RERUNNABLE)->rerunnable;

	if (!read_yes(settings, value, yes, err))
		return false;
	ge_set_trait(settings, GE_RESTART, *yes ? "y" : "n");
	return true;
}

static bool set_reserve(void *settings, const char *value, struct error *err)
{
	bool yes;

	if (!read_yes(settings, value, &yes, err))
		return false;
	ge_set_trait(settings, GE_RESERVE, yes ? "y" : "");
	if (yes)
		ge_notice(settings, "-R y has no effect: room is kept for the first jobs in line");
	return true;
}

static bool set_share(void *settings, const char *value, struct error *err)
{
	int64_t share;

	if (!parse_integer("", value, 0, INT32_MAX, &share, err))
		return invalid(settings, value, "a whole number", err);
	ge_set_trait(settings, GE_JOB_SHARE, format_integer(arena_of(settings), share));
	ge_notice(settings, "-js has no effect; -p orders your own jobs");
	return true;
}

static bool set_mail_points(void *settings, const char *value, struct error *err)
{
	struct buf letters = { .arena = arena_of(settings) };

	if (!text_only(value, "beasn,"))
		return invalid(settings, value, "letters from b, e, a, s and n", err);
	for (const char *at = "abes"; *at; at++)
		if (strchr(value, *at))
			buf_char(&letters, *at);
	if (strchr(value, 's'))
		ge_notice(settings, "-m s has no effect: no mail is sent on suspension");
	return as_in_pbs(settings, "-m", text_or(buf_text(&letters), "n"), err);
}

/* A bare name that is not set comes out empty. */
static bool add_variables(void *context, const char *value, struct error *err)
{
	struct pbs_settings *common = context;
	struct text_list known = { 0 }, names = text_split(common->arena, value, ',');

	text_add_all(common->arena, &known, &common->environment);
	for (size_t i = 0; i < MIN(names.n, (size_t)WORD_LIMIT); i++)
		if (!strchr(names.at[i], '='))
			list_add(common->arena, &known,
				 arena_printf(common->arena, "%s=", names.at[i]));
	return pbs_parse_variables(common->arena, value, &known,
				   &common->submission.detail.variables,
				   &common->submission.detail.notices, err) ||
	       fail(err, ERROR_USAGE, "invalid option argument \"-v\": %s", err->text);
}

static bool change_context(void *context, const char *value, struct error *err)
{
	struct ge_settings *settings = context;
	struct text_list items = { 0 }, *stored = &settings->context;
	const char *option = present_option(settings);

	if (text_is(option, "-sc"))
		stored->n = 0;
	if (!add_items(settings, &items, value, err))
		return false;
	list_each (item, &items) {
		size_t kept = 0, length = strcspn(*item, "=");

		list_each (old, stored)
			if (strcspn(*old, "=") != length || strncmp(*old, *item, length) != 0)
				stored->at[kept++] = *old;
		stored->n = kept;
		if (!text_is(option, "-dc"))
			list_add(arena_of(settings), stored, *item);
	}
	return strlen(text_join(arena_of(settings), stored, ",")) <= TRAIT_VALUE_LIMIT ||
	       fail(err, ERROR_TOO_LARGE, "the job's context is over the limit of %d bytes",
		    TRAIT_VALUE_LIMIT);
}

static bool notify(void *settings, const char *value, struct error *err)
{
	(void)value;
	(void)err;
	submission_of(settings, GIVEN_STOP_STYLE)->detail.stop_style = STOP_NOTIFY;
	return true;
}

static bool set_reservation(void *context, const char *value, struct error *err)
{
	struct ge_settings *settings = context;
	const char *number = value + (*value == 'R');

	settings->reservation = arena_printf(arena_of(settings), "R%s", number);
	return text_only(number, DIGITS) ||
	       invalid(settings, value, "the number of a reservation, as pbs_rstat shows it", err);
}

static bool set_validation(void *context, const char *value, struct error *err)
{
	struct ge_settings *settings = context;

	settings->validate = text_is(value, "v") || text_is(value, "p");
	return (strlen(value) == 1 && text_only(value, "ewnpv")) ||
	       invalid(settings, value, "e, w, n, p or v", err);
}

static bool set_binary(void *context, const char *value, struct error *err)
{
	return read_yes(context, value, &((struct ge_settings *)context)->is_binary, err);
}

static bool set_wrapping(void *context, const char *value, struct error *err)
{
	bool yes = true, ok = read_yes(context, value, &yes, err);

	((struct ge_settings *)context)->no_shell = !yes;
	return ok;
}

static bool set_sync(void *context, const char *value, struct error *err)
{
	return read_yes(context, value, &((struct ge_settings *)context)->sync, err);
}

static bool set_now(void *context, const char *value, struct error *err)
{
	return read_yes(context, value, &((struct ge_settings *)context)->now, err);
}

static bool set_pty(void *context, const char *value, struct error *err)
{
	struct ge_settings *settings = context;

	settings->has_pty = true;
	return read_yes(context, value, &settings->pty, err);
}

static bool clear(void *context, const char *value, struct error *err)
{
	struct ge_settings *settings = context;
	const struct pbs_settings before = settings->common;
	bool terse = settings->terse;

	(void)value;
	(void)err;
	ge_settings_clear(settings);
	settings->common.where = before.where;
	settings->common.dry_run = before.dry_run;
	settings->common.json = before.json;
	settings->terse = terse;
	return true;
}

static bool ignore(void *settings, const char *value, struct error *err)
{
	(void)value;
	(void)err;
	ge_notice(settings, "%s has no effect here", present_option(settings));
	return true;
}

static bool ignore_checkpoint(void *settings, const char *value, struct error *err)
{
	if (!text_only(value, "nsmxr" DIGITS ":,"))
		return invalid(settings, value, "letters from n, s, m, x and r, or a time", err);
	return text_is(value, "n") || ignore(settings, value, err);
}

static bool refuse(void *settings, const char *value, struct error *err)
{
	(void)value;
	return fail(err, ERROR_USAGE,
		    "%s cannot be changed once a job is submitted; submit it anew",
		    present_option(settings));
}

static bool refuse_verifier(void *settings, const char *value, struct error *err)
{
	(void)settings;
	return fail(err, ERROR_USAGE,
		    "-jsv %.80s: tickq runs no verifier scripts, so the job would go unchecked; "
		    "leave the option out",
		    value);
}

static bool refuse_inherit(void *settings, const char *value, struct error *err)
{
	(void)settings;
	(void)value;
	return fail(err, ERROR_USAGE,
		    "-inherit starts no job, and takes none of a job's options: write qrsh "
		    "-inherit NODE COMMAND");
}

#define SETTING(member) STORED_IN(ge_settings, member)
#define AS_IN_PBS NULL, 0

const struct option ge_job_options[] = {
	{ "-A", "ACCOUNT", "label the job with an account", AS_IN_PBS },
	{ "-ac", "NAME[=VALUE],...", "add to the job's context", APPLIED_BY(change_context) },
	{ "-ar", "NUMBER", "run in that advance reservation", APPLIED_BY(set_reservation) },
	{ "-binding", "STRATEGY", NULL, APPLIED_BY(ignore) },
	{ "-cwd", NULL, "start in this folder, and not at home", APPLIED_BY(set_folder) },
	{ "-dc", "NAME,...", "delete from the context", APPLIED_BY(change_context) },
	{ "-hard", NULL, "the -l and -q that follow are demands", APPLIED_BY(be_hard) },
	{ "-he", "y|n", NULL, APPLIED_BY(ignore) },
	{ "-hold_jid", "JOB,...", "wait until these have ended: ids, names or patterns",
	  APPLIED_BY(add_holds) },
	{ "-jc", "CLASS", NULL, APPLIED_BY(ignore) },
	{ "-js", "SHARE", NULL, APPLIED_BY(set_share) },
	{ "-l", "RESOURCES", "such as h_rt=1:00:00,h_vmem=2G; memory is for each slot",
	  APPLIED_BY(add_resources) },
	{ "-m", "n|[b][e][a]", "send mail on begin, end and abort", APPLIED_BY(set_mail_points) },
	{ "-M", "ADDRESS,...", "send it there, instead of to you on this host", AS_IN_PBS },
	{ "-masterl", "RESOURCES", NULL, APPLIED_BY(ignore) },
	{ "-masterq", "QUEUE,...", NULL, APPLIED_BY(ignore) },
	{ "-N", "NAME", "the job's name", APPLIED_BY(set_name) },
	{ "-notify", NULL, "send SIGUSR2 some time before a kill", APPLIED_BY(notify) },
	{ "-ot", "TICKETS", NULL, APPLIED_BY(ignore) },
	{ "-p", "PRIORITY", "order among your own jobs, from -1023 to 1024",
	  APPLIED_BY(set_priority) },
	{ "-P", "PROJECT", "the project whose share the job uses", AS_IN_PBS },
	{ "-pe", "NAME SLOTS", "so many cores, or a range like 2-8", APPLIED_BY(set_environment) },
	{ "-q", "QUEUE[@HOST],...", "the queue, or several to choose from",
	  APPLIED_BY(add_queues) },
	{ "-R", "y|n", NULL, APPLIED_BY(set_reserve) },
	{ "-sc", "NAME[=VALUE],...", "replace the context", APPLIED_BY(change_context) },
	{ "-soft", NULL, "those that follow are wishes, and have no effect", SETTING(is_soft) },
	{ "-verify", NULL, "do nothing; show the job as it would be", SETTING(verify) },
	{ "-w", "e|w|n|p|v", "with p or v, only say whether it could run",
	  APPLIED_BY(set_validation) },
	{ "-wd", "FOLDER", "start in that folder", APPLIED_BY(set_folder) },
	{ "-@", "FILE", "read options from that file", APPLIED_BY(ge_apply_option_file) },
	{ 0 },
};

const struct option ge_new_job_options[] = {
	{ "-b", "y|n", "the operands are a command, and not a script", APPLIED_BY(set_binary) },
	{ "-clear", NULL, "forget all earlier options and defaults", APPLIED_BY(clear) },
	{ "-display", "DISPLAY", NULL, APPLIED_BY(ignore) },
	{ "-h", NULL, "hold the job until qrls", AS_IN_PBS },
	{ "-jsv", "SCRIPT", NULL, APPLIED_BY(refuse_verifier) },
	{ "-now", "y|n", "start at once, or not at all", APPLIED_BY(set_now) },
	{ "-pty", "y|n", "qrsh: whether the command gets a terminal", APPLIED_BY(set_pty) },
	{ "-shell", "y|n", "with -b y: whether a shell reads the command",
	  APPLIED_BY(set_wrapping) },
	{ "-v", "NAME[=VALUE],...", "pass these variables to the job", APPLIED_BY(add_variables) },
	{ "-V", NULL, "pass all variables to the job", AS_IN_PBS },
	{ "--dry-run", NULL, "submit nothing; say how the request is understood", AS_IN_PBS },
	{ "--json", NULL, "with --dry-run: as one JSON object", AS_IN_PBS },
	{ 0 },
};

const struct option ge_batch_options[] = {
	{ "-a", "TIME", "start no earlier than [[CC]YY]MMDDhhmm[.SS]", APPLIED_BY(set_start_time) },
	{ "-c", "WHEN", NULL, APPLIED_BY(ignore_checkpoint) },
	{ "-ckpt", "NAME", NULL, APPLIED_BY(ignore) },
	{ "-dl", "TIME", NULL, APPLIED_BY(ignore) },
	{ "-e", "PATH", "the error file, or its folder", APPLIED_BY(set_error) },
	{ "-hold_jid_ad", "JOB,...", "each task waits for the same task of these arrays",
	  APPLIED_BY(add_task_holds) },
	{ "-i", "PATH", "the file for standard input", APPLIED_BY(set_input) },
	{ "-j", "y|n", "join both streams in the output file", APPLIED_BY(set_join) },
	{ "-o", "PATH", "the output file, or its folder", APPLIED_BY(set_output) },
	{ "-r", "y|n", "whether it may run again if its node restarts", APPLIED_BY(set_restart) },
	{ "-S", "SHELL", "the interpreter of the script", APPLIED_BY(set_shell) },
	{ "-tc", "N", "at most N tasks run at once", APPLIED_BY(set_task_limit) },
	{ 0 },
};

const struct option ge_qsub_options[] = {
	{ "-C", "PREFIX", "what starts a directive, instead of #$", AS_IN_PBS },
	{ "-sync", "y|n", "wait for the job, and exit with its status", APPLIED_BY(set_sync) },
	{ "-t", "X[-Y[:STEP]]", "an array", APPLIED_BY(set_tasks) },
	{ "-terse", NULL, "print only the job's id", SETTING(terse) },
	{ "--reads", "FILE", "refuse the job if an unfinished one writes that file", AS_IN_PBS },
	{ "--writes", "FILE", "likewise if one reads or writes it", AS_IN_PBS },
	{ "--renew", "N", "queue it again when its walltime ends, up to N times", AS_IN_PBS },
	{ 0 },
};

const struct option ge_qalter_options[] = {
	{ "-h", "HOLDS", "set holds with u, s and o; lift them with U, S, O or n",
	  SETTING(hold_letters) },
	{ "-u", "USER,...", "change the jobs of these users", SETTING(users) },
	{ "-v", "NAME[=VALUE],...", NULL, APPLIED_BY(refuse) },
	{ "-V", NULL, NULL, APPLIED_BY(refuse) },
	{ "-t", "TASKS", NULL, APPLIED_BY(refuse) },
	{ 0 },
};

const struct option ge_qrsh_options[] = {
	{ "-noshell", NULL, "run the command without a shell", SETTING(no_shell) },
	{ "-inherit", NULL, "qrsh: run on a node of the present job; it must come first",
	  APPLIED_BY(refuse_inherit) },
	{ "-nostdin", NULL, "give the command no input", SETTING(no_input) },
	{ "-verbose", NULL, "say how the job gets on", SETTING(verbose) },
	{ 0 },
};
