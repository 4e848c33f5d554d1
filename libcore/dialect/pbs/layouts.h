/* The output of the PBS commands. Each layout turns a reply into text. */
#ifndef TICKQ_DIALECT_PBS_LAYOUTS_H
#define TICKQ_DIALECT_PBS_LAYOUTS_H

#include "libcore/base/display.h"
#include "libcore/dialect/attributes.h"
#include "libcore/dialect/view.h"

/* Which jobs to show. Empty text is no restriction. */
struct pbs_filter {
	bool tasks;	  /* follow each array with its tasks */
	bool arrays_only; /* with `tasks`, the tasks only */
	const char *states, *name, *project;
};

enum pbs_job_layout { LAYOUT_BRIEF, LAYOUT_ALTERNATE, LAYOUT_FULL, LAYOUT_IDS };

struct pbs_style {
	enum pbs_job_layout layout;
	bool wide, json;
	bool nodes, comments, one_line, estimates; /* additions to LAYOUT_ALTERNATE */
	bool xml, gigabytes, megawords;		   /* TORQUE's */
};

/* What the layouts of jobs share with TORQUE's. */
struct pbs_listing;
typedef void pbs_row_fn(struct arena *arena, const struct job_view *view,
			struct pbs_listing *listing);

struct pbs_listing {
	const struct reply *reply;
	const struct pbs_filter *filter;
	const struct pbs_style *style;
	struct buf *out;
	pbs_row_fn *show;
	char (*state)(const struct job *job, const struct pbs_listing *listing); /* NUL hides it */
	struct json json;
	bool has_header;
};

MUST_CHECK bool pbs_list_jobs(struct pbs_listing *listing, struct sink *sink, struct error *err);
pbs_row_fn pbs_show_id;
void pbs_add_cell(struct buf *out, const char *text, int width, enum cell_style style);

/* To fit the width: exactly if it can, else rounded up to a larger unit. */
const char *pbs_short_size(struct arena *arena, int64_t bytes, size_t width);

/* LAYOUT_FULL and comments need the reply to have details. */
MUST_CHECK bool pbs_show_jobs(const struct reply *reply, const struct pbs_filter *filter,
			      const struct pbs_style *style, struct sink *sink, struct error *err);
struct attributes pbs_job_attributes(struct arena *arena, const struct job_view *view,
				     const struct reply *reply);

/* qstat -Q, -q and -B; of the style, only LAYOUT_FULL, `wide` and `json` count. */
void pbs_show_queues(const struct reply *reply, const struct pbs_style *style, struct buf *out);
void pbs_show_queue_limits(const struct reply *reply, struct buf *out);
void pbs_show_server(const struct reply *reply, const struct pbs_style *style, struct buf *out);

struct attributes pbs_queue_attributes(struct arena *arena, const struct reply *reply,
				       const struct queue *queue, enum dialect dialect);
struct attributes pbs_server_attributes(struct arena *arena, const struct reply *reply,
					enum dialect dialect);
struct attributes pbs_node_attributes(struct arena *arena, const struct reply *reply,
				      const struct node_view *node);

struct pbs_node_style {
	bool troubled, summary, json;
};

void pbs_show_nodes(const struct reply *reply, const struct pbs_node_style *style, struct buf *out);
/* pbs_rstat: LAYOUT_IDS is -B, and LAYOUT_FULL is -f. */
void pbs_show_reservations(const struct reply *reply, const struct pbs_style *style,
			   struct buf *out);

void pbs_show_events(const struct reply *reply, struct buf *out);
void pbs_show_dry_run(const struct reply *reply, bool json, struct buf *out);
void pbs_dry_run_json(const struct reply *reply, struct json *json);

/* Its members, in an object that is open; and "now, on ...", "later: ..." or "never: ...". */
void pbs_dry_run_members(const struct reply *reply, struct json *json);
const char *pbs_start_sentence(struct arena *arena, const struct reply *reply);

/* Opens the document that all JSON listings share, and in it the object of that name. */
struct json pbs_json_begin(const struct reply *reply, const char *name, struct buf *out);
void pbs_json_end(struct json *json);

#endif
