#!/usr/bin/env bats
# The spools that released versions wrote. tests/fixtures/make says what is in each.

load helpers
load scenes
load fixtures/answers

# Where the fixtures were made. A node with runs under way keeps its state folder, and so makes it.
FIRST_SITE=/tmp/tickq-fixture

setup() {
	setup_instance
	[ "$(getconf LONG_BIT) $(printf '\1\0' | od -An -td2 | xargs)" = '64 1' ] ||
		skip "LMDB's files are those of 64-bit little-endian machines"
	pretend "${FIXTURE_NAMES[@]}" "PRETEND_AHEAD=$((FIXTURE_NOW - EPOCHSECONDS))"
	stand_in_for_ssh "$HOME"
	PATH=$HOME:$PATH
	[ -e "$FIRST_SITE" ] || made_site=$FIRST_SITE
}

teardown() {
	local status=0
	teardown_instance || status=$?
	rm -rf "${made_site-}"
	return "$status"
}

# with_each_fixture FUNCTION: calls it with the fixture's folder, in an instance that is a copy.
with_each_fixture() {
	local fixture
	for fixture in "$BATS_TEST_DIRNAME"/fixtures/*/; do
		TICKQ_HOME=$(mktemp -d "$BATS_TEST_TMPDIR/instance.XXXXXX")
		mkdir -m 700 "$TICKQ_HOME/spool"
		tar -xzf "$fixture/spool.tar.gz" -C "$TICKQ_HOME" --no-same-owner
		sed "s,$FIRST_SITE/second,$TICKQ_HOME/second," "$fixture/tickq.conf" >"$TICKQ_HOME/tickq.conf"
		"$1" "$fixture"
	done
}

named() { qselect -x -N "$1"; }

is_whole() {
	fixture_answers >answers
	[ -s "$1/answers" ]
	assert_equal "$(comm -23 <(sort "$1/answers") <(sort answers))" ''
	run -0 qadm check
	assert_contains "$output" 'ok: the balances of points equal the ledger'
}

goes_on() {
	printf '#!/bin/sh\ncat >>"%s"\n' "$TICKQ_HOME/letters" >sendmail
	chmod +x sendmail
	sed -i "s,^sendmail.*,sendmail = \"$PWD/sendmail\"," "$TICKQ_HOME/tickq.conf"
	qdel "$(named array-running)" "$(named timed)" "$(named reserved)"
	qhold "$(named recalled)"
	pbsnodes -r localhost
	sched --until-idle --linger 0 3>&-
	assert_attribute "$(named waiting)" Exit_status 42
	# The node's own records are not in the fixture, so what ran there is lost, and is not run again.
	assert_attribute "$(named running)" Exit_status -4
	assert_attribute "$(named running)" run_count 1
	assert_attribute "$(named two-nodes-running)" Exit_status -4
	assert_attribute "$(named two-nodes-running)" run_count 1
	assert_equal "$(node_attribute second resources_assigned.ncpus)" 0
	assert_equal "$(node_attribute localhost resources_assigned.ncpus)" 0
	assert_contains "$(<"$TICKQ_HOME/letters")" '(succeeded) finished'
	qadm check
}

@test "an earlier version's spool opens, and gives every answer that it gave then" {
	with_each_fixture is_whole
}

@test "its waiting job runs, its mail goes out, and its running jobs are not run twice" {
	with_each_fixture goes_on
}
