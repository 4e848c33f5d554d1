/*
 * A job, as plain data. `struct job` holds what scheduling and listing need; `struct job_detail`
 * what only a launch or a full listing needs. Times are seconds since the epoch, 0 if unset.
 *
 * An array is one record. A task gets a record of its own when something first happens to it.
 */
#ifndef TICKQ_MODEL_JOB_H
#define TICKQ_MODEL_JOB_H

#include "libcore/model/dialect.h"
#include "libcore/model/indices.h"
#include "libcore/model/points.h"
#include "libcore/model/resources.h"
#include "libcore/model/rules.h"

#define NO_INDEX (-1)
#define NOTE_LIMIT 1000
#define SOFT_WALLTIME_GRACE_S 60 /* from that warning to the kill */
#define EXIT_REQUEUE 99
#define EXIT_ERROR 100

struct job_id {
	int64_t number;
	int64_t index; /* NO_INDEX, unless this is a task of an array */
};
struct job_id_list LIST_OF(struct job_id);

/* The enumerations of this file are stored in the spool: add at the end. */

enum job_state {
	JOB_NEW,
	JOB_PENDING,
	JOB_RUNNING,
	JOB_SUSPENDED,
	JOB_STOPPING, /* deleted, and its node has yet to confirm the end */
	JOB_FINISHED,
	JOB_RECALLED, /* to be queued again, when its node has confirmed the end */
	JOB_STATE_COUNT
};

enum { HOLD_USER = 1 << 0, HOLD_OTHER = 1 << 1, HOLD_SYSTEM = 1 << 2, HOLD_ALL = 7 };

enum dependency_kind {
	AFTER_START,
	AFTER_OK,
	AFTER_NOT_OK,
	AFTER_ANY,
	AFTER_TASK, /* each task waits for the end of the other array's with its index */
	ON_COUNT,   /* for so many jobs to name it in one of the next four; `on` is no job */

	/* These are met from the start. The first four give the other job the like AFTER_ on this
	   one. */
	BEFORE_START,
	BEFORE_OK,
	BEFORE_NOT_OK,
	BEFORE_ANY,
	RUN_ONE, /* of the jobs that have it with the same `on`, the first to start ends the rest */
	DEPENDENCY_KIND_COUNT
};

struct dependency {
	enum dependency_kind kind;
	struct job_id on;
	bool on_array, met;
	int64_t count; /* of the array's tasks that will do, or 0; for AFTER_TASK, the indices that
			  a task covers */
};
struct dependency_list LIST_OF(struct dependency);

struct array {
	struct indices all, untouched; /* `all` is empty unless the job is an array */
	struct indices blocked,
		held; /* the untouched that wait by AFTER_TASK; that have user holds of their own */
	int64_t limit;	      /* on tasks that run at once; 0 for none */
	int64_t live, placed; /* tasks with a record that are unfinished; that hold a node */
	int64_t parked; /* of the live, those that wait with holds: the limit leaves them out */
	int64_t failed, killed; /* finished tasks that did not succeed; that tickq ended */
};

enum end_cause {
	END_NONE,
	END_EXITED, /* by itself, or by someone's signal */
	END_DELETED,
	END_WALLTIME,
	END_MEMORY,
	END_CPU_TIME,
	END_NOT_STARTED,
	END_DEPENDENCY,
	END_LOST,
	END_NODE_RESTARTED,
	END_CAUSE_COUNT
};

struct ending {
	enum end_cause cause;
	int64_t exit_code, signal;
	const char *text;      /* the particulars, such as the limit and the amount used */
	const char *aftermath; /* what its owner should know of its staged files */
	bool is_staged_out;
};

enum wait_cause {
	WAIT_UNSEEN, /* no pass has looked at the job since it became eligible */
	WAIT_CORES,
	WAIT_MEMORY,
	WAIT_GPUS,
	WAIT_LAYOUT, /* enough is free in all, but not on the right nodes */
	WAIT_IN_LINE,
	WAIT_NODE_AWAY,
	WAIT_NEVER_FITS,
	WAIT_QUEUE_STOPPED,
	WAIT_NODE_OFFLINE,
	WAIT_COUNTED,
	WAIT_NODE_UNFIT,
	WAIT_HARD_LIMIT,
	WAIT_ELIGIBLE_LIMIT,
	WAIT_QUEUE_DEPTH,
	WAIT_NO_BACKFILL,
	WAIT_MAINTENANCE,
	WAIT_RESERVED,	      /* for an advance reservation of others */
	WAIT_OWN_RESERVATION, /* which has yet to begin, is full, or ends too soon */
	WAIT_TOO_LONG,	      /* for the time between weekly maintenances */
	WAIT_SOFT_LIMIT,
	WAIT_TASK_LIMIT, /* of its array; only for a task that has no record */
	WAIT_CAUSE_COUNT
};

/* Why the last pass did not start an eligible job. */
struct wait {
	enum wait_cause cause;
	enum measure measure;	 /* of the limit that blocks it */
	int64_t available;	 /* of what it lacks; or the limit; or when a window opens */
	int64_t ahead;		 /* the number of the job that it must not delay */
	int64_t estimate;	 /* of its start */
	const char *subject;	 /* the node, counted resource, holder or window in question */
	enum holder_kind holder; /* of the limit */
};

/* The wait that earns it priority, which stands still while it is blocked. */
struct age {
	int64_t since, paused_at;
};

/* The room that backfill keeps for it. */
struct promise {
	int64_t start; /* 0 if there is none */
	struct lodging_list lodgings;
};

enum stage { STAGE_SENT, STAGE_CLAIMED, STAGE_READY, STAGE_ENDED, STAGE_COUNT };

/* What one node has said about its share of the present attempt; see parts.h. */
struct part {
	const char *node;
	enum stage stage;
	struct consumption used;
	struct ending ending;
	int64_t lead_ms; /* how long a sister had been ready when the script began */
	bool was_ready;
	bool refused; /* nothing of the job has run there */
	int64_t ended_ms;
};
struct part_list LIST_OF(struct part);

enum { MAIL_ABORT = 1 << 0, MAIL_BEGIN = 1 << 1, MAIL_END = 1 << 2, MAIL_EACH_TASK = 1 << 3 };

/* A run whose walltime ended, and which the next one went on from. */
struct renewed_run {
	int64_t started, seconds, walltime, cores;
	struct lodging_list lodgings;
};

struct job {
	struct job_id id;
	enum job_state state;
	int64_t revision; /* the number of events so far */
	const char *name, *owner, *group, *queue, *project, *qos;
	int64_t priority;
	bool rerunnable, interactive;
	int64_t mail;
	struct resources resources;
	struct array array;

	int64_t holds, not_before;
	struct dependency_list dependencies;
	struct wait wait;
	struct age age;
	int64_t lost_time; /* of that age: spent in runs that were lost */
	struct promise promise;
	int64_t reservation;   /* the number of the advance reservation that is its queue, or 0 */
	int64_t bypassed;      /* by backfilled jobs */
	struct text_list near; /* the nodes of the job that it last waited for */

	int64_t submitted, modified, eligible, started, ended;

	int64_t attempt;	/* times that it was sent to a node */
	int64_t reruns;		/* runs that had begun, and were lost */
	struct slot_list slots; /* the script runs on the node of the first */
	struct part_list parts; /* one for each of those nodes, in the same order */
	int64_t cores_held;	/* more than it asked for, if it has nodes to itself */
	int64_t setbacks;	/* times in a row that a prologue sent it back */
	const char *shunned;	/* the node that last sent it back unstarted */
	bool deleted_by_owner;
	int64_t deletions; /* times that it was asked for while it was placed */
	int64_t session;
	int64_t signal_count;
	struct int_list signals; /* the last few that were sent */
	struct consumption used;
	int64_t reported_ms; /* when that was last brought up to date */
	struct ending ending;
	struct bill bill;
	const char *note; /* the last that the present run left in its $TICKQ_NOTE */

	struct LIST_OF(struct renewed_run) renewed_runs;
	int64_t renewals;      /* times that it may yet be queued again when its walltime ends */
	bool was_renewed;      /* that is why it was last run again */
	bool is_parked;	       /* it counts in its array's `parked` */
	bool obeys_exit_codes; /* exit 99 queues it again; exit 100 does too, and holds it */
	bool in_error;	       /* its user hold is of that kind */
	struct int_list
		files; /* that it reads or writes, while it is unfinished; see service/sharing.h */
};
struct job_list LIST_OF(struct job);

enum join { JOIN_NONE, JOIN_TO_OUTPUT, JOIN_TO_ERROR, JOIN_COUNT };

/* How it is told to stop: by SIGTERM and then SIGKILL; by SIGKILL at once; by SIGUSR2 and, after
 * the site's notify_delay, SIGKILL. */
enum stop_style { STOP_TERM, STOP_KILL, STOP_NOTIFY, STOP_STYLE_COUNT };

/* Where output goes. */
struct stream {
	const char *path; /* as the user wrote it, with '/' after a folder; empty for the default */
	const char *base; /* the folder that it was written in */
};

/* Shared by the tasks of an array. */
struct job_detail {
	enum dialect dialect;
	int64_t owner_id;      /* the user id, which a node must agree with */
	const char *run_group; /* the one of `group` that was taken, if any */
	const char *token;     /* by which a repeat of its submission is known */
	const char *submit_host, *submit_folder;
	const char *script_path; /* that was copied, and which no output may replace; or empty */
	struct stream output, error;
	const char *file_stem; /* of the default output files; a change of name leaves it alone */
	enum join join;
	const char *keep, *account, *shell, *group, *mail_points, *mail_users;
	int64_t umask;
	struct text_list program;   /* with its arguments; empty if the job has a script */
	struct text_list variables; /* NAME=VALUE */
	struct text_list arguments; /* of the command that submitted it */
	struct text_list notices;
	const char *points_notice; /* true only for now, so it is told and not stored; or NULL */
	bool is_gaussian;	   /* it gets the scratch folder that the site has for those */

	const char *start_folder; /* empty for the home folder; what is relative starts there */
	const char *input;	  /* the file for its standard input; empty for none */
	struct text_list script_arguments;
	enum stop_style stop_style;
	int64_t soft_walltime; /* at which it gets SIGUSR1; 0 for none */

	/* NAME=VALUE: what its dialect keeps only to show, or for the launch. All users see these.
	 * An alteration lays its own over them by name. */
	struct text_list traits;
};
struct job_detail_list LIST_OF(struct job_detail);

extern const struct schema job_id_schema, ending_schema, job_schema, job_detail_schema;

/* Decodes all but its resources, age, use, ending, bill, and the dates before its
 * start. */
MUST_CHECK bool job_skim(struct arena *arena, struct bytes record, struct job *job,
			 struct error *err);

int job_id_compare(struct job_id a, struct job_id b);
bool job_is_array(const struct job *job);
bool job_is_task(const struct job *job);

/* Whether it has slots booked. */
bool job_is_placed(const struct job *job);
static inline int64_t age_at(struct age age, int64_t now)
{
	return MAX((age.paused_at ? age.paused_at : now) - age.since, 0);
}

void age_set_blocked(struct age *age, bool blocked, int64_t now);

/* Those that it holds, or else those that it asks for. */
int64_t job_cores(const struct job *job);
bool ending_is_success(const struct ending *ending);
bool job_succeeded(const struct job *job);

/* The first line of its note. */
const char *job_headline(struct arena *arena, const struct job *job);

/* The first dependency that is not yet met, and holds back the whole job; or NULL. */
const struct dependency *job_awaited(const struct job *job);
const struct dependency *job_run_one_group(const struct job *job);

/* The runs that have yet to begin: 0 or 1, or the tasks of an array that have no record. */
int64_t job_unstarted(const struct job *job);

/* How many starts it could take now: 0 or 1, or more for an array. */
int64_t job_startable(const struct job *job, int64_t now);

/* The first index above that one whose task could start. There must be one. */
int64_t array_next_startable(const struct array *array, int64_t after);

/* What a task that has no record would look like: pending, or deleted with its array. */
struct job job_task_of(const struct job *array, int64_t index);

/* 41.head, 42[].head or 42[3].head; with no server, the part before the dot. */
const char *job_id_format(struct arena *arena, struct job_id id, bool is_array, const char *server);
const char *job_label(struct arena *arena, const struct job *job, const char *server);

/* What a user means by an id. */
struct job_reference {
	int64_t number;
	bool has_brackets;
	int64_t first, last; /* of its tasks; NO_INDEX for the whole job */
	const char *server;  /* empty if not given */
};

/*
 * Reads NUMBER, then optional [], [INDEX] or [FIRST-LAST], .SERVER and @SERVER. White space around
 * it is ignored, since some clients pass on what qsub printed, newline and all.
 */
MUST_CHECK bool job_reference_parse(struct arena *arena, const char *text,
				    struct job_reference *reference);

/* Whether it names that server, or none. */
bool job_reference_is_for(const struct job_reference *reference, const char *server);

#endif
