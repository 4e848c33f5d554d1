#include "cmd/g16summary.h"

#include "libcore/base/display.h"
#include "libcore/base/text.h"
#include "libcore/dialect/pbs/layouts.h"
#include "libcore/dialect/quote.h"

PRINTF_LIKE(3, 4) static void add_line(struct buf *out, const char *label, const char *format, ...)
{
	va_list arguments;

	buf_printf(out, "%-10s : ", label);
	va_start(arguments, format);
	display_escaped(out, arena_vprintf(out->arena, format, arguments));
	va_end(arguments);
	buf_char(out, '\n');
}

static struct text_list checkpoints_of(const struct gaussian_draft *draft)
{
	struct text_list shown = { 0 };

	list_each (name, &draft->files.checkpoints)
		list_add(draft->around.arena, &shown, draft_shown(draft, *name));
	return shown;
}

static void add_files(struct buf *out, const struct gaussian_draft *draft)
{
	const struct text_list checkpoints = checkpoints_of(draft);
	bool has_log = file_exists(surroundings_path(&draft->around, draft->log));

	add_line(out, "Input", "%s (%zu step%s, run from the copy %s)", draft->input, draft->steps,
		 plural((int64_t)draft->steps), draft_shown(draft, draft->copy));
	if (draft->restart)
		add_line(out, "Restart", "%s", draft->restart);
	add_line(out, "Log", "%s%s", draft_shown(draft, draft->log),
		 has_log ? " (the old one gets a number when the job starts)" : "");
	if (checkpoints.n)
		add_line(out, "Checkpoint", "%s%s", text_join(out->arena, &checkpoints, ", "),
			 draft->resumed_checkpoint ? " (backed up with a number)" : "");
	add_line(out, "Gaussian", "%s", text_or(draft->revision->name, "not found"));
}

void summary_show(struct buf *out, const struct gaussian_draft *draft, const struct reply *reply)
{
	const struct gaussian_options *options = draft->options;
	const struct sizing *sizing = &draft->sizing;
	const struct job *job = reply->jobs.at;
	struct arena *arena = out->arena;
	const char *script = draft_shown(draft, draft->script);

	add_files(out, draft);
	add_line(out, "Cores", "%" PRId64 " (%s)", sizing->amount.cores, sizing->cores_from);
	if (sizing->amount.gpus)
		add_line(out, "GPUs", "%" PRId64, sizing->amount.gpus);
	add_line(out, "Memory", "%%Mem=%" PRId64 "MB of %" PRId64 "MB (%s)",
		 sizing->gaussian_memory / MIB, sizing->amount.memory / MIB, sizing->memory_from);
	add_line(out, "Walltime", "%s (%s)", format_duration(arena, sizing->walltime),
		 sizing->walltime_from);
	add_line(out, "Queue", "%s", job->queue);
	if (*job->bill.jobtype)
		add_line(out, "Job type", "%s", job->bill.jobtype);
	add_line(out, "Cost", "%s", cost_sentence(arena, reply));
	if (options->renewals)
		add_line(out, "Restarts", "up to %" PRId64 ", each with that walltime and cost",
			 options->renewals);
	list_each (notice, &reply->details.at->notices)
		add_line(out, "Notice", "%s", *notice);
	if (options->dry_run)
		add_line(out, "Start", "%s", pbs_start_sentence(arena, reply));
	add_line(out, "Job script", "%s", script);
	if (options->dry_run)
		buf_puts(out, "Nothing was written or submitted.\n");
	else if (options->writes_only)
		buf_printf(out, "Nothing was submitted. To do that:\njsub %s%s\n",
			   *script == '-' ? "./" : "", text_quoted(arena, script));
}

static void draft_members(struct json *json, const struct gaussian_draft *draft)
{
	const struct text_list checkpoints = checkpoints_of(draft);

	json_text(json, "copy", draft_shown(draft, draft->copy));
	json_text(json, "script", draft_shown(draft, draft->script));
	json_text(json, "log", draft_shown(draft, draft->log));
	json_texts(json, "checkpoints", &checkpoints);
	json_int(json, "steps", (int64_t)draft->steps);
	json_text_or_null(json, "revision", draft->revision->name);
	json_text_or_null(json, "restart", draft->restart);
	json_int(json, "gaussian_mem_bytes", draft->sizing.gaussian_memory);
	json_text(json, "cores_from", draft->sizing.cores_from);
	json_text(json, "memory_from", draft->sizing.memory_from);
}

void summary_json(struct buf *out, const struct gaussian_draft *draft, bool is_accepted,
		  const struct reply *reply, const char *id)
{
	struct json json = { out };

	json_open(&json, NULL, '{');
	json_text(&json, "input", draft->input);
	json_literal(&json, "accepted", is_accepted ? "true" : "false");
	json_text_or_null(&json, "id", id);
	if (draft->script_text)
		draft_members(&json, draft);
	if (reply)
		pbs_dry_run_members(reply, &json);
	json_open(&json, "findings", '[');
	list_each (finding, &draft->findings.list) {
		json_open(&json, NULL, '{');
		json_text(&json, "level", level_names[finding->level]);
		json_text(&json, "file", finding->place.file);
		json_int_or_null(&json, "line", finding->place.line);
		json_text(&json, "text", finding->text);
		json_close(&json, '}');
	}
	json_close(&json, ']');
	json_close(&json, '}');
}

void summary_verdict(struct buf *out, const struct gaussian_draft *draft, bool is_accepted)
{
	display_escaped(out, draft->input);
	if (is_accepted)
		buf_printf(out, ": ok: %zu step%s, %" PRId64 " core%s, %%Mem=%" PRId64 "MB\n",
			   draft->steps, plural((int64_t)draft->steps), draft->sizing.amount.cores,
			   plural(draft->sizing.amount.cores), draft->sizing.gaussian_memory / MIB);
	else
		buf_puts(out, ": refused\n");
}
