#include "libcore/report/occupancy.h"

#include "libcore/base/keysort.h"

#include <math.h>

struct gap {
	int64_t low, high;
};
struct gap_list LIST_OF(struct gap); /* of one node: ascending, and none touches the next */

/* The tiles of one stay that were cut from gaps, and are to go back there. */
struct loan {
	size_t first, count;
};

struct tiler {
	struct arena *arena, scratch;
	const struct timeline *timeline;
	struct tile_list *tiles;
	struct gap_list *gaps; /* for each node */
	struct loan *loans;    /* for each stay */
};

static void remove_gaps(struct gap_list *gaps, size_t first, size_t count)
{
	gaps->n -= count;
	if (count)
		memmove(gaps->at + first, gaps->at + first + count,
			(gaps->n - first) * sizeof *gaps->at);
}

/* In one piece if it can be. What finds no room, as on a node that has shrunk, is not drawn. */
static void borrow(struct tiler *tiler, const struct stay *stay, struct gap_list *gaps,
		   int64_t cores)
{
	size_t first = 0, emptied = 0;

	while (first < gaps->n && gaps->at[first].high - gaps->at[first].low < cores)
		first++;
	first = first < gaps->n ? first : 0;
	for (size_t i = first; i < gaps->n && cores; i++) {
		struct gap *gap = &gaps->at[i];
		int64_t taken = MIN(cores, gap->high - gap->low);

		list_add(tiler->arena, tiler->tiles,
			 (struct tile){ stay, gap->low, gap->low + taken });
		gap->low += taken;
		cores -= taken;
		emptied += gap->low == gap->high;
	}
	remove_gaps(gaps, first, emptied);
}

static void give_back(struct tiler *tiler, const struct tile *tile)
{
	struct gap_list *gaps = &tiler->gaps[timeline_node_of(tiler->timeline, tile->low)];
	size_t next = 0;

	for (size_t end = gaps->n; next < end;) {
		size_t middle = (next + end) / 2;

		if (gaps->at[middle].low < tile->low)
			next = middle + 1;
		else
			end = middle;
	}
	bool joins_next = next < gaps->n && gaps->at[next].low == tile->high;
	if (next && gaps->at[next - 1].high == tile->low) {
		gaps->at[next - 1].high = joins_next ? gaps->at[next].high : tile->high;
		remove_gaps(gaps, next, joins_next);
	} else if (joins_next) {
		gaps->at[next].low = tile->low;
	} else if (list_reserve(&tiler->scratch, gaps, 1)) {
		memmove(gaps->at + next + 1, gaps->at + next,
			(gaps->n++ - next) * sizeof *gaps->at);
		gaps->at[next] = (struct gap){ tile->low, tile->high };
	}
}

static bool is_whole(const struct timeline *timeline, const struct berth *berth)
{
	const int64_t *first = &timeline->first_core[berth->first];

	return first[berth->count] - *first <= berth->count * berth->cores;
}

/* Whole nodes need no search; and a reservation lies under the jobs that run in it. */
static void begin(struct tiler *tiler, const struct stay *stay, struct loan *loan)
{
	const int64_t *first_core = tiler->timeline->first_core;
	bool is_reservation = layer_of(stay) == LAYER_RESERVED;

	list_each (berth, &stay->berths) {
		const int64_t *first = &first_core[berth->first];

		if (is_whole(tiler->timeline, berth) && first[berth->count] > *first)
			list_add(tiler->arena, tiler->tiles,
				 (struct tile){ stay, *first, first[berth->count] });
		else if (is_reservation)
			for (int64_t i = 0; i < berth->count; i++)
				list_add(tiler->arena, tiler->tiles,
					 (struct tile){ stay, first[i + 1] - berth->cores,
							first[i + 1] });
	}
	loan->first = tiler->tiles->n;
	list_each (berth, &stay->berths)
		if (!is_reservation && !is_whole(tiler->timeline, berth))
			for (int64_t i = 0; i < berth->count; i++)
				borrow(tiler, stay, &tiler->gaps[berth->first + i], berth->cores);
	loan->count = tiler->tiles->n - loan->first;
}

static void lay_all(struct tiler *tiler)
{
	const struct timeline *timeline = tiler->timeline;

	for (size_t i = 0; i < timeline->chronicle->nodes.n; i++)
		if (timeline->chronicle->nodes.at[i].cores)
			list_add(&tiler->scratch, &tiler->gaps[i],
				 (struct gap){ timeline->first_core[i],
					       timeline->first_core[i + 1] });
	list_each (turn, &timeline->turns) {
		struct loan *loan = &tiler->loans[turn->stay - timeline->stays.at];

		if (turn->begins)
			begin(tiler, turn->stay, loan);
		for (size_t i = 0; !turn->begins && i < loan->count; i++)
			give_back(tiler, &tiler->tiles->at[loan->first + i]);
	}
}

bool tiles_lay(struct arena *arena, const struct timeline *timeline, struct tile_list *tiles,
	       struct error *err)
{
	struct tiler tiler = { arena, .timeline = timeline, .tiles = tiles };

	*tiles = (struct tile_list){ 0 };
	tiler.gaps = arena_alloc(&tiler.scratch, timeline->chronicle->nodes.n, sizeof *tiler.gaps);
	tiler.loans = arena_alloc(&tiler.scratch, timeline->stays.n, sizeof *tiler.loans);
	if (tiler.gaps && tiler.loans)
		lay_all(&tiler);
	arena->exhausted |= tiler.scratch.exhausted;
	arena_free(&tiler.scratch);
	return arena_check(arena, err);
}

struct period tiles_stretch(const struct tile_list *tiles, struct period period, size_t limit)
{
	if (tiles->n <= limit)
		return period;
	/* Half, to leave room for those that are under way at its start. */
	const struct tile *first = &tiles->at[(tiles->n - limit / 2) / 2];
	int64_t since = first->stay->start, until = first[limit / 2].stay->start;
	return (struct period){ since, until > since ? until : first->stay->end };
}

struct close_up tiles_close_up(struct arena *arena, const struct tile_list *tiles,
			       struct period period, size_t limit)
{
	struct close_up close_up = { period };
	struct LIST_OF(struct keyed) shown = { 0 };

	list_each (tile, tiles) {
		int64_t seconds = MIN(tile->stay->end, close_up.period.until) -
				  MAX(tile->stay->start, close_up.period.since);

		if (seconds > 0)
			list_add(arena, &shown,
				 (struct keyed){ key_descending((double)seconds *
								(double)(tile->high - tile->low)),
						 (size_t)(tile - tiles->at) });
	}
	struct keyed *spare = arena_alloc(arena, shown.n, sizeof *spare);
	if (spare)
		keysort(shown.at, spare, shown.n);
	for (size_t i = 0; i < MIN(shown.n, limit); i++)
		list_add(arena, &close_up.tiles, tiles->at[shown.at[i].place]);
	close_up.omitted = shown.n - close_up.tiles.n;
	return close_up;
}

enum layer layer_of(const struct stay *stay)
{
	if (!stay->absence)
		return LAYER_BUSY;
	return stay->absence->kind == ABSENCE_RESERVATION ? LAYER_RESERVED : LAYER_DOWN;
}

/* A row holds changes until it is summed: from `x` on, it is covered by so much more. */
static void add_change(double *row, size_t columns, double x, double change)
{
	size_t column = (size_t)x;
	double before = x - (double)column;

	if (column < columns)
		row[column] += change * (1 - before);
	if (column + 1 < columns)
		row[column + 1] += change * before;
}

static void paint(const struct raster *raster, struct period period, const struct tile *tile)
{
	double scale = (double)raster->columns / (double)(period.until - period.since);
	const int64_t *edges = raster->edges;

	for (size_t row = edge_below(edges, raster->rows, tile->low);
	     row < raster->rows && edges[row] < tile->high; row++) {
		double *cells = raster->layers[layer_of(tile->stay)] + row * raster->columns,
		       part = (double)(MIN(tile->high, edges[row + 1]) -
				       MAX(tile->low, edges[row])) /
			      (double)MAX(edges[row + 1] - edges[row], 1);

		add_change(cells, raster->columns,
			   (double)(tile->stay->start - period.since) * scale, part);
		add_change(cells, raster->columns, (double)(tile->stay->end - period.since) * scale,
			   -part);
	}
}

bool raster_make(struct arena *arena, const struct timeline *timeline,
		 const struct tile_list *tiles, size_t rows, size_t columns, struct raster *raster,
		 struct error *err)
{
	size_t nodes = timeline->chronicle->nodes.n,
	       units = nodes > 1 ? nodes : (size_t)timeline->cores;

	rows = MIN(rows, units);
	*raster = (struct raster){ rows, columns, arena_alloc(arena, rows + 1, sizeof(int64_t)) };
	for (enum layer layer = 0; layer < LAYER_COUNT; layer++)
		raster->layers[layer] = arena_alloc(arena, rows * columns, sizeof(double));
	if (arena->exhausted || !raster->edges)
		return out_of_memory(err);
	for (size_t row = 1; row <= rows; row++) {
		size_t unit = row * units / rows;

		raster->edges[row] = nodes > 1 ? timeline->first_core[unit] : (int64_t)unit;
	}
	list_each (tile, tiles)
		paint(raster, timeline->period, tile);
	for (enum layer layer = 0; layer < LAYER_COUNT; layer++)
		for (size_t cell = 1; cell < rows * columns; cell++)
			if (cell % columns)
				raster->layers[layer][cell] += raster->layers[layer][cell - 1];
	return true;
}

enum layer raster_look(const struct raster *raster, size_t row, size_t column, int shades,
		       int *shade)
{
	size_t cell = row * raster->columns + column;
	double busy = MIN(raster->layers[LAYER_BUSY][cell], 1), idle = 1 - busy;

	*shade = (int)lround(busy * shades);
	for (enum layer layer = LAYER_DOWN; layer < LAYER_COUNT; layer++)
		if (MIN(raster->layers[layer][cell], idle) > MAX(idle / 2, 0.2))
			return layer;
	return LAYER_BUSY;
}

const char *core_label(struct arena *arena, const struct timeline *timeline, int64_t core)
{
	if (timeline->chronicle->nodes.n > 1)
		return timeline->chronicle->nodes.at[timeline_node_of(timeline, core)].name;
	return arena_printf(arena, "core %" PRId64, core);
}
