#include "libcore/dialect/quote.h"

#include "libcore/base/units.h"
#include "libcore/model/cost.h"

static int64_t worst_case(const struct job *job)
{
	return multiply_capped(cost_at_most(job),
			       job_is_array(job) ? indices_count(&job->array.all) : 1);
}

const char *cost_sentence(struct arena *arena, const struct reply *reply)
{
	const struct job *job = reply->jobs.at;
	struct buf text = { .arena = arena };
	int64_t most = worst_case(job), hourly = cost_hourly(job);

	if (!hourly)
		return "no points are charged here";
	if (most != NO_LIMIT)
		buf_printf(&text, "at most %s, at ", points_phrase(arena, most));
	buf_printf(&text, "%s an hour%s",
		   (most == NO_LIMIT ? points_phrase : points_format)(arena, hourly),
		   job_is_array(job) ? " for each task" : "");
	if (reply->funds.n)
		buf_printf(&text, "; %s", funds_sentence(arena, reply->funds.at));
	return buf_text(&text);
}

void cost_json(struct json *json, const struct reply *reply)
{
	const struct job *job = reply->jobs.at;
	struct arena *arena = json->out->arena;
	int64_t most = worst_case(job);

	json_text_or_null(json, "jobtype", job->bill.jobtype);
	json_literal(json, "points", most == NO_LIMIT ? "null" : points_literal(arena, most));
	json_literal(json, "points_per_hour", points_literal(arena, cost_hourly(job)));
	json_literal(json, "points_left",
		     reply->funds.n ? points_literal(arena, funds_left(reply->funds.at)) : "null");
}
