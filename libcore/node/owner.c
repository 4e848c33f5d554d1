#include "libcore/node/owner.h"

#include "libcore/base/process.h"
#include "libcore/base/text.h"

static struct account *find_person(struct arena *arena, const char *name, struct error *err)
{
	struct account *account = arena_alloc(arena, 1, sizeof *account);

	if (!account) {
		BEST_EFFORT(out_of_memory(err));
		return NULL;
	}
	if (!account_by_name(arena, name, account, err) ||
	    !account_load_groups(arena, account, err))
		error_set(err, ERROR_SYSTEM, "on %s, %s; an administrator should run qadm check",
			  process_host(arena), err->text);
	else if (!uid_is_ordinary(arena, account->uid))
		error_set(err, ERROR_DENIED,
			  "on %s, %s is root or a system account, and those run no jobs",
			  process_host(arena), name);
	else
		return account;
	return NULL;
}

bool owner_find(struct arena *arena, const struct launch *launch, const struct account **owner,
		struct error *err)
{
	struct account *account = find_person(arena, launch->owner, err);

	if (!account)
		return false;
	/* Root's prologue may well make a path of it. */
	if (!char_in(*launch->label, DIGITS) || !text_only(launch->label, LETTERS DIGITS "[].-_"))
		return fail(err, ERROR_DENIED, "\"%.80s\" is not the id of a job", launch->label);
	if (account->uid != launch->owner_id)
		return fail(err, ERROR_DENIED,
			    "%s has user id %" PRId64
			    " on the head, and %u on %s; an administrator must make them the same",
			    account->name, launch->owner_id, account->uid, process_host(arena));
	if (*launch->group && !account_has_group(account, launch->group, &account->gid))
		return fail(err, ERROR_DENIED,
			    "on %s, %s is not in group %.80s; leave out group_list, or ask an "
			    "administrator",
			    process_host(arena), account->name, launch->group);
	*owner = account;
	return true;
}

bool owner_recall(struct arena *arena, const char *name, const struct account **owner,
		  struct error *err)
{
	*owner = *name ? find_person(arena, name, err) : NULL;
	return *owner || !*name;
}
