#include "libcore/dialect/pbs/resource_list.h"

#include "libcore/base/hostrange.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/model/notices.h"

#include <strings.h>

#define RESOURCE_LIMIT 1000
#define NAME_CHARACTERS LETTERS DIGITS "_-."

struct reading {
	struct arena *arena;
	struct submission *submission;
	struct wish *wish;
	const char *where;
	struct error *err;

	/* Limits on address space stand in for resident memory where that is not given. */
	int64_t virtual_memory, virtual_per_core;
};

enum { JOB_WIDE = 1 << 0, IN_CHUNK = 1 << 1, IN_NODES = 1 << 2, NOT_WITH_SELECT = 1 << 3 };

/* `chunk` is the one being read, or the wish's figures for the whole job. */
typedef bool resource_fn(struct reading *reading, const char *name, const char *value,
			 struct chunk *chunk);

struct resource {
	const char *name;
	unsigned traits;
	int64_t wish; /* the bit that it sets when given for the whole job */
	resource_fn *read;
};

static bool read_setting(struct reading *reading, const char *name, const char *value,
			 unsigned place, struct chunk *chunk);

static bool read_cores(struct reading *reading, const char *name, const char *value,
		       struct chunk *chunk)
{
	return parse_integer(name, value, 1, CORE_LIMIT, &chunk->each.cores, reading->err);
}

static bool read_ranks(struct reading *reading, const char *name, const char *value,
		       struct chunk *chunk)
{
	return parse_integer(name, value, 0, CORE_LIMIT, &chunk->ranks, reading->err);
}

static bool read_per_node(struct reading *reading, const char *name, const char *value,
			  struct chunk *chunk)
{
	return read_cores(reading, name, value, chunk) && read_ranks(reading, name, value, chunk);
}

static bool read_threads(struct reading *reading, const char *name, const char *value,
			 struct chunk *chunk)
{
	return parse_integer(name, value, 1, CORE_LIMIT, &chunk->threads, reading->err);
}

static bool read_gpus(struct reading *reading, const char *name, const char *value,
		      struct chunk *chunk)
{
	return parse_integer(name, value, 0, GPU_LIMIT, &chunk->each.gpus, reading->err);
}

static bool read_size(struct reading *reading, const char *name, const char *value, int64_t *bytes)
{
	if (!parse_size(name, value, bytes, reading->err))
		return false;
	if (*bytes && *bytes < MIB && text_only(value, DIGITS))
		notice_add(reading->arena, &reading->submission->detail.notices,
			   "%s=%s has no unit, and so means bytes", name, value);
	return true;
}

static bool read_memory(struct reading *reading, const char *name, const char *value,
			struct chunk *chunk)
{
	return read_size(reading, name, value, &chunk->each.memory);
}

static bool read_virtual(struct reading *reading, const char *name, const char *value,
			 struct chunk *chunk)
{
	int64_t bytes;

	if (!read_size(reading, name, value, &bytes))
		return false;
	if (chunk == &reading->wish->whole_job)
		*(strcasecmp(name, "pvmem") == 0 ? &reading->virtual_per_core :
						   &reading->virtual_memory) = bytes;
	else if (!chunk->each.memory)
		chunk->each.memory = bytes;
	notice_add(reading->arena, &reading->submission->detail.notices,
		   "%s limits resident memory, and only where mem is not given", name);
	return true;
}

static bool read_per_core(struct reading *reading, const char *name, const char *value,
			  struct chunk *chunk)
{
	(void)chunk;
	return read_size(reading, name, value, &reading->wish->memory_per_core);
}

static bool read_host(struct reading *reading, const char *name, const char *value,
		      struct chunk *chunk)
{
	chunk->host = value;
	return host_name_is_valid(value) ||
	       fail(reading->err, ERROR_VALUE, "%s \"%.80s\" is not a host name", name, value);
}

static bool read_time(struct reading *reading, const char *name, const char *value,
		      struct chunk *chunk)
{
	struct resources *resources = &reading->wish->resources;
	int64_t *seconds =
		strcasecmp(name, "cput") == 0 ? &resources->cpu_time : &resources->walltime;

	(void)chunk;
	return parse_duration(name, value, seconds, reading->err) &&
	       (*seconds ||
		fail(reading->err, ERROR_VALUE,
		     "%s %s leaves no time to run; leave it out for no limit", name, value));
}

static bool read_place(struct reading *reading, const char *name, const char *value,
		       struct chunk *chunk)
{
	static const struct {
		const char *word;
		int64_t wish;
		int value;
	} known[] = {
		{ "free", WISH_ARRANGEMENT, ARRANGE_FREE },
		{ "pack", WISH_ARRANGEMENT, ARRANGE_PACK },
		{ "scatter", WISH_ARRANGEMENT, ARRANGE_SCATTER },
		{ "vscatter", WISH_ARRANGEMENT, ARRANGE_SCATTER },
		{ "shared", WISH_EXCLUSIVE, false },
		{ "excl", WISH_EXCLUSIVE, true },
		{ "exclhost", WISH_EXCLUSIVE, true },
	};
	struct text_list words = text_split(reading->arena, value, ':');
	int64_t given = 0;

	(void)chunk;
	list_each (word, &words) {
		size_t i = 0;

		if (text_after(*word, "group=")) {
			notice_add(reading->arena, &reading->submission->detail.notices,
				   "%s=%.80s has no effect", name, *word);
			continue;
		}
		while (i < COUNT_OF(known) && strcasecmp(*word, known[i].word) != 0)
			i++;
		if (i == COUNT_OF(known) || given & known[i].wish)
			return fail(reading->err, ERROR_VALUE,
				    "%s \"%.80s\" may hold one of free, pack and scatter, and one "
				    "of shared and excl",
				    name, value);
		given |= known[i].wish;
		if (known[i].wish == WISH_ARRANGEMENT)
			reading->wish->resources.arrangement = (enum arrangement)known[i].value;
		else
			reading->wish->resources.exclusive = known[i].value;
	}
	reading->wish->given |= given;
	return true;
}

static bool read_part(struct reading *reading, const char *part, bool first, unsigned place,
		      struct chunk *chunk)
{
	const char *equals = strchr(part, '=');

	if (equals)
		return read_setting(reading,
				    arena_text(reading->arena, part, (size_t)(equals - part)),
				    equals + 1, place, chunk);
	if (first && (place == IN_CHUNK || text_only(part, DIGITS)))
		return parse_integer("the number of chunks", part, 1, CHUNK_LIMIT, &chunk->count,
				     reading->err);
	return first ? read_host(reading, "node", part, chunk) :
		       read_setting(reading, part, NULL, place, chunk);
}

static bool read_chunks(struct reading *reading, const char *name, const char *value,
			struct chunk *whole)
{
	unsigned place = strcasecmp(name, "select") == 0 ? IN_CHUNK : IN_NODES;
	struct resources *resources = &reading->wish->resources;

	(void)whole;
	if (strpbrk(value, "; "))
		return fail(reading->err, ERROR_VALUE,
			    "%s \"%.80s\" holds a semicolon or a blank; join its parts with "
			    "colons, like %s",
			    name, value, place == IN_CHUNK ? "select=1:ncpus=4" : "nodes=1:ppn=4");
	struct text_list pieces = text_split(reading->arena, value, '+');
	if (pieces.n > CHUNK_KIND_LIMIT)
		return fail(reading->err, ERROR_TOO_LARGE,
			    "%s lists %zu kinds of chunk; the limit is %d", name, pieces.n,
			    CHUNK_KIND_LIMIT);
	list_each (piece, &pieces) {
		struct text_list parts = text_split(reading->arena, *piece, ':');
		struct chunk chunk = { .count = 1, .host = "" };

		list_each (part, &parts) {
			const struct text_list earlier = {
				parts.at, MIN((size_t)(part - parts.at), (size_t)RESOURCE_LIMIT), 0
			};

			if (strchr(*part, '=') && variable_get(&earlier, *part))
				return fail(reading->err, ERROR_VALUE,
					    "one chunk of %s gives %.*s twice; join chunks with +",
					    name, (int)MIN(strcspn(*part, "="), 80), *part);
			if (!read_part(reading, *part, part == parts.at, place, &chunk))
				return false;
		}
		list_add(reading->arena, &resources->chunks, chunk);
	}
	if (place == IN_NODES && !(reading->wish->given & WISH_ARRANGEMENT)) {
		resources->arrangement = ARRANGE_SCATTER;
		reading->wish->given |= WISH_ARRANGEMENT;
	}
	return true;
}

static bool read_procs(struct reading *reading, const char *name, const char *value,
		       struct chunk *whole)
{
	struct chunk chunk = { .each.cores = 1, .ranks = 1, .host = "" };

	(void)whole;
	if (!parse_integer(name, value, 1, CHUNK_LIMIT, &chunk.count, reading->err))
		return false;
	list_add(reading->arena, &reading->wish->resources.chunks, chunk);
	return true;
}

#define ANYWHERE (JOB_WIDE | IN_CHUNK | IN_NODES | NOT_WITH_SELECT)

/* Those with no function are other systems' names, listed so as not to pass for slips of ours. */
static const struct resource resources[] = {
	{ "select", JOB_WIDE, WISH_CHUNKS, read_chunks },
	{ "nodes", JOB_WIDE | NOT_WITH_SELECT, WISH_CHUNKS, read_chunks },
	{ "procs", JOB_WIDE | NOT_WITH_SELECT, WISH_CHUNKS, read_procs },
	{ "place", JOB_WIDE, 0, read_place },
	{ "walltime", JOB_WIDE, WISH_WALLTIME, read_time },
	{ "cput", JOB_WIDE, WISH_CPU_TIME, read_time },
	{ "ncpus", ANYWHERE, WISH_CORES, read_cores },
	{ "mem", ANYWHERE, WISH_MEMORY, read_memory },
	{ "ngpus", ANYWHERE, WISH_GPUS, read_gpus },
	{ "gpus", ANYWHERE, WISH_GPUS, read_gpus },
	{ "gpu", ANYWHERE, WISH_GPUS, read_gpus },
	{ "mpiprocs", ANYWHERE, WISH_RANKS, read_ranks },
	{ "ompthreads", ANYWHERE, WISH_THREADS, read_threads },
	{ "host", ANYWHERE, WISH_HOST, read_host },
	{ "vnode", ANYWHERE, WISH_HOST, read_host },
	{ "vmem", ANYWHERE, 0, read_virtual },
	{ "pmem", JOB_WIDE, WISH_MEMORY_PER_CORE, read_per_core },
	{ "pvmem", JOB_WIDE, 0, read_virtual },
	{ "ppn", IN_NODES, 0, read_per_node },
	{ .name = "pcput" },
	{ .name = "rmem" },
	{ .name = "tmem" },
	{ .name = "hmem" },
	{ .name = "h_vmem" },
	{ .name = "s_vmem" },
	{ .name = "gmem" },
	{ .name = "nodect" },
	{ .name = "nodeset" },
	{ .name = "model" },
	{ .name = "tpn" },
	{ .name = "mpp" },
	{ .name = "cores" },
	{ .name = "min_walltime" },
	{ .name = "max_walltime" },
};

static const struct resource *find(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(resources); i++)
		if (strcasecmp(name, resources[i].name) == 0)
			return &resources[i];
	return NULL;
}

static const char *near_miss(const char *name)
{
	static const char *const slips[][2] = { { "cpu", "ncpus" },
						{ "cpus", "ncpus" },
						{ "ncores", "ncpus" },
						{ "memory", "mem" },
						{ "time", "walltime" } };

	for (size_t i = 0; i < COUNT_OF(slips); i++)
		if (strcasecmp(name, slips[i][0]) == 0)
			return slips[i][1];
	for (size_t i = 0; i < COUNT_OF(resources) && resources[i].read; i++)
		if (text_distance(name, resources[i].name) <=
		    (strlen(resources[i].name) >= 8 ? 2U : 1U))
			return resources[i].name;
	return NULL;
}

/* `value` is NULL for a bare name, such as a node's property. */
static bool read_setting(struct reading *reading, const char *name, const char *value,
			 unsigned place, struct chunk *chunk)
{
	const struct resource *resource = find(name);
	const char *meant = resource || !value ? NULL : near_miss(name);
	bool is_property =
		!value && (place == IN_NODES || (resource && text_is(resource->name, "gpu")));

	if (!value && place == JOB_WIDE && char_in(*name, DIGITS))
		return fail(reading->err, ERROR_VALUE,
			    "\"%.80s\" is not a resource; a comma separates resources, so write a "
			    "fraction with a point, like 1.5gb",
			    name);
	if (!text_only(name, NAME_CHARACTERS))
		return fail(
			reading->err, ERROR_VALUE,
			"\"%.80s\" is not the name of a resource; write NAME=VALUE, with no blanks",
			name);
	if (!resource || !resource->read || is_property) {
		struct foreign_resource foreign = {
			name, value,
			place == JOB_WIDE ? WHOLE_JOB : (int64_t)reading->wish->resources.chunks.n,
			reading->where, meant
		};

		if (reading->submission->foreign.n == RESOURCE_LIMIT)
			return fail(reading->err, ERROR_TOO_LARGE,
				    "-l names more than the limit of %d resources", RESOURCE_LIMIT);
		list_add(reading->arena, &reading->submission->foreign, foreign);
		return true;
	}
	if (!text_given(value))
		return fail(reading->err, ERROR_VALUE,
			    "%s has no value; write %s=VALUE, with no blanks", name, name);
	if (!(resource->traits & place))
		return fail(reading->err, ERROR_VALUE,
			    resource->traits & JOB_WIDE ?
				    "%s is for the whole job; put a comma before it, not a colon" :
				    "%s belongs in nodes, like nodes=1:ppn=4",
			    name);
	if (place == JOB_WIDE)
		reading->wish->given |= resource->wish;
	return resource->read(reading, name, value, chunk);
}

static bool read_written(struct reading *reading, const struct written_resource *written)
{
	reading->where = written->where;
	if (read_setting(reading, written->name, written->value, JOB_WIDE,
			 &reading->wish->whole_job))
		return true;
	error_place(reading->err, written->where);
	return false;
}

static void keep_winner(struct arena *arena, struct written_resources *written,
			struct written_resource new, struct text_list *notices)
{
	list_each (old, written) {
		if (strcasecmp(old->name, new.name) != 0)
			continue;
		if (!*new.where)
			*old = new;
		else if (!text_is(text_or(old->value, ""), text_or(new.value, "")))
			notice_add(arena, notices,
				   "%s: %.80s was given before, and the first value counts",
				   new.where, new.name);
		return;
	}
	list_add(arena, written, new);
}

bool pbs_resources_gather(struct arena *arena, const char *text, const char *where,
			  struct written_resources *written, struct text_list *notices,
			  struct error *err)
{
	struct text_list items = text_split(arena, text, ',');

	if (items.n + written->n > RESOURCE_LIMIT)
		return fail(err, ERROR_TOO_LARGE, "-l names more than the limit of %d resources",
			    RESOURCE_LIMIT);
	list_each (item, &items) {
		const char *name = *item + strspn(*item, BLANKS), *equals = strchr(name, '=');
		struct written_resource new = {
			equals ? arena_text(arena, name, (size_t)(equals - name)) : name,
			equals ? equals + 1 : NULL, where
		};
		struct submission trial = { 0 };

		if (!*name && items.n > 1)
			continue;
		/* Even a value that loses must make sense. */
		if (!read_written(&(struct reading){ .arena = arena,
						     .submission = &trial,
						     .wish = &trial.wish,
						     .err = err },
				  &new))
			return false;
		keep_winner(arena, written, new, notices);
	}
	return true;
}

bool pbs_resources_add_chunk(struct arena *arena, const char *chunk, const char *where,
			     struct written_resources *written, struct error *err)
{
	list_each (old, written) {
		if (strcasecmp(old->name, "select") != 0 || !*old->where != !*where)
			continue;
		if (strlen(old->value) > TEXT_LIMIT)
			return fail(
				err, ERROR_TOO_LARGE,
				"the job's chunks take more than %d bytes to write; join like ones",
				TEXT_LIMIT);
		old->value = arena_printf(arena, "%s+%s", old->value, chunk);
		return true;
	}
	return pbs_resources_gather(arena, arena_printf(arena, "select=%s", chunk), where, written,
				    &(struct text_list){ 0 }, err);
}

static bool refuse_mix(const struct written_resources *written, struct error *err)
{
	const char *chunks_from = NULL;

	list_each (item, written) {
		const struct resource *resource = find(item->name);

		if (resource && resource->wish == WISH_CHUNKS &&
		    !(chunks_from && text_is(chunks_from, "select")))
			chunks_from = resource->name;
	}
	list_each (item, written) {
		const struct resource *resource = find(item->name);

		if (!chunks_from || !resource || !item->value ||
		    !(resource->traits & NOT_WITH_SELECT) || text_is(resource->name, chunks_from))
			continue;
		bool with_select = text_is(chunks_from, "select");
		if (resource->wish == WISH_CHUNKS)
			error_set(err, with_select ? ERROR_RESOURCE_MIX : ERROR_VALUE,
				  "%s; it and %s say the same in two ways, so keep one", item->name,
				  chunks_from);
		else if (with_select)
			error_set(err, ERROR_RESOURCE_MIX,
				  "%s; put it inside select, like select=1:ncpus=4:mem=8gb",
				  item->name);
		else
			continue;
		error_place(err, item->where);
		return false;
	}
	return true;
}

bool pbs_resources_read(struct arena *arena, const struct written_resources *written,
			struct submission *submission, struct error *err)
{
	struct wish *wish = &submission->wish;
	struct reading reading = {
		.arena = arena, .submission = submission, .wish = wish, .err = err
	};

	if (!refuse_mix(written, err))
		return false;
	list_each (item, written)
		if (!read_written(&reading, item))
			return false;
	if (wish->given & WISH_CHUNKS && wish->given & WISH_CORES)
		notice_add(arena, &submission->detail.notices,
			   "ncpus counts for the whole job, and overrides ppn and procs");
	if (wish->given & (WISH_MEMORY | WISH_MEMORY_PER_CORE))
		return true;
	wish->whole_job.each.memory = reading.virtual_memory;
	wish->memory_per_core = reading.virtual_per_core;
	wish->given |= (reading.virtual_memory ? WISH_MEMORY : 0) |
		       (reading.virtual_per_core ? WISH_MEMORY_PER_CORE : 0);
	return true;
}
