#include "libcore/dialect/ge/submit.h"

#include "libcore/base/file.h"
#include "libcore/base/process.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/dialect/directives.h"
#include "libcore/dialect/ge/asked.h"
#include "libcore/dialect/ge/launch.h"
#include "libcore/dialect/ge/traits.h"
#include "libcore/dialect/pbs/files.h"
#include "libcore/dialect/pbs/submit.h"

#include <errno.h>
#include <unistd.h>

#define USUAL_UMASK 022

static bool apply_request_files(struct ge_settings *settings, const struct ge_command_line *line,
				struct error *err)
{
	struct pbs_settings *common = &settings->common;
	const char *home = text_or(variable_get(&common->environment, "HOME"), common->folder);
	const char *paths[] = { path_within(common->arena, line->site_folder, "sge_request"),
				path_within(common->arena, home, ".sge_request"),
				path_within(common->arena, common->folder, ".sge_request") };

	settings->files_read = 0;
	ge_settings_clear(settings);
	for (size_t i = 0; i < COUNT_OF(paths); i++)
		if (!(i && text_is(paths[i], paths[i - 1])) && access(paths[i], F_OK) == 0 &&
		    !ge_apply_option_file(settings, paths[i], err))
			return false;
	return true;
}

static void keep_list(struct ge_settings *settings, const char *trait, const char *value)
{
	if (*value || variable_get(&settings->common.submission.detail.traits, trait))
		ge_set_trait(settings, trait, value);
}

static void add_dependencies(struct ge_settings *settings, const char *trait,
			     const struct text_list *jobs, enum dependency_kind kind)
{
	struct pbs_settings *common = &settings->common;

	keep_list(settings, trait, text_join(common->arena, jobs, ","));
	list_each (job, jobs)
		list_add(common->arena, &common->submission.dependencies,
			 (struct wanted_dependency){ kind, *job, .is_loose = true });
}

/* What the options have gathered goes into the submission, and into `needs`. */
static bool settle_options(struct ge_settings *settings, struct error *err)
{
	struct pbs_settings *common = &settings->common;
	struct submission *submission = &common->submission;
	struct arena *arena = common->arena;

	keep_list(settings, GE_HARD, ge_resources_format(arena, &settings->hard));
	keep_list(settings, GE_SOFT, ge_resources_format(arena, &settings->soft));
	keep_list(settings, GE_HARD_QUEUES, text_join(arena, &settings->queues, ","));
	keep_list(settings, GE_SOFT_QUEUES, text_join(arena, &settings->soft_queues, ","));
	keep_list(settings, GE_CONTEXT, text_join(arena, &settings->context, ","));
	keep_list(settings, GE_PE, text_or(settings->pe_name, ""));
	keep_list(settings, GE_PE_RANGE, text_or(settings->pe_range, ""));
	if (settings->soft.n || settings->soft_queues.n)
		ge_notice(settings, "requests after -soft have no effect");
	add_dependencies(settings, GE_HOLD_JID, &settings->holds, AFTER_ANY);
	add_dependencies(settings, GE_HOLD_JID_AD, &settings->task_holds, AFTER_TASK);
	if ((settings->pe_name &&
	     !ge_slots_read(arena, settings->pe_name, settings->pe_range, &settings->needs, err)) ||
	    !ge_resources_read(arena, &settings->hard, &settings->needs, &common->resources,
			       submission, err) ||
	    !pbs_resources_read(arena, &common->resources, submission, err))
		return false;
	if (settings->needs.least_slots && submission->wish.given & (WISH_CHUNKS | WISH_CORES))
		return fail(err, ERROR_VALUE,
			    "slots and PBS's select, nodes or ncpus say the same in two ways, so "
			    "keep one");
	ge_needs_wish(&settings->needs, submission);
	if (settings->needs.queues)
		list_add(arena, &settings->queues, settings->needs.queues);
	if (settings->reservation) {
		settings->queues.n = 0;
		submission->queue = settings->reservation;
	}
	return true;
}

static void add_variables(struct ge_settings *settings, bool has_pbs_directives)
{
	static const char *const recorded[] = { "HOME",	 "LANG", "LOGNAME", "MAIL", "PATH",
						"SHELL", "TZ",	 "WORKDIR", "HOST" };
	struct arena *arena = settings->common.arena;
	struct text_list *variables = &settings->common.submission.detail.variables, all = { 0 };

	pbs_add_variables(&settings->common);
	for (size_t i = 0; i < COUNT_OF(recorded); i++) {
		const char *value =
			variable_get(variables, arena_printf(arena, "PBS_O_%s", recorded[i]));

		if (value)
			list_add(arena, &all,
				 arena_printf(arena, "SGE_O_%s=%s", recorded[i], value));
	}
	list_each (variable, variables)
		if (!text_after(*variable, "SGE_O_") &&
		    (has_pbs_directives || !text_after(*variable, "PBS_O_")))
			list_add(arena, &all, *variable);
	*variables = all;
}

static bool settle_new_job(struct ge_settings *settings, const struct ge_command_line *line,
			   const char *name, struct error *err)
{
	struct pbs_settings *common = &settings->common;
	struct submission *submission = &common->submission;
	struct job_detail *detail = &submission->detail;

	if (common->json && !common->dry_run)
		return fail(err, ERROR_USAGE, "--json goes with --dry-run");
	if (!submission->tasks.n && submission->given & GIVEN_TASK_LIMIT)
		return fail(err, ERROR_VALUE,
			    "invalid \"task concurrency\" value in job request: -tc goes with -t");
	if (!submission->tasks.n && settings->task_holds.n)
		return fail(err, ERROR_VALUE,
			    "Can only specify \"-hold_jid_ad\" option with an array job (using "
			    "\"-t\" option)");
	submission->name = text_or(submission->name,
				   arena_text(common->arena, name, strnlen(name, NAME_LIMIT)));
	if (!(submission->given & GIVEN_UMASK))
		detail->umask = USUAL_UMASK;
	if (!(submission->given & GIVEN_STOP_STYLE))
		detail->stop_style = STOP_KILL;
	submission->given |= GIVEN_UMASK | GIVEN_STOP_STYLE | GIVEN_RERUNNABLE;
	submission->obeys_exit_codes = true;
	detail->dialect = DIALECT_GE;
	detail->submit_host = process_host(common->arena);
	detail->submit_folder = common->folder;
	detail->arguments = line->words;
	return settle_options(settings, err);
}

static bool check_start_folder(const char *folder, struct error *err)
{
	return !*folder || strpbrk(folder, "~$") || is_folder(folder) ||
	       fail(err, ERROR_NO_FOLDER,
		    "the folder %s, in which the job would start, does not exist; make it with "
		    "mkdir -p",
		    folder);
}

/* A job that waits for another may count on it to make its folders and its input. */
static bool check_files(struct ge_settings *settings, const char *script, struct error *err)
{
	struct pbs_settings *common = &settings->common;
	const struct submission *submission = &common->submission;

	if (check_start_folder(submission->detail.start_folder, err) &&
	    pbs_check_files(common, script, err))
		return true;
	if (!submission->dependencies.n || err->kind != ERROR_NO_FOLDER)
		return false;
	ge_notice(settings, "%s", err->text);
	return true;
}

static bool read_script(struct ge_settings *settings, const char *path, struct error *err)
{
	struct script_copy *copy = settings->common.copy;

	if (script_copy_read(settings->common.arena, copy, path, err) && (path || copy->text.size))
		return true;
	settings->refusal =
		copy->is_good || (path && is_folder(path)) ? GE_NO_INPUT : GE_UNREADABLE;
	if (copy->is_good)
		return fail(err, ERROR_SCRIPT, "no input read from stdin");
	if (path && access(path, R_OK) != 0)
		return fail(err, ERROR_SCRIPT, "error opening %s: %s", path, strerror(errno));
	if (copy->is_binary)
		error_set(err, ERROR_SCRIPT, "%s is a binary file; to run a program, use -b y",
			  text_or(path, "standard input"));
	return false;
}

/* The prefix with more lines counts, even if the command line has made this Grid Engine's job. */
static bool apply_script(struct ge_settings *settings, const char *file, const char *prefix,
			 bool *is_pbs, struct error *err)
{
	const char *script = settings->common.copy->text.data;
	size_t own = directives_count(script, "#$"), other = directives_count(script, "#PBS");

	*is_pbs = !prefix && other > own;
	settings->common.submission.script = settings->common.copy->text;
	if (*is_pbs)
		return pbs_apply_directives(&settings->common, file, "#PBS", err);
	if (!prefix && other)
		ge_notice(settings, "the script's #PBS lines were not read, as it has #$ lines");
	if (!prefix && !own && directives_foreign(script))
		ge_notice(settings, "the script's %s lines were not read: write them as #$ lines",
			  directives_foreign(script));
	if (!script[strspn(script, BLANKS "\n")])
		ge_notice(settings, "the script is empty");
	if (prefix && !*prefix)
		return true;
	if (!ge_apply_directives(settings, file, script, prefix ? prefix : "#$", err))
		return false;
	if (settings->is_binary)
		ge_notice(settings, "-b y has no effect inside a script");
	return true;
}

static void take_command(struct ge_settings *settings, const struct operands *operands)
{
	struct submission *submission = &settings->common.submission;
	bool has_shell = !settings->no_shell && !operands->has_dashes;

	ge_set_trait(settings, GE_BINARY, has_shell ? "y" : "noshell");
	if (has_shell)
		submission->script =
			text_bytes(text_join(settings->common.arena, &operands->words, " "));
	else
		submission->detail.program = operands->words;
}

static const char *command_name(struct arena *arena, const char *command)
{
	command += strspn(command, BLANKS "\n");
	return text_or(path_base(arena_text(arena, command, strcspn(command, BLANKS "\n;"))),
		       "job");
}

bool ge_prepare_submission(struct ge_settings *settings, const struct ge_command_line *line,
			   struct error *err)
{
	struct pbs_settings *common = &settings->common;
	struct job_detail *detail = &common->submission.detail;
	const struct operands *operands = &line->arguments.operands;
	const struct text_list *words = &operands->words;
	const char *path = words->n && !text_is(words->at[0], "-") ? words->at[0] : NULL,
		   *file = text_or(path, "STDIN");
	bool is_pbs = false;

	/* Once without the script, to learn whether there is one and how to read it. */
	if (!apply_request_files(settings, line, err) ||
	    !ge_arguments_apply(settings, &line->arguments, err))
		return false;
	bool is_binary = settings->is_binary || operands->has_dashes;
	const char *prefix = common->prefix;
	if (common->submission.interactive)
		return fail(err, ERROR_USAGE, "-I is PBS's; for an interactive job, use qrsh");
	if (is_binary && !text_given(path))
		return fail(err, ERROR_USAGE, "command required for a binary job");
	if (!is_binary &&
	    (!read_script(settings, path, err) || !apply_request_files(settings, line, err) ||
	     !apply_script(settings, file, prefix, &is_pbs, err) ||
	     !ge_arguments_apply(settings, &line->arguments, err)))
		return false;
	if (is_binary) {
		take_command(settings, operands);
	} else {
		common->submission.script = common->copy->text;
		text_add_all(common->arena, &detail->notices, &common->copy->notices);
	}
	for (size_t i = 1; i < words->n; i++)
		list_add(common->arena, &detail->script_arguments, words->at[i]);
	if (settings->no_shell && !is_binary)
		ge_notice(settings, "-shell n has no effect without -b y");
	if (settings->pty)
		ge_notice(settings, "-pty has no effect on a batch job");
	ge_set_trait(settings, GE_SCRIPT, file);
	if (!settle_new_job(settings, line,
			    is_binary ? command_name(common->arena, file) : path_base(file), err))
		return false;
	add_variables(settings, is_pbs);
	return check_files(settings, is_binary ? NULL : path, err);
}

bool ge_prepare_session(struct ge_settings *settings, const struct ge_command_line *line,
			const char *name, struct error *err)
{
	struct pbs_settings *common = &settings->common;
	struct submission *submission = &common->submission;
	const struct text_list *words = &line->arguments.operands.words;

	if (!apply_request_files(settings, line, err) ||
	    !ge_arguments_apply(settings, &line->arguments, err))
		return false;
	if (text_listed(&settings->given, "-b") && !settings->is_binary)
		return fail(err, ERROR_USAGE,
			    "-b n is not supported: name a command that the node can run, or "
			    "submit the script with qsub -sync y");
	list_each (argument, &line->arguments.list)
		if (strlen(argument->option->name) == 2 &&
		    char_in(argument->option->name[1], "eijor"))
			ge_notice(settings, "%s has no effect on an interactive job",
				  argument->option->name);
	settings->now |= !text_listed(&settings->given, "-now");
	submission->interactive = true;
	submission->script = text_bytes("");
	if (words->n) {
		name = command_name(common->arena, words->at[0]);
		ge_set_trait(settings, GE_SCRIPT, words->at[0]);
	}
	if (settings->no_shell)
		submission->detail.program = *words;
	else if (words->n)
		text_add(common->arena, &submission->detail.program, "/bin/sh", "-c",
			 "exec \"$SHELL\" -c \"$0\"", text_join(common->arena, words, " "), NULL);
	if (!settle_new_job(settings, line, name, err))
		return false;
	add_variables(settings, false);
	return true;
}

static const char *trait_of(const struct job_view *view, const char *name)
{
	return text_or(variable_get(&view->detail->traits, name), "");
}

/* The job's present list, with the new one laid over it. */
static bool merge_resources(struct ge_settings *settings, const struct text_list *present,
			    const char *trait, const struct written_resources *new,
			    struct written_resources *merged, struct error *err)
{
	struct arena *arena = settings->common.arena;
	const char *both = arena_printf(arena, "%s,%s", text_join(arena, present, ","),
					ge_resources_format(arena, new));

	if (!text_is(both, ",") && !ge_resources_gather(arena, both, "", merged, err))
		return false;
	if (new->n)
		ge_set_trait(settings, trait, ge_resources_format(arena, merged));
	return true;
}

/* What the job has stands in for what a change of its slots or of one time limit leaves unsaid. */
static bool keep_resources(struct ge_settings *settings, const struct job_view *view,
			   struct error *err)
{
	struct submission *submission = &settings->common.submission, whole = { 0 };
	struct ge_needs *needs = &settings->needs, all = { 0 };
	struct amount total = resources_total(&view->job->resources);
	struct written_resources hard = { 0 }, soft = { 0 }, others = { 0 };
	struct arena *arena = settings->common.arena;
	struct ge_asked asked = ge_asked(arena, view->detail->dialect, &view->detail->traits,
					 &view->job->resources);

	if (!merge_resources(settings, &asked.hard, GE_HARD, &settings->hard, &hard, err) ||
	    !merge_resources(settings, &asked.soft, GE_SOFT, &settings->soft, &soft, err) ||
	    !ge_resources_read(arena, &hard, &all, &others, &whole, err) ||
	    !pbs_resources_read(arena, &others, &whole, err))
		return false;
	if (needs->soft_time && job_is_placed(view->job))
		return fail(err, ERROR_JOB_RUNNING, "the s_rt of a running job cannot be changed");
	if (needs->least_slots) {
		submission->foreign = whole.foreign;
		needs->hosts = text_or(needs->hosts, view->job->resources.chunks.n ?
							     view->job->resources.chunks.at->host :
							     "");
	}
	needs->hard_time = all.hard_time;
	needs->soft_time = all.soft_time;
	if (needs->given & WISH_MEMORY_PER_CORE)
		needs->slot_memory = all.slot_memory;
	else
		needs->slot_memory = total.memory / MAX(total.cores, 1);
	if (!(needs->given & WISH_GPUS))
		needs->gpus = total.gpus;
	if (needs->least_slots)
		needs->given |= WISH_MEMORY_PER_CORE | WISH_GPUS;
	ge_needs_wish(needs, submission);
	if (!needs->least_slots)
		submission->wish.resources.cpu_time =
			multiply_capped(submission->wish.resources.cpu_time, total.cores);
	return true;
}

/* -hold_jid and -hold_jid_ad each replace their own kind only. */
static void keep_dependencies(struct ge_settings *settings, const struct job_view *view)
{
	struct pbs_settings *common = &settings->common;
	bool whole = text_listed(&settings->given, "-hold_jid"),
	     by_task = text_listed(&settings->given, "-hold_jid_ad");

	if (whole)
		ge_set_trait(settings, GE_HOLD_JID,
			     text_join(common->arena, &settings->holds, ","));
	if (by_task)
		ge_set_trait(settings, GE_HOLD_JID_AD,
			     text_join(common->arena, &settings->task_holds, ","));
	list_each (old, &view->job->dependencies)
		if (whole != by_task && !old->met && (old->kind == AFTER_TASK) == whole)
			list_add(common->arena, &common->submission.dependencies,
				 (struct wanted_dependency){ old->kind,
							     job_id_format(common->arena, old->on,
									   old->on_array, "") });
}

static bool change_holds(struct ge_settings *settings, int64_t holds, struct error *err)
{
	static const char letters[] = "uosUOS";
	static const int64_t bits[] = { HOLD_USER, HOLD_OTHER, HOLD_SYSTEM };

	if (!text_only(settings->hold_letters, "uosUOSn,"))
		return fail(err, ERROR_USAGE,
			    "invalid option argument \"-h %.80s\": it must be letters from usonUSO",
			    settings->hold_letters);
	if (strchr(settings->hold_letters, 'n'))
		holds = 0;
	for (size_t i = 0; letters[i]; i++)
		if (strchr(settings->hold_letters, letters[i]))
			holds = i < COUNT_OF(bits) ? holds | bits[i] :
						     holds & ~bits[i - COUNT_OF(bits)];
	settings->common.submission.holds = holds;
	settings->common.submission.given |= GIVEN_HOLDS;
	return true;
}

bool ge_prepare_alteration(struct ge_settings *settings, const struct ge_command_line *line,
			   const struct job_view *view, struct error *err)
{
	struct pbs_settings *common = &settings->common;
	struct job_detail *detail = &common->submission.detail;

	settings->files_read = 0;
	ge_settings_clear(settings);
	if (*trait_of(view, GE_CONTEXT)) {
		settings->context = text_split(common->arena, trait_of(view, GE_CONTEXT), ',');
		ge_set_trait(settings, GE_CONTEXT, "");
	}
	if (!ge_arguments_apply(settings, &line->arguments, err) ||
	    (settings->hold_letters && !change_holds(settings, view->job->holds, err)) ||
	    !settle_options(settings, err) || !keep_resources(settings, view, err))
		return false;
	keep_dependencies(settings, view);
	detail->arguments = line->words;
	detail->arguments.n -= line->arguments.operands.words.n;
	ge_mark_folders(common->arena, view, detail);
	return (job_awaited(view->job) || common->submission.dependencies.n ||
		check_start_folder(detail->start_folder, err)) &&
	       pbs_check_altered(common, view, err);
}
