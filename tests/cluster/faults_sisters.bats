#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031,SC2153,SC2154 # scripts are in single quotes; faults.bash sets variables
# Faults in a job on two nodes. Its script runs on the first, cn1, and cn2 is the sister.

load faults

WIDE=(-l select=2:ncpus=2)

# The same, with a process on the sister that ignores SIGTERM.
RANKED='pbs_tmrsh -n "$(tail -n 1 "$PBS_NODEFILE")" "trap \"\" TERM; exec sleep 600" & '$JOB

has_rank() { on "$1" pgrep -U alice -f '^sleep 600' >/dev/null; }

start_wide() {
	job=$(submit alice "$RANKED" "${WIDE[@]}" "$@")
	wait_for_start alice "$job"
	wait_until has_rank cn2
}

# stall_in_prologue NODE: a job with -r n, whose script has not begun.
stall_in_prologue() {
	waiting_hook "$1" prologue
	job=$(submit alice "$BRIEF" -r n "${WIDE[@]}")
	wait_for_hook "$1" prologue
}

note_stop_order() { pause_at "$1" "$AGENT" after rename /control; }

@test "a sister reboots before it is ready, and the job runs once, even with -r n" {
	begin cn1 cn2
	stall_in_prologue cn2
	restart_node cn2
	open_hook cn2 prologue
	assert_outcome alice "$job" 7 cn1
	assert_all_clear
}

@test "a sister is partitioned before it is ready, and the job goes to other nodes" {
	begin cn1 cn2 cn3
	stall_in_prologue cn2
	take_away cn2
	open_hook cn2 prologue
	assert_outcome alice "$job" 7 cn1
	assert_equal "$(attribute "$job" exec_host)" 'cn1/0*2+cn3/0*2'
	pids_on cn2 "$SHEPHERD"
	heal
	assert_all_clear
}

@test "the first node is partitioned before the sister is ready, and the job goes to other nodes" {
	begin cn1 cn2 cn3
	stall_in_prologue cn2
	take_away cn1
	open_hook cn2 prologue
	assert_outcome alice "$job" 7 cn2
	heal
	assert_all_clear
}

@test "a sister's shepherd is killed before and after it records its start, and the job runs once" {
	begin cn1 cn2
	for when in before after; do
		kill_at cn2 "$SHEPHERD" "$when" rename /started
		job=$(submit alice "$BRIEF" -r n "${WIDE[@]}")
		assert_outcome alice "$job" 7 cn1
		assert_equal "$(times_logged "$job" requeued)" 1
	done
	assert_all_clear
}

@test "a ready sister's shepherd is killed before the script begins, and the job runs once" {
	begin cn1 cn2
	stall_in_prologue cn1
	note_stop_order cn1
	signal_on cn2 KILL "$SHEPHERD"
	wait_for_trip cn1
	go_on cn1
	open_hook cn1 prologue
	assert_outcome alice "$job" 7 cn1
	assert_all_clear
}

@test "a ready sister reboots before the script begins, and the job runs once" {
	begin cn1 cn2
	stall_in_prologue cn1
	note_stop_order cn1
	restart_node cn2
	wait_for_trip cn1
	go_on cn1
	open_hook cn1 prologue
	assert_outcome alice "$job" 7 cn1
	assert_all_clear
}

@test "a sister reboots while the script runs: a rerunnable job is stopped, and then runs again" {
	begin cn1 cn2
	start_wide
	restart_node cn2
	wait_until has_run alice "$job" "cn1 cn1"
	assert_equal "$(pids_on cn1 "$SHEPHERD" | wc -l)" 1
	release alice "$job"
	assert_outcome alice "$job" 7 "cn1 cn1"
	assert_equal "$(output_of alice "$job")" released
	assert_all_clear
}

@test "a sister reboots while the script runs: a job with -r n fails, and names the node" {
	begin cn1 cn2
	start_wide -r n
	restart_node cn2
	assert_outcome alice "$job" -4 cn1
	assert_contains "$(attribute "$job" comment)" 'its node restarted (on cn2)'
	assert_all_clear
}

@test "the first node reboots: the ranks on the sister are ended before the job runs again" {
	begin cn1 cn2
	start_wide
	rank=$(on cn2 pgrep -f '^sleep 600')
	restart_node cn1
	wait_until has_run alice "$job" "cn1 cn1"
	on cn2 test ! -e "/proc/$rank"
	release alice "$job"
	assert_outcome alice "$job" 7 "cn1 cn1"
	assert_all_clear
}

@test "either shepherd is killed while the script runs, and the job is ended everywhere and not rerun" {
	begin cn1 cn2
	for node in cn2 cn1; do
		start_wide
		on "$node" kill -KILL "$(on "$node" pgrep -o -x "$SHEPHERD")"
		assert_outcome alice "$job" -4 cn1
		assert_contains "$(attribute "$job" comment)" "$SHEPHERD, was killed"
		assert_all_clear
	done
}

@test "the script ends while the sister is partitioned: the first node is free, and the job ends when the sister returns" {
	begin cn1 cn2
	start_wide
	take_away cn2
	assert_equal "$(attribute "$job" job_state)" R
	release alice "$job"
	assert_outcome bob "$(submit bob "$BRIEF" -l ncpus=2)" 7 cn1
	assert_equal "$(attribute "$job" job_state) $(cores_booked cn2)" "E 2"
	heal
	assert_outcome alice "$job" 7 cn1
	assert_all_clear
}

@test "a sister that is away reboots after the script's end: only a script that failed runs again" {
	begin cn1 cn2
	for code in 0 7; do
		job=$(submit alice "$WAITER; exit $code" "${WIDE[@]}")
		wait_for_start alice "$job"
		take_away cn2
		release alice "$job"
		wait_for_state "$job" E
		reboot_host cn2
		heal
		# A failure may be the sister's doing, as the head cannot know when that went down.
		assert_outcome alice "$job" "$code" "$([ "$code" -eq 0 ] && echo cn1 || echo cn1 cn1)"
	done
	assert_all_clear
}

@test "a sister that reboots in its epilogue changes nothing for a script that failed" {
	begin cn1 cn2
	waiting_hook cn2 epilogue
	job=$(submit alice "$BRIEF" "${WIDE[@]}")
	wait_for_hook cn2 epilogue
	restart_node cn2
	open_hook cn2 epilogue
	assert_outcome alice "$job" 7 cn1
	assert_all_clear
}

@test "qdel while the sister is away ends the script at once, and the ranks when it returns" {
	begin cn1 cn2
	start_wide
	take_away cn2
	as alice head timeout 5 qdel "$job"
	wait_until is_clear cn1
	assert_equal "$(attribute "$job" job_state) $(cores_booked cn1) $(cores_booked cn2)" "E 0 2"
	heal
	assert_outcome alice "$job" 271 cn1
	assert_all_clear
}

@test "sched is killed between the sister's start and the script's, and between their ends" {
	begin cn1 cn2
	stall_in_prologue cn2
	kill_at head sched before write 'exit 7'
	open_hook cn2 prologue
	wait_for_trip head
	wait_until none_on head sched
	assert_equal "$(remains_on cn1)" ""
	start_sched
	assert_outcome alice "$job" 7 cn1

	waiting_hook cn2 epilogue
	job=$(submit alice "$BRIEF" "${WIDE[@]}")
	wait_for_hook cn2 epilogue
	kill_sched
	open_hook cn2 epilogue
	start_sched
	assert_outcome alice "$job" 7 cn1
	assert_all_clear
}
