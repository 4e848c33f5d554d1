#include "libcore/admin/hostbased.h"

#include "libcore/admin/roster.h"
#include "libcore/base/errand.h"
#include "libcore/base/file.h"
#include "libcore/base/procfs.h"
#include "libcore/base/product.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#define SSHD "/usr/sbin/sshd"
#define SERVER_SETTINGS "/etc/ssh/sshd_config.d/tickq.conf"
#define CLIENT_SETTINGS "/etc/ssh/ssh_config.d/tickq.conf"
#define HEADING "# Written by qadm node add --host-based; see tickq-admin(7).\n"

/* The name that a client gives is proven by its host key, so no reverse DNS is needed. */
static const char server_settings[] =
	HEADING "HostbasedAuthentication yes\nHostbasedUsesNameFromPacketOnly yes\n";

bool hostbased_is_on(void)
{
	return access(SERVER_SETTINGS, F_OK) == 0;
}

static bool splice(struct arena *arena, const char *path, const char *block, struct error *err)
{
	struct buf text = { .arena = arena };

	if (!file_read(path, (size_t)(64 * MIB), &text) && errno != ENOENT)
		return fail_errno(err, "cannot read %s", path);
	return admin_write(arena, path, roster_splice(arena, buf_text(&text), block), NULL, err);
}

/* sshd never lets root in this way; nor may it let in the account that can act as everyone. */
static const char *equivalent_hosts(struct arena *arena, const struct text_list *names)
{
	struct buf lines = { .arena = arena };

	list_each (name, names)
		buf_printf(&lines, "%s -" SITE_ACCOUNT "\n%s\n", *name, *name);
	return buf_text(&lines);
}

static bool check_in_force(struct arena *arena, struct error *err)
{
	struct buf settings = { .arena = arena };
	struct text_list command = { 0 };

	text_add(arena, &command, SSHD, "-T", NULL);
	if (!errand_run(arena, &command, &settings, err))
		return false;
	return strstr(buf_text(&settings), "hostbasedauthentication yes") ||
	       fail(err, ERROR_SYSTEM,
		    "sshd does not take up " SERVER_SETTINGS
		    "; begin /etc/ssh/sshd_config with: Include /etc/ssh/sshd_config.d/*.conf");
}

static bool reload_sshd(struct arena *arena, struct error *err)
{
	const char *text = file_peek(arena, "/run/sshd.pid");
	struct process sshd;
	int64_t pid;

	if (procfs_has_systemd())
		return admin_run(arena, err, "systemctl", "try-reload-or-restart", "ssh.service",
				 NULL) ||
		       admin_run(arena, err, "systemctl", "try-reload-or-restart", "sshd.service",
				 NULL);
	return (scan_digits(&text, &pid) && procfs_read((pid_t)pid, &sshd) &&
		text_is(sshd.name, "sshd") && kill(sshd.pid, SIGHUP) == 0) ||
	       fail(err, ERROR_SYSTEM, "cannot find a running sshd to reload; start it");
}

bool hostbased_set_up(struct arena *arena, const char *roster, struct error *err)
{
	struct text_list names = roster_names(arena, roster, true);
	const char *client = arena_printf(
		arena, HEADING "EnableSSHKeysign yes\nHost %s\n    HostbasedAuthentication yes\n",
		text_join(arena, &names, " "));
	bool changed = false;

	if (!splice(arena, "/etc/ssh/ssh_known_hosts", roster, err) ||
	    !splice(arena, "/etc/ssh/shosts.equiv", equivalent_hosts(arena, &names), err) ||
	    !admin_write(arena, CLIENT_SETTINGS, client, NULL, err) ||
	    !admin_write(arena, SERVER_SETTINGS, server_settings, &changed, err))
		return false;
	if (!changed || (check_in_force(arena, err) && reload_sshd(arena, err)))
		return true;
	/* sshd is left as it was, and the next try starts afresh. */
	BEST_EFFORT(unlink(SERVER_SETTINGS));
	return false;
}
