#include "cmd/cli.h"
#include "libcore/dialect/site/listing.h"
#include "libcore/dialect/site/overview.h"
#include "libcore/dialect/site/story.h"

struct settings {
	const char *queue, *ignored_host;
	bool group, all, memory, folders, nodes, summary, json, ignored;
};

#define SETTING(member) STORED_IN(settings, member)

static const struct option options[] = {
	{ "-g", NULL, "the jobs of your groups too", SETTING(group) },
	{ "-a", NULL, "everyone's jobs", SETTING(all) },
	{ "-q", "QUEUE", "only that queue", SETTING(queue) },
	{ "-m", NULL, "each job's memory: used, and its limit", SETTING(memory) },
	{ "-w", NULL, "the folder that each job was submitted in", SETTING(folders) },
	{ "-s", NULL, "a summary: your use of your limits, what is free, and what waits",
	  SETTING(summary) },
	{ "-n", NULL, "the nodes, with what is free on each", SETTING(nodes) },
	{ "--json", NULL, "as one JSON object", SETTING(json) },
	{ "-c", NULL, NULL, SETTING(ignored) },
	{ "-l", NULL, NULL, SETTING(ignored) },
	{ "-h", "HOST", NULL, SETTING(ignored_host) },
	{ 0 },
};

static bool show_overview(struct cli *cli, const struct settings *settings, struct request *request,
			  struct error *err)
{
	const struct terminal terminal = cli_terminal();
	struct reply reply;

	request->kind = REQUEST_SUMMARY;
	if (!cli_call(cli, request, &reply, err))
		return false;
	if (settings->json)
		(settings->nodes ? site_nodes_json : site_summary_json)(&reply, &cli->out.text);
	else
		(settings->nodes ? site_show_nodes : site_show_summary)(&reply, &terminal,
									&cli->out.text);
	return true;
}

static bool list_jobs(struct cli *cli, const struct settings *settings, struct request *request,
		      struct error *err)
{
	const struct terminal terminal = cli_terminal();
	enum listing_form form = settings->json	   ? LISTING_JSON :
				 settings->folders ? LISTING_FOLDERS :
				 settings->memory  ? LISTING_MEMORY :
						     LISTING_PLAIN;
	struct reply reply;

	request->kind = REQUEST_LIVE;
	request->own = !settings->all && !settings->group;
	request->own_projects = !settings->all && settings->group;
	request->details = settings->json || settings->folders;
	if (!cli_call(cli, request, &reply, err))
		return false;
	if (*reply.scheduler_trouble)
		cli_warn("jobinfo", reply.scheduler_trouble);
	/* Scripts take any output to mean that there are jobs. */
	if (!reply.jobs.n && terminal.width && !settings->json)
		terminal_wrap(&cli->out.text, &terminal,
			      "No such jobs run or wait; joblog lists those that have finished.",
			      0);
	return site_list_jobs(&reply, form, &terminal, &cli->out, err);
}

static bool explain_jobs(struct cli *cli, const struct settings *settings, struct error *err)
{
	const struct request request = { .kind = REQUEST_ADVICE,
					 .names = cli->operands.words,
					 .advice.scope = ADVICE_FULL };
	const struct terminal terminal = cli_terminal();
	struct reply reply;

	if (settings->memory || settings->folders || settings->summary || settings->nodes ||
	    settings->all || settings->group || settings->queue)
		return fail(err, ERROR_USAGE,
			    "with a job, such as \"%.80s\", the only option is --json",
			    request.names.at[0]);
	if (!cli_call(cli, &request, &reply, err))
		return false;
	if (*reply.scheduler_trouble)
		cli_warn("jobinfo", reply.scheduler_trouble);
	if (settings->json)
		site_stories_json(&reply, &cli->out.text);
	else
		site_tell_stories(&reply, &terminal, &cli->out.text);
	return true;
}

static bool run(struct cli *cli, void *context, struct error *err)
{
	const struct settings *settings = context;
	struct request request = { 0 };

	if (settings->memory + settings->folders + settings->summary + settings->nodes > 1)
		return fail(err, ERROR_USAGE, "give at most one of -m, -w, -s and -n");
	if (cli->operands.words.n)
		return explain_jobs(cli, settings, err);
	if (settings->queue)
		list_add(&cli->arena, &request.queues,
			 arena_text(&cli->arena, settings->queue, strcspn(settings->queue, "@")));
	if (settings->summary || settings->nodes)
		return show_overview(cli, settings, &request, err);
	return list_jobs(cli, settings, &request, err);
}

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "jobinfo",
		.usage = "[OPTION]... | [--json] JOB...",
		.summary = "Show your unfinished jobs, and why each waits; or what is free.",
		.options = { options },
		.is_native = true,
		.run = run,
	};
	struct settings settings = { 0 };

	(void)argc;
	return cli_main(&command, &settings, argv);
}
