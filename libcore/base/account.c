#include "libcore/base/account.h"

#include "libcore/base/file.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#define USUAL_UID_MIN 1000
#define NOBODY 65534

static bool take_entry(struct arena *arena, const struct passwd *entry, const char *asked,
		       struct account *account, struct error *err)
{
	if (!entry && errno && errno != ENOENT && errno != ESRCH)
		return fail_errno(err, "cannot look up the account %.80s", asked);
	if (!entry)
		return fail(err, ERROR_SYSTEM, "there is no account %.80s", asked);
	*account = (struct account){ .name = arena_printf(arena, "%s", entry->pw_name),
				     .home = arena_printf(arena, "%s", entry->pw_dir),
				     .shell = arena_printf(arena, "%s", entry->pw_shell),
				     .uid = entry->pw_uid,
				     .gid = entry->pw_gid };
	return arena_check(arena, err);
}

bool account_by_name(struct arena *arena, const char *name, struct account *account,
		     struct error *err)
{
	errno = 0;
	return take_entry(arena, getpwnam(name), name, account, err);
}

bool account_by_id(struct arena *arena, uid_t uid, struct account *account, struct error *err)
{
	const char *asked = arena_printf(arena, "with user id %u", uid);

	errno = 0;
	return take_entry(arena, getpwuid(uid), asked, account, err);
}

bool account_load_groups(struct arena *arena, struct account *account, struct error *err)
{
	int count = 64, room;

	account->groups.n = 0;
	do {
		room = count;
		if (!list_reserve(arena, &account->groups, (size_t)room))
			return out_of_memory(err);
		if (getgrouplist(account->name, account->gid, account->groups.at, &count) >= 0) {
			account->groups.n = (size_t)count;
			return true;
		}
	} while (count > room);
	return fail(err, ERROR_SYSTEM, "cannot look up the groups of %s", account->name);
}

bool account_has_group(const struct account *account, const char *group, gid_t *gid)
{
	const struct group *entry = getgrnam(group);

	list_each (own, &account->groups) {
		if (entry && *own == entry->gr_gid) {
			*gid = *own;
			return true;
		}
	}
	return false;
}

void group_add_members(struct arena *arena, const char *group, struct text_list *users)
{
	const struct group *entry = getgrnam(group);

	for (size_t i = 0; entry && entry->gr_mem[i]; i++)
		list_add(arena, users, arena_printf(arena, "%s", entry->gr_mem[i]));
}

const char *group_name(struct arena *arena, gid_t gid)
{
	errno = 0;
	const struct group *entry = getgrgid(gid);
	arena->exhausted |= !entry && errno == ENOMEM;
	return entry ? arena_printf(arena, "%s", entry->gr_name) : format_integer(arena, gid);
}

struct text_list account_identities(struct arena *arena, const struct account *account)
{
	struct text_list identities = { 0 };

	list_add(arena, &identities, account->name);
	list_each (gid, &account->groups)
		list_add(arena, &identities, arena_printf(arena, "@%s", group_name(arena, *gid)));
	return identities;
}

bool uid_is_ordinary(struct arena *arena, uid_t uid)
{
	const char *at = strstr(file_peek(arena, "/etc/login.defs"), "\nUID_MIN");
	int64_t least;

	if (at) {
		at += strlen("\nUID_MIN");
		at += strspn(at, BLANKS);
	}
	if (!at || !scan_digits(&at, &least))
		least = USUAL_UID_MIN;
	return uid && uid >= least && uid != NOBODY && uid != (uid_t)-1;
}

bool account_become(const struct account *account, struct error *err)
{
	if (!account)
		return true;
	if (setgroups(account->groups.n, account->groups.at) != 0 ||
	    setresgid(account->gid, account->gid, account->gid) != 0 ||
	    setresuid(account->uid, account->uid, account->uid) != 0)
		return fail_errno(err, "cannot become %s", account->name);
	/* With the securebit no_setuid_fixup, which is inherited, root's capabilities remain. */
	return !account->uid || seteuid(0) != 0 ||
	       fail(err, ERROR_SYSTEM,
		    "cannot become %s for good, as root's rights can be regained; start tickq and "
		    "sshd without the securebit no_setuid_fixup",
		    account->name);
}

bool account_visit(const struct account *account, struct error *err)
{
	return !account ||
	       (setgroups(account->groups.n, account->groups.at) == 0 &&
		setegid(account->gid) == 0 && seteuid(account->uid) == 0) ||
	       fail_errno(err, "cannot act as %s", account->name);
}

bool account_return(const struct account *account, struct error *err)
{
	return !account || (seteuid(0) == 0 && setegid(0) == 0 && setgroups(0, NULL) == 0) ||
	       fail_errno(err, "cannot stop acting as %s", account->name);
}
