"""A formula as plain text, as LaTeX, or as the HTML that Qt's rich text can typeset."""

import html
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from dagstudio.causal.calculus import Summation, Term
from dagstudio.causal.expression import Expression, Fraction, Probability, Sum, name_sets, parts, renamed
from dagstudio.drawing.text import latex_text
from dagstudio.graph import Structure
from dagstudio.graph.direction import fenced


@dataclass(frozen=True)
class Notation:
    """Templates, in which `{}` stands for the parts."""

    name: Callable[[str], str]
    probability: str = "P({})"
    bar: str = " | "
    do: str = "do({})"
    sum: str = "Σ_{{{}}} "
    fraction: str = "[{}] / [{}]"
    brackets: str = "[{}]"
    times: str = " "
    prime: str = "′"
    among_selected: str = "{} among the selected"
    leading: frozenset[str] = frozenset()  # written first in a list, as in P(y | x, a)

    def names(self, names: Iterable[str], primes: Counter[str] | None = None) -> str:
        return ", ".join(
            self.name(name) + self.prime * max((primes or Counter())[name] - 1, 0)
            for name in sorted(names, key=lambda name: (name not in self.leading, name))
        )

    def term(
        self,
        of: Iterable[str],
        done: Iterable[str] = (),
        given: Iterable[str] = (),
        primes: Counter[str] | None = None,
    ) -> str:
        actions = self.names(done, primes)
        conditions = ", ".join(filter(None, [actions and self.do.format(actions), self.names(given, primes)]))
        return self.probability.format(self.bar.join(filter(None, [self.names(of, primes), conditions])))

    def expression(self, expression: Expression, outer: Iterable[str] = ()) -> str:
        """`outer` are the names on the left-hand side. A sum that reuses a name in scope primes it."""
        return replace(self, leading=frozenset(outer))._write(
            expression, Counter(expression.free.union(outer))
        )

    def _write(self, expression: Expression, primes: Counter[str]) -> str:
        if isinstance(expression, Probability):
            origin = expression.origin
            return self.term(expression.of, origin.done, expression.given | origin.given, primes)
        if isinstance(expression, Sum):
            primes = primes + Counter(expression.over)
            return self.sum.format(self.names(expression.over, primes)) + self._write(expression.term, primes)
        if isinstance(expression, Fraction):
            return self.fraction.format(
                self._write(expression.numerator, primes), self._write(expression.denominator, primes)
            )
        factors = parts(expression)[0]
        several = sum(isinstance(factor, Sum) for factor in factors) > 1
        written = (
            (self.brackets if several and isinstance(factor, Sum) else "{}").format(
                self._write(factor, primes)
            )
            for factor in factors
        )
        return self.times.join(written) or "1"

    def line(self, graph: Structure, pieces: Sequence[Term | Summation], outer: Iterable[str] = ()) -> str:
        """One side of an equation in do-calculus."""
        primes, text = Counter(outer), ""
        for piece in pieces:
            if isinstance(piece, Summation):
                primes.update(graph.decode(piece.over))
                text += self.sum.format(self.names(graph.decode(piece.over), primes))
            else:
                of, done, given = map(graph.decode, piece)
                text += self.term(of, done, given, primes) + self.times
        return text.removesuffix(self.times)


PLAIN = Notation(fenced)
LATEX = Notation(
    lambda name: name if re.fullmatch("[A-Za-z]", name) else rf"\text{{{latex_text(name)}}}",
    bar=r" \mid ",
    do=r"\mathrm{{do}}({})",
    sum=r"\sum_{{{}}} ",
    fraction=r"\frac{{{}}}{{{}}}",
    brackets=r"\left[{}\right]",
    times=r"\, ",
    prime="'",
    among_selected=r"{}\text{{ among the selected}}",
)


def rich(label: Callable[[str], str] = str) -> Notation:
    return Notation(
        lambda name: "<i>{}</i>".format(html.escape(label(name)).replace(" ", "&nbsp;", 2)),
        bar="&nbsp;| ",
        sum='<span style="font-size: x-large">∑</span><sub>{}</sub>&nbsp;',
        fraction="[{}] ∕ [{}]",
    )


def abbreviated(
    expression: Expression, keep: Collection[str], taken: Collection[str]
) -> tuple[Expression, dict[str, list[str]]]:
    """Variables that always stand together get one letter. Also returns what each letter stands for."""
    places: dict[str, list[int]] = {}
    for place, names in enumerate(name_sets(expression)):
        for name in sorted(names.difference(keep)):
            places.setdefault(name, []).append(place)
    groups: dict[tuple[int, ...], list[str]] = {}
    for name, where in places.items():
        groups.setdefault(tuple(where), []).append(name)
    wordy = (names for names in groups.values() if len(names) > 1 and len("".join(names)) > 8)
    letters = dict(zip((letter for letter in "ZWVCABDEFGH" if letter not in taken), wordy, strict=False))
    return renamed(expression, {name: letter for letter, names in letters.items() for name in names}), letters


def typeset(left: str, expression: Expression, notation: Notation, outer: Iterable[str]) -> str:
    """An equation in rich text. Its outermost fraction is stacked, which takes a table."""
    if not isinstance(expression, Fraction):
        return f"{left} = {notation.expression(expression, outer)}"
    scope = expression.free.union(outer)
    above, below = (
        notation.expression(side, scope) for side in (expression.numerator, expression.denominator)
    )
    return (
        f'{left} =<table cellspacing="0" cellpadding="3" style="border-collapse: collapse">'
        f'<tr><td align="center" style="border-bottom: 1px solid gray">{above}</td></tr>'
        f'<tr><td align="center">{below}</td></tr></table>'
    )


def plain_text(formula: str) -> str:
    """Rich text from this module, for a terminal or the clipboard."""
    marked = formula.replace("<sub>", "_{").replace("</sub>", "}").replace("<table", " [<table")
    marked = marked.replace("</tr><tr>", "] / [").replace("</table>", "]")
    return html.unescape(re.sub("<[^>]*>", "", marked)).replace("\xa0", " ")
