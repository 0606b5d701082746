"""Holds `export --rows class` against the PROMISE tables of the same releases."""

from __future__ import annotations

import csv
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from pathlib import Path
from statistics import correlation, fmean

# Each project's minor releases, and the table of each but the last.
SERIES = {
    ("rel/1.7.0", "rel/1.8.0"): ("ant-1.7",),
    ("v4.0final", "v4.1final", "v4.2final"): ("jedit-4.0", "jedit-4.1"),
}
MEASURES = ("wmc", "noc", "cbo", "rfc", "npm", "ca", "ce", "dit", "lcom")
HEADER = ["table", "classes found", *MEASURES, "kappa of `label_defective`", "of `label_defective_szz`"]


def ranks(values: Sequence[float]) -> list[float]:
    """Ties get the mean of their ranks."""
    ordered = sorted(values)
    return [(bisect_left(ordered, value) + bisect_right(ordered, value)) / 2 for value in values]


def kappa(first: Sequence[bool], second: Sequence[bool]) -> float:
    """Cohen's agreement beyond chance."""
    a, b = fmean(first), fmean(second)
    chance = a * b + (1 - a) * (1 - b)
    return (fmean(x == y for x, y in zip(first, second)) - chance) / (1 - chance)


def agreement(dataset: Path, release: str, table: Path) -> list[str]:
    """One row under HEADER."""
    with dataset.open(newline="", encoding="utf-8") as source:
        ours = {row["name"]: row for row in csv.DictReader(source) if row["release"] == release}
    with table.open(newline="", encoding="utf-8") as source:
        # Of the two columns called `name`, the later one is kept, and that is the class.
        theirs = list(csv.DictReader(source))
    pairs = [(ours[row["name"]], row) for row in theirs if row["name"] in ours]
    spearman = [
        correlation(ranks([float(a[f"static_{name}"]) for a, _ in pairs]), ranks([float(b[name]) for _, b in pairs]))
        for name in MEASURES
    ]
    buggy = [int(b["bug"]) > 0 for _, b in pairs]
    kappas = [kappa([a[label] == "1" for a, _ in pairs], buggy) for label in ("label_defective", "label_defective_szz")]
    return [table.stem, f"{len(pairs) / len(theirs):.1%} of {len(theirs)}", *(f"{value:.2f}" for value in spearman + kappas)]
