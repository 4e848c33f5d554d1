"""usage: suspend.py USER COMMAND OTHER-USER OTHER-COMMAND

Run as root on the head. Stops the first command as Ctrl-Z would, at a moment when its gate has the spool
locked, and runs the other meanwhile. Both must succeed. Prints how often the first was run to hit that moment.
"""
import contextlib
import fcntl
import os
import signal
import struct
import subprocess
import sys

FLOCK = "hhqqi"
lock = os.open("/var/lib/tickq/spool/jobs.lock", os.O_RDWR)


def start(user: str, command: str) -> subprocess.Popen[bytes]:
    return subprocess.Popen(command.split(), user=user, group=user, cwd=f"/home/{user}", preexec_fn=os.setpgrp)


def locking_gate() -> int | None:
    asked = struct.pack(FLOCK, fcntl.F_WRLCK, os.SEEK_SET, 0, 1, 0)
    kind, *_, holder = struct.unpack(FLOCK, fcntl.fcntl(lock, fcntl.F_GETLK, asked))
    if kind == fcntl.F_UNLCK:
        return None
    with contextlib.suppress(OSError), open(f"/proc/{holder}/comm") as name:
        if name.read() == "tickq-gate\n":
            return int(holder)
    return None


for attempt in range(1, 51):
    first = start(*sys.argv[1:3])
    gate: int | None = None
    hit = False
    while not gate and first.poll() is None:
        gate = locking_gate()
    if gate:
        os.killpg(first.pid, signal.SIGTSTP)
        # qsub keeps its gate off the terminal, but a caller of another kind need not.
        with contextlib.suppress(ProcessLookupError):
            os.kill(gate, signal.SIGTSTP)
        hit = locking_gate() == gate
        if start(*sys.argv[3:5]).wait():
            sys.exit("suspend.py: the other command failed")
        os.killpg(first.pid, signal.SIGCONT)
    if first.wait():
        sys.exit("suspend.py: the stopped command failed")
    if hit:
        print(attempt)
        sys.exit()
sys.exit("suspend.py: the gate was never seen with the lock")
