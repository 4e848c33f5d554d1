#include "libcore/gaussian/draft.h"

#include "libcore/base/file.h"
#include "libcore/base/text.h"
#include "libcore/gaussian/check.h"
#include "libcore/gaussian/copy.h"
#include "libcore/gaussian/install.h"
#include "libcore/gaussian/keep.h"
#include "libcore/gaussian/restart.h"
#include "libcore/gaussian/run_record.h"
#include "libcore/gaussian/script.h"

#include <sys/stat.h>

#define INPUT_NAME_LIMIT 220 /* so that every name that is made from it fits a file system */

const char *draft_shown(const struct gaussian_draft *draft, const char *name)
{
	int folder = draft->options->beside && *name != '/' ?
			     (int)(path_base(draft->input) - draft->input) :
			     0;

	return arena_printf(draft->around.arena, "%.*s%s", folder, draft->input, name);
}

static const char *resolved(const struct gaussian_draft *draft, const char *name)
{
	return path_resolve(draft->around.arena, draft->around.folder, name);
}

static const char *input_path(const struct gaussian_draft *draft)
{
	return path_resolve(draft->around.arena, draft->around.input_folder,
			    path_base(draft->input));
}

static bool choose_names(struct gaussian_draft *draft, struct error *err)
{
	struct arena *arena = draft->around.arena;
	const char *base = path_base(draft->input), *dot = strrchr(base, '.');

	if (strlen(base) > INPUT_NAME_LIMIT)
		return fail(err, ERROR_SCRIPT, "its name is longer than %d bytes; shorten it",
			    INPUT_NAME_LIMIT);
	if (strpbrk(draft->input, "\n\r") || strpbrk(draft->around.folder, "\n\r"))
		return fail(err, ERROR_SCRIPT,
			    "its name, or its folder's, has a line break, which a job script "
			    "cannot hold; rename it");
	draft->stem = dot && dot > base ? arena_text(arena, base, (size_t)(dot - base)) : base;
	draft->copy = arena_printf(arena, "%s.ap", base);
	draft->log = arena_printf(arena, "%s.out", draft->stem);
	draft->script = script_name(&draft->around, draft->stem);
	return true;
}

bool draft_read(struct gaussian_draft *draft, struct error *err)
{
	struct surroundings *around = &draft->around;
	const struct gaussian_options *options = draft->options;
	struct source source;

	draft->findings = (struct findings){ around->arena, draft->input };
	draft->umask = umask(0);
	umask(draft->umask);
	around->input_folder = path_resolve(
		around->arena, around->folder,
		arena_printf(around->arena, "%.*s.", (int)(path_base(draft->input) - draft->input),
			     draft->input));
	around->folder = options->beside ? around->input_folder : around->folder;
	around->waits = options->after.n;
	if (!source_read(around, draft->input, &source, &draft->findings, err) ||
	    !choose_names(draft, err) || !deck_parse(around->arena, &source, &draft->deck, err))
		return false;
	check_deck(around, &draft->deck, &draft->findings);
	if (draft->revision->name)
		install_test_routes(around, draft->revision, &draft->deck, &draft->findings);
	draft->sizing.arena = around->arena;
	draft->sizing.options = options;
	sizing_begin(&draft->sizing, &draft->deck, &draft->findings);
	return arena_check(around->arena, err);
}

struct request draft_fit_request(const struct gaussian_draft *draft)
{
	const struct gaussian_options *options = draft->options;
	struct arena *arena = draft->around.arena;
	struct request request = {
		REQUEST_FIT,
		{ .name = draft->stem, .queue = options->queue, .project = options->project }
	};
	struct submission *submission = &request.submission;

	list_add(arena, &submission->wish.resources.chunks,
		 (struct chunk){ 1, draft->sizing.amount });
	submission->wish.resources.walltime = draft->sizing.walltime;
	if (options->jobtype && draft->sizing.site->has_job_types)
		list_add(arena, &submission->foreign,
			 (struct foreign_resource){ "jobtype", options->jobtype });
	/* The copy is written now, so not even a job that this one waits for may have the same. */
	if (!options->checks_only)
		list_add(arena, &submission->writes, resolved(draft, draft->copy));
	return request;
}

static bool parse_text(struct gaussian_draft *draft, const char *text, struct deck *deck,
		       struct error *err)
{
	struct findings unheard = { draft->around.arena, draft->copy };
	struct source source;

	return source_scan(&draft->around, draft->copy, text, &source, &unheard, err) &&
	       deck_parse(draft->around.arena, &source, deck, err);
}

static bool read_last_run(struct gaussian_draft *draft, struct gaussian_log *log,
			  struct run_record *record, struct error *err)
{
	struct arena *arena = draft->around.arena;
	const char *path = surroundings_path(&draft->around, draft->log);

	*record = run_record_load(arena, path);
	if (!file_exists(path))
		return fail(err, ERROR_SCRIPT,
			    "there is no log %s here to show where a run was stopped; go to the "
			    "folder that it ran in, or leave out --restart",
			    draft_shown(draft, draft->log));
	if (draft->around.waits)
		return fail(err, ERROR_SCRIPT,
			    "--restart reads the log as it is now, so it cannot go with --after; "
			    "use --restart-auto");
	if (!log_read(log, path, true, err))
		return false;
	if (log->has_error)
		findings_add(&draft->findings, LEVEL_WARNING, WHOLE_INPUT,
			     "the last run ended in an error, which may well recur: %s",
			     log_cause(arena, log));
	return true;
}

/* Leaves in `deck` what the restart will run. */
static bool turn_to_restart(struct gaussian_draft *draft, struct deck *deck, struct error *err)
{
	struct arena *arena = draft->around.arena;
	struct gaussian_log log = { arena };
	struct run_record record;
	struct restart restart;

	if (!read_last_run(draft, &log, &record, err) ||
	    !parse_text(draft, draft->copy_text, deck, err))
		return false;
	const struct position position = restart_position(deck, record.done_before, &log);
	if (!position.step)
		return fail(err, ERROR_SCRIPT,
			    "%s shows that every step has finished, so there is nothing to "
			    "restart; leave out --restart to run it again",
			    draft_shown(draft, draft->log));
	if (!restart_write(&draft->around, deck, &position, &log, record.was_resumed && !log.ends.n,
			   &restart, err))
		return false;
	const char *checkpoint = step_file(arena, position.step, LINK0_CHECKPOINT);
	if (!restart.resumes && (log.part.has_energy || log.part.cycle))
		findings_add(&draft->findings, LEVEL_WARNING, WHOLE_INPUT,
			     "the work since the last normal termination is lost: %s",
			     checkpoint && file_exists(resolved(draft, checkpoint)) ?
				     "this kind of step can be resumed only if it was run with "
				     "--keep-rwf" :
				     "its checkpoint is missing");
	draft->resumed_checkpoint =
		checkpoint && file_exists(resolved(draft, checkpoint)) ? checkpoint : NULL;
	draft->restart = restart.account;
	draft->done_before = position.parts;
	draft->copy_text = restart.text;
	draft->fresh_checkpoint = "";
	return parse_text(draft, restart.text, deck, err);
}

/* Those of the steps that a restart leaves out are results too. */
static bool add_earlier_checkpoints(struct gaussian_draft *draft, const char *whole_text,
				    struct error *err)
{
	struct arena *arena = draft->around.arena;
	struct findings unheard = { arena, draft->input };
	struct text_list kept = { 0 };
	struct deck whole;

	if (!parse_text(draft, whole_text, &whole, err))
		return false;
	const struct files all = files_survey(&draft->around, &whole, &unheard);
	list_each (name, &all.checkpoints)
		if (text_listed(&draft->files.checkpoints, *name) ||
		    file_exists(resolved(draft, *name)))
			list_add(arena, &kept, *name);
	draft->files.checkpoints = kept;
	return true;
}

static bool spare_sources(const struct gaussian_draft *draft, struct error *err)
{
	const char *previous = NULL;

	list_each (line, &draft->deck.source.lines) {
		if (line->place.file == previous)
			continue;
		previous = line->place.file;
		if (text_listed(&draft->files.writes,
				line->depth ? resolved(draft, previous) : input_path(draft)))
			return fail(err, ERROR_SCRIPT,
				    "the job would overwrite %.500s, which is its input; rename "
				    "that, or correct %%Chk and %%RWF",
				    previous);
	}
	return true;
}

static bool add_own_files(struct gaussian_draft *draft, struct error *err)
{
	const char *const own[] = { draft->copy, draft->log };

	if (draft->files.reads.n > NAMED_FILE_LIMIT ||
	    draft->files.writes.n + COUNT_OF(own) > NAMED_FILE_LIMIT)
		return fail(err, ERROR_SCRIPT,
			    "it names more files than the %d that one job may; split it",
			    NAMED_FILE_LIMIT - (int)COUNT_OF(own));
	for (size_t i = 0; i < COUNT_OF(own); i++) {
		if (text_listed(&draft->files.writes, resolved(draft, own[i])))
			return fail(
				err, ERROR_SCRIPT,
				"Link 0 names %s, which is the job's %s; choose another name there",
				own[i], i ? "log" : "copy of the input");
		list_add(draft->around.arena, &draft->files.writes, resolved(draft, own[i]));
	}
	return spare_sources(draft, err);
}

static void warn_of_options(struct gaussian_draft *draft)
{
	const struct gaussian_options *options = draft->options;
	struct findings *findings = &draft->findings;

	if (options->jobtype && !draft->sizing.site->has_job_types)
		findings_add(findings, LEVEL_WARNING, WHOLE_INPUT,
			     "-j has no effect: this site has no job types");
	if (!draft->files.checkpoints.n && (options->formats_checkpoint || options->renewals))
		findings_add(findings, LEVEL_WARNING, WHOLE_INPUT,
			     "--fchk and --restart-auto need a checkpoint, and no step keeps one; "
			     "add %%Chk, below any %%NoSave");
	list_each (step, &draft->deck.steps) {
		const struct keyword *obstacle = options->renewals ? restart_obstacle(step) : NULL;

		if (obstacle)
			findings_add(findings, LEVEL_WARNING, step->route_lines.first->place,
				     "--restart-auto cannot resume this step, as %.60s takes input "
				     "of its own; give that a step of its own",
				     obstacle->written);
	}
	if (options->keeps_rwf && options->no_edit)
		findings_add(findings, LEVEL_WARNING, WHOLE_INPUT,
			     "--keep-rwf has no effect with -noedit; add %%RWF yourself");
	if (draft->sizing.amount.gpus && text_is(options->family, "g09"))
		findings_add(findings, LEVEL_WARNING, WHOLE_INPUT,
			     "Gaussian 09 does not use the job's GPUs; give -ng 0, or use g16sub");
}

bool draft_finish(struct gaussian_draft *draft, const struct fit *fit, struct error *err)
{
	const struct gaussian_options *options = draft->options;
	struct arena *arena = draft->around.arena;
	struct findings *findings = &draft->findings;

	if (fit && !sizing_settle(&draft->sizing, fit, findings, err))
		return false;
	draft->fresh_checkpoint = options->no_edit ?
					  "" :
					  files_repair(&draft->around, &draft->deck, draft->stem,
						       options->keeps_rwf, findings);
	if (!sizing_impose(&draft->sizing, &draft->deck, findings, err))
		return false;
	draft->copy_text = copy_write(arena, &draft->deck, findings);
	const char *whole_text = draft->copy_text;
	struct deck run = draft->deck;
	if (options->restart && !turn_to_restart(draft, &run, err))
		return false;
	list_each (step, &run.steps)
		draft->steps += step_has_route(step);
	draft->files = files_survey(&draft->around, &run, findings);
	if (options->restart && !add_earlier_checkpoints(draft, whole_text, err))
		return false;
	if (!add_own_files(draft, err))
		return false;
	warn_of_options(draft);
	draft->script_text = script_write(draft);
	return arena_check(arena, err);
}

struct claim {
	const struct gaussian_draft *draft;
	bool writes;
};

static bool claim(struct arena *arena, struct namemap *claims, const char *path,
		  struct gaussian_draft *draft, bool writes)
{
	struct claim *first = namemap_get(claims, path);

	if (!first && (first = arena_alloc(arena, 1, sizeof *first))) {
		*first = (struct claim){ draft, writes };
		namemap_put(arena, claims, path, first);
	}
	if (!first || first->draft == draft || !(writes || first->writes))
		return true;
	findings_add(&draft->findings, LEVEL_ERROR, WHOLE_INPUT,
		     "%.500s is %s by %.200s too, and the two jobs may run at once; %s", path,
		     first->writes ? "written" : "read", first->draft->input,
		     text_is(draft->stem, first->draft->stem) ?
			     "rename one, or use --beside if they are in different folders" :
			     "give each its own, or submit this one with --after the other");
	return false;
}

bool draft_claim_files(struct gaussian_draft *draft, struct namemap *claims)
{
	struct arena *arena = draft->around.arena;
	bool apart = !draft->script_text || claim(arena, claims, input_path(draft), draft, false);

	list_each (path, &draft->files.writes)
		apart = apart && claim(arena, claims, *path, draft, true);
	list_each (path, &draft->files.reads)
		apart = apart && claim(arena, claims, *path, draft, false);
	return apart;
}

/* The copy is once more what its script was written for. */
static bool clear_rewritten(const struct gaussian_draft *draft, struct error *err)
{
	const char *log = surroundings_path(&draft->around, draft->log);
	struct run_record record = run_record_load(draft->around.arena, log);

	if (!record.has_rewritten)
		return true;
	record.has_rewritten = false;
	return run_record_save(draft->around.arena, log, &record, err);
}

bool draft_save(const struct gaussian_draft *draft, struct error *err)
{
	const struct surroundings *around = &draft->around;
	const mode_t mode = 0666 & ~draft->umask;

	return (!draft->resumed_checkpoint ||
		keep_copy(around->arena, surroundings_path(around, draft->resumed_checkpoint),
			  err)) &&
	       file_publish(around->arena, surroundings_path(around, draft->copy),
			    text_bytes(draft->copy_text), mode, err) &&
	       file_publish(around->arena, surroundings_path(around, draft->script),
			    text_bytes(draft->script_text), mode, err) &&
	       clear_rewritten(draft, err);
}
