"""Roles as files spell them, and spellings that were probably meant as roles."""

import difflib
import re
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache

from dagstudio.formats.notices import notify
from dagstudio.graph import Edge, Kind, Role

ROLE_WORDS = {
    Role.EXPOSURE: ("exposure", "source", "e"),
    Role.OUTCOME: ("outcome", "target", "o"),
    Role.ADJUSTED: ("adjusted", "a"),
    Role.LATENT: ("latent", "unobserved", "l", "u"),
    Role.SELECTED: ("selected", "s"),
}
ROLE_OF_WORD = {word: role for role, words in ROLE_WORDS.items() for word in words}
ROLES_IN_FULL = ("exposure", "outcome", "adjusted", "latent", "unobserved", "selected")
_YES = ("", "1", "1.0", "true", "yes")
_NO = ("0", "0.0", "false", "no")
_MEANT = {word: word for word in (*ROLES_IN_FULL, "observed")} | {
    "treatment": "exposure",
    "exposed": "exposure",
    "response": "outcome",
    "controlled": "adjusted",
    "conditioned": "adjusted",
    "adjustment": "adjusted",
    "hidden": "latent",
    "unmeasured": "latent",
    "selection": "selected",
}
_DOWHY_CONFOUNDERS = re.compile(r"\s*unobserved(\s|_|\\n)*confounders?\s*", re.I)
_SOUNDS_UNOBSERVED = re.compile(r"(?<![a-z])un(observed|measured)", re.I)


def take_roles(attributes: dict[str, str]) -> set[Role]:
    """Removes the attributes that give roles: dagitty's flags, our `role`, and DoWhy's `observed`."""
    roles = set()
    for key, value in list(attributes.items()):
        word, answer = key.lower(), value.strip().lower()
        named = re.findall(r"\w+", answer)
        if word in ROLE_OF_WORD and answer in _YES + _NO:
            roles |= {ROLE_OF_WORD[word]} if answer in _YES else set()
        elif word == "observed" and answer in _YES + _NO:
            roles |= {Role.LATENT} if answer in _NO else set()
        elif word == "role" and named and all(name in ROLE_OF_WORD for name in named):
            roles.update(ROLE_OF_WORD[name] for name in named)
        else:
            continue
        del attributes[key]
    return roles


def is_dowhy_confounder(name: str, label: str) -> bool:
    return any(_DOWHY_CONFOUNDERS.fullmatch(text) for text in (name, label))


def mark_dowhy_confounders(nodes: Mapping[str, dict[str, str]]) -> None:
    """DoWhy's graphs say that this node is unobserved by its name or label alone."""
    for name, attributes in nodes.items():
        if is_dowhy_confounder(name, attributes.get("label", "")):
            attributes.setdefault("observed", "no")


def observed_for_dowhy(name: str, label: str, latent: bool) -> str:
    """The value of `observed`, or nothing where it goes without saying."""
    if latent:
        return "no"
    return "yes" if is_dowhy_confounder(name, label) else ""


@lru_cache(maxsize=1024)
def role_meant_by(word: str) -> str | None:
    """The role that a misspelling or a synonym stands for."""
    close = difflib.get_close_matches(word.lower()[:30], _MEANT, n=1, cutoff=0.8)
    return _MEANT[close[0]] if close else None


def warn_of_unknown_role(name: str, word: str, line: int = 0) -> None:
    meant = role_meant_by(word)
    advice = (
        f"Did you mean “{meant}”?"
        if meant
        else "The roles are exposure, outcome, adjusted, latent and selected."
    )
    notify(f"“{word}” is not a role, so it has no effect on “{name}”. {advice}", line)


def warn_of_lost_roles(name: str, attributes: Mapping[str, str], bare_words_are_roles: bool) -> None:
    """Looks through the attributes that `take_roles` left."""
    for key, value in attributes.items():
        answer = value.strip().lower()
        if key.lower() in (*ROLES_IN_FULL, "observed"):
            notify(f"“{key}” takes yes or no, so “{value}” has no effect on “{name}”.")
        elif key.lower() in ("role", "roles", "status", "type"):
            if (key.lower() == "role" and answer) or role_meant_by(answer) in ROLES_IN_FULL:
                notify(
                    f"“{key}={value}” gives “{name}” no role. "
                    "Use role=exposure, outcome, adjusted, latent or selected."
                )
        elif (answer in _YES + _NO and role_meant_by(key)) or (
            bare_words_are_roles and not value and key not in ("label", "notes")
        ):
            warn_of_unknown_role(name, key)


def warn_if_unobserved_in_name_only(name: str, label: str) -> None:
    """For a variable that is not marked as unobserved, and so may be recommended for adjustment."""
    for text in (name, label):
        if _SOUNDS_UNOBSERVED.search(text):
            notify(f"“{text}” is not marked as unobserved, so it counts as measured.")
            return


def warn_of_dashed_variable(name: str) -> None:
    """For one that is not marked as unobserved, which is what papers mostly mean by dashes."""
    notify(f"“{name}” is drawn dashed but is not marked as unobserved, so it counts as measured.")


def warn_of_dashed_edges(edges: Sequence[Edge], latent: Collection[str]) -> None:
    """Dashes may mean confounding, an unobserved cause or an absent effect. One warning serves for all."""
    unclear = [
        edge
        for edge in edges
        if edge.kind is not Kind.BIDIRECTED and edge.tail not in latent and edge.head not in latent
    ]
    if unclear:
        others = f", like {len(unclear) - 1} more" if len(unclear) > 1 else ""
        notify(
            f"The edge between “{unclear[0].tail}” and “{unclear[0].head}” is dashed{others}, and was read as an "
            "ordinary one. If dashes mean something unobserved, mark that variable or make the edge bidirected."
        )
