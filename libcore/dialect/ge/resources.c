#include "libcore/dialect/ge/resources.h"

#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/model/notices.h"

#include <strings.h>

#define WRITTEN_LIMIT 1000

enum meaning {
	MEANS_NOTHING, /* here; a site may have it as its own */
	MEANS_MEMORY,
	MEANS_HARD_TIME,
	MEANS_SOFT_TIME,
	MEANS_CPU_TIME,
	MEANS_GPUS,
	MEANS_SLOTS,
	MEANS_HOST,
	MEANS_QUEUE,
	MEANS_EXCLUSIVE,
};

struct resource {
	const char *name, *shortcut;
	enum meaning meaning;
	bool is_own; /* no PBS script would have it */
};

/* Those that mean nothing are listed so as not to pass for slips. */
static const struct resource resources[] = {
	{ "h_rt", "", MEANS_HARD_TIME, true },
	{ "s_rt", "", MEANS_SOFT_TIME, true },
	{ "h_cpu", "", MEANS_CPU_TIME, true },
	{ "h_vmem", "", MEANS_MEMORY, true },
	{ "s_vmem", "", MEANS_MEMORY, true },
	{ "mem_free", "mf", MEANS_MEMORY, true },
	{ "virtual_free", "vf", MEANS_MEMORY, true },
	{ "h_data", "", MEANS_MEMORY, true },
	{ "s_data", "", MEANS_MEMORY, true },
	{ "h_rss", "", MEANS_MEMORY, true },
	{ "s_rss", "", MEANS_MEMORY, true },
	{ "m_mem_free", "mfree", MEANS_MEMORY, true },
	{ "mem_per_core", "", MEANS_MEMORY, true },
	{ "mem_req", "", MEANS_MEMORY, true },
	{ "ram_free", "", MEANS_MEMORY, true },
	{ "rmem", "", MEANS_MEMORY, true },
	{ "tmem", "", MEANS_MEMORY, true },
	{ "mem", "", MEANS_MEMORY, false },
	{ "vmem", "", MEANS_MEMORY, false },
	{ "gpu", "", MEANS_GPUS, false },
	{ "gpus", "", MEANS_GPUS, false },
	{ "ngpus", "", MEANS_GPUS, false },
	{ "slots", "s", MEANS_SLOTS, true },
	{ "hostname", "h", MEANS_HOST, true },
	{ "qname", "q", MEANS_QUEUE, true },
	{ "exclusive", "excl", MEANS_EXCLUSIVE, false },
	{ "arch", "a", MEANS_NOTHING, false },
	{ "cpu", "", MEANS_NOTHING, false },
	{ "d_rt", "", MEANS_NOTHING, true },
	{ "s_cpu", "", MEANS_NOTHING, true },
	{ "h_core", "", MEANS_NOTHING, true },
	{ "s_core", "", MEANS_NOTHING, true },
	{ "h_fsize", "", MEANS_NOTHING, true },
	{ "s_fsize", "", MEANS_NOTHING, true },
	{ "h_stack", "", MEANS_NOTHING, true },
	{ "s_stack", "", MEANS_NOTHING, true },
	{ "mem_total", "mt", MEANS_NOTHING, true },
	{ "num_proc", "p", MEANS_NOTHING, true },
	{ "tmp_free", "", MEANS_NOTHING, false },
};

static const struct resource *find(const char *name)
{
	for (size_t i = 0; *name && i < COUNT_OF(resources); i++)
		if (strcasecmp(name, resources[i].name) == 0 ||
		    text_is(name, resources[i].shortcut))
			return &resources[i];
	return NULL;
}

struct ge_complex_list ge_complexes(struct arena *arena)
{
	static const struct ge_complex kinds[] = {
		[MEANS_MEMORY] = { .type = "MEMORY", "<=", "YES", "0" },
		[MEANS_HARD_TIME] = { .type = "TIME", "<=", "NO", "0:0:0" },
		[MEANS_SOFT_TIME] = { .type = "TIME", "<=", "NO", "0:0:0" },
		[MEANS_CPU_TIME] = { .type = "TIME", "<=", "NO", "0:0:0" },
		[MEANS_GPUS] = { .type = "INT", "<=", "JOB", "0" },
		[MEANS_SLOTS] = { .type = "INT", "<=", "YES", "1" },
		[MEANS_HOST] = { .type = "HOST", "==", "NO", "NONE" },
		[MEANS_QUEUE] = { .type = "STRING", "==", "NO", "NONE" },
		[MEANS_EXCLUSIVE] = { .type = "BOOL", "EXCL", "YES", "0" },
	};
	struct ge_complex_list complexes = { 0 };

	for (size_t i = 0; i < COUNT_OF(resources) && resources[i].meaning; i++) {
		struct ge_complex complex = kinds[resources[i].meaning];

		complex.name = resources[i].name;
		complex.shortcut = resources[i].shortcut;
		list_add(arena, &complexes, complex);
	}
	return complexes;
}

/* Short names are left to PBS's list, which has them too. */
static const char *near_miss(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(resources) && resources[i].meaning; i++) {
		const char *known = resources[i].name;

		if ((strchr(known, '_') || (resources[i].is_own && strlen(known) > 4)) &&
		    text_distance(name, known) <= 1)
			return known;
	}
	return NULL;
}

static struct written_resources split(struct arena *arena, const char *text, const char *where)
{
	struct text_list items = text_split(arena, text, ',');
	struct written_resources written = { 0 };

	list_each (item, &items) {
		const char *name = *item + strspn(*item, BLANKS);
		size_t length = strcspn(name, "=");

		if (*name)
			list_add(arena, &written,
				 (struct written_resource){ arena_text(arena, name, length),
							    name[length] ? name + length + 1 : NULL,
							    where });
	}
	return written;
}

bool ge_resources_are_own(struct arena *arena, const char *text)
{
	struct written_resources written = split(arena, text, "");

	list_each (item, &written)
		if (find(item->name) && find(item->name)->is_own)
			return true;
	return false;
}

bool ge_resources_are_pbs(struct arena *arena, const char *text)
{
	static const char *const own[] = { "select", "nodes", "procs", "place",	   "walltime",
					   "cput",   "ncpus", "pmem",  "mpiprocs", "pvmem" };
	struct written_resources written = split(arena, text, "");

	list_each (item, &written)
		for (size_t i = 0; i < COUNT_OF(own); i++)
			if (strcasecmp(item->name, own[i]) == 0)
				return true;
	return false;
}

/* A lone small letter is a power of 1000: 1k is 1000, and 1K or 1kb is 1024. */
static bool read_memory(const char *name, const char *value, int64_t *bytes, struct error *err)
{
	static const char units[] = "kmgt";
	const char *unit = strchr(units, value[strlen(value) - 1]);

	if (!parse_size(name, value, bytes, err))
		return false;
	long double exact = (long double)*bytes;
	for (const char *at = units; unit && at <= unit; at++)
		exact = exact * 1000 / 1024;
	*bytes = (int64_t)(exact + 0.5L);
	return true;
}

static bool read_time(const char *name, const char *value, int64_t *seconds, struct error *err)
{
	return parse_duration(name, value, seconds, err) &&
	       (*seconds ||
		fail(err, ERROR_VALUE, "%s %s leaves no time to run; leave it out for no limit",
		     name, value));
}

static bool read_count(const char *name, const char *value, int64_t most, int64_t *count,
		       struct error *err)
{
	bool wanted;

	if (!parse_yes_no(name, value, &wanted, err))
		return parse_integer(name, value, 0, most, count, err);
	*count = wanted;
	return true;
}

static bool read_known(const struct resource *resource, const char *value, struct ge_needs *needs,
		       struct error *err)
{
	const char *name = resource->name;
	bool unlimited = strcasecmp(value, "infinity") == 0, ok = true;
	int64_t number = 0;

	switch (resource->meaning) {
	case MEANS_MEMORY:
		ok = unlimited || read_memory(name, value, &number, err);
		needs->slot_memory = MAX(needs->slot_memory, number);
		needs->given |= WISH_MEMORY_PER_CORE;
		break;
	case MEANS_HARD_TIME:
		needs->given |= WISH_WALLTIME;
		return unlimited || read_time(name, value, &needs->hard_time, err);
	case MEANS_SOFT_TIME:
		needs->given |= WISH_WALLTIME;
		return unlimited || read_time(name, value, &needs->soft_time, err);
	case MEANS_CPU_TIME:
		needs->given |= WISH_CPU_TIME;
		return unlimited || read_time(name, value, &needs->cpu_time, err);
	case MEANS_GPUS:
		needs->given |= WISH_GPUS;
		return read_count(name, value, GPU_LIMIT, &needs->gpus, err);
	case MEANS_SLOTS:
		ok = parse_integer(name, value, 1, CHUNK_LIMIT, &number, err);
		if (!needs->least_slots)
			needs->least_slots = needs->most_slots = number;
		break;
	case MEANS_HOST:
		needs->hosts = value;
		break;
	case MEANS_QUEUE:
		needs->queues = value;
		break;
	case MEANS_EXCLUSIVE:
		ok = read_count(name, value, 1, &number, err);
		needs->exclusive = number;
		needs->given |= WISH_EXCLUSIVE;
		break;
	case MEANS_NOTHING:
		break;
	}
	return ok;
}

static bool read_one(struct arena *arena, const struct written_resource *item,
		     struct ge_needs *needs, struct written_resources *others,
		     struct submission *submission, struct error *err)
{
	const struct resource *resource = find(item->name);
	const char *meant = resource || !item->value ? NULL : near_miss(item->name);
	bool is_flag = resource &&
		       (resource->meaning == MEANS_GPUS || resource->meaning == MEANS_EXCLUSIVE);
	const char *value = !item->value && is_flag ? "true" : item->value;

	if (meant || (resource && !resource->meaning)) {
		list_add(arena, &submission->foreign,
			 (struct foreign_resource){ item->name, value, WHOLE_JOB, item->where,
						    meant });
		return true;
	}
	if (!resource)
		return pbs_resources_gather(
			arena, value ? arena_printf(arena, "%s=%s", item->name, value) : item->name,
			item->where, others, &submission->detail.notices, err);
	if (!value || !*value)
		return fail(err, ERROR_VALUE, "%s has no value; write %s=VALUE, with no blanks",
			    item->name, item->name);
	if (!read_known(resource, value, needs, err))
		return resource->meaning <= MEANS_CPU_TIME &&
		       fail(err, ERROR_VALUE, "attribute \"%s\" is not a %s value: %s",
			    resource->name, resource->meaning == MEANS_MEMORY ? "memory" : "time",
			    err->text);
	if (resource->meaning == MEANS_MEMORY && text_only(value, DIGITS) && strlen(value) < 7)
		notice_add(arena, &submission->detail.notices,
			   "%s=%s has no unit, and so means bytes", item->name, value);
	return true;
}

bool ge_resources_read(struct arena *arena, const struct written_resources *written,
		       struct ge_needs *needs, struct written_resources *others,
		       struct submission *submission, struct error *err)
{
	list_each (item, written) {
		if (!read_one(arena, item, needs, others, submission, err)) {
			error_place(err, item->where);
			return false;
		}
	}
	return true;
}

bool ge_resources_gather(struct arena *arena, const char *text, const char *where,
			 struct written_resources *written, struct error *err)
{
	struct written_resources items = split(arena, text, where);

	if (!items.n)
		return fail(err, ERROR_USAGE, "-l option must have argument");
	if (items.n + written->n > WRITTEN_LIMIT)
		return fail(err, ERROR_TOO_LARGE, "-l names more than the limit of %d resources",
			    WRITTEN_LIMIT);
	/* Even a value that is replaced must make sense. */
	if (!ge_resources_read(arena, &items, &(struct ge_needs){ 0 },
			       &(struct written_resources){ 0 }, &(struct submission){ 0 }, err))
		return false;
	list_each (item, &items) {
		size_t kept = 0;

		if (find(item->name) && find(item->name)->meaning)
			item->name = find(item->name)->name;
		list_each (old, written)
			if (strcasecmp(old->name, item->name) != 0)
				written->at[kept++] = *old;
		written->n = kept;
		list_add(arena, written, *item);
	}
	return true;
}

const char *ge_resources_format(struct arena *arena, const struct written_resources *written)
{
	struct buf text = { .arena = arena };
	struct error ignored;

	list_each (item, written) {
		const struct resource *resource = find(item->name);
		const char *value = item->value ? item->value : "TRUE";
		int64_t seconds;

		if (resource && resource->meaning >= MEANS_HARD_TIME &&
		    resource->meaning <= MEANS_CPU_TIME &&
		    parse_duration("", value, &seconds, &ignored))
			value = format_integer(arena, seconds);
		buf_join(&text, ",", arena_printf(arena, "%s=%s", item->name, value));
	}
	return buf_text(&text);
}

static const char *exact_size(struct arena *arena, int64_t bytes)
{
	static const char *const units[] = { "", "K", "M", "G", "T" };
	size_t unit = 0;

	for (; bytes % KIB == 0 && unit + 1 < COUNT_OF(units); unit++)
		bytes /= KIB;
	return arena_printf(arena, "%" PRId64 "%s", bytes, units[unit]);
}

/* Takes out every resource of that meaning, and puts in the one that is named. */
static void restate(struct arena *arena, struct text_list *list, const char *name,
		    const char *value)
{
	size_t kept = 0;

	list_each (item, list) {
		const struct resource *resource =
			find(arena_text(arena, *item, strcspn(*item, "=")));

		if (!resource || resource->meaning != find(name)->meaning)
			list->at[kept++] = *item;
	}
	list->n = kept;
	if (value)
		variable_set(arena, list, name, value);
}

void ge_resources_update(struct arena *arena, struct text_list *list,
			 const struct resources *actual, bool adds)
{
	struct written_resources written = split(arena, text_join(arena, list, ","), "");
	struct amount total = resources_total(actual);
	int64_t slots = MAX(total.cores, 1), cpu_time = (actual->cpu_time + slots - 1) / slots,
		memory = total.memory ? MAX(total.memory / slots, 1) : 0;
	struct ge_needs said = { 0 };
	struct error ignored;

	if (!ge_resources_read(arena, &written, &said, &(struct written_resources){ 0 },
			       &(struct submission){ 0 }, &ignored))
		return;
	if (actual->walltime && (adds || said.hard_time))
		variable_set(arena, list, "h_rt", format_integer(arena, actual->walltime));
	if ((adds || said.cpu_time) && said.cpu_time != cpu_time)
		restate(arena, list, "h_cpu", cpu_time ? format_integer(arena, cpu_time) : NULL);
	if ((adds || said.slot_memory) && said.slot_memory != memory)
		restate(arena, list, "h_vmem", memory ? exact_size(arena, memory) : NULL);
	if (said.gpus != total.gpus)
		restate(arena, list, "gpu", total.gpus ? format_integer(arena, total.gpus) : NULL);
}

/* These are the words in the names that sites give to environments which span nodes. */
static bool suggests_mpi(const char *name)
{
	static const char *const signs[] = { "mpi",	"orte",	 "mvapich", "pvm",   "hydra",
					     "distrib", "round", "fill",    "spread" };

	for (size_t i = 0; i < COUNT_OF(signs); i++)
		if (strcasestr(name, signs[i]))
			return !strcasestr(name, "smp");
	return text_after(name, "dc*") || text_after(name, "dc_");
}

static bool read_range(const char *text, int64_t *least, int64_t *most)
{
	bool has_least = *text != '-';

	*least = 1;
	if (has_least && !scan_digits(&text, least))
		return false;
	*most = *text ? MAX(*least, CHUNK_LIMIT) : *least;
	if (*text == '-' && (*++text || !has_least) && !scan_digits(&text, most))
		return false;
	return !*text && *least >= 1 && *least <= *most;
}

bool ge_slots_read(struct arena *arena, const char *name, const char *range, struct ge_needs *needs,
		   struct error *err)
{
	struct text_list pieces = text_split(arena, range, ',');

	needs->is_mpi = suggests_mpi(name);
	needs->least_slots = INT64_MAX;
	needs->most_slots = 0;
	list_each (piece, &pieces) {
		int64_t least, most;

		if (!read_range(*piece, &least, &most))
			return fail(err, ERROR_USAGE,
				    "-pe %.80s needs a number of slots or a range, like 4 or 2-8, "
				    "and not \"%.80s\"",
				    name, range);
		needs->least_slots = MIN(needs->least_slots, least);
		needs->most_slots = MAX(needs->most_slots, MIN(most, CHUNK_LIMIT));
	}
	return needs->least_slots <= CHUNK_LIMIT ||
	       fail(err, ERROR_TOO_LARGE, "-pe asks for more than the limit of %d slots",
		    CHUNK_LIMIT);
}

void ge_needs_wish(const struct ge_needs *needs, struct submission *submission)
{
	struct wish *wish = &submission->wish;

	wish->given |= needs->given;
	submission->detail.soft_walltime = needs->soft_time;
	if (needs->given & WISH_WALLTIME)
		wish->resources.walltime = needs->hard_time || !needs->soft_time ?
						   needs->hard_time :
						   needs->soft_time + SOFT_WALLTIME_GRACE_S;
	if (needs->given & WISH_CPU_TIME)
		wish->resources.cpu_time = needs->cpu_time;
	if (needs->given & WISH_EXCLUSIVE)
		wish->resources.exclusive = needs->exclusive;
	if (needs->given & WISH_GPUS)
		wish->whole_job.each.gpus = needs->gpus;
	if (needs->given & WISH_MEMORY_PER_CORE)
		wish->memory_per_core = needs->slot_memory;
}

void ge_needs_shape(struct arena *arena, const struct ge_needs *needs, int64_t slots, bool spread,
		    struct wish *wish)
{
	int64_t count = spread ? slots : 1, gpus = wish->whole_job.each.gpus;
	struct chunk chunk = { .count = gpus % count,
			       .each = { slots / count, 0, gpus / count + 1 },
			       .ranks = slots / count,
			       .host = "" };

	wish->given = (wish->given & ~WISH_GPUS) | WISH_CHUNKS | WISH_ARRANGEMENT;
	wish->resources.arrangement = ARRANGE_FREE;
	wish->resources.chunks = (struct chunk_list){ 0 };
	/* Like memory, h_cpu is for each slot. */
	if (needs->given & WISH_CPU_TIME)
		wish->resources.cpu_time = multiply_capped(needs->cpu_time, slots);
	if (chunk.count)
		list_add(arena, &wish->resources.chunks, chunk);
	chunk.count = count - chunk.count;
	chunk.each.gpus--;
	list_add(arena, &wish->resources.chunks, chunk);
}
