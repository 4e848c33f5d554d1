#include "libcore/admin/init.h"

#include "libcore/admin/provision.h"
#include "libcore/base/file.h"
#include "libcore/base/privilege.h"
#include "libcore/base/procfs.h"
#include "libcore/base/product.h"
#include "libcore/base/text.h"
#include "libcore/service/service.h"
#include "spool/site.h"

#include <errno.h>
#include <unistd.h>

static const char starting_config[] =
	"# This site's settings; tickq.conf(5) has them all. An edit takes effect at the next "
	"pass,\n"
	"# and qadm check finds any mistake.\n"
	"\n"
	"# Who may act on any job and on nodes, besides root.\n"
	"# managers = {\"@sudo\"}\n"
	"\n"
	"# Limits for jobs that name none.\n"
	"# default_walltime = \"24:00:00\"\n"
	"# default_memory = \"2gb\"\n"
	"\n"
	"# How long finished jobs are remembered; without this, for ever.\n"
	"# keep_history = \"365d\"\n"
	"\n"
	"# Once there is a queue, jobs can use only those listed. The first is the default.\n"
	"# queue \"workq\" { max_walltime = \"7d\" }\n"
	"# queue \"chem\" { users = {\"@chem\"}  nodes = {\"cn[1-2]\"} }\n"
	"\n"
	"# qadm node add appends nodes here. While there are none, this host runs the jobs.\n";

static bool write_once(const struct admin *admin, const char *path, const char *text,
		       struct error *err)
{
	if (access(path, F_OK) == 0)
		return true;
	admin_say(admin, "writing %s", path);
	return admin_write(admin->arena, path, text, NULL, err);
}

static bool use_timer(const struct admin *admin, struct error *err)
{
	if (!procfs_has_systemd())
		return fail(err, ERROR_SYSTEM,
			    "systemd is not running here; leave out --timer, to use cron");
	admin_say(admin, "enabling " SITE_TIMER);
	/* systemd looks by itself only under /usr and /usr/local, where this does nothing. */
	return admin_run(admin->arena, err, "systemctl", "link",
			 arena_printf(admin->arena, "%s/tickq.service", product_unit_folder),
			 arena_printf(admin->arena, "%s/" SITE_TIMER, product_unit_folder), NULL) &&
	       admin_run(admin->arena, err, "systemctl", "daemon-reload", NULL) &&
	       admin_run(admin->arena, err, "systemctl", "enable", "--now", SITE_TIMER, NULL) &&
	       (unlink(SITE_CRON_FILE) == 0 || errno == ENOENT ||
		fail_errno(err, "cannot remove " SITE_CRON_FILE));
}

/* The test keeps cron quiet once the package has been removed. */
static bool use_cron(const struct admin *admin, struct error *err)
{
	const char *sched = arena_printf(admin->arena, "%s/sched", product_command_folder);
	bool changed = false;

	if (!text_only(sched, LETTERS DIGITS "/._+-"))
		return fail(err, ERROR_SYSTEM,
			    "cron cannot run %s; install tickq under a plainer path", sched);
	if (!is_folder(path_folder(admin->arena, SITE_CRON_FILE)))
		return fail(err, ERROR_SYSTEM,
			    "cron is not installed; install it, or add --timer to use systemd");
	if (!admin_write(admin->arena, SITE_CRON_FILE,
			 arena_printf(admin->arena,
				      "# Written by qadm init. Each minute, starts the scheduler "
				      "or sees that it is well.\n* * * * * " SITE_ACCOUNT
				      " test -x %s && %s --linger 1d\n",
				      sched, sched),
			 &changed, err))
		return false;
	if (changed)
		admin_say(admin, "writing " SITE_CRON_FILE);
	return true;
}

static bool make_spool(struct arena *arena, const struct account *site, struct error *err)
{
	struct service service = { .instance = shared_instance };
	struct config config;
	struct bytes text;
	bool ok = account_become(site, err) && service_open(&service, arena, err) &&
		  instance_read_config(arena, &shared_instance, &text, err) &&
		  instance_parse_config(arena, &shared_instance, text, &config, err) &&
		  spool_write(service.spool, arena, good_config_store, &text, err);

	service_close(&service);
	return ok;
}

bool init_head(const struct admin *admin, bool timer, struct error *err)
{
	struct account site;

	if (!admin_require_root("init", err) || !privilege_distrust_caller(err))
		return false;
	if (access(SITE_HEAD_FILE, F_OK) == 0)
		return fail(err, ERROR_SYSTEM,
			    "this host belongs to the head that " SITE_HEAD_FILE
			    " names; remove that file to make it a head itself");
	if (!provision_host(admin, true, &site, err))
		return false;
	const char *network = network_file_system(SITE_SPOOL);
	if (network)
		return fail(err, ERROR_SYSTEM,
			    SITE_SPOOL
			    " is on %s, where the spool is not safe; mount a local disk there",
			    network);
	timer |= access(SITE_TIMER_LINK, F_OK) == 0;
	return write_once(admin, SITE_CONFIG, starting_config, err) &&
	       write_once(admin, SITE_KNOWN_HOSTS, "", err) &&
	       (timer ? use_timer : use_cron)(admin, err) && make_spool(admin->arena, &site, err);
}
