#!/usr/bin/env bats
# Grid Engine's jobs as they run, and qrsh and qlogin.
# shellcheck disable=SC2016,SC2154 # scripts are written in single quotes; run sets $stderr

load helpers
load table

setup() {
	setup_instance
	configure 'login_shell = false' 'notify_delay = 1' \
		'node "localhost" { cores = 4  memory = "8gb" }'
}

# ran SCRIPT OPTION...: runs it to its end, and prints what it wrote.
ran() {
	rm -f out
	qsub -sync y -cwd -j y -o out "${@:2}" <<<"$1" >/dev/null && cat out
}

@test "a job has Grid Engine's variables, arguments, input and umask" {
	echo 'echo "$JOB_ID $JOB_NAME $NSLOTS $PE $SGE_TASK_ID $RESTARTED $SGE_O_WORKDIR ${PBS_JOBID-none}"
		echo "$1|$2|$A|${UNSET-missing}|$(umask)|$(cat)"; cut -d" " -f2,4 "$PE_HOSTFILE"
		[ "$JOB_SCRIPT" = "$0" ] && [ "$TMP" = "$TMPDIR" ] && [ -x "$SGE_ROOT/bin/$ARC/qrsh" ]' >job.sh
	echo given >input
	qsub -sync y -cwd -pe smp 2 -i input -v A=1,UNSET job.sh 'a b' -N
	assert_equal "$(cat job.sh.o1)" "1 job.sh 2 smp undefined 0 $PWD none
a b|-N|1||0022|given
2 UNDEFINED"
	assert_equal "$(stat -c %a job.sh.e1)" 644
}

@test "tasks know their range, and add to a file that they share" {
	echo old >out
	qsub -sync y -cwd -o out -t 2-7:3 -tc 1 -b y echo '$SGE_TASK_ID $PBS_ARRAY_INDEX $PBS_ARRAYID' \
		'$SGE_TASK_FIRST $SGE_TASK_LAST $SGE_TASK_STEPSIZE'
	assert_equal "$(cat out)" $'old\n2 2 2 2 7 3\n5 5 5 2 7 3'
	[ -e echo.e1.5 ]
}

@test "-b y goes through a shell unless -shell n, and -S wins over #!" {
	qsub -sync y -o out -b y echo 'a   b' '$JOB_ID' '; pwd'
	qsub -sync y -o out -b y -shell n echo 'a   b' '$JOB_ID'
	assert_equal "$(cat ~/out)" "a b 1"$'\n'"$HOME"$'\na   b $JOB_ID'
	assert_equal "$(ran $'#!/bin/false\r\necho ran\r' -S /bin/sh)" ran
}

@test "-sync y gives each ending, and fails for a deleted job" {
	run --separate-stderr qsub -sync y -terse -t 1-3 -b y 'exit $((SGE_TASK_ID * 2 - 2))'
	assert_equal "$status $output" $'2 1.1-3:1\nJob 1.1 exited with exit code 0.'
	assert_equal "$stderr" $'Job 1.2 exited with exit code 2.\nJob 1.3 exited with exit code 4.'
	prints "qsub -sync y -terse -b y 'kill -9 \$\$'" '2 Job 2 exited because of signal SIGKILL (status 1)'
	{ wait_for_state 3 H && qdel 3; } &
	prints 'qsub -sync y -terse -h -b y true' '3 Unable to run job 3 (status 1)'
	wait $!
}

@test "ending a qsub -sync y deletes its job" {
	qsub -sync y -h -b y true &
	wait_for_state 1 H
	kill $!
	wait_for_end 1
}

@test "exit 99 runs a job again, and exit 100 holds it and those that wait for it" {
	assert_equal "$(ran 'echo $RESTARTED; [ $RESTARTED = 1 ] || exit 99')" $'0\n1'
	qsub -cwd -N stuck <<<'[ -e mended ] || { touch tried; exit 100; }'
	qsub -cwd -hold_jid 'stu*' -b y touch after
	wait_until test -e tried
	wait_for_state 2 H
	[ ! -e after ]
	touch mended
	qrls 2
	wait_until test -e after
}

@test "s_rt and -notify warn a job, and --renew runs it again" {
	assert_equal "$(ran 'trap "echo warned; exit" USR1; sleep 60 & wait' -l s_rt=5 | grep -c warned)" 1
	qsub -cwd -notify <<<'trap ": >warned" USR2; touch ready; while :; do sleep 0.05; done'
	wait_until test -e ready
	qdel 2
	wait_for_end 2
	[ -e warned ]
	ran '[ "$TICKQ_RERUN" = renewed ] || sleep 60' --renew 1 -l h_rt=5
}

@test "-V passes none of a job's own variables to the jobs that it submits" {
	echo 'echo "${PE-no} ${PE_HOSTFILE-no} ${SGE_TASK_ID-no} ${JOB_ID-no} ${PBS_ARRAYID-no} $KEPT"' >child.sh
	ran 'qsub -V -cwd -sync y -o ge child.sh; qsub -V -W block=true -o pbs child.sh' -pe smp 2 -t 3 -v KEPT=yes
	assert_equal "$(cat ge pbs)" $'no no undefined 2 no yes\nno no no no no yes'
}

@test "a script with #PBS lines has PBS's variables under Grid Engine's options" {
	assert_equal "$(ran $'#PBS -l ncpus=2\necho $PBS_O_WORKDIR $NCPUS $NSLOTS')" "$PWD 2 2"
}

@test "-now y and qrsh start at once or not at all, and a range takes what is free" {
	run --separate-stderr qsub -now y -pe smp 3 -b y sleep 60
	assert_contains "$stderr" "Your immediate job 1 has been successfully scheduled."
	refuses 'qsub -now y -pe smp 2 -b y true' 1 'could not be scheduled'
	refuses 'qrsh -pe smp 2 true' 1 'Your "qrsh" request could not be scheduled'
	assert_equal "$(ran 'echo $NSLOTS' -pe smp 1-4)" 1
	{ wait_for_state 3 Q && qdel 1; } &
	prints 'qrsh -now n -pe smp 2 echo \$NSLOTS' 2
	wait $!
}

@test "qrsh carries a command's streams and status, with no terminal" {
	run --separate-stderr qrsh -cwd 'tr a-z A-Z; pwd >&2; exit 3' <<<text
	assert_equal "$status $output $stderr" "3 TEXT $PWD"
	wait_for_end 1
	assert_equal "$(attribute 1 Exit_status)" 3
	prints "qrsh -noshell echo '\$JOB_ID'" '\$JOB_ID'
	prints 'qrsh -nostdin wc -c <<<text' 0
	assert_contains "$(qrsh <<<'echo $JOB_NAME in $PWD')" "QRLOGIN in $HOME"
	assert_equal "$(ran 'qrsh -inherit -nostdin -V localhost echo \$JOB_ID')" 5
}

@test "qlogin gives a shell on a terminal" {
	run script -qec qlogin /dev/null <<<'test -t 0 && echo "at $JOB_NAME"; exit 4'
	assert_contains "$output" 'Your job 1 ("QLOGIN") has been submitted'
	assert_contains "$output" 'at QLOGIN'
	assert_equal "$status" 4
	refuses 'qlogin hostname' 1 'use qrsh'
}
