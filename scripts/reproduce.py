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
from pathlib import Path
from statistics import fmean
from string import Template
from typing import Any

Json = dict[str, Any]

NASA = ("CM1", "KC1", "KC3", "MC1", "MW1", "PC1", "PC2", "PC3", "PC4", "PC5")
SCORES = {"accuracy": "accuracy", "precision": "precision", "recall": "recall", "f1": "F1", "auc": "AUC", "g_mean": "G-mean"}
BASELINES = ("*flag everything*", "*best single feature*")
SAMPLE_ROWS = 3000
# Searching round six learners is the dearest run, so it judges subsets on fewer rows and folds.
LIGHT_SEARCH = "sffs:rows=600,folds=3"
HALSTEAD = "static_halstead_*"


@dataclass(frozen=True)
class Tool:
    """The clonefate binary."""

    binary: Path

    def run(self, *args: object) -> str:
        """The output of a command that must succeed."""
        words = [str(arg) for arg in args]
        print("clonefate", *words, file=sys.stderr, flush=True)
        return subprocess.run([str(self.binary), *words], check=True, stdout=subprocess.PIPE, text=True).stdout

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
        cells = [mean(part[score] for part in found[name].get(protocol, [])) for protocol, score in columns]
        ours, *trivial = (float(mean(part["auc"] for part in found[one]["honest"])) for one in (name, *BASELINES))
        return [name, *cells, "" if name in BASELINES else "yes" if ours > max(trivial) else "**no**"]

    header = ["", *(f"{protocol} {SCORES[score]}" for protocol, score in columns), "honest AUC beats the baselines"]
    return table(header, map(row, sorted(found, key=lambda name: name in BASELINES)))


def verdict(runs: Sequence[Json]) -> str:
    """On how many tables the first candidate beats the baselines under the honest protocol."""
    results = [side["results"][0] for run in runs if (side := run.get("honest", run))["protocol"] == "honest"]
    wins = {score: sum(score not in result["not_above_baseline"] for result in results) for score in ("auc", "f1")}
    return (
        f"Under the honest protocol `{results[0]['name']}` beats both trivial baselines on AUC in {wins['auc']} of "
        f"{len(results)} cases, and on F1 in {wins['f1']}."
    )


def by_system(names: Sequence[str], runs: Sequence[Json], scores: Sequence[str]) -> str:
    """The first candidate on each clone dataset."""

    def row(name: str, run: Json) -> list[str]:
        honest = run.get("honest")
        sides = [honest["scores"], honest["baselines"][1]["scores"]] if honest else [{}, {}]
        published = [mean([run["scores"][score]]) for score in scores]
        after = [mean([side.get(score)]) for score in ("f1", "auc") for side in sides]
        return [name, f"{run['data']['rows']:,}", *published, *after]

    honest = ["honest F1", "*single feature's*", "honest AUC", "*single feature's*"]
    return table(["system", "rows", *(f"published {SCORES[score]}" for score in scores), *honest], map(row, names, runs))


def paper_a(tool: Tool, data: Path) -> dict[str, str]:
    """RMIO and SU-C4.5 on the code smell tables."""
    recipes = "rmio-su-c45,rmio-su-c45:learner=c45"
    tables = sorted((data / "smells").glob("*.csv"))
    runs = [tool.both(path, "--recipe", recipes, "--learner", "su-c45,c45,ripper,naive-bayes") for path in tables]
    return {"a_table": compare([runs], ("precision", "recall", "f1", "auc")), "a_verdict": verdict(runs)}


def paper_b(tool: Tool, samples: Sequence[Path]) -> dict[str, str]:
    """IGR-SFFS on the clone datasets."""
    scores = ("accuracy", "f1", "auc")
    runs = [tool.both(path, "--recipe", "igr-sffs", "--learner", "c45") for path in samples]
    rivals = [
        [tool.both(path, "--step", step, "--learner", "c45") for path in samples]
        for step in ("pearson", "gain-ratio", LIGHT_SEARCH.replace("sffs", "best-first"))
    ]
    learners = "naive-bayes,knn,c45,ripper,bagging:rounds=5,random-forest:trees=10"
    searched = tool.both(*samples, "--step", "gain-ratio", "--step", LIGHT_SEARCH, "--learner", learners)
    for result in searched["results"] + searched["honest"]["results"]:
        result["name"] = result["name"].replace(f"gain-ratio + {LIGHT_SEARCH}", "igr-sffs")
    return {
        "b_systems": by_system([path.stem for path in samples], runs, scores),
        "b_kept": f"{fmean(run['results'][0]['features'] for run in runs):.1f} of {len(runs[0]['data']['features'])}",
        "b_selectors": compare([runs, *rivals], scores),
        "b_learners": compare([[searched], [tool.both(*samples, "--learner", learners)]], scores),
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
        "c_table": compare([runs], ("precision", "recall", "f1", "auc"), by_part=True),
        "c_pairs": str(sum(len(run["parts"]) for run in runs)),
        "c_cfs": ", ".join(chosen),
        "c_verdict": verdict(runs),
    }


def paper_d(tool: Tool, samples: Sequence[Path]) -> dict[str, str]:
    """The SVM on the clone datasets."""
    scores = ("precision", "recall", "auc")
    groups = [word for group in ("static_*", HALSTEAD, "evolution_*") for word in ("--leave-out", group)]
    runs = [tool.both(path, "--recipe", "svm-harm", "--learner", "logistic", *groups) for path in samples]
    return {
        "d_systems": by_system([path.stem for path in samples], runs, scores),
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
        "e_shuffled": compare([shuffled], scores),
        "e_verdict": verdict(runs),
    }


def sample(tool: Tool, repo: Path, work: Path) -> Path:
    """Exports a repository, and keeps whole genealogies, in the order of a hash, up to SAMPLE_ROWS rows."""
    exported, sampled = work / f"{repo.name}.all.csv", work / f"{repo.name}.csv"
    tool.run("export", repo, "-o", exported, "--quiet")
    with exported.open(newline="", encoding="utf-8") as source:
        header, *rows = csv.reader(source)
    column = header.index("genealogy")
    sizes, kept, room = Counter(row[column] for row in rows), set(), SAMPLE_ROWS
    for genealogy in sorted(sizes, key=lambda name: zlib.crc32(name.encode())):
        room -= sizes[genealogy]
        if room < 0:
            break
        kept.add(genealogy)
    with sampled.open("w", newline="", encoding="utf-8") as target:
        csv.writer(target).writerows([header, *(row for row in rows if row[column] in kept)])
    return sampled


def main() -> None:
    """Writes the page."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds nasa, promise and smells")
    parser.add_argument("repos", type=Path, nargs="?", help="a folder of git repositories, for papers B and D")
    parser.add_argument("--clonefate", type=Path, default=Path("target/release/clonefate"), help="the binary")
    parser.add_argument("--work", type=Path, default=Path("target/reproduce"), help="where clone datasets go")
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
        args.work.mkdir(parents=True, exist_ok=True)
        samples = [sample(tool, repo, args.work) for repo in sorted(args.repos.iterdir()) if repo.is_dir()]
        values |= paper_d(tool, samples) | paper_b(tool, samples)
    args.output.write_text(template.substitute(values), encoding="utf-8")


if __name__ == "__main__":
    main()
