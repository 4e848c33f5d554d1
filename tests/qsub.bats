#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # scripts are written in single quotes; run sets $stderr

load helpers
load scenes
load table

setup() {
	setup_instance
	quiet_site
	printf '#!/bin/sh\necho out\necho err >&2\n' >job.sh
}

# stores OPTIONS ATTRIBUTE VALUE
stores() {
	local id
	id=$(eval "qsub $1 job.sh" 2>&1) && prints "attribute '$id' '$2'" "$3"
}

# plans OPTIONS FILTER VALUE
plans() { prints "qsub --dry-run --json $1 job.sh | jq -r '$2'" "$3"; }

assert_no_jobs() { assert_equal "$(qselect -x)" ""; }

@test "qsub prints one id, counting from 1, and nothing on stderr" {
	local server
	server=$(server_name)
	assert_equal "$(qsub job.sh 2>&1)" "1.$server"
	assert_equal "$(qsub -m abe -l jobfs=1gb -c s -R oe -v NOT_SET job.sh 2>&1)" "2.$server"
	assert_equal "$(qsub -J 1-3 job.sh 2>&1)" "3[].$server"
}

@test "-z prints nothing and still submits" {
	assert_equal "$(qsub -z job.sh 2>&1)" ""
	assert_equal "$(ids qselect)" 1
}

@test "a job with no options has the documented defaults, and no limit on time or memory" {
	qsub job.sh
	assert_equal "$(attribute 1 'Job_Name, .Jobs[].queue, .Jobs[].project' | paste -sd ' ')" \
		"job.sh workq _pbs_project_default"
	run attribute 1 '"Rerunable", (.Jobs[] | .Priority, .Hold_Types, .Join_Path, .Keep_Files,
		.Mail_Points, .Checkpoint, .job_state, (.Resource_List | .ncpus, .mem, .walltime))'
	assert_equal "${lines[*]}" "True 0 n n n a u Q 1 null null"
}

@test "each option is recorded under its attribute" {
	each stores <<-'END'
		-N relax | Job_Name | relax
		-Nglued | Job_Name | glued
		-N=psij | Job_Name | psij
		-N parsl.x.1712.34 | Job_Name | parsl.x.1712.34
		-N 1st | Job_Name | 1st
		-N first -N last | Job_Name | last
		-A 'grant 7' | Account_Name | grant 7
		-P chem | project | chem
		-q long | queue | long
		-q long@head | queue | long
		-q @head | queue | workq
		-q default | queue | workq
		-p -1024 | Priority | -1024
		-p 1023 | Priority | 1023
		-p +5 | Priority | 5
		-r n | Rerunable | False
		-r y | Rerunable | True
		-h | job_state | H
		-hV | Hold_Types | u
		-S /bin/bash | Shell_Path_List | /bin/bash
		-j oe | Join_Path | oe
		-j eo | Join_Path | eo
		-k oed | Keep_Files | oed
		-m bea | Mail_Points | bea
		-M a@example.org | Mail_Users | a@example.org
		-u "$(id -un)" -f -c n | job_state | Q
		-W group_list=anything | group_list | anything
		-J 0-9:2 | array_indices_submitted | 0-8:2
		-J 1-9%2 | max_run_subjobs | 2
		-J 1-9 -W max_run_subjobs=3 | max_run_subjobs | 3
		-W depend=afterok:1:2,afterany:3 | depend | afterok:1.$(server_name):2.$(server_name),afterany:3.$(server_name)
		-W depend=after:1 | substate | 22
		-l select=2:ncpus=3:mem=1gb | Resource_List.select | 2:ncpus=3:mem=1gb
		-l select=2:ncpus=3:mem=1gb | Resource_List.mem | 2gb
		-l nodes=1:ppn=2 | Resource_List.select | 1:ncpus=2:mpiprocs=2
		-l nodes=1:ppn=2 | Resource_List.place | scatter
		-l place=excl:pack | Resource_List.place | pack:excl
		-l walltime=100:0:0 | Resource_List.walltime | 100:00:00
		-l cput=90 | Resource_List.cput | 00:01:30
	END
}

@test "sizes are read in powers of 1024, in any case" {
	each plans <<-'END'
		-l mem=2000000 | .mem_bytes | 2000000
		-l mem=4096B | .mem_bytes | 4096
		-l mem=2048kB | .mem_bytes | 2097152
		-l mem=2048K | .mem_bytes | 2097152
		-l mem=3MB | .mem_bytes | 3145728
		-l mem=1mw | .mem_bytes | 8388608
		-l mem=0.03125tb | .mem_bytes | 34359738368
	END
}

@test "a script is named after its file, or STDIN when it is piped in" {
	mkdir sub
	cp job.sh sub/1.sh
	qsub sub/1.sh
	qsub <job.sh
	qsub - <job.sh
	assert_equal "$(qstat -f -F json | jq -r '[.Jobs[].Job_Name] | join(" ")')" "1.sh STDIN STDIN"
}

@test "the script is copied at submission" {
	qsub job.sh
	rm job.sh
	run_all_jobs
	assert_equal "$(cat job.sh.o1)" out
}

@test "-- runs a program with its arguments untouched by any shell" {
	qsub -o words -- printf '[%s]' 'a  b' '$HOME' '*' '' '; exit 3' $'x\ny' -N $'\xff'
	chmod +x job.sh
	qsub -o relative -- ./job.sh
	run_all_jobs
	assert_equal "$(cat words)" $'[a  b][$HOME][*][][; exit 3][x\ny][-N][\xff]'
	assert_equal "$(cat relative)" out
}

@test "-S chooses the interpreter over the script's first line" {
	printf '#!/bin/false\necho "${BASH_VERSION:+bash}"\n' >job.sh
	qsub -S "$(command -v bash)" job.sh
	run_all_jobs
	assert_equal "$(cat job.sh.o1)" bash
}

@test "-v sets, copies and unquotes variables" {
	export COPIED='a,b "c"'
	each stores <<-'END'
		-v A=1,B=2 | Variable_List.B | 2
		-v COPIED | Variable_List.COPIED | $COPIED
		-v "A='x,y',B=2" | Variable_List.A | x,y
		-v 'A="x,y"' | Variable_List.A | x,y
		-v 'A=x\,y' | Variable_List.A | x,y
		-v A=b=c | Variable_List.A | b=c
		-v "A=it's" | Variable_List.A | it's
		-v A= | Variable_List.A
		-v A=1 -v A=2 | Variable_List.A | 2
		-v A=1 | Variable_List.COPIED | null
		-V -v COPIED=named | Variable_List.COPIED | named
		-V -V | Variable_List.COPIED | $COPIED
		-h | Variable_List.PBS_O_WORKDIR | $PWD
	END
}

@test "a variable reaches the job byte for byte under -v and -V, and not otherwise" {
	export ODD=$'a,b \'c\' "d" \\ $(x) `y`\n\t\xff\e[1m'
	printf '#!/bin/sh\nprintf %%s "${ODD-unset}"\n' >job.sh
	qsub -v ODD job.sh
	qsub -V job.sh
	qsub job.sh
	run_all_jobs
	assert_equal "$(cat job.sh.o1)" "$ODD"
	assert_equal "$(cat job.sh.o2)" "$ODD"
	assert_equal "$(cat job.sh.o3)" unset
}

@test "-V from inside a job does not pass on that job's identity" {
	printf '#!/bin/sh\necho "$PBS_JOBID ${PBS_ARRAY_INDEX-none} $PBS_O_WORKDIR"\n' >job.sh
	id=$(PBS_JOBID=77.old PBS_ARRAY_INDEX=4 PBS_O_WORKDIR=/old qsub -V job.sh)
	run_all_jobs
	assert_equal "$(cat job.sh.o1)" "$id none $PWD"
}

@test "-a makes the job wait until the time given" {
	each stores <<-'END'
		-a 206803021015.30 | Execution_Time | Fri Mar  2 10:15:30 2068
		-a 6803021015 | Execution_Time | Fri Mar  2 10:15:00 2068
		-a 206802291015 | job_state | W
		-a 206802291015 | substate | 30
		-a 200101010000 | job_state | Q
	END
}

@test "-a with a time that has passed advances the smallest field left out" {
	at_noon() { pretend PRETEND_AHEAD=$(($(date -d '2030-07-01 12:00' +%s) - EPOCHSECONDS)) && stores "$@"; }
	each at_noon <<-'END'
		-a 1158.30 | Execution_Time | Tue Jul  2 11:58:30 2030
		-a 01010000 | Execution_Time | Wed Jan  1 00:00:00 2031
	END
}

@test "-o, -e, -j and -k put the streams in the documented files" {
	local server
	server=$(server_name)
	mkdir logs
	qsub -N plain job.sh
	qsub -o o.txt -e "$PWD/logs/e.txt" job.sh
	qsub -o logs -e logs/ job.sh
	qsub -N oe -j oe -e unused job.sh
	qsub -N eo -j eo -o unused job.sh
	qsub -N kept -k oe -o unused job.sh
	qsub -N half -k e job.sh
	qsub -k oed -o direct -e /dev/null job.sh
	qsub -N sweep -J 3-4 -e 'task^array_index^' job.sh
	qsub -o same -e same job.sh
	qsub -o "localhost:$PWD/hosted" -e 'a b;$(c)*' job.sh
	qsub -N a/b -j oe job.sh
	run_all_jobs
	rm job.sh
	assert_equal "$(cd .. && grep -r '' home work | sort)" "$(sort <<-END
		work/plain.o1:out
		work/plain.e1:err
		work/o.txt:out
		work/logs/e.txt:err
		work/logs/3.$server.OU:out
		work/logs/3.$server.ER:err
		work/oe.o4:out
		work/oe.o4:err
		work/eo.e5:out
		work/eo.e5:err
		home/kept.o6:out
		home/kept.e6:err
		work/half.o7:out
		home/half.e7:err
		work/direct:out
		work/sweep.o9.3:out
		work/sweep.o9.4:out
		work/task3:err
		work/task4:err
		work/same:out
		work/same:err
		work/hosted:out
		work/a b;\$(c)*:err
		work/a_b.o12:out
		work/a_b.o12:err
	END
	)"
	[ ! -e unused ]
}

@test "variables in an output path are expanded" {
	each plans <<-'END'
		-o '${PBS_JOBID}.log' | .output | $PWD/1.$(server_name).log
		-N n -o '$PBS_JOBNAME.$JOB_ID' | .output | $PWD/n.1
		-e '$HOME/e' | .error | $HOME/e
		-e '~/e' | .error | $HOME/e
		-o '$PBS_O_WORKDIR/o' | .output | $PWD/o
		-v RUN=7 -o 'run$RUN' | .output | $PWD/run7
		-o 'cost$' | .output | $PWD/cost\$
		-o 12:30.log | .output | $PWD/12:30.log
	END
}

@test "output files are private unless -W umask says otherwise" {
	printf '#!/bin/sh\numask\n' >job.sh
	qsub job.sh
	qsub -W umask=022 job.sh
	qsub -W umask=0 job.sh
	run_all_jobs
	assert_equal "$(stat -c %a job.sh.[oe][123] | paste -sd ' ')" "600 644 666 600 644 666"
	assert_equal "$(cat job.sh.o[123] | paste -sd ' ')" "0077 0022 0000"
}

@test "-W block=true prints the id and exits with the job's status" {
	configure 'login_shell = false'
	run --separate-stderr qsub -W block=true <<<'exit 42'
	assert_equal "$status $output $stderr" "42 1.$(server_name) "
	qsub -W block=true job.sh
	assert_equal "$(cat job.sh.o2)" out
}

@test "-W block=true exits with 3 when the job is deleted before it runs" {
	local code=0
	qsub -h -W block=true job.sh >id 3>&- &
	wait_until test -s id
	qdel "$(cat id)"
	wait $! || code=$?
	assert_equal "$code" 3
}

@test "--dry-run --json gives the totals of one task, and submits nothing" {
	run qsub --dry-run --json -N n -q q -J 1-5 -l select=2:ncpus=3:mem=1gb:ngpus=1,walltime=60 job.sh
	assert_equal "$(jq -c '[.dialect, .name, .queue, .ncpus, .ngpus, .mem_bytes, .walltime_s, .tasks,
		has("jobtype"), has("points")]' <<<"$output")" '["pbs","n","q",6,2,2147483648,60,5,true,true]'
	assert_no_jobs
	assert_equal "$(ids qsub job.sh)" 1
}

@test "--dry-run says how the request was read and when it would start, and starts no scheduler" {
	configure 'node "localhost" { cores = 8  memory = "32gb" }'
	run -0 qsub --dry-run -l ncpus=4,mem=2gb,walltime=90 -W block=true job.sh
	for text in "Nothing was submitted" "4 cores and 2gb" 00:01:30 "$PWD/job.sh.o1" "now, on localhost"; do
		assert_contains "$output" "$text"
	done
	assert_contains "$(qsub --dry-run -h job.sh)" "later: held"
	none_running sched
}

@test "a bad option is a usage error that names it" {
	each refuses <<-'END'
		qsub -Y job.sh | 2 | -Y | usage: qsub
		qsub --frobnicate job.sh | 2 | --frobnicate
		qsub -N | 2 | -N
		qsub -N '' job.sh | 2 | qsub: illegal -N value | usage: qsub
		qsub -a noon job.sh | 2 | qsub: illegal -a value
		qsub -a 2460 job.sh | 2 | qsub: illegal -a value
		qsub -a 206702291200 job.sh | 2 | qsub: illegal -a value
		qsub -j both job.sh | 2 | qsub: illegal -j value
		qsub -k x job.sh | 2 | qsub: illegal -k value
		qsub -m x job.sh | 2 | qsub: illegal -m value
		qsub -o '' job.sh | 2 | qsub: illegal -o value
		qsub -p 1024 job.sh | 2 | qsub: illegal -p value | 1023
		qsub -p -1025 job.sh | 2 | qsub: illegal -p value | -1024
		qsub -r maybe job.sh | 2 | qsub: illegal -r value
		qsub -v =1 job.sh | 2 | qsub: illegal -v value
		qsub -J 9-1 job.sh | 2 | qsub: illegal -J value
		qsub -J 1-9:0 job.sh | 2 | qsub: illegal -J value
		qsub -J 1-9%0 job.sh | 2 | qsub: illegal -J value
		qsub -J -1-3 job.sh | 2 | qsub: illegal -J value
		qsub -W umask=8 job.sh | 2 | qsub: illegal -W value
		qsub -W block=soon job.sh | 2 | qsub: illegal -W value
		qsub -W colour=red job.sh | 2 | qsub: illegal -W value | colour
		qsub -W depend=afterok: job.sh | 2 | qsub: illegal -W value | names no job
		qsub -W depend=whenever:1 job.sh | 2 | qsub: illegal -W value | whenever
		qsub job.sh argument | 2 | takes no arguments
		qsub -- | 2 | program
		qsub --json job.sh | 2 | --dry-run
	END
	assert_no_jobs
}

@test "a bad request is refused with the status of PBS, with and without --dry-run" {
	both_refuse() { refuses "qsub $1" "${@:2}" && refuses "qsub --dry-run --json $1" "${@:2}"; }
	printf '\177ELF\0\0\0' >binary
	each both_refuse <<-'END'
		missing.sh | 1 | qsub: script file:: No such file or directory | missing.sh
		. | 1 | qsub: script not a file
		binary | 1 | binary file | --
		-o missing/x job.sh | 1 | /work/missing | does not exist
		-e missing/ job.sh | 1 | /work/missing | does not exist
		-o job.sh/x job.sh | 1 | /work/job.sh | not a folder
		-l select=1 -l ncpus=2 job.sh | 5 | cannot be used with "select" or "place", resource is | ncpus
		-l mem=1gb,select=1 job.sh | 5 | cannot be used with "select" | mem
		-W depend=afterok:99 job.sh | 153 | qsub: Unknown Job Id 99
		-u somebody-else job.sh | 159 | qsub: Unauthorized Request
		-l walltime=soon job.sh | 166 | qsub: Illegal attribute or resource value | soon
		-l walltime=-1 job.sh | 166 | walltime
		-l walltime= job.sh | 166 | walltime
		-l mem=lots job.sh | 166 | lots
		-l mem=-1gb job.sh | 166 | -1gb
		-l ncpus=1.5 job.sh | 166 | 1.5
		-l select=0 job.sh | 166 | chunks
		-l select=1:ncpus=2+ job.sh | 166 | Illegal attribute
		-l select=1:walltime=60 job.sh | 166 | walltime | comma
		-l place=pack:scatter job.sh | 166 | place
		-l ncpu=4 job.sh | 187 | qsub: Unknown resource | did you mean ncpus
		-l ncpus=64 job.sh | 188 | qsub: Job violates queue and/or server resource limits | 64 cores | 8
		-l select=3:ncpus=3 job.sh | 188 | 9 cores | 8
		-l mem=33gb job.sh | 188 | 33gb | 32gb
		-l ngpus=3 job.sh | 188 | 3 GPUs | 2
		-l select=2,place=scatter job.sh | 188 | 2 | 1
		-l select=1:host=elsewhere job.sh | 188 | elsewhere
	END
	assert_no_jobs
	assert_equal "$(ids qsub -l ncpus=8,mem=32gb,ngpus=2 job.sh)" 1
}

@test "memory just over the node's is refused with two numbers that differ" {
	run -188 qsub -l mem=32769mb job.sh
	assert_contains "$output" 32gb
	[[ $output =~ 32769mb|32\.[0-9]*[1-9][0-9]*gb ]]
}

@test "numbers that would wrap around are refused" {
	each refuses <<-'END'
		qsub -l ncpus=4294967297 job.sh | 166 | 4294967297
		qsub -l ncpus=18446744073709551617 job.sh | 166 | ncpus
		qsub -l ngpus=4294967297 job.sh | 166 | ngpus
		qsub -l select=4294967297 job.sh | 166 | chunks
		qsub -l mem=16384pb job.sh | 166 | 16384pb
		qsub -l mem=18446744073709551617 job.sh | 166 | mem
		qsub -l mem=2048pw job.sh | 166 | 2048pw
		qsub -l walltime=18446744073709551617 job.sh | 166 | walltime
		qsub -l walltime=5124095576030432:0:0 job.sh | 166 | walltime
		qsub -l select=65536:ncpus=65536 job.sh | 188 | cores
		qsub -l select=256:mem=64pb job.sh | 188 | limit
		qsub -l procs=256,pmem=64pb job.sh | 190 | limit
		qsub -p 4294967296 job.sh | 2 | illegal -p value
		qsub -J 1-4294967298 job.sh | 2 | illegal -J value
		qsub -J 1-2%18446744073709551617 job.sh | 2 | illegal -J value
		qsub -W umask=40000000000 job.sh | 2 | illegal -W value
	END
	assert_no_jobs
}

@test "a refusal cannot write to the terminal through the user's text" {
	run ! qsub -l $'mem=\e[2J' job.sh
	[[ $output == *2J* && $output != *$'\e'* ]]
	run ! qsub $'\e[2J.sh'
	[[ $output == *2J* && $output != *$'\e'* ]]
}

@test "when the id cannot be printed, qsub fails and names the job on stderr" {
	refuses 'qsub job.sh >/dev/full' 1 "job 1." "was submitted"
}
