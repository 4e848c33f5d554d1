#include "libcore/cycle/scheduler.h"

#include "libcore/base/clock.h"
#include "libcore/base/lock.h"
#include "libcore/base/process.h"
#include "libcore/base/procfs.h"
#include "libcore/base/text.h"
#include "libcore/cycle/postman.h"
#include "libcore/cycle/tenure.h"
#include "spool/journal.h"
#include "spool/site.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#define RETRY_AFTER_ERROR_US (5000 * SECOND_MS)

/* A collection reads every placed job and commits, so routine reports wait to share one. */
#define ROUTINE_EVERY_MS (SECOND_MS / 2)

struct scheduler {
	struct cycle cycle;
	const struct scheduler_options *options;
	struct tenure tenure;
	struct postman postman;

	struct arena config_memory;
	struct bytes config_text; /* of the file, good or not */
	bool config_broken;
	struct error config_error;

	unsigned rings; /* all so far */
	bool pass_due, dispatch_due;
	struct outlook outlook;
	int64_t last_pass_at, last_change_at, last_collection_at; /* on the boot clock */
};

static bool adopt_config(struct scheduler *scheduler, struct arena *memory, struct bytes text,
			 bool readable, struct error *err)
{
	struct cycle *cycle = &scheduler->cycle;
	const struct instance *instance = cycle->instance;
	struct config config;
	struct bytes good;

	scheduler->config_broken =
		!readable ||
		!instance_parse_config(memory, instance, text, &config, &scheduler->config_error);
	if (!spool_read(cycle->spool, memory, good_config_load, &good, err))
		return false;
	if (scheduler->config_broken ?
		    !instance_parse_config(memory, instance, good, &config, err) :
		    !bytes_equal(good, text) &&
			    !spool_write(cycle->spool, memory, good_config_store, &text, err))
		return false;
	if (scheduler->config_broken && scheduler->options->linger_ms && scheduler->tenure.seated)
		cycle_complain(cycle,
			       arena_printf(memory, "%s; keeping the last good configuration",
					    error_line(memory, &scheduler->config_error)));
	if (!scheduler->config_broken && scheduler->config_text.data)
		journal_say(cycle->spool, "%s has changed, and is in force", instance->config_path);
	cycle->config = config;
	scheduler->config_text = text;
	return true;
}

static bool refresh_config(struct scheduler *scheduler, struct error *err)
{
	struct arena memory = { 0 };
	struct bytes text;
	bool readable = instance_read_config(&memory, scheduler->cycle.instance, &text,
					     &scheduler->config_error),
	     ok = true;

	if (!readable)
		text = (struct bytes){ "\0", 1 }; /* differs from any good file */
	if (!scheduler->config_text.data || !bytes_equal(text, scheduler->config_text)) {
		ok = adopt_config(scheduler, &memory, text, readable, err);
		if (ok) {
			struct arena old = scheduler->config_memory;

			scheduler->config_memory = memory;
			memory = old;
		}
	}
	arena_free(&memory);
	return ok;
}

static void take_rings(struct scheduler *scheduler, unsigned rings)
{
	scheduler->rings |= rings;
	scheduler->pass_due |= rings != 0;
	if (rings & RING_CHANGED)
		scheduler->last_change_at = clock_boot_ms();
	list_each (link, &scheduler->cycle.links)
		if (rings & RING_RETRY)
			(*link)->retry_at = 0;
}

/* NEVER if the links have no news. */
static int64_t next_collection_at(const struct scheduler *scheduler)
{
	int64_t at = NEVER;

	list_each (link, &scheduler->cycle.links) {
		if ((*link)->is_urgent || (*link)->has_failure)
			return 0;
		if ((*link)->has_report)
			at = scheduler->last_collection_at + ROUTINE_EVERY_MS;
	}
	return at;
}

static int64_t next_pass_at(const struct scheduler *scheduler)
{
	const struct outlook *outlook = &scheduler->outlook;
	int64_t at = scheduler->last_pass_at + PASS_INTERVAL_S * SECOND_MS;

	if (outlook->settled_at)
		at = MIN(at, outlook->settled_at);
	return scheduler->options->linger_ms ? MIN(at, outlook->again_at) : at;
}

static bool make_pass(struct scheduler *scheduler, struct error *err)
{
	struct cycle *cycle = &scheduler->cycle;
	unsigned rings = bell_drain(scheduler->tenure.bell);
	int64_t began_ns =
		clock_boot_ns(); /* after the drain: this pass answers every ring taken */

	take_rings(scheduler, rings);
	spool_sweep_readers(cycle->spool);
	if (!refresh_config(scheduler, err) || !cycle_pass(cycle, &scheduler->outlook, err))
		return false;
	scheduler->pass_due = false;
	scheduler->last_pass_at = clock_boot_ms();
	if (scheduler->outlook.changed_jobs)
		scheduler->last_change_at = scheduler->last_pass_at;
	if (!scheduler->outlook.settled_at)
		tenure_note_pass(&scheduler->tenure, cycle, began_ns);
	return true;
}

static bool work(struct scheduler *scheduler, struct error *err)
{
	struct collected news = { 0 };

	if (clock_boot_ms() >= next_collection_at(scheduler)) {
		if (!cycle_collect(&scheduler->cycle, &news, err))
			return false;
		scheduler->last_collection_at = clock_boot_ms();
		scheduler->dispatch_due = true;
	}
	if (news.jobs_changed)
		scheduler->last_change_at = clock_boot_ms();
	/* A single pass is made again as each node joins it, but does not chase the jobs that it
	 * starts. */
	scheduler->pass_due |= news.nodes_changed ||
			       (news.jobs_changed && scheduler->options->linger_ms) ||
			       clock_boot_ms() >= next_pass_at(scheduler);
	scheduler->dispatch_due |= scheduler->pass_due;
	if ((scheduler->pass_due && !make_pass(scheduler, err)) ||
	    (scheduler->dispatch_due && !cycle_dispatch(&scheduler->cycle, err)))
		return false;
	scheduler->dispatch_due = false;
	return postman_work(&scheduler->postman, &scheduler->cycle, err);
}

/* When it may leave if nothing more happens. */
static int64_t leaving_time(const struct scheduler *scheduler)
{
	const struct outlook *outlook = &scheduler->outlook;

	if (next_collection_at(scheduler) != NEVER || outlook->settled_at ||
	    outlook->needs_answer || postman_is_busy(&scheduler->postman) ||
	    (scheduler->options->until_idle && outlook->has_work))
		return NEVER;
	list_each (link, &scheduler->cycle.links)
		if (link_awaits_answer(*link))
			return NEVER;
	return scheduler->last_change_at + scheduler->options->linger_ms;
}

static bool await_news(struct scheduler *scheduler, struct error *err)
{
	struct arena *scratch = &scheduler->cycle.scratch;
	int64_t deadline = MIN(next_pass_at(scheduler), leaving_time(scheduler));
	struct link_list open = { 0 };

	deadline = MIN(deadline, next_collection_at(scheduler));
	deadline = MIN(deadline, postman_deadline(&scheduler->postman));

	list_each (link, &scheduler->cycle.links)
		if ((*link)->state != LINK_CLOSED)
			list_add(scratch, &open, *link);
	size_t count = 1 + LINK_POLL_FDS * open.n;
	struct pollfd *fds = arena_alloc(scratch, count, sizeof *fds);
	if (!fds || scratch->exhausted)
		return out_of_memory(err);
	fds[0] = (struct pollfd){ .fd = scheduler->tenure.bell, .events = POLLIN };
	for (size_t i = 0; i < open.n; i++) {
		link_watch(open.at[i], &fds[1 + LINK_POLL_FDS * i]);
		deadline = MIN(deadline, link_deadline(open.at[i]));
	}
	if (poll(fds, count, clock_timeout(deadline)) < 0)
		return errno == EINTR || fail_errno(err, "cannot wait for %zu nodes", open.n);
	scheduler->pass_due |= fds[0].revents != 0;
	for (size_t i = 0; i < open.n; i++)
		link_serve(open.at[i], &fds[1 + LINK_POLL_FDS * i]);
	return true;
}

static bool take_turn(struct scheduler *scheduler, struct error *err)
{
	if (!work(scheduler, err))
		return false;
	arena_free(&scheduler->cycle.scratch);
	if (clock_boot_ms() < leaving_time(scheduler))
		return await_news(scheduler, err);
	take_rings(scheduler, tenure_try_to_end(&scheduler->tenure, &scheduler->cycle));
	return true;
}

/* After an upgrade; nothing else would replace one that systemd started. */
static bool is_superseded(const struct scheduler *scheduler)
{
	return scheduler->options->unattended && procfs_program_is_gone(getpid());
}

static bool serve(struct scheduler *scheduler, struct error *err)
{
	struct cycle *cycle = &scheduler->cycle;

	for (; scheduler->tenure.seated && !tenure_is_void(&scheduler->tenure) &&
	       !is_superseded(scheduler);
	     arena_free(&cycle->scratch)) {
		if (take_turn(scheduler, err))
			continue;
		if (spool_is_stale(cycle->spool))
			return true;
		/* One that stays sits out a full disk, and keeps its connections. */
		if (cycle->arena->exhausted || spool_is_damaged(cycle->spool) ||
		    !(scheduler->options->until_idle || scheduler->options->unattended))
			return false;
		cycle_complain(cycle, err->text);
		clock_nap_us(RETRY_AFTER_ERROR_US);
	}
	if (scheduler->config_broken)
		*err = scheduler->config_error;
	return !scheduler->config_broken || scheduler->options->unattended;
}

bool scheduler_run(struct arena *arena, const struct instance *instance,
		   const struct scheduler_options *options, bool *successor, struct error *err)
{
	struct scheduler scheduler = {
		.cycle = { .arena = arena, .instance = instance, .complain = options->complain },
		.options = options,
		.tenure = { .seat = -1, .bell = -1 },
		.pass_due = true,
		.last_change_at = clock_boot_ms(),
	};
	struct cycle *cycle = &scheduler.cycle;

	process_lift_limits();
	bool ok =
		(signal(SIGPIPE, SIG_IGN) != SIG_ERR || fail_errno(err, "cannot set up signals")) &&
		spool_open(arena,
			   &(struct spool_options){ instance->spool_folder, instance->log_path,
						    options->echo, true },
			   &cycle->spool, err) &&
		tenure_begin(&scheduler.tenure, cycle,
			     RING_RETRY | (options->until_idle ? RING_STAY : 0), err) &&
		refresh_config(&scheduler, err) && serve(&scheduler, err);
	*successor = options->until_idle || options->unattended ?
			     cycle->spool &&
				     (spool_is_stale(cycle->spool) || is_superseded(&scheduler)) :
			     scheduler.rings & RING_STAY;
	list_each (link, &cycle->links)
		link_close(*link);
	tenure_close(&scheduler.tenure);
	spool_close(cycle->spool);
	arena_free(&cycle->scratch);
	arena_free(&scheduler.config_memory);
	return ok;
}
