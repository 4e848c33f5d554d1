#!/usr/bin/env bats
# shellcheck disable=SC2016 # scripts are written in single quotes
# The daily work of an administrator: checks, backups, queues, nodes, hooks, mail and the log.

load helpers

setup_file() { :; }

setup() {
	cluster_up ready
	configure 'kill_delay = 1'
}

qadm() { as admin head sudo qadm "$@"; }
refused() { assert_refused "$1" "$2" as "$3" head "${@:4}"; }
logged() { on head grep -qsE "$1" /var/log/tickq/tickq.log; }
comment_has() { [[ $(attribute "$1" comment) == *"$2"* ]]; }
node_is_listed() { on head pbsnodes -l | grep -qE "^$1 .*$2"; }
has_run() { [ "$(runs_of "$1" "$2" | wc -l)" -eq "$3" ]; }

# With cron and sched at work, so that only what a test breaks is found.
start_service() {
	start_sched
	on head cron
	wait_for_node cn3 free
}

# finds KIND REGEX CURE-REGEX: the last check reported that, with that cure on the next line.
finds() {
	grep -A 1 -E "^$1: .*$2" <<<"$output" | grep -qE "^  cure: .*$3" && return
	printf 'expected a %s with: %s\nand a cure with: %s\nin:\n%s\n' "$@" "$output" >&2
	return 1
}

@test "check finds nothing on a sound cluster, and finds that cron is not running or has no entry" {
	start_service
	run -0 qadm check
	assert_equal "$(grep -v '^ok: ' <<<"$output")" ""
	signal_on head KILL cron
	wait_until none_on head cron
	run -1 qadm check
	finds problem cron cron
	on head sh -c 'cron; rm /etc/cron.d/tickq'
	run -1 qadm check
	finds problem cron "qadm init"
}

@test "check finds a mistake in the configuration, and a spool on NFS" {
	start_service
	configure '# the site' 'kill_dealy = 1'
	run -1 qadm check
	finds problem "tickq.conf:2.*kill_dealy" .
	configure 'kill_delay = 1'
	# The kernel need not have NFS. qadm clears its environment, so the shim gets its answer built in.
	on head cc -D_GNU_SOURCE -Dgetenv=fixed -shared -fPIC -o /tmp/pretend.so /srv/source/tests/shims/pretend.c -x c - <<-'END'
		#include <string.h>
		char *fixed(const char *name) { return strcmp(name, "PRETEND_NFS") ? NULL : "/var/lib/tickq"; }
	END
	run -1 on head LD_PRELOAD=/tmp/pretend.so qadm check
	finds problem NFS local
}

@test "check finds wrong permissions, and its cures mend them" {
	start_service
	on head sh -c 'chmod 755 /var/lib/tickq/spool /usr/libexec/tickq/tickq-gate
		chmod 644 /var/lib/tickq/.ssh/id_ed25519; chmod 666 /etc/tickq/tickq.conf'
	run -1 qadm check
	for path in spool tickq-gate id_ed25519; do
		finds problem "$path.*permissions" "qadm init"
	done
	finds problem "tickq.conf.*others than root" .
	assert_contains "$output" "chmod go-w"
	on head chmod go-w /etc/tickq/tickq.conf
	qadm init
	qadm check
}

@test "check finds nosuid on the head and on a node, and qsub explains it" {
	start_service
	for host in head cn2; do
		on "$host" mount --bind -o nosuid /usr/libexec/tickq /usr/libexec/tickq
	done
	run -1 qadm check
	finds problem "nosuid" "mount"
	finds problem "cn2.*nosuid" .
	refused 1 nosuid alice qsub -- true
}

@test "check finds a node that is unreachable, has another host key, or runs another version" {
	start_service
	on cn1 sh -c 'kill "$(cat /run/sshd.pid)"'
	on cn2 sh -c 'rm /etc/ssh/ssh_host_*; ssh-keygen -q -t ed25519 -N "" -f /etc/ssh/ssh_host_ed25519_key'
	reboot_host cn2
	version=$(on cn3 dpkg-query --show --showformat '${Version}' tickq)
	on cn3 sed -i "s/${version//./\\.}/${version//[0-9]/9}/g" /usr/libexec/tickq/tickq-site-agent
	run -1 qadm check
	finds problem "cn1.*refused" .
	finds problem "cn2.*[Hh]ost key" "qadm node add"
	finds '(problem|warning)' "cn3.*${version//[0-9]/9}" .
}

@test "check finds a uid mismatch, a missing home and clock skew, and no job runs under the wrong uid" {
	start_service
	assert_succeeds "$(submit alice true)"
	on cn1 sed -i 's/^alice:x:2001:/alice:x:2099:/' /etc/passwd
	on cn2 umount --lazy /home
	set_clock cn3 600
	run -1 qadm check
	finds problem "cn1.*alice.*2099" .
	finds problem "cn2.*/home" mount
	finds '(problem|warning)' "cn3.*clock" .
	job=$(submit alice 'touch /tmp/ran' -l host=cn1)
	wait_until comment_has "$job" 2099
	on cn1 test ! -e /tmp/ran
}

@test "check warns of logind settings that end jobs or take their shared memory" {
	start_service
	on cn1 mkdir -p /run/systemd/system
	printf '%s\n' '[Login]' KillUserProcesses=yes RemoveIPC=yes | put cn1 /etc/systemd/logind.conf.d/site.conf
	run qadm check
	finds '(problem|warning)' "cn1.*KillUserProcesses" "Kill"
	finds '(problem|warning)' "cn1.*RemoveIPC" "RemoveIPC=no"
	printf '%s\n' '[Login]' KillUserProcesses=no RemoveIPC=no | put cn1 /etc/systemd/logind.conf.d/site.conf
	run -0 qadm check
	assert_equal "$(grep -v '^ok: ' <<<"$output")" ""
}

@test "a backup is made while a job runs, and its restore holds the jobs and reruns nothing" {
	start_sched
	running=$(submit alice "$WAITER")
	after=$(submit bob 'echo run >>runs' -W depend=afterok:"$running")
	wait_for_start alice "$running"
	qadm backup /root/saved
	assert_equal "$(on head stat -c '%U %a' /root/saved) $(attribute "$running" job_state)" "root 600 R"
	release alice "$running"
	assert_succeeds "$after"

	qadm restore /root/saved
	start_sched
	later=$(submit carol true)
	assert_succeeds "$later"
	[ "${later%%.*}" -gt 1000000 ]
	assert_equal "$(attribute "$running" job_state)$(attribute "$after" job_state) $(<"$(home bob)/runs")" "HH run"
	has_run alice "$running" 1
	refused 159 manager alice qrls -h s "$running"
	on head qrls -h s "$running"
	assert_succeeds "$running"
	assert_equal "$(on head find /var/lib/tickq/spool ! -user tickq)" ""
}

@test "keep_history removes finished jobs, and leaves the others" {
	start_sched
	held=$(submit alice true -h)
	finished=$(submit alice true)
	assert_succeeds "$finished"
	configure 'keep_history = 1'
	only_held_is_left() { on head sched && [ "$(on head qselect -x)" = "$held" ]; }
	wait_until only_held_is_left
	refused 153 "Unknown Job Id" alice qstat -x "$finished"
}

@test "an edit takes effect at the next pass; a broken one harms no job and is reported" {
	configure 'queue "work" { started = false }'
	start_sched
	job=$(submit alice "$WAITER")
	wait_until comment_has "$job" work
	configure 'queue "work" { }'
	on head sched
	wait_for_start alice "$job"

	for damage in "echo 'queue \"work\" {' >tickq.conf" ': >tickq.conf' \
		"echo 'managers = {\"bob\"}' >tickq.conf; chown bob tickq.conf"; do
		on head sh -ec "cd /etc/tickq; $damage"
		# qsub warns only at a terminal.
		run -0 as bob head script -qec 'qsub -- true' /dev/null </dev/null
		assert_contains "$output" tickq.conf
		later=$(grep -oE '^[0-9]+\.head' <<<"$output")
		assert_succeeds "$later"
		assert_equal "$(attribute "$later" queue) $(attribute "$job" job_state)" "work R"
	done
	refused 159 alice bob qdel "$job"
	logged tickq.conf
	release alice "$job"
	assert_succeeds "$job"
	has_run alice "$job" 1
}

@test "a queue has limits, defaults, nodes and an access list, which qmove respects too" {
	configure 'queue "all" { }' \
		'queue "lab" { users = {"@physics", "carol"}  nodes = {"cn3"}  max_cores = 1  default_walltime = 300  max_walltime = 600 }'
	start_sched
	refused 159 lab alice qsub -q lab -- true
	refused 188 00:10:00 bob qsub -q lab -l walltime=601 -- true
	refused 188 "2 cores" bob qsub -q lab -l ncpus=2 -- true
	refused 159 lab alice qmove lab "$(submit alice true -h)"
	direct=$(submit bob hostname -q lab)
	moved=$(submit carol hostname -h)
	as carol head sh -c 'qmove lab "$0" && qrls "$0"' "$moved"
	assert_succeeds "$direct"
	assert_succeeds "$moved"
	assert_equal "$(output_of bob "$direct") $(output_of carol "$moved") $(attribute "$moved" Resource_List.walltime)" \
		"cn3 cn3 00:05:00"
}

@test "a job goes to the node with its property, and users take turns with a licence" {
	configure 'node "cn[1,3]" { cores = 2 }' 'node "cn2" { cores = 2  properties = {"ib"} }' 'resource "matlab" { count = 1 }'
	start_sched
	first=$(submit alice "$WAITER" -l select=1:ib=true,matlab=1)
	wait_for_start alice "$first"
	second=$(submit bob true -l matlab=1)
	wait_until comment_has "$second" "needs 1 of matlab"
	assert_equal "$(runs_of alice "$first") $(attribute "$second" job_state)" "cn2 Q"
	release alice "$first"
	assert_succeeds "$second"
}

@test "a node that a manager takes offline keeps its job and takes no more until it is put back" {
	configure 'managers = {"carol"}'
	start_sched
	first=$(submit alice "$WAITER" -l host=cn1)
	wait_for_start alice "$first"
	as carol login1 pbsnodes -o -C 'new disk' cn1
	assert_equal "$(as bob head pbsnodes -l | tr -s ' ')" "cn1 offline new disk"
	refused 159 manager bob pbsnodes -r cn1
	refused 159 manager bob pbsnodes -C mine cn1
	second=$(submit bob true -l host=cn1)
	release alice "$first"
	assert_succeeds "$first"
	wait_until comment_has "$second" offline
	as carol head pbsnodes -r cn1
	assert_succeeds "$second"
}

@test "a manager may act on any job, but not choose what it runs or writes, nor read its variables" {
	configure 'managers = {"@physics"}' 'kill_delay = 1' 'queue "one" { }' 'queue "two" { users = {"carol"} }'
	start_sched
	job=$(submit alice "$WAITER" -l walltime=600 -v TOKEN=secret-value)
	held=$(submit alice true -h)
	wait_for_start alice "$job"
	for command in 'qalter -l walltime=700' 'qsig -s suspend' 'qrerun -W force' 'qhold -h s' 'qhold -h o'; do
		read -ra words <<<"$command"
		refused 159 manager alice "${words[@]}" "$job"
	done
	as bob head sh -ec 'qalter -l walltime=700 "$0"; qsig -s suspend "$0"' "$job"
	wait_for_state "$job" S
	as bob head sh -ec 'qsig -s resume "$0"; qrerun "$0"' "$job"
	wait_until has_run alice "$job" 2
	as alice head qrerun "$job"
	wait_until has_run alice "$job" 3

	for option in -S -o -e; do
		refused 159 owner bob qalter "$option" /tmp/chosen "$held"
	done
	run -0 as bob head qstat -fw "$job"
	[[ $output != *secret-value* ]]
	as bob head sh -ec 'qmove two "$1"; qdel "$0"' "$job" "$held"
	wait_for_end "$job"
	assert_equal "$(attribute "$job" Exit_status) $(attribute "$job" Resource_List.walltime) $(attribute "$held" queue)" \
		"271 00:11:40 two"
	assert_contains "$(as alice head tracejob "$job")" bob
}

@test "node add spreads the prologue and the epilogue, which run as root on each node of a job" {
	for hook in prologue epilogue; do
		put head "/etc/tickq/$hook" 755 <<-END
			#!/bin/sh
			echo $hook \$(id -un) "\$@" \$TICKQ_EXIT_STATUS >>/home/hooks.\$(hostname)
		END
	done
	qadm node add 'cn[1-2]'
	start_sched
	job=$(submit alice 'cat /home/hooks.cn[12]; exit 7' -l select=1:host=cn1+1:host=cn2)
	wait_for_end "$job"
	before="prologue root $job alice alice STDIN"
	assert_equal "$(output_of alice "$job")" "$before"$'\n'"$before"
	assert_equal "$(<"$CLUSTER/home/hooks.cn1")" "$before"$'\n'"epilogue root $job alice alice STDIN 7"
	assert_contains "$(<"$CLUSTER/home/hooks.cn2")" "$before"$'\n'"epilogue root $job alice alice STDIN"
}

@test "a prologue fails a job with status 1, requeues it otherwise, and is not run if a user can change it" {
	configure 'hook_timeout = 1'
	put cn1 /etc/tickq/prologue 755 <<-'END'
		#!/bin/sh
		[ "$4" != refused ] || { echo no scratch space; exit 1; }
		mkdir "/tmp/$4" || exit 0
		[ "$4" = slow ] && exec sleep 600 || exit 2
	END
	printf '#!/bin/sh\ntouch /tmp/was-run\n' | put cn2 /etc/tickq/prologue 777
	start_sched
	refused=$(submit alice "$WAITER" -N refused -l host=cn1)
	unlucky=$(submit alice 'echo run >>runs' -N unlucky -l host=cn1)
	slow=$(submit alice 'echo run >>runs' -N slow -l host=cn1)
	unsafe=$(submit alice "$WAITER" -l host=cn2)
	wait_for_end "$refused"
	comment_has "$refused" "no scratch space"
	assert_succeeds "$unlucky"
	assert_succeeds "$slow"
	assert_contains "$(on head tracejob "$slow")" prologue
	assert_equal "$(wc -l <"$(home alice)/runs")" 2
	wait_until logged "job ${unsafe%%.*} requeued.*/etc/tickq/prologue"
	on cn2 test ! -e /tmp/was-run
	assert_equal "$(find "$(home alice)" -name 'ran.*')" ""
}

@test "a hook or a configuration is trusted only if every folder on the way to it is root's" {
	on head sh -ec 'mkdir -p /opt/site/deep; cp /etc/tickq/tickq.conf /opt/site/deep
		ln -s deep/tickq.conf /opt/site/link; ln -sf /opt/site/link /etc/tickq/tickq.conf'
	start_service
	qadm check
	on head chown alice /opt/site
	run -1 qadm check
	finds problem "/opt/site can be changed by others than root" .
	on head sh -ec 'chown root /opt/site; ln -s prologue /etc/tickq/prologue'
	run -1 qadm node add localhost
	assert_contains "$output" /etc/tickq/prologue
	printf '#!/bin/sh\n' | put head /tmp/hook 755
	on head ln -sf /tmp/hook /etc/tickq/prologue
	run -1 qadm node add localhost
	assert_contains "$output" "/tmp can be changed by others than root"
	assert_refused 1 "can be regained" on head setpriv --securebits +no_setuid_fixup sched
}

@test "the manual's steps remove a node, and the others stop trusting it" {
	as bob cn3 ssh -o BatchMode=yes cn1 true
	configure 'node "cn[1-2]" { cores = 2 }'
	on head sed -i '/^cn3[, ]/d' /etc/tickq/known_hosts
	qadm node add cn1
	for host in head cn1 cn2; do
		assert_refused 255 "Permission denied" as bob cn3 ssh -o BatchMode=yes "$host" true
	done
	as bob cn2 ssh -o BatchMode=yes cn1 true
	assert_equal "$(on head pbsnodes -F json | jq -r '.nodes | keys | join(" ")')" "cn1 cn2"
}

@test "a node that fails its health check keeps its job, takes no more, says why, and returns by itself" {
	configure 'health_interval = 1'
	printf '#!/bin/sh\n[ ! -e /tmp/sick ] || { echo checking; echo fan has stopped; exit 1; }\n' |
		put cn1 /etc/tickq/health-check 755
	start_sched
	first=$(submit alice "$WAITER" -l host=cn1)
	wait_for_start alice "$first"
	on cn1 touch /tmp/sick
	wait_until node_is_listed cn1 "fan has stopped"
	second=$(submit bob true -l host=cn1)
	wait_until comment_has "$second" cn1
	release alice "$first"
	assert_succeeds "$first"
	assert_equal "$(attribute "$second" job_state)" Q
	on cn1 rm /tmp/sick
	assert_succeeds "$second"
	assert_equal "$(on head pbsnodes -l)" ""
}

mails_to() { on head sh -c 'grep -s "^Subject: " "/var/mail/$0"; true' "$1"; }
has_mails() { [ "$(mails_to "$1" | wc -l)" -ge "$2" ]; }

@test "mail goes through sendmail at the events and to the addresses that a job names" {
	configure 'mail_from = "batch@cluster.invalid"' 'kill_delay = 1'
	start_sched
	# No mail is due for these three. Mail leaves in order, so any would come before what follows.
	assert_succeeds "$(submit alice true)"
	as alice head qdel "$(submit alice true -h)"
	on head qdel "$(submit alice true -h -m n)"
	removed=$(submit alice true -h)
	on head qdel "$removed"
	told=$(submit alice 'exit 3' -m be -M bob,carol -N told)
	wait_until has_mails bob 2
	wait_until has_mails carol 2
	wait_until has_mails alice 1
	assert_equal "$(mails_to alice | grep -cF "$removed") $(mails_to alice | wc -l)" "1 1"
	assert_equal "$(mails_to bob | grep -cF "$told") $(mails_to bob | wc -l)" "2 2"
	mail=$(on head cat /var/mail/bob)
	assert_contains "$mail" batch@cluster.invalid
	assert_contains "$mail" "status 3"
}

@test "mail that sendmail puts off outlasts sched, and an address cannot be an option" {
	put head /usr/local/sbin/busy 755 <<-'END'
		#!/bin/sh
		echo "$*" >>/tmp/arguments
		mkdir /tmp/put-off && exit 75
		exec /usr/sbin/sendmail "$@"
	END
	configure 'sendmail = "/usr/local/sbin/busy"'
	start_sched
	job=$(submit alice true -m e -M bob,-X/tmp/chosen)
	wait_until logged "mail about job 1 was not sent yet"
	comment_has "$job" '"-X/tmp/chosen" in -M is not a mail address'
	signal_on head KILL sched
	wait_until none_on head sched
	start_sched
	wait_until has_mails bob 1
	assert_equal "$(on head sort -u /tmp/arguments)" "-oi -- bob"
}

@test "the log has each decision, and is rotated" {
	start_sched
	job=$(submit alice "$WAITER" -l host=cn2)
	wait_for_start alice "$job"
	on head sh -ec 'pbsnodes -o cn3; qdel "$0"' "$job"
	wait_for_end "$job"
	for decision in "job 1 queued.*alice" "job 1 started.*cn2" "job 1 deletion.*root" "job 1 finished" "cn3.*offline.*root"; do
		wait_until logged "$decision"
	done

	as tickq head sh -ec 'cd /var/log/tickq; for n in 1 2 3 4 5; do echo "old $n" >tickq.log.$n; done
		yes | head -c 10485760 >>tickq.log'
	assert_succeeds "$(submit bob true)"
	submit bob true
	wait_until logged "job 3 finished"
	assert_equal "$(on head sh -c 'cd /var/log/tickq; echo *; cat tickq.log.5' | xargs)" \
		"tickq.log tickq.log.1 tickq.log.2 tickq.log.3 tickq.log.4 tickq.log.5 old 4"
	on head grep -q "job 1 finished" /var/log/tickq/tickq.log.1
}
