/* The configuration, validated and with its defaults filled in. tickq.conf(5) lists the keys. */
#ifndef TICKQ_CONFIG_CONFIG_H
#define TICKQ_CONFIG_CONFIG_H

#include "libcore/model/request.h"
#include "libcore/model/reservation.h"
#include "libcore/model/shares.h"

#define CONFIG_LIMIT ((size_t)(4 * MIB))

struct config {
	struct node_list nodes;	  /* never empty */
	bool nodes_are_implied;	  /* there is no node section, so this host is the one */
	struct queue_list queues; /* empty if any name will do */
	struct queue any_queue;	  /* the defaults, and the name of the default queue */
	struct node any_node;	  /* the defaults */
	struct policy policy;
	struct maintenance_list maintenance;
	bool walltime_until_maintenance;
	struct text_list reservers; /* who may make advance reservations, besides managers */
	const char *default_project;
	bool autostart, login_shell, strict_resources;
	int64_t kill_delay;
	int64_t keep_history; /* 0 for ever */
	int64_t health_interval, hook_timeout, staging_timeout;
	bool cgroups;
	struct text_list managers; /* users and @groups */
	const char *sendmail, *mail_from, *mail_domain;
	struct gaussian_site gaussian;
	enum dialect dialect;
	int64_t notify_delay, keep_completed;
};

/* A file that does not exist reads as empty. */
MUST_CHECK bool config_read(struct arena *arena, const char *path, struct bytes *text,
			    struct error *err);

/* `path` is for messages only. */
MUST_CHECK bool config_parse(struct arena *arena, const char *path, struct bytes text,
			     struct config *config, struct error *err);

/* Puts a named policy in place of the configuration's own weights and backfill settings. */
MUST_CHECK bool config_use_policy(struct config *config, const char *name, struct error *err);

/* NULL if there is none of that name. */
const struct node *config_node(const struct config *config, const char *name);
const struct queue *config_queue(const struct config *config, const char *name);

/* For a user's name and @groups: a project that lists them, or else the default, which may be
 * empty. */
const char *config_usual_project(const struct config *config, const struct text_list *identities);

/* Checks the name of a queue or a project; `what` says which. */
MUST_CHECK bool label_check(const char *what, const char *name, struct error *err);

#endif
