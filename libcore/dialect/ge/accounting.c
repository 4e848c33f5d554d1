#include "libcore/dialect/ge/accounting.h"

#include "libcore/base/display.h"
#include "libcore/base/namemap.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/dialect/ge/asked.h"
#include "libcore/dialect/ge/instances.h"
#include "libcore/dialect/ge/words.h"

#include <fnmatch.h>
#include <signal.h>

#define NONE "NONE"
#define UNDEFINED "undefined"
#define SUM_TITLES \
	"    WALLCLOCK         UTIME         STIME           CPU             MEMORY" \
	"                 IO                IOW"

static const char *const titles[GE_KEY_COUNT] = { "HOST",    "CLUSTER QUEUE", "GROUP", "OWNER",
						  "PROJECT", "DEPARTMENT",    "PE",    "SLOTS",
						  "AR",	     "ACCOUNT" };

struct sum {
	const char *keys[GE_KEY_COUNT];
	int64_t wall_ms, cpu_ms;
};

static struct ge_asked asked_of(struct arena *arena, const struct past_job *job)
{
	return ge_asked(arena, job->dialect, &job->traits, &job->resources);
}

static const char *key_of(struct arena *arena, const struct past_job *job, enum ge_key key)
{
	switch (key) {
	case GE_BY_HOST:
		return text_or(arena_text(arena, job->nodes, strcspn(job->nodes, ",")), "UNKNOWN");
	case GE_BY_QUEUE:
		return job->queue;
	case GE_BY_GROUP:
		return job->group;
	case GE_BY_OWNER:
		return job->owner;
	case GE_BY_PROJECT:
		return text_or(job->project, NONE);
	case GE_BY_PE:
		return text_or(asked_of(arena, job).pe, NONE);
	case GE_BY_SLOTS:
		return format_integer(arena, job->amount.cores);
	case GE_BY_RESERVATION:
		return format_integer(arena, job->reservation);
	case GE_BY_ACCOUNT:
		return text_or(job->account, GE_DEFAULT_ACCOUNT);
	default:
		return GE_DEPARTMENT;
	}
}

static bool key_matches(struct arena *arena, const struct past_job *job, enum ge_key key,
			const char *pattern)
{
	if (key != GE_BY_QUEUE && key != GE_BY_HOST)
		return fnmatch(pattern, key_of(arena, job, key), 0) == 0;
	return ge_instance_matches(
		arena, key == GE_BY_HOST ? arena_printf(arena, "@%s", pattern) : pattern,
		job->queue, key_of(arena, job, GE_BY_HOST));
}

static bool matches(struct arena *arena, const struct past_job *job,
		    const struct ge_account_query *query)
{
	int64_t when = query->by_end || !job->started ? job->ended : job->started;

	if (when < query->begin || (query->end && when > query->end) ||
	    (query->name && fnmatch(query->name, job->name, 0) != 0 &&
	     !text_is(query->name, job->name)) ||
	    (query->tasks.n && !indices_contain(&query->tasks, job->id.index)))
		return false;
	for (enum ge_key key = 0; key < GE_KEY_COUNT; key++)
		if (text_given(query->keys[key]) && !key_matches(arena, job, key, query->keys[key]))
			return false;
	list_each (resource, &query->resources) {
		struct ge_asked asked = asked_of(arena, job);

		if (!text_listed(&asked.hard, *resource) && !variable_get(&asked.hard, *resource))
			return false;
	}
	return true;
}

bool ge_account_needs_details(const struct ge_account_query *query)
{
	return query->keys[GE_BY_PE] || query->keys[GE_BY_ACCOUNT] || query->resources.n;
}

bool ge_account_select(struct history *history, const struct ge_account_query *query,
		       struct error *err)
{
	struct arena scratch = { 0 };
	size_t kept = 0;
	bool ok = true;

	list_each (job, &history->jobs) {
		if (matches(&scratch, job, query))
			history->jobs.at[kept++] = *job;
		ok = ok && arena_check(&scratch, err);
		arena_reuse(&scratch);
	}
	history->jobs.n = kept;
	arena_free(&scratch);
	return ok;
}

static const char *failure_of(const struct past_job *job)
{
	switch (job->ending.cause) {
	case END_WALLTIME:
	case END_MEMORY:
	case END_CPU_TIME:
		return "37  : qmaster enforced h_rt, h_cpu, or h_vmem limit";
	case END_LOST:
	case END_NODE_RESTARTED:
		return "22  : execd doesn't know this job";
	case END_NOT_STARTED:
		if (strstr(job->reason, "cannot open its"))
			return "26  : opening input/output file";
		if (strstr(job->reason, "cannot enter the folder"))
			return "28  : changing into working directory";
		if (strstr(job->reason, "cannot run"))
			return "27  : searching requested shell";
		break;
	default:
		if (job->ending.cause == END_EXITED && !job->ending.signal)
			return "0    ";
		if (job->started)
			return "100 : assumedly after job";
	}
	return "1   : assumedly before job";
}

static void field(struct buf *out, const char *name, const char *value, int width)
{
	size_t start = out->size;

	buf_printf(out, "%-13s", name);
	display_escaped(out, value);
	int used = (int)(out->size - start) - 13;
	buf_fill(out, ' ', (size_t)MAX(width - used, 0));
	buf_char(out, '\n');
}

static void padded(struct buf *out, const char *name, const char *value)
{
	field(out, name, value, 20);
}

static void add_option(struct buf *text, const char *option, const struct text_list *values)
{
	if (values->n)
		buf_join(text, " ",
			 arena_printf(text->arena, "%s %s", option,
				      text_join(text->arena, values, ",")));
}

static int by_text(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static const char *category_of(struct arena *arena, const struct past_job *job)
{
	struct ge_asked asked = asked_of(arena, job);
	struct buf text = { .arena = arena };

	list_sort(&asked.hard, by_text);
	list_sort(&asked.soft, by_text);
	add_option(&text, "-q", &asked.hard_queues);
	add_option(&text, "-l", &asked.hard);
	add_option(&text, "-soft -l", &asked.soft);
	if (*asked.pe)
		buf_join(&text, " ", arena_printf(arena, "-pe %s %s", asked.pe, asked.pe_range));
	if (*job->project)
		buf_join(&text, " ", arena_printf(arena, "-P %s", job->project));
	return text_or(buf_text(&text), NONE);
}

static void show_usage(struct arena *arena, const struct past_job *job, struct buf *out)
{
	static const char *const counters[] = { "ru_minflt",  "ru_majflt",   "ru_nswap",
						"ru_inblock", "ru_oublock",  "ru_msgsnd",
						"ru_msgrcv",  "ru_nsignals", "ru_nvcsw",
						"ru_nivcsw" };
	double cpu = (double)job->used.cpu_ms / 1000;
	const char *peak = ge_size(arena, job->used.peak_memory, 3);

	buf_printf(out,
		   "ru_wallclock %" PRId64 "s\nru_utime     %.3fs\nru_stime     0.000s\n"
		   "ru_maxrss    %sB\nru_ixrss     0.000B\nru_ismrss    0.000B\n"
		   "ru_idrss     0.000B\nru_isrss     0.000B\n",
		   job->used.wall_ms / 1000, cpu, peak);
	for (size_t i = 0; i < COUNT_OF(counters); i++)
		padded(out, counters[i], "0");
	buf_printf(out,
		   "cpu          %.3fs\nmem          0.000Bs\nio           0.000B\n"
		   "iow          0.000s\nmaxvmem      %sB\n",
		   cpu, peak);
}

static void show_record(struct arena *arena, const struct past_job *job, struct buf *out)
{
	bool has_run = job->started && job->ending.cause != END_NOT_STARTED;
	int64_t status = ge_exit_status(&job->ending), signal = status - GE_BY_SIGNAL;

	buf_puts(out, GE_RECORD_RULE);
	padded(out, "qname", job->queue);
	padded(out, "hostname", key_of(arena, job, GE_BY_HOST));
	padded(out, "group", job->group);
	padded(out, "owner", job->owner);
	padded(out, "project", key_of(arena, job, GE_BY_PROJECT));
	padded(out, "department", GE_DEPARTMENT);
	padded(out, "jobname", job->name);
	padded(out, "jobnumber", format_integer(arena, job->id.number));
	if (job->id.index == NO_INDEX)
		field(out, "taskid", UNDEFINED, 0);
	else
		padded(out, "taskid", format_integer(arena, job->id.index));
	padded(out, "account", key_of(arena, job, GE_BY_ACCOUNT));
	padded(out, "priority", format_integer(arena, job->priority));
	field(out, "qsub_time", format_time(arena, GE_LONG_DATE, job->submitted), 0);
	field(out, "start_time", has_run ? format_time(arena, GE_LONG_DATE, job->started) : "-/-",
	      0);
	field(out, "end_time", has_run ? format_time(arena, GE_LONG_DATE, job->ended) : "-/-", 0);
	padded(out, "granted_pe", key_of(arena, job, GE_BY_PE));
	padded(out, "slots", key_of(arena, job, GE_BY_SLOTS));
	field(out, "failed", failure_of(job), 0);
	buf_printf(out, "exit_status  %-20" PRId64, status);
	if (signal > 0 && signal < NSIG)
		buf_printf(out, " (%s)", strsignal((int)signal));
	buf_char(out, '\n');
	show_usage(arena, job, out);
	if (job->reservation)
		padded(out, "arid", key_of(arena, job, GE_BY_RESERVATION));
	else
		field(out, "arid", UNDEFINED, 0);
	field(out, "ar_sub_time", UNDEFINED, 0);
	field(out, "category", category_of(arena, job), 0);
}

bool ge_show_accounts(const struct history *history, struct sink *sink, struct error *err)
{
	struct arena scratch = { 0 };
	bool ok = true;

	for (size_t i = 0; ok && i < history->jobs.n; i++) {
		show_record(&scratch, &history->jobs.at[i], &sink->text);
		ok = sink_settle(sink, &scratch, err);
	}
	arena_free(&scratch);
	return ok;
}

static bool is_number(enum ge_key key)
{
	return key == GE_BY_SLOTS || key == GE_BY_RESERVATION;
}

static int by_keys(const void *left, const void *right)
{
	const struct sum *a = *(struct sum *const *)left, *b = *(struct sum *const *)right;

	for (enum ge_key key = 0; key < GE_KEY_COUNT; key++)
		if (a->keys[key] && !text_is(a->keys[key], b->keys[key]))
			return is_number(key) ? strverscmp(a->keys[key], b->keys[key]) :
						strcmp(a->keys[key], b->keys[key]);
	return 0;
}

struct sum_list LIST_OF(struct sum *);

static struct sum_list add_up(struct arena *arena, const struct history *history,
			      const struct ge_account_query *query)
{
	struct sum_list sums = { 0 };
	struct namemap known = { 0 };

	list_each (job, &history->jobs) {
		struct buf name = { .arena = arena };
		struct sum fresh = { 0 };

		for (enum ge_key key = 0; key < GE_KEY_COUNT; key++) {
			if (!query->keys[key])
				continue;
			fresh.keys[key] = key_of(arena, job, key);
			buf_printf(&name, "%zu:%s", strlen(fresh.keys[key]), fresh.keys[key]);
		}
		struct sum *sum = namemap_get(&known, buf_text(&name));
		if (!sum) {
			if (!(sum = arena_alloc(arena, 1, sizeof *sum)))
				break;
			*sum = fresh;
			namemap_put(arena, &known, buf_text(&name), sum);
			list_add(arena, &sums, sum);
		}
		sum->wall_ms = add_capped(sum->wall_ms, job->used.wall_ms);
		sum->cpu_ms = add_capped(sum->cpu_ms, job->used.cpu_ms);
	}
	list_sort(&sums, by_keys);
	return sums;
}

bool ge_show_account_sums(struct arena *arena, const struct history *history,
			  const struct ge_account_query *query, struct buf *out, struct error *err)
{
	struct sum_list sums = add_up(arena, history, query);
	int widths[GE_KEY_COUNT] = { 0 }, total = 0;

	if (!arena_check(arena, err))
		return false;
	for (enum ge_key key = 0; key < GE_KEY_COUNT; key++) {
		if (!query->keys[key])
			continue;
		widths[key] = is_number(key) ? 5 : (int)strlen(titles[key]);
		widths[key] = MAX(widths[key], display_width(query->keys[key]));
		list_each (sum, &sums)
			widths[key] = MAX(widths[key], display_width((*sum)->keys[key]));
		buf_printf(out, "%-*s ", widths[key], titles[key]);
		total += widths[key] + 1;
	}
	buf_printf(out, "%s" SUM_TITLES "\n", total ? "" : "Total System Usage\n");
	buf_fill(out, '=', (size_t)total + strlen(SUM_TITLES));
	buf_char(out, '\n');
	list_each (sum, &sums) {
		double cpu = (double)(*sum)->cpu_ms / 1000;

		for (enum ge_key key = 0; key < GE_KEY_COUNT; key++) {
			if (!query->keys[key])
				continue;
			display_cell(out, (*sum)->keys[key], widths[key],
				     is_number(key) ? CELL_RIGHT : CELL_WHOLE);
			buf_char(out, ' ');
		}
		buf_printf(out, "%13" PRId64 " %13.3f %13.3f %13.3f %18.3f %18.3f %18.3f\n",
			   (*sum)->wall_ms / 1000, cpu, 0.0, cpu, 0.0, 0.0, 0.0);
	}
	return true;
}
