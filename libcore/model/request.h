/* What a command asks of the service, and the reply. A request never says who is asking. */
#ifndef TICKQ_MODEL_REQUEST_H
#define TICKQ_MODEL_REQUEST_H

#include "libcore/model/advice.h"
#include "libcore/model/chronicle.h"
#include "libcore/model/gaussian.h"
#include "libcore/model/history.h"
#include "libcore/model/house.h"
#include "libcore/model/lifecycle.h"
#include "libcore/model/node.h"
#include "libcore/model/reservation.h"
#include "libcore/model/standing.h"
#include "libcore/model/summary.h"
#include "libcore/model/visit.h"

#define SCRIPT_LIMIT ((size_t)(16 * MIB))
#define ENVIRONMENT_LIMIT ((size_t)MIB)		 /* also for a program's arguments */
#define VARIABLE_LIMIT ((size_t)(128 * KIB - 1)) /* the most that execve takes in one string */
#define WORD_LIMIT 20000			 /* variables, or arguments */
#define NOTICE_LIMIT 20
#define TRAIT_LIMIT 64
#define LATEST_DATE INT64_C(253402300799) /* the end of the year 9999 */
#define NAME_LIMIT 230
#define LABEL_LIMIT 128 /* the name of a queue or a project */
#define TEXT_LIMIT 4000 /* a path, an account and the like */
#define DEPENDENCY_LIMIT 20000
#define NAMED_FILE_LIMIT 1000 /* that a job says it reads, or writes */
#define RENEWAL_LIMIT 100
#define SELECTION_LIMIT 100000		   /* jobs and tasks named in one request */
#define RANGE_WORK_LIMIT 3000000	   /* those tasks, times the ranges of their arrays */
#define REQUEST_LIMIT ((size_t)(32 * MIB)) /* encoded */
#define PRIORITY_LEAST (-1024)
#define PRIORITY_MOST 1023
#define LEDGER_PAGE 5000 /* entries in one reply */

struct wanted_dependency {
	enum dependency_kind kind;
	const char *job;

	/* As in Grid Engine: `job` may be a name or a pattern, for the caller's unfinished jobs;
	 * and what matches none is dropped. */
	bool is_loose;
	int64_t count; /* of the array's tasks that will do, up to all; 0 for the array as a whole
			*/
};
struct wanted_dependency_list LIST_OF(struct wanted_dependency);

#define WHOLE_JOB (-1)

/* A resource that is not built in. The site may have it, as a node property or a counted one. */
struct foreign_resource {
	const char *name, *value; /* a bare name has an empty value */
	int64_t chunk;		  /* the place of the chunk that it was written in, or WHOLE_JOB */
	const char *where;
	const char *meant; /* the built-in name that it looks like a slip for, if any */
};
struct foreign_resource_list LIST_OF(struct foreign_resource);

/* A new job, or changes to one. Empty text is not given; for the rest, `given` says. */
struct submission {
	int64_t given;
	const char *name, *queue, *project, *run_as;
	int64_t priority, holds, not_before;
	bool rerunnable, interactive, obeys_exit_codes;
	int64_t mail;
	struct wish wish;
	struct foreign_resource_list foreign;
	struct indices tasks;
	int64_t task_limit;
	struct wanted_dependency_list dependencies;
	struct job_detail detail;
	struct bytes script;
	int64_t renewals;
	struct text_list reads, writes; /* absolute paths */
};

enum {
	GIVEN_PRIORITY = 1 << 0,
	GIVEN_HOLDS = 1 << 1,
	GIVEN_NOT_BEFORE = 1 << 2,
	GIVEN_RERUNNABLE = 1 << 3,
	GIVEN_TASK_LIMIT = 1 << 4,
	GIVEN_DEPENDENCIES = 1 << 5,
	GIVEN_JOIN = 1 << 6,
	GIVEN_UMASK = 1 << 7,
	GIVEN_MAIL = 1 << 8,
	GIVEN_STOP_STYLE = 1 << 9,
	GIVEN_STAGING = 1 << 20,
};

enum request_kind {
	REQUEST_SUBMIT,
	REQUEST_DRY_RUN,
	REQUEST_DELETE,
	REQUEST_HOLD,
	REQUEST_RELEASE,
	REQUEST_ALTER,
	REQUEST_SIGNAL,
	REQUEST_SUSPEND,
	REQUEST_RESUME,
	REQUEST_LIST,
	REQUEST_AWAIT, /* a listing for someone who waits on a job: sees that a scheduler runs */
	REQUEST_TRACE,
	REQUEST_QUEUES,
	REQUEST_NODES,
	REQUEST_MARK_NODES,
	REQUEST_RERUN,
	REQUEST_SHARES, /* the tree, the grants, and the priority of one job if it is named */
	REQUEST_GRANT,
	REQUEST_RESERVE, /* the submission says what for; with no start, the end counts from now */
	REQUEST_RESERVATIONS,
	REQUEST_UNRESERVE,
	REQUEST_STANDING,  /* the caller's; or of the project that the submission names, or all with
			      `everyone` */
	REQUEST_SUMMARY,   /* what is free, and what waits, for each type of job */
	REQUEST_ADVICE,	   /* what holds the named jobs back, and what would not be held back */
	REQUEST_HISTORY,   /* the jobs that ended from `since` up to `until` */
	REQUEST_CHRONICLE, /* the same for a report, with how the machine was used */
	REQUEST_POST,	   /* the entry: a grant, a refund of the named job, or a new period */
	REQUEST_LEDGER,	  /* a page of it, from the entry's serial on; from 0, the present period */
	REQUEST_LIVE,	  /* unfinished jobs and tasks, with reasons from a plan that is made now */
	REQUEST_GAUSSIAN, /* the site's settings for it */
	REQUEST_FIT,	  /* the nearest to a submission of one chunk that would be accepted */
	REQUEST_DIALECT,  /* nothing but what every reply has */
	REQUEST_RESUBMIT, /* a copy of the named job, with the holds of the submission */
	REQUEST_KIND_COUNT
};

/* What to change about nodes. */
struct marking {
	bool offline, online, has_comment;
	const char *comment;
};

struct request {
	enum request_kind kind;
	struct submission submission;
	struct text_list names; /* of jobs, or of nodes; none means all */
	struct text_list queues,
		users;	      /* list the jobs in these queues; keep only those of these users */
	bool history;	      /* list, or delete, finished jobs too */
	bool recent;	      /* list those too that are named, or ended within keep_completed */
	bool tasks, details;  /* list the tasks of arrays; send each job's detail */
	bool live_tasks_only; /* of those, leave out the finished */
	bool successions;     /* with details, say which jobs wait for each */
	bool only_admit;   /* a dry run need not say whether it would start, which takes a plan */
	bool leave_packed; /* for client_call: the caller takes the jobs through view_each */
	bool force;
	int64_t holds, signal;
	struct marking marking;
	struct grant grant;
	struct reservation reservation;
	struct text_list projects; /* keep only the jobs, or the entries, of these */
	bool own, own_projects;	   /* likewise the caller's, and those of the caller's projects */
	bool everyone;
	int64_t since, until; /* each 0 for no bound */
	struct posting entry;
	bool carry_over; /* what is left, into a new period */
	struct advice_query advice;
};

/* A request that names several things may fail for some of them. */
struct failure {
	enum error_kind kind;
	const char *subject, *where, *text;
};
struct failure_list LIST_OF(struct failure);

struct queue {
	const char *name;
	bool enabled, started; /* it takes new jobs; its jobs may start */
	int64_t default_walltime, default_memory, max_walltime, priority;
	struct amount most;	/* that one job may ask for; each 0 for no limit */
	struct text_list nodes; /* as written; none means all */
	struct text_list users; /* and @groups; none means everyone */
	bool is_exclusive, is_exempt, is_charged; /* see struct duty and struct charging */
};
struct queue_list LIST_OF(struct queue);

struct node_view {
	struct node_record record;
	struct amount capacity;
};
struct node_view_list LIST_OF(struct node_view);

/* A branch of the share tree. Each is followed by those below it. */
struct share_view {
	const char *name;
	int64_t depth, shares, running_cores;
	bool is_user, is_active;
	double usage, target, entitlement, rank, tickets;
};
struct share_view_list LIST_OF(struct share_view);

struct term_view {
	const char *name;
	double factor, weight;
};

struct priority_view {
	struct LIST_OF(struct term_view) terms; /* none if the job is not in line */
	double total;
	int64_t place, in_line;
};

/* A job that waits for another. */
struct succession {
	int64_t job, successor;
	bool by_task;
};
struct succession_list LIST_OF(struct succession);

struct reply {
	const char *server;
	enum dialect dialect; /* the site's */
	int64_t now, now_ms;
	struct failure_list failures;
	bool refused;		       /* as a whole: there is one failure, and nothing else */
	struct text_list warnings;     /* they do not change the exit status */
	const char *scheduler_trouble; /* set if jobs are waiting for a pass that is not coming */

	/* With `tasks`, an array is followed by those of its tasks that have records. */
	struct job_list jobs;
	struct bytes
		packed_jobs; /* in their place, from a listing that names none; see codec_pack */
	struct job_detail_list details; /* none, or one for each run of jobs with the same number */
	struct succession_list successions; /* if asked: from those jobs, ascending */
	struct slot_list would_start; /* a dry run: where the job would start now, if it would */
	struct event_list events;     /* of each job in turn, as many as its revision */
	struct queue_list queues;     /* the default one first */
	struct house house;	      /* with the queues */
	struct node_view_list nodes;
	struct door door; /* REQUEST_AWAIT: of an interactive job, once it is open */
	struct share_view_list shares;
	bool fair_tree;
	struct priority_view priority;
	struct grant_list grants;
	struct reservation_list reservations;
	int64_t last_pass;
	const char *spool_folder;

	/* Each project's, and then its members' by name. After a submission, its project's if that
	 * is limited. */
	struct funds_list funds;
	struct standing_view standing;
	struct posting_list entries;
	struct advice advice;
	struct chronicle chronicle;
	struct gaussian_site gaussian;
	struct fit fit;
	struct history history;
	struct machine_summary summary;
	struct text_list changed; /* the ids of the jobs that a change was made to */
};

static inline bool request_submits(const struct request *request)
{
	return request->kind == REQUEST_SUBMIT || request->kind == REQUEST_RESUBMIT;
}

/* Moves the packed jobs to the end of the others. */
MUST_CHECK bool reply_unpack(struct arena *arena, struct reply *reply, struct error *err);

/* Takes the first off a pack that is not empty. */
MUST_CHECK bool job_unpack(struct arena *arena, struct bytes *pack, struct job *job,
			   struct error *err);

extern const struct schema submission_schema, request_schema, reply_schema;

#endif
