#include "libcore/gaussian/run_record.h"

#include "libcore/base/file.h"
#include "libcore/base/text.h"
#include "libcore/gaussian/source.h"

SCHEMA(run_record, VALUE(1, run_record, job), VALUE(2, run_record, done_before),
       VALUE(3, run_record, was_resumed), VALUE(4, run_record, has_rewritten));

const char *run_record_path(struct arena *arena, const char *log)
{
	return arena_printf(arena, "%.*s.%s.state", (int)(path_base(log) - log), log,
			    path_base(log));
}

struct run_record run_record_load(struct arena *arena, const char *log)
{
	struct run_record record;
	struct error ignored;

	return record_load(arena, run_record_path(arena, log), &run_record_schema, &record,
			   &ignored) &&
			       record.done_before >= 0 && record.done_before <= LINE_LIMIT ?
		       record :
		       (struct run_record){ "" };
}

bool run_record_save(struct arena *arena, const char *log, const struct run_record *record,
		     struct error *err)
{
	return record_save(arena, run_record_path(arena, log), &run_record_schema, record, DURABLE,
			   err);
}
