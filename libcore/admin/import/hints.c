/* The nearest tickq way to each thing that is not carried over. */
#include "libcore/admin/import/ge.h"
#include "libcore/admin/import/pbs.h"

#define PLUMBING "This concerns the old system's daemons, and tickq has none."
#define HOOKS "See the prologue, epilogue and health check under Hooks in tickq-admin(7)."
#define OPERATORS "There are no operators: add those whom you trust to managers."
#define SUBMIT_HOSTS "Jobs come from the cluster's hosts: add others with qadm node add --login."
#define POLICY "Choose a policy and its weights by tickq-policy(7), and try them with qsim."
#define NO_PREEMPTION \
	"No job is suspended for another: a qos or a priority puts jobs first in line."

const struct hint pbs_hints[] = {
	{ "node:state=*offline*", "Once tickq runs, take the node out with pbsnodes -o." },
	{ "*:resources_assigned.* *:total_jobs *:state_count *:server_state *:server_host *:mtime "
	  "*:pbs_version *:license* *:hasnodes *:net_counter node:state node:*status node:jobs "
	  "node:pcpus node:power_state node:last_* node:resv node:*port node:total_* "
	  "node:dedicated_* node:ntype=pbs node:ntype=cluster node:sharing=default_shared "
	  "node:" AVAILABLE "host node:" AVAILABLE "vnode node:" AVAILABLE "*=0 node:" AVAILABLE
	  "*=0b node:" AVAILABLE "*=0kb *:resv_enable=true resource:type resource:flag "
	  "*:*_enable=false server:scheduling=true server:query_other_jobs=true "
	  "server:job_history_enable *:resources_default.ncpus=1 *:default_chunk.ncpus=1 "
	  "*:resources_default.nodes=1 *:resources_default.nodect=1 *:resources_min.ncpus=1 "
	  "*:resources_min.nodect=1",
	  NULL },
	{ "node:comment node:note", "Once tickq runs, set it with pbsnodes -C." },
	{ "node:sharing node:ntype", "Jobs share a node's cores, unless they ask for place=excl." },
	{ "node:priority", "Put the node sections in the order that you prefer." },
	{ "node:queue", "List the node in that queue's nodes, and see exclusive." },
	{ "node:" AVAILABLE "*",
	  "A node counts cores, memory and GPUs; a resource section counts for the whole site." },
	{ "node:num*", "A host is one node; see vnode_cores." },
	{ "*:acl_host* *:submit_hosts *:allow_node_submit", SUBMIT_HOSTS },
	{ "*:acl_users *:acl_groups *:acl_resv_*",
	  "The list was not in force, or had no queue; see a queue's users, and reservers." },
	{ "*:acl_roots", "In a shared instance no job runs as root." },
	{ "*:acl_group_sloppy=true", NULL },
	{ "*:operators", OPERATORS },
	{ "*:scheduling", "To keep jobs from starting, set started = false in each queue." },
	{ "*:query_other_jobs", "Everyone can list all jobs; see TRUST in tickq-admin(7)." },
	{ "*:keep_completed", "Finished jobs are kept for ever, unless keep_history is set." },
	{ "queue:kill_delay", "kill_delay is one setting for all queues." },
	{ "*:from_route_only", "There are no routing queues: jobs may name this one." },
	{ "*:resources_max.node*", "A queue bounds a job's cores, not its nodes: set max_cores." },
	{ "*:resources_max.*",
	  "A queue has max_walltime, max_cores, max_gpus and max_memory, and no other maximum." },
	{ "*:resources_min.*", "A queue has no minimum; a jobtype has min_cores and min_gpus." },
	{ "*:*.neednodes *:default_chunk.*",
	  "No imported node has this; to confine a queue, list its nodes." },
	{ "*:resources_default.* *:default_qsub_arguments",
	  "Only walltime and memory have defaults: scripts must ask for the rest." },
	{ "*:" AVAILABLE "*", "To bound what a queue uses at once, set limit \"queue:NAME\"." },
	{ "*:max_array_size *:max_job_array_size *:max_slot_limit *:max_queued* *:max_run* "
	  "*:max_user* *:max_group* *:queued_jobs_threshold*",
	  "A limit section counts running jobs, cores and GPUs, and submitted jobs." },
	{ "hook:* pbshook:*", HOOKS },
	{ "*:preempt*", NO_PREEMPTION },
	{ "sched:* *:job_sort_formula *:backfill* *:eligible_time* *:node_pack *:node_group*",
	  POLICY },
	{ "*:log_* *:*_timeout *:*_rate *:scheduler_iteration *:pbs_license* *:mom_* *:poll_jobs "
	  "*:next_job_number *:max_job_sequence_id *:*_threads *:flatuid *:rpp_* *:python_* "
	  "*:moab_* "
	  "*:*provision* *:node_fail_requeue *:nppcu *:auto_node_np *:mailer",
	  PLUMBING },
	{ 0 },
};

const struct hint ge_hints[] = {
	{ "complex:requestable=forced",
	  "Any job may use these nodes: give them an exclusive queue." },
	{ "complex:default=none complex:default=0 complex:default=0:0:0 complex:default=false "
	  "complex:default=0.000000 complex:urgency=0",
	  NULL },
	{ "complex:default", "Only walltime and memory have defaults: see default_memory." },
	{ "complex:urgency", POLICY },
	{ "complex:* share:id share:name share:type share:shares *:name *:qname *:hostname "
	  "*:group_name *:type "
	  "*:description *:delete_time *:*=infinity *:*=undefined *:*=false *:oticket=0 *:fshare=0 "
	  "queue:priority=0 conf:*=0 sched:*=0 node:tmpdir global:processors global:load_values "
	  "queue:qtype=batch?interactive queue:nsuspend queue:*_interval queue:notify=00:00:60 "
	  "queue:pe_list *:shell_start_mode=posix_compliant queue:shell=/bin/sh conf:*=builtin "
	  "conf:auto_user_delete_time conf:enforce_user=auto site:operator=root",
	  NULL },
	{ "site:operator *:owner_list", OPERATORS },
	{ "site:pe",
	  "-pe takes any name, and needs no set-up; see qsub(1) for where the slots go." },
	{ "site:calendar *:calendar", "A maintenance section closes nodes, once or each week." },
	{ "site:ckpt *:ckpt_list", "There is no checkpointing; see --renew in qsub(1)." },
	{ "site:submit_host", SUBMIT_HOSTS },
	{ "site:local_conf", "A host's own configuration was not read; see the node section." },
	{ "*:prolog *:epilog queue:*_method *:load_sensor *:jsv_url", HOOKS },
	{ "*:*_thresholds", "Cores are handed out by count, not by load; see the health check." },
	{ "*:subordinate_list", NO_PREEMPTION },
	{ "*:xuser_lists *:xacl *:xprojects *:projects *:user_lists",
	  "Access is by a queue's users and a project's members, which name those who are let "
	  "in." },
	{ "userset:entries", "No queue or project admits by this set; see users and members." },
	{ "*:oticket *:fshare *:auto_user_[of]*",
	  "Use shares, or qadm tickets for a limited time." },
	{ "*:*default_project *:enforce_project", "A user's usual project is the first that has "
						  "them in its members, else default_project." },
	{ "queue:complex_values",
	  "Give its nodes properties, or count it for the whole site in a resource section." },
	{ "queue:notify", "notify_delay is one setting for all queues." },
	{ "queue:[sh]_*",
	  "A queue has max_walltime, and max_memory for a whole job; a job may ask for less." },
	{ "queue:qtype", "Every queue takes both batch and interactive jobs." },
	{ "*:shell *:shell_start_mode *:login_shells", "A job chooses with -S; see login_shell." },
	{ "queue:rerun", "A job chooses with -r." },
	{ "queue:priority",
	  "Jobs are not reniced; tickq's priority of a queue orders waiting jobs." },
	{ "conf:max_*jobs conf:max_aj_*",
	  "See submitted_jobs and running_jobs in a limit section." },
	{ "sched:default_duration", "default_walltime is like it, but is enforced." },
	{ "sched:weight_* sched:*share* sched:usage_* sched:policy_* sched:halflife_* "
	  "sched:queue_sort_method",
	  POLICY },
	{ "conf:* sched:*", PLUMBING },
	{ 0 },
};
