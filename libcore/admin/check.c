#include "libcore/admin/check.h"

#include "libcore/admin/audit.h"
#include "libcore/admin/probe.h"
#include "libcore/admin/provision.h"
#include "libcore/base/clock.h"
#include "libcore/base/file.h"
#include "libcore/base/privilege.h"
#include "libcore/base/procfs.h"
#include "libcore/base/product.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/model/explain.h"
#include "spool/catalog.h"
#include "spool/favours.h"
#include "spool/jobs.h"
#include "spool/seat.h"
#include "spool/site.h"
#include "spool/verify.h"

#include <dirent.h>
#include <errno.h>
#include <grp.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define ROOM_WANTED (100 * MIB)

struct checker {
	struct arena *arena;
	const struct instance *instance;
	struct finding_list *findings;
	struct bytes good_config;
	size_t live_jobs;
	struct ledger_audit ledger;
	struct reservation_list reservations;
};

#define NOTE(checker, severity, cure, ...) \
	finding_add((checker)->arena, (checker)->findings, severity, cure, __VA_ARGS__)

static void check_people(struct checker *checker, const struct text_list *people, const char *where)
{
	struct account account;
	struct error ignored;

	list_each (entry, people)
		if (**entry == '@' ? !getgrnam(*entry + 1) :
				     !account_by_name(checker->arena, *entry, &account, &ignored))
			NOTE(checker, FINDING_WARNING,
			     "correct the name; a group is written with @",
			     "%s names %s, and there is no such %s", where, *entry,
			     **entry == '@' ? "group" : "user");
}

static bool cuts_into(const struct maintenance *maintenance, const struct reservation *reservation)
{
	int64_t from = MAX(reservation->start, clock_date()),
		start = maintenance_next(maintenance, from);

	if (start && MAX(start, from) < reservation->end)
		list_each (lodging, &reservation->lodgings)
			if (!maintenance->nodes.n ||
			    text_listed(&maintenance->nodes, lodging->node))
				return true;
	return false;
}

static void check_maintenance(struct checker *checker, const struct maintenance *maintenance)
{
	list_each (reservation, &checker->reservations)
		if (cuts_into(maintenance, reservation))
			NOTE(checker, FINDING_WARNING, "move one of them, or tell its owner",
			     "maintenance %s falls in reservation R%" PRId64
			     " of %s, whose jobs will not run then",
			     maintenance->name, reservation->number, reservation->owner);
}

/* False if there is none to go on with. */
static bool check_config(struct checker *checker, struct config *config)
{
	const struct instance *instance = checker->instance;
	struct arena *arena = checker->arena;
	struct bytes text;
	struct error err;

	if (!instance_read_config(arena, instance, &text, &err) ||
	    !instance_parse_config(arena, instance, text, config, &err)) {
		NOTE(checker, FINDING_PROBLEM, strchr(err.text, ';') ? "" : "correct it", "%s",
		     error_line(arena, &err));
		NOTE(checker, FINDING_OK, "", "meanwhile the last good configuration is in force");
		return checker->good_config.data &&
		       instance_parse_config(arena, instance, checker->good_config, config, &err);
	}
	NOTE(checker, FINDING_OK, "", "the configuration is valid, with %zu node%s",
	     config->nodes.n, plural((int64_t)config->nodes.n));
	check_people(checker, &config->managers, "managers");
	list_each (queue, &config->queues)
		check_people(checker, &queue->users, arena_printf(arena, "queue %s", queue->name));
	list_each (project, &config->policy.projects)
		check_people(checker, &project->members,
			     arena_printf(arena, "project %s", project->name));
	list_each (maintenance, &config->maintenance)
		check_maintenance(checker, maintenance);
	list_each (node, &config->nodes)
		if (instance->kind == INSTANCE_SHARED && (*node->agent || *node->state_folder))
			NOTE(checker, FINDING_WARNING, "remove them",
			     "node %s sets agent or state_dir, which only a personal instance "
			     "heeds",
			     node->name);
	if (instance->kind == INSTANCE_SHARED && access(config->sendmail, X_OK) != 0)
		NOTE(checker, FINDING_WARNING,
		     "install a mail server, such as exim4 or nullmailer, or set sendmail",
		     "there is no %s, so jobs send no mail", config->sendmail);
	return true;
}

static bool read_spool(struct txn *txn, void *context, struct error *err)
{
	struct checker *checker = context;
	struct job_list live = { 0 };

	if (!jobs_live(txn, EVERY_JOB, &live, err))
		return false;
	checker->live_jobs = live.n;
	return catalog_audit(txn, &live, err) &&
	       reservations_load(txn, &checker->reservations, err) &&
	       good_config_load(txn, &checker->good_config, err) &&
	       ledger_audit(txn, &checker->ledger, err);
}

static bool check_rights_of(struct checker *checker, const char *path)
{
	struct stat status;

	if (stat(path, &status) != 0 ||
	    eaccess(path, S_ISDIR(status.st_mode) ? R_OK | W_OK | X_OK : R_OK | W_OK) == 0)
		return true;
	const char *cause = strerror(errno),
		   *cure = errno == EROFS ?
				   "mount its disk for writing" :
			   status.st_uid == geteuid() ?
				   "run chmod -R u+rwX on the spool's folder" :
				   "give the spool's files back to their owner with chown -R";
	NOTE(checker, FINDING_PROBLEM, cure, "the spool's owner cannot write %s: %s", path, cause);
	return false;
}

/* One finding is enough, as its cure is for the whole folder. */
static void check_rights(struct checker *checker, const char *folder)
{
	DIR *listing = check_rights_of(checker, folder) ? opendir(folder) : NULL;

	if (!listing)
		return;
	for (const struct dirent *entry; (entry = readdir(listing));)
		if (*entry->d_name != '.' &&
		    !check_rights_of(checker, path_within(checker->arena, folder, entry->d_name)))
			break;
	BEST_EFFORT(closedir(listing));
}

static void check_spool(struct checker *checker)
{
	const char *folder = checker->instance->spool_folder,
		   *network = network_file_system(folder);
	struct spool *spool = NULL;
	struct statvfs disk;
	struct error err;

	if (network)
		NOTE(checker, FINDING_PROBLEM,
		     "make a backup, mount a local disk there, run qadm init, and restore",
		     "the spool %s is on %s, where its locks are not safe", folder, network);
	if (statvfs(folder, &disk) == 0 && disk.f_bavail * disk.f_frsize < ROOM_WANTED)
		NOTE(checker,
		     disk.f_bavail * disk.f_frsize < MIB ? FINDING_PROBLEM : FINDING_WARNING,
		     "free some; once it is full, no job can be submitted, started or recorded",
		     "the spool's disk has %s of room left",
		     format_size_roughly(checker->arena, (int64_t)(disk.f_bavail * disk.f_frsize)));
	check_rights(checker, folder);
	if (spool_open(checker->arena, &(struct spool_options){ folder }, &spool, &err) &&
	    spool_read(spool, checker->arena, spool_verify, NULL, &err) &&
	    spool_read(spool, checker->arena, read_spool, checker, &err))
		NOTE(checker, FINDING_OK, "", "the spool opens, with %zu unfinished job%s",
		     checker->live_jobs, plural((int64_t)checker->live_jobs));
	else
		NOTE(checker, FINDING_PROBLEM, "", "%s", err.text);
	spool_close(spool);
}

static void check_ledger(struct checker *checker)
{
	list_each (fault, &checker->ledger.faults)
		NOTE(checker, FINDING_PROBLEM, "the spool is damaged; restore a backup", "%s",
		     *fault);
	if (checker->ledger.entries && !checker->ledger.faults.n)
		NOTE(checker, FINDING_OK, "",
		     "the balances of points equal the ledger, which has %" PRId64 " entr%s",
		     checker->ledger.entries, checker->ledger.entries == 1 ? "y" : "ies");
}

static bool cron_is_running(struct arena *arena)
{
	struct process_list all = procfs_all(arena);

	list_each (process, &all)
		if ((text_is(process->name, "cron") || text_is(process->name, "crond")) &&
		    process->state != 'Z')
			return true;
	return false;
}

static bool has_entry(struct arena *arena)
{
	struct text_list lines = text_split(arena, file_peek(arena, SITE_CRON_FILE), '\n');

	list_each (line, &lines)
		if ((*line)[strspn(*line, BLANKS)] != '#' && strstr(*line, "sched"))
			return true;
	return false;
}

/* The date on which whatever starts sched was set up; 0 if nothing does. */
static int64_t check_starter(struct checker *checker)
{
	struct stat entry;
	struct error err;

	if (lstat(SITE_TIMER_LINK, &entry) == 0 && procfs_has_systemd()) {
		if (admin_run(checker->arena, &err, "systemctl", "--quiet", "is-active", SITE_TIMER,
			      NULL)) {
			NOTE(checker, FINDING_OK, "", SITE_TIMER " is active");
			return entry.st_mtime;
		}
		NOTE(checker, FINDING_PROBLEM, "run systemctl start " SITE_TIMER,
		     SITE_TIMER " is enabled, but not active");
	} else if (stat(SITE_CRON_FILE, &entry) != 0 || !has_entry(checker->arena)) {
		NOTE(checker, FINDING_PROBLEM, "run qadm init",
		     "nothing starts the scheduler: there is no cron entry in " SITE_CRON_FILE);
	} else if (!privilege_check_roots(checker->arena, SITE_CRON_FILE, &err)) {
		NOTE(checker, FINDING_PROBLEM, "", "cron ignores its entry: %s", err.text);
	} else if (!cron_is_running(checker->arena)) {
		NOTE(checker, FINDING_PROBLEM,
		     "run systemctl enable --now cron, or use systemd with qadm init --timer",
		     "cron is not running");
	} else {
		NOTE(checker, FINDING_OK, "", "cron is running, and has its entry");
		return entry.st_mtime;
	}
	return 0;
}

static void check_passes(struct checker *checker, int64_t started_since)
{
	struct arena *arena = checker->arena;
	struct error ignored;
	int seat;

	if (!seat_open(arena, checker->instance->spool_folder, &seat, &ignored))
		return;
	struct seat_note note = seat_read(arena, seat);
	fd_close(&seat);
	const char *last = note.last_pass ?
				   arena_printf(arena, "the last scheduling pass was at %s",
						format_time(arena, DATE_LAYOUT, note.last_pass)) :
				   "no scheduling pass has run yet";
	if (seat_age(arena, &note, note.pass_began_ns) < PASS_OVERDUE_S)
		NOTE(checker, FINDING_OK, "", "%s, and took %.1f ms", last,
		     (double)note.pass_took_ns / 1e6);
	else if (started_since && clock_date() - started_since > PASS_OVERDUE_S)
		NOTE(checker, FINDING_PROBLEM,
		     "run sched as root to see why, and look in " SITE_LOGS
		     " and in the system's log",
		     "%s", last);
	else if (started_since)
		NOTE(checker, FINDING_OK, "", "the scheduler is due to start within a minute");
}

bool check_instance(struct arena *arena, const struct instance *instance,
		    struct finding_list *findings, struct error *err)
{
	struct checker checker = { arena, instance, findings };
	bool shared = instance->kind == INSTANCE_SHARED;
	int64_t started_since = 0;
	struct account site;
	struct config config;

	if (shared) {
		if (!admin_require_root("check", err) || !privilege_distrust_caller(err) ||
		    !admin_site_account(arena, &site, err))
			return false;
		provision_check_head(arena, &site, findings);
		started_since = check_starter(&checker);
		if (!account_become(&site, err))
			return false;
	}
	check_spool(&checker);
	check_ledger(&checker);
	check_passes(&checker, started_since);
	if (check_config(&checker, &config))
		probe_nodes(arena, instance, &config, &config.nodes, findings);
	return arena_check(arena, err);
}
