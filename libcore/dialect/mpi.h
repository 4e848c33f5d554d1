/*
 * What makes a plain mpirun use the job's nodes, by way of our remote shell. MPICH reads the
 * dialect's node file; Debian's Open MPI reads none, and is given one of its own.
 */
#ifndef TICKQ_DIALECT_MPI_H
#define TICKQ_DIALECT_MPI_H

#include "libcore/dialect/view.h"

void mpi_prepare_launch(struct arena *arena, const struct job *job, struct launch *launch);

#endif
