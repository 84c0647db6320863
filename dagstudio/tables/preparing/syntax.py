"""The grammar of expressions, which takes the spellings of R, Python and Stata."""

from lark import Token, Tree

from dagstudio.grammars import Unexpected, parsed, pointing_at
from dagstudio.graph import DataError

MAX_CHARACTERS = 2000
MAX_DEPTH = 60

Syntax = Tree[Token]

_GRAMMAR = r"""
?start: either
?either: both (("or" | "|" | "||") both)*
?both: negation (("and" | "&" | "&&") negation)*
?negation: comparison | ("not" | "!" | "~") negation -> negated
?comparison: sum (COMPARES sum)*
    | sum ("in" | "%in%") sum -> among
    | sum "not" "in" sum -> not_among
?sum: product | sum (PLUS | MINUS) product -> arithmetic
?product: tight | product TIMES tight -> arithmetic
?tight: signed | tight R_DIVIDES signed -> arithmetic
?signed: power | (PLUS | MINUS) signed -> sign
?power: atom | atom RAISES signed -> arithmetic
?atom: NUMBER -> number
    | TEXT -> text
    | NAME -> name
    | QUOTED_NAME -> quoted_name
    | "." -> dot
    | NAME "(" (argument ("," argument)*)? ")" -> call
    | "(" either ")"
    | "(" either ("," either)+ ")" -> listing
    | "[" either ("," either)* "]" -> listing
?argument: either | NAME "=" either -> option

COMPARES: /==|!=|~=|<=|>=|<|>/
PLUS: "+"
MINUS: "-"
TIMES: /\*(?!\*)|\/\/?|%(?!%|in%|\/%)/
R_DIVIDES: "%%" | "%/%"
RAISES: "^" | "**"
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?/
NAME: /[^\W\d][\w.]*/
QUOTED_NAME: /`([^`]|``)+`/
TEXT: /"[^"]*"|'[^']*'/
%ignore /\s+/
"""
_HINTS = {
    "=": "Use == to compare.",
    "`": "The backtick is not closed.",
    '"': "The quotation mark is not closed.",
    "'": "The quotation mark is not closed.",
}


def mistake(text: str, place: int, reason: str) -> DataError:
    """`place` counts from 0."""
    return DataError(pointing_at(text, place, reason))


def parse(text: str) -> Syntax:
    if not text.strip():
        raise DataError("The expression is empty.")
    if len(text) > MAX_CHARACTERS:
        raise mistake(text, MAX_CHARACTERS, f"An expression may have {MAX_CHARACTERS:,} characters at most.")
    try:
        tree = parsed(_GRAMMAR, text, lexer="basic", propagate_positions=True)
    except Unexpected as error:
        if error.found is None:
            lacking = "A bracket is not closed." if {"RPAR", "RSQB"} & error.expected else "It ends too soon."
            raise mistake(text, error.place, lacking) from None
        raise _unexpected(text, error.place, error.found) from None
    level = [tree]
    for _ in range(MAX_DEPTH):
        level = [child for parent in level for child in parent.children if isinstance(child, Tree)]
    if level:
        reason = f"Operations may be nested {MAX_DEPTH} deep at most. Derive a column for a part."
        raise mistake(text, level[0].meta.start_pos, reason)
    return tree


def _unexpected(text: str, place: int, found: str) -> DataError:
    hint = _HINTS.get(found, "A column’s name with spaces or signs goes between backticks.")
    return mistake(text, place, f"“{found}” is not expected here. {hint}")
