"""The blocks of code in Markdown, R Markdown, Quarto and Jupyter notebooks."""

import json
import re
from collections.abc import Iterator, Sequence
from textwrap import dedent
from typing import NamedTuple

from msgspec import Struct

from dagstudio.formats import records
from dagstudio.formats.scripts.excerpt import Excerpt

FENCE = re.compile(r"^([ \t>]*+)(`{3,}+|~{3,}+)([^`\n]*+)$", re.M)
_LABEL = re.compile(r"""^(?:#|//|%%)\| *+label: *+["']?([\w.-]++)""", re.M)
_NOT_EVALUATED = re.compile(r"\beval *+= *+F(?:ALSE)?\b|^#\| *+eval: *+false", re.M)
_CHUNK = re.compile(r"\W*+(\w*+)(?:[ ,]++([\w.-]++) *+(?:[,}]))?")
_SOURCE_KEY = re.compile(r'(?<!\\)"source"\s*+:\s*+(?:\[\s*+)?')


class Block(NamedTuple):
    language: str  # in lower case, or empty
    code: Excerpt
    label: str = ""
    runs: bool = True


def of_markdown(page: Excerpt) -> Iterator[Block]:
    """Fenced and indented blocks, except those in HTML comments."""
    lines = page.text.split("\n")
    row = 0
    while row < len(lines):
        if fence := FENCE.match(lines[row]):
            end = next(
                (end for end in range(row + 1, len(lines)) if _closes(lines[end], fence[2])), len(lines)
            )
            if end > row + 1:
                body = [
                    line.removeprefix(fence[1]) if line.startswith(fence[1]) else line.lstrip(" \t>")
                    for line in lines[row + 1 : end]
                ]
                yield _fenced(fence[3], Excerpt("\n".join(body), page.lines[row + 1 : end]))
            row = end + 1
        elif _is_indented(lines[row]) and lines[row].strip() and (row == 0 or not lines[row - 1].strip()):
            rest = range(row, len(lines))
            end = next(
                (end for end in rest if not _is_indented(lines[end]) or FENCE.match(lines[end])), len(lines)
            )
            yield Block("", Excerpt(dedent("\n".join(lines[row:end])), page.lines[row:end]))
            row = end
        elif "<!--" in re.sub("`[^`]*+`", "", lines[row]).rpartition("-->")[2]:
            rest = range(row + 1, len(lines))
            row = next((end for end in rest if lines[end].rstrip().endswith("-->")), len(lines)) + 1
        else:
            row += 1


def _is_indented(line: str) -> bool:
    return line.startswith(("    ", "\t")) or not line.strip()


def _closes(line: str, opening: str) -> bool:
    fence = FENCE.match(line)
    return bool(fence and fence[2].startswith(opening) and not fence[3].strip())


def _fenced(heading: str, code: Excerpt) -> Block:
    chunk = _CHUNK.match(heading)
    label = _LABEL.search(code.text)
    language, name = (chunk[1].lower(), chunk[2]) if chunk else ("", "")
    runs = not _NOT_EVALUATED.search(f"{heading}\n{code.text}")
    return Block(language, code, label[1] if label else name or "", runs)


class _Cell(Struct):
    cell_type: str
    source: str | list[str] = ""


class _Kernel(Struct):
    language: str = "python"


class _Metadata(Struct):
    kernelspec: _Kernel | None = None


class _Notebook(Struct):
    cells: list[_Cell]
    metadata: _Metadata | None = None


def of_notebook(text: str) -> Iterator[Block]:
    notebook = records.check(records.load(text), _Notebook)
    kernel = (notebook.metadata and notebook.metadata.kernelspec) or _Kernel()
    for cell, (line, spread) in zip(notebook.cells, _places(text, notebook.cells), strict=True):
        source = "".join(cell.source).replace("\r", "")
        code = (
            Excerpt.starting_at(source, line)
            if spread
            else Excerpt(source, [line] * (source.count("\n") + 1))
        )
        if cell.cell_type == "markdown":
            yield from of_markdown(code)
        elif cell.cell_type == "code" and re.match(r"\s*+%%R\b", source):
            yield Block("r", code._replace(text=source.replace("%%R", "#", 1)))
        elif cell.cell_type == "code":
            yield Block(kernel.language.lower(), code)


def _places(text: str, cells: Sequence[_Cell]) -> Iterator[tuple[int, bool]]:
    """The file's line at which each cell's source starts, and whether each of its lines has one of its own."""
    keys = _SOURCE_KEY.finditer(text)
    line, offset = 1, 0
    for cell in cells:
        # Outputs and metadata may have a key of that name too, so the first character must agree.
        opening = json.dumps("".join(cell.source)[:1])[:-1]
        fits = (key for key in keys if not opening[1:].isalnum() or text.startswith(opening, key.end()))
        key = next(fits, None)
        if key:
            line += text.count("\n", offset, key.end())
            offset = key.end()
        yield line, bool(key and "\n" in key[0])
