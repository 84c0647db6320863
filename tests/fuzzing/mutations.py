"""Ways to spoil a good input, and to make it large."""

import json
import re

_TOKEN = re.compile(r"\w+|\s+|.", re.S)
_AWKWARD = [
    *"\"'`\\$%{}[]()<>|&#;:,=~^_-.*@\n\t\x00\x0c\u2028\u202e\ufeff\uffff²٣İß",
    *(
        "",
        "0",
        "-1",
        "1e999",
        "1e308",
        "1e-320",
        "nan",
        "Inf",
        "NA",
        "9" * 30,
        "9" * 5000,
        "\\ud800",
        "\\x00",
    ),
]
_VALUES = [
    None,
    True,
    0,
    -1,
    1,
    2**63,
    10**400,
    1e308,
    -1e308,
    1e-320,
    float("nan"),
    float("inf"),
    "",
    " ",
    "\n",
]
_VALUES += ["\ud800", "\x00", "no such thing", [], {}]


def mutated(text, others, rng):
    """Words and signs are dropped, repeated, swapped for awkward ones, or taken from the other samples."""
    tokens = _TOKEN.findall(text)
    for _ in range(rng.choice([1, 1, 2, 3, 6])):
        donor = _TOKEN.findall(rng.choice(others))
        start, taken = rng.randrange(len(tokens) + 1), rng.randrange(len(donor))
        end = start + rng.choice([0, 0, 1, 1, 1, 2, 5])
        tokens[start:end] = rng.choice(
            [
                [],
                [rng.choice(_AWKWARD)],
                donor[taken : taken + rng.choice([1, 1, 3, 9])],
                tokens[start:end] * 2,
            ]
        )
    return "".join(tokens)


def _slots(value):
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        yield value, key
        yield from _slots(value[key])


def mutated_json(text, others, rng):
    """It stays JSON, so that it gets past the first check."""
    content = json.loads(text)
    for _ in range(rng.choice([1, 1, 2, 3])):
        slots = list(_slots(content))
        (holder, key), roll = rng.choice(slots), rng.random()
        if roll < 0.1:
            del holder[key]
        elif roll < 0.2 and isinstance(holder, list):
            holder.append(json.loads(json.dumps(holder[key])))
        elif roll < 0.4 and isinstance(holder, dict):
            donors = [one for one, _ in _slots(json.loads(rng.choice(others))) if isinstance(one, dict)]
            holder.update(rng.choice([one for one in donors if key in one] or [{}]))
        elif roll < 0.65 and isinstance(holder[key], str):
            holder[key] = rng.choice([one[at] for one, at in slots if isinstance(one[at], str)])
        else:
            alike = [value for value in _VALUES if isinstance(value, str) == isinstance(holder[key], str)]
            holder[key] = json.loads(json.dumps(rng.choice(alike)))
    return json.dumps(content)


def pump(text, rng):
    """A function from a count to the text with one or two stretches repeated that often. Two make nesting."""
    tokens = _TOKEN.findall(text)
    first = rng.randrange(len(tokens))
    cuts = [first, first + rng.choice([1, 1, 2, 3, 4, 6, 10])]
    cuts.append(cuts[-1] + rng.randrange(6))
    cuts.append(cuts[-1] + rng.choice([0, 0, 1, 2]))
    ends = zip([0, *cuts], [*cuts, None], strict=True)
    before, opening, middle, closing, after = ("".join(tokens[start:end]) for start, end in ends)
    if rng.random() < 0.3:  # whole lines, as in a definition that doubles
        lines = text.splitlines(True)
        row = rng.randrange(len(lines))
        before, opening, middle, closing, after = (
            "".join(lines[:row]),
            lines[row],
            "",
            "",
            "".join(lines[row:]),
        )
    if rng.random() < 0.3:  # A pattern backtracks most where it fails in the end.
        after = rng.choice(["", "\x01", "\n}"])
    numbered = rng.random() < 0.3

    def pumped(count):
        copies = (re.sub(r"\b[a-z]\b", rf"\g<0>{n}", opening) for n in range(count)) if numbered else ()
        return before + ("".join(copies) or opening * count) + middle + closing * count + after

    return pumped, len(opening + closing)
