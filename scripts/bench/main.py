#!/usr/bin/env python3
"""Times clonefate beside jscpd on a folder of repositories, and writes the speed tables of the benchmarks page."""
import argparse
import os
import platform
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import median_low

import growth
from measure import output
from project import EXPORT_FORMATS, Project

START, END = "<!-- speed: written by make bench -->", "<!-- speed: end -->"
#: Only a history that is scanned in this time is scanned again and again.
QUICK_SECONDS = 8
Column = tuple[str, str, str, str]


def native_jscpd() -> Path:
    """The binary behind jscpd's Node launcher, so that Node's start-up is not counted."""
    launcher = shutil.which("jscpd") or sys.exit("jscpd is not installed; run `npm install -g jscpd@5`")
    package = next(folder for folder in Path(launcher).resolve().parents if folder.name == "jscpd")
    return next(package.parent.glob("**/jscpd-*/bin/jscpd"))


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def section(
    title: str, projects: list[Project], measure: Callable[[Project], dict[str, float]], columns: list[Column], brief: bool = False
) -> str:
    """A table with a row for each project, or if brief only their range. A column is its key, title, number format and target."""
    measured = {}
    for project in projects:
        name = f"{project.name} ({project.language})"
        measured[name] = measure(project)
        print(title, name, measured[name], file=sys.stderr)
    if brief:
        picks: dict[str, Callable[[list[float]], float]] = {"lowest": min, "median": median_low, "highest": max}
        each = list(measured.values())
        measured = {name: {key: pick([one[key] for one in each]) for key, *_ in columns} for name, pick in picks.items()}
    rows = [["*target*", *(f"*{target}*" if target else "" for *_, target in columns)]]
    rows += [[name, *(form.format(values[key]) for key, _, form, _ in columns)] for name, values in measured.items()]
    return f"### {title}\n\n" + table(["", *(name for _, name, _, _ in columns)], rows)


def measure_all(projects: list[Project], in_depth: list[Project], scratch: Path) -> list[str]:
    times = "{:.1f}×"
    sections = [
        section("One snapshot: how many times faster than jscpd", projects, Project.snapshot, [
            ("seconds", "`clones`, seconds", "{:.2f}", ""),
            ("type_3", "against Type-3 mode", times, "12×"),
            ("exact", "against exact mode", times, ""),
            ("memory", "less memory", times, "2×"),
            ("check", "`check`, a commit", times, "8×"),
            ("release", "`check`, a release", times, "0.5×"),
        ]),
        section("A whole history: how many times faster", in_depth, Project.history, [
            ("releases", "releases", "{:.0f}", ""),
            ("seconds", "cold `scan`, seconds", "{:.1f}", ""),
            ("type_3", "than jscpd's Type-3 mode", times, "25×"),
            ("exact", "than its exact mode", times, ""),
            ("warm", "nothing new, than cold", "{:.0f}×", "10×"),
            ("one_more", "one new release, than cold", times, "5×"),
            ("megabytes", "peak MB", "{:.0f}", "1,000"),
            ("store", "store over pack", "{:.2f}", "1"),
        ]),
        section("Reports: time over that of a warm `scan`", in_depth, Project.reports, [
            ("warm", "warm `scan`, seconds", "{:.2f}", ""),
            *((name, name, "{:.1f}", "2") for name in ["show", "html", *EXPORT_FORMATS]),
        ], brief=True),
        section("`upstream`: an old commit against the tip", in_depth, Project.upstream, [
            ("commits", "commits", "{:.0f}", "2,000"),
            ("cpu", "CPU seconds", "{:.1f}", "10"),
            ("megabytes", "peak MB", "{:.0f}", "500"),
            ("git", "`git cherry`, CPU seconds", "{:.2f}", ""),
        ], brief=True),
    ]
    quick = [project for project in in_depth if project.cold_seconds < QUICK_SECONDS] or in_depth[:1]
    sections.append(section("Threads and blocks", quick, Project.threads, [
        ("scan", "`scan`, two threads against one", times, "1.7×"),
        ("clones", "`clones`, the same", times, "1.7×"),
        ("blocks", "`scan` with blocks, time over functions", "{:.1f}", ""),
    ], brief=True))
    grown = [growth.releases(max(quick, key=lambda project: len(project.tags))), growth.files(projects, scratch)]
    grown += [growth.copies(projects[0].clonefate, scratch, gapped) for gapped in (False, True)]
    rows = [[*texts, times.format(time), times.format(memory)] for *texts, time, memory in grown]
    return [*sections, "### Ten times the input\n\n" + table(["", "size", "at the larger", "time", "memory"], rows)]


def main() -> None:
    cli = argparse.ArgumentParser(description=__doc__)
    cli.add_argument("repos", type=Path, help="a folder with one repository in each subfolder")
    cli.add_argument("--histories", nargs="*", help="the projects whose whole history is timed (default: all)")
    cli.add_argument("--bin", type=Path, default=Path("target/release/clonefate"))
    cli.add_argument("--page", type=Path, default=Path("docs/benchmarks.md"))
    args = cli.parse_args()
    jscpd = native_jscpd()
    with tempfile.TemporaryDirectory() as folder:
        projects = []
        for repo in sorted(path for path in args.repos.iterdir() if path.is_dir()):
            (scratch := Path(folder, "projects", repo.name)).mkdir(parents=True)
            projects.append(Project(repo, args.bin.resolve(), jscpd, scratch))
        in_depth = [project for project in projects if not args.histories or project.name in args.histories]
        if not in_depth:
            sys.exit(f"{args.repos} holds none of the repositories to time")
        sections = measure_all(projects, in_depth, Path(folder))
    machine = f"Measured on {os.cpu_count()} {platform.machine()} cores under {platform.system()}, beside {output([jscpd, '--version']).strip()}."
    before, _, rest = args.page.read_text().partition(START)
    args.page.write_text("\n\n".join([before + START, machine, *sections, END + rest.partition(END)[2]]))


if __name__ == "__main__":
    main()
