"""Worlds that try to fool the estimators, and how the estimators fare in them.

Each kind of audit has a module here under its own name, which holds `WORLDS` and
`every_estimate()`. The latter runs all of the kind's analyses once, so that a test can tell
whether some analysis has no world.
"""

from importlib import import_module
from types import ModuleType

from citeaudit.experiments.kinds import KINDS


def suites() -> dict[str, ModuleType]:
    return {kind.name: import_module(f"{__name__}.{kind.name}") for kind in KINDS}
