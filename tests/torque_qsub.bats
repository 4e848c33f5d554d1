#!/usr/bin/env bats
# qsub in TORQUE's dialect, and what such a job finds.
# shellcheck disable=SC2016 # jobs expand these

load helpers

setup() {
	setup_instance
	configure 'login_shell = false' \
		'node "localhost" { cores = 8  memory = "32gb"  gpus = 2  properties = {"fast"} }'
}

# understood FILTER OPTION...: part of how an empty script is read.
understood() { qsub --dry-run --json "${@:2}" </dev/null | jq -r "$1"; }

@test "marks choose the dialect, and the usual one serves without them" {
	for mark in -t1-2 -d. -w. -Fa -n -E -K5 -x -b3 -i4 -D/ -Tx -lnodes=1 -lprocs=2 -Ltasks=1; do
		assert_equal "$mark $(understood .dialect "$mark")" "$mark torque"
	done
	assert_equal "$(understood .dialect -l walltime=10)" pbs
	assert_equal "$(understood .dialect -J 1-2 -l mem=1gb,NODES=1)" torque
	assert_equal "$(TICKQ_DIALECT=torque understood .dialect)" torque
	for mark in -J1-2 -lselect=1 -lplace=pack; do
		assert_equal "$(TICKQ_DIALECT=torque understood .dialect "$mark")" pbs
	done
	assert_contains "$(echo '#PBS -t 1-2' | qsub --dry-run)" "Read as a TORQUE job"
}

@test "resources are read in TORQUE's forms" {
	configure 'node "n[1-3]" { cores = 8  memory = "32gb"  gpus = 2  properties = {"fast"} }'
	while read -r request expected; do
		assert_equal "$(understood .select -l "$request")" "$expected"
	done <<-'END'
		nodes=2:ppn=4:gpus=1,pmem=2gb 2:ncpus=4:mem=8gb:ngpus=1:mpiprocs=4
		nodes=2:ppn=2,mem=1.5gb 2:ncpus=2:mem=768mb:mpiprocs=2
		nodes=1:ppn=1:mem=4096MB 1:ncpus=1:mem=4gb:mpiprocs=1
		nodes=1:fast:ppn=2,vmem=512M 1:ncpus=2:mem=512mb:mpiprocs=2:fast=True
		nodes=n2:ppn=3+2 1:ncpus=3:mpiprocs=3:host=n2+2:ncpus=1
		nodes=1:ppn=2,mem=2048K 1:ncpus=2:mem=2mb:mpiprocs=2
		procs=6,pmem=1gb 6:ncpus=1:mem=1gb:mpiprocs=1
	END
	assert_equal "$(understood .place -n -l nodes=2)" scatter:excl
	assert_equal "$(understood .select -L tasks=2:lprocs=4:memory=1gb:gpus=1 -L tasks=1)" \
		2:ncpus=4:mem=1gb:ngpus=1:mpiprocs=1+1:ncpus=1:mpiprocs=1
}

@test "an option with no effect gives a notice" {
	for option in -b5 -i5 -D/ -Tx -x -f; do
		assert_contains "$(understood '.notices[]' -l nodes=1 "$option")" "${option:0:2} has no effect"
	done
	assert_contains "$(understood '.notices[]' -L tasks=1:usecores)" "usecores in -L has no effect"
}

@test "tasks have -INDEX on their names and paths" {
	mkdir logs
	echo 'echo "$PBS_JOBNAME $PBS_ARRAYID $PBS_ARRAY_INDEX"' >job.sh
	assert_equal "$(understood '[.tasks, .max_running_tasks] | @csv' -t 1,4,7-9%2)" 5,2
	qsub -t 0,3%1 job.sh
	qsub job.sh -t 1-1 -N b -o out -e /dev/null
	qsub -t 5 -o logs -j oe job.sh
	for job in 1 2 3; do wait_for_end "$job"; done
	assert_equal "$(echo ./* logs/*)" \
		"./job.sh ./job.sh.e1-0 ./job.sh.e1-3 ./job.sh.o1-0 ./job.sh.o1-3 ./logs ./out-1 logs/job.sh.o3-5"
	assert_equal "$(cat job.sh.o1-3 out-1)" $'job.sh-3 3 3\nb-1 1 1'
	assert_contains "$(understood .error -t 1 -e /dev/shm/x)" /dev/shm/x-
}

@test "-d, -w and -F give the job its folders and arguments" {
	mkdir start work
	echo 'echo "$PWD $PBS_O_INITDIR $PBS_O_WORKDIR"; printf "<%s>" "$@"' >job.sh
	qsub -W block=true -d start -o out -F "a 'b c'  \"d\\\"\" '' e\\ f \$g" job.sh
	assert_equal "$(cat start/out)" "$PWD/start $PWD/start $PWD/start"$'\n<a><b c><d"><><e f><$g>'
	qsub -W block=true -w work job.sh
	assert_equal "$(cat work/job.sh.o2)" "$HOME  $PWD/work"$'\n<>'
	assert_refused 1 "given with -d, is not a folder" qsub -d nowhere job.sh
	assert_refused 2 "illegal -F value" qsub -F "'a" job.sh
}

@test "the job has TORQUE's variables, and a line for each core and GPU" {
	echo 'env; cat "$PBS_NODEFILE" "$PBS_GPUFILE"' >job.sh
	qsub -W block=true -o out -l nodes=1:ppn=3:gpus=2,walltime=1:30 job.sh
	for line in PBS_NP=3 PBS_NUM_NODES=1 PBS_NUM_PPN=3 PBS_WALLTIME=90 PBS_VNODENUM=0 \
		'PBS_VERSION=TORQUE-.*tickq' localhost-gpu0 localhost-gpu1; do
		grep -qx "$line" out
	done
	assert_equal "$(grep -cx localhost out)" 3
	TICKQ_DIALECT=torque PBS_WALLTIME=5 qsub -V -W block=true -o out -l ncpus=2 job.sh
	assert_equal "$(grep -cx localhost out) $(grep -c ^PBS_WALLTIME out)" "2 0"
}

@test "-K sets the time to SIGKILL, within the site's bound" {
	configure 'kill_delay = 1000'
	echo 'trap "" TERM; touch "$PBS_O_WORKDIR/$PBS_JOBNAME"; sleep 1000' >job.sh
	qsub -N short -K 1 job.sh
	wait_until test -e short
	qdel 1
	wait_for_end 1
	configure 'kill_delay = 1' 'notify_delay = 1'
	qsub -N long -K 1000 job.sh
	wait_until test -e long
	qdel 2
	wait_for_end 2
}

@test "-I -x runs a command or a script, and ends" {
	script -qec "qsub -I -x 'echo \$((6 * 7))'" /dev/null >said
	assert_contains "$(cat said)" $'42\r'
	echo 'echo "got $1"' >job.sh
	script -qec "qsub -I -x -F it job.sh" /dev/null >said
	assert_contains "$(cat said)" 'got it'
}

@test "refusals are worded as the job's dialect has them" {
	configure 'node "localhost" { cores = 2 }' 'queue "q" { }'
	assert_refused 172 "qsub: submit error (Unknown queue MSG=" qsub -t 1 -q other -- true
	assert_refused 170 "qsub: Unknown queue" qsub -q other -- true
	assert_refused 190 "submit error (Job exceeds queue resource limits" qsub -l nodes=1:ppn=9 -- true
	echo '#PBS -l nodes=1:ppn=many' >job.sh
	assert_refused 168 "submit error (Illegal attribute or resource value MSG=job.sh:1: " qsub job.sh
	assert_refused 2 "illegal -t value" qsub -t 9-1 job.sh
}
