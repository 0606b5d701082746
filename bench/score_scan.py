#!/usr/bin/env python3
"""Scores the order of `clonefate scan` on the missed fixes that stood for a year or more.

  score_scan.py --repos '../clones/{owner}+{name}' [--bin target/release/clonefate] [-v]

Each project is scanned as it was on the eve of the late fix, and a case counts if its copy is among the first 20 findings.
"""

import argparse
import json
import subprocess
from pathlib import Path

from score_check import MAX_SPAN, Json, points_at, rows

FIRST = 20


def rank(binary: str, repos: str, case: Json) -> int | None:
    """The place of the case's finding, from 1."""
    owner, name = case["repo"].split("/")
    repo, eve = repos.format(owner=owner, name=name), case["later_commit"] + "^"
    found = json.loads(subprocess.check_output([binary, "scan", repo, "--until", eve, "--format", "json", "--quiet"]))["findings"]
    # The copy has moved since the first fix, so its place is where the late fix changed the file.
    diff = subprocess.check_output(["git", "-C", repo, "diff", "-U0", eve, case["later_commit"]], text=True, errors="replace")
    path, mended = "", []
    for line in diff.splitlines():
        if line.startswith("--- a/"):
            path = line.removeprefix("--- a/").rstrip("\t")
        elif line.startswith("@@ -"):
            mended.append({"missed_path": path, "missed_line": int(line[4:].split()[0].split(",")[0])})
    hits = (at for at, it in enumerate(found, 1) if any(points_at(it, place, MAX_SPAN) for place in mended) and it["made"]["commit"] == case["fix_commit"])
    return next(hits, None)


if __name__ == "__main__":
    cli = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    cli.add_argument("--repos", required=True, help="where each repository is, with {owner} and {name} filled in")
    cli.add_argument("--bin", default="target/release/clonefate")
    cli.add_argument("-v", "--verbose", action="store_true")
    args = cli.parse_args()
    ranks = []
    for case in rows(Path(__file__).with_name("missed_fixes.jsonl")):
        if case["days_missed"] >= 365:
            ranks.append(rank(args.bin, args.repos, case))
            if args.verbose:
                print(case["repo"], case["fix_commit"][:12], ranks[-1], flush=True)
    print(f"in the first {FIRST}: {sum(it is not None and it <= FIRST for it in ranks)}/{len(ranks)}, listed: {sum(it is not None for it in ranks)}")
