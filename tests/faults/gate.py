"""Fails or kills each side of a submission through the gate at its Nth call of each kind.

For root on the head of the cluster tests, with shims/fault.c in /etc/ld.so.preload: a setuid program
heeds no LD_PRELOAD. Neither cron nor sched may be running.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from calls import KINDS, MODES, NEVER, Plan
from trial import PATIENCE_S, Broken, Report, expect

USER = "alice"


def must(*words: str) -> str:
    done = subprocess.run(words, capture_output=True, text=True, timeout=PATIENCE_S, check=False)
    expect(done.returncode == 0, f"{' '.join(words)}: {done.stdout}{done.stderr}")
    return done.stdout


def submit(path: Path) -> "subprocess.CompletedProcess[str]":
    return subprocess.run(
        ["qsub", "-j", "oe", "-o", "/dev/null", "--", "sh", "-c", 'echo "$PBS_JOBID" >>runs'],
        user=USER,
        group=USER,
        extra_groups=[],
        cwd=f"/home/{USER}",
        env={"PATH": "/usr/bin:/bin", "FAULT_PLAN": str(path)},
        capture_output=True,
        text=True,
        errors="replace",
        timeout=PATIENCE_S,
        check=False,
    )


def judge(done: "subprocess.CompletedProcess[str]", plan: Plan, made: set[str]) -> None:
    was_killed = done.returncode == -9 and plan.program == b"qsub"
    expect(not plan.crash, f"a crash, by signal {plan.crash}")
    expect(len(made) <= 1, f"too many jobs: {made}")
    expect("damaged" not in done.stderr, f"a false alarm: {done.stderr}")
    if done.stdout or done.returncode == 0:
        expect(made == {done.stdout.strip()}, f"an id is lost: {done}")
    if done.returncode and not was_killed:
        expect(plan.call and done.returncode > 0 and done.stderr.strip(), f"for no reason: {done}")
        expect(not made or re.search("was submitted|carried out", done.stderr), f"but it ran: {done}")
    findings = subprocess.run(["qadm", "check"], capture_output=True, text=True, check=False).stdout
    problems = set(re.findall("^problem: (.*)", findings, re.MULTILINE)) - {"cron is not running"}
    expect("ok: the spool opens" in findings and not problems, f"qadm check: {findings}")


def attempt(path: Path, wanted: Plan) -> tuple[int, str]:
    """The calls that were made, and the complaint if there is one."""
    before = set(must("qselect").split())
    path.write_bytes(wanted)
    done = submit(path)
    # A gate whose caller was killed goes on by itself.
    subprocess.run(["pidwait", "-x", "tickq-gate"], timeout=PATIENCE_S, check=False)
    plan = Plan.from_buffer_copy(path.read_bytes())
    try:
        judge(done, plan, set(must("qselect").split()) - before)
    except Broken as broken:
        return plan.count, f"N = {wanted.nth}, {plan.call.decode()}: {broken}"
    return plan.count, ""


def sweep(report: Report, path: Path, program: str, kind: int, mode: int) -> None:
    name = f"{program}, where the Nth {KINDS[kind]} {MODES[mode]}"
    calls, complaint = attempt(path, Plan(kind, mode, NEVER, program=program.encode()))
    chosen = report.sample(name, range(1, calls + 1))
    complaints = [complaint]
    complaints += [attempt(path, Plan(kind, mode, nth, program=program.encode()))[1] for nth in chosen]
    if calls or complaint:
        report.test(name, len(chosen), [each for each in complaints if each])


def main() -> int:
    report = Report(__doc__)
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).chmod(0o666)
        for program in ("qsub", "tickq-gate"):
            for kind in range(KINDS.index("use of an arena")):
                for mode in range(len(MODES)):
                    sweep(report, Path(file.name), program, kind, mode)
    return report.close()


if __name__ == "__main__":
    sys.exit(main())
