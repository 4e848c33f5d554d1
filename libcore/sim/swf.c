#include "libcore/sim/swf.h"

#include "libcore/base/display.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"

#define OWN_HEADER "; Computer: tickq\n"

enum {
	NUMBER,
	SUBMIT,
	WAIT,
	RUN,
	GOT,
	CPU,
	USED_MEMORY,
	ASKED,
	REQUEST,
	MEMORY,
	STATUS,
	USER,
	GROUP,
	PROGRAM,
	QUEUE,
	FIELDS = 18
};

struct reader {
	struct arena *arena;
	struct trace *trace;
	struct namemap names;
	bool keep_unlimited;
};

/* A fraction is cut off. */
static bool scan_field(const char **at, int64_t *value)
{
	bool negative = **at == '-';

	*at += negative;
	if (!scan_digits(at, value))
		return false;
	if (**at == '.')
		*at += 1 + strspn(*at + 1, DIGITS);
	*value = negative ? -*value : *value;
	return **at == ' ' || **at == '\t' || **at == '\n' || !**at;
}

static const char *name_of(struct reader *reader, int64_t number)
{
	char digits[24];

	if (number < 0 || snprintf(digits, sizeof digits, "%" PRId64, number) < 0)
		return "";
	char *name = namemap_get(&reader->names, digits);
	if (!name && (name = arena_alloc(reader->arena, 1, sizeof digits)))
		namemap_put(reader->arena, &reader->names, memcpy(name, digits, sizeof digits),
			    name);
	return name ? name : "";
}

static const char *fault_of(const struct reader *reader, const int64_t *field, int64_t cores)
{
	if (field[SUBMIT] < 0)
		return "no submit time";
	if (field[RUN] <= 0)
		return "no run time";
	if (field[REQUEST] <= 0 && !reader->keep_unlimited)
		return "no requested time (see --keep-unlimited)";
	if (field[SUBMIT] > TRACE_TIME_LIMIT ||
	    MIN(field[RUN], field[REQUEST] > 0 ? field[REQUEST] : INT64_MAX) > DURATION_LIMIT)
		return "times beyond a hundred years";
	return cores <= 0 ? "no processors" : NULL;
}

static void add_job(struct reader *reader, const int64_t *field)
{
	int64_t cores = field[ASKED] > 0 ? field[ASKED] : field[GOT],
		walltime = MIN(MAX(field[REQUEST], 0), DURATION_LIMIT);
	const char *fault = fault_of(reader, field, cores),
		   *group = fault ? "" : name_of(reader, field[GROUP]);

	if (fault)
		drops_count(reader->arena, &reader->trace->drops, fault);
	else
		list_add(reader->arena, &reader->trace->jobs,
			 (struct trace_job){
				 field[NUMBER], field[SUBMIT],
				 walltime ? MIN(field[RUN], walltime) : field[RUN], walltime, cores,
				 field[CPU] < 0 ? 1 : MIN((float)field[CPU] / (float)field[RUN], 1),
				 name_of(reader, field[USER]), group, group,
				 name_of(reader, field[QUEUE]), "", NULL, field[WAIT],
				 (int)MIN(MAX(field[STATUS], -1), 5) });
}

static bool parse_job(struct reader *reader, const char *at, struct error *err)
{
	int64_t field[FIELDS];
	int count = 0;

	for (; count < FIELDS && *at && *at != '\n' && *at != ';'; count++) {
		const char *word = at;

		if (!scan_field(&at, &field[count]))
			return fail(
				err, ERROR_SYSTEM,
				"field %d, \"%.*s\", is not a number that a log in SWF could have",
				count + 1, (int)MIN(strcspn(word, BLANKS "\n"), 40), word);
		while (*at == ' ' || *at == '\t')
			at++;
	}
	if (*at && *at != '\n' && *at != ';')
		return fail(err, ERROR_SYSTEM,
			    "the line has over %d fields; is a line end missing?", FIELDS);
	if (count <= REQUEST)
		return fail(err, ERROR_SYSTEM,
			    "the line has %d field%s; a job in SWF has %d, of which the first %d "
			    "are needed",
			    count, plural(count), FIELDS, REQUEST + 1);
	while (count < FIELDS)
		field[count++] = -1;
	add_job(reader, field);
	return reader->trace->jobs.n <= TRACE_JOB_LIMIT ||
	       fail(err, ERROR_SYSTEM, "the log has over %d jobs; cut it into periods",
		    TRACE_JOB_LIMIT);
}

static void parse_header(const char *line, const char *key, int64_t most, int64_t *value)
{
	const char *at = text_after(line + strspn(line, BLANKS ";"), key);
	int64_t number;

	if (at && !*value && (at += strspn(at, BLANKS), scan_digits(&at, &number)) &&
	    number <= most)
		*value = number;
}

static size_t count_job_lines(const char *line)
{
	size_t count = 0;

	for (; *line && count <= TRACE_JOB_LIMIT; line += strspn(line, BLANKS "\n")) {
		count += *line != ';';
		line = strchrnul(line, '\n');
	}
	return count;
}

bool swf_parse(struct arena *arena, const char *path, struct bytes text, bool keep_unlimited,
	       struct trace *trace, struct error *err)
{
	struct reader reader = { arena, trace, .keep_unlimited = keep_unlimited };
	int number = 1;

	/* A list that grew as it went would take up to four times the memory. */
	if (!list_make_room(arena, &trace->jobs, sizeof *trace->jobs.at,
			    count_job_lines(text.data)))
		return out_of_memory(err);
	for (const char *line = text.data; *line; number++) {
		const char *at = line + strspn(line, BLANKS), *end = strchrnul(at, '\n');

		if (*at == ';') {
			parse_header(at, "MaxProcs:", INT64_MAX, &trace->procs);
			parse_header(at, "UnixStartTime:", TRACE_TIME_LIMIT, &trace->began);
			/* Here a job may lack a walltime, so that is no gap in the record. */
			reader.keep_unlimited |= text_after(at, OWN_HEADER) != NULL;
		} else if (at < end && !parse_job(&reader, at, err)) {
			error_locate(err, trace_file_name(path), number);
			return false;
		}
		line = end + (*end != '\0');
	}
	return arena_check(arena, err);
}

struct numbering {
	const char *kind;
	struct namemap numbers;
	struct buf legend;
	bool has_names; /* else all are numbers, which stay: a configuration may name them */
};

static int64_t number_of(struct numbering *numbering, const char *name)
{
	struct arena *arena = numbering->legend.arena;
	int64_t *number = namemap_get(&numbering->numbers, name), own;

	if (!numbering->has_names)
		return scan_digits(&name, &own) ? own : -1;
	if (number || !*name || !(number = arena_alloc(arena, 1, sizeof *number)))
		return number ? *number : -1;
	namemap_put(arena, &numbering->numbers, name, number);
	*number = (int64_t)numbering->numbers.count;
	buf_printf(&numbering->legend, "; Note: %s %" PRId64 " is ", numbering->kind, *number);
	display_escaped(&numbering->legend, name);
	buf_char(&numbering->legend, '\n');
	return *number;
}

static bool is_name(const char *name)
{
	return *name &&
	       (!text_only(name, DIGITS) || strlen(name) > 18 || (*name == '0' && name[1]));
}

void swf_format(const struct trace *trace, struct buf *out)
{
	struct numbering users = { "user", .legend.arena = out->arena },
			 groups = { "group", .legend.arena = out->arena },
			 queues = { "queue", .legend.arena = out->arena };
	int64_t number = 0;

	list_each (job, &trace->jobs) {
		users.has_names |= is_name(job->user);
		groups.has_names |= is_name(text_or(job->project, job->group));
		queues.has_names |= is_name(job->queue);
	}
	buf_printf(out,
		   "; Version: 2.2\n" OWN_HEADER "; MaxJobs: %zu\n; MaxRecords: %zu\n; "
		   "UnixStartTime: %" PRId64 "\n; MaxProcs: %" PRId64 "\n",
		   trace->jobs.n, trace->jobs.n, trace->began, trace->procs);
	list_each (job, &trace->jobs) {
		int64_t memory =
			job->shape ? resources_total(job->shape).memory / job->cores / KIB : 0;
		int64_t user = number_of(&users, job->user),
			group = number_of(&groups, text_or(job->project, job->group)),
			queue = number_of(&queues, job->queue);

		buf_printf(out,
			   "%" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64
			   " %.0f -1 %" PRId64 " %" PRId64 " %" PRId64 " %d %" PRId64 " %" PRId64
			   " -1 %" PRId64 " -1 -1 -1\n",
			   ++number, job->submit, job->waited, job->run, job->cores,
			   (double)job->busy * (double)job->run, job->cores,
			   job->walltime ? job->walltime : -1, memory ? memory : -1, job->status,
			   user, group, queue);
	}
	buf_printf(out, "%s%s%s", buf_text(&users.legend), buf_text(&groups.legend),
		   buf_text(&queues.legend));
}
