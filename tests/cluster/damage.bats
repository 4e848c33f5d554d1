#!/usr/bin/env bats
# A damaged spool behind the gate. The kinds of damage are tried in tests/damage.bats.

load helpers

setup_file() { :; }
setup() { cluster_up ready; }

@test "the gate tells of a damaged spool, init leaves it alone, and the manual's cure works" {
	store=/var/lib/tickq/spool/jobs.mdb
	held=$(submit alice true -h)
	on head qadm backup /root/saved
	# Without the note in our lock file, LMDB reads past the end, and crashes.
	on head sh -c "truncate -s 8192 $store && : >${store%.mdb}.lock"
	assert_refused 1 "$store is damaged (LMDB crashed on it); move its folder" as alice head qstat
	on head rm "$store"
	assert_refused 1 "$store is damaged" as alice head qsub -- true
	run on head qadm init
	assert_refused 1 "$store is damaged" on head sched

	on head mv /var/lib/tickq/spool /var/lib/tickq/spool.old
	on head qadm init
	on head qadm restore /root/saved
	start_sched
	on head qrls -h us "$held"
	assert_succeeds "$held"
}
