#include "libcore/admin/enrol.h"

#include "libcore/admin/hostbased.h"
#include "libcore/admin/provision.h"
#include "libcore/base/file.h"
#include "libcore/base/peer.h"
#include "libcore/base/privilege.h"
#include "libcore/base/process.h"
#include "libcore/base/product.h"
#include "libcore/base/text.h"
#include "libcore/node/hardware.h"

#include <glob.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>
#include <unistd.h>

SCHEMA(enrolment, VALUE(1, enrolment, head), VALUE(2, enrolment, gate),
       VALUE(3, enrolment, agent_key), RECORDS(4, enrolment, hooks, job_file),
       VALUE(5, enrolment, roster), VALUE(6, enrolment, host_based));

SCHEMA(host_facts, VALUE(1, host_facts, failure), VALUES(2, host_facts, names),
       VALUES(3, host_facts, keys), RECORD(4, host_facts, detected, amount),
       VALUE(5, host_facts, finds_head));

/* A host-based login gives the name of the address that it comes from. */
static void add_interface_names(struct arena *arena, struct text_list *names)
{
	struct ifaddrs *interfaces;
	char name[NI_MAXHOST];

	if (getifaddrs(&interfaces) != 0)
		return;
	for (const struct ifaddrs *each = interfaces; each; each = each->ifa_next) {
		int family = each->ifa_addr && !(each->ifa_flags & IFF_LOOPBACK) ?
				     each->ifa_addr->sa_family :
				     AF_UNSPEC;

		if (family == AF_INET6 &&
		    IN6_IS_ADDR_LINKLOCAL(
			    &((const struct sockaddr_in6 *)(void *)each->ifa_addr)->sin6_addr))
			continue;
		if ((family == AF_INET || family == AF_INET6) &&
		    getnameinfo(each->ifa_addr,
				family == AF_INET ? sizeof(struct sockaddr_in) :
						    sizeof(struct sockaddr_in6),
				name, sizeof name, NULL, 0, NI_NAMEREQD) == 0)
			list_add(arena, names, arena_printf(arena, "%s", name));
	}
	freeifaddrs(interfaces);
}

struct host_facts enrol_own_facts(struct arena *arena)
{
	struct host_facts facts = { .failure = "", .detected = hardware_detect(arena) };
	glob_t files;

	list_add(arena, &facts.names, process_host(arena));
	add_interface_names(arena, &facts.names);
	if (glob("/etc/ssh/ssh_host_*_key.pub", 0, NULL, &files) != 0)
		return facts;
	for (size_t i = 0; i < files.gl_pathc; i++)
		list_add(arena, &facts.keys, file_peek(arena, files.gl_pathv[i]));
	globfree(&files);
	return facts;
}

static bool resolves(const char *host)
{
	struct addrinfo *found;

	if (getaddrinfo(host, NULL, NULL, &found) != 0)
		return false;
	freeaddrinfo(found);
	return true;
}

static void say_nothing(const char *line)
{
	(void)line;
}

static bool join(struct arena *arena, const struct enrolment *enrolment, struct error *err)
{
	const struct admin quiet = { arena, say_nothing };
	struct account site;

	if (!provision_host(&quiet, false, &site, err) ||
	    !admin_write(arena, SITE_HEAD_FILE,
			 arena_printf(arena, "%s\n%s\n", enrolment->head, enrolment->gate), NULL,
			 err))
		return false;
	list_each (hook, &enrolment->hooks)
		if (!file_publish(arena,
				  arena_printf(arena, SITE_SETTINGS "/%s", path_base(hook->name)),
				  hook->contents, 0700, err))
			return false;
	return !*enrolment->agent_key ||
	       admin_write(arena, SITE_HOME "/.ssh/authorized_keys",
			   arena_printf(arena,
					"restrict,command=\"%s/" SITE_AGENT_PROGRAM "\" %s\n",
					product_helper_folder, enrolment->agent_key),
			   NULL, err);
}

static bool apply(struct arena *arena, const struct enrolment *enrolment, struct error *err)
{
	if (access(SITE_CONFIG, F_OK) == 0)
		return fail(err, ERROR_SYSTEM,
			    "it is a head itself; for this head say localhost, and on another "
			    "remove " SITE_CONFIG " and " SITE_CRON_FILE);
	return (!*enrolment->head || join(arena, enrolment, err)) &&
	       admin_write(arena, SITE_KNOWN_HOSTS, enrolment->roster, NULL, err) &&
	       (!enrolment->host_based || hostbased_set_up(arena, enrolment->roster, err));
}

static bool serve(struct arena *arena, struct channel *head, struct error *err)
{
	struct host_facts facts = { 0 };
	struct enrolment enrolment;

	if (!peer_greet(err) || !channel_await(head, MESSAGE_LIMIT, err))
		return false;
	if (!channel_has_message(head))
		return fail(err, ERROR_USAGE,
			    "node enrol is run by qadm node add, and not by hand");
	if (!channel_take(head, arena, &enrolment_schema, &enrolment, err))
		return false;
	/* So that the hardware is seen as the agent will see it. */
	privilege_reset_limits();
	if (!apply(arena, &enrolment, err)) {
		facts.failure = err->text;
	} else if (*enrolment.head) {
		facts = enrol_own_facts(arena);
		facts.finds_head = resolves(enrolment.head);
	}
	return arena_check(arena, err) && channel_send(head, &host_facts_schema, &facts, err);
}

bool enrol_serve(struct arena *arena, struct error *err)
{
	struct channel head;

	channel_open(&head, STDIN_FILENO, STDOUT_FILENO);
	bool ok = admin_require_root("node add", err) && privilege_distrust_caller(err) &&
		  serve(arena, &head, err);
	channel_close(&head);
	return ok;
}
