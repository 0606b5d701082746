#!/usr/bin/env python3
"""Fits the finder's score with `clonefate learn`, and tests it on projects that were left out.

  fit_score.py --repos '../clones/{owner}+{name}' [--bin target/release/clonefate] [--work target/score]

Rows are findings with their signals:

taken      the copy that a project mended later (missed_fixes.jsonl) or in the same commit (half_fixes.jsonl)
ordinary   all findings on commits drawn at random, which count as not taken
judged     findings that were read one by one (findings.jsonl and judged.jsonl; model-labelled)

They are gathered with the rough weights in start.toml, so that the rows do not depend on the last fit.

The shares of the first two say nothing of real odds, so the fitted log-odds are calibrated on the judged rows, each as
predicted without its project. The weights go to src/missed_fix/weights.toml. For each project, weights that never saw
it go to the work folder, with a script `held-out` that the scorers take as `--bin`.
"""

import argparse
import csv
import json
import math
import re
import shlex
import statistics
import subprocess
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import score_check
import score_findings

HERE = Path(__file__).parent
# How often a row of each source is counted.
REPEATS = {"taken": 1, "ordinary": 1, "judged": 3}
RIDGE = 3.0
# The least scores of an error and a warning. The first lets about 1.5% of ordinary commits fail the gate.
LEVELS = (0.2, 0.1)
# A weight may not go against what its signal means. Those that are not listed may go either way.
FOR = """likeness weaker_side statement same_words extent rarity clarity coverage namesake names_fault names_fix body_names_fix
    carried""".split()
AGAINST = """outside_functions declaration unparsed signature row same_table conditional types_only churn logging message assertion
    regrouped named_number unbound needs_import other_type other_source overrides tested tested_otherwise done_anyway nearby paste
    own_word own_subject opposites direction names_tidying names_feature files hunks new_name helper moved renamed made_copy
    younger neighbour sets_apart holds calls_copy rivals reworked gone years import twins shortens has_words deprecated touched_copy""".split()
# Withholding half of a commit makes these true more often than they would be.
LEAKED = ["same_file", "same_function", "touched_copy", "partly"]

Json = dict[str, Any]


@dataclass
class Row:
    project: str
    source: str
    taken: bool
    signals: dict[str, float]


@dataclass
class Weights:
    bias: float
    weights: dict[str, float]

    def odds(self, row: Row) -> float:
        return self.bias + sum(self.weights.get(name, 0.0) * value for name, value in row.signals.items())

    def text(self, levels: tuple[float, float]) -> str:
        lines = [f"{name} = {weight:.3f}" for name, weight in sorted(self.weights.items())]
        head = ["# Written by `make score`.", f"bias = {self.bias:.3f}", f"error = {levels[0]}", f"warning = {levels[1]}"]
        return "\n".join([*head, "", "[weights]", *lines, ""])


def findings(binary: str, *args: str) -> list[Json]:
    done = subprocess.run([binary, *args, "--weights", str(HERE / "start.toml"), "--format", "json", "--quiet"], capture_output=True, text=True)
    if done.returncode not in (0, 1):
        raise SystemExit(f"{' '.join(args)}: {done.stderr.strip()}")
    found: list[Json] = json.loads(done.stdout)["findings"]
    return found


def gather(binary: str, repos: str) -> list[Row]:
    def where(case: Json) -> str:
        owner, name = case["repo"].split("/")
        return repos.format(owner=owner, name=name)

    def check(repo: str, commit: str) -> list[Json]:
        return findings(binary, "check", "--repo", repo, "--base", commit + "^", commit)

    rows = []
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(2) as pool:
        cases = [case for name in ("missed_fixes", "half_fixes") for case in score_check.rows(HERE / f"{name}.jsonl")]
        halves = [score_check.halved(where(case), case, scratch) for case in cases]
        for case, found in zip(cases, pool.map(lambda half: check(*half), halves)):
            hits = [it for it in found if score_check.points_at(it, case, score_check.MAX_SPAN)]
            rows += [Row(case["repo"], "taken", True, hit["signals"]) for hit in hits[:1]]
        ordinary = score_check.rows(HERE / "ordinary_commits.jsonl")
        for case, found in zip(ordinary, pool.map(lambda case: check(where(case), case["commit"]), ordinary)):
            rows += [Row(case["repo"], "ordinary", False, it["signals"]) for it in found[:10]]

    judged = defaultdict(list)
    for case in score_check.rows(HERE / "findings.jsonl") + score_check.rows(HERE / "judged.jsonl"):
        judged[where(case), case["tip"], case.get("base")].append(case)
    for (repo, tip, base), cases in judged.items():
        command = ["check", tip, "--base", base, "--repo", repo] if base else ["scan", repo, "--until", tip]
        found = findings(binary, *command)
        for case in cases:
            hits = [it for it in found if it["made"]["commit"] == case["commit"] and score_findings.meet(it["missed"], case["missed"])]
            rows += [Row(case["repo"], "judged", case["verdict"] != "noise", hit["signals"]) for hit in hits[:1]]
    return rows


def regress(binary: str, names: list[str], table: list[tuple[list[float], bool]], ridge: float) -> Weights:
    """Logistic regression by the learning core, on the columns as they are."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.csv")
        with path.open("w", newline="") as file:
            csv.writer(file).writerows([[*names, "taken"], *([*values, int(taken)] for values, taken in table)])
        learner = f"logistic:ridge={ridge},scaling=centre"
        train = [binary, "learn", "train", str(path), "--target", "taken", "--learner", learner, "--cutoff", "0.5", "-o", f"{folder}/model", "--quiet"]
        text = subprocess.run(train, capture_output=True, text=True, check=True).stdout
    weights = {name: float(weight) for weight, name in re.findall(r"^\s*([+-][\d.]+)\s+(\w+)$", text, re.M)}
    # The intercept is that of centred columns.
    at_mean = sum(weights.get(name, 0.0) * statistics.fmean(row[0][at] for row in table) for at, name in enumerate(names))
    return Weights(float(re.findall(r"intercept ([+-][\d.]+)", text)[0]) - at_mean, weights)


def fit(binary: str, rows: list[Row]) -> Weights:
    """Fits again without each signal whose weight goes the wrong way, until none does."""
    rows = [row for row in rows for _ in range(REPEATS[row.source])]
    names = sorted({name for row in rows for name in row.signals})

    # The sources have their own odds, and the withheld halves their own value for what withholding leaks.
    def values(row: Row) -> list[float]:
        own = [row.signals.get(name, 0.0) for name in names]
        leaked = [row.signals.get(name, 0.0) * (row.source != "judged") for name in LEAKED]
        return [*own, *leaked, float(row.source != "judged")]

    while True:
        extra = [f"leaked_{name}" for name in LEAKED] + ["unread"]
        fitted = regress(binary, names + extra, [(values(row), row.taken) for row in rows], RIDGE)
        wrong = [name for name, weight in fitted.weights.items() if name in (FOR if weight < 0 else AGAINST)]
        if not wrong:
            return Weights(fitted.bias, {name: weight for name, weight in fitted.weights.items() if name in names})
        names = [name for name in names if name not in wrong]


def calibrated(binary: str, weights: Weights, predicted: list[tuple[float, Row]]) -> Weights:
    line = regress(binary, ["odds"], [([odds], row.taken) for odds, row in predicted], 0.01)
    slope = line.weights["odds"]
    return Weights(line.bias + slope * weights.bias, {name: slope * weight for name, weight in weights.weights.items()})


def report(scored: list[tuple[float, Row]]) -> None:
    good, bad = ([odds for odds, row in scored if row.taken == taken] for taken in (True, False))
    print(f"judged rows, each by weights that did not see its project: {len(good)} taken, {len(bad)} not")
    print(f"AUC {sum((a > b) + (a == b) / 2 for a in good for b in bad) / len(good) / len(bad):.3f}")
    for low, high in [(0, 0.1), (0.1, 0.15), (0.15, 0.2), (0.2, 0.3), (0.3, 1.01)]:
        band = [(chance, row.taken) for odds, row in scored if low <= (chance := 1 / (1 + math.exp(-odds))) < high]
        if band:
            print(f"score {sum(it[0] for it in band) / len(band):.2f}: {sum(it[1] for it in band)} of {len(band)} taken")


def main(binary: str, repos: str, work: Path, output: Path, reuse: bool) -> None:
    work.mkdir(parents=True, exist_ok=True)
    saved = work / "rows.json"
    if not reuse:
        saved.write_text(json.dumps([vars(row) for row in gather(binary, repos)]))
    rows = [Row(**row) for row in json.loads(saved.read_text())]
    projects = sorted({row.project for row in rows})
    without = {project: fit(binary, [row for row in rows if row.project != project]) for project in projects}
    predicted = [(without[row.project].odds(row), row) for row in rows if row.source == "judged"]
    held_out = {name: calibrated(binary, it, [pair for pair in predicted if pair[1].project != name]) for name, it in without.items()}
    output.write_text(calibrated(binary, fit(binary, rows), predicted).text(LEVELS))
    report([(held_out[row.project].odds(row), row) for _, row in predicted])
    write_held_out(binary, repos, work, held_out, LEVELS)


def write_held_out(binary: str, repos: str, work: Path, held_out: dict[str, Weights], levels: tuple[float, float]) -> None:
    """A script that runs the tool with the weights that did not see the project in its arguments."""
    script = ["#!/bin/sh", 'case "$* " in']
    for project, weights in held_out.items():
        path = (work / (project.replace("/", "+") + ".toml")).resolve()
        path.write_text(weights.text(levels))
        owner, name = project.split("/")
        places = (str(Path(repos.format(owner=owner, name=name)).absolute()), repos.format(owner=owner, name=name), f"/{project}")
        patterns = "|".join(f"*{shlex.quote(it + ' ')}*" for it in places)
        script.append(f'{patterns}) set -- "$@" --weights {shlex.quote(str(path))} ;;')
    run = f'exec {shlex.quote(str(Path(binary).resolve()))} "$@"'
    (work / "held-out").write_text("\n".join([*script, "esac", run, ""]))
    (work / "held-out").chmod(0o755)


def options(description: str, work: str, weights_file: str) -> tuple[str, str, Path, Path, bool]:
    """The command line of a script that fits weights, as the arguments of its `main`."""
    cli = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    cli.add_argument("--repos", required=True, help="where each repository is, with {owner} and {name} filled in")
    cli.add_argument("--bin", default="target/release/clonefate")
    cli.add_argument("--work", type=Path, default=Path(work))
    cli.add_argument("--output", type=Path, default=HERE.parent / "src/missed_fix" / weights_file)
    cli.add_argument("--reuse", action="store_true", help="fit the rows that the last run gathered")
    args = cli.parse_args()
    return args.bin, args.repos, args.work, args.output, args.reuse


if __name__ == "__main__":
    main(*options(__doc__, "target/score", "weights.toml"))
