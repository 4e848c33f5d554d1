#include "tests/fuzz/site.h"

#include "libcore/admin/audit.h"
#include "libcore/base/clock.h"
#include "libcore/base/file.h"
#include "libcore/base/privilege.h"
#include "libcore/cycle/cycle.h"
#include "libcore/dialect/ge/portrait.h"
#include "libcore/dialect/torque/layouts.h"
#include "libcore/model/parts.h"
#include "libcore/service/service.h"
#include "spool/jobs.h"
#include "tests/fuzz/fence.h"
#include "tests/fuzz/fuzz.h"

#include <fcntl.h>
#include <glob.h>
#include <lmdb.h>
#include <sys/mman.h>
#include <unistd.h>

#define SETTINGS \
	"managers = {boss} reservers = {ann} default_queue = work default_project = chem\n" \
	"node \"cn[1-3]\" { cores = 8 memory = 16gb gpus = 2 properties = {fast} }\n" \
	"queue work {} queue short { max_walltime = 1h users = {\"@ann\"} }\n" \
	"resource licence { count = 2 } limit user { running_cores = 20 }\n" \
	"project chem { points = 1000 shares = 2 } project bio { members = {bob} }\n"
#define JOB_TYPES \
	"class all { nodes = {\"cn[1-3]\"} vnode_cores = 4 memory_per_core = 1gb }\n" \
	"jobtype vnode { class = all allocate = vnode points_per_vnode = 3 }\n" \
	"jobtype core { class = all max_cores = 3 max_gpus = 2 points_per_core = 1 }\n"

/* Words for the dictionary, which is made from the strings here: "1 2 3[] 3[1] 3[2-4] 4 5 6 7 R8",
 * "ann bob boss @ann cn1 cn2 work short chem bio licence fast jobtype vnode core". */

struct stored_file {
	const char *path;
	struct buf contents;
};

static struct service service;
static struct cycle cycle;
static struct link links[SITE_NODES];
static int mouths[SITE_NODES]; /* what is written there, a link reads */

WRAP(privilege_check_roots, bool, (struct arena * memory, const char *path, struct error *error))
{
	(void)memory, (void)path, (void)error;
	return true;
}

WRAP(peer_start, bool, (struct peer * peer, const struct text_list *command, struct error *error))
{
	(void)command;
	*peer = (struct peer){ .error_fd = -1 };
	channel_open(&peer->channel, -1, -1);
	return fail(error, ERROR_SYSTEM, "no node is dialled here");
}

WRAP(mdb_env_open, int, (MDB_env * env, const char *path, unsigned flags, mdb_mode_t mode))
{
	return __real_mdb_env_open(env, path, flags | MDB_NOSYNC, mode);
}

static void link_up(size_t node, enum link_state state)
{
	const struct node *settings = &cycle.config.nodes.at[node];
	struct link *link = &links[node];
	int ends[2], orders = memfd_create("orders", 0);

	REQUIRE(orders >= 0 && pipe2(ends, O_NONBLOCK) == 0);
	*link = (struct link){ settings->name,
			       state,
			       { .error_fd = -1 },
			       .heard_at = clock_boot_ms(),
			       .dialled_at = clock_boot_ms() };
	link->settings.arena = link->last_orders.arena = &link->memory;
	codec_encode(&link->settings, &node_schema, settings);
	codec_clear(&report_schema, &link->report);
	channel_open(&link->peer.channel, ends[0], orders);
	mouths[node] = ends[1];
	list_add(arena, &cycle.links, link);
}

static void start(const char *settings)
{
	service.instance = (struct instance){ INSTANCE_SHARED, scratch, "tickq.conf",
					      .spool_folder = "spool" };
	put_file("tickq.conf", text_bytes(settings));
	REQUIRE(service_open(&service, arena, err));
	cycle = (struct cycle){ arena, .instance = &service.instance, .spool = service.spool };
	REQUIRE(instance_parse_config(arena, &service.instance, text_bytes(settings), &cycle.config,
				      err));
	/* The last is yet to be heard from. */
	for (size_t node = 0; node < SITE_NODES; node++)
		link_up(node, node < SITE_NODES - 1 ? LINK_UP : LINK_DIALLING);
}

void site_close(void)
{
	for (size_t node = 0; node < SITE_NODES; node++) {
		link_close(&links[node]);
		fd_close(&mouths[node]);
	}
	arena_free(&cycle.scratch);
	spool_close(service.spool);
}

struct bytes site_answer(uid_t caller, struct bytes request)
{
	struct buf reply = { .arena = arena };
	struct account account;

	REQUIRE(account_by_id(arena, caller, &account, err) &&
		service_answer(&service, &account, request, &reply, err));
	return buf_bytes(&reply);
}

struct reply site_ask(uid_t caller, const struct request *request)
{
	struct buf encoded = { .arena = arena };
	struct reply reply;

	codec_encode(&encoded, &request_schema, request);
	REQUIRE(codec_decode(arena, &reply_schema, site_answer(caller, buf_bytes(&encoded)), &reply,
			     err));
	list_each (failure, &reply.failures)
		error_set(err, failure->kind, "%s", failure->text);
	REQUIRE(!reply.failures.n && reply_unpack(arena, &reply, err));
	return reply;
}

struct submission site_submission(enum dialect dialect)
{
	struct submission submission = {
		.name = "job",
		.wish = { WISH_CHUNKS | WISH_WALLTIME, { .walltime = HOUR_S } },
		.detail = { dialect, .submit_host = "login", .submit_folder = "/home" },
		.script = text_bytes("true\n"),
	};

	list_add(arena, &submission.wish.resources.chunks, (struct chunk){ 1, { 2, GIB } });
	return submission;
}

static bool load_placed(struct txn *txn, void *jobs, struct error *error)
{
	return jobs_placed(txn, jobs, error);
}

struct report site_report(size_t node)
{
	struct report report = { links[node].serial,
				 { 8, 16 * GIB, 2 },
				 "memory",
				 .premises = { links[node].name, "/state", "/attach" } };
	struct job_list placed = { 0 };

	REQUIRE(spool_read(service.spool, arena, load_placed, &placed, err));
	list_each (job, &placed)
		if (part_on(job, links[node].name))
			list_add(arena, &report.runs,
				 (struct run_status){ job->id, job->attempt, .ready = true,
						      .session = 100, .used = { 900, 800, MIB } });
	return report;
}

void site_hear_bytes(size_t node, struct bytes stream)
{
	struct pollfd fds[LINK_POLL_FDS];

	if (links[node].state == LINK_CLOSED || !stream.size)
		return;
	REQUIRE(fd_write_all(mouths[node], stream.data, stream.size));
	link_watch(&links[node], fds);
	REQUIRE(poll(fds, LINK_POLL_FDS, 0) > 0);
	link_serve(&links[node], fds);
	REQUIRE(!links[node].has_failure || *links[node].failure.text);
}

void site_hear(size_t node, const struct report *report)
{
	struct channel agent;

	if (links[node].state == LINK_CLOSED)
		return;
	if (!links[node].peer.greeted)
		site_hear_bytes(node, text_bytes(PEER_GREETING));
	/* With nowhere to write, it keeps what it would send. */
	channel_open(&agent, -1, -1);
	REQUIRE(!channel_send(&agent, &report_schema, report, err));
	site_hear_bytes(node, buf_bytes(&agent.outgoing));
	channel_close(&agent);
}

static void take_turn(void)
{
	struct collected news;
	struct outlook outlook;

	REQUIRE(cycle_collect(&cycle, &news, err));
	REQUIRE(cycle_pass(&cycle, &outlook, err));
	REQUIRE(cycle_dispatch(&cycle, err));
}

static void hear_all(enum progress progress)
{
	for (size_t node = 0; node < SITE_NODES; node++) {
		struct report report = site_report(node);

		list_each (run, &report.runs) {
			run->progress = progress;
			run->ending.cause = END_EXITED;
		}
		site_hear(node, &report);
	}
	take_turn();
}

static void submit(uid_t owner, struct submission submission)
{
	if (owner == UID_ANN)
		list_add(arena, &submission.detail.variables, "TOKEN=" SECRET);
	site_ask(owner, &(struct request){ REQUEST_SUBMIT, submission });
}

static void populate(void)
{
	struct submission wide = site_submission(DIALECT_TORQUE),
			  array = site_submission(DIALECT_GE), held = site_submission(DIALECT_PBS),
			  follower = held;
	struct request booking = { REQUEST_RESERVE, held,
				   .reservation = { .start = FENCE_DATE + DAY_S,
						    .end = FENCE_DATE + 2 * DAY_S } };

	links[0].state = links[1].state = LINK_DIALLING;
	submit(UID_ANN, held);
	hear_all(PROGRESS_RUNNING);
	hear_all(PROGRESS_ENDED);
	*wide.wish.resources.chunks.at = (struct chunk){ 2, { 8, GIB } };
	submit(UID_ANN, wide);
	list_add(arena, &array.tasks, (struct run){ 1, 5, 1 });
	array.task_limit = 1;
	array.given = GIVEN_TASK_LIMIT;
	array.obeys_exit_codes = true;
	submit(UID_ANN, array);
	submit(UID_BOB, held);
	hear_all(PROGRESS_RUNNING);
	held.holds = HOLD_USER;
	held.given = GIVEN_HOLDS;
	submit(UID_ANN, held);
	list_add(arena, &follower.dependencies, (struct wanted_dependency){ AFTER_OK, "2" });
	follower.given = GIVEN_DEPENDENCIES;
	submit(UID_BOB, follower);
	submit(UID_BOB, wide);
	site_ask(UID_ANN, &booking);
	hear_all(PROGRESS_RUNNING);
}

void site_open(bool has_job_types)
{
	static struct arena lasting;
	static struct LIST_OF(struct stored_file) files;

	if (!files.n) {
		glob_t found;

		REQUIRE(folder_make(arena, "spool", err));
		start(SETTINGS);
		populate();
		site_close();
		REQUIRE(glob("spool/*", 0, NULL, &found) == 0);
		for (char **path = found.gl_pathv; *path; path++) {
			struct stored_file file = { arena_printf(&lasting, "%s", *path),
						    { .arena = &lasting } };

			REQUIRE(file_read(*path, 16 * MIB, &file.contents));
			list_add(&lasting, &files, file);
		}
		globfree(&found);
	}
	list_each (file, &files)
		put_file(file->path, buf_bytes(&file->contents));
	fence_date = FENCE_DATE + MINUTE_S;
	start(has_job_types ? SETTINGS JOB_TYPES : SETTINGS);
}

static bool read_commit_number(struct txn *txn, void *number, struct error *error)
{
	(void)error;
	*(int64_t *)number = txn_commit_number(txn);
	return true;
}

int64_t site_commit_number(void)
{
	int64_t number;

	REQUIRE(spool_read(service.spool, arena, read_commit_number, &number, err));
	return number;
}

void require_inert(struct bytes text)
{
	REQUIRE(!memchr(text.data, '\033', text.size));
}

static bool look_over(struct bytes text, struct error *error)
{
	(void)error;
	require_inert(text);
	return true;
}

static bool audit(struct txn *txn, void *result, struct error *error)
{
	return ledger_audit(txn, result, error);
}

void site_require_order(void)
{
	struct sink sink = { { .arena = arena }, look_over };
	const struct pbs_filter all = { .states = "", .name = "", .project = "" };
	const struct pbs_style full = { LAYOUT_FULL };
	struct ledger_audit books = { 0 };

	take_turn();
	REQUIRE(spool_read(service.spool, arena, audit, &books, err) && !books.faults.n);
	struct reply reply = site_ask(
		UID_ANN, &(struct request){ REQUEST_LIST, .history = true, .details = true });
	REQUIRE(reply.jobs.n && pbs_show_jobs(&reply, &all, &full, &sink, err) &&
		torque_show_jobs(&reply, &all, &full, &sink, err) &&
		ge_show_portraits(&reply, false, false, &sink, err) && sink_flush(&sink, err));
}
