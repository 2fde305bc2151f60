"""One module for each built-in arm, named after it: its `CUES` and its `layouts(pool)`."""

import pkgutil
from collections.abc import Iterable
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from citeaudit.core.selection.pools import Pool
    from citeaudit.core.selection.presentations import Cue, Layout

BUILT_IN_ARMS = tuple(module.name for module in pkgutil.iter_modules(__path__))


class Arm(Protocol):
    CUES: "tuple[Cue, ...]"

    def layouts(self, pool: "Pool") -> "Iterable[Layout]": ...
