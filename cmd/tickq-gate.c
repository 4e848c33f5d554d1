/*
 * The only way from a user to the spool of a shared instance; setuid tickq. It reads one request,
 * answers it for whoever the kernel says is calling, and exits. It has no options, opens no path
 * that a user names, and starts nothing. The spool is opened after the whole request has come, and
 * closed before the reply is written, so a slow caller holds nothing.
 */
#include "cmd/last_words.h"
#include "libcore/base/peer.h"
#include "libcore/base/privilege.h"
#include "libcore/base/process.h"
#include "libcore/base/product.h"
#include "libcore/model/request.h"
#include "libcore/service/service.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIFETIME_S 900

static bool identify(struct arena *arena, struct account *caller, struct account *site,
		     struct error *err)
{
	return account_by_id(arena, getuid(), caller, err) &&
	       account_by_name(arena, SITE_ACCOUNT, site, err) &&
	       privilege_check_setuid(GATE_PROGRAM, SITE_ACCOUNT, site->uid, err);
}

/*
 * From here on the caller can neither stop nor trace this process, by a signal or by its terminal.
 */
static bool leave_caller(uid_t site, struct error *err)
{
	sigset_t all;

	sigfillset(&all);
	sigdelset(&all, SIGALRM);
	last_words_allow(&all);
	last_words_prepare(NULL);
	umask(027);
	process_lift_limits();
	return (sigprocmask(SIG_BLOCK, &all, NULL) == 0 && setresuid(site, site, site) == 0 &&
		prctl(PR_SET_DUMPABLE, 0L, 0L, 0L, 0L) == 0) ||
	       fail_errno(err, "cannot become " SITE_ACCOUNT);
}

static bool answer(const struct account *caller, struct bytes request, struct buf *reply,
		   struct error *err)
{
	struct service service = { .instance = shared_instance };
	bool ok = service_open(&service, reply->arena, err) &&
		  service_answer(&service, caller, request, reply, err);

	service_close(&service);
	return ok &&
	       (reply->size <= MESSAGE_LIMIT || fail(err, ERROR_SYSTEM,
						     "the answer is over the limit of 128mb; ask "
						     "about some jobs, by their ids or with -u"));
}

static bool serve(struct arena *arena, struct channel *channel, struct error *err)
{
	struct buf reply = { .arena = arena };
	struct account caller, site;
	struct bytes request;

	if (!privilege_distrust_caller(err) || !identify(arena, &caller, &site, err))
		return false;
	alarm(LIFETIME_S);
	if (!peer_greet(err) || !channel_await(channel, REQUEST_LIMIT, err))
		return false;
	if (!channel_has_message(channel))
		return fail(err, ERROR_USAGE,
			    "no request came; this program is run by qsub and its kin");
	return channel_take(channel, arena, NULL, &request, err) && leave_caller(site.uid, err) &&
	       answer(&caller, request, &reply, err) &&
	       channel_send_encoded(channel, buf_bytes(&reply), err);
}

int main(void)
{
	struct arena arena = { 0 };
	struct channel channel;
	struct error err;

	channel_open(&channel, STDIN_FILENO, STDOUT_FILENO);
	bool ok = serve(&arena, &channel, &err);
	if (!ok)
		BEST_EFFORT(dprintf(STDERR_FILENO, "%s\n", err.text));
	channel_close(&channel);
	arena_free(&arena);
	return !ok;
}
