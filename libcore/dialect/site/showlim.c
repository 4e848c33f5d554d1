#include "libcore/dialect/site/showlim.h"

#include "libcore/base/json.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/model/explain.h"

#define DAY_LAYOUT "%Y-%m-%d"
#define SOON_S (3 * INT64_C(86400))

struct page {
	struct arena *arena;
	struct buf *out;
	const struct showlim *showlim;
	const struct standing_view *standing;
	const struct terminal *terminal;
};

static void PRINTF_LIKE(2, 3) say(const struct page *page, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	terminal_wrap(page->out, page->terminal, arena_vprintf(page->arena, format, args), 0);
	va_end(args);
}

static const char *count_cell(struct arena *arena, int64_t count)
{
	return count == NO_LIMIT ? "" : points_format(arena, MIN(count, INT64_MAX / POINT) * POINT);
}

static bool has_points(const struct reply *reply)
{
	list_each (funds, &reply->funds)
		if (funds->is_limited)
			return true;
	return reply->standing.is_charging;
}

static bool is_shown(const struct page *page, const char *project)
{
	return page->showlim->every_project || !page->standing->projects.n ||
	       text_is(project, page->standing->projects.at[0]);
}

/* Sums are rounded, not their parts, so that a row adds up. */
static void add_points_row(struct grid *grid, const char *label, const struct funds *funds,
			   bool front_end)
{
	int64_t limit = points_whole(funds->limit), used = points_whole(funds_used(funds)),
		jobs = points_whole(funds->jobs),
		settled = points_whole(funds->jobs + funds->front_end);

	grid_cell(grid, label);
	grid_cell(grid, funds->is_limited ? count_cell(grid->arena, limit) : "");
	grid_cell(grid, count_cell(grid->arena, used));
	grid_cell(grid, count_cell(grid->arena, jobs));
	grid_cell(grid, count_cell(grid->arena, used - settled));
	grid_coloured(grid, funds->is_limited ? count_cell(grid->arena, limit - used) : "",
		      funds->is_out ? COLOUR_RED :
		      funds->is_low ? COLOUR_YELLOW :
				      COLOUR_NONE);
	if (front_end)
		grid_cell(grid, count_cell(grid->arena, settled - jobs));
}

static void show_block(const struct page *page, const struct funds *funds)
{
	static const char *const headings[] = { "LIMIT",       "TOTAL-USE", "ENDED-JOB",
						"RUNNING-JOB", "REMAINING", "FRONT-END" };
	const struct funds_list *all = &page->showlim->reply.funds;
	struct grid grid = { .arena = page->arena, .form = GRID_PLAIN };
	bool front_end = false;

	list_each (each, all)
		front_end |= each->front_end && text_is(each->project, funds->project);
	if (*funds->user)
		say(page, "CPU resource information: User=%s/Group=%s", funds->user,
		    text_or(funds->project, "-"));
	else
		say(page, "CPU resource information: Group=%s", funds->project);
	grid_column(&grid, "", 0, 0);
	for (size_t i = 0; i < COUNT_OF(headings) - !front_end; i++)
		grid_column(&grid, headings[i], GRID_RIGHT, (int)strlen("7,200,000"));
	add_points_row(&grid, "TOTAL", funds, front_end);
	list_each (member, all)
		if (page->showlim->members && !*funds->user && *member->user &&
		    text_is(member->project, funds->project))
			add_points_row(&grid, member->user, member, front_end);
	grid_print(page->out, &grid, page->terminal);
}

static const char *forecast(const struct page *page, const struct funds *funds)
{
	struct arena *arena = page->arena;
	const char *rate = points_format(arena, funds->daily < 10 * POINT ?
							funds->daily :
							points_whole(funds->daily) * POINT);

	if (!funds->daily)
		return arena_printf(arena, "It has spent none in the last %d days", RECENT_DAYS);
	if (!funds->is_limited)
		return arena_printf(arena, "It has lately spent %s a day", rate);
	if (!funds->runs_out)
		return arena_printf(
			arena, "At the recent rate of %s a day they last for over a century", rate);
	return arena_printf(arena, "At the recent rate of %s a day they run out on %s", rate,
			    format_time(arena, DAY_LAYOUT, funds->runs_out));
}

static void show_outlook(const struct page *page, const struct funds *funds)
{
	struct arena *arena = page->arena;
	const char *demotion = page->standing->demotion;
	const char *outcome =
		*demotion ? arena_printf(arena, "its waiting and new jobs get qos %s", demotion) :
			    "its jobs are deleted and new ones are refused";
	const char *sentence = funds_sentence(arena, funds) + strlen("project");

	if (funds->is_out) {
		say(page, "Project%s, so %s. Ask an administrator for more.", sentence, outcome);
		return;
	}
	say(page, "Project%s. %s.", sentence, forecast(page, funds));
	/* The average of a month says little about a large job that has just begun. */
	double seconds = funds->is_limited && funds->hourly ?
				 3600 * (double)funds_left(funds) / (double)funds->hourly :
				 SOON_S;
	if (seconds < SOON_S)
		say(page, "Its running jobs spend up to %s an hour, which would use them up by %s.",
		    points_format(arena, funds->hourly),
		    format_time(arena, MINUTE_LAYOUT, page->showlim->reply.now + (int64_t)seconds));
	if (funds->is_low || seconds < SOON_S)
		say(page, "When they run out, %s.", outcome);
}

static void show_points(const struct page *page)
{
	const struct reply *reply = &page->showlim->reply;
	const struct standing_view *standing = page->standing;

	if (!has_points(reply)) {
		say(page, "This site charges no points.");
		return;
	}
	list_each (funds, &reply->funds)
		if (is_shown(page, funds->project) &&
		    (!*funds->user ||
		     (text_is(funds->user, standing->user) && !page->showlim->every_project)))
			show_block(page, funds);
	if (reply->funds.n)
		buf_char(page->out, '\n');
	list_each (funds, &reply->funds)
		if (is_shown(page, funds->project) && !*funds->user)
			show_outlook(page, funds);
	if (!standing->projects.n)
		say(page, page->showlim->every_project ?
				  "This site has no projects." :
				  "You have no usual project, so this is "
				  "what you have spent outside any; choose one with -P.");
	if (*standing->period)
		say(page, "Period %s began at %s.", standing->period,
		    format_time(page->arena, MINUTE_LAYOUT, standing->period_began));
	if (standing->projects.n > 1 && !page->showlim->every_project)
		say(page, "Your projects are %s; choose one with -P.",
		    text_join(page->arena, &standing->projects, ", "));
}

/* One thing that a holder may be limited in. */
struct gauge {
	const char *key, *words;
	int64_t now, limit, soft;
	bool is_usual; /* shown even with no limit */
};

#define GAUGE_COUNT 5

static void read_gauges(const struct holder_view *view, struct gauge gauges[GAUGE_COUNT])
{
	const struct limits *limits = &view->limits;
	const int64_t *running = view->running, *hard = limits->hard, *soft = limits->soft;
	int64_t queued = view->queued[MEASURE_JOBS];

	gauges[0] = (struct gauge){ "submitted_jobs",
				    "submitted jobs",
				    add_capped(add_capped(running[MEASURE_JOBS], queued),
					       view->held[MEASURE_JOBS]),
				    limits->submitted,
				    NO_LIMIT,
				    true };
	gauges[1] = (struct gauge){ "eligible_jobs",  "jobs in line", MIN(queued, limits->eligible),
				    limits->eligible, NO_LIMIT,	      false };
	gauges[2] = (struct gauge){ "running_jobs",	"running jobs",	    running[MEASURE_JOBS],
				    hard[MEASURE_JOBS], soft[MEASURE_JOBS], true };
	gauges[3] =
		(struct gauge){ "running_cores",     "running cores",	  running[MEASURE_CORES],
				hard[MEASURE_CORES], soft[MEASURE_CORES], true };
	gauges[4] =
		(struct gauge){ "running_gpus",	    "running GPUs",	running[MEASURE_GPUS],
				hard[MEASURE_GPUS], soft[MEASURE_GPUS], running[MEASURE_GPUS] > 0 };
}

static void add_limit_rows(struct grid *grid, const struct holder_view *view)
{
	struct gauge gauges[GAUGE_COUNT];

	read_gauges(view, gauges);
	for (const struct gauge *gauge = gauges; gauge < gauges + GAUGE_COUNT; gauge++) {
		if (gauge->limit == NO_LIMIT && gauge->soft == NO_LIMIT &&
		    (!gauge->is_usual || *view->jobtype))
			continue;
		grid_cell(grid, arena_printf(grid->arena, "%s %s", holder_kind_names[view->kind],
					     view->name));
		grid_cell(grid, text_or(view->jobtype, "all"));
		grid_cell(grid, gauge->words);
		grid_coloured(grid, count_cell(grid->arena, gauge->now),
			      gauge->now >= MIN(gauge->limit, gauge->soft) ? COLOUR_YELLOW :
									     COLOUR_NONE);
		grid_cell(grid, count_cell(grid->arena, gauge->limit));
		grid_cell(grid, count_cell(grid->arena, gauge->soft));
	}
}

static void show_limits(const struct page *page)
{
	struct grid grid = { .arena = page->arena, .form = GRID_PLAIN };

	say(page, "Job limits:");
	grid_column(&grid, "WHOSE", GRID_PHRASE, 0);
	grid_column(&grid, "TYPE", 0, 0);
	grid_column(&grid, "WHAT", GRID_PHRASE, 0);
	grid_column(&grid, "NOW", GRID_RIGHT, 0);
	grid_column(&grid, "LIMIT", GRID_RIGHT, 0);
	grid_column(&grid, "SOFT", GRID_RIGHT, 0);
	list_each (view, &page->standing->holders)
		if (view->kind != HOLDER_PROJECT || is_shown(page, view->name))
			add_limit_rows(&grid, view);
	grid_print(page->out, &grid, page->terminal);
}

static const char *quota_kind(const struct disk_quota *quota)
{
	return holder_kind_names[quota->is_group ? HOLDER_GROUP : HOLDER_USER];
}

static bool is_full(const struct allowance *allowance)
{
	return allowance->hard && allowance->used >= allowance->hard;
}

static bool is_over(const struct allowance *allowance)
{
	return allowance->soft && allowance->used > allowance->soft;
}

static void add_allowance(struct grid *grid, const struct allowance *allowance,
			  const char *(*format)(struct arena *, int64_t))
{
	grid_coloured(grid, format(grid->arena, allowance->used),
		      is_full(allowance) ? COLOUR_RED :
		      is_over(allowance) ? COLOUR_YELLOW :
					   COLOUR_NONE);
	grid_cell(grid, allowance->soft ? format(grid->arena, allowance->soft) : "");
	grid_cell(grid, allowance->hard ? format(grid->arena, allowance->hard) : "");
}

static void warn_of(const struct page *page, const struct disk_quota *quota,
		    const struct allowance *allowance, const char *noun)
{
	if (is_full(allowance))
		say(page, "The limit on %s of %s %s is reached; delete some files.", noun,
		    quota_kind(quota), quota->name);
	else if (is_over(allowance) && allowance->grace_ends)
		say(page,
		    "The quota on %s of %s %s is exceeded, which stops writing from %s; delete "
		    "some files.",
		    noun, quota_kind(quota), quota->name,
		    format_time(page->arena, MINUTE_LAYOUT, allowance->grace_ends));
}

static void show_disk(const struct page *page, const struct disk *disk)
{
	static const char *const headings[] = { "USED",	 "QUOTA",      "LIMIT",
						"FILES", "FILE-QUOTA", "FILE-LIMIT" };
	struct grid grid = { .arena = page->arena, .form = GRID_PLAIN };

	say(page, "Disk resource information: Filesystem=%s", disk->mount);
	grid_column(&grid, "", GRID_PHRASE, 0);
	for (size_t i = 0; i < COUNT_OF(headings); i++)
		grid_column(&grid, headings[i], GRID_RIGHT, 0);
	list_each (quota, &disk->quotas) {
		grid_cell(&grid,
			  arena_printf(page->arena, "%s %s", quota_kind(quota), quota->name));
		add_allowance(&grid, &quota->bytes, format_size_roughly);
		add_allowance(&grid, &quota->files, count_cell);
	}
	if (disk->state == QUOTAS_ON)
		grid_print(page->out, &grid, page->terminal);
	else if (disk->state == QUOTAS_OFF)
		say(page, "This host knows of no user or group quotas on it.");
	else
		say(page, "Its quotas cannot be read here: %s.", disk->trouble);
	list_each (quota, &disk->quotas) {
		warn_of(page, quota, &quota->bytes, "space");
		warn_of(page, quota, &quota->files, "files");
	}
	say(page, "The file system has %s free of %s.",
	    format_size_roughly(page->arena, disk->free),
	    format_size_roughly(page->arena, disk->size));
}

static void begin_part(const struct page *page)
{
	if (page->out->size)
		buf_char(page->out, '\n');
}

void showlim_show(struct buf *out, const struct showlim *showlim, const struct terminal *terminal)
{
	const struct page page = { out->arena, out, showlim, &showlim->reply.standing, terminal };

	if (showlim->points)
		show_points(&page);
	if (showlim->limits) {
		begin_part(&page);
		show_limits(&page);
	}
	list_each (disk, &showlim->disks) {
		begin_part(&page);
		show_disk(&page, disk);
	}
}

static void json_points(struct json *json, const char *key, int64_t amount, bool is_given)
{
	json_literal(json, key, is_given ? points_literal(json->out->arena, amount) : "null");
}

void site_json_limit(struct json *json, const char *key, int64_t limit)
{
	json_literal(json, key,
		     limit == NO_LIMIT ? "null" : format_integer(json->out->arena, limit));
}

static void use_json(struct json *json, const struct funds *funds)
{
	json_points(json, "used", funds_used(funds), true);
	json_points(json, "ended", funds->jobs, true);
	json_points(json, "running", funds->running, true);
	json_points(json, "front_end", funds->front_end, true);
	json_points(json, "per_day", funds->daily, true);
	json_points(json, "per_hour", funds->hourly, true);
}

static void project_json(struct json *json, const struct funds_list *all, const struct funds *funds)
{
	json_open(json, NULL, '{');
	json_text_or_null(json, "name", funds->project);
	json_points(json, "limit", funds->limit, funds->is_limited);
	json_points(json, "left", funds_left(funds), funds->is_limited);
	use_json(json, funds);
	json_int_or_null(json, "runs_out", funds->runs_out);
	json_text(json, "state", funds->is_out ? "out" : funds->is_low ? "low" : "ok");
	json_open(json, "members", '[');
	list_each (member, all) {
		if (!*member->user || !text_is(member->project, funds->project))
			continue;
		json_open(json, NULL, '{');
		json_text(json, "name", member->user);
		use_json(json, member);
		json_close(json, '}');
	}
	json_close(json, ']');
	json_close(json, '}');
}

static void points_json(struct json *json, const struct reply *reply)
{
	json_literal(json, "charging", has_points(reply) ? "true" : "false");
	json_text_or_null(json, "period", reply->standing.period);
	json_int_or_null(json, "period_began", reply->standing.period_began);
	json_open(json, "projects", '[');
	/* One who is in no project has funds of their own alone, which stand for the whole. */
	list_each (funds, &reply->funds)
		if (!*funds->user || !*funds->project)
			project_json(json, &reply->funds, funds);
	json_close(json, ']');
}

static void holder_json(struct json *json, const struct holder_view *view)
{
	struct gauge gauges[GAUGE_COUNT];

	read_gauges(view, gauges);
	json_open(json, NULL, '{');
	json_text(json, "kind", holder_kind_names[view->kind]);
	json_text(json, "name", view->name);
	json_text_or_null(json, "jobtype", view->jobtype);
	for (const struct gauge *gauge = gauges; gauge < gauges + GAUGE_COUNT; gauge++) {
		json_open(json, gauge->key, '{');
		json_int(json, "now", gauge->now);
		site_json_limit(json, "limit", gauge->limit);
		site_json_limit(json, "soft", gauge->soft);
		json_close(json, '}');
	}
	json_close(json, '}');
}

static void allowance_json(struct json *json, const char *key, const struct allowance *allowance)
{
	json_open(json, key, '{');
	json_int(json, "now", allowance->used);
	json_int_or_null(json, "limit", allowance->hard);
	json_int_or_null(json, "soft", allowance->soft);
	json_int_or_null(json, "grace_ends", allowance->grace_ends);
	json_close(json, '}');
}

static void disk_json(struct json *json, const struct disk *disk)
{
	static const char *const states[] = {
		[QUOTAS_ON] = "on", [QUOTAS_OFF] = "off", [QUOTAS_UNKNOWN] = "unknown"
	};

	json_open(json, NULL, '{');
	json_text(json, "mount", disk->mount);
	json_text(json, "type", disk->type);
	json_int(json, "size_bytes", disk->size);
	json_int(json, "free_bytes", disk->free);
	json_text(json, "state", states[disk->state]);
	json_open(json, "quotas", '[');
	list_each (quota, &disk->quotas) {
		json_open(json, NULL, '{');
		json_text(json, "kind", quota_kind(quota));
		json_text(json, "name", quota->name);
		allowance_json(json, "bytes", &quota->bytes);
		allowance_json(json, "files", &quota->files);
		json_close(json, '}');
	}
	json_close(json, ']');
	json_close(json, '}');
}

void showlim_show_json(struct buf *out, const struct showlim *showlim)
{
	struct json json = { .out = out };

	json_open(&json, NULL, '{');
	if (showlim->points || showlim->limits)
		json_text(&json, "user", showlim->reply.standing.user);
	if (showlim->points)
		points_json(&json, &showlim->reply);
	if (showlim->limits) {
		json_open(&json, "limits", '[');
		list_each (view, &showlim->reply.standing.holders)
			holder_json(&json, view);
		json_close(&json, ']');
	}
	if (showlim->disk) {
		json_open(&json, "disks", '[');
		list_each (disk, &showlim->disks)
			disk_json(&json, disk);
		json_close(&json, ']');
	}
	json_close(&json, '}');
}
