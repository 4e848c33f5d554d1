#include "libcore/model/inspection.h"

SCHEMA(finding, CHOICE(1, finding, severity, SEVERITY_COUNT), VALUE(2, finding, text),
       VALUE(3, finding, cure));

SCHEMA(resident, VALUE(1, resident, name), VALUE(2, resident, id), VALUE(3, resident, home_inode));

SCHEMA(inspection, VALUE(1, inspection, asked), RECORDS(2, inspection, residents, resident),
       VALUE(3, inspection, scratch_folder), VALUE(4, inspection, version),
       VALUE(5, inspection, date_ms), VALUE(6, inspection, has_cgroups),
       RECORDS(7, inspection, findings, finding));

void finding_add(struct arena *arena, struct finding_list *findings, enum severity severity,
		 const char *cure, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	const char *text = arena_vprintf(arena, format, args);
	va_end(args);
	const char *split = *cure || severity == FINDING_OK ? NULL : strrchr(text, ';');
	if (split) {
		cure = split + 1 + (split[1] == ' ');
		text = arena_text(arena, text, (size_t)(split - text));
	}
	list_add(arena, findings, (struct finding){ severity, text, cure });
}
