#!/usr/bin/env bats
# shellcheck disable=SC2016 # rows are expanded when they run
# Job types and points: the example centre's rules, and what a live site charges and enforces.

load helpers
load table
load planning
load scenes

# centre [SED-SCRIPT]: the example. Its nodes are not there, so no scheduler may start.
centre() { sed -e "${1-}" -e '$a autostart = false' "$BATS_TEST_DIRNAME/../conf/examples/points.conf" >"$TICKQ_HOME/tickq.conf"; }
allocation() { centre "s/^project \"general\".*/project \"general\" { points = $1 }/"; }

quote() { qsub --dry-run --json -l "$1" "${@:3}" -- true | jq -r "$2"; }
is_quoted() { assert_equal "$(quote "$1" '"\(.jobtype) \(.points) \(.mem_bytes / 1048576)"')" "$2"; }
is_refused() { refuses "qsub --dry-run -l $1 -- true" 188 "${@:2}"; }

@test "the centre's three examples, and each edge of its table of types from inside" {
	allocation 7200000
	each is_quoted <<-END
		select=1:ncpus=64,walltime=3:00:00 | vnode 135 122880
		select=8:ncpus=128,walltime=168:00:00 | vnode 120960 1966080
		select=1:ncpus=16:ngpus=1,walltime=24:00:00 | gpu 1824 30720
		ncpus=1 | core 1 1920
		ncpus=1,walltime=90 | core 0.025 1920
		ncpus=63 | core 63 120960
		select=3:ncpus=21 | core 63 120960
		ncpus=8,mem=15gb | core 8 15360
		ncpus=8,mem=1gb | core 8 15360
		select=1:ncpus=8:jobtype=core | core 8 15360
		ncpus=128 | vnode 90 245760
		nodes=2:ppn=64 | vnode 90 245760
		select=50:ncpus=64 | vnode 2250 6144000
		select=25:ncpus=128 | vnode 2250 6144000
		ncpus=64,place=excl | vnode 90 122880
		select=1:ncpus=64:jobtype=largemem | largemem 60 516096
		select=14:ncpus=64:jobtype=LargeMem | largemem 840 7225344
		select=7:ncpus=128:jobtype=largemem,walltime=169:00:00 | largemem 141960 7225344
		ngpus=1 | gpu 61 1920
		select=1:ncpus=64:ngpus=4 | gpu 304 122880
		select=6:ncpus=8:ngpus=8 | gpu 2928 92160
		select=6:ncpus=128:ngpus=8 | gpu 3648 1474560
	END
	assert_equal "$(quote ncpus=2 .points -J 1-10)" 20
}

@test "each edge of the table of types from outside, with the nearest request that fits" {
	allocation 7200000
	each is_refused <<-END
		ncpus=65 | whole vnodes of 64 cores | -l select=1:ncpus=64
		ncpus=127 | -l select=1:ncpus=128
		ncpus=129 | -l select=1:ncpus=128
		select=2:ncpus=32 | -l select=1:ncpus=64
		select=1:ncpus=64+1:ncpus=1 | fits no job type
		ncpus=256 | at most 128 cores in a chunk | -l select=2:ncpus=128
		select=51:ncpus=64 | at most 50 vnodes, and this one would have 51 | -l select=25:ncpus=128
		select=26:ncpus=128 | at most 50 vnodes
		ncpus=64,jobtype=core | at most 63 cores | -l select=1:ncpus=63:jobtype=core
		ncpus=8,mem=15361mb | memory comes with the cores | -l select=1:ncpus=9
		ncpus=1,mem=120gb | memory comes with the cores | -l select=1:ncpus=64
		ncpus=8,mem=300gb | -l select=1:ncpus=64:jobtype=largemem, which has 504gb
		ncpus=4,place=excl | without place=excl
		select=1:ncpus=63:jobtype=largemem | -l select=1:ncpus=64:jobtype=largemem
		select=15:ncpus=64:jobtype=largemem | at most 14 vnodes
		select=1:ncpus=64:ngpus=4:jobtype=largemem | a largemem job has no GPUs | :jobtype=gpu
		jobtype=gpu | at least 1 GPU
		ncpus=17,ngpus=1 | at most 16 cores with 1 GPU | -l select=1:ncpus=16:ngpus=1
		ncpus=1,ngpus=2 | at least 2 cores with 2 GPUs | -l select=1:ncpus=2:ngpus=2
		select=7:ncpus=7:ngpus=7 | at most 48 GPUs, and this one would have 49
	END
	refuses 'qsub --dry-run -l select=1:ncpus=64:jobtype=largemem+1:ncpus=64:jobtype=vnode -- true' 166 'types largemem and vnode'
	printf '#PBS -l select=1:ncpus=64:jobtype=largemem\ntrue\n' >large.sh
	assert_equal "$(qsub --dry-run --json -l select=1:ncpus=8:jobtype=core large.sh | jq -r .jobtype)" core
	assert_equal "$(qsub --dry-run --json -l select=1:ncpus=64 large.sh | jq -r .jobtype)" vnode
	refuses 'qsub --dry-run -l jobtype=huge -- true' 166 'no job type "huge"; there are largemem, gpu, vnode, core'
}

# Without the limits on one job, so that one job can reach its project's.
has_limits() {
	allocation "$1" && sed -i '/max_vnodes = 50/d; /max_gpus = 48/d' "$TICKQ_HOME/tickq.conf" &&
		is_quoted "select=$(($2 / 64)):ncpus=64" "vnode $(($2 * 45 / 64)) $(($2 * 1920))" &&
		is_refused "select=$(($2 / 64 + 1)):ncpus=64" "project general may run $2 at once" &&
		is_quoted "select=$3:ngpus=1" "gpu $(($3 * 61)) $(($3 * 1920))" &&
		is_refused "select=$(($3 + 1)):ngpus=1" "project general may run $3 at once"
}

@test "each edge of the table of first allocations, from both sides" {
	each has_limits <<-END
		7200000 | 9600 | 64
		7199999 | 6400 | 42
		2400000 | 6400 | 42
		2399999 | 4096 | 28
		720000 | 4096 | 28
		719999 | 3200 | 12
		240000 | 3200 | 12
		239999 | 768 | 8
	END
}

@test "a project may have 5,000 jobs, and the example's comments can be turned on" {
	centre
	assert_equal "$(quote ncpus=1 .tasks -J 1-5000)" 5000
	is_refused 'ncpus=1 -J 1-5001' 'may have 5000 unfinished jobs'
	centre 's/^# \(\(queue\|project\|maintenance\) "\)/\1/; s/2031/2099/'
	assert_equal "$(quote select=2:ncpus=100,walltime=400:00:00 .start -q chem)" 'now, on ccc001, ccc002'
	assert_equal "$(quote ncpus=64 .start)" 'now, on ccc009'
}

@test "a user's project is one that lists them, before the default" {
	quiet_site 'project "rest" { points = 5 }' 'default_project = "rest"' 'project "others" { members = {"nobody"} }'
	assert_equal "$(quote ncpus=1 .project)" rest
	echo "project \"chem\" { points = 9  members = {\"@$(id -gn)\"} }" >>"$TICKQ_HOME/tickq.conf"
	assert_equal "$(quote ncpus=1 '"\(.project) \(.points_left) \(.points) \(.points_per_hour)"')" 'chem 9 null 1'
	quiet_site 'project "rest" { points = 5 }'
	refuses 'qsub -- true' 159 'you have no usual project; name one with -P'
}

@test "a walltime may reach up to the next maintenance" {
	window=$(in_hours 48)
	centre "\$a maintenance \"spring\" { start = \"$(written "$window")\"  duration = \"2h\" }"
	is_quoted ncpus=1,walltime=47:00:00 'core 47 1920'
	is_refused walltime=48:01:00 "up to maintenance spring, at $(written "$window"), so ask for at most 4" \
		"-a $(date -d "@$((window + 7200))" +%Y%m%d%H%M.%S)"
	assert_equal "$(quote walltime=99:00:00 .points -a "$(date -d "@$window" +%Y%m%d%H%M)")" 99
}

@test "qalter gives a job its type and its memory anew" {
	centre
	qsub -z -h -l ncpus=8 -- true
	type_of() { attribute 1 'Resource_List | "\(.jobtype) \(.mem)"'; }
	qalter -l ncpus=2 1
	assert_equal "$(type_of)" 'core 3840mb'
	qalter -l select=1:ncpus=64:jobtype=largemem 1
	qalter -l walltime=2:00:00 1
	assert_equal "$(type_of)" 'largemem 504gb'
	refuses 'qalter -l ncpus=65 1' 188 'whole vnodes'
	qalter -l select=1:ncpus=64 1
	assert_equal "$(type_of)" 'vnode 120gb'
}

is_bad() { quiet_site "$1" && refuses 'qsub --dry-run -- true' 1 "tickq.conf:5" "$2"; }

@test "a mistake in types or points is named" {
	each is_bad <<-END
		class "a" { } | has no nodes
		class "a" { nodes = {"far"} } | names node far
		class "a" { nodes = {"localhost"} } class "b" { nodes = {"localhost"} } | in classes a and b
		class "a" { nodes = {"localhost"}  charge = "wall" } | must be "elapsed" or "cpu"
		jobtype "t" { class = "a" } | has no class section
		jobtype "t" { allocate = "vnode" } | sets vnode_cores
		jobtype "t" { points_per_vnode = 4 } | needs allocate
		jobtype "t" { points_per_gpu = 4 } | takes none
		jobtype "t" { min_cores = 4  max_cores = 2 } | minimum above its maximum
		jobtype "t" { borrow_walltime = 60 } | needs both
		jobtype "a b" { } | needs a name of its own
		jobtype "t" { } points_per_core = 2 | move it into the jobtype sections
		project "p" { points = "1,5" } | at most three decimals
		project "p" { points = -1 } | must be from 0
		out_of_points = "demote" | demote_to must name a qos section
		limit "t/project" { running_jobs = 1 } | has no jobtype section
		queue "q" { exclusive = true } | must list its nodes
	END
}

points_left() { quote ncpus=1 .points_left; }

@test "a run is charged once, by elapsed time, or by CPU time where its class says so" {
	dear_site 'project "p" { points = 1000000 }' 'queue "paid" { }' 'queue "free" { charged = false }'
	submit 'sleep 0.3' -q free
	run_all_jobs
	assert_equal "$(points_left)" 1000000
	submit 'sleep 0.3' -l ncpus=2
	run_all_jobs
	left=$(points_left)
	[ "$left" -le 999400 ]
	qdel -x 2
	sched
	assert_equal "$(points_left)" "$left"

	echo 'class "front" { nodes = {"localhost"}  charge = "cpu" }' >>"$TICKQ_HOME/tickq.conf"
	submit 'sleep 1' -l ncpus=8
	run_all_jobs
	[ "$(points_left)" -gt $((left - 4000)) ]
}

@test "a job is never charged for more than its walltime" {
	dear_site 'project "p" { points = 1000000 }'
	submit 'trap "" TERM; sleep 60' -l walltime=1
	run_all_jobs
	assert_equal "$(points_left)" 999000
}

@test "cutting a running job's walltime does not cut what it has cost" {
	dear_site 'project "p" { points = 100000000 }'
	job 1 1:00:00
	wait_until after_pass has_run_over 1 1
	qalter -l walltime=1 1
	run_all_jobs
	[ "$(points_left)" -le 99998000 ]
}

@test "a project that runs out loses its jobs, arrays too, and gets no more until it has points" {
	dear_site 'project "p" { points = 100 }' 'project "other" { }'
	job 8 ''
	job 1 '' -J 1-3
	job 1 '' -h -P other
	wait_until after_pass state_is 1 F
	assert_reason 1 'deleted because project p has run out of points (it has used '
	assert_reason '2[]' 'deleted because project p has run out of points'
	assert_equal "$(ids qselect)" 3
	refuses 'job 1 60' 159 'project p has run out of points' 'ask an administrator'
	refuses 'qsub --dry-run -- true' 159 'project p has run out of points'
	refuses 'qalter -P p 3' 159 'project p has run out of points'
	dear_site 'project "p" { points = 100000000 }'
	job 1 60
}

@test "or its waiting jobs are demoted, and go last, until it has points again" {
	site() {
		dear_site 'policy = "easy"' "project \"p\" { points = $1 }" 'project "other" { }' \
			'out_of_points = "demote"' 'demote_to = "negbal"' 'qos "negbal" { priority = -1 }'
	}
	site 100
	submit_gated first -l ncpus=8
	job 8 60
	job 8 60 -P other
	wait_until after_pass comment_has 2 'it has qos negbal, as project p has run out of points'
	assert_contains "$(tracejob 2)" 'demoted to qos negbal because project p has run out of points'
	assert_contains "$(quote ncpus=1 '.notices[]')" 'so the job has qos negbal'
	open_gate first
	wait_until after_pass state_is 3 R
	assert_attribute 1 Exit_status 0
	assert_attribute 2 qos negbal
	site 100000000
	sched
	assert_attribute 2 qos null
}

@test "a project is warned before it runs out: by qsub, in the log, and once by mail" {
	printf '#!/bin/sh\ncat >>"%s/letters"\n' "$PWD" >sendmail && chmod +x sendmail
	dear_site 'project "p" { points = 1000000 }' 'warn_percent = 100' "sendmail = \"$PWD/sendmail\""
	job 1 60 -h -m a
	job 1 60 -h -m a
	wait_until after_pass test -s letters
	sched
	warning='project p has 1,000,000 of its 1,000,000 points left; when they run out, its jobs are deleted'
	assert_equal "$(grep -c "$warning" letters "$TICKQ_HOME/spool/tickq.log" | cut -d: -f2 | paste -sd ' ')" '1 1'
	assert_contains "$(<letters)" 'Subject: Your project (p) is short of points'
	assert_contains "$(quote walltime=1 '.notices[]')" "$warning"
	dear_site 'project "p" { points = 1000000 }'
	assert_equal "$(quote walltime=1000 '.notices | length')" 0
	assert_contains "$(quote walltime=1001 '.notices[]')" 'and this may cost 1,001,000'
	assert_contains "$(jsub --json -h -l walltime=1002 <<<true)" 'and this may cost 1,002,000'
	assert_contains "$(qalter -l walltime=1003 3 2>&1)" 'and this may cost 1,003,000'
	assert_equal "$(qalter -l walltime=1 3 2>&1)$(attribute 3 comment | grep -c 'may cost')" 0
}

@test "the most that a job can cost counts its renewals" {
	dear_site 'project "p" { points = 5000 }'
	assert_equal "$(quote walltime=2 .points --renew 2)" 6000
	assert_contains "$(quote walltime=2 '.notices[]' --renew 2)" 'this may cost 6,000'
	assert_contains "$(quote ncpus=1 '.notices[]' --renew 2)" 'renewed only when its walltime ends, and has none'
}

@test "qsim gives logged jobs the centre's types" {
	printf '%s\n' '; MaxProcs: 9000' '1 0 0 60 100 -1 -1 100 60 -1 1 1 1 1 1 1 -1 -1' \
		'2 0 0 60 4000 -1 -1 4000 60 -1 1 1 1 1 1 1 -1 -1' >log.swf
	assert_contains "$(qsim --config "$BATS_TEST_DIRNAME/../conf/examples/points.conf" log.swf 2>&1)" 'larger than any job type'
}
