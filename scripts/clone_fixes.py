"""Do functions in inconsistently changed clones get more fixes than others of like size and churn?"""

from __future__ import annotations

import csv
import json
import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

HORIZON_DAYS = 365
# A smaller function cannot be a clone under the default settings.
LEAST_TOKENS, LEAST_LINES = 50, 5
RESAMPLES = 400
KINDS = ("inconsistent", "consistent", "none")
CONTRASTS = (("inconsistent", "consistent"), ("inconsistent", "none"), ("consistent", "none"))

# A stratum's number, a kind of function, and whether it was fixed.
Cell = tuple[int, str, bool]
# The two sums whose quotient is Mantel and Haenszel's risk ratio, for each contrast.
Sums = list[tuple[float, float]]


def spaced_releases(dataset: Path) -> set[int]:
    """Releases on the way to the tip that are a horizon apart, so that no fix is counted twice."""
    repository = json.loads(Path(f"{dataset}.manifest.json").read_text(encoding="utf-8"))["repositories"][0]
    releases = repository["releases"]
    at = next(order for order, release in enumerate(releases) if release["name"] == repository["tip"])
    taken, latest = set(), releases[at]["date"]
    while (at := releases[at]["predecessor"]) is not None:
        # A first release has no past, so none of its clones can have been changed.
        if releases[at]["date"] <= latest - HORIZON_DAYS * 86_400 and releases[at]["predecessor"] is not None:
            taken.add(at)
            latest = releases[at]["date"]
    return taken


def read(dataset: Path) -> list[Counter[Cell]]:
    """Each file's functions, counted. A stratum is one release, one doubling of size and one fourfold step of churn."""
    releases = {str(order) for order in spaced_releases(dataset)}
    strata: dict[tuple[str, int, int, bool], int] = {}
    files: dict[str, Counter[Cell]] = defaultdict(Counter)
    with dataset.open(newline="", encoding="utf-8") as source:
        records = csv.reader(source)
        header = next(records)
        order = header.index("release_order")
        for row in (dict(zip(header, record)) for record in records if record[order] in releases):
            tokens = float(row["static_tokens"])
            if not row["label_defective"] or tokens < LEAST_TOKENS or float(row["static_lines"]) < LEAST_LINES:
                continue
            churn = math.ceil(math.log2(1 + float(row["evolution_churn"])) / 2)
            key = (row["release_order"], int(math.log2(tokens)), churn, float(row["evolution_latest_churn"] or 1) > 0)
            cloned = "consistent" if float(row["static_clone_groups"]) else "none"
            kind = "inconsistent" if float(row["evolution_clone_inconsistent"]) else cloned
            files[row["path"]][strata.setdefault(key, len(strata)), kind, row["label_defective"] == "1"] += 1
    return list(files.values())


def sums(files: Iterable[Counter[Cell]]) -> Sums:
    """Compares the kinds within each stratum."""
    counts: Counter[Cell] = Counter()
    for file in files:
        counts.update(file)
    strata = sorted({cell[0] for cell in counts})

    def contrast(first: str, second: str) -> tuple[float, float]:
        above = below = 0.0
        for stratum in strata:
            a, b = (counts[stratum, kind, True] for kind in (first, second))
            m, n = a + counts[stratum, first, False], b + counts[stratum, second, False]
            if m and n:
                above, below = above + a * n / (m + n), below + b * m / (m + n)
        return above, below

    return [contrast(*pair) for pair in CONTRASTS]


def pooled(projects: Sequence[Sums]) -> Sums:
    """The sums over the strata of several projects."""
    return [(sum(pair[0] for pair in pairs), sum(pair[1] for pair in pairs)) for pairs in zip(*projects)]


def ratios(found: Sums, resampled: Sequence[Sums]) -> list[str]:
    """Each risk ratio, with the middle 95% of the resampled ones."""

    def ratio(pair: tuple[float, float]) -> float:
        return pair[0] / pair[1] if pair[1] else math.inf

    def cell(at: int) -> str:
        others = sorted(ratio(sample[at]) for sample in resampled)
        low, high = others[len(others) // 40], others[-1 - len(others) // 40]
        return f"{ratio(found[at]):.2f} ({low:.2f} to {high:.2f})".replace("inf", "∞") if found[at][1] else "-"

    return [cell(at) for at in range(len(CONTRASTS))]


def shares(files: Sequence[Counter[Cell]]) -> list[str]:
    """For each kind, the share that was fixed, whatever its size and churn."""
    counts: Counter[tuple[str, bool]] = Counter()
    for file in files:
        for (_, kind, fixed), count in file.items():
            counts[kind, fixed] += count
    totals = {kind: counts[kind, True] + counts[kind, False] for kind in KINDS}
    return [f"{counts[kind, True] / total:.1%} of {total:,}" if total else "-" for kind, total in totals.items()]


def compare(projects: dict[str, list[Counter[Cell]]]) -> tuple[list[str], list[list[str]]]:
    """A table's header and rows. A project's files are resampled, and for the last row the projects too."""
    rng = random.Random(1)
    projects = {name: files for name, files in projects.items() if files}
    found = {name: sums(files) for name, files in projects.items()}
    resampled = {name: [sums(rng.choices(files, k=len(files))) for _ in range(RESAMPLES)] for name, files in projects.items()}
    rows = [[name, *shares(files), *ratios(found[name], resampled[name])] for name, files in projects.items()]
    if len(projects) > 1:
        draws = [rng.choices(list(projects), k=len(projects)) for _ in range(10 * RESAMPLES)]
        together = [pooled([rng.choice(resampled[name]) for name in names]) for names in draws]
        everything = [file for files in projects.values() for file in files]
        rows.append(["**all**", *shares(everything), *ratios(pooled(list(found.values())), together)])
    return ["project", *(f"fixed: {kind}" for kind in KINDS), *(f"{a} over {b}" for a, b in CONTRASTS)], rows
