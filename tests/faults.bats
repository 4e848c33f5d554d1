#!/usr/bin/env bats
# Killed processes, lost state, tight limits and unsuitable disks.
# shellcheck disable=SC2016 # scripts are expanded by the job

load helpers
load scenes

teardown() {
	local status=0
	teardown_instance || status=$?
	[ -z "${local_spool-}" ] || rm -rf "$local_spool"
	[ -z "${made_folder-}" ] || rmdir --ignore-fail-on-non-empty "$made_folder"
	return "$status"
}

# at_risk COMMAND...: kills it at a random moment. The span of those moments, in microseconds,
# adapts to the machine, so that about one command in three is hit.
at_risk() {
	local delay status=0
	printf -v delay '%de-6' $((1 + span * RANDOM / 32768))
	timeout --foreground -s KILL "$delay" "$@" 2>>complaints 3>&- || status=$?
	if [ "$status" -eq 137 ]; then
		span=$((span * 110 / 100 + 1)) hits=$((hits + 1))
	else
		span=$((span * 95 / 100))
	fi
}

queue_is_empty() { sched 3>&- && [ -z "$(qselect)" ]; }

@test "with sched, agents and commands killed at random, every printed id runs once and has its result" {
	local_node 'cores = 4'
	# The leak checker complains when it is killed half way.
	ASAN_OPTIONS+=:detect_leaks=0
	RANDOM=${TICKQ_TEST_SEED:-1} span=10000 hits=0 printed=()
	while [ ${#printed[@]} -lt 300 ]; do
		at_risk qsub -j oe -o /dev/null -- /bin/sh -c \
			'echo "$PBS_JOBID" >>"$PBS_O_WORKDIR/runs"; exit $((${PBS_JOBID%%.*} % 7))' >>ids
		mapfile -t printed <ids
		[ "$hits" -lt 3000 ]
		case $((RANDOM % 16)) in
		0 | 1) signal_own KILL sched ;;
		2) signal_own KILL tickq-agent ;;
		3) at_risk sched ;;
		4) at_risk qstat -xf >/dev/null ;;
		5) at_risk qhold "${#printed[@]}" ;;
		6) at_risk qrls "$((${#printed[@]} - RANDOM % 8))" ;;
		7) at_risk qalter -p 1 "${#printed[@]}" ;;
		esac
	done
	[ "$hits" -ge 30 ]
	qselect -s H | xargs -r qrls
	PATIENCE=$((PATIENCE * 3)) wait_until queue_is_empty

	qstat -x -f -F json >all.json
	assert_equal "$(sort ids | uniq -d)" ''
	assert_equal "$(sort ids | comm -23 - <(sort runs))" ''
	# A job whose qsub died before printing is whole too: it is listed, and ran once.
	assert_equal "$(sort runs)" "$(jq -r '.Jobs | keys[]' all.json | sort)"
	assert_equal "$(jq -c '.Jobs | to_entries[]
		| select(.value.Exit_status != (.key | split(".")[0] | tonumber) % 7)
		| [.key, .value.comment]' all.json)" ''
	assert_equal "$(node_attribute localhost resources_assigned.ncpus)" 0
	run -1 grep -i spool complaints
}

@test "a job outlives sched and its agent, keeps its core, and its result is collected later" {
	local_node 'cores = 1' 'autostart = false'
	id=$(submit "$(gate job); exit 9")
	next=$(submit true)
	sched --until-idle 3>&- &
	wait_at_gate job
	signal_own KILL sched
	signal_own KILL tickq-agent
	sched 3>&-
	assert_attribute "$id" job_state R
	assert_attribute "$next" job_state Q
	open_gate job
	sched --until-idle 3>&-
	assert_attribute "$id" Exit_status 9
	assert_attribute "$next" Exit_status 0
	has_lines job.runs 1
}

@test "a job whose shepherd is killed is ended, cleaned up, reported lost and not rerun" {
	local_node 'cores = 1'
	id=$(submit "echo \$\$ >script; echo \"\$TMPDIR\" >tmpdir; $(stubborn_child child); $(gate job)")
	wait_at_gate job
	signal_own KILL tickq-shepherd
	assert_ends "$id" -4
	assert_contains "$(attribute "$id" comment)" 'lost: its supervisor'
	is_gone "$(cat script)"
	is_gone "$(cat child)"
	assert_absent "$(cat tmpdir)"
	assert_ends "$(submit true)" 0
	has_lines job.runs 1
}

@test "a remnant that has shed its environment and its session is ended too" {
	local_node 'cores = 1'
	since=$SECONDS
	id=$(submit "(env -i setsid sh -c 'echo \$\$ >child; exec sleep 300' &); $(gate job)")
	wait_until test -s child
	wait_for_sample "$id" "$since"
	signal_own KILL tickq-shepherd
	assert_ends "$id" -4
	is_gone "$(cat child)"
}

@test "a shepherd that died while no sched ran is noticed by the next pass" {
	local_node 'cores = 1' 'autostart = false'
	id=$(submit "echo \$\$ >script; $(gate job)")
	sched 3>&-
	wait_at_gate job
	signal_own KILL tickq-shepherd
	wait_until queue_is_empty
	assert_attribute "$id" Exit_status -4
	is_gone "$(cat script)"
	has_lines job.runs 1
}

# Leaves what a power cut would: no process, and claims that were made under another boot id.
restart_node() {
	local boot session
	boot=$(cat /proc/sys/kernel/random/boot_id)
	signal_own KILL tickq-shepherd
	wait_until none_running tickq-shepherd
	while read -r session; do
		kill -KILL -- "-$session"
	done <sessions
	find state -type f -exec sed -i "s/$boot/${boot//[^-]/0}/" {} +
}

@test "after its node restarts a rerunnable job runs again, and one with -r n fails" {
	local_node "cores = 2 state_dir = \"$PWD/state\"" 'autostart = false'
	again=$(submit "echo \$\$ >>sessions; echo begun; $(gate again)" -o out)
	once=$(submit "echo \$\$ >>sessions; $(gate once)" -r n)
	sched 3>&-
	wait_at_gate again
	wait_at_gate once
	wait_until none_running tickq-agent
	restart_node
	open_gate again
	wait_until queue_is_empty
	assert_attribute "$again" Exit_status 0
	assert_attribute "$again" run_count 2
	has_lines again.runs 2
	assert_file out $'begun\nbegun'
	assert_contains "$(tracejob "$again")" 'its node restarted'
	assert_attribute "$once" Exit_status -4
	assert_contains "$(attribute "$once" comment)" 'its node restarted'
	has_lines once.runs 1
}

@test "a job that an orderly shutdown ends runs again after the restart" {
	local_node "cores = 1 state_dir = \"$PWD/state\"" 'autostart = false'
	id=$(submit_gated job)
	sched 3>&-
	wait_at_gate job
	wait_until none_running tickq-agent
	signal_own TERM tickq-shepherd
	wait_until none_running tickq-shepherd
	: >sessions
	restart_node
	open_gate job
	wait_until queue_is_empty
	assert_attribute "$id" Exit_status 0
	has_lines job.runs 2
}

@test "a job deleted before its node restarts is not rerun" {
	local_node "cores = 1 state_dir = \"$PWD/state\"" 'autostart = false'
	id=$(submit "echo \$\$ >>sessions; $(gate job)")
	sched 3>&-
	wait_at_gate job
	wait_until none_running tickq-agent
	qdel "$id"
	restart_node
	wait_until queue_is_empty
	assert_attribute "$id" substate 91
	assert_attribute "$id" run_count 1
	has_lines job.runs 1
}

@test "a job whose node's state folder is removed is ended, reported lost and not rerun" {
	local_node "cores = 1 state_dir = \"$PWD/state\""
	id=$(submit "echo \$\$ >script; echo \"\$TMPDIR\" >tmpdir; $(gate job)")
	wait_at_gate job
	wait_until rm -rf state
	assert_ends "$id" -4
	assert_contains "$(attribute "$id" comment)" 'state folder was removed'
	wait_until is_gone "$(cat script)"
	wait_until test ! -e "$(cat tmpdir)"
	assert_ends "$(submit true)" 0
	has_lines job.runs 1
}

@test "a job is not started twice when only its own folder on the node is removed" {
	local_node "cores = 1 state_dir = \"$PWD/state\""
	id=$(submit_gated job)
	wait_at_gate job
	wait_until rm -rf state/*/1.*
	wait_until eval "state_is $id F || has_lines job.runs 2"
	has_lines job.runs 1
	assert_attribute "$id" Exit_status -4
}

@test "a job fails with the cause if its scratch folder cannot be made" {
	local_node 'cores = 1' "scratch_dir = \"$PWD/missing\""
	id=$(submit 'touch ran')
	assert_ends "$id" -1
	assert_contains "$(attribute "$id" comment)" "$PWD/missing"
	assert_absent ran
}

@test "qsub and qstat work under a limit on address space, which the job does not inherit" {
	! grep -q __asan_init "$TICKQ_BUILD/bin/qsub" || skip 'ASan needs terabytes of address space'
	id=$(ulimit -S -v 100000 && submit 'ulimit -v' -o out)
	assert_ends "$id" 0
	assert_file out "$(ulimit -H -v)"
	assert_contains "$(ulimit -v 100000 && qstat -x)" STDIN
}

@test "qsub under a limit on file size says why it fails, and submits nothing" {
	local_node 'cores = 1'
	first=$(submit true -h)
	seq -f '# %g' 100000 >long.sh
	assert_refused 1 'ulimit -f' bash -c 'ulimit -f 1 && exec qsub long.sh'
	assert_equal "$(qselect -x)" "$first"
	assert_ends "$(qsub long.sh)" 0
}

@test "a limit on the file size of the qsub that starts sched does not stall later jobs" {
	local_node 'cores = 2'
	(ulimit -S -f 1000 && submit_gated first)
	wait_at_gate first
	seq -f '# %g' 400000 >long.sh
	assert_ends "$(qsub long.sh 3>&-)" 0
}

@test "a first qsub that cannot make the spool leaves nothing in the way of the next" {
	assert_refused 1 'spool' bash -c 'ulimit -f 1 && exec qsub -- /bin/true'
	assert_ends "$(submit true)" 0
}

@test "with the home folder on NFS the spool goes to a local disk, and the user is told" {
	folder=/var/tmp/tickq-$(id -u)
	[ ! -e "$folder/spool" ] || skip "$folder/spool is in use"
	[ -e "$folder" ] || made_folder=$folder
	local_spool=$folder/spool
	use_default_instance
	pretend "PRETEND_NFS=$HOME"
	id=$(submit 'echo fine' -o out 2>said)
	assert_contains "$(cat said && qstat -xfw 2>&1)" "is on NFS, so this host keeps your jobs in $local_spool"
	assert_ends "$id" 0
	assert_file out fine
	assert_equal "$(stat -c %a "$folder")" 700
	assert_equal "$(find "$HOME" -name '*.mdb')" ''
	assert_equal "$(qsub -z -h -- /bin/true 2>&1)" ''
}

@test "a TICKQ_HOME on NFS is refused" {
	pretend "PRETEND_NFS=$TICKQ_HOME"
	assert_refused 1 "TICKQ_HOME $TICKQ_HOME is on NFS" qsub -- /bin/true
	assert_equal "$(ls -A "$TICKQ_HOME")" ''
}
