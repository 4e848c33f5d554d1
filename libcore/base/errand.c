#include "libcore/base/errand.h"

#include "libcore/base/clock.h"
#include "libcore/base/file.h"
#include "libcore/base/text.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define USUAL_PATIENCE_S 60
#define LAST_WORDS 300

static bool make_memory_file(int *fd, struct bytes contents, struct error *err)
{
	*fd = memfd_create("tickq", MFD_CLOEXEC);
	return (*fd >= 0 && fd_write_all(*fd, contents.data, contents.size) &&
		lseek(*fd, 0, SEEK_SET) == 0) ||
	       fail_errno(err, "cannot make a file in memory");
}

bool errand_start(struct arena *arena, struct errand *errand, const struct text_list *command,
		  const struct text_list *environment, struct bytes input, int64_t patience_s,
		  struct error *err)
{
	struct spawn child = { .command = *command };
	int given = NO_FD;

	*errand = (struct errand){ .output = NO_FD,
				   .patience_s = patience_s,
				   .deadline = clock_boot_ms() + patience_s * SECOND_MS };
	if (environment)
		child.environment = *environment;
	bool ok = make_memory_file(&given, input, err) &&
		  make_memory_file(&errand->output, text_bytes(""), err);
	child.standard_fds[STDIN_FILENO] = given;
	child.standard_fds[STDOUT_FILENO] = child.standard_fds[STDERR_FILENO] = errand->output;
	ok = ok && process_spawn(arena, &child, &errand->pid, err);
	fd_close(&given);
	if (!ok) {
		fd_close(&errand->output);
		errand->pid = 0;
	}
	return ok;
}

static void sum_up(struct errand *errand, const char *how, int64_t number)
{
	char tail[LAST_WORDS + 1] = "";
	off_t size = lseek(errand->output, 0, SEEK_END);
	ssize_t length = pread(errand->output, tail, LAST_WORDS, MAX(size - LAST_WORDS, 0));

	while (length > 0 && char_in(tail[length - 1], BLANKS "\r\n"))
		tail[--length] = '\0';
	const char *line = strrchr(tail, '\n');
	line = line ? line + 1 : tail;
	BEST_EFFORT(snprintf(errand->summary, sizeof errand->summary, "%s %" PRId64 "%s%s%s", how,
			     number, errand->status == ERRAND_TIMED_OUT ? " seconds" : "",
			     *line ? ": " : "", line));
	fd_close(&errand->output);
	errand->pid = 0;
}

bool errand_is_over(struct errand *errand)
{
	int status = 0;
	pid_t reaped = errand->pid ? waitpid(errand->pid, &status, WNOHANG) : 0;

	if (reaped > 0) {
		errand->status = WIFEXITED(status) ? WEXITSTATUS(status) : ERRAND_SIGNALLED;
		sum_up(errand, WIFEXITED(status) ? "exited with status" : "was ended by signal",
		       WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
	} else if (errand->pid && clock_boot_ms() >= errand->deadline) {
		process_end(errand->pid);
		errand->status = ERRAND_TIMED_OUT;
		sum_up(errand, "did not end within", errand->patience_s);
	}
	return !errand->pid;
}

void errand_await(struct errand *errand)
{
	for (int64_t nap = 200; !errand_is_over(errand); nap = MIN(nap + nap / 4, 50000))
		clock_nap_us(nap);
}

bool errand_run(struct arena *arena, const struct text_list *command, struct buf *printed,
		struct error *err)
{
	struct errand errand;

	if (!errand_start(arena, &errand, command, NULL, text_bytes(""), USUAL_PATIENCE_S, err))
		return false;
	int output = printed ? dup(errand.output) : NO_FD;
	errand_await(&errand);
	bool ok = !printed ||
		  (lseek(output, 0, SEEK_SET) == 0 && fd_read_all(output, (size_t)MIB, printed)) ||
		  fail_errno(err, "cannot read what %s printed", command->at[0]);
	fd_close(&output);
	return ok &&
	       (!errand.status || fail(err, ERROR_SYSTEM, "%s %s", command->at[0], errand.summary));
}
