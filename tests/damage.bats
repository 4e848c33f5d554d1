#!/usr/bin/env bats
# A spool that is damaged, gone or too new. tests/faults/damage.py tries every place in the file.
# shellcheck disable=SC2016 # rows are expanded when they run

load helpers
load scenes
load table

setup() {
	setup_instance
	quiet_site
	STORE=$TICKQ_HOME/spool/jobs.mdb
	PAGE=$(getconf PAGESIZE)
	qsub -h -- true
	qadm backup saved
}

# refused_by_all TEXT...: and the store stays as it is.
refused_by_all() {
	local before command
	before=$(cksum "$STORE" 2>&1) || :
	for command in qstat 'qsub -- true' sched 'sched --until-idle' 'qadm backup new'; do
		refuses "$command" 1 "$STORE" "$@"
	done
	run -1 qadm check
	assert_contains "$output" "$1"
	assert_equal "$(cksum "$STORE" 2>&1)" "$before"
}

follow_the_cure() {
	mv "$TICKQ_HOME/spool" damaged
	qadm restore saved
	assert_equal "$(ids qselect) $(ids qsub -h -- true)" '1 1000002'
}

# overwrite FILE OFFSET: with standard input.
overwrite() { dd of="$1" seek="$2" oflag=seek_bytes conv=notrunc status=none; }

@test "a spool that is emptied, cut short, overwritten or removed is refused, and not replaced" {
	cp "$STORE" whole
	for harm in 'truncate -s 0' 'truncate -s -1' "truncate -s $((2 * PAGE))" 'shred -n 1' rm; do
		cp whole "$STORE"
		$harm "$STORE"
		refused_by_all 'is damaged' 'qadm restore'
	done
	follow_the_cure
}

@test "a search that a damaged page leads to sound records does not make a job unknown" {
	for _ in $(seq $((PAGE / 40))); do last=$(qsub -h -- true); done
	# In each inner page the first offset leads to zeroes, and all others to the first child.
	python3 - "$STORE" "$PAGE" <<-'END'
		import struct, sys
		with open(sys.argv[1], "r+b") as store:
		    data = bytearray(store.read())
		    for page in range(0, len(data), int(sys.argv[2])):
		        flags, free, _, first = struct.unpack_from("=4H", data, page + 10)
		        if flags == 1:
		            others = (free - 16) // 2 - 1
		            struct.pack_into(f"={others + 1}H8x", data, page + 16, free, *[first] * others)
		    store.seek(0)
		    store.write(data)
	END
	refuses "qstat $last" 1 'is damaged' 'qadm restore'
}

@test "with our lock file gone too, a spool that is cut short or removed is still refused" {
	rm "$TICKQ_HOME/spool/jobs.lock"
	truncate -s $((2 * PAGE)) "$STORE"
	refused_by_all 'is damaged' 'qadm restore'
	rm "$STORE"
	refused_by_all 'has been removed' 'qadm restore'
	follow_the_cure
}

@test "a spool that has lost its last commit does not give the id again, and serves as a backup" {
	head -c $((2 * PAGE)) "$STORE" >heads
	qsub -h -- true
	overwrite "$STORE" 0 <heads
	refused_by_all 'its latest changes are gone' 'qadm restore'
	cp "$STORE" saved
	follow_the_cure
}

@test "a script with one wrong letter is not run, nor backed up, nor restored" {
	submit 'touch ran # marker'
	qadm backup --force saved
	cp saved good
	sed -i 's/# marker/# market/' saved
	perl -0777 -pi -e 's/# marker/# market/g' "$STORE"
	each refuses <<-'END'
		sched --until-idle | 1 | jobs.mdb is damaged | qadm restore
		qadm backup --force good | 1 | jobs.mdb is damaged
	END
	run -1 qadm check
	assert_contains "$output" 'jobs.mdb is damaged'
	mv "$TICKQ_HOME/spool" damaged
	refuses 'qadm restore saved' 1 'saved is damaged'
	qadm restore good
	assert_absent ran
}

@test "a catalog that does not match the jobs is noticed" {
	configure 'autostart = false'
	for table in meta catalog; do
		qadm restore --force saved
		qadm check
		forge uncatalog "$table"
		run -1 qadm check
		assert_contains "$output" 'its catalog does not match'
	done
}

@test "a spool or a backup of a newer format is refused untouched" {
	forge format
	refused_by_all 'has format 2' 'use the newer tickq'
	mv "$TICKQ_HOME/spool" newer
	refuses 'qadm restore newer/jobs.mdb' 1 'has format 2'
}

@test "lock files that nobody has open may be damaged or removed" {
	for harm in 'shred -n 1' 'truncate -s 3' rm; do
		$harm "$STORE-lock" "$TICKQ_HOME/spool/jobs.lock"
		qsub -h -- true
	done
	assert_equal "$(ids qselect)" '1 2 3 4'
}

@test "a spool that its owner may not write gets the cure that works" {
	local owner=()
	[ "$(id -u)" -ne 0 ] || owner=(setpriv --bounding-set -dac_override --inh-caps -dac_override)
	for part in "$STORE" "$TICKQ_HOME/spool/jobs.lock" "$TICKQ_HOME/spool"; do
		chmod a-w "$part"
		[ -d "$part" ] || assert_refused 1 'Permission denied; qadm check says' "${owner[@]}" qsub -h -- true
		run -1 "${owner[@]}" qadm check
		chmod -R u+rwX "$TICKQ_HOME/spool"
		assert_contains "$output" "cannot write $part: Permission denied"
		assert_contains "$output" 'chmod -R u+rwX'
		"${owner[@]}" qsub -h -- true
	done
}

@test "LMDB's lock file, damaged or removed under a running sched, costs no job" {
	local_node 'cores = 2' 'login_shell = false'
	first=$(submit_gated first)
	wait_at_gate first
	for harm in 'shred -n 1' 'shred -n 0 -z' 'truncate -s 0' :; do
		sched 3>&-
		wait_until is_running sched
		signal_own STOP sched
		$harm "$STORE-lock"
		[ "$harm" = : ] || refuses qstat 1 "$STORE-lock is damaged" 'remove it'
		rm "$STORE-lock"
		signal_own CONT sched
		id=$(submit 'exit 3')
		# A sched whose lock file was cut short may die of it, and then starts no other.
		wait_until after_pass state_is "$id" F
		assert_attribute "$id" Exit_status 3
		sched --until-idle 3>&- &
	done
	open_gate first
	assert_ends "$first" 0
	assert_equal "$(ids qselect -x)" '1 2 3 4 5 6'
	assert_contains "$(qadm check)" 'ok: the spool opens'
}
