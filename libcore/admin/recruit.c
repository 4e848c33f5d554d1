#include "libcore/admin/recruit.h"

#include "libcore/admin/courier.h"
#include "libcore/admin/hostbased.h"
#include "libcore/admin/probe.h"
#include "libcore/admin/roster.h"
#include "libcore/base/file.h"
#include "libcore/base/hostrange.h"
#include "libcore/base/process.h"
#include "libcore/base/product.h"
#include "libcore/base/text.h"
#include "libcore/base/textfile.h"
#include "libcore/base/units.h"
#include "libcore/model/explain.h"
#include "libcore/node/hook.h"
#include "libcore/service/wake.h"

#include <limits.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#define HOOK_LIMIT ((size_t)(16 * MIB))

struct recruiter {
	const struct admin *admin;
	const struct recruitment *wanted;
	struct finding_list *findings;
	struct courier courier;
	struct enrolment enrolment;
	struct host_facts own;
	struct config config;
	struct buf config_text;
	struct text_list logins;	/* one for each host that was named */
	struct text_list nodes, failed; /* those that are now nodes; that could not be set up */
	const char *user;		/* "USER@", as last named, or empty */
};

static bool expand_logins(struct recruiter *recruiter, struct error *err)
{
	struct arena *arena = recruiter->admin->arena;

	list_each (operand, &recruiter->wanted->logins) {
		const char *at = strchr(*operand, '@'), *range = at ? at + 1 : *operand;
		const char *user = arena_text(arena, *operand, (size_t)(range - *operand));
		struct text_list hosts = { 0 };

		if (at && !host_name_is_valid(arena_text(arena, *operand, (size_t)(at - *operand))))
			return fail(err, ERROR_USAGE, "\"%.80s\" is not [USER@]HOST", *operand);
		if (!hostrange_expand(arena, range, &hosts, err))
			return fail(err, ERROR_USAGE, "%s", err->text);
		list_each (host, &hosts)
			list_add(arena, &recruiter->logins,
				 arena_printf(arena, "%s%s", user, *host));
		recruiter->user = user;
	}
	return true;
}

static const char *host_of(const char *login)
{
	const char *at = strchr(login, '@');

	return at ? at + 1 : login;
}

static bool load_hooks(struct arena *arena, struct job_file_list *hooks, struct error *err)
{
	for (enum hook i = 0; i < HOOK_COUNT; i++) {
		struct hook_call hook = hook_find(arena, true, "", i);
		struct buf contents = { .arena = arena };

		if (!*hook.path)
			continue;
		/* On the nodes it will be root's, whatever it is here. */
		if (!hook_check(arena, &hook, err))
			return false;
		if (!file_read(hook.path, HOOK_LIMIT, &contents))
			return fail_errno(err, "cannot read %s", hook.path);
		list_add(arena, hooks,
			 (struct job_file){ .name = hook_names[i],
					    .contents = buf_bytes(&contents) });
	}
	return true;
}

static bool prepare(struct recruiter *recruiter, struct error *err)
{
	struct enrolment *enrolment = &recruiter->enrolment;
	struct arena *arena = recruiter->admin->arena;
	const char *key = file_peek(arena, SITE_KEY ".pub");
	struct bytes text;

	if (!instance_read_config(arena, &shared_instance, &text, err) ||
	    !instance_parse_config(arena, &shared_instance, text, &recruiter->config, err))
		return false;
	buf_puts(&recruiter->config_text, textfile_normalise(arena, text).data);
	recruiter->own = enrol_own_facts(arena);
	enrolment->head = text_or(recruiter->wanted->head, process_host(arena));
	if (!host_name_is_valid(enrolment->head))
		return fail(err, ERROR_USAGE,
			    "\"%.80s\" is not a host's name; give one with --head",
			    enrolment->head);
	list_add(arena, &recruiter->own.names, enrolment->head);
	enrolment->gate = arena_printf(arena, "%s/" GATE_PROGRAM, product_helper_folder);
	enrolment->roster =
		roster_put(arena, file_peek(arena, SITE_KNOWN_HOSTS), process_host(arena),
			   &recruiter->own.names, &recruiter->own.keys);
	if (recruiter->wanted->login_only)
		return true;
	enrolment->agent_key = arena_text(arena, key, strcspn(key, "\n"));
	return (*key || fail(err, ERROR_SYSTEM,
			     "cannot read " SITE_KEY ".pub; make it anew with ssh-keygen -y")) &&
	       load_hooks(arena, &enrolment->hooks, err);
}

static bool is_this_host(const struct recruiter *recruiter, const char *host)
{
	list_each (name, &recruiter->own.names)
		if (strcasecmp(*name, host) == 0)
			return true;
	return text_is(host, LOCAL_NODE);
}

static void add_section(struct recruiter *recruiter, const char *name, struct amount size)
{
	const struct config *config = &recruiter->config;
	struct arena *arena = recruiter->admin->arena;
	struct buf *text = &recruiter->config_text;
	bool known = text_listed(&recruiter->nodes, name) ||
		     (config_node(config, name) && !config->nodes_are_implied);

	admin_say(recruiter->admin, "%s has %s%s", name, explain_amount(arena, size),
		  known ? "; its node section is left as it is" : "");
	list_add(arena, &recruiter->nodes, name);
	if (!known)
		buf_printf(text,
			   "%snode \"%s\" { cores = %" PRId64 "  memory = \"%s\"  gpus = %" PRId64
			   " }\n",
			   text->size && text->data[text->size - 1] != '\n' ? "\n" : "", name,
			   size.cores, format_size(arena, size.memory), size.gpus);
}

static void add_host(struct recruiter *recruiter, const char *login)
{
	struct enrolment *enrolment = &recruiter->enrolment;
	struct arena *arena = recruiter->admin->arena;
	struct host_facts facts = recruiter->own;
	const char *host = host_of(login);
	struct error err;

	if (is_this_host(recruiter, host)) {
		host = LOCAL_NODE;
	} else if (courier_deliver(&recruiter->courier, login, enrolment, &facts, &err)) {
		enrolment->roster =
			roster_put(arena, enrolment->roster, host, &facts.names, &facts.keys);
		if (!facts.finds_head)
			finding_add(arena, recruiter->findings, FINDING_WARNING,
				    "add it to /etc/hosts there, or repeat this with --head NAME",
				    "%s does not know the name %s, so qsub will not work there",
				    host, enrolment->head);
	} else {
		finding_add(arena, recruiter->findings, FINDING_PROBLEM, "", "%s was not added: %s",
			    host, err.text);
		list_add(arena, &recruiter->failed, host);
		return;
	}
	if (recruiter->wanted->login_only)
		admin_say(recruiter->admin, "%s is a login host", host);
	else
		add_section(recruiter, host, facts.detected);
}

static const char *login_for(const struct recruiter *recruiter, const char *host)
{
	list_each (login, &recruiter->logins)
		if (strcasecmp(host_of(*login), host) == 0)
			return *login;
	return arena_printf(recruiter->admin->arena, "%s%s", recruiter->user, host);
}

/* Every host needs every other's key, for jobs that span them. */
static bool spread_roster(struct recruiter *recruiter, struct error *err)
{
	struct arena *arena = recruiter->admin->arena;
	const struct enrolment update = { .roster = recruiter->enrolment.roster,
					  .host_based = recruiter->wanted->host_based ||
							hostbased_is_on() };
	struct text_list hosts = roster_names(arena, update.roster, false);
	struct host_facts facts;
	struct error cause;

	if (!admin_write(arena, SITE_KNOWN_HOSTS, update.roster, NULL, err))
		return false;
	if (hosts.n && !recruiter->own.keys.n)
		finding_add(arena, recruiter->findings, FINDING_WARNING,
			    "install openssh-server here, and repeat this",
			    "the head has no sshd, so qsub will not work on other hosts");
	else if (update.host_based && !hostbased_set_up(arena, update.roster, &cause))
		finding_add(arena, recruiter->findings, FINDING_PROBLEM, "",
			    "host-based ssh is not set up on the head: %s", cause.text);
	list_each (host, &hosts)
		if (!is_this_host(recruiter, *host) && !text_listed(&recruiter->failed, *host) &&
		    !courier_deliver(&recruiter->courier, login_for(recruiter, *host), &update,
				     &facts, &cause))
			finding_add(arena, recruiter->findings, FINDING_PROBLEM,
				    "repeat this when it can be reached; if it is gone for good, "
				    "remove its lines from " SITE_KNOWN_HOSTS,
				    "%s has not learnt the other hosts' keys: %s", *host,
				    cause.text);
	return true;
}

/* Through a link, if it is one, as a site may keep the file elsewhere. */
static bool save_config(struct recruiter *recruiter, struct error *err)
{
	struct arena *arena = recruiter->admin->arena;
	bool head_ran_jobs = recruiter->config.nodes_are_implied;
	char path[PATH_MAX];

	if (!recruiter->nodes.n)
		return true;
	if (!instance_parse_config(arena, &shared_instance, buf_bytes(&recruiter->config_text),
				   &recruiter->config, err))
		return false;
	if (head_ran_jobs && !config_node(&recruiter->config, LOCAL_NODE))
		admin_say(recruiter->admin, "the head itself now runs no jobs; qadm node add "
					    "localhost makes it a node too");
	if (!realpath(SITE_CONFIG, path))
		return fail_errno(err, "cannot find " SITE_CONFIG);
	return admin_write(arena, path, buf_text(&recruiter->config_text), NULL, err);
}

static bool visit_hosts(struct recruiter *recruiter, struct error *err)
{
	bool ok = courier_open(&recruiter->courier, recruiter->admin, err);

	for (size_t i = 0; ok && i < recruiter->logins.n; i++)
		add_host(recruiter, recruiter->logins.at[i]);
	ok = ok && spread_roster(recruiter, err) && save_config(recruiter, err);
	courier_close(&recruiter->courier);
	return ok;
}

bool recruit_hosts(const struct admin *admin, const struct recruitment *wanted,
		   struct finding_list *findings, struct error *err)
{
	struct arena *arena = admin->arena;
	struct recruiter recruiter = { admin, wanted, findings, .config_text.arena = arena };
	struct node_list added = { 0 };
	struct account site;

	if (!admin_require_root("node add", err))
		return false;
	if (access(SITE_KEY, F_OK) != 0)
		return fail(err, ERROR_SYSTEM,
			    "this host is not a head; run this on the head, or qadm init first");
	umask(022);
	if (!admin_site_account(arena, &site, err) || !expand_logins(&recruiter, err) ||
	    !prepare(&recruiter, err) || !visit_hosts(&recruiter, err) ||
	    !account_become(&site, err))
		return false;
	scheduler_ring(arena, &shared_instance, false);
	list_each (node, &recruiter.config.nodes)
		if (text_listed(&recruiter.nodes, node->name))
			list_add(arena, &added, *node);
	probe_nodes(arena, &shared_instance, &recruiter.config, &added, findings);
	return true;
}
