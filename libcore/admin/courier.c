#include "libcore/admin/courier.h"

#include "libcore/base/clock.h"
#include "libcore/base/file.h"
#include "libcore/base/peer.h"
#include "libcore/base/process.h"
#include "libcore/base/product.h"
#include "libcore/base/text.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define ENROL_PATIENCE_MS (180 * SECOND_MS)
#define SUDO_REFUSED "sudo did not let you in"

/* The first line of its input is the password, if any, which thus shows in no command line. */
static const char enrol_script[] =
	"q=$0; [ -x \"$q\" ] || q=$(command -v qadm) || "
	"{ echo 'tickq is not installed there; install it first' >&2; exit 1; }; "
	"IFS= read -r p; "
	"[ \"$(id -u)\" = 0 ] && exec \"$q\" node enrol; "
	"sudo -n -k true 2>/dev/null && exec sudo -n \"$q\" node enrol; "
	"[ -n \"$p\" ] && printf '%s\\n' \"$p\" | sudo -S -k -p '' true 2>/dev/null || "
	"{ echo '" SUDO_REFUSED
	"; log in as root@HOST, or as one who may use sudo' >&2; exit 1; }; "
	"{ printf '%s\\n' \"$p\"; cat; } | sudo -S -k -p '' \"$q\" node enrol";

bool courier_open(struct courier *courier, const struct admin *admin, struct error *err)
{
	struct account *traveller = arena_alloc(admin->arena, 1, sizeof *traveller);
	const char *name = text_or(getenv("SUDO_USER"), "root");
	char folder[] = "/tmp/tickq-XXXXXX";

	*courier = (struct courier){ .admin = admin, .password = "" };
	if (!traveller)
		return out_of_memory(err);
	if (!account_by_name(admin->arena, name, traveller, err) ||
	    !account_load_groups(admin->arena, traveller, err))
		return false;
	if (signal(SIGPIPE, SIG_IGN) == SIG_ERR || !mkdtemp(folder))
		return fail_errno(err, "cannot make a folder in /tmp");
	courier->traveller = traveller;
	courier->folder = arena_printf(admin->arena, "%s", folder);
	return chown(folder, traveller->uid, traveller->gid) == 0 ||
	       fail_errno(err, "cannot give %s to %s", folder, name);
}

static const char *socket_of(const struct courier *courier, size_t place)
{
	return arena_printf(courier->admin->arena, "%s/%zu", courier->folder, place);
}

/* In the foreground, unlike any other child of ours. Does next to nothing if the login is still
 * open. */
static bool log_in(const struct courier *courier, const char *socket, const char *login,
		   struct error *err)
{
	struct arena *arena = courier->admin->arena;
	struct text_list command = { 0 }, environment = process_words(arena, environ);
	int status = 0;

	text_add(arena, &command, "ssh", "-n", "-T", "-S", socket, "-oControlMaster=auto",
		 "-oControlPersist=300", "-oConnectTimeout=10", "-oClearAllForwardings=yes", login,
		 "true", NULL);
	variable_set(arena, &environment, "HOME", courier->traveller->home);
	pid_t ssh = fork();
	if (ssh == 0) {
		if (account_become(courier->traveller, err))
			process_exec(arena, &command, &environment, err);
		_exit(127);
	}
	if (ssh < 0 || waitpid(ssh, &status, 0) < 0)
		return fail_errno(err, "cannot run ssh");
	return !status ||
	       fail(err, ERROR_SYSTEM,
		    "ssh %s failed for %s; make that work, or name another login as USER@HOST",
		    login, courier->traveller->name);
}

/* Root may use anyone's control socket. Should that have gone, no other way is tried. */
static struct text_list shared_login(struct arena *arena, const char *socket)
{
	struct text_list options = { 0 };

	text_add(arena, &options, "-F", "/dev/null", "-S", socket, "-oProxyCommand=false", NULL);
	return options;
}

static bool exchange(const struct courier *courier, const char *socket, const char *password,
		     const struct enrolment *enrolment, struct host_facts *facts, struct error *err)
{
	struct arena *arena = courier->admin->arena;
	struct text_list options = shared_login(arena, socket), remote = { 0 };
	struct peer host;

	text_add(arena, &remote, "sh", "-c", enrol_script,
		 arena_printf(arena, "%s/qadm", product_command_folder), NULL);
	struct text_list command = peer_ssh_command(arena, &options, "host", &remote);
	bool ok = peer_start(&host, &command, err);
	buf_printf(&host.channel.outgoing, "%s\n", password);
	ok = ok && arena_check(arena, err) &&
	     channel_send(&host.channel, &enrolment_schema, enrolment, err) &&
	     peer_await_message(&host, arena, clock_boot_ms() + ENROL_PATIENCE_MS, err) &&
	     channel_take(&host.channel, arena, &host_facts_schema, facts, err);
	peer_end(&host);
	return ok && (!*facts->failure || fail(err, ERROR_SYSTEM, "%s", facts->failure));
}

bool courier_deliver(struct courier *courier, const char *login, const struct enrolment *enrolment,
		     struct host_facts *facts, struct error *err)
{
	struct arena *arena = courier->admin->arena;
	size_t place = 0;

	while (place < courier->logins.n && !text_is(courier->logins.at[place], login))
		place++;
	if (place == courier->logins.n)
		list_add(arena, &courier->logins, login);
	const char *socket = socket_of(courier, place);
	if (!log_in(courier, socket, login, err))
		return false;
	/* A host gets the password only if it asks for one. */
	bool ok = exchange(courier, socket, "", enrolment, facts, err);
	if (!ok && strstr(err->text, SUDO_REFUSED) && *courier->password)
		ok = exchange(courier, socket, courier->password, enrolment, facts, err);
	if (ok || !strstr(err->text, SUDO_REFUSED))
		return ok;
	const char *password = courier->admin->ask_secret(
		arena, arena_printf(arena, "password for sudo on %s: ", login));
	if (!text_given(password))
		return false;
	courier->password = password;
	return exchange(courier, socket, password, enrolment, facts, err);
}

void courier_close(struct courier *courier)
{
	struct arena *arena = courier->admin->arena;
	struct error ignored;

	for (size_t place = 0; place < courier->logins.n; place++)
		BEST_EFFORT(admin_run(arena, &ignored, "ssh", "-F", "/dev/null", "-S",
				      socket_of(courier, place), "-O", "exit", "host", NULL));
	if (courier->folder)
		BEST_EFFORT(tree_remove(courier->folder, &ignored));
}
