/*
 * What this process can really use of the machine, after affinity, cgroup limits and device rights.
 */
#ifndef TICKQ_NODE_HARDWARE_H
#define TICKQ_NODE_HARDWARE_H

#include "libcore/model/resources.h"

struct amount hardware_detect(struct arena *arena);

/* The kernel's numbers of the CPUs that it may run on. */
struct int_list hardware_cpus(struct arena *arena);

/* What to put in CUDA_VISIBLE_DEVICES for each NVIDIA GPU that it may open. */
struct text_list hardware_gpus(struct arena *arena);

/* Confines this process to those CPUs, given by the kernel's numbers. */
MUST_CHECK bool hardware_pin(struct arena *arena, const struct int_list *cpus, struct error *err);

#endif
