#!/usr/bin/env bats
# qmgr shows the configuration, and changes nothing.

load helpers

setup() {
	setup_instance
	configure 'autostart = false  default_queue = "long"  max_walltime = "48h"  keep_history = "14d"' \
		'managers = {"ana", "bo", "@staff"}' \
		'node "cn[1-2]" { cores = 8  memory = "16gb"  properties = {"ib", "model=zen4"} }' \
		'node "gpu1" { cores = 4  gpus = 2  memory = "8gb"  address = "127.0.0.1" }' \
		'queue "short" { max_walltime = "1h"  priority = 5  max_memory = "4gb"  users = {"ana", "@chem"} }' \
		'queue "long" { started = false  nodes = {"gpu1"}  exclusive = true }' \
		'resource "matlab" { count = 3 }' \
		'limit "user" { running_jobs = 10  running_cores = 64 }' \
		'limit "user:ana" { running_jobs = 20  running_cores = unlimited }' \
		'limit "queue:short" { running_jobs = 7 }'
}

@test "print server gives the resources, the queues and the server, and names what it cannot say" {
	assert_equal "$(qmgr -c 'print server' | grep -v '^#')" 'create resource matlab
set resource matlab type = long
set resource matlab flag = q
create queue long
set queue long queue_type = Execution
set queue long resources_max.walltime = 48:00:00
set queue long enabled = True
set queue long started = False
create queue short
set queue short queue_type = Execution
set queue short Priority = 5
set queue short max_run = "[o:PBS_ALL=7]"
set queue short acl_user_enable = True
set queue short acl_users = ana
set queue short acl_group_enable = True
set queue short acl_groups = chem
set queue short resources_max.mem = 4gb
set queue short resources_max.walltime = 01:00:00
set queue short enabled = True
set queue short started = True
set server scheduling = True
set server max_run = "[u:PBS_GENERIC=10]"
set server max_run += "[u:ana=20]"
set server max_run_res.ncpus = "[u:PBS_GENERIC=64]"
set server managers = ana@*
set server managers += bo@*
set server default_queue = long
set server query_other_jobs = True
set server resources_available.matlab = 3
set server resources_max.walltime = 48:00:00
set server backfill_depth = 1
set server job_history_enable = True
set server job_history_duration = 336:00:00'
	run qmgr -c 'p s'
	assert_contains "$output" "# Its jobs run only on gpu1, which take no others."
	assert_contains "$output" "# Not all of the limits for user:ana are shown"
	assert_contains "$output" "managers too: staff."
	qmgr -n <<<"$output"
}

@test "nodes are printed with their size, queue and mark" {
	pbsnodes -o -C 'new disk; Monday' gpu1
	assert_equal "$(qmgr -c 'print node @default' | grep ^create)" $'create node cn1\ncreate node cn2\ncreate node gpu1 Mom=127.0.0.1'
	run qmgr -c 'p n gpu1'
	for line in 'resources_available.ngpus = 2' 'queue = long' 'state = offline' 'comment = "new disk; Monday"'; do
		assert_contains "$output" "set node gpu1 $line"
	done
}

@test "list takes names and attributes, abbreviated, from -c or from the input" {
	assert_equal "$(qmgr -c 'l q short resources_max,enabled')" 'Queue short
    resources_max.mem = 4gb
    resources_max.walltime = 01:00:00
    enabled = True'
	assert_equal "$(qmgr -c 'list server default_queue' | sed 1d)" '    default_queue = long'
	assert_equal "$(qmgr -c 'l q; l sched # l n' | grep '^[A-Z]')" $'Queue long\nQueue short\nSched default'
	assert_equal "$(printf 'active node cn2\n\nlist \\\nnode\nquit\nl s\n' | qmgr | grep '^[A-Z]')" 'Node cn2'
	assert_equal "$(qmgr -c "list server $(qstat -Bf | sed -n 's/^Server: //p')")" "$(qmgr -c 'l s')"
}

@test "qstat shows the same limits of a queue" {
	assert_equal "$(qstat -q | grep ^short)" 'short               4gb    --    01:00:00  --      0     0    7   E R'
	assert_equal "$(qstat -Q short | awk 'END { print $2 }')" 7
}

@test "TORQUE's dialect has TORQUE's attributes" {
	export TICKQ_DIALECT=torque
	run qmgr -c 'p s; p n cn1'
	for line in 'queue short max_running = 7' 'queue short acl_logic_or = True' 'server max_user_run = 10' \
		'node cn1 np = 8' 'node cn1 properties = ib'; do
		assert_contains "$output" "set $line"
	done
	[[ $output != *PBS_GENERIC* ]]
}

@test "a change is refused with the setting to use" {
	assert_refused 159 'set max_walltime in the section queue "short" of tickq.conf' qmgr -c 's q short resources_max.walltime=2:00:00'
	assert_refused 159 'set managers in the general settings' qmgr -c 'set server managers += cy@head'
	assert_refused 159 'pbsnodes -o' qmgr -c 'set node cn1 state = offline'
	assert_refused 159 'edit the section queue "new"' qmgr -c 'create queue new'
	assert_refused 159 'has nothing like flatuid' qmgr -c 'set server flatuid = True'
}

@test "an error does not stop the commands after it, unless -a is given" {
	assert_refused 170 'qmgr obj=nope svr=default: Unknown queue' qmgr -c 'list queue nope'
	assert_refused 1 'Illegal object type' qmgr -c 'list'
	assert_refused 1 'Illegal operation: frob' qmgr -a -c 'frob; l s'
	assert_refused 1 'is not text' qmgr </dev/zero
	run qmgr -z -e -c 'frob; l q long started'
	assert_equal "$status $output" $'1 frob\nl q long started\nQueue long\n    started = False'
}
