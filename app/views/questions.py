"""The views, each with the question that it answers."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ..store.selection import Selection
from .devices import devices
from .explore import explore
from .library import Library
from .offload import offload
from .roofline import roofline
from .scaling import scaling
from .scope import Scope
from .view import Choices, View
from .winners import winners


class Question(NamedTuple):
    text: str
    answer: Callable[[Scope], View]


QUESTIONS = {
    "explore": Question("Which kernel wins at which size?", explore),
    "devices": Question("Which device is faster at the same work?", devices),
    "offload": Question("Is the GPU worth the copy?", offload),
    "scaling": Question("Does it scale, and which stage is slow?", scaling),
    "winners": Question("What should I ship?", winners),
    "roofline": Question("How far from the hardware?", roofline),
}


def answer(library: Library, name: str, selection: Selection, query: Iterable[tuple[str, str]] = ()) -> View:
    return QUESTIONS[name].answer(Scope(library, selection, Choices(query)))
