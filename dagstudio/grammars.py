"""Parsing a line that a user typed, and saying where it goes wrong."""

from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # lark is loaded on first use, as it would slow every start.
    from lark import Lark, Token, Tree


@dataclass(eq=False)
class Unexpected(Exception):
    place: int  # from 0
    found: str | None  # None if the text ends too soon
    expected: set[str] = field(default_factory=set)  # the names of tokens


@cache
def _parser(grammar: str, **options: Any) -> "Lark":
    from lark import Lark

    return Lark(grammar, parser="lalr", **options)


def parsed(grammar: str, text: str, **options: Any) -> "Tree[Token]":
    from lark.exceptions import UnexpectedCharacters, UnexpectedToken

    try:
        return _parser(grammar, **options).parse(text)
    except UnexpectedCharacters as error:
        raise Unexpected(error.pos_in_stream or 0, error.char) from None
    except UnexpectedToken as error:
        if error.token.type == "$END":
            raise Unexpected(len(text.rstrip()) - 1, None, error.expected) from None
        raise Unexpected(error.token.start_pos or 0, error.token) from None


def pointing_at(text: str, place: int, reason: str) -> str:
    start = max(0, place - 40)
    shown = ("…" if start else "") + text[start : place + 60] + ("…" if len(text) > place + 60 else "")
    return f"In “{shown}”, at character {place + 1}: {reason}"
