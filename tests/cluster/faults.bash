# shellcheck shell=bash
# shellcheck disable=SC2016,SC2034 # scripts are for other shells, and names for the test files
# Loaded by the faults*.bats files. Each test makes a cluster of its own, with "begin".

# shellcheck source=helpers.bash
. "$HARNESS/helpers.bash"

AGENT=tickq-site-agent SHEPHERD=tickq-shepherd

# Like WAITER, with an exit status that nothing else gives. BRIEF does not wait.
JOB="$WAITER; exit 7"
BRIEF='hostname >>~/ran.$PBS_JOBID; exit 7'

setup_file() { cc -O2 -D_GNU_SOURCE -shared -fPIC -o "$BATS_FILE_TMPDIR/tripwire.so" "$HARNESS/tripwire.c" -ldl; }

# prepare NODE...: the head and those nodes, with two cores each, and no sched yet.
prepare() {
	local host lines=()
	NODES=("$@")
	cluster_up ready head "$@"
	for host in head "$@"; do
		on "$host" sh -c 'cat >/usr/lib/tripwire.so && echo /usr/lib/tripwire.so >/etc/ld.so.preload' \
			<"$BATS_FILE_TMPDIR/tripwire.so"
		[ "$host" = head ] || lines+=("node \"$host\" { cores = 2  memory = \"4gb\" }")
	done
	configure 'kill_delay = 1' "${lines[@]}"
}

has_had_orders() { on "$1" sh -c 'test -s /var/lib/tickq/node/*/stamp'; }

connect() {
	local node
	start_sched
	for node in "${NODES[@]}"; do
		wait_until has_had_orders "$node"
	done
}

begin() {
	prepare "$@"
	connect
}

# start USER [QSUB-OPTION...]: a JOB that is under way. Sets $job.
start() {
	job=$(submit "$1" "$JOB" "${@:2}")
	wait_for_start "$1" "$job"
}

# ---- Steps. See tripwire.c.

set_wire() {
	on "$2" sh -ec 'mkdir -p -m 777 /run/tripwire; rm -f /run/tripwire/*; ln -s "$0" /run/tripwire/set' \
		"$1 $3 $4 $5 ${NTH:-1} ${6-}"
}

# kill_at, pause_at HOST PROGRAM before|after CALL [TEXT]: at the first such call, or at number $NTH.
kill_at() { set_wire kill "$@"; }
pause_at() { set_wire pause "$@"; }

is_tripped() { on "$1" test -L /run/tripwire/tripped; }
wait_for_trip() { wait_until is_tripped "$1"; }
go_on() { on "$1" rm /run/tripwire/tripped; }

# waiting_hook HOST prologue|epilogue: it notes each call, and ends after "open_hook HOST NAME".
waiting_hook() {
	put "$1" "/etc/tickq/$2" 755 <<-END
		#!/bin/sh
		echo "\$1" >>/home/$2.$1
		until [ -e /home/$2.$1.open ]; do sleep 0.1; done
	END
}

wait_for_hook() { wait_until test -s "$CLUSTER/home/$2.$1"; }
open_hook() { touch "$CLUSTER/home/$2.$1.open"; }
calls_of_hook() { wc -l <"$CLUSTER/home/$2.$1"; }

# ---- Faults

kill_sched() {
	signal_on head KILL sched
	wait_until none_on head sched
}

# cut_ssh NODE: ends the head's ssh to it, which spares a test the 40 s that silence takes to notice.
cut_ssh() {
	local pid
	pid=$(on head pgrep -u tickq -f "^ssh .*HostKeyAlias=$1 ")
	on head kill -KILL "$pid"
}

is_down() { [[ $(node_attribute "$1" state) == *down* ]]; }

# take_away NODE: partitioned, and known to be.
take_away() {
	partition "$1"
	cut_ssh "$1"
	wait_until is_down "$1"
}

restart_node() {
	reboot_host "$1"
	cut_ssh "$1"
}

# ---- Outcomes

times_logged() { on head tracejob "$1" | grep -c "Job $2" || :; }
comment_has() { [[ $(attribute "$1" comment) == *"$2"* ]]; }
cores_booked() { node_attribute "$1" resources_assigned.ncpus; }
has_booked() { [ "$(cores_booked "$1")" = "$2" ]; }
has_run() { [ "$(runs_of "$1" "$2" | xargs)" = "$3" ]; }

# assert_outcome USER JOB EXIT-STATUS HOSTS: it ends so, once, after a run on each of those hosts.
assert_outcome() {
	wait_for_end "$2"
	assert_equal "status $(attribute "$2" Exit_status), ran on: $(runs_of "$1" "$2" 2>/dev/null | xargs)" \
		"status $3, ran on: $4"
	assert_equal "$(times_logged "$2" finished)" 1
}

# remains_on NODE: processes, claims and temporary folders of jobs.
remains_on() {
	on "$1" sh -c 'pgrep -a -r D,R,S,T -U alice,bob,carol; pgrep -a -r D,R,S,T -x tickq-shepherd
		pgrep -a -f "^/bin/sh /etc/tickq/"; ls -d /var/lib/tickq/node/*/[0-9]* /tmp/tickq.* 2>/dev/null; :'
}

is_clear() { [ -z "$(remains_on "$1")" ]; }
all_are_free() { [ "$(on head pbsnodes -a -F json | jq -c '[.nodes[] | [.state, .resources_assigned.ncpus]] | unique')" = '[["free",0]]' ]; }

# assert_all_clear: no job is left, nor anything of one, and each node is in service.
assert_all_clear() {
	local node
	assert_equal "$(on head qselect)" ""
	for node in "${NODES[@]}"; do
		wait_until is_clear "$node" || { remains_on "$node" && false; }
	done
	wait_until all_are_free
}
