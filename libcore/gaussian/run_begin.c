/* What a job does before Gaussian starts. */
#include "libcore/base/file.h"
#include "libcore/base/process.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/gaussian/keep.h"
#include "libcore/gaussian/restart.h"
#include "libcore/gaussian/run.h"
#include "libcore/gaussian/run_record.h"
#include "libcore/model/orders.h"
#include "libcore/node/hardware.h"

#include <limits.h>
#include <sys/stat.h>

static const char *variable(const char *name)
{
	return text_or(getenv(name), "");
}

static void set_variable(struct buf *out, const char *name, const char *value)
{
	buf_printf(out, "export %s=%s\n", name, text_quoted(out->arena, value));
}

static const char *first_ids(struct arena *arena, const struct int_list *ids, int64_t count)
{
	struct buf out = { .arena = arena };

	for (int64_t i = 0; i < count; i++)
		buf_join(&out, ",", format_integer(arena, ids ? ids->at[i] : i));
	return buf_text(&out);
}

/* Gaussian counts the GPUs that CUDA shows it; so either all are shown, or ours count from 0. */
static const char *gpu_ids(const struct gaussian_run *run, struct buf *out)
{
	const char *visible = variable("CUDA_VISIBLE_DEVICES");

	if (!*visible || !text_only(visible, DIGITS ",") ||
	    (int64_t)text_split(run->arena, visible, ',').n != run->gpus)
		return first_ids(run->arena, NULL, run->gpus);
	buf_puts(out, "unset CUDA_VISIBLE_DEVICES\n");
	return visible;
}

static bool give_hardware(const struct gaussian_run *run, struct buf *out, struct error *err)
{
	const struct int_list cpus = hardware_cpus(run->arena);
	int64_t usable = MIN((int64_t)cpus.n, run->cores);
	bool uses_gpus = run->gpus && !run->counts_threads;

	buf_puts(out, "unset GAUSS_CDEF GAUSS_PDEF GAUSS_GDEF\n");
	set_variable(out, "GAUSS_MDEF",
		     arena_printf(run->arena, "%" PRId64 "MB", run->memory / MIB));
	/* A job that is not pinned has no cores of its own; but GPUs cannot do without a list. */
	if (run->counts_threads || ((int64_t)cpus.n != run->cores && !uses_gpus)) {
		set_variable(out, "GAUSS_PDEF", format_integer(run->arena, run->cores));
		return true;
	}
	if (usable < run->gpus)
		return fail(err, ERROR_SYSTEM,
			    "the node has fewer real cores than the job has GPUs, each of which "
			    "needs one; ask for fewer with -ng");
	set_variable(out, "GAUSS_CDEF", first_ids(run->arena, &cpus, usable));
	if (uses_gpus)
		set_variable(out, "GAUSS_GDEF",
			     arena_printf(run->arena, "%s=%s", gpu_ids(run, out),
					  first_ids(run->arena, &cpus, run->gpus)));
	return true;
}

/*
 * TMPDIR goes when the job ends, however that comes about. What is to be saved must be outside it.
 */
static bool make_scratch(const struct gaussian_run *run, struct buf *out, struct error *err)
{
	const char *note = variable(NOTE_VARIABLE), *parent = text_or(getenv("TMPDIR"), "/tmp");
	char path[PATH_MAX];

	if (run->saves_scratch && *note)
		parent = path_folder(run->arena, path_folder(run->arena, note));
	int length = snprintf(path, sizeof path, "%s/gaussian.XXXXXX", parent);
	if (length < 0 || (size_t)length >= sizeof path || !mkdtemp(path))
		return fail_errno(err, "cannot make a scratch folder in %s", parent);
	set_variable(out, "GAUSS_SCRDIR", path);
	buf_printf(out, "export %s=\"$GAUSS_SCRDIR\"\n", SCRATCH_VARIABLE);
	if (run->saves_scratch)
		buf_printf(out, "echo %s\n",
			   text_quoted(run->arena,
				       arena_printf(run->arena,
						    "Gaussian's scratch files are kept in %s:%s",
						    process_host(run->arena), path)));
	return true;
}

static bool resume(const struct gaussian_run *run, const struct surroundings *around,
		   const struct deck *deck, struct run_record *record, bool *finished,
		   struct error *err)
{
	struct gaussian_log log = { run->arena };
	struct restart restart;
	struct stat copy;

	if (!log_read(&log, run->log, true, err))
		return false;
	const struct position position = restart_position(deck, 0, &log);
	*finished = !position.step;
	if (*finished)
		return true;
	if (!restart_write(around, deck, &position, &log, false, &restart, err))
		return false;
	if (text_is(variable(RERUN_VARIABLE), RERUN_RENEWED) && !position.parts && !restart.resumes)
		return fail(err, ERROR_SCRIPT,
			    "a whole walltime left nothing to go on from, so it was not restarted; "
			    "give a longer --walltime, or --keep-rwf");
	const char *checkpoint = step_file(run->arena, position.step, LINK0_CHECKPOINT);
	record->done_before += position.parts;
	record->was_resumed = restart.resumes;
	record->has_rewritten |= position.parts || restart.resumes;
	return (!checkpoint || keep_copy(run->arena, checkpoint, err)) &&
	       (stat(run->copy, &copy) == 0 || fail_errno(err, "cannot look at %s", run->copy)) &&
	       keep_aside(run->arena, run->log, err) &&
	       file_publish(run->arena, run->copy, text_bytes(restart.text), copy.st_mode & 0666,
			    err);
}

static bool prepare_files(const struct gaussian_run *run, bool *finished, struct error *err)
{
	struct run_record record = run_record_load(run->arena, run->log);
	const char *job = variable("PBS_JOBID");
	struct surroundings around;
	struct deck deck;

	if (!run_read_copy(run, &around, &deck, err))
		return false;
	if (!*variable(RERUN_VARIABLE) || !text_is(record.job, job)) {
		if (record.has_rewritten)
			return fail(
				err, ERROR_SCRIPT,
				"%s holds only what was left to do when job %.100s was restarted; "
				"run %ssub %s again, with --restart if that job did not finish",
				run->copy, record.job, run->family,
				text_quoted(run->arena, run->input));
		record = (struct run_record){ job, run->done_before,
					      deck.steps.n &&
						      route_is_restart(&deck.steps.at->route) };
		if (!keep_aside(run->arena, run->log, err) ||
		    (run->fresh_checkpoint && !keep_aside(run->arena, run->fresh_checkpoint, err)))
			return false;
	} else if (file_exists(run->log) && !resume(run, &around, &deck, &record, finished, err)) {
		return false;
	}
	return run_record_save(run->arena, run->log, &record, err);
}

bool run_begin(const struct gaussian_run *run, struct buf *variables, struct error *err)
{
	bool finished = false;

	if (!give_hardware(run, variables, err) || !prepare_files(run, &finished, err))
		return false;
	buf_printf(variables, "finished=%s\n", finished ? "yes" : "");
	return finished || make_scratch(run, variables, err);
}
