#!/usr/bin/env bats
# configure, make dist, make install and quickstart, as someone outside the checkout meets them.

load helpers

setup_file() {
	unset MAKEFLAGS MAKELEVEL
	export SOURCE=$BATS_FILE_TMPDIR/source OBJECTS=$BATS_FILE_TMPDIR/objects
	mkdir "$BATS_FILE_TMPDIR/pack" "$SOURCE" "$OBJECTS"
	(cd "$BATS_FILE_TMPDIR/pack" && "$BATS_TEST_DIRNAME/../configure" --quiet && make -s dist)
	tar -xzf "$BATS_FILE_TMPDIR"/pack/tickq-*.tar.gz -C "$SOURCE" --strip-components=1
	(cd "$OBJECTS" && "$SOURCE/configure" --quiet --prefix="$BATS_FILE_TMPDIR/the prefix" CFLAGS=-O0 && make -s -j2)
}

@test "the tarball, installed elsewhere, runs a job with no configuration" {
	make -s -C "$OBJECTS" install
	PATH="$BATS_FILE_TMPDIR/the prefix/bin:/usr/bin:/bin"
	use_default_instance
	echo hostname | qsub
	wait_for_end 1
	assert_equal "$(cat STDIN.o1)" "$(hostname)"
	[ -d "$HOME/.local/state/tickq/spool" ]
	[ -f "$BATS_FILE_TMPDIR/the prefix/share/man/man1/qsub.1" ]
}

@test "install keeps within DESTDIR, and uninstall takes back every file" {
	make -s -C "$OBJECTS" install DESTDIR="$PWD/stage" prefix=/opt/tickq
	for command in "$OBJECTS"/bin/*; do
		[ -x "stage/opt/tickq/bin/${command##*/}" ]
		bash -c '. "$1" && complete -p "${1##*/}"' - "stage/opt/tickq/share/bash-completion/completions/${command##*/}"
	done
	[ -x stage/opt/tickq/libexec/tickq/tickq-agent ]
	make -s -C "$OBJECTS" uninstall DESTDIR="$PWD/stage" prefix=/opt/tickq
	assert_equal "$(find stage ! -type d)" ""
}

@test "a build outside the source folder leaves that folder alone" {
	assert_equal "$(find "$SOURCE" -name '*.o' -o -name Makefile -o -name config.log)" ""
}

@test "configure names the package of a missing library" {
	for pair in lmdb.h:liblmdb-dev confuse.h:libconfuse-dev; do
		mkdir "${pair%:*}.gone"
		echo '#error not installed' >"${pair%:*}.gone/${pair%:*}"
		assert_refused 1 "Install ${pair#*:}" "$SOURCE/configure" --quiet CPPFLAGS="-I$PWD/${pair%:*}.gone"
	done
}

@test "quickstart says what is missing before it installs it, through sudo" {
	mkdir fake
	cat >fake/dpkg-query <<-'END'
		#!/bin/sh
		[ "$4" = liblmdb-dev ] || echo "install ok installed"
	END
	printf '#!/bin/sh\necho 1000\n' >fake/id
	printf '#!/bin/sh\necho "sudo $*"; exit 1\n' | tee fake/apt-get >fake/sudo
	chmod +x fake/*
	run -1 env PATH="$PWD/fake:/usr/bin:/bin" "$SOURCE/quickstart"
	[[ $output == *"Installing with apt-get: liblmdb-dev"*"sudo env "*"apt-get install "*" liblmdb-dev"* ]]
	assert_contains "$output" "could not install liblmdb-dev"
}
