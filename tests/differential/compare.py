"""Runs the scenarios under tickq, and compares what comes out with Grid Engine's.

usage: compare.py BUILD-FOLDER [--peer COMMAND] [--only REGEX]

COMMAND runs its arguments as a user of a Grid Engine that has nothing else to do, with one host,
a queue all.q of 64 slots, and a parallel environment smp. Its answers then replace those in the
file "recorded", which are used without it. Prints TAP, and then "N passed, N failed".
"""

import argparse
import difflib
import json
import os
import queue
import re
import shlex
import socket
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
RECORDED = HERE / "recorded"
PARTS = ("status", "stdout", "stderr")
PATIENCE_S = int(os.environ.get("TICKQ_TEST_PATIENCE", "60"))
WORKERS = 3
LEAST_ID = 1100  # so that a job's number is not mistaken for any other
IDS_PER_SCENARIO = 10

SITE = """dialect = "ge"
login_shell = false
node "localhost" { cores = 64  memory = "64gb" }
queue "all.q" { }
"""

# Its first line of output gives what differs between any two systems, for normalise().
FRAME = """
export LC_ALL=C TZ=UTC USER=$(id -un)
cd "$(mktemp -d "$HOME/scenario.XXXXXX")" || exit
last=0
while [ "$last" -lt %(least)d ]; do last=$(qsub -terse -h -b y true) || exit; done
qdel -u "$USER" >/dev/null
printf '%%s\\t' "$last" "$USER" "$HOME" "$PWD"; echo
timeout %(patience)d bash -c "$1" </dev/null
status=$?
qdel -u "$USER" >/dev/null 2>&1
while [ -n "$(qstat 2>/dev/null)" ]; do sleep 0.05; done
rm -rf "$PWD"
exit "$status"
""" % {"least": LEAST_ID, "patience": PATIENCE_S}

VARYING = [
    (r"\d\d/\d\d/\d{4} \d\d:\d\d:\d\d", "MM/DD/YYYY hh:mm:ss"),
    (r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d", "DATE"),
    (r"\w{3} \w{3} [ \d]\d \d\d:\d\d:\d\d \d{4}", "DATE"),
    (r"\b\d\.\d{5}\b", "P.PPPPP"),  # a priority
    (r"(?<= )(\d+\.\d\d|-NA-)(?= )", "LOAD"),
    (r"\blx-\w+", "ARCH"),
    (r' +xmlns:xsd="[^"]*"', ""),
    (r"(?m) +$", ""),
]

Outcome = dict[str, str]


@dataclass
class Scenario:
    name: str
    script: str
    differing: list[str]
    reason: str


def read_scenarios() -> list[Scenario]:
    scenarios = []
    for block in (HERE / "scenarios").read_text().split("\n== ")[1:]:
        name, script = block.split("\n", 1)
        marked = re.match(r"differs ([a-z ]+): (.*)\n", script)
        if marked:
            scenarios.append(Scenario(name, script[marked.end() :], marked[1].split(), marked[2]))
        else:
            scenarios.append(Scenario(name, script, [], ""))
    return scenarios


def replace_word(text: str, word: str, stand_in: str) -> str:
    """Where the word is in a column, the columns after it stay where they are."""

    def padded(found: re.Match[str]) -> str:
        return stand_in.ljust(len(found[0])) if len(found[1]) > 1 else stand_in + found[1]

    return re.sub(rf"(?<![\w/]){re.escape(word)}\b( *)", padded, text)


def normalise(text: str, last_id: int, user: str, home: str, folder: str) -> str:
    text = text.replace(folder, "FOLDER").replace(home, "HOME")
    for pattern, stand_in in VARYING:
        text = re.sub(pattern, stand_in, text)
    for number in range(1, IDS_PER_SCENARIO + 1):
        text = re.sub(rf"(?m)(^ *)?(?<!\d){last_id + number}(?!\d)", f"JOB{number}", text)
    for host in (socket.gethostname(), socket.gethostname().split(".")[0], "localhost"):
        text = replace_word(text, host, "H")
    return re.sub(r"(?m) +$", "", replace_word(text, user, "U"))


def play(scenario: Scenario, prefix: list[str]) -> Outcome:
    script = (HERE / "prelude.bash").read_text() + scenario.script
    done = subprocess.run(
        [*prefix, "bash", "-c", FRAME, "frame", script],
        cwd="/",
        capture_output=True,
        text=True,
        errors="replace",
        timeout=3 * PATIENCE_S,
        check=False,
    )
    if "\t" not in done.stdout:
        sys.exit(f"cannot submit a job with {shlex.join(prefix)}: {done.stderr}")
    head, stdout = done.stdout.split("\n", 1)
    last_id, user, home, folder = head.split("\t")[:4]
    return {
        "status": str(done.returncode),
        "stdout": normalise(stdout, int(last_id), user, home, folder),
        "stderr": normalise(done.stderr, int(last_id), user, home, folder),
    }


def make_instance(build: Path, home: Path) -> list[str]:
    """Returns the words that run a command in it."""
    (home / "instance").mkdir(parents=True)
    (home / "instance/tickq.conf").write_text(SITE)
    path = f"PATH={build}/bin:/usr/bin:/bin"
    prefix = ["env", "-i", path, f"HOME={home}", f"TICKQ_HOME={home}/instance"]
    # A restore makes the numbers of jobs leap.
    leap = "qstat && qadm backup backup && qadm restore backup"
    subprocess.run([*prefix, "sh", "-c", leap], cwd=home, check=True, capture_output=True)
    return prefix


def play_on_tickq(build: Path, scenarios: list[Scenario]) -> list[Outcome]:
    idle: queue.Queue[list[str]] = queue.Queue()

    def take_turn(scenario: Scenario) -> Outcome:
        prefix = idle.get()
        try:
            return play(scenario, prefix)
        finally:
            idle.put(prefix)

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as top:
        for worker in range(WORKERS):
            idle.put(make_instance(build, Path(top).resolve() / str(worker)))
        with ThreadPoolExecutor(WORKERS) as pool:
            return list(pool.map(take_turn, scenarios))


def agrees(part: str, theirs: str, ours: str) -> bool:
    """An error of tickq's may go on to the cause and the cure, after Grid Engine's own words."""
    if part != "stderr" or not theirs or not ours:
        return theirs == ours
    lines = iter(ours.splitlines())
    return all(any(line.startswith(wanted) for line in lines) for wanted in theirs.splitlines())


def faults(scenario: Scenario, theirs: Outcome, ours: Outcome, manual: str) -> list[str]:
    found = []
    for part in PARTS:
        same = agrees(part, theirs[part], ours[part])
        if same and part in scenario.differing:
            found.append(f"its {part} is listed as different, and is not")
        elif not same and part not in scenario.differing:
            sides = theirs[part].split("\n"), ours[part].split("\n")
            found += difflib.unified_diff(*sides, f"Grid Engine's {part}", "ours", lineterm="", n=1)
    if "124" in (theirs["status"], ours["status"]):
        found.append("it never ended")
    if scenario.reason not in manual:
        found.append(f'tickq-compat(7) does not say "{scenario.reason}"')
    return found


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("build", type=Path)
    parser.add_argument("--peer", type=shlex.split)
    parser.add_argument("--only", default="")
    options = parser.parse_args()

    everything = read_scenarios()
    scenarios = [each for each in everything if re.search(options.only, each.name)]
    recorded = dict(map(json.loads, RECORDED.read_text().splitlines()))
    if options.peer:
        recorded.update((each.name, play(each, options.peer)) for each in scenarios)
        kept = [[each.name, recorded[each.name]] for each in everything if each.name in recorded]
        RECORDED.write_text("".join(json.dumps(pair) + "\n" for pair in kept))

    manual = " ".join((HERE / "../../man/tickq-compat.7").read_text().split())
    outcomes = play_on_tickq(options.build.resolve(), scenarios)
    failed = 0
    for number, (scenario, ours) in enumerate(zip(scenarios, outcomes), 1):
        theirs = recorded.get(scenario.name)
        found = faults(scenario, theirs, ours, manual) if theirs else ["record it, with --peer"]
        failed += bool(found)
        print(f"{'not ok' if found else 'ok'} {number} {scenario.name}")
        print("".join(f"# {line}\n" for line in found), end="")
    print(f"1..{len(scenarios)}\n{len(scenarios) - failed} passed, {failed} failed")
    return 1 if failed or not scenarios else 0


if __name__ == "__main__":
    sys.exit(main())
