#include "libcore/dialect/torque/options.h"

#include "libcore/base/file.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/dialect/pbs/values.h"
#include "libcore/dialect/torque/launch.h"

static struct pbs_settings *marked(void *context)
{
	struct pbs_settings *settings = context;

	settings->marks |= MARK_TORQUE;
	return settings;
}

static bool illegal(char letter, struct error *err)
{
	return fail(err, ERROR_USAGE, "illegal -%c value: %s", letter, err->text);
}

static bool set_array(void *context, const char *value, struct error *err)
{
	struct pbs_settings *settings = marked(context);

	return pbs_parse_array(settings->arena, value, &settings->submission, err) ||
	       illegal('t', err);
}

static bool take_folder(const struct pbs_settings *settings, char letter, const char *value,
			const char **folder, struct error *err)
{
	const char *home = variable_get(&settings->environment, "HOME");

	if (home && (text_is(value, "~") || text_after(value, "~/")))
		value = arena_printf(settings->arena, "%s%s", home, value + 1);
	*folder = path_resolve(settings->arena, settings->folder, value);
	return *value || fail(err, ERROR_USAGE, "illegal -%c value: it must name a folder", letter);
}

static bool set_start_folder(void *context, const char *value, struct error *err)
{
	struct pbs_settings *settings = marked(context);

	return take_folder(settings, 'd', value, &settings->submission.detail.start_folder, err);
}

static bool set_work_folder(void *context, const char *value, struct error *err)
{
	struct pbs_settings *settings = marked(context);

	return take_folder(settings, 'w', value, &settings->submission.detail.submit_folder, err);
}

static bool set_arguments(void *context, const char *value, struct error *err)
{
	struct pbs_settings *settings = marked(context);
	struct text_list *words = &settings->submission.detail.script_arguments;
	struct buf word = { .arena = settings->arena };
	bool in_word = false;
	char quote = 0;

	*words = (struct text_list){ 0 };
	for (const char *at = value; *at || (in_word && !quote); at += *at != '\0') {
		if (!quote && (!*at || char_in(*at, BLANKS "\n"))) {
			if (in_word)
				list_add(settings->arena, words, buf_text(&word));
			word = (struct buf){ .arena = settings->arena };
			in_word = false;
			continue;
		}
		in_word = true;
		if (*at == quote)
			quote = 0;
		else if (!quote && char_in(*at, "'\""))
			quote = *at;
		else if (*at == '\\' && at[1] && quote != '\'' &&
			 (!quote || char_in(at[1], "\"\\")))
			buf_char(&word, *++at);
		else
			buf_char(&word, *at);
	}
	return !quote || fail(err, ERROR_USAGE, "illegal -F value: a %c is not closed", quote);
}

static bool set_exclusive(void *context, const char *value, struct error *err)
{
	struct wish *wish = &marked(context)->submission.wish;

	(void)value;
	(void)err;
	wish->given |= WISH_EXCLUSIVE;
	wish->resources.exclusive = true;
	return true;
}

static bool set_kill_delay(void *context, const char *value, struct error *err)
{
	struct pbs_settings *settings = marked(context);
	int64_t seconds;

	if (!parse_integer("the delay", value, 1, DURATION_LIMIT, &seconds, err))
		return illegal('K', err);
	variable_set(settings->arena, &settings->submission.detail.traits, TORQUE_KILL_DELAY,
		     format_integer(settings->arena, seconds));
	return true;
}

static bool set_executes(void *context, const char *value, struct error *err)
{
	(void)value;
	(void)err;
	marked(context)->executes = true;
	return true;
}

/* Each task is a chunk with one rank, and each -L adds a kind of them. */
static bool add_tasks(void *context, const char *value, struct error *err)
{
	static const char *const names[][2] = { { "lprocs=", "ncpus" },
						{ "memory=", "mem" },
						{ "gpus=", "ngpus" } };
	struct pbs_settings *settings = marked(context);
	struct arena *arena = settings->arena;
	struct text_list parts = text_split(arena, value, ':');
	struct buf chunk = { .arena = arena };

	if (!text_after(value, "tasks=") || strpbrk(value, ",+"))
		return fail(err, ERROR_USAGE,
			    "illegal -L value: \"%.80s\" must be like tasks=2:lprocs=4:memory=8gb",
			    value);
	list_each (part, &parts) {
		const char *feature = text_after(*part, "feature=");
		size_t i = 0;

		while (i < COUNT_OF(names) && !text_after(*part, names[i][0]))
			i++;
		if (part == parts.at)
			buf_printf(&chunk, "%s:mpiprocs=1", text_after(*part, "tasks="));
		else if (i < COUNT_OF(names))
			buf_printf(&chunk, ":%s=%s", names[i][1], text_after(*part, names[i][0]));
		else if (feature)
			buf_printf(&chunk, ":%s=True", feature);
		else
			pbs_notice(settings, "%.80s in -L has no effect", *part);
	}
	return pbs_resources_add_chunk(arena, buf_text(&chunk), settings->where,
				       &settings->resources, err);
}

static bool ignore_retries(void *context, const char *value, struct error *err)
{
	return text_only(value + (*value == '-'), DIGITS) ?
		       pbs_notice(marked(context),
				  "-b has no effect: there is no server to wait for") :
		       fail(err, ERROR_USAGE,
			    "illegal -b value: \"%.80s\" must be a number of seconds", value);
}

static bool ignore_idle_limit(void *context, const char *value, struct error *err)
{
	int64_t limit;

	return parse_integer("the limit on idle tasks", value, 1, INDEX_LIMIT, &limit, err) ?
		       pbs_notice(marked(context),
				  "-i has no effect: a task costs nothing until it starts") :
		       illegal('i', err);
}

static bool ignore_root(void *context, const char *value, struct error *err)
{
	(void)value;
	(void)err;
	return pbs_notice(marked(context),
			  "-D has no effect: the job sees the node's own root folder");
}

static bool ignore_hooks(void *context, const char *value, struct error *err)
{
	(void)value;
	(void)err;
	return pbs_notice(marked(context),
			  "-T has no effect: every job gets the site's prologue and epilogue");
}

const struct option torque_qsub_options[] = {
	{ "-t", "LIST[%N]", "TORQUE: an array such as 1,4,7-9, with at most N tasks running",
	  APPLIED_BY(set_array) },
	{ "-d", "FOLDER", "TORQUE: start the job there", APPLIED_BY(set_start_folder) },
	{ "-w", "FOLDER", "TORQUE: its PBS_O_WORKDIR", APPLIED_BY(set_work_folder) },
	{ "-F", "ARGUMENTS", "TORQUE: the script's arguments", APPLIED_BY(set_arguments) },
	{ "-n", NULL, "TORQUE: share its nodes with no other job", APPLIED_BY(set_exclusive) },
	{ "-E", NULL, NULL, APPLIED_BY(set_exclusive) },
	{ "-K", "SECONDS", "TORQUE: the time from SIGTERM to SIGKILL", APPLIED_BY(set_kill_delay) },
	{ "-L", "tasks=N...", "TORQUE: such as tasks=2:lprocs=4:memory=8gb",
	  APPLIED_BY(add_tasks) },
	{ "-x", NULL, "TORQUE: with -I, run the script or command instead of a shell",
	  APPLIED_BY(set_executes) },
	{ "-b", "SECONDS", NULL, APPLIED_BY(ignore_retries) },
	{ "-i", "N", NULL, APPLIED_BY(ignore_idle_limit) },
	{ "-D", "FOLDER", NULL, APPLIED_BY(ignore_root) },
	{ "-T", "NAME", NULL, APPLIED_BY(ignore_hooks) },
	{ 0 },
};

static bool check_folder(char letter, const char *folder, struct error *err)
{
	return !*folder || is_folder(folder) ||
	       fail(err, ERROR_SCRIPT, "%.500s, given with -%c, is not a folder; %s", folder,
		    letter,
		    strchr(folder, '$') ?
			    "variables are not expanded there, so write the path out" :
			    "make it with mkdir -p");
}

bool torque_finish_submission(struct pbs_settings *settings, struct error *err)
{
	struct job_detail *detail = &settings->submission.detail;

	if (!check_folder('d', detail->start_folder, err) ||
	    !check_folder('w', detail->submit_folder, err))
		return false;
	if (settings->executes && !settings->submission.interactive)
		pbs_notice(settings, "-x has no effect without -I");
	if (settings->is_tolerant)
		pbs_notice(settings, "-f has no effect: a job ends when any of its nodes fails");
	if (detail->script_arguments.n && detail->program.n)
		pbs_notice(settings, "-F has no effect: the job has no script");
	if (!*detail->start_folder)
		return true;
	variable_set(settings->arena, &detail->variables, "PBS_O_INITDIR", detail->start_folder);
	detail->submit_folder = text_or(detail->submit_folder, detail->start_folder);
	detail->output.base = detail->error.base = detail->start_folder;
	return true;
}
