# shellcheck shell=bash
# Loaded by every test file. Each test gets an instance, a home folder and a working folder of its
# own, and whatever it started is ended afterwards.

bats_require_minimum_version 1.5.0

PATIENCE=${TICKQ_TEST_PATIENCE:-60}

setup_instance() {
	export PATH=$TICKQ_BUILD/bin:$PATH
	export TICKQ_HOME=$BATS_TEST_TMPDIR/instance HOME=$BATS_TEST_TMPDIR/home
	export LC_ALL=C.UTF-8 TZ=UTC
	# Daemons have no terminal: a sanitizer's report goes to a file, which fails the test.
	export ASAN_OPTIONS=log_path=$BATS_TEST_TMPDIR/sanitizer:verify_asan_link_order=0
	export UBSAN_OPTIONS=log_path=$BATS_TEST_TMPDIR/sanitizer:print_stacktrace=1
	unset XDG_STATE_HOME XDG_CONFIG_HOME TICKQ_DIALECT PBS_DPREFIX CUDA_VISIBLE_DEVICES
	mkdir -p "$TICKQ_HOME" "$HOME" "$BATS_TEST_TMPDIR/work"
	cd "$BATS_TEST_TMPDIR/work" || return
}

teardown_instance() {
	cd / || return
	if ! wait_until end_own_processes; then
		signal_own KILL tickq-shepherd
		return 1
	fi
	compgen -G "$BATS_TEST_TMPDIR/sanitizer*" >/dev/null || return 0
	# That line is no finding: the test killed a program while it was being searched for leaks.
	! grep -hv '^==[0-9]*==Unable to get registers from thread [0-9]*\.$' "$BATS_TEST_TMPDIR"/sanitizer* >&2
}

setup() { setup_instance; }
teardown() { teardown_instance; }

# own_pids PATTERN: the live processes of such a name that have this test's folder in their command line
# or environment, and so were started by it.
own_pids() {
	local pid files=()
	for pid in $(pgrep -x -u "$UID" "$1" 2>/dev/null); do
		files+=("/proc/$pid/cmdline" "/proc/$pid/environ")
	done
	[ ${#files[@]} -gt 0 ] || return 0
	grep -lsazE "(^|=)$BATS_TEST_TMPDIR/" "${files[@]}" | awk -F / '!seen[$3]++ { print $3 }'
}

none_running() { [ -z "$(own_pids "$1")" ]; }

# signal_own SIGNAL NAME
signal_own() {
	local pid
	for pid in $(own_pids "$2"); do
		kill "-$1" "$pid" 2>/dev/null || :
	done
}

# A shepherd that is sent SIGTERM ends its job, and cleans up after it. Only a stopped one gets
# SIGCONT, which would cancel the stop that the search for leaks waits for, and hang that for good.
end_own_processes() {
	local pid name state pids
	pids=$(own_pids 'sched|tickq-agent|tickq-shepherd')
	for pid in $pids; do
		{
			read -r _ name state _ <"/proc/$pid/stat" &&
				case $name$state in
				'(tickq-shepherd)T') kill -TERM "$pid" && kill -CONT "$pid" ;;
				'(tickq-shepherd)'*) kill -TERM "$pid" ;;
				*) kill -KILL "$pid" ;;
				esac
		} 2>/dev/null || :
	done
	[ -z "$pids" ]
}

# With no TICKQ_HOME, jobs would go to this machine's shared instance if it had one.
use_default_instance() {
	[ ! -e /etc/tickq ] || skip "this machine has a shared instance"
	unset TICKQ_HOME
}

# configure LINE...: writes the instance's tickq.conf.
configure() { printf '%s\n' "$@" >"$TICKQ_HOME/tickq.conf"; }

# wait_until COMMAND...: polls until the command succeeds.
wait_until() {
	local deadline=$((SECONDS + PATIENCE))
	until "$@"; do
		if [ "$SECONDS" -ge "$deadline" ]; then
			echo "gave up waiting for: $*" >&2
			qstat -xtsw >&2 || :
			return 1
		fi
		sleep 0.05
	done
}

# attribute JOB PATH: one attribute of a job, such as Resource_List.ncpus; "null" if it has none.
attribute() { qstat -x -f -F json "$1" 2>/dev/null | jq -r ".Jobs[].$2"; }

# Without jq, which takes ten times as long to start as qstat.
state_is() { [[ $(qstat -x -f -F json "$1" 2>/dev/null) =~ \"job_state\":\ *\"[$2]\" ]]; }
wait_for_state() { wait_until state_is "$1" "$2"; }
wait_for_end() { wait_for_state "$1" FX; }

assert_equal() {
	[ "$1" = "$2" ] && return
	printf 'expected: %s\n     got: %s\n' "$2" "$1" >&2
	return 1
}

assert_contains() {
	[[ $1 == *"$2"* ]] && return
	printf 'expected to find: %s\n              in: %s\n' "$2" "$1" >&2
	return 1
}

# assert_refused STATUS TEXT COMMAND...: it exits so, says the text on stderr, and prints nothing.
# shellcheck disable=SC2154 # run sets these
assert_refused() {
	run --separate-stderr "${@:3}"
	assert_contains "$stderr" "$2" && assert_equal "$status" "$1" && assert_equal "$output" ""
}
