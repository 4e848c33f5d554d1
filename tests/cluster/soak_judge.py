"""Holds what tickq says of a round against what the users and the jobs themselves wrote down."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from soak_users import CORES, PROJECTS, Job

NEVER_STARTED, LOST, OVER_WALLTIME = -1, -4, -29
UPTIME_STEP_MS = 10

Row = dict[str, Any]


@dataclass
class Run:
    """Its start and end are lines of the witness file."""

    name: str
    nodes: list[str]
    pid: str
    start: int
    uptime_s: float
    end: int | None = None
    least_ms: int = 0


def short(job_id: str) -> str:
    return job_id.split(".")[0]


class Evidence:
    def __init__(self, jobs: list[Job], witness: list[str], history: list[Row], ledger: list[Row]) -> None:
        self.named = {job.name: job for job in jobs}
        self.printed = {each: job for job in jobs if job.number for each in job.ids()}
        self.rows = {short(row["id"]): row for row in history}
        self.charges: dict[str, list[Row]] = defaultdict(list)
        self.runs: dict[str, list[Run]] = defaultdict(list)
        self.acts: dict[tuple[str, str], list[int]] = defaultdict(list)
        self.length = len(witness)
        for entry in ledger:
            if entry["kind"] == "job":
                self.charges[short(entry["job"])].append(entry)
        for line, text in enumerate(witness):
            self.hear(line, *text.split())

    def hear(self, line: int, what: str, subject: str, *rest: str) -> None:
        if what == "start":
            self.runs[short(subject)].append(Run(rest[2], rest[3].split(","), rest[0], line, float(rest[1])))
        elif what == "end":
            run = [each for each in self.runs[short(subject)] if each.pid == rest[0]][-1]
            run.end, run.least_ms = line, round((float(rest[1]) - run.uptime_s) * 1000) - UPTIME_STEP_MS
        else:
            self.acts[what, subject].append(line)

    def finished(self) -> Iterator[tuple[str, Job, Row, list[Run]]]:
        return ((each, job, self.rows[each], self.runs[each]) for each, job in self.printed.items()
                if each in self.rows)

    def rebooted(self, nodes: list[str], after: int, before: int) -> bool:
        return any(after < line < before for node in nodes for line in self.acts["reboot", node])

    def may_be_lost(self, job_id: str, job: Job, row: Row) -> bool:
        return bool(self.acts["orphan", job_id]) or (
            not job.rerunnable and "restarted" in row["reason"] and self.rebooted(row["nodes"], -1, self.length))

    def was_struck(self, job_id: str, row: Row) -> bool:
        return bool(self.acts["orphan", job_id]) or self.rebooted(row["nodes"], -1, self.length)

    def is_doomed(self, job: Job) -> bool:
        if not job.after or job.after[0] == "afterany":
            return False
        succeeded: bool = self.rows.get(job.after[1].number, {}).get("exit_status") == 0
        return succeeded != (job.after[0] == "afterok")

    def lost(self) -> Iterator[str]:
        """every printed id ran and ended as its script did, unless a fault or its owner struck that very job"""
        yield from (f"{each} is not in the history" for each in self.printed if each not in self.rows)
        for each, job, row, runs in self.finished():
            status = row["exit_status"]
            if self.is_doomed(job):
                good = status == NEVER_STARTED and not runs
            elif status == LOST:
                good = self.may_be_lost(each, job, row)
            elif job.kind == "overlong":
                good = status == OVER_WALLTIME
            elif self.acts["qdel", each] and "deleted" in row["reason"]:
                good = True
            else:
                good = status == job.code and bool(runs) and runs[-1].end is not None
            if not good or (row["name"], row["user"]) != (job.name, job.user):
                yield f"{job} ran as {runs}, and ended as {row}"

    def repeated(self) -> Iterator[str]:
        """no submission made two jobs, and no job ran again but after a reboot of one of its nodes"""
        names = {(row["name"], each.split("[")[0]) for each, row in self.rows.items()}
        names |= {(run.name, each.split("[")[0]) for each, runs in self.runs.items() for run in runs}
        for name, count in Counter(name for name, _ in names).items():
            if count > 1 or name not in self.named:
                yield f"there are {count} jobs named {name}"
        for each, runs in self.runs.items():
            for earlier, later in zip(runs, runs[1:]):
                if not (self.named[later.name].rerunnable and (earlier.end or 0) < later.start and
                        self.rebooted(earlier.nodes, earlier.start, later.start)):
                    yield f"{each} ran as {earlier}, and again as {later}"

    def early(self) -> Iterator[str]:
        """no job started while it was held, before its parent had ended, or on cores that were in use"""
        for each, job, _, runs in self.finished():
            awaited = self.acts["qrls", each][:1]
            if job.after:
                awaited += [run.end or run.start for run in self.runs[job.after[1].number]]
            if runs and runs[0].start < max(awaited, default=0):
                yield f"{job} started too soon"
        # A job's other nodes may be freed before its script has ended.
        changes = [(line, run.nodes[0], sign * self.named[run.name].cores) for runs in self.runs.values()
                   for run in runs if run.end for line, sign in ((run.start, 1), (run.end, -1))]
        busy: Counter[str] = Counter()
        for line, node, cores in sorted(changes):
            busy[node] += cores
            if busy[node] > CORES:
                yield f"{node} had {busy[node]} cores in use, at line {line} of the witness file"

    def mischarged(self) -> Iterator[str]:
        """the ledger charges each run once, to its owner, for the time that it took; and no lost run"""
        yield from (f"{each} is charged, but is no job" for each in self.charges if each not in self.rows)
        for each, row in self.rows.items():
            job, runs, entries = self.named[row["name"]], self.runs[each], self.charges[each]
            paid = -sum(entry["points"] for entry in entries)
            # A core costs a point each millisecond.
            paid_ms = paid / (job.cores * job.width)
            most_ms = min(job.walltime_s, time.monotonic() - job.submitted_at) * 1000
            if row["exit_status"] in (LOST, NEVER_STARTED) or not row["started"]:
                good = not entries
            elif not entries and "deleted" in row["reason"] and self.was_struck(each, row):
                good = True
            elif row["exit_status"] == OVER_WALLTIME:
                good = paid_ms == job.walltime_s * 1000
            else:
                least_ms = runs[-1].least_ms if runs and len(runs) > row["reruns"] else 0
                good = paid_ms == round(row["elapsed_s"] * 1000) and least_ms <= paid_ms <= most_ms
            if (not good or len(entries) > 1 or paid != (row["points"] or 0) or
                    any((entry["user"], entry["project"]) != (job.user, PROJECTS[job.user]) for entry in entries)):
                yield f"{job} ran as {runs}, ended as {row}, and was charged {entries}"

    def tally(self) -> Counter[str]:
        return Counter({
            "ids printed": len({job.number for job in self.printed.values()}),
            "submissions cut off": sum(not job.number for job in self.named.values()),
            "runs": sum(map(len, self.runs.values())),
            "reruns after a reboot": sum(len(runs[1:]) for runs in self.runs.values()),
            "ended by a fault, with status -4": sum(row["exit_status"] == LOST for row in self.rows.values()),
            "charges": sum(map(len, self.charges.values())),
        })
