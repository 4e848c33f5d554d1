#include "cmd/cli.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/sim/layouts.h"
#include "libcore/sim/study.h"
#include "libcore/sim/swf.h"

#include <unistd.h>

struct settings {
	struct arena *arena;
	struct study study;
	const char *procs, *outages, *from, *to, *widest, *load, *min_queue, *qos, *by, *starts,
		*save;
	bool json, history, export, keep_unlimited;
};

static bool add_policies(void *context, const char *value, struct error *err)
{
	struct settings *settings = context;
	struct text_list names = text_split(settings->arena, value, ',');
	struct ordering ordering;

	list_each (name, &names)
		if (!ordering_named(*name, false, &ordering, err))
			return fail(err, ERROR_USAGE, "%s", err->text);
	text_add_all(settings->arena, &settings->study.policies, &names);
	return true;
}

static bool add_config(void *context, const char *value, struct error *err)
{
	struct settings *settings = context;

	list_add(settings->arena, &settings->study.configs, value);
	return access(value, F_OK) == 0 || fail_errno(err, "cannot read %s", value);
}

#define SETTING(member) STORED_IN(settings, member)

static const struct option options[] = {
	{ "--policy", "NAME,...", "default, fcfs, easy or conservative; several run side by side",
	  APPLIED_BY(add_policies) },
	{ "--config", "FILE", "a site's configuration; may be repeated", APPLIED_BY(add_config) },
	{ "--procs", "N", "a flat pool, in place of the configured nodes or the log's size",
	  SETTING(procs) },
	{ "--history", NULL,
	  "replay this site's finished jobs, by default on its own configuration",
	  SETTING(history) },
	{ "--outages", "FILE", "failures and maintenance: START END all|COUNT|NODES KIND",
	  SETTING(outages) },
	{ "--from", "TIME", "only jobs submitted from this far into the log, such as 30d",
	  SETTING(from) },
	{ "--to", "TIME", "and before this", SETTING(to) },
	{ "--widest", "CORES", "leave out wider jobs", SETTING(widest) },
	{ "--load", "FACTOR", "bring the jobs so many times as fast", SETTING(load) },
	{ "--min-queue", "N", "draw jobs early while fewer are in line", SETTING(min_queue) },
	{ "--qos", "NAME=PERCENT", "give that part of the jobs this quality of service",
	  SETTING(qos) },
	{ "--keep-unlimited", NULL, "run jobs that asked for no time with no walltime",
	  SETTING(keep_unlimited) },
	{ "--by", "GROUPING,...", "add tables by size, length, project, qos or user", SETTING(by) },
	{ "--json", NULL, "all figures, as JSON", SETTING(json) },
	{ "--starts", "FILE", "write each job's start there, as CSV; - prints only that",
	  SETTING(starts) },
	{ "--save", "FILE", "save the runs there, for qreport; - prints only that", SETTING(save) },
	{ "--export", NULL, "replay nothing; print the jobs as an SWF log", SETTING(export) },
	{ 0 },
};

static bool prepare(struct cli *cli, void *settings, struct error *err)
{
	(void)err;
	((struct settings *)settings)->arena = &cli->arena;
	return true;
}

static bool read_filter(const struct settings *settings, struct trace_filter *filter,
			struct error *err)
{
	const char *percent = settings->qos ? strchr(settings->qos, '=') : NULL;

	*filter = (struct trace_filter){ .to = INT64_MAX, .widest = INT64_MAX, .load = 1 };
	if ((settings->from && !parse_duration("--from", settings->from, &filter->from, err)) ||
	    (settings->to && !parse_duration("--to", settings->to, &filter->to, err)) ||
	    (settings->widest &&
	     !parse_integer("--widest", settings->widest, 1, INT64_MAX, &filter->widest, err)) ||
	    (settings->load && !parse_real("--load", settings->load, &filter->load, err)))
		return false;
	if (filter->load < 0.01 || filter->load > 1000)
		return fail(err, ERROR_USAGE, "--load must be from 0.01 to 1000");
	if (!settings->qos)
		return true;
	if (!percent ||
	    !parse_real("--qos",
			arena_text(settings->arena, percent + 1, strcspn(percent + 1, "%")),
			&filter->qos_percent, err) ||
	    filter->qos_percent < 0 || filter->qos_percent > 100)
		return fail(err, ERROR_USAGE,
			    "--qos must be a name and a percentage, like negbal=9");
	filter->qos = arena_text(settings->arena, settings->qos, (size_t)(percent - settings->qos));
	return true;
}

static bool read_groupings(const struct settings *settings, unsigned *groupings, struct error *err)
{
	struct text_list names = settings->by ? text_split(settings->arena, settings->by, ',') :
						(struct text_list){ 0 };

	list_each (name, &names) {
		enum grouping grouping = 0;

		while (grouping < GROUPING_COUNT && !text_is(*name, grouping_names[grouping]))
			grouping++;
		if (grouping == GROUPING_COUNT)
			return fail(err, ERROR_USAGE,
				    "--by \"%.80s\" is none of size, length, project, qos and user",
				    *name);
		*groupings |= 1U << grouping;
	}
	return true;
}

static bool read_history(struct cli *cli, struct trace *trace, struct node_view_list *nodes,
			 struct error *err)
{
	struct reply history, site;

	if (!cli_call(cli,
		      &(struct request){ .kind = REQUEST_LIST, .history = true, .tasks = true },
		      &history, err) ||
	    !cli_call(cli, &(struct request){ .kind = REQUEST_NODES }, &site, err))
		return false;
	trace_from_history(&cli->arena, &history.jobs, trace);
	*nodes = site.nodes;
	list_each (node, nodes)
		trace->procs += node->capacity.cores;
	return true;
}

static bool read_trace(struct cli *cli, struct settings *settings, struct trace *trace,
		       struct error *err)
{
	const char *path = cli->operands.words.n ? cli->operands.words.at[0] : "the history";
	struct arena file = { 0 };
	struct bytes text;

	if (cli->operands.words.n != (settings->history ? 0 : 1))
		return fail(err, ERROR_USAGE,
			    "name one log, or - for standard input, or give --history");
	if (text_is(path, "-") && settings->outages && text_is(settings->outages, "-"))
		return fail(
			err, ERROR_USAGE,
			"standard input cannot be both the log and --outages; put one in a file");
	bool ok = settings->history ? read_history(cli, trace, &settings->study.nodes, err) :
				      trace_read_file(&file, path, &text, err) &&
					      swf_parse(&cli->arena, path, text,
							settings->keep_unlimited, trace, err);
	arena_free(&file);
	return ok && (!settings->outages ||
		      (trace_read_file(&cli->arena, settings->outages, &text, err) &&
		       trace_parse_outages(&cli->arena, settings->outages, text, trace, err)));
}

static void show_progress(size_t done, size_t total)
{
	BEST_EFFORT(dprintf(STDERR_FILENO,
			    done < total ? "\rqsim: %zu of %zu jobs\033[K" : "\r\033[K", done,
			    total));
}

static bool read_replay_options(const struct settings *settings, struct replay_options *how,
				struct error *err)
{
	*how = (struct replay_options){ .progress = isatty(STDERR_FILENO) ? show_progress : NULL };
	return (!settings->procs ||
		parse_integer("--procs", settings->procs, 1, CORE_LIMIT, &how->procs, err)) &&
	       (!settings->min_queue || parse_integer("--min-queue", settings->min_queue, 0,
						      TRACE_JOB_LIMIT, &how->min_queue, err));
}

static const char *source_name(struct arena *arena, const struct text_list *logs)
{
	if (!logs->n || text_is(*logs->at, "-"))
		return logs->n ? "a log" : "this site's jobs";
	const char *name = path_base(*logs->at), *ending = strstr(name, ".swf");
	return ending ? arena_text(arena, name, (size_t)(ending - name)) : name;
}

static bool write_results(struct cli *cli, const struct settings *settings,
			  const struct summary_list *runs, const struct trace *trace,
			  unsigned groupings, struct error *err)
{
	struct buf starts = { .arena = &cli->arena }, saved = { .arena = &cli->arena };
	bool prints_starts = text_is(text_or(settings->starts, ""), "-"),
	     prints_saved = text_is(text_or(settings->save, ""), "-");

	if (prints_starts && prints_saved)
		return fail(err, ERROR_USAGE, "--starts and --save cannot both be -; name a file");
	if (settings->starts)
		sim_show_starts(runs, trace, prints_starts ? &cli->out.text : &starts);
	if (settings->save)
		study_save(runs, prints_saved ? &cli->out.text : &saved);
	if (!prints_starts && !prints_saved && settings->json)
		sim_show_json(runs, &cli->out.text);
	else if (!prints_starts && !prints_saved)
		sim_show_table(runs, groupings, &cli->out.text);
	return (!settings->starts || prints_starts || cli_save(settings->starts, &starts, err)) &&
	       (!settings->save || prints_saved || cli_save(settings->save, &saved, err));
}

static bool run(struct cli *cli, void *context, struct error *err)
{
	struct settings *settings = context;
	struct study *study = &settings->study;
	struct summary_list runs = { 0 };
	struct trace_filter filter;
	struct trace trace = { 0 };
	unsigned groupings = 0;

	if (!read_filter(settings, &filter, err) || !read_groupings(settings, &groupings, err) ||
	    !read_replay_options(settings, &study->how, err))
		return fail(err, ERROR_USAGE, "%s", err->text);
	if (!read_trace(cli, settings, &trace, err))
		return false;
	size_t unfiltered = trace.jobs.n;
	trace_filter(&cli->arena, &trace, &filter);
	if (settings->export) {
		trace.procs = study->how.procs ? study->how.procs : trace.procs;
		swf_format(&trace, &cli->out.text);
		return true;
	}
	if (!trace.jobs.n && unfiltered)
		return fail(
			err, ERROR_SYSTEM,
			"there is no job to replay: --from, --to and --widest leave none of %zu",
			unfiltered);
	if (!trace.jobs.n)
		return fail(err, ERROR_SYSTEM, "there is no job to replay%s%s",
			    trace.drops.n ? "; some were dropped for: " : "",
			    trace.drops.n ? trace.drops.at->reason : "");
	if (!study->configs.n)
		list_add(&cli->arena, &study->configs,
			 settings->history ? text_or(cli->client.service.instance.config_path, "") :
					     "");
	if (!study->policies.n)
		list_add(&cli->arena, &study->policies, "");
	study->qos = filter.qos;
	study->source = settings->save ? source_name(&cli->arena, &cli->operands.words) : NULL;
	return study_run(&cli->arena, study, &trace, &runs, err) &&
	       write_results(cli, settings, &runs, &trace, groupings, err);
}

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "qsim",
		.usage = "[OPTION]... LOG.swf[.gz] | - | --history",
		.summary = "Replay a workload through the real scheduling policy, and show how it "
			   "fares.",
		.options = { options },
		.is_native = true,
		.prepare = prepare,
		.run = run,
	};
	struct settings settings = { 0 };

	(void)argc;
	return cli_main(&command, &settings, argv);
}
