/* What Gaussian's log says so far. It is read in pieces, and so may be of any size. */
#ifndef TICKQ_GAUSSIAN_LOG_H
#define TICKQ_GAUSSIAN_LOG_H

#include "libcore/base/arena.h"

#define LOG_LINE_SIZE 256
#define CRITERIA 4
#define COMPLAINT_KINDS 40

/* Of the part that is under way. A part ends with "Normal termination"; Opt with Freq has two. */
struct log_part {
	bool has_energy, has_points; /* an SCF has converged; an IRC has moved */
	int64_t cycle, cycle_limit, scan_point, scan_length;
	struct criterion {
		double value, threshold;
		bool is_known, is_met;
	} criteria[CRITERIA];
	int64_t complaints[COMPLAINT_KINDS]; /* the last line that had each */
};

struct gaussian_log {
	struct arena *arena;
	int64_t offset, lines;
	char pending[LOG_LINE_SIZE]; /* the start of a line that has no end yet */

	struct int_list ends; /* of parts: 1 if Gaussian went on with a step of its own making */
	struct log_part part;
	char method[40];
	double energy; /* if there is a method */
	bool ends_normally, has_error;
	int64_t failed_link;
	char last_words[LOG_LINE_SIZE]; /* before the error, or the end */
};

/* Reads what has been added. With `is_whole`, also a last line that has no end. */
MUST_CHECK bool log_read(struct gaussian_log *log, const char *path, bool is_whole,
			 struct error *err);

/* Lines on the energy and the convergence, each with its end. */
const char *log_figures(struct arena *arena, const struct gaussian_log *log);

/* In log_causes.c. Notes a line that may explain a failure; and gives the cause and the usual
 * remedy. */
void log_note_complaint(struct gaussian_log *log, const char *line);
const char *log_cause(struct arena *arena, const struct gaussian_log *log);

#endif
