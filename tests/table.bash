# shellcheck shell=bash
# For the tests of the commands: tables of cases, and a site on which nothing starts unasked.

# each FUNCTION: calls it for each line of standard input, with the fields between " | " as its
# arguments, and names every line that fails. The function must chain its steps with &&.
each() {
	local row fields rows=0 failures=0
	while IFS= read -r row; do
		IFS=$'\x1f' read -r -a fields <<<"${row// | /$'\x1f'}"
		rows=$((rows + 1))
		# Without the trap by which bats follows each command, a row is much faster.
		if ! (trap - DEBUG && "$1" "${fields[@]}") </dev/null; then
			echo "  in the row: $row" >&2
			failures=$((failures + 1))
		fi
	done
	[ "$rows" -gt 0 ] && [ "$failures" -eq 0 ]
}

# refuses COMMAND-LINE STATUS TEXT...: it exits so, prints nothing, and says each text on stderr.
refuses() {
	local printed said text code=0
	printed=$(eval "$1" 2>"$BATS_TEST_TMPDIR/stderr") || code=$?
	said=$(<"$BATS_TEST_TMPDIR/stderr")
	for text in "${@:3}"; do
		assert_contains "$said" "$text" || return
	done
	assert_equal "status $code: $said" "status $2: $said" && assert_equal "$printed" ""
}

# prints COMMAND-LINE [TEXT]: it succeeds, and both streams together hold the text, with blanks for
# line ends. The text is expanded as in double quotes.
prints() {
	local printed
	printed=$(eval "$1" 2>&1) || printed+=" (status $?)"
	assert_equal "${printed//$'\n'/ }" "$(eval "printf %s \"${2-}\"")"
}

# ids COMMAND...: the ids in its output, without the server's name, on one line.
ids() { "$@" 2>/dev/null | sed -nE 's/^([0-9]+(\[[0-9]*\])?)\..*/\1/p' | paste -sd ' '; }

# quiet_site LINE...: one node, and no pass unless the test makes it.
quiet_site() {
	configure 'autostart = false' 'kill_delay = 1' 'login_shell = false' \
		'node "localhost" { cores = 8  memory = "32gb"  gpus = 2 }' "$@"
}

# dear_site LINE...: one on which a core costs a point each millisecond, to project p by default.
dear_site() { quiet_site 'points_per_core = 3600000' 'default_project = "p"' "$@"; }

# after_pass COMMAND...: for wait_until, on a quiet site.
after_pass() { sched && "$@"; }

nothing_live() { [ -z "$(qselect)" ]; }
run_all_jobs() { wait_until after_pass nothing_live; }

server_name() { qstat -B -f | sed -n 's/^Server: //p'; }

# forge WHAT...: see tests/tools/forge.c.
forge() { "$TICKQ_BUILD/obj/tests/tools/forge" "$TICKQ_HOME/spool" "$@"; }
