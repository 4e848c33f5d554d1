#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # scripts are written in single quotes; run sets $stderr
# No test here makes a pass while a node other than localhost is configured.

load helpers
load table

setup() {
	setup_instance
	conf=$TICKQ_HOME/tickq.conf
	echo 'echo ran' >job.sh
}

# write TEXT: the text, in which printf's escapes count, starts on line 2.
write() { printf 'autostart = false\n%b\n' "$1" >"$conf"; }

# plans OPTIONS FILTER VALUE
plans() { prints "qsub --dry-run --json $1 job.sh | jq -r '$2'" "$3"; }

node_sizes() {
	pbsnodes -a -F json | jq -r '.nodes[].resources_available | .host, .ncpus, .mem, .ngpus'
}

@test "an error gives the file, the line and the cause" {
	faulted() { write "$1" && refuses 'qsub job.sh' 1 "$conf:$2:" "${@:3}"; }
	each faulted <<-'END'
		colour = red | 2 | colour
		# one\n/* two\nthree */ // four\n\ncolour = red | 6 | colour
		node "a" {\n  corse = 8\n} | 3 | corse
		nodes "a" { cores = 8 } | 2 | nodes
		cores = 8 | 2 | cores
		node "a" {\n  cores = 8 | 2 | never closed
		node "a" {\n  cores = 8\nnode "b" { cores = 8 } | 2 | never closed
		node "a" { cores = 8 }\n} | 3 | closes nothing
		/* open\n\n | 2 | never closed
		default_queue = "open\n\n | 2 | never closed
		node { cores = 8 } | 2 | node
		kill_delay 5\n\n | 2 | kill_delay
		kill_delay =\n\n | 2 | kill_delay
		kill_delay =\nlogin_shell = false | 2 | kill_delay
		kill_delay = 1\nkill_delay = 2 | 3 | line 2
		node "a" {}\nnode "a" {} | 3 | a
		node "a[1-3]" {}\nnode "a2" {} | 3 | a2 | twice
		queue "q" {}\n\nqueue "q" {} | 4 | q
		node "a" {\n  cores = many\n} | 3 | cores | many
		node "a" { cores = 0 } | 2 | cores
		node "a" { cores = 4294967297 } | 2 | 4294967297
		node "a" { gpus = -1 } | 2 | gpus
		node "a" { memory = 32 } | 2 | unit
		node "a" { memory = "16384pb" } | 2 | 16384pb
		node "a" { memory = 1,5gb } | 2 | 5gb follows the value of memory
		node "a" { memory = 8 giga  cores = 2 } | 2 | giga follows the value of memory | quotes
		node "a" { cores = 2 gpus 1 }\nnode "b" {} | 2 | gpus follows the value of cores | = after a key
		keep_history = 2 days\n\nnode "a" {} | 2 | days follows the value of keep_history
		managers = ann, bob | 2 | bob follows the value of managers | braces round a list
		node "a" { cores = 0,500 } | 2 | 500 follows the value of cores
		node "a" { address = "-v" } | 2 | dash
		node "a b" {} | 2 | a b
		node "a[3-1]" {} | 2 | a[3-1]
		node "a[1-" {} | 2 | a[1-
		login_shell = perhaps | 2 | login_shell | perhaps
		default_walltime = soon | 2 | default_walltime | soon
		scratch_dir = tmp | 2 | full path
		scratch_dir = "${HOME}/tmp" | 2 | variables
		dialect = slurm | 2 | slurm
		queue "a" {}\ndefault_queue = b | 3 | default_queue
		project "a" {}\ndefault_project = b | 3 | default_project
		project "a" { shares = -1 } | 2 | shares
		queue "" {} | 2 | queue name
		queue "a" {\n  max_walltime = 60\n  default_walltime = 120\n} | 2 | 00:02:00 | 00:01:00
	END
	write ''
	assert_equal "$(qselect -x)" ""
}

@test "a configuration that is not a text file is refused by name" {
	mkdir "$conf"
	refuses 'qsub --dry-run job.sh' 1 "$conf" "directory"
	rmdir "$conf"
	printf '\177ELF\0\0\1\1\1' >"$conf"
	refuses 'qsub --dry-run job.sh' 1 "$conf" "not a text file"
	rm "$conf"
	ln -s moved "$conf"
	refuses 'qsub --dry-run job.sh' 1 "$conf"
}

@test "a section reads the same however it is typed" {
	typed() { write "$1" && prints node_sizes "localhost 8 33554432kb 2"; }
	each typed <<-'END'
		node "localhost" { cores = 8  memory = "32gb"  gpus = 2 }
		node localhost { cores = 8 memory = 32 GB gpus = 2 }
		kill_delay = 1 node localhost { memory = 32 GiB, cores = 8 gpus = 2 } managers = a managers += {b}
		keep_history = 24 h\nweight_wait = 1,500.5\nqueue q { priority = -1,000 }\nnode localhost { cores = 8// x\nmemory = 32,768 MB gpus = 2/**/ }
		node localhost{cores=8 memory=32G gpus=2}
		node 'localhost' { cores = "8", memory = '32 GB', gpus = 2, }
		node "localhost"\n{\n\tcores = 8;\n\tmemory = 32GiB;\n\tgpus = 2;\n};
		Node "localhost" { Cores = 08  MEMORY = 32768mb  gpus = 2 }
		node "localhost" # it's {\n{ cores = 8 // "\n/* } */ memory = 32gb gpus = 2 }
		node \u201clocalhost\u201d {\u00a0cores\u00a0= 8  memory = \u201832gb\u2019  gpus = 2 }
		ssh_options = { "-p", # port\n "1" }\nnode "localhost" { cores = 8 memory = 32gb gpus = 2 }
	END
}

@test "a file reads the same however it is saved, with the same line numbers" {
	saved() {
		write '# größe\nnode "localhost" {\n  cores = 8\n  memory = 32gb\n  gpus = 2\n}' && cp "$conf" good &&
			sed 's/= 8/= x/' good >bad &&
			eval "$1" <good >"$conf" && prints node_sizes "localhost 8 33554432kb 2" &&
			eval "$1" <bad >"$conf" && refuses 'qsub --dry-run job.sh' 1 "$conf:4:"
	}
	each saved <<-'END'
		sed 's/$/\r/'
		tr '\n' '\r'
		head -c -1
		sed '1s/^/\xef\xbb\xbf/'
		sed 's/$/\r/'|iconv -f UTF-8 -t UTF-16
		iconv -f UTF-8 -t ISO-8859-1
	END
}

@test "an empty file, or one of comments alone, gives the defaults" {
	: >"$conf"
	plans '' '.queue, .walltime_s, .mem_bytes' "workq null null"
	echo '# nothing yet' >"$conf"
	prints 'pbsnodes -a | head -n 1' localhost
}

@test "a host range stands for each of its names" {
	expands() {
		write "node \"$1\" { cores = 1  address = \"127.0.0.1\" }" &&
			prints "pbsnodes -a | grep '^[^ ]'" "$2"
	}
	each expands <<-'END'
		cn[08-11] | cn08 cn09 cn10 cn11
		cn[9-10] | cn9 cn10
		cn[1,3,5-6] | cn1 cn3 cn5 cn6
		r[1-2]n[1-2].test | r1n1.test r1n2.test r2n1.test r2n2.test
	END
}

@test "every node of a range counts towards what can fit" {
	write 'node "cn[0001-2000]" { cores = 4  memory = 8gb  address = "127.0.0.1" }'
	plans '-l select=2000:ncpus=4' .ncpus 8000
	refuses 'qsub -l select=2001:ncpus=4 job.sh' 188 8004 8000
	refuses 'qsub -l ncpus=5 job.sh' 188 "5 cores" 4
}

@test "queues give defaults and limits, and others are refused with the list" {
	quiet_site 'default_walltime = "0:30:00"' 'default_memory = 1gb' 'default_queue = short' \
		'queue "long" { default_walltime = "10:00:00"  default_memory = 2gb }' \
		'queue "short" { max_walltime = "1:00:00" }' 'queue "closed" { enabled = false }'
	each plans <<-'END'
		-N n | .queue, .walltime_s, .mem_bytes | short 1800 1073741824
		-q default | .queue | short
		-q long | .walltime_s, .mem_bytes | 36000 2147483648
		-l walltime=3600,mem=1mb | .walltime_s, .mem_bytes | 3600 1048576
	END
	qsub -h job.sh
	each refuses <<-'END'
		qsub -l walltime=3601 job.sh | 188 | 01:00:01 | 01:00:00
		qalter -l walltime=3601 1 | 188 | 01:00:01 | 01:00:00
		qsub -q other job.sh | 170 | qsub: Unknown queue | other | long | short
		qsub -q closed job.sh | 173 | qsub: Queue is not enabled
	END
	prints "qstat -Q | awk 'NR > 2 { print \$1, \$3, \$4 }' | sort" "closed 0 no long 0 yes short 1 yes"
	assert_contains "$(qstat -q short)" " 01:00:00 "
}

@test "the first queue is the default, and its limit caps the site's default walltime" {
	quiet_site 'default_walltime = "24:00:00"' 'queue "debug" { max_walltime = 600 }' 'queue "long" {}'
	plans '' '.queue, .walltime_s' "debug 600"
	plans '-q long' .walltime_s 86400
}

@test "a stopped queue takes jobs, and runs them once it is started" {
	quiet_site 'queue "q" { started = false }'
	qsub job.sh
	sched
	state_is 1 Q
	assert_contains "$(attribute 1 comment)" "queue q is stopped"
	quiet_site 'queue "q" {}'
	run_all_jobs
	assert_equal "$(cat job.sh.o1)" ran
}

@test "where projects are defined, others are refused with the list" {
	quiet_site 'project "chem" { shares = 3 }' 'project "bio" {}' 'default_project = bio'
	plans '' .project bio
	plans '-P chem' .project chem
	refuses 'qsub -P art job.sh' 166 art "chem, bio"
}

@test "a broken file harms no job: they run, and can be listed and deleted" {
	quiet_site
	qsub -l ncpus=8 <<<'until [ -e "$PBS_O_WORKDIR/go" ]; do sleep 0.05; done'
	wait_until after_pass state_is 1 R
	qsub -l ncpus=8 job.sh
	qsub -h job.sh
	echo 'node "oops" {' >>"$conf"
	refuses 'qsub job.sh' 1 "$conf:5:"
	run -0 --separate-stderr qstat
	assert_contains "$stderr" "$conf:5:"
	assert_equal "$(ids qstat)" "1 2 3"
	qdel 3
	touch go
	pass_and_check() { sched 2>complaint || :; nothing_live; }
	wait_until pass_and_check
	assert_contains "$(cat complaint)" "$conf:5:"
	assert_equal "$(attribute 1 Exit_status) $(attribute 2 Exit_status)" "0 0"
}

@test "a job that no longer fits its node, or whose queue is gone, is kept" {
	quiet_site 'queue "old" {}'
	qsub -l ncpus=8 job.sh
	configure 'autostart = false' 'node "localhost" { cores = 2 }' 'queue "new" {}'
	sched
	state_is 1 Q
	assert_contains "$(attribute 1 comment)" qalter
	qalter -l ncpus=2 1
	run_all_jobs
	assert_equal "$(attribute 1 Exit_status)" 0
}
