#!/usr/bin/env python3
"""Fits the order of `clonefate upstream` to what stable branches took, and tests it on projects that were left out.

  fit_upstream.py --repos '../clones/{owner}+{name}' [--bin target/release/clonefate] [--work target/score/upstream]

A row is a commit that a point release in backports.jsonl lacked, and it counts as taken if the branch took it later.
Every project has the same weight. The weights go to src/missed_fix/upstream_weights.toml. For each project, weights
that never saw it go to the work folder, with a script `held-out` that score_upstream.py takes as `--bin`.
"""

import json
import math
import statistics
import subprocess
from collections import Counter
from pathlib import Path

import score_check
from fit_score import HERE, Row, Weights, options, regress, write_held_out

RIDGE = 10.0
# The least scores of an error and a warning.
LEVELS = (0.5, 0.2)


def gather(binary: str, repos: str) -> list[Row]:
    rows = []
    for case in score_check.rows(HERE / "backports.jsonl"):
        owner, name = case["repo"].split("/")
        where = [case["release"], "--repo", repos.format(owner=owner, name=name), "--from", case["upstream"]]
        command = [binary, "upstream", *where, "--format", "json", "--fail-on", "never"]
        for commit in json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["commits"]:
            if commit["state"] in ("lacking", "partial") and commit["commit"][:12] not in case["present"]:
                rows.append(Row(case["repo"], "backport", commit["commit"][:12] in case["later"], commit["signals"]))
    return rows


def fit(binary: str, rows: list[Row]) -> Weights:
    """Branches differ in how much they take, so each has a bias of its own, and the mean one is kept."""
    names = sorted({name for row in rows for name in row.signals})
    sizes = Counter(row.project for row in rows)
    own = [f"project_{number}" for number in range(len(sizes))]
    table = []
    for row in rows:
        values = [row.signals.get(name, 0.0) for name in names] + [3.0 * (row.project == it) for it in sizes]
        table += [(values, row.taken)] * round(math.sqrt(max(sizes.values()) / sizes[row.project]))
    fitted = regress(binary, names + own, table, RIDGE)
    bias = fitted.bias + 3.0 * statistics.mean(fitted.weights.get(name, 0.0) for name in own)
    return Weights(bias, {name: weight for name, weight in fitted.weights.items() if name in names})


def main(binary: str, repos: str, work: Path, output: Path, reuse: bool) -> None:
    work.mkdir(parents=True, exist_ok=True)
    saved = work / "rows.json"
    if not reuse:
        saved.write_text(json.dumps([vars(row) for row in gather(binary, repos)]))
    rows = [Row(**row) for row in json.loads(saved.read_text())]
    projects = sorted({row.project for row in rows})
    held_out = {project: fit(binary, [row for row in rows if row.project != project]) for project in projects}
    output.write_text(fit(binary, rows).text(LEVELS))
    write_held_out(binary, repos, work, held_out, LEVELS)
    errors = [row.taken for row in rows if held_out[row.project].odds(row) >= 0]
    print(f"of {len(rows)} lacking commits {sum(row.taken for row in rows)} were taken, and of {len(errors)} errors {sum(errors)}")


if __name__ == "__main__":
    main(*options(__doc__, "target/score/upstream", "upstream_weights.toml"))
