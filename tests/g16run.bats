#!/usr/bin/env bats
# Gaussian jobs from submission to result, with the stand-in of tests/gaussian.
# shellcheck disable=SC1003,SC2016 # backslashes and dollars are meant

load helpers
load scenes
load gaussian
load examples

start() { use_stand_in && g16sub "$@" 3>&-; }
given() { sed -n "s/^$2=//p" "given.$1"; }
routes() { grep -v '^[^%# -]' "$1" | grep -vi '^%mem' | grep .; }
story() { jobinfo --json "$1" | jq -r '.jobs[0].text[]'; }
story_has() { [[ $(story "$1") == *"$2"* ]]; }
assert_no_scratch() { [ -n "$(given "$1" GAUSS_SCRDIR)" ] && [ ! -e "$(given "$1" GAUSS_SCRDIR)" ]; }

# run_out JOB RUN: ends the walltime of a job whose stand-in hangs.
run_out() { wait_until test -e "hanging.$2" && qalter -l walltime=1 "$1"; }

@test "the examples of g16sub(1) run, one after the other" {
	read_examples man/g16sub.1
	printf %s "${EXAMPLES[1]}" >water.gjf
	printf %s "${EXAMPLES[2]}" >nmr.gjf
	use_stand_in
	sh -ec "${EXAMPLES[3]}" 3>&-
	assert_ends 2 0
	assert_equal "$(grep -c 'Normal termination' water.out) $(cat water.o1 nmr.o2)" '2 '
	assert_file nmr.fchk $'cycle 3\nwavefunction'
	assert_contains "$(story 1)" 'The last energy is -76.40895900 hartree (RB3LYP).'
	assert_no_scratch 1
	assert_absent '.*.state'
}

@test "Gaussian is given the job's own cores, memory and GPUs" {
	[ "$(nproc)" -ge 2 ] || skip "this needs two cores"
	local_node 'cores = 2  memory = "8gb"  gpus = 2'
	submit_gated other -l ncpus=1,ngpus=1,mem=1gb
	wait_at_gate other
	water '# hf' '%CPU=0-7' '%GPUCPU=0=0' '%mem=1GB' >a.gjf
	start -np 1 a.gjf
	assert_ends 2 0
	core=$(given 1 cpus)
	assert_equal "$(given 1 GAUSS_CDEF) $(given 1 GAUSS_GDEF) $(given 1 GAUSS_MDEF) $(given 1 LANG)" "$core 1=$core 1024MB C"
	assert_equal "$(grep -c 'CUDA_VIS\|CPU=' given.1)" 0
	local_node 'cores = 4096  memory = "8gb"'
	start -np 3 a.gjf
	assert_ends 3 0
	assert_equal "$(given 2 GAUSS_PDEF)" 3
}

@test "a failure ends a chain, and its cause and remedy are in jobinfo and joblog" {
	water '# hf' | tee a.gjf >b.gjf
	echo 'fail 502 Convergence failure -- run terminated.' >plan
	start --hold a.gjf
	start --after 1 b.gjf
	qrls 1
	assert_ends 1 1
	wait_for_end 2
	assert_absent b.out
	assert_contains "$(story 1)" 'Gaussian failed (l502) in step 1 of 1: the SCF did not converge;'
	assert_contains "$(joblog)" 'try SCF=XQC'
	assert_no_scratch 1
}

@test "the last energy is that of the method, and common failures have their remedies" {
	told() {
		lines_of ' SCF Done:  E(RB2PLYP) =  -76.1     A.U. after    9 cycles' "$@" >a.out
		: >note
		TICKQ_NOTE=note "$(sed -n 's/^helper=//p' a.sh | xargs)" end --input a.gjf --copy a.gjf.ap --log a.out 2>/dev/null
		tr -d '\0' <note
	}
	water '# hf' >a.gjf
	g16sub -P a.gjf
	assert_contains "$(told ' E2(B2PLYP) =    -0.6543D-01 E(B2PLYP) =    -0.7625D+02')" '-76.25000000 hartree (B2PLYP)'
	assert_contains "$(told ' Total Energy, E(TD-HF/TD-DFT) =  -75.5')" '-75.50000000 hartree (TD-HF/TD-DFT)'
	assert_contains "$(told ' Maximum number of corrector steps exceded.' ' Error termination via Lnk1e in /g16/l123.exe')" 'IRC=LQA'
	assert_contains "$(told ' Inaccurate quadrature in CalDSu.' ' Error termination via Lnk1e in /g16/l502.exe')" 'SuperFine'
}

@test "a job succeeds only if Gaussian's status, its last line and formchk all say so" {
	lines_of 'quit 0' 'status 3' >plan
	touch formchk.fails
	water '# hf opt freq' >a.gjf
	start a.gjf
	assert_ends 1 1
	assert_contains "$(story 1)" 'its log just stops'
	start a.gjf
	assert_ends 2 3
	start -O --fchk a.gjf
	assert_ends 3 1
	assert_contains "$(story 3)" 'formchk failed'
	assert_equal "$(grep -c Normal a.out.1 a.out.2 a.out | xargs) $(echo a.chk*)" 'a.out.1:1 a.out.2:2 a.out:2 a.chk a.chk.1 a.chk.2'
}

@test "jobinfo follows a running job, and qdel leaves no scratch" {
	echo 'hang opt' >plan
	water '# hf opt' >a.gjf
	start a.gjf
	wait_until story_has 1 'Gaussian is in step 1 of 1, at optimisation cycle 1 of at most 20.'
	assert_contains "$(story 1)" 'The last energy is -76.40895100 hartree'
	assert_contains "$(story 1)" 'Convergence is at 2 of 4 criteria: maximum force 0.001200 (needs 0.000450), RMS force 0.000200 (met)'
	test -s "$(given 1 GAUSS_SCRDIR)/Gau-1.rwf"
	qdel 1
	wait_for_end 1
	assert_no_scratch 1
}

@test "--restart goes on after each walltime kill, and keeps the Freq and the later steps" {
	lines_of 'hang opt' 'hang freq' >plan
	echo old >old.chk
	{ water '# hf' '%chk=first.chk' && echo --Link1-- && water '#p b3lyp/gen opt(tight) freq=noraman guess=read' '%oldchk=old.chk' '%chk=a.chk' &&
		lines_of 'O H 0' sto-3g '****' '' --Link1-- '%chk=a.chk' '# hf/sto-3g nmr geom=allcheck'; } >a.gjf
	start a.gjf
	run_out 1 1
	wait_for_end 1
	assert_contains "$(story 1)" 'Gaussian was stopped in step 2 of 3, at optimisation cycle 1 of at most 20; to go on: g16sub --restart a.gjf'
	rm old.chk
	start --restart a.gjf
	run_out 2 2
	wait_for_end 2
	assert_equal "$(routes a.gjf.ap)" "$(lines_of '%chk=a.chk' '#p b3lyp/ChkBasis opt=(Restart,tight)' --Link1-- '%chk=a.chk' \
		'#p b3lyp/ChkBasis freq=noraman' ' Geom=AllCheck Guess=Read' --Link1-- '%chk=a.chk' '# hf/sto-3g nmr geom=allcheck')"
	assert_file a.chk.1 'cycle 1'
	assert_equal "$(sed -n 's/^ Step number *\([0-9]\).*/\1/p' a.out | xargs)" '2 3'
	start --restart a.gjf
	assert_ends 3 0
	assert_equal "$(routes a.gjf.ap | head -n 2)" "$(lines_of '%chk=a.chk' '#p b3lyp/ChkBasis freq=noraman')"
	assert_equal "$(grep -c Normal a.out.1 a.out.2 a.out | xargs)" 'a.out.1:1 a.out.2:1 a.out:2'
	assert_refused 1 'every step has finished' g16sub --restart a.gjf
}

@test "a restart takes the form that suits the step, and trusts no file that the log has not reached" {
	restarted() {
		{ water "$1" '%chk=a.chk' "${@:3}" && echo "${SECTION:-}"; } >a.gjf
		lines_of "$2" >a.out
		g16sub -P --restart a.gjf >/dev/null && routes a.gjf.ap | tail -n +2 | xargs
	}
	touch a.chk a.rwf
	scf=' SCF Done:  E(RHF) =  -1.0     A.U.'
	assert_equal "$(restarted '# hf/3-21g opt' ' Entering Link 1')" '# hf/3-21g opt'
	assert_equal "$(restarted '# hf/3-21g irc=(calcfc,maxpoints=9)' "$scf")" '# hf/3-21g irc=(Restart,calcfc,maxpoints=9)'
	assert_equal "$(restarted '# mp2/3-21g freq=numer' "$scf")" '# mp2/3-21g freq=(Restart,numer)'
	assert_equal "$(restarted '# ccsd/3-21g' "$scf" '%rwf=a')" '%rwf=a #P Restart'
	assert_equal "$(restarted '# ccsd/3-21g' "$scf")" '# ccsd/3-21g'
	assert_equal "$(restarted '# g4' $' Normal termination of Gaussian 16\n Link1:  Proceeding to internal job step number  2.')" '# g4'
	added=$' Normal termination of Gaussian 16\n Link1:  Proceeding to internal job step number  2.\n'$scf
	for route in '# mp2/6-31g//hf/3-21g' '# ug4' '# hf opt polar'; do
		assert_equal "$(restarted "$route" "$added")" "$route"
		run -1 restarted "$route" "$added"$'\n Normal termination of Gaussian 16'
		assert_contains "$output" 'every step has finished'
	done
	assert_equal "$(SECTION='B 1 2 F' restarted '# hf td=read opt=modredundant' "$scf")" '# hf td=read opt=(Restart,modredundant)'
	for keyword in freq=readisotopes cphf=rdfreq 'pop=(mk,readrad)' amber=softfirst; do
		SECTION=1.0 run -1 restarted "# hf opt $keyword" "$scf"
		assert_contains "$output" "$keyword takes input of its own"
	done
	assert_contains "$(g16sub --check --restart-auto 1 a.gjf 2>&1)" 'a.gjf:2: warning: --restart-auto cannot resume this step'
	rm a.out
	assert_refused 1 'there is no log a.out' g16sub -P --restart a.gjf
}

@test "a restart keeps the basis, its core potentials and its fitting set" {
	restarted() {
		{ water "# $1 opt" '%chk=a.chk' && lines_of 'O 0' SDD ''; } >a.gjf
		g16sub -P --restart a.gjf >/dev/null && routes a.gjf.ap | sed -n '2s/^# \(.*\) opt=(Restart)$/\1/p'
	}
	touch a.chk
	lines_of ' SCF Done:  E(RHF) =  -1.0     A.U.' >a.out
	while IFS='|' read -r route expected; do
		assert_equal "$route: $(restarted "$route")" "$route: $expected"
	done <<-'END'
		b3lyp/6-31G(d) Pseudo=Read|b3lyp/ChkBasis
		pseudo b3lyp lanl2dz|b3lyp ChkBasis
		b3lyp/6-31G(d) pseudo=sdd|b3lyp/6-31G(d) pseudo=sdd
		b3lyp/gen pseudo=sdd|b3lyp/ChkBasis
		b3lyp/genecp|b3lyp/ChkBasis
		b3lyp/aug-cc-pvtz extrabasis|b3lyp/ChkBasis
		blyp/gen/auto|blyp/ChkBasis/auto
		blyp/gen/gen|blyp/ChkBasis
		blyp/6-31g*/gen|blyp/6-31g*/ChkBasis
		blyp/def2svp/def2sv pseudo=cards|blyp/ChkBasis/def2sv
	END
	for route in 'hf/unheard-of pseudo=read' 'oniom(hf/3-21g:pm6) extrabasis' 'blyp/svp/auto extradensitybasis' \
		'blyp/unheard-of/def2sv extrabasis'; do
		run -1 restarted "$route"
		assert_contains "$output" "${route#* } takes input of its own"
	done
}

two_steps() {
	water '# hf opt' '%chk=a.chk'
	lines_of --Link1-- '%oldchk=a.chk' '%chk=b.chk' '# hf nmr geom=allcheck' ''
}

@test "--restart --fchk formats the checkpoints of the steps that it leaves out too" {
	lines_of 'hang step2' >plan
	two_steps >m.gjf
	start --fchk m.gjf
	run_out 1 1
	wait_for_end 1
	start --restart --fchk m.gjf
	assert_ends 2 0
	assert_equal "$(echo ./*.fchk)" './a.fchk ./b.fchk'
}

@test "a job that is rerun during formchk does not run Gaussian again" {
	touch formchk.hangs
	two_steps >m.gjf
	start --fchk m.gjf
	wait_until test -e formchk.hanging
	qrerun 1
	assert_ends 1 0
	assert_equal "$(echo given.* m.out* ./*.fchk) $(grep -c Normal m.out)" 'given.1 m.out ./a.fchk ./b.fchk 2'
	assert_absent '.*.state'
}

@test "a script whose copy an automatic restart has shortened is refused until g16sub writes it anew" {
	lines_of 'hang step2' >plan
	two_steps >m.gjf
	start m.gjf
	wait_until test -e hanging.1
	qrerun 1
	assert_ends 1 0
	jsub m.sh 3>&-
	assert_ends 2 1
	assert_contains "$(story 2)" 'm.gjf.ap holds only what was left to do when job 1.'
	assert_equal "$(echo given.* m.out*)" 'given.1 given.2 m.out m.out.1'
	g16sub -P m.gjf
	jsub m.sh 3>&-
	assert_ends 3 0
	assert_equal "$(grep -c Normal m.out)" 2
}

@test "a script whose job only began again can be submitted once more" {
	lines_of 'hang freq' >plan
	water '# ccsd' >a.gjf
	start a.gjf
	wait_until test -e hanging.1
	qrerun 1
	assert_ends 1 0
	jsub a.sh 3>&-
	assert_ends 2 0
}

@test "--restart-auto goes on by itself under one id, so that a chain holds" {
	lines_of 'hang opt' 'hang freq' >plan
	water '# hf opt freq' >a.gjf
	water '# hf' >b.gjf
	start --restart-auto 2 --keep-rwf a.gjf
	start --after 1 b.gjf
	for run in 1 2; do
		wait_until test -e "hanging.$run"
		qhold 1
		qalter -l walltime=1 1
		wait_for_state 1 H
		qalter -l walltime=1:00:00 1
		qrls 1
	done
	assert_ends 2 0
	assert_attribute 1 Exit_status 0
	assert_contains "$(cat given.2)" 'opt=(Restart)'
	assert_contains "$(cat given.3)" '#P Restart'
	assert_equal "$(echo a.out* a.rw*)" 'a.out a.out.1 a.out.2 a.rw*'
}

@test "--restart-auto stops at its limit, or when a run leaves nothing to go on from" {
	lines_of 'hang freq' 'hang opt' 'hang opt' >plan
	water '# ccsd' >a.gjf
	water '# hf opt' >b.gjf
	start --restart-auto 5 a.gjf
	wait_until test -e hanging.1
	qhold 1
	qalter -l walltime=1 1
	wait_for_state 1 H
	qalter -l walltime=1:00:00 1
	qrls 1
	assert_ends 1 1
	assert_contains "$(story 1)" 'a whole walltime left nothing to go on from'
	start --restart-auto 1 b.gjf
	run_out 2 2
	wait_for_end 2
	assert_attribute 2 run_count 2
	assert_contains "$(story 2)" walltime
}

@test "odd names stay text, in a folder that has one too" {
	mkdir -- '-a $(b) "c'\'
	cd -- '-a $(b) "c'\'
	names=('-np x' 'it'\''s "$HOME" `touch pwned`' 'フェノール; #1 \')
	for name in "${names[@]}"; do water '# hf' >"./$name.gjf"; done
	start --fchk -np 16 "${names[@]/%/.gjf}"
	for job in 1 2 3; do
		assert_ends "$job" 0
		assert_attribute "$job" Job_Name "${names[job - 1]}"
		grep -q Normal "./${names[job - 1]}.out"
	done
	assert_equal "$(find "$BATS_TEST_TMPDIR" -name pwned) $(find . -name '*.fchk' | wc -l)" ' 3'
}

@test "a site names its revisions and scratch; a user's g16root is enough without" {
	mkdir -p root/g16/bsd scratch one two
	cp "$STAND_INS/g16" root/g16
	echo 'export PATH=$g16root/g16:$PATH GAUSS_SCRDIR=/absent GAUSS_PDEF=99' >root/g16/bsd/g16.profile
	water '# hf' | tee a.gjf one/a.gjf >two/a.gjf
	g16root=root g16sub --beside one/a.gjf two/a.gjf 3>&-
	assert_ends 1 0
	assert_ends 2 0
	grep -q Normal one/a.out
	grep -q Normal two/a.out
	local_node 'cores = 2' "gaussian_scratch_dir = \"$PWD/scratch\"" \
		"gaussian \"new\" { root = \"$PWD/root\"  setup = {\"export SETUP=new\"} }" \
		"gaussian \"old\" { command = \"$STAND_INS/g16\" }" 'gaussian "lost" { setup = {"true"} }'
	g16sub -P a.gjf
	jsub a.sh 3>&-
	assert_ends 3 0
	assert_equal "$(given 1 SETUP) $(given 1 g16root) $(ls scratch)" "new $PWD/root "
	g16sub -rev old -save a.gjf 3>&-
	assert_ends 4 0
	assert_equal "$(echo "$PWD"/scratch/*/Gau-1.rwf)" "$(given 2 GAUSS_SCRDIR)/Gau-1.rwf"
	assert_contains "$(cat a.o4)" "$(given 2 GAUSS_SCRDIR)"
	g16sub -rev lost a.gjf 3>&-
	assert_ends 5 127
	assert_contains "$(story 5)" 'g16 was not found on'
}
