#include "libcore/admin/provision.h"

#include "libcore/base/file.h"
#include "libcore/base/privilege.h"
#include "libcore/base/product.h"
#include "libcore/base/text.h"

#include <errno.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
	FOLDER = 1 << 0,
	PROGRAM = 1 << 1,
	HEAD_ONLY = 1 << 2,
	SITE_USER = 1 << 3,
	SITE_GROUP = 1 << 4,
	SITES = SITE_USER | SITE_GROUP
};

/* The account's home is root's, so that the account cannot give itself another key. */
static const struct item {
	const char *name;
	mode_t mode;
	unsigned traits;
} items[] = {
	{ SITE_SETTINGS, 0755, FOLDER },
	{ SITE_HOME, 0755, FOLDER },
	{ SITE_HOME "/.ssh", 0755, FOLDER },
	{ SITE_NODE_STATE, 0711, FOLDER },
	{ SITE_SPOOL, 0700, FOLDER | HEAD_ONLY | SITES },
	{ SITE_LOGS, 02750, FOLDER | HEAD_ONLY | SITES },
	{ SITE_KEY, 0600, HEAD_ONLY | SITES },
	{ GATE_PROGRAM, 04755, PROGRAM | HEAD_ONLY | SITES },
	{ SITE_AGENT_PROGRAM, 04750, PROGRAM | SITE_GROUP },
};

static const char *path_of(struct arena *arena, const struct item *item)
{
	return item->traits & PROGRAM ?
		       arena_printf(arena, "%s/%s", product_helper_folder, item->name) :
		       item->name;
}

static uid_t user_of(const struct item *item, const struct account *site)
{
	return item->traits & SITE_USER ? site->uid : 0;
}

static gid_t group_of(const struct item *item, const struct account *site)
{
	return item->traits & SITE_GROUP ? site->gid : 0;
}

static bool is_as_wanted(const struct item *item, const struct account *site,
			 const struct stat *status)
{
	return (status->st_mode & 07777) == item->mode && status->st_uid == user_of(item, site) &&
	       status->st_gid == group_of(item, site);
}

/* Root runs what is there, so nobody else may be able to replace it. */
static bool check_installation(struct arena *arena, struct error *err)
{
	const char *programs[] = { arena_printf(arena, "%s/tickq-shepherd", product_helper_folder),
				   arena_printf(arena, "%s/sched", product_command_folder) };

	for (size_t i = 0; i < COUNT_OF(programs); i++) {
		if (access(programs[i], X_OK) != 0)
			return fail(err, ERROR_SYSTEM,
				    "%s is missing; install the package, or run sudo make install",
				    programs[i]);
		if (!privilege_check_roots(arena, programs[i], err))
			return fail(err, ERROR_SYSTEM, "%s, or install tickq under another prefix",
				    err->text);
	}
	return true;
}

/* sshd needs a real shell for a forced command, and takes "!" for a locked account. */
static bool make_account(const struct admin *admin, struct account *site, struct error *err)
{
	struct arena *arena = admin->arena;

	if (!account_by_name(arena, SITE_ACCOUNT, site, err)) {
		if (!admin_run(arena, err, "useradd", "--system", "--user-group",
			       "--no-create-home", "--home-dir", SITE_HOME, "--shell", "/bin/sh",
			       "--password", "*", SITE_ACCOUNT, NULL))
			return false;
		admin_say(admin, "made the account " SITE_ACCOUNT);
	}
	if (!admin_site_account(arena, site, err))
		return false;
	return (text_is(site->home, SITE_HOME) && site->uid &&
		!uid_is_ordinary(arena, site->uid)) ||
	       fail(err, ERROR_SYSTEM,
		    "there is an account " SITE_ACCOUNT
		    ", but it is not a system account with its home in " SITE_HOME
		    "; rename or remove it");
}

static bool make_item(const struct admin *admin, const struct item *item,
		      const struct account *site, struct error *err)
{
	const char *path = path_of(admin->arena, item);
	struct stat status;

	if (item->traits & FOLDER && !folder_make(admin->arena, path, err))
		return false;
	if (text_is(path, SITE_KEY) && access(path, F_OK) != 0) {
		if (!admin_run(admin->arena, err, "ssh-keygen", "-q", "-t", "ed25519", "-N", "",
			       "-C", SITE_ACCOUNT, "-f", path, NULL))
			return false;
		admin_say(admin, "made the key %s", path);
	}
	if (stat(path, &status) != 0)
		return fail_errno(err, "cannot look at %s", path);
	return is_as_wanted(item, site, &status) ||
	       (chown(path, user_of(item, site), group_of(item, site)) == 0 &&
		chmod(path, item->mode) == 0) ||
	       fail_errno(err, "cannot set the owner and the mode of %s", path);
}

bool provision_host(const struct admin *admin, bool head, struct account *site, struct error *err)
{
	if (!check_installation(admin->arena, err) || !make_account(admin, site, err))
		return false;
	for (size_t i = 0; i < COUNT_OF(items); i++)
		if ((head || !(items[i].traits & HEAD_ONLY)) &&
		    !make_item(admin, &items[i], site, err))
			return false;
	return true;
}

void provision_check_head(struct arena *arena, const struct account *site,
			  struct finding_list *findings)
{
	size_t before = findings->n;
	struct statvfs disk;
	struct error err;

	if (!check_installation(arena, &err))
		finding_add(arena, findings, FINDING_PROBLEM, "", "%s", err.text);
	for (size_t i = 0; i < COUNT_OF(items); i++) {
		const struct item *item = &items[i];
		const char *path = path_of(arena, item);
		struct stat status;

		if (stat(path, &status) != 0)
			finding_add(arena, findings, FINDING_PROBLEM, "run qadm init", "%s: %s",
				    path, strerror(errno));
		else if (!is_as_wanted(item, site, &status))
			finding_add(arena, findings, FINDING_PROBLEM, "run qadm init",
				    "%s has the wrong permissions: it must have owner %s, group %s "
				    "and mode %04o",
				    path, user_of(item, site) ? SITE_ACCOUNT : "root",
				    group_of(item, site) ? SITE_ACCOUNT : "root", item->mode);
	}
	if (statvfs(product_helper_folder, &disk) == 0 && disk.f_flag & ST_NOSUID)
		finding_add(arena, findings, FINDING_PROBLEM,
			    "mount it without nosuid, or install tickq on another file system",
			    "%s is mounted nosuid, so no user's command can work",
			    product_helper_folder);
	if (findings->n == before)
		finding_add(arena, findings, FINDING_OK, "",
			    "the account, the folders and the setuid programs are in order");
}
