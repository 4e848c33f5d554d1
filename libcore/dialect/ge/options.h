/*
 * The options of Grid Engine's qsub, qalter, qrsh and qlogin, as tables that fill in one struct.
 * They are read through ge/arguments.h.
 */
#ifndef TICKQ_DIALECT_GE_OPTIONS_H
#define TICKQ_DIALECT_GE_OPTIONS_H

#include "libcore/dialect/ge/resources.h"
#include "libcore/dialect/pbs/options.h"

/* The exit statuses of a qsub that submits nothing. */
enum ge_refusal {
	GE_REJECTED = 1,
	GE_BAD_OPTION = 2,
	GE_NO_INPUT = 4,
	GE_STRAY_WORD = 5,
	GE_BAD_VALUE = 7,
	GE_UNREADABLE = 14,
};

struct ge_settings {
	struct pbs_settings common; /* first, so that PBS's options can be given the whole */
	enum ge_refusal refusal;    /* 0 unless the kind of the error does not tell it */
	struct text_list given;	    /* the options' names; ~ is before a soft -l or -q */
	int files_read;

	struct written_resources hard, soft;
	struct text_list queues, soft_queues, context, holds, task_holds;
	const char *pe_name, *pe_range, *reservation, *users, *hold_letters;
	struct ge_needs needs; /* what the resources and -pe come to */
	bool is_soft, is_binary, no_shell, sync, now, terse, verify, validate;
	bool no_input, verbose, has_pty, pty;
};

/*
 * Those of every command; of qsub, qrsh and qlogin; of qsub and qalter; and then of each alone.
 * A row with neither a function nor a member stands for PBS's option of that name.
 */
extern const struct option ge_job_options[], ge_new_job_options[], ge_batch_options[],
	ge_qsub_options[], ge_qalter_options[], ge_qrsh_options[];

/* Forgets all options. `common` must have been through pbs_settings_init. */
void ge_settings_clear(struct ge_settings *settings);

void ge_notice(struct ge_settings *settings, const char *format, ...) PRINTF_LIKE(2, 3);

/* A value that is too long for a trait is cut. */
void ge_set_trait(struct ge_settings *settings, const char *name, const char *value);

/* y, yes, n or no, in any case. */
bool ge_is_yes_or_no(const char *value);

/* As pbs_parse_date, but MMDDhhmm is in the present year, even if it has passed. */
MUST_CHECK bool ge_parse_date(struct arena *arena, const char *text, int64_t now, int64_t *date,
			      struct error *err);

#endif
