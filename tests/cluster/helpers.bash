# shellcheck shell=bash
# Loaded by every test file here. Each file gets a cluster of its own, with sched running. A file whose
# tests do damage makes one for each instead: setup_file() { :; }; setup() { cluster_up ready; start_sched; }

# The waits and assertions are those of the other tests, which get the qstat below.
# shellcheck source=../helpers.bash
. "$HARNESS/../helpers.bash"
# shellcheck source=hosts.bash
. "$HARNESS/hosts.bash"

CLUSTER=$BATS_FILE_TMPDIR/cluster

setup_file() {
	cluster_up ready
	start_sched
}

teardown_file() { cluster_down; }
setup() { :; }
teardown() { explain_failure; }

explain_failure() {
	[ -z "${BATS_TEST_COMPLETED:-}" ] && is_up head || return 0
	on head sh -c 'timeout 5 qstat -xtsw; timeout 5 pbsnodes -l; tail -n 30 /var/log/tickq/tickq.log' || :
	grep -Hv '^unshare: ' "$CLUSTER"/*/log | sed "s|^$CLUSTER/||" | tail -n 20
}

qstat() { on head qstat "$@"; }

# configure LINE...: writes tickq.conf. Unless a line starts with "node", cn1 to cn3 have two cores each.
configure() {
	{
		printf '%s\n' "$@"
		[[ $(printf '\n%s' "$@") == *$'\nnode '* ]] || echo 'node "cn[1-3]" { cores = 2  memory = "4gb" }'
	} | put head /etc/tickq/tickq.conf
}

# submit USER SCRIPT-TEXT [QSUB-OPTION...]: from the user's home on the head; prints the job's id.
submit() { as "$1" head qsub "${@:3}" <<<"$2"; }

# home USER: that home folder, as the test itself can reach it.
home() { echo "$CLUSTER/home/$1"; }

# output_of USER JOB: what a job that was given to submit, with no name, has printed.
output_of() { cat "$(home "$1")/STDIN.o${2%%.*}"; }

# A script that runs until "release USER JOB". It adds its host to ~/ran.JOB each time that it starts.
# shellcheck disable=SC2016,SC2034 # for the job's shell, in other files
WAITER='hostname >>~/ran.$PBS_JOBID; until [ -e ~/go.$PBS_JOBID ]; do sleep 0.1; done; echo released'

wait_for_start() { wait_until test -s "$(home "$1")/ran.$2"; }
release() { touch "$(home "$1")/go.$2"; }
runs_of() { cat "$(home "$1")/ran.$2"; }

# assert_succeeds JOB: waits for its end, which must be with status 0.
assert_succeeds() { wait_for_end "$1" && assert_equal "$(attribute "$1" Exit_status)" 0; }

# node_attribute NODE PATH
node_attribute() { on head pbsnodes -F json "$1" | jq -r ".nodes[].$2"; }
node_state_is() { [ "$(node_attribute "$1" state)" = "$2" ]; }
wait_for_node() { wait_until node_state_is "$1" "$2"; }

# pids_on HOST NAME: the live processes of that name, as that host numbers them.
pids_on() { on "$1" pgrep --runstates D,R,S,T,t -x "${2:0:15}"; }
none_on() { ! pids_on "$@" >/dev/null; }

# signal_on HOST SIGNAL NAME: fails if no process got it. One may end of another's signal before its
# own comes, which only the kill of bash allows for.
signal_on() {
	local pids
	mapfile -t pids < <(pids_on "$1" "$3")
	[ ${#pids[@]} -gt 0 ] && on "$1" bash -c 'kill "$@"' kill "-$2" "${pids[@]}"
}
