#!/usr/bin/env bats
# shellcheck disable=SC2016 # rows are expanded when they run
# qadm points: grants, refunds, periods, the front end's accounting files, and checking the ledger.

load helpers
load table
load planning
load scenes

points_left() { qsub --dry-run --json "$@" -- true | jq .points_left; }
ledger() { qadm points ledger --json "${@:2}" | jq -c "[.entries[] | $1]"; }

assert_balanced() {
	assert_equal "$(ledger 'select(.project == "p").points * 1000 | round' | jq add)" "$(points_left | jq '. * 1000 | round')"
	assert_contains "$(qadm check)" 'ok: the balances of points equal the ledger'
}

@test "points are granted and taken back, with who and why" {
	dear_site 'project "p" { points = 1000 }' 'project "q" { }'
	assert_contains "$(qadm points grant p 1,500.5 --why $'for the "thesis"\e[2J')" 'Now project p has 2,500.5 of its 2,500.5 points left.'
	qadm points revoke p 500 --why 'a slip'
	qadm points grant q 7 --why trial
	assert_equal "$(ledger '[.entry, .kind, .points, .by]' p)" \
		"[[1,\"allocation\",1000,\"tickq.conf\"],[2,\"grant\",1500.5,\"$(id -un)\"],[3,\"grant\",-500,\"$(id -un)\"]]"
	assert_contains "$(qadm points ledger)" 'for the "thesis"\x1b[2J'
	assert_contains "$(<"$TICKQ_HOME/spool/tickq.log")" "project p: grant of -500 points, by $(id -un): a slip"
	assert_equal "$(points_left -P q)" 7
	each refuses <<-'END'
		qadm points grant p 5 | 2 | give one with --why
		qadm points grant p 5 --why ' ' | 2 | give one with --why
		qadm points grant r 5 --why x | 166 | no project "r"
		qadm points grant p 0 --why x | 166 | more than 0
		qadm points grant p 1e30 --why x | 166 | points
		qadm points grant p --why x | 2 | grant or revoke PROJECT POINTS
		qadm points revoke p 2001 --why x | 166 | was given only 2,000.5
		qadm points grant p 5 --carry --why x | 2 | --carry is not an option
		qadm points ledger r | 166 | no project "r"
		qadm points period '' --why x | 166 | period
	END
	assert_balanced
}

@test "a grant to a project without a limit costs it no job, and the limit can be lifted" {
	dear_site 'project "p" { }'
	submit 'trap "" TERM; sleep 60' -l walltime=1
	run_all_jobs
	refuses 'qadm points grant p 1000 --why slip' 166 'has no limit, and has used 1,000 points' 'grant more'
	qadm points grant p 1001 --why slip
	qadm points revoke p 1001 --why undo
	refuses 'qsub -h -- true' 159 'has run out of points'
	dear_site 'project "p" { points = 5 }'
	sched
	dear_site 'project "p" { points = unlimited }'
	sched
	assert_equal "$(ledger .why | jq -r last)" "the project's points are no longer set"
	qsub -h -- true
	assert_equal "$(points_left)" null
	refuses 'qadm points grant p 5000 --why x' 166 'points = unlimited'
	assert_contains "$(qadm check)" 'ok: the balances of points equal the ledger'
}

@test "a job is refunded in part or whole, never twice, even when history has forgotten it" {
	dear_site 'project "p" { points = 1000000 }'
	submit 'trap "" TERM; sleep 60' -l walltime=1
	submit 'trap "" TERM; sleep 60' -l walltime=1 -J 1-3
	refuses 'qadm points refund 1 --why x' 166 'has not been charged'
	run_all_jobs
	assert_equal "$(points_left)" 996000
	qadm points refund 1 250 --why 'a slow disk'
	qadm points refund '2[2]' --why 'a bad node'
	refuses 'qadm points refund 1 751 --why x' 166 'has 750 points left to refund'
	refuses 'qadm points refund "2[2]" --why x' 166 'refunded in full'
	qdel -x 1
	qadm points refund "1.$(server_name)" --why 'the rest'
	qadm points refund '2[]' --why 'the rest'
	assert_equal "$(ledger 'select(.kind == "refund") | "\(.job) \(.points)"' | jq -r 'sort | join(", ")')" \
		'1 250, 1 750, 2[1] 1000, 2[2] 1000, 2[3] 1000'
	refuses 'qadm points refund 2 --why x' 166 'refunded in full'
	refuses 'qadm points refund 2 0 --why x' 166 'must be from 0.001 to 1000000000000'
	refuses 'qadm points refund two --why x' 166 'not the id of a job'
	assert_equal "$(points_left)" 1000000
	assert_balanced
}

@test "a new period starts every balance again, or carries what is left" {
	dear_site 'project "p" { points = 5000 }' 'project "q" { }'
	qadm points grant p 100 --why extra
	qadm points grant q 10 --why trial
	submit 'trap "" TERM; sleep 60' -l walltime=1
	run_all_jobs
	qadm points period 2031 --carry --why 'a new year'
	assert_equal "$(points_left) $(points_left -P q)" '9100 10'
	refuses 'qadm points period 2031 --why again' 166 'open already'
	assert_balanced
	qadm points period 2032 --why 'another'
	assert_equal "$(points_left)" 5000
	refuses 'points_left -P q | grep .' 1 'project q has run out of points'
	assert_equal "$(ledger .kind) $(ledger .kind --all | jq length)" '["period","allocation"] 10'
	assert_balanced
}

@test "a run that spans two periods is charged to each for its part" {
	dear_site 'project "p" { points = 100000000 }'
	submit 'trap "" TERM; sleep 600' -l walltime=600 -J 1-2
	wait_until after_pass has_run_over '1[2]' 0
	qadm points period next --why 'a new year'
	# A point a millisecond: what is paid already must not count again.
	assert_equal "$(jobinfo --json '1[]' '1[1]' '1[2]' | jq '.jobs | .[0].points == .[1].points + .[2].points and
		all(.[1:][]; (.points / 1000 | floor) == .elapsed_s)')" true
	qdel '1[]'
	run_all_jobs
	assert_equal "$(ledger 'select(.job == "1[2]").why' --all)" '["up to the end of the period",""]'
	charged=$(ledger 'select(.job == "1[2]").points' --all | jq '0 - add / 1000 | floor')
	[ $((charged - $(date -ud "1970-01-01 $(attribute '1[2]' resources_used.walltime)" +%s))) -eq 0 ]
	assert_balanced
}

# records RECORD...: an accounting file. Each record is "NAME PID PARENT SECONDS [UID]".
records() {
	python3 - "$@" <<-'END'
		import os, struct, sys
		for record in sys.argv[1:]:
		    name, pid, parent, seconds, uid = (record.split() + [os.getuid()])[:5]
		    ticks, power = round(float(seconds) * 100), 0
		    while ticks > 0x1fff:
		        ticks, power = ticks // 8, power + 1
		    version = 3 if sys.byteorder == "little" else 0x83
		    sys.stdout.buffer.write(struct.pack("=BBH6If8H16s", 0, version, 0, 0, int(uid), 0, int(pid), int(parent),
		        1700000000 + int(pid), 100.0, power << 13 | ticks, 0, 0, 0, 0, 0, 0, 0, name.encode()))
	END
}

front_site() { quiet_site 'default_project = "p"' 'project "p" { points = 100000 }' "front_end_points = ${1:-3600}"; }

@test "front-end work is charged once, however its file grows, is renamed, copied or compressed" {
	front_site
	records 'cc 4000001 1 5' 'python 4000002 1 5120' "theirs 4000003 1 70 $(($(id -u) + 1))" >pacct
	assert_contains "$(qadm points import pacct)" '01:25:25 of CPU time in pacct'
	assert_equal "$(qadm points import pacct pacct)" 'Processes: 0 new, 6 imported before.'
	assert_equal "$(points_left)" 94875
	assert_equal "$(showlim -c | sed -n '2s/.* //p; 3p' | xargs)" 'FRONT-END TOTAL 100,000 5,125 0 0 94,875 5,125'
	cp pacct old
	records 'make 4000004 1 10' >>pacct
	records 'vi 4000005 1 1' | head -c 30 >>pacct
	qadm points import old pacct
	assert_equal "$(points_left)" 94865
	records 'vi 4000005 1 1' | tail -c +31 >>pacct
	gzip -c pacct >pacct.1.gz
	records 'ls 4000006 1 2' >pacct
	: >empty
	qadm points import pacct* old empty
	qadm points import pacct*
	assert_equal "$(points_left)" 94862
	cat old pacct pacct pacct pacct >joined
	head -c 40 pacct.1.gz >cut.gz
	{ records 'new 4000007 1 9' && printf '%064d' 0; } >torn
	each refuses <<-'END'
		qadm points import joined | 166 | another file that was imported before
		qadm points import cut.gz | 166 | damaged
		qadm points import torn | 166 | damaged at record 2
		qadm points import "$TICKQ_HOME/tickq.conf" | 166 | not a process accounting file
		qadm points import . | 166 | not a file
		qadm points import nothing | 1 | cannot read nothing
	END
	assert_balanced
}

@test "what a job did is not front-end work, across files, reused ids and jobs that still run" {
	front_site
	submit 'echo $$ >pid; sleep 600'
	wait_until after_pass test -s pid
	records 'mine 4000009 4000002 1' 'sh 4000002 1 2' 'g16 4000003 4000002 400' >pacct.0
	records 'bash 4000002 4000001 800' 'tickq-shepherd 4000001 1 16' "step 4000010 $(<pid) 32" 'mine 4000011 4000002 4' >pacct
	qadm points import pacct.0 pacct
	assert_equal "$(points_left)" 99993
}

@test "frequent imports round no differently from one" {
	front_site 1
	for pid in 1 2 3 4 5 6; do
		records "ls 400000$pid 1 1.2" >>pacct
		qadm points import pacct
	done
	assert_equal "$(points_left)" 99999.998
}

@test "qadm check finds a balance that differs from the ledger" {
	dear_site 'project "kept" { }' 'project "p" { }'
	qadm points grant kept 5 --why 'a marker'
	forge balance kept lost
	run -1 qadm check
	assert_contains "$output" 'problem: the balance of project lost has 0 allocated, 5 granted, 0 for jobs and 0 on the front end, but the ledger gives 0 allocated, 0 granted'
	assert_contains "$output" 'problem: the balance of project kept has 0 allocated, 0 granted'
}

@test "a ledger of several pages is listed whole" {
	mapfile -t projects < <(seq -f 'project "p%g" { points = 1 }' 1000)
	quiet_site "${projects[@]}"
	for period in 1 2 3 4 5; do qadm points period "y$period" --why x >/dev/null; done
	assert_equal "$(ledger .entry --all | jq '. == [range(1; 6006)]')" true
	assert_equal "$(qadm points ledger --all | wc -l)" 6006
}
