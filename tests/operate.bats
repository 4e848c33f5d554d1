#!/usr/bin/env bats
# shellcheck disable=SC2016 # scripts are written in single quotes
# Taking nodes out of service, and rerunning and moving jobs.

load helpers
load table

setup() {
	setup_instance
	quiet_site 'queue "long" { }' 'queue "short" { max_walltime = 600 }' 'queue "shut" { enabled = false }'
	cat >job.sh <<-'END'
		#!/bin/sh
		cd "$PBS_O_WORKDIR"
		echo run
		until [ -e go ]; do sleep 0.05; done
	END
}

has_run() { [ "$(grep -c run "$1" 2>/dev/null)" = "$2" ]; }
node_says() { pbsnodes -F json | jq -r ".nodes.localhost.$1"; }

@test "an offline node keeps its jobs, takes no more, and stays offline until it is put back" {
	qsub job.sh
	wait_until after_pass has_run job.sh.o1 1
	prints 'pbsnodes -o -C "new disk" localhost'
	qsub job.sh
	sched
	assert_equal "$(attribute 1 job_state)$(attribute 2 job_state)" RQ
	assert_contains "$(attribute 2 comment)" "node localhost is offline"
	assert_equal "$(pbsnodes -l | tr -s ' ')" "localhost offline new disk"
	touch go
	wait_until after_pass state_is 1 F
	sched --until-idle
	assert_equal "$(node_says state) $(attribute 2 job_state)" "offline Q"
	prints 'pbsnodes -r localhost'
	run_all_jobs
	assert_equal "$(node_says state) $(node_says comment) $(attribute 2 Exit_status)" "free null 0"
}

@test "a comment changes nothing else, and bad use of pbsnodes changes nothing" {
	pbsnodes -C $'fan\e[2J' localhost
	assert_contains "$(pbsnodes localhost)" 'comment = fan\x1b[2J'
	each refuses <<-'END'
		pbsnodes -o | 2 | name the nodes
		pbsnodes -o -r localhost | 2 | only one of
		pbsnodes -o n9 | 1 | Unknown node
	END
	assert_equal "$(node_says state)" free
}

@test "qrerun stops a job and runs it again, adding to its output" {
	qsub job.sh
	wait_until after_pass has_run job.sh.o1 1
	prints 'qrerun 1 1'
	assert_equal "$(attribute 1 job_state)" E
	wait_until after_pass has_run job.sh.o1 2
	touch go
	run_all_jobs
	assert_equal "$(attribute 1 Exit_status) $(attribute 1 run_count)" "0 2"
	has_run job.sh.o1 2
}

@test "qrerun of an array reruns its running tasks, and a dependant waits for the rerun" {
	qsub -J 1-2 job.sh
	qsub -W depend=afterok:1 job.sh
	wait_until after_pass has_run job.sh.o1.1 1
	wait_until has_run job.sh.o1.2 1
	qrerun 1
	wait_until after_pass has_run job.sh.o1.1 2
	wait_until after_pass has_run job.sh.o1.2 2
	assert_equal "$(attribute 2 job_state)" H
	touch go
	run_all_jobs
	assert_equal "$(attribute 1 Exit_status) $(attribute 2 Exit_status)" "0 0"
}

@test "a job that is deleted while it is being rerun, or that had already ended, does not run again" {
	qsub job.sh
	qsub job.sh
	wait_until after_pass has_run job.sh.o1 1
	wait_until has_run job.sh.o2 1
	qrerun 1
	qdel 1
	wait_until after_pass state_is 1 F
	touch go
	wait_until none_running tickq-shepherd
	qrerun 2
	run_all_jobs
	assert_equal "$(attribute 1 Exit_status) $(attribute 2 Exit_status)" "271 0"
	has_run job.sh.o1 1
	has_run job.sh.o2 1
}

@test "qrerun -W force queues a job at once, and the next pass ends the old run" {
	qsub job.sh
	wait_until after_pass has_run job.sh.o1 1
	qhold 1
	qrerun -W force 1
	assert_equal "$(attribute 1 job_state)" H
	wait_until after_pass none_running tickq-shepherd
}

@test "qrerun refuses a job that waits or is not rerunnable" {
	qsub -r n job.sh
	qsub -h job.sh
	sched
	each refuses <<-'END'
		qrerun 1 | 168 | not rerunnable
		qrerun 2 | 168 | not running
		qrerun 3 | 153 | Unknown Job Id
	END
}

@test "qmove moves a waiting job, under the new queue's limits" {
	qsub job.sh
	sched
	qsub -h job.sh
	qsub -h -l walltime=1:00:00 job.sh
	prints 'qmove short 2'
	assert_equal "$(attribute 2 queue) $(attribute 2 Resource_List.walltime) $(attribute 2 job_state)" "short 00:10:00 H"
	each refuses <<-'END'
		qmove short 1 | 167 | queue
		qmove short 3 | 188 | 01:00:00 | 00:10:00
		qmove shut 3 | 173 | takes no new jobs
		qmove other 3 | 170 | long, short, shut
		qmove 3 | 2 | name a queue
	END
	assert_equal "$(attribute 3 queue)" long
}
