#include "libcore/admin/session.h"

#include "libcore/admin/admin.h"
#include "libcore/base/file.h"
#include "libcore/service/wake.h"
#include "spool/journal.h"

bool session_open(struct session *session, struct arena *arena, const char *action,
		  struct error *err)
{
	const struct instance *instance = session->instance;

	if (instance->kind == INSTANCE_SHARED) {
		if (!admin_require_root(action, err) ||
		    !admin_site_account(arena, &session->site, err))
			return false;
		if (!is_folder(instance->spool_folder))
			return fail(err, ERROR_SYSTEM, "%s is missing; run qadm init first",
				    instance->spool_folder);
		session->keeper = &session->site;
	}
	bool ok = account_visit(session->keeper, err) &&
		  spool_open(arena, &(struct spool_options){ instance->spool_folder },
			     &session->spool, err);
	return account_return(session->keeper, err) && ok;
}

void session_close(struct session *session, struct arena *arena, const char *deed)
{
	struct error ignored;

	spool_close(session->spool);
	if (deed && account_visit(session->keeper, &ignored)) {
		journal_append(session->instance->log_path, deed);
		scheduler_ring(arena, session->instance, false);
	}
	BEST_EFFORT(account_return(session->keeper, &ignored));
}
