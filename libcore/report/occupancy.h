/*
 * Jobs on nodes over time. Cores are numbered through all nodes; within a node, or a flat pool,
 * each job is drawn on the lowest that are free.
 */
#ifndef TICKQ_REPORT_OCCUPANCY_H
#define TICKQ_REPORT_OCCUPANCY_H

#include "libcore/report/timeline.h"

/* The cores from `low` up to `high`, for the time of a stay. */
struct tile {
	const struct stay *stay;
	int64_t low, high;
};
struct tile_list LIST_OF(struct tile);

/* In the order of their starts. */
MUST_CHECK bool tiles_lay(struct arena *arena, const struct timeline *timeline,
			  struct tile_list *tiles, struct error *err);

struct close_up {
	struct period period;
	struct tile_list tiles;
	size_t omitted; /* the smallest, as there were too many at once */
};

/* The whole period if it has no more than `limit` tiles; or else a stretch from its middle. */
struct period tiles_stretch(const struct tile_list *tiles, struct period period, size_t limit);

struct close_up tiles_close_up(struct arena *arena, const struct tile_list *tiles,
			       struct period period, size_t limit);

enum layer { LAYER_BUSY, LAYER_DOWN, LAYER_RESERVED, LAYER_COUNT };

enum layer layer_of(const struct stay *stay);

/* Bands of nodes, or of one node's cores, by equal parts of the period. */
struct raster {
	size_t rows, columns;
	int64_t *edges;		     /* each row's first core, and then the number of cores */
	double *layers[LAYER_COUNT]; /* the part of each cell that it covers, row after row */
};

/* It may get fewer rows. */
MUST_CHECK bool raster_make(struct arena *arena, const struct timeline *timeline,
			    const struct tile_list *tiles, size_t rows, size_t columns,
			    struct raster *raster, struct error *err);

/* What stands out in a cell. For LAYER_BUSY, `shade` goes from 0 for idle to `shades` for full. */
enum layer raster_look(const struct raster *raster, size_t row, size_t column, int shades,
		       int *shade);

/* For an axis: the name of the core's node, or the core's number if there is only one node. */
const char *core_label(struct arena *arena, const struct timeline *timeline, int64_t core);

#endif
