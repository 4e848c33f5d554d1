#include "libcore/node/agent.h"

#include "libcore/base/channel.h"
#include "libcore/base/clock.h"
#include "libcore/base/file.h"
#include "libcore/base/hostrange.h"
#include "libcore/base/lock.h"
#include "libcore/base/peer.h"
#include "libcore/base/process.h"
#include "libcore/base/product.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/node/claim.h"
#include "libcore/node/hardware.h"
#include "libcore/node/health.h"
#include "libcore/node/inspect.h"

#include <dirent.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define STAMP_DIGITS 20

struct agent {
	struct arena *arena;
	struct arena scratch; /* freed at each turn */
	bool shared;
	struct channel head;
	struct health health;
	const char *folder;
	int stamp, bell, children; /* the stamp's file is also the agents' lock */
	struct report standing;	   /* what every report repeats */
	int64_t report_at;
	bool is_behind; /* an order could not be passed on, for want of room on the disk */
};

static bool choose_folder(struct agent *agent, const struct hello *hello, struct error *err)
{
	const char *base = agent->shared ? SITE_NODE_STATE : hello->state_folder;

	if (!text_only(hello->spool_id, LETTERS DIGITS) ||
	    strlen(hello->spool_id) != SPOOL_ID_DIGITS || !host_name_is_valid(hello->node))
		return fail(err, ERROR_SYSTEM, "the head's greeting names no spool or no node");
	if (!*base && !folder_on_local_disk(agent->arena, &base, err))
		return false;
	agent->folder = arena_printf(agent->arena, "%s/%s-%s", base, hello->node, hello->spool_id);
	if (!arena_check(agent->arena, err) ||
	    !folder_make_private(agent->arena, agent->folder, err))
		return false;
	/* Owners pass through on the way to their jobs' doors. */
	return !agent->shared || (chmod(base, 0711) == 0 && chmod(agent->folder, 0711) == 0) ||
	       fail_errno(err, "cannot set the mode of %s", agent->folder);
}

static bool recall_identity(struct agent *agent, struct error *err)
{
	const char *path = claim_file(agent->arena, agent->folder, "identity");
	const char **id = &agent->standing.memory_id;
	struct buf stored = { .arena = agent->arena };

	if (file_read(path, (size_t)KIB, &stored)) {
		*id = buf_text(&stored);
		return true;
	}
	if (errno != ENOENT)
		return fail_errno(err, "cannot read %s", path);
	return random_hex(agent->arena, 32, id, err) &&
	       file_replace(agent->arena, path, (struct bytes){ *id, strlen(*id) }, DURABLE, err);
}

/* It touches neither the claims nor the bell, which are for the agent that serves sched. */
static bool answer_inspection(struct agent *agent, const struct hello *hello, struct error *err)
{
	struct report *report = &agent->standing;

	while (!health_advance(agent->arena, &agent->health))
		clock_nap_us(5000);
	report->premises.unfit = health_verdict(agent->arena, &agent->health);
	report->inspection = inspect_node(agent->arena, hello, agent->shared);
	if (!arena_check(agent->arena, err) ||
	    !channel_send(&agent->head, &report_schema, report, err))
		return false;
	while (!agent->head.ended)
		if (!channel_fill(&agent->head, err))
			return false;
	return true;
}

static bool settle_in(struct agent *agent, struct error *err)
{
	struct arena *arena = agent->arena;
	struct hello hello;

	if (!channel_take(&agent->head, arena, &hello_schema, &hello, err))
		return false;
	if (hello.protocol != AGENT_PROTOCOL)
		return fail(err, ERROR_SYSTEM,
			    "the head speaks protocol %" PRId64
			    " and this node %d; install the same tickq on both",
			    hello.protocol, AGENT_PROTOCOL);
	agent->standing.detected = hardware_detect(arena);
	agent->health = (struct health){ agent->shared, hello.hook_folder,
					 .interval_s = MAX(hello.health_interval, 1) };
	if (hello.inspection.asked)
		return answer_inspection(agent, &hello, err);
	if (!choose_folder(agent, &hello, err))
		return false;
	agent->health.state_folder = agent->folder;
	agent->standing.premises = (struct premises){ process_host(arena), agent->folder,
						      product_helper(arena, "tickq-attach") };
	if (!lock_open(claim_file(arena, agent->folder, "stamp"), &agent->stamp, err) ||
	    !bell_listen(agent_bell(arena, agent->folder), &agent->bell, err) ||
	    !lock_byte(agent->stamp, 0, agent->folder, NULL, err))
		return false;
	bool ok = recall_identity(agent, err);
	unlock_byte(agent->stamp, 0);
	return ok;
}

/* On disk before anything is done or said, so that orders still on their way cannot undo it. */
static bool accept_stamp(struct agent *agent, int64_t stamp, struct error *err)
{
	char text[STAMP_DIGITS + 1] = "";
	const char *at = text;
	int64_t last = 0;

	if (pread(agent->stamp, text, STAMP_DIGITS, 0) < 0)
		return fail_errno(err, "cannot read the stamp in %s", agent->folder);
	if (scan_digits(&at, &last) && stamp < last)
		return fail(err, ERROR_SYSTEM,
			    "it has had newer orders (%" PRId64 ") than these (%" PRId64
			    "); a spool is put back with qadm restore; if it was copied by hand, "
			    "remove %s there",
			    last, stamp, agent->folder);
	if (stamp == last)
		return true;
	if (snprintf(text, sizeof text, "%0*" PRId64, STAMP_DIGITS, stamp) != STAMP_DIGITS ||
	    pwrite(agent->stamp, text, STAMP_DIGITS, 0) != STAMP_DIGITS ||
	    fdatasync(agent->stamp) != 0)
		return fail_errno(err, "cannot write the stamp in %s", agent->folder);
	return true;
}

/* Adds to `unclaimed` what there is to say about a job that gets no claim. */
static bool carry_out(struct agent *agent, const struct order *order,
		      struct run_status_list *unclaimed, struct error *err)
{
	struct arena *scratch = &agent->scratch;
	const char *claim = claim_folder(scratch, agent->folder, order->job, order->attempt);
	struct run_status run = { .job = order->job, .attempt = order->attempt };

	if (!arena_check(scratch, err))
		return false;
	if (is_folder(claim)) {
		agent->is_behind |= !claim_control(scratch, claim, &order->control, err);
		return true;
	}
	if (order->control.stop) {
		run.progress = PROGRESS_ENDED;
		run.ending.cause = END_DELETED;
		list_add(scratch, unclaimed, run);
	} else if (order->launch.size && !claim_launch(scratch, claim, order, agent->shared, err)) {
		run.progress = PROGRESS_REFUSED;
		run.ending.text = arena_printf(scratch, "%s", err->text);
		list_add(scratch, unclaimed, run);
	}
	return true;
}

/*
 * With orders, a claim that they do not list is stopped if it runs, and forgotten if it does not.
 */
static bool survey_claim(struct agent *agent, const char *name, const struct orders *orders,
			 struct run_status_list *runs, struct error *err)
{
	struct arena *scratch = &agent->scratch;
	const char *claim = claim_file(scratch, agent->folder, name);
	struct run_status run = { 0 };

	if (!claim_name_parse(name, &run.job, &run.attempt))
		return true;
	if (!arena_check(scratch, err) || !claim_inspect(scratch, claim, &run, err))
		return false;
	if (orders && !orders_find(orders, run.job, run.attempt)) {
		if (run.progress != PROGRESS_RUNNING)
			return claim_forget(scratch, claim, err);
		agent->is_behind |=
			!claim_control(scratch, claim, &(struct control){ .stop = true }, err);
	}
	list_add(scratch, runs, run);
	return true;
}

static bool survey(struct agent *agent, const struct orders *orders, struct run_status_list *runs,
		   struct error *err)
{
	DIR *folder = opendir(agent->folder);
	bool ok = true;

	if (!folder)
		return fail_errno(err, "cannot read %s", agent->folder);
	while (ok) {
		errno = 0;
		const struct dirent *entry = readdir(folder);
		if (!entry) {
			ok = !errno || fail_errno(err, "cannot read %s", agent->folder);
			break;
		}
		ok = survey_claim(agent, entry->d_name, orders, runs, err);
	}
	BEST_EFFORT(closedir(folder));
	return ok;
}

/* Each report costs the head a commit, so old jobs are reported less often than young ones. */
static int64_t report_interval(const struct report *report)
{
	int64_t interval = HEARTBEAT_MS;

	list_each (run, &report->runs)
		if (run->progress == PROGRESS_RUNNING)
			interval = MIN(interval, MAX(run->used.wall_ms / 10, SECOND_MS / 2));
	return interval;
}

static bool act_and_report(struct agent *agent, const struct orders *orders, struct error *err)
{
	struct report report = agent->standing;

	if (!lock_byte(agent->stamp, 0, agent->folder, NULL, err))
		return false;
	/* Not in the answer itself, or they would be sent again without pause. */
	report.wants_orders = agent->is_behind && !orders;
	agent->is_behind &= !orders;
	bool ok = !orders || accept_stamp(agent, orders->stamp, err);
	for (size_t i = 0; ok && orders && i < orders->list.n; i++)
		ok = carry_out(agent, &orders->list.at[i], &report.runs, err);
	ok = ok && survey(agent, orders, &report.runs, err);
	unlock_byte(agent->stamp, 0);
	if (orders) {
		report.serial = agent->standing.serial = orders->serial;
		agent->health.interval_s = MAX(orders->health_interval, 1);
	}
	report.premises.unfit = health_verdict(&agent->scratch, &agent->health);
	agent->report_at = clock_boot_ms() + report_interval(&report);
	return ok && arena_check(&agent->scratch, err) &&
	       channel_send(&agent->head, &report_schema, &report, err);
}

static void drain_signals(const struct agent *agent)
{
	struct signalfd_siginfo received;

	while (read(agent->children, &received, sizeof received) > 0)
		continue;
}

/* True if a shepherd has died, rather than left after ringing. */
static bool reap_shepherds(const struct agent *agent)
{
	bool died = false;
	int status;

	for (;;) {
		siginfo_t child = { 0 };

		/* The health check is reaped by its errand. */
		if (waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) != 0 || !child.si_pid ||
		    child.si_pid == agent->health.check.pid ||
		    waitpid(child.si_pid, &status, 0) < 0)
			return died;
		died |= status != 0;
	}
}

static bool take_turn(struct agent *agent, struct error *err)
{
	struct pollfd events[] = {
		{ .fd = STDIN_FILENO, .events = POLLIN },
		{ .fd = agent->bell, .events = POLLIN },
		{ .fd = agent->children, .events = POLLIN },
	};
	int64_t deadline = MIN(agent->health.is_known ? agent->report_at : NEVER,
			       health_deadline(&agent->health));
	struct orders orders;

	if (!channel_has_message(&agent->head)) {
		if (poll(events, COUNT_OF(events), clock_timeout(deadline)) < 0 && errno != EINTR)
			return fail_errno(err, "cannot wait for the head");
		if (events[0].revents && !channel_fill(&agent->head, err))
			return false;
	}
	/* A ring is left for the next agent once the head has gone. */
	if (agent->head.ended)
		return true;
	drain_signals(agent);
	bool news = health_advance(&agent->scratch, &agent->health);
	news |= reap_shepherds(agent);
	news |= bell_drain(agent->bell) != 0;
	/* The first report says that the node may have jobs. */
	if (!agent->health.is_known)
		return true;
	if (channel_has_message(&agent->head))
		return channel_take(&agent->head, &agent->scratch, &orders_schema, &orders, err) &&
		       act_and_report(agent, &orders, err);
	return (!news && clock_boot_ms() < agent->report_at) || act_and_report(agent, NULL, err);
}

static bool serve(struct agent *agent, struct error *err)
{
	sigset_t children;

	sigemptyset(&children);
	sigaddset(&children, SIGCHLD);
	if (signal(SIGPIPE, SIG_IGN) == SIG_ERR || sigprocmask(SIG_BLOCK, &children, NULL) != 0 ||
	    (agent->children = signalfd(-1, &children, SFD_NONBLOCK | SFD_CLOEXEC)) < 0)
		return fail_errno(err, "cannot watch for signals");
	if (!peer_greet(err) || !channel_await(&agent->head, MESSAGE_LIMIT, err))
		return false;
	bool ok = agent->head.ended || settle_in(agent, err);
	for (; ok && !agent->head.ended; arena_free(&agent->scratch))
		ok = take_turn(agent, err);
	return ok;
}

bool agent_run(struct arena *arena, bool shared, struct error *err)
{
	struct agent agent = {
		.arena = arena, .shared = shared, .stamp = -1, .bell = -1, .children = -1
	};

	process_lift_limits();
	channel_open(&agent.head, STDIN_FILENO, STDOUT_FILENO);
	bool ok = serve(&agent, err);
	channel_close(&agent.head);
	fd_close(&agent.stamp);
	fd_close(&agent.bell);
	fd_close(&agent.children);
	arena_free(&agent.scratch);
	return ok;
}
