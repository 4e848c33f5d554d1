#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # scripts are written in single quotes; run sets stderr
# Jobs on several nodes: Debian's Open MPI and MPICH, and the remote shell that they are given.

load helpers

LIBRARIES=(openmpi mpich)
TWO_NODES=(-l select=1:host=cn1+1:host=cn2)
THREE_NODES=(-l select=1:host=cn1+1:host=cn2+1:host=cn3)

# A rank that no launcher can clean up after: it leaves a daemon that ignores all but SIGKILL.
STUBBORN='setsid -f env -i --ignore-signal ~/stubborn 600 </dev/null >/dev/null 2>&1; exec sleep 600'

setup_file() {
	cluster_up ready
	start_sched
	for library in "${LIBRARIES[@]}"; do
		as alice head sh -ec 'mkdir "$0"; "mpicc.$0" -o "$0/a.out" /srv/source/tests/cluster/ranks.c' "$library"
	done
	as alice head cp /bin/sleep stubborn
}

setup() { configure 'kill_delay = 1'; }

teardown() {
	explain_failure
	[ -n "${BATS_TEST_COMPLETED:-}" ] || [ -z "${job:-}" ] || { output_of alice "$job" && errors; } || :
	on head sh -c 'qselect | xargs -r qdel' || :
	wait_until no_jobs
}

no_jobs() { [ -z "$(on head qselect)" ]; }

# The job's standard error, less Open MPI's warning about a harmless race with its own child.
errors() { sed '/plm:[rs]sh: Warning: setpgid(.*) failed in parent/d' "$(home alice)/STDIN.e${job%%.*}"; }

# mpi_job SCRIPT-TEXT [QSUB-OPTION...]: sets job. In it, mpirun and ./a.out are those of $library.
mpi_job() {
	echo "with $library"
	job=$(submit alice "cd $library; mpirun() { mpirun.$library \"\$@\"; }; $1" "${@:2}")
}

# assert_prints TEXT: the job succeeds with that output, and has nothing to complain of.
assert_prints() {
	assert_succeeds "$job" && assert_equal "$(output_of alice "$job")" "$1" && assert_equal "$(errors)" ""
}

# assert_placed HOSTS SCRIPT-TEXT [QSUB-OPTION...]: with each library, the ranks are there, in that order.
assert_placed() {
	for library in "${LIBRARIES[@]}"; do
		mpi_job "${@:2}"
		assert_prints "$1"
	done
}

# said_by_ranks: the job's output after the line of hosts, sorted, on one line.
said_by_ranks() { output_of alice "$job" | grep '^[0-9]' | sort | xargs; }

wait_for_stubborn() {
	for host; do
		wait_until pids_on "$host" stubborn >/dev/null
	done
}

# Cores are free once the job has ended, so no process of it may be left by then. The logins that led
# to it are not its own, and may take a moment more.
assert_nothing_left() {
	for host in cn1 cn2 cn3; do
		assert_equal "$(on "$host" ps -o comm= -u alice | grep -Evx 'sshd|tickq-attach')" ""
		wait_until none_on "$host" tickq-attach
	done
}

# ---- Placement

@test "mpirun ./a.out puts as many ranks on each node as its chunks ask for" {
	assert_placed "cn3 cn3 cn1 cn2 cn2" 'mpirun ./a.out' \
		-l select=1:ncpus=2:mpiprocs=2:host=cn3+1:ncpus=2:mpiprocs=1:host=cn1+2:ncpus=1:mpiprocs=1:host=cn2
}

@test "a job on two of three nodes has no rank on the third" {
	other=$(submit bob "$WAITER" -l select=1:ncpus=2:host=cn1)
	wait_for_start bob "$other"
	assert_placed "cn2 cn2 cn3 cn3" 'mpirun ./a.out' -l nodes=2:ppn=2
}

@test "a job on one node has its ranks there" {
	assert_placed "cn2 cn2" 'mpirun ./a.out' -l select=1:ncpus=2:mpiprocs=2:host=cn2
}

@test "with no mpiprocs there is one rank a chunk, and -np fills the cores" {
	for library in "${LIBRARIES[@]}"; do
		mpi_job 'mpirun ./a.out; mpirun -np 4 ./a.out | xargs -n 1 | sort | xargs' \
			-l select=1:ncpus=2:host=cn1+1:ncpus=2:host=cn2
		assert_prints $'cn1 cn2\ncn1 cn1 cn2 cn2'
	done
}

@test "mpirun takes -machinefile \$PBS_NODEFILE" {
	assert_placed "cn2 cn3 cn3" 'mpirun -np "$(wc -l <"$PBS_NODEFILE")" -machinefile "$PBS_NODEFILE" ./a.out' \
		-l select=1:ncpus=1:host=cn2+1:ncpus=2:mpiprocs=2:host=cn3
}

@test "the head can be a job's first node, or another" {
	configure 'node "localhost" { cores = 2  memory = "4gb" }' 'node "cn[1-3]" { cores = 2  memory = "4gb" }'
	assert_placed "head head cn1" 'mpirun ./a.out' -l select=1:ncpus=2:mpiprocs=2:host=localhost+1:host=cn1
	assert_placed "cn1 head head" 'mpirun ./a.out' -l select=1:host=cn1+1:ncpus=2:mpiprocs=2:host=localhost
}

# ---- What reaches the ranks

@test "ranks get the script's variables and folder, and their own node's TMPDIR and GPUs" {
	configure 'node "cn[1-3]" { cores = 2  memory = "4gb"  gpus = 2 }'
	other=$(submit bob "$WAITER" -l select=1:ngpus=1:host=cn2)
	wait_for_start bob "$other"
	show='echo "$0 gpu $CUDA_VISIBLE_DEVICES $LATE $PBS_JOBID $(id -un) $(pwd)"; touch "$TMPDIR/scratch"'
	for library in "${LIBRARIES[@]}"; do
		mpi_job "export LATE='a \$b;c'; mpirun ./a.out '$show'" -l select=1:ngpus=1:host=cn1+1:ngpus=1:host=cn2
		wait_for_end "$job"
		each="a \$b;c $job alice /home/alice/$library"
		assert_equal "$(said_by_ranks)" "0 gpu 0 $each 1 gpu 1 $each"
		assert_equal "$(errors)" ""
		assert_succeeds "$job"
	done
}

@test "mpirun's input reaches rank 0, on the first node or on another" {
	for library in "${LIBRARIES[@]}"; do
		mpi_job 'reader="[ \$0 != 0 ] || { cksum; hostname; } | xargs"
			seq 1000 | mpirun ./a.out "$reader"
			seq 1000 | mpirun -np 1 -host cn2 ./a.out "$reader"' "${TWO_NODES[@]}"
		assert_succeeds "$job"
		assert_equal "$(said_by_ranks)" "$(seq 1000 | cksum) cn1 $(seq 1000 | cksum) cn2"
	done
}

@test "the failure of a rank on another node is mpirun's, and so the job's" {
	for library in "${LIBRARIES[@]}"; do
		mpi_job 'mpirun ./a.out "[ \$0 = 0 ] || { echo trouble >&2; exit 7; }"' "${TWO_NODES[@]}"
		wait_for_end "$job"
		assert_equal "$(attribute "$job" Exit_status)" 7
		assert_contains "$(errors)" trouble
	done
}

@test "qsig -s USR1 reaches the ranks on every node, and their launcher carries on" {
	rank_text='trap "touch signalled.$0" USR1; touch ready.$0
		until [ -e ~/go.$PBS_JOBID ]; do sleep 0.1; done; echo $0 carried on'
	for library in "${LIBRARIES[@]}"; do
		mpi_job "trap : USR1; mpirun ./a.out '$rank_text'" "${THREE_NODES[@]}"
		for rank in 0 1 2; do
			wait_until test -e "$(home alice)/$library/ready.$rank"
		done
		as alice head qsig -s USR1 "$job"
		for rank in 0 1 2; do
			wait_until test -e "$(home alice)/$library/signalled.$rank"
		done
		release alice "$job"
		assert_succeeds "$job"
		assert_equal "$(said_by_ranks)" "0 carried on 1 carried on 2 carried on"
	done
}

# ---- Containment

@test "ranks on every node stay on the job's cores" {
	[ "$(nproc)" -ge 2 ] || skip "this needs two cores"
	read -r first second < <(python3 -c 'import os; print(*sorted(os.sched_getaffinity(0))[:2])')
	# The job gets the second core of cn1 and cn2, where a launcher that binds would take the first.
	other=$(submit bob "$WAITER" "${TWO_NODES[@]}")
	wait_for_start bob "$other"
	for library in "${LIBRARIES[@]}"; do
		mpi_job 'mpirun ./a.out "echo \$0 \$(grep Cpus_allowed_list /proc/self/status | cut -f 2)"' "${THREE_NODES[@]}"
		assert_succeeds "$job"
		assert_equal "$(said_by_ranks)" "0 $second 1 $second 2 $first"
	done
}

@test "the CPU time and memory of ranks on every node are counted" {
	as alice head tee work.py >/dev/null <<-'END'
		import time
		held = b"x" * (100 << 20)
		while time.process_time() < 0.7:
		    pass
	END
	for library in "${LIBRARIES[@]}"; do
		mpi_job 'mpirun ./a.out "exec python3 ~/work.py"' "${THREE_NODES[@]}"
		assert_succeeds "$job"
		# Two nodes alone would fall short of both figures.
		[[ $(attribute "$job" resources_used.cput) == 00:00:0[2-4] ]]
		memory=$(attribute "$job" resources_used.mem)
		assert_equal "$memory $((${memory%kb} >= 300 * 1024 && ${memory%kb} < 500 * 1024))" "$memory 1"
	done
}

@test "a rank that takes too much memory on another node ends the whole job" {
	greedy='until [ -e ~/go.$PBS_JOBID ]; do sleep 0.1; done
		python3 -c "import time; held = bytes([1]) * (200 << 20); time.sleep(600)"'
	for library in "${LIBRARIES[@]}"; do
		mpi_job "mpirun ./a.out '[ \$0 != 1 ] || { $greedy; }; $STUBBORN'" \
			-l select=1:mem=1gb:host=cn1+1:mem=100mb:host=cn2+1:mem=1gb:host=cn3
		wait_for_stubborn cn1 cn3
		release alice "$job"
		wait_for_end "$job"
		assert_nothing_left
		assert_contains "$(attribute "$job" comment)" "exceeded limit 102400kb (on cn2)"
		[ "$(attribute "$job" Exit_status)" -ne 0 ]
	done
}

@test "qdel ends the ranks on every node" {
	for library in "${LIBRARIES[@]}"; do
		mpi_job "mpirun ./a.out '$STUBBORN'" "${THREE_NODES[@]}"
		wait_for_stubborn cn1 cn2 cn3
		as alice head qdel "$job"
		wait_for_end "$job"
		assert_nothing_left
		assert_contains "$(attribute "$job" comment)" "alice"
	done
}

@test "the walltime ends the ranks on every node" {
	for library in "${LIBRARIES[@]}"; do
		mpi_job "mpirun ./a.out '$STUBBORN'" "${THREE_NODES[@]}" -l walltime=600
		wait_for_stubborn cn1 cn2 cn3
		# Shortened only now, so that a slow start cannot use it up.
		as alice head qalter -l walltime=1 "$job"
		wait_for_end "$job"
		assert_nothing_left
		assert_equal "$(attribute "$job" Exit_status)" -29
	done
}

@test "the script's end ends the ranks on every node" {
	for library in "${LIBRARIES[@]}"; do
		mpi_job "mpirun ./a.out '$STUBBORN' & $WAITER" "${THREE_NODES[@]}"
		wait_for_stubborn cn1 cn2 cn3
		release alice "$job"
		assert_succeeds "$job"
		assert_nothing_left
	done
}

# ---- The remote shell

@test "pbs_tmrsh and qrsh run shell text on a node, with its streams apart and its status" {
	job=$(submit alice 'for shell in pbs_tmrsh "qrsh -inherit -V"; do
			$shell cn2 hostname ";" echo "\$PBS_JOBID >&2;" exit 42; echo $?
			$shell cn1 "hostname; kill -KILL \$\$"; echo $?
		done' "${TWO_NODES[@]}")
	assert_succeeds "$job"
	assert_equal "$(output_of alice "$job" | xargs)" "cn2 42 cn1 137 cn2 42 cn1 137"
	assert_equal "$(errors | xargs)" "$job $job"
}

@test "pbs_tmrsh -n and qrsh -nostdin leave the input to the script" {
	job=$(submit alice 'echo kept | { pbs_tmrsh -n cn2 wc -c; qrsh -inherit -nostdin cn2 wc -c; cat; }' "${TWO_NODES[@]}")
	assert_prints $'0\n0\nkept'
}

@test "pbs_tmrsh and qrsh carry large binary input and output at once" {
	job=$(submit alice 'set -eo pipefail; cd "$TMPDIR"; head -c 20M /dev/urandom >data
		pbs_tmrsh cn2 cat <data | cmp - data
		qrsh -inherit cn2 "cat >&2" <data 2>&1 >/dev/null | cmp - data
		pbs_tmrsh cn1 cat <data | cmp - data
		pbs_tmrsh cn2 "head -c 3 | wc -c" <data' "${TWO_NODES[@]}")
	assert_prints 3
}

@test "a pbs_tmrsh that loses its reader or is killed hangs up on its command" {
	job=$(submit alice 'pbs_tmrsh cn2 yes | head -n 1; pbs_tmrsh cn2 "~/stubborn 600" & '"$WAITER" "${TWO_NODES[@]}")
	wait_for_stubborn cn2
	wait_until none_on cn2 yes
	signal_on cn1 KILL pbs_tmrsh
	wait_until none_on cn2 stubborn
	state_is "$job" R
	release alice "$job"
	assert_succeeds "$job"
	assert_equal "$(output_of alice "$job" | xargs)" "y released"
}

@test "qsig -s USR1 reaches the first node alone, and leaves pbs_tmrsh its command's status" {
	as alice head tee patient >/dev/null <<<"trap 'touch signalled.\$1' USR1; touch ready.\$1; $WAITER; exit 5"
	job=$(submit alice 'trap : USR1; (trap : USR1; pbs_tmrsh cn2 sh patient cn2; echo $?) &
		pbs_tmrsh cn1 sh patient cn1; echo $?; wait' "${TWO_NODES[@]}")
	wait_until test -e "$(home alice)/ready.cn1" -a -e "$(home alice)/ready.cn2"
	as alice head qsig -s USR1 "$job"
	wait_until test -e "$(home alice)/signalled.cn1"
	release alice "$job"
	assert_succeeds "$job"
	assert_equal "$(output_of alice "$job" | sort | xargs)" "5 5 released released"
	[ ! -e "$(home alice)/signalled.cn2" ]
}

@test "pbs_tmrsh and qrsh refuse a host that is not the job's, and another user's name" {
	job=$(submit alice 'pbs_tmrsh cn3 touch strayed; echo $?; qrsh -inherit head touch strayed; echo $?
		pbs_tmrsh -l bob cn2 touch strayed; echo $?; pbs_tmrsh -l alice cn2 id -un' "${TWO_NODES[@]}")
	assert_succeeds "$job"
	assert_equal "$(output_of alice "$job" | xargs)" "255 255 255 alice"
	assert_equal "$(errors)" "pbs_tmrsh: cn3 is not a node of this job, which has cn1, cn2
qrsh: head is not a node of this job, which has cn1, cn2
pbs_tmrsh: the command runs as you, and not as bob"
	[ ! -e "$(home alice)/strayed" ]
}

@test "pbs_tmrsh and qrsh refuse to work outside a job" {
	assert_refused 255 "only inside a job" as alice head pbs_tmrsh cn1 hostname
	assert_refused 255 "only inside a job" as alice cn1 qrsh -inherit cn2 hostname
}

@test "a job admits its owner alone, and nobody once it has ended" {
	job=$(submit alice 'install -m 644 "$TICKQ_DOORS" /tmp/doors; '"$WAITER" "${TWO_NODES[@]}")
	wait_for_start alice "$job"
	for host in cn1 cn2; do
		assert_refused 255 "belongs to another user" as bob cn1 TICKQ_DOORS=/tmp/doors pbs_tmrsh -n "$host" id -un
		assert_equal "$(as alice cn1 TICKQ_DOORS=/tmp/doors pbs_tmrsh -n "$host" 'echo $PBS_JOBID')" "$job"
	done
	release alice "$job"
	assert_succeeds "$job"
	assert_refused 255 "no longer running" as alice cn1 TICKQ_DOORS=/tmp/doors pbs_tmrsh -n cn2 id -un
}
