#include "libcore/node/health.h"

#include "libcore/base/clock.h"
#include "libcore/base/product.h"
#include "libcore/base/text.h"
#include "libcore/node/claim.h"

#include <glob.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define CHECK_PATIENCE_S 15 /* less than the head waits for a first report */
#define RECHECK_S 30
#define ROOM_NEEDED MIB
#define OLD_SISTERS_KEPT_MS (SECOND_MS * 30 * 24 * 3600)
#define OLD_RESULTS_KEPT_MS (SECOND_MS * 7 * 24 * 3600) /* in case that spool is put back */

int64_t health_deadline(const struct health *health)
{
	if (health->check.pid)
		return health->check.deadline;
	if (!health->is_known)
		return 0;
	return health->checked_at +
	       SECOND_MS *
		       (*health->failure ? MIN(health->interval_s, RECHECK_S) : health->interval_s);
}

static bool conclude(struct health *health, const char *prefix, const char *failure)
{
	bool news = !health->is_known || *health->failure || *failure;

	BEST_EFFORT(snprintf(health->failure, sizeof health->failure, "%s%.500s",
			     *failure ? prefix : "", failure));
	health->is_known = true;
	health->checked_at = clock_boot_ms();
	return news;
}

bool health_advance(struct arena *arena, struct health *health)
{
	struct error err;

	if (health->check.pid)
		return errand_is_over(&health->check) &&
		       conclude(health, "its health check ",
				health->check.status ? health->check.summary : "");
	if (clock_boot_ms() < health_deadline(health))
		return false;
	struct hook_call call =
		hook_find(arena, health->shared, health->hook_folder, HOOK_HEALTH_CHECK);
	call.patience_s = CHECK_PATIENCE_S;
	if (!*call.path)
		return conclude(health, "", "");
	return !hook_start(arena, &call, &health->check, &err) && conclude(health, "", err.text);
}

static bool lacks_room(const char *folder)
{
	struct statvfs disk;

	if (statvfs(folder, &disk) != 0)
		return false;
	return (disk.f_blocks &&
		(geteuid() ? disk.f_bavail : disk.f_bfree) * disk.f_frsize < ROOM_NEEDED) ||
	       (disk.f_files && !disk.f_ffree);
}

/* State folders are named NODE-SPOOL, and a restore gives the spool a new id. */
static struct text_list jobs_of_other_spools(struct arena *arena, const char *own)
{
	const char *pattern =
		arena_printf(arena, "%.*s*/[0-9]*", (int)(strlen(own) - SPOOL_ID_DIGITS), own);
	struct text_list numbers = { 0 };
	struct error ignored;
	glob_t claims;

	if (glob(pattern, 0, NULL, &claims) != 0)
		return numbers;
	for (size_t i = 0; i < claims.gl_pathc; i++) {
		const char *claim = claims.gl_pathv[i], *name = path_base(claim);
		struct run_status run = { 0 };

		if (text_after(claim, own) || strlen(path_folder(arena, claim)) != strlen(own) ||
		    !claim_inspect(arena, claim, &run, &ignored))
			continue;
		/* No head will stop an idle sister now, and its script may yet want it. */
		if (run.progress == PROGRESS_RUNNING && run.is_idle &&
		    run.used.wall_ms > OLD_SISTERS_KEPT_MS)
			BEST_EFFORT(claim_control(arena, claim, &(struct control){ .stop = true },
						  &ignored));
		else if (run.progress == PROGRESS_RUNNING && !run.is_idle)
			list_add(arena, &numbers, arena_text(arena, name, strspn(name, DIGITS)));
		else if (run.ended_ms_ago > OLD_RESULTS_KEPT_MS)
			BEST_EFFORT(claim_forget(arena, claim, &ignored));
	}
	globfree(&claims);
	return numbers;
}

const char *health_verdict(struct arena *arena, const struct health *health)
{
	const char *own = health->state_folder,
		   *base = own ? path_folder(arena, own) : SITE_NODE_STATE;
	struct text_list old =
		health->shared && own ? jobs_of_other_spools(arena, own) : (struct text_list){ 0 };

	if (old.n)
		return arena_printf(arena,
				    "it still runs job%s %.200s from before the spool was "
				    "restored; wait, or end the " SHEPHERD_PROGRAM
				    " processes there with SIGTERM",
				    plural((int64_t)old.n), text_join(arena, &old, ", "));
	if ((own || health->shared) && lacks_room(base))
		return arena_printf(arena, "the disk of %s is full", base);
	return arena_printf(arena, "%s", health->failure);
}
