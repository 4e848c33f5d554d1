#include "libcore/cycle/cycle.h"

#include "spool/journal.h"

void cycle_complain(struct cycle *cycle, const char *line)
{
	journal_say(cycle->spool, "%s", line);
	if (cycle->complain)
		cycle->complain(line);
}
