"""Giving variables a role, from a key, a menu or the inspector."""

from collections.abc import Collection
from functools import partial

from dagstudio.graph import Role
from dagstudio.present.actions import Edit
from dagstudio.project import edits, questions
from dagstudio.ui.session import Session


def toggle_role(session: Session, names: Collection[str], role: Role) -> None:
    before, holders = session.document.question, session.document.graph.roles.holders(role)
    label = "Toggle conditioning" if role is Role.ADJUSTED else "Change role"
    session.edit(label, partial(edits.toggle_role, names=names, role=role))
    now = session.document.graph.roles.holders(role)
    if role in (Role.EXPOSURE, Role.OUTCOME) and holders and len(now - holders) == 1:
        (name,) = now - holders
        kind = "a joint exposure" if role is Role.EXPOSURE else "joint outcomes"
        instead = questions.like if role is Role.EXPOSURE else questions.for_outcome
        split = partial(questions.split_off, before=before, question=instead(before, name))
        session.offered.emit(
            f"{session.words.names(now, 3)} are now {kind}.", Edit("Ask a new question instead", split)
        )
