#!/usr/bin/env bats
# What a job finds when it runs, and what holds it in bounds.
# shellcheck disable=SC2016 # scripts are expanded by the job

load helpers
load scenes

# assert_variables FILE NAME=VALUE...: the file, written by env, has them all.
assert_variables() {
	local wanted
	for wanted in "${@:2}"; do
		assert_equal "$(grep "^${wanted%%=*}=" "$1")" "$wanted" || return
	done
}

# python_job NAME [OPTION...], with the program on standard input.
python_job() { { echo '#!/usr/bin/env python3' && cat; } | qsub -N "$@" 3>&-; }

kilobytes_used() { attribute "$1" 'resources_used.mem | rtrimstr("kb")'; }

@test "a job starts at home with the PBS environment, and without the submitter's" {
	local_node 'cores = 4'
	id=$(echo 'pwd >start; env' | PRIVATE=1 LANG=C qsub -N probe -A grant -l ncpus=3 -o env 3>&-)
	assert_ends "$id" 0
	assert_file "$HOME/start" "$HOME"
	assert_variables env "PBS_JOBID=$id" PBS_JOBNAME=probe PBS_QUEUE=workq PBS_ACCOUNT=grant \
		PBS_ENVIRONMENT=PBS_BATCH ENVIRONMENT=BATCH NCPUS=3 OMP_NUM_THREADS=3 PBS_NODENUM=0 \
		PBS_TASKNUM=1 "PBS_JOBDIR=$HOME" "HOME=$HOME" "USER=$(id -un)" "LOGNAME=$(id -un)" \
		"PBS_O_HOME=$HOME" "PBS_O_WORKDIR=$PWD" "PBS_O_PATH=$PATH" PBS_O_QUEUE=workq \
		PBS_O_LANG=C PBS_O_TZ=UTC PBS_O_SYSTEM=Linux CUDA_VISIBLE_DEVICES=
	assert_equal "$(grep -cE '^(PBS_(JOBCOOKIE|MOMPORT|NODEFILE|O_HOST)|SHELL)=.' env)" 5
	run -1 grep -E '^(PRIVATE|PBS_ARRAY_INDEX|BATS_[A-Z_]*)=' env
}

@test "the node file names each chunk's host once for each rank, and ompthreads sets the threads" {
	local_node 'cores = 16'
	while read -r request lines threads; do
		id=$(submit 'uniq -c "$PBS_NODEFILE" | xargs; echo "$NCPUS $OMP_NUM_THREADS"' -o out -l "$request")
		assert_ends "$id" 0
		assert_file out "$lines localhost"$'\n'"$threads $threads"
	done <<-END
		select=2:ncpus=8 2 8
		select=2:ncpus=4:mpiprocs=2:ompthreads=2+1:ncpus=1 5 2
	END
}

@test "each job has a private TMPDIR, which is removed when it ends" {
	mkdir scratch
	local_node 'cores = 2' "scratch_dir = \"$PWD/scratch\""
	for name in a b; do
		submit "echo \"\$TMPDIR\" >$name; touch \"\$TMPDIR/$name\"; $(gate $name)" >$name.id
	done
	for name in a b; do
		wait_at_gate $name
		[[ $(cat $name) == "$PWD"/scratch/*"pbs.$(cat $name.id)" ]]
		assert_equal "$(stat -c %a "$(cat $name)") $(ls "$(cat $name)")" "700 $name"
	done
	open_gate a
	qdel "$(cat b.id)"
	assert_ends "$(cat a.id)" 0
	assert_ends "$(cat b.id)" 271
	assert_equal "$(ls -A scratch)" ''
}

@test "a TMPDIR with deep and unreadable trees is removed, but not what its links point to" {
	mkdir scratch precious
	touch precious/file
	local_node 'cores = 1' "scratch_dir = \"$PWD/scratch\""
	id=$(python_job mess <<-END
		import os
		top = os.environ["TMPDIR"]
		os.chdir(top)
		os.symlink("$PWD/precious", "link")
		os.makedirs("shut/read-only/inner")
		os.mkfifo("shut/read-only/inner/fifo")
		os.chmod("shut/read-only", 0o500)
		os.chmod("shut", 0)
		for _ in range(3000):
		    os.mkdir("deeper")
		    os.chdir("deeper")
		os.chmod(top, 0)
	END
	)
	assert_ends "$id" 0
	assert_equal "$(ls -A scratch)" ''
	assert_equal "$(ls precious)" file
}

@test "jobs are pinned to cores of their own" {
	read -r a b _ < <(python3 -c 'import os; print(*sorted(os.sched_getaffinity(0)))')
	[ -n "$b" ] || skip 'needs two cores'
	local_node 'cores = 2'
	show='python3 -c "import os; print(*sorted(os.sched_getaffinity(0)))"'
	submit "$show; $(gate first)" -o first
	wait_at_gate first
	assert_ends "$(submit "$show" -o second)" 0
	open_gate first
	assert_ends "$(submit "$show" -o both -l ncpus=2)" 0
	assert_equal "$(cat first second both)" "$a"$'\n'"$b"$'\n'"$a $b"
}

@test "a job is not pinned on a node configured with more cores than it has" {
	local_node "cores = $(($(nproc --all) + 1))"
	assert_ends "$(submit 'grep Cpus_allowed_list /proc/self/status' -o out)" 0
	assert_file out "$(grep Cpus_allowed_list /proc/self/status)"
}

@test "a job sees only its own GPUs, whatever its profile or -v says" {
	local_node 'cores = 4 gpus = 4'
	echo 'export CUDA_VISIBLE_DEVICES=7' >"$HOME/.profile"
	submit_gated first -l select=1:ngpus=1
	wait_at_gate first
	id=$(submit 'echo "$CUDA_VISIBLE_DEVICES"' -o out -v CUDA_VISIBLE_DEVICES=0 -l select=2:ngpus=1)
	assert_ends "$id" 0
	assert_file out 1,2
}

@test "the login profile is read, and the job's own variables win over it" {
	echo 'export FROM_PROFILE=yes BOTH=profile TMPDIR=/nowhere PBS_JOBID=0; cd /' >"$HOME/.profile"
	id=$(echo 'env; echo "TMP=${TMPDIR##*/}"' | qsub -S /bin/sh -v BOTH=job -o env 3>&-)
	assert_ends "$id" 0
	assert_variables env FROM_PROFILE=yes BOTH=job "PBS_JOBID=$id" "TMP=pbs.$id" "PWD=$HOME"
}

@test "a profile that exits fails the job with the cure, and login_shell = false is that cure" {
	echo 'exit 0' >"$HOME/.profile"
	id=$(submit 'touch ran')
	assert_ends "$id" -1
	assert_contains "$(attribute "$id" comment)" 'login_shell = false'
	assert_absent ran
	configure 'login_shell = false'
	assert_ends "$(submit 'exit 6')" 6
}

@test "a job gets no descriptor, blocked signal or ignored signal from whoever started it" {
	id=$(trap '' HUP PIPE USR1 && qsub -o fds -- /bin/ls /proc/self/fd 7>leaked 200>&7)
	assert_ends "$id" 0
	assert_equal "$(xargs <fds)" '0 1 2 3' # the last is ls reading the folder
	assert_ends "$(echo 'exec ls /proc/self/fd' | qsub -S /bin/sh -o fds 3>&-)" 0
	assert_equal "$(xargs <fds)" '0 1 2 3'
	assert_ends "$(qsub -o signals -- /bin/grep -E '^Sig(Blk|Ign)' /proc/self/status 3>&-)" 0
	read -r _ blocked _ ignored < <(xargs <signals)
	# Signals 32 and 33 are the C library's own.
	assert_equal "$((16#$blocked)) $((16#$ignored & ~(3 << 31)))" '0 0'
}

@test "at its walltime a job gets TERM, and then KILL if it stays, with no sched running" {
	local_node 'cores = 1' 'autostart = false' 'login_shell = false'
	id=$(submit "trap 'echo warned' TERM; $(gate job)" -o out -l walltime=1:00:00)
	sched 3>&-
	wait_at_gate job
	# Shortened only now, so that a slow start cannot use it up.
	qalter -l walltime=2 "$id"
	sched 3>&-
	wait_until test -s out
	wait_until none_running tickq-shepherd
	sched 3>&-
	assert_attribute "$id" Exit_status -29
	assert_file out warned
}

@test "the memory limit is on the sum of a job's processes" {
	id=$(python_job sum -l mem=100mb <<-END
		import os, time
		os.fork(), os.fork()
		own = b"x" * (40 << 20)
		time.sleep(300)
	END
	)
	assert_ends "$id" -27
	(($(kilobytes_used "$id") > 100 * 1024))
}

@test "forked workers that share their memory are not killed for it" {
	id=$(python_job share -l mem=200mb <<-END
		import os, time
		shared = b"x" * (80 << 20)
		for _ in range(6):
		    if not os.fork():
		        time.sleep(1.5)
		        os._exit(0)
		for _ in range(6):
		    os.wait()
	END
	)
	assert_ends "$id" 0
	(($(kilobytes_used "$id") >= 80 * 1024 && $(kilobytes_used "$id") < 200 * 1024))
}

@test "the CPU time limit counts children that have ended" {
	id=$(submit 'for _ in {1..3000}; do timeout 0.1 sh -c "while :; do :; done"; done' -e err -l cput=1)
	assert_ends "$id" -28
	[[ $(cat err) =~ '=>> PBS: job killed: cput '[0-9]+' exceeded limit 1'$ ]]
}

@test "CPU time and peak memory are shown while a job runs, and kept when it ends" {
	since=$SECONDS
	id=$(python_job busy <<-END
		import os, time
		def wait_for(name):
		    while not os.path.exists(f"$PWD/{name}"):
		        time.sleep(0.2)
		block = b"x" * (60 << 20)
		while time.process_time() < 1.1:
		    pass
		wait_for("seen")
		del block
		os.mkdir("$PWD/freed")
		wait_for("go")
	END
	)
	shows_cpu_time() { [[ $(qstat "$id") == *' 00:00:01 R '* ]]; }
	wait_until shows_cpu_time
	touch seen
	wait_until test -e freed
	wait_for_sample "$id" "$since"
	(($(kilobytes_used "$id") >= 60 * 1024))
	touch go
	assert_ends "$id" 0
	assert_attribute "$id" resources_used.cput 00:00:01
	(($(kilobytes_used "$id") >= 60 * 1024 && $(kilobytes_used "$id") < 120 * 1024))
}

@test "an array with % runs no more than that many tasks at once, each with its index" {
	local_node 'cores = 8'
	id=$(submit "echo \"\$PBS_JOBID \$PBS_ARRAY_ID\"; $(gate 'task$PBS_ARRAY_INDEX')" -N a -J 2-8:2%2)
	wait_at_gate task2
	wait_at_gate task4
	sched 3>&-
	assert_attribute "$id" array_state_count 'Queued:2 Running:2 Exiting:0 Expired:0'
	open_gate task4
	wait_at_gate task6
	sched 3>&-
	assert_attribute "$id" array_state_count 'Queued:1 Running:2 Exiting:0 Expired:1'
	touch task{2,6,8}.go
	assert_ends "$id" 0
	assert_equal "$(echo a.o*)" 'a.o1.2 a.o1.4 a.o1.6 a.o1.8'
	assert_file a.o1.6 "${id/[]/[6]} $id"
}

# depend KIND:JOB...: for each, a job that adds those words to the file "ran".
depend() {
	local dependency
	for dependency; do
		submit "echo '$dependency' >>ran" -W "depend=$dependency" >/dev/null
	done
}

only_left() { [ "$(qselect | cut -d. -f1 | xargs)" = "$1" ]; }

@test "after, afterok, afternotok and afterany each wait for their own event" {
	local_node 'cores = 8'
	submit_gated good -h
	submit "$(gate bad); exit 1" -h
	depend after:1 {afterok,afternotok,afterany}:{1,2} afterok:1:2 afterok:1,afternotok:2
	sched 3>&-
	assert_equal "$(qselect -s H | wc -l)" 11
	qrls 1 2
	wait_until only_left '1 2 4 5 6 7 8 9 10 11'
	assert_file ran after:1
	open_gate good
	wait_until only_left '2 5 7 9 10 11'
	assert_equal "$(sort ran | xargs)" 'after:1 afterany:1 afterok:1'
	open_gate bad
	wait_until only_left ''
	assert_equal "$(tail -n +4 ran | sort | xargs)" 'afterany:2 afternotok:2 afterok:1,afternotok:2'
}

@test "a dependency on an array waits for all its tasks, and one on a task for that task" {
	local_node 'cores = 8'
	submit "$(gate 'task$PBS_ARRAY_INDEX'); exit \$((PBS_ARRAY_INDEX - 1))" -J 1-2%1 -h
	depend {after,afterok,afternotok,afterany}:'1[]' {after,afterok,afternotok}:'1[2]' 'afterok:1[1]'
	qrls '1[]'
	wait_until only_left '1[] 3 4 5 6 7 8 9'
	assert_file ran 'after:1[]'
	open_gate task1
	wait_until only_left '1[] 3 4 5 7 8'
	assert_equal "$(tail -n +2 ran | sort | xargs)" 'after:1[2] afterok:1[1]'
	open_gate task2
	wait_until only_left ''
	assert_equal "$(tail -n +4 ran | sort | xargs)" 'afterany:1[] afternotok:1[2] afternotok:1[]'
}

@test "a job can submit its successor, which has its own identity and outlives it" {
	local_node 'cores = 2'
	echo 'echo "$PBS_JOBID $PBS_JOBNAME ${TMPDIR##*/}"' >child.sh
	parent=$(submit 'qsub -V -o out -W "depend=afterok:$PBS_JOBID" child.sh >child.id')
	assert_ends "$parent" 0
	child=$(cat child.id)
	assert_ends "$child" 0
	assert_file out "$child child.sh pbs.$child"
}

@test "qsub inside a job starts no sched, which would end with that job" {
	local_node 'cores = 2'
	submit "$(gate before); qsub -- /bin/true >child.id; $(gate after)"
	wait_at_gate before
	signal_own KILL sched
	wait_until none_running sched
	open_gate before
	wait_at_gate after
	none_running sched
	assert_attribute "$(cat child.id)" job_state Q
	open_gate after
	sched --until-idle 3>&-
	assert_attribute "$(cat child.id)" Exit_status 0
}

@test "a renewed job is told so, and a failed job's note is given with its cause" {
	local_node 'cores = 1'
	# shellcheck disable=SC2016 # for the job
	submit 'echo "[$TICKQ_RERUN]" >>runs; [ -n "$TICKQ_RERUN" ] || exec sleep 300; printf "no input\nmore\n" >"$TICKQ_NOTE"; exit 4' --renew 3
	wait_until test -s runs
	qhold 1
	qalter -l walltime=1 1
	wait_for_state 1 H
	qalter -l walltime=1:00:00 1
	qrls 1
	assert_ends 1 4
	assert_file runs $'[]\n[renewed]'
	assert_contains "$(attribute 1 comment)" '; no input'
	assert_equal "$(jobinfo --json 1 | jq -r '.jobs[0].text.note')" More.
}

@test "jobs may share a file that they read, and one that they write only in turn" {
	ln -s . link
	submit true -h --reads data
	submit true -h --reads data --writes result
	assert_refused 1 'data is read by job 1' qsub --writes link/data -- true
	assert_refused 1 'result is written by job 2' qsub -W depend=after:2 --reads ./result -- true
	submit true -W depend=afterok:2
	submit true -W depend=afterany:3 --writes result
	qdel 1 2 3 4 || :
	submit true -h --writes data --writes result
}

@test "a file is the same one before and after its folders are made" {
	mkdir real
	ln -s real link
	submit true -h --writes link/new/deep/file
	for path in real/new/./deep//file real/new/gone/../deep/file none/../link/new/deep/file; do
		assert_refused 1 'is written by job 1' qsub --writes "$path" -- true
	done
	mkdir -p real/new/deep
	assert_refused 1 'is written by job 1' qsub --writes link/new/deep/file -- true
	submit true -h --writes link/new/file
}

@test "qalter keeps the dependencies that hold two jobs off one file" {
	submit true -h --writes data
	submit true -W depend=afterok:1
	submit true -W depend=afterok:2 --reads data
	submit true -h
	assert_refused 1 'a file of job 3 is written by job 1' qalter -W depend= 3
	assert_refused 1 'a file of job 3 is written by job 1' qalter -W depend=afterok:4 2
	qalter -W depend=afterany:1:4 2
	qalter -W depend=afterany:1 3
	qalter -W depend=afterok:4 2
	qalter -W depend=afterok:4 1
}
