#!/usr/bin/env bats
# The gate under faults, and at the limits of its messages. With TICKQ_TEST_LARGE=1, every fault.
# shellcheck disable=SC2016,SC2154 # for other shells; run sets stderr

load helpers

GATE=/usr/libexec/tickq/tickq-gate
MB=$((1024 * 1024))

setup_file() {
	cluster_up ready head
	configure 'login_shell = false' 'node "localhost" { cores = 2 }'
}

queue_is_empty() { [ -z "$(on head qselect)" ]; }

# capped COMMAND...: as alice, with little memory and time.
capped() { as alice head bash -c 'ulimit -v 1000000 -t 20 && exec "$@"' - "$@"; }

# request_of BYTES: one that says it is so long, and is zeros. It is cut off at 40mb.
request_of() { perl -e 'print pack "N", shift' "$1" && head -c $(($1 < 40 * MB ? $1 : 40 * MB)) /dev/zero; }

@test "whichever call fails or kills, a submission is whole or is none, and runs once" {
	sample=(--sample 2)
	[ -z "${TICKQ_TEST_LARGE:-}" ] || sample=()
	on head sh -ec 'cc -O1 -D_GNU_SOURCE -shared -fPIC -o /usr/lib/fault.so /srv/source/tests/shims/fault.c -ldl
		echo /usr/lib/fault.so >/etc/ld.so.preload'
	run on head python3 -B /srv/source/tests/faults/gate.py /usr "${sample[@]}"
	on head rm /etc/ld.so.preload
	echo "$output"
	[ "$status" -eq 0 ]
	[ -z "${TICKQ_TEST_LARGE:-}" ] || awk '/ trials$/ { n += $(NF - 1) } END { print "# " n " trials" }' <<<"$output" >&3
	waiting=$(on head qselect | sort)
	start_sched
	wait_until queue_is_empty
	assert_equal "$(sort "$(home alice)/runs")" "$waiting"
}

@test "a request of 32mb is read, and a longer one is refused" {
	request_of $((32 * MB)) | capped "$GATE" | grep -a @tickq-peer@ -A 9 | grep -a -m 1 /var/lib/tickq/spool >/dev/null
	for size in $((32 * MB + 1)) $((4095 * MB)); do
		run -1 --separate-stderr capped "$GATE" < <(request_of "$size")
		assert_contains "$stderr" "is over $((32 * MB)) bytes"
	done
}

@test "an answer may have 128mb, and a longer one is refused with a way round" {
	# Each job's variables take a little under a 140th of that.
	submit_heavy() {
		as alice head bash -ec 'for name in {A..H}; do export "$name=$(printf %119000s)"; done
			for ((i = 0; i < $0; i++)); do qsub -h -z -V -- true; done' "$1"
	}
	submit_heavy 140
	assert_equal "$(capped qstat -f -w | grep -c '^Job Id')" 140
	submit_heavy 2
	assert_refused 1 'over the limit of 128mb; ask about some jobs' capped qstat -f -w
	assert_equal "$(capped qstat | grep -c ' H ')" 142
}
