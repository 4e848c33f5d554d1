#!/usr/bin/env bats
# shellcheck disable=SC2016 # rows are expanded when they run
# jobinfo's lists, summary and nodes.

load helpers
load table
load planning
load scenes

# rows [OPTION...]: the lines between the rules, with single blanks.
rows() { jobinfo "$@" 2>/dev/null | sed -e 1,3d -e '/^---/,$d' | tr -s ' '; }
summary() { jobinfo -s "$@" | tr -s ' '; }
reasons() { jobinfo --json 2>/dev/null | jq -r '[.jobs[] | .reason // "-"] | join(" ")'; }

# on_terminal WIDTH COMMAND-LINE
on_terminal() {
	env -u COLUMNS -u NO_COLOR TERM=xterm script -qec "stty cols $1; $2 2>/dev/null" /dev/null </dev/null | tr -d '\r'
}

@test "the list has the fields that scripts split, and is empty when there are no jobs" {
	quiet_site
	prints jobinfo
	assert_equal "$(jobinfo --json | jq -c .jobs)" "[]"
	assert_contains "$(on_terminal 80 jobinfo)" "joblog"
	job 6 1:00:00 -N phenol -l mem=1gb,ngpus=1
	job 4 1:00:00 -N dimer
	assert_running 1
	who="$(id -un)/$(id -gn)"
	assert_equal "$(jobinfo 2>/dev/null | sed -n 2p | tr -s ' ')" "Queue Job ID Name Status CPUs User/Grp Elaps Node/(Reason)"
	assert_equal "$(rows -c -l -h old | sed -E 's/ 0:0[0-9]:[0-9]{2} / T /')" \
		"workq 1 phenol Run 6 $who T localhost"$'\n'"workq 2 dimer Queue 4 $who - (cpu)"
	jobinfo 2>/dev/null | tail -n 1 | grep -Ex 'Job Status at [0-9-]{10} [0-9:]{8}'
	assert_equal "$(rows -m | sed -E '1s/[0-9]+ 1024$/USED 1024/')" \
		"- 1 phenol Run 6+1 $who USED 1024"$'\n'"- 2 dimer Queue 4 $who - -"
	assert_equal "$(rows -gw | tail -n 1)" "workq 2 dimer Queue \"$PWD\""
	qsig -s suspend 1
	assert_equal "$(rows -a | cut -d ' ' -f 4 | paste -sd ' ')" "Susp Queue"
	qdel 2
	assert_equal "$(jobinfo --json | jq -c '.jobs[] | [.ncpus, .ngpus, .mem_bytes, .walltime_s, .nodes]')" \
		'[6,1,1073741824,3600,["localhost"]]'
}

@test "each shortage and each wait has its word before any pass has run" {
	quiet_site 'queue "workq" { }' 'queue "paused" { started = false }'
	job 6 1:00:00 -l mem=30gb,ngpus=2
	job 8 1:00:00
	job 1 1:00:00 -l ngpus=1
	job 1 1:00:00 -l mem=4gb
	job 1 9:00:00
	job 1 1:00:00 -h
	job 1 1:00:00 -W depend=afterok:1
	job 1 1:00:00 -a "$(date -d tomorrow +%Y%m%d%H%M)"
	job 1 1:00:00 -q paused
	assert_equal "$(reasons)" "next cpu gpu mem priority held depend time queue"
	assert_running 1
	assert_equal "$(reasons)" "- cpu gpu mem priority held depend time queue"
	assert_equal "$(rows -q paused | cut -d ' ' -f 2)" 9
	qdel 2
	assert_equal "$(reasons)" "- gpu mem next held depend time queue"
}

# waits_for SETTING WORD: under that setting, the second of two jobs does.
waits_for() { quiet_site 'project "p" { }' 'default_project = "p"' "$1" && assert_equal "$(reasons)" "$2"; }

@test "a limit is named by its holder, and maintenance and nodes by theirs" {
	quiet_site 'project "p" { }' 'default_project = "p"'
	job 2 1:00:00
	job 4 9:00:00
	each waits_for <<-END
		limit "user" { running_jobs = 1 } | next user
		limit "project" { running_cores = 4 } | next group
		limit "group" { running_cores = 4 } | next group
		limit "queue" { running_cores = 4 } | next queue
		maintenance "m" { start = "$(written "$(in_hours 3)")"  duration = "1h" } | next long
	END
	configure 'autostart = false' 'node "localhost" { cores = 2 }'
	assert_equal "$(reasons)" "next error"
	pbsnodes -o localhost
	assert_equal "$(reasons)" "node error"
	assert_equal "$(rows -n | cut -d ' ' -f 1-5)" "localhost - offline 0 0/2"
}

reasons_are() { [ "$(reasons)" = "$1" ]; }

@test "a job that goes last as its project is out of points says so" {
	dear_site 'project "p" { points = 1 }' 'qos "negbal" { priority = -100 }' 'demote_to = "negbal"'
	qsub -- /bin/sleep 0.1
	run_all_jobs
	job 8 1:00:00
	job 8 1:00:00
	wait_until after_pass reasons_are "- points"
}

@test "an array has a line for each running task, and one for all that wait" {
	quiet_site
	job 2 1:00:00 -J 1-1000000%2
	qdel '1[7]'
	sched 3>&-
	assert_equal "$(rows | cut -d ' ' -f 2,4,8-)" $'1[] Queue (array) x999997\n1[1] Run localhost\n1[2] Run localhost'
	assert_contains "$(summary)" "CPUs (Run/Queue/Hold/Lim) | 4/1999994/0/- |"
	assert_contains "$(summary)" $'jobs of any length\nall | 0 | 4 (2) | 999997 | 1999994 (0)'
	assert_equal "$(rows -n)" "localhost - partial 2 4/8 2/2 32768/32768"
}

@test "the summary of the example centre counts each type's nodes, limits and waiting jobs" {
	sed '$a autostart = false' "$BATS_TEST_DIRNAME/../conf/examples/points.conf" >"$TICKQ_HOME/tickq.conf"
	job 8 168:00:00
	job 4 168:00:01 -l ngpus=2
	job 64 1:00:00 -h
	job 64 200:00:00 -l jobtype=largemem
	pbsnodes -o ccc001
	assert_equal "$(summary)" "$(
		cat <<-END
			User/Group Stat:
			queue: workq | user($(id -un)) | group(general)
			NJob (Run/Queue/Hold/Lim) | 0/3/1/- | 0/3/1/5000
			CPUs (Run/Queue/Hold/Lim) | 0/76/64/- | 0/76/64/6400
			GPUs (Run/Queue/Hold/Lim) | 0/2/0/- | 0/2/0/42
			largemem (Run/Queue/Hold/Lim) | -/-/-/- | 0/64/0/896
			core (Run/Queue/Hold/Lim) | -/-/-/- | 0/8/0/1536
			Queue Status (workq):
			type | free nodes | free cores (gpus) | waiting jobs | wanted cores (gpus)
			jobs within a week
			gpu | 16 | 2048 (128) | 0 | 0 (0)
			vnode | 703 | 89984 | 0 | 0
			core | 180 | 23040 | 1 | 8
			jobs more than a week
			gpu | 8 | 1024 (64) | 1 | 4 (2)
			vnode | 352 | 45056 | 0 | 0
			core | 90 | 11520 | 0 | 0
			special types
			largemem | 14 | 1792 | 1 | 64
		END
	)"
	assert_equal "$(jobinfo -s --json | jq -c '[.holders[1].cores, (.types[3] | .jobtype, .length, .wanted_gpus)]')" \
		'[{"running":0,"queued":76,"held":64,"limit":6400},"gpu","long",2]'
	assert_equal "$(jobinfo -n --json | jq -c '[(.nodes | length), (.nodes[0] | .class, .state, .free.ncpus, .total.ncpus)]')" \
		'[834,"TypeC","offline",0,128]'
	assert_equal "$(rows -m | cut -d ' ' -f 1 | paste -sd ' ')" "core gpu vnode largemem"
	for width in 60 80; do
		[ "$(on_terminal "$width" 'jobinfo -s' | wc -L)" -le "$width" ]
	done
}

@test "what a reservation or maintenance has is not free, and each queue has its summary" {
	quiet_site
	assert_contains "$(summary -q H)" 'queue: H |'
	quiet_site 'queue "workq" { }' 'queue "other" { }'
	job 1 1:00:00 -q other
	assert_equal "$(jobinfo -s --json | jq -c '[.types[] | .queue, .waiting_jobs]')" '["workq",0,"other",1]'
	assert_equal "$(summary -q other | grep -i 'queue[: ]' | cut -d '|' -f 1)" $'queue: * \nQueue Status (other):'
	pbs_rsub -D 3600 -l ncpus=3
	assert_equal "$(rows -n | cut -d ' ' -f 3,5)" "partial 5/8"
	quiet_site "maintenance \"m\" { start = \"$(written "$(in_hours -1)")\"  duration = \"3h\" }"
	assert_equal "$(rows -n | cut -d ' ' -f 3,5)" "closed 0/8"
}

@test "a queue's nodes are those that its jobs may use" {
	quiet_site 'node "cn[1-2]" { cores = 4 }' 'queue "workq" { }' 'queue "ours" { nodes = {"cn2"}  exclusive = true }'
	assert_equal "$(rows -n -q ours)" "cn2 - free 0 4/4 - -"
	assert_equal "$(rows -n -q workq | cut -d ' ' -f 1 | sort | paste -sd ' ')" "cn1 localhost"
	assert_equal "$(jobinfo -s --json | jq -c '[.types[].free_cores]')" "[12,4]"
}

@test "a terminal gets colour and its width, and ids stay whole; a pipe gets neither" {
	quiet_site
	long=$(printf 'n%.0s' {1..200})
	mkdir -p "$long/end" && cd "$long/end"
	job 1 1:00:00 -N "$long" -J 1000000-1000001
	job 1 1:00:00 -N "$(printf '計算%.0s' {1..30})"
	assert_contains "$(COLUMNS=40 rows)" " $long Queue "
	assert_contains "$(on_terminal 80 jobinfo)" $'\e[33mQueue\e[0m'
	for words in 'NO_COLOR=1 jobinfo' 'TERM=dumb jobinfo -m' 'NO_COLOR=1 jobinfo -w'; do
		shown=$(on_terminal 72 "$words")
		assert_equal "$(wc -L <<<"$shown")" 72
		assert_contains "$shown" " 1[] nnnn"
		assert_contains "$shown" "n* Queue"
		[[ $shown != *$'\e'* ]]
	done
	assert_contains "$shown" '"*nnn'
	assert_contains "$shown" 'n/end"'
	assert_equal "$(on_terminal 72 'NO_COLOR=1 COLUMNS=100 jobinfo' | wc -L)" 100
	assert_contains "$(on_terminal 10 'env -u TERM jobinfo')" " 1[] nnn* "
}

@test "a hostile name or folder stays one inert field, and comes back whole as JSON" {
	quiet_site
	name=$'a b\e[2J\n"\\'
	mkdir "$name" && cd "$name"
	job 1 '' -N "$name"
	assert_equal "$(rows | cut -d ' ' -f 3,4)" 'a_b?[2J?"\ Queue'
	assert_contains "$(rows -w)" '/a b\x1b[2J\n"\"'
	assert_equal "$(jobinfo --json 2>/dev/null | jq -r '.jobs[] | .name, .workdir')" "$name"$'\n'"$PWD"
}

@test "wrong options and queues are refused" {
	quiet_site 'queue "workq" { }'
	each refuses <<-'END'
		jobinfo -m -w | 2 | at most one of
		jobinfo -sn | 2 | at most one of
		jobinfo -q none | 170 | the queues are workq
		jobinfo -s -q none --json | 170 | the queues are workq
	END
}
