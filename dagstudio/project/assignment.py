"""An exercise that a file opens with."""

from typing import Annotated, Literal

from msgspec import Meta

from dagstudio.project.settings import Saved

Topic = Literal["set", "path"]
LAST_NUMBER = 9999


class Assignment(Saved, frozen=True):
    """With the file's diagram, these decide the exercise."""

    topic: Topic = "set"
    number: Annotated[int, Meta(ge=1, le=LAST_NUMBER)] = 1
