#include "libcore/gaussian/log.h"

#include "libcore/base/file.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"

#include <fcntl.h>
#include <math.h>
#include <unistd.h>

#define PIECE_SIZE 65536

static const struct {
	const char *first, *second, *name;
} criteria[CRITERIA] = {
	{ "Maximum", "Force", "maximum force" },
	{ "RMS", "Force", "RMS force" },
	{ "Maximum", "Displacement", "maximum displacement" },
	{ "RMS", "Displacement", "RMS displacement" },
};

static const char *after(const char *line, const char *words)
{
	const char *at = strstr(line, words);

	return at ? at + strlen(words) + strspn(at + strlen(words), BLANKS) : NULL;
}

static int64_t number_after(const char *line, const char *words)
{
	const char *at = after(line, words);
	int64_t number;

	return at && scan_digits(&at, &number) ? number : 0;
}

/* Fortran may write its exponent with a D. */
static bool scan_real(const char **text, double *value)
{
	char digits[40] = { 0 }, *end;

	*text += strspn(*text, BLANKS);
	for (size_t i = 0; i < sizeof digits - 1 && char_in(**text, DIGITS "+-.DE"); i++, ++*text)
		digits[i] = (char)(**text == 'D' ? 'E' : **text);
	*value = strtod(digits, &end);
	return end > digits && isfinite(*value);
}

static void take_energy(struct gaussian_log *log, const char *line)
{
	static const struct {
		const char *words, *method;
	} kinds[] = { { "ONIOM: extrapolated energy =", "ONIOM" },
		      { "EUMP2 =", "MP2" },
		      { "CCSD(T)= ", "CCSD(T)" } };
	/*
	 * These name their method: an SCF, a double hybrid, and the excited state that is followed.
	 */
	const char *method = text_after(line, "SCF Done:") || text_after(line, "E2(") ||
					     text_after(line, "Total Energy,") ?
				     after(line, " E(") :
				     NULL;
	const char *value = method ? after(method, "=") : NULL;
	double energy;

	for (size_t i = 0; !value && i < COUNT_OF(kinds); i++) {
		method = kinds[i].method;
		value = after(line, kinds[i].words);
	}
	if (!value || !scan_real(&value, &energy))
		return;
	size_t length = strcspn(method, " =");
	length -= length && method[length] && method[length - 1] == ')';
	BEST_EFFORT(snprintf(log->method, sizeof log->method, "%.*s", (int)length, method));
	log->energy = energy;
	log->part.has_energy = true;
}

static void take_criterion(struct log_part *part, const char *line)
{
	for (size_t i = 0; i < CRITERIA; i++) {
		const char *at = text_after(line, criteria[i].first);
		struct criterion read = { .is_known = true };

		at = at ? text_after(at + strspn(at, BLANKS), criteria[i].second) : NULL;
		if (!at || !scan_real(&at, &read.value) || !scan_real(&at, &read.threshold))
			continue;
		read.is_met = strstr(at, "YES");
		part->criteria[i] = read;
	}
}

static void take_error(struct gaussian_log *log, const char *line)
{
	const char *program = strrchr(line, '/');

	log->has_error = true;
	if (program && strstr(program, ".exe"))
		log->failed_link = number_after(program, "/l");
}

static void take_line(struct gaussian_log *log, const char *line)
{
	struct log_part *part = &log->part;

	line += strspn(line, BLANKS "\r");
	if (!*line)
		return;
	log->lines += !log->has_error;
	log->ends_normally = text_after(line, "Normal termination of Gaussian");
	if (log->ends_normally) {
		list_add(log->arena, &log->ends, 0);
		*part = (struct log_part){ 0 };
		log->has_error = false;
		return;
	}
	log_note_complaint(log, line);
	if (text_after(line, "Error termination"))
		take_error(log, line);
	else if (!log->has_error)
		BEST_EFFORT(snprintf(log->last_words, sizeof log->last_words, "%.*s",
				     (int)strcspn(line, "\r"), line));
	if (text_after(line, "Link1:") && log->ends.n)
		log->ends.at[log->ends.n - 1] = 1;
	if (text_after(line, "Step number")) {
		part->cycle = number_after(line, "Step number");
		part->cycle_limit = number_after(line, "a maximum of");
		part->scan_point = number_after(line, "scan point");
		part->scan_length =
			part->scan_point ? number_after(after(line, "scan point"), "out of") : 0;
	}
	part->has_points |= text_after(line, "Point Number:") != NULL;
	take_criterion(part, line);
	if (strchr(line, '='))
		take_energy(log, line);
}

/* After a crash, a file may have NULs where blocks were not written; they must hide no line. */
static void take_piece(struct gaussian_log *log, const char *at, const char *end)
{
	while (at < end) {
		const char *stop = memchr(at, '\n', (size_t)(end - at));
		size_t size = strlen(log->pending);

		for (; at < (stop ? stop : end) && size < sizeof log->pending - 1; at++)
			if (*at)
				log->pending[size++] = *at;
		log->pending[size] = '\0';
		if (!stop)
			return;
		take_line(log, log->pending);
		*log->pending = '\0';
		at = stop + 1;
	}
}

bool log_read(struct gaussian_log *log, const char *path, bool is_whole, struct error *err)
{
	char piece[PIECE_SIZE];
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
	ssize_t size = -1;

	while (fd >= 0 && (size = pread(fd, piece, sizeof piece, log->offset)) > 0) {
		take_piece(log, piece, piece + size);
		log->offset += size;
	}
	fd_close(&fd);
	if (size < 0)
		return fail_errno(err, "cannot read the log %s", path);
	if (is_whole) {
		take_line(log, log->pending);
		*log->pending = '\0';
	}
	return arena_check(log->arena, err);
}

const char *log_figures(struct arena *arena, const struct gaussian_log *log)
{
	struct buf out = { .arena = arena }, list = { .arena = arena };
	int known = 0, met = 0;

	if (*log->method)
		buf_printf(&out, "the last energy is %.8f hartree (%s)\n", log->energy,
			   log->method);
	for (size_t i = 0; i < CRITERIA; i++) {
		const struct criterion *criterion = &log->part.criteria[i];

		if (!criterion->is_known)
			continue;
		known++;
		met += criterion->is_met;
		buf_join(&list, ", ",
			 arena_printf(arena, "%s %.6f (%s)", criteria[i].name, criterion->value,
				      criterion->is_met ? "met" :
							  arena_printf(arena, "needs %.6f",
								       criterion->threshold)));
	}
	if (known)
		buf_printf(&out, "convergence is at %d of %d criteria: %s\n", met, known,
			   buf_text(&list));
	return buf_text(&out);
}
