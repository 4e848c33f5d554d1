#!/usr/bin/env bats
# Nodes that are reached through a real sshd.
# shellcheck disable=SC2016 # scripts are expanded by the job

load helpers
load scenes
load sshd

setup() {
	setup_instance
	configure 'kill_delay = 1'
}

teardown() {
	teardown_nodes
	teardown_instance
}

assert_nothing_booked() {
	assert_equal "$(node_attribute "$1" resources_assigned.ncpus)" 0
	wait_until node_state_is "$1" free
}

@test "an array runs on a node over ssh, and each task has its output and exit status" {
	add_node n1 'cores = 2'
	id=$(submit 'echo "out $PBS_ARRAY_INDEX"; echo "err $PBS_ARRAY_INDEX" >&2
		exit $((PBS_ARRAY_INDEX - 1))' -N sweep -J 1-5)
	assert_ends "$id" 1
	for i in 1 2 3 4 5; do
		assert_file "sweep.o1.$i" "out $i"
		assert_file "sweep.e1.$i" "err $i"
		assert_attribute "1[$i]" Exit_status $((i - 1))
		assert_attribute "1[$i]" exec_vnode '(n1:ncpus=1)'
	done
	assert_contains "$(cat "$(node_folder n1)/log")" 'Accepted publickey'
	assert_nothing_booked n1
}

@test "a dependency chain runs in order on a node over ssh" {
	add_node n1 'cores = 4'
	first=$(submit "$(gate first); echo one | tee -a order" -o first.out)
	second=$(submit 'echo two | tee -a order; exit 7' -o second.out -W "depend=afterok:$first")
	third=$(submit 'echo three | tee -a order' -o third.out -W "depend=afternotok:$second")
	never=$(submit 'echo never >>order' -W "depend=afterok:$second")
	wait_at_gate first
	assert_attribute "$second" job_state H
	open_gate first
	assert_ends "$first" 0
	assert_ends "$second" 7
	assert_ends "$third" 0
	wait_for_comment "$never" 'can never be met'
	assert_file order $'one\ntwo\nthree'
	assert_equal "$(cat first.out second.out third.out)" $'one\ntwo\nthree'
	assert_attribute "$third" exec_host n1/0
}

@test "a node keeps the state of its jobs in its state_dir" {
	add_node n1
	id=$(submit 'shepherd=$(ps -o ppid= -p $$); tr "\0" "\n" </proc/$((shepherd))/cmdline' -o out)
	assert_ends "$id" 0
	assert_contains "$(cat out)" "$(node_folder n1)/state/"
}

@test "a node's cores are detected there, and configured figures win" {
	cpu=$(python3 -c 'import os; print(min(os.sched_getaffinity(0)))')
	add_node n1
	add_node n2 'cores = 48 memory = "3gb"'
	on_login n1 "taskset -cp $cpu \$\$ >/dev/null"
	sched 3>&-
	assert_ends "$(submit true -l select=1:host=n1)" 0
	assert_equal "$(node_attribute n1 resources_available.ncpus)" 1
	assert_equal "$(node_attribute n2 resources_available.ncpus)" 48
	assert_equal "$(node_attribute n2 resources_available.mem)" 3145728kb
}

@test "what login scripts print does not disturb the talk with a node" {
	add_node n1
	on_login n1 'echo Welcome; seq 20000; seq 20000 >&2; printf "no newline \\033[0m"'
	assert_ends "$(submit 'echo clean; exit 3' -o out -e err)" 3
	assert_file out clean
	assert_file err ''
}

@test "a job on two nodes has both in its node file, and books both" {
	add_node n1 'cores = 2'
	add_node n2 'cores = 2'
	id=$(submit "sort \"\$PBS_NODEFILE\"; $(gate wide)" -o out -l select=2:ncpus=2:mpiprocs=2)
	wait_at_gate wide
	assert_file out $'n1\nn1\nn2\nn2'
	assert_attribute "$id" exec_host 'n1/0*2+n2/0*2'
	node_state_is n1 job-busy
	node_state_is n2 job-busy
	open_gate wide
	assert_ends "$id" 0
	has_lines wide.runs 1
	assert_nothing_booked n1
	assert_nothing_booked n2
}

@test "jobs finish on a healthy node while one node is dead and another has yet to answer" {
	add_node dead 'cores = 1'
	add_node hung 'cores = 1'
	add_node well 'cores = 1'
	stop_sshd dead
	on_login hung "echo \$\$ >>$PWD/hung.logins; exec cat 4>&1 >/dev/null"
	id=$(submit 'cat "$PBS_NODEFILE" >>where' -J 1-3)
	assert_ends "$id" 0
	assert_file where $'well\nwell\nwell'
	# The first attempt to reach the hung node has not even been given up.
	wait_until has_lines hung.logins 1
	node_state_is hung state-unknown
	wait_until node_state_is dead down
	assert_contains "$(pbsnodes -l | grep ^dead)" 'Connection refused'
}

@test "a node that freezes in mid-session delays no other, and its job is not given away" {
	add_node frozen 'cores = 1'
	add_node well 'cores = 1'
	on_login frozen "echo \$\$ >$PWD/agent"
	id=$(submit_gated job -l select=1:host=frozen)
	wait_at_gate job
	kill -STOP "$(cat agent)"
	open_gate job
	assert_ends "$(submit 'cat "$PBS_NODEFILE" >>where' -J 1-2)" 0
	assert_file where $'well\nwell'
	assert_attribute "$id" job_state R
	kill -CONT "$(cat agent)"
	assert_ends "$id" 0
	has_lines job.runs 1
}

@test "a job on a node that leaves the configuration is followed to its end" {
	add_node n1 'cores = 1'
	id=$(submit "$(gate job); exit 8")
	wait_at_gate job
	configure 'node "localhost" { cores = 1 }'
	signal_own KILL sched
	wait_until none_running sched
	assert_ends "$(submit 'cat "$PBS_NODEFILE"' -o out)" 0
	assert_file out localhost
	open_gate job
	assert_ends "$id" 8
}

@test "bare sched calls carry a job through on a node over ssh, and leave no connection open" {
	echo 'autostart = false' >>"$TICKQ_HOME/tickq.conf"
	add_node n1
	id=$(submit "$(gate job); exit 2")
	sched 3>&-
	wait_at_gate job
	wait_until none_running ssh
	wait_until none_running tickq-agent
	open_gate job
	wait_until none_running tickq-shepherd
	sched 3>&-
	assert_attribute "$id" Exit_status 2
}

@test "a request that fits only a node that is down is accepted, and runs when it returns" {
	add_node small 'cores = 1'
	add_node big 'cores = 8'
	stop_sshd big
	sched 3>&-
	wait_until node_state_is big down
	id=$(submit 'cat "$PBS_NODEFILE"' -o out -l ncpus=8)
	wait_for_comment "$id" 'node big has not answered'
	assert_ends "$(submit true)" 0
	assert_attribute "$id" job_state Q
	start_sshd big
	assert_ends "$id" 0
	assert_file out big
	assert_equal "$(pbsnodes -l)" ''
}

@test "a node whose agent is missing is down, and pbsnodes says why" {
	add_node n1 "cores = 1 agent = \"$PWD/it's not here\""
	id=$(submit true)
	wait_until node_state_is n1 down
	assert_contains "$(pbsnodes -l)" "$PWD/it's not here"
	ln -s "$TICKQ_BUILD/libexec/tickq/tickq-agent" "it's not here"
	assert_ends "$id" 0
}

@test "a job outlives its connection, and its result arrives when the node returns" {
	add_node n1 'cores = 1'
	id=$(submit "$(gate job); echo done; exit 5" -o out)
	wait_at_gate job
	cut_off n1
	open_gate job
	wait_until none_running tickq-shepherd
	assert_file out 'done'
	assert_attribute "$id" job_state R
	start_sshd n1
	assert_ends "$id" 5
	has_lines job.runs 1
	assert_nothing_booked n1
}

@test "a job runs once if ssh fails just before the remote start" {
	add_node n1 'cores = 1'
	break_ssh before the-script
	id=$(submit 'echo the-script >>runs; exit 4')
	assert_ends "$id" 4
	[ -s ssh.sent ]
	assert_file runs the-script
	assert_nothing_booked n1
}

@test "a job runs once if ssh fails just after the remote start" {
	add_node n1 'cores = 1'
	break_ssh after the-script runs
	id=$(submit 'echo the-script >>runs; exit 4')
	assert_ends "$id" 4
	[ -s ssh.sent ]
	assert_file runs the-script
	assert_nothing_booked n1
}

@test "a job deleted while its node is unreachable is killed when it returns, and not rerun" {
	add_node n1 'cores = 1'
	id=$(submit_gated job)
	wait_at_gate job
	cut_off n1
	qdel "$id"
	qdel "$id"
	assert_equal "$(node_attribute n1 resources_assigned.ncpus)" 1
	start_sshd n1
	assert_ends "$id" 271
	assert_ends "$(submit true)" 0
	has_lines job.runs 1
	assert_nothing_booked n1
}

@test "a job deleted while its launch is lost never starts, even if the launch arrives late" {
	add_node n1 'cores = 1'
	ssh=$(command -v ssh)
	break_ssh before the-script
	touch ssh.outage
	id=$(submit 'echo the-script >>runs')
	wait_until test -s ssh.sent
	qdel "$id"
	rm ssh.outage
	wait_for_end "$id"
	assert_attribute "$id" substate 91

	mkfifo late
	exec {late}<>late
	cat ssh.sent >&"$late"
	run -1 timeout "$PATIENCE" "$ssh" -F "$(node_folder n1)/ssh_config" 127.0.0.1 \
		"$TICKQ_BUILD/libexec/tickq/tickq-agent >/dev/null" <&"$late"
	assert_contains "$output" 'newer orders'
	assert_ends "$(submit true)" 0
	assert_absent runs
}

@test "a job on two nodes runs commands on both, and leaves nothing" {
	add_node n1 'cores = 1  gpus = 1'
	add_node n2 'cores = 1  gpus = 1'
	printf '%s\n' "{ $(stubborn_child left); } &>/dev/null" 'cat; echo "$PBS_NODENUM [$CUDA_VISIBLE_DEVICES] $MINE"; exit 7' >remote
	id=$(submit 'export MINE="a  b"; echo in | pbs_tmrsh n2 bash remote; echo "status $?"' -N pair \
		-l select=host=n1:ngpus=1+host=n2)
	assert_ends "$id" 0
	assert_file pair.o1 $'in\n1 [] a  b\nstatus 7'
	is_gone "$(cat left)"
	assert_nothing_booked n1
	assert_nothing_booked n2
}
