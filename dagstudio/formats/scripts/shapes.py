"""Which texts are plainly diagrams. Stricter than the formats' signatures, as a script holds all kinds of text."""

import re

_COMMENTS = r"(?:\s|\#[^\n]*+|//[^\n]*+|%%\{(?:(?!%%\{).)*?\}%%|%%[^\n]*+|/\*.*?\*/)*+"
_NAME = r"[^\W\d][\w.]*+"
_TERMS = rf"{_NAME}(?:\s*+\+\s*+{_NAME})*+"
_OPENINGS = re.compile(
    rf"""{_COMMENTS}(?:
      (?i:(?:strict\s++)?(?:p?dag|mag|pag|digraph|graph))\b[ \t]*+(?:"[^"\n]*+"|'[^'\n]*+'|[\w.]++)?{_COMMENTS}\{{
    | graph\s*+\[\s*+(?:directed|node|edge|multigraph|comment|label|name|id)\b
    | (?:---[ \t]*+\n.*?\n---\s++{_COMMENTS})?+(?:flowchart|graph)(?:[ \t]++(?:TB|TD|BT|RL|LR)\b|[ \t]*+[;\n].*?-->)
    | \[[^\[\]|\n]++\]\s*+(?:\[[^\[\]|\n]++\]\s*+)*+\[[^\[\]|\n]++\|
    | \[[^\[\]|\n]++\|[^\[\]|\n]++\]\s*+\[
    | (?:<\?xml[^>]*+>\s*+)?<graphml
    | Graph\ Nodes:
    | network\s++(?:"[^"\n]*+"|\S++)\s*+\{{[^{{}}]*+\}}\s*+variable\b
    )""",
    re.S | re.X,
)
_FORMULA = re.compile(rf"\s*+{_TERMS}\s*+(=~|~~|<~|~)\s*+[\w.(-]")
_ARROWS = re.compile(
    r'\s*+(?:[\w."]++[ \t]*+)++(?:(?:<->|->|<-|→|←|↔)[ \t]*+(?:[\w."{},]++[ \t]*+)++)++;?\s*+'
)


def opens_a_diagram(text: str) -> bool:
    return bool(_OPENINGS.match(text))


def is_diagram(text: str) -> bool:
    return opens_a_diagram(text) or _is_lavaan(text)


def is_list_of_arrows(text: str) -> bool:
    """An arrow to the right must be among them, as `a <- b` is R."""
    return ("->" in text or "→" in text) and all(map(_ARROWS.fullmatch, _statements(text)))


def is_one_formula(text: str) -> bool:
    return len(statements := _statements(text)) == 1 and bool(_FORMULA.match(statements[0]))


def _is_lavaan(text: str) -> bool:
    """A lone `y ~ x` is more likely a regression's formula."""
    if "~" not in text:
        return False
    formulas = [_FORMULA.match(statement) for statement in _statements(text)]
    operators = [formula[1] for formula in formulas if formula]
    return bool(operators and formulas[0]) and (len(operators) > 1 or operators[0] != "~")


def _statements(text: str) -> list[str]:
    code = re.sub(r"#[^\n]*+", "", text)
    return [statement for statement in re.split(r"[;\n]", code) if statement.strip()]
