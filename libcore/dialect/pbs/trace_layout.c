/* A job's events, as tracejob shows them. */
#include "libcore/base/clock.h"
#include "libcore/base/display.h"
#include "libcore/base/units.h"
#include "libcore/dialect/pbs/layouts.h"
#include "libcore/dialect/pbs/words.h"

static void begin_line(struct buf *out, int64_t date_ms, char source)
{
	buf_printf(out, "%s.%03d  %c    ",
		   format_time(out->arena, "%m/%d/%Y %H:%M:%S", date_ms / SECOND_MS),
		   (int)(date_ms % SECOND_MS), source);
}

static void add_account(struct buf *out, const struct job *job, int64_t date_ms)
{
	struct arena *arena = out->arena;

	begin_line(out, date_ms, 'A');
	buf_printf(out, "Exit_status=%" PRId64, pbs_exit_status(job));
	if (job->slots.n)
		buf_printf(
			out,
			" resources_used.cput=%s resources_used.mem=%s resources_used.walltime=%s",
			format_duration(arena, job->used.cpu_ms / SECOND_MS),
			format_kilobytes(arena, job->used.peak_memory),
			format_duration(arena, job->used.wall_ms / SECOND_MS));
	buf_char(out, '\n');
}

void pbs_show_events(const struct reply *reply, struct buf *out)
{
	size_t next = 0;

	list_each (job, &reply->jobs) {
		buf_printf(out, "\nJob: %s\n\n", job_label(out->arena, job, reply->server));
		if (!job->revision)
			buf_puts(out, "This task has not run, and has no events of its own: see "
				      "its array.\n");
		for (int64_t i = 0; i < job->revision && next < reply->events.n; i++) {
			const struct event *event = &reply->events.at[next++];
			bool sentence = event->kind == EVENT_ENDED ||
					event->kind == EVENT_REQUEUED ||
					event->kind == EVENT_STOP_ASKED ||
					event->kind == EVENT_DEPENDENCY_MET;

			begin_line(out, event->date_ms, 'S');
			buf_printf(out, "Job %s%s ", event_names[event->kind], sentence ? ":" : "");
			display_escaped(out, event->text);
			buf_char(out, '\n');
			if (event->kind == EVENT_ENDED)
				add_account(out, job, event->date_ms);
		}
	}
}
