# shellcheck shell=bash
# For tests that let jobs run: a small site, and jobs that end when the test says so.

# local_node SETTINGS [LINE...]: this host is the one node, with those settings.
local_node() { configure 'kill_delay = 1' "node \"localhost\" { $1 }" "${@:2}"; }

# submit SCRIPT [OPTION...]: the script runs in the test's working folder.
submit() {
	# shellcheck disable=SC2016 # for the job
	printf '#!/bin/bash\ncd "$PBS_O_WORKDIR"\n%s\n' "$1" | qsub "${@:2}" 3>&-
}

# gate NAME: script text that adds a line to NAME.runs, and then waits for "open_gate NAME".
gate() {
	# shellcheck disable=SC2016 # for the job
	printf 'echo "$PBS_JOBID" >>%s.runs; until [ -e %s.go ] || [ ! -e %s.runs ]; do sleep 0.05; done' \
		"$1" "$1" "$1"
}

# submit_gated NAME [OPTION...]
submit_gated() { submit "$(gate "$1")" -N "$1" "${@:2}"; }
wait_at_gate() { wait_until test -s "$1.runs"; }
open_gate() { touch "$1.go"; }

has_lines() { [ -e "$1" ] && [ "$(wc -l <"$1")" -eq "$2" ]; }
assert_file() { assert_equal "$(cat "$1")" "$2"; }
assert_attribute() { assert_equal "$(attribute "$1" "$2")" "$3"; }
assert_absent() { assert_equal "$(compgen -G "$1")" ""; }

# assert_ends JOB STATUS
assert_ends() { wait_for_end "$1" && assert_attribute "$1" Exit_status "$2"; }

comment_has() { [[ $(attribute "$1" comment) == *"$2"* ]]; }
wait_for_comment() { wait_until comment_has "$1" "$2"; }

# wait_for_sample JOB SINCE: until its figures are from after this call. SINCE is what $SECONDS was
# before it was submitted.
wait_for_sample() { wait_until has_run_over "$1" $((SECONDS - $2)); }
has_run_over() { [[ $(attribute "$1" 'resources_used.walltime // ""') > $(date -ud "@$2" +%T) ]]; }

node_attribute() { pbsnodes -F json "$1" | jq -r ".nodes[].$2"; }
node_state_is() { [ "$(node_attribute "$1" state)" = "$2" ]; }

# A zombie counts as gone: in a container nobody may be there to reap it.
is_gone() { [[ $(ps -o stat= -p "$1") != [^Z]* ]]; }
is_running() { [ -n "$(own_pids "$1")" ]; }

# stubborn_child FILE: script text that leaves a double-forked child, in a session of its own and
# deaf to SIGTERM, whose number is in the file.
stubborn_child() {
	# shellcheck disable=SC2016 # for the job
	printf '(setsid sh -c '\''trap "" TERM; echo $$ >%s; exec sleep 300'\'' &); until [ -s %s ]; do sleep 0.02; done' \
		"$1" "$1"
}

# pretend SETTING...: commands from here on see the machine as tests/shims/pretend.c describes.
pretend() { export LD_PRELOAD=$TICKQ_BUILD/obj/tests/shims/pretend.so "${@?}"; }

# an_hour_ago COMMAND...: it runs with the clock set back so far.
an_hour_ago() { (pretend PRETEND_AHEAD=-3600 && "$@"); }
