#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # scripts are written in single quotes; run sets $stderr

load helpers
load table

setup() {
	setup_instance
	# These nodes only make room for dry runs; the tests that run jobs call quiet_site.
	configure 'autostart = false' \
		'node "n[1-4]" { cores = 16  memory = "64gb"  gpus = 2  address = "127.0.0.1" }'
}

# script HEADER: writes job.sh; the header, in which printf's escapes count, starts on line 2.
script() { printf '#!/bin/sh\n%b\necho done\n' "$1" >job.sh; }

understood() { qsub --dry-run --json "${@:2}" job.sh | jq -r "$1"; }

# means HEADER FILTER VALUE
means() { script "$1" && prints "understood '$2'" "$3"; }

# needs HEADER 'CORES GPUS GIB'
needs() { means "$1" '.ncpus, .ngpus, (.mem_bytes // 0) / 1073741824' "$2"; }

# rejected HEADER STATUS TEXT...
rejected() { script "$1" && refuses 'qsub job.sh' "${@:2}"; }

@test "cores, GPUs and memory are summed from each way of asking" {
	each needs <<-'END'
		#PBS -lselect=2:ncpus=4:mem=8GB | 8 0 16
		#PBS -l select=3:mpiprocs=8 | 24 0 0
		#PBS -l select=2:ncpus=8:mpiprocs=2:ompthreads=4 | 16 0 0
		#PBS -l select=1:ncpus=2+2:ncpus=4:ngpus=1 | 10 2 0
		#PBS -l select=ncpus=3 | 3 0 0
		#PBS -l select=2 | 2 0 0
		#PBS -l ncpus=4\n#PBS -l mem=1.5gb | 4 0 1.5
		#PBS -l ncpus=4,mem=4G,ngpus=1 | 4 1 4
		#PBS -l ncpus=4, mem=512Mb | 4 0 0.5
		#PBS -l nodes=2:ppn=4:gpus=1,pmem=2gb | 8 2 16
		#PBS -l pmem=2gb\n#PBS -l nodes=2:ppn=4 | 8 0 16
		#PBS -l nodes=2:ppn=4,mem=8gb | 8 0 8
		#PBS -l nodes=1:ppn=2:fast,vmem=512M | 2 0 0.5
		#PBS -l nodes=n1:ppn=2+n2:ppn=3 | 5 0 0
		#PBS -l procs=6 | 6 0 0
		#PBS -l procs=40,pmem=1gb | 40 0 40
	END
}

@test "a walltime has one to four fields, of any size" {
	lasts() { means "#PBS -l walltime=$1" .walltime_s "$2"; }
	each lasts <<-'END'
		90 | 90
		1:30 | 90
		00:01:30 | 90
		00:60:00 | 3600
		1:0:0 | 3600
		08:09:09 | 29349
		00:01:30.0 | 90
		02:00:00:00 | 172800
	END
}

@test "an array is a range or a list, with a step and a limit" {
	each means <<-'END'
		#PBS -J 0-9:2 | .tasks | 5
		#PBS -J 1-10:3 | .tasks | 4
		#PBS -J 1-1 | .tasks | 1
		#PBS -t 1,4,7-9%2 | .tasks, .max_running_tasks | 5 2
		#PBS -t 9,1-3 | .tasks | 4
	END
}

@test "a directive may be spaced, quoted, continued and commented as people do" {
	named() { means "$1" '.name, .queue' "$2"; }
	each named <<-'END'
		#PBS -q short -N a  # don't use -q long | a short
		#PBS -N a #"unclosed | a workq
		#PBS-Nfoo | foo workq
		#PBS\t-N\ta \t | a workq
		  #PBS -N a | a workq
		#PBS -N "a b # c" | a b # c workq
		#PBS -N 'a b' | a b workq
		#PBS -N a\\ b | a b workq
		#PBS -N a#1 | a#1 workq
		#PBS -N="a" | a workq
		#PBS -N $HOME | \$HOME workq
		#PBS -N a \\\n  -q short | a short
		#PBS\n\n# text\n: text\n#PBS -N a | a workq
		#PBS -N a\n#PBS -N b | b workq
		##PBS -N a | job.sh workq
		# PBS -N a | job.sh workq
		# #PBS -N a | job.sh workq
		#PBS_O_WORKDIR is where qsub ran | job.sh workq
		#$ -cwd\n#PBS -N a\n#PBS -q short | a short
	END
}

@test "what a word processor puts in a directive reads as the plain form" {
	each means <<-'END'
		#PBS \u2013N a \u2013l ncpus=2 | .name, .ncpus | a 2
		#PBS \u2014N a | .name | a
		#PBS \u2212N a | .name | a
		#PBS\u00a0-N\u00a0a\u00a0 | .name | a
		#PBS -N \u201ca b\u201d | .name | a b
		#PBS -J 1\u20135 | .tasks | 5
		#PBS \x96N\xa0a | .name | a
		#PBS -N a\u2013b | .name | a–b
		#PBS -N größe計算 | .name | größe計算
	END
}

@test "a script runs alike however it was saved, and the user's file stays as it is" {
	quiet_site
	printf '#!/bin/sh -e\n#PBS -N saved -j oe\n#PBS -l ncpus=2\nprintf "%%s|" "$NCPUS" é\nuname -s\n' >clean
	sed 's/$/\r/' clean >crlf
	tr '\n' '\r' <clean >cr
	printf '\xef\xbb\xbf' | cat - crlf >bom
	{ printf '\xff\xfe' && iconv -f UTF-8 -t UTF-16LE crlf; } >utf16le
	{ printf '\xfe\xff' && iconv -f UTF-8 -t UTF-16BE crlf; } >utf16be
	sed 's/ -/ –/g' clean >dashes
	sed 's/ /\xc2\xa0/g' clean >spaces
	head -c -1 clean >unended
	local files=(clean crlf cr bom utf16le utf16be dashes spaces unended) number=0 sums
	sums=$(cksum "${files[@]}")
	for file in "${files[@]}"; do
		qsub "$file"
	done
	run_all_jobs
	for file in "${files[@]}"; do
		assert_equal "$file: $(cat "saved.o$((++number))")" "$file: 2|é|Linux"
	done
	assert_equal "$(cksum "${files[@]}")" "$sums"
}

@test "dashes and blanks that are the script's data are left alone" {
	quiet_site
	printf '#!/bin/sh\necho "a –b\xc2\xa0c" 1–2\ncat <<EOF\n –x\xc2\xa0y\nEOF\n' >job.sh
	qsub job.sh
	run_all_jobs
	assert_equal "$(cat job.sh.o1)" $'a –b\xc2\xa0c 1–2\n –x\xc2\xa0y'
}

@test "a script runs wherever its #! line is, or with none" {
	quiet_site
	printf '#PBS -o none\necho ran\n' | qsub
	printf '\n#!/bin/false\n#PBS -o second\necho ran\n' | qsub
	printf '#! %s -l\n#PBS -o spaced\nshopt -q login_shell && echo ran\n' "$(command -v bash)" | qsub
	printf '#!/bin/false\n#PBS -S /bin/sh -o chosen\necho ran\n' | qsub
	run_all_jobs
	assert_equal "$(tail -qn 1 none second spaced chosen | paste -sd ' ')" "ran ran ran ran"
}

@test "the first value of a resource wins among directives, and the command line beats them all" {
	script '#PBS -N a -l walltime=10,ncpus=2\n#PBS -l walltime=20'
	prints "understood '.name, .walltime_s, .ncpus'" "a 10 2"
	prints "understood '.name, .walltime_s, .ncpus' -N b -l walltime=30" "b 30 2"
}

@test "-C or PBS_DPREFIX changes the prefix, and an empty one turns directives off" {
	script '#PBS -N pbs\n#X -N x\n#Y -N y'
	each prints <<-'END'
		understood .name -C '#X' | x
		PBS_DPREFIX='#Y' understood .name | y
		PBS_DPREFIX='#Y' understood .name -C '#X' | x
		understood .name -C '' | job.sh
	END
}

@test "output paths in directives are expanded" {
	mkdir logs
	each means <<-END
		#PBS -N n -o logs/\$JOB_NAME_\$JOB_ID.txt | .output | $PWD/logs/n_1.txt
		#PBS -o \${PBS_JOBID}.log | .output | $PWD/1.$(server_name).log
		#PBS -o login1.example.org:$PWD/x | .output | $PWD/x
		#PBS -o logs | .output | $PWD/logs/1.$(server_name).OU
		#PBS -e logs | .error | $PWD/logs/1.$(server_name).ER
	END
}

@test "any queue, project, account and group is taken where the site defines none" {
	means '#PBS -q gpu-a100 -P ab12 -A e05-x -W group_list=hpc_users' '.queue, .project' "gpu-a100 ab12"
}

@test "what has no effect gets a notice in the comment and the dry run, and none on a piped stderr" {
	noticed() {
		local id
		script "$1" && id=$(qsub job.sh 2>&1) && assert_contains "$(attribute "$id" comment)" "$2" &&
			assert_contains "$(qsub --dry-run job.sh)" "$2"
	}
	each noticed <<-'END'
		#PBS -l jobfs=50GB | jobfs
		#PBS -l storage=a/b+c/d | storage
		#PBS -l bluejay | bluejay
		#PBS -l select=1:ncpus=2:cpu_type=rome | cpu_type
		#PBS -q workq@elsewhere | @server
		#PBS -m as | -m s
		#PBS -S /bin/csh@n1,/bin/sh | all hosts: /bin/sh
		#PBS -W tolerate_node_failures=all | tolerate_node_failures
		#SBATCH -n 4 | #SBATCH
		true\n#PBS -N late | job.sh:3
		#PBS -l walltime=10\n#PBS -l walltime=20 | job.sh:3
	END
}

@test "late directives and those of Slurm change nothing, and a clean script has no notice" {
	each means <<-'END'
		true\n#PBS -N late -l ncpus=999 | .name, .ncpus | job.sh 1
		#SBATCH -n 4 -J name | .name, .ncpus | job.sh 1
		#PBS -N a -j oe -m n -l select=1:ncpus=2:mem=1gb | .notices|length | 0
	END
}

@test "a notice is shown at once on a terminal" {
	type -P script >/dev/null || skip "script(1) is not installed"
	script '#PBS -l jobfs=50GB'
	assert_contains "$(command script -qec 'qsub job.sh' /dev/null </dev/null)" "notice: resource jobfs"
}

@test "a strict site refuses another site's resource" {
	quiet_site 'strict_resources = true'
	rejected '#PBS -N a\n#PBS -l jobfs=50GB' 187 "Unknown resource" job.sh:3 jobfs
}

@test "a bad directive is refused with its file, line and cause" {
	each rejected <<-'END'
		#PBS -l waltime=1:00:00 | 187 | job.sh:2 | waltime | did you mean walltime
		#PBS -l ncpu=4 | 187 | job.sh:2 | did you mean ncpus
		#PBS -l select=1:npcus=4 | 187 | job.sh:2 | did you mean ncpus
		#PBS -l cpus=4 | 187 | job.sh:2 | did you mean ncpus
		#PBS -l nodes=1:ppn=4,procs=2 | 168 | job.sh:2 | nodes | procs
		#PBS -l selct=1 | 187 | job.sh:2 | did you mean select
		#PBS -l select=1;ncpus=4 | 166 | job.sh:2 | semicolon
		\n\n#PBS -l walltime=soon | 166 | job.sh:4 | soon
		#PBS -V\r\n\r\n#PBS -l mem=1,5gb\r | 166 | job.sh:4 | 5gb
		#PBS -l ncpus=$N | 166 | job.sh:2 | $N
		#PBS -l select=1\n#PBS -l mem=1gb | 5 | job.sh:3 | mem
		#PBS -J 9-1 | 1 | qsub: directive error | job.sh:2 | 9-1
		#PBS -N a \\\n -V\n#PBS -Y | 1 | job.sh:4 | -Y
		#PBS -N | 1 | job.sh:2 | -N
		#PBS -N my job | 1 | job.sh:2 | "job"
		#PBS -N "open | 1 | job.sh:2 | quote
		#PBS -l mem=4 gb | 1 | job.sh:2 | gb
		#PBS --dry-run | 1 | job.sh:2 | command line
		#PBS -o missing/x | 1 | job.sh:2 | /missing
	END
	refuses "qsub <<<'#PBS -j x'" 1 STDIN:1 "illegal -j value"
	assert_equal "$(qselect -x)" ""
}

@test "--help and --version in a directive are errors, and submit nothing" {
	each rejected <<-'END'
		#PBS --help | 1 | job.sh:2
		#PBS --version | 1 | job.sh:2
	END
}

notices_of() { assert_contains "$(printf '%b' "$1" | qsub --dry-run --json | jq -r '.notices[]')" "$2"; }

@test "what is accepted but will hardly do what was meant draws a notice" {
	each notices_of <<-'END'
		#pbs -N x\ntrue | write #PBS
		#PBS: -N x\ntrue | write #PBS
		\n | the script is empty
		#PBS -o $UNSET.log\ntrue | the $ stays
		#PBS -S /no/such\ntrue | /no/such cannot be run
		#PBS -l nodes=1:ppn=2,ncpus=1\ntrue | overrides ppn
	END
}

@test "a resource given twice in a chunk, and output onto the script, are refused" {
	printf '#PBS -o self.sh\ntrue\n' >self.sh
	each refuses <<-'END'
		qsub self.sh | 1 | would overwrite its script
		qsub -l select=1:ncpus=4:ncpus=2 -- true | 166 | ncpus twice
		qsub -l memory=4gb -- true | 187 | did you mean mem?
	END
}
