"""One repository, measured through each command beside jscpd."""
import io
import json
import shutil
import statistics
import subprocess
from collections import Counter
from functools import cached_property
from pathlib import Path

from measure import Cost, Word, median, once, output

#: For each language, jscpd's formats and the extensions that both tools are given.
LANGUAGES: dict[str, tuple[str, list[str]]] = {
    "C": ("c,c-header", ["c", "h"]),
    "C++": ("cpp,cpp-header,c-header", ["cc", "cpp", "cxx", "hh", "hpp", "h"]),
    "Java": ("java", ["java"]),
    "C#": ("csharp", ["cs"]),
    "Go": ("go", ["go"]),
    "Rust": ("rust", ["rs"]),
    "Python": ("python", ["py"]),
    "JavaScript": ("javascript,jsx", ["js", "jsx", "mjs", "cjs"]),
    "TypeScript": ("typescript,tsx", ["ts", "tsx"]),
}
JSCPD_EXACT = ["-k", "50", "-l", "5", "-m", "weak", "-s", "-r", "json"]
JSCPD_TYPE_3 = ["--ignore-identifiers=blind", "--ignore-literals", "--max-gap-lines", "2", "--similarity=0.7"]
SAMPLED_RELEASES = 6
SAMPLED_COMMITS = 9
UPSTREAM_COMMITS = 2000
EXPORT_FORMATS = ["csv", "arff", "libsvm", "jsonl", "parquet", "graphml", "dot"]


class Project:
    def __init__(self, repo: Path, clonefate: Path, jscpd: Path, scratch: Path) -> None:
        self.repo, self.clonefate, self.jscpd, self.scratch = repo, clonefate, jscpd, scratch
        self.store = scratch / "store.sqlite"
        self.cold_seconds = 0.0
        plan = json.loads(output([clonefate, "releases", repo, "--format", "json"]))
        self.name: str = plan["repo"]
        self.commits: list[str] = [release["commit"] for release in plan["releases"]]
        self.tags: list[str] = [release["name"] for release in plan["releases"] if release["name"] != "HEAD"]
        commit_of = {release["name"]: release["commit"] for release in plan["releases"]}
        tagged = [release for release in plan["releases"] if release["name"] != "HEAD" and release["predecessor"]]
        self.steps: list[tuple[str, str]] = [(commit_of[release["predecessor"]], release["commit"]) for release in tagged]
        found = Counter(path.rpartition(".")[2] for path in self.git("ls-tree", "-r", "--name-only", "HEAD").split("\n"))
        self.language = max(LANGUAGES, key=lambda name: sum(found[e] for e in LANGUAGES[name][1]))
        self.formats, self.extensions = LANGUAGES[self.language]
        others = sorted({e for _, extensions in LANGUAGES.values() for e in extensions} - set(self.extensions))
        self.same_files = ["-q", "--no-default-excludes", *(f"--exclude=*.{e}" for e in others)]

    def git(self, *words: str) -> str:
        return output(["git", "-C", self.repo, *words])

    def check_out(self, commit: str, folder: Path) -> Path:
        """Writes a commit's files of the main language. It asks for each blob, so a missing one is passed over."""
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        entries = [line.split("\t", 1) for line in self.git("ls-tree", "-rz", commit).split("\0") if line.startswith("100")]
        wanted = [(head.split()[2], path) for head, path in entries if path.rpartition(".")[2] in self.extensions]
        ids = "".join(f"{blob}\n" for blob, _ in wanted).encode()
        blobs = io.BytesIO(subprocess.run(["git", "-C", self.repo, "cat-file", "--batch"], input=ids, capture_output=True).stdout)
        for _, path in wanted:
            header = blobs.readline().split()
            if header[1] == b"blob" and ".." not in Path(path).parts:
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_bytes(blobs.read(int(header[2]) + 1)[:-1])
        return folder

    def peer(self, folder: Path, mode: list[str]) -> list[Word]:
        return [self.jscpd, folder, "-f", self.formats, *JSCPD_EXACT, *mode, "-o", self.scratch / "jscpd"]

    def ours(self, *words: Word) -> list[Word]:
        return [self.clonefate, *words, "--db", self.store, *self.same_files]

    @cached_property
    def tip(self) -> Path:
        return self.check_out("HEAD", self.scratch / "tip")

    @cached_property
    def peer_on_tip(self) -> Cost:
        return median(self.peer(self.tip, JSCPD_TYPE_3))

    def cold(self, *flags: str) -> Cost:
        return median(self.ours("scan", self.repo, *flags), lambda: self.store.unlink(missing_ok=True))

    def snapshot(self) -> dict[str, float]:
        clones = self.ours("clones", self.tip, "--format", "json")
        ours, peer = median(clones), self.peer_on_tip
        return {
            "seconds": ours.seconds,
            "type_3": peer.seconds / ours.seconds,
            "exact": median(self.peer(self.tip, [])).seconds / ours.seconds,
            "memory": peer.megabytes / ours.megabytes,
            "check": peer.seconds / self.check(),
            "release": peer.seconds / self.check_release(),
        }

    def check(self) -> float:
        """The median over recent commits that touch source."""
        paths = [f"*.{extension}" for extension in self.extensions]
        commits = self.git("rev-list", "--no-merges", "--min-parents=1", f"-{SAMPLED_COMMITS}", "HEAD", "--", *paths).split()
        return statistics.median(once(self.ours("check", "--repo", self.repo, "--base", f"{c}^", c)).seconds for c in commits)

    def check_release(self) -> float:
        """The release with the most commits among the last five."""
        size = {commit: int(self.git("rev-list", "--count", f"{base}..{commit}")) for base, commit in self.steps[-5:]}
        base, commit = max(self.steps[-5:], key=lambda step: size[step[1]])
        return median(self.ours("check", "--repo", self.repo, "--base", base, commit)).seconds

    def peer_on_history(self) -> tuple[float, float]:
        """jscpd's two modes on evenly spaced releases, scaled up to all of them."""
        count = min(SAMPLED_RELEASES, len(self.commits))
        type_3 = exact = 0.0
        for step in range(count):
            folder = self.check_out(self.commits[(2 * step + 1) * len(self.commits) // (2 * count)], self.scratch / "release")
            type_3 += once(self.peer(folder, JSCPD_TYPE_3)).seconds
            exact += once(self.peer(folder, [])).seconds
        return type_3 * len(self.commits) / count, exact * len(self.commits) / count

    def history(self) -> dict[str, float]:
        type_3, exact = self.peer_on_history()
        cold = self.cold()
        self.cold_seconds = cold.seconds
        packs = Path(self.git("rev-parse", "--path-format=absolute", "--git-path", "objects").strip()).rglob("*.pack")
        return {
            "releases": len(self.commits),
            "seconds": cold.seconds,
            "type_3": type_3 / cold.seconds,
            "exact": exact / cold.seconds,
            "megabytes": cold.megabytes,
            "store": self.store.stat().st_size / sum(pack.stat().st_size for pack in packs),
            "warm": cold.seconds / median(self.ours("scan", self.repo)).seconds,
            "one_more": cold.seconds / self.one_more_release(),
        }

    def one_more_release(self) -> float:
        """A scan whose store holds every release but the tip."""
        plan = json.loads(output([self.clonefate, "releases", self.repo, "--format", "json"]))
        tip = next(release for release in plan["releases"] if release["name"] == plan["tip"])
        once(self.ours("scan", self.repo))
        whole = self.scratch / "whole.sqlite"
        shutil.copy(self.store, whole)
        # An untagged tip is dropped by a scan that goes without it; a tagged one must never have been seen.
        if tip["name"] != "HEAD":
            self.store.unlink()
        once(self.ours("scan", self.repo, "--until", tip["predecessor"]))
        before = shutil.copy(self.store, self.scratch / "before.sqlite")
        seconds = median(self.ours("scan", self.repo), lambda: shutil.copy(before, self.store)).seconds
        shutil.move(whole, self.store)
        return seconds

    def reports(self) -> dict[str, float]:
        """Each report's time over a warm scan's."""
        scan = json.loads(output(self.ours("scan", self.repo, "--format", "json")))
        commands = {
            "show": self.ours("show", scan["risks"][0]["genealogy"], "--repo", self.repo),
            "html": self.ours("scan", self.repo, "--format", "html"),
            **{name: self.ours("export", self.repo, "-o", self.scratch / f"rows.{name}") for name in EXPORT_FORMATS},
        }
        warm = median(self.ours("scan", self.repo)).seconds
        return {"warm": warm, **{name: median(command).seconds / warm for name, command in commands.items()}}

    def upstream(self) -> dict[str, float]:
        """An old commit against the tip. It lies in the newer half of the history, whose start may hold no code."""
        commits = self.git("rev-list", "--first-parent", "HEAD").split()
        commits = commits[:min(UPSTREAM_COMMITS, len(commits) // 2) + 1]
        ours = once([self.clonefate, "upstream", commits[-1], "--repo", self.repo, "--from", "HEAD", "-q"])
        theirs = once(["git", "-C", self.repo, "cherry", commits[-1], "HEAD"])
        return {"commits": len(commits) - 1, "cpu": ours.cpu_seconds, "megabytes": ours.megabytes, "git": theirs.cpu_seconds}

    def threads(self) -> dict[str, float]:
        clones = self.ours("clones", self.tip, "--format", "json")
        two = self.cold("--threads", "2").seconds
        return {
            "scan": self.cold("--threads", "1").seconds / two,
            "clones": median([*clones, "--threads", "1"]).seconds / median([*clones, "--threads", "2"]).seconds,
            "blocks": self.cold("--threads", "2", "--granularity", "block").seconds / two,
        }
