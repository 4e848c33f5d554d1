"""Steers a cluster of hosts.bash from Python, inside the sandbox. CLUSTER names its folder."""

import os
import shlex
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

CLUSTER = Path(os.environ["CLUSTER"])
PATIENCE_S = 3 * int(os.environ.get("TICKQ_TEST_PATIENCE", "60"))
HARNESS = ["bash", "-euo", "pipefail", "-c", '. "$HARNESS/hosts.bash"; "$@"', "-"]


class Stuck(Exception):
    """Something that must happen has not."""


def harness(*words: str, text: str = "") -> str:
    """Calls a function of hosts.bash."""
    return subprocess.run([*HARNESS, *words], input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def configure(*lines: str) -> None:
    harness("put", "head", "/etc/tickq/tickq.conf", text="\n".join(lines) + "\n")


def await_none(what: str, obstacle: Callable[[], object], pause_s: float = 0.1) -> None:
    """Polls until there is no obstacle."""
    deadline = time.monotonic() + PATIENCE_S
    while found := obstacle():
        if time.monotonic() > deadline:
            raise Stuck(f"gave up waiting for {what}: {found}")
        time.sleep(pause_s)


class Shell:
    """A user's shell on a host, so that a command costs one process. It logs in again after a reboot."""

    def __init__(self, user: str, host: str) -> None:
        self.login = [*HARNESS, "as", user, host, "sh"]
        self.shell: subprocess.Popen[str] | None = None

    def run(self, *words: str) -> tuple[int, str]:
        """Its status, which is -1 if the host went down, and all that it printed."""
        self.shell = self.shell or subprocess.Popen(
            self.login, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        assert self.shell.stdin and self.shell.stdout
        said = ""
        try:
            os.write(self.shell.stdin.fileno(), f"{shlex.join(words)} </dev/null 2>&1; echo @status $?\n".encode())
            for line in self.shell.stdout:
                text, mark, status = line.partition("@status ")
                said += text
                if mark:
                    return int(status), said
        except BrokenPipeError:
            pass
        self.shell.communicate()
        self.shell = None
        return -1, said

    def insist(self, *words: str, good: tuple[int, ...] = (0,)) -> str:
        """Repeats a command that a fault cuts off."""
        said = ""

        def failure() -> str:
            nonlocal said
            status, said = self.run(*words)
            return "" if status in good else f"status {status}, {said}"

        await_none(shlex.join(words), failure)
        return said


@dataclass(frozen=True)
class Process:
    """As the sandbox sees it."""

    pid: int
    parent: int

    def cpu_s(self) -> float:
        return time.clock_gettime(~self.pid << 3 | 2)  # what clock_getcpuclockid gives

    def read(self, name: str) -> str:
        return Path(f"/proc/{self.pid}/{name}").read_text()

    def pss_kib(self) -> int:
        return int(self.read("smaps_rollup").split("\nPss:")[1].split()[0])

    def private_kib(self) -> int:
        return int(self.read("status").split("\nRssAnon:")[1].split()[0])

    def descriptors(self) -> int:
        return len(os.listdir(f"/proc/{self.pid}/fd"))


def is_ours(pid: str) -> bool:
    """Other test files have clusters in the same sandbox."""
    for host in CLUSTER.glob("*/pid"):
        try:
            if os.path.samefile(f"/proc/{pid}/ns/pid", f"/proc/{host.read_text().strip()}/ns/pid"):
                return True
        except OSError:
            continue
    return False


def processes(name: str) -> Iterator[Process]:
    """The live ones of that name, on this cluster's hosts."""
    for pid in filter(str.isdigit, os.listdir("/proc")):
        try:
            with open(f"/proc/{pid}/stat", "rb", buffering=0) as file:
                _, found, rest = file.read().partition(f" ({name[:15]}) ".encode())
        except (FileNotFoundError, ProcessLookupError):
            continue
        if found and not rest.startswith(b"Z") and is_ours(pid):
            yield Process(int(pid), int(rest.split()[1]))


def the_sched() -> Process:
    """The one that stays; cron's others only ring it."""
    found: list[Process] = []

    def rivals() -> bool:
        found[:] = processes("sched")
        return len(found) != 1

    await_none("one sched", rivals)
    return found[0]


def spool_status(head: Shell) -> str:
    """What LMDB says of a copy."""
    return head.insist("sh", "-ec", "cp /var/lib/tickq/spool/jobs.mdb /tmp; mdb_stat -nea /tmp/jobs.mdb")
