# shellcheck shell=bash disable=SC2016 # much of the quoted text is for jobs
# The tests, which run in order, as root, each in a folder of its own. They share one installation.

CGROUPS=/sys/fs/cgroup

install_site() {
	local folder=${bindir:?}
	# The prefix may be in a private home folder.
	while [ -n "$folder" ]; do
		chmod a+rx "$folder"
		folder=${folder%/*}
	done
	useradd -m -s /bin/bash alice
	useradd -m -s /bin/bash bob
	# With swap at hand, a job that may use it would outlive its memory limit.
	fallocate -l 256M /swap
	chmod 600 /swap
	mkswap -q /swap
	swapon /swap
	qadm init --timer
	configure
}

# configure [LINE...]
configure() { printf '%s\n' 'kill_delay = 1' "$@" >/etc/tickq/tickq.conf; }

no_jobs() { [ -z "$(qselect)" ]; }
no_job_cgroups() { ! compgen -G "$CGROUPS/tickq/job-*" >/dev/null; }

tidy_up() {
	local jobs
	configure
	systemctl start tickq.service
	mapfile -t jobs < <(qselect)
	[ ${#jobs[@]} -eq 0 ] || { qdel "${jobs[@]}" || :; wait_until no_jobs; }
	wait_until no_job_cgroups
}

as() { HOME=/home/$1 setpriv --reuid "$1" --regid "$1" --init-groups "${@:2}"; }

# submit SCRIPT [OPTION...]: as $owner, or else alice.
submit() { as "${owner:-alice}" qsub -m n "${@:2}" <<<$'#!/bin/bash\ncd "$PBS_O_WORKDIR"\n'"$1"; }

attribute() {
	local record
	record=$(qstat -xfw "$1")$'\n'
	[[ $record =~ " $2 = "([^$'\n']*) ]] && echo "${BASH_REMATCH[1]}"
}

# gate NAME: script text that writes its process number to NAME.runs, and waits for "open_gate NAME".
gate() { echo "mkfifo $1.go; exec 9<>$1.go; echo \$\$ >>$1.runs; read -r _ <&9"; }
open_gate() { echo 1<>"$1.go"; }

# cgroup_of PID: its folder.
cgroup_of() {
	local line
	read -r line <"/proc/$1/cgroup"
	echo "$CGROUPS${line#0::}"
}

# job_cgroup NAME: the cgroup of the job at that gate.
job_cgroup() {
	local cgroup
	wait_at_gate "$1"
	cgroup=$(cgroup_of "$(<"$1.runs")")
	assert_contains "$cgroup" "$CGROUPS/tickq/job-"
	echo "$cgroup"
}

# field FILE KEY
field() { awk -v key="$2" '$1 == key { print $2 }' "$1"; }
cores_of() { field "/proc/$1/status" Cpus_allowed_list:; }
shepherd_of() { field "/proc/$(<"$1.runs")/status" PPid:; }
kernel_kills() { field /proc/vmstat oom_kill; }

# hog MEGABYTES: script text that fills that much memory, and keeps it.
hog() { echo "dd if=/dev/zero bs=$1M count=1 status=none | sleep 300"; }

WIDEN='taskset -pc 0,1 $$ >/dev/null'

test_the_timer_starts_a_job_and_replaces_a_killed_scheduler() {
	assert_equal "$(systemctl is-enabled tickq.timer)" enabled
	assert_absent /etc/cron.d/tickq
	systemctl stop tickq.timer tickq.service
	id=$(submit 'id -un' -o out)
	assert_attribute "$id" job_state Q
	systemctl start tickq.timer
	assert_ends "$id" 0
	assert_file out alice
	assert_contains "$(qadm check || :)" 'ok: tickq.timer is active'
	kill -KILL "$(pgrep -x -u tickq sched)"
	assert_ends "$(submit true)" 0
}

test_each_job_has_a_cgroup_and_cannot_widen_its_cores() {
	first=$(submit "$WIDEN; $(gate first)")
	first_cgroup=$(job_cgroup first)
	second=$(owner=bob submit "$WIDEN; $(gate second)")
	second_cgroup=$(job_cgroup second)
	both=$(submit "$(gate both)" -l ncpus=2)
	[ "$first_cgroup" != "$second_cgroup" ]
	assert_equal "$(cores_of "$(<first.runs)") $(cores_of "$(<second.runs)")" '0 1'
	assert_equal "$(cgroup_of "$(shepherd_of first)")" "$CGROUPS/tickq/keepers"
	open_gate first
	open_gate second
	wait_at_gate both
	assert_equal "$(cores_of "$(<both.runs)")" 0-1
	open_gate both
	for id in "$first" "$second" "$both"; do
		assert_ends "$id" 0
	done
}

test_the_kernel_kills_all_of_a_job_over_its_memory_and_spares_its_neighbour() {
	neighbour=$(owner=bob submit "$(hog 60) & $(gate neighbour); kill -0 \$!" -l mem=100mb)
	wait_at_gate neighbour
	kills=$(kernel_kills)
	id=$(submit "$(gate job); $(hog 60); touch survived" -l mem=32mb -e err)
	wait_at_gate job
	# With its shepherd stopped, only the kernel can end it.
	shepherd=$(shepherd_of job)
	kill -STOP "$shepherd"
	open_gate job
	wait_until is_gone "$(<job.runs)"
	kill -CONT "$shepherd"
	(($(kernel_kills) > kills))
	assert_ends "$id" -27
	assert_absent survived
	assert_contains "$(<err)" 'job killed: mem'
	assert_contains "$(<err)" 'limit 32768kb'
	assert_contains "$(attribute "$id" comment)" 'limit 32768kb'
	open_gate neighbour
	assert_ends "$neighbour" 0
}

test_page_cache_does_not_kill_a_job() {
	id=$(submit "dd if=/dev/zero of=big bs=1M count=80 && dd if=big of=/dev/null bs=1M && $(gate job)" -l mem=32mb)
	cgroup=$(job_cgroup job)
	# It did reach the limit.
	(($(field "$cgroup/memory.events" max) > 0))
	open_gate job
	assert_ends "$id" 0
}

test_the_owner_cannot_leave_or_alter_the_cgroup() {
	id=$(submit 'own=/sys/fs/cgroup$(cut -d: -f3 /proc/self/cgroup)
		for other in "$own"/{..,../keepers,../..}; do echo $$ >"$other/cgroup.procs"; done
		echo max >"$own/memory.max"
		echo max >"$own/memory.swap.max"
		echo 0 >"$own/memory.oom.group"
		echo 0-1 >"$own/cpuset.cpus"
		mkdir "$own/inner"
		'"$(gate job)" -l mem=32mb -e err)
	cgroup=$(job_cgroup job)
	assert_equal "$(grep -c 'Permission denied$' err)" 8
	assert_equal "$(cat "$cgroup"/{memory.max,memory.swap.max,memory.oom.group,cpuset.cpus} | xargs)" \
		"$((32 << 20)) 0 1 0"
	assert_equal "$(find "$CGROUPS/tickq" ! -user root -o -perm /022)" ''
	open_gate job
	assert_ends "$id" 0
}

test_a_double_forked_child_ends_with_its_job_and_the_cgroup_is_removed() {
	id=$(submit "$(stubborn_child child); $(gate job)")
	cgroup=$(job_cgroup job)
	assert_equal "$(cgroup_of "$(<child)")" "$cgroup"
	open_gate job
	assert_ends "$id" 0
	is_gone "$(<child)"
	assert_absent "$cgroup"
}

test_the_remnants_of_a_killed_shepherd_are_ended_and_the_cgroup_is_removed() {
	id=$(submit "$(gate job); (env -i setsid sh -c 'echo \$\$ >child; exec sleep 300' &); sleep 300")
	cgroup=$(job_cgroup job)
	# The shepherd never sees this child, and nothing but the cgroup ties it to the job.
	shepherd=$(shepherd_of job)
	kill -STOP "$shepherd"
	open_gate job
	wait_until test -s child
	kill -KILL "$shepherd"
	assert_ends "$id" -4
	is_gone "$(<job.runs)"
	is_gone "$(<child)"
	assert_absent "$cgroup"
	has_lines job.runs 1
}

test_a_command_from_pbs_tmrsh_is_inside_the_job() {
	id=$(submit "pbs_tmrsh \"\$(head -n 1 \"\$PBS_NODEFILE\")\" '$WIDEN; $(gate command)' & $(gate job)")
	cgroup=$(job_cgroup job)
	assert_equal "$(job_cgroup command)" "$cgroup"
	assert_equal "$(cores_of "$(<command.runs)")" 0
	open_gate job
	assert_ends "$id" 0
	is_gone "$(<command.runs)"
	assert_absent "$cgroup"
}

test_a_job_and_its_limits_outlive_a_reload_of_systemd_and_the_service() {
	id=$(submit "$(gate job); $WIDEN; $(gate again); $(hog 60)" -l mem=32mb)
	cgroup=$(job_cgroup job)
	systemctl daemon-reload
	systemctl restart tickq.service
	systemctl stop tickq.timer tickq.service
	# When its last user of cpuset ends, systemd tries to take that controller away.
	systemd-run --quiet --property AllowedCPUs=0 --unit pinned sleep 300
	systemctl stop pinned.service
	open_gate job
	assert_equal "$(job_cgroup again)" "$cgroup"
	assert_equal "$(cores_of "$(<again.runs)")" 0
	kills=$(kernel_kills)
	open_gate again
	wait_until is_gone "$(<again.runs)"
	(($(kernel_kills) > kills))
	systemctl start tickq.service
	assert_ends "$id" -27
	has_lines job.runs 1
}

test_without_cgroups_a_job_is_pinned_and_its_memory_is_polled() {
	configure 'cgroups = false'
	kills=$(kernel_kills)
	id=$(submit "$(gate job); $(hog 60)" -l mem=32mb -e err)
	wait_at_gate job
	no_job_cgroups
	assert_equal "$(cores_of "$(<job.runs)")" 0
	systemctl restart tickq.service
	open_gate job
	assert_ends "$id" -27
	assert_contains "$(<err)" 'limit 32768kb'
	assert_equal "$(kernel_kills)" "$kills"
}

test_a_job_inherits_no_limits_from_whoever_started_sched() {
	local show='cat /proc/self/limits /proc/self/oom_score_adj; nice; grep Cpus_allowed_list /proc/self/status'
	assert_ends "$(submit "$show" -l ncpus=2 -o usual)" 0
	systemctl stop tickq.timer tickq.service
	id=$(submit "$show" -l ncpus=2 -o cramped)
	(
		ulimit -n 64 -u 50 -t 100 -f 100000 -v 500000 -d 400000 -s 1000 -l 0 -c 0
		echo -1000 >/proc/self/oom_score_adj
		exec nice -n 15 taskset -c 1 sched --until-idle
	)
	assert_ends "$id" 0
	diff usual cramped
	assert_equal "$(tail -n 2 cramped | xargs)" '0 Cpus_allowed_list: 0-1'
	assert_equal "$(grep -cE '^Max (cpu time|file size|data size|address space) +unlimited +unlimited' cramped)" 4
}

# Sets holder to a process of that cgroup which has the spool's write lock, byte 0 of jobs.lock.
find_holder() {
	local kind file first
	while read -r _ kind _ _ holder file first _; do
		[[ $kind == POSIX && $file == *:"$lock_inode" && $first == 0 ]] &&
			[[ $'\n'$(<"$1/cgroup.procs")$'\n' == *$'\n'$holder$'\n'* ]] && return
	done </proc/locks
	return 1
}

# The lock is held briefly, so this spins, and lets go again if it was too late.
freeze_holder() {
	local turn
	for ((turn = 0; turn < 500; turn++)); do
		find_holder "$1" || continue
		echo 1 >"$1/cgroup.freeze"
		wait_until grep -q 'frozen 1' "$1/cgroup.events" && find_holder "$1" && return
		echo 0 >"$1/cgroup.freeze"
	done
	return 1
}

test_a_gate_that_is_frozen_with_the_lock_stalls_nobody() {
	local cgroup=$CGROUPS/cold lock_inode holder
	lock_inode=$(stat -c %i /var/lib/tickq/spool/jobs.lock)
	mkdir "$cgroup"
	trap 'echo 1 >$CGROUPS/cold/cgroup.kill' EXIT
	(
		echo 0 >"$cgroup/cgroup.procs"
		until [ -e enough ]; do submit true -h >>printed || :; done
	) &
	wait_until freeze_holder "$cgroup"
	assert_file "/proc/$holder/comm" tickq-gate
	assert_ends "$(owner=bob submit true)" 0
	is_gone "$holder"
	touch enough
	echo 0 >"$cgroup/cgroup.freeze"
	wait $!
	# No id that was printed is lost.
	assert_equal "$(qselect -u alice | grep -Fxf printed || :)" "$(<printed)"
}
