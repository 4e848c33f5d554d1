#!/usr/bin/env bats
# showlim: points, limits and disks.

load helpers
load table
load planning
load scenes

# At this rate a core costs a point each millisecond, and a job that outlasts a second 1,000.
dear_site() { quiet_site 'points_per_core = 3600000' 'default_project = "chem"' "$@"; }
spend_1000() { submit 'trap "" TERM; sleep 60' -l walltime=1 && run_all_jobs; }
shown() { showlim --json "${@:2}" | jq -c "$1"; }
squeezed() { "$@" | tr -s ' '; }

@test "the blocks of a group and of a user, each member, and the date of running out" {
	dear_site "project \"chem\" { points = 240000  members = {\"$(id -un)\", \"zz-idle\"} }"
	assert_contains "$(showlim -c)" 'It has spent none in the last 30 days.'
	spend_1000
	assert_equal "$(showlim -cpu | head -6)" "CPU resource information: Group=chem
           LIMIT  TOTAL-USE  ENDED-JOB  RUNNING-JOB  REMAINING
TOTAL    240,000      1,000      1,000            0    239,000
CPU resource information: User=$(id -un)/Group=chem
           LIMIT  TOTAL-USE  ENDED-JOB  RUNNING-JOB  REMAINING
TOTAL          -      1,000      1,000            0          -"
	assert_equal "$(squeezed showlim -m | sed -n 4,5p)" "$(id -un) - 1,000 1,000 0 -
zz-idle - 0 0 0 -"
	before=$EPOCHSECONDS
	runs_out=$(shown '.projects[0].runs_out')
	[ "$runs_out" -ge $((before + 239 * 86400 - 1)) ]
	[ "$runs_out" -le $((EPOCHSECONDS + 239 * 86400)) ]
	assert_contains "$(showlim)" 'At the recent rate of 1,000 a day they run out on 2'
	qadm points refund 1 0.25 --why test
	assert_equal "$(shown '.projects[0] | [.limit, .used, .left, .state, .members[0].ended]')" \
		'[240000,999.75,239000.25,"ok",999.75]'
}

is_spending() { [ "$(shown '.projects[0].running > 0')" = true ]; }

@test "a running job counts at once, against points and limits" {
	dear_site 'project "chem" { points = 100000000 }' 'limit "project" { running_cores = 4  submitted_jobs = 9 }'
	job 3 ''
	job 3 '' -J 1-2
	wait_until after_pass is_spending
	read -r _ limit used ended running left < <(showlim -c | tr -d , | grep -m1 ^TOTAL)
	assert_equal "$ended $running $((used + left))" "0 $used $limit"
	assert_contains "$(showlim -c)" 'Its running jobs spend up to 10,800,000 an hour, which would use them up by '
	assert_contains "$(squeezed showlim -l)" 'project chem all running cores 3 4 -'
	assert_equal "$(shown '.limits[] | select(.kind == "project").submitted_jobs' -l)" '{"now":3,"limit":9,"soft":null}'
}

@test "a project that is out is told what follows" {
	dear_site 'project "chem" { points = 0 }'
	assert_contains "$(showlim)" 'has run out of points (it has used 0 of 0), so its jobs are deleted'
	dear_site 'project "chem" { points = 0 }' 'out_of_points = "demote"' 'demote_to = "negbal"' 'qos "negbal" { }'
	assert_contains "$(showlim)" 'so its waiting and new jobs get qos negbal'
	assert_equal "$(shown '.projects[0] | [.state, .runs_out]')" '["out",null]'
}

groups_shown() { showlim -c "$@" | sed -n 's/^CPU resource information: //p' | paste -sd ' '; }

@test "choosing a project, or all" {
	me=$(id -un)
	dear_site "project \"chem\" { members = {\"$me\"} }" "project \"bio\" { points = 5  members = {\"$me\"} }" \
		'project "far" { members = {"zz-other"} }'
	assert_equal "$(groups_shown)" "Group=chem User=$me/Group=chem"
	assert_contains "$(showlim)" 'Your projects are chem, bio; choose one with -P.'
	assert_equal "$(groups_shown -P bio)" "Group=bio User=$me/Group=bio"
	assert_equal "$(groups_shown -P far)" "Group=far"
	assert_equal "$(shown '[.projects[] | [.name, .limit]] | sort' -a)" '[["bio",5],["chem",null],["far",null]]'
	refuses 'showlim -P nope' 166 'there is no project "nope"'
	refuses 'showlim bio' 2 '-P for a project'
	refuses 'showlim -a -P bio' 2 'give one of them'
}

@test "the example centre's limits follow its tiers and types" {
	sed '$a autostart = false' "$BATS_TEST_DIRNAME/../conf/examples/points.conf" >"$TICKQ_HOME/tickq.conf"
	assert_contains "$(squeezed showlim)" 'project general all running cores 0 6,400 -
project general all running GPUs 0 42 -
project general largemem running cores 0 896 -
project general core running cores 0 1,536 -'
}

@test "a site with no points says so, and still has limits" {
	quiet_site 'limit "user" { running_jobs = 2 }'
	job 1 60 -h
	assert_equal "$(showlim -c)" 'This site charges no points.'
	assert_contains "$(squeezed showlim)" "user $(id -un) all submitted jobs 1 - -
user $(id -un) all running jobs 0 2 -"
	assert_equal "$(shown '[.charging, .projects]')" '[false,[]]'
}

@test "points that were only granted count, also for one who is outside the project" {
	quiet_site 'project "side" {}'
	qadm points grant side 100 --why trial
	assert_contains "$(showlim -c | paste -sd ' ')" 'outside any; choose one with -P.'
	assert_equal "$(shown .charging)" true
}

@test "points are written with commas, as the reports show them" {
	dear_site 'project "chem" { points = 1,250,000, shares = 2 }'
	assert_equal "$(shown '.projects[0].limit')" 1250000
}

@test "a disk with no quotas shows its room" {
	pretend PRETEND_QUOTA=
	assert_equal "$(shown '[.disks[] | [.mount, .size_bytes, .quotas]]' -d . "$PWD")" \
		"[[\"$(df --output=target . | tail -1)\",$(($(df -B1 --output=size . | tail -1))),[]]]"
	assert_contains "$(showlim -d /dev/null)" 'This host knows of no user or group quotas on it.
The file system has '
	refuses 'showlim -d nowhere' 1 'nowhere: No such file'
}

@test "a disk quota, under, over and at its limit" {
	quota() { (pretend "PRETEND_QUOTA=$1" TZ=UTC && squeezed showlim -disk . "${@:2}"); }
	assert_contains "$(quota 1024)" "user $(id -un) 1mb 1gb 2gb 1,234 - -
The file system has"
	assert_contains "$(quota 1048577)" 'is exceeded, which stops writing from 2031-01-07 12:00'
	assert_contains "$(quota 2097152)" "The limit on space of user $(id -un) is reached"
	assert_equal "$(quota 1 --json | jq -c '.disks[0].quotas[0].bytes | [.now, .soft, .limit]')" '[1024,1073741824,2147483648]'
}
