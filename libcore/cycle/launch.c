#include "libcore/cycle/launch.h"

#include "libcore/base/process.h"
#include "libcore/base/text.h"
#include "libcore/dialect/ge/launch.h"
#include "libcore/dialect/mpi.h"
#include "libcore/dialect/pbs/launch.h"
#include "libcore/dialect/torque/launch.h"
#include "libcore/model/visit.h"
#include "spool/jobs.h"
#include "spool/papers.h"
#include "spool/site.h"

static dialect_launch_fn *const prepare_launch[DIALECT_COUNT] = {
	[DIALECT_PBS] = pbs_prepare_launch,
	[DIALECT_TORQUE] = torque_prepare_launch,
	[DIALECT_GE] = ge_prepare_launch,
};

/* With its present settings, unless it has left the configuration. */
static bool load_node(struct txn *txn, const struct cycle *cycle, const char *name,
		      struct node_record *record, struct error *err)
{
	const struct node *node = config_node(&cycle->config, name);

	if (!node_record_load(txn, name, record, err))
		return false;
	if (node)
		record->settings = *node;
	return true;
}

static void add_resources(struct arena *arena, const struct job *job,
			  const struct node_record *record, struct launch *launch)
{
	const struct node *node = &record->settings;

	launch->scratch_folder = node->scratch_folder;
	launch->node_cores = node_capacity(node, record->detected, record->detected).cores;
	launch->gpus_configured = node->configured.gpus != NOT_CONFIGURED;
	list_each (slot, &job->slots) {
		if (!text_is(slot->node, node->name))
			continue;
		list_each (core, &slot->cores)
			list_add(arena, &launch->cores, *core);
		list_each (gpu, &slot->gpus)
			list_add(arena, &launch->gpus, *gpu);
		launch->memory += slot->memory;
	}
}

static bool add_doors(struct txn *txn, const struct cycle *cycle, const struct job *job,
		      struct launch *launch, struct error *err)
{
	struct arena *arena = txn->arena;
	struct buf encoded = { .arena = arena };
	struct doors doors = { 0 };
	struct node_record record;

	list_each (part, &job->parts) {
		if (!load_node(txn, cycle, part->node, &record, err))
			return false;
		list_add(arena, &doors.list,
			 door_of(arena, job, &record, process_host(arena),
				 instance_user_ssh_options(arena, cycle->instance,
							   &record.settings)));
	}
	codec_encode(&encoded, &doors_schema, &doors);
	list_add(arena, &launch->files,
		 (struct job_file){ DOORS_VARIABLE, "doors", buf_bytes(&encoded) });
	return true;
}

/* So that the job's own qsub finds the same instance. */
static void add_instance(struct arena *arena, const struct instance *instance,
			 const struct node *node, struct launch *launch)
{
	if (instance->kind != INSTANCE_PERSONAL)
		return;
	if (!variable_get(&launch->variables, "TICKQ_HOME"))
		variable_set(arena, &launch->variables, "TICKQ_HOME", instance->home);
	if (!node_is_local(node))
		variable_set(arena, &launch->variables, HEAD_VARIABLE, process_host(arena));
}

bool launch_encode(struct txn *txn, const struct cycle *cycle, const struct job *job,
		   const struct part *part, struct bytes *encoded, struct error *err)
{
	const struct config *config = &cycle->config;
	struct arena *arena = txn->arena;
	struct buf out = { .arena = arena };
	struct node_record record;
	struct job_detail detail;
	const struct job_view view = { job, &detail, spool_identity(txn->spool)->server };
	const char *noise;

	if (!detail_load(txn, job->id.number, &detail, err) ||
	    !load_node(txn, cycle, part->node, &record, err) || !random_hex(arena, 32, &noise, err))
		return false;
	struct launch launch = {
		.role = job->interactive ? ROLE_TERMINAL : ROLE_SCRIPT,
		.label = job_label(arena, job, view.server),
		.name = job->name,
		.owner = job->owner,
		.owner_id = detail.owner_id,
		.group = detail.run_group,
		.program = detail.program,
		.shell = detail.shell,
		.read_profile = config->login_shell && !detail.program.n,
		.umask = detail.umask,
		.start_folder = detail.start_folder,
		.input = detail.input,
		.script_arguments = detail.script_arguments,
		.stop_style = detail.stop_style,
		.soft_walltime = detail.soft_walltime,
		.kill_delay = detail.stop_style == STOP_NOTIFY ? config->notify_delay :
								 config->kill_delay,
		.hook_timeout = config->hook_timeout,
		.hook_folder = cycle->instance->home,
		.may_use_cgroup = config->cgroups,
		.staging = { .ssh_options = instance_user_ssh_options(arena, cycle->instance, NULL),
			     .patience_s = config->staging_timeout,
			     .resumes = job->was_renewed,
			     .may_resume = job->renewals > 0, },
	};
	if (part != job->parts.at)
		launch.role = ROLE_SISTER;
	if ((launch.role == ROLE_SCRIPT &&
	     !script_load(txn, job->id.number, &launch.script, err)) ||
	    !add_doors(txn, cycle, job, &launch, err))
		return false;
	add_resources(arena, job, &record, &launch);
	if (detail.is_gaussian && text_given(config->gaussian.scratch_folder))
		launch.scratch_folder = config->gaussian.scratch_folder;
	prepare_launch[detail.dialect](arena, &view, part, noise, &launch);
	/* A job may choose its own, but not so as to outstay its walltime. */
	launch.kill_delay = MIN(launch.kill_delay, MAX(config->kill_delay, config->notify_delay));
	mpi_prepare_launch(arena, job, &launch);
	variable_set(arena, &launch.variables, RERUN_VARIABLE,
		     !job->reruns     ? "" :
		     job->was_renewed ? RERUN_RENEWED :
					"again");
	add_instance(arena, cycle->instance, &record.settings, &launch);
	codec_encode(&out, &launch_schema, &launch);
	*encoded = buf_bytes(&out);
	return true;
}
