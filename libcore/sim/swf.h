/*
 * The Standard Workload Format of the Parallel Workloads Archive. Users, groups and queues are
 * known by their numbers; a job's group is also its project.
 */
#ifndef TICKQ_SIM_SWF_H
#define TICKQ_SIM_SWF_H

#include "libcore/sim/trace.h"

/*
 * A job's width is the processors that it asked for, or else those that it got, and its run is cut
 * to its request. One that lacks a submit time, a run time or a width is dropped; so is one with no
 * requested time, unless `keep_unlimited`.
 */
MUST_CHECK bool swf_parse(struct arena *arena, const char *path, struct bytes text,
			  bool keep_unlimited, struct trace *trace, struct error *err);

/* Names become numbers, which comments at the end explain. */
void swf_format(const struct trace *trace, struct buf *out);

#endif
