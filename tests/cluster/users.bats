#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # scripts are written in single quotes; run sets stderr
# What ordinary accounts can do on a shared cluster, and what they cannot.

load helpers

GATE=/usr/libexec/tickq/tickq-gate

setup() { configure 'kill_delay = 1'; }

jobs_named() { on head qselect -x -N "$1" | wc -l; }
refused() { assert_refused "$1" "$2" as "$3" head "${@:4}"; }

# Well within the time after which a stuck holder of the spool would be killed.
spool_is_usable() { as bob head timeout 4 qsub -z -h -- true; }

@test "a job runs on a node as its owner, with the owner's groups and nothing of root's or tickq's" {
	job=$(submit bob 'hostname; grep -E "^(Uid|Gid|Groups|CapPrm|CapEff|SigBlk|SigIgn):" /proc/self/status
		echo fds $(ls /proc/self/fd); echo "$USER $LOGNAME $HOME $PWD"; env | grep -E "^(SSH_|SUDO_)|/var/lib/tickq$"; true' -l host=cn2)
	assert_succeeds "$job"
	# glibc's posix_spawn leaves its own two signals, 32 and 33, ignored.
	assert_equal "$(output_of bob "$job" | xargs | sed 's/0180000000/0000000000/')" "cn2 Uid: 2002 2002 2002 2002 Gid: 2002 2002 2002 2002 \
Groups: 2002 3001 3002 SigBlk: 0000000000000000 SigIgn: 0000000000000000 CapPrm: 0000000000000000 \
CapEff: 0000000000000000 fds 0 1 2 3 bob bob /home/bob /home/bob"
	assert_equal "$(stat -c '%u %g %a' "$(home bob)/STDIN.o${job%%.*}")" "2002 2002 600"
}

# owners_seen USER [OPTION...]: whose jobs jobinfo shows that user, of those named "seen".
owners_seen() { as "$1" head jobinfo "${@:2}" | awk '$3 == "seen" { print $6 }' | paste -sd ' '; }

@test "jobinfo shows one's own jobs, one's projects' or everyone's, and jdel spares those of others" {
	configure 'project "chem" { members = {"@chem"} }' 'project "guests" { }' 'default_project = "guests"'
	mine=$(as alice head jsub -h -N seen -- true)
	ours=$(as bob head jsub -h -N seen -l ncpus=2 -- true)
	theirs=$(as carol head jsub -h -N seen -- true)
	assert_equal "$(owners_seen alice)" "alice/chem"
	assert_equal "$(owners_seen alice -g)" "alice/chem bob/chem"
	assert_equal "$(owners_seen carol -g)" "carol/guests"
	assert_equal "$(owners_seen carol -a)" "alice/chem bob/chem carol/guests"
	assert_equal "$(as alice head jobinfo -s --json | jq '.holders[] | select(.name == "chem").cores.held')" 3
	run --separate-stderr -159 as alice head jdel --json "$mine" "$theirs"
	assert_equal "$(jq -r '.jobs[], .failures[].id' <<<"$output" | xargs)" "$mine $theirs"
	wide=$(as bob head jsub -l select=3:ncpus=2 -- sleep 600)
	wait_for_state "$wide" R
	as bob head jobinfo | grep -E "^workq +${wide%%.*} .* Run +6 .* cn[1-3] \+2$"
	on head jdel "$wide" "$ours" "$theirs"
	wait_for_end "$wide"
}

@test "a job's limits and priority owe nothing to the submitter's" {
	show='nice; ulimit -Sa; ulimit -Ha'
	plain=$(submit alice "$show" -l host=cn1)
	mean=$(as alice head bash -c 'ulimit -n 40 -t 50 -s 1024 -u 200; ulimit -Sf 100; nice -n 7 qsub -V -l host=cn1' <<<"$show")
	assert_succeeds "$plain"
	assert_succeeds "$mean"
	assert_equal "$(output_of alice "$mean")" "$(output_of alice "$plain")"
	assert_equal "$(output_of alice "$mean" | head -n 1)" 0
}

@test "without cgroups, a job is kept to its cores by affinity and to its memory by polling" {
	narrow=$(submit alice 'env -u OMP_NUM_THREADS nproc' -l ncpus=1)
	greedy=$(submit alice 'python3 -c "import time; held = b\"x\" * (200 << 20); time.sleep(600)"' -l mem=50mb)
	assert_succeeds "$narrow"
	assert_equal "$(output_of alice "$narrow")" 1
	wait_for_end "$greedy"
	assert_contains "$(attribute "$greedy" comment)" "50mb"
}

@test "a user cannot submit as another, and root and system accounts cannot submit" {
	refused 159 bob alice qsub -N forged -u bob -- true
	job=$(as alice head USER=bob LOGNAME=bob SUDO_USER=bob qsub -- id -un)
	assert_succeeds "$job"
	assert_equal "$(attribute "$job" Job_Owner) $(output_of alice "$job")" "alice@head alice"
	for account in root tickq daemon; do
		run --separate-stderr on head setpriv --reuid "$account" --regid "$account" --clear-groups \
			qsub -N forged -o /dev/null -e /dev/null -- true
		assert_equal "$status" 159
		assert_contains "$stderr" "$account"
	done
	assert_equal "$(jobs_named forged)" 0
}

@test "a user cannot alter, hold, move, signal, rerun or delete another's job" {
	configure 'queue "one" { }' 'queue "two" { }'
	running=$(submit alice "$WAITER")
	held=$(submit alice true -h)
	array=$(submit alice true -h -J 1-3)
	wait_for_start alice "$running"
	before=$(on head qstat -f "$held" "$array")
	for command in 'qalter -N mine' 'qalter -o /tmp/mine' 'qhold' 'qrls' 'qmove two' 'qdel' 'qdel -W force'; do
		read -ra words <<<"$command"
		refused 159 alice bob "${words[@]}" "$held"
		refused 159 alice bob "${words[@]}" "$array"
	done
	refused 159 alice bob qdel "${array/[]/[2]}"
	for command in 'qsig -s KILL' 'qsig -s suspend' 'qrerun' 'qalter -l walltime=1' 'qdel'; do
		read -ra words <<<"$command"
		refused 159 alice bob "${words[@]}" "$running"
	done
	assert_equal "$(on head qstat -f "$held" "$array" | grep -v comment)" "$(grep -v comment <<<"$before")"
	release alice "$running"
	assert_succeeds "$running"
	refused 159 alice bob qdel -x "$running"
	assert_equal "$(runs_of alice "$running" | wc -l)" 1
	as alice head qdel "$held" "$array"
}

@test "a user cannot read another's script, arguments or variables, on the head or on the node" {
	job=$(submit alice "echo a secret-note >\$TICKQ_NOTE; $WAITER # secret-script" -l host=cn1 -v TOKEN=secret-value)
	program=$(as alice head qsub -h -- echo secret-argument)
	wait_for_start alice "$job"
	assert_contains "$(as alice head qstat -fw "$job")" secret-value
	run as bob head sh -ec 'qstat -fw; qstat -f -F json; qstat -answ; tracejob "$@"; pbsnodes -a' - "$job" "$program"
	assert_equal "$status" 0
	assert_contains "$output" "$job"
	[[ $output != *secret-* ]]

	search='find /var/lib/tickq /var/log/tickq /tmp /run -type f -readable 2>/dev/null | xargs grep -ls secret-
		grep -lsa "secret[-]" /proc/[0-9]*/environ; true'
	assert_equal "$(as bob head sh <<<"$search")$(as bob cn1 sh <<<"$search")" ""
	# A claim's folder cannot be listed, but its names can be guessed.
	mapfile -t files < <(on cn1 grep -rla secret- /var/lib/tickq)
	[ ${#files[@]} -gt 0 ]
	for file in "${files[@]}"; do
		assert_refused 1 "Permission denied" as bob cn1 cat "$file"
	done
	release alice "$job"
	as alice head qdel "$program"
	assert_succeeds "$job"
	assert_contains "$(as alice head jobinfo "$job")" secret-note
	run -0 as bob head jobinfo "$job"
	[[ $output != *secret-* ]]
	# What the gate itself sends for "qstat -x", which passes records on as they are stored.
	raw_listing() { printf '\0\0\0\4\2\22\14\2' | as "$1" head "$GATE" | tr -cd '[:graph:]'; }
	assert_contains "$(raw_listing alice)" secret-note
	run -0 raw_listing bob
	[[ $output == *alice* && $output != *secret-* ]]
}

@test "only its owner can copy a job, and Grid Engine's commands spare those of others" {
	configure 'managers = {"carol"}' 'queue "open" { }' 'queue "club" { users = {"alice"} }'
	job=$(submit alice 'echo "$TOKEN $USER" # secret-script' -h -N original -q club -v TOKEN=secret-value)
	id=${job%%.*}
	for user in bob carol root; do
		refused 1 "who alone may resubmit it" "$user" qresub "$id"
		[[ $stderr != *secret-* ]]
	done
	assert_refused 1 "who alone may resubmit it" as bob login1 qresub "$id"
	run -4 as bob head qresub original
	run -1 as bob head qdel -u alice
	assert_contains "$output" "do not have the necessary privileges"
	run -10 as bob head qrls -u '*' original
	refused 1 "only a manager" bob qmod -d '*@cn1'
	refused 1 "only a manager" alice qresub -h s "$id"
	assert_equal "$(jobs_named original) $(attribute "$job" job_state)" "1 H"

	copy=$(as alice login1 qresub "$id" | cut -d ' ' -f 3)
	assert_succeeds "$copy"
	assert_equal "$(cat "$(home alice)/original.o$copy")" "secret-value alice"

	# A copy is admitted anew.
	configure 'queue "open" { }' 'queue "club" { users = {"bob"} }'
	refused 1 "only for bob" alice qresub "$id"
	as alice head qdel "$job"
}

@test "the spool, the key, the agent and the scheduler are closed to users" {
	refused 2 "Permission denied" alice ls /var/lib/tickq/spool
	refused 1 "Permission denied" alice cat /var/lib/tickq/.ssh/id_ed25519
	assert_refused 126 "Permission denied" as alice cn1 /usr/libexec/tickq/tickq-site-agent
	refused 1 "cron runs" alice sched
	for command in init check 'backup mine' 'restore /etc/passwd' 'node add cn4'; do
		read -ra words <<<"$command"
		refused 1 root alice qadm "${words[@]}"
	done
	refused 159 manager alice pbsnodes -o cn1
	assert_equal "$(on head pbsnodes -l)" ""
}

@test "the gate takes no configuration from its caller, and survives what is no request" {
	echo 'managers = {"bob"}' >"$(home bob)/tickq.conf"
	job=$(submit alice true -h)
	refused 159 alice bob XDG_STATE_HOME=/home/bob XDG_CONFIG_HOME=/home/bob qdel "$job"
	for input in /dev/null /etc/passwd /bin/sh /dev/zero; do
		run as bob head sh -c 'TICKQ_HOME=$HOME timeout 20 "$0" <"$1" >/dev/null' "$GATE" "$input"
		[ "$status" -lt 124 ]
	done
	[ ! -e "$(home bob)/spool" ]
	assert_equal "$(attribute "$job" job_state)" H
	as alice head qdel "$job"
}

@test "a user can name only a project that lists them or one of their groups" {
	configure 'project "lab" { members = {"@chem"} }' 'project "solo" { members = {"carol"} }' \
		'project "open" { }' 'default_project = "lab"'
	refused 159 solo alice qsub -P solo -- true
	refused 159 lab carol qsub -P lab -- true
	job=$(submit carol true -h)
	assert_equal "$(attribute "$job" project)" solo
	refused 159 lab carol qalter -P lab "$job"
	as carol head qalter -P open "$job"
	assert_equal "$(attribute "$job" project) $(attribute "$(submit alice true)" project)" "open lab"
	as carol head qdel "$job"
}

@test "a job's output goes nowhere that its owner could not write, even by a link made later" {
	refused 1 /etc alice qsub -o /etc/output -- true
	echo mine >"$(home bob)/precious"
	accounts=$(on cn1 cat /etc/passwd)
	for target in /etc/passwd /etc/output /home/bob/precious /var/lib/tickq/.ssh/authorized_keys; do
		as alice head rm -f link
		job=$(submit alice 'echo written' -h -l host=cn1 -o link)
		as alice head sh -c 'ln -s "$0" link && qrls "$1"' "$target" "$job"
		wait_for_end "$job"
		assert_contains "$(attribute "$job" comment)" "Permission denied"
	done
	assert_equal "$(on cn1 cat /etc/passwd) $(<"$(home bob)/precious")" "$accounts mine"
	on cn1 test ! -e /etc/output
}

@test "an owner cannot signal the shepherd, and what the job leaves in TMPDIR is removed without following links" {
	echo mine >"$(home bob)/precious"
	job=$(submit alice 'ln -s /home/bob $TMPDIR/link; echo $TMPDIR; '"$WAITER" -l host=cn3)
	wait_for_start alice "$job"
	assert_refused 1 "not permitted" as alice cn3 kill -STOP "$(pids_on cn3 tickq-shepherd)"
	release alice "$job"
	assert_succeeds "$job"
	folder=$(output_of alice "$job" | head -n 1)
	assert_contains "$folder" /tmp/
	on cn3 test ! -e "$folder"
	assert_equal "$(<"$(home bob)/precious")" mine
}

@test "Ctrl-Z in the middle of a submit does not stall the spool" {
	head -c 4000000 /dev/zero | tr '\0' '#' >"$(home alice)/large.sh"
	tries=$(on head python3 /srv/source/tests/cluster/suspend.py alice 'qsub -z -h -N paused large.sh' \
		bob 'timeout 4 qsub -z -h -- true')
	assert_equal "$(jobs_named paused)" "$tries"
}

@test "a request that never ends, and a reply that nobody reads, do not stall the spool" {
	for _ in 1 2 3; do
		submit alice true -h -z -v "LARGE=$(printf '%0100000d' 0)"
	done
	as alice head mkfifo slow-in slow-out
	spawn alice head sh -c 'exec "$0" <>slow-in' "$GATE"
	spawn alice head sh -c 'exec qstat -f 1<>slow-out'
	wait_until pids_on head tickq-gate
	wait_until on head sh -c 'grep -q pipe_write "/proc/$(pgrep -x qstat)/wchan"'
	spool_is_usable
	signal_on head KILL qstat
	signal_on head KILL tickq-gate

	run as alice head sh -c 'qsub -h -N unheard -- true >&-; qstat -f | true; "$0" <&- >&- 2>&-' "$GATE"
	spool_is_usable
	assert_succeeds "$(submit bob true)"
}

@test "under low ulimits a submit is made whole or refused, and the spool is unharmed" {
	made=0
	for limit in '-f 0' '-f 1' '-n 4' '-n 6' '-n 9' '-v 6000' '-v 12000' '-v 40000' '-d 400' '-s 48' '-u 1' '-t 1'; do
		run as alice head bash -c "ulimit $limit; exec qsub -h -N limited -- true"
		echo "$limit: $status $output"
		if [ "$status" -eq 0 ]; then
			assert_equal "$(attribute "$output" Job_Name)" limited
			made=$((made + 1))
		else
			[ -n "$output" ]
		fi
		spool_is_usable
	done
	[ "$made" -gt 0 ]
	assert_equal "$(jobs_named limited)" "$made"
}

@test "qsub, qstat and qdel work from the login host, with no key of the user's" {
	[ ! -e "$(home carol)/.ssh" ]
	job=$(as carol login1 qsub <<<'echo "$PBS_O_HOST"; '"$WAITER")
	wait_for_start carol "$job"
	assert_equal "$(as carol login1 qstat "$job" | awk 'NR == 3 { print $3, $5 }')" "carol R"
	assert_refused 159 carol as bob login1 qdel "$job"
	as carol login1 qdel "$job"
	wait_for_end "$job"
	assert_equal "$(attribute "$job" Exit_status) $(output_of carol "$job")" "271 login1"
}

@test "qsub, qstat and qdel work inside a job on a node" {
	job=$(submit alice 'set -e
		doomed=$(qsub -h -N doomed -- true)
		qstat "$doomed" | awk "NR == 3 { print \$2, \$3, \$5 }"
		qdel "$doomed"
		qsub -N child -W depend=afterok:"$PBS_JOBID" -- printenv PBS_O_HOST' -l host=cn2)
	assert_succeeds "$job"
	assert_equal "$(output_of alice "$job" | head -n 1)" "doomed alice H"
	child=$(output_of alice "$job" | tail -n 1)
	assert_succeeds "$child"
	assert_equal "$(cat "$(home alice)"/child.o*) $(attribute "$(on head qselect -x -N doomed)" job_state)" "cn2 F"
}

@test "a submit whose reply is lost on the way to the login host makes one job" {
	# In the first login only the gate's greeting gets through, and the session dies once it has replied.
	put head /usr/local/bin/lose-reply 755 <<-'END'
		#!/bin/sh
		echo login >>~/logins
		mkdir ~/lost 2>/dev/null || exec sh -c "$SSH_ORIGINAL_COMMAND"
		sh -c "$SSH_ORIGINAL_COMMAND" | { dd count=1 status=none; cat >~/lost/reply; }
		kill -KILL "$(pgrep --newest --euid carol --exact sshd)"
	END
	printf '%s\n' 'Match User carol' 'ForceCommand /usr/local/bin/lose-reply' | put head /etc/ssh/sshd_config.d/lose.conf
	on head sh -c 'pid=$(cat /run/sshd.pid) && rm /run/sshd.pid && kill -HUP "$pid"'
	wait_until on head test -s /run/sshd.pid

	job=$(as carol login1 qsub -N once <<<'echo run >>runs')
	[ -s "$(home carol)/lost/reply" ]
	assert_equal "$(wc -l <"$(home carol)/logins")" 2
	assert_succeeds "$job"
	assert_equal "$(on head qselect -x -N once) $(<"$(home carol)/runs")" "$job run"
}

@test "showlim shows a project to its members and to managers, and joblog a command to its owner" {
	configure 'points_per_core = 1' 'project "chem" { points = 100  members = {"@chem"} }' \
		'project "guests" { }' 'default_project = "guests"'
	job=$(as bob head qsub -h -N logged -- echo secret)
	as bob head qdel "$job"
	assert_equal "$(as alice head showlim -m --json | jq -r '.projects[0] | .name, .members[].name' | xargs)" "chem alice bob"
	refused 159 "not a member of project chem" carol showlim -P chem
	refused 159 "only a manager" alice showlim -a
	assert_contains "$(on head showlim -a)" "Group=chem"
	logged() { as "$1" head joblog --json "${@:2}" | jq -c '[.jobs[] | select(.name == "logged").command]'; }
	assert_equal "$(logged bob)" '["echo secret"]'
	assert_equal "$(logged alice) $(logged alice -g)" '[] [null]'
	assert_equal "$(logged carol -g) $(logged carol -a)" '[] [null]'
}

@test "jobinfo and waitest explain anyone's job, but offer only what the caller may do" {
	configure 'project "chem" { members = {"@chem"} }' 'project "guests" { }' 'default_project = "guests"'
	job=$(as bob head qsub -h -- echo secret)
	offers() { as "$1" head jobinfo --json "$job" | jq -c '[.jobs[0].offers[].command]'; }
	assert_equal "$(offers bob) $(offers carol)" "[\"qrls ${job%%.*}\"] []"
	assert_equal "$(as carol head waitest --json "$job" | jq -r '.jobs[0].prospect')" held
	refused 159 "not a member of project chem" carol waitest -s -P chem
	on head qhold -h s "$job"
	assert_equal "$(offers bob) $(offers root)" "[] [\"qrls -h uos ${job%%.*}\"]"
	on head qdel "$job"
}
