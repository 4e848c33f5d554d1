#include "libcore/dialect/torque/launch.h"

#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/dialect/pbs/launch.h"
#include "libcore/dialect/torque/words.h"

static void add_gpu_file(struct arena *arena, const struct job *job, struct launch *launch)
{
	struct buf lines = { .arena = arena };

	list_each (slot, &job->slots)
		list_each (gpu, &slot->gpus)
			buf_printf(&lines, "%s-gpu%" PRId64 "\n", slot_host(arena, job, slot),
				   *gpu);
	list_add(arena, &launch->files,
		 (struct job_file){ "PBS_GPUFILE", "gpufile", buf_bytes(&lines) });
}

void torque_prepare_launch(struct arena *arena, const struct job_view *view,
			   const struct part *part, const char *noise, struct launch *launch)
{
	const struct job *job = view->job;
	const char *delay = variable_get(&view->detail->traits, TORQUE_KILL_DELAY);
	struct text_list *variables = &launch->variables;
	int64_t seconds, cores_before = 0;

	pbs_prepare_launch(arena, view, part, noise, launch);
	list_each (slot, &job->slots) {
		if (text_is(slot->node, part->node))
			break;
		cores_before += (int64_t)slot->cores.n;
	}
	variable_set(arena, variables, "PBS_JOBNAME", torque_job_name(arena, job));
	variable_set(arena, variables, "PBS_O_SERVER", view->server);
	variable_set(arena, variables, "PBS_VERSION", "TORQUE-" TORQUE_VERSION "-compatible-tickq");
	variable_set(arena, variables, "PBS_VNODENUM", format_integer(arena, cores_before));
	list_add(arena, &launch->node_variables, "PBS_VNODENUM");
	variable_set(arena, variables, "PBS_NUM_PPN",
		     format_integer(arena, job->resources.chunks.at->each.cores));
	if (job->resources.walltime)
		variable_set(arena, variables, "PBS_WALLTIME",
			     format_integer(arena, job->resources.walltime));
	add_gpu_file(arena, job, launch);
	if (delay && scan_digits(&delay, &seconds))
		launch->kill_delay = seconds;
}
