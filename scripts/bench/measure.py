"""Runs a command and measures it."""
import statistics
import subprocess
import sys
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
    cpu_seconds: float = 0.0


def once(command: Sequence[Word]) -> Cost:
    """Wall time and peak memory. Exit code 1, a failed gate, is no failure here."""
    # GNU time starts the command, since a child of this process would count this one's memory as its own.
    started = time.perf_counter()
    run = subprocess.run(["time", "-f", "%M %U %S", *command], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, errors="replace")
    seconds = time.perf_counter() - started
    if run.returncode not in (0, 1):
        sys.exit(f"{' '.join(map(str, command))} failed:\n{run.stderr}")
    kilobytes, user, system = map(float, run.stderr.split()[-3:])
    return Cost(seconds, kilobytes / 1024, user + system)


def median(command: Sequence[Word], prepare: Callable[[], object] = lambda: None) -> Cost:
    """The median of several runs, each after an untimed `prepare`."""
    costs: list[Cost] = []
    while len(costs) < REPEATS and sum(cost.seconds for cost in costs) < PATIENCE_SECONDS:
        prepare()
        costs.append(once(command))
    return Cost(statistics.median(c.seconds for c in costs), statistics.median(c.megabytes for c in costs))


def output(command: Sequence[Word]) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True, errors="replace").stdout
