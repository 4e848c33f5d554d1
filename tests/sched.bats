#!/usr/bin/env bats
# How sched comes and goes, and the order in which it starts jobs.
# shellcheck disable=SC2016 # scripts are expanded by the job

load helpers
load scenes

by_hand() { local_node "$1" 'autostart = false' "${@:2}"; }

# in_order NAME [OPTION...]: a job that adds its name to the file "order".
in_order() { submit 'echo "$PBS_JOBNAME" >>order' -N "$@" >/dev/null; }

running_names() { qstat -f -F json | jq -r '.Jobs[] | select(.job_state == "R").Job_Name' | xargs; }

@test "bare sched calls, one at a time, carry jobs from queued to finished" {
	by_hand 'cores = 1'
	first=$(submit 'echo one >>order; exit 2')
	array=$(submit 'echo "task $PBS_ARRAY_INDEX" >>order' -J 1-2 -W "depend=afternotok:$first")
	submit 'echo last >>order' -W "depend=afterok:$array"
	assert_attribute "$first" job_state Q
	for started in 1 2 3 4; do
		run -0 sched 3>&-
		assert_equal "$output" ''
		none_running sched
		wait_until none_running tickq-shepherd
		has_lines order $started
	done
	sched 3>&-
	assert_equal "$(qselect)" ''
	assert_file order $'one\ntask 1\ntask 2\nlast'
	assert_attribute "$first" Exit_status 2
}

@test "a lingering sched runs jobs as they come, and logs them with --verbose" {
	by_hand 'cores = 1'
	sched --linger 600 --verbose 2>log 3>&- &
	assert_ends "$(submit true)" 0
	assert_ends "$(submit 'exit 4')" 4
	assert_equal "$(own_pids sched)" $!
	wait_until grep -q 'job 2 finished: exited with status 4' log
	grep -q 'job 1 started: on localhost' log
}

@test "a lingering sched leaves when there is no news, though a job still runs" {
	by_hand 'cores = 1'
	id=$(submit_gated job)
	timeout "$PATIENCE" sched --linger 1 3>&-
	wait_at_gate job
	assert_attribute "$id" job_state R
}

@test "a second sched has the first make a pass, and leaves" {
	by_hand 'cores = 1'
	sched --linger 600 3>&- &
	submit_gated first
	submit_gated second
	wait_at_gate first
	by_hand 'cores = 2'
	run -0 timeout "$PATIENCE" sched --linger 600 3>&-
	assert_equal "$output" ''
	assert_equal "$(own_pids sched)" $!
	wait_at_gate second
}

@test "a single pass that is still getting its seat hears that a sched is to stay" {
	local_node 'cores = 2' 'login_shell = false'
	qstat
	python3 -c 'import fcntl, os, sys, time
seat = open(sys.argv[1], "a")
fcntl.lockf(seat, fcntl.LOCK_EX)
open("taken", "w").close()
while os.path.exists("taken"): time.sleep(0.01)' "$TICKQ_HOME/spool/sched.lock" 3>&- &
	wait_until test -e taken
	sched 3>&- &
	single=$!
	wants_seat() { readlink "/proc/$single/fd/"* | grep -q sched.lock; }
	wait_until wants_seat
	submit_gated first
	rm taken
	wait "$single"
	open_gate first
	assert_ends 1 0
}

@test "a sched that is stopped is replaced" {
	by_hand 'cores = 1'
	sched --linger 600 3>&- &
	stopped=$!
	assert_ends "$(submit true)" 0
	kill -STOP $stopped
	is_stopped() { [[ $(ps -o stat= -p $stopped) == T* ]]; }
	wait_until is_stopped
	run -0 sched 3>&-
	assert_contains "$output" "replacing process $stopped, a sched that is stopped"
	wait_until is_gone $stopped
	id=$(submit true)
	sched --until-idle 3>&-
	assert_attribute "$id" Exit_status 0
}

@test "a burst of commands starts one sched, which leaves when only held jobs are left" {
	local_node 'cores = 1'
	submit true -h
	pids=()
	for _ in {1..8}; do
		submit_gated job >>ids &
		pids+=($!)
	done
	wait "${pids[@]}"
	wait_at_gate job
	assert_equal "$(for pid in $(own_pids sched); do ps -o sid= -p "$pid"; done | sort -u | wc -l)" 1
	open_gate job
	wait_until none_running sched
	assert_equal "$(sort job.runs)" "$(sort ids)"
	assert_equal "$(qselect | wc -l)" 1
	wait_until none_running tickq-agent
}

@test "the sched that qsub starts waits for a job's start time" {
	start=$(($(date +%s) + 4))
	id=$(submit 'date +%s' -o out -a "$(date -d @$start +%Y%m%d%H%M.%S)")
	assert_ends "$id" 0
	(($(cat out) >= start))
}

@test "queries and dry runs start no sched" {
	by_hand 'cores = 1'
	id=$(submit true)
	local_node 'cores = 1'
	for command in qstat 'qstat -xf' 'qstat -Q' 'qstat -B' qselect 'pbsnodes -a' "tracejob $id" \
		'qsub --dry-run -- /bin/true'; do
		$command 3>&-
		none_running sched
	done
	assert_equal "$(qselect -x -s Q)" "$id"
	assert_contains "$(qstat 2>&1)" 'no scheduling pass has ever run'
}

@test "with no configuration and no TICKQ_HOME a job runs, from a private spool in the home folder" {
	use_default_instance
	assert_ends "$(echo 'uname -n' | qsub 3>&-)" 0
	assert_file STDIN.o1 "$(uname -n)"
	assert_equal "$(stat -c %a "$HOME/.local/state/tickq/spool")" 700

	export XDG_STATE_HOME=$HOME/elsewhere
	assert_equal "$(qselect -x)" ''
	assert_ends "$(submit 'exit 3')" 3
	[ -d "$XDG_STATE_HOME/tickq/spool" ]
}

@test "with no configuration the node has the cores that the user may use" {
	taskset -cp "$(python3 -c 'import os; print(min(os.sched_getaffinity(0)))')" $BASHPID
	assert_refused 188 '2 cores' qsub -l ncpus=2 -- /bin/true
	assert_ends "$(submit true)" 0
	assert_equal "$(node_attribute localhost resources_available.ncpus)" 1
}

@test "the project that has used less goes first" {
	by_hand 'cores = 8' 'project "a" { shares = 1 }' 'project "b" { shares = 1 }'
	submit 'sleep 1' -P a -l ncpus=8
	sched --until-idle 3>&-
	in_order a -P a -l ncpus=8
	in_order b -P b -l ncpus=8
	sched --until-idle 3>&-
	assert_file order $'b\na'
}

@test "projects with no usage divide the cores by their shares" {
	by_hand 'cores = 8' 'project "a" { shares = 1 }' 'project "b" { shares = 3 }'
	for name in a a a a a a a a b b b b b b b b; do
		submit_gated $name -P $name
	done
	sched 3>&-
	assert_equal "$(running_names)" 'a a b b b b b b'
}

@test "a user's jobs start by -p, and then in the order of submission" {
	by_hand 'cores = 1'
	in_order low -p -5
	in_order first
	in_order second
	in_order high -p 10
	in_order raised
	qalter -p 20 5
	sched --until-idle 3>&-
	assert_equal "$(xargs <order)" 'raised high first second low'
}

@test "a wide job is not starved by narrow ones behind it" {
	local_node 'cores = 2'
	submit_gated running
	wait_at_gate running
	in_order wide -l ncpus=2
	in_order narrow
	wait_for_comment 3 'kept for job 2'
	open_gate running
	assert_ends 3 0
	assert_file order $'wide\nnarrow'
}

@test "a job that waits for a GPU does not block jobs that need none" {
	local_node 'cores = 4 gpus = 1'
	submit_gated running -l select=1:ngpus=1
	waiting=$(submit true -l select=1:ngpus=1)
	assert_ends "$(submit true -l ncpus=2)" 0
	assert_attribute "$waiting" job_state Q
	open_gate running
	assert_ends "$waiting" 0
}

@test "a job with place=excl waits for an empty node, and has it to itself" {
	local_node 'cores = 4'
	submit_gated before
	alone=$(submit_gated alone -l select=1,place=excl)
	wait_for_comment "$alone" 'on nodes that no other job uses'
	open_gate before
	wait_at_gate alone
	node_state_is localhost job-exclusive
	after=$(submit true)
	wait_for_comment "$after" 'needs 1 core, and 0 are free'
	open_gate alone
	assert_ends "$after" 0
}

@test "an edit of the configuration takes effect in a sched that is running" {
	local_node 'cores = 2' 'queue "workq" { started = false }'
	sched --linger 600 3>&- &
	id=$(submit true)
	wait_for_comment "$id" 'queue workq is stopped'
	local_node 'cores = 2'
	sched 3>&-
	assert_ends "$id" 0
}

@test "a broken edit is reported by sched, and jobs go on under the last good configuration" {
	by_hand 'cores = 1'
	sched 3>&-
	submit_gated first
	submit_gated second
	by_hand 'cores = many'
	run ! sched 3>&-
	assert_contains "$output" 'tickq.conf:2'
	wait_at_gate first
	assert_equal "$(running_names)" first
}

@test "sched leaves when its instance is removed" {
	local_node 'cores = 1'
	submit "echo \$\$ >script; $(gate job)"
	wait_at_gate job
	wait_until rm -rf "$TICKQ_HOME"
	wait_until is_gone "$(cat script)"
	wait_until none_running sched
	wait_until none_running tickq-agent
}

@test "a sched whose spool has been moved away starts none of its jobs" {
	by_hand "cores = 1  state_dir = \"$PWD/state\""
	sched --linger 600 3>&- &
	submit_gated first
	wait_at_gate first
	submit 'touch second'
	mv "$TICKQ_HOME/spool" moved
	open_gate first
	wait_until none_running sched
	assert_absent second
}

@test "the reasons of a long line are all brought up to date, though not at each pass" {
	local_node 'cores = 4'
	submit_gated first
	submit_gated second
	submit_gated third
	wait_at_gate third
	wide=$(submit true -l ncpus=4)
	# shellcheck disable=SC2046 # one word each
	qresub $(yes "$wide" | head -n 620) >/dev/null
	last=$(submit true -l ncpus=4)
	wait_for_comment "$last" '1 is free'
	open_gate first
	wait_for_comment "$last" '2 are free'
	open_gate second
	wait_for_comment "$wide" '3 are free'
	wait_for_comment "$last" '3 are free'
	qselect -s Q | xargs qdel
	sched 3>&-
	[[ $(qadm check) =~ the\ last\ scheduling\ pass\ was\ at\ [-0-9\ :]+,\ and\ took\ [0-9]+\.[0-9]\ ms ]]
}
