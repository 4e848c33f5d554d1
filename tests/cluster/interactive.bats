#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # what is typed is written in single quotes; run sets stderr
# qsub -I, as a user at a terminal sees it.

load helpers

CTRL_C=$'\003' CTRL_D=$'\004' CTRL_Z=$'\032'

setup() { configure 'kill_delay = 1'; }

teardown() {
	explain_failure
	[ -n "${BATS_TEST_COMPLETED:-}" ] || [ -z "${SCREEN:-}" ] || cat -v "$SCREEN"
	[ -z "${SEAT:-}" ] || none_on "$SEAT" script || hang_up
	on head sh -c 'qselect | xargs -r qdel' || :
	wait_until no_jobs
}

no_jobs() { [ -z "$(on head qselect)" ]; }

# ---- The terminal

# sit_at HOST: gives alice a terminal there. Its shell is dash, which has job control but, unlike bash,
# never mends the terminal's modes.
sit_at() {
	local folder
	folder=$(as alice "$1" mktemp -d /home/alice/terminal.XXXXXX)
	SEAT=$1 KEYS=$CLUSTER$folder/keys SCREEN=$CLUSTER$folder/screen SEEN=0
	as alice "$1" sh -c 'mkfifo "$0/keys" && touch "$0/screen"' "$folder"
	spawn alice "$1" TERM=vt220 SHELL=/bin/sh sh -c \
		'exec script -qc "PS1=outside: exec dash -i" /dev/null <>"$0/keys" >"$0/screen"' "$folder"
	expect outside:
	enter 'stty rows 30 cols 200 erase ^H; tty'
	expect outside:
	TTY=$(grep -o '/dev/pts/[0-9]*' "$SCREEN")
	MODES=$(terminal -g)
}

press() { printf %s "$1" 1<>"$KEYS"; }
enter() { press "$1"$'\r'; }
terminal() { as alice "$SEAT" stty -F "$TTY" "$@"; }
hang_up() { signal_on "$SEAT" KILL script; }

has_shown() {
	local screen before
	screen=$(tr -d '\r' <"$SCREEN" && echo .)
	screen=${screen:SEEN:-1}
	[[ $screen == *"$1"* ]] || return
	before=${screen%%"$1"*}
	SEEN=$((SEEN + ${#before} + ${#1}))
}

# expect TEXT: waits until that is shown, after what was last expected.
expect() { await has_shown "$1"; }

# ask QSUB-ARGUMENTS: types qsub -I, and sets job.
ask() {
	enter "qsub -I $1"
	expect " to start"$'\n'
	job=$(sed -n 's/.*qsub: waiting for job \(.*\) to start.*/\1/p' "$SCREEN" | tail -n 1)
}

# attach [QSUB-ARGUMENTS]: up to the first prompt of a shell on cn2.
attach() {
	ask "${1:--l host=cn2}"
	expect_prompt
}

expect_prompt() { expect 'alice@cn2:~$ '; }

# assert_back STATUS: qsub has exited so, and left the terminal as it found it.
assert_back() {
	expect outside:
	enter 'echo "status $?."'
	expect outside:
	assert_equal "$(grep -ao 'status [0-9]*\.' "$SCREEN" | tail -n 1)" "status $1."
	assert_equal "$(terminal -g)" "$MODES"
}

# Starts a daemon that only the job's end can be rid of, and a program in the foreground.
get_busy() {
	enter 'setsid -f env -i --ignore-signal tail -f /dev/null; sleep 600'
	wait_until pids_on cn2 tail
	wait_until is_sleeping
}

# The host's first process is a sleep too.
is_sleeping() { on cn2 pgrep -u alice --runstates S -x sleep >/dev/null; }

assert_released() {
	wait_for_end "$job"
	assert_equal "$(on cn2 ps -o comm= -u alice | grep -Evx 'sshd|tickq-attach')" ""
	assert_equal "$(node_attribute cn2 resources_assigned.ncpus)" 0
	wait_until none_on "$SEAT" qsub
	wait_until none_on cn2 tickq-attach
}

# ---- A session

check_session() {
	sit_at "$1"
	attach
	assert_equal "$(attribute "$job" job_state) $(attribute "$job" interactive)" "R True"
	enter 'echo "$(hostname) $(id -un) $PBS_JOBID $PBS_ENVIRONMENT $TERM $(stty size </dev/tty) $(tty)"'
	expect "cn2 alice $job PBS_INTERACTIVE vt220 30 200 /dev/pts/"
	enter 'exit 7'
	assert_back 7
	assert_equal "$(grep -ao 'qsub: .*' "$SCREEN" | tr -d '\r')" "qsub: waiting for job $job to start
qsub: job $job ready
qsub: job $job completed"
	assert_released
	assert_equal "$(attribute "$job" Exit_status)" 7
	[ ! -e "$(home alice)/STDIN.o${job%%.*}" ]
}

@test "qsub -I gives a shell with a terminal on the node, and exits with its status" { check_session head; }
@test "qsub -I works from the login host" { check_session login1; }

@test "qsub -I works on the host where it is typed" {
	configure 'node "localhost" { cores = 2  memory = "4gb" }'
	sit_at head
	ask
	expect 'alice@head:~$ '
	enter 'echo "$PBS_JOBID $(stty size)"'
	expect "$job 30 200"
	expect 'alice@head:~$ '
	press "$CTRL_D"
	assert_back 0
	assert_succeeds "$job"
}

@test "a change of the window's size reaches the program in the foreground" {
	for host in head login1; do
		sit_at "$host"
		ask "-- sh -c 'trap \"stty size\" WINCH; stty size; while sleep 0.05; do :; done'"
		expect "30 200"
		terminal rows 51 cols 132
		expect "51 132"
		press "$CTRL_C"
		assert_back 130
		hang_up
	done
}

@test "Ctrl-C and Ctrl-Z reach the program in the foreground, and not qsub" {
	for host in head login1; do
		sit_at "$host"
		attach
		enter 'sleep 600'
		wait_until is_sleeping
		press "$CTRL_Z"
		expect Stopped
		expect_prompt
		on cn2 pgrep -u alice --runstates T -x sleep
		enter fg
		wait_until is_sleeping
		press "$CTRL_C"
		expect_prompt
		enter 'echo "$? in $PBS_JOBID"'
		expect "130 in $job"
		run ! is_sleeping
		enter exit
		assert_back 0
		hang_up
	done
}

@test "every byte passes both ways as it is, ssh's escapes too" {
	python3 -c 'import sys; sys.stdout.buffer.write(b"\r~.\r~\x1a" + bytes(range(256)) * 64)' >"$(home alice)/bytes"
	sit_at login1
	ask "-- sh -c 'stty raw -echo; echo listening; head -c $(wc -c <"$(home alice)/bytes") >typed; cat typed'"
	expect listening
	cat "$(home alice)/bytes" 1<>"$KEYS"
	assert_succeeds "$job"
	cmp "$(home alice)/bytes" "$(home alice)/typed"
	wait_until grep -aq completed "$SCREEN"
	python3 -c 'import sys; part, whole = (open(path, "rb").read() for path in sys.argv[1:]); sys.exit(part not in whole)' \
		"$(home alice)/bytes" "$SCREEN"
}

@test "qsub -I -- PROGRAM runs that on the terminal, and shows all that it printed" {
	sit_at head
	ask "-- sh -c 'test -t 0 && seq 20000 && echo \"[\$1]\"; exit 3' - 'a  \$b'"
	assert_back 3
	assert_equal "$(tr -d '\r' <"$SCREEN" | grep -E '^[0-9[]' | cksum)" "$({ seq 20000 && echo '[a  $b]'; } | cksum)"
	ask '-- no-such-program'
	expect no-such-program
	assert_back 127
}

@test "a script gives qsub -I its directives, and is not run" {
	printf '%s\n' '#PBS -N probe -l select=1:ncpus=2:host=cn2' '#PBS -v COLOUR=blue' 'touch ~/script-ran' |
		as alice head tee probe.pbs >/dev/null
	sit_at login1
	attach probe.pbs
	enter 'echo "$PBS_JOBNAME $NCPUS $COLOUR"; exit'
	expect "probe 2 blue"
	assert_back 0
	assert_succeeds "$job"
	[ ! -e "$(home alice)/script-ran" ]
}

@test "mpirun works inside, and Ctrl-C ends its ranks but not the session" {
	sit_at login1
	attach '-l select=1:host=cn2+1:ncpus=2:mpiprocs=2:host=cn3'
	for library in openmpi mpich; do
		as alice head "mpicc.$library" -o a.out /srv/source/tests/cluster/ranks.c
		enter "mpirun.$library ./a.out 'exec tail -f /dev/null'"
		expect $'cn2 cn3 cn3\n'
		wait_until pids_on cn3 tail
		press "$CTRL_C"
		expect_prompt
		wait_until none_on cn3 tail
	done
	enter 'exit 0'
	assert_back 0
	assert_succeeds "$job"
}

# ---- Leaving

@test "leaving the shell releases the job, whatever it left running" {
	sit_at head
	attach
	get_busy
	press "$CTRL_C"
	expect_prompt
	enter 'nohup sleep 600 & exit 0'
	assert_back 0
	assert_released
}

@test "a hang-up releases the job" {
	for host in head login1; do
		sit_at "$host"
		attach
		get_busy
		hang_up
		assert_released
	done
}

@test "killing qsub releases the job" {
	for host in head login1; do
		sit_at "$host"
		attach
		get_busy
		signal_on "$host" KILL qsub
		assert_released
		hang_up
	done
}

@test "SIGTERM to qsub releases the job, and restores the terminal" {
	sit_at head
	attach
	get_busy
	[ "$(terminal -g)" != "$MODES" ]
	signal_on head TERM qsub
	expect "left the job on SIGTERM"
	assert_back 1
	assert_released
}

@test "Ctrl-C or a hang-up while waiting deletes the job" {
	other=$(submit bob "$WAITER" -l select=1:ncpus=2:host=cn2)
	wait_for_start bob "$other"
	for host in head login1; do
		sit_at "$host"
		ask '-l host=cn2'
		state_is "$job" Q
		press "$CTRL_C"
		expect "it has been deleted"
		assert_back 1
		state_is "$job" F
		ask '-l host=cn2'
		hang_up
		wait_for_end "$job"
		assert_equal "$(attribute "$job" exec_host)" null
	done
}

@test "a job that had to wait attaches when its turn comes, with the window's size by then" {
	other=$(submit bob "$WAITER" -l select=1:ncpus=2:host=cn2)
	wait_for_start bob "$other"
	sit_at login1
	ask '-l host=cn2 -- stty size'
	state_is "$job" Q
	terminal rows 41
	release bob "$other"
	expect "41 200"
	assert_back 0
}

@test "qdel of a waiting job ends its qsub, which says why" {
	sit_at head
	ask -h
	on head qdel "$job"
	expect "qsub: job $job: deleted by root"
	assert_back 1
}

@test "qdel while attached ends the session, and says why" {
	for host in head login1; do
		sit_at "$host"
		attach
		get_busy
		on head qdel "$job"
		expect "qsub: job $job: deleted by root"
		assert_back 1
		assert_released
		hang_up
	done
}

@test "the walltime ends the session, and says why" {
	sit_at login1
	attach '-l host=cn2,walltime=600'
	get_busy
	# Shortened only now, so that a slow start cannot use it up.
	as alice head qalter -l walltime=1 "$job"
	expect "qsub: job $job: "
	expect "exceeded limit 1"
	assert_back 1
	assert_released
	assert_equal "$(attribute "$job" Exit_status)" -29
}

@test "qsub -I refuses to work with no terminal, and submits nothing" {
	for host in head login1; do
		assert_refused 1 "needs a terminal" as alice "$host" qsub -I -N blind </dev/null
	done
	assert_equal "$(on head qselect -x -N blind)" ""
}
