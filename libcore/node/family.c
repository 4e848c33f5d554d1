#include "libcore/node/family.h"

#include "libcore/base/clock.h"
#include "libcore/base/product.h"
#include "libcore/base/text.h"
#include "libcore/node/owner.h"

#include <linux/kcmp.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define KILL_ROUNDS 20

struct process_list family_list(struct arena *arena)
{
	struct process_list family = { 0 };

	list_add(arena, &family, (struct process){ .pid = getpid() });
	procfs_add_descendants(arena, &family);
	if (!family.n)
		return family;
	return (struct process_list){ family.at + 1, family.n - 1, family.n - 1 };
}

void family_signal(const struct process_list *family, int signal_number)
{
	list_each (member, family)
		BEST_EFFORT(kill(member->pid, signal_number));
}

int64_t family_cpu_ms(const struct process_list *family)
{
	struct rusage reaped = { 0 };

	BEST_EFFORT(getrusage(RUSAGE_CHILDREN, &reaped));
	int64_t total = (reaped.ru_utime.tv_sec + reaped.ru_stime.tv_sec) * SECOND_MS +
			(reaped.ru_utime.tv_usec + reaped.ru_stime.tv_usec) / 1000;
	list_each (member, family)
		total += member->cpu_ms;
	return total;
}

int64_t family_memory(struct arena *arena, const struct process_list *family, int64_t of_interest)
{
	int64_t rough = 0, exact = 0;

	list_each (member, family)
		rough += member->resident;
	if (rough <= of_interest)
		return rough;
	list_each (member, family) {
		/* Between vfork and exec a child shows its parent's memory as its own. */
		if (!member->resident ||
		    syscall(SYS_kcmp, member->pid, member->parent, KCMP_VM, 0, 0) == 0)
			continue;
		int64_t own = procfs_own_memory(arena, member->pid);
		struct process again;
		if (own >= 0)
			exact += own;
		else if (procfs_read(member->pid, &again))
			exact += again.resident;
	}
	return exact;
}

static bool is_alive(const struct process *process)
{
	return process->state != 'Z' || process->threads > 1;
}

static bool bears_mark(const struct process *process, const struct claim_state *state)
{
	struct arena scratch = { 0 };

	list_each (member, &state->members)
		if (member->pid == process->pid && member->born == process->born)
			return true;
	bool marked =
		state->cookie && procfs_mentions(&scratch, process->pid, "environ", state->cookie);
	arena_free(&scratch);
	return marked;
}

static struct process_list find_strays(struct arena *arena, const struct claim_state *state)
{
	struct process_list all = procfs_all(arena), strays = { 0 };
	bool session_is_ours = false;

	list_each (process, &all) {
		if (process->pid == getpid() || !bears_mark(process, state))
			continue;
		list_add(arena, &strays, *process);
		session_is_ours |= process->session == state->run.session;
	}
	/* The session's number alone proves nothing: it may have been given out again. */
	list_each (process, &all)
		if (session_is_ours && process->session == state->run.session)
			list_add(arena, &strays, *process);
	procfs_add_descendants(arena, &strays);
	return strays;
}

bool family_kill_strays(const struct claim_state *state)
{
	bool clear = !*state->cookie;

	for (int round = 0; round < KILL_ROUNDS && !clear; round++) {
		struct arena scratch = { 0 };
		struct process_list strays = { 0 };
		const struct account *owner;
		struct error ignored;

		/*
		 * With the owner's rights, so that no cookie can lead root to another's processes.
		 */
		if (owner_recall(&scratch, state->owner, &owner, &ignored)) {
			if (account_visit(owner, &ignored))
				strays = find_strays(&scratch, state);
			BEST_EFFORT(account_return(owner, &ignored));
		} else {
			strays = find_strays(&scratch,
					     &(struct claim_state){ .members = state->members });
		}
		clear = !scratch.exhausted;
		list_each (stray, &strays)
			clear &= !is_alive(stray);
		family_signal(&strays, SIGKILL);
		arena_free(&scratch);
		if (!clear)
			clock_nap_us(5000);
	}
	return clear;
}

bool family_includes_us(struct arena *arena, const char *spool_id)
{
	struct process ancestor = { .parent = getppid() };

	while (ancestor.parent > 1 && procfs_read(ancestor.parent, &ancestor))
		if (text_is(ancestor.name, SHEPHERD_PROGRAM) &&
		    procfs_mentions(arena, ancestor.pid, "cmdline", spool_id))
			return true;
	return false;
}
