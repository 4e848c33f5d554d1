#include "libcore/dialect/mpi.h"

#include "libcore/base/text.h"

/* Each node has a slot for each rank. False if some node has cores to spare beyond those. */
static bool list_hosts(struct arena *arena, const struct job *job, struct buf *lines)
{
	bool all_taken = true;

	list_each (part, &job->parts) {
		int64_t ranks = 0, cores = 0;
		const char *name = part->node;

		list_each (slot, &job->slots) {
			if (!text_is(slot->node, part->node))
				continue;
			name = slot_host(arena, job, slot);
			ranks += MAX(slot_chunk(job, slot)->ranks, 1);
			cores += (int64_t)slot->cores.n;
		}
		buf_printf(lines, "%s slots=%" PRId64 " max_slots=%" PRId64 "\n", name, ranks,
			   MAX(ranks, cores));
		all_taken &= ranks >= cores;
	}
	return all_taken;
}

void mpi_prepare_launch(struct arena *arena, const struct job *job, struct launch *launch)
{
	struct buf hosts = { .arena = arena };

	/* So that mpirun -np works up to the number of cores, in a job that named no mpiprocs. */
	if (!list_hosts(arena, job, &hosts))
		text_add(arena, &launch->defaults, "OMPI_MCA_rmaps_base_oversubscribe=1",
			 "PRTE_MCA_rmaps_default_mapping_policy=slot:oversubscribe", NULL);
	list_add(arena, &launch->files,
		 (struct job_file){ "OMPI_MCA_orte_default_hostfile", "hostfile",
				    buf_bytes(&hosts) });
	list_add(arena, &launch->files,
		 (struct job_file){ "PRTE_MCA_prte_default_hostfile", "hostfile",
				    buf_bytes(&hosts) });
	text_add(arena, &launch->shell_variables, "OMPI_MCA_plm_rsh_agent",
		 "PRTE_MCA_plm_ssh_agent", "HYDRA_LAUNCHER_EXEC", NULL);
	/* Hydra would lay the first node's TMPDIR and GPUs over those of the others. */
	text_add(arena, &launch->defaults, "HYDRA_LAUNCHER=rsh", "HYDRA_ENV=none", NULL);
	/* With -machinefile, a node that is listed once has one slot, and not all its cores. */
	list_add(arena, &launch->defaults, "OMPI_MCA_orte_set_default_slots=1");
	/* Open MPI would bind ranks to the node's first cores, whosever they are. */
	text_add(arena, &launch->defaults, "OMPI_MCA_hwloc_base_binding_policy=none",
		 "PRTE_MCA_hwloc_default_binding_policy=none", NULL);
}
