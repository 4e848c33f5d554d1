#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031,SC2153,SC2154 # scripts are in single quotes; faults.bash sets variables
# Connections that break, and nodes that cannot be reached or do not answer.

load faults

@test "ssh is cut before the remote start, and the job runs once" {
	begin cn1
	pause_at head ssh after read 'exit 7'
	job=$(submit alice "$BRIEF")
	wait_for_trip head
	assert_equal "$(attribute "$job" job_state) $(remains_on cn1)" "R "
	cut_ssh cn1
	assert_outcome alice "$job" 7 cn1
	assert_equal "$(attribute "$job" run_count)" 1
	assert_all_clear
}

@test "ssh is cut after the remote start, before the head hears of it, and the job runs once" {
	begin cn1
	pause_at cn1 "$AGENT" after posix_spawnp "$SHEPHERD"
	start alice
	cut_ssh cn1
	go_on cn1
	wait_until on head grep -q 'cn1 answers again' /var/log/tickq/tickq.log
	release alice "$job"
	assert_outcome alice "$job" 7 cn1
	assert_equal "$(attribute "$job" run_count)" 1
	assert_all_clear
}

@test "orders that the agent of a cut connection reads late start nothing again, nor a deleted job" {
	begin cn1
	pause_at cn1 "$AGENT" after read 'exit 7'
	job=$(submit alice "$BRIEF")
	wait_for_trip cn1
	late=$(pids_on cn1 "$AGENT")
	cut_ssh cn1
	assert_outcome alice "$job" 7 cn1
	assert_all_clear
	go_on cn1
	wait_until on cn1 test ! -e "/proc/$late"
	assert_all_clear
	assert_outcome alice "$job" 7 cn1

	pause_at cn1 "$AGENT" after read 'exit 7'
	job=$(submit alice "$BRIEF")
	wait_for_trip cn1
	late=$(pids_on cn1 "$AGENT")
	as alice head qdel "$job"
	cut_ssh cn1
	wait_for_end "$job"
	go_on cn1
	wait_until on cn1 test ! -e "/proc/$late"
	assert_all_clear
	[ ! -e "$(home alice)/ran.$job" ]
}

@test "a job ends while its node is partitioned; it is not given away, and its result arrives later" {
	begin cn1 cn2
	start alice
	after=$(submit bob "$BRIEF" -W depend=afternotok:"$job" -l host=cn2)
	take_away cn1
	release alice "$job"
	wait_until none_on cn1 "$SHEPHERD"
	assert_outcome carol "$(submit carol "$BRIEF")" 7 cn2
	assert_equal "$(attribute "$job" job_state)$(attribute "$after" job_state) $(cores_booked cn1)" "RH 1"
	assert_contains "$(attribute "$job" comment)" cn1
	heal
	assert_outcome alice "$job" 7 cn1
	assert_equal "$(output_of alice "$job")" released
	assert_outcome bob "$after" 7 cn2
	assert_all_clear
}

@test "a partition that heals before the head notices, in either direction, loses nothing" {
	begin cn1
	start alice
	drop_packets cn1 head
	release alice "$job"
	wait_until none_on cn1 "$SHEPHERD"
	heal
	assert_outcome alice "$job" 7 cn1

	# A node that leaves orders unanswered for two seconds gets no job.
	wait_until is_clear cn1
	drop_packets head cn1
	job=$(submit alice "$BRIEF")
	wait_for_state "$job" R
	heal
	assert_outcome alice "$job" 7 cn1
	assert_all_clear
}

@test "a partitioned node enforces walltime by itself" {
	begin cn1
	# The shepherd waits at its first sample, so that a slow start cannot use up the walltime.
	pause_at cn1 "$SHEPHERD" after rename /status
	start alice -l walltime=2
	wait_for_trip cn1
	take_away cn1
	go_on cn1
	wait_until none_on cn1 "$SHEPHERD"
	heal
	assert_outcome alice "$job" -29 cn1
	assert_all_clear
}

@test "qdel returns at once, twice, while the node is away, and the job is killed when it returns" {
	begin cn1 cn2
	start alice
	take_away cn1
	as alice head timeout 5 qdel "$job"
	as alice head timeout 5 qdel "$job"
	assert_equal "$(attribute "$job" job_state) $(cores_booked cn1)" "E 1"
	pids_on cn1 "$SHEPHERD"
	heal
	assert_outcome alice "$job" 271 cn1
	assert_all_clear
}

@test "qdel -W force ends a job whose node is away, and its processes go when the node returns" {
	begin cn1
	start alice
	take_away cn1
	as alice head timeout 5 qdel -W force "$job"
	assert_equal "$(attribute "$job" job_state) $(cores_booked cn1)" "F 0"
	status_then=$(attribute "$job" Exit_status)
	heal
	assert_all_clear
	assert_outcome alice "$job" "$status_then" cn1
}

@test "a manager moves a job off a node that is away, and the old run is ended when the node returns" {
	begin cn1 cn2
	start alice
	take_away cn1
	on head qrerun -W force "$job"
	wait_until has_run alice "$job" "cn1 cn2"
	heal
	wait_until is_clear cn1
	assert_equal "$(attribute "$job" job_state)" R
	release alice "$job"
	assert_outcome alice "$job" 7 "cn1 cn2"
	assert_all_clear
}

@test "a node that answers again returns by itself, and one that was taken offline does not" {
	begin cn1 cn2
	start alice -l host=cn2
	take_away cn1
	take_away cn2
	on head pbsnodes -o -C 'bad fan' cn2
	waiting=$(submit bob "$BRIEF" -l host=cn2)
	release alice "$job"
	heal
	assert_outcome alice "$job" 7 cn2
	wait_for_node cn1 free
	assert_outcome carol "$(submit carol "$BRIEF")" 7 cn1
	assert_equal "$(node_attribute cn2 state) $(attribute "$waiting" job_state)" "offline Q"
	assert_contains "$(on head pbsnodes -l)" 'bad fan'
	on head pbsnodes -r cn2
	assert_outcome bob "$waiting" 7 cn2
	assert_all_clear
}

@test "a node with 1% less memory than configured is warned of, and stays in service" {
	prepare cn1
	total=$(on cn1 awk '/^MemTotal/ { print $2 }' /proc/meminfo)
	configure "node \"cn1\" { memory = \"$((total * 101 / 100))kb\" }"
	connect
	assert_outcome alice "$(submit alice "$BRIEF")" 7 cn1
	assert_contains "$(on head cat /var/log/tickq/tickq.log)" 'configured; it stays in service'
	assert_equal "$(node_attribute cn1 resources_available.ncpus)" "$(on cn1 nproc)"
	assert_all_clear
}

@test "a node that hangs before it is dialled gets no job, and delays none" {
	prepare cn1 cn2
	hang cn1
	start_sched
	assert_outcome alice "$(submit alice "$BRIEF")" 7 cn2
	# The first attempt to reach it has not even been given up.
	assert_equal "$(node_attribute cn1 state)" state-unknown
	resume cn1
	assert_outcome bob "$(submit bob "$BRIEF" -l host=cn1)" 7 cn1
	assert_all_clear
}

# The one test that waits for the head to notice silence.
@test "a hung node and a partitioned one delay no other, are found silent, keep their jobs and return" {
	begin cn1 cn2 cn3
	start alice -l select=1:ncpus=2:host=cn1
	hung=$job
	start bob -l select=1:ncpus=2:host=cn2
	hang cn1
	partition cn2
	release alice "$hung"
	release bob "$job"
	for _ in 1 2 3; do
		assert_outcome carol "$(submit carol "$BRIEF")" 7 cn3
	done
	assert_equal "$(on head pbsnodes -l)" ""

	slowly() { sleep 1 && "$@"; }
	PATIENCE=$((PATIENCE + 40)) wait_until slowly is_down cn1
	wait_until is_down cn2
	assert_equal "$(on head grep -c 'is down: it has fallen silent' /var/log/tickq/tickq.log)" 2
	assert_outcome carol "$(submit carol "$BRIEF")" 7 cn3
	assert_equal "$(attribute "$hung" job_state)$(attribute "$job" job_state)" RR
	resume cn1
	heal
	assert_outcome alice "$hung" 7 cn1
	assert_outcome bob "$job" 7 cn2
	assert_all_clear
}
