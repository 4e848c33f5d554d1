#!/usr/bin/env bats
# The manual and the sample files keep up with the commands.

load helpers

SOURCE=$BATS_TEST_DIRNAME/..

commands() { basename -a "$TICKQ_BUILD"/bin/*; }

# page_options COMMAND: the options that its page marks up, one a line, each after the dialect of
# the section that has it.
page_options() {
	awk '
		/^\.S[hs]/ { dialect = $2 == "TORQUE" ? "torque" : $2 == "Grid" ? "ge" : "pbs" }
		/^\./ {
			sub(/^\./, ""); gsub(/\\&/, "")
			for (i = 1; i < NF; i++) if ($i == "Fl" && $(i + 1) != "-") print dialect, "-" $(i + 1)
		}' "$SOURCE/man/$1".[18]
}

# Those that the tables of tickq-compat(7) call supported or of no effect, each after its command
# and its dialect.
compat_options() {
	awk '
		/^\.Sh/ { dialect = $2 == "TORQUE" ? "torque" : $2 == "GRID" ? "ge" : "pbs" }
		sub(/^\.It (supported|no effect) Ta /, "") && $1 != "others" {
			for (i = 3; i <= NF; i++) if (sub(/[,;]?$/, "", $i) && $i ~ /^-/) print $1, dialect, $i
		}' "$SOURCE/man/tickq-compat.7"
}

# unknown_options: those of the lines "COMMAND DIALECT OPTION" that the command does not know. The
# bad words after the option keep the command from doing anything. Values may decide the dialect.
unknown_options() {
	local command dialect option value
	while read -r command dialect option; do
		for value in "" "1 1" v; do
			# shellcheck disable=SC2086 # a list of words
			said=$(TICKQ_DIALECT=$dialect "$command" "$option" $value --bad --bad --bad 2>&1 </dev/null)
			[[ $said =~ (unknown option |invalid option argument \")"$option"([\"$'\n']|$)|"in $option" ]] || continue 2
		done
		echo "$command $dialect $option"
	done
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

@test "every option that --help shows, in any dialect, is in the command's page" {
	for command in $(commands); do
		shown=$(for dialect in pbs torque ge; do TICKQ_DIALECT=$dialect "$command" --help; done |
			grep -oE '^  -[-_@[:alnum:]]+(, -[-[:alnum:]]+)*' | tr -s ' ,' '\n' | grep .)
		assert_all_listed "the page of $command" "$shown" "$(page_options "$command" | cut -d ' ' -f 2)"
	done
}

@test "every option in a page is known to the command, in the dialect that the page gives it" {
	for command in $(commands); do
		page_options "$command" | sed "s/^/$command /"
	done >pages
	compat_options >tables
	grep -qx 'qsub ge -hold_jid' pages
	grep -qx 'qdel torque -p' tables
	# Without bats' tracing, which would cost more than the commands.
	assert_equal "$(sort -u pages tables | bash -c "$(declare -f unknown_options); unknown_options")" ""
	# A word such as -cwd would pass as -c with a value.
	assert_all_listed "the programs" "$(sed -n 's/.* ge \(-[a-zA-Z].\)/\1/p' pages tables)" \
		"$(grep -rohE '"-[a-zA-Z_]+"' "$SOURCE"/{cmd,libcore} | tr -d '"')"
}

@test "no page loses a word to a macro of the same name" {
	run -1 grep -E '^\.[A-Z][a-z1] (.* )?(An|Ap|At|Do|In|So)( |$)' "$SOURCE"/man/*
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

@test "qsub(1) lists every key of --dry-run --json" {
	assert_all_listed qsub.1 "$(qsub --dry-run --json -- true | jq -r 'keys[]')" \
		"$(sed -n 's/^\.It Li //p' "$SOURCE/man/qsub.1" | tr -s ' ,' '\n')"
}

@test "the sample crontab runs a lingering sched each minute" {
	assert_equal "$(grep -v '^#' "$SOURCE/conf/tickq.cron")" '* * * * * /usr/local/bin/sched --linger'
}
