"""Parsl's PBSPro, Torque and Grid Engine providers."""

import os
from typing import Any

import parsl
from parsl.executors import HighThroughputExecutor
from parsl.executors.errors import BadStateException
from parsl.launchers import SingleNodeLauncher
from parsl.providers import GridEngineProvider, PBSProProvider, TorqueProvider

from driving import LINGER, PATIENCE, STARTED, play, wait_until


def make_provider(flavour: str, **more: object) -> Any:
    kind = {"pbspro": PBSProProvider, "torque": TorqueProvider, "sge": GridEngineProvider}[flavour]
    # Parsl polls once a minute, and only a subclass can say otherwise.
    eager = type(kind.__name__, (kind,), {"status_polling_interval": 1})
    return eager(queue="workq", launcher=SingleNodeLauncher(), **more)


def load(provider: Any) -> Any:
    executor = HighThroughputExecutor(address="127.0.0.1", max_workers_per_node=1, provider=provider)
    return parsl.load(parsl.Config(executors=[executor], strategy_period=0.5, usage_tracking=0))


def workflow(flavour: str) -> None:
    square = parsl.python_app(lambda n: n * n)
    total = parsl.python_app(lambda *terms: sum(terms))
    with load(make_provider(flavour)):
        print(total(*map(square, range(1, 101))).result(PATIENCE))


def failure(flavour: str) -> None:
    with load(make_provider(flavour, worker_init="exit 3")):
        try:
            parsl.python_app(lambda: 0)().result(PATIENCE)
        except BadStateException:
            print("BadStateException")


def cancel(flavour: str) -> None:
    provider = make_provider(flavour)
    provider.script_dir = os.getcwd()
    job = provider.submit(LINGER, 1)
    wait_until(STARTED.exists)
    wait_until(lambda: provider.status([job])[0].state.name == "RUNNING")
    print(*provider.cancel([job]))
    wait_until(lambda: provider.status([job])[0].state.name == "COMPLETED")


if __name__ == "__main__":
    play(workflow, failure, cancel)
