#!/usr/bin/env bats
# Which dialect a command answers in, when its own words do not say.

load helpers
load scenes

# Each dialect has its own heading.
spoken() {
	case $("${1:-qstat}") in
	'Job id '*) echo pbs ;;
	'Job ID '*) echo torque ;;
	'job-ID '*) echo ge ;;
	esac
}

@test "the folder of links comes first, then the variable, the user's file and the site" {
	links=$TICKQ_BUILD/libexec/tickq
	submit true -h
	assert_equal "$(spoken)" pbs
	configure 'dialect = "torque"'
	assert_equal "$(spoken)" torque
	mkdir -p ~/.config/tickq
	printf '\xef\xbb\xbfSGE\r\n' >~/.config/tickq/dialect
	assert_equal "$(spoken)" ge
	export TICKQ_DIALECT=pbs
	assert_equal "$(spoken)" pbs
	assert_equal "$(spoken "$links/torque/qstat") $(PATH=$links/ge:$PATH spoken) $(cd "$links/ge" && spoken ./qstat)" 'torque ge ge'
	assert_equal "$(TICKQ_DIALECT=ge spoken "$links/pbs/qstat")" pbs
}

@test "a dialect that does not exist is refused, naming where it was set" {
	TICKQ_DIALECT=slurm assert_refused 1 'TICKQ_DIALECT must be pbs, torque or ge' qstat
	mkdir -p ~/.config/tickq
	echo lsf >~/.config/tickq/dialect
	assert_refused 1 '.config/tickq/dialect must be' qstat
}

@test "every version line names tickq and says compatible" {
	for command in "$TICKQ_BUILD"/libexec/tickq/{pbs,torque,ge}/{qsub,qstat,qdel,pbsnodes}; do
		[[ $("$command" --version 2>&1) == *tickq*compatible* ]]
	done
}

@test "a job finds the qsub that submitted it, though its profile has another first" {
	mkdir old
	printf '#!/bin/sh\n' | install /dev/stdin old/qsub
	echo "PATH=$PWD/old:/usr/bin:/bin" >~/.profile
	submit 'command -v qsub >found' -W block=true
	assert_file found "$TICKQ_BUILD/bin/qsub"
}
