#!/usr/bin/env bats
# The scheduling policy, through the commands: backfill, priority, limits, tickets and shares.
# shellcheck disable=SC2016 # for jq, and for the rows of tables

load helpers
load scenes
load table
load sshd
load planning

teardown() {
	teardown_nodes
	teardown_instance
}

# term JOB NAME: the factor of one term of its priority.
term() { qshare --json "$1" | jq ".terms.$2.factor + 0"; }
term_is() { [ "$(term "$1" "$2")" = "$3" ]; }
usage_is() { qshare --json | jq -e "[.tree[].usage_core_seconds] | add | $1" >/dev/null; }
in_order() { for id; do echo "$(qshare --json "$id" | jq .place) $id"; done | sort -n | cut -d' ' -f2 | xargs; }

@test "a small, short job starts at once, and the wide job's start does not move" {
	local_node 'cores = 100' 'autostart = false' 'login_shell = false'
	job 80 3:00:00
	sched
	# Its wait keeps it first in line, where shorter jobs age faster.
	an_hour_ago job 100 8:00:00
	assert_running 1
	start=$(estimate 2)
	assert_equal "$start" "$(after_start 1 3)"
	job 10 4:00:00
	job 10 2:00:00
	assert_running '1 4'
	assert_equal "$(estimate 2)" "$start"
	assert_reason 3 'what is free (10 cores) is kept for job 2'
	assert_equal "$(estimate 3)" "$(after_start 1 11)"
	assert_contains "$(qstat -T -w 2)" " Q $(date -d "@$start" '+%F %R')"
}

@test "small jobs are packed, but a dependent job prefers its parent's node" {
	configure 'kill_delay = 1' 'login_shell = false'
	add_node n1 'cores = 4'
	add_node n2 'cores = 4'
	submit_gated first -l select=1:ncpus=1:host=n1
	submit_gated parent -l select=1:ncpus=4:host=n2
	submit true -W depend=afterok:2
	wait_at_gate first
	wait_at_gate parent
	open_gate parent
	assert_ends 3 0
	assert_contains "$(attribute 3 exec_host)" n2/
	assert_ends "$(submit true)" 0
	assert_contains "$(attribute 4 exec_host)" n1/
	open_gate first
	assert_ends 1 0
}

@test "a reservation names its node, and a window may close just one" {
	configure 'kill_delay = 1' 'login_shell = false' 'policy = "easy"' \
		"maintenance \"fix\" { start = \"$(date -d '+20 hours' '+%F %R')\"  duration = \"1h\"  nodes = {\"n2\"} }"
	add_node n1 'cores = 4'
	add_node n2 'cores = 4'
	submit_gated sooner -l select=1:ncpus=3:host=n1,walltime=1:00:00
	submit_gated later -l select=1:ncpus=2:host=n2,walltime=5:00:00
	wait_at_gate sooner
	wait_at_gate later
	job 4 1:00:00
	# Packing alone would put these on n1, where they would delay the wide job.
	job 1 30:00:00
	assert_ends "$(submit true -l walltime=3:00:00)" 0
	assert_contains "$(attribute 5 exec_host)" n2/
	assert_equal "$(ids qselect -s Q)" '3 4'
	assert_equal "$(estimate 3) $(estimate 4)" "$(after_start 1 1) $(after_start 1 2)"
	qdel 3 4
	open_gate sooner
	open_gate later
	wait_until nothing_live
}

@test "memory and GPUs are kept for the first in line, as cores are" {
	quiet_site 'policy = "easy"'
	job 1 1:00:00 -l ngpus=1,mem=16gb
	job 1 1:00:00 -l ngpus=2,mem=30gb
	job 1 2:00:00 -l ngpus=1
	job 1 2:00:00 -l mem=4gb
	job 1 2:00:00 -l mem=2gb
	assert_running '1 5'
	assert_reason 2 'needs 2 GPUs, and 1 is free'
	assert_equal "$(estimate 2)" "$(after_start 1 1)"
}

@test "the reservation depth says how many waiting jobs backfill may not delay" {
	quiet_site 'policy = "easy"'
	job 6 1:00:00
	job 7 1:00:00
	job 8 1:00:00
	job 1 3:00:00 # delays the second in line
	job 2 3:00:00 -h # delays the first
	for depth in all 2; do
		quiet_site 'policy = "easy"' "reservation_depth = $depth"
		assert_running 1
		assert_equal "$(estimate 2) $(estimate 3) $(estimate 4)" \
			"$(after_start 1 1) $(after_start 1 2) $(after_start 1 3)"
	done
	qhold 4
	qrls 5
	quiet_site 'policy = "easy"' 'reservation_depth = 1'
	assert_running 1
	qrls 4
	assert_running '1 4'
	qalter -l ncpus=1 5
	assert_running '1 4'
	quiet_site 'policy = "easy"' 'reservation_depth = 0'
	assert_running '1 4 5'
}

@test "nothing passes under fcfs, or from beyond the queue depth" {
	quiet_site 'policy = "fcfs"'
	job 6 1:00:00
	job 8 1:00:00
	job 1 60
	assert_running 1
	assert_reason 3 'job 2 is ahead in line, and this site allows no backfill'
	quiet_site 'policy = "easy"' 'queue_depth = 1'
	assert_running 1
	assert_reason 3 'a pass looks at the first 1 job in line'
	quiet_site 'policy = "easy"' 'queue_depth = 2'
	assert_running '1 3'
}

@test "behind a job with no walltime there is no estimate, and only jobs with one may pass" {
	quiet_site 'policy = "easy"'
	job 4 ''
	job 8 1:00:00
	job 1 ''
	job 1 100:00:00
	assert_running '1 4'
	assert_attribute 2 estimated null
	assert_reason 3 'is kept for job 2'
}

@test "hard limits block jobs, which hold no room, and an exception keeps the other limits" {
	limits=('policy = "easy"' 'limit "user" { running_jobs = 2  running_cores = 4  running_gpus = 1 }')
	quiet_site "${limits[@]}"
	refuses 'job 5 60' 188 "it asks for 5 cores, and user $(id -un) may run 4 at once"
	refuses 'job 1 60 -l ngpus=2' 188 "it asks for 2 GPUs, and user $(id -un) may run 1 at once"
	job 1 1:00:00 -l ngpus=1
	job 1 1:00:00 -l ngpus=1
	job 4 1:00:00
	job 1 9:00:00
	job 1 1:00:00
	assert_running '1 4'
	assert_reason 2 "blocked, as user $(id -un) may run 1 GPU at once"
	assert_reason 3 'may run 4 cores at once'
	assert_reason 5 'may run 2 jobs at once'
	assert_attribute 3 estimated null
	refuses 'qalter -l ncpus=5 3' 188 'may run 4 at once'
	quiet_site "${limits[@]}" "limit \"user:$(id -un)\" { running_jobs = 9 }"
	assert_running '1 4 5'
}

@test "a group, a project and a queue have limits too, which count an array's tasks" {
	site=('queue "q" {}' 'project "p" {}' 'default_project = "p"')
	quiet_site "${site[@]}"
	job 1 1:00:00 -J 1-5
	tasks=1
	for holder in "group $(id -gn)" 'project p' 'queue q'; do
		quiet_site "${site[@]}" "limit \"${holder% *}\" { running_cores = $((++tasks)) }"
		sched
		assert_reason '1[]' "blocked, as $holder may run $tasks cores at once"
		assert_equal "$(qstat -t | grep -c ' R ')" $tasks
	done
}

@test "a job over a soft limit gets only what the others leave" {
	quiet_site 'policy = "easy"' 'queue "a" {}' 'queue "b" {}' \
		'limit "queue:a" { soft_running_jobs = 1 }'
	for _ in 1 2 3; do job 2 1:00:00 -q a; done
	job 4 1:00:00 -q b
	assert_running '1 2 4'
	job 8 1:00:00 -q b
	assert_running '1 2 4'
	assert_reason 3 'others go first, as queue a has a soft limit of 1 job'
}

@test "a reason names the job whose room it would take" {
	quiet_site 'policy = "easy"' 'reservation_depth = 2'
	job 6 1:00:00
	sched
	job 7 1:00:00
	job 8 1:00:00
	job 1 3:00:00
	assert_running 1
	assert_reason 4 'is kept for job 3,'
}

@test "jobs beyond the eligible ones neither start nor age" {
	quiet_site 'policy = "easy"' 'limit "user" { eligible_jobs = 1 }'
	job 7 1:00:00
	sched
	job 8 1:00:00
	job 1 60
	assert_running 1
	assert_reason 3 "blocked, as user $(id -un) may have 1 job in line at once"
	before=$(term 3 wait) aged=$(term 2 wait)
	has_aged_more() { ! term_is 2 wait "$aged"; }
	wait_until has_aged_more
	assert_equal "$(term 3 wait)" "$before"
	qdel 2
	assert_running '1 3'
}

@test "a limit on submitted jobs counts tasks, and only what is unfinished" {
	quiet_site 'limit "user" { submitted_jobs = 3 }'
	job 1 60 -J 1-2
	refuses 'job 1 60 -J 1-2' 228 'may have 3 unfinished jobs, and has 2, to which this adds 2'
	job 1 60
	refuses 'job 1 60' 228 'and has 3'
	qdel 2
	job 1 60
	assert_equal "$(ids qselect)" '1[] 3'
}

@test "a limit on submitted jobs follows those that move, and tasks as they run and end" {
	quiet_site 'queue "usual" {}' 'queue "small" {}' 'limit "queue" { submitted_jobs = 3 }'
	job 1 60 -J 1-2 -h
	job 1 60 -h
	qmove usual '1[]' 2
	qmove small '1[]'
	job 1 60 -h -J 1-2
	refuses 'job 1 60 -q small -J 1-2' 228 'and has 2'
	refuses "qmove small '3[]'" 228 'and has 2'
	qdel '1[1]'
	qmove small '3[]'
	refuses 'job 1 60 -q small' 228 'and has 3'
	qrls '1[]'
	sched 3>&-
	assert_attribute '1[2]' job_state R
	refuses 'job 1 60 -q small' 228 'and has 3'
	qdel '1[]'
	wait_until after_pass state_is '1[]' F
	refuses 'job 1 60 -q small -J 1-2' 228 'and has 2'
	job 1 60 -q small
	assert_contains "$(qadm check)" 'ok: the spool opens'
}

@test "a limit on submitted jobs binds a job that is altered into it, and none that was under it" {
	sizes=('node "localhost" { cores = 8 }' 'queue "usual" {}' 'queue "other" {}' 'autostart = false'
		'jobtype "small" { max_cores = 1 }' 'jobtype "big" { min_cores = 2 }'
		'limit "big/user" { submitted_jobs = 2 }')
	configure "${sizes[@]}"
	job 2 60
	job 1 60 -J 1-2
	job 1 60
	job 1 60
	refuses "qalter -l ncpus=2 '2[]'" 228 'and has 1, to which this adds 2'
	qalter -l ncpus=2 3
	refuses 'qalter -l ncpus=2 4' 228 'and has 2, to which this adds 1'
	qalter -l ncpus=3 3

	configure "${sizes[@]}" 'limit "user" { submitted_jobs = 1 }'
	qmove other 1 '2[]'
	qalter -P chem 3
	refuses 'job 1 60' 228 'may have 1 unfinished job, and has 5'
}

@test "a task names its array's limit, and a job the counted resource that has shrunk" {
	quiet_site 'resource "lic" { count = 2 }'
	job 1 60 -J 1-3%1
	job 1 60 -l lic=2
	quiet_site 'resource "lic" { count = 1 }'
	sched 3>&-
	assert_reason '1[3]' 'the array may run 1 task at once'
	assert_contains "$(qstat -s -t 1 | tail -n 1)" 'the array may run 1 task at once'
	assert_reason 2 'needs 2 of lic, and the site now has 1'
}

@test "queue and qos order the line, and a project's qos may forbid backfill" {
	site=('policy = "easy"' 'queue "usual" {}' 'queue "fast" { priority = 5 }'
		'qos "high" { priority = 10 }' 'project "broke" { qos = "negbal" }')
	quiet_site "${site[@]}" 'qos "negbal" { priority = -1000  backfill = false }'
	job 6 1:00:00
	sched
	job 1 60 -P broke
	job 8 1:00:00
	job 8 1:00:00 -q fast
	job 8 1:00:00 -l qos=high
	refuses 'job 1 60 -l qos=best' 166 'there is no qos "best"; there are high, negbal'
	assert_running 1
	assert_equal "$(in_order 2 3 4 5)" '5 4 3 2'
	assert_reason 2 'job 5 is ahead in line, and qos negbal allows no backfill'
	quiet_site "${site[@]}" 'qos "negbal" { priority = -1000 }'
	assert_running '1 2'
	assert_contains "$(qsub --dry-run -P broke -l qos=high -- /bin/true 2>&1)" \
		'qos high has no effect while project broke has qos negbal'
}

@test "tickets lift a job or a project until they expire or are taken back" {
	quiet_site 'policy = "easy"' 'project "a" {}' 'project "b" {}'
	job 8 1:00:00 -P a
	job 8 1:00:00 -P a
	job 8 1:00:00 -P b
	prints 'qadm tickets project b 5 --until "2099-01-01 00:00"' \
		'project b has 5 override tickets until 2099-01-01 00:00:00, from $(id -un)'
	qadm tickets job 2 50
	assert_equal "$(in_order 1 2 3)" '2 3 1'
	assert_equal "$(qshare --json | jq -c '[.tickets[] | [.kind, .name, .tickets]]')" \
		'[["job","2",50],["project","b",5]]'
	an_hour_ago qadm tickets job 2 40 --for 1h
	an_hour_ago term_is 2 tickets 40
	term_is 2 tickets 0
	assert_equal "$(in_order 1 2 3)" '3 1 2'
	prints 'qadm tickets project b 0' 'project b has no override tickets'
	prints 'qadm tickets'
	qadm tickets user "$(id -un)" 6
	assert_equal "$(term 1 tickets) $(term 2 tickets)" '6 3'
	assert_running 1
	each refuses <<-'END'
		qadm tickets job 99 1 | 153 | name an unfinished job
		qadm tickets project c 1 | 166 | there is no project "c"
		qadm tickets user no-such-user 1 | 166 | there is no account no-such-user
		qadm tickets project a 1 --until '2020-01-01 00:00' | 166 | expire in the future
		qadm tickets queue q 1 | 2 | say user, project or job
	END
}

@test "qshare shows the tree, with running jobs counted and entitlements under the ceiling" {
	site=('usage = "allocation"' 'compensation_factor = 2' 'project "eng" { shares = 40 }'
		'project "sci" { shares = 60 }' 'project "chem" { parent = "sci"  shares = 3 }'
		'project "phys" { parent = "sci"  shares = 1 }')
	quiet_site "${site[@]}"
	job 8 1:00:00 -P chem
	sched
	for project in chem phys eng; do job 8 1:00:00 -P $project; done
	wait_until usage_is '. >= 8'
	assert_equal "$(qshare --json | jq -c '[.. | select(.kind? == "project") | [.name, .target]]')" \
		'[["eng",0.4],["sci",0.6],["chem",0.45],["phys",0.15]]'
	assert_equal "$(qshare | awk '/^(eng|sci)/ { print $1, $2, $4, $5, $6, $7 }')" \
		$'eng 40 0.0% 40.0% 80.0% 0\nsci 60 100.0% 60.0% 20.0% 8'
	assert_equal "$(in_order 2 3 4)" '4 3 2'
	quiet_site "${site[@]}" 'fair_share = "fair_tree"'
	assert_equal "$(qshare --json | jq -c '[.. | .rank? | numbers * 3 | round]')" '[3,1,2]'
	assert_equal "$(in_order 2 3 4)" '4 3 2'
}

@test "usage by CPU time charges what a job burns, and not the cores that it holds" {
	quiet_site 'usage = "cpu"'
	submit 'until [ "$(cut -d" " -f14 /proc/$$/stat)" -ge 25 ]; do for _ in {1..20000}; do :; done; done
		sleep 1' -l ncpus=8
	run_all_jobs
	usage_is '. >= 0.2 and . < 4'
}

@test "the terms of a job's priority add up, as text and as JSON" {
	quiet_site 'policy = "easy"' 'queue "q" { priority = 2 }' 'qos "high" { priority = 3 }' \
		weight_{fair_share,xfactor,size,bypass,wait,queue,qos,tickets}' = 1.5'
	job 6 1:00:00
	sched
	job 7 1:00:00 -l qos=high
	job 8 1:00:00 -l qos=high
	job 1 60
	qadm tickets job 2 9
	assert_running '1 4'
	assert_equal "$(qshare --json 2 | jq -c '.terms | [.size, .bypass, .queue, .qos, .tickets] |
		map(.points / 1.5)')" '[7,1,2,3,9]'
	qalter -p 100 3
	for id in 2 3; do
		qshare --json $id | jq -e '([.terms[].points] | add) - .priority | fabs < 1e-4'
		qshare $id | awk 'NR > 3 && NF == 4 { sum += $4; terms++ } /^priority/ { total = $2 }
			END { exit !(terms > 8 && total > 0 && (sum - total) ^ 2 < 1e-4) }'
	done
	qhold 3
	prints 'qshare 3' 'Job 3.$(server_name) is not in line: held until it is released with qrls'
	refuses 'qshare 1' 168 'it has started'
	refuses 'qshare 99' 153 'Unknown Job Id'
}

@test "-p orders a user's own jobs" {
	quiet_site 'policy = "easy"'
	job 8 1:00:00
	job 8 1:00:00 -p 1
	assert_running 2
}

is_mistake() {
	configure '# a comment' 'queue "q" {}' "$1" 'kill_delay = 1'
	refuses 'qsub --dry-run -- /bin/true' 1 "$TICKQ_HOME/tickq.conf:3: " "$2"
}

@test "a mistake in the policy is named with its file and line" {
	each is_mistake <<-'END'
		policy = "best" | is none of default, fcfs, easy and conservative
		fair_share = "x" | must be "share_tree" or "fair_tree"
		usage = "x" | must be "allocation" or "cpu"
		backfill_order = "x" | must be "priority" or "smallest"
		compensation_factor = 0.5 | must be 0, or a number from 1
		weight_size = nan | must be a number
		reservation_depth = -1 | is out of range
		queue_depth = 0 | is out of range
		project "a" { parent = "a" } | has no project section above this one
		project "a" { qos = "b" } | has no qos section
		project "a" { shares = -1 } | is out of range
		limit "users" { running_jobs = 1 } | must be "user", "group", "project" or "queue"
		limit "queue:z" { running_jobs = 1 } | there is no queue "z" to limit
		limit "user" { running_job = 1 } | no such option 'running_job'
		limit "user" { running_jobs = 1  soft_running_jobs = 2 } | is above the hard one
		maintenance "m" { start = "Tue 08:00" } | needs a start and a duration
		maintenance "m" { start = "Tue 25:00"  duration = "1h" } | must be a date and a time
		maintenance "m" { start = "2031-02-30 08:00"  duration = "1h" } | must be a date and a time
		maintenance "m" { start = "Tue 08:00"  duration = "7d" } | would never end
		maintenance "m" { start = "Tue 08:00"  duration = "1h"  nodes = {"z"} } | names node z
	END
}

# Only ever a dry run: the examples' nodes are not ours to call.
example_gives() {
	cp "$BATS_TEST_DIRNAME/../conf/examples/$1.conf" "$TICKQ_HOME/tickq.conf" &&
		assert_contains "$(eval "qsub --dry-run $2 -- /bin/true" 2>&1 | tr -s ' \n' ' ')" "$3"
}

@test "the example policies work for a user whom they do not name" {
	each example_gives <<-'END'
		sharetree | -l ncpus=48 | Queue def Project general
		sharetree | -q gpu -l ngpus=4 | now, on gpu01
		sharetree | -l walltime=49:00:00 | 48:00:00
		sharetree | -q long -l walltime=49:00:00 | now, on cn01
		sharetree | -l select=22:ncpus=48 | project general may run 1024 at once
		sharetree | -l select=22:ncpus=48 -P physics | Start now
		maui | -l ncpus=8 | Project visitors
		maui | -l ncpus=8 | Walltime 336:00:00
		maui | -l select=48:ncpus=8 | Start now
		capability | -l select=8256:ncpus=12 | Nothing was submitted
		capability | -l qos=negbal | Walltime 01:00:00
		capability | -l walltime=168:00:00 | at most 167:50:00 between weekly maintenances
	END
	none_running sched
}
