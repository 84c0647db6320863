"""Names with spaces that were typed without quotes. Dagitty text and DOT take each word for a variable."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from dagstudio.formats.notices import notify
from dagstudio.formats.statements import Chain, Group, Name
from dagstudio.graph import FormatError


class _Phrase(NamedTuple):
    """Bare words with only spaces between them, each in a statement of its own."""

    words: list[Name]
    statements: list[Chain]

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)


def check(body: Group, text: str, wrapped: bool) -> None:
    """Refuses plain lists of arrows. Inside `dag { … }` the text is valid as it is, so it only warns."""
    everywhere = list(_chains(body))
    mentions = Counter(name.text for chain in everywhere for name in _names(chain))
    linked = {name.text for chain in everywhere if chain.arrows for name in _names(chain, nested=True)}
    arrows_on_line = Counter(chain.arrows[0].line for chain in everywhere if chain.terms and chain.arrows)
    lines = text.split("\n")
    _warn_of_commas(body, lines)
    phrases = list(_phrases(body, lines))
    repeats = Counter(phrase.text for phrase in phrases)
    plain_list = not wrapped and "[" not in text
    for phrase in phrases:
        first = phrase.words[0]
        loose = [
            word.text
            for word, statement in zip(phrase.words, phrase.statements, strict=True)
            if not statement.arrows and not statement.attributes
        ]
        dangles = bool(loose) and any(statement.arrows for statement in phrase.statements)
        alone_on_line = arrows_on_line[first.line] == 1
        shown = phrase.text[:80]
        has_long_word = any(len(word.text) > 1 for word in phrase.words)
        if dangles and alone_on_line and plain_list and has_long_word:
            raise FormatError(
                f'“{shown}” would be {len(phrase.words)} variables. If it is one, put it in quotes: "{shown}". '
                "If not, put semicolons between them.",
                first.line,
                first.column,
            )
        count = repeats[phrase.text]
        inseparable = has_long_word and all(mentions[word.text] == count for word in phrase.words)
        reads_as_prose = first.text.istitle() and phrase.words[1].text.islower()
        if (dangles and (alone_on_line or not linked.issuperset(loose))) or (
            inseparable and (not wrapped or count > 1 or reads_as_prose)
        ):
            notify(
                f'“{shown}” was read as {len(phrase.words)} variables. If it is one, put it in quotes: "{shown}".',
                first.line,
            )


def _warn_of_commas(body: Group, lines: Sequence[str]) -> None:
    """In `age, sex -> stroke` the comma ends a statement, so age has no arrow."""
    for before, left, right, after in _neighbours(body):
        if bool(before.arrows) == bool(after.arrows):
            continue
        lone, statement = (right, after) if before.arrows else (left, before)
        if not statement.attributes and _between(left, right, lines).strip(' "') == ",":
            group = f"{{{left.text} {right.text}}}"
            notify(
                f"“{lone.text}” does not share the arrow beside it. Braces make a group: {group}.", lone.line
            )


def _chains(group: Group) -> Iterator[Chain]:
    for statement in group.statements:
        if isinstance(statement, Chain):
            yield statement
            for term in statement.terms:
                if isinstance(term, Group):
                    yield from _chains(term)


def _names(chain: Chain, nested: bool = False) -> Iterator[Name]:
    for term in chain.terms:
        if isinstance(term, Name):
            yield term
        elif nested:
            for member in term.statements:
                if isinstance(member, Chain):
                    yield from _names(member)


def _neighbours(group: Group) -> Iterator[tuple[Chain, Name, Name, Chain]]:
    """Where one statement ends in a name and the next starts with one."""
    chains = [statement for statement in group.statements if isinstance(statement, Chain) and statement.terms]
    for chain in chains:
        # Braces at the end of an arrow list variables on purpose.
        if not chain.arrows and isinstance(chain.terms[0], Group):
            yield from _neighbours(chain.terms[0])
    for before, after in pairwise(chains):
        left, right = before.terms[-1], after.terms[0]
        if isinstance(left, Name) and isinstance(right, Name):
            yield before, left, right, after


def _phrases(body: Group, lines: Sequence[str]) -> Iterator[_Phrase]:
    phrase = None
    for before, left, right, after in _neighbours(body):
        if not _side_by_side(left, right, lines):
            continue
        if phrase is None or phrase.words[-1] is not left:
            if phrase:
                yield phrase
            phrase = _Phrase([left], [before])
        phrase.words.append(right)
        phrase.statements.append(after)
    if phrase:
        yield phrase


def _side_by_side(left: Name, right: Name, lines: Sequence[str]) -> bool:
    return not left.quoted and not right.quoted and _between(left, right, lines).isspace()


def _between(left: Name, right: Name, lines: Sequence[str]) -> str:
    """Nothing, unless they are on one line."""
    if left.line != right.line:
        return ""
    opening_quote = 1 if left.quoted else 0
    return lines[left.line - 1][left.column - 1 + opening_quote + len(left.text) : right.column - 1]
