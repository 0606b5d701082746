"""Runs a command and measures it."""
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

Word = str | Path
#: A quick command is repeated until it has had this long, up to REPEATS times.
PATIENCE_SECONDS = 1.0
REPEATS = 7


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def once(command: Sequence[Word]) -> Cost:
    """Wall time and peak memory. Exit code 1, a failed gate, is no failure here."""
    with tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode not in (0, 1):
            errors.seek(0)
            sys.exit(f"{' '.join(map(str, command))} failed:\n{errors.read().decode(errors='replace')}")
    return Cost(seconds, usage.ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10)))


def median(command: Sequence[Word], prepare: Callable[[], object] = lambda: None) -> Cost:
    """The median of several runs, each after an untimed `prepare`."""
    costs: list[Cost] = []
    while len(costs) < REPEATS and sum(cost.seconds for cost in costs) < PATIENCE_SECONDS:
        prepare()
        costs.append(once(command))
    return Cost(statistics.median(c.seconds for c in costs), statistics.median(c.megabytes for c in costs))


def output(command: Sequence[Word]) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True, errors="replace").stdout
