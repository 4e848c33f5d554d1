/*
 * A claim is a folder on the node for one attempt of one task. Making it is atomic, so an order
 * that arrives twice starts the job once. Its files, in the order of their appearance:
 *
 *     lock      held from before the shepherd starts until it exits
 *     launch    struct launch, from the agent
 *     control   struct control, from the agent; `bell` tells the shepherd to read it again
 *     prologue  struct member: the prologue's process, if there is one
 *     started   struct claim_state, durable, written before anything of the job runs
 *     door      the socket at which the job's owner may visit (see model/visit.h)
 *     status    struct claim_state, rewritten while it runs
 *     owed      empty; there from before the result until the epilogue is started
 *     result     struct claim_state, durable, written when its last process is gone; the
 *               stage-out, the epilogue and the cleaning up come after, under the lock
 *
 * With the lock free: `result` means ended, `started` alone means lost, and neither means that
 * nothing has run. Nothing of the owner's is here; that is in the workspace.
 */
#ifndef TICKQ_NODE_CLAIM_H
#define TICKQ_NODE_CLAIM_H

#include "libcore/model/orders.h"
#include "libcore/node/hook.h"

/* On a shepherd's bell. The second needs no room on the disk. */
enum { RING_CONTROL = 1 << 0, RING_STOP = 1 << 1 };

struct member {
	int64_t pid, born;
};
struct member_list LIST_OF(struct member);

struct claim_state {
	struct run_status run;
	const char *boot_id, *cookie;
	const char *owner;	      /* whose rights to clean up with; empty for our own */
	const char *scratch, *cgroup; /* the folders to remove at the end */
	struct hook_call epilogue;
	struct member_list members; /* the job's processes when last seen */
	int64_t date_ms;
	bool interrupted; /* by SIGTERM to the shepherd, as when the node shuts down */
};

extern const struct schema claim_state_schema;

const char *claim_file(struct arena *arena, const char *claim, const char *name);

/* The bell on which a node's agent listens. */
const char *agent_bell(struct arena *arena, const char *state_folder);

/*
 * Makes the claim and starts its shepherd, which in a shared instance runs the job as its owner.
 * On failure nothing has run, and no claim is left.
 */
MUST_CHECK bool claim_launch(struct arena *arena, const char *claim, const struct order *order,
			     bool shared, struct error *err);

/*
 * Tells the shepherd, if this differs from what it was last told. A stop arrives even on failure.
 */
MUST_CHECK bool claim_control(struct arena *arena, const char *claim, const struct control *control,
			      struct error *err);

/* Fills in `run`, but for its ids. If the shepherd is dead, ends what it left and records that. */
MUST_CHECK bool claim_inspect(struct arena *arena, const char *claim, struct run_status *run,
			      struct error *err);

/* Writes the result. */
MUST_CHECK bool claim_conclude(struct arena *arena, const char *claim,
			       const struct claim_state *state, struct error *err);

/* For a job that has not run after all. It needs neither memory nor room on the disk. */
MUST_CHECK bool claim_retract_start(const char *claim);

/* Removes the workspace and the cgroup, as far as the job has left that possible. */
void claim_clean_up(struct arena *arena, const struct claim_state *state);

/*
 * Waits until no earlier attempt at the same task has a shepherd here, nor so an epilogue to come.
 */
void claim_await_earlier(struct arena *arena, const char *claim);

/* So that it can be ended if the shepherd dies. */
void claim_note_prologue(struct arena *arena, const char *claim, pid_t pid);

/* Removes a claim that has no shepherd. */
MUST_CHECK bool claim_forget(struct arena *arena, const char *claim, struct error *err);

#endif
