"""What Windows does differently, imitated so that it is tested everywhere, and what installing relies on."""

import io
import re
import sys
import tomllib
from dataclasses import replace
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

import dagstudio
from dagstudio import disk, progress
from dagstudio.api.loading import load
from dagstudio.cli.data_options import progress_line
from dagstudio.graph import FormatError
from dagstudio.project.settings import DataLink, Reading

ROOT = Path(__file__).parents[1]


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(disk, "_IS_WINDOWS", True)
    monkeypatch.setattr(disk, "_PAUSES", (0, 0, 0))


def hold_files(monkeypatch, refusals):
    move, answers = Path.replace, iter([False] * refusals + [True])

    def held(draft, target):
        if not next(answers):
            raise PermissionError(13, "Access is denied")
        return move(draft, target)

    monkeypatch.setattr(Path, "replace", held)


def test_saving_outwaits_a_virus_scanner(windows, monkeypatch, tmp_path):
    hold_files(monkeypatch, 2)
    disk.write_bytes(tmp_path / "report.docx", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"new"]


def test_a_file_that_word_holds_is_kept_and_the_reason_given(windows, monkeypatch, tmp_path):
    (tmp_path / "report.docx").write_bytes(b"old")
    hold_files(monkeypatch, 99)
    with pytest.raises(FormatError, match="open in another program"):
        disk.write_bytes(tmp_path / "report.docx", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


@pytest.mark.parametrize("name", ["con.docx", "NUL", "Aux.old.svg", "hormone: death.docx", "why?.png"])
def test_names_that_windows_reserves_are_refused(windows, tmp_path, name):
    with pytest.raises(FormatError, match="no file of this name"):
        disk.write_bytes(tmp_path / name, b"")
    disk.write_bytes(tmp_path / "control.docx", b"")
    assert [path.name for path in tmp_path.iterdir()] == ["control.docx"]


def test_the_linked_file_under_another_spelling_keeps_its_reading(tmp_path):
    (tmp_path / "trial.csv").write_text("x,y\n1,77\n2,3\n3,4\n")
    other = tmp_path / "TRIAL.csv"
    if not other.exists():
        other.hardlink_to(tmp_path / "trial.csv")
    link = DataLink(str(tmp_path / "trial.csv"), reading=Reading(missing=("77",)))
    model = replace(dagstudio.parse("dag { x -> y }"), data=link)
    assert load(other, model).reading.missing == ("77",)


def test_the_progress_line_needs_no_escape_codes(monkeypatch):
    console = io.StringIO()
    monkeypatch.setattr(console, "isatty", lambda: True, raising=False)
    monkeypatch.setattr(sys, "stderr", console)
    with progress_line():
        progress.report(progress.Progress("Reading a long name"))
        progress.report(progress.Progress("Fitting", 0.5))
    line, seen = "", []
    for part in console.getvalue().split("\r"):
        line = part + line[len(part) :]
        seen.append(line.strip())
    assert list(filter(None, dict.fromkeys(seen))) == ["Reading a long name…", "Fitting 50%"] and not seen[-1]


def test_every_imported_library_is_declared():
    def plain(requirement):
        return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")

    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    declared = {
        *map(plain, project["dependencies"]),
        "distributed",
    }  # That one comes with the extra for clusters.
    imported = set()
    for source in (ROOT / "dagstudio").rglob("*.py"):
        imported.update(
            re.findall(
                r"^ *(?:import (\w+)[\w. ]*(?:#.*)?$|from (\w+)[\w.]* import )",
                source.read_text("utf-8"),
                re.M,
            )
        )
    owners = packages_distributions()
    libraries = {plain_name or package for plain_name, package in imported} - {
        *sys.stdlib_module_names,
        "dagstudio",
    }
    assert "numpy" in libraries
    assert not {name for name in libraries if declared.isdisjoint(map(plain, owners.get(name, [name])))}
