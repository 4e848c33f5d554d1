#include "spool/journal.h"

#include "libcore/base/clock.h"
#include "libcore/base/display.h"
#include "libcore/base/file.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/model/explain.h"
#include "spool/table.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

static void add_line(struct arena *scratch, struct buf *lines, const char *format, va_list args)
	PRINTF_LIKE(3, 0);

static void add_line(struct arena *scratch, struct buf *lines, const char *format, va_list args)
{
	display_escaped(lines, arena_vprintf(scratch, format, args));
	buf_char(lines, '\n');
}

void journal_note(struct txn *txn, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	add_line(txn->arena, txn->journal, format, args);
	va_end(args);
}

void journal_say(const struct spool *spool, const char *format, ...)
{
	struct arena scratch = { 0 };
	struct buf line = { .arena = &scratch };
	va_list args;

	va_start(args, format);
	add_line(&scratch, &line, format, args);
	va_end(args);
	journal_write(spool, &line);
	arena_free(&scratch);
}

/* The lock, and the look at the name, keep two writers from both moving the files along. */
static void rotate_if_full(struct arena *arena, const char *path, int fd)
{
	struct stat written, named;

	if (fstat(fd, &written) != 0 || written.st_size < JOURNAL_LIMIT ||
	    flock(fd, LOCK_EX | LOCK_NB) != 0 || stat(path, &named) != 0 ||
	    named.st_ino != written.st_ino)
		return;
	for (int age = JOURNALS_KEPT; age > 0; age--)
		BEST_EFFORT(rename(age > 1 ? arena_printf(arena, "%s.%d", path, age - 1) : path,
				   arena_printf(arena, "%s.%d", path, age)));
}

void journal_write(const struct spool *spool, const struct buf *lines)
{
	const struct spool_options *options = &spool->options;
	struct arena scratch = { 0 };
	struct buf dated = { .arena = &scratch };

	if (!lines->size || !options->log_path)
		return;
	const char *date = format_time(&scratch, DATE_LAYOUT, clock_date());
	struct text_list each = text_split(&scratch, buf_text(lines), '\n');
	for (size_t i = 0; i + 1 < each.n; i++) {
		buf_printf(&dated, "%s %s\n", date, each.at[i]);
		if (options->echo)
			options->echo(each.at[i]);
	}
	int fd = open(options->log_path,
		      O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0640);
	if (fd >= 0 && !scratch.exhausted && fd_write_all(fd, dated.data, dated.size))
		rotate_if_full(&scratch, options->log_path, fd);
	fd_close(&fd);
	arena_free(&scratch);
}

void journal_append(const char *log_path, const char *line)
{
	journal_say(&(struct spool){ .options.log_path = log_path }, "%s", line);
}
