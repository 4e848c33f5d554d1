/*
 * What the parts of qadm share. Each of its actions can be repeated, and then changes only what is
 * not as it should be.
 */
#ifndef TICKQ_ADMIN_ADMIN_H
#define TICKQ_ADMIN_ADMIN_H

#include "libcore/base/account.h"
#include "libcore/config/instance.h"

#define SITE_CRON_FILE "/etc/cron.d/tickq"
#define SITE_TIMER "tickq.timer"
#define SITE_TIMER_LINK \
	"/etc/systemd/system/timers.target.wants/" SITE_TIMER /* while it is enabled */

struct admin {
	struct arena *arena;
	void (*say)(const char *line); /* progress */
	const char *(*ask_secret)(struct arena *arena,
				  const char *prompt); /* gives NULL if nobody is there */
};

void admin_say(const struct admin *admin, const char *format, ...) PRINTF_LIKE(2, 3);
MUST_CHECK bool admin_require_root(const char *action, struct error *err);

/* Runs a tool, given as words up to a NULL. */
MUST_CHECK bool admin_run(struct arena *arena, struct error *err, ...) __attribute__((sentinel));

/* Writes a file that all can read, unless it has that text already. `changed` may be NULL. */
MUST_CHECK bool admin_write(struct arena *arena, const char *path, const char *text, bool *changed,
			    struct error *err);

/* With its groups. */
MUST_CHECK bool admin_site_account(struct arena *arena, struct account *site, struct error *err);

#endif
