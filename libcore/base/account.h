/*
 * Accounts and groups, and acting as one. Whatever changes identity takes NULL to mean "stay as
 * you are", so that the same code serves a personal instance, where there is only one user.
 */
#ifndef TICKQ_BASE_ACCOUNT_H
#define TICKQ_BASE_ACCOUNT_H

#include "libcore/base/arena.h"

#include <sys/types.h>

struct account {
	const char *name, *home, *shell;
	uid_t uid;
	gid_t gid;
	struct LIST_OF(gid_t) groups; /* empty until account_load_groups */
};

MUST_CHECK bool account_by_name(struct arena *arena, const char *name, struct account *account,
				struct error *err);
MUST_CHECK bool account_by_id(struct arena *arena, uid_t uid, struct account *account,
			      struct error *err);
MUST_CHECK bool account_load_groups(struct arena *arena, struct account *account,
				    struct error *err);

/* Its name, and @GROUP for each of the groups that are loaded. */
struct text_list account_identities(struct arena *arena, const struct account *account);

/* Whether it has that group, by name; if so, `gid` is set. */
bool account_has_group(const struct account *account, const char *group, gid_t *gid);

/* Appends those whom the group lists, which may leave out one whose usual group it is. */
void group_add_members(struct arena *arena, const char *group, struct text_list *users);

/* The group's name, or its id in digits. */
const char *group_name(struct arena *arena, gid_t gid);

/* A person's: not root, nobody, or one below UID_MIN of login.defs(5). */
bool uid_is_ordinary(struct arena *arena, uid_t uid);

/* For root: takes the account's ids and groups for good. */
MUST_CHECK bool account_become(const struct account *account, struct error *err);

/*
 * For root: has only the account's rights until account_return. Meanwhile the account's own
 * processes can neither signal nor trace this one.
 */
MUST_CHECK bool account_visit(const struct account *account, struct error *err);
MUST_CHECK bool account_return(const struct account *account, struct error *err);

#endif
