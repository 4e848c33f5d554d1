/*
 * The agent of a shared instance: setuid root, and for the tickq account alone. It has no options.
 */
#include "libcore/base/account.h"
#include "libcore/base/privilege.h"
#include "libcore/base/product.h"
#include "libcore/node/agent.h"

#include <grp.h>
#include <unistd.h>

/*
 * The saved id stays tickq's, so that sched can end an agent that it started. No child inherits it.
 */
static bool become_root(struct arena *arena, struct error *err)
{
	struct account site;

	if (!privilege_check_setuid(SITE_AGENT_PROGRAM, "root", 0, err) ||
	    !account_by_name(arena, SITE_ACCOUNT, &site, err))
		return false;
	if (getuid() && getuid() != site.uid)
		return fail(err, ERROR_DENIED, "only the " SITE_ACCOUNT " account may run this");
	if (setgroups(0, NULL) != 0 || setresgid(0, 0, 0) != 0 || setresuid(0, 0, site.uid) != 0)
		return fail_errno(err, "cannot become root");
	privilege_reset_limits();
	return true;
}

int main(void)
{
	struct arena arena = { 0 };
	struct error err;
	bool ok = privilege_distrust_caller(&err) && become_root(&arena, &err) &&
		  agent_run(&arena, true, &err);

	if (!ok)
		BEST_EFFORT(dprintf(STDERR_FILENO, SITE_AGENT_PROGRAM ": %s\n", err.text));
	arena_free(&arena);
	return !ok;
}
