#!/usr/bin/env bats
# shellcheck disable=SC2016 # scripts are written in single quotes
# Installing, setting up, upgrading and removing, by package and by make.

load helpers

setup_file() { :; }

admin() { as admin "$1" sh -ec "$2"; }
modes() { on "$1" stat -c '%U:%G %a' "${@:2}" | xargs; }
setuid_modes() { modes "$1" "${2:-/usr}"/libexec/tickq/tickq-{gate,site-agent}; }
settings() { on "$1" sh -c 'find /etc/tickq /etc/ssh /etc/cron.d /var/lib/tickq/.ssh -type f | sort | xargs sha256sum'; }

# runs_on NODE: a user's job from the head does.
runs_on() {
	local job
	job=$(submit alice hostname -l "host=$1")
	assert_succeeds "$job"
	assert_equal "$(output_of alice "$job")" "${2:-$1}"
}

@test "the manual's steps make a cluster on which cron starts a job" {
	cluster_up bare
	for host in "${HOSTS[@]}"; do
		follow_manual "$host" /srv "Installing the package"
	done
	start_cron
	follow_manual head . "Setting up the cluster"
	job=$(as alice login1 qsub <<<'hostname')
	# Rather than wait for the next minute, bring it near. A cron that is started anew sees the clock at once.
	signal_on head KILL cron
	wait_until none_on head cron
	start_cron
	assert_succeeds "$job"
	[[ $(output_of alice "$job") == cn[123] ]]
	run -0 admin head 'sudo qadm check'
	assert_equal "$(grep -v '^ok: ' <<<"$output")" ""
	on head test ! -e /var/mail/tickq
}

@test "the package alone starts nothing, and leaves each user a personal instance" {
	cluster_up installed head
	assert_equal "$(setuid_modes head)" "tickq:tickq 4755 root:tickq 4750"
	assert_equal "$(on head find /etc -name 'tickq*')" ""
	as alice head qsub -W block=true -o out -- hostname
	assert_equal "$(<"$(home alice)/out") $(as bob head qselect -x)" "head "
}

@test "init makes the head a cluster of one, and changes nothing the second time" {
	cluster_up installed head
	admin head 'sudo qadm init'
	assert_equal "$(modes head /var/lib/tickq{,/spool,/.ssh/id_ed25519} /etc/tickq/tickq.conf /etc/cron.d/tickq)" \
		"root:root 755 tickq:tickq 700 tickq:tickq 600 root:root 644 root:root 644"
	start_sched
	runs_on localhost head
	on head sh -c 'echo "kill_delay = 3" >>/etc/tickq/tickq.conf'
	before=$(settings head)
	admin head 'sudo qadm init'
	assert_equal "$(settings head) $(on head qselect -x | wc -l)" "$before 1"
}

@test "init --timer enables the shipped timer in place of cron, and its service runs the jobs" {
	cluster_up installed head
	# No systemd runs here, so systemctl only notes what it is asked.
	on head mkdir -p /run/systemd/system
	printf '#!/bin/sh\necho "$*" >>/tmp/systemctl\n' | put head /usr/bin/systemctl 755
	admin head 'sudo qadm init; sudo qadm init --timer'
	on head grep -E '^enable.* tickq.timer' /tmp/systemctl
	on head test ! -e /etc/cron.d/tickq
	service=$(on head cat /lib/systemd/system/tickq.service)
	read -ra command < <(sed -n 's/^ExecStart=//p' <<<"$service")
	spawn "$(sed -n 's/^User=//p' <<<"$service")" head "${command[@]}"
	runs_on localhost head
}

@test "node add detects a node's size, pins its key, and installs a key that can only run the agent" {
	cluster_up installed head cn1
	on cn1 sh -c 'for gpu in ctl 0 1; do mknod -m 666 /dev/nvidia$gpu c 1 3; done'
	admin head 'sudo qadm init; sudo qadm node add cn1'
	none_on head sched
	section=$(on head sed -n '/^node "cn1"/,/}/p' /etc/tickq/tickq.conf)
	assert_contains "$section" "cores = $(on cn1 nproc)"
	assert_contains "$section" "gpus = 2"
	[[ $section =~ memory\ =\ \"[1-9] ]]
	on head grep -F "$(on cn1 cut -d' ' -f2 /etc/ssh/ssh_host_ed25519_key.pub)" /etc/tickq/known_hosts
	start_sched
	runs_on cn1

	login=(ssh -i .ssh/id_ed25519 -o BatchMode=yes -o UserKnownHostsFile=/etc/tickq/known_hosts)
	run as tickq head "${login[@]}" -n cn1 touch /tmp/chosen
	on cn1 test ! -e /tmp/chosen
	assert_refused 255 "administratively prohibited" as tickq head "${login[@]}" -W cn1:22 cn1
	# Host-based ssh was not asked for.
	assert_refused 255 "Permission denied" as alice head ssh -o BatchMode=yes -o StrictHostKeyChecking=no cn1 true
}

@test "node add changes nothing the second time, and a later node joins the host-based ssh" {
	cluster_up ready "${HOSTS[@]}" cn4
	before=$(settings head && settings cn1)
	admin head 'sudo qadm node add --host-based cn[1-3]; sudo qadm node add --login login1'
	assert_equal "$(settings head && settings cn1)" "$before"
	for host in cn{1..4} login1; do
		on "$host" sh -c 'install -D ~admin/.ssh/authorized_keys /root/.ssh/authorized_keys && rm /etc/sudoers.d/admin'
	done
	admin head 'sudo qadm node add "root@cn[4-4]"'
	assert_equal "$(as bob cn4 ssh -o BatchMode=yes cn1 ssh -o BatchMode=yes cn4 ssh -o BatchMode=yes head id -un)" bob
	assert_refused 255 "Permission denied" as bob cn4 ssh -o BatchMode=yes alice@cn1 true
	assert_refused 255 "Permission denied" on cn4 ssh -o BatchMode=yes head true
	assert_equal "$(on head pbsnodes -F json | jq -r '.nodes | keys | join(" ")')" "cn1 cn2 cn3 cn4"
}

@test "node add asks once for a sudo password, and says which hosts it could not add" {
	cluster_up installed head cn1 cn2 cn3
	for host in cn1 cn2; do
		on "$host" sh -c 'rm /etc/sudoers.d/admin; echo admin:sesame | chpasswd -c SHA512'
	done
	on cn3 dpkg --remove tickq
	admin head 'sudo qadm init'
	run as admin head python3 /srv/source/tests/cluster/answer.py sesame sudo qadm node add 'cn[1-3]'
	assert_equal "$status $(grep -ci 'password.*:' <<<"$output")" "1 1"
	[[ $output != *sesame* ]]
	grep 'cn3.*install' <<<"$output"
	assert_equal "$(on head pbsnodes -F json | jq -r '.nodes | keys | join(" ")')" "cn1 cn2"
}

@test "an upgrade keeps running jobs and the setuid modes, and sched follows it" {
	cluster_up ready
	start_sched
	job=$(submit alice "$WAITER" -l host=cn1)
	wait_for_start alice "$job"
	on head sh -ec 'cd /tmp; dpkg-deb --raw-extract /srv/tickq_*.deb new
		sed -i "s/^Version: .*/&+1/" new/DEBIAN/control; dpkg-deb -Z none --build new /home/new.deb'
	for host in head cn1; do
		admin "$host" 'sudo apt install /home/new.deb'
		assert_equal "$(setuid_modes "$host")" "tickq:tickq 4755 root:tickq 4750"
	done
	runs_on cn1
	wait_until on head sh -c '[ "/proc/$(pgrep -x sched)/exe" -ef /usr/bin/sched ]'
	release alice "$job"
	assert_succeeds "$job"
	assert_equal "$(runs_of alice "$job")" cn1
}

@test "removing and purging keep the spool, and a new installation runs what waited there" {
	cluster_up ready head cn1
	job=$(submit alice hostname -l host=cn1)
	admin head 'sudo apt remove -y tickq'
	on head test ! -e /usr/bin/qsub
	# Else cron would send mail each minute.
	assert_equal "$(on head sh -c "$(on head sed -n 's/^\* \* \* \* \* tickq //p' /etc/cron.d/tickq)" 2>&1)" ""
	admin head 'sudo apt purge -y tickq'
	assert_equal "$(on head sh -c 'ls /etc/cron.d; dpkg-statoverride --list "*tickq*"')" ""
	follow_manual head /srv "Installing the package"
	admin head 'sudo qadm init'
	start_sched
	assert_succeeds "$job"
	assert_equal "$(output_of alice "$job")" cn1
}

@test "sudo make install works in place of the package, also over an earlier one" {
	cluster_up bare head cn1
	steps=$(manual_steps "Installing from source")
	admin head "cp -r /srv/source .; cd source; export CFLAGS=-O0 MAKEFLAGS='-s -j 2'; $steps"
	admin cn1 'sudo make -s -C source install'
	admin head 'sudo qadm init; sudo qadm node add cn1'
	for host in head cn1; do
		admin "$host" 'sudo make -s -C source install'
	done
	assert_equal "$(modes head /usr/local/libexec/tickq/tickq-gate) $(modes cn1 /usr/local/libexec/tickq/tickq-site-agent)" \
		"tickq:tickq 4755 root:tickq 4750"
	start_sched
	runs_on cn1
}
