#!/usr/bin/env bats
# The kinds of dependency beyond the four of "after".
# shellcheck disable=SC2016 # for the job

load helpers
load scenes
load table

# Each task records its index in NAME.runs, waits for NAME.INDEX, and exits with what that holds.
submit_tasks() {
	submit 'i=$PBS_ARRAY_INDEX n=$PBS_JOBNAME; echo $i >>$n.runs
		until [ -s $n.$i ] || [ ! -e $n.runs ]; do sleep 0.05; done; exit $(cat $n.$i)' -N "$@"
}
ran() { [ "$(sort -n "$1.runs" 2>/dev/null | xargs)" = "$2" ]; }

@test "a job with on waits to be named, and then for those that named it" {
	local_node 'cores = 4'
	submit 'echo last >>order' -W depend=on:2
	wait_for_comment 1 'waits for 2 more jobs to name it'
	submit 'echo first >>order' -W depend=beforeok:1
	assert_ends 2 0
	wait_for_comment 1 'waits for 1 more job to name it'
	submit "$(gate second); echo second >>order; exit 1" -W depend=beforeany:1
	wait_for_comment 1 'waits for job 3'
	assert_equal "$(attribute 3 depend | cut -d . -f 1)" beforeany:1
	open_gate second
	assert_ends 1 0
	assert_equal "$(xargs <order)" 'first second last'
	submit true -W depend=on:1
	submit true -W depend=beforenotok:4
	wait_for_comment 4 'afternotok:5'
	assert_attribute 4 job_state F
}

@test "before is refused for a job that has started, or in a circle, and then changes nothing" {
	submit_gated running
	wait_at_gate running
	submit true -h
	assert_refused 168 'submit that one with -W depend=on:1' qsub -W depend=before:1 -- true
	assert_refused 166 'would wait for itself' qsub -W depend=afterok:2,beforeok:2 -- true
	assert_equal "$(qselect | wc -l) $(attribute 2 depend)" '2 null'
	submit true -W depend=afterok:2
	assert_refused 166 'would wait for itself' qalter -N other -W depend=afterok:2,before:2 3
	assert_equal "$(attribute 2 depend) $(attribute 3 Job_Name)" 'null STDIN'
	assert_refused 2 'count of depend=on' qsub -W depend=on:0 -- true
}

@test "of a runone group only one runs, even if several could start together" {
	local_node 'cores = 4' 'autostart = false'
	submit 'echo 1 >>ran' -h
	submit 'echo 2 >>ran' -W depend=runone:1
	submit 'echo 3 >>ran' -W depend=runone:2
	sched --until-idle 3>&-
	assert_file ran 2
	assert_contains "$(attribute 1 comment) $(attribute 3 job_state)" 'job 2 runs in its place (dependency runone) F'
}

@test "TORQUE's dependencies count the tasks of an array" {
	local_node 'cores = 8'
	submit_tasks a -J 1-3%2
	for dependency in 'afterstartarray:1[]' 'afterokarray:1[][1]' 'afternotokarray:1[][1]' 'afteranyarray:1[]' 'afterokarray:1[]' 'afternotokarray:1[]'; do
		submit true -W "depend=$dependency"
	done
	wait_until ran a '1 2'
	wait_for_comment 2 'waits for 3 tasks of job 1[]'
	echo 0 >a.1
	assert_ends 2 0
	assert_ends 3 0
	wait_for_comment 7 'afternotokarray:1[][3]'
	state_is 4 H
	echo 1 >a.2
	assert_ends 4 0
	wait_for_comment 6 'can never be met'
	state_is 5 H
	echo 0 >a.3
	assert_ends 5 0
}

@test "with aftertask each task starts when its own has ended, in whatever order" {
	local_node 'cores = 16'
	submit_tasks a -J 1-6
	submit_tasks b -J 1-6 -W 'depend=aftertask:1[]'
	submit_tasks pairs -J 1-6:2 -W 'depend=aftertask:1[]'
	assert_refused 166 'same range of tasks as job 1, which has 1-6' qsub -J 1-5 -W 'depend=aftertask:1[]' -- true
	qhold '2[1]'
	qrls '2[1]'
	echo 1 >a.4
	wait_until ran b 4
	echo 0 | tee a.3 >a.6
	wait_until ran b '3 4 6'
	wait_until ran pairs 3
	qdel '1[1]'
	wait_until ran b '1 3 4 6'
	echo 0 | tee a.{2,5} b.{1..6} >pairs.1
	wait_until ran pairs '1 3 5'
	assert_ends '2[]' 0
}

@test "tasks that have not started can be held and released one by one" {
	local_node 'cores = 16'
	submit_tasks a -h -J 1-6%2
	echo 0 | tee a.{1..6}
	qrls '1[2-5]'
	wait_until ran a '2 3 4 5'
	wait_for_end '1[5]'
	assert_equal "$(attribute '1[1]' job_state)$(attribute '1[6]' job_state)" HH
	qrls '1[6]'
	wait_for_end '1[6]'
	qrls '1[]'
	assert_ends '1[]' 0
	submit_tasks b -J 1-3 -W depend=on:1
	echo 0 | tee b.{1..3}
	qhold '2[1-2]'
	submit true -W 'depend=before:2[]'
	wait_for_end '2[3]'
	ran b 3
}

@test "a name or a pattern stands for the unfinished jobs that bear it now" {
	configure 'autostart = false'
	for name in step2 step step10 stem 'a[1]' a1 other gone; do
		qsub -h -N "$name" -- true
	done
	qalter -N step3 7
	qalter -N moved 1
	qdel 8
	awaited() {
		local id
		id=$(TICKQ_DIALECT=ge qsub -terse -hold_jid "$1" -b y true)
		attribute "$id" 'depend // ""' | grep -oE ':[0-9]+' | tr -d : | paste -sd ' '
	}
	each prints <<-'END'
		awaited step | 2
		awaited 'step*' | 2 3 7
		awaited 'ste?' | 2 4
		awaited '*e[dm]' | 1 4
		awaited 'a[1]' | 5 6
		awaited step2,other,gone,ste,zzz
	END
	qadm check
}

@test "a circle through an array that has begun is refused" {
	local_node 'cores = 2' 'login_shell = false'
	submit true -h -J 1-3
	submit true -J 1-3 -W depend=aftertask:1
	qdel '1[2]'
	wait_for_end '2[2]'
	assert_refused 166 'would wait for itself' qalter -W depend=afterok:2 1
}

@test "tasks that a dependency cannot take are refused for that" {
	submit true -h -J 1,4,9
	assert_refused 166 'must each have one range of tasks' qsub -J 1,4,9 -W depend=aftertask:1 -- true
	assert_refused 166 'takes no range of tasks like 1[1-4]' qsub -W 'depend=afterok:1[1-4]' -- true
}

@test "a job that is deleted while it waits to run again counts as one that has started" {
	submit_gated first
	wait_at_gate first
	qhold 1
	qrerun 1
	wait_until state_is 1 H
	submit true -W depend=after:1
	qdel 1
	assert_contains "$(attribute 1 comment)" 'Job did not run again: deleted'
	wait_for_end 2
	assert_attribute 2 Exit_status 0
}

@test "a task that is held after a run leaves its place under the array's limit, and then waits for one" {
	local_node 'cores = 4' 'login_shell = false'
	submit "$(gate 'task$PBS_ARRAY_INDEX')" -J 1-3%1 -l walltime=1:00:00
	wait_at_gate task1
	qhold '1[1]'
	qrerun '1[1]'
	wait_at_gate task2
	qrls '1[1]'
	wait_for_comment '1[1]' 'may run 1 task at once'
	assert_equal "$(attribute '1[1]' job_state) $(attribute '1[3]' job_state)" 'Q Q'
	assert_equal "$(waitest --json '1[1]' '1[3]' | jq -c '.time as $now | [(.jobs[].start - $now) / 3600 | round]')" '[1,2]'
	open_gate task2
	wait_until has_lines task1.runs 2
	assert_attribute '1[3]' job_state Q
	open_gate task1
	open_gate task3
	assert_ends '1[]' 0
}
