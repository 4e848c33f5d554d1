"""usage: soak.py JOBS SEED

Three users submit at least so many mixed jobs to a ready cluster, under random faults. It goes in
rounds. After each the faults stop, the queue must empty, the round is judged, and keep_history
removes it. The last rounds spare sched, to show whether it grows. Prints TAP, and then
"N passed, N failed".
"""

import json
import re
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from soak_faults import FAULTS, Saboteur
from soak_judge import Evidence
from soak_users import CORES, NODES, PROJECTS, SCRIPT, WITNESS, User
from steering import PATIENCE_S, Shell, Stuck, await_none, configure, spool_status, the_sched

ROUND_JOBS = 2000
JOBS_PER_FAULT = 20
SECONDS_PER_JOB = 0.2  # with the patience, the bound on the whole

SETTINGS = (f'node "cn[1-{len(NODES)}]" {{ cores = {CORES}  memory = "4gb" }}', "kill_delay = 1",
            "login_shell = false", "points_per_core = 3600000",
            'project "chem" { points = 100000000000  members = {"alice", "bob"} }',
            'project "physics" { points = 100000000000  members = {"carol"} }')

# The ledger is kept for ever, and the samples of use for five years.
LASTING_TABLES = ("ledger", "samples")
PAGE_KIB = 4
REMAINS = """pgrep -a -r D,R,S,T -U alice,bob,carol; pgrep -a -r D,R,S,T -x tickq-shepherd
    find /var/lib/tickq/node /tmp -mindepth 1 -maxdepth 2 -name '[0-9]*' -o -name 'tickq.*'"""


@dataclass
class Size:
    """Of what is there after a round's history has been removed."""

    jobs: int  # that the round had
    records: dict[str, int]  # in each table that is not lasting
    spool_kib: int
    lasting_kib: int
    files: int  # of tickq's, on all hosts, but for the log
    log_kib: int
    sched: int
    sched_kib: int
    sched_descriptors: int


class Soak:
    def __init__(self, jobs: int, seed: int) -> None:
        self.rounds = max(3, jobs // ROUND_JOBS)
        self.quota = -(-jobs // self.rounds)
        self.deadline = time.monotonic() + PATIENCE_S + SECONDS_PER_JOB * jobs
        self.users = [User(name, seed, min(40, self.quota // 5 + 1)) for name in PROJECTS]
        self.saboteur = Saboteur(seed, jobs >= ROUND_JOBS)
        self.roots = {host: Shell("root", host) for host in ("head", *NODES)}
        self.head = self.roots["head"]
        self.complaints: dict[str, list[str]] = {}
        self.tally: Counter[str] = Counter()
        self.sizes: list[Size] = []
        self.ledger: list[dict[str, object]] = []

    def check(self, promise: str | None, complaints: Iterable[str]) -> None:
        self.complaints.setdefault(str(promise), []).extend(complaints)

    def printed(self) -> int:
        return sum(len(user.printed) for user in self.users)

    def play(self, spares_head: bool) -> None:
        before, failed = self.printed(), threading.Event()
        count = max(self.quota // JOBS_PER_FAULT, len(self.saboteur.first))

        def sabotage() -> None:
            for done in range(count):
                await_none("more jobs", lambda: not failed.is_set() and
                           self.printed() < before + done * self.quota // count, 0.02)
                if not failed.is_set():
                    self.saboteur.strike(spares_head)

        def goes_on() -> bool:
            if time.monotonic() > self.deadline:
                raise Stuck("the time is up")
            return not failed.is_set() and (self.printed() < before + self.quota or not faults.done())

        with ThreadPoolExecutor(1 + len(self.users)) as pool:
            faults = pool.submit(sabotage)
            tasks = [faults, *(pool.submit(user.work, goes_on) for user in self.users)]
            while not all(task.done() for task in tasks):
                if any(task.done() and task.exception() for task in tasks):
                    failed.set()
                self.saboteur.cron()
                time.sleep(2 if self.saboteur.is_long else 0.3)
        for task in tasks:
            task.result()

    def booked(self) -> list[str]:
        nodes = json.loads(self.head.insist("pbsnodes", "-a", "-F", "json"))["nodes"]
        found = [f"{name} is {node}" for name, node in nodes.items()
                 if (node["state"], node["resources_assigned"]["ncpus"]) != ("free", 0)]
        if found:
            self.saboteur.cron()
        return found + [said for node in NODES if (said := self.roots[node].insist("sh", "-c", REMAINS))]

    def audit(self, earlier: int) -> Iterator[str]:
        """old entries of the ledger stay as they were, the balances are their sums, and qadm check agrees"""
        ledger = json.loads(self.head.insist("qadm", "points", "ledger", "--json"))["entries"]
        if ledger[:earlier] != self.ledger:
            yield "old entries have changed"
        self.ledger = ledger
        for user, project in PROJECTS.items():
            used = json.loads(self.head.insist("runuser", "-u", user, "--", "showlim", "-c", "--json"))
            spent = -sum(entry["points"] for entry in ledger if (entry["kind"], entry["project"]) == ("job", project))
            if [each["used"] for each in used["projects"]] != [spent]:
                yield f"{project} has spent {spent}, but showlim says {used}"
        said = self.head.run("qadm", "check")[1]
        # The soak stands in for cron.
        yield from (line for line in said.splitlines() if line.startswith("problem") and "cron" not in line)
        if "ok: the balances of points equal the ledger" not in said:
            yield said

    def judge(self) -> None:
        await_none("the nodes to be clear", self.booked)
        earlier = len(self.ledger)
        self.check(self.audit.__doc__, self.audit(earlier))
        evidence = Evidence([job for user in self.users for job in user.jobs], WITNESS.read_text().splitlines(),
                            json.loads(self.head.insist("joblog", "-a", "--json"))["jobs"], self.ledger[earlier:])
        for rule in evidence.lost, evidence.repeated, evidence.early, evidence.mischarged:
            self.check(rule.__doc__, rule())
        self.tally += evidence.tally()

    def measure(self) -> Size:
        await_none("the mail to be sent",
                   lambda: re.search(r"of outbox\n(  .*\n)*  Entries: [1-9]", spool_status(self.head)))
        stat = spool_status(self.head)
        tables = {name: [int(n) for n in re.findall(r"(?:pages|Entries): (\d+)", text)]
                  for name, text in re.findall(r"Status of (\w+)\n((?:  .*\n)+)", stat)}
        files = sum(len(root.insist("find", "/var/lib/tickq").splitlines()) for root in self.roots.values())
        sched = the_sched()
        return Size(self.printed() - sum(size.jobs for size in self.sizes),
                    {name: figures[-1] for name, figures in tables.items() if name not in LASTING_TABLES},
                    PAGE_KIB * int(re.findall(r"pages used: (\d+)", stat)[0]),
                    PAGE_KIB * sum(sum(tables[name][:-1]) for name in LASTING_TABLES), files,
                    int(self.head.insist("du", "-sk", "/var/log/tickq").split()[0]),
                    sched.pid, sched.private_kib(), sched.descriptors())

    def forget(self) -> None:
        def kept() -> str:
            self.saboteur.cron()
            return self.head.insist("qselect", "-x")

        configure(*SETTINGS, "keep_history = 1")
        await_none("the history to be removed", kept, 0.3)
        self.sizes.append(self.measure())

    def spool_growth(self) -> Iterator[str]:
        """but for the ledger and the samples, the spool and the nodes' folders do not grow"""
        first, last = self.sizes[0], self.sizes[-1]
        yield from (f"the table {name} went from {first.records[name]} records to {count}"
                    for name, count in last.records.items() if count > first.records[name])
        if last.files > first.files:
            yield f"there were {first.files} files, and now there are {last.files}"
        # The file is as large as it had to be for the largest round.
        largest = max(size.jobs for size in self.sizes)
        if (last.spool_kib - last.lasting_kib) / largest > 2 * (first.spool_kib - first.lasting_kib) / first.jobs:
            yield f"the file went from {first} to {last}"

    def sched_growth(self, spared: int) -> Iterator[str]:
        """a sched that stays gains no descriptors, and does not double its memory"""
        first, last = self.sizes[-spared], self.sizes[-1]
        if (last.sched != first.sched or last.sched_descriptors > first.sched_descriptors or
                last.sched_kib > 2 * first.sched_kib):
            yield f"it went from {first} to {last}"

    def run(self) -> Iterator[str]:
        """after each round the queue empties in time, no core is booked, and nothing of a job is left"""
        spared, began = max(2, self.rounds // 3), time.monotonic()
        WITNESS.with_name("soak.sh").write_text(SCRIPT)
        try:
            for number in range(self.rounds):
                WITNESS.write_text("")
                WITNESS.chmod(0o666)
                configure(*SETTINGS)
                self.play(number >= self.rounds - spared)
                self.judge()
                self.forget()
                size = self.sizes[-1]
                print(f"# {time.monotonic() - began:.0f} s, {self.printed()} jobs, "
                      f"{sum(map(len, self.complaints.values()))} complaints: spool {size.spool_kib} KiB, of which "
                      f"{size.lasting_kib} lasting, and {sum(size.records.values())} other records; {size.files} "
                      f"files; log {size.log_kib} KiB; sched {size.sched_kib} KiB and {size.sched_descriptors} "
                      "descriptors", flush=True)
        except Stuck as stuck:
            yield str(stuck)
            yield self.head.run("sh", "-c", "qstat -tsw | head -n 40; pbsnodes -l; tail -n 40 /var/log/tickq/*.log")[1]
            return
        self.check(self.spool_growth.__doc__, self.spool_growth())
        self.check(self.sched_growth.__doc__, self.sched_growth(spared))


def main() -> int:
    soak = Soak(int(sys.argv[1]), int(sys.argv[2]))
    soak.check(soak.run.__doc__, soak.run())
    for counts in soak.tally, {fault: soak.saboteur.done[fault] for fault in FAULTS}:
        print("# " + "; ".join(f"{what}: {count}" for what, count in counts.items()))
    for number, (promise, complaints) in enumerate(soak.complaints.items(), 1):
        print(f"{'not ok' if complaints else 'ok'} {number} {promise}")
        for line in "\n".join(complaints[:10]).splitlines():
            print(f"# {line}")
    failed = sum(map(bool, soak.complaints.values()))
    print(f"1..{len(soak.complaints)}\n{len(soak.complaints) - failed} passed, {failed} failed")
    return failed > 0


if __name__ == "__main__":
    sys.exit(main())
