/* A configuration that is being read. For the files of this folder. */
#ifndef TICKQ_CONFIG_DRAFT_H
#define TICKQ_CONFIG_DRAFT_H

#include "libcore/base/namemap.h"
#include "libcore/config/config.h"
#include "libcore/config/settings.h"

struct draft {
	struct config config;
	struct arena *arena;
	struct text_list host_names;
	struct namemap hosts_seen; /* a set: its values mean nothing */
	const char *policy, *fair_share, *usage, *backfill_order, *dialect; /* as written */
	const char *out_of_points, *demote_to;
	int64_t long_percent;
	struct node_class_list classes;
	struct namemap nodes; /* by name, once draft_find_nodes has needed it */
};

#define TOP(member) .offset = offsetof(struct draft, config.member)
#define IN(type, member) .offset = offsetof(struct type, member)

#define PRIORITY_LIMIT 1000000

typedef bool section_reader(const struct section *section, const char *title, void *top,
			    struct error *err);

/* The sections on nodes, queues and counted resources, in machine.c. */
extern const struct setting node_settings[], queue_settings[], resource_settings[];
section_reader read_node, read_queue, read_resource;
MUST_CHECK bool finish_machine(struct draft *draft, const char **blamed, struct error *err);

/* The sections on policy, in policy.c. */
extern const struct setting project_settings[], user_settings[], qos_settings[], limit_settings[],
	maintenance_settings[];
section_reader read_project, read_user, read_qos, read_limit, read_maintenance;
MUST_CHECK bool finish_policy(struct draft *draft, const char **blamed, struct error *err);

/* The sections on classes of nodes and types of job, in charging.c. */
extern const struct setting class_settings[], jobtype_settings[];
section_reader read_class, read_jobtype;
MUST_CHECK bool finish_charging(struct draft *draft, const char **blamed, struct error *err);

extern const struct setting gaussian_settings[];
section_reader read_gaussian;

/* For a setting that is one of two words; `written` is NULL if it is not given. */
MUST_CHECK bool draft_choose(const char *name, const char *written, const char *off, const char *on,
			     bool *value, const char **blamed, struct error *err);

struct node_pointers LIST_OF(struct node *);

/* Adds the nodes of a list of host ranges, each of which must have a node section. */
MUST_CHECK bool draft_find_nodes(struct draft *draft, const char *user,
				 const struct text_list *ranges, struct node_pointers *nodes,
				 struct error *err);

/* The same for their names. */
MUST_CHECK bool draft_name_nodes(struct draft *draft, const char *user,
				 const struct text_list *ranges, struct text_list *names,
				 struct error *err);

#endif
