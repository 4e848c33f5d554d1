#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031,SC2153,SC2154 # scripts are in single quotes; faults.bash sets variables
# Restarts, full disks, clock steps and a restored spool.

load faults

@test "after a node's reboot a rerunnable job runs again, another fails with that reason, and a deleted one stays so" {
	begin cn1
	configure 'node "cn1" { cores = 3 }'
	start alice
	again=$job
	start bob -r n
	once=$job
	start carol
	halt cn1
	as carol head qdel "$job"
	boot cn1
	# The deletion is still being sent, and so finds that the connection is gone.
	wait_until has_run alice "$again" "cn1 cn1"
	release alice "$again"
	assert_outcome alice "$again" 7 "cn1 cn1"
	assert_contains "$(on head tracejob "$again")" 'requeued: its node restarted'
	assert_outcome bob "$once" -4 cn1
	assert_contains "$(attribute "$once" comment)" 'its node restarted'
	wait_for_end "$job"
	assert_equal "$(attribute "$job" substate) $(runs_of carol "$job")" "91 cn1"
	assert_all_clear
}

@test "a job is not requeued while its node is off, only when the node is back" {
	begin cn1 cn2
	start alice
	halt cn1
	cut_ssh cn1
	wait_until is_down cn1
	assert_outcome bob "$(submit bob "$BRIEF")" 7 cn2
	assert_equal "$(attribute "$job" job_state) $(attribute "$job" run_count)" "R 1"
	on head pbsnodes -o cn1
	release alice "$job"
	boot cn1
	assert_outcome alice "$job" 7 "cn1 cn2"
	on head pbsnodes -r cn1
	assert_all_clear
}

@test "a job that is sent to a node that has rebooted unnoticed, or reboots in the prologue, runs once" {
	begin cn1
	reboot_host cn1
	assert_outcome alice "$(submit alice "$BRIEF" -r n)" 7 cn1

	waiting_hook cn1 prologue
	job=$(submit alice "$BRIEF" -r n)
	wait_for_hook cn1 prologue
	restart_node cn1
	open_hook cn1 prologue
	assert_outcome alice "$job" 7 cn1
	assert_all_clear
}

@test "a result that was not yet collected survives its node's reboot" {
	begin cn1
	start alice
	take_away cn1
	release alice "$job"
	wait_until none_on cn1 "$SHEPHERD"
	reboot_host cn1
	heal
	assert_outcome alice "$job" 7 cn1
	assert_all_clear
}

@test "a job whose script has ended does not run again when its node reboots in the epilogue" {
	begin cn1
	waiting_hook cn1 epilogue
	job=$(submit alice "$BRIEF")
	wait_for_hook cn1 epilogue
	restart_node cn1
	open_hook cn1 epilogue
	assert_outcome alice "$job" 7 cn1
	assert_all_clear
}

@test "a job that an orderly shutdown ends runs again" {
	begin cn1
	start alice
	# Services stop first, and then all that is left.
	signal_on cn1 TERM sshd
	wait_until is_down cn1
	signal_on cn1 TERM "$SHEPHERD"
	wait_until none_on cn1 "$SHEPHERD"
	reboot_host cn1
	release alice "$job"
	assert_outcome alice "$job" 7 "cn1 cn1"
	assert_all_clear
}

@test "jobs run on, end and wait while the head is off, and cron takes them up after its reboot" {
	begin cn1
	start alice
	ending=$job
	start bob
	queued=$(submit carol "$BRIEF" -l ncpus=2)
	halt head
	release alice "$ending"
	wait_until grep -q released "$(home alice)/STDIN.o${ending%%.*}"
	boot head
	assert_equal "$(on head qselect | xargs)" "$ending $job $queued"
	start_cron
	assert_outcome alice "$ending" 7 cn1
	assert_equal "$(attribute "$job" job_state)$(attribute "$queued" job_state)" RQ
	release bob "$job"
	assert_outcome bob "$job" 7 cn1
	assert_outcome carol "$queued" 7 cn1
	assert_all_clear
}

@test "the head loses power in the middle of a commit, and later together with its node" {
	begin cn1
	pause_at head sched before fdatasync
	job=$(submit alice "$JOB")
	wait_for_trip head
	reboot_host head
	start_sched
	wait_for_start alice "$job"
	halt head cn1
	boot head cn1
	release alice "$job"
	start_sched
	assert_outcome alice "$job" 7 "cn1 cn1"
	assert_all_clear
}

@test "with the head's disk full qsub is refused and qstat works, and results wait for room" {
	prepare cn1
	small_disk head
	connect
	start alice -l ncpus=2
	queued=$(submit bob "$BRIEF")
	fill_disk head
	large() { as carol head qsub -h < <(seq -f '# %g' 100000); }
	assert_refused 1 'its disk' large
	# Small jobs may still fit into the spool's own free pages.
	held=()
	while id=$(submit carol "$BRIEF" -h); do
		held+=("$id")
	done
	release alice "$job"
	wait_until none_on cn1 "$SHEPHERD"
	assert_equal "$(as carol head qselect -s H | xargs)" "${held[*]}"
	kill_sched
	start_sched
	wait_until on head grep -q 'its disk' /var/log/tickq/tickq.log
	free_disk head
	assert_outcome alice "$job" 7 cn1
	assert_outcome bob "$queued" 7 cn1
	[ ${#held[@]} -eq 0 ] || as carol head qdel "${held[@]}"
	assert_all_clear
}

runs_nothing_of() { ! on cn1 pgrep -r D,R,S,T -U "$1" >/dev/null; }

@test "a node with a full disk takes no job, can still stop one, keeps results until it has room, and returns" {
	prepare cn1 cn2
	small_disk cn1
	connect
	start bob
	deleted=$job
	start alice
	fill_disk cn1
	release alice "$job"
	as bob head qdel "$deleted"
	wait_until runs_nothing_of alice,bob
	wait_until eval '[[ $(on head pbsnodes -l) == cn1*"is full"* ]]'
	assert_outcome carol "$(submit carol "$BRIEF")" 7 cn2
	waiting=$(submit carol "$BRIEF" -l host=cn1)
	free_disk cn1
	assert_outcome alice "$job" 7 cn1
	assert_outcome bob "$deleted" 271 cn1
	assert_outcome carol "$waiting" 7 cn1
	assert_all_clear
}

@test "on a full disk, a signal and a dead shepherd that cannot be recorded do not hold up a deletion" {
	prepare cn1
	configure 'node "cn1" { cores = 3 }'
	small_disk cn1
	connect
	start alice
	lost=$job shepherd=$(pids_on cn1 "$SHEPHERD")
	start bob
	signalled=$job
	start carol
	fill_disk cn1
	on cn1 kill -KILL "$shepherd"
	as bob head qsig -s CONT "$signalled"
	as carol head qdel "$job"
	wait_until runs_nothing_of alice,carol
	free_disk cn1
	release bob "$signalled"
	assert_outcome alice "$lost" -4 cn1
	assert_outcome bob "$signalled" 7 cn1
	assert_outcome carol "$job" 271 cn1
	assert_all_clear
}

@test "a job that finds a node's disk or its /tmp full goes to another, even with -r n" {
	prepare cn1 cn2 cn3
	small_disk cn1
	connect
	fill_disk cn1
	on cn2 mount -t tmpfs -o size=4k full /tmp
	on cn2 fallocate -l 4k /tmp/filler
	job=$(submit alice "$BRIEF" -r n)
	assert_outcome alice "$job" 7 cn3
	assert_contains "$(on head tracejob "$job")" 'cn2 could not take it'
	free_disk cn1
	on cn2 rm /tmp/filler
	assert_all_clear
}

# clock_steps HOST SECONDS: one job has an hour, and one has its limit cut to 2 s after the step.
clock_steps() {
	local long short queued
	prepare cn1
	set_clock "$1" 0
	connect
	start alice -l walltime=1:00:00
	long=$job
	start bob -l walltime=1:00:00
	short=$job
	queued=$(submit carol "$BRIEF")
	set_clock "$1" "$2"
	as bob head qalter -l walltime=2 "$short"
	assert_outcome bob "$short" -29 cn1
	assert_outcome carol "$queued" 7 cn1
	assert_equal "$(attribute "$long" job_state) $(on head pbsnodes -l)" "R "
	release alice "$long"
	assert_outcome alice "$long" 7 cn1
	[[ $(attribute "$long" resources_used.walltime) == 00:0[01]:?? ]]
	assert_outcome alice "$(submit alice "$BRIEF")" 7 cn1
	assert_all_clear
}

@test "the head's clock steps a day forward" { clock_steps head 86400; }
@test "the head's clock steps a day back" { clock_steps head -86400; }
@test "a node's clock steps a day forward" { clock_steps cn1 86400; }
@test "a node's clock steps a day back" { clock_steps cn1 -86400; }

@test "a restore from an old backup reruns nothing, gives no number twice, and books no busy core" {
	begin cn1 cn2
	start alice -l select=1:ncpus=2:host=cn1
	running=$job
	finished=$(submit bob "$BRIEF" -h -l host=cn2)
	on head qadm backup /root/old
	as bob head qrls "$finished"
	assert_outcome bob "$finished" 7 cn2
	start carol -l host=cn2
	unknown=$job

	on head qadm restore --force /root/old
	job=$(submit bob "$BRIEF" -l host=cn2)
	[ "${job%%.*}" -gt "${unknown%%.*}" ]
	both_say_why() { [ "$(on head pbsnodes -l | grep -c 'from before the spool was restored')" -eq 2 ]; }
	wait_until both_say_why
	assert_equal "$(on head qselect -s H | xargs) $(attribute "$job" job_state)" "$running $finished Q"
	release carol "$unknown"
	release alice "$running"
	assert_outcome bob "$job" 7 cn2
	wait_for_node cn1 free
	assert_equal "$(output_of alice "$running") $(output_of carol "$unknown")" "released released"
	on head qdel "$running" "$finished"
	assert_equal "$(runs_of alice "$running") $(runs_of bob "$finished") $(runs_of carol "$unknown")" "cn1 cn2 cn2"

	# A node keeps the old spool's results for a week.
	for node in cn1 cn2; do
		set_clock "$node" $((8 * 86400))
		cut_ssh "$node"
	done
	assert_all_clear
}
