"""Builds this platform's wheel and archive into target/dist. Needs cargo, and maturin in the same environment."""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
WINDOWS = sys.platform == "win32"
COMPLETIONS = {"bash": "clonefate.bash", "fish": "clonefate.fish", "powershell": "_clonefate.ps1", "zsh": "_clonefate"}
NOTICES = ("COPYING", "COPYRIGHT", "LICENCE", "LICENSE", "NOTICE")


def output(*command: str | Path) -> str:
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def third_party_notices(packages: list[dict[str, Any]]) -> str:
    """The licences of the crates in the binary, and of the C libraries that they bundle."""
    tree = output("cargo", "tree", "--locked", "--edges=normal,no-proc-macro", "--prefix=none", "--format={p}")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    parts = []
    for package in packages:
        if package["source"] and (package["name"], f"v{package['version']}") in linked:
            folder = Path(package["manifest_path"]).parent
            files = [path for path in sorted(folder.rglob("*")) if path.name.upper().startswith(NOTICES)]
            parts.append(f"==== {package['name']} {package['version']} ({package['license']})")
            parts += [path.read_text("utf-8", "replace") for path in files if path.is_file()]
    return "\n\n".join(parts)


def main() -> None:
    host = output("rustc", "--print", "host-tuple").strip()
    metadata = json.loads(output("cargo", "metadata", "--locked", "--format-version=1", f"--filter-platform={host}"))
    version = next(package["version"] for package in metadata["packages"] if package["name"] == "clonefate")
    dist = ROOT / "target" / "dist"
    shutil.rmtree(dist, ignore_errors=True)
    subprocess.run([sys.executable, "-m", "maturin", "build", "--release", "--out", dist], cwd=ROOT, check=True)
    binary = Path(metadata["target_directory"]) / "release" / ("clonefate.exe" if WINDOWS else "clonefate")

    name = f"clonefate-{version}-{host}"
    with tempfile.TemporaryDirectory() as staging:
        folder = Path(staging) / name
        (folder / "completions").mkdir(parents=True)
        for path in [binary, ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "LICENSE"]:
            shutil.copy(path, folder)
        shutil.copytree(ROOT / "docs", folder / "docs")
        (folder / "THIRD-PARTY-NOTICES").write_text(third_party_notices(metadata["packages"]), "utf-8")
        output(binary, "man", "--into", folder / "man")
        for shell, file in COMPLETIONS.items():
            (folder / "completions" / file).write_text(output(binary, "completions", shell), "utf-8")
        print(shutil.make_archive(str(dist / name), "zip" if WINDOWS else "gztar", staging, name))


if __name__ == "__main__":
    main()
