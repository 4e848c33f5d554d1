#include "libcore/admin/probe.h"

#include "libcore/base/account.h"
#include "libcore/base/clock.h"
#include "libcore/base/product.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/cycle/dial.h"
#include "libcore/model/explain.h"

#include <pwd.h>
#include <signal.h>
#include <sys/stat.h>

#define PROBES_AT_ONCE 32
#define RESIDENT_LIMIT 2000
#define SKEW_WARNING_S 5
#define SKEW_PROBLEM_S 60
#define SHORTFALL_PERCENT 5 /* a new kernel or firmware can take this much memory */

struct probe {
	const struct node *node;
	struct link link;
	struct finding_list findings;
};

struct prober {
	struct arena *arena;
	const struct instance *instance;
	const struct config *config;
	struct resident_list residents;
};

static struct resident_list list_residents(struct arena *arena)
{
	struct resident_list residents = { 0 };

	setpwent();
	for (const struct passwd *entry; residents.n < RESIDENT_LIMIT && (entry = getpwent());) {
		struct arena scratch = { 0 };
		struct stat home;

		if (uid_is_ordinary(&scratch, entry->pw_uid) &&
		    !strstr(entry->pw_shell, "nologin") && !strstr(entry->pw_shell, "false"))
			list_add(arena, &residents,
				 (struct resident){
					 arena_printf(arena, "%s", entry->pw_name), entry->pw_uid,
					 stat(entry->pw_dir, &home) == 0 ? (int64_t)home.st_ino :
									   0 });
		arena_free(&scratch);
	}
	endpwent();
	return residents;
}

static void judge_size(struct arena *arena, struct probe *probe)
{
	static const char cure[] =
		"correct its node section, or leave the figure out to have it detected";
	struct amount stated = probe->node->configured, found = probe->link.report.detected;

	if (stated.memory > found.memory)
		finding_add(arena, &probe->findings,
			    stated.memory - found.memory > stated.memory / 100 * SHORTFALL_PERCENT ?
				    FINDING_PROBLEM :
				    FINDING_WARNING,
			    cure, "it has %s of memory, less than the %s configured",
			    format_size(arena, found.memory), format_size(arena, stated.memory));
	if (stated.cores > found.cores)
		finding_add(arena, &probe->findings, FINDING_WARNING, cure,
			    "it has %" PRId64 " cores, fewer than the %" PRId64
			    " configured, so jobs are not pinned",
			    found.cores, stated.cores);
	if (stated.gpus > found.gpus)
		finding_add(arena, &probe->findings, FINDING_WARNING, cure,
			    "it shows %" PRId64 " GPUs, fewer than the %" PRId64 " configured",
			    found.gpus, stated.gpus);
}

static void judge_report(const struct prober *prober, struct probe *probe)
{
	const struct report *report = &probe->link.report;
	const struct inspection *seen = &report->inspection;
	int64_t skew_s = (seen->date_ms - clock_date_ms()) / SECOND_MS;
	struct finding_list *findings = &probe->findings;
	struct arena *arena = prober->arena;

	finding_add(arena, findings, FINDING_OK, "",
		    "it answers, and has %s; limits are enforced by %s",
		    explain_amount(arena, report->detected),
		    seen->has_cgroups && prober->config->cgroups ? "cgroups" :
								   "affinity and polling");
	if (!text_is(seen->version, product_version))
		finding_add(arena, findings, FINDING_PROBLEM, "install the same version on both",
			    "it has version %s of tickq, and the head %s", seen->version,
			    product_version);
	if (imaxabs(skew_s) >= SKEW_WARNING_S)
		finding_add(arena, findings,
			    imaxabs(skew_s) >= SKEW_PROBLEM_S ? FINDING_PROBLEM : FINDING_WARNING,
			    "run chrony or systemd-timesyncd on both",
			    "its clock is %" PRId64 " seconds %s the head's", imaxabs(skew_s),
			    skew_s > 0 ? "ahead of" : "behind");
	if (*report->premises.unfit)
		finding_add(arena, findings, FINDING_PROBLEM,
			    "mend that; it then returns by itself", "it takes no jobs: %s",
			    report->premises.unfit);
	judge_size(arena, probe);
	list_each (finding, &seen->findings)
		finding_add(arena, findings, finding->severity,
			    arena_printf(arena, "%s", finding->cure), "%s", finding->text);
}

static const char *cure_for(const struct prober *prober, const struct probe *probe)
{
	const char *cause = probe->link.failure.text, *name = probe->node->name;

	if (prober->instance->kind == INSTANCE_PERSONAL)
		return arena_printf(prober->arena,
				    "make ssh %s work with no prompt, and install tickq there",
				    name);
	if (strstr(cause, "nosuid") || strstr(cause, "NoNewPrivs") || strstr(cause, "protocol"))
		return "";
	if (peer_was_refused(&probe->link.failure) || strstr(cause, "setuid") ||
	    strstr(cause, "not found"))
		return arena_printf(prober->arena,
				    "run qadm node add %s, and see that sshd there admits the "
				    "user " SITE_ACCOUNT,
				    name);
	return "see that it is up, that its name resolves, and that sshd runs there";
}

static void start(const struct prober *prober, struct probe *probe)
{
	/* An inspection names no spool, and so works when that is damaged. */
	struct hello hello = dial_hello(prober->instance, prober->config, "", probe->node);

	hello.inspection =
		(struct inspection){ true, prober->residents, probe->node->scratch_folder };
	link_dial(&probe->link, probe->node, &hello, prober->instance->kind == INSTANCE_SHARED);
}

static void probe_together(const struct prober *prober, struct probe *probes, size_t count)
{
	for (size_t i = 0; i < count; i++)
		start(prober, &probes[i]);
	for (;;) {
		struct pollfd fds[PROBES_AT_ONCE][LINK_POLL_FDS];
		int64_t deadline = NEVER;

		memset(fds, 0xff, sizeof fds); /* poll skips a negative descriptor */
		for (size_t i = 0; i < count; i++) {
			if (probes[i].link.state == LINK_CLOSED)
				continue;
			link_watch(&probes[i].link, fds[i]);
			deadline = MIN(deadline, link_deadline(&probes[i].link));
		}
		if (deadline == NEVER)
			return;
		BEST_EFFORT(poll(fds[0], count * LINK_POLL_FDS, clock_timeout(deadline)));
		for (size_t i = 0; i < count; i++) {
			struct link *link = &probes[i].link;

			if (link->state != LINK_CLOSED)
				link_serve(link, fds[i]);
			if (!link->has_report)
				continue;
			judge_report(prober, &probes[i]);
			link_cut(link);
		}
	}
}

void probe_nodes(struct arena *arena, const struct instance *instance, const struct config *config,
		 const struct node_list *nodes, struct finding_list *findings)
{
	struct probe *probes = arena_alloc(arena, nodes->n + 1, sizeof *probes);
	struct prober prober = { arena, instance, config };

	if (!probes)
		return;
	BEST_EFFORT(signal(SIGPIPE, SIG_IGN));
	if (instance->kind == INSTANCE_SHARED)
		prober.residents = list_residents(arena);
	for (size_t i = 0; i < nodes->n; i++)
		probes[i].node = &nodes->at[i];
	for (size_t done = 0; done < nodes->n; done += PROBES_AT_ONCE)
		probe_together(&prober, probes + done, MIN(nodes->n - done, PROBES_AT_ONCE));
	for (struct probe *probe = probes; probe->node; probe++) {
		if (probe->link.has_failure)
			finding_add(arena, &probe->findings, FINDING_PROBLEM,
				    cure_for(&prober, probe), "it is unreachable: %s",
				    probe->link.failure.text);
		list_each (finding, &probe->findings)
			finding_add(arena, findings, finding->severity, finding->cure,
				    "node %s: %s", probe->node->name, finding->text);
	}
}
