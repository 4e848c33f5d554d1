#!/usr/bin/env bats
# Grid Engine's qsub and qalter: how a request is understood. Nothing here runs a job.
# shellcheck disable=SC2016,SC2154 # scripts are written in single quotes; run sets $stderr

load helpers
load table

site() {
	configure 'autostart = false' \
		'node "n[1-4]" { cores = 16  memory = "64gb"  gpus = 2  address = "127.0.0.1" }' "$@"
}

setup() {
	setup_instance
	site
	printf '#!/bin/sh\necho out\n' >a.sh
}

# dry FILTER ARGUMENT...
dry() { qsub --dry-run --json "${@:2}" | jq -r "$1"; }

# means HEADER FILTER VALUE: printf's escapes count in the header.
means() { printf '#!/bin/sh\n%b\necho done\n' "$1" >job.sh && prints "dry '$2' job.sh" "$3"; }

@test "the replies are Grid Engine's" {
	each prints <<-'END'
		qsub -cwd a.sh | Your job 1 (\"a.sh\") has been submitted
		qsub -terse a.sh | 2
		qsub -cwd -N x -t 1-3 a.sh | Your job-array 3.1-3:1 (\"x\") has been submitted
		qsub -terse -t 1-10:4 a.sh | 4.1-10:4
		qsub -terse -t 5 a.sh | 5.5-5:1
		qsub -b y /bin/echo a b | Your job 6 (\"echo\") has been submitted
		qsub <<<$'#$ -h\ntrue' | Your job 7 (\"STDIN\") has been submitted
		cp a.sh 1.sh; qsub -terse 1.sh | 8
		qsub -w v a.sh | verification: found suitable queue(s)
		qsub -verify -N v a.sh >/dev/null; qsub -terse a.sh | 9
	END
}

@test "the options tell the dialect, and else the script, and else the settings" {
	printf '#$ -N ge\ntrue\n' >ge.sh
	printf '#PBS -N pbs\ntrue\n' >pbs.sh
	printf '#$ -N ge\n#PBS -N pbs\ntrue\n' >tie.sh
	printf '#$ -cwd\n#PBS -N pbs\n#PBS -j oe\ntrue\n' >most_pbs.sh
	printf '#PBS -N pbs\n#$ -N ge\n#$ -V\ntrue\n' >most_ge.sh
	told() { prints "TICKQ_DIALECT=$1 dry '.dialect, .name' $2" "$3"; }
	each told <<-'END'
		pbs | a.sh | pbs a.sh
		pbs | -j n -N x a.sh | pbs x
		pbs | -j y a.sh | ge a.sh
		pbs | -l h_rt=5 a.sh | ge a.sh
		pbs | -N -cwd a.sh | pbs -cwd
		pbs | ge.sh | ge ge
		pbs | <ge.sh | ge ge
		pbs | <(cat pbs.sh) | pbs pbs
		pbs | -W block=false -l walltime=5 ge.sh | ge ge
		pbs | -terse pbs.sh | ge pbs
		pbs | tie.sh | pbs pbs
		pbs | most_ge.sh | ge ge
		ge | tie.sh | ge ge
		ge | most_pbs.sh | pbs pbs
		ge | a.sh x | ge a.sh
		ge | -t 1-3 a.sh | ge a.sh
		ge | <pbs.sh | pbs pbs
		ge | -j oe a.sh | pbs a.sh
		ge | -l select=1 a.sh | pbs a.sh
		ge | -- true | pbs STDIN
	END
}

@test "memory is for each slot, however it is spelled, and the largest counts" {
	for name in h_vmem mem_free mf vf h_data h_rss rmem tmem m_mem_free mem_per_core mem H_VMEM; do
		means "#\$ -pe any 4\n#\$ -l $name=2G" '.ncpus, .mem_bytes, .notices[]' "4 $((8 << 30))"
	done
	each means <<-'END'
		#$ -l h_vmem=1G,mf=3G -l vf=2G | .mem_bytes | 3221225472
		#$ -l h_vmem=3G\n#$ -l h_vmem=1G | .mem_bytes | 1073741824
		#$ -l h_vmem=1.5G | .mem_bytes | 1610612736
		#$ -l h_vmem=2g | .mem_bytes | 2000000000
		#$ -l h_vmem=2gb | .mem_bytes | 2147483648
		#$ -l h_vmem=infinity | .mem_bytes | null
		#$ -soft -l h_vmem=2G -hard -l h_rt=9 | .mem_bytes, .walltime_s | null 9
	END
}

@test "times, GPUs, slots and arrays are read as people write them" {
	each means <<-'END'
		#$ -t 1:10 | .tasks | 10
		#$ -t 2:10:2 | .tasks | 5
		#$ -l h_rt=1:0:0 | .walltime_s | 3600
		#$ -l h_rt=1:: | .walltime_s | 3600
		#$ -l h_rt=:90: | .walltime_s | 5400
		#$ -l s_rt=100 | .walltime_s | 160
		#$ -l s_rt=100,h_rt=300 | .walltime_s | 300
		#$ -l gpu=2 -pe smp 4 | .ngpus | 2
		#$ -l gpus=2 | .ngpus | 2
		#$ -l gpu | .ngpus | 1
		#$ -l ngpus=3 -pe mpi 8 | .ncpus, .ngpus | 8 3
		#$ -l slots=3 | .ncpus | 3
		#$ -l exclusive=true | .place | free:excl
		#$ -t 1-10:3 -tc 2 | .tasks, .max_running_tasks | 4 2
		#$ -l bluejay,h_stack=1G,jobfs=5G | .notices[2:][] | resource jobfs is not known here, and has no effect
	END
}

@test "a directive may be anywhere, and untidy" {
	each means <<-'END'
		#$ -cwd#here\n#$ -l h_rt=60# a minute\n#$ -N "a#b" | .walltime_s, .name | 60 a#b
		echo first\n#$ -N late | .name | late
		#$-Nglued \t | .name | glued
		#$ -lh_rt=7 -cwd # don't use -N b | .walltime_s, .name | 7 job.sh
		#$ –N dash\r\n#$\xc2\xa0-pe\xc2\xa0smp 2\r | .name, .ncpus | dash 2
		#$ -l h_rt=7, h_vmem=1K | .walltime_s, .mem_bytes | 7 1024
		#$ -cwd\n# #$ -N a\n##$ -N b\n#$ ------\n#$ | .name | job.sh
		#$ -cwd\n#$ N it's | .notices[] | job.sh:3: a #\$ line that starts with no option is ignored
		#$ -h True -r no | .starts_now | false
		#$ -h False | .starts_now | true
		#$ -binding env linear:2 -N b | .name, .notices[] | b -binding has no effect here
	END
}

@test "slots are on one node unless the name suggests MPI or none can hold them" {
	each means <<-'END'
		#$ -pe smp 16 | .select | 1:ncpus=16:mpiprocs=16
		#$ -pe orte 4 | .select | 4:ncpus=1:mpiprocs=1
		#$ -pe smp 20 | .select | 20:ncpus=1:mpiprocs=1
		#$ -pe threads 4 -l mf=20G | .select | 4:ncpus=1:mem=20gb:mpiprocs=1
		#$ -pe smp 2-99 | .ncpus | 16
		#$ -pe smp -5 | .ncpus | 5
		#$ -pe mpi* 2- | .ncpus | 64
		#$ -pe smp 2- -l mf=10G | .ncpus, .mem_bytes | 6 64424509440
		#$ -pe smp 2-8 -h | .ncpus | 2
	END
}

@test "of several queues and hosts, the first that can start it is taken" {
	site 'queue "short" { max_walltime = "1:00" }' 'queue "long" { }'
	each prints <<-'END'
		dry .queue -cwd -q short,long a.sh | short
		dry .queue -l h_rt=99 -q short,long a.sh | long
		dry .queue -q long <<<'#$ -q short' | long
		dry .queue -cwd -q 'l*' a.sh | long
		dry '.queue, .start' -cwd -q long@n3 a.sh | long now, on n3
		dry .start -l 'h=!(n1|n2|n3)' a.sh | now, on n4
		dry .start -cwd -q '*@n[34]' -l h=n4 a.sh | now, on n4
	END
	refuses 'qsub -cwd -q nosuch a.sh' 1 'Unable to run job: Job was rejected because job requests unknown queue "nosuch"'
	refuses "qsub -cwd -q 'x*' a.sh" 1 'no queue and host match'
}

@test "request files, the script and the command line count in that order" {
	echo '-N site -l h_rt=1,h_vmem=1K,gpu=1 -pe smp 2' >"$TICKQ_HOME/sge_request"
	printf '# mine\n\n-l h_rt=2,h_vmem=2K\r\n-l gpu=2\n' >~/.sge_request
	echo '-l h_rt=3,h_vmem=3K' >.sge_request
	echo '#$ -l h_rt=4' >job.sh
	echo '-N file' >options
	echo '-@ loop' >loop
	each prints <<-'END'
		dry '.name, .ngpus, .mem_bytes, .walltime_s' job.sh | site 2 6144 4
		dry '.name, .walltime_s' -l h_rt=5 -@ options job.sh | file 5
		dry '.name, .ncpus, .walltime_s' -clear job.sh | job.sh 1 null
		dry '.name, .walltime_s' a.sh | a.sh null
	END
	refuses 'qsub -@ loop a.sh' 2 'does loop name itself?'
}

@test "output goes to the folder that the job starts in" {
	mkdir logs
	each prints <<-'END'
		dry '.output, .error' -terse a.sh | $HOME/a.sh.o1 $HOME/a.sh.e1
		dry '.output, .error' -cwd -j y -e x a.sh | $PWD/a.sh.o1 $PWD/a.sh.o1
		dry '.output, .error' -cwd -o logs -e logs/ a.sh | $PWD/logs/a.sh.o1 $PWD/logs/a.sh.e1
		dry .output -wd logs -o :x a.sh | $PWD/logs/x
		dry .output -terse -o x a.sh | $HOME/x
		dry .output -terse -o logs a.sh | $HOME/logs
		dry .output -cwd -o 'head:~/$JOB_NAME_$JOB_ID.$TASK_ID' a.sh | $HOME/a.sh_1.0
		dry .output -terse -o '$PBS_O_WORKDIR/${JOB_ID}' a.sh | $PWD/1
		dry .output -cwd -hold_jid maker -o later/x a.sh | $PWD/later/x
	END
}

@test "refusals have Grid Engine's words and statuses" {
	export TICKQ_DIALECT=ge
	printf '\n#$ -bogus\n' >bogus.sh
	printf '#$ -N a b\n' >stray.sh
	printf '#$ -par 1\n' >glued.sh
	each refuses <<-'END'
		qsub glued.sh | 2 | glued.sh:1: invalid option argument "-par"
		qsub nosuch.sh | 14 | Unable to read script file because of error: error opening nosuch.sh: No such file
		qsub | 4 | no input read from stdin
		qsub /bin/sh | 14 | use -b y
		qsub -bogus a.sh | 2 | qsub: invalid option argument "-bogus"
		qsub bogus.sh | 2 | bogus.sh:2: invalid option argument "-bogus"
		qsub stray.sh | 5 | stray.sh:1: "b" is not an option
		qsub -N | 2 | qsub: -N option must have argument
		qsub -b y | 2 | command required for a binary job
		qsub -sync maybe a.sh | 7 | invalid option argument "-sync maybe"
		qsub -pe smp 4-2 a.sh | 7 | a range
		qsub -t 9-1 a.sh | 7 | -t 9-1
		qsub -cwd -t 0-3 a.sh | 1 | Unable to run job: job rejected: 0 is an invalid task id | Exiting.
		qsub -tc 2 a.sh | 1 | task concurrency
		qsub -hold_jid_ad x a.sh | 1 | Can only specify
		qsub -l h_rt=abc a.sh | 1 | attribute "h_rt" is not a time value
		qsub -l h_vmen=1G a.sh | 1 | unknown resource "h_vmen"; did you mean h_vmem?
		qsub -pe smp 999 a.sh | 1 | Unable to run job
		qsub -w v -pe smp 999 a.sh | 1 | verification: no suitable queues
		qsub -wd nosuch a.sh | 1 | nosuch, in which the job would start
		qsub -cwd -o nosuch/x a.sh | 1 | mkdir -p
		qsub -now y -h a.sh | 1 | could not be scheduled
		qsub -ar 7 a.sh | 1 | R7
		qsub -jsv check a.sh | 2 | no verifier
	END
	assert_equal "$(qselect)" ""
}

@test "--reads and --writes keep two jobs off one file" {
	qsub -terse --writes data a.sh
	refuses 'qsub -terse --reads data a.sh' 1 data
	prints 'qsub -terse --reads data -hold_jid 1 a.sh' 2
}

@test "qalter takes ids and names, and keeps what is not named" {
	qsub -terse -N one -pe smp 2 -l h_vmem=1G,h_rt=60,gpu=1 a.sh
	qsub -terse -N other -t 1-4 a.sh
	each prints <<-'END'
		qalter -N first -l h_rt=100 1 | modified hard resource list of job 1 modified job name of job 1
		qalter -pe smp 4 first | modified parallel environment of job 1 modified slot range of job 1
		attribute 1 'Resource_List|.walltime, .mem, .ngpus' | 00:01:40 4gb 1
		qalter -l mf=2G 1 >/dev/null; attribute 1 Resource_List.mem | 8gb
		qalter -tc 3 'oth*' | modified task concurrency of job 2
		qalter -h u first,other | modified hold of job 1 modified hold of job 2
		qalter -w v 1 | verification: job is already running or is held
		qalter -h U first >/dev/null; attribute 1 job_state | Q
		qalter -hold_jid other 1 >/dev/null; attribute 1 job_state | H
		qalter -hold_jid 0 1 >/dev/null; attribute 1 job_state | Q
		qalter -cwd -o . 1 >/dev/null; attribute 1 Output_Path | $(attribute 1 Output_Path|cut -d: -f1):$PWD/first.o1
		qalter -cwd 99 | denied: job \"99\" does not exist (status 1)
	END
	refuses 'qalter -v A=1 first' 2 'cannot be changed'
	refuses 'qalter -cwd 2.1' 4 'not on tasks'
}

@test "what PBS's qalter changes is shown by Grid Engine's qstat, and kept by its qalter" {
	asked() { qstat -j "$1" 2>/dev/null | sed -n 's/^hard resource_list: *//p; s/^parallel.*range: //p'; }
	qsub -terse -pe smp 2 -l mf=1g,h_vmem=2G,h_rt=60,gpu=1 a.sh
	qsub -l walltime=500 a.sh
	each prints <<-'END'
		asked 1 | mem_free=1g,h_vmem=2G,h_rt=60,gpu=1 2
		qalter -l select=1:ncpus=4:mem=2gb,walltime=300 1; asked 1 | h_rt=300,h_vmem=512M 4
		qalter -l s_rt=20,mf=1M 1 >/dev/null; attribute 1 'Resource_List|.walltime, .mem' | 00:05:00 2gb
		qalter -l s_rt=20 2 >/dev/null; attribute 2 Resource_List.walltime | 00:08:20
	END
}

@test "every option that Grid Engine's --help shows is in the page" {
	for command in qsub qalter; do
		shown=$("$command" -help | sed -nE 's/^  -([-@_[:alnum:]]+).*/\1/p')
		assert_contains "$shown" hold_jid_ad
		for option in $shown; do
			grep -qE "Fl $option( |$)" "$BATS_TEST_DIRNAME/../man/$command.1" ||
				{ echo "$command -$option" && false; }
		done
	done
}

@test "what is accepted to no effect gives a notice, from qalter too" {
	means '#$ -shell n' '.notices[]' '-shell n has no effect without -b y'
	means '#$ -C X' '.notices[]' 'job.sh:2: -C has no effect there; give it on the command line'
	means '#PBS -C X' '.notices[]' 'job.sh:2: -C has no effect there; give it on the command line'
	means '#BSUB -n 4' '.notices[]' "the script's #BSUB lines were not read: write them as #PBS lines"
	qsub a.sh
	assert_contains "$(qalter -l jobfs=5gb 1 2>&1)" jobfs
	assert_equal "$(qalter -js 5 1 2>&1 >/dev/null)" 'qalter: -js has no effect; -p orders your own jobs'
}
