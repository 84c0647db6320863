"""R's strings, and the diagrams that are joined from several."""

from dagstudio.formats.scripts.candidate import BUILT_BY_CODE, Candidate, Findings
from dagstudio.formats.scripts.excerpt import Excerpt
from dagstudio.formats.scripts.r_values import Call, Entry, Text, Value, entries
from dagstudio.formats.scripts.shapes import is_diagram, is_one_formula
from dagstudio.graph import FormatError

JOINERS = {"paste": " ", "paste0": "", "str_c": ""}


def text_of(excerpt: Excerpt, findings: Findings) -> Text:
    return Text(excerpt, findings.add(Candidate(excerpt)) if is_diagram(excerpt.text) else None)


def as_lines(value: Value, findings: Findings) -> Value:
    """A model may be given as a vector, with a string for each line."""
    if not isinstance(value, list) or not value or not isinstance(first := value[0].value, Text):
        return value
    newline = Entry("collapse", Text(Excerpt("\n", [])))
    return join(Call("paste", [Entry("", value), newline], first.excerpt.lines[0], ""), findings)


def vector_or_model(vector: list[Entry], name: str, findings: Findings) -> Value:
    """`c("f =~ a + b", "y ~ f")` is one lavaan model. Its first string alone would pass for a smaller one."""
    texts = [value for _, value in vector if isinstance(value, Text)]
    loose = [text for text in texts if not (text.candidate and text.candidate.names)]
    formulas = [text.excerpt.text for text in loose if is_one_formula(text.excerpt.text)]
    # Names, or several formulas in each string, mark models that are to be compared.
    if len(vector) < 2 or not formulas or any(key for key, _ in vector):
        return vector
    if any(text.candidate for text in texts):
        return as_lines(vector, findings)
    outcomes = {formula.partition("~")[0].strip() for formula in formulas}
    if len(outcomes) == len(vector):  # They may as well be regressions, to be fitted one by one.
        findings.spend(sum(map(len, formulas)))
        excerpt = Excerpt.joined([text.excerpt for text in texts], "\n")
        findings.last_resort(Candidate(excerpt, "lavaan", [name] if name else []))
    return vector


def join(call: Call, findings: Findings) -> Value:
    """Joins texts that are all known. Otherwise a diagram among them is only a part or a template."""
    options = {key: value for key, value in call.values if key in ("sep", "collapse")}
    parts = [entry.value for key, value in call.values if key not in options for entry in entries(value)]
    texts = [part for part in parts if isinstance(part, Text)]
    if call.function in JOINERS and len(parts) == len(texts) == 1:
        return texts[0]
    vectors = [value for _, value in call.values if isinstance(value, list)]
    collapses = len(vectors) == 1 and len(vectors[0]) == len(parts) and "collapse" in options
    default = Text(Excerpt(JOINERS.get(call.function, ""), [call.line]))
    separator = options.get("collapse" if collapses else "sep", default)
    pieces = [text.candidate for text in texts if text.candidate and not text.used]
    for piece in pieces:
        if not piece.names or not _is_whole(piece):
            findings.discard(piece)
    all_known = bool(texts) and len(texts) == len(parts) and not any(piece.problem for piece in pieces)
    if call.function in JOINERS and all_known and isinstance(separator, Text) and (collapses or not vectors):
        findings.spend(sum(len(text.excerpt.text) + len(separator.excerpt.text) for text in texts))
        return text_of(Excerpt.joined([text.excerpt for text in texts], separator.excerpt.text), findings)
    if not pieces:
        return None
    template = pieces[0].excerpt
    return Text(template, findings.add(Candidate(template, problem=FormatError(BUILT_BY_CODE, call.line))))


def _is_whole(piece: Candidate) -> bool:
    """A diagram in its own right, such as a lavaan model that a larger one extends."""
    text = piece.excerpt.text
    return text.count("{") == text.count("}") and "%s" not in text and not piece.problem
