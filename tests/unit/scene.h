/* A site in memory, with passes that leave in its jobs what sched would leave in the spool. */
#ifndef TICKQ_TESTS_SCENE_H
#define TICKQ_TESTS_SCENE_H

#include "libcore/config/config.h"
#include "libcore/policy/assign.h"
#include "tests/unit/check.h"

#include <math.h>

#define NOW 1000000
#define EASY "policy = easy\n"
#define BY_SHARES EASY "weight_fair_share = 1\n"

#define CHECK_NEAR(got, wanted) CHECK(fabs((got) - (wanted)) < 0.001)

struct scene {
	struct config config;
	struct world world;
	int64_t now, last_number;

	/* Of the last pass. */
	struct survey survey;
	struct plan plan;
	struct assignment_list starts;
};

static inline void scene_open(struct scene *scene, const char *settings)
{
	*scene = (struct scene){ .now = NOW };
	CHECK(config_parse(arena, "test.conf", text_bytes(settings), &scene->config, err));
}

static inline void add_node(struct scene *scene, struct amount capacity, enum presence presence)
{
	const char *name = arena_printf(arena, "n%zu", scene->world.nodes.n + 1);

	list_add(arena, &scene->world.nodes, (struct site_node){ name, capacity, presence });
}

static inline void open_with_node(struct scene *scene, int64_t cores, const char *settings)
{
	scene_open(scene, settings);
	add_node(scene, (struct amount){ cores }, NODE_READY);
}

static inline void add_chunk(struct resources *resources, int64_t count, struct amount each)
{
	list_add(arena, &resources->chunks,
		 (struct chunk){ .count = count, .each = each, .host = "" });
}

/* The pointer lasts until the next job is added. */
static inline struct job *add_job(struct scene *scene, const char *project, const char *owner,
				  struct amount each)
{
	struct job job = { .id = { ++scene->last_number, NO_INDEX },
			   .state = JOB_PENDING,
			   .project = project,
			   .owner = owner,
			   .queue = "q",
			   .age = { scene->now } };

	add_chunk(&job.resources, 1, each);
	list_add(arena, &scene->world.jobs, job);
	CHECK(scene->world.jobs.at);
	return &scene->world.jobs.at[scene->world.jobs.n - 1];
}

static inline struct job *add_timed(struct scene *scene, const char *owner, int64_t cores,
				    int64_t walltime)
{
	struct job *job = add_job(scene, "", owner, (struct amount){ cores });

	job->resources.walltime = walltime;
	return job;
}

static inline struct job *job_numbered(const struct scene *scene, int64_t number)
{
	list_each (job, &scene->world.jobs)
		if (job->id.number == number)
			return job;
	check_failed(__FILE__, __LINE__, arena_printf(arena, "there is no job %" PRId64, number));
}

static inline double points_of(const struct scene *scene, int64_t number)
{
	const struct waiting_list *jobs = &scene->survey.snapshot.waiting;

	list_each (job, jobs)
		if (job->number == number)
			return scene->plan.ranking.points[job - jobs->at].total;
	check_failed(__FILE__, __LINE__, "that job was not waiting");
}

static inline void end_job(struct scene *scene, int64_t number)
{
	struct job_list *jobs = &scene->world.jobs;
	struct job *job = job_numbered(scene, number);

	memmove(job, job + 1, (size_t)(jobs->at + --jobs->n - job) * sizeof *job);
}

/* Plans, and changes no job. */
static inline void decide(struct scene *scene, bool explain)
{
	CHECK(survey_take(&scene->survey, arena, &scene->world, &scene->config.policy, scene->now,
			  err));
	CHECK(plan(arena, &scene->survey.snapshot, &(struct plan_request){ scene->now, explain },
		   &scene->plan, err));
	scene->starts = assign_starts(arena, &scene->world, &scene->survey, &scene->plan);
}

/* An array's tasks get no records. */
static inline void carry_out(struct scene *scene)
{
	const struct aftermath *left = assign_aftermath(
		arena, &scene->world, &scene->survey.snapshot, &scene->plan, scene->now);

	CHECK(left);
	list_each (job, &scene->world.jobs) {
		const struct aftermath *own = &left[job - scene->world.jobs.at];

		job->promise = own->promise;
		if (!own->is_waiting)
			continue;
		job->wait = own->wait;
		job->age = own->age;
		job->bypassed = own->bypassed;
	}
	list_each (start, &scene->starts) {
		struct job *job = job_numbered(scene, start->job->id.number);

		if (job_is_array(job))
			continue;
		job->state = JOB_RUNNING;
		job->started = scene->now;
		job->slots = start->slots;
		job->cores_held = start->cores_held;
		job->resources.walltime = start->walltime;
	}
}

/* Makes a pass, and lists its starts with their nodes. */
static inline const char *pass(struct scene *scene)
{
	struct buf started = { .arena = arena };

	decide(scene, true);
	carry_out(scene);
	list_each (start, &scene->starts) {
		struct text_list nodes = slots_nodes(arena, &start->slots);
		struct job_id id = { start->job->id.number, start->index };

		buf_join(&started, " ",
			 job_id_format(arena, id, false, text_join(arena, &nodes, "+")));
	}
	return buf_text(&started);
}

#endif
