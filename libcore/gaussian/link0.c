#include "libcore/gaussian/link0.h"

#include "libcore/base/buf.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/gaussian/route.h"
#include "libcore/model/resources.h"

#define WORD_SIZE 8

static const char *const patterns[] = {
	[LINK0_OTHER] = "",
	[LINK0_MEMORY] = "mem|ory",
	[LINK0_THREADS] = "npro|cshared nproc|essors ncpu|s",
	[LINK0_CPUS] = "cpu|s",
	[LINK0_GPUS] = "gpu|cpus",
	[LINK0_LINDA] = "linda|workers nprocl|inda",
	[LINK0_CHECKPOINT] = "chk|point check|point",
	[LINK0_OLD_CHECKPOINT] = "oldchk",
	[LINK0_OLD_DATA] = "oldmat|rix oldraw|matrix oldfchk oldbaf",
	[LINK0_RWF] = "rwf",
	[LINK0_WORK_FILE] = "int d2e schk scr",
	[LINK0_NO_SAVE] = "nosave errorsave",
};

struct link0 link0_parse(struct arena *arena, const struct line *line)
{
	const char *name = line->code + 1 + strspn(line->code + 1, BLANKS);
	size_t length = strspn(name, LETTERS DIGITS);
	struct link0 link0 = { line, .name = arena_text(arena, name, length),
			       .value = name + length + strspn(name + length, BLANKS "=") };

	for (size_t kind = 0; kind < COUNT_OF(patterns); kind++)
		if (word_matches(link0.name, patterns[kind]))
			link0.kind = (enum link0_kind)kind;
	length = strlen(link0.value);
	link0.is_quoted = length > 1 && char_in(*link0.value, "\"'") &&
			  link0.value[length - 1] == *link0.value;
	if (link0.is_quoted)
		link0.value = arena_text(arena, link0.value + 1, length - 2);
	return link0;
}

/* Of a list such as 0-7,16 or 0-15/2. */
static int64_t count_ids(const char *at)
{
	int64_t count = 0;

	for (;; at++) {
		int64_t first, last, stride = 1;

		if (!scan_digits(&at, &first))
			return 0;
		last = first;
		if ((*at == '-' && (at++, !scan_digits(&at, &last))) ||
		    (*at == '/' && (at++, !scan_digits(&at, &stride))) || last < first ||
		    last > CORE_LIMIT || !stride)
			return 0;
		count += (last - first) / stride + 1;
		if (*at != ',')
			return char_in(*at, "=") || !*at ? MIN(count, CORE_LIMIT) : 0;
	}
}

int64_t link0_amount(struct arena *arena, const struct link0 *link0)
{
	struct buf squeezed = { .arena = arena };
	struct error ignored;
	int64_t amount;

	for (const char *at = link0->value; *at; at++)
		if (!char_in(*at, BLANKS))
			buf_char(&squeezed, *at);
	const char *value = buf_text(&squeezed);
	if (link0->kind == LINK0_CPUS || link0->kind == LINK0_GPUS)
		return count_ids(value);
	if (link0->kind != LINK0_MEMORY)
		return parse_integer("", value, 1, CORE_LIMIT, &amount, &ignored) ? amount : 0;
	if (!parse_size("", value, &amount, &ignored))
		return 0;
	return text_only(value, DIGITS) ? MIN(amount * WORD_SIZE, SIZE_LIMIT) : amount;
}

bool link0_names_file(const struct link0 *link0)
{
	return link0->kind >= LINK0_CHECKPOINT && link0->kind <= LINK0_WORK_FILE && *link0->value;
}

const char *link0_file(struct arena *arena, const struct link0 *link0)
{
	bool is_checkpoint = link0->kind == LINK0_CHECKPOINT || link0->kind == LINK0_OLD_CHECKPOINT;
	const char *name = is_checkpoint ?
				   link0->value :
				   arena_text(arena, link0->value, strcspn(link0->value, ","));

	if (strchr(path_base(name), '.') || !*path_base(name) ||
	    (!is_checkpoint && link0->kind != LINK0_RWF))
		return name;
	return arena_printf(arena, "%s.%s", name, is_checkpoint ? "chk" : "rwf");
}

void link0_set(struct arena *arena, struct link0 *link0, const char *value)
{
	const char *quote = strpbrk(value, BLANKS) ? "\"" : "";

	link0->value = value;
	link0->replacement = arena_printf(arena, "%%%s=%s%s%s", link0->name, quote, value, quote);
}
