#include "libcore/dialect/pbs/options.h"

#include "libcore/base/clock.h"
#include "libcore/base/file.h"
#include "libcore/base/process.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/dialect/pbs/staging.h"
#include "libcore/dialect/pbs/values.h"
#include "libcore/dialect/pbs/words.h"
#include "libcore/model/letter.h"
#include "libcore/model/notices.h"

#include <strings.h>
#include <unistd.h>

void pbs_settings_clear(struct pbs_settings *settings)
{
	*settings = (struct pbs_settings){ .arena = settings->arena,
					   .where = "",
					   .now = settings->now,
					   .folder = settings->folder,
					   .user = settings->user,
					   .script = settings->script,
					   .copy = settings->copy,
					   .usual = settings->usual,
					   .marks = settings->marks,
					   .environment = settings->environment };
	codec_clear(&submission_schema, &settings->submission);
}

bool pbs_settings_init(struct arena *arena, struct pbs_settings *settings, struct error *err)
{
	*settings = (struct pbs_settings){ .arena = arena,
					   .now = clock_date(),
					   .user = process_user(arena),
					   .environment = process_words(arena, environ) };
	pbs_settings_clear(settings);
	return process_folder(arena, &settings->folder, err);
}

static struct submission *submission_of(void *settings, int64_t given)
{
	struct submission *submission = &((struct pbs_settings *)settings)->submission;

	submission->given |= given;
	return submission;
}

bool pbs_notice(struct pbs_settings *settings, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	notice_vadd(settings->arena, &settings->submission.detail.notices, format, args);
	va_end(args);
	return true;
}

/* Turns the error into PBS's complaint about that option. */
static bool illegal(char letter, struct error *err)
{
	if (err->kind != ERROR_VALUE)
		return false;
	return fail(err, ERROR_USAGE, "illegal -%c value: %s", letter, err->text);
}

static bool expected(char letter, const char *value, const char *what, struct error *err)
{
	return fail(err, ERROR_USAGE, "illegal -%c value: \"%.80s\" must be %s", letter, value,
		    what);
}

static bool set_start_time(void *context, const char *value, struct error *err)
{
	struct pbs_settings *settings = context;

	return pbs_parse_date(value, settings->now,
			      &submission_of(settings, GIVEN_NOT_BEFORE)->not_before, err) ||
	       illegal('a', err);
}

static bool set_name(void *settings, const char *value, struct error *err)
{
	submission_of(settings, 0)->name = value;
	return (*value && strlen(value) <= NAME_LIMIT) ||
	       expected('N', value, "1 to 230 bytes long", err);
}

static bool set_output(void *context, const char *value, struct error *err)
{
	struct pbs_settings *settings = context;

	settings->output_where = settings->where;
	settings->submission.detail.output =
		(struct stream){ pbs_without_host(settings->arena, value), settings->folder };
	return *value || expected('o', value, "a path", err);
}

static bool set_error(void *context, const char *value, struct error *err)
{
	struct pbs_settings *settings = context;

	settings->error_where = settings->where;
	settings->submission.detail.error =
		(struct stream){ pbs_without_host(settings->arena, value), settings->folder };
	return *value || expected('e', value, "a path", err);
}

static bool set_join(void *settings, const char *value, struct error *err)
{
	static const char *const names[JOIN_COUNT] = {
		[JOIN_NONE] = "n", [JOIN_TO_OUTPUT] = "oe", [JOIN_TO_ERROR] = "eo"
	};

	for (enum join join = 0; join < JOIN_COUNT; join++) {
		if (text_is(value, names[join])) {
			submission_of(settings, GIVEN_JOIN)->detail.join = join;
			return true;
		}
	}
	return expected('j', value, "oe, eo or n", err);
}

static bool set_keep(void *settings, const char *value, struct error *err)
{
	submission_of(settings, 0)->detail.keep = value;
	return text_is(value, "n") || text_only(value, "oed") ||
	       expected('k', value, "n, or letters from oed", err);
}

static unsigned marks_of_resources(struct arena *arena, const char *text)
{
	static const struct {
		const char *start;
		unsigned mark;
	} known[] = { { "select=", MARK_PBS },
		      { "place=", MARK_PBS },
		      { "nodes=", MARK_TORQUE },
		      { "procs=", MARK_TORQUE } };
	struct text_list items = text_split(arena, text, ',');
	unsigned marks = 0;

	list_each (item, &items)
		for (size_t i = 0; i < COUNT_OF(known); i++)
			if (strncasecmp(*item + strspn(*item, BLANKS), known[i].start,
					strlen(known[i].start)) == 0)
				marks |= known[i].mark;
	return marks;
}

static bool add_resources(void *context, const char *value, struct error *err)
{
	struct pbs_settings *settings = context;

	settings->marks |= marks_of_resources(settings->arena, value);
	return pbs_resources_gather(settings->arena, value, settings->where, &settings->resources,
				    &settings->submission.detail.notices, err);
}

static bool set_mail_points(void *settings, const char *value, struct error *err)
{
	struct submission *submission = submission_of(settings, GIVEN_MAIL);

	submission->detail.mail_points = value;
	submission->mail =
		(strpbrk(value, "af") ? MAIL_ABORT : 0) | (strchr(value, 'b') ? MAIL_BEGIN : 0) |
		(strchr(value, 'e') ? MAIL_END : 0) | (strchr(value, 'j') ? MAIL_EACH_TASK : 0);
	if (strchr(value, 's'))
		pbs_notice(settings, "-m s has no effect: no mail is sent on suspension");
	return text_is(value, "n") || text_is(value, "p") || text_only(value, "abejsf,") ||
	       expected('m', value, "n, or letters from abej", err);
}

/* Templates hold things like <your address>, which are no reason to refuse a job. */
static bool set_mail_users(void *context, const char *value, struct error *err)
{
	struct pbs_settings *settings = context;
	struct text_list addresses = text_split(settings->arena, value, ',');

	(void)err;
	settings->submission.detail.mail_users = value;
	list_each (address, &addresses)
		if (**address && !letter_address_is_plain(*address))
			pbs_notice(settings,
				   "\"%.80s\" in -M is not a mail address, and gets no mail",
				   *address);
	return true;
}

static bool set_priority(void *settings, const char *value, struct error *err)
{
	return parse_integer("priority", value, PRIORITY_LEAST, PRIORITY_MOST,
			     &submission_of(settings, GIVEN_PRIORITY)->priority, err) ||
	       illegal('p', err);
}

static bool set_rerunnable(void *settings, const char *value, struct error *err)
{
	return parse_yes_no("rerunnable", value,
			    &submission_of(settings, GIVEN_RERUNNABLE)->rerunnable, err) ||
	       illegal('r', err);
}

/* Of NAME[@HOST][,...], the name that is for no one host; or else the first. */
static const char *general_entry(struct pbs_settings *settings, char letter, const char *value)
{
	struct text_list entries = text_split(settings->arena, value, ',');
	const char *name = arena_text(settings->arena, value, strcspn(value, "@,"));

	list_each (entry, &entries) {
		if (**entry && !strchr(*entry, '@')) {
			name = *entry;
			break;
		}
	}
	if (entries.n > 1)
		pbs_notice(settings, "-%c has one value for all hosts: %.200s", letter, name);
	return name;
}

static bool set_shell(void *settings, const char *value, struct error *err)
{
	return *(submission_of(settings, 0)->detail.shell = general_entry(settings, 'S', value)) ||
	       expected('S', value, "the path of a shell", err);
}

static bool set_user(void *settings, const char *value, struct error *err)
{
	return *(submission_of(settings, 0)->run_as = general_entry(settings, 'u', value)) ||
	       expected('u', value, "a user's name", err);
}

static bool set_queue(void *context, const char *value, struct error *err)
{
	struct pbs_settings *settings = context;

	settings->submission.queue = arena_text(settings->arena, value, strcspn(value, "@"));
	if (strchr(value, '@'))
		pbs_notice(settings, "the @server in -q has no effect: there is only one");
	return *value || expected('q', value, "the name of a queue", err);
}

static bool ignore_checkpoint(void *settings, const char *value, struct error *err)
{
	(void)err;
	return text_is(value, "n") || text_is(value, "u") ||
	       pbs_notice(settings, "-c has no effect: tickq makes no checkpoints");
}

static bool set_removal(void *context, const char *value, struct error *err)
{
	struct pbs_settings *settings = context;

	return pbs_set_staging(settings->arena, &settings->submission, TRAIT_REMOVE, value, err) ||
	       illegal('R', err);
}

static bool ignore_display(void *settings, const char *value, struct error *err)
{
	(void)value;
	(void)err;
	return pbs_notice(settings, "-X has no effect: tickq does not forward X11");
}

static bool hold(void *settings, const char *value, struct error *err)
{
	return pbs_parse_holds(value ? value : "u", &submission_of(settings, GIVEN_HOLDS)->holds,
			       err);
}

static bool set_array(void *context, const char *value, struct error *err)
{
	struct pbs_settings *settings = context;

	settings->marks |= MARK_PBS;
	return pbs_parse_array(settings->arena, value, &settings->submission, err) ||
	       illegal('J', err);
}

static bool add_variables(void *context, const char *value, struct error *err)
{
	struct pbs_settings *settings = context;
	struct job_detail *detail = &settings->submission.detail;

	return pbs_parse_variables(settings->arena, value, &settings->environment,
				   &detail->variables, &detail->notices, err) ||
	       illegal('v', err);
}

static bool set_umask(struct pbs_settings *settings, const char *value, struct error *err)
{
	long mask =
		strlen(value) <= 5 && text_only(value, "01234567") ? strtol(value, NULL, 8) : -1;

	submission_of(settings, GIVEN_UMASK)->detail.umask = mask;
	return (mask >= 0 && mask <= 0777) ||
	       fail(err, ERROR_VALUE, "umask \"%.80s\" must be in octal, like 022", value);
}

static bool set_attribute(struct pbs_settings *settings, const char *name, const char *value,
			  struct error *err)
{
	struct submission *submission = &settings->submission;

	if (text_is(name, "depend")) {
		submission_of(settings, GIVEN_DEPENDENCIES)->dependencies.n = 0;
		return !*value ||
		       pbs_parse_dependency(settings->arena, value, &submission->dependencies, err);
	}
	if (text_is(name, "block"))
		return parse_yes_no(name, value, &settings->block, err);
	if (text_is(name, "umask"))
		return set_umask(settings, value, err);
	if (text_is(name, "max_run_subjobs"))
		return parse_integer(name, value, 1, INDEX_LIMIT,
				     &submission_of(settings, GIVEN_TASK_LIMIT)->task_limit, err);
	if (text_is(name, "group_list")) {
		submission->detail.group = value;
		return true;
	}
	if (pbs_is_staging_attribute(name))
		return pbs_set_staging(settings->arena, submission, name, value, err);
	if (text_is(name, "x") || text_is(name, "tolerate_node_failures") ||
	    text_is(name, "release_nodes_on_stageout"))
		return pbs_notice(settings, "-W %s has no effect", name);
	return fail(err, ERROR_VALUE,
		    "\"%.80s\" is none of depend, block, umask, max_run_subjobs, group_list, "
		    "stagein, stageout, sandbox and run_count",
		    name);
}

static bool continues_list(const char *list, const char *piece, const char *name)
{
	return list[strlen(list) - 1] == '\\' || !strchr(piece, '=') ||
	       (strchr(piece, '@') && strchr(piece, ':') && !pbs_is_transfer_list(name) &&
		!text_is(name, "depend"));
}

/* Splits at commas, but keeps a list of transfers whole: their paths may hold = too. */
static struct text_list split_attributes(struct arena *arena, const char *text)
{
	struct text_list pieces = text_split(arena, text, ','), items = { 0 };
	bool in_list = false;

	list_each (piece, &pieces) {
		const char *name = arena_text(arena, *piece, strcspn(*piece, "="));

		if (in_list && items.n && continues_list(items.at[items.n - 1], *piece, name)) {
			items.at[items.n - 1] =
				arena_printf(arena, "%s,%s", items.at[items.n - 1], *piece);
			continue;
		}
		in_list = pbs_is_transfer_list(name);
		list_add(arena, &items, *piece);
	}
	return items;
}

/* In NAME=VALUE[,...], an item with no = goes on with the value before it. */
static bool set_attributes(void *context, const char *value, struct error *err)
{
	struct pbs_settings *settings = context;
	struct text_list items = split_attributes(settings->arena, value);
	const char *name = NULL;

	list_each (item, &items) {
		size_t length = strcspn(*item, "=");
		bool ok = true;

		if ((*item)[length]) {
			name = arena_text(settings->arena, *item, length);
			ok = set_attribute(settings, name, *item + length + 1, err);
		} else if (name && text_is(name, "depend")) {
			ok = !length ||
			     pbs_parse_dependency(settings->arena, *item,
						  &settings->submission.dependencies, err);
		} else if (!name || !text_is(name, "group_list")) {
			ok = fail(err, ERROR_VALUE,
				  "\"%.80s\" must be NAME=VALUE, like depend=afterok:41", *item);
		}
		if (!ok)
			return illegal('W', err);
	}
	return true;
}

static bool set_renewals(void *settings, const char *value, struct error *err)
{
	return parse_integer("--renew", value, 0, RENEWAL_LIMIT,
			     &submission_of(settings, 0)->renewals, err);
}

static bool add_file(struct pbs_settings *settings, struct text_list *files, const char *path,
		     struct error *err)
{
	list_add(settings->arena, files, path_resolve(settings->arena, settings->folder, path));
	return *path || fail(err, ERROR_USAGE, "--reads and --writes need a file's name");
}

static bool add_read(void *settings, const char *value, struct error *err)
{
	return add_file(settings, &submission_of(settings, 0)->reads, value, err);
}

static bool add_written(void *settings, const char *value, struct error *err)
{
	return add_file(settings, &submission_of(settings, 0)->writes, value, err);
}

#define SETTING(member) STORED_IN(pbs_settings, member)

static bool set_prefix(void *context, const char *value, struct error *err)
{
	struct pbs_settings *settings = context;

	(void)err;
	if (text_given(settings->where))
		pbs_notice(settings, "%s: -C has no effect there; give it on the command line",
			   settings->where);
	else
		settings->prefix = value;
	return true;
}

const struct option pbs_job_options[] = {
	{ "-a", "TIME", "start no earlier than [[[[CC]YY]MM]DD]hhmm[.SS]",
	  APPLIED_BY(set_start_time) },
	{ "-A", "ACCOUNT", "label the job with an account", SETTING(submission.detail.account) },
	{ "-c", "INTERVAL", NULL, APPLIED_BY(ignore_checkpoint) },
	{ "-e", "PATH", "the error file, or its folder", APPLIED_BY(set_error) },
	{ "-j", "oe|eo|n", "join both streams in the output or the error file",
	  APPLIED_BY(set_join) },
	{ "-k", "o|e|oe|n[d]", "keep these streams in the home folder; d cancels that",
	  APPLIED_BY(set_keep) },
	{ "-l", "RESOURCES", "such as select=2:ncpus=4:mem=8gb,walltime=1:00:00",
	  APPLIED_BY(add_resources) },
	{ "-m", "n|[a][b][e][j]", "send mail on abort, begin and end; j for each task",
	  APPLIED_BY(set_mail_points) },
	{ "-M", "ADDRESS,...", "send it there, instead of to you on this host",
	  APPLIED_BY(set_mail_users) },
	{ "-N", "NAME", "the job's name", APPLIED_BY(set_name) },
	{ "-o", "PATH", "the output file, or its folder", APPLIED_BY(set_output) },
	{ "-p", "PRIORITY", "order among your own jobs, from -1024 to 1023",
	  APPLIED_BY(set_priority) },
	{ "-P", "PROJECT", "the project whose share the job uses", SETTING(submission.project) },
	{ "-r", "y|n", "whether it may run again if its node restarts",
	  APPLIED_BY(set_rerunnable) },
	{ "-R", "o|e|oe|n", "remove these output files if the job succeeds",
	  APPLIED_BY(set_removal) },
	{ "-S", "SHELL", "the interpreter of the script", APPLIED_BY(set_shell) },
	{ "-u", "USER", NULL, APPLIED_BY(set_user) },
	{ "-W", "NAME=VALUE",
	  "depend=afterok:JOB, umask=022, stagein=FILE@HOST:FILE...; qsub: block=true",
	  APPLIED_BY(set_attributes) },
	{ 0 },
};

const struct option pbs_qsub_options[] = {
	{ "-C", "PREFIX", "what starts a directive, instead of #PBS", APPLIED_BY(set_prefix) },
	{ "-f", NULL, NULL, SETTING(is_tolerant) },
	{ "-h", NULL, "hold the job until qrls", APPLIED_BY(hold) },
	{ "-I", NULL, "an interactive job: a shell, or the program, on this terminal",
	  SETTING(submission.interactive) },
	{ "-J", "X-Y[:STEP][%N]", "an array, with at most N tasks running", APPLIED_BY(set_array) },
	{ "-q", "QUEUE", "the queue", APPLIED_BY(set_queue) },
	{ "-v", "NAME[=VALUE],...", "pass these variables to the job", APPLIED_BY(add_variables) },
	{ "-V", NULL, "pass all variables to the job", SETTING(export_all) },
	{ "-X", NULL, NULL, APPLIED_BY(ignore_display) },
	{ "-z", NULL, "do not print the job's id", SETTING(silent) },
	{ "--reads", "FILE", "refuse the job if an unfinished one writes that file",
	  APPLIED_BY(add_read) },
	{ "--writes", "FILE", "likewise if one reads or writes it", APPLIED_BY(add_written) },
	{ "--renew", "N", "queue it again when its walltime ends, up to N times",
	  APPLIED_BY(set_renewals) },
	{ "--gaussian", NULL, "its TMPDIR is in the site's scratch folder for Gaussian",
	  SETTING(submission.detail.is_gaussian) },
	{ "--dry-run", NULL, "submit nothing; say how the request is understood",
	  SETTING(dry_run) },
	{ "--json", NULL, "as one JSON object; qsub: only with --dry-run", SETTING(json) },
	{ 0 },
};

const struct option pbs_qalter_options[] = {
	{ "-h", "u|o|s|n", "set the job's holds; n for none", APPLIED_BY(hold) },
	{ 0 },
};
