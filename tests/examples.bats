#!/usr/bin/env bats
# Every example of the manual and the README is run as it is written, at a site that has what the
# examples speak of.
# shellcheck disable=SC2016,SC2317 # scripts are in single quotes, and examples call functions

load helpers
load scenes
load gaussian
load examples

# These pages have a test of their own, here or, for g16sub(1), also in g16run.bats.
LIVE=" g09sub.1 g16sub.1 jsub.1 pbs_tmrsh.1 qlogin.1 qmod.1 qrerun.1 qrsh.1 qsig.1 qsub.1 sched.8 tickq.7 "

# left_out EXAMPLE: says why it cannot run here, or fails.
left_out() {
	case $1 in
	./quickstart*) echo "it runs these tests; tests/newcomer and CI run it" ;;
	'sudo qadm node add "root@'*) echo "it needs a cluster; tests/cluster adds nodes so" ;;
	'sudo '* | *$'\nsudo '*) echo "it needs root; tests/newcomer and tests/cluster run it" ;;
	*/var/log/account/*) echo "it needs process accounting; tests/newcomer runs it" ;;
	'CPU resource information'*) echo "it is output; see showlim.bats" ;;
	*) return 1 ;;
	esac
}

site() {
	local_node 'cores = 16  memory = "32gb"  gpus = 2' 'login_shell = false' "$@" \
		'queue "workq" {}  queue "short" {}  queue "long" {}  default_project = "chem"' \
		'project "chem" { points = 240000 }'
}

REMOTE_NODES='node "cn[01-04]" { cores = 32  memory = "64gb" }  node "cn3" { cores = 1 }'

use_up_numbers() { yes job.sh | head -n "$1" | xargs jsub -h; }

setup_file() {
	# The nodes in the examples are names only: nothing is to dial them.
	mkdir "$BATS_FILE_TMPDIR/bin"
	ln -s /bin/false "$BATS_FILE_TMPDIR/bin/ssh"
	export PATH=$BATS_FILE_TMPDIR/bin:$PATH
	BATS_TEST_TMPDIR=$BATS_FILE_TMPDIR setup_instance
	site 'autostart = false'
	echo true >job.sh
	use_up_numbers 6
	pbs_rsub -R "$(date -d '9 days' '+%F %H:%M')" -D 1h
	use_up_numbers 32
	qselect | xargs qdel -x
	qsub -l walltime=60 job.sh
	wait_until eval 'sched 3>&- && queue_is_empty'
	site 'autostart = false' "$REMOTE_NODES"
	qsub -cwd -r y -q short@localhost -l h_rt=3600 <<-'END'
		#!/bin/sh
		[ "$RESTARTED" = 1 ] || exit 100
		trap 'echo USR1' USR1
		echo up
		while :; do sleep 9; done
	END
	qsub -J 1-12 -l host=localhost,walltime=1h -- sleep 3600
	qsub -N sweep -W depend=afterok:41 job.sh
	qsub -q R7 job.sh
}

setup() {
	setup_instance
	[ "$(command -v ssh)" = "$BATS_FILE_TMPDIR/bin/ssh" ]
	unset g16root g09root
	export TICKQ_HOME=$HOME/.local/state/tickq USER
	USER=$(id -un)
	mkdir -p "$TICKQ_HOME" tools/bin/lx-amd64
	printf '#!/bin/sh\necho "make $*"\n' >tools/make
	chmod +x tools/make
	PATH=$PWD/tools:$STAND_INS:$PATH
	echo true | tee job.sh opt.sh freq.sh >md.sh
	water '# hf opt' | tee phenol.gjf phenol.com >protein.gjf
	echo 'node "n" { cores = 64 }' >new.conf
	printf '; MaxProcs: 64\n1 0 0 50 4 -1 -1 4 100\n2 9 0 50 64 -1 -1 64 100\n' | gzip >log.swf.gz
}

# Job 40 has run. 41, the array 42, 43 and a job in the reservation R7 wait, and no scheduler starts.
prepared_site() {
	rm -r "$TICKQ_HOME"
	cp -a "$BATS_FILE_TMPDIR/instance" "$TICKQ_HOME"
}

type_in() { (set -o pipefail && eval "$1" 3>&-); }
on_terminal() { EXAMPLE=$1 script -qec 'bash -ec "$EXAMPLE"' /dev/null <<<exit 3>&-; }

# The line alone must get a job run.
as_cron() {
	wait_until none_running sched
	sh -c "$1" 3>&- &
	qsub job.sh
	wait_until queue_is_empty
}

parse() {
	mkdir -p parsed
	printf %s "$1" >parsed/tickq.conf
	TICKQ_HOME=$PWD/parsed pbsnodes -a
}

try() {
	case $1 in
	'$ '*) type_in "$(sed -n 's/^\$ \(.*\)/\1; wait_until queue_is_empty/p' <<<"$1")" ;;
	'* * * * * '*) as_cron "${1#'* * * * * '}" ;;
	'#!'*) printf %s "$1" >count.sh ;;
	'#PBS '*) TICKQ_HOME=$BATS_FILE_TMPDIR/instance qsub --dry-run <<<"$1" ;;
	'%Chk='*) printf %s "$1" >water.gjf ;;
	'%OldChk='*) printf %s "$1" >nmr.gjf ;;
	*' failure'$'\n'*) printf %s "$1" >outages && qsim --config "$TICKQ_HOME/tickq.conf" --outages outages log.swf.gz ;;
	'managers = '*) parse "node \"cn[1-3]\" {} $1" ;;
	'node "'* | [a-z]*' = '[\"\{0-9]*) parse "$1" ;;
	*'$PBS_NODEFILE'*) submit "set -e; $1" -W block=true ;;
	*'$PE_HOSTFILE'*) qsub -sync y -cwd -pe mpi 2 <<<"$1" 3>&- ;;
	'g16sub --check'*) type_in "wait_until queue_is_empty; $1" ;;
	*--qconf*) type_in "rm tickq.conf; $1" ;;
	*'qsub -I'* | qlogin*) on_terminal "$1" ;;
	*) type_in "$1" ;;
	esac
}

# play FILE: tries its examples in turn. One that picks from a command's output must find something.
play() {
	local example
	read_examples "$1"
	for example in "${EXAMPLES[@]}"; do
		echo "== $1: $example"
		if left_out "$example"; then continue; fi
		example=${example//\/etc\/tickq/$TICKQ_HOME}
		example=${example//\/usr\/local\/bin/$TICKQ_BUILD/bin}
		example=${example//2031-01-07/$(date -d '30 days' +%F)}
		try "$example" >printed
		[[ $example != *'| jq '* ]] || grep -qv null printed
	done
}

# Every job has ended, and with success.
assert_all_succeed() {
	wait_until queue_is_empty
	assert_equal "$(qstat -xf -F json | jq -c '[.Jobs[].Exit_status] | unique')" '[0]'
}

queue_is_empty() { [ -z "$(qselect)" ]; }

@test "the examples that need no scheduler run" {
	ln -s "$BATS_TEST_DIRNAME/import/qconf" tools/bin/lx-amd64
	export SGE_ROOT=$PWD/tools QCONF_ANSWERS=$BATS_TEST_DIRNAME/import/gridengine.txt
	for page in "$BATS_TEST_DIRNAME"/../man/*; do
		page=${page##*/}
		[[ $LIVE != *" $page "* ]] || continue
		prepared_site
		case $page in
		jobinfo.1) echo 'limit "project" { running_jobs = 1 }' >>"$TICKQ_HOME/tickq.conf" ;;
		qacct.1) qdel 41 ;;
		qadm.8) qadm backup ~/tickq-Mon.backup ;;
		esac
		play "man/$page"
	done
}

@test "the README's examples run" {
	site
	echo 'hang opt' >plan
	# It submits three jobs and then speaks of a job 7, and it restarts one that ran out of time.
	qstat() {
		[ "$1" != -j ] || jsub -h job.sh job.sh job.sh job.sh
		command qstat "$@"
	}
	g16sub() {
		[ "$1" != --restart ] || { wait_until test -e hanging.1 && qalter -l walltime=1 8 && wait_for_end 8; }
		command g16sub "$@"
	}
	play README.md
	assert_ends 1 0
	assert_file STDIN.o1 "$(hostname)"
	assert_ends 9 0
	[ -s report.html ]
}

@test "the examples of tickq(7) run, and print what it shows" {
	play man/tickq.7
	assert_equal "$(sed "s/$(uname -n | cut -d . -f 1)/head/; s/ $USER / ana /" printed | xargs)" \
		"$(grep -v '^\$ ' <<<"${EXAMPLES[0]}" | xargs)"
}

@test "the examples of qsub(1) run" {
	site
	play man/qsub.1
	assert_all_succeed
	assert_contains "$(cat count.o1)" "5 count.sh"
	assert_equal "$(sort -n STDIN.o3)" "$(seq 10)"
	assert_file uname.txt "$(uname -a)"
}

@test "the examples of jsub(1), pbs_tmrsh(1), qlogin(1) and qrsh(1) run" {
	site
	touch input.dat
	for page in jsub pbs_tmrsh qlogin qrsh; do
		play "man/$page.1"
	done
	assert_all_succeed
}

@test "the examples of g16sub(1) and g09sub(1) run" {
	site
	ln -s "$STAND_INS/g16" tools/g09
	play man/g09sub.1
	assert_all_succeed
	play man/g16sub.1
	assert_all_succeed
}

@test "the examples of qmod(1), qrerun(1) and qsig(1) run" {
	has_said() { [ "$(grep -scx "$1" "$BATS_FILE_TMPDIR/work/STDIN.o41")" = "$2" ]; }
	is_in_error() { qstat -u '*' -s p | grep -q '^ *41 .*Eqw'; }
	prepared_site
	site "$REMOTE_NODES"
	qalter -W max_run_subjobs=3 '42[]' 3>&-
	wait_until is_in_error
	wait_for_state '42[3]' R
	play man/qmod.1
	wait_for_state '42[3]' S
	wait_until has_said up 1
	play man/qsig.1
	wait_until has_said USR1 1
	play man/qrerun.1
	wait_until has_said up 2
}

@test "the examples of sched(8) run" {
	site 'autostart = false'
	qsub job.sh
	play man/sched.8
	assert_all_succeed
}
