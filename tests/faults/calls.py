"""Fails or kills each program at its Nth write, sync, rename and allocation, for every N."""

import ctypes
import mmap
import os
import re
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Any

from trial import WORKERS, Broken, Outcome, Report, Site, expect, site_of

KINDS = ("write", "sync", "rename", "allocation", "use of an arena")  # as in shims/fault.c
MODES = ("fails once", "fails lastingly", "kills")
NEVER = 1 << 60
LASTING_S = 0.5  # after so long, a fault that something may be waiting out is lifted

SCRIPT = """#!/bin/sh
#PBS -N trial -m n -l walltime=10:00 -v GREETING=hello,LD_PRELOAD,FAULT_PLAN,FAULT_TRACE
echo "$PBS_JOBID" >>"$PBS_O_WORKDIR/runs"
export -p
read -r _ <"$PBS_O_WORKDIR/gate"
sleep 0.002
exit 7
"""
EXITED, NOT_STARTED, LOST = 7, -1, -4
VARYING = {"resources_used", "session_id", "comment", "run_count", "eligible_time", "depend"}


class Plan(ctypes.Structure):
    _fields_ = [
        *((name, ctypes.c_int64) for name in ("kind", "mode", "nth", "count", "lifted")),
        *((name, ctypes.c_int64) for name in ("crash", "library_crashed")),
        ("program", ctypes.c_char * 32),
        ("call", ctypes.c_char * 224),
    ]


@dataclass(frozen=True)
class Story:
    name: str
    program: str
    has_spool: bool = True  # without one, qsub also starts the scheduler
    lingers: bool = False  # one sched sees the job through; else one pass starts it, one ends it
    reads_profile: bool = False
    has_hooks: bool = False
    mails: bool = False


STORIES = (
    Story("the first qsub", "qsub", has_spool=False),
    Story("qsub", "qsub"),
    Story("sched from cron", "sched"),
    Story("a sched that stays", "sched", lingers=True),
    Story("a sched that mails", "sched", lingers=True, mails=True),
    Story("the agent", "tickq-agent"),
    Story("the shepherd", "tickq-shepherd"),
    Story("the shepherd with hooks", "tickq-shepherd", has_hooks=True),
    Story("tickq-start", "tickq-start", reads_profile=True),
)


@dataclass(frozen=True)
class Sweep:
    build: Path
    story: Story
    kind: int
    mode: int

    def has_exact_arenas(self) -> bool:
        """Its programs are linked so that each use of an arena is an allocation."""
        return KINDS[self.kind] == "use of an arena"

    def __str__(self) -> str:
        return f"{self.story.name}, where the Nth {KINDS[self.kind]} {MODES[self.mode]}"


@dataclass(frozen=True)
class Result:
    calls: int
    complaint: str = ""
    portrait: frozenset[str] = frozenset()  # of the job, if it ran to its end
    library_crashed: bool = False


class Trial:
    def __init__(self, sweep: Sweep, nth: int, site: Site) -> None:
        self.sweep, self.story, self.site = sweep, sweep.story, site
        self.said: list[str] = []
        self.hit_at = 0.0
        self.has_result = False
        path = site.folder / "plan"
        path.write_bytes(Plan(sweep.kind, sweep.mode, nth, program=self.story.program.encode()))
        with path.open("r+b") as file:
            self.plan = Plan.from_buffer(mmap.mmap(file.fileno(), 0))
        site.environment["FAULT_PLAN"] = str(path)
        site.environment["FAULT_TRACE"] = str(site.folder / "trace")
        site.environment["LD_PRELOAD"] = str(sweep.build / "obj/tests/shims/fault.so")
        site.meanwhile = self.lift_when_due
        site.configure(
            f"autostart = {not self.story.has_spool}",
            f"login_shell = {self.story.reads_profile}",
            f'sendmail = "{site.folder}/sendmail"',
        )
        self.add_program("sendmail", "sed -n 's/^Subject: //p'")
        for hook in ("prologue", "epilogue") if self.story.has_hooks else ():
            self.add_program(hook, f"echo {hook}")
        (site.folder / "job").write_text(SCRIPT)
        os.mkfifo(site.folder / "gate")
        self.gate = os.open(site.folder / "gate", os.O_RDWR)

    def add_program(self, name: str, command: str) -> None:
        """What it prints is added to the file "calls"."""
        path = self.site.folder / name
        path.write_text(f'#!/bin/sh\n{command} >>"{self.site.folder}/calls"\n')
        path.chmod(0o755)

    def lift_when_due(self) -> None:
        if self.plan.call and not self.hit_at:
            self.hit_at = monotonic()
        if self.hit_at and monotonic() > self.hit_at + LASTING_S:
            self.plan.lifted = 1

    def place(self) -> str:
        """The call that was hit, and its callers as addresses for addr2line."""
        trace = self.site.folder / "trace"
        frames = trace.read_text() if trace.exists() else ""
        callers = re.findall(rf"{self.story.program}\(\+(0x\w+)\)", frames)[:8]
        return " ".join([self.plan.call.decode().replace(str(self.site.folder), ""), *callers])

    def was_killed(self, program: str) -> bool:
        """A crash in a library that cannot do without memory is made a kill by the shim."""
        killed = MODES[self.sweep.mode] == "kills" or self.plan.library_crashed
        return killed and self.story.program == program

    def risk(self, *words: str) -> Outcome:
        outcome = self.site.run(*words)
        self.said.append(outcome.err)
        if outcome.status and not (outcome.status == -9 and self.was_killed(words[0])):
            expect(outcome.status > 0, f"{words[0]} died of signal {-outcome.status}")
            expect(self.plan.call, f"{words[0]} failed for no reason: {outcome}")
            expect(outcome.err.strip(), f"{words[0]} failed without a word")
        return outcome

    def play(self) -> Outcome:
        """Returns what qsub did."""
        if self.story.has_spool:
            self.site.must("qstat")
        submitted = self.risk("qsub", *(["-m", "e"] if self.story.mails else []), "job")
        if self.story.program == "sched":
            self.site.must("qsub", "-m", "n", "-W", "depend=afterok:1", "--", "false")
        by_cron = self.story.program != "qsub" and not self.story.lingers
        if by_cron:
            self.risk("sched")
        os.write(self.gate, b"\n" * 100)
        if self.story.lingers and self.risk("sched", "--until-idle", "--linger", "0").status == 0:
            self.site.wait_until_quiet()
            expect(not self.site.must("qselect"), "sched left in good order, with work undone")
        self.site.wait_until_quiet()
        results = self.site.folder.glob("state/*/*/result")
        # An agent that finds no result writes one, which says that the shepherd was killed.
        self.has_result = any(b"was killed" not in path.read_bytes() for path in results)
        if by_cron:
            self.risk("sched")
            self.site.wait_until_quiet()
        self.plan.lifted = 1
        self.site.must("sched", "--until-idle", "--linger", "0")
        self.site.wait_until_quiet()
        return submitted

    def check_submission(self, submitted: Outcome, jobs: dict[str, Any]) -> None:
        if submitted.out or submitted.status == 0:
            expect(submitted.out.removesuffix("\n") in jobs, f"an id is lost: {submitted}")
        elif jobs and not self.was_killed("qsub"):
            expect(re.search("was submitted|carried out", submitted.err), f"but it ran: {submitted}")
        expect(len(jobs) <= 1 + (self.story.program == "sched"), f"too many jobs: {list(jobs)}")

    def check_run(self, job: dict[str, Any]) -> None:
        runs = self.site.folder / "runs"
        times = len(runs.read_text().splitlines()) if runs.exists() else 0
        status, ending = job.get("Exit_status"), f"after {times} runs: {job.get('comment')}"
        allowed = {(EXITED, 1)}
        on_node = self.story.program in ("tickq-shepherd", "tickq-start")
        if on_node or "No space left" in ending:
            allowed.add((NOT_STARTED, 0))
        if on_node and self.was_killed(self.story.program):
            allowed.add((256 + 9, 0))
        if self.was_killed("tickq-shepherd") and not self.has_result:
            allowed |= {(LOST, 0), (LOST, 1)}
        expect((status, times) in allowed, f"it ended with {status} {ending}")
        entries = self.site.ask("qadm", "points", "ledger", "--json")["entries"]
        charges = [entry["points"] for entry in entries if entry["job"] == "1"]
        expect(len(charges) <= 1 and (charges or status != EXITED), f"it was charged {charges}")

    def check_programs(self, job: dict[str, Any]) -> None:
        """A letter may go twice if sched cannot record it; an epilogue is lost only to its own fault."""
        path = self.site.folder / "calls"
        calls = path.read_text().splitlines() if path.exists() else []
        if self.story.mails:
            expect(len(calls) in (1, 2), f"the letters are {calls}")
        if self.story.has_hooks:
            expect(calls.count("epilogue") <= calls.count("prologue"), f"the hooks ran as {calls}")
        if self.story.has_hooks and job["Exit_status"] == EXITED:
            log = (self.site.spool / "tickq.log").read_text(errors="replace")
            told = "epilogue was not run" in log or self.was_killed("tickq-shepherd")
            expect(calls[-1:] == ["epilogue"] or (calls and told), f"the hooks ran as {calls}")

    def check_site(self, jobs: dict[str, Any]) -> None:
        folder = self.site.folder
        expect(all(job["job_state"] == "F" for job in jobs.values()), "a job has not finished")
        node = self.site.ask("pbsnodes", "-a", "-F", "json")["nodes"]["localhost"]
        expect(node["resources_assigned"]["ncpus"] == 0, "a core stays booked")
        left = [*folder.glob("state/*/*/"), *folder.glob("scratch/*")]
        if b"unlink" in self.plan.call:  # what could not be removed is taken for the job's own
            left = [path for path in left if not path.name.endswith("-kept")]
        expect(not left, f"left behind: {[path.name for path in left]}")
        expect("problem" not in self.site.must("qadm", "check"), "qadm check finds a problem")
        logs = [path.read_text(errors="replace") for path in self.site.spool.glob("*.log")]
        expect("damaged" not in "".join(self.said + logs), f"a false alarm: {self.said + logs}")

    def portray(self, job: dict[str, Any]) -> frozenset[str]:
        """All that the job is and saw, less what differs from run to run."""
        lines = [
            f"{name} = {value}"
            for name, value in job.items()
            if name not in VARYING and not name.endswith("time")
        ]
        output = self.site.folder / "trial.o1"
        lines += output.read_text().splitlines() if output.exists() else []
        text = "\n".join(lines).replace(str(self.site.folder), "")
        return frozenset(re.sub(r"[0-9a-f]{10,}[^/'\n]*", "", text).splitlines())

    def judge(self) -> frozenset[str]:
        submitted = self.play()
        jobs = self.site.jobs()
        self.check_submission(submitted, jobs)
        job = next(iter(jobs.values()), None)
        if job:
            self.check_run(job)
            self.check_programs(job)
        self.check_site(jobs)
        return self.portray(job) if job and job["Exit_status"] == EXITED else frozenset()


def attempt(sweep: Sweep, usual: frozenset[str], nth: int) -> Result:
    with site_of(sweep.build / ("obj/exact/bin" if sweep.has_exact_arenas() else "bin")) as site:
        trial = Trial(sweep, nth, site)
        portrait: frozenset[str] = frozenset()
        complaint = ""
        try:
            portrait = trial.judge()
            if usual and portrait:
                expect(portrait == usual, f"the job differs: {sorted(portrait ^ usual)}")
        except Broken as broken:
            complaint = str(broken)
        os.close(trial.gate)
        if trial.plan.crash:
            complaint = f"a crash, by signal {trial.plan.crash}"
        complaint = complaint and f"N = {nth}, {trial.place()}: {complaint}"
        return Result(trial.plan.count, complaint, portrait, bool(trial.plan.library_crashed))


def sweeps(build: Path) -> Iterator[Sweep]:
    for story in STORIES:
        for kind in range(len(KINDS)):
            for mode in range(len(MODES)):
                sweep = Sweep(build, story, kind, mode)
                # Nothing outside the process changes between two uses of an arena.
                if not (sweep.has_exact_arenas() and MODES[mode] == "kills"):
                    yield sweep


def carry_out(report: Report, pool: Executor, sweep: Sweep) -> list[Result]:
    """Empty if the program makes no call of that kind."""
    usual = pool.submit(attempt, sweep, frozenset(), NEVER).result()
    if usual.complaint or not usual.portrait:
        return [Result(0, usual.complaint or "without a fault, the job did not run")]
    one, nth = partial(attempt, sweep, usual.portrait), usual.calls
    results = list(pool.map(one, report.sample(str(sweep), range(1, nth + 1))))
    # Runs differ a little in their number of calls.
    while results and not report.options.sample and results[-1].calls >= nth:
        nth += 1
        results.append(pool.submit(one, nth).result())
    return results


def run(report: Report, pool: Executor) -> None:
    chosen = [sweep for sweep in sweeps(report.build) if re.search(report.options.only, str(sweep))]
    with ThreadPoolExecutor(WORKERS // 2) as threads:
        for sweep, results in zip(chosen, threads.map(partial(carry_out, report, pool), chosen)):
            if results:
                report.test(str(sweep), len(results), [r.complaint for r in results if r.complaint])
            if crashes := sum(result.library_crashed for result in results):
                print(f"# in {crashes} of them libconfuse or glibc crashed, which counts as a kill")
