#include "libcore/dialect/pbs/submit.h"

#include "libcore/base/file.h"
#include "libcore/base/namemap.h"
#include "libcore/base/process.h"
#include "libcore/base/text.h"
#include "libcore/dialect/directives.h"
#include "libcore/dialect/ge/launch.h"
#include "libcore/dialect/pbs/files.h"
#include "libcore/dialect/script.h"
#include "libcore/dialect/torque/options.h"

#include <sys/stat.h>
#include <unistd.h>

static const struct option *const qsub_tables[] = { pbs_job_options, pbs_qsub_options,
						    torque_qsub_options, NULL };

static bool apply_directive(struct pbs_settings *settings, const char *file,
			    const struct directive *directive, struct error *err)
{
	struct operands stray;

	settings->where = arena_printf(settings->arena, "%s:%d", file, directive->line);
	if (options_parse(settings->arena, qsub_tables, &directive->words, settings, &stray, err)) {
		if (!stray.words.n && !stray.question && !settings->dry_run && !settings->json)
			return true;
		if (stray.words.n && strchr(stray.words.at[0], '='))
			error_set(err, ERROR_USAGE,
				  "\"%.80s\" is not an option; join a list with commas, and write "
				  "NAME=VALUE with no blanks",
				  stray.words.at[0]);
		else if (stray.words.n)
			error_set(err, ERROR_USAGE,
				  "\"%.80s\" is not an option; put quotes round a value with "
				  "blanks, and # before a comment",
				  stray.words.at[0]);
		else
			error_set(err, ERROR_USAGE,
				  "--dry-run, --json, --help and --version belong on the command "
				  "line");
	}
	if (err->kind == ERROR_USAGE)
		err->kind = ERROR_DIRECTIVE;
	error_locate(err, file, directive->line);
	return false;
}

bool pbs_apply_directives(struct pbs_settings *settings, const char *file, const char *prefix,
			  struct error *err)
{
	const char *script = settings->submission.script.data;
	size_t own = directives_count(script, prefix),
	       grid_engine = text_is(prefix, "#PBS") ? directives_count(script, "#$") : 0;
	struct directives directives;

	if (!directives_scan(settings->arena, file, script, prefix, &directives, err))
		return false;
	if (grid_engine)
		pbs_notice(settings, "the script's #$ lines were not read, as this is a PBS job");
	if (!own && directives_foreign(script))
		pbs_notice(settings,
			   "the script's %s lines were not read: write them as #PBS lines",
			   directives_foreign(script));
	if (text_is(prefix, "#PBS") &&
	    (directives_count(script, "#pbs") || directives_count(script, "#PBS:")))
		pbs_notice(settings,
			   "lines that start with #pbs or #PBS: are comments; write #PBS");
	if (!script[strspn(script, BLANKS "\n")])
		pbs_notice(settings, "the script is empty");
	if (directives.first_late_line)
		pbs_notice(settings, "%s:%d: a %s line after the first command is ignored", file,
			   directives.first_late_line, prefix);
	list_each (directive, &directives.list)
		if (!apply_directive(settings, file, directive, err))
			return false;
	settings->where = "";
	return true;
}

void pbs_add_variables(struct pbs_settings *settings)
{
	static const char *const recorded[] = { "HOME", "LANG",	 "LOGNAME", "MAIL",
						"PATH", "SHELL", "TZ" };
	struct arena *arena = settings->arena;
	struct job_detail *detail = &settings->submission.detail;
	struct text_list named = detail->variables, all = { 0 };

	for (size_t i = 0; i < COUNT_OF(recorded); i++) {
		const char *value = variable_get(&settings->environment, recorded[i]);

		if (!value && text_is(recorded[i], "LOGNAME"))
			value = settings->user;
		if (value)
			list_add(arena, &all,
				 arena_printf(arena, "PBS_O_%s=%s", recorded[i], value));
	}
	variable_set(arena, &all, "PBS_O_WORKDIR",
		     text_or(detail->submit_folder, settings->folder));
	variable_set(arena, &all, "PBS_O_SYSTEM", "Linux");
	variable_set(arena, &all, "PBS_O_HOST", detail->submit_host);
	list_each (variable, &settings->environment)
		if (settings->export_all && **variable != '=' && strchr(*variable, '=') &&
		    !pbs_is_job_variable(*variable) &&
		    !ge_is_job_variable(&settings->environment, *variable))
			list_add(arena, &all, *variable);
	text_add_all(arena, &all, &named);
	detail->variables = variables_merged(arena, &all);
}

static bool choose_work(const struct operands *operands, const char **path,
			struct text_list *program, struct error *err)
{
	const struct text_list *words = &operands->words;

	*path = operands->before_dashes && !text_is(words->at[0], "-") ? words->at[0] : NULL;
	if (operands->before_dashes && words->n > 1)
		return fail(err, ERROR_USAGE,
			    "a script takes no arguments (\"%.80s\"); pass values with -v, or run "
			    "a program: -- PROGRAM ARGUMENT...",
			    words->at[1]);
	if (operands->has_dashes && !operands->before_dashes)
		*program = *words;
	return !operands->has_dashes || words->n ||
	       fail(err, ERROR_USAGE, "a program must follow --");
}

static bool read_script(struct pbs_settings *settings, const char *path, struct error *err)
{
	struct script_copy own = { 0 }, *copy = settings->copy ? settings->copy : &own;

	if (!script_copy_read(settings->arena, copy, path, err))
		return false;
	settings->submission.script = copy->text;
	text_add_all(settings->arena, &settings->submission.detail.notices, &copy->notices);
	return true;
}

static bool check_interactive(struct pbs_settings *settings, struct error *err)
{
	settings->submission.script = text_bytes("");
	if (settings->submission.tasks.n || settings->block)
		return fail(err, ERROR_USAGE,
			    "an interactive job (-I) cannot be an array, and needs no -W block");
	return settings->dry_run || isatty(STDIN_FILENO) ||
	       fail(err, ERROR_SCRIPT,
		    "an interactive job (-I) needs a terminal on standard input; without one, use "
		    "-W block=true");
}

static enum dialect dialect_of(const struct pbs_settings *settings)
{
	if (settings->marks & MARK_TORQUE ||
	    (!settings->marks && settings->usual == DIALECT_TORQUE))
		return DIALECT_TORQUE;
	return DIALECT_PBS;
}

/* TORQUE's -I -x: the operands are a command line for the shell, unless they name a script. */
static bool take_command(struct pbs_settings *settings, const struct operands *operands)
{
	struct stat status;

	if (operands->has_dashes || !operands->words.n ||
	    (operands->words.n == 1 && stat(operands->words.at[0], &status) == 0))
		return false;
	text_add(settings->arena, &settings->submission.detail.program, "/bin/sh", "-c",
		 text_join(settings->arena, &operands->words, " "), NULL);
	return true;
}

static void take_script_as_program(struct pbs_settings *settings, const char *path)
{
	struct job_detail *detail = &settings->submission.detail;

	if (*detail->shell || access(path, X_OK) != 0 ||
	    !text_after(settings->submission.script.data, "#!"))
		list_add(settings->arena, &detail->program, text_or(detail->shell, "/bin/sh"));
	list_add(settings->arena, &detail->program,
		 path_within(settings->arena, settings->folder, path));
	text_add_all(settings->arena, &detail->program, &detail->script_arguments);
	detail->script_arguments.n = 0;
}

static bool prepare(struct pbs_settings *settings, const struct option *more,
		    const struct text_list *arguments, const struct operands *operands,
		    struct error *err)
{
	struct arena *arena = settings->arena;
	const char *prefix = settings->prefix ? settings->prefix : getenv("PBS_DPREFIX"),
		   *path = NULL;
	struct submission *submission = &settings->submission;
	struct job_detail *detail = &submission->detail;
	const struct option *const tables[] = { pbs_job_options, pbs_qsub_options,
						more ? more : torque_qsub_options, NULL };
	struct operands again;

	bool shell_only = submission->interactive && !operands->words.n,
	     executes = submission->interactive && settings->executes;

	prefix = prefix ? prefix : "#PBS";
	pbs_settings_clear(settings);
	if (!(executes && take_command(settings, operands)) &&
	    !choose_work(operands, &path, &detail->program, err))
		return false;
	submission->name =
		path ? arena_text(arena, path_base(path), strnlen(path_base(path), NAME_LIMIT)) :
		       "STDIN";
	if (settings->script)
		submission->script = text_bytes(settings->script);
	if (!detail->program.n && !shell_only &&
	    ((!settings->script && !read_script(settings, path, err)) ||
	     (*prefix && !pbs_apply_directives(settings, path ? path : "STDIN", prefix, err))))
		return false;
	/* The job starts in the home folder, where ./PROGRAM would mean something else. */
	if (detail->program.n && *detail->program.at[0] != '/' &&
	    strchr(detail->program.at[0], '/'))
		detail->program.at[0] =
			arena_printf(arena, "%s/%s", settings->folder, detail->program.at[0]);
	if (!options_parse(arena, tables, arguments, settings, &again, err) ||
	    !pbs_resources_read(arena, &settings->resources, submission, err))
		return false;
	if (submission->interactive && settings->executes && path)
		take_script_as_program(settings, path);
	detail->dialect = dialect_of(settings);
	if (detail->dialect == DIALECT_TORQUE && !torque_finish_submission(settings, err))
		return false;
	detail->submit_host = process_host(arena);
	detail->submit_folder = text_or(detail->submit_folder, settings->folder);
	detail->arguments = *arguments;
	pbs_add_variables(settings);
	return pbs_check_files(settings, path, err) &&
	       (!submission->interactive || check_interactive(settings, err));
}

bool pbs_prepare_submission(struct pbs_settings *settings, const struct option *more,
			    const struct text_list *arguments, const struct operands *operands,
			    struct error *err)
{
	bool ok = prepare(settings, more, arguments, operands, err);

	settings->submission.detail.dialect = dialect_of(settings);
	return ok;
}

bool pbs_prepare_alteration(struct pbs_settings *settings, const struct text_list *arguments,
			    const struct operands *operands, struct error *err)
{
	struct job_detail *detail = &settings->submission.detail;

	if (arguments->n == operands->words.n)
		return fail(err, ERROR_USAGE, "say what to change, like -l walltime=2:00:00");
	if (settings->block)
		return fail(err, ERROR_USAGE, "-W block is for qsub only");
	struct namemap jobs = { 0 };
	list_each (word, &operands->words)
		if (!namemap_get(&jobs, *word))
			namemap_put(settings->arena, &jobs, *word, &jobs);
	list_each (word, arguments)
		if (!namemap_get(&jobs, *word))
			list_add(settings->arena, &detail->arguments, *word);
	pbs_add_variables(settings);
	return pbs_resources_read(settings->arena, &settings->resources, &settings->submission,
				  err) &&
	       pbs_check_new_streams(settings, err);
}
