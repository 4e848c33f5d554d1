#!/usr/bin/env bats
# shellcheck disable=SC2016 # scripts are written in single quotes
# Backups, and how long history is kept.

load helpers
load table

setup() {
	setup_instance
	quiet_site
	cat >job.sh <<-'END'
		#!/bin/sh
		cd "$PBS_O_WORKDIR"
		echo "$PBS_JOBID" >>runs
		until [ -e go ]; do sleep 0.05; done
	END
}

runs_are() { [ "$(wc -l <runs)" -eq "$1" ]; } 2>/dev/null
states() { qstat -xt 2>/dev/null | awk 'NR > 2 { printf "%s", $5 }'; }
listed_are() { [ "$(ids qselect -x)" = "$1" ]; }

@test "a restore from an old backup reruns nothing until asked, and gives no number twice" {
	qsub -- true
	run_all_jobs
	qsub job.sh
	qsub -J 1-3%1 job.sh
	qsub -W depend=afterok:2 job.sh
	wait_until after_pass runs_are 2
	prints 'qadm backup old'
	assert_equal "$(stat -c %a old)" 600
	touch go
	qsub job.sh
	run_all_jobs
	runs_are 6

	assert_contains "$(qadm restore old)" "Unfinished jobs: 3, with 2 runs under way"
	sched --until-idle
	assert_equal "$(states)" FHBHHHH
	runs_are 6
	assert_equal "$(ids qsub -- true)" 1000005
	qrls -h s 2 3 4
	run_all_jobs
	runs_are 11
	assert_equal "$(qstat -x -f -F json | jq -c '[.Jobs[].Exit_status]')" "[0,0,0,0,0]"
}

@test "a damaged spool is replaced by moving it away and restoring, and a large one fits" {
	head -c 9000000 /dev/zero | tr '\0' '#' >large.sh
	for _ in 1 2 3; do qsub -h large.sh; done
	qadm backup saved
	: >"$TICKQ_HOME/spool/jobs.mdb"
	assert_refused 1 "qadm restore" qstat
	mv "$TICKQ_HOME/spool" old-spool
	qadm restore saved
	qrls -h us 1 2 3
	run_all_jobs
	assert_equal "$(attribute 3 Exit_status)" 0
}

@test "a job that outlives its spool is found and ended as the restore says" {
	qsub job.sh
	wait_until after_pass runs_are 1
	qadm backup saved
	mv "$TICKQ_HOME/spool" old-spool
	assert_contains "$(qadm restore saved)" 'pgrep -af tickq-shepherd'
	survivor() { pgrep -af tickq-shepherd | grep -F "$TICKQ_HOME/spool/" | grep '/1\.1$'; }
	is_gone() { ! survivor; }
	kill "$(survivor | cut -d ' ' -f 1)"
	wait_until is_gone
	assert_equal "$(states)" H
}

@test "a sched that was running makes way for one that knows the restored spool" {
	configure 'kill_delay = 1' 'login_shell = false' 'node "localhost" { cores = 2 }'
	qsub -h -- true
	qadm backup saved
	qsub job.sh
	wait_until runs_are 1
	assert_refused 1 "unfinished jobs" qadm restore saved
	qadm restore --force saved
	qrls -h us 1
	wait_for_end 1
	assert_equal "$(attribute 1 Exit_status) $(pbsnodes -l)" "0 "
}

@test "what is not a whole backup is refused, and the spool stays as it was" {
	qsub -h -- true
	qdel 1
	qadm backup good
	head -c -4096 good >short
	: >empty
	each refuses <<-'END'
		qadm restore short | 1 | short is damaged | it is cut short | give a whole file
		qadm restore empty | 1 | empty is damaged | give a whole file
		qadm restore job.sh | 1 | job.sh is damaged
		qadm restore . | 1 | is a folder | jobs.mdb
		qadm restore missing | 1 | No such file
		qadm restore "$TICKQ_HOME/spool/jobs.mdb" | 1 | the spool itself
		qadm backup job.sh | 1 | --force
		qadm backup --force "$TICKQ_HOME/spool/jobs.mdb" | 1 | the spool itself
		qadm backup missing/x | 1 | missing/x
		(ulimit -f 8; qadm backup large) | 1 | large
		qadm backup | 2 | name one file
	END
	assert_equal "$(echo large*) $(states) $(ids qsub -h -- true)" "large* F 2"
}

@test "keep_history removes finished jobs with their tasks, and leaves those that have not finished" {
	quiet_site 'keep_history = 1'
	qsub -J 1-3 -- true
	qsub -h -W depend=afterok:1 -- true
	qsub -- true
	wait_until after_pass listed_are 2
	assert_refused 153 "Unknown Job Id" tracejob '1[2]'
	qrls 2
	quiet_site
	run_all_jobs
	assert_equal "$(attribute 2 Exit_status)" 0
}
