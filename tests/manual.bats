#!/usr/bin/env bats
# The manual and the sample files keep up with the commands.

load helpers

SOURCE=$BATS_TEST_DIRNAME/..

commands() { basename -a "$TICKQ_BUILD"/bin/*; }

# page_options COMMAND: the options that its page marks up, one a line.
page_options() {
	awk '/^\./ { sub(/^\./, ""); for (i = 1; i < NF; i++) if ($i == "Fl") print "-" $(i + 1) }' \
		"$SOURCE/man/$1".[18]
}

# assert_all_listed WHERE WANTED LISTED: there are wanted words, and each is a line of LISTED.
assert_all_listed() {
	local missing
	[ -n "$2" ] || { echo "found nothing to look for in $1" >&2 && return 1; }
	missing=$(grep -vxF -e "$3" <<<"$2") || return 0
	echo "missing from $1: $missing" >&2
	return 1
}

@test "every command has a page with examples and exit statuses, and tickq(7) names it" {
	for command in $(commands); do
		grep -qx ".Nm $command" "$SOURCE/man/$command".[18]
		grep -qx '.Sh EXAMPLES' "$SOURCE/man/$command".[18]
		grep -qx '.Sh EXIT STATUS' "$SOURCE/man/$command".[18]
		grep -q "^\.It Xr $command [18]" "$SOURCE/man/tickq.7"
	done
}

@test "every option that --help shows is in the command's page" {
	for command in $(commands); do
		shown=$("$command" --help | grep -oE '^  -[-_[:alnum:]]+(, -[-[:alnum:]]+)*' | tr -s ' ,' '\n' | grep .)
		assert_all_listed "the page of $command" "$shown" "$(page_options "$command")"
	done
}

@test "every key and section of the configuration is in tickq.conf(5)" {
	keys=$(sed -snE 's/^\s*\{ "([a-z_]+)", (SETTING_|[a-z]+_settings).*/\1/p' "$SOURCE/libcore/config"/*.c)
	assert_all_listed tickq.conf.5 "$keys" "$(awk '/^\.(It|D1) Ic / { print $3 }' "$SOURCE/man/tickq.conf.5")"
}

@test "the sample configuration runs a job on this host alone" {
	cp "$SOURCE/conf/tickq.conf" "$TICKQ_HOME"
	assert_equal "$(pbsnodes -F json | jq -r '.nodes | keys[]')" localhost
	qsub -W block=true -o out -- echo hello
	assert_equal "$(cat out)" hello
}

# These two name remote nodes, so they run only commands that start no scheduler.
@test "the sample configuration is accepted with its commented settings turned on" {
	sed -E 's/# ([a-z_]+ (=|"))/\1/' "$SOURCE/conf/tickq.conf" >"$TICKQ_HOME/tickq.conf"
	assert_equal "$(qsub --dry-run --json -- true | jq -r '.queue + " " + .project')" "long thesis"
}

@test "the examples of tickq.conf(5) and tickq-points(7) are accepted" {
	example tickq.conf.5 1 >"$TICKQ_HOME/tickq.conf"
	assert_equal "$(qsub --dry-run --json -- true | jq -r .walltime_s)" 3600
	example tickq.conf.5 2 >"$TICKQ_HOME/tickq.conf"
	assert_equal "$(pbsnodes -F json | jq '.nodes | length')" 6
	example tickq-points.7 1 >"$TICKQ_HOME/tickq.conf"
	assert_equal "$(qsub --dry-run --json -l walltime=2:00:00 -- true | jq .points)" 2
}

@test "the examples of qsub(1) run" {
	configure 'node "localhost" { cores = 2  memory = "2gb" }'
	example qsub.1 1 >count.sh
	example qsub.1 2 | sh -e
	example qsub.1 3 | sh -e
	wait_for_end 1
	wait_for_end 3
	assert_contains "$(cat count.o1)" "5 count.sh"
	assert_equal "$(sort -n STDIN.o3)" "$(seq 10)"
}

@test "qsub(1) lists every key of --dry-run --json" {
	assert_all_listed qsub.1 "$(qsub --dry-run --json -- true | jq -r 'keys[]')" \
		"$(sed -n 's/^\.It Li //p' "$SOURCE/man/qsub.1" | tr -s ' ,' '\n')"
}

@test "the sample crontab runs a lingering sched each minute" {
	assert_equal "$(grep -v '^#' "$SOURCE/conf/tickq.cron")" '* * * * * /usr/local/bin/sched --linger'
}
