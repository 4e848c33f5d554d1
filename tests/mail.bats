#!/usr/bin/env bats
# shellcheck disable=SC2016 # scripts are expanded when they run
# Mail and the log. Here sendmail only records what it is given; the cluster tests use a real one.

load helpers
load scenes

setup() {
	setup_instance
	cat >sendmail <<-END
		#!/bin/sh
		cd "$PWD"
		[ ! -e status ] || { echo "queue is full"; exit "\$(cat status)"; }
		echo "\$*" >>calls
		cat >>letters
	END
	chmod +x sendmail
	site
	LOG=$TICKQ_HOME/spool/tickq.log
}

site() { local_node 'cores = 2' 'autostart = false' 'login_shell = false' "sendmail = \"$PWD/sendmail\"" "$@"; }
run_all() { sched --until-idle 3>&-; }
subjects() { sed -nE 's/^Subject: Job ([^.]*)\.[^ ]*/\1/p' letters | sort | paste -sd ';'; }

@test "each letter of -m sends mail for its event and no other" {
	submit true -N none
	submit true -N n -m n
	submit 'exit 1' -N a -m a
	submit 'sleep 60' -N killed -m a -l walltime=1
	submit 'exit 1' -N be -m be
	qdel "$(submit true -N deleted -m abe -h)"
	submit true -N array -m e -J 1-2
	submit true -N tasks -m ej -J 1-2
	run_all
	assert_equal "$(subjects)" \
		'4 (killed) failed;5 (be) failed;5 (be) started;7[] (array) finished;8[1] (tasks) finished;8[2] (tasks) finished;8[] (tasks) finished'
	assert_contains "$(cat letters)" 'killed: walltime'
	assert_equal "$(sort -u calls)" "-oi -- $(id -un)"
}

@test "-M names the recipients, and the site its domain and sender" {
	site 'mail_domain = "example.org"' 'mail_from = "hpc@example.org"'
	submit true -m e -M 'ann,bo@example.com'
	run_all
	assert_file calls '-oi -f hpc@example.org -- ann@example.org bo@example.com'
	assert_equal "$(head -n 1 letters)" 'From: hpc@example.org'
}

@test "no name or address becomes a header, an option, a file or a pipe" {
	submit true -m e -N $'x\nBcc: eve@example.com' -M $'-oQ/tmp,|sh,/etc/passwd,a@b\nBcc: eve,<your address>'
	run_all
	assert_file calls "-oi -- $(id -un)"
	assert_equal "$(grep -c '^Bcc' letters)" 0
	assert_contains "$(cat letters)" 'Name:      x\nBcc: eve@example.com'
	comment_has 1 '"|sh" in -M is not a mail address'
}

@test "mail that sendmail cannot take yet is kept, even when its job is gone" {
	echo 75 >status
	submit true -m e
	run_all
	assert_contains "$(cat "$LOG")" 'mail about job 1 was not sent yet: sendmail exited with status 75: queue is full'
	qdel -x 1
	rm status
	sched
	sched
	assert_equal "$(subjects)" '1 (STDIN) finished'
}

@test "mail is kept when sendmail is there, but cannot be started" {
	submit true -m e
	mv sendmail working
	printf '#!/no/such/interpreter\n' >sendmail
	chmod +x sendmail
	run_all
	assert_contains "$(cat "$LOG")" 'mail about job 1 was not sent yet: cannot start'
	mv working sendmail
	sched
	assert_equal "$(subjects)" '1 (STDIN) finished'
}

@test "mail that must wait holds up no other" {
	sed -i '2a case $* in *nowhere*) exit 75 ;; esac' sendmail
	submit true -m b -M x@nowhere.invalid
	submit true -m b
	run_all
	assert_equal "$(subjects)" '2 (STDIN) started'
}

@test "mail that sendmail refuses is dropped, and holds up no other" {
	echo 67 >status
	submit true -m be
	run_all
	assert_equal "$(grep -c 'mail about job 1 was not sent: ' "$LOG")" 2
	rm status
	submit true -m e
	run_all
	assert_equal "$(subjects)" '2 (STDIN) finished'
}

@test "with no sendmail, -m says so and the job runs" {
	rm sendmail
	submit true -m abe
	run_all
	assert_attribute 1 Exit_status 0
	comment_has 1 "-m has no effect: there is no $PWD/sendmail"
}

@test "the log has each decision, by command or by sched, on one line" {
	submit true -N $'two\nlines' -l ncpus=2
	submit true -l ncpus=2
	qdel "$(submit true -h)"
	run_all
	pbsnodes -o -C 'new fan' localhost
	run cut -c 21- "$LOG"
	for line in 'job 1 started: on localhost' 'job 2 waits: needs 2 cores, and 0 are free' \
		"job 3 finished: deleted by $(id -un)" 'job 2 finished: exited with status 0' \
		"node localhost marked offline by $(id -un): new fan" 'as two\nlines'; do
		assert_contains "$output" "$line"
	done
	assert_equal "$(grep -cv '^....-..-.. ..:..:.. ' "$LOG")" 0
}

@test "a full log is moved aside, and five are kept" {
	submit true -h
	for round in 1 2 3 4 5 6; do
		truncate -s 10M "$LOG"
		qalter -N "round$round" 1
	done
	qdel 1
	assert_equal "$(cd "$TICKQ_HOME/spool" && echo tickq.log*)" 'tickq.log tickq.log.1 tickq.log.2 tickq.log.3 tickq.log.4 tickq.log.5'
	assert_contains "$(tail -c 20 "$LOG.1")" round6
	assert_contains "$(tail -c 20 "$LOG.5")" round2
	assert_equal "$(wc -l <"$LOG")" 1
}
