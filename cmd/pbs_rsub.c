#include "cmd/cli.h"
#include "libcore/base/clock.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/dialect/pbs/resource_list.h"
#include "libcore/dialect/pbs/values.h"

struct settings {
	struct arena *arena;
	struct request request;
	struct written_resources resources;
	const char *start, *end, *duration, *users, *groups, *ignored;
};

static bool add_resources(void *context, const char *value, struct error *err)
{
	struct settings *settings = context;

	return pbs_resources_gather(settings->arena, value, "", &settings->resources,
				    &settings->request.submission.detail.notices, err);
}

#define SETTING(member) STORED_IN(settings, member)

static const struct option options[] = {
	{ "-R", "TIME", "when it starts: [[[[CC]YY]MM]DD]hhmm[.SS], or YYYY-MM-DD HH:MM; else now",
	  SETTING(start) },
	{ "-E", "TIME", "when it ends", SETTING(end) },
	{ "-D", "DURATION", "how long it lasts, such as 2:00:00", SETTING(duration) },
	{ "-l", "RESOURCES", "what to reserve, as for qsub", APPLIED_BY(add_resources) },
	{ "-N", "NAME", "its name", SETTING(request.reservation.name) },
	{ "-U", "USER,...", "who may use it; without -U and -G, you", SETTING(users) },
	{ "-G", "GROUP,...", "whose members may use it", SETTING(groups) },
	{ "-I", "SECONDS", NULL, SETTING(ignored) },
	{ 0 },
};

static bool prepare(struct cli *cli, void *context, struct error *err)
{
	struct settings *settings = context;

	(void)err;
	settings->arena = &cli->arena;
	codec_clear(&request_schema, &settings->request);
	settings->request.kind = REQUEST_RESERVE;
	return true;
}

static bool read_date(const char *option, const char *text, int64_t after, int64_t *date,
		      struct error *err)
{
	return !text || (strchr(text, '-') ? parse_local_date(option, text, date, err) :
					     pbs_parse_date(text, after, date, err));
}

static bool read_times(const struct settings *settings, struct reservation *reservation,
		       struct error *err)
{
	int64_t now = clock_date(), duration = settings->request.submission.wish.resources.walltime;

	reservation->start = now;
	if (!read_date("-R", settings->start, now, &reservation->start, err) ||
	    !read_date("-E", settings->end, reservation->start, &reservation->end, err) ||
	    (settings->duration && !parse_duration("-D", settings->duration, &duration, err)))
		return false;
	if (!settings->end && !duration)
		return fail(err, ERROR_USAGE,
			    "say when it ends with -E, or how long it lasts with -D");
	if (!settings->end && !settings->start)
		reservation->start = 0; /* now by the head's clock, so that it loses no second */
	if (!settings->end)
		reservation->end = reservation->start + duration;
	else if (duration && !settings->start)
		reservation->start = reservation->end - duration;
	return !duration || reservation->end - reservation->start == duration ||
	       fail(err, ERROR_USAGE, "-R, -E and -D disagree; give two of them");
}

/* As PBS writes them: [+]NAME[@HOST],... */
static bool add_people(struct arena *arena, const char *list, const char *prefix,
		       struct text_list *people, struct error *err)
{
	struct text_list entries = list ? text_split(arena, list, ',') : (struct text_list){ 0 };

	list_each (entry, &entries) {
		const char *name = *entry + (**entry == '+');

		if (!*name || char_in(*name, "-@"))
			return fail(
				err, ERROR_USAGE,
				"\"%.80s\" is not a name; list those who may use the reservation",
				*entry);
		list_add(arena, people,
			 arena_printf(arena, "%s%.*s", prefix, (int)strcspn(name, "@"), name));
	}
	return true;
}

static bool run(struct cli *cli, void *context, struct error *err)
{
	struct settings *settings = context;
	struct request *request = &settings->request;
	struct reply reply;

	if (cli->operands.words.n)
		return fail(err, ERROR_USAGE,
			    "\"%.80s\" is not an option; put quotes round a date with a blank",
			    cli->operands.words.at[0]);
	if (!pbs_resources_read(&cli->arena, &settings->resources, &request->submission, err) ||
	    !read_times(settings, &request->reservation, err) ||
	    !add_people(&cli->arena, settings->users, "", &request->reservation.users, err) ||
	    !add_people(&cli->arena, settings->groups, "@", &request->reservation.users, err) ||
	    !cli_call(cli, request, &reply, err))
		return false;
	list_each (made, &reply.reservations)
		buf_printf(&cli->out.text, "%s.%s CONFIRMED\n",
			   reservation_label(&cli->arena, made->number), reply.server);
	return true;
}

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "pbs_rsub",
		.usage = "[OPTION]...",
		.summary = "Reserve cores, memory and GPUs for a time. Jobs use them with qsub -q "
			   "and the id.",
		.options = { options },
		.prepare = prepare,
		.run = run,
	};
	struct settings settings = { 0 };

	(void)argc;
	return cli_main(&command, &settings, argv);
}
