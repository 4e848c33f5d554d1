#include "libcore/sim/trace.h"

#include "libcore/base/file.h"
#include "libcore/base/hostrange.h"
#include "libcore/base/keysort.h"
#include "libcore/base/process.h"
#include "libcore/base/text.h"
#include "libcore/base/textfile.h"
#include "libcore/base/units.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define FILE_LIMIT ((size_t)GIB)
#define GZIP_MAGIC "\x1f\x8b"

void drops_count(struct arena *arena, struct drop_list *drops, const char *reason)
{
	list_each (drop, drops) {
		if (text_is(drop->reason, reason)) {
			drop->count++;
			return;
		}
	}
	list_add(arena, drops, (struct drop){ reason, 1 });
}

static bool read_whole(int fd, const char *path, struct buf *text, struct error *err)
{
	return fd_read_all(fd, FILE_LIMIT, text) ||
	       (errno == EFBIG ? fail(err, ERROR_SYSTEM,
				      "%s holds over 1gb of text; cut it into periods", path) :
				 fail_errno(err, "cannot read %s", path));
}

static bool unpack(struct arena *arena, const char *path, struct buf *text, struct error *err)
{
	struct spawn gzip = { .standard_fds = { memfd_create("tickq", MFD_CLOEXEC), NO_FD,
						NO_FD } };
	int *packed = &gzip.standard_fds[STDIN_FILENO], ends[2] = { NO_FD, NO_FD }, status = 0;
	pid_t pid = 0;

	text_add(arena, &gzip.command, "gzip", "-dc", NULL);
	bool ok = (*packed >= 0 && fd_write_all(*packed, text->data, text->size) &&
		   lseek(*packed, 0, SEEK_SET) == 0 && pipe2(ends, O_CLOEXEC) == 0) ||
		  fail_errno(err, "cannot unpack %s", path);
	gzip.standard_fds[STDOUT_FILENO] = ends[1];
	ok = ok && process_spawn(arena, &gzip, &pid, err);
	fd_close(packed);
	fd_close(&ends[1]);
	buf_truncate(text, 0);
	ok = ok && read_whole(ends[0], path, text, err);
	fd_close(&ends[0]);
	if (pid > 0 && (waitpid(pid, &status, 0) < 0 || status) && ok)
		return fail(err, ERROR_SYSTEM, "%s is cut short or damaged; gzip -t says more",
			    path);
	return ok;
}

const char *trace_file_name(const char *path)
{
	return text_is(path, "-") ? "standard input" : path;
}

bool trace_read_file(struct arena *arena, const char *path, struct bytes *text, struct error *err)
{
	int fd = text_is(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	struct buf contents = { .arena = arena };

	path = trace_file_name(path);
	bool ok = fd >= 0 ? read_whole(fd, path, &contents, err) :
			    fail_errno(err, "cannot read %s", path);

	fd_close(&fd);
	if (!ok ||
	    (text_after(buf_text(&contents), GZIP_MAGIC) && !unpack(arena, path, &contents, err)))
		return false;
	*text = textfile_normalise(arena, buf_bytes(&contents));
	return arena_check(arena, err) &&
	       (strlen(text->data) == text->size ||
		fail(err, ERROR_SYSTEM, "%s is not a text file, nor one that gzip has packed",
		     path));
}

static struct text_list words_of(struct arena *arena, const char *line)
{
	struct text_list words = { 0 };

	for (size_t length; line += strspn(line, BLANKS), (length = strcspn(line, BLANKS "#;"));
	     line += length)
		list_add(arena, &words, arena_text(arena, line, length));
	return words;
}

static bool parse_outage(struct arena *arena, const struct text_list *words, struct outage *outage,
			 struct error *err)
{
	if (words->n < 3 || words->n > 4 ||
	    (words->n == 4 && !text_is(words->at[3], "failure") &&
	     !text_is(words->at[3], "maintenance")))
		return fail(err, ERROR_VALUE,
			    "a line must read START END all|COUNT|NODES, and then failure or "
			    "maintenance");
	outage->is_failure = words->n == 3 || text_is(words->at[3], "failure");
	if (!parse_duration("the start", words->at[0], &outage->start, err) ||
	    !parse_duration("the end", words->at[1], &outage->end, err))
		return false;
	if (outage->end <= outage->start)
		return fail(err, ERROR_VALUE, "the outage must end after it starts");
	if (text_only(words->at[2], DIGITS))
		return parse_integer("the count", words->at[2], 1, CORE_LIMIT, &outage->count, err);
	return text_is(words->at[2], "all") ||
	       hostrange_expand(arena, words->at[2], &outage->nodes, err);
}

bool trace_parse_outages(struct arena *arena, const char *path, struct bytes text,
			 struct trace *trace, struct error *err)
{
	struct text_list lines = text_split(arena, text.data, '\n');

	for (size_t i = 0; i < lines.n; i++) {
		struct text_list words = words_of(arena, lines.at[i]);
		struct outage outage = { .line = (int)i + 1 };

		if (words.n && !parse_outage(arena, &words, &outage, err)) {
			err->kind = ERROR_SYSTEM;
			error_locate(err, trace_file_name(path), outage.line);
			return false;
		}
		if (words.n)
			list_add(arena, &trace->outages, outage);
	}
	return arena_check(arena, err);
}

/* A job arrives when it became free to start: holds and dependencies are not replayed. */
void trace_from_history(struct arena *arena, const struct job_list *jobs, struct trace *trace)
{
	trace->began = INT64_MAX;
	list_each (job, jobs) {
		if (job->state != JOB_FINISHED || job_is_array(job))
			continue;
		if (!job->started || !job->slots.n) {
			drops_count(arena, &trace->drops, "never ran");
			continue;
		}
		int64_t cores = resources_total(&job->resources).cores,
			run = MAX((job->used.wall_ms + 999) / 1000, 1),
			walltime = job->resources.walltime;
		struct trace_job entry = {
			job->id.number,
			job->eligible ? job->eligible : job->submitted,
			walltime ? MIN(run, walltime) : run,
			walltime,
			cores,
			(float)((double)job->used.cpu_ms / 1000 / (double)run / (double)cores),
			job->owner,
			job->group,
			job->project,
			job->queue,
			job->qos,
			&job->resources,
			.status = job->ending.cause == END_DELETED ? 5 : job_succeeded(job),
		};
		entry.waited = MAX(job->started - entry.submit, 0);
		trace->began = MIN(trace->began, entry.submit);
		list_add(arena, &trace->jobs, entry);
	}
	list_each (job, &trace->jobs)
		job->submit -= trace->began;
	trace->began = trace->jobs.n ? trace->began : 0;
}

/* Evenly from 0 to 100, by the golden ratio. */
static double lot_of(int64_t number)
{
	return (double)(((uint64_t)number * UINT64_C(0x9e3779b97f4a7c15)) >> 11) * 0x1p-53 * 100;
}

void trace_filter(struct arena *arena, struct trace *trace, const struct trace_filter *filter)
{
	struct arena scratch = { 0 };
	struct keyed *order = arena_alloc(&scratch, trace->jobs.n, sizeof *order),
		     *spare = arena_alloc(&scratch, trace->jobs.n, sizeof *spare);
	struct trace_job_list kept = { 0 };
	size_t count = 0;

	for (size_t i = 0; order && spare && i < trace->jobs.n; i++) {
		const struct trace_job *job = &trace->jobs.at[i];

		if (job->submit >= filter->from && job->submit < filter->to &&
		    job->cores <= filter->widest)
			order[count++] = (struct keyed){ (uint64_t)job->submit, i };
	}
	arena->exhausted |= scratch.exhausted;
	keysort(order, spare, count);
	for (size_t i = 0; i < count && list_reserve(arena, &kept, count - i); i++) {
		struct trace_job job = trace->jobs.at[order[i].place];
		int64_t first = (int64_t)order->key;

		job.submit = first + (int64_t)((double)(job.submit - first) / filter->load);
		if (filter->qos && lot_of(job.number) < filter->qos_percent)
			job.qos = filter->qos;
		list_add(arena, &kept, job);
	}
	trace->jobs = kept;
	arena_free(&scratch);
}
