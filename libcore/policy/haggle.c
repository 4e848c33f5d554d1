#include "libcore/policy/haggle.h"
#include "libcore/base/units.h"

#define LONGEST_MINUTES (INT64_C(366) * 24 * 60) /* offered to a job with no walltime */
#define MEMORY_STEPS 16

/* What is given up. The sizes are in the order of trying; all but the first are of one chunk. */
enum line {
	LINE_CHUNKS,
	LINE_VNODES,
	LINE_CORES,
	LINE_GPUS,
	LINE_MEMORY,
	LINE_SHARE,
	LINE_MINUTES
};

struct haggler {
	const struct resources *asked;
	struct chunk chunk; /* the job's, without the memory that comes with its cores */
	int64_t vnode_cores;
	bid_fn *respond;
	void *context;
	int bids_left;
};

static int64_t scaled(int64_t value, int64_t part, int64_t whole)
{
	return value ? MAX((int64_t)((double)value * (double)part / (double)whole), 1) : 0;
}

static int64_t scaled_memory(int64_t memory, int64_t part, int64_t whole)
{
	int64_t exact = scaled(memory, part, whole), unit = exact >= 4 * GIB ? GIB : MIB;

	return exact < unit ? exact : exact / unit * unit;
}

static void set_cores(struct chunk *chunk, int64_t cores)
{
	chunk->ranks = scaled(chunk->ranks, cores, chunk->each.cores);
	chunk->threads = MIN(chunk->threads, MAX(cores / MAX(chunk->ranks, 1), 1));
	chunk->each.cores = cores;
}

/* The largest step on the line that is less than the job asks for; 0 if there is none. */
static int64_t top_of(const struct haggler *haggler, enum line line)
{
	const struct amount *each = &haggler->chunk.each;
	int64_t vnode = haggler->vnode_cores, walltime = haggler->asked->walltime;

	switch (line) {
	case LINE_CHUNKS:
		return haggler->chunk.count - 1;
	case LINE_VNODES:
		return vnode ? each->cores / vnode - 1 : 0;
	case LINE_CORES:
		return (vnode ? MIN(vnode, each->cores) : each->cores) - 1;
	case LINE_GPUS:
		return each->gpus - 1;
	case LINE_MEMORY:
		return each->memory ? MEMORY_STEPS - 1 : 0;
	case LINE_SHARE:
		return each->memory ? each->cores - 1 : 0;
	case LINE_MINUTES:
		break;
	}
	return walltime ? (walltime - 1) / MINUTE_S : LONGEST_MINUTES;
}

static struct bid bid_at(const struct haggler *haggler, struct bid bid, enum line line,
			 int64_t step)
{
	const struct amount *each = &haggler->chunk.each;

	if (line == LINE_MINUTES)
		return (struct bid){ step * MINUTE_S, bid.chunk };
	bid.chunk = haggler->chunk;
	bid.chunk.count = line == LINE_CHUNKS ? step : 1;
	if (line == LINE_VNODES)
		set_cores(&bid.chunk, step * haggler->vnode_cores);
	if (line == LINE_CORES || line == LINE_SHARE)
		set_cores(&bid.chunk, step);
	if (line == LINE_GPUS) {
		set_cores(&bid.chunk, scaled(each->cores, step, each->gpus));
		bid.chunk.each.gpus = step;
	}
	if (line == LINE_MEMORY || line == LINE_SHARE)
		bid.chunk.each.memory = scaled_memory(
			each->memory, step, line == LINE_SHARE ? each->cores : MEMORY_STEPS);
	return bid;
}

/* Walltimes that a person would write. */
static int64_t grain_at(enum line line, int64_t step)
{
	if (line != LINE_MINUTES || step < 15)
		return 1;
	return step < 120 ? 5 : step < 720 ? 15 : 60;
}

/*
 * Moves the bid to the largest step of the line that starts. The least step is tried first; a size
 * that is refused before any has started is taken to be under a type's minimum.
 */
static bool climb(struct haggler *haggler, enum line line, struct bid *bid)
{
	int64_t best = 0, low = 1, top = top_of(haggler, line), step = low;

	while (low <= top && haggler->bids_left-- > 0) {
		struct bid tried = bid_at(haggler, *bid, line, step);
		enum response response = haggler->respond(haggler->context, &tried);

		best = response == BID_STARTS ? step : best;
		if (response == BID_STARTS ||
		    (response == BID_REFUSED && !best && line != LINE_MINUTES))
			low = step + grain_at(line, step);
		else
			top = step - 1;
		step = (low + top + 1) / 2;
		step = MAX(step - step % grain_at(line, step), low);
	}
	if (best)
		*bid = bid_at(haggler, *bid, line, best);
	return best != 0;
}

static bool shrink(struct haggler *haggler, struct bid *bid)
{
	for (enum line line = 0; haggler->asked->chunks.n == 1 && line < LINE_MINUTES; line++)
		if (climb(haggler, line, bid))
			return true;
	return false;
}

struct bids haggle(const struct resources *asked, const struct jobtype *type, bid_fn *respond,
		   void *context)
{
	struct haggler haggler = { asked,
				   asked->chunks.at[0],
				   type && type->by_vnode ? type->class.vnode_cores : 0,
				   respond,
				   context,
				   BID_LIMIT };
	struct bid shorter = { 0 }, smaller = { 0 }, both = { MINUTE_S };
	struct bids bids = { 0 };

	if (type && type->class.memory_per_core)
		haggler.chunk.each.memory = 0;
	if (climb(&haggler, LINE_MINUTES, &shorter))
		bids.at[bids.n++] = shorter;
	if (shrink(&haggler, &smaller))
		bids.at[bids.n++] = smaller;
	if (!bids.n && top_of(&haggler, LINE_MINUTES) && shrink(&haggler, &both)) {
		BEST_EFFORT(climb(&haggler, LINE_MINUTES, &both));
		bids.at[bids.n++] = both;
	}
	return bids;
}
