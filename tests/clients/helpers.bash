# shellcheck shell=bash
# NAME.bats runs the client NAME, mostly through drive_NAME.py, and then asks tickq what it saw.
# A dialect is set only where the client needs one.

load ../helpers

CLIENT=$(basename "$BATS_TEST_FILENAME" .bats)

setup() {
	setup_instance
	configure 'node "localhost" { cores = 8 memory = 32gb }'
	USER=$(id -un)
	export USER TMPDIR=$BATS_TEST_TMPDIR PATH=$TICKQ_CLIENTS/$CLIENT/bin:$PATH
	# Python compiles what it imports once, and not into the source tree.
	export PYTHONPYCACHEPREFIX=$TICKQ_CLIENTS/$CLIENT/pycache
	unset PYTHONPATH PYTHONHOME PYTHONDONTWRITEBYTECODE
	# As a user would, so that jobs find the client too.
	printf 'export PATH=%q PYTHONPYCACHEPREFIX=%q\n' "$PATH" "$PYTHONPYCACHEPREFIX" >"$HOME/.profile"
}

teardown() {
	# Shown only if the test failed.
	every_job '{Job_Name, job_state, Exit_status, comment} | tojson'
	teardown_instance
}

# drive FLAVOUR SCENE: what it prints is left in $output, and its log in the file log.
drive() {
	local driver=(python "$BATS_TEST_DIRNAME/drive_$CLIENT.py")
	[ -e "${driver[1]}" ] || driver=(Rscript "$BATS_TEST_DIRNAME/drive_$CLIENT.R")
	output=$(timeout -k 5 $((3 * PATIENCE)) "${driver[@]}" "$@" 2>log 3>&-) && return
	echo "$output"
	tail -n 40 log
	return 1
}

# every_job FILTER: jq's answer for each job or task, a line each.
every_job() { qstat -x -t -f -F json | jq -r ".Jobs[] | select(.array | not) | $1"; }

all_have_ended() { ! every_job .job_state | grep -qv '[FX]'; }

# assert_ends STATUS...: the exit statuses of all jobs, once they have ended, in rising order.
assert_ends() {
	wait_until all_have_ended
	assert_equal "$(every_job .Exit_status | sort -n | xargs)" "$*"
}

# assert_deleted COUNT: that many jobs were ended by qdel while they ran.
assert_deleted() {
	wait_until all_have_ended
	assert_equal "$(every_job 'select(.stime and .substate == 91) | .Job_Name' | wc -l)" "$1"
}
