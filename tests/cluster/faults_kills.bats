#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031,SC2153,SC2154 # scripts are in single quotes; faults.bash sets variables
# sched, the agent, the shepherd and the gate, each killed at each step of a job.

load faults

# sched_dies_starting STATE STEP...: the job is left in that state, and the next sched runs it once.
sched_dies_starting() {
	kill_at head sched "${@:2}"
	job=$(submit alice "$BRIEF")
	wait_for_trip head
	wait_until none_on head sched
	assert_equal "$(attribute "$job" job_state)" "$1"
	start_sched
	assert_outcome alice "$job" 7 cn1
	assert_equal "$(attribute "$job" run_count)" 1
	assert_all_clear
}

@test "sched is killed before and after it commits a start, and after it sends it" {
	begin cn1
	sched_dies_starting Q before fdatasync
	sched_dies_starting R before write ' started: '
	sched_dies_starting R after write 'exit 7'
}

# sched_dies_collecting STATE STEP...: the job ends while no sched runs, so that the first commit of
# the next one is the collection.
sched_dies_collecting() {
	start alice
	kill_sched
	release alice "$job"
	wait_until none_on cn1 "$SHEPHERD"
	kill_at head sched "${@:2}"
	start_sched
	wait_for_trip head
	wait_until none_on head sched
	assert_equal "$(attribute "$job" job_state)" "$1"
	assert_contains "$(remains_on cn1)" "/${job%%.*}."
	start_sched
	assert_outcome alice "$job" 7 cn1
	assert_all_clear
}

@test "sched is killed while a job runs, and before and after it commits the result" {
	begin cn1
	sched_dies_collecting R before fdatasync
	sched_dies_collecting F before write ' finished: '
}

@test "jobs that outlive sched are still listed, and still count against their node" {
	begin cn1
	start alice -l ncpus=2
	next=$(submit bob "$BRIEF")
	kill_sched
	assert_equal "$(as alice head qselect -s R) $(as bob head qselect -s Q)" "$job $next"
	on head sched
	assert_equal "$(attribute "$job" job_state)$(attribute "$next" job_state) $(cores_booked cn1)" "RQ 2"
	start_sched
	release alice "$job"
	assert_outcome alice "$job" 7 cn1
	assert_outcome bob "$next" 7 cn1
	assert_all_clear
}

@test "a sched that is stopped in the middle of a commit is replaced, and its job runs once" {
	begin cn1
	pause_at head sched before fdatasync
	job=$(submit alice "$BRIEF")
	wait_for_trip head
	signal_on head STOP sched
	start_sched
	assert_outcome alice "$job" 7 cn1
	assert_all_clear
}

# agent_dies STEP...: start_sched cuts short the pause before the next dial, which doubles each time.
agent_dies() {
	kill_at cn1 "$AGENT" "$@"
	job=$(submit alice "$BRIEF")
	wait_for_trip cn1
	wait_until hurried state_is "$job" F
	assert_outcome alice "$job" 7 cn1
	wait_until hurried is_clear cn1
	wait_until hurried all_are_free
}

hurried() { "$@" || { on head sched && false; }; }

@test "the agent is killed before, in and after the claim, and after it starts the shepherd" {
	begin cn1
	agent_dies after read 'exit 7'
	agent_dies before mkdir
	agent_dies after mkdir
	agent_dies before rename /control
	agent_dies after posix_spawnp "$SHEPHERD"
	assert_all_clear
}

@test "the agent is killed while a job runs, and before and after it reports the result" {
	begin cn1
	start alice
	signal_on cn1 KILL "$AGENT"
	wait_until on head grep -q 'cn1 answers again' /var/log/tickq/tickq.log
	assert_equal "$(attribute "$job" job_state) $(cores_booked cn1)" "R 1"
	release alice "$job"
	assert_outcome alice "$job" 7 cn1

	# The epilogue's complaint marks the report that has the result.
	put cn1 /etc/tickq/epilogue 755 <<<$'#!/bin/sh\necho last-word; exit 1'
	agent_dies before write last-word
	agent_dies after write last-word
	assert_all_clear
}

@test "the agent is killed before and after it writes a deletion down, and the job is still stopped" {
	begin cn1
	for when in before after; do
		start alice
		kill_at cn1 "$AGENT" "$when" rename /control
		as alice head qdel "$job"
		assert_outcome alice "$job" 271 cn1
		is_tripped cn1
	done
	assert_all_clear
}

@test "the agent is killed while it forgets a job, and the epilogue does not run again" {
	begin cn1
	waiting_hook cn1 epilogue
	open_hook cn1 epilogue
	agent_dies before unlinkat
	agent_dies after unlinkat result
	agent_dies after unlinkat started
	assert_all_clear
	assert_equal "$(calls_of_hook cn1 epilogue)" 3
}

@test "a job whose shepherd is killed before it records the start is sent again, even with -r n" {
	begin cn1
	kill_at cn1 "$SHEPHERD" before rename /started
	job=$(submit alice "$BRIEF" -r n)
	assert_outcome alice "$job" 7 cn1
	assert_equal "$(times_logged "$job" requeued)" 1
	assert_all_clear
}

@test "a job whose shepherd is killed in the prologue is sent again, and that prologue is ended" {
	begin cn1
	waiting_hook cn1 prologue
	job=$(submit alice "$BRIEF" -r n)
	wait_for_hook cn1 prologue
	# Only the first prologue waits, and nothing else would ever end it.
	on cn1 rm /etc/tickq/prologue
	signal_on cn1 KILL "$SHEPHERD"
	assert_outcome alice "$job" 7 cn1
	assert_all_clear
}

@test "a job whose shepherd is killed after it records the start is reported lost, and not sent again" {
	begin cn1
	kill_at cn1 "$SHEPHERD" after rename /started
	job=$(submit alice "$BRIEF")
	assert_outcome alice "$job" -4 ''
	comment_has "$job" "$SHEPHERD, was killed"
	assert_all_clear
}

@test "a job whose shepherd is killed while it runs is ended with its strays, and the owner's other job is not" {
	begin cn1
	waiting_hook cn1 epilogue
	open_hook cn1 epilogue
	lost=$(submit alice "echo kept; (trap '' TERM; setsid sleep 600 &); $JOB")
	wait_for_start alice "$lost"
	shepherd=$(pids_on cn1 "$SHEPHERD")
	start alice
	on cn1 kill -KILL "$shepherd"
	assert_outcome alice "$lost" -4 cn1
	run -1 on cn1 pgrep -f '^sleep 600'
	assert_equal "$(output_of alice "$lost") $(cores_booked cn1)" "kept 1"
	release alice "$job"
	assert_outcome alice "$job" 7 cn1
	assert_all_clear
	assert_equal "$(calls_of_hook cn1 epilogue)" 2
}

@test "a job whose shepherd is killed in the epilogue keeps its exit status" {
	begin cn1
	waiting_hook cn1 epilogue
	job=$(submit alice "$BRIEF")
	wait_for_hook cn1 epilogue
	signal_on cn1 KILL "$SHEPHERD"
	open_hook cn1 epilogue
	assert_outcome alice "$job" 7 cn1
	assert_all_clear
	assert_equal "$(calls_of_hook cn1 epilogue)" 1
}

@test "a job whose shepherd is killed just after it writes the result keeps its exit status" {
	begin cn1
	kill_at cn1 "$SHEPHERD" after rename /result
	job=$(submit alice "$BRIEF")
	assert_outcome alice "$job" 7 cn1
	is_tripped cn1
	assert_all_clear
}

@test "with sched, agent and shepherd all killed, the next sched ends the job and frees its cores" {
	begin cn1
	start alice
	kill_sched
	wait_until none_on cn1 "$AGENT"
	signal_on cn1 KILL "$SHEPHERD"
	start_sched
	assert_outcome alice "$job" -4 cn1
	assert_all_clear
}

# at_each_write USER COMMAND...: runs it with its gate killed before the first write, then before the
# second, and so on until it gets through.
at_each_write() {
	local NTH=0
	while NTH=$((NTH + 1)) && kill_at head tickq-gate before any; do
		run --separate-stderr as "$1" head "${@:2}"
		printf '%s' "${output:+$output$'\n'}"
		is_tripped head || break
		[ "$status" -ne 0 ] && [ -n "$stderr" ] || return
	done
	on head rm /run/tripwire/set
	[ "$NTH" -gt 3 ]
}

@test "with the gate killed at each write of qsub, qrls and qdel, each job is whole and limits hold" {
	begin cn1
	start alice -l ncpus=2
	at_each_write bob qsub -h -- sh -c "$BRIEF" >"$BATS_TEST_TMPDIR/printed"
	mapfile -t held < <(on head qselect -s H)
	# Some died after the commit, and so made a job without printing its id.
	[ ${#held[@]} -gt 1 ]
	assert_equal "$(<"$BATS_TEST_TMPDIR/printed")" "${held[-1]}"
	at_each_write bob qrls "${held[@]}"
	on head sched
	assert_equal "$(on head qselect -s Q | xargs) $(cores_booked cn1)" "${held[*]} 2"
	at_each_write alice qdel "$job"
	assert_outcome alice "$job" 271 cn1
	for job in "${held[@]}"; do
		assert_outcome bob "$job" 7 cn1
	done
	assert_all_clear
}
