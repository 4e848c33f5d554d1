#!/usr/bin/env bats
# shellcheck disable=SC2016 # for jq
# jobinfo JOB and waitest: why a job waits, when it starts, and what would start now.

load helpers
load scenes
load table
load planning

# site [LINE...]: 100 cores, served in the order of arrival, and only when a test runs sched.
site() { local_node 'cores = 100  memory = "100gb"' 'autostart = false' 'login_shell = false' 'policy = "easy"' "$@"; }
centre() { sed -e '$a autostart = false' "$BATS_TEST_DIRNAME/../conf/examples/points.conf" >"$TICKQ_HOME/tickq.conf"; }

info() { jobinfo --json "$1" | jq -r ".jobs[0] | $2"; }
assert_told() { assert_contains "$(jobinfo "$1")" "$2"; }
offers() { info "$1" '.offers[].command'; }

# hours_from_1 [JOB...]: each start in hours after that of job 1, or why there is none.
hours_from_1() {
	waitest --json "$@" | jq -r --argjson first "$(after_start 1 0)" \
		'[.jobs[] | if .prospect == "dated" then (.start - $first) / 3600 else .prospect end] | join(" ")'
}

# follow JOB N: runs its Nth offer.
follow() { sh -c "$(info "$1" ".offers[$2].command")"; }

@test "a waiting job's story has numbers before any pass has seen it, and a shorter walltime starts it" {
	site 'points_per_core = 2'
	job 80 2:55:00
	sched
	job 100 8:00:00
	job 10 4:00:00 -N tiny
	run jobinfo 3
	assert_contains "$output" "(tiny) of $(id -un)"
	assert_contains "$output" 'It asks for 10 cores, with a walltime of 04:00:00'
	assert_contains "$output" 'It costs at most 80 points'
	assert_contains "$output" 'what is free (20 cores) is kept for job 2'
	assert_contains "$output" 'number 2 of 2 in line'
	assert_contains "$output" "2 of $(id -un): 100 cores for 8 h, starts $(date -d "@$(($(after_start 1 3) - 300))" '+%F %R')"
	assert_contains "$output" 'when the walltime of job 2 ends'
	assert_told 2 'Room is kept for it'
	assert_equal "$(offers 3)" 'qalter -l walltime=02:45:00 3'
	assert_running 1
	assert_equal "$(info 3 .start)" "$(estimate 3)"
	follow 3 0
	assert_told 3 'starts with the next scheduling pass, on localhost'
	assert_running '1 3'
}

@test "fewer cores, fewer chunks, less memory, or less of both size and time start a job" {
	site
	job 70 2:55:00 -l mem=60gb
	sched
	qsub -z -l select=1:ncpus=40:mpiprocs=40,walltime=1:00:00 -- /bin/sleep 600
	assert_equal "$(offers 2)" 'qalter -l select=1:ncpus=30:mpiprocs=30 2'
	qalter -l select=5:ncpus=8 2
	assert_equal "$(offers 2)" 'qalter -l select=3:ncpus=8 2'
	qalter -l select=1:ncpus=2:mem=64gb 2
	assert_equal "$(offers 2)" 'qalter -l select=1:ncpus=2:mem=40gb 2'
	follow 2 0
	assert_running '1 2'
	job 100 8:00:00
	job 50 9:00:00 -J 1-3
	assert_equal "$(offers '4[]')" "qalter -l select=1:ncpus=28 -l walltime=02:45:00 '4[]'"
	follow '4[]' 0
	sched
	assert_told '4[]' '3 in all: 2 waiting, 1 running'
	assert_told 3 'No shorter or smaller request was found'
}

@test "an offer is one that the site takes, with the job type and the cost that it would have" {
	site 'class "c" { nodes = {"localhost"}  vnode_cores = 50  memory_per_core = "1gb" }' \
		'jobtype "whole" { class = "c"  allocate = "vnode"  points_per_vnode = 30 }' \
		'jobtype "part" { class = "c"  min_cores = 4  max_cores = 49  points_per_core = 1 }' \
		'jobtype "own" { class = "c"  must_be_named = true  points_per_core = 5 }'
	job 40 3:00:00
	sched
	job 100 1:00:00
	assert_equal "$(info 2 '.offers[] | "\(.command) \(.jobtype) \(.max_points)"')" 'qalter -l select=1:ncpus=50 2 whole 30'
	follow 2 0
	assert_running '1 2'
	job 50 1:00:00
	assert_told 3 'With 10 cores and 10gb of memory, it would start now, with job type part, for at most 10 points'
	qalter -l select=1:ncpus=20:jobtype=own 3
	assert_equal "$(offers 3)" 'qalter -l select=1:ncpus=10:jobtype=own 3'
	follow 3 0
	assert_running '1 2 3'
}

@test "a job at a limit learns its use, and starts when the limit allows" {
	site 'limit "user" { running_cores = 50 }'
	job 40 2:00:00
	sched
	job 30 3:00:00
	job 30 1:00:00
	assert_told 2 'may run 50 cores at once'
	assert_told 2 'Of those, 40 are in use, and it would add 30'
	assert_equal "$(hours_from_1)" '2 5'
	follow 2 0
	assert_running '1 2'
}

@test "kept room counts against a limit in estimates, as it does in a pass" {
	site 'limit "queue:narrow" { running_cores = 100 }'
	job 60 2:00:00
	sched
	job 100 3:00:00 -q narrow
	job 10 1:00:00 -q narrow
	assert_told 3 'Of those, 0 are in use and 100 kept for other jobs'
	assert_equal "$(hours_from_1)" '2 5'
}

@test "a job in an advance reservation gets the start of that" {
	site
	start=$(in_hours 2)
	pbs_rsub -R "$(date -d "@$start" +%Y%m%d%H%M)" -D 1:00:00 -l ncpus=4 3>&-
	job 1 30:00 -q R1
	assert_told 2 'Reservation R1 has yet to begin'
	assert_equal "$(info 2 .start)" "$start"
	assert_equal "$(waitest -s -q R1 --json | jq -c '[.sizes[] | [.ncpus, .start]]')" "[[1,$start]]"
}

@test "maintenance is named, and the walltime that ends before it is offered" {
	start=$(in_hours 3)
	site "maintenance \"disks\" { start = \"$(written $((start - 300)))\"  duration = \"2h\" }"
	job 1 5:00:00
	assert_told 1 'when disks is over'
	assert_equal "$(info 1 .start)" $((start - 300 + 7200))
	assert_equal "$(offers 1)" 'qalter -l walltime=02:45:00 1'
}

@test "held, dependent and deferred jobs, and arrays, get their estimates or the reason for none" {
	site
	job 60 2:00:00
	sched
	job 50 3:00:00
	job 1 1:00:00 -W depend=afterok:1:2
	job 1 1:00:00 -W depend=after:3
	job 1 1:00:00 -h
	job 1 1:00:00 -W depend=afterany:5
	job 1 1:00:00 -a "$(date -d "@$(after_start 1 30)" +%Y%m%d%H%M.%S)"
	job 45 1:00:00 -J 1-6%1
	job 1 1:00:00 -W 'depend=afterok:8[]'
	assert_equal "$(hours_from_1)" '2 5 5 held dependent 30 2 8'
	assert_equal "$(info '8[]' .last_start)" "$(after_start 1 7)"
	assert_equal "$(hours_from_1 '8[3]' 1)" '4 not_waiting'
	assert_told 3 'It waits for job 1 to succeed'
	assert_told 3 'It has 1 more such dependency'
	assert_told 6 'there is none for a job that it depends on'
	assert_told 7 'It waits for its start time'
	assert_contains "$(waitest)" '(held): until qrls'
	assert_equal "$(offers 5)" 'qrls 5'
	qdel 5
	assert_equal "$(info 6 .prospect)" now
	qdel 2
	assert_told 3 'can never be met'
}

@test "a job with no walltime, or a node that is offline, leaves no estimate" {
	site
	job 100 ''
	sched
	job 1 1:00:00
	assert_equal "$(hours_from_1)" undated
	assert_told 2 'a job that has no walltime'
	pbsnodes -o localhost
	assert_equal "$(hours_from_1)" no_room
	assert_told 2 'node localhost is offline'
}

@test "estimates reach past the depth of backfill, roughly once the work is spent" {
	site 'queue_depth = 2'
	job 100 1:00:00
	sched
	job 50 1:00:00 -J 1-400
	job 100 2:00:00
	job 100 1:00:00
	assert_equal "$(hours_from_1 3 4)" '201 203'
	job 25 1:00:00 -J 1-1000000
	job 1 1:00:00
	assert_equal "$(info 6 .rough)" true
	assert_equal "$(hours_from_1 6 | jq '. / 10 | round')" 25020
	assert_contains "$(waitest 6)" '~: a rough estimate'
}

@test "a running job tells where and what so far; a finished one why, how well and for how much" {
	site 'points_per_core = 3600'
	submit "timeout 0.5 sh -c 'while :; do :; done'; $(gate one); exit 3" -l ncpus=4,mem=1gb,walltime=1:00:00 -N "$(printf 'a\033[2Jb')"
	sched
	wait_at_gate one
	assert_told 1 'on localhost'
	assert_told 1 'Its walltime ends in'
	assert_told 1 'points so far'
	assert_told 1 '(a\x1b[2Jb)'
	open_gate one
	sched --until-idle
	assert_told 1 'exited with status 3'
	assert_told 1 'of what its 4 cores could do'
	assert_equal "$(info 1 '[.state, .exit_status, .cpu_efficiency > 0, .cpu_efficiency < 0.3, .points >= 2] | join(" ")')" \
		'finished 3 true true true'
	assert_equal "$(info 1 '(.points / 4 | floor) == .elapsed_s')" true
}

@test "waitest -s estimates sizes that follow from the nodes, as a real job of that size finds" {
	site 'max_walltime = "12h"'
	job 60 3:00:00
	sched
	job 100 1:00:00
	sizes=$(waitest -s --json | jq -r --argjson first "$(after_start 1 0)" \
		'.sizes[] | "\(.select) \(.walltime_s / 3600) \(if .prospect == "now" then "now" else (.start - $first) / 3600 end)"')
	assert_equal "$(xargs <<<"$sizes")" "$(xargs <<-END
		1:ncpus=1 1 now      1:ncpus=1 12 4
		1:ncpus=25 1 now     1:ncpus=25 12 4
		1:ncpus=50 1 4       1:ncpus=50 12 4
		1:ncpus=100 1 4      1:ncpus=100 12 4
	END
	)"
	job 25 1:00:00
	assert_running '1 3'
}

@test "waitest -s has each of a centre's job types, with its cost" {
	centre
	assert_equal "$(waitest -s --json | jq -r '[.sizes[].jobtype] | unique | join(" ")')" 'core gpu largemem vnode'
	assert_contains "$(waitest -s | tr -s ' ')" 'gpu 1:ncpus=16:ngpus=1 1,824 24:00:00 now'
	assert_contains "$(waitest -s)" '1:ncpus=64:jobtype=largemem'
}

@test "the pages list every JSON key" {
	site
	job 1 1:00:00 -h
	for key in $(jobinfo --json 1 | jq -r '.jobs[0] | keys[], (.offers[0] | keys[])'); do
		grep -qE "^\.(It )?Li (.* )?$key( |\$)" "$BATS_TEST_DIRNAME/../man/jobinfo.1"
	done
	for key in $({ waitest --json && waitest -s --json; } | jq -r '(.jobs // .sizes)[0] | keys[]'); do
		grep -qE "^\.It Li (.* )?$key( |\$)" "$BATS_TEST_DIRNAME/../man/waitest.1"
	done
}

@test "mistakes are named, and do not hide the other jobs" {
	site
	assert_contains "$(waitest)" 'You have no waiting jobs'
	assert_equal "$(waitest --json | jq -c .jobs)" '[]'
	job 1 1:00:00 -J 1-200
	assert_refused 153 'Unknown Job Id' jobinfo 7
	assert_refused 153 'Unknown Job Id' waitest 7
	assert_refused 2 'the only option is --json' jobinfo -m 1
	assert_refused 2 'not both' waitest -s 1
	assert_refused 2 'go with -s' waitest -q workq
	run --separate-stderr jobinfo --json 7 1
	assert_equal "$status $(jq '.jobs | length' <<<"$output")" '153 1'
}

@test "an array ahead counts with all its tasks, and only its next one has room kept" {
	site
	job 100 1:00:00
	sched
	job 60 1:00:00 -J 1-4
	job 100 1:00:00
	assert_told 3 'asking for 240 cores'
	assert_told 3 "2[] of $(id -un): 4 tasks of 60 cores for 1 h"
	has_room() { info "$1" '.text.start | contains("Room is kept")'; }
	assert_equal "$(has_room '2[1]') $(has_room '2[3]')" 'true false'
	qsig -s suspend 1
	wait_until after_pass state_is 1 S
	assert_told 3 'or is suspended'
	qdel 3
	assert_equal "$(info 3 .exit_status)" "$(joblog --json 3 | jq '.jobs[0].exit_status')"
}
