/* What a job's owner is told about how the job was understood. None of it stops the job. */
#ifndef TICKQ_MODEL_NOTICES_H
#define TICKQ_MODEL_NOTICES_H

#include "libcore/base/arena.h"

/* Adds it, cut to TEXT_LIMIT, unless the list has it already or has NOTICE_LIMIT others. */
void notice_add(struct arena *arena, struct text_list *notices, const char *format, ...)
	PRINTF_LIKE(3, 4);
void notice_vadd(struct arena *arena, struct text_list *notices, const char *format, va_list args)
	PRINTF_LIKE(3, 0);

#endif
