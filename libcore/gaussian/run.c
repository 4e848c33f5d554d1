#include "libcore/gaussian/run.h"

#include "libcore/base/file.h"
#include "libcore/base/process.h"
#include "libcore/base/text.h"
#include "libcore/gaussian/restart.h"
#include "libcore/gaussian/run_record.h"
#include "libcore/model/orders.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#define LOOK_INTERVAL_S 1
#define NOT_EXECUTABLE 126
#define NOT_FOUND 127

void run_note(const char *text)
{
	/* In place and with its NUL, as the shepherd keeps the file open and reads it at any time.
	 */
	int fd = open(text_or(getenv(NOTE_VARIABLE), ""), O_WRONLY | O_CLOEXEC);

	if (fd >= 0)
		BEST_EFFORT(fd_write_all(fd, text, strlen(text) + 1));
	fd_close(&fd);
}

bool run_read_copy(const struct gaussian_run *run, struct surroundings *around, struct deck *deck,
		   struct error *err)
{
	struct findings unheard = { run->arena, run->copy };
	struct source source;

	*around = (struct surroundings){ run->arena, ".", ".", process_words(run->arena, environ) };
	return source_read(around, run->copy, &source, &unheard, err) &&
	       deck_parse(run->arena, &source, deck, err);
}

static const char *whereabouts(struct arena *arena, const struct deck *deck,
			       const struct gaussian_log *log)
{
	const struct position position = restart_position(deck, 0, log);
	const struct log_part *part = &log->part;
	struct buf out = { .arena = arena };

	if (!position.step)
		return "at its end";
	buf_printf(&out, "in step %zu of %zu", position.number, position.count);
	if (position.is_optimised)
		buf_puts(&out, ", at the frequencies after its optimisation");
	else if (part->cycle && route_find(&position.step->route, ROUTE_OPT, NULL))
		buf_printf(&out, ", at optimisation cycle %" PRId64 " of at most %" PRId64,
			   part->cycle, part->cycle_limit);
	if (part->scan_point)
		buf_printf(&out, " on scan point %" PRId64 " of %" PRId64, part->scan_point,
			   part->scan_length);
	return buf_text(&out);
}

static const char *progress(struct arena *arena, const struct gaussian_run *run,
			    const struct deck *deck, const struct gaussian_log *log,
			    bool is_stopped)
{
	const char *where = whereabouts(arena, deck, log);

	if (!is_stopped)
		return arena_printf(arena, "Gaussian is %s\n%s", where, log_figures(arena, log));
	return arena_printf(arena, "Gaussian was stopped %s; to go on: %ssub --restart %s\n%s",
			    where, run->family, text_quoted(arena, run->input),
			    log_figures(arena, log));
}

bool run_watch(const struct gaussian_run *run, struct error *err)
{
	struct gaussian_log log = { run->arena };
	struct surroundings around;
	struct arena scratch = { 0 };
	struct error ignored;
	struct deck deck;
	sigset_t endings;
	const pid_t script = getppid();

	if (sigemptyset(&endings) != 0 || sigaddset(&endings, SIGTERM) != 0 ||
	    sigprocmask(SIG_BLOCK, &endings, NULL) != 0 || !process_ignore_user_signals())
		return fail_errno(err, "cannot set up signals");
	if (!run_read_copy(run, &around, &deck, err))
		return false;
	for (int64_t told = -1;;) {
		bool is_stopped =
			sigtimedwait(&endings, NULL,
				     &(struct timespec){ told < 0 ? 0 : LOOK_INTERVAL_S }) > 0 ||
			getppid() != script;

		/* The log may not be there yet. */
		BEST_EFFORT(log_read(&log, run->log, false, &ignored));
		if (is_stopped || log.offset != told)
			run_note(progress(&scratch, run, &deck, &log, is_stopped));
		told = log.offset;
		arena_free(&scratch);
		if (is_stopped)
			return true;
	}
}

static const char *failure(const struct gaussian_run *run, const struct gaussian_log *log,
			   int64_t status)
{
	struct arena *arena = run->arena;
	struct surroundings around;
	struct error ignored;
	struct deck deck;

	if (!log->lines && (status == NOT_FOUND || status == NOT_EXECUTABLE))
		return arena_printf(arena,
				    "%s %s on %s; check the site's gaussian section, or your PATH, "
				    "and that you are in Gaussian's group",
				    run->family,
				    status == NOT_FOUND ? "was not found" : "could not be run",
				    process_host(arena));
	if (log->ends_normally)
		return arena_printf(arena,
				    "%s ends normally, but %s gave status %" PRId64
				    "; the job's own output may say why",
				    run->log, run->family, status);
	return arena_printf(
		arena, "Gaussian failed%s%s: %s; see %s",
		log->failed_link ? arena_printf(arena, " (l%" PRId64 ")", log->failed_link) : "",
		run_read_copy(run, &around, &deck, &ignored) ?
			arena_printf(arena, " %s", whereabouts(arena, &deck, log)) :
			"",
		log_cause(arena, log), run->log);
}

bool run_end(const struct gaussian_run *run, int64_t status, struct error *err)
{
	struct arena *arena = run->arena;
	const char *scratch = text_or(getenv(SCRATCH_VARIABLE), "");
	struct gaussian_log log = { arena };

	/* If that fails, it still goes with the job's TMPDIR. */
	if (*scratch && !run->saves_scratch)
		BEST_EFFORT(tree_remove(scratch, err));
	if (!log_read(&log, run->log, true, err)) {
		run_note(err->text);
		return false;
	}
	bool ok = !status && log.ends_normally;
	const char *outcome =
		ok ? arena_printf(arena, "Gaussian ended normally; see %s", run->log) :
		     failure(run, &log, status);
	run_note(arena_printf(arena, "%s\n%s%s", outcome, log_figures(arena, &log),
			      run->saves_scratch && *scratch ?
				      arena_printf(arena, "its scratch files are in %s:%s",
						   process_host(arena), scratch) :
				      ""));
	return ok || fail(err, ERROR_SYSTEM, "%s", outcome);
}

void run_tidy(const struct gaussian_run *run)
{
	const struct run_record record = run_record_load(run->arena, run->log);

	/* A record that counts earlier runs is still needed, should steps be added to the input. */
	if (!record.done_before && !record.has_rewritten)
		BEST_EFFORT(unlink(run_record_path(run->arena, run->log)));
}
