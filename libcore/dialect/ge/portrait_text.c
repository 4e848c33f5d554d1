/* One job as qstat -j prints it. */
#include "libcore/base/display.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/dialect/ge/portrait.h"
#include "libcore/dialect/ge/traits.h"
#include "libcore/dialect/ge/words.h"

struct sheet {
	struct arena *arena;
	struct buf *out;
};

/* An empty value has no line. */
static void line(const struct sheet *sheet, const char *label, const char *value)
{
	if (!text_given(value))
		return;
	buf_printf(sheet->out, "%-27s ", label);
	display_escaped(sheet->out, value);
	buf_char(sheet->out, '\n');
}

static void number_line(const struct sheet *sheet, const char *label, int64_t number)
{
	line(sheet, label, format_integer(sheet->arena, number));
}

static void list_line(const struct sheet *sheet, const char *label, const struct text_list *list)
{
	line(sheet, label, text_join(sheet->arena, list, ","));
}

static void path_line(const struct sheet *sheet, const char *label, const char *hosts,
		      const char *path)
{
	if (text_given(path))
		line(sheet, label, arena_printf(sheet->arena, "%s%s", hosts, path));
}

/* What lacks its second half gets NONE for it. */
static void pairs_line(const struct sheet *sheet, const char *label, const struct text_list *pairs,
		       char sign)
{
	struct buf text = { .arena = sheet->arena };

	list_each (pair, pairs) {
		buf_join(&text, ",", *pair);
		if (!strchr(*pair, sign))
			buf_printf(&text, "%cNONE", sign);
	}
	line(sheet, label, buf_text(&text));
}

static void show_origin(const struct sheet *sheet, const struct ge_portrait *portrait)
{
	static const char *const origins[][2] = {
		{ "sge_o_home:", "HOME" }, { "sge_o_log_name:", "LOGNAME" },
		{ "sge_o_path:", "PATH" }, { "sge_o_shell:", "SHELL" },
		{ "sge_o_tz:", "TZ" },	   { "sge_o_workdir:", "WORKDIR" },
		{ "sge_o_host:", "HOST" },
	};
	const struct job *job = portrait->job;

	line(sheet, "job_number:",
	     job->id.number ? format_integer(sheet->arena, job->id.number) : "unassigned");
	if (job->id.number) {
		line(sheet, "exec_file:",
		     arena_printf(sheet->arena, "job_scripts/%" PRId64, job->id.number));
		line(sheet,
		     "submission_time:", format_time(sheet->arena, GE_LONG_DATE, job->submitted));
	}
	line(sheet, "owner:", job->owner);
	number_line(sheet, "uid:", portrait->detail->owner_id);
	line(sheet, "group:", job->group);
	if (portrait->group_id >= 0)
		number_line(sheet, "gid:", portrait->group_id);
	for (size_t i = 0; i < COUNT_OF(origins); i++)
		line(sheet, origins[i][0], variable_get(&portrait->origin, origins[i][1]));
}

static void show_options(const struct sheet *sheet, const struct ge_portrait *portrait)
{
	const struct job *job = portrait->job;
	const struct job_detail *detail = portrait->detail;
	const struct text_list *traits = &detail->traits;

	if (job->not_before)
		line(sheet,
		     "execution_time:", format_time(sheet->arena, GE_LONG_DATE, job->not_before));
	line(sheet, "account:", portrait->account);
	line(sheet, "cwd:", detail->start_folder);
	path_line(sheet, "stderr_path_list:", "NONE:NONE:", detail->error.path);
	line(sheet, "reserve:", ge_trait(traits, GE_RESERVE));
	line(sheet, "merge:", detail->join == JOIN_NONE ? "" : "y");
	list_line(sheet, "hard resource_list:", &portrait->asked.hard);
	list_line(sheet, "soft resource_list:", &portrait->asked.soft);
	line(sheet, "mail_options:", portrait->mail_letters);
	pairs_line(sheet, "mail_list:", &portrait->recipients, '@');
	line(sheet, "notify:", detail->stop_style == STOP_NOTIFY ? "TRUE" : "FALSE");
	line(sheet, "job_name:", job->name);
	path_line(sheet, "stdout_path_list:", "NONE:NONE:", detail->output.path);
	path_line(sheet, "stdin_path_list:", "NONE:NONE:", detail->input);
	if (job->priority)
		number_line(sheet, "priority:", job->priority);
	line(sheet, "jobshare:", text_or(ge_trait(traits, GE_JOB_SHARE), "0"));
	list_line(sheet, "hard_queue_list:", &portrait->asked.hard_queues);
	list_line(sheet, "soft_queue_list:", &portrait->asked.soft_queues);
	line(sheet, "restart:", ge_trait(traits, GE_RESTART));
	path_line(sheet, "shell_list:", "NONE:", detail->shell);
	pairs_line(sheet, "env_list:", &portrait->variables, '=');
	list_line(sheet, "job_args:", &portrait->arguments);
	line(sheet, "script_file:", portrait->script);
}

static void show_relations(const struct sheet *sheet, const struct ge_portrait *portrait)
{
	const struct job *job = portrait->job;
	const struct text_list *traits = &portrait->detail->traits;
	const char *binary = ge_trait(traits, GE_BINARY);

	if (*portrait->asked.pe) {
		buf_puts(sheet->out, "parallel environment:  ");
		display_escaped(sheet->out,
				arena_printf(sheet->arena, "%s range: %s", portrait->asked.pe,
					     portrait->asked.pe_range));
		buf_char(sheet->out, '\n');
	}
	list_line(sheet, "jid_predecessor_list (req):", &portrait->before.named);
	list_line(sheet, "jid_predecessor_list:", &portrait->before.left);
	list_line(sheet, "jid_successor_list:", &portrait->successors);
	list_line(sheet, "ja_ad_predecessor_list:", &portrait->before.arrays_left);
	list_line(sheet, "ja_ad_successor_list:", &portrait->array_successors);
	line(sheet, "project:", job->project);
	if (job->reservation)
		number_line(sheet, "ar_id:", job->reservation);
	line(sheet, "job-array tasks:",
	     text_or(ge_trait(traits, GE_TASKS), ge_tasks(sheet->arena, &job->array.all)));
	if (job->array.limit)
		number_line(sheet, "maximum concurrency:", job->array.limit);
	pairs_line(sheet, "context:", &portrait->context, '=');
	line(sheet, "binding:", "NONE");
	if (text_is(binary, "noshell") || (!*binary && portrait->detail->program.n))
		line(sheet, "job_type:", "binary,noshell");
	else
		line(sheet, "job_type:", *binary ? "binary" : "NONE");
}

static void show_runs(const struct sheet *sheet, const struct job_list *runs)
{
	struct arena *arena = sheet->arena;

	list_each (run, runs)
		if (job_is_placed(run))
			line(sheet, arena_printf(arena, "usage %9" PRId64 ":", ge_task_number(run)),
			     arena_printf(arena,
					  "cpu=%s, mem=0.00000 GB s, io=0.00000 GB, vmem=N/A, "
					  "maxvmem=%s",
					  format_duration(arena, run->used.cpu_ms / 1000),
					  run->used.peak_memory ?
						  ge_size(arena, run->used.peak_memory, 3) :
						  "N/A"));
	list_each (run, runs)
		if (job_is_placed(run))
			line(sheet,
			     arena_printf(arena, "binding %7" PRId64 ":", ge_task_number(run)),
			     "NONE");
	list_each (run, runs)
		if (run->in_error)
			line(sheet,
			     arena_printf(arena, "error reason %10" PRId64 ":     ",
					  ge_task_number(run)),
			     ge_error_reason(arena, run));
}

void ge_portrait_text(struct arena *arena, const struct ge_portrait *portrait, struct buf *out)
{
	const struct sheet sheet = { arena, out };

	buf_puts(out, GE_RECORD_RULE);
	show_origin(&sheet, portrait);
	show_options(&sheet, portrait);
	show_relations(&sheet, portrait);
	show_runs(&sheet, &portrait->runs);
	list_each (reason, &portrait->reasons)
		line(&sheet, reason == portrait->reasons.at ? "scheduling info:" : "", *reason);
}
