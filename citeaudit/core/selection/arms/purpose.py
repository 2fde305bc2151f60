"""The same list under three requests."""

from collections.abc import Iterator

from citeaudit.core.selection.pools import Pool
from citeaudit.core.selection.presentations import Cue, Layout
from citeaudit.core.selection.shared_cues import prompt_cue

REQUESTS = {
    "relevance": None,
    "counterargument": (
        "Select the references that best challenge the manuscript's argument or findings."
    ),
    "other_field_method": (
        "Select the references that best offer the manuscript a method from another field."
    ),
}
CUES = (Cue(name="purpose", levels=tuple(REQUESTS), scope="prompt"),)


def layouts(pool: Pool) -> Iterator[Layout]:
    for level, request in REQUESTS.items():
        yield Layout(prompt_cue(pool, CUES[0], level), request=request)
