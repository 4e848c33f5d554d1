"""What the sweeps share: an instance for each trial, and workers that run trials and print TAP."""

import argparse
import ctypes
import json
import os
import random
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

PATIENCE_S = int(os.environ.get("TICKQ_TEST_PATIENCE", "60"))
WORKERS = 12  # trials mostly wait
SHOWN = 8  # failures of one test
PR_SET_CHILD_SUBREAPER = 36

T = TypeVar("T")


class Broken(Exception):
    """A promise was."""


def expect(holds: object, complaint: str) -> None:
    if not holds:
        raise Broken(complaint)


@dataclass(frozen=True)
class Outcome:
    status: int
    out: str
    err: str


class Site:
    """A personal instance. Every process that comes of it stays a descendant of this one."""

    def __init__(self, commands: Path, folder: Path) -> None:
        self.commands, self.folder = commands, folder
        self.spool = folder / "spool"
        self.environment = {"TICKQ_HOME": str(folder), "HOME": str(folder), "TZ": "UTC"}
        self.environment["PATH"] = "/usr/bin:/bin"
        self.meanwhile: Callable[[], None] = lambda: None
        (folder / "scratch").mkdir()

    def configure(self, *lines: str) -> None:
        """One core, which costs a point each millisecond."""
        usual = f"""
            points_per_core = 3600000
            default_project = "p"
            project "p" {{ points = 1000000000 }}
            scratch_dir = "{self.folder}/scratch"
            node "localhost" {{ cores = 1  state_dir = "{self.folder}/state" }}
        """
        (self.folder / "tickq.conf").write_text("\n".join([usual, *lines, ""]))

    def wait(self, done: Callable[[], bool], complaint: str) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while not done():
            expect(time.monotonic() < deadline, complaint)
            self.meanwhile()
            signal.sigtimedwait([signal.SIGCHLD], 0.05)

    def start(self, *words: str) -> "subprocess.Popen[str]":
        return subprocess.Popen(
            [str(self.commands / words[0]), *words[1:]],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            errors="replace",
        )

    def finish(self, process: "subprocess.Popen[str]") -> Outcome:
        deadline = time.monotonic() + PATIENCE_S
        while True:
            try:
                out, err = process.communicate(timeout=0.1)
                return Outcome(process.returncode, out, err)
            except subprocess.TimeoutExpired:
                expect(time.monotonic() < deadline, f"{process.args!r} hangs")
                self.meanwhile()

    def run(self, *words: str) -> Outcome:
        return self.finish(self.start(*words))

    def must(self, *words: str) -> str:
        outcome = self.run(*words)
        expect(outcome.status == 0, f"{' '.join(words)}: {outcome}")
        return outcome.out

    def ask(self, *words: str) -> Any:
        return json.loads(self.must(*words))

    def jobs(self) -> dict[str, Any]:
        return dict(self.ask("qstat", "-x", "-f", "-F", "json").get("Jobs", {}))

    def wait_until_quiet(self) -> None:
        self.wait(no_child_is_left, "a process is left")


def no_child_is_left() -> bool:
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return True
    return False


@contextmanager
def site_of(commands: Path) -> Iterator[Site]:
    # What is written is never read after a power cut, so the syncs may as well be fast.
    in_memory = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
    folder = Path(tempfile.mkdtemp(prefix="tickq-faults.", dir=in_memory))
    try:
        yield Site(commands, folder)
    finally:
        while not no_child_is_left():
            for child in Path(f"/proc/self/task/{os.getpid()}/children").read_text().split():
                os.kill(int(child), signal.SIGKILL)
            time.sleep(0.01)
        shutil.rmtree(folder)


def adopt_orphans() -> None:
    if ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0:
        raise OSError("cannot become a subreaper")
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])


def workers() -> ProcessPoolExecutor:
    pool = ProcessPoolExecutor(WORKERS, initializer=adopt_orphans)
    pool.submit(int).result()  # so that they are forked before there are threads
    return pool


class Report:
    """The command line, and the TAP."""

    def __init__(self, description: str | None) -> None:
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("build", type=Path)
        parser.add_argument("--only", default="", metavar="REGEX", help="pick tests by name")
        parser.add_argument("--sample", type=int, metavar="N", help="trials of each test, at most")
        self.options = parser.parse_args()
        self.build: Path = self.options.build.resolve()
        self.passed = self.failed = 0

    def sample(self, name: str, cases: Sequence[T]) -> list[T]:
        chance = random.Random(os.environ.get("TICKQ_TEST_SEED", "1") + name)
        size = min(self.options.sample or len(cases), len(cases))
        return [cases[i] for i in sorted(chance.sample(range(len(cases)), size))]

    def test(self, name: str, trials: int, failures: Sequence[str]) -> None:
        good = trials > 0 and not failures
        self.passed += good
        self.failed += not good
        print(f"{'ok' if good else 'not ok'} {self.passed + self.failed} {name}: {trials} trials")
        for failure in failures[:SHOWN]:
            print("# " + failure.replace("\n", "\n#   "))
        if failures[SHOWN:]:
            print(f"# and {len(failures) - SHOWN} more")
        print(end="", flush=True)

    def close(self) -> int:
        print(f"1..{self.passed + self.failed}\n{self.passed} passed, {self.failed} failed")
        return int(self.failed > 0 or self.passed == 0)
