#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # scripts are in single quotes; faults.bash sets variables
# A group runs out of points in mid-job, on a shared site; and the kernel accounts for the front end.

load faults

# charging_site LINE...: a core costs a point each millisecond. It needs "prepare cn1".
charging_site() {
	configure 'kill_delay = 1' 'node "cn1" { cores = 2  memory = "4gb" }' 'points_per_core = 3600000' \
		'front_end_points = 3600000' 'managers = {"carol"}' 'project "other" { members = {"carol"} }' \
		"project \"chem\" { points = ${POINTS:-100000000}  members = {\"alice\", \"bob\"} }" "$@"
}

entries() { on head qadm points ledger --json | jq -c "[.entries[] | $1]"; }
total() { jq 'map(. * 1000 | round) | add // 0 | fabs'; }

# assert_all_agree CHARGES: the ledger has so many for the group, and every view gives their sum.
assert_all_agree() {
	local charges
	charges=$(entries 'select(.kind == "job" and .project == "chem").points')
	assert_equal "$(jq length <<<"$charges")" "$1"
	assert_equal "$(as bob head showlim -c --json | jq '[.projects[].used]' | total)" "$(total <<<"$charges")"
	assert_equal "$(as bob head joblog -g --json | jq '[.jobs[].points]' | total)" "$(total <<<"$charges")"
	assert_contains "$(on head qadm check)" 'ok: the balances of points equal the ledger'
}

# run_out: while a job of alice's runs, with one of bob's waiting, little is left but what it has used.
run_out() {
	connect
	start alice -l ncpus=2
	waiting=$(submit bob "$BRIEF" -l ncpus=2)
	as carol head qadm points revoke chem 99,998,000 --why 'a test'
}

@test "a group that runs out in mid-job loses its jobs, and is charged once" {
	prepare cn1
	charging_site
	kill_at head sched before write ' finished: '
	run_out
	wait_for_trip head
	wait_until none_on head sched
	start_sched
	wait_for_end "$job"
	wait_for_end "$waiting"
	comment_has "$job" 'deleted because project chem has run out of points'
	comment_has "$waiting" 'deleted because project chem has run out of points'
	assert_refused 159 'project chem has run out of points' submit bob true
	assert_refused 159 'only a manager may grant' as bob head qadm points grant chem 5 --why mine
	assert_all_agree 1
	assert_equal "$(as bob head qadm points ledger --json | jq -c '[.entries[].project] | unique')" '["chem"]'
	assert_all_clear
}

@test "or is demoted; and sched is killed before and after it commits a charge" {
	prepare cn1
	charging_site 'out_of_points = "demote"' 'demote_to = "negbal"' 'qos "negbal" { priority = -1 }'
	run_out
	wait_until comment_has "$waiting" 'it has qos negbal, as project chem has run out of points'
	kill_sched
	release alice "$job"
	wait_until none_on cn1 "$SHEPHERD"
	for step in '0 fdatasync' '1 write finished:'; do
		read -r charges call text <<<"$step"
		kill_at head sched before "$call" "$text"
		start_sched
		wait_for_trip head
		wait_until none_on head sched
		assert_equal "$(entries 'select(.kind == "job")' | jq length)" "$charges"
	done
	start_sched
	assert_outcome alice "$job" 7 cn1
	assert_outcome bob "$waiting" 7 cn1
	assert_all_agree 2
	assert_all_clear
}

# The kernel keeps accounts for each PID namespace, so this concerns the test's head alone.
account_to() { on head python3 -c 'import ctypes, sys; sys.exit(ctypes.CDLL(None).acct(sys.argv[1].encode() or None))' "$1"; }

# accounted USER: the milliseconds in the file, which the kernel has only sampled.
accounted() {
	on head python3 -c 'import pwd, struct, sys
print(sum(10 * (user + system) for uid, user, system in struct.iter_unpack("=8xI20xHH28x", open("/run/pacct", "rb").read())
    if uid == pwd.getpwnam(sys.argv[1]).pw_uid))' "$1"
}

charged() { entries "select([.kind, .user, .project] == [\"front-end\", \"$1\", \"$2\"]).points" | jq '0 - (add // 0)'; }

@test "the kernel's accounts charge a user's work on the head, but not a job's there" {
	local burn='python3 -c "import time
while time.process_time() < 0.5: pass"'
	prepare
	charging_site 'node "localhost" { cores = 1  memory = "1gb" }'
	on head touch /run/pacct
	account_to /run/pacct || skip "this kernel keeps no process accounts"
	start_sched
	job=$(submit carol "$burn; $burn; $WAITER" -l host=localhost)
	as bob head sh -c "$burn"
	wait_for_start carol "$job"
	on head qadm points import /run/pacct
	release carol "$job"
	assert_succeeds "$job"
	account_to ''
	assert_refused 1 'only root can do that' as carol head qadm points import /run/pacct
	on head qadm points import /run/pacct
	assert_contains "$(on head qadm points import /run/pacct)" 'Processes: 0 new'
	[ "$(accounted bob)" -gt 0 ]
	assert_equal "$(charged bob chem)" "$(accounted bob)"
	[ "$(charged carol other)" -lt $(($(accounted carol) / 2)) ]
}
