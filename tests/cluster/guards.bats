#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # scripts are written in single quotes; start sets job
# One user cannot hold up the others, or get round a limit. These tests share a cluster.

load faults

LOG=/var/log/tickq/tickq.log
SETTINGS=('kill_delay = 1' 'login_shell = false')

setup_file() {
	cluster_up ready head cn1 cn2 cn3
	start_sched
}

setup() {
	for node in cn1 cn2 cn3; do
		wait_until none_on "$node" "$SHEPHERD"
	done
	configure "${SETTINGS[@]}"
	rm -f "$CLUSTER"/home/{prologue,epilogue}.*
	log_start=$(on head sh -c "cat $LOG | wc -l")
}

teardown() {
	explain_failure
	heal
	on head sh -c 'qselect | xargs -r qdel -W force'
	for node in cn1 cn2 cn3; do
		open_hook "$node" prologue
		open_hook "$node" epilogue
		on "$node" rm -f /etc/tickq/prologue /etc/tickq/epilogue
	done
}

refused() { assert_refused "$1" "$2" as alice head "${@:3}"; }
assert_no_node_went_down() { assert_equal "$(on head tail -n "+$((log_start + 1))" "$LOG" | grep 'is down')" ""; }

# ask_gate EXPRESSION: alice sends what no command would; prints the reply. The tags are the schemas'.
ask_gate() {
	as alice head python3 - "$1" <<-'END'
		import subprocess, sys
		def varint(n): return bytes([n]) if n < 128 else bytes([n & 127 | 128]) + varint(n >> 7)
		def number(tag, n): return varint(tag * 2) + varint(n * 2)
		def record(tag, *parts): return varint(tag * 2 + 1) + varint(sum(map(len, parts))) + b"".join(parts)
		def text(tag, words): return record(tag, words.encode(), b"\0")
		request = eval(sys.argv[1])
		subprocess.run("/usr/libexec/tickq/tickq-gate", input=len(request).to_bytes(4, "big") + request)
	END
}

@test "an output path that would expand to 143mb fails its own job, and no node" {
	ask_gate 'record(2, text(2, "swollen"), record(10, number(1, 1024), record(3, text(5, "cn1"))), text(16, "true"),
		record(15, record(4, text(1, "$A" * 1100)), number(6, 1), text(15, "A=" + "x" * 130000)))' >/dev/null
	job=$(on head qselect -x -N swollen)
	wait_for_end "$job"
	assert_equal "$(attribute "$job" Exit_status)" -1
	assert_succeeds "$(submit bob true -l host=cn1)"
	assert_no_node_went_down
}

@test "reservations, classes and tickets are only for those who are given them" {
	configure "${SETTINGS[@]}" 'reservers = {"bob"}' 'qos "high" { priority = 10  users = {"bob"} }'
	refused 159 'only a manager may make a reservation' pbs_rsub -D 1:00:00
	refused 159 'qos high is only for bob' qsub -l qos=high -- /bin/true
	refused 159 'only a manager may grant tickets' qadm tickets --for 1h user alice 100
	assert_succeeds "$(submit bob true -l qos=high)"
	reservation=$(as bob head pbs_rsub -D 1:00:00 -l ncpus=1)
	reservation=${reservation%%.*}
	refused 159 "reservation $reservation is only for bob" qsub -q "$reservation" -- /bin/true
	job=$(submit alice true -h)
	refused 159 "reservation $reservation is only for bob" qmove "$reservation" "$job"
	refused 159 'qos high is only for bob' qalter -l qos=high "$job"
	refused 159 'it was made by bob' pbs_rdel "$reservation"
	assert_succeeds "$(submit bob true -q "$reservation")"
	assert_contains "$(as alice head qshare)" bob
	as bob head pbs_rdel "$reservation"
}

@test "a prologue that refuses one user's jobs delays those, and takes no node down" {
	for node in cn1 cn2 cn3; do
		printf '#!/bin/sh\n[ "$2" != alice ] || exit 2\n' | put "$node" /etc/tickq/prologue 755
	done
	array=$(submit alice true -J 1-8)
	wait_until comment_has "${array/\[]/[1]}" 'sent it back'
	assert_succeeds "$(submit bob true -l select=3:ncpus=1,place=scatter)"
	assert_no_node_went_down
}

@test "a user's command that would keep the spool locked gives up, and changes nothing" {
	job=$(as alice head bash -c 'for name in A B C D E F G; do export "$name=$(printf %130000s)"; done
		qsub -h -N before -v A,B,C,D,E,F,G -- true')
	refused 1 'name fewer jobs' sh -c 'qalter -N after $(yes "$0" | head -n 100000)' "${job%%.*}"
	assert_equal "$(attribute "$job" Job_Name)" before
}

@test "an owner cannot set a suspended job going, by qsig, qrerun or kill" {
	job=$(submit alice 'echo $$ >~/ran.$PBS_JOBID; exec sleep 600' -l host=cn1)
	wait_for_start alice "$job"
	pid=$(runs_of alice "$job")
	is_stopped() { [ "$(on cn1 ps -o state= -p "$pid")" = T ]; }
	on head qsig -s suspend "$job"
	wait_until is_stopped
	refused 159 'signal a suspended job' qsig -s CONT "$job"
	refused 159 'rerun a suspended job' qrerun "$job"
	as alice cn1 kill -CONT "$pid"
	wait_until is_stopped
	state_is "$job" S
}

@test "a request for no walltime gets the queue's most" {
	configure 'queue "short" { max_walltime = 60 }'
	job=$(submit alice true -h -l walltime=30)
	ask_gate "number(1, 5) + record(2, record(10, number(1, 8))) + text(3, '$job')" >/dev/null
	assert_equal "$(attribute "$job" Resource_List.walltime)" 00:01:00
}

@test "a job cannot swell everyone's qstat with properties or dependencies" {
	configure 'node "cn[1-3]" { cores = 2  memory = "4gb"  properties = {"ib"} }'
	ask_gate 'record(2, text(2, "repeats"), number(7, 1), text(16, "true"), record(10, number(1, 1),
		record(2, record(1, number(1, 1), record(2, number(1, 1)), text(6, "ib") * 5000))))' | grep -a 'node properties'
	assert_equal "$(on head qselect -x -N repeats)" ""

	array=$(submit alice true -h -J 1-2000)
	job=$(submit alice true -W "depend=afterok$(seq -f ":${array%%[*}[%g]" 2000 | tr -d '\n')")
	ask_gate 'number(1, 9)' >"$BATS_TEST_TMPDIR/listing"
	grep -a STDIN "$BATS_TEST_TMPDIR/listing" >/dev/null
	[ "$(wc -c <"$BATS_TEST_TMPDIR/listing")" -lt 2000 ]
	assert_contains "$(attribute "$job" depend)" '[2000]'
}

@test "naming the array does not undo a manager's hold or limit on a task" {
	array=$(submit alice "$WAITER" -J 1-2 -l walltime=100)
	held=${array/\[]/[1]} cut=${array/\[]/[2]}
	wait_for_start alice "$held"
	wait_for_start alice "$cut"
	on head sh -ec 'qhold -h s "$0"; qrerun "$0"; qalter -l walltime=50 "$1"' "$held" "$cut"
	wait_for_state "$held" H
	refused 159 "$held" qrls -h s "$array"
	refused 159 "$held" qalter -h n "$array"
	refused 159 "$cut" qalter -l walltime=100 "$array"
	assert_equal "$(attribute "$held" job_state) $(attribute "$cut" Resource_List.walltime)" "H 00:00:50"
}

@test "an owner's qdel -W force frees no core of a node that answers" {
	configure 'kill_delay = 600' 'login_shell = false'
	job=$(submit alice "trap '' TERM; $WAITER" -l select=1:host=cn1,place=excl)
	wait_for_start alice "$job"
	next=$(submit bob 'pgrep -u alice || echo alone' -l host=cn1)
	as alice head qdel -W force "$job"
	on head sched
	states="$(attribute "$job" job_state) $(attribute "$next" job_state)"
	release alice "$job"
	assert_equal "$states" "E Q"
	assert_succeeds "$next"
	assert_equal "$(output_of bob "$next")" alone
}

@test "a limit on the size of files cannot keep a change out of the log" {
	job=$(submit alice true -h -N before)
	refused 1 'ulimit -f' bash -c 'ulimit -f 4000; qalter -N after "$0"' "$job"
	assert_contains "$(as alice head bash -c 'ulimit -f 4000; qstat "$0"' "$job")" before
	on head rm "$LOG"
	as alice head qalter -N after "$job"
	assert_equal "$(on head stat -c %U:%G "$LOG")" tickq:tickq
}

@test "an open connection follows a node's new address, and ends when the node is removed" {
	ssh_to() { on head pgrep -u tickq -f "^ssh .*HostKeyAlias=$1 .*${2-}"; }
	assert_succeeds "$(submit bob true -l select=3:ncpus=1,place=scatter)"
	ssh_to cn1
	ssh_to cn3
	configure "${SETTINGS[@]}" "node \"cn1\" { cores = 2  address = \"$(address_of cn1)\" }" 'node "cn2" { cores = 2 }'
	assert_succeeds "$(submit bob true -l host=cn1)"
	ssh_to cn1 "$(address_of cn1)"
	assert_equal "$(ssh_to cn3)" ""
}

# The prologue notes its turn among the epilogue's lines, which are written as it ends.
hooks_in_turn() {
	printf '#!/bin/sh\necho prologue >>/home/turns.$1\n' | put "$1" /etc/tickq/prologue 755
	waiting_hook "$1" epilogue
	on "$1" sh -c 'echo "echo epilogue >>/home/turns.\$1" >>/etc/tickq/epilogue'
}

assert_turns() { assert_equal "$(xargs <"$CLUSTER/home/turns.$1")" "prologue epilogue prologue epilogue"; }

@test "a job that is requeued by force waits for its old epilogue" {
	two_shepherds() { [ "$(on cn2 pgrep -c -u root -x "$SHEPHERD")" -eq 2 ]; }
	hooks_in_turn cn2
	start alice -l host=cn2
	on head qrerun -W force "$job"
	wait_for_hook cn2 epilogue
	wait_until two_shepherds
	release alice "$job"
	open_hook cn2 epilogue
	assert_outcome alice "$job" 7 "cn2 cn2"
	assert_turns "$job"
}

@test "a job that loses a node before it begins waits for its epilogue on the others" {
	hooks_in_turn cn2
	waiting_hook cn3 prologue
	job=$(submit alice "$BRIEF" -l select=1:host=cn1+1:host=cn2+1:host=cn3)
	wait_for_hook cn3 prologue
	wait_until on cn2 sh -c 'test -e /var/lib/tickq/node/*/[0-9]*/started'
	cut_ssh cn3
	wait_for_hook cn2 epilogue
	assert_equal "$(times_logged "$job" requeued)" 0
	open_hook cn3 prologue
	open_hook cn2 epilogue
	assert_outcome alice "$job" 7 cn1
	assert_turns "$job"
}

@test "a node that refused a job serves others while that job's first node is away" {
	waiting_hook cn2 prologue
	on cn2 sh -c 'echo "[ \$2 != alice ] || exit 2" >>/etc/tickq/prologue'
	job=$(submit alice true -l select=1:host=cn3+1:host=cn2)
	wait_for_hook cn2 prologue
	partition cn3
	open_hook cn2 prologue
	assert_succeeds "$(submit bob true -l select=1:ncpus=2:host=cn2)"
	cut_ssh cn3
	wait_for_state "$job" Q
	assert_equal "$(node_attribute cn2 state)" free
}

# Last, as it leaves the sister's shepherd, which no head will stop.
@test "after a restore, the idle sister of a forgotten job keeps nobody off its node" {
	start alice -l select=1:host=cn1+1:host=cn2
	on head sh -ec 'qadm backup /root/saved; qadm restore --force /root/saved'
	release alice "$job"
	assert_succeeds "$(submit bob true -l select=1:ncpus=2:host=cn2)"
	assert_equal "$(runs_of alice "$job")" cn1
}
