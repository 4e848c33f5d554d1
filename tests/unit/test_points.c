#include "libcore/model/cost.h"
#include "libcore/policy/typing.h"
#include "tests/unit/scene.h"

#define HOUR INT64_C(3600)
#define DAY (24 * HOUR)

static const char small_centre[] =
	"policy = easy\n"
	"node \"c[1-6]\" { cores = 8 memory = 8gb gpus = 0 }\n"
	"node \"f1\" { cores = 8 memory = 32gb gpus = 0 }\n"
	"node \"g1\" { cores = 8 memory = 8gb gpus = 2 }\n"
	"class C { nodes = {\"c[1-6]\"} vnode_cores = 4 memory_per_core = 1gb }\n"
	"class F { nodes = {f1} vnode_cores = 4 memory_per_core = 4gb }\n"
	"class G { nodes = {g1} memory_per_core = 1gb charge = cpu }\n"
	"jobtype big { must_be_named = true class = F allocate = vnode }\n"
	"jobtype gpu { class = G min_gpus = 1 min_cores_per_gpu = 1 max_cores_per_gpu = 4 }\n"
	"jobtype vnode { class = C nodes = {\"c[1-5]\"} allocate = vnode max_vnodes = 12\n"
	"                borrows = {F} borrow_walltime = 1h }\n"
	"jobtype core { class = C nodes = {\"c[5-6]\"} max_cores = 3\n"
	"               borrows = {G} borrow_walltime = 1h }\n"
	"long_walltime = 7d\n";

static void open_centre(struct scene *scene, const char *more)
{
	scene_open(scene, arena_printf(arena, "%s%s", small_centre, more));
	scene->world.nodes =
		site_nodes(arena, &scene->config.nodes, &(struct node_record_list){ 0 });
	list_each (node, &scene->world.nodes)
		node->presence = NODE_READY;
}

static struct job *add_typed(struct scene *scene, int64_t chunks, int64_t cores, int64_t walltime)
{
	struct job *job = add_job(scene, "p", "ann", (struct amount){ cores });

	job->resources.chunks.at->count = chunks;
	job->resources.walltime = walltime;
	const struct jobtype *type = typing_choose(arena, &scene->config.policy.charging.types,
						   &(struct typing){ "" }, &job->resources, err);
	CHECK(type);
	typing_apply(type, &job->resources, &job->bill);
	return job;
}

static const char *reread(const char *text)
{
	int64_t amount;

	return points_parse("x", text, -POINTS_LIMIT, POINTS_LIMIT, &amount, err) ?
		       points_format(arena, amount) :
		       "refused";
}

static void amounts(void)
{
	static const char *const bad[] = { "",
					   "1,5",
					   "0,500",
					   "1234,567",
					   "1,0000",
					   "1.",
					   ".5",
					   "1.0005",
					   "1e3",
					   "--1",
					   "1 000",
					   "1000000000001",
					   "99999999999999999999" };

	CHECK_TEXT(reread("2400000"), "2,400,000");
	CHECK_TEXT(reread("2,400,000.5000"), "2,400,000.5");
	CHECK_TEXT(reread("-0.005"), "-0.005");
	CHECK_TEXT(reread("999"), "999");
	for (size_t i = 0; i < COUNT_OF(bad); i++)
		CHECK_TEXT(reread(bad[i]), "refused");
	CHECK_TEXT(points_literal(arena, 120960020), "120960.02");
	CHECK_INT(points_whole(1499), 1);
	CHECK_INT(points_whole(1500), 2);
	CHECK_INT(points_whole(-1500), -2);
	CHECK_INT(points_for(POINT, 1799), 0);
	CHECK_INT(points_for(POINT, 1800), 1);
	CHECK_INT(points_for(RATE_LIMIT, 168 * HOUR_MS + HOUR_MS / 4), RATE_LIMIT / 4 * 673);
	CHECK_INT(points_for(INT64_MAX, 3 * HOUR_MS), INT64_MAX);
}

static void costs(void)
{
	struct job job = { .bill = { .rates = { POINT, 0, 60 * POINT }, .cores = 16 },
			   .resources.walltime = 24 * HOUR };

	add_chunk(&job.resources, 1, (struct amount){ 16, 0, 1 });
	job.used = (struct consumption){ 2 * HOUR_MS, 8 * HOUR_MS };
	CHECK_INT(cost_at_most(&job), 1824 * POINT);
	CHECK_INT(cost_reported(&job), 152 * POINT);
	job.bill.by_cpu = true;
	CHECK_INT(cost_reported(&job), 128 * POINT);
	job.used = (struct consumption){ 25 * HOUR_MS, 1000 * HOUR_MS };
	CHECK_INT(cost_reported(&job), 1824 * POINT);
	job.resources.walltime = 0;
	CHECK_INT(cost_at_most(&job), NO_LIMIT);
}

static void a_clock_step_adds_little(void)
{
	struct part part = { .stage = STAGE_READY };
	struct job job = { .state = JOB_RUNNING,
			   .parts = { &part, 1 },
			   .used = { 5000 },
			   .reported_ms = 1000000 };

	CHECK_INT(job_used_by(&job, 1003000).wall_ms, 8000);
	CHECK_INT(job_used_by(&job, 0).wall_ms, 5000);
	CHECK_INT(job_used_by(&job, 1000000 + DAY * 1000).wall_ms, 125000);
	job.state = JOB_SUSPENDED;
	CHECK_INT(job_used_by(&job, 1003000).wall_ms, 5000);
	CHECK(job_advance(&job, EVENT_RESUMED, 1060, err));
	CHECK_INT(job_used_by(&job, 1061000).wall_ms, 6000);
}

static void post(struct balance *balance, enum entry_kind kind, int64_t points, int64_t day)
{
	balance_apply(arena, balance,
		      &(struct posting){ .kind = kind,
					 .amount = points * POINT,
					 .date = day * DAY,
					 .began = (day - 1) * DAY });
}

static void funds_and_forecast(void)
{
	struct balance balance = { "p", "" };
	struct scene scene;

	scene_open(&scene, "project p { points = 1000 } project q { }");
	struct books books = { &scene.config.policy, { &balance, 1 }, .now_ms = 110 * DAY * 1000 };
	CHECK_INT(funds_of(&books, "p", "").runs_out, 0);
	CHECK(!funds_of(&books, "q", "").is_limited);
	post(&balance, ENTRY_GRANT, 500, 100);
	post(&balance, ENTRY_JOB, 400, 101);
	post(&balance, ENTRY_FRONT_END, 100, 105);
	struct funds funds = funds_of(&books, "p", "");
	CHECK_INT(funds.first, 1000 * POINT);
	CHECK_INT(funds_left(&funds), 1000 * POINT);
	CHECK_INT(funds.daily, 50 * POINT);
	CHECK_NEAR((double)funds.runs_out / DAY, 130);
	books.now_ms = 140 * DAY * 1000;
	CHECK_INT(funds_of(&books, "p", "").daily, 0);

	post(&balance, ENTRY_JOB, 849, 140);
	CHECK(!funds_of(&books, "p", "").is_low);
	post(&balance, ENTRY_JOB, 1, 140);
	CHECK(funds_of(&books, "p", "").is_low && !funds_of(&books, "p", "").is_out);
	post(&balance, ENTRY_JOB, 150, 140);
	CHECK(funds_of(&books, "p", "").is_out);
	post(&balance, ENTRY_REFUND, 1, 140);
	CHECK(!funds_of(&books, "p", "").is_out);
}

static void a_granted_project_stays_limited(void)
{
	struct balance balance = { "q", "" };
	struct scene scene;

	scene_open(&scene, "project q { }");
	struct books books = { &scene.config.policy, { &balance, 1 } };
	post(&balance, ENTRY_GRANT, 70, 1);
	post(&balance, ENTRY_GRANT, 900, 1);
	CHECK_INT(funds_of(&books, "q", "").first, 70 * POINT);
	post(&balance, ENTRY_PERIOD, 0, 2);
	CHECK(funds_of(&books, "q", "").is_out);
	post(&balance, ENTRY_CARRY, 5, 2);
	post(&balance, ENTRY_GRANT, 80, 2);
	CHECK_INT(funds_of(&books, "q", "").first, 80 * POINT);
}

static void the_nearest_request_fits(void)
{
	struct scene scene;

	open_centre(&scene, "");
	const struct jobtype_list *types = &scene.config.policy.charging.types;
	for (int i = 0; i < 2000; i++) {
		struct resources asked = { .exclusive = !random_below(8) };
		struct typing typing = { random_below(4) ? "" : types->at[random_below(4)].name,
					 !random_below(8) };
		struct chunk chunk;

		for (int64_t kinds = 1 + random_below(2); kinds--;)
			add_chunk(&asked, 1 + random_below(14),
				  (struct amount){ 1 + random_below(20),
						   random_below(2) * random_below(50) * GIB,
						   random_below(2) * random_below(4) });
		const struct jobtype *nearest =
			typing_nearest(arena, types, &typing, &asked, &chunk);
		CHECK(nearest);
		CHECK(!*typing.named || text_is(nearest->name, typing.named) ||
		      !chunk.each.gpus == !resources_total(&asked).gpus);
		typing.named = nearest->name;
		CHECK(typing_choose(arena, types, &typing, &(struct resources){ { &chunk, 1 } },
				    err) == nearest);
	}
}

static void own_nodes_then_shared_then_lent(void)
{
	struct scene scene;

	open_centre(&scene, "");
	for (int i = 0; i < 7; i++)
		add_typed(&scene, 1, 3, HOUR);
	CHECK_TEXT(pass(&scene), "1.c6 2.c6 3.c5 4.c5 5.g1 6.g1");
	CHECK(!scene.starts.at[0].by_cpu && scene.starts.at[4].by_cpu);

	open_centre(&scene, "");
	add_typed(&scene, 4, 8, HOUR);
	add_typed(&scene, 1, 8, HOUR);
	add_typed(&scene, 1, 8, HOUR + 1);
	add_typed(&scene, 1, 8, HOUR);
	CHECK_TEXT(pass(&scene), "1.c1+c2+c3+c4 2.c5 4.f1");
	CHECK_INT(job_numbered(&scene, 3)->wait.cause, WAIT_CORES);
	CHECK_INT(job_numbered(&scene, 3)->wait.available, 0);
}

static void long_jobs_get_half(void)
{
	struct scene scene;

	open_centre(&scene, "");
	for (int i = 0; i < 3; i++)
		add_typed(&scene, 1, 8, 7 * DAY + 1);
	add_typed(&scene, 1, 8, 0);
	add_typed(&scene, 1, 8, 7 * DAY);
	CHECK_TEXT(pass(&scene), "1.c3 2.c4 3.c5 5.c1");
}

static void a_vnode_is_whole(void)
{
	struct scene scene;

	open_centre(&scene, "");
	add_typed(&scene, 1, 1, DAY)->resources.chunks.at->host = "c5";
	add_typed(&scene, 1, 4, DAY)->resources.chunks.at->host = "c5";
	CHECK_TEXT(pass(&scene), "1.c5 2.c5");
	CHECK_INT(job_numbered(&scene, 2)->slots.at->cores.at[0], 4);
}

static void limits_of_a_type_and_exclusive_nodes(void)
{
	struct scene scene;

	open_centre(
		&scene,
		"queue q { } queue own { nodes = {\"c[1-2]\"} exclusive = true exempt = true }\n"
		"project p { } limit project { running_cores = 12 }\n"
		"limit \"allocation:50\" { running_cores = 20 } limit \"core/project\" { "
		"running_cores = 3 }");
	add_typed(&scene, 1, 3, DAY);
	add_typed(&scene, 1, 1, DAY);
	add_typed(&scene, 1, 8, DAY);
	add_typed(&scene, 1, 8, DAY);
	add_typed(&scene, 2, 8, 30 * DAY)->queue = "own";
	CHECK_TEXT(pass(&scene), "1.c6 3.c3 5.c1+c2");
	CHECK_TEXT(job_numbered(&scene, 2)->wait.subject, "core jobs of project p");
	CHECK_TEXT(job_numbered(&scene, 4)->wait.subject, "project p");
	list_add(arena, &scene.world.balances,
		 (struct balance){ "p", "", .granted = 99 * POINT, .first_grant = 50 * POINT - 1 });
	CHECK_TEXT(pass(&scene), "");
	scene.world.balances.at->first_grant++;
	CHECK_TEXT(pass(&scene), "4.c4");
}

const struct test tests[] = {
	{ "amounts are read, shown and multiplied exactly", amounts },
	{ "costs by elapsed and by CPU time", costs },
	{ "a clock step adds little to a running job", a_clock_step_adds_little },
	{ "funds, their warning and their forecast", funds_and_forecast },
	{ "a project that lives on grants stays limited", a_granted_project_stays_limited },
	{ "the nearest request always fits", the_nearest_request_fits },
	{ "own nodes come first, then shared, then lent", own_nodes_then_shared_then_lent },
	{ "long jobs get half of the nodes", long_jobs_get_half },
	{ "a vnode job gets a whole vnode", a_vnode_is_whole },
	{ "limits by tier and by type, and exclusive nodes", limits_of_a_type_and_exclusive_nodes },
	{ 0 },
};
