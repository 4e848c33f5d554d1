# shellcheck shell=bash
# Inputs for the tests of g16sub, and the stand-in for Gaussian.

STAND_INS=$BATS_TEST_DIRNAME/gaussian
WATER=('O 0.0 0.0 0.117' 'H 0.0 0.757 -0.469' 'H 0.0 -0.757 -0.469')

setup() {
	setup_instance
	unset g16root g09root
	local_node 'cores = 16  memory = "32gb"  gpus = 2' 'login_shell = false'
}

use_stand_in() { PATH=$STAND_INS:$PATH; }
lines_of() { printf '%s\n' "$@"; }

# water ROUTE [LINK0...]: an input, on standard output.
water() { lines_of "${@:2}" "$1" '' title '' '0 1' "${WATER[@]}" ''; }

# planned KEYS ARGUMENT...: those of the dry run, on one line.
planned() { g16sub --dry-run --json "${@:2}" | jq -r "[$1] | map(tostring) | join(\" \")"; }

# assert_found STATUS TEXT: --check exits so for the input on standard input, and says the text.
# shellcheck disable=SC2154 # run sets these
assert_found() {
	cat >in.gjf
	run --separate-stderr g16sub --check in.gjf
	assert_contains "$stderr" "$2" && assert_equal "$status" "$1"
}

# Likewise, with neither a warning nor an error.
assert_clean() {
	cat >in.gjf
	assert_equal "$(g16sub --check --json in.gjf | jq -r '.findings[] | select(.level != "fixed") | .text')" ""
}
