/*
 * The talk between the head and a node's agent.
 *
 *     agent: PEER_GREETING      head: struct hello
 *     agent: struct report      head: struct orders      agent: struct report ...
 *
 * Orders list everything that should be on the node, and a report everything that is. Either may
 * be lost or repeated without harm. The agent also reports unasked: on news, and as a heartbeat.
 */
#ifndef TICKQ_MODEL_ORDERS_H
#define TICKQ_MODEL_ORDERS_H

#include "libcore/model/inspection.h"
#include "libcore/model/job.h"
#include "libcore/model/node.h"
#include "libcore/model/staging.h"

#define AGENT_PROTOCOL 1
#define HEARTBEAT_MS 10000
#define SPOOL_ID_DIGITS 32

/* In every job's environment; see qsub(1). */
#define NOTE_VARIABLE "TICKQ_NOTE"
#define RERUN_VARIABLE "TICKQ_RERUN"
#define RERUN_RENEWED "renewed"

struct hello {
	int64_t protocol;
	const char *spool_id, *node;
	const char *state_folder; /* empty for the agent's default */
	const char *hook_folder;  /* of the prologue, the epilogue and the health check */
	int64_t health_interval;
	struct inspection inspection; /* if asked, the agent sends one report with it, and leaves */
};

/* A file that the node writes for the job, and names in a variable. */
struct job_file {
	const char *variable, *name;
	struct bytes contents;
};
struct job_file_list LIST_OF(struct job_file);

enum role {
	ROLE_SCRIPT,
	ROLE_SISTER,   /* runs nothing itself, and ends when it is stopped */
	ROLE_TERMINAL, /* its first visitor takes the place of a script */
	ROLE_COUNT
};

/* All that a node needs to start a script. The node knows no dialect: it is all resolved here. */
struct launch {
	enum role role;
	const char *label, *name;  /* the job's id and name, for the prologue and the epilogue */
	const char *owner, *group; /* no group means the owner's usual one */
	int64_t owner_id;
	const char *cookie; /* NAME=VALUE, random, by which the job's processes can be told */
	struct bytes script;
	struct text_list program;
	const char *shell;
	struct text_list variables; /* win over the profile's */
	struct text_list defaults;  /* the profile may change these */
	struct job_file_list files;
	const char *folder_variable; /* gets the folder that the job starts in */
	const char *script_variable,
		*scratch_variable;	  /* get the paths of its script and its TMPDIR */
	struct text_list shell_variables; /* by default, get the path of the remote shell */
	struct text_list
		node_variables; /* differ by node, so a remote command does not bring them */
	const char *output,
		*error; /* relative to the start folder, or absolute; no `error` joins it */
	bool truncate_output, truncate_error, read_profile;
	int64_t umask;
	const char *scratch_folder, *scratch_name;
	struct int_list cores, gpus;
	int64_t node_cores; /* as scheduled, which may be more than there are */
	bool gpus_configured;
	int64_t memory;
	int64_t kill_delay, hook_timeout;
	const char *hook_folder;
	bool may_use_cgroup;
	const char *message_prefix; /* starts a line that is added to the error file */
	const char *start_folder; /* empty for the home folder, from which a relative one starts */
	const char *input;	  /* empty for none; relative as `output` is */
	struct text_list script_arguments;
	enum stop_style stop_style;
	int64_t soft_walltime;
	struct staging staging;
};

/* What may change while a job runs. */
struct control {
	bool stop, suspended;
	int64_t walltime, cpu_time;
	int64_t cpu_elsewhere_ms; /* on its other nodes, if it has a limit */
	int64_t deletions;	  /* one more interrupts the stage-out */
	int64_t signal_count;
	struct int_list signals; /* the last few */
};

struct order {
	struct job_id job;
	int64_t attempt;
	struct control control;
	struct bytes launch; /* an encoded struct launch, if the node has not reported the job */
};
struct order_list LIST_OF(struct order);

struct orders {
	int64_t serial; /* counts on this connection */
	int64_t stamp;	/* the spool's commit number */
	int64_t health_interval;
	struct order_list list;
};

enum progress {
	PROGRESS_RUNNING,
	PROGRESS_ENDED,
	PROGRESS_REFUSED, /* the node could not take it, and nothing of it has run */
	PROGRESS_COUNT
};

struct run_status {
	struct job_id job;
	int64_t attempt;
	enum progress progress;
	bool ready;   /* its prologue is done, and its door is open */
	bool is_idle; /* it has no process, and waits for visitors */
	int64_t session;
	struct consumption used;
	struct ending ending;
	int64_t ended_ms_ago;
	const char *remark; /* for the log, such as that the epilogue failed */
	const char *note;   /* the job's own */
};
struct run_status_list LIST_OF(struct run_status);

struct report {
	int64_t serial; /* of the last orders carried out */
	struct amount detected;
	const char *memory_id;
	bool wants_orders; /* again, as it could not carry out all of the last */
	struct premises premises;
	struct run_status_list runs;
	struct inspection inspection;
};

extern const struct schema hello_schema, job_file_schema, launch_schema, control_schema,
	orders_schema, run_status_schema, report_schema;

/* NUMBER.ATTEMPT, and then .INDEX for a task: the folder of that attempt among a node's claims. */
const char *claim_folder(struct arena *arena, const char *state_folder, struct job_id job,
			 int64_t attempt);
MUST_CHECK bool claim_name_parse(const char *name, struct job_id *job, int64_t *attempt);

/* NULL if it is not there. */
const struct run_status *report_find(const struct report *report, struct job_id job,
				     int64_t attempt);
const struct order *orders_find(const struct orders *orders, struct job_id job, int64_t attempt);

/* The same jobs go on as before, and only what they have used or noted is new. */
bool report_is_routine(const struct report *before, const struct report *report);

#endif
