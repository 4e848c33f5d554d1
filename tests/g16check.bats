#!/usr/bin/env bats
# What g16sub makes of an input, before anything is submitted.
# shellcheck disable=SC1003,SC2016,SC2154 # backslashes and dollars are meant; run sets stderr

load helpers
load scenes
load gaussian

SAMPLES=$BATS_TEST_DIRNAME/../../shared/gaussian

# What must survive: all but Link 0, line ends and the blank lines that close a step.
body() { tr -d '\r' <"$1" | grep -v '^ *%' | perl -0pe 's/\s*\n(--link1--)/\n$1/gi; s/\s*\z//'; }

@test "real inputs get the verdicts of their index, and keep all but Link 0" {
	[ -d "$SAMPLES" ] || skip "the real inputs are not here"
	cp "$SAMPLES"/* .
	while IFS=$'\t' read -r file _ _ _ _ _ verdict; do
		if [[ $verdict == refuse* ]]; then
			run -1 g16sub --check "$file"
		elif [[ $verdict == accept* ]]; then
			g16sub -P "$file"
			assert_equal "$(body "$file.ap")" "$(body "$file")"
			cmp "$file" "$SAMPLES/$file"
		fi
	done <INDEX.tsv
	assert_equal "$(compgen -G '*.ap' | wc -l)" 15
}

@test "inputs that Open Babel and ASE write are accepted, and their impossible spins refused" {
	obabel -:'c1ccccc1O' --gen3d -ogjf -xk '#P B3LYP/6-31G(d) Opt' -O phenol.gjf
	obabel -:'c1ccccc1O phenol' --gen3d -ogzmat -xk '#P HF/STO-3G' -O zmatrix.com
	obabel -:'[CH3]' --gen3d -ogjf -xb -xk '#P UHF/3-21G Geom=Connectivity' -O methyl.gjf
	/usr/bin/python3 - <<-'END'
		from ase.build import molecule, bulk
		from ase.io import write
		write("ethanol.com", molecule("CH3CH2OH"), format="gaussian-in", method="b3lyp", basis="6-31g*",
		      mem="2GB", chk="e.chk", nprocshared=3, opt="tight")
		write("crystal.com", bulk("Si"), format="gaussian-in", method="pbepbe", basis="sto-3g")
	END
	g16sub --check phenol.gjf zmatrix.com methyl.gjf ethanol.com crystal.com
	assert_equal "$(planned '.ncpus, .gaussian_mem_bytes' ethanol.com)" '3 2147483648'
	sed -E 's/^0 +1$/0 2/' zmatrix.com | assert_found 1 '50 electrons cannot be a doublet'
	sed -E 's/^0 +1$/0 2/' phenol.gjf | assert_found 1 '50 electrons'
	sed 's/^0 1$/1 1/' ethanol.com | assert_found 1 '25 electrons cannot be a singlet'
}

@test "an input gives the same job however it was saved" {
	water '#P HF/STO-3G Opt' '%Mem=2GB' '%NProcShared=4' '%Chk=w.chk' >clean
	cp clean w.gjf
	g16sub -P w.gjf
	cp w.gjf.ap copy
	cp w.sh script
	for change in "sed 's/\$/\\r/'" "tr '\\n' '\\r'" "sed '1s/^/\\xef\\xbb\\xbf/'" 'iconv -t UTF-16' 'head -c -1' 'head -c -2'; do
		eval "$change" <clean >w.gjf
		g16sub -P w.gjf
		cmp w.gjf.ap copy
		cmp w.sh script
	done
	for change in "sed '/Chk/!s/.*/\\U&/'" 'tr A-Z a-z' "tr ' ' '\\t'" "sed '/^%/s/=/ = /'" "sed 's/\$/  /'"; do
		eval "$change" <clean >w.gjf
		g16sub -P w.gjf
		cmp w.sh script
	done
}

@test "a file from GaussView on Windows is mended in the copy, and each repair is listed" {
	{ water '# opt hf/3-21g' '%nprocshared=4' '%mem=1GB' '%chk=C:\Users\Ann B\my mol.chk' | head -n -1 && echo --Link1-- &&
		lines_of '%CPU=0-1' '%chk=C:\Users\Ann B\my mol.chk' '%rwf=D:\scratch\' '# hf/3-21g freq geom=allcheck'; } | sed 's/$/\r/' >mol.gjf
	cp mol.gjf original
	use_stand_in
	run -0 --separate-stderr g16sub -P mol.gjf
	cmp mol.gjf original
	assert_file mol.gjf.ap "$(water '# opt hf/3-21g' '%Mem=1024MB' '%chk=my_mol.chk' && lines_of --Link1-- '%chk=my_mol.chk' '%Mem=1024MB' '# hf/3-21g freq geom=allcheck')"
	assert_equal "$(tail -n 1 mol.gjf.ap)" ''
	assert_equal "$(cut -d ' ' -f 1-3 <<<"$stderr")" "$(lines_of 'mol.gjf: fixed: Windows' 'mol.gjf:1: fixed: removed' 'mol.gjf:2: fixed: %mem=1GB' \
		'mol.gjf:3: fixed: Windows' 'mol.gjf:11: fixed: added' 'mol.gjf:13: fixed: removed' 'mol.gjf:14: fixed: Windows' \
		'mol.gjf:15: fixed: removed' 'mol.gjf:16: fixed: added' 'mol.gjf:16: fixed: added')"
	assert_contains "$output" $'\nJob script : mol.sh\n'
	assert_equal "$(grep -c '^jsub mol.sh$' <<<"$output") $(grep -c '^g16 ' mol.sh)" '1 1'
}

@test "files from Windows that were joined lose every mark, and a name with a comma its blanks" {
	{ water '# hf' && echo --Link1-- && water '# hf' $'\xef\xbb\xbf%mem=99GB' '%chk=cis 1,3-diene.chk'; } >a.gjf
	run -0 g16sub -P -mem 1GB a.gjf
	assert_contains "$output" 'a.gjf:11: fixed: the byte-order mark'
	assert_equal "$(grep % a.gjf.ap | tail -n 2)" "$(lines_of '%Mem=1024MB' '%chk=cis_1,3-diene.chk')"
}

@test "Link 0 keeps its order, and an added checkpoint escapes %NoSave and takes no name in use" {
	{ water '# hf' '%RWF=big.rwf' '%NoSave' '%KJob L502 2' && lines_of --Link1-- '%Chk=in.chk' '%OldChk=in-2.chk' '# hf geom=allcheck' ''; } >in.gjf
	echo old >in-2.chk
	g16sub -P -mem 1GB in.gjf
	assert_equal "$(head -n 5 in.gjf.ap)" "$(lines_of '%RWF=big.rwf' '%NoSave' '%KJob L502 2' '%Chk=in-3.chk' '%Mem=1024MB')"
}

@test "electrons are counted in every form of atom" {
	counted() { lines_of "${ROUTE:-# hf}" '' t '' "$@" ''; }
	counted '0 1' 'C1 0 0 0' 'H(Iso=2) 0 0 1' | assert_found 1 'in.gjf:5: error: 7 electrons cannot be a singlet; try multiplicity 2'
	counted '-1,2' '8,0.,0.,0.' '1,0.,0.,1.' | assert_found 1 '10 electrons cannot be a doublet; try multiplicity 1'
	counted '0 2' 'o' 'x 1 1.' 'h 1 r 2 90.' 'H 1 r 2 90. 3 a' 'Variables:' 'r=1.' 'a=104.' | assert_found 1 '10 electrons'
	counted '0 2' 3 'O 0. 0. 0.' 'H 0. 1. 0.' 'H 0. 0. 1.' | assert_found 1 'in.gjf:6: error: "3" looks like the count of atoms'
	counted '0 1' 2 'from a paper' 'H 0. 1. 0.' 'H 0. 0. 1.' | assert_found 1 'from an XYZ file'
	counted '0 1' 2 '' 'H 0. 1. 0.' 'H 0. 0. 1.' | assert_found 1 'from an XYZ file'
	counted '0 1' 2 | assert_clean
	counted '0 1' 1 '1 1 0.74' | assert_clean
	counted '0 1' 'He 0 0 0' 'H-Bq 0 0 1' 'Bq 0 0 2' 'X 0 0 3' | assert_clean
	counted '0 1 0 2 0 -2' 'H(Fragment=1) 0. 0. 0.' 'H(Fragment=2) 0. 0. 1.' | assert_clean
	counted '+1 1' 'Na -1 0. 0. 0. ! frozen' '! a comment is no blank line' 'He 0 0. 0. 3.' | assert_clean
	counted '0 1' 'Zz 0 0 0' 'H 0 0 1' | assert_found 0 'the electrons were not counted'
	counted '0 1' 'Eu 0 0 0' | assert_found 0 'warning: 63 electrons'
	counted '0 1' 'H 0 0 0' 'Tv 0 0 2' | assert_found 0 'warning: 1 electron '
	ROUTE='# oniom(hf/3-21g:amber)' counted '0 1 0 1 0 1' 'H-HC--0.1 0 0. 0. 0. H' | assert_found 0 'warning: 1 electron '
	ROUTE='# hf opt=qst2' counted '0 1' "${WATER[@]}" '' product '' '0 2' "${WATER[@]}" | assert_found 1 'in.gjf:12: error: 10 electrons'
	ROUTE='# hf opt=qst3' counted '0 1' "${WATER[@]}" '' product '' '0 1' "${WATER[@]}" | assert_found 0 'only 2 were found'
}

@test "a missing or extra section is refused with its line" {
	lines_of '%mem=1GB' 'hf/3-21g' '' t '' '0 1' 'He' '' | assert_found 1 'in.gjf:2: error: there is no route'
	lines_of '# hf' '' '0 1' 'He' '' | assert_found 1 'in.gjf:3: error: Gaussian would read this charge and multiplicity as part of the title'
	lines_of '# hf' t '0 1' 'He' '' | assert_found 1 'in.gjf:3: error: Gaussian would read this charge and multiplicity as part of the route'
	lines_of '# hf' '' t '' 'He 0 0 0' '' | assert_found 1 'in.gjf:5: error: the charge and multiplicity, like 0 1, belong here'
	lines_of '# hf' '' t '' '' '0 1' 'He' '' | assert_found 1 'in.gjf:6: error: there are too many blank lines'
	lines_of '# hf' '' t '' '0 1' '' 'He' '' | assert_found 1 'in.gjf:5: error: no atoms follow'
	lines_of '# hf' '' | assert_found 1 'no title and no molecule'
	water '# hf/gen' | assert_found 1 'in.gjf:1: error: the route has Gen, but no basis'
	{ water '# hf/genecp geom=connectivity' && lines_of '1 2 1.0 3 1.0' 2 3 ''; } | assert_found 1 'no basis'
	{ water '# hf/gen' && lines_of 'O H 0' 'sto-3g' '****'; } | assert_clean
	lines_of '# hf' '' '' '0 1' 'He' | assert_clean
	lines_of '# hf' '' '0 1' '' '0 1' 'He' | assert_clean
	echo old >in.chk
	water '# hf geom=check' '%chk=in' | assert_found 1 'in.gjf:7: error: with Geom=Check the atoms come from the checkpoint'
	water '# hf geom=allcheck' '%chk=in' | assert_found 0 'in.gjf:4: warning: with Geom=AllCheck'
	lines_of '%chk=in' '# hf Geom = (Checkpoint, NoCrowd)' '' t '' '1 2' | assert_clean
	lines_of '%chk=in' '# opt=restart' | assert_clean
}

@test "a checkpoint that is read must exist, or come from an earlier step or job" {
	for route in Guess=Read 'guess(mix,read)' ChkBasis 'Opt=(TS,ReadFC)' IRC=RCFC; do
		water "# hf $route" '%chk=a.chk' | assert_found 1 "in.gjf:1: error: $route reads the checkpoint a.chk"
	done
	water '# hf guess=tcheck' '%chk=a.chk' | assert_clean
	{ water '# hf' '%chk=a' && lines_of --Link1-- '%chk=./a.chk' '# hf geom=allcheck'; } | assert_clean
	{ water '# hf' '%chk=a' && lines_of --Link1-- '%chk=b.chk' '# hf geom=allcheck'; } | assert_found 1 'in.gjf:12: error:'
	use_stand_in
	submit true -h
	run -0 g16sub --after 1 in.gjf
	[[ $output != *'submit with --after'* ]]
	assert_contains "$output" 'in.gjf:12: warning:'
	water '# hf' >other.gjf
	assert_refused 1 'error: there is no job 99,' g16sub --after 99 other.gjf
}

@test "slips are warned of, and unknown words pass" {
	water '# hf opt=(tight freq' | assert_found 1 "in.gjf:1: error: the route's brackets are unbalanced"
	water '# hf/6-31g(d))' | assert_found 1 unbalanced
	water '# UM06-2X/def2-TZVP' | assert_found 0 'did you mean UM062X?'
	water '# hf/def2-TZVP' | assert_found 0 'did you mean def2TZVP?'
	water '# hf frqe' | assert_found 0 'did you mean Freq?'
	{ water '# hf' && echo 'He 0. 0. 5.'; } | assert_found 0 'in.gjf:10: warning: this looks like an atom'
	{ water '# hf charge' && echo '1.0 1.0 1.0 2.0'; } | assert_clean
	water '# hf sp freq' | assert_found 0 'remove SP'
	water '# hf' '%mem=4000' | assert_found 0 'in.gjf:1: warning: %Mem with no unit counts 8-byte words'
	water $'# hf\xc2\xa0opt' | assert_found 0 'in.gjf:1: warning: this line has a non-ASCII blank'
	lines_of '# hf' '' t '' '0 1' 'H 0.99 0. 0.' 'He 5. 5. 5.' 'H 1.2 0. 0.' | assert_found 0 'in.gjf:8: warning: this atom is too close to the one on line 6: 0.21'
	sed 's/hf/& geom=nocrowd/' in.gjf >other
	assert_clean <other
	lines_of '# hf/6-31+G*' '' t '' '-1 1' 'I 0 0 0' | assert_found 0 'ends at Kr, and has no I'
	water $'#p Future=(a,b(c=1)) external="x (y"\n# NewWord ! (' '%Novelty' | assert_clean
	lines_of '# hf geom=(NewKind)' '' 'whatever it takes' | assert_clean
}

@test "what Gaussian may well run is not refused" {
	echo old >in.chk
	lines_of '%chk=in' '# hf geo=allcheck gue=read' | assert_clean
	lines_of '%chk=in' '# ReArchive' | assert_clean
	water '# hf/gen CheckBasis' '%chk=in' | assert_clean
	water '# hf scrf=(solvent=gen) external="run gen"' | assert_clean
	water '# oniom(hf/gen:uff)' | assert_found 1 'no basis'
	lines_of '# hf' '' {a..h} '' '0 1' He | assert_clean
	lines_of '# ghf' '' t '' '0 1' H | assert_found 0 'warning: 1 electron '
	capped() { lines_of '# hf/genecp' '' t '' '0 1' F '' 'F 0' sto-3g '****' '' 'F 0' "F-ECP 1 $1" 'p potential' 1 '2 1.0 1.0'; }
	capped 3 | assert_found 0 'warning: 9 electrons'
	capped 2 | assert_found 1 'error: 9 electrons'
}

@test "a section that the route calls for and that is left out gets its blank line, or a warning" {
	closing() { cat >a.gjf && g16sub -P a.gjf >/dev/null 2>&1 && tac a.gjf.ap | sed '/./,$d' | wc -l; }
	assert_equal "$(water '# hf geom=connectivity' | closing)" 2
	assert_equal "$(water '# hf opt=modredundant geom=connectivity scrf=read' | closing)" 4
	assert_equal "$({ water '# hf opt=modredundant geom=connectivity' && lines_of 1 2 3; } | closing)" 2
	assert_equal "$({ water '# hf geom=connectivity' && lines_of 1 2 3; } | closing)" 1
	water '# hf output=wfn' | assert_found 0 'in.gjf:1: warning: Output=WFN'
	{ water '# hf output=wfn' && echo a.wfn; } | assert_clean
}

@test "the site's testrt is asked, and only warns" {
	mkdir bin
	printf '#!/bin/sh\ncase $1 in *bad*) echo QPErr; exit 1; esac\n' >bin/testrt
	chmod +x bin/testrt
	use_stand_in
	PATH=$PWD/bin:$PATH
	water '# hf bad' | assert_found 0 "warning: Gaussian's testrt does not accept this route"
	water '# hf' | assert_clean
}

@test "@ files are read for the checks, and written into the copy only if they need it" {
	lines_of "${WATER[@]}" >atoms.xyz
	lines_of '# hf' '' t '' '0 2' '@atoms.xyz/N' | assert_found 1 '10 electrons'
	lines_of '# hf' '' t '' '0 1' '@$PLACE/atoms.xyz' | PLACE=$PWD assert_clean
	lines_of '# hf' '' t '' '0 2' '@lost.xyz' | assert_found 1 'in.gjf:6: error: lost.xyz, which this @ line includes, does not exist'
	lines_of '# hf' '' t '' '0 2' '@/on/the/nodes.xyz' | assert_found 0 'unless the nodes have it'
	lines_of '%nproc=64' '%chk=a.chk' >link0
	lines_of '@link0' '# hf' '' t '' '0 1' '@atoms.xyz' >in.gjf
	g16sub -P -mem 1GB in.gjf
	assert_file in.gjf.ap "$(lines_of '%chk=a.chk' '%Mem=1024MB' '# hf' '' t '' '0 1' '@atoms.xyz')"
	mkdir elsewhere
	cd elsewhere
	g16sub -P -mem 1GB ../in.gjf
	assert_equal "$(tail -n 4 in.gjf.ap)" "$(lines_of "${WATER[@]}")"
	water '# hf' '%chk=lost/a.chk' | assert_found 1 'the folder lost/, for %chk, does not exist'
}

@test "what is no input is refused, even with --force" {
	refused() { assert_refused 1 "$1" g16sub -P --force "$2"; }
	cp /bin/true binary.gjf
	refused 'binary.gjf is not an input: it is a binary file' binary.gjf
	touch a.chk
	refused 'it is a checkpoint' a.chk
	touch a.log
	refused 'named like a log' a.log
	echo ' Entering Gaussian System, Link 0=g16' >log.gjf
	refused 'it is a log' log.gjf
	touch empty.gjf
	refused 'it is empty' empty.gjf
	mkfifo pipe.gjf
	refused 'not an ordinary file' pipe.gjf
	echo @b.gjf >a.gjf
	echo @./a.gjf >b.gjf
	refused 'b.gjf:1: error: @./a.gjf makes a loop' a.gjf
	water '# hf' '%chk=self.gjf' >self.gjf
	refused 'would overwrite self.gjf' self.gjf
	water '# hf' '%LindaWorkers=a,b' >linda.gjf
	refused 'linda.gjf:1: error: %LindaWorkers asks for Linda' linda.gjf
	refused 'did you mean self.gjf?' self
	assert_absent '*.ap'
}

@test "sizes come from the option, the input or the default, and give way in that order" {
	sizes() { planned '.ncpus, .gaussian_mem_bytes / 1048576, .mem_bytes / 1048576, .ngpus' "$@"; }
	water '# hf' >plain.gjf
	{ water '# hf' '%CPU=0-11/2' '%mem=100MW' && echo --link1-- && water '# hf' '%nproc=2' '%mem=1gb' '%gpucpu=0=0'; } >own.gjf
	water '# hf' '%nprocshared=64' '%mem=500GB' '%GPUCPU=0-7=0-7' >greedy.gjf
	assert_equal "$(sizes plain.gjf)" '8 13108 16384 0'
	assert_equal "$(sizes own.gjf)" '6 1024 2048 1'
	assert_equal "$(sizes --np=3 -mem 500MB --ng 0 own.gjf)" '3 500 1000 0'
	assert_equal "$(sizes greedy.gjf)" '16 26215 32768 2'
	assert_contains "$(g16sub --dry-run -np 3 own.gjf)" 'Cores      : 3 (option; the input said 6)'
	assert_equal "$(planned .walltime_s plain.gjf) $(planned .walltime_s -walltime 3d plain.gjf)" '259200 259200'
	assert_refused 1 '-np 17 does not fit' g16sub -P -np 17 plain.gjf
	assert_refused 1 '-ng 2 would' g16sub -P -ng 3 plain.gjf
	assert_refused 1 '%Mem can be at most 26215MB' g16sub -P -mem 30GB plain.gjf
	for wrong in '-np 0' '-mem 4000' '--walltime soon' '--after x' '--nonesuch'; do
		# shellcheck disable=SC2086 # two words
		assert_refused 2 usage: g16sub $wrong plain.gjf
	done
	local_node 'cores = 4  memory = "4gb"' 'queue "q" { max_walltime = "10h" }' 'gaussian_memory_percent = 50'
	assert_equal "$(sizes plain.gjf) $(planned .walltime_s plain.gjf)" '4 2048 4096 0 36000'
	assert_refused 1 '--walltime 10:00:00 would fit' g16sub -P --walltime 11h plain.gjf
}

@test "at a centre the memory comes with the cores, and the type, cost and balance are shown" {
	cp "$BATS_TEST_DIRNAME/../conf/examples/points.conf" "$TICKQ_HOME/tickq.conf"
	water '# hf' >a.gjf
	run -0 g16sub --dry-run -np 16 --walltime 24h a.gjf
	assert_contains "$output" 'Memory     : %Mem=24576MB of 30720MB'
	assert_contains "$output" $'Job type   : core\nCost       : at most 384 points'
	assert_contains "$output" '2,400,000'
	assert_equal "$(planned '.jobtype, .ncpus' -j largemem a.gjf)" 'largemem 64'
	assert_equal "$(planned '.jobtype, .ngpus' -j gpu a.gjf)" 'gpu 1'
	assert_refused 1 '-np 64 would' g16sub -P -np 100 a.gjf
	assert_refused 1 '-np 56 would have enough' g16sub -P -np 8 -mem 86000MB a.gjf
	assert_refused 1 '-j largemem -np 64 would have enough' g16sub -P -mem 300GB a.gjf
	assert_refused 1 'there is no job type "huge"' g16sub -P -j huge a.gjf
	assert_absent 'a.gjf.*'
}

@test "-noedit leaves Link 0 alone, and g09sub counts threads" {
	water '# hf' '%nproc=64' '%mem=1gb' | head -n -1 >a.gjf
	run -0 g16sub -P -noedit a.gjf
	assert_contains "$output" "%nproc=64 differs from the job's 16 cores"
	water '# hf' '%nproc=64' '%mem=1gb' | cmp - a.gjf.ap
	g09sub -P a.gjf
	assert_equal "$(head -n 2 a.gjf.ap) $(grep -c '^g09 ' a.sh)" $'%NProcShared=16\n%Mem=1024MB 1'
}

@test "only submitting needs Gaussian, and checking needs no configuration" {
	water '# hf' >a.gjf
	assert_refused 1 'Gaussian was not found' g16sub a.gjf
	assert_equal "$(planned .revision a.gjf)" null
	configure 'gaussian "g16c01" { root = "/absent" }' 'gaussian "g16c02" { root = "/absent" }'
	assert_equal "$(planned .revision a.gjf) $(planned .revision -rev C.02 a.gjf)" 'g16c01 g16c02'
	assert_refused 1 'it has g16c01, g16c02' g16sub -rev b01 a.gjf
	configure 'not a configuration'
	g16sub --check a.gjf
	assert_equal "$(ls)" a.gjf
}

@test "many inputs are all checked before any is submitted, and may not share files" {
	use_stand_in
	water '# hf' '%chk=same.chk' | tee a.gjf >b.gjf
	water '# hf' >c.gjf
	sed 's/^0 1/0 2/' c.gjf >bad.gjf
	assert_refused 1 'none of the inputs was submitted' g16sub a.gjf bad.gjf
	assert_refused 1 'same.chk is written by a.gjf too' g16sub a.gjf b.gjf
	assert_equal "$(qselect)$(compgen -G '*.ap')" ''
	echo mine >c.sh
	assert_equal "$(g16sub --terse --hold --force a.gjf c.gjf bad.gjf | cut -d . -f 1)" "$(seq 3)"
	assert_file c.sh mine
	test -e c-2.sh
	assert_refused 1 'same.chk is written by job 1' g16sub --force b.gjf
	assert_refused 1 'a.gjf.ap is written by job 1' g16sub --after 1 a.gjf
	g16sub --after 1 b.gjf
	qdel 2
	g16sub --hold c.gjf
}

@test "a large input is checked whole" {
	awk 'BEGIN { print "# uff\n\nt\n\n0 1"; for (i = 0; i < 100000; i++) printf "C %d. %d. %d.\n", i % 50, i / 50 % 50, i / 2500; print "He 49. 49. 39.1" }' |
		assert_found 0 'in.gjf:100006: warning: this atom is too close to the one on line 100005'
}

@test "the work on @ files grows no faster than their lines" {
	printf '!\r\n' >windows
	{ yes ! | head -n 500000 && yes @windows | head -n 9000; } >long
	{ water '# hf' && echo @long; } >a.gjf
	run -0 prlimit --cpu=10 g16sub --check a.gjf
	assert_contains "$output" 'a.gjf:10: fixed: the copy has the lines of windows'
}

@test "g16sub(1) lists every key" {
	water '# hf' >a.gjf
	for key in $(g16sub --check --json a.gjf | jq -r 'keys[], (.findings[0] | keys[])'); do
		grep -qE "^\.Li (.* )?$key( |$)" "$BATS_TEST_DIRNAME/../man/g16sub.1"
	done
}
