#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # scripts are written in single quotes; run sets $stderr

load helpers
load table

setup() {
	setup_instance
	quiet_site
	server=$(server_name)
	# It leaves its pid in pid.NUMBER or pid.NUMBER.INDEX, and notes the signals that it traps.
	cat >job.sh <<-'END'
		#!/bin/sh
		cd "$PBS_O_WORKDIR"
		me=${PBS_JOBID%%[.[]*}${PBS_ARRAY_INDEX:+.$PBS_ARRAY_INDEX}
		for signal in USR1 USR2 $TRAP; do trap "echo $signal >>signals.$me" $signal; done
		echo $$ >pid.$me
		while :; do sleep 600 & wait; done
	END
}

started() { for name; do wait_until after_pass test -s "pid.$name"; done; }
reaches() { wait_until after_pass state_is "$1" "$2"; }
states() { qstat -xt 2>/dev/null | awk 'NR > 2 { printf "%s", $5 }'; }
states_are() { [ "$(states)" = "$1" ]; }
process_is() { [[ $(ps -o stat= -p "$(cat "pid.$1")") == ["$2"]* ]]; }
got_signals() { [ "$(paste -sd ' ' "signals.$1" 2>/dev/null)" = "$2" ]; }

@test "qdel ends a waiting job silently, and it never runs" {
	qsub job.sh
	qsub -h job.sh
	qsub -a 206801010000 job.sh
	prints 'qdel 1 "2.$server" 3'
	sched
	assert_equal "$(states)" FFF
	assert_equal "$(attribute 1 'substate, .Jobs[].stime')" $'91\nnull'
	assert_contains "$(attribute 1 comment)" "deleted by $(id -un)"
}

@test "qdel sends TERM, and KILL to a job that outlasts the delay" {
	qsub job.sh
	qsub -v TRAP=TERM job.sh
	started 1 2
	qdel 1 2
	qdel 2
	run_all_jobs
	assert_equal "$(attribute 1 Exit_status) $(attribute 2 Exit_status)" "271 265"
	got_signals 2 TERM
}

@test "qdel -W force finishes the job at once, and the next pass ends its processes" {
	qsub job.sh
	started 1
	qdel -W force 1
	assert_equal "$(states)" F
	wait_until after_pass none_running tickq-shepherd
}

@test "qdel -x drops the record too, and the number is not used again" {
	qsub job.sh
	qsub job.sh
	qdel 1
	qdel -x 1 2
	refuses 'qstat -x 1 2' 153 "Unknown Job Id 1.$server" "Unknown Job Id 2.$server"
	assert_equal "$(ids qsub job.sh)" 3
}

@test "qdel takes one task, a range of tasks, or the whole array by its number" {
	qsub -J 1-6%2 job.sh
	started 1.1 1.2
	qdel '1[4-5]'
	assert_equal "$(states)" BRRQXXQ
	qdel "1[1].$server"
	started 1.3
	assert_equal "$(states)" BXRRXXQ
	qdel 1
	run_all_jobs
	assert_equal "$(states)" FXXXXXX
	assert_equal "$(echo pid.*)" "pid.1.1 pid.1.2 pid.1.3"
}

@test "an array ends when the last of its waiting tasks is deleted" {
	qsub -J 1-2 job.sh
	qdel '1[1]' '1[2]'
	assert_equal "$(states)" FXX
}

@test "a range of tasks may span indices that the array does not have" {
	qsub -J 0-8:2 job.sh
	qdel '1[2-6]'
	assert_equal "$(states)" QQXXXQ
}

@test "a bad id among several fails the command, and the rest are still served" {
	qsub job.sh
	qsub job.sh
	refuses 'qhold 1 99 2' 153 "qhold: Unknown Job Id 99.$server"
	assert_equal "$(states)" HH
	refuses 'qdel 1 99 2' 153 "qdel: Unknown Job Id 99.$server"
	assert_equal "$(states)" FF
}

@test "an id may keep the newline that qsub printed" {
	local dialect id
	for dialect in pbs torque ge; do
		id=$(TICKQ_DIALECT=$dialect qsub job.sh | grep -Eo '[0-9]+(\.[^ ]+)?')$'\n'
		run -0 env TICKQ_DIALECT=$dialect qhold " $id"
		[ $dialect = ge ] || assert_equal "$output" ""
		state_is "$id" H
		TICKQ_DIALECT=$dialect qdel "$id"
	done
	assert_equal "$(states)" FFF
}

@test "each command refuses unknown and finished jobs in the words of PBS" {
	qsub job.sh
	qdel 1
	qsub -J 1-2 job.sh
	for command in qdel qhold qrls qsig 'qalter -N x'; do
		each refuses <<-END
			$command 99 | 153 | ${command%% *}: Unknown Job Id 99.$server
			$command 1 | 35 | ${command%% *}: Job has finished
			$command '2[3]' | 153 | Unknown Job Id 2[3].$server
			$command '' | 153 | Unknown Job Id
			$command 2x | 153 | Unknown Job Id 2x
			$command 18446744073709551618 | 153 | Unknown Job Id
			$command | 2 | usage: ${command%% *}
		END
	done
	assert_equal "$(states)" FQQQ
}

@test "bad options and wrong states are refused, and change nothing" {
	qsub job.sh
	started 1
	qsub -J 1-2 job.sh
	qsub job.sh
	each refuses <<-'END'
		qdel -W gently 3 | 2 | force
		qhold -h x 3 | 2 | qhold: illegal -h value
		qrls -h x 3 | 2 | qrls: illegal -h value
		qrls 1 | 168 | qrls: Request invalid for state of job 1.
		qalter -N new '2[1]' | 168 | Request invalid for state of job 2[1]. | whole array
		qsig 3 | 168 | qsig: Request invalid for state of job 3. | not running
		qsig -s suspend 2 | 168 | not running
		qsig -s resume 1 | 168 | Request invalid for state of job 1.
		qsig -s NOSUCH 1 | 2 | qsig: illegal -s value | NOSUCH
		qsig -s 4294967311 1 | 2 | qsig: illegal -s value
		qalter 3 | 2 | what to change
		qalter -J 1-2 3 | 2 | -J
		qalter -W block=true 3 | 2 | qsub
		qalter -l ncpus=2 1 | 167 | qalter: Cannot modify attribute while job running  1.
		qalter -o other 1 | 167 | Cannot modify attribute
		qalter -a 206801010000 1 | 167 | Cannot modify attribute
	END
	assert_equal "$(states)" RQQQQ
}

@test "a held job does not start until each of its holds is released" {
	qsub job.sh
	prints 'qhold 1 && qhold 1 && qhold -h os 1'
	assert_equal "$(attribute 1 Hold_Types)" uos
	prints 'qrls 1'
	sched
	assert_equal "$(states) $(attribute 1 Hold_Types)" "H os"
	qrls -h so 1
	assert_equal "$(states) $(attribute 1 Hold_Types)" "Q n"
	started 1
}

@test "qrls leaves a job waiting for its dependency or its time" {
	qsub job.sh
	qsub -h -W depend=afterok:1 job.sh
	qsub -h -a 206801010000 job.sh
	qrls 2 3
	assert_equal "$(states)" QHW
}

@test "holding a begun array lets its running tasks go on, and starts no more" {
	qsub -J 1-2%1 job.sh
	started 1.1
	qhold 1
	state_is '1[1]' R
	qdel '1[1]'
	reaches '1[1]' X
	sched
	state_is '1[2]' H
	qrls '1[]'
	started 1.2
}

@test "qalter changes what is named, and keeps the rest" {
	alters() { prints "qalter $1 2" && prints "attribute 2 '$2'" "$3"; }
	qsub -h job.sh
	qsub -l ncpus=2,mem=1gb,walltime=60 job.sh
	each alters <<-'END'
		-N new | Job_Name | new
		-A grant | Account_Name | grant
		-P chem | project | chem
		-p -7 | Priority | -7
		-r n | Rerunable | False
		-j oe | Join_Path | oe
		-S /bin/sh | Shell_Path_List | /bin/sh
		-o log | Output_Path|sub("^[^:]*:"; "") | $PWD/log
		-l walltime=2:00:00 | Resource_List|.walltime, .select | 02:00:00 1:ncpus=2:mem=1gb
		-l mem=3gb | Resource_List|.walltime, .select | 02:00:00 1:ncpus=2:mem=3gb
		-l ncpus=4 | Resource_List.select | 1:ncpus=4:mem=3gb
		-l select=2:ncpus=3 | Resource_List|.ncpus, .mem, .walltime | 6 null 02:00:00
		-a 206801010000 | job_state | W
		-a 200101010000 | job_state | Q
		-h u | job_state | H
		-h n | job_state | Q
		-W depend=afterok:1 | job_state | H
		-W depend= | job_state | Q
		-p 1 | Job_Name, .Jobs[].Account_Name, .Jobs[].Rerunable | new grant False
	END
}

@test "a refused qalter changes nothing" {
	qsub -h -N old job.sh
	qsub -W depend=afterok:1 job.sh
	local before
	before=$(qstat -f)
	each refuses <<-'END'
		qalter -N new -l ncpus=64 1 | 188 | 64 cores | 8
		qalter -N new -l walltime=soon 1 | 166 | soon
		qalter -N new -l waltime=60 1 | 187 | did you mean walltime
		qalter -N new -o missing/x 1 | 1 | /missing
		qalter -N new -W depend=afterok:99 1 | 153 | 99
		qalter -N new -W depend=afterok:1 1 | 166 | wait for itself
		qalter -N new -W depend=afterok:2 1 | 166 | wait for itself
		qalter -N new -W max_run_subjobs=2 1 | 166 | array
	END
	assert_equal "$(qstat -f)" "$before"
}

@test "an altered job runs as altered, with a path relative to where qalter ran" {
	qsub <<<'echo "$PBS_JOBNAME $NCPUS $(umask)"'
	mkdir sub
	(cd sub && qalter -N new -l ncpus=3 -o log -W umask=027 1)
	run_all_jobs
	assert_equal "$(cat sub/log)" "new 3 0027"
}

@test "a walltime shortened while the job runs is enforced" {
	qsub -l walltime=1:00:00 job.sh
	started 1
	qalter -l walltime=1 1
	run_all_jobs
	assert_equal "$(attribute 1 Exit_status)" -29
}

@test "qalter on an array reaches its running tasks, and can raise its limit" {
	qsub -J 1-3%1 -l walltime=600 job.sh
	started 1.1
	qalter -l walltime=1200 -W max_run_subjobs=2 1
	started 1.2
	assert_equal "$(states)" BRRQ
	assert_equal "$(qstat -tf | grep -c 'Resource_List.walltime = 00:20:00')" 4
}

@test "qsig takes a name or a number, delivers each signal once, and sends TERM by default" {
	qsub job.sh
	started 1
	prints 'qsig -s USR1 1'
	wait_until after_pass got_signals 1 USR1
	qsig -s SIGUSR2 1
	wait_until after_pass got_signals 1 "USR1 USR2"
	qsig -s "$(kill -l USR1)" 1
	wait_until after_pass got_signals 1 "USR1 USR2 USR1"
	qsig 1
	run_all_jobs
	assert_equal "$(attribute 1 Exit_status)" 271
	got_signals 1 "USR1 USR2 USR1"
}

@test "qsig reaches one task, or every running task of an array" {
	qsub -J 1-3%2 job.sh
	started 1.1 1.2
	qsig -s USR1 '1[2]'
	wait_until after_pass got_signals 1.2 USR1
	qsig -s USR2 1
	wait_until after_pass got_signals 1.2 "USR1 USR2"
	wait_until after_pass got_signals 1.1 USR2
}

@test "suspend stops a job's processes and keeps its cores, until resume" {
	qsub -l ncpus=8 job.sh
	started 1
	qsub job.sh
	qsig -s suspend 1
	wait_until after_pass process_is 1 T
	assert_equal "$(states)" SQ
	qsig -s resume 1
	wait_until after_pass process_is 1 SR
	assert_equal "$(states)" RQ
}

@test "the tasks of an array are suspended together, resumed singly, and can be deleted meanwhile" {
	qsub -J 1-2 job.sh
	started 1.1 1.2
	qsig -s suspend 1
	wait_until after_pass process_is 1.1 T
	wait_until after_pass process_is 1.2 T
	qsig -s resume '1[1]'
	wait_until after_pass states_are BRS
	qdel 1
	run_all_jobs
	assert_equal "$(attribute '1[2]' Exit_status)" 271
}

@test "an empty name, as of a variable that is not set, is refused as such" {
	assert_refused 153 'Unknown Job Id "" is empty' qdel ''
	assert_refused 153 'is a shell variable not set?' qstat ''
	assert_refused 170 'is a shell variable not set?' qstat -Q ''
}

@test "qalter lets no output replace the script, in either dialect" {
	echo 'echo hello' >job.sh
	ln -s job.sh link
	qsub -h job.sh
	qsub -h -cwd job.sh
	qsub -h -wd /tmp -o job.sh job.sh
	qsub -h -J 1-2 job.sh
	for change in '-o job.sh 1' '-e link 1' '-o job.sh 2' '-cwd -e job.sh 2' '-cwd 3' '-o job.sh 4[]' "-o job.sh $(seq -s ' ' 50 10 500) 3 1 1"; do
		# shellcheck disable=SC2086 # several words
		run -1 qalter $change
		assert_contains "$output" 'would overwrite its script'
	done
	run -1 qalter -wd "$PWD/missing" 2
	assert_contains "$output" 'in which the job would start, does not exist'
	run -1 qalter -cwd -o missing/out 2
	assert_contains "$output" 'make it with mkdir -p'
	qsub -h -cwd -N other -o '$JOB_NAME' job.sh
	assert_refused 1 'would overwrite its script' qalter -N job.sh 5
	assert_refused 153 'Unknown Job Id 9' qalter -o job.sh 9
	qalter -o other 1 2
}
