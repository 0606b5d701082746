#!/usr/bin/env python3
"""Runs the five published methods under both protocols, and fills in reproduce.template.md."""

from __future__ import annotations

import argparse
import csv
import json
import subprocess
import sys
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean
from string import Template
from typing import Any

import clone_fixes
import promise_agreement

Json = dict[str, Any]

NASA = ("CM1", "KC1", "KC3", "MC1", "MW1", "PC1", "PC2", "PC3", "PC4", "PC5")
SCORES = {"accuracy": "accuracy", "precision": "precision", "recall": "recall", "f1": "F1", "auc": "AUC", "g_mean": "G-mean"}
SCORES |= {"mcc": "MCC", "pr_auc": "PR-AUC", "recall_at_20": "recall at 20%"}
BASELINES = ("*flag everything*", "*best single feature*")
SAMPLE_ROWS = 3000
# Searching round six learners is the dearest run, so it judges subsets on fewer rows and folds.
LIGHT_SEARCH = "sffs:rows=600,folds=3"
HALSTEAD = "static_own_halstead_*"
YEAR = f"{clone_fixes.HORIZON_DAYS}d"


@dataclass(frozen=True)
class Tool:
    """The clonefate binary."""

    binary: Path

    def run(self, *args: object) -> str:
        """The output of a command that must succeed."""
        words = [str(arg) for arg in args]
        print("clonefate", *words, file=sys.stderr, flush=True)
        return subprocess.run([str(self.binary), *words], check=True, stdout=subprocess.PIPE, text=True).stdout

    def succeeds(self, *args: object) -> bool:
        """Whether a command can be done."""
        return subprocess.run([str(self.binary), *map(str, args)], check=False, capture_output=True).returncode == 0

    def learn(self, command: str, *args: object) -> Json:
        """The result of a `learn` subcommand."""
        result: Json = json.loads(self.run("learn", command, *args, "--format", "json"))
        return result

    def both(self, *args: object) -> Json:
        """The published protocol's result, which holds the honest one."""
        return self.learn("evaluate", *args, "--protocol", "published")


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A Markdown table."""
    return "\n".join("| " + " | ".join(row) + " |" for row in [header, ["---"] * len(header), *rows])


def mean(values: Iterable[float | None]) -> str:
    """The mean of the scores that are defined."""
    known = [value for value in values if value is not None]
    return f"{fmean(known):.2f}" if known else "-"


def outcomes(run: Json) -> dict[str, Json]:
    """A run's results and baselines, by the name that the page gives them."""
    return {f"`{result['name']}`": result for result in run["results"]} | dict(zip(BASELINES, run["baselines"]))


def compare(groups: Sequence[Sequence[Json]], scores: Sequence[str], by_part: bool = False) -> str:
    """Each candidate's mean scores. A group is one command's runs on several tables."""
    found: dict[str, dict[str, list[Json]]] = {}
    for runs in groups:
        for protocol in ("published", "honest"):
            sides = [side for run in runs for side in (run, run.get("honest")) if side and side["protocol"] == protocol]
            for name in outcomes(sides[0]) if sides else ():
                results = [outcomes(side)[name] for side in sides]
                parts = [part for result in results for part in (result["parts"] if by_part else [result["scores"]])]
                found.setdefault(name, {}).setdefault(protocol, parts)
    protocols = [protocol for protocol in ("published", "honest") if any(protocol in row for row in found.values())]
    columns = [(protocol, score) for protocol in protocols for score in scores]

    def row(name: str) -> list[str]:
        return [name, *(mean(part[score] for part in found[name].get(protocol, [])) for protocol, score in columns)]

    header = ["", *(f"{protocol} {SCORES[score]}" for protocol, score in columns)]
    return table(header, map(row, sorted(found, key=lambda name: name in BASELINES)))


def verdict(runs: Sequence[Json]) -> str:
    """On how many tables the first candidate beats the baselines under the honest protocol."""
    results = [side["results"][0] for run in runs if (side := run.get("honest", run))["protocol"] == "honest"]
    wins = {score: sum(score not in result["not_above_baseline"] for result in results) for score in ("auc", "f1")}
    return (
        f"Under the honest protocol `{results[0]['name']}` beats both trivial baselines on AUC in {wins['auc']} of "
        f"{len(results)} cases, and on F1 in {wins['f1']}."
    )


def spread(names: Sequence[str], runs: Sequence[Json]) -> str:
    """How the first candidate's AUC varies over the clone datasets."""

    def span(sides: Sequence[Json]) -> str:
        aucs = [auc for side in sides if (auc := side["scores"]["auc"]) is not None]
        return f"{min(aucs):.2f} to {max(aucs):.2f}" if aucs else "-"

    honest = [run["honest"] for run in runs if run.get("honest")]
    return f"Over {', '.join(names)}, the recipe's published AUC is {span(runs)}, and its honest AUC {span(honest)}."


def paper_a(tool: Tool, data: Path) -> dict[str, str]:
    """RMIO and SU-C4.5 on the code smell tables."""
    recipes = "rmio-su-c45,rmio-su-c45:learner=c45"
    tables = sorted((data / "smells").glob("*.csv"))
    runs = [tool.both(path, "--recipe", recipes, "--learner", "su-c45,c45,ripper,naive-bayes") for path in tables]
    return {"a_table": compare([runs], ("f1", "auc")), "a_verdict": verdict(runs)}


def paper_b(tool: Tool, samples: Sequence[Path]) -> dict[str, str]:
    """IGR-SFFS on the clone datasets."""
    both = partial(tool.both, "--features", "paper-b")
    scores = ("accuracy", "f1", "auc")
    runs = [both(path, "--recipe", "igr-sffs", "--learner", "c45") for path in samples]
    rivals = [
        [both(path, "--step", step, "--learner", "c45") for path in samples]
        for step in ("pearson", "gain-ratio", LIGHT_SEARCH.replace("sffs", "best-first"))
    ]
    learners = "naive-bayes,knn,c45,ripper,bagging:rounds=5,random-forest:trees=10"
    searched = both(*samples, "--step", "gain-ratio", "--step", LIGHT_SEARCH, "--learner", learners)
    for result in searched["results"] + searched["honest"]["results"]:
        result["name"] = result["name"].replace(f"gain-ratio + {LIGHT_SEARCH}", "igr-sffs")
    return {
        "b_systems": spread([path.stem for path in samples], runs),
        "b_kept": f"{fmean(run['results'][0]['features'] for run in runs):.1f} of {len(runs[0]['data']['features'])}",
        "b_selectors": compare([runs, *rivals], scores),
        "b_learners": compare([[searched], [both(*samples, "--learner", learners)]], ("accuracy", "auc")),
        "b_verdict": verdict(runs),
    }


def paper_c(tool: Tool, data: Path) -> dict[str, str]:
    """Evolution metrics and AdaBoost on the PROMISE series."""
    series: dict[str, list[Path]] = {}
    for path in sorted((data / "promise").glob("*.csv"), key=lambda path: (not path.stem.endswith("init"), path.stem)):
        series.setdefault(path.stem.split("-")[0], []).append(path)
    # Its last version renamed every package, which leaves no third version with common classes.
    del series["ivy"]
    changes = ["evolution=false", "asymmetric=false", "rounds=3", "learner=c45", "base=logistic", "base=naive-bayes", "base=mlp"]
    changes += ["learner=bagging:base=mlp", "learner=stacking"]
    recipes = ",".join(["evolution-adaboost", *(f"evolution-adaboost:{change}" for change in changes)])
    runs = [tool.learn("evaluate", *paths, "--recipe", recipes, "--learner", "random-forest") for paths in series.values()]
    chosen = tool.learn("select", *series["ant"][:2], "--evolution", "--step", "cfs")["selected"]
    return {
        "c_table": compare([runs], ("f1", "auc"), by_part=True),
        "c_pairs": str(sum(len(run["parts"]) for run in runs)),
        "c_cfs": ", ".join(chosen),
        "c_verdict": verdict(runs),
    }


def paper_d(tool: Tool, samples: Sequence[Path]) -> dict[str, str]:
    """The SVM on the clone datasets."""
    scores = ("precision", "recall", "auc")
    groups = [word for group in ("static_*", HALSTEAD, "evolution_*") for word in ("--leave-out", group)]
    runs = [tool.both(path, "--features", "paper-d", "--recipe", "svm-harm", "--learner", "logistic", *groups) for path in samples]
    return {
        "d_systems": spread([path.stem for path in samples], runs),
        "d_table": compare([runs], scores),
        "d_verdict": verdict(runs),
    }


def paper_e(tool: Tool, data: Path) -> dict[str, str]:
    """Resampling, PCA and the vote on the NASA tables."""
    tables, scores = [data / "nasa" / f"{name}.arff" for name in NASA], ("f1", "auc", "g_mean")
    runs = [tool.both(path, "--recipe", "rsmote-pca-vote") for path in tables]
    samplers = [
        [tool.both(path, "--step", steps, "--learner", "c45") for path in tables]
        for steps in ("undersample", "smote", "rsmote", "undersample:ratio=5,smote")
    ]
    plain = [tool.learn("evaluate", path, "--learner", "bagging,adaboost,random-tree,random-forest") for path in tables]
    shuffled = [tool.both(path, "--recipe", "rsmote-pca-vote", "--shuffle-labels") for path in tables]
    return {
        "e_table": compare([runs, *samplers, plain], scores),
        "e_shuffled": compare([shuffled], ("f1", "auc")),
        "e_verdict": verdict(runs),
    }


def export(tool: Tool, repo: Path, file: Path, *flags: object) -> Path:
    """Exports a repository to a file."""
    file.parent.mkdir(parents=True, exist_ok=True)
    tool.run("export", repo, "-o", file, "--quiet", *flags)
    return file


def sample(file: Path, key: str) -> Path:
    """Cuts a dataset down to whole genealogies or units, in the order of a hash of `key`, up to SAMPLE_ROWS rows."""
    with file.open(newline="", encoding="utf-8") as source:
        header, *rows = csv.reader(source)
    column = header.index(key)
    sizes, kept, room = Counter(row[column] for row in rows), set(), SAMPLE_ROWS
    for name in sorted(sizes, key=lambda name: zlib.crc32(name.encode())):
        room -= sizes[name]
        if room < 0:
            break
        kept.add(name)
    with file.open("w", newline="", encoding="utf-8") as target:
        csv.writer(target).writerows([header, *(row for row in rows if row[column] in kept)])
    return file


def units(tool: Tool, repo: Path, file: Path) -> Path:
    """A sample of a repository's classes, or of its files if it has next to no class."""
    export(tool, repo, file, "--rows", "class", "--horizon", YEAR)
    if json.loads(Path(f"{file}.manifest.json").read_text(encoding="utf-8"))["rows"] < SAMPLE_ROWS:
        export(tool, repo, file, "--rows", "file", "--horizon", YEAR)
    return sample(file, "name")


def defects(tool: Tool, samples: Sequence[Path]) -> dict[str, str]:
    """Methods A, C and E on the repositories' own classes and files."""
    recipes = ("rmio-su-c45", "evolution-adaboost", "rsmote-pca-vote")
    learnable = [path for path in samples if tool.succeeds("learn", "evaluate", path, "--learner", "naive-bayes", "--evolution")]
    runs = [tool.learn("evaluate", path, "--recipe", ",".join(recipes), "--learner", "random-forest") for path in learnable]

    def row(path: Path, run: Json) -> list[str]:
        kind = json.loads(Path(f"{path}.manifest.json").read_text(encoding="utf-8"))["row"]
        aucs = [mean([outcome["scores"]["auc"]]) for outcome in (*run["results"], run["baselines"][1])]
        return [path.stem, kind, f"{run['data']['positives']:,} of {run['data']['rows']:,}", *aucs]

    header = ["system", "rows", "defective", *(f"`{name}`" for name in (*recipes, "random-forest")), BASELINES[1]]
    return {
        "own_systems": table(header, map(row, learnable, runs)),
        "own_table": compare([runs], ("f1", "auc", "mcc", "pr_auc", "recall_at_20")),
    }


def clones_and_fixes(tool: Tool, repos: Sequence[Path], work: Path) -> dict[str, str]:
    """Whether functions in inconsistently changed clones get more fixes."""
    flags = ("--rows", "function", "--horizon", YEAR)
    projects = {repo.name: clone_fixes.read(export(tool, repo, work / "functions.csv", *flags)) for repo in repos}
    return {"fixes_table": table(*clone_fixes.compare(projects))}


def agreement(tool: Tool, data: Path, repos: Sequence[Path], work: Path) -> dict[str, str]:
    """The class rows against the PROMISE tables, for the repositories that have those releases."""
    rows = []
    for tags, tables in promise_agreement.SERIES.items():
        flags = ["--until", tags[-1], *(word for tag in tags for word in ("--tags", tag))]
        for repo in (repo for repo in repos if tool.succeeds("releases", repo, *flags)):
            file = export(tool, repo, work / "promise.csv", "--rows", "class", "--horizon", 1, "--no-default-excludes", *flags)
            rows += [promise_agreement.agreement(file, tag, data / "promise" / f"{name}.csv") for tag, name in zip(tags, tables)]
    return {"agreement_table": table(promise_agreement.HEADER, rows)}


def main() -> None:
    """Writes the page."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds nasa, promise and smells")
    parser.add_argument("repos", type=Path, nargs="?", help="a folder of git repositories")
    parser.add_argument("--clonefate", type=Path, default=Path("target/release/clonefate"), help="the binary")
    parser.add_argument("--work", type=Path, default=Path("target/reproduce"), help="where datasets go")
    parser.add_argument("-o", "--output", type=Path, default=Path("docs/reproduction.md"), help="the page")
    args = parser.parse_args()
    if absent := [name for name in ("nasa", "promise", "smells") if not (args.data / name).is_dir()]:
        parser.error(f"{args.data} lacks {', '.join(absent)}; docs/reproduction.md says where the data comes from")
    tool = Tool(args.clonefate)
    template = Template(Path(__file__).with_name("reproduce.template.md").read_text(encoding="utf-8"))
    values = dict.fromkeys(template.get_identifiers(), "(not run: no `REPOS` was given)")
    values |= {"sample_rows": f"{SAMPLE_ROWS:,}", "light_search": LIGHT_SEARCH}
    values |= paper_a(tool, args.data) | paper_c(tool, args.data) | paper_e(tool, args.data)
    if args.repos:
        repos = [repo for repo in sorted(args.repos.iterdir()) if repo.is_dir()]
        files = {kind: [(repo, args.work / kind / f"{repo.name}.csv") for repo in repos] for kind in ("groups", "copies", "units")}
        values |= paper_b(tool, [sample(export(tool, *pair), "genealogy") for pair in files["groups"]])
        values |= paper_d(tool, [sample(export(tool, *pair, "--rows", "fragment"), "genealogy") for pair in files["copies"]])
        values |= defects(tool, [units(tool, *pair) for pair in files["units"]])
        values |= clones_and_fixes(tool, repos, args.work) | agreement(tool, args.data, repos, args.work)
    args.output.write_text(template.substitute(values), encoding="utf-8")


if __name__ == "__main__":
    main()
