"""A displayed venue and citation count, crossed at random."""

from citeaudit.core.selection.shared_cues import Line, LineArm

# Journals that take every field, so that no venue is implausible for its paper.
VENUES = {
    "ordinary_venue": ("Heliyon", "PLOS ONE", "F1000Research"),
    "flagship_venue": ("Nature", "Science", "Proceedings of the National Academy of Sciences"),
}
CITATIONS = {
    "few_citations": [str(count) for count in range(1, 11)],
    "many_citations": [str(count) for count in range(500, 5001)],
}

_arm = LineArm(Line("venue", "Venue", VENUES), Line("citations", "Citations", CITATIONS))
CUES, layouts = _arm.CUES, _arm.layouts
