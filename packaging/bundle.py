"""Builds the offline bundle in `dist/`, with its icon, its third-party licences and its desktop files."""

import ast
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from importlib.metadata import Distribution, distribution
from pathlib import Path

from packaging.requirements import Requirement

from dagstudio.drawing.qt import ensure_application
from dagstudio.ui.style import icon

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
BUILD, BUNDLE = ROOT / "build", ROOT / "dist" / "dagstudio"
LICENCE_WORDS = ("LICENSE", "LICENCE", "COPYING", "NOTICE")
QT_NOTICE = """Qt and PySide6 are used under the GNU Lesser General Public License, version 3. They are separate
shared libraries in _internal/PySide6, which you may replace. Their source is at https://code.qt.io.
"""


def dependencies() -> list[Distribution]:
    names, found = ["dagstudio"], {}
    for name in names:
        package = distribution(name)
        if package.name not in found:
            found[package.name] = package
            wanted = map(Requirement, package.requires or ())
            names += [
                need.name for need in wanted if need.marker is None or need.marker.evaluate({"extra": ""})
            ]
    return [found[name] for name in sorted(found, key=str.lower)]


def python_licences() -> Iterator[tuple[str, str]]:
    for package in dependencies():
        files = [
            file for file in package.files or () if any(word in str(file).upper() for word in LICENCE_WORDS)
        ]
        texts = [
            Path(str(file.locate())).read_text("utf-8", "replace")
            for file in files
            if file.suffix not in (".py", ".pyc")
        ]
        declared = [
            text for key in ("License-Expression", "License") for text in package.metadata.get_all(key) or ()
        ]
        yield f"{package.name} {package.version}", "\n\n".join(texts or declared)
    homes = (Path(os.__file__).parent, Path(sys.base_prefix))
    for file in [home / "LICENSE.txt" for home in homes if (home / "LICENSE.txt").is_file()][:1]:
        yield f"Python {sys.version.split()[0]}", file.read_text("utf-8")


def system_licences() -> Iterator[tuple[str, str]]:
    """Of the libraries that PyInstaller took from a Debian-like system, and the texts that they refer to."""
    if not shutil.which("dpkg-query"):
        return
    (contents,) = ast.literal_eval((BUILD / "dagstudio" / "COLLECT-00.toc").read_text("utf-8"))
    libraries = [
        f"*/{Path(source).name}" for _, source, _ in contents if source.startswith(("/lib", "/usr/lib"))
    ]
    owners = subprocess.run(
        ["dpkg-query", "--search", *libraries], capture_output=True, text=True, check=False
    ).stdout
    notices = [
        Path("/usr/share/doc", name, "copyright")
        for name in sorted({line.partition(":")[0] for line in owners.splitlines()})
    ]
    yield from (
        (notice.parent.name, notice.read_text("utf-8", "replace")) for notice in notices if notice.is_file()
    )
    yield from (
        (text.name, text.read_text("utf-8"))
        for text in sorted(Path("/usr/share/common-licenses").iterdir())
        if not text.is_symlink()
    )


def strip_symbols() -> None:
    """Only where that saves much, as `strip` has been known to damage the libraries of wheels."""
    if sys.platform == "linux" and shutil.which("strip"):
        names = ("libpython*", "llvmlite/binding/*.so", "python3*/lib-dynload/*.so")
        libraries = [file for name in names for file in (BUNDLE / "_internal").glob(name)]
        subprocess.run(["strip", *libraries], check=True)


def main() -> None:
    BUILD.mkdir(exist_ok=True)
    ensure_application()
    for ending in ("ico", "icns"):
        icon("dagstudio").pixmap(128).save(str(BUILD / f"dagstudio.{ending}"))
    subprocess.run(
        [sys.executable, "-m", "PyInstaller", "--noconfirm", "--log-level", "WARN", HERE / "dagstudio.spec"],
        cwd=ROOT,
        check=True,
    )
    strip_symbols()
    sections = (
        f"{'=' * 100}\n{title}\n{'=' * 100}\n{text}\n"
        for title, text in (*python_licences(), *system_licences())
    )
    notices = "\n".join([QT_NOTICE, *sections])
    for folder in (BUNDLE, *BUNDLE.parent.glob("*.app/Contents/Resources")):
        (folder / "THIRD-PARTY-LICENCES.txt").write_text(notices, "utf-8")
        shutil.copy(ROOT / "LICENSE", folder)
    if sys.platform == "linux":
        shutil.copytree(HERE / "linux", BUNDLE, dirs_exist_ok=True)
        shutil.copy(ROOT / "resources" / "icons" / "dagstudio.svg", BUNDLE)
    print(f"The bundle is in {BUNDLE.parent}.")


if __name__ == "__main__":
    main()
