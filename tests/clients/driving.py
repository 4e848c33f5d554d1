"""What the drivers share. Each is run as: drive_CLIENT.py FLAVOUR SCENE."""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

PATIENCE = float(os.environ.get("TICKQ_TEST_PATIENCE", "60"))
STARTED = Path("started").absolute()
# Shell text for a job that says that it runs, and then waits to be cancelled.
LINGER = f"touch '{STARTED}'; sleep 600"


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("gave up waiting")
        time.sleep(0.1)


def play(*scenes: Callable[[str], None]) -> None:
    """Calls the scene that the command line names, with the flavour."""
    flavour, name = sys.argv[1:]
    {scene.__name__: scene for scene in scenes}[name](flavour)
