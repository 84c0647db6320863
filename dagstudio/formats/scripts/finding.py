"""The one step that finds the diagrams in a file that holds other things too."""

import re
from collections.abc import Iterable
from pathlib import PurePath

from dagstudio.formats.scripts import blocks
from dagstudio.formats.scripts.blocks import Block
from dagstudio.formats.scripts.candidate import Candidate, Findings
from dagstudio.formats.scripts.excerpt import Excerpt
from dagstudio.formats.scripts.shapes import is_diagram, is_list_of_arrows, opens_a_diagram
from dagstudio.formats.table import FORMATS, SCRIPT_EXTENSIONS

_NOTEBOOK = re.compile(r'\s*+\{(?=.*?"cells"\s*+:)(?=.*?"cell_type"\s*+:)', re.S)
_STRUCTURED = re.compile(r'\s*+(?:\{\s*+"|<\?xml|<graphml)')
_R_CALL = re.compile(
    r"(?<![\w.])(?:(?:as\.)?dagitty|dagify|grViz|mermaid|model2network|library|sem|cfa|lavaan)\s*+\("
)
_STRING_IN_CODE = re.compile(r"""(?:<-|=|\(|\A)\s*+[rf]?["']|\b(?:DiGraph|Digraph|DAG|\w{0,20}Network)\(""")
_FORMAT_OF_LANGUAGE = {"dot": "dot", "graphviz": "dot", "gv": "dot", "dagitty": "dagitty", "lavaan": "lavaan"}
_PLAIN = ("", "text", "txt", "plain", "plaintext")


def find(text: str, path: PurePath | None = None) -> list[Candidate]:
    """Gives none if the text is one diagram as a whole, or holds no diagram."""
    whole = Excerpt.starting_at(text, 1)
    language = SCRIPT_EXTENSIONS.get(path.suffix.lower(), "") if path else ""
    if language == "notebook" or _NOTEBOOK.match(text):
        return _candidates(blocks.of_notebook(text))
    if opens_a_diagram(text) or (not language and _is_all_model(text)):
        return []
    if language == "markdown" or (not language and blocks.FENCE.search(text)):
        return _candidates(blocks.of_markdown(whole)) or _unfenced_r(whole)
    return _candidates([Block(language, whole)], whole_file=True)


def _is_all_model(text: str) -> bool:
    return bool(_STRUCTURED.match(text)) or FORMATS["edges"].recognises(text) or is_diagram(text)


def _unfenced_r(page: Excerpt) -> list[Candidate]:
    if blocks.FENCE.search(page.text) or not _R_CALL.search(page.text):
        return []
    return _candidates([Block("r", page)])


def _candidates(code_blocks: Iterable[Block], whole_file: bool = False) -> list[Candidate]:
    # Most files are no scripts, and the editor's start would wait for these.
    from dagstudio.formats.scripts.python_script import PythonScript
    from dagstudio.formats.scripts.r_script import RScript

    findings = Findings()
    scripts: dict[str, RScript | PythonScript] = {"r": RScript(findings), "python": PythonScript(findings)}
    for block in code_blocks:
        text = block.code.text
        language = re.sub("^(i?python3?|py|pyodide)$", "python", block.language).replace("webr", "r")
        is_plain = language in _PLAIN
        names = [block.label] if block.label else []
        if language in _FORMAT_OF_LANGUAGE:
            findings.add(
                Candidate(block.code, None if is_diagram(text) else _FORMAT_OF_LANGUAGE[language], names)
            )
        elif language == "mermaid":
            if FORMATS["mermaid"].recognises(text):  # Its other kinds of chart are no causal diagrams.
                findings.add(Candidate(block.code, "mermaid", names))
        elif not whole_file and (
            opens_a_diagram(text)
            or (is_plain and not _R_CALL.search(text) and (is_diagram(text) or is_list_of_arrows(text)))
        ):
            findings.add(Candidate(block.code, names=names))
        elif script := scripts.get(_guessed_language(text) if is_plain else language):
            known = findings.count
            script.follow(block.code, block.runs)
            findings.name_since(known, block.label)
    return findings.candidates()


def _guessed_language(text: str) -> str:
    """Of pasted code, or of a block that names none. Only signs of a diagram make it worth reading as code."""
    from dagstudio.formats.scripts.python_script import syntax_tree

    if _R_CALL.search(re.sub(r"(?m)^[ \t]*+(?:#|//).*", "", text)):
        return "r"
    if not _STRING_IN_CODE.search(text):
        return ""
    holds_diagram_text = any(
        is_diagram(text[quote.end() : quote.end() + 400]) for quote in re.finditer("[\"']++", text)
    )
    try:
        if "<-" not in re.sub(r"""(?s)["'].*["']""", "", text):
            syntax_tree(text)
            return "python"
    except SyntaxError:
        if holds_diagram_text and re.search(r"(?m)\"\"\"|'''|^(import|from) \w", text):
            return "python"
    return "r" if holds_diagram_text else ""
