#include "cmd/ge/qstat.h"

#include "cmd/ge/habits.h"
#include "cmd/ge/site.h"
#include "libcore/base/account.h"
#include "libcore/base/clock.h"
#include "libcore/base/file.h"
#include "libcore/dialect/ge/listing.h"
#include "libcore/dialect/ge/portrait.h"
#include "libcore/dialect/ge/selection.h"

#include <errno.h>

#define DEFAULTS_LIMIT ((size_t)(64 * KIB))

struct settings {
	struct arena *arena;
	struct ge_style style;
	struct ge_instance_filter places;
	struct text_list users;
	bool users_are_default, sums;
	const char *jobs, *states, *offers, *queues, *access, *pes;
};

static bool add_users(void *context, const char *value, struct error *err)
{
	struct settings *settings = context;
	struct text_list users = ge_comma_list(settings->arena, value);

	if (settings->users_are_default)
		settings->users.n = 0;
	settings->users_are_default = false;
	text_add_all(settings->arena, &settings->users, &users);
	return users.n || fail(err, ERROR_USAGE, "-u needs the names of users, or '*'");
}

static bool add_resources(void *context, const char *value, struct error *err)
{
	struct settings *settings = context;
	struct text_list resources = ge_comma_list(settings->arena, value);

	text_add_all(settings->arena, &settings->places.resources, &resources);
	return resources.n || fail(err, ERROR_USAGE, "-l needs the names of resources");
}

static bool set_grouping(void *context, const char *value, struct error *err)
{
	struct settings *settings = context;

	settings->sums |= char_in('c', value);
	settings->style.each_task |= char_in('d', value);
	settings->style.each_slot |= char_in('t', value);
	return (*value && text_only(value, "cdt")) ||
	       fail(err, ERROR_USAGE, "wrong argument \"%.80s\" to -g; give c, d or t", value);
}

#define SETTING(member) STORED_IN(settings, member)

static const struct option options[] = {
	{ "-u", "USER,...", "these users' jobs, not your own; '*' for everyone's",
	  APPLIED_BY(add_users) },
	{ "-s", "STATES",
	  "only jobs that are: p pending, r running, s suspended, z finished, h held",
	  SETTING(states) },
	{ "-j", "[JOB,...]", "all about these jobs; alone, why each job waits", SETTING(jobs) },
	{ "-r", NULL, "what each job asks for", SETTING(style.requests) },
	{ "-f", NULL, "each queue on each node, with its jobs", SETTING(style.by_queue) },
	{ "-F", "[NAME,...]", "the same, with its resources", SETTING(offers) },
	{ "-ne", NULL, "with -f, only those that have jobs", SETTING(style.hides_empty) },
	{ "-explain", "a|E", "as -f, with why each is silent, or in error",
	  SETTING(style.explained) },
	{ "-g", "c|d|t", "a line for each: c queue, d task, t slot", APPLIED_BY(set_grouping) },
	{ "-t", NULL, "the same as -g t, with more titles", SETTING(style.task_columns) },
	{ "-q", "QUEUE[@NODE],...", "only these queues, and their jobs", SETTING(queues) },
	{ "-l", "NAME=VALUE,...", "only those that offer this", APPLIED_BY(add_resources) },
	{ "-qs", "STATES", "only those in these states: d disabled, u silent, E in error",
	  SETTING(places.states) },
	{ "-U", "USER,...", "only those that these users may use", SETTING(access) },
	{ "-pe", "NAME,...", "only those with this parallel environment: each has all",
	  SETTING(pes) },
	{ "-ext", NULL, "projects and CPU time too", SETTING(style.extended) },
	{ "-pri", NULL, "the columns of priority", SETTING(style.priorities) },
	{ "-urg", NULL, "the columns of urgency, which are 0", SETTING(style.urgency) },
	{ "-ncb", NULL, "with -r, no line about binding", SETTING(style.hides_binding) },
	{ "-xml", NULL, "any of these as XML", SETTING(style.xml) },
	{ 0 },
};

bool ge_qstat_is_meant(const struct text_list *words)
{
	static const char *const own[] = { "-xml",  "-j",	"-ext", "-urg", "-g",
					   "-help", "-pri",	"-ne",	"-ncb", "-pe",
					   "-qs",   "-explain", "-U" };

	for (size_t i = 0; i < words->n; i++) {
		const char *word = words->at[i], *next = i + 1 < words->n ? words->at[i + 1] : "";

		for (size_t k = 0; k < COUNT_OF(own); k++)
			if (text_is(word, own[k]))
				return true;
		/* Were it PBS's -s, that would be a queue; one called "a" is likelier than -s a. */
		if ((text_is(word, "-s") && strpbrk(next, "prszh") && ge_parse_states(next)) ||
		    (text_is(word, "-l") && strchr(next, '=')))
			return true;
	}
	return false;
}

/* The words of ~/.sge_qstat come before those of the command line. */
static bool read_defaults(struct cli *cli, struct settings *settings, struct error *err)
{
	const char *path = arena_printf(&cli->arena, "%s/.sge_qstat", text_or(getenv("HOME"), ""));
	const struct option *const tables[] = { options, NULL };
	struct buf text = { .arena = &cli->arena };
	struct operands operands;

	if (!file_read(path, DEFAULTS_LIMIT, &text))
		return errno == ENOENT || errno == EACCES || errno == ENOTDIR ||
		       fail(err, ERROR_SYSTEM, "cannot read %s: %s", path,
			    errno == EFBIG ? "it is larger than the limit of 64kb" :
					     strerror(errno));
	struct text_list lines = text_split(&cli->arena, buf_text(&text), '\n');
	cli->arguments = (struct text_list){ 0 };
	list_each (line, &lines) {
		for (const char *at = *line; *(at += strspn(at, BLANKS "\r'\"")) && *at != '#';) {
			size_t length = strcspn(at, BLANKS "\r'\"");

			list_add(&cli->arena, &cli->arguments, arena_text(&cli->arena, at, length));
			at += length;
		}
	}
	if (!ge_read_words(cli, settings, err) ||
	    !options_parse(&cli->arena, tables, &cli->arguments, settings, &operands, err)) {
		error_place(err, path);
		return false;
	}
	settings->users_are_default = true;
	return true;
}

static bool prepare(struct cli *cli, void *context, struct error *err)
{
	struct settings *settings = context;
	struct text_list given = cli->arguments;

	settings->arena = &cli->arena;
	if (!read_defaults(cli, settings, err))
		return false;
	cli->arguments = given;
	return ge_read_words(cli, settings, err);
}

static bool list(struct cli *cli, struct request *request, struct reply *reply, struct error *err)
{
	request->kind = REQUEST_LIST;
	request->tasks = request->live_tasks_only = true;
	if (!cli_call(cli, request, reply, err))
		return false;
	if (*reply->scheduler_trouble)
		cli_warn("qstat", reply->scheduler_trouble);
	return true;
}

/* The numbers of the jobs that the items stand for; and the items, for when there are none. */
static bool resolve(struct cli *cli, const struct settings *settings, struct text_list *numbers,
		    struct text_list *items, struct error *err)
{
	struct arena *arena = &cli->arena;
	struct ge_selection selection = { 0 };

	if (!ge_selection_add(arena, &selection, settings->jobs, err))
		return false;
	list_each (word, &cli->operands.words)
		if (!ge_selection_add(arena, &selection, *word, err))
			return false;
	list_each (item, &selection.items)
		list_add(arena, items, item->text);
	return ge_selection_ids(&cli->asker, &selection, numbers, err);
}

static bool show_portraits(struct cli *cli, const struct settings *settings, struct error *err)
{
	struct request request = { .details = true, .successions = true };
	struct text_list items = { 0 };
	struct reply reply = { 0 };
	bool xml = settings->style.xml;

	if (!*settings->jobs)
		return list(cli, &(struct request){ 0 }, &reply, err) &&
		       ge_show_portraits(&reply, true, xml, &cli->out, err);
	if (!resolve(cli, settings, &request.names, &items, err) ||
	    (request.names.n && !list(cli, &request, &reply, err)))
		return false;
	if (reply.jobs.n)
		return ge_show_portraits(&reply, false, xml, &cli->out, err);
	if (xml) {
		ge_show_unknown_xml(&items, &cli->out.text);
		return true;
	}
	cli_warn("", "Following jobs do not exist: ");
	cli_warn("", text_join(&cli->arena, &items, ", "));
	cli->status = 1;
	return true;
}

static bool find_instances(struct cli *cli, struct settings *settings,
			   struct ge_instance_list *instances, struct error *err)
{
	struct arena *arena = &cli->arena;
	struct ge_site site;

	if (!ge_site_fetch(cli, &settings->places.queues, &site, err))
		return false;
	list_each (pattern, &settings->places.queues)
		if (ge_absent_queue(arena, &site, *pattern))
			return fail(err, ERROR_UNKNOWN_QUEUE,
				    "there is no queue \"%.80s\"; qstat -g c lists them",
				    ge_absent_queue(arena, &site, *pattern));
	*instances = site.instances;
	return ge_instances_keep(arena, instances, &settings->places, err);
}

static void add_identities(struct arena *arena, const char *user, struct text_list *identities)
{
	struct account account;
	struct error ignored;

	list_add(arena, identities, user);
	if (account_by_name(arena, user, &account, &ignored) &&
	    account_load_groups(arena, &account, &ignored)) {
		struct text_list more = account_identities(arena, &account);

		text_add_all(arena, identities, &more);
	}
}

static bool settle(struct arena *arena, struct settings *settings, struct error *err)
{
	struct ge_style *style = &settings->style;
	const char *const states[] = { settings->places.states, style->explained };
	struct text_list access = ge_comma_list(arena, settings->access);

	for (size_t i = 0; i < COUNT_OF(states); i++)
		if (states[i] && !text_only(states[i], GE_INSTANCE_STATES))
			return fail(err, ERROR_USAGE,
				    "unknown queue state in \"%.80s\"; give letters of %s",
				    states[i], GE_INSTANCE_STATES);
	if (settings->states && !ge_parse_states(settings->states))
		return fail(err, ERROR_USAGE,
			    "wrong argument \"%.80s\" to -s; give any of p, r, s, z, a, h, hu, ho, "
			    "hs, hd, hj and ha",
			    settings->states);
	style->offers = settings->offers != NULL;
	style->offer_names = ge_comma_list(arena, settings->offers);
	list_each (name, &style->offer_names)
		*name = ge_offer_name(*name);
	style->by_queue |= style->offers || style->explained;
	style->each_slot |= style->task_columns;
	style->long_queue_names = getenv("SGE_LONG_QNAMES") != NULL;
	settings->places.queues = ge_comma_list(arena, settings->queues);
	list_each (user, &access)
		add_identities(arena, *user, &settings->places.users);
	return true;
}

static bool run(struct cli *cli, void *context, struct error *err)
{
	struct settings *settings = context;
	const struct ge_style *style = &settings->style;
	struct arena *arena = &cli->arena;
	struct ge_instance_list instances = { 0 };
	struct reply reply;

	if (cli->operands.words.n && !text_given(settings->jobs))
		return fail(err, ERROR_USAGE,
			    "invalid option argument \"%.80s\"; name jobs after -j",
			    cli->operands.words.at[0]);
	if (!settle(arena, settings, err))
		return false;
	if (settings->jobs)
		return show_portraits(cli, settings, err);
	bool is_narrowed = ge_instance_filter_is_set(&settings->places);
	if ((is_narrowed || style->by_queue || settings->sums) &&
	    !find_instances(cli, settings, &instances, err))
		return false;
	if (settings->sums) {
		struct ge_queue_sum_list sums = ge_queue_sums(arena, &instances);

		(style->xml ? ge_show_queue_sums_xml : ge_show_queue_sums)(&sums, style->extended,
									   &cli->out.text);
		return true;
	}
	struct ge_entry_filter filter = { ge_parse_states(text_or(settings->states, "a")),
					  .instances = is_narrowed ? &instances : NULL };
	struct request request = { .details = style->requests,
				   .history = filter.states & GE_SHOW_FINISHED,
				   .since = clock_date() - GE_ZOMBIE_AGE_S };
	ge_choose_users(arena, &settings->users, &request, &filter);
	if (!list(cli, &request, &reply, err))
		return false;
	struct ge_entries entries = ge_entries(arena, &reply, &filter);
	return ge_show_listing(arena, &entries, &instances, style, &cli->out, err);
}

static const struct command command = {
	.name = "qstat",
	.usage = "[OPTION]...",
	.summary = "Show jobs and queues, as Grid Engine does.",
	.options = { options },
	.prepare = prepare,
	.run = run,
	.is_ge = true,
	.report = ge_report_but_for_jobs,
};
static struct settings initial;

const struct form ge_qstat = { &command, &initial };
