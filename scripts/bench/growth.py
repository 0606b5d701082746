"""How time and memory grow with ten times the releases, the files and the copies in one group."""
import random
import shutil
from collections.abc import Callable
from pathlib import Path

from measure import Word, median
from project import Project

Row = tuple[str, str, str, float, float]


def tenfold(name: str, size: int, command: Callable[[int], list[Word]], prepare: Callable[[], object] = lambda: None) -> Row:
    small, large = (median(command(n), prepare) for n in (size // 10, size))
    return name, f"{size // 10:,} to {size:,}", f"{large.seconds:.2f} s, {large.megabytes:.0f} MB", large.seconds / small.seconds, large.megabytes / small.megabytes


def releases(project: Project) -> Row:
    """The latest tenth of a project's tagged releases, and all of them."""

    def scan(count: int) -> list[Word]:
        return project.ours("scan", project.repo, *(f"--tags={name}" for name in project.tags[-count:]))

    return tenfold(f"releases of {project.name}", len(project.tags), scan, lambda: project.store.unlink(missing_ok=True))


def files(projects: list[Project], scratch: Path) -> Row:
    """The tips of all projects in one tree, and a random tenth of its files."""
    for project in projects:
        project.check_out("HEAD", scratch / "all" / project.name)
    paths = sorted(path for path in (scratch / "all").rglob("*") if path.is_file())
    lines = sum(path.read_bytes().count(b"\n") for path in paths)
    (scratch / "tenth").mkdir()
    for number, path in enumerate(random.Random(1).sample(paths, len(paths) // 10)):
        shutil.copy(path, scratch / "tenth" / f"{number}{path.suffix}")

    def clones(count: int) -> list[Word]:
        return [projects[0].clonefate, "clones", scratch / ("all" if count == len(paths) else "tenth"), "--no-default-excludes"]

    return tenfold(f"files ({lines / 1e6:.1f} million lines)", len(paths), clones)


def copies(clonefate: Path, scratch: Path, gapped: bool) -> Row:
    """One group of renamed copies, or of copies that each have other statements too."""

    def function(number: int) -> str:
        extras = [f"log{bit}(item, {'n, ' * bit}0);" for bit in range(12) if gapped and number >> bit & 1]
        steps = [f"if (item->field{step} > n)\nsum += weigh(item, {step}, n);" for step in range(14)]
        return "\n".join([f"int copy{number}(struct item *item, int n)\n{{\nint sum = 0;", *steps, *extras, "return sum;\n}\n"])

    def clones(count: int) -> list[Word]:
        file = scratch / f"copies{count}.c"
        file.write_text("".join(map(function, range(count))))
        return [clonefate, "clones", file]

    return tenfold(f"{'Type-3' if gapped else 'Type-2'} copies in one group", 10_000, clones)
