# shellcheck shell=bash

# read_examples FILE: sets EXAMPLES to the displays of a man page, or the code blocks of the README.
# shellcheck disable=SC2034
read_examples() {
	mapfile -d '' EXAMPLES < <(awk '
		function plain(line) {
			gsub(/\\-/, "-", line); gsub(/\\&/, "", line); gsub(/\\\(dq/, "\"", line)
			gsub(/\\\(aq/, "\047", line); gsub(/\\\(ti/, "~", line); sub(/\\e$/, "\\", line)
			return line
		}
		inside && /^(\.Ed|```)$/ { printf "%c", inside = 0; next }
		inside { print plain($0) }
		/^(\.Bd -literal|```)/ { inside = 1 }
		sub(/^\.Dl /, "") { printf "%s\n%c", plain($0), 0 }' "$BATS_TEST_DIRNAME/../$1")
}
