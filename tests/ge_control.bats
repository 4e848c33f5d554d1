#!/usr/bin/env bats
# Grid Engine's commands that control jobs and show the site.
# shellcheck disable=SC2016,SC2154 # scripts are written in single quotes; run sets $stderr

load helpers
load table

setup() {
	setup_instance
	quiet_site
	ME=$(id -un)
	export ME
}

ge() { TICKQ_DIALECT=ge "$@"; }
job() { qsub -terse -cwd "$@" <<<'exec sleep 1000' >/dev/null; }

# answers COMMAND-LINE STATUS [TEXT]: as `prints`, in Grid Engine's dialect, and all on stdout.
answers() {
	local printed code=0
	printed=$(TICKQ_DIALECT=ge eval "$1" 2>"$BATS_TEST_TMPDIR/stderr") || code=$?
	printed=${printed//$'\n'/ }
	assert_equal "$code: $printed$(<"$BATS_TEST_TMPDIR/stderr")" "$2: $(eval "printf %s \"${3-}\"")"
}

@test "qdel takes ids, names, patterns, tasks and users, and goes on after a failure" {
	for name in one two1 two2 four; do job -N "$name"; done
	job -t 1-9
	job
	each answers <<-'END'
		qdel one | 0 | $ME has deleted job 1
		qdel 1 'two*' 2 | 1 | denied: job \"1\" does not exist $ME has deleted job 2 $ME has deleted job 3
		qdel absent | 1 | The job absent of user(s) $ME does not exist
		qdel -u nobody 4 | 1 | The job 4 of user(s) nobody does not exist
		qdel 5.2,4 | 0 | $ME has deleted job-array task 5.2 $ME has deleted job 4
		qdel 5 -t 3-7:2 | 0 | $ME has deleted job-array tasks 3-7:2 of job 5
		qdel 5.2 | 1 | job \"5\" task \"2\" does not exist
		qdel -u "$ME" | 0 | $ME has deleted job 5 $ME has deleted job 6
		qdel -u "$ME" | 1 | There is no job registered for the following users: $ME
	END
	nothing_live
}

@test "the arguments settle the dialect of qdel, qhold and qrls" {
	job -N one -t 1-3
	each prints <<-'END'
		qhold 1.2 | modified hold of job-array task 1.2
		qrls 1 -t 2 | modified hold of job-array task 1.2
		qhold '1[]'
		qrls '1[]'
		ge qdel -W force '1[3]'
		qdel one | $ME has deleted job 1
	END
}

@test "qhold and qrls say which holds changed" {
	job
	job -t 1-3
	each answers <<-'END'
		qhold 1 | 0 | modified hold of job 1
		qhold 1 | 0
		qhold -h os 1 | 0 | modified hold of job 1
		qrls -h us 1 | 0 | modified hold of job 1
		qhold 2.2-3 | 0 | modified hold of job-array task 2.2 modified hold of job-array task 2.3
		qrls 2.1-2 9 | 3 | modified hold of job-array task 2.2 denied: job \"9\" does not exist
	END
	assert_equal "$(attribute 1 Hold_Types) $(attribute '2[2]' Hold_Types) $(attribute '2[3]' Hold_Types)" "o n u"
}

@test "a bad command line changes nothing" {
	job
	each refuses <<-'END'
		ge qdel | 1 | name at least one job
		ge qdel 1 -t x | 1 | x
		ge qdel 1 -u '' | 1 | names no user
		ge qhold -h x 1 | 7 | letters from uos
		ge qhold -h n 1 | 7 | names no hold
		ge qrls -t 1 | 5 | -t
		qmod 1 | 1 | put an option
		qmod -rj 1 -sq all.q | 1 | does not suspend
		qmod -s all.q@n1 | 1 | does not suspend
	END
	state_is 1 Q
}

@test "qmod suspends, resumes and reruns a job, and qdel ends it" {
	job -r n
	answers 'qmod -sj 1' 0 'Modify operation can not be applied on job-array task 1.1 in pending/hold state'
	wait_until after_pass state_is 1 R
	each answers <<-'END'
		qmod -sj 1 -sj 1 | 0 | $ME - suspended job 1 $ME - job 1 is already suspended
		attribute 1 job_state | 0 | S
		qmod -usj 1 9 | 1 | $ME - unsuspended job 1 invalid queue or job \"9\"
		qmod -cj 1 | 1 | Job 1 is not in error state
		qmod -rj 1 | 0 | The job 1 is not restartable
		qmod -f -rj 1 | 0 | Forced rescheduling of job 1 on host localhost
	END
	started_again() { [ "$(attribute 1 run_count)" = 2 ]; }
	wait_until after_pass started_again
	answers 'qdel 1; qdel 1' 0 '$ME has registered the job 1 for deletion job 1 is already in deletion'
	run_all_jobs
}

@test "qmod -cj lets a job in error run again" {
	qsub -terse -cwd <<<'[ -e mended ] || exit 100'
	wait_until after_pass state_is 1 H
	touch mended
	assert_contains "$(qmod -cj 1)" "cleared error state of job 1"
	run_all_jobs
	assert_equal "$(attribute 1 Exit_status)" 0
}
