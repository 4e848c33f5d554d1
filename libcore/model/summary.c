#include "libcore/model/summary.h"

SCHEMA(node_use, VALUE(1, node_use, name), VALUE(2, node_use, class),
       CHOICE(3, node_use, usability, USABILITY_COUNT), RECORD(4, node_use, capacity, amount),
       RECORD(5, node_use, free, amount), VALUE(6, node_use, jobs));

SCHEMA(supply, VALUE(1, supply, queue), VALUE(2, supply, jobtype),
       CHOICE(3, supply, length, LENGTH_COUNT), VALUE(4, supply, must_be_named),
       VALUE(5, supply, has_gpus), VALUE(6, supply, idle_nodes), VALUE(7, supply, free_cores),
       VALUE(8, supply, free_gpus), VALUE(9, supply, waiting_jobs), VALUE(10, supply, wanted_cores),
       VALUE(11, supply, wanted_gpus));

SCHEMA(machine_summary, VALUE(1, machine_summary, only_queue),
       VALUE(2, machine_summary, long_walltime), RECORDS(3, machine_summary, nodes, node_use),
       RECORDS(4, machine_summary, supplies, supply));
