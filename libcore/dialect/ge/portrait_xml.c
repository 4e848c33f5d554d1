/* One job as qstat -j -xml prints it. The numeric codes are those of Grid Engine's own records. */
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/dialect/ge/portrait.h"
#include "libcore/dialect/ge/traits.h"

enum { TYPE_INTEGER = 1, TYPE_TEXT = 2, TYPE_TIME = 3, TYPE_MEMORY = 4 };
enum { STATUS_RUNNING = 128, KIND_ARRAY = 128, KIND_BINARY = 64, KIND_NO_SHELL = 256 };
enum { MAIL_AT_ABORT = 1 << 18, MAIL_AT_BEGIN = 1 << 19, MAIL_AT_END = 1 << 20 };

static const char *truth(bool value)
{
	return value ? "true" : "false";
}

static void zeros(struct arena *arena, struct document *document, const char *tags)
{
	struct text_list list = text_split(arena, tags, ' ');

	list_each (tag, &list)
		document_text(document, *tag, "0");
}

/* <LIST> <ITEM> <LEAF>text</LEAF> </ITEM>... </LIST> */
static void show_list(struct document *document, const char *list, const char *item,
		      const char *leaf, const struct text_list *texts)
{
	if (!texts->n)
		return;
	document_open(document, list);
	list_each (text, texts) {
		document_open(document, item);
		if (text_is(leaf, "JRE_job_name"))
			document_text(document, "JRE_job_number", "0");
		document_text(document, leaf, *text);
		document_close(document, item);
	}
	document_close(document, list);
}

static void show_path(struct document *document, const char *list, const char *path)
{
	if (!text_given(path))
		return;
	document_open(document, list);
	document_open(document, "path_list");
	document_text(document, "PN_path", path);
	document_text(document, "PN_host", "");
	document_text(document, "PN_file_host", "");
	document_text(document, "PN_file_staging", "false");
	document_close(document, "path_list");
	document_close(document, list);
}

static void show_variables(struct arena *arena, struct document *document, const char *item,
			   const char *prefix, const struct text_list *variables)
{
	list_each (variable, variables) {
		document_open(document, item);
		document_text(document, "VA_variable",
			      arena_printf(arena, "%s%s", prefix, ge_pair_name(arena, *variable)));
		if (strchr(*variable, '='))
			document_text(document, "VA_value", ge_pair_value(*variable));
		document_close(document, item);
	}
}

static int type_of(const char *name, const char *value, int64_t *amount)
{
	struct error ignored;

	if ((strstr(name, "_rt") || strstr(name, "_cpu")) &&
	    parse_duration(name, value, amount, &ignored))
		return TYPE_TIME;
	if (parse_size(name, value, amount, &ignored))
		return text_only(value, DIGITS) && !strstr(name, "mem") ? TYPE_INTEGER :
									  TYPE_MEMORY;
	*amount = 0;
	return TYPE_TEXT;
}

static void show_resources(struct arena *arena, struct document *document, const char *list,
			   const struct text_list *resources)
{
	if (!resources->n)
		return;
	document_open(document, list);
	list_each (resource, resources) {
		const char *name = ge_pair_name(arena, *resource),
			   *value = ge_pair_value(*resource);
		int64_t amount;

		document_open(document, "qstat_l_requests");
		document_text(document, "CE_name", name);
		document_number(document, "CE_valtype", type_of(name, value, &amount));
		document_text(document, "CE_stringval", value);
		document_text(document, "CE_doubleval", arena_printf(arena, "%f", (double)amount));
		zeros(arena, document, "CE_relop CE_consumable CE_dominant");
		document_text(document, "CE_pj_doubleval", "0.000000");
		zeros(arena, document, "CE_pj_dominant CE_requestable CE_tagged");
		document_close(document, "qstat_l_requests");
	}
	document_close(document, list);
}

static void show_recipients(struct arena *arena, const struct ge_portrait *portrait,
			    struct document *document)
{
	const char *item = text_given(portrait->detail->mail_users) ? "mail_list" : "element";

	document_open(document, "JB_mail_list");
	list_each (recipient, &portrait->recipients) {
		const char *host = strchr(*recipient, '@');

		document_open(document, item);
		document_text(document, "MR_user",
			      arena_text(arena, *recipient, strcspn(*recipient, "@")));
		document_text(document, "MR_host", host ? host + 1 : "");
		document_close(document, item);
	}
	document_close(document, "JB_mail_list");
}

static void show_usage(struct arena *arena, struct document *document, struct consumption used)
{
	const struct {
		const char *name;
		double value;
	} amounts[] = { { "cpu", (double)used.cpu_ms / 1000 },
			{ "maxvmem", (double)used.peak_memory } };

	document_open(document, "JAT_scaled_usage_list");
	for (size_t i = 0; i < COUNT_OF(amounts); i++) {
		document_open(document, "scaled");
		document_text(document, "UA_name", amounts[i].name);
		document_text(document, "UA_value", arena_printf(arena, "%f", amounts[i].value));
		document_close(document, "scaled");
	}
	document_close(document, "JAT_scaled_usage_list");
}

static void show_runs(struct arena *arena, const struct job_list *runs, struct document *document)
{
	bool any = false;

	list_each (run, runs) {
		if (!job_is_placed(run) && !run->in_error)
			continue;
		if (!any)
			document_open(document, "JB_ja_tasks");
		any = true;
		document_open(document, "ulong_sublist");
		document_number(document, "JAT_status", job_is_placed(run) ? STATUS_RUNNING : 0);
		document_number(document, "JAT_task_number", ge_task_number(run));
		if (run->used.peak_memory)
			show_usage(arena, document, run->used);
		if (run->in_error) {
			document_open(document, "JAT_message_list");
			document_open(document, "ulong_sublist");
			document_number(document, "QIM_type", 1);
			document_text(document, "QIM_message", ge_error_reason(arena, run));
			document_close(document, "ulong_sublist");
			document_close(document, "JAT_message_list");
		}
		document_number(document, "JAT_start_time", run->started);
		document_text(document, "JAT_ntix", "0.000000");
		document_close(document, "ulong_sublist");
	}
	if (any)
		document_close(document, "JB_ja_tasks");
}

static void show_ranges(struct document *document, const char *list, const char *item,
			const struct indices *ranges)
{
	document_open(document, list);
	list_each (range, ranges) {
		document_open(document, item);
		document_number(document, "RN_min", range->first);
		document_number(document, "RN_max", range->last);
		document_number(document, "RN_step", range->step);
		document_close(document, item);
	}
	document_close(document, list);
}

/* N, N-M or N,M; for what is missing, the slots that it got. */
static void show_pe(const struct ge_portrait *portrait, struct document *document)
{
	const char *at = portrait->asked.pe_range;
	struct run range = { .step = 1 };

	if (!scan_digits(&at, &range.first))
		range.first = 1;
	at += *at != '\0';
	if (!scan_digits(&at, &range.last))
		range.last = MAX(range.first, resources_total(&portrait->job->resources).cores);
	document_text(document, "JB_pe", portrait->asked.pe);
	show_ranges(document, "JB_pe_range", "ranges", &(struct indices){ &range, 1 });
}

static void show_submission(struct arena *arena, const struct ge_portrait *portrait,
			    struct document *document)
{
	const struct job *job = portrait->job;
	const struct job_detail *detail = portrait->detail;
	const struct ge_asked *asked = &portrait->asked;

	document_number(document, "JB_job_number", job->id.number);
	document_number(document, "JB_ar", job->reservation);
	document_text(document, "JB_exec_file",
		      arena_printf(arena, "job_scripts/%" PRId64, job->id.number));
	document_number(document, "JB_submission_time", job->submitted);
	document_text(document, "JB_owner", job->owner);
	document_number(document, "JB_uid", detail->owner_id);
	document_text(document, "JB_group", job->group);
	if (portrait->group_id >= 0)
		document_number(document, "JB_gid", portrait->group_id);
	document_text(document, "JB_account", portrait->account);
	document_text(document, "JB_merge_stderr", truth(detail->join != JOIN_NONE));
	show_recipients(arena, portrait, document);
	if (*job->project)
		document_text(document, "JB_project", job->project);
	document_text(document, "JB_notify", truth(detail->stop_style == STOP_NOTIFY));
	document_text(document, "JB_job_name", job->name);
	show_path(document, "JB_stdout_path_list", detail->output.path);
	document_text(document, "JB_jobshare",
		      text_or(ge_trait(&detail->traits, GE_JOB_SHARE), "0"));
	show_resources(arena, document, "JB_hard_resource_list", &asked->hard);
	show_resources(arena, document, "JB_soft_resource_list", &asked->soft);
	show_list(document, "JB_hard_queue_list", "destin_ident_list", "QR_name",
		  &asked->hard_queues);
	show_list(document, "JB_soft_queue_list", "destin_ident_list", "QR_name",
		  &asked->soft_queues);
	show_path(document, "JB_shell_list", detail->shell);
	document_open(document, "JB_env_list");
	show_variables(arena, document, "job_sublist", "__SGE_PREFIX__O_", &portrait->origin);
	show_variables(arena, document, "job_sublist", "", &portrait->variables);
	document_close(document, "JB_env_list");
	show_list(document, "JB_job_args", "element", "ST_name", &portrait->arguments);
	document_text(document, "JB_script_file", portrait->script);
}

static void show_relations(const struct ge_portrait *portrait, struct document *document)
{
	const struct ge_predecessors *before = &portrait->before;

	show_list(document, "JB_jid_predecessor_list", "job_predecessors", "JRE_job_number",
		  &before->left);
	show_list(document, "JB_jid_request_list", "element", "JRE_job_name", &before->named);
	show_list(document, "JB_jid_successor_list", "ulong_sublist", "JRE_job_number",
		  &portrait->successors);
	show_list(document, "JB_ja_ad_predecessor_list", "job_predecessors_ad", "JRE_job_number",
		  &before->arrays_left);
	show_list(document, "JB_ja_ad_request_list", "element", "JRE_job_name",
		  &before->arrays_named);
	show_list(document, "JB_ja_ad_successor_list", "ulong_sublist", "JRE_job_number",
		  &portrait->array_successors);
}

static void show_settings(struct arena *arena, const struct ge_portrait *portrait,
			  struct document *document)
{
	const struct job *job = portrait->job;
	const struct text_list *traits = &portrait->detail->traits;
	const char *restart = ge_trait(traits, GE_RESTART), *binary = ge_trait(traits, GE_BINARY);
	const struct indices single = { &(struct run){ 1, 1, 1 }, 1 };

	zeros(arena, document, "JB_deadline");
	document_number(document, "JB_execution_time", job->not_before);
	zeros(arena, document, "JB_checkpoint_attr JB_checkpoint_interval");
	document_text(document, "JB_reserve", truth(*ge_trait(traits, GE_RESERVE)));
	document_number(document, "JB_mail_options",
			(job->mail & MAIL_ABORT ? MAIL_AT_ABORT : 0) |
				(job->mail & MAIL_BEGIN ? MAIL_AT_BEGIN : 0) |
				(job->mail & MAIL_END ? MAIL_AT_END : 0));
	show_path(document, "JB_stdin_path_list", portrait->detail->input);
	document_number(document, "JB_priority", job->priority - PRIORITY_LEAST);
	document_number(document, "JB_restart", (*restart != '\0') + (*restart == 'n'));
	zeros(arena, document, "JB_verify JB_script_size");
	if (*portrait->asked.pe)
		show_pe(portrait, document);
	zeros(arena, document,
	      "JB_verify_suitable_queues JB_soft_wallclock_gmt JB_hard_wallclock_gmt "
	      "JB_override_tickets JB_version");
	show_ranges(document, "JB_ja_structure", "task_id_range",
		    job_is_array(job) ? &job->array.all : &single);
	document_number(document, "JB_type",
			(job_is_array(job) ? KIND_ARRAY : 0) | (*binary ? KIND_BINARY : 0) |
				(text_is(binary, "noshell") ? KIND_NO_SHELL : 0));
	document_open(document, "JB_binding");
	document_open(document, "element");
	document_text(document, "BN_strategy", "no_job_binding");
	zeros(arena, document,
	      "BN_type BN_parameter_n BN_parameter_socket_offset BN_parameter_core_offset "
	      "BN_parameter_striding_step_size");
	document_text(document, "BN_parameter_explicit", "no_explicit_binding");
	document_close(document, "element");
	document_close(document, "JB_binding");
	document_number(document, "JB_ja_task_concurrency", job->array.limit);
	document_text(document, "JB_nurg", "0.000000");
}

void ge_portrait_xml(struct arena *arena, const struct ge_portrait *portrait,
		     struct document *document)
{
	document_open(document, "element");
	show_submission(arena, portrait, document);
	show_runs(arena, &portrait->runs, document);
	if (portrait->context.n) {
		document_open(document, "JB_context");
		show_variables(arena, document, "context_list", "", &portrait->context);
		document_close(document, "JB_context");
	}
	if (text_given(portrait->detail->start_folder))
		document_text(document, "JB_cwd", portrait->detail->start_folder);
	show_path(document, "JB_stderr_path_list", portrait->detail->error.path);
	show_relations(portrait, document);
	show_settings(arena, portrait, document);
	document_close(document, "element");
}
