"""Names the step that is under way, so that the command line can show a slow one."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field


@dataclass(eq=False)
class Step:
    what: str
    so_far: str = ""
    began: float = field(default_factory=time.monotonic)


under_way: list[Step] = []  # the innermost last


@contextmanager
def step(what: str) -> Iterator[Step]:
    """With no words, it hides the outer steps while it shows progress of its own."""
    under_way.append(own := Step(what))
    try:
        yield own
    finally:
        under_way.remove(own)
