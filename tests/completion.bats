#!/usr/bin/env bats
# Bash completion.
# shellcheck disable=SC2016 # hostile text is written out

load helpers

# offers LINE: what a tab at its end offers, on one line; <default> stands for file names.
offers() {
	COMP_LINE=$1 COMP_POINT=${#1} bash -uc '
		COMP_WORDBREAKS=$2
		compopt() { [ "$2" = nospace ] || echo "<$2>"; }
		. "$TICKQ_BUILD/obj/completion.bash"
		_tickq "$1"
		printf "%s\n" "${COMPREPLY[@]}"' - "${1%% *}" $' \t\n"\'@><=;|&(:' 2>&1 | grep . | sort -u | paste -sd ' '
}

make_site() {
	configure 'autostart = false' 'node "cn[1-2]" { properties = {"ib", "model=zen4"} }' \
		'queue "short" {}  queue "shared" {}' 'resource "matlab" { count = 2 }' "$@"
}

@test "every command completes every option of its help" {
	for command in "$TICKQ_BUILD"/bin/*; do
		command=${command##*/}
		grep -q "^complete -F _tickq.* $command\b" "$TICKQ_BUILD/obj/completion.bash"
		assert_equal "$(offers "$command -")" \
			"$({ "$command" --help | awk '/^  -/ { print $1 }' | tr -d , && echo --version; } | sort -u | paste -sd ' ')"
	done
}

@test "job ids are offered, with an array's brackets quoted" {
	make_site
	qsub -h -- true
	qsub -h -J 1-3 -- true
	assert_equal "$(offers 'qdel ')" '1 2\[\]'
	assert_equal "$(offers 'qrls -h u 2\[')" '2\[\]'
	assert_equal "$(offers "qstat -f '2")" '2[]'
	assert_equal "$(offers 'qmove short 1')" 1
	assert_equal "$(offers 'g16sub --after=1')" 1
}

@test "queues, nodes, resources, choices and actions are offered" {
	make_site
	assert_equal "$(offers 'qsub -q sh')" "shared short"
	assert_equal "$(offers 'qsub -hq sho')" short
	assert_equal "$(offers 'qmove ')" "shared short"
	assert_equal "$(offers 'pbsnodes -o c')" "cn1 cn2"
	assert_equal "$(offers 'qsub -l ma')" matlab=
	assert_equal "$(offers 'qsub -l ib,wall')" ib,walltime=
	assert_equal "$(offers 'qsub -l select=1:model=')" zen4
	assert_equal "$(offers 'qsub -l select=1:host=cn')" "cn1 cn2"
	assert_equal "$(offers 'qsub -j ')" "eo n oe"
	assert_equal "$(offers 'qadm i')" "import init"
	assert_equal "$(offers 'qadm points re')" "refund revoke"
}

@test "files are offered where a file is meant, and only there" {
	for line in 'qsub ' 'qsub -o ' 'qsub -- cat -' 'g16sub -np 2 ' 'qsim --config ' 'qadm import a ' 'qadm restore ' 'qstat > '; do
		assert_equal "$line$(offers "$line")" "$line<default>"
	done
	for line in 'qsub -N ' 'qdel ' 'qadm check '; do
		assert_equal "$line$(offers "$line")" "$line"
	done
}

@test "a name is quoted so that the shell reads it back, and is never run" {
	name='x $(touch ran)`touch ran`"*!;'\''y'
	make_site "queue \"${name//\"/\\\"}\" {}"
	for quote in '' \" \'; do
		assert_equal "$(eval "printf %s $quote$(offers "qsub -q ${quote}x")$quote")" "$name"
	done
	assert_equal "$(offers 'qsub -q "$(touch ran)" "-a[$(touch ran)]" -l "`touch ran`')" ""
	[ ! -e ran ]
}

@test "with no instance it is silent, and makes none" {
	use_default_instance
	assert_equal "$(offers 'qdel ')$(offers 'qsub -q ')$(offers 'pbsnodes ')" ""
	assert_equal "$(offers 'qsub --dry')" --dry-run
	assert_equal "$(ls -A "$HOME")" ""
}

@test "job ids are offered in Grid Engine's dialect too" {
	make_site
	qsub -h -J 1-3 -- true
	for line in qdel qhold qrls qalter qresub 'qstat -j' 'qmod -sj' 'qsub -hold_jid'; do
		assert_equal "$line: $(TICKQ_DIALECT=ge offers "$line ")" "$line: 1"
	done
}
