#!/usr/bin/env python3
"""Times a 10-fold run of each learner and recipe beside Weka's nearest equivalent.

Both sides run on one thread and are measured in CPU seconds. clonefate's time is that of the whole
process, reading the table and the baselines included; Weka's is its main thread's, for the folds alone.
"""

from __future__ import annotations

import argparse
import json
import resource
import shlex
import subprocess
from dataclasses import asdict, dataclass
from pathlib import Path

TABLES = ("KC1", "JM1")


def nested(command: str) -> str:
    """Quotes a command so that Weka reads it as the value of one option."""
    return '"' + command.replace("\\", "\\\\").replace('"', '\\"') + '"'


def filtered(filters: list[str], learner: str) -> str:
    """A Weka classifier that fits `filters` on the training rows before `learner`."""
    chain = "weka.filters.MultiFilter " + " ".join(f"-F {nested(one)}" for one in filters)
    return f"{META}.FilteredClassifier -F {nested(chain)} {wrapped(learner)}"


def wrapped(learner: str) -> str:
    """The options that hand `learner` to a meta classifier."""
    name, _, options = learner.partition(" ")
    return f"-W {name} -- {options}"


def selection(evaluator: str, search: str) -> str:
    """Weka's attribute selection as a filter."""
    evaluator, search = (nested(f"weka.attributeSelection.{part}") for part in (evaluator, search))
    return f"weka.filters.supervised.attribute.AttributeSelection -E {evaluator} -S {search}"


META = "weka.classifiers.meta"
J48 = "weka.classifiers.trees.J48"
BAYES = "weka.classifiers.bayes.NaiveBayes"
KNN = "weka.classifiers.lazy.IBk -K 5"
LOGISTIC = "weka.classifiers.functions.Logistic"
SMO = "weka.classifiers.functions.SMO -M -K " + nested("weka.classifiers.functions.supportVector.RBFKernel -G 1")
ADABOOST = f"{META}.AdaBoostM1 -I 20 -W {J48}"
VOTE = f"{META}.Vote -B {nested(KNN)} -B {J48} -B {nested(SMO)}"
UNDERSAMPLE = "weka.filters.supervised.instance.SpreadSubsample -M"
WRAPPER = selection(f"WrapperSubsetEval -F 5 -T -1 -E AUC -B {J48}", "GreedyStepwise")


@dataclass(frozen=True)
class Case:
    """One learner or recipe, and how many of Weka's ten folds are run on each of TABLES."""

    flag: str
    name: str
    weka: str
    folds: tuple[int, int]


CASES = (
    Case("--learner", "c45", J48, (10, 10)),
    Case("--learner", "su-c45", J48, (10, 10)),
    Case("--learner", "naive-bayes", BAYES, (10, 10)),
    Case("--learner", "knn", KNN, (10, 10)),
    Case("--learner", "logistic", LOGISTIC, (10, 10)),
    Case("--learner", "mlp", "weka.classifiers.functions.MultilayerPerceptron", (2, 1)),
    Case("--learner", "svm", SMO, (10, 1)),
    Case("--learner", "ripper", "weka.classifiers.rules.JRip", (10, 10)),
    Case("--learner", "random-tree", "weka.classifiers.trees.RandomTree", (10, 10)),
    Case("--learner", "random-forest", "weka.classifiers.trees.RandomForest", (10, 2)),
    Case("--learner", "bagging", f"{META}.Bagging -W {J48}", (10, 2)),
    Case("--learner", "adaboost", ADABOOST, (10, 2)),
    Case("--learner", "vote", VOTE, (10, 1)),
    Case("--learner", "stacking", f"{META}.Stacking -X 5 -B {J48} -B {BAYES} -M {LOGISTIC}", (10, 2)),
    Case(
        "--learner",
        "boosted-trees",
        f"{META}.LogitBoost -I 100 -H 0.06 -W weka.classifiers.trees.REPTree -- -L 4 -P",
        (10, 2),
    ),
    Case("--recipe", "rmio-su-c45", filtered([selection("ReliefFAttributeEval", "Ranker -N 10")], J48), (10, 1)),
    Case("--recipe", "igr-sffs", filtered([selection("GainRatioAttributeEval", "Ranker -N 11"), WRAPPER], J48), (3, 1)),
    Case(
        "--recipe",
        "evolution-adaboost",
        filtered([selection("CfsSubsetEval", "BestFirst"), f"{UNDERSAMPLE} 1"], ADABOOST),
        (10, 10),
    ),
    Case("--recipe", "svm-harm", SMO, (10, 1)),
    Case(
        "--recipe",
        "rsmote-pca-vote",
        filtered([f"{UNDERSAMPLE} 5", "weka.filters.unsupervised.attribute.PrincipalComponents"], VOTE),
        (10, 1),
    ),
)


@dataclass(frozen=True)
class Timing:
    """CPU seconds for ten folds; `ratio` is how many times faster clonefate is."""

    table: str
    name: str
    clonefate: float
    weka: float
    weka_folds: int
    ratio: float


def time_clonefate(binary: Path, table: Path, case: Case) -> float:
    """The CPU seconds of one `learn evaluate`."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [str(binary), "learn", "evaluate", str(table), case.flag, case.name, "--threads", "1", "--quiet"]
    command += ["--cutoff", "0.5"]  # as Weka has it
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def time_weka(jars: Path, table: Path, weka: str, folds: int, cache: Path) -> float:
    """Weka's CPU seconds. They are kept in `cache`, since some runs take minutes."""
    known: dict[str, float] = json.loads(cache.read_text()) if cache.exists() else {}
    key = f"{table.name} {folds} {weka}"
    if key not in known:
        java = ["java", "--add-opens", "java.base/java.lang=ALL-UNNAMED", "-cp", f"{jars}/*"]
        harness = str(Path(__file__).with_name("WekaTime.java"))
        command = [*java, harness, str(table), str(folds), *shlex.split(weka)]
        known[key] = float(subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()[-1])
        cache.parent.mkdir(parents=True, exist_ok=True)
        cache.write_text(json.dumps(known, indent=1))
    return known[key]


def measure(binary: Path, data: Path, jars: Path, cache: Path) -> list[Timing]:
    """Times every case on every table."""
    timings = []
    for index, name in enumerate(TABLES):
        table = data / "nasa" / f"{name}.arff"
        for case in CASES:
            ours = time_clonefate(binary, table, case)
            theirs = time_weka(jars, table, case.weka, case.folds[index], cache)
            timings.append(Timing(name, case.name, ours, theirs, case.folds[index], theirs / ours))
    return timings


def main() -> None:
    """Prints the timings as a Markdown table or as JSON."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clonefate", type=Path, default=Path("target/release/clonefate"), help="the binary")
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds nasa/KC1.arff and JM1.arff")
    parser.add_argument("--weka", type=Path, required=True, help="the folder with weka.jar and the jars it needs")
    parser.add_argument("--cache", type=Path, default=Path("target/weka-times.json"), help="Weka's kept times")
    parser.add_argument("--json", action="store_true", help="print JSON")
    args = parser.parse_args()
    timings = measure(args.clonefate, args.data, args.weka, args.cache)
    if args.json:
        print(json.dumps([asdict(timing) for timing in timings], indent=1))
        return
    print("| table | learner or recipe | clonefate, s | Weka, s | times faster |\n| --- | --- | --- | --- | --- |")
    for row in timings:
        scaled = "" if row.weka_folds == 10 else f" (from {row.weka_folds} of 10 folds)"
        print(f"| {row.table} | `{row.name}` | {row.clonefate:.3f} | {row.weka:.2f}{scaled} | {row.ratio:.1f} |")


if __name__ == "__main__":
    main()
